"""The caller's hold on a running search: its deadline, cancellation, progress and workers."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from numbers import Real
from threading import get_ident
from time import monotonic
from typing import Literal, Protocol, TypeAlias, TypeVar

from . import limits
from .errors import InvalidType, InvalidValue, SearchCancelled, SearchTimeout

_REPORT_EVERY = 0.1  # seconds

T = TypeVar("T")
Stage: TypeAlias = Literal["search", "compile"]


@dataclass(frozen=True, slots=True)
class Progress:
    """How a long call is getting on.

    `fraction` runs from 0 to 1, and within one search is a rough estimate. `seconds` is the time
    on the call's clock. `stage` is "compile" just before a one-time compile, otherwise "search".
    """

    fraction: float
    seconds: float
    stage: Stage = "search"


OnProgress: TypeAlias = Callable[[Progress], object]


class Cancel(Protocol):
    """Anything like a `threading.Event`."""

    def is_set(self) -> bool: ...


class Control:
    """What a backend is told about when to stop. Its clock starts when it is made.

    A backend calls `check()` every few milliseconds. It may use up to `workers` threads.
    """

    def __init__(
        self,
        *,
        timeout: float | None = None,
        cancel: Cancel | None = None,
        progress: OnProgress | None = None,
        workers: int = 1,
    ) -> None:
        if timeout is not None and (
            isinstance(timeout, bool) or not isinstance(timeout, Real) or not timeout >= 0
        ):
            raise InvalidValue(f"timeout must be seconds, 0 or more, not {limits.brief(timeout)}")
        if cancel is not None and not hasattr(cancel, "is_set"):
            raise InvalidType(f"cancel must be a threading.Event, not {limits.brief(cancel)}")
        if progress is not None and not callable(progress):
            raise InvalidType(f"progress must be a function, not {limits.brief(progress)}")
        self.workers = limits.integer(workers, "workers", 1, limits.WORKERS)
        self._timeout = math.inf if timeout is None or timeout > 1e100 else float(timeout)
        self._cancel = cancel
        self._progress = progress
        self._set_clock(0.0)
        self._next_report = _REPORT_EVERY
        self._fraction = 0.0
        self._span = (0.0, 1.0)  # The start and width of the part of the job that is in hand.

    @property
    def remaining(self) -> float:
        """The seconds left, which may be infinite."""
        return max(0.0, self._timeout - self._seconds)

    @property
    def _seconds(self) -> float:
        return monotonic() - self._started

    def check(self, fraction: float | None = None) -> None:
        """Raise if it is time to stop. `fraction` says how much of the search is done, if known."""
        seconds = self._seconds
        if seconds >= self._timeout:
            raise SearchTimeout(f"no answer within the time limit of {self._timeout:g} s")
        if self._cancel is not None and self._cancel.is_set():
            raise SearchCancelled("the search was cancelled")
        if self._progress is not None and get_ident() == self._thread:
            start, width = self._span
            self._fraction = min(1.0, max(self._fraction, start + width * (fraction or 0.0)))
            if seconds >= self._next_report:
                self._next_report = seconds + _REPORT_EVERY
                self._report("search")

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for a one-time import or compile."""
        seconds = self._seconds
        try:
            yield
        finally:
            self._set_clock(seconds)

    def _watch(self, values: Iterable[T]) -> Iterator[T]:
        """The values of a long loop, with a `check()` every so often."""
        for index, value in enumerate(values):
            if index % 64 == 63:
                self.check()
            yield value

    def _clocked(self, results: Generator[T, None, None]) -> Generator[T, None, None]:
        """The results, with the clock stopped whenever the caller has the iterator."""
        self._set_clock(0.0)
        with closing(results):
            for result in results:
                seconds = self._seconds
                yield result
                self._set_clock(seconds)
                self.check()

    def _set_clock(self, seconds: float) -> None:
        self._started = monotonic() - seconds
        self._thread = get_ident()  # Progress is reported only on the caller's own thread.

    def _report(self, stage: Stage) -> None:
        if self._progress is not None:
            self._progress(Progress(self._fraction, self._seconds, stage))

    def _finish(self) -> None:
        """Tell the caller that a batch job is complete."""
        self._fraction = 1.0
        self._report("search")

    @contextmanager
    def _part(self, index: int, parts: int) -> Iterator[None]:
        """Scale what is reported in the block to one of several equal parts."""
        start, width = self._span
        self._span = (start + width * index / parts, width / parts)
        try:
            yield
        finally:
            self._span = (start, width)

    def _in_parts(self, results: Iterator[T], parts: int) -> Iterator[T]:
        """That many lazy results, each worked out as one `_part` of the job."""
        for index in range(parts):
            with self._part(index, parts):
                result = next(results)
            yield result
