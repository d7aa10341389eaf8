"""What `ubongo solve` is asked for, and the searches that give it, for any kind of input."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from ubongo.base.control import Control, OnProgress, Progress
from ubongo.cli.terminal import progress_bar
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.model.puzzle import Puzzle
from ubongo.solving import solving as solver

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """A request for one solution, for `every` one, or for their count; and how to search."""

    every: bool
    counting: bool
    distinct: bool  # This and `mirrors` are for a count, or for every solution.
    mirrors: bool
    backend: str
    workers: int
    timeout: float | None  # It is for each search.
    seed: str | None  # It is only for one solution.
    executor: Executor | None  # This and the checkpoint are only for a count.
    checkpoint: str | None

    def count(self, subject: Puzzle | ExactCover) -> int:
        with progress_bar("Counting") as progress:
            return solver.count(
                subject,
                distinct=self.distinct,
                mirrors=self.mirrors,
                executor=self.executor,
                checkpoint=self.checkpoint,
                **self._search_keywords(progress),
            )

    @contextmanager
    def solutions(self, subject: Puzzle | ExactCover) -> Iterator[Iterable[Any]]:
        """Yield what was asked for: every solution as it is found, or a list of at most one."""
        if not self.every:
            with progress_bar("Searching") as progress:
                first = solver.solve(subject, seed=self.seed, **self._search_keywords(progress))
            yield [] if first is None else [first]
            return
        with closing(_BarOfAListing()) as bar:
            solutions = solver.covers(
                subject,
                distinct=self.distinct,
                mirrors=self.mirrors,
                **self._search_keywords(bar.show),
            )
            with closing(solutions):
                yield self._within_the_time_limit(bar.making_way_for(solutions))

    def _search_keywords(self, progress: OnProgress | None) -> dict[str, Any]:
        """Return the keywords that `solve`, `count` and `covers` all take."""
        return {
            "backend": self.backend,
            "workers": self.workers,
            "timeout": self.timeout,
            "progress": progress,
        }

    def _within_the_time_limit(self, solutions: Iterable[T]) -> Iterator[T]:
        """Yield the solutions until `timeout` seconds have passed since the first one came.

        The clock of `covers` stops while we print, which takes far longer than the search. So the
        printing needs a clock of its own.
        """
        clock = None
        for solution in solutions:
            if clock is None:
                clock = Control(timeout=self.timeout)
            else:
                clock.check()
            yield solution


class _BarOfAListing:
    """A progress bar that goes once solutions come to the terminal, as it would be in their way."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._bar = self._stack.enter_context(progress_bar("Searching"))

    def show(self, progress: Progress) -> None:
        if self._bar:
            self._bar(progress)

    def making_way_for(self, solutions: Iterable[T]) -> Iterator[T]:
        for solution in solutions:
            if self._bar and sys.stdout.isatty():
                self.close()
            yield solution

    def close(self) -> None:
        self._bar = None
        self._stack.close()
