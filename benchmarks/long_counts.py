"""Long work on threads, on Dask, with a checkpoint and on a GPU. It needs the `dask` extra.

    python benchmarks/long_counts.py [PART ...]

The parts are many_regions, threads, more_workers, dask, checkpoint and gpu.
The figure for 16 cores is simulated: each job's measured time is replayed on 16 workers. The GPU's
part is left out where there is none.
"""

from __future__ import annotations

import heapq
import resource
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

from measuring import chosen_parts, finish, report, require, sized
from workloads import box, filled, known, queens

import ubongo
from ubongo import ExactCover, Puzzle
from ubongo.exact.backends.registry import resolve

TURNS = sized(3, tiny=1)
SIMULATED_CORES = 16

# The regions are surveyed in rounds. The two clusters take turns, as the machine's speed drifts.
ROUNDS = 5
REGIONS_IN_A_ROUND = sized(20_000, tiny=20)


class Count(NamedTuple):
    """Something to count, and its number of solutions."""

    name: str
    subject: Puzzle | ExactCover
    total: int

    def seconds(self, **how: Any) -> float:
        """The time of one checked count, with these keywords."""
        started = perf_counter()
        require(ubongo.count(self.subject, **how) == self.total, f"the count of {self.name}")
        return perf_counter() - started

    def gain(self, turns: int, **how: Any) -> float:
        """How many times faster the count is with these keywords than with none."""
        return median(self.seconds() / self.seconds(**how) for _ in range(turns))


SHORT_PUZZLE = Count("pentominoes in 3x4x5", known("pentominoes_3x4x5"), 31_520)
# It takes over ten seconds, so that the jobs' set-ups do not hide the gain (OEIS A000170).
LONG_COUNT = sized(Count("17 queens", queens(17), 95_815_104), tiny=SHORT_PUZZLE)


class TimingExecutor(Executor):
    """Runs each job at once, and keeps its time."""

    def __init__(self) -> None:
        self.times: list[float] = []

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        future: Future[Any] = Future()
        started = perf_counter()
        future.set_result(work(*arguments))
        self.times.append(perf_counter() - started)
        return future


def simulated_gain(count: Count) -> float:
    """The gain of many cores, if each job went to the worker that was free first."""
    engine = resolve("auto", ubongo.Control())
    # An executor is taken to have two workers, so the tuning must ask for the others' jobs.
    jobs_per_worker = engine.tuning.jobs_per_worker * SIMULATED_CORES // 2
    tuning = replace(engine.tuning, jobs_per_worker=jobs_per_worker)
    executor = TimingExecutor()
    alone = count.seconds()
    in_jobs = count.seconds(backend=replace(engine, tuning=tuning), executor=executor)

    free_at = [0.0] * SIMULATED_CORES
    for seconds in executor.times:
        heapq.heapreplace(free_at, free_at[0] + seconds)
    outside_the_jobs = in_jobs - sum(executor.times)
    return alone / (outside_the_jobs + max(free_at))


def second_cores_worth(count: Count) -> float:
    """The most that two threads could gain on this machine: that of two whole counts at once."""
    alone = count.seconds()
    print(f"One count of {count.name} takes {alone:.3g} s.")
    with ThreadPoolExecutor(2) as pool:
        both = [pool.submit(count.seconds) for _ in range(2)]
        return 2 * alone / mean(future.result() for future in both)


def threads() -> None:
    count = LONG_COUNT
    report(f"{count.name}, one thread / two", count.gain(TURNS, workers=2), low=1.8)
    print(f"Two separate counts at once gain {second_cores_worth(count):.3g}.")
    report(f"{count.name}, one core / {SIMULATED_CORES}, simulated", simulated_gain(count), low=12)


def more_workers() -> None:
    """What it costs shorter counts to be given far more workers than there are cores."""
    subjects = {
        name: known(name)
        for name in ("soma_3x3x3", "pentominoes_6x10", "dominoes_14x14", "y_pentomino_15x15")
    }
    subjects |= {
        "12 queens": queens(12),
        "dominoes in 3x4x8": filled(box(3, 4, 8), "##"),
        "I tetrominoes on 16x16": filled(box(16, 16), "####"),
        "bars of six on 18x18": filled(box(18, 18), "######"),
        "L pentominoes on 10x12": filled(box(10, 12), "####/#..."),
    }
    names = list(subjects)[: sized(None, tiny=2)]
    counts = [Count(name, subjects[name], ubongo.count(subjects[name])) for name in names]
    worst = max(1 / count.gain(sized(7, tiny=1), workers=8) for count in counts)
    report(f"eight workers / one, the worst of {len(counts)} shorter counts", worst, high=1.2)


