"""One count on threads, on Dask, with a checkpoint and on a GPU. It needs the `dask` extra.

    python benchmarks/long_counts.py [threads | more_workers | dask | checkpoint | gpu ...]

The figure for 16 cores is simulated: each job's measured time is replayed on 16 workers. The GPU's
part is left out where there is none.
"""

from __future__ import annotations

import heapq
import sys
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from measuring import finish, report, require
from workloads import box, filled, known, queens

import ubongo
from ubongo import ExactCover, Puzzle
from ubongo.exact.backends.registry import resolve

TURNS = 5
LONG = {"Bedlam": (known("bedlam_cube"), 460_464), "15 queens": (queens(15), 2_279_184)}


def seconds(subject: Puzzle | ExactCover, expected: int, **how: Any) -> float:
    started = perf_counter()
    require(ubongo.count(subject, **how) == expected, "a count")
    return perf_counter() - started


def gain(case: tuple[Any, int], turns: int, **how: Any) -> float:
    return median(seconds(*case) / seconds(*case, **how) for _ in range(turns))


class Timed(Executor):
    """Runs each job at once, and keeps its time."""

    def __init__(self) -> None:
        self.times: list[float] = []

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        started, future = perf_counter(), Future[Any]()
        future.set_result(work(*arguments))
        self.times.append(perf_counter() - started)
        return future


def replay(case: tuple[Any, int]) -> float:
    usual = resolve("auto", ubongo.Control())  # An executor is taken to have two workers.
    many = replace(usual.tuning, jobs_per_worker=8 * usual.tuning.jobs_per_worker)
    how = {"backend": replace(usual, tuning=many), "executor": (jobs := Timed())}
    alone, whole = seconds(*case), seconds(*case, **how)
    free_at = [0.0] * 16
    for time in jobs.times:
        heapq.heapreplace(free_at, free_at[0] + time)
    return alone / (whole - sum(jobs.times) + max(free_at))


def ceiling(case: tuple[Any, int]) -> float:
    """What this machine's second core is worth: two whole counts at once, against one."""
    with ThreadPoolExecutor(2) as pool:
        return median(
            2 * seconds(*case) / mean(pool.map(lambda _: seconds(*case), range(2)))
            for _ in range(TURNS)
        )


def threads() -> None:
    print(f"Two separate counts of Bedlam at once gain {ceiling(LONG['Bedlam']):.3g}.")
    for name, case in LONG.items():
        report(f"{name}, one thread / two", gain(case, TURNS, workers=2), low=1.8)
        report(f"{name}, one core / 16, simulated", median(replay(case) for _ in range(3)), 12)


def more_workers() -> None:
    names = ["dominoes_14x14", "y_pentomino_15x15", "pentominoes_6x10", "soma_3x3x3"]
    copies = {(3, 4, 8): "##", (16, 16): "####", (18, 18): "######", (10, 12): "####/#..."}
    boxes = [filled(box(*sides), picture) for sides, picture in copies.items()]
    subjects = [*map(known, names), queens(12), *boxes]
    slowest = max(1 / gain((one, ubongo.count(one)), 7, workers=8) for one in subjects)
    report("eight workers / one, the worst of nine shorter counts", slowest, high=1.2)


def dask() -> None:
    from distributed import Client, LocalCluster

    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster, Client(cluster) as client:
        client.run(ubongo.warm_up)
        pool = client.get_executor(pure=False)
        for name, case in LONG.items():
            report(
                f"{name}, one thread / two Dask workers", gain(case, TURNS, executor=pool), low=1.7
            )


def checkpoint() -> None:
    case = LONG["Bedlam"]
    with TemporaryDirectory() as folder:
        cost = 1 / median(gain(case, 1, checkpoint=Path(folder, f"{k}.json")) for k in range(3))
    report("Bedlam, with a checkpoint / without", cost, high=1.2)


def gpu() -> None:
    if "cuda" not in ubongo.available_backends():
        return
    one_sided = Puzzle(box(9, 10), known("one_sided_pentominoes_3x30").tiles)
    cases = {"Bedlam": (*LONG["Bedlam"], 1), "one-sided 9x10": (one_sided, 41_761_732, 30)}
    for name, (subject, expected, target) in cases.items():
        warm = min(seconds(subject, expected, backend="cuda") for _ in range(2))
        report(f"{name} on the GPU, in s", warm, high=target)


if __name__ == "__main__":
    ubongo.warm_up()
    for part in (threads, more_workers, dask, checkpoint, gpu):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
    finish()
