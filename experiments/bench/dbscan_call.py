"""Times one DBSCAN call in a process of its own, and prints its seconds, clusters and noise.

Usage: dbscan_call.py burstline|scikit-learn|Wang LIBRARY POINTS DIMENSIONS EPS
"""

import ctypes
import sys
import time
from array import array
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import cast

MIN_POINTS = 10
Call = Callable[[], Iterable[int]]


def ours(library: str, points: Path, dimensions: int, eps: float) -> Call:
    function, size = ctypes.CDLL(library).burstline_dbscan, ctypes.c_size_t
    values = array("d", [0]) * (points.stat().st_size // 8)
    with points.open("rb") as file:
        file.readinto(values)

    def call() -> Iterable[int]:
        count, address = len(values) // dimensions, ctypes.c_void_p(values.buffer_info()[0])
        labels = (ctypes.c_uint32 * count)()
        if function(address, size(count), size(dimensions), ctypes.c_double(eps), size(MIN_POINTS), 1, labels):
            sys.exit("DBSCAN failed")
        return (label - 1 for label in labels)

    return call


def theirs(peer: str, points: Path, dimensions: int, eps: float) -> Call:
    import numpy

    values = numpy.fromfile(points).reshape(-1, dimensions)
    if peer == "Wang":
        import dbscan

        return lambda: cast(Iterable[int], dbscan.DBSCAN(values, eps=eps, min_samples=MIN_POINTS)[0])
    from sklearn.cluster import DBSCAN

    return lambda: cast(Iterable[int], DBSCAN(eps=eps, min_samples=MIN_POINTS).fit(values).labels_)


def main() -> None:
    who, library, points, dimensions, eps = sys.argv[1:]
    work = Path(points), int(dimensions), float(eps)
    call = ours(library, *work) if who == "burstline" else theirs(who, *work)
    started = time.process_time()
    labels = call()
    seconds, noise, clusters = time.process_time() - started, 0, set()
    for label in labels:
        noise += label < 0
        clusters.add(int(label))
    print(seconds, len(clusters - {-1}), noise)


main()
