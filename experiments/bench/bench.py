#!/usr/bin/env python3
"""Times burstline beside each peer that is installed, and prints the ratios with their targets.

BURST_CLUSTERING names ClusteringSuite's program. PEER_PYTHON names a Python that has scikit-learn,
or Wang's `dbscan` module; by default, the system's.
"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import inputs

SOURCE = Path(__file__).resolve().parents[2]
TRACES = Path(os.environ.get("BURSTLINE_TRACES", SOURCE / "../shared/traces"))
PEER_PYTHON = os.environ.get("PEER_PYTHON", "/usr/bin/python3")
ON_THIS_MACHINE = "--allow-run-as-root --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo".split()
CONFIG = """<clustering_definition duration_filter="10">
<clustering_algorithm name="DBSCAN"><epsilon>0.01</epsilon><min_points>10</min_points></clustering_algorithm>
<clustering_parameters>
<single_event name="PAPI_TOT_INS" apply_log="yes"><event_type>42000050</event_type></single_event>
<mixed_events name="IPC" operation="/">
<event_type_a>42000050</event_type_a><event_type_b>42000059</event_type_b></mixed_events>
</clustering_parameters></clustering_definition>"""
SIX_PHASES = ["--model=mpi", "--noise=6%", "--noise-range=10"]


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    mib: float


def least(costs: Sequence[Cost]) -> Cost:
    return Cost(min(c.cpu for c in costs), min(c.wall for c in costs), min(c.mib for c in costs))


def measure(*words: object, repeats: int = 3, output: Path = Path(os.devnull)) -> Cost:
    """The least of each figure over the repeats."""
    costs = []
    for _ in range(repeats):
        with output.open("w") as out:
            started = time.perf_counter()
            child = subprocess.Popen(
                [str(word) for word in words], stdin=subprocess.DEVNULL, stdout=out, stderr=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(map(str, words))}")
        costs.append(Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024))
    return least(costs)


def in_turns(rounds: int, *commands: Sequence[object]) -> list[Cost]:
    """A shared machine's speed drifts, so what is to be compared takes turns."""
    table = [[measure(*command, repeats=1) for command in commands] for _ in range(rounds)]
    return [least(costs) for costs in zip(*table)]


ROWS: list[list[str]] = []


def report(work: str, measured: str, value: float | None = None, most: float = 0) -> None:
    row = [work, measured, "", "", ""]
    if value is not None:
        row[2:] = [f"{value:.{3 if value < 1000 else 5}g}", f"{most:.4g}", "met" if value <= most else "missed"]
    ROWS.append(row)
    print("{:<46}{:<26}{:>9}{:>9}  {}".format(*row), flush=True)


