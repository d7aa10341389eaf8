"""What `ubongo solve` is asked for, and the searches that give it, for any kind of input."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from ubongo.base.control import Control, OnProgress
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
        with self._progress_of_a_listing() as progress:
            solutions = solver.covers(subject, **self._search_keywords(progress))
            with closing(solutions):
                yield self._within_the_time_limit(solutions)

    def _search_keywords(self, progress: OnProgress | None) -> dict[str, Any]:
        """Return the keywords that `solve`, `count` and `covers` all take."""
        return {
            "backend": self.backend,
            "workers": self.workers,
            "timeout": self.timeout,
            "progress": progress,
        }

    @contextmanager
    def _progress_of_a_listing(self) -> Iterator[OnProgress | None]:
        """Yield a progress bar, unless it would get in the way of solutions on the terminal.

        In that case a bar is shown only beforehand, while the solver is compiled.
        """
        if sys.stdout.isatty():
            with progress_bar("Searching") as progress:
                solver.warm_up(self.backend, progress=progress)
            yield None
        else:
            with progress_bar("Searching") as progress:
                yield progress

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
