"""Inputs that have broken other tools, by their users' bug reports. Rank 1 is the slow one."""

import re

from harness import *

SLOW = {1: "slow-compute"}


def job(*options):
    return simulate("--ranks=4", "--iterations=12", "--fault=slow-compute,rank=1", *options)


@cache
def clean():
    return analyze(job())


def with_text(edit, ranks="*", options=()):
    folder = job(*options)
    for path in folder.glob(f"rank{ranks}.*"):
        before = path.read_bytes()
        assert write(path, edit(before)).read_bytes() != before
    return folder


def with_trace(edit, ranks="*"):
    def rewritten(text):
        trace = json.loads(text)
        edit(trace)
        return json.dumps(trace, separators=(",", ":"))

    return with_text(rewritten, ranks)


def named(trace, part):
    return [event for event in trace["traceEvents"] if part in event["name"]]


def warnings(results):
    return " ".join(results.column("SELECT text FROM warnings"))


def test_old_and_lower_case_nccl_kernels_are_communication():
    for spelling in (b"ncclKernel", b"nccldevkernel", b"rccl_main_kernel"):
        results = analyze(with_text(lambda text: text.replace(b"ncclDevKernel", spelling)))
        assert results.show("totals") == clean().show("totals") and results.accused() == SLOW


def test_a_collective_without_its_kernel_gives_numbers():
    def drop_kernels(trace):
        for event in named(trace, "record_param_comms"):
            event.update(name="nccl:all_reduce", cat="user_annotation")
        trace["traceEvents"] = [e for e in trace["traceEvents"] if "ncclDev" not in e["name"]]

    results = analyze(with_trace(drop_kernels))
    assert results.accused() == SLOW
    assert not re.search(r"\b(nan|inf)\b", run("show", results).stdout + run("show", results, "totals").stdout)