class Bench:
    def __init__(self, build: Path, folder: Path) -> None:
        self.build, self.folder, self.program = build, folder, build / "burstline"

    def analysis(self, trace: Path, *options: object, threads: int = 1, out: str = "out") -> list[object]:
        return [self.program, "analyze", trace, "-o", self.folder / out, "--no-figures", f"--threads={threads}", *options]

    def simulate(self, ranks: int, iterations: int, *options: str) -> Path:
        trace = self.folder / f"run-{ranks}-{iterations}-{len(options)}"
        if not trace.exists():
            size = [f"--ranks={ranks}", f"--iterations={iterations}"]
            measure(self.program, "simulate", "-o", trace, *size, *options, repeats=1)
        return trace

    def tiled(self) -> None:
        epoch = TRACES / "paraver/epoch/epoch_16proc.prv.gz"
        if not epoch.exists():
            return report("EPOCH tiled to 10^5 bursts", "skipped: no trace")
        trace, config = self.folder / "tiled.prv", self.folder / "cluster.xml"
        measure(*self.analysis(epoch), repeats=1)
        inputs.tile(self.folder / "out", 18, trace)
        config.write_text(CONFIG)
        fixed, refined = in_turns(5, self.analysis(trace, "--config", config), self.analysis(trace))
        report("EPOCH tiled to 10^5 bursts, fixed eps", f"{fixed.cpu:.2f} s, {fixed.mib:.0f} MiB")
        report("  refinement, over that", f"{refined.cpu:.2f} s", refined.cpu / fixed.cpu, 4)
        peer = os.environ.get("BURST_CLUSTERING")
        if not peer:
            return report("  over ClusteringSuite", "skipped: not installed")
        theirs = measure(peer, "-s", "-a", "-d", config, "-i", trace, "-o", self.folder / "peer.prv", repeats=1)
        report("  fixed eps over ClusteringSuite's -a", f"{theirs.cpu:.0f} s", fixed.cpu / theirs.cpu, 1 / 200)

    def kineto(self) -> None:
        trace = TRACES / "kineto/hta-df-index"
        if not trace.exists():
            return report("54 MB of Kineto JSON", "skipped: no trace")
        ours, gzip = in_turns(10, self.analysis(trace), ["gzip", "-dc", *trace.glob("*.gz")])
        report("54 MB of Kineto JSON, over gzip -dc", f"{ours.cpu:.2f} s, {gzip.cpu:.2f} s", ours.cpu / gzip.cpu, 2.5)
        report("  MiB", "", ours.mib, 64)

    def million(self) -> None:
        trace = self.simulate(64, 2600, *SIX_PHASES)
        given = self.analysis(trace, "--eps=0.01", "--min-points=10")
        fixed, refined, md5sum = in_turns(5, given, self.analysis(trace), ["md5sum", trace / "run.prv"])
        md5 = md5sum.cpu
        report("10^6 bursts, fixed eps, over md5sum", f"{fixed.cpu:.2f} s, {md5:.2f} s", fixed.cpu / md5, 6)
        report("  MiB", "", fixed.mib, 300)
        report("  refinement, over md5sum", f"{refined.cpu:.2f} s", refined.cpu / md5, 15)

    def growth(self) -> None:
        pairs = {"iterations": [(64, 130), (64, 1300)], "ranks": [(64, 130), (640, 130)]}
        for what, sizes in (pairs | {"ranks, from 1,000": [(1000, 10), (10000, 10)]}).items():
            base, larger = in_turns(3, *(self.analysis(self.simulate(*size, *SIX_PHASES)) for size in sizes))
            report(f"ten times the {what}: time", f"{larger.cpu:.2f} s, {base.cpu:.2f} s", larger.cpu / base.cpu, 12)
            report("  memory", f"{larger.mib:.0f} MiB, {base.mib:.0f} MiB", larger.mib / base.mib, 12)

    def sharing(self) -> None:
        """Two runs at once show what a second processor is worth here: it may be half of one core."""
        traces = {"one Paraver file": self.simulate(64, 2600, *SIX_PHASES), "128 Kineto files": self.simulate(128, 400)}
        for name, trace in traces.items():
            one, two = (cost.wall for cost in in_turns(5, self.analysis(trace), self.analysis(trace, threads=2)))
            report(f"{name}: wall time, 2 threads over 1", f"{two:.2f} s, {one:.2f} s", two / one, 1 / 1.6)
            with ThreadPoolExecutor() as pool:
                both = max(cost.wall for cost in pool.map(lambda out: measure(*self.analysis(trace, out=out)), "ab"))
            report("  half of two runs at once, over one", f"{both / 2 / one:.3g}")
            program = self.build / "burstline-mpi"
            if not program.exists() or not shutil.which("mpirun.openmpi"):
                report("  2 MPI processes", "skipped: not installed")
                continue
            job = [program, *self.analysis(trace)[1:]]
            spread = measure("mpirun.openmpi", *ON_THIS_MACHINE, "--oversubscribe", "-n", 2, *job)
            report("  2 MPI processes", f"{spread.wall:.2f} s")

    def scale(self) -> None:
        sizes: dict[str, Callable[[], Path]] = {
            "10^7 bursts": lambda: self.simulate(64, 26042, *SIX_PHASES),
            "100,000 ranks": lambda: self.simulate(100000, 10, *SIX_PHASES),
            "4,096 Kineto files": lambda: self.simulate(4096, 40),
            "one Kineto file": lambda: self.simulate(1, 230000),
        }
        for name, make in sizes.items():
            trace = make()
            gigabytes = sum(file.stat().st_size for file in trace.iterdir()) / 1e9
            cost = measure(*self.analysis(trace), repeats=1)
            shutil.rmtree(trace)
            report(f"{name}, {gigabytes:.1f} GB: MiB", f"{cost.cpu:.0f} s", cost.mib, 3072)
            for tables in ("summary", "findings", "ranks", "clusters"), ("iterations", "bursts", "alignment"):
                longest = max(measure(self.program, "show", self.folder / "out", table).wall for table in tables)
                report(f"  show {tables[0]} or the like, at worst", f"{longest:.2f} s")

    def cluster(self, who: str, dimensions: int) -> tuple[float, float, str]:
        """The call's seconds, its process's MiB, and what it found."""
        script, said = Path(__file__).with_name("dbscan_call.py"), self.folder / "said"
        work = [self.build / ".libs/libburstline.so", self.folder / "points", dimensions, 0.005 * dimensions]
        runs = []
        for _ in range(1 if who == "scikit-learn" else 3):
            python = sys.executable if who == "burstline" else PEER_PYTHON
            cost = measure("env", "PARLAY_NUM_THREADS=1", python, script, who, *work, repeats=1, output=said)
            seconds, clusters, noise = said.read_text().split()
            runs.append((float(seconds), cost.mib, f"{clusters} clusters, {noise} noise"))
        return min(runs)

    def dbscan(self) -> None:
        """scikit-learn runs out of memory on 10^6 points."""
        for peer, module, power in ("Wang", "dbscan", 6), ("scikit-learn", "sklearn", 5):
            for dimensions in 2, 4:
                inputs.blobs(10**power, dimensions, self.folder / "points")
                seconds, mib, found = self.cluster("burstline", dimensions)
                report(f"DBSCAN, 10^{power} points in {dimensions}-D", found)
                if not has_module(module):
                    report(f"  {peer} is not installed", f"{seconds:.3f} s, {mib:.0f} MiB")
                    continue
                their_seconds, their_mib, found = self.cluster(peer, dimensions)
                report(f"  {peer} finds", found)
                report("  time, over that", f"{seconds:.3f} s, {their_seconds:.2f} s", seconds / their_seconds, 1 / 2)
                report("  memory", f"{mib:.0f} MiB, {their_mib:.0f} MiB", mib / their_mib, 1 / 3)

    def align(self) -> None:
        short, long, ours, theirs = (self.folder / name for name in ("a.seq", "b.seq", "ours.seq", "theirs.seq"))
        inputs.sequences(1024, 2000, short)
        inputs.sequences(1024, 10000, long)
        measure(self.program, "align", short, repeats=1, output=ours)
        first, second = in_turns(5, *([self.program, "align", rows, "--threads=1"] for rows in (short, long)))
        report("align, 1,024 rows of 2,000", f"{first.cpu:.2f} s, score {score(ours):.4f}")
        report("  rows of 10,000, over that", f"{second.cpu:.2f} s", second.cpu / first.cpu, 7)
        if not shutil.which("kalign"):
            return report("  over kalign", "skipped: not installed")
        peer = measure("kalign", "--type", "protein", "-n", 1, "-i", short, "-o", theirs, repeats=1)
        report("  over kalign", f"{peer.cpu:.0f} s, score {score(theirs):.4f}", first.cpu / peer.cpu, 1 / 100)


