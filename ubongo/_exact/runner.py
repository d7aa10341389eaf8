"""The one runner of jobs: on the caller's thread, on threads or on any executor."""

from __future__ import annotations

import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ubongo._base.control import Control
from ubongo._base.errors import InvalidType
from ubongo._base.wording import brief

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")
R = TypeVar("R")

IN_FLIGHT = 64  # The most jobs that an executor has at one time.
_POLL = 0.02  # seconds


class Threads:
    """Threads of our own. Unlike an executor's, their jobs need no pickling and can be stopped."""

    def __init__(self, count: int, timeout: float | None) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self.count, self._stop = count, threading.Event()
        self.control = Control(timeout=timeout, cancel=self._stop)
        self.pool = ThreadPoolExecutor(count)

    def close(self) -> None:
        self._stop.set()
        self.pool.shutdown(cancel_futures=True)


@contextmanager
def threads(count: int, timeout: float | None = None) -> Iterator[Threads | None]:
    """This many threads, which have all ended after the block; or None, if one is enough."""
    if count <= 1 or sys.platform == "emscripten":  # A browser has none.
        yield None
    else:
        with closing(Threads(count, timeout)) as own:
            yield own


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
    pending: deque[Future[R]] = deque()
    try:
        for job in jobs:
            control.check()
            pending.append(_submit(work, job, executor, control))
            while len(pending) == IN_FLIGHT or (pending and pending[0].done()):
                yield _next_result(pending, control)
        while pending:
            yield _next_result(pending, control)
    finally:
        for future in pending:
            future.cancel()


class Queue:
    """The same for jobs that come as others end. Their results are taken in any order."""

    def __init__(self, executor: Executor | Threads | None, control: Control) -> None:
        self._executor, self._control = executor, control
        self.size = 1 if executor is None else IN_FLIGHT
        if isinstance(executor, Threads):
            self.size = 2 * executor.count
        self._jobs: dict[Any, Future[Any] | Callable[[Any, Control], Any]] = {}

    @property
    def is_full(self) -> bool:
        return len(self._jobs) >= self.size or any(map(callable, self._jobs.values()))

    def has(self, job: object) -> bool:
        return job in self._jobs

    def put(self, work: Callable[[T, Control], R], job: T, *, here: bool) -> None:
        """A job that is to be done `here`, on the caller's thread, fills the queue."""
        self._control.check()
        executor = None if here else self._executor
        self._jobs[job] = work if executor is None else _submit(work, job, executor, self._control)

    def take(self) -> tuple[Any, Any]:
        """A job that has ended, with its result."""
        futures = {future: job for job, future in self._jobs.items() if not callable(future)}
        if not futures:
            job, work = self._jobs.popitem()
            return job, cast(Callable[[Any, Control], Any], work)(job, self._control)
        future = _first_done(list(futures), self._control)
        del self._jobs[futures[future]]
        return futures[future], future.result()

    def close(self) -> None:
        for future in self._jobs.values():
            if not callable(future):
                future.cancel()


def check_executor(executor: object) -> None:
    if executor is not None and not hasattr(executor, "submit"):
        raise InvalidType(f"executor must be a futures.Executor, not {brief(executor)}")


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def chunked(values: Iterable[T], size: int) -> Iterator[list[T]]:
    """The values in lists of this size, read only as they are needed."""
    iterator = iter(values)
    while chunk := list(islice(iterator, size)):
        yield chunk


def _submit(
    work: Callable[[T, Control], R], job: T, executor: Executor | Threads, control: Control
) -> Future[R]:
    if isinstance(executor, Threads):
        return executor.pool.submit(work, job, executor.control)
    check_executor(executor)
    # As bytes: Dask would inspect every object, and its logs would keep them all alive.
    return executor.submit(_unpickled, work, pickle.dumps(job), control.remaining)


def _unpickled(work: Callable[[T, Control], R], job: bytes, timeout: float) -> R:
    return work(pickle.loads(job), Control(timeout=timeout))


def _next_result(pending: deque[Future[R]], control: Control) -> R:
    _first_done([pending[0]], control)
    return pending.popleft().result()


def _first_done(futures: list[Future[R]], control: Control) -> Future[R]:
    from concurrent.futures import FIRST_COMPLETED, wait

    while True:
        control.check()
        # An executor may cancel a future and not tell those who wait.
        for future in filter(lambda future: future.done(), futures):
            return future
        wait(futures, _POLL, FIRST_COMPLETED)