@contextmanager
def warm_cluster(workers: int) -> Iterator[Any]:
    """The client of a new Dask cluster on this machine, whose workers have loaded the kernels."""
    from distributed import Client, LocalCluster

    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=workers, threads_per_worker=1, **addresses) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.run(ubongo.warm_up)
        yield client


def dask() -> None:
    with warm_cluster(2) as client:
        executor = client.get_executor(pure=False)
        gain = LONG_COUNT.gain(TURNS, executor=executor)
    report(f"{LONG_COUNT.name}, one thread / two Dask workers", gain, low=1.7)


def survey_a_round(client: Any, seed: int) -> tuple[float, int]:
    """Survey regions of 22 cells of a 5x5 square. Return the time, and a digest of the results."""
    random = Random(seed)
    square = list(product(range(5), repeat=2))
    regions = (ubongo.Shape(random.sample(square, 22)) for _ in range(REGIONS_IN_A_ROUND))
    tiles = ubongo.load_tiles()
    digest = 0
    started = perf_counter()
    for _, survey in ubongo.survey_many(regions, tiles, 4, executor=client.get_executor()):
        digest = hash((digest, len(survey), sum(survey.values())))
    return perf_counter() - started, digest


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def many_regions() -> None:
    """Survey 100,000 regions on one Dask worker and on two, and watch every process's memory."""
    from dask import config

    # The schedulers live in this process. Their debugging logs would hold a thousand tasks each.
    config.set({"distributed.admin.low-level-log-length": 10})
    total_on_one = 0.0
    total_on_two = 0.0
    peaks_by_round = []
    with warm_cluster(1) as one_worker, warm_cluster(2) as two_workers:
        for seed in range(ROUNDS):
            seconds_on_one, digest_on_one = survey_a_round(one_worker, seed)
            seconds_on_two, digest_on_two = survey_a_round(two_workers, seed)
            require(digest_on_one == digest_on_two, "the two clusters differ")
            total_on_one += seconds_on_one
            total_on_two += seconds_on_two
            peaks_of_workers = one_worker.run(peak_memory) | two_workers.run(peak_memory)
            peaks_by_round.append([peak_memory(), *peaks_of_workers.values()])

    regions = ROUNDS * REGIONS_IN_A_ROUND
    print(f"{regions:,} regions: {total_on_one:.0f} s on one worker, {total_on_two:.0f} s on two")
    report("one worker / two", total_on_one / total_on_two, low=1.6)
    first_and_last = zip(peaks_by_round[0], peaks_by_round[-1], strict=True)
    growth = max(last / first for first, last in first_and_last)
    report("peak memory of any process, at the end / after a fifth", growth, high=1.2)


def checkpoint() -> None:
    with TemporaryDirectory() as folder:
        gain = LONG_COUNT.gain(1, checkpoint=Path(folder, "count.json"))
    report(f"{LONG_COUNT.name}, with a checkpoint / without", 1 / gain, high=1.2)


def gpu() -> None:
    if "cuda" not in ubongo.available_backends():
        print("There is no GPU here, so its part is left out.")
        return
    one_sided = Puzzle(box(9, 10), known("one_sided_pentominoes_3x30").tiles)
    bedlam = sized(Count("Bedlam", known("bedlam_cube"), 460_464), tiny=SHORT_PUZZLE)
    targets = [(bedlam, 1), (Count("one-sided 9x10", one_sided, 41_761_732), 30)]
    for count, most_seconds in targets[: sized(None, tiny=1)]:
        warm = min(count.seconds(backend="cuda") for _ in range(2))
        report(f"{count.name} on the GPU, in s", warm, high=most_seconds)


if __name__ == "__main__":
    # The survey is first, as the peak of memory that it watches would hide behind a count's.
    parts = chosen_parts(__doc__, [many_regions, threads, more_workers, dask, checkpoint, gpu])
    ubongo.warm_up()
    for part in parts:
        part()
    finish()