def has_module(name: str) -> bool:
    check = [PEER_PYTHON, "-c", f"import {name}"]
    return bool(shutil.which(PEER_PYTHON)) and subprocess.run(check, capture_output=True).returncode == 0


def score(path: Path) -> float:
    """The Cluster Sequence Score of aligned letters, each weighed by its count."""
    rows = ["".join(entry.split("\n")[1:]) for entry in path.read_text().split(">")[1:]]
    counts: Counter[str] = Counter()
    columns: defaultdict[str, int] = defaultdict(int)
    for column in zip(*rows):
        letters = Counter(letter for letter in column if letter != "-")
        counts += letters
        for letter in letters:
            columns[letter] += 1
    return sum(count * count / (len(rows) * columns[c]) for c, count in counts.items()) / counts.total()


def main() -> None:
    parts: dict[str, Callable[[Bench], None]] = {
        "tiled": Bench.tiled, "kineto": Bench.kineto, "million": Bench.million,
        "growth": Bench.growth, "sharing": Bench.sharing, "scale": Bench.scale,
        "dbscan": Bench.dbscan, "align": Bench.align,
    }  # fmt: skip
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=SOURCE / "build")
    parser.add_argument("--only", choices=list(parts), nargs="+", default=list(parts))
    parser.add_argument("--csv", type=Path, help="also write the rows there")
    arguments = parser.parse_args()
    print("Processor time unless stated, on one thread. Where there are two times, ours is first.")
    print(f"{'Figure':>81}{'At most':>9}")
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Bench(arguments.build.resolve(), Path(folder)))
    if arguments.csv:
        with arguments.csv.open("w", newline="") as file:
            csv.writer(file).writerows([["work", "measured", "figure", "most", "verdict"], *ROWS])


if __name__ == "__main__":
    main()
