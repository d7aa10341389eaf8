"""Runs jobs of any kind: on the caller's thread, on threads of our own, or on any executor.

`run` gives the results in the order of the jobs. `Queue` is for a caller that makes new jobs out of
the results, and takes each as it ends. Both keep to the time limit while they wait.
"""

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
from typing import Generic, NamedTuple, TypeVar

from ubongo import __version__
from ubongo.base.control import Control
from ubongo.base.errors import InvalidType
from ubongo.base.wording import brief

T = TypeVar("T")
R = TypeVar("R")

IN_FLIGHT = 64  # The most jobs that an executor has at one time.
_JOBS_PER_THREAD = 2  # Each of our own threads has one job in hand, and one waiting.
_POLL_SECONDS = 0.02  # How often a wait for a result looks at the time limit and for cancellation.


class Threads(NamedTuple):
    """Threads of our own. Unlike an executor's, their jobs need no pickling and can be stopped."""

    size: int
    pool: ThreadPoolExecutor
    control: Control  # What their jobs check. It cancels them when the threads' block ends.


@contextmanager
def threads(count: int, timeout: float | None = None) -> Iterator[Threads | None]:
    """This many threads, which have all ended after the block; or None, if one is enough."""
    if count <= 1 or sys.platform == "emscripten":  # A browser has none.
        yield None
        return
    pool = ThreadPoolExecutor(count)
    stop = threading.Event()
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
            while len(queue.jobs) == IN_FLIGHT or queue.is_oldest_done():
                yield queue.take_oldest()
        while queue.jobs:
            yield queue.take_oldest()


class Queue(Generic[T, R]):
    """The jobs that an executor has, oldest first. Closing the queue withdraws them.

    `size` is the number of jobs that keeps the executor busy.
    """

    def __init__(self, executor: Executor | Threads | None, control: Control) -> None:
        self._executor = executor
        self._control = control
        self.jobs: dict[Future[R], T] = {}
        if isinstance(executor, Threads):
            self.size = _JOBS_PER_THREAD * executor.size
        elif executor:
            self.size = IN_FLIGHT
        else:
            self.size = 1

    def put(self, work: Callable[[T, Control], R], job: T) -> None:
        """Have the executor do this work on a job."""
        self._control.check()
        executor = self._executor
        if isinstance(executor, Threads):
            future = executor.pool.submit(work, job, executor.control)
        else:
            check_executor(executor)
            assert executor
            # The job goes as bytes: Dask would inspect every object, and its logs keep them alive.
            data = pickle.dumps(job)
            future = executor.submit(_unpickled, __version__, work, data, self._control.remaining)
        self.jobs[future] = job

    def is_oldest_done(self) -> bool:
        return bool(self.jobs) and next(iter(self.jobs)).done()

    def take_oldest(self) -> R:
        """Wait for the oldest job to end, and return its result."""
        _, result = self._take_any_of([next(iter(self.jobs))])
        return result

    def take_any(self) -> tuple[T, R]:
        """Wait for any job to end, and return that job and its result."""
        return self._take_any_of(list(self.jobs))

    def _take_any_of(self, futures: list[Future[R]]) -> tuple[T, R]:
        while True:
            self._control.check()
            # Each is asked, because an executor may cancel a future and not tell those who wait.
            for future in futures:
                if future.done():
                    return self.jobs.pop(future), future.result()
            wait(futures, _POLL_SECONDS, FIRST_COMPLETED)

    def close(self) -> None:
        for future in self.jobs:
            future.cancel()


def check_executor(executor: object) -> None:
    """Refuse a caller's `executor` argument, unless it is None or can take jobs."""
    if executor is not None and not hasattr(executor, "submit"):
        raise InvalidType(f"executor must be a futures.Executor, not {brief(executor)}")


def _unpickled(version: str, work: Callable[[T, Control], R], job: bytes, timeout: float) -> R:
    """Do the work on a pickled job, in an executor's worker.

    A worker may join at any time, so each job checks that it has the caller's version of ubongo.
    """
    if version != __version__:
        raise BrokenExecutor(f"a worker has ubongo {__version__}; install {version} there")
    return work(pickle.loads(job), Control(timeout=timeout))