def test_one_process_needs_no_rank_and_gets_no_verdict():
    event = {"ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 4711, "tid": 1, "ts": 1, "dur": 5}
    results = analyze(write(scratch() / "trace.json", json.dumps({"traceEvents": [event]})))
    assert results.rows("SELECT rank, class FROM ranks") == [(0, "undetermined")]


def test_hidden_communication_is_shown_beside_the_exposed():
    def kernel(name, stream, begin, length):
        return {"ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": stream, "ts": begin, "dur": length}

    events = [kernel("gemm", 7, 0, 100), kernel("ncclDevKernel_AllReduce", 20, 40, 10)]
    trace = write(scratch() / "trace.json", json.dumps({"schemaVersion": 1, "traceEvents": events}))
    assert analyze(trace).rows("SELECT communication_us, exposed_us FROM totals") == [(10, 0)]


def test_invalid_json_gives_the_clean_tables():
    faults = [
        b'"bandwidth": inf',
        b'"occupancy": N/A',
        b'"Process Group Description": ',
        b'"frame": "{"a": "b"}(1): f"',
        b'"file": "C:\\Users\\x \x01 \xff"',
    ]
    for fault in faults:
        folder = with_text(lambda text: text.replace(b'"correlation"', fault + b',\n"correlation"'))
        assert analyze(folder).tables(but=["inputs"]) == clean().tables(but=["inputs"]), fault


def test_minified_or_resaved_json_gives_the_clean_tables():
    for folder in (
        with_trace(lambda trace: None),
        with_text(lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")),
        with_text(lambda text: json.dumps(json.loads(text), indent=4, sort_keys=True)),
    ):
        results = analyze(folder)
        assert results.tables(but=["inputs", "platform"]) == clean().tables(but=["inputs", "platform"])


def test_a_retyped_header_gives_the_clean_tables():
    def retyped(edit):
        folder = job("--format=prof")
        for path in folder.rglob("op_summary*.csv"):
            header, rows = path.read_text().split("\n", 1)
            write(path, f"{edit(header)}\n{rows}")
        return analyze(folder).tables(but=["inputs", "collection"])

    typed = str.maketrans("()_", "（） ")
    assert retyped(lambda header: header.translate(typed).title()) == retyped(str)


def test_a_cut_at_any_place_makes_its_rank_neither_slow_nor_fast():
    for share in (0.001, 0.1, 0.5, 0.9, 0.999):
        results = analyze(with_text(lambda text: text[: int(share * len(text))], ranks="2"))
        assert results.accused() == SLOW and results.anomalies() == [] and "rank2" in warnings(results)
        slowdowns = results.column("SELECT slowdown FROM ranks WHERE rank = 2 AND slowdown IS NOT NULL")
        assert all(abs(slowdown - 1) < 0.05 for slowdown in slowdowns)


def test_two_files_that_claim_one_rank():
    folder = job()
    write(folder / "other.json", (job("--seed=2") / "rank2.pt.trace.json").read_bytes())
    said = refusal("analyze", folder, "-o", scratch())
    assert "other.json" in said and "rank2.pt" in said and "rank 2" in said


def test_capture_windows_of_a_rank_are_joined():
    folder = job()
    for path in list(folder.glob("rank*")):
        trace = json.loads(path.read_text())
        trace["baseTimeNanoseconds"] += 60 * 10**9
        for event in named(trace, "ProfilerStep"):
            event["name"] = f"ProfilerStep#{100 + int(event['name'].split('#')[1])}"
        write(folder / f"later-{path.name}", json.dumps(trace))
    results = analyze(folder)
    assert results.summary("ranks") == 4 and results.summary("iterations") == 24
    assert results.accused() == SLOW and results.anomalies() == []


def test_missing_ranks_are_named_and_keep_the_numbers():
    folder = job()
    (folder / "rank0.pt.trace.json").unlink()
    results = analyze(folder)
    assert results.accused() == SLOW and "3 of" in warnings(results)


def test_a_rank_without_samples_is_undetermined():
    results = analyze(with_trace(lambda trace: trace.update(traceEvents=named(trace, "ProfilerStep")), ranks="3"))
    assert results.accused() == SLOW
    assert results.rows("SELECT class, slowdown FROM ranks WHERE rank = 3") == [("undetermined", None)]


def test_overlapping_slices_are_all_kept():
    def overlap(trace):
        for event in named(trace, "_kernel_"):
            event["dur"] += 1.776

    results, count = analyze(with_trace(overlap)), "SELECT sum(count) FROM operator_times"
    assert results.value(count) == clean().value(count) and results.accused() == SLOW


def test_an_absurd_kernel_accuses_nobody():
    results = analyze(with_trace(lambda trace: named(trace, "forward_kernel")[9].update(dur=1.6e6), ranks="3"))
    assert results.accused() == SLOW and results.anomalies() == [] and "rank3" in warnings(results)


def test_quoted_absolute_stamps_keep_their_nanoseconds():
    def absolute(found):
        return b'"ts": "%d.%s"' % (1767225600000000 + int(found[1]), found[2])

    def edit(text):
        return re.sub(rb'"ts": (\d+)\.(\d+)', absolute, text).replace(b"1767225600000000000,", b"0,")

    assert analyze(with_text(edit)).show("bursts") == clean().show("bursts")


def test_a_shifted_clock_is_found_and_changes_no_verdict():
    def shift(trace):
        trace["baseTimeNanoseconds"] += 20 * 10**6
        trace["host_name"] = "other"

    results = analyze(with_trace(shift, ranks="2"))
    assert results.accused() == SLOW and results.anomalies() == []
    near(results.column("SELECT clock_offset_us FROM ranks"), [0, 0, 20000, 0], 50)


def test_collectives_without_numbers_match_when_a_capture_starts_one_later():
    def unnumber(trace):
        for event in named(trace, "record_param_comms"):
            del event["args"]["Seq"]
        if trace["distributedInfo"]["rank"] == 2:
            trace["traceEvents"].remove(named(trace, "ncclDev")[0])

    waits = "SELECT rank, begin_ns, wait_ns FROM collectives WHERE iteration > 2"
    assert analyze(with_trace(unnumber)).rows(waits) == clean().rows(waits)
