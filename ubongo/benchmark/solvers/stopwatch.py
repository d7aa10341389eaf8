"""The clock of one run of a backend. It stands still while we check the backend's solutions."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from time import perf_counter
from typing import Any

import numpy as np

from ubongo.base.arrays import Rows
from ubongo.base.control import Control
from ubongo.base.errors import SearchTimeout
from ubongo.exact.backends.engine import Engine
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Report

from .checking import check
from .outcomes import Tell

# Solutions are taken from a backend in blocks, which are quicker to check. A block is at most a
# small part of the solutions so far, so that few are found and then not wanted.
_LARGEST_BLOCK = 1024
_BLOCKS_SO_FAR = 16

# The process that enforces the limit is told the time left after each such length of stoppage.
_TELL_EVERY_SECONDS = 0.05


class Stopwatch:
    """A clock that starts when it is made. The run must use its `engine` as the backend.

    That engine is the given one with each method wrapped. The wrappers add up the time inside the
    backend as `search_seconds`, and check every solution while the clock is stopped.
    """

    def __init__(self, engine: Engine, timeout: float, tell: Tell) -> None:
        self._original = engine
        self._timeout = timeout
        self._tell = tell

        wrappers: dict[str, Any] = {"schedule": self._schedule, "first": None}
        if engine.solutions:
            wrappers["solutions"] = partial(self._solutions, engine.solutions)
            wrappers["first"] = self._first
        if engine.count:
            wrappers["count"] = partial(self._timed, engine.count)
        if engine.batch:
            wrappers["batch"] = partial(self._batch, engine.batch)
        # The library's own checks of a backend would be on the clock, so it is told to trust it.
        self.engine = replace(engine, trusted=True, **wrappers)

        self.search_seconds = 0.0
        self._stopped_seconds = 0.0
        self._stopped_seconds_told = 0.0
        tell("left", timeout)
        self._started = perf_counter()

    @property
    def seconds(self) -> float:
        """The time on the clock."""
        return perf_counter() - self._started - self._stopped_seconds

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._timeout - self.seconds)

    def _timed(self, method: Callable[..., Any], *arguments: object) -> Any:
        """Make a call, and add its time to `search_seconds`."""
        started = perf_counter()
        result = method(*arguments)
        self.search_seconds += perf_counter() - started
        return result

    def _batch(self, method: Callable[..., Any], *arguments: object) -> Any:
        results = self._timed(method, *arguments)
        return self._timed(list, results)  # A batch may be lazy.

    def _schedule(self, *arguments: Any) -> Generator[Report, None, None]:
        """The reports of a built-in backend's search, with their solutions checked."""
        problem = arguments[1]
        control = arguments[-1].control  # The last argument is the search's trace.
        seen: set[int] = set()
        with closing(self._original.schedule(*arguments)) as reports:
            while report := self._timed(next, reports, None):
                if report.solutions:
                    with self._stopped(control):
                        self._check(problem, report.solutions, seen)
                    if not self.seconds_left:  # The clock of `covers` leaves out some of our time.
                        raise SearchTimeout
                yield report

    def _solutions(
        self, method: Callable[..., Any], problem: ExactCover, control: Control
    ) -> Iterator[Sequence[int]]:
        """A backend's solutions, checked block by block."""
        solutions = map(tuple, self._timed(method, problem, control))
        seen: set[int] = set()
        total = 0
        while True:
            size = min(total // _BLOCKS_SO_FAR + 1, _LARGEST_BLOCK)
            block = self._timed(list, islice(solutions, size))
            if not block:
                return
            with self._stopped(control):
                by_length = groupby(sorted(block, key=len), len)
                self._check(problem, (np.array(list(rows)) for _, rows in by_length), seen)
                yield from block
            total += len(block)

    def _first(self, problem: ExactCover, control: Control) -> Sequence[int] | None:
        """One checked solution, or None if there is none."""
        if not self._original.first:
            return next(self.engine.listed(problem, control), None)
        solution: Sequence[int] | None = self._timed(self._original.first, problem, control)
        with self._stopped(control):
            if solution is not None:
                self._check(problem, [np.array([solution])], set())
        return solution

    def _check(self, problem: ExactCover, solutions: Iterable[Rows], seen: set[int]) -> None:
        for rows in solutions:
            check(self._original.name, problem, rows, seen)

    @contextmanager
    def _stopped(self, control: Control) -> Iterator[None]:
        """Stop this clock, and that of the search's time limit, for the length of the block."""
        stopped_at = perf_counter()
        try:
            with control.paused():
                if self._stopped_seconds > self._stopped_seconds_told + _TELL_EVERY_SECONDS:
                    self._stopped_seconds_told = self._stopped_seconds
                    self._tell("left", self._timeout - self.seconds)
                yield
        finally:
            self._stopped_seconds += perf_counter() - stopped_at
