"""What the searching kernels have in common: they run in slices, and keep their state in arrays.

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

# Where a tree's last branches are its largest, the end seems near all along. So a search always
# expects at least this share of its work so far to be still ahead of it.
LEAST_SHARE_LEFT = 1 / 16
# The fraction done is wild while it is small. So when a search checks whether it has outgrown the
# work that was expected of it, it takes at least this fraction to be done.
_LEAST_TRUSTED_FRACTION = 1 / 4


class ProblemArrays(NamedTuple):
    """The arrays of an `ExactCover`, as a tuple that compiled code can take."""

    starts: Ints
    entries: Ints
    low: Ints
    high: Ints

    @classmethod
    def of(cls, problem: ExactCover) -> ProblemArrays:
        return cls(problem.starts, problem.entries, problem.low, problem.high)


class Search(ABC):
    """One kernel at work on one problem. A subclass's `run` keeps the attributes up to date."""

    # `Report` says what these mean.
    work = 0
    total = 0
    remaining = ENDLESS
    fraction = 0.0
    merging = False
    done = False

    setup_work = 0  # A report adds this to `work`.
    depth = 0  # A tree search stood this deep at the end of its last slice.
    effort = 0.0  # The best estimate so far was given this effort. `ENDLESS` means no more helps.
    _expected: float | None = None  # The whole search is expected to take this work.

    @abstractmethod
    def run(self, budget: int) -> Report:
        """Do about this much work, and report how the search stands."""

    def report(self, found: Sequence[Rows] = ()) -> Report:
        """Return how the search stands, with these new solutions."""
        work = self.setup_work + self.work
        return Report(
            work, self.total, found, self.remaining, self.fraction, self.merging, self.done
        )

    def estimate(self, effort: float) -> int:
        """Spend about this much work on a better guess at `remaining`. Return the work spent.

        A kernel that can sample its tree overrides this. Any other goes by its own path.
        """
        self._expected = None
        self.effort = ENDLESS
        return 0

    def expect(self, work: float) -> None:
        """Take this as the work of the whole search, until the search has outgrown it."""
        self._expected = min(work, ENDLESS)
        self.remaining = max((1 - self.fraction) * self._expected, self.work)

    def _locate(self, finished: Ints, fans: Ints) -> None:
        """Set `depth`, `fraction` and `remaining` from the path of a tree search.

        For each node on the path, `fans` has the number of its branches, and `finished` the number
        that have been searched. Knuth's estimate takes the branches of a node to be of one size.
        That is wild early on, so any work that is expected is trusted until it has been outgrown.
        """
        self.depth = len(fans)
        branch_shares = (1.0 / fans).cumprod()
        self.fraction = float((finished * branch_shares).sum())  # `@` would wake BLAS's threads.
        expected = self._expected
        if expected is None:
            deepest_share = float(branch_shares[-1]) if len(branch_shares) else 1.0
            expected = self.work / max(self.fraction, deepest_share, 1 / ENDLESS)
        least_whole = self.work / max(self.fraction, _LEAST_TRUSTED_FRACTION)
        left = (1 - self.fraction) * max(expected, least_whole)
        self.remaining = min(max(left, LEAST_SHARE_LEFT * self.work), ENDLESS)
