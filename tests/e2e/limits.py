"""Input past a stated limit is refused with its cause."""

import gzip

from harness import *

MIB = 1 << 20


def refused(name, content, command="analyze", *options):
    path = write(scratch() / name, content)
    said = refusal(command, path, *(options or ["-o", scratch()]))
    assert name in said
    return said


def test_nesting():
    assert "100 levels" in refused("t.json", '{"traceEvents": [{"args": ' + "[" * 10**6)


def test_strings_and_lines():
    assert "16 MiB" in refused("t.json", '{"traceEvents": [{"name": "' + "a" * 17 * MIB)
    header = "#Paraver (01/01/2026 at 00:00):10_ns:1(1):1:1(1:1),0\n"
    assert "64 MiB" in refused("t.prv", header + "1" * 65 * MIB)


def test_expansion():
    header = gzip.compress(b"#Paraver (01/01/2026 at 00:00):10_ns:1(1):1:1(1:1),0\n")
    comments = gzip.compress((b"#" * (MIB - 1) + b"\n") * 16)
    assert "expands over 400 times" in refused("t.prv.gz", header + comments * 1000)


def test_a_billion_ranks():
    assert "number of tasks" in refused("t.prv", "#Paraver (01/01/2026 at 00:00):10_ns:1(1):1:1000000000(1:1),0\n")
    event = {"ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 1, "tid": 1, "ts": 1, "dur": 5}

    def trace(rank):
        return json.dumps({"distributedInfo": {"rank": rank, "world_size": 10**9}, "traceEvents": [event]})

    assert "16777215" in refused("t.json", trace(10**9 - 1))
    assert analyze(write(scratch() / "t.json", trace(16777215))).column("SELECT rank FROM ranks") == [16777215]


def test_a_million_threads():
    assert "number of threads" in refused("t.prv", "#Paraver (01/01/2026 at 00:00):10_ns:1(1):1:1(1048576:1),0\n")
    rows = "".join(f"0,{thread},work,0,1\n" for thread in range(MIB))
    assert "1048575 threads" in refused("t.csv", "rank,thread,name,start_us,end_us\n" + rows)


def test_xml_loads_no_entity():
    secret = write(scratch() / "secret", "hidden")
    plan = f'<!DOCTYPE experiment [<!ENTITY x SYSTEM "{secret}">]><experiment>&x;</experiment>'
    said = refused("plan.xml", plan, "experiment")
    assert "entities" in said and "hidden" not in said


def test_an_endless_view_in_results_is_never_run():
    results = analyze(SAMPLE)
    results.rows("DROP TABLE summary")
    results.rows("CREATE VIEW summary(key, value) AS WITH r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT n, n FROM r")
    assert "cannot be read as results" in refusal("show", results)
