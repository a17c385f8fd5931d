"""Small captures that several test files share."""

import json

from harness import *


def queue_capture(host_lengths, device_lengths):
    """Batch n takes n ms to get and 2 ms to send, and its read on the device takes 10 n us."""
    folder = simulate("--format=prof", "--ranks=1", "--iterations=4")
    (capture,) = folder.glob("PROF_*")
    lines = [
        f"0 0 {n} {n}\n0 1 {n} 2\n0 2 {n} {n + 2}\n1 8 {n} {length}\n"
        if device_lengths
        else f"1 8 {n} {length}\n"
        for n, length in enumerate(host_lengths, 1)
    ]
    kind = "device_queue" if device_lengths else "dataset_iterator"
    write(capture / f"device_0/data/Framework.{kind}.0.slice_0", "".join(lines))
    if device_lengths:
        reads = [
            f"0,GetNext_dequeue_wait,{1000 * n},{1010 * n},{length}\n"
            for n, length in enumerate(device_lengths, 1)
        ]
        header = "Device_id,Node Name,Start Time(us),End Time(us),Queue Size\n"
        write(capture / "mindstudio_profiler_output/aicpu_mi_20260101000000.csv", header + "".join(reads))
    return folder


def sampled_capture():
    folder = simulate("--format=prof", "--ranks=1", "--iterations=4")
    (path,) = folder.rglob("msprof_*.json")
    events = json.loads(path.read_text())
    events.append({"ph": "M", "name": "process_name", "pid": 9, "args": {"name": "AI Core Utilization"}})
    for name, values in (("Core 0", (99, 20, 60)), ("Core 1", (99, 40, 90)), ("Average", (99, 30, 75))):
        for i, value in enumerate(values):
            arguments = {"Utilization(%)": str(value)}
            events.append({"ph": "C", "name": name, "pid": 9, "ts": 10 * i + 10, "args": arguments})
    write(path, json.dumps(events))
    return folder


ODD_NAMES = [
    "it's \"q\" `touch pwned`",
    "</script><b id=pwned>&#x41;",
    "$x_1 50% @a \\n {^}",
    "=1+1",
    "two\nlines 算子",
]


def oddly_named():
    """Operators and hosts whose names would be code in gnuplot, HTML, LaTeX or a spreadsheet."""
    folder = simulate("--ranks=20", "--iterations=6", "--fault=slow-compute,host=1")
    for path in folder.glob("rank*.json"):
        trace = json.loads(path.read_text())
        trace["host_name"] = ODD_NAMES[int(trace["host_name"][4:])]
        operators = [event for event in trace["traceEvents"] if event["name"] == "aten::mm"]
        for i, event in enumerate(operators):
            event["name"] = ODD_NAMES[i % 5]
        write(path, json.dumps(trace))
    return folder
