"""The one runner of jobs: on the caller's thread, on threads or on any executor."""

from __future__ import annotations

import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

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

        self._stop = threading.Event()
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
    if not hasattr(executor, "submit"):
        raise InvalidType(f"executor must be a futures.Executor, not {brief(executor)}")
    # As bytes: Dask would inspect every object, and its logs would keep them all alive.
    return executor.submit(_unpickled, work, pickle.dumps(job), control.remaining)


def _unpickled(work: Callable[[T, Control], R], job: bytes, timeout: float) -> R:
    return work(pickle.loads(job), Control(timeout=timeout))


def _next_result(pending: deque[Future[R]], control: Control) -> R:
    from concurrent.futures import wait

    while not wait([pending[0]], _POLL).done:
        control.check()
    control.check()
    return pending.popleft().result()
