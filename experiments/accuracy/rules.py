"""Other ways to name slow ranks, each applied to the tables of one results.db."""

import random
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from statistics import fmean, median

Rule = Callable[[sqlite3.Connection], set[int]]
LEAST_SLOWDOWN = 1.03


def grouped(db: sqlite3.Connection, query: str) -> Iterable[dict[int, float]]:
    """Rows of (key, rank, value) as one {rank: value} for each key."""
    groups: defaultdict[object, dict[int, float]] = defaultdict(dict)
    for key, rank, value in db.execute(query):
        groups[key][rank] = value
    return groups.values()


def burstline(db: sqlite3.Connection) -> set[int]:
    query = "SELECT rank FROM ranks WHERE class NOT IN ('healthy', 'undetermined')"
    return {rank for (rank,) in db.execute(query)}


def mean_plus_20(db: sqlite3.Connection) -> set[int]:
    """MindInsight's threshold, on each rank's own time."""
    totals = dict(db.execute("SELECT rank, total(own_us) FROM standings GROUP BY rank"))
    mean = fmean(totals.values()) if totals else 0
    return {rank for rank, total in totals.items() if total > 1.2 * mean}


def dixon_ratio(ordered: list[float]) -> float:
    """Dixon's r10, r11, r21 or r22 for the smallest value, by the size of the sample."""
    count = len(ordered)
    gap, trim = (1, 0) if count < 8 else (1, 1) if count < 11 else (2, 1) if count < 14 else (2, 2)
    spread = ordered[-1 - trim] - ordered[0]
    return (ordered[gap] - ordered[0]) / spread if spread else 0


@cache
def dixon_limit(count: int) -> float:
    """The ratio that 0.5% of normal samples exceed."""
    draw = random.Random(count)
    samples = (sorted(draw.gauss(0, 1) for _ in range(count)) for _ in range(20000))
    return sorted(map(dixon_ratio, samples))[19900]


def dixon_vote(db: sqlite3.Connection) -> set[int]:
    """msprof-analyze lists votes and sets no threshold; here the leader needs a majority."""
    votes: Counter[int] = Counter()
    for durations in grouped(
        db, "SELECT meeting, rank, duration_ns FROM collectives WHERE meeting IS NOT NULL"
    ):
        ordered = sorted(durations.values())
        if len(set(ordered)) >= 4 and dixon_ratio(ordered) > dixon_limit(len(ordered)):
            votes[min(durations, key=durations.__getitem__)] += 1
    return {rank for rank, count in votes.items() if count > 1 and 2 * count > votes.total()}


def nvidia_score(db: sqlite3.Connection) -> set[int]:
    """The best rank's median over the rank's own, for each piece of work, weighted by time."""
    times: defaultdict[str, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for piece, rank, time in db.execute(
        "SELECT phase || row_number() OVER (PARTITION BY rank, iteration, phase ORDER BY begin_ns),"
        " rank, duration_ns FROM bursts WHERE iteration IS NOT NULL AND phase <> 'input'"
        " AND duration_ns > 0"
    ):
        times[piece][rank].append(time)
    scores: defaultdict[int, float] = defaultdict(float)
    weights: defaultdict[int, float] = defaultdict(float)
    for by_rank in times.values():
        medians = {rank: median(values) for rank, values in by_rank.items()}
        best = min(medians.values())
        for rank, values in by_rank.items():
            scores[rank] += sum(values) * best / medians[rank]
            weights[rank] += sum(values)
    return {rank for rank in scores if scores[rank] < 0.75 * weights[rank]}


def hta_vote(db: sqlite3.Connection) -> set[int]:
    """Each iteration votes for the rank that starts its last collective latest; the leader wins."""
    votes = Counter(
        max(starts, key=starts.__getitem__)
        for starts in grouped(
            db,
            "SELECT iteration, rank, max(begin_ns) FROM collectives"
            " WHERE iteration IS NOT NULL GROUP BY iteration, rank",
        )
    )
    return {rank for rank, _ in votes.most_common(1)}


def slower_in(columns: Iterable[dict[int, float]]) -> set[int]:
    """Ranks whose median ratio to the others in a column reaches the least slowdown."""
    ratios: defaultdict[int, list[float]] = defaultdict(list)
    for column in columns:
        ordered = sorted(column.values())
        centre = ordered[(len(ordered) - 1) // 2]
        for rank, value in column.items() if len(column) > 1 and centre > 0 else ():
            ratios[rank].append(value / centre)
    return {rank for rank, values in ratios.items() if median(values) >= LEAST_SLOWDOWN}


PLACES = (
    "(SELECT *, row_number() OVER (PARTITION BY rank, iteration ORDER BY begin_ns) AS place"
    " FROM bursts JOIN ranks USING (rank) WHERE iteration IS NOT NULL AND cluster IS NOT NULL"
    " AND phase <> 'input')"
)


def totals(db: sqlite3.Connection) -> set[int]:
    """Ablation: one column, the total of the run, over all ranks."""
    query = f"SELECT 0, rank, total(duration_ns) FROM {PLACES} GROUP BY rank"
    return slower_in(grouped(db, query))


def one_alphabet(db: sqlite3.Connection) -> set[int]:
    """Ablation: bursts are compared only with those of their place and their cluster."""
    key = "printf('%d %d %d %d', peer_group, iteration, place, cluster)"
    return slower_in(grouped(db, f"SELECT {key}, rank, duration_ns FROM {PLACES}"))


def two_alphabets(db: sqlite3.Connection) -> set[int]:
    """Ablation: bursts are compared with those of their place, however they ran."""
    key = "printf('%d %d %d', peer_group, iteration, place)"
    return slower_in(grouped(db, f"SELECT {key}, rank, duration_ns FROM {PLACES}"))


BASELINES: dict[str, Rule] = {
    "burstline": burstline,
    "mean + 20%": mean_plus_20,
    "Dixon vote": dixon_vote,
    "NVIDIA score": nvidia_score,
    "HTA vote": hta_vote,
}
ABLATIONS: dict[str, Rule] = {
    "totals": totals,
    "one alphabet": one_alphabet,
    "two alphabets": two_alphabets,
}
