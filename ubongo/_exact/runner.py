"""Batch jobs in chunks, on the caller's thread or on any executor, with the same results."""

from __future__ import annotations

import pickle
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from ubongo._base import limits
from ubongo._base.control import Control
from ubongo._base.errors import InvalidType

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")
R = TypeVar("R")

IN_FLIGHT = 64  # The most chunks that an executor has at one time.
_POLL = 0.02  # seconds


def chunked(values: Iterable[T], size: int) -> Iterator[list[T]]:
    """The values in lists of this size, read only as they are needed."""
    iterator = iter(values)
    while chunk := list(islice(iterator, size)):
        yield chunk


def run_chunks(
    job: Callable[[T, Control], R], chunks: Iterable[T], executor: Executor | None, control: Control
) -> Generator[R, None, None]:
    """The job's result for each chunk, in order. For an executor, both must be picklable.

    On a time-out or cancellation the waiting chunks are withdrawn. Those that are running end by
    themselves, at the time limit if there is one.
    """
    if executor is None:
        for chunk in chunks:
            control.check()
            yield job(chunk, control)
        return
    if not hasattr(executor, "submit"):
        raise InvalidType(f"executor must be a futures.Executor, not {limits.brief(executor)}")
    pending: deque[Future[R]] = deque()
    try:
        for chunk in chunks:
            control.check()
            # As bytes: Dask would inspect every object, and its logs would keep them all alive.
            pending.append(executor.submit(_run, job, pickle.dumps(chunk), control.remaining))
            while len(pending) == IN_FLIGHT or (pending and pending[0].done()):
                yield _next_result(pending, control)
        while pending:
            yield _next_result(pending, control)
    finally:
        for future in pending:
            future.cancel()


def run_on_threads(
    job: Callable[[T, Control], R], chunks: Sequence[T], threads: int, control: Control
) -> Generator[R, None, None]:
    """The same on threads that share the control's workers. All have ended when this does."""
    from concurrent.futures import ThreadPoolExecutor

    stop = threading.Event()
    with ThreadPoolExecutor(threads) as pool:
        try:
            own = partial(Control, cancel=stop, workers=control.workers // threads)
            pending = deque(pool.submit(job, chunk, own()) for chunk in chunks)
            while pending:
                yield _next_result(pending, control)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _run(job: Callable[[T, Control], R], chunk: bytes, timeout: float) -> R:
    return job(pickle.loads(chunk), Control(timeout=timeout))


def _next_result(pending: deque[Future[R]], control: Control) -> R:
    from concurrent.futures import wait

    while not wait([pending[0]], _POLL).done:
        control.check()
    control.check()
    return pending.popleft().result()
