"""Generated inputs of the benchmark. Each is seeded."""

import random
import sqlite3
from array import array
from contextlib import closing
from pathlib import Path

LETTERS = "ACDEFGHIKLMN"


def tile(results: Path, copies: int, path: Path) -> None:
    """A Paraver trace that repeats a run's counted bursts of 10 us or more, with 1% of jitter."""
    with closing(sqlite3.connect(results / "results.db")) as db:
        bursts = db.execute(
            "SELECT rank + 1, begin_ns, end_ns, instructions, cycles FROM bursts"
            " WHERE duration_ns >= 10000 AND instructions IS NOT NULL AND cycles IS NOT NULL"
        ).fetchall()
    tasks, period = max(b[0] for b in bursts), max(b[2] for b in bursts) + 1000
    moments = sorted((burst[side], side == 1, burst) for burst in bursts for side in (1, 2))
    draw = random.Random(1)
    with path.open("w") as out:
        layout = ",".join(["1:1"] * tasks)
        out.write(f"#Paraver (01/01/2026 at 00:00):{copies * period}_ns:1({tasks}):1:{tasks}({layout}),0\n")
        for shift in range(0, copies * period, period):
            for time, begins, (task, _, end, *counters) in moments:
                place = f"{task}:1:{task}:1:{time + shift}"
                if begins:
                    out.write(f"1:{place}:{end + shift}:1\n")
                else:
                    work, cycles = (round(count * draw.uniform(0.99, 1.01)) for count in counters)
                    out.write(f"2:{place}:42000050:{work}:42000059:{cycles}\n")
    path.with_suffix(".pcf").write_text("EVENT_TYPE\n7 42000050 PAPI_TOT_INS\n7 42000059 PAPI_TOT_CYC\n\n")


def blobs(count: int, dimensions: int, path: Path) -> None:
    """Twelve Gaussian blobs of different widths, and 1% of uniform noise, as doubles."""
    draw = random.Random(1)
    shapes = [
        [(draw.random(), 0.002 * 10 ** draw.random()) for _ in range(dimensions)] for _ in range(12)
    ]
    with path.open("wb") as out:
        for _ in range(count):
            is_noise = draw.random() < 0.01
            point = (draw.random() if is_noise else draw.gauss(*axis) for axis in draw.choice(shapes))
            array("d", point).tofile(out)


def sequences(rows: int, length: int, path: Path) -> None:
    """A cycle of twelve letters, with 1% substitutions, 0.5% insertions and 0.5% deletions."""
    draw = random.Random(1)

    def edited(letter: str) -> str:
        fate = draw.random()
        if fate >= 0.02:
            return letter
        return "" if fate < 0.005 else letter * (fate < 0.01) + draw.choice(LETTERS)

    with path.open("w") as out:
        for row in range(rows):
            out.write(f">row{row}\n{''.join(edited(LETTERS[i % 12]) for i in range(length))}\n")
