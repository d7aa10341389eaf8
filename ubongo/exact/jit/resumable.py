"""What the kernels have in common: they run in slices, and keep their state in arrays.

Returning to Python every few milliseconds is what gives time limits, Ctrl-C, progress and lazy
iteration. A slice is measured in work, not in time, so that every run takes the same course.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from ubongo.base.arrays import Ints, Rows
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import ENDLESS, Report


class Arrays(NamedTuple):
    """A problem, as compiled code takes it."""

    starts: Ints
    entries: Ints
    low: Ints
    high: Ints

    @classmethod
    def of(cls, problem: ExactCover) -> Arrays:
        return cls(problem.starts, problem.entries, problem.low, problem.high)


class Search(ABC):
    """One kernel at work on one problem. `run` brings these figures up to date: see `Report`."""

    done = merging = False
    work = total = depth = 0
    fraction, remaining = 0.0, ENDLESS
    effort = 0.0  # That of the best sample so far.
    setup_work = 0  # If that is to be reported with the rest.
    _expected: float | None = None

    @abstractmethod
    def run(self, budget: int) -> Report:
        """Do about this much work."""

    def report(self, found: Sequence[Rows] = ()) -> Report:
        figures = self.remaining, self.fraction, self.merging, self.done
        return Report(self.setup_work + self.work, self.total, found, *figures)

    def estimate(self, effort: float) -> int:
        """Guess again, by a sample if it can, or else by its path alone. Return the work."""
        self._expected, self.effort = None, ENDLESS
        return 0

    def expect(self, work: float) -> None:
        """Take this as the work of the whole search, until it has been outgrown."""
        self._expected = min(work, ENDLESS)
        self.remaining = max((1 - self.fraction) * self._expected, self.work)

    def _locate(self, finished: Ints, fans: Ints) -> None:
        """Guess how far a tree search is, from each level's finished branches and all of them.

        Knuth's estimate takes the branches of a node to be of one size. That is wild early on, so
        the work that a sample led us to expect is trusted until the search has outgrown it.
        Where the last branches are the largest, the end seems near all along: hence the floor.
        """
        shares, self.depth = (1.0 / fans).cumprod(), len(fans)
        self.fraction = float((finished * shares).sum())  # Not `@`, which wakes BLAS's threads.
        if (expected := self._expected) is None:
            least = float(shares[-1]) if len(shares) else 1.0
            expected = self.work / max(self.fraction, least, 1 / ENDLESS)
        seen = self.work / max(self.fraction, 1 / 4)
        left = (1 - self.fraction) * max(expected, seen)
        self.remaining = min(max(left, self.work / 16), ENDLESS)
