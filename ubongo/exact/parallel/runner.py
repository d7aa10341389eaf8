"""The one runner of jobs: on the caller's thread, on threads or on any executor."""

import os
import pickle
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import closing, contextmanager
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from ubongo import __version__
from ubongo.base.control import Control
from ubongo.base.errors import InvalidType
from ubongo.base.wording import brief

T = TypeVar("T")
R = TypeVar("R")

IN_FLIGHT = 64  # The most jobs that an executor has at one time.
_POLL = 0.02  # seconds


class Threads(NamedTuple):
    """Threads of our own. Unlike an executor's, their jobs need no pickling and can be stopped."""

    size: int
    pool: ThreadPoolExecutor
    control: Control


@contextmanager
def threads(count: int, timeout: float | None = None) -> Iterator[Threads | None]:
    """This many threads, which have all ended after the block; or None, if one is enough."""
    if count <= 1 or sys.platform == "emscripten":  # A browser has none.
        yield None
        return
    pool, stop = ThreadPoolExecutor(count), threading.Event()
    try:
        yield Threads(count, pool, Control(timeout=timeout, cancel=stop))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def run(
    work: Callable[[T, Control], R],
    jobs: Iterable[T],
    executor: Executor | Threads | None,
    control: Control,
) -> Generator[R, None, None]:
    """The result of the work on each job, in order. For an executor, both must be picklable.

    On a time-out or cancellation the waiting jobs are withdrawn. Those that an executor is running
    end by themselves, at the time limit if there is one.
    """
    if executor is None:
        for job in jobs:
            control.check()
            yield work(job, control)
        return
    with closing(Queue[T, R](executor, control)) as queue:
        for job in jobs:
            queue.put(work, job)
            while len(queue.jobs) == IN_FLIGHT or any(f.done() for f in islice(queue.jobs, 1)):
                yield queue.take(1)[1]
        while queue.jobs:
            yield queue.take(1)[1]


class Queue(Generic[T, R]):
    """The jobs that an executor has. Closing this withdraws them."""

    def __init__(self, executor: Executor | Threads | None, control: Control) -> None:
        self._executor, self._control = executor, control
        many = 2 * executor.size if isinstance(executor, Threads) else IN_FLIGHT
        self.size = many if executor else 1
        self.jobs: dict[Future[R], T] = {}

    def put(self, work: Callable[[T, Control], R], job: T) -> None:
        self._control.check()
        if isinstance(executor := self._executor, Threads):
            future = executor.pool.submit(work, job, executor.control)
        else:
            check_executor(executor)
            assert executor
            # As bytes: Dask would inspect every object, and its logs would keep them all alive.
            data = pickle.dumps(job)
            future = executor.submit(_unpickled, __version__, work, data, self._control.remaining)
        self.jobs[future] = job

    def take(self, among: int | None = None) -> tuple[T, R]:
        """The first job to end, among so many of the oldest, and its result."""
        futures = list(islice(self.jobs, among))
        while True:
            self._control.check()
            # An executor may cancel a future and not tell those who wait.
            for future in filter(lambda future: future.done(), futures):
                return self.jobs.pop(future), future.result()
            wait(futures, _POLL, FIRST_COMPLETED)

    def close(self) -> None:
        for future in self.jobs:
            future.cancel()


def check_executor(executor: object) -> None:
    if executor is not None and not hasattr(executor, "submit"):
        raise InvalidType(f"executor must be a futures.Executor, not {brief(executor)}")


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _unpickled(version: str, work: Callable[[T, Control], R], job: bytes, timeout: float) -> R:
    """A worker may join at any time, so each job checks that it will be understood there."""
    if version != __version__:
        raise BrokenExecutor(f"a worker has ubongo {__version__}; install {version} there")
    return work(pickle.loads(job), Control(timeout=timeout))
