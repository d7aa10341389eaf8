"""Survey 100,000 regions on one Dask worker, and on two. It needs the `dask` extra.

python benchmarks/many_regions.py [REGIONS]
"""

import resource
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from random import Random
from time import perf_counter

import dask
from distributed import Client, LocalCluster
from measuring import finish, report, require

import ubongo

ROUNDS = 5
SQUARE = [(row, col) for row in range(5) for col in range(5)]


def regions(seed: int, count: int) -> Iterator[ubongo.Shape]:
    """22 cells of a 5x5 square."""
    random = Random(seed)
    return (ubongo.Shape(random.sample(SQUARE, 22)) for _ in range(count))


def peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def survey(client: Client, seed: int, count: int) -> tuple[float, int]:
    """The seconds, and a digest of the results."""
    tiles, digest, started = ubongo.load_tiles(), 0, perf_counter()
    executor = client.get_executor()
    for _, sets in ubongo.survey_many(regions(seed, count), tiles, 4, executor=executor):
        digest = hash((digest, len(sets), sum(sets.values())))
    return perf_counter() - started, digest


def main(total: int) -> None:
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    # The schedulers live in this process. Their debugging logs would hold a thousand tasks each.
    dask.config.set({"distributed.admin.low-level-log-length": 10})
    seconds, peaks = [0.0, 0.0], []
    with ExitStack() as stack:
        clusters = [stack.enter_context(LocalCluster(n_workers=n, **settings)) for n in (1, 2)]
        clients = [stack.enter_context(Client(c, set_as_default=False)) for c in clusters]
        for client in clients:
            client.run(ubongo.warm_up)
        for seed in range(ROUNDS):  # The clusters take turns, as the machine's speed drifts.
            one, two = (survey(client, seed, total // ROUNDS) for client in clients)
            require(one[1] == two[1], "the two clusters differ")
            seconds = [seconds[0] + one[0], seconds[1] + two[0]]
            peaks.append([peak(), *(p for client in clients for p in client.run(peak).values())])
    print(f"{total:,} regions: {seconds[0]:.0f} s on one worker, {seconds[1]:.0f} s on two")
    report("one worker / two", seconds[0] / seconds[1], low=1.6)
    growth = max(late / early for early, late in zip(peaks[0], peaks[-1], strict=True))
    report("peak memory of any process, at the end / after a fifth", growth, high=1.2)
    finish()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
