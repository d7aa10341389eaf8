"""The caller's hold on a running search: its deadline, cancellation, progress and workers.

`Control` is public, and has only what a backend needs. The functions below it are the library's own
ways to use one.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from numbers import Real
from threading import get_ident
from time import monotonic
from typing import Literal, Protocol, TypeAlias, TypeVar

from . import checks, limits
from .errors import InvalidType, InvalidValue, SearchCancelled, SearchTimeout
from .wording import brief

_REPORT_EVERY = 0.1  # seconds
_CHECK_EVERY = 64  # values of a loop, since a check costs as much as several light steps
_CANCELLED = "the search was cancelled"

T = TypeVar("T")
Stage: TypeAlias = Literal["search", "compile"]


@dataclass(frozen=True, slots=True)
class Progress:
    """How a long call is getting on.

    `fraction` runs from 0 to 1, and within one search is a rough estimate. `seconds` is the time
    on the call's clock. `stage` is "compile" while the call is held up by a one-time compile, and
    otherwise "search".
    """

    fraction: float
    seconds: float
    stage: Stage = "search"


OnProgress: TypeAlias = Callable[[Progress], object]


class Cancel(Protocol):
    """Anything like a `threading.Event`."""

    def is_set(self) -> bool:
        """Whether the work is to stop."""


def _as_seconds(timeout: float) -> float:
    is_number = isinstance(timeout, Real) and not isinstance(timeout, bool)
    if not is_number or not timeout >= 0:  # NaN fails that test too.
        raise InvalidValue(f"timeout must be seconds, 0 or more, not {brief(timeout)}")
    try:
        return float(timeout)
    except OverflowError:
        return math.inf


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
        self._timeout = math.inf if timeout is None else _as_seconds(timeout)
        if cancel is not None and not hasattr(cancel, "is_set"):
            raise InvalidType(f"cancel must be a threading.Event, not {brief(cancel)}")
        if progress is not None and not callable(progress):
            raise InvalidType(f"progress must be a function, not {brief(progress)}")
        self.workers = checks.integer(workers, "workers", 1, limits.WORKERS)
        self._cancel = cancel
        self._progress = progress
        self._set_clock(0.0)
        self._next_report = _REPORT_EVERY
        self._fraction = 0.0
        self._stage: Stage = "search"
        self._span = (0.0, 1.0)  # The start and width of the portion that is in hand.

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
            raise SearchCancelled(_CANCELLED)
        if self._progress is not None and get_ident() == self._thread:
            start, width = self._span
            self._fraction = min(1.0, max(self._fraction, start + width * (fraction or 0.0)))
            if seconds >= self._next_report:
                self._next_report = seconds + _REPORT_EVERY
                self._report(self._stage)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for a backend's own one-time work, such as an import or a compile."""
        seconds = self._seconds
        try:
            yield
        finally:
            self._set_clock(seconds)

    def _set_clock(self, seconds: float) -> None:
        self._started = monotonic() - seconds
        self._thread = get_ident()  # Progress is reported only on the caller's own thread.

    def _report(self, stage: Stage) -> None:
        if self._progress is not None:
            self._progress(Progress(float(self._fraction), self._seconds, stage))


def seconds_on(control: Control) -> float:
    """The time on a call's clock."""
    return control._seconds


def watched(values: Iterable[T], control: Control) -> Iterator[T]:
    """The values of a long loop, with a `check()` every so often."""
    for index, value in enumerate(values):
        if index % _CHECK_EVERY == _CHECK_EVERY - 1:
            control.check()
        yield value


def clocked(
    batches: Generator[Iterable[T], None, None], control: Control
) -> Generator[T, None, None]:
    """The results in the batches, with the clock stopped whenever the caller has the iterator."""
    cancel = control._cancel
    control._set_clock(0.0)
    with closing(batches):
        for batch in batches:
            with control.paused():
                yield from batch if cancel is None else _until(cancel, batch)
            control.check()


def _until(cancel: Cancel, results: Iterable[T]) -> Iterator[T]:
    for result in results:
        yield result
        if cancel.is_set():
            raise SearchCancelled(_CANCELLED)


@contextmanager
def portion(start: float, width: float, control: Control) -> Iterator[None]:
    """Scale the progress that is reported in the block to a stretch of the work in hand."""
    outer_start, outer_width = control._span
    control._span = (outer_start + outer_width * start, outer_width * width)
    try:
        yield
    finally:
        control._span = (outer_start, outer_width)


def in_portions(results: Iterator[T], sizes: Sequence[float], control: Control) -> Iterator[T]:
    """One lazy result for each size, worked out as a `portion` of that size."""
    start = 0.0
    total = sum(sizes)
    for size in sizes:
        with portion(start / total, size / total, control):
            result = next(results)
        start += size
        yield result


def report_compile(control: Control) -> None:
    """Tell the caller that a one-time compile is about to start."""
    if get_ident() == control._thread:
        control._report("compile")


@contextmanager
def compiling(control: Control) -> Iterator[None]:
    """A block that waits for a compile. Progress says so, at once and throughout."""
    control._stage = "compile"
    try:
        report_compile(control)
        yield
    finally:
        control._stage = "search"


def report_finished(control: Control) -> None:
    """Tell the caller that all the work is done."""
    control._fraction = 1.0
    control._report("search")
