"""What `ubongo solve` is asked for, and the searches that give it, for any kind of input."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from ubongo.base.control import Control
from ubongo.cli.terminal import progress_bar
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.model.puzzle import Puzzle
from ubongo.solving import solving as solver

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """One solution, `every` one, or their count. `settings` are keywords for the search."""

    every: bool
    counting: bool
    settings: dict[str, Any]

    def count(self, subject: Puzzle | ExactCover) -> int:
        with progress_bar("Counting") as progress:
            return solver.count(subject, progress=progress, **self.settings)

    @contextmanager
    def solutions(self, subject: Puzzle | ExactCover) -> Iterator[Iterable[Any]]:
        """The first solution, if there is one; or every one, as it is found."""
        with ExitStack() as stack:
            progress = stack.enter_context(progress_bar("Searching"))
            if not self.every:
                first = solver.solve(subject, progress=progress, **self.settings)
                stack.close()
                yield [] if first is None else [first]
                return
            if sys.stdout.isatty():  # Between solutions that stream there, a bar is in the way.
                solver.warm_up(self.settings["backend"], progress=progress)
                stack.close()
                progress = None
            found = solver.covers(subject, progress=progress, **self.settings)
            yield self._within_the_time_limit(stack.enter_context(closing(found)))

    def _within_the_time_limit(self, solutions: Iterable[T]) -> Iterator[T]:
        """The clock of `covers` stops while we print, which takes far longer than the search."""
        printing = None
        for solution in solutions:
            if printing is None:
                printing = Control(timeout=self.settings["timeout"])
            else:
                printing.check()
            yield solution
