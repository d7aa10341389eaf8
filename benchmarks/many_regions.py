"""Survey 100,000 regions on one Dask worker, and on two. It needs the `dask` extra.

python benchmarks/many_regions.py [REGIONS]
"""

import resource
import sys
from collections.abc import Iterator
from random import Random
from time import perf_counter

from distributed import Client, LocalCluster
from measuring import finish, report, require

import ubongo

SQUARE = [(row, col) for row in range(5) for col in range(5)]


def regions(count: int) -> Iterator[ubongo.Shape]:
    """Seeded: 22 cells of a 5x5 square."""
    random = Random(1)
    return (ubongo.Shape(random.sample(SQUARE, 22)) for _ in range(count))


def peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def survey(count: int, workers: int) -> tuple[float, int, float]:
    """The seconds, a digest of all results, and how much any process grew after the first tenth."""
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=workers, **settings) as cluster, Client(cluster) as client:
        client.run(ubongo.warm_up)
        tiles, digest, early = ubongo.load_tiles(), 0, []
        started = perf_counter()
        results = ubongo.survey_many(regions(count), tiles, 4, executor=client.get_executor())
        for number, (_, sets) in enumerate(results):
            digest = hash((digest, len(sets), sum(sets.values())))
            if number == count // 10:
                early = [peak(), *client.run(peak).values()]
        seconds = perf_counter() - started
        late = [peak(), *client.run(peak).values()]
    return seconds, digest, max(b / a for a, b in zip(early, late, strict=True))


if __name__ == "__main__":
    total = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    one, two = survey(total, 1), survey(total, 2)
    require(one[1] == two[1], "the two runs differ")
    print(f"{total:,} regions: {one[0]:.0f} s on one worker, {two[0]:.0f} s on two")
    report("one worker / two", one[0] / two[0], low=1.6)
    report("peak memory of any process, at the end / after a tenth", max(one[2], two[2]), high=1.2)
    finish()
