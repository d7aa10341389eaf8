"""What the kernels have in common: they run in slices, and keep their state in arrays.

Returning to Python every few milliseconds is what gives time limits, Ctrl-C, progress and lazy
iteration. A slice is measured in work, not in time, so that every run takes the same course.
"""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from ubongo._base.arrays import Ints, Rows
from ubongo._exact.backends.protocol import ENDLESS

from .compiler import RowsOut

_BUFFER_WORDS = 2**15


class Search(ABC):
    """One kernel at work on one problem. `run` brings these figures up to date."""

    done = False
    work = 0
    total = 0  # The solutions found so far.
    fraction = 0.0  # A guess at how much is done...
    remaining = ENDLESS  # ...and at the work that is left. Infinite if the search has given up.
    remembers = False  # Whether it gains much from meeting the same state again.
    _expected: float | None = None

    @abstractmethod
    def run(self, budget: int) -> list[Rows]:
        """Do about this much work. If listing, return the solutions, as `unpack` does."""

    def expect(self, work: float) -> None:
        """Take this as the work of the whole search, until it has been outgrown."""
        self._expected = min(work, ENDLESS)
        self.remaining = max((1 - self.fraction) * self._expected, self.work)

    def _locate(self, finished: Ints, fans: Ints) -> None:
        """Guess how far a tree search is, from each level's finished branches and all of them.

        Knuth's estimate takes the branches of a node to be of one size. That is wild early on, so
        the work that a sample led us to expect is trusted until the search has outgrown it.
        """
        shares = np.cumprod(1.0 / fans)
        self.fraction = float((finished * shares).sum())  # Not `@`, which wakes BLAS's threads.
        if (expected := self._expected) is None:
            least = float(shares[-1]) if len(shares) else 1.0
            expected = self.work / max(self.fraction, least, 1 / ENDLESS)
        seen = self.work / max(self.fraction, 1 / 4)
        self.remaining = min((1 - self.fraction) * max(expected, seen), ENDLESS)


def solution_buffer(depth: int, listing: bool) -> RowsOut:
    """Room for solutions of up to `depth` options. A row is a length, then option numbers."""
    return np.empty((max(1, _BUFFER_WORDS // (depth + 1)) * listing, depth + 1), np.int64)


def unpack(rows: Rows) -> list[Rows]:
    """The solutions in the filled rows of a buffer, as one array for each length."""
    if not len(rows):
        return []
    lengths = rows[:, 0]
    different = sorted(set(lengths.tolist()))
    if len(different) == 1:
        return [rows[:, 1 : different[0] + 1].copy()]
    return [rows[lengths == length, 1 : length + 1] for length in different]
