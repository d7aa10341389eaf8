"""The words in which every search is described: its goal, its work, and reports of its progress.

Work is the one measure of effort. A unit takes about 10 ns in every strategy. Decisions follow work
and never the clock, so that every run takes the same course.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ubongo.base.arrays import Rows

WORK_IN_A_SECOND = 100_000_000

# No guess at work is larger than this. A search that expects so much still wants turns, unlike one
# that expects `math.inf`.
ENDLESS = 1e30

# A recorded move of a sweep is one integer. Its lowest bits, so many, are the row that it leads to.
# The bits above them hold `old row * (options + 1) + way`.
TARGET_BITS = 24

# The number of a task's solutions, and one of them if there is any.
Tally: TypeAlias = tuple[int, Sequence[int] | None]


class Goal(NamedTuple):
    """What a search is for: to list solutions or only to count them, and how many are enough."""

    listing: bool
    limit: int | None = None

    @property
    def is_full_count(self) -> bool:
        """Whether the goal is the number of all solutions, and none of them need be listed."""
        return not (self.listing or self.limit)

    def is_met_by(self, total: int) -> bool:
        """Whether this many solutions are enough for the search to stop early."""
        return self.limit is not None and total >= self.limit


def limit_at_weight(limit: int | None, weight: int) -> int | None:
    """The number of solutions that reach a limit, if each stands for `weight` of them."""
    return limit and (limit + weight - 1) // weight


class Report(NamedTuple):
    """How a search stands. One that is `done` with a `total` of 0 has proved that there is none."""

    work: float = 0  # All its work so far.
    total: int = 0  # The number of solutions so far, or a lower bound on that.
    # When listing, the solutions since the last report. Each is a row of option numbers, so those
    # of different lengths are in different arrays.
    solutions: Sequence[Rows] = ()
    # The work that it still expects. That is infinite if it has not begun, or has given up.
    remaining: float = math.inf
    fraction: float = 0.0  # A guess at how much of it is done, from 0 to 1.
    # Whether states merge: so many partial solutions leave the same rest of the problem that it
    # pays to solve each rest only once.
    merging: bool = False
    done: bool = False  # Whether it has come to its end, so that `total` is exact.

    # Only the scheduler's reports, which are of a whole portfolio, have the last three. In those,
    # `remaining` is what the best search of the tree expects, and so leaves out a sweep.
    leader_remaining: float = math.inf  # The least work that any strategy expects.
    searched: float = 0  # The work of all turns, without that of set-ups.
    next_debut: float = math.inf  # What `searched` will be at the next first turn of a strategy.

    @classmethod
    def of_one(cls, work: float, total: int, solution: Sequence[int]) -> Report:
        """A report with one new solution."""
        return cls(work, total, [np.array([list(solution)], np.int64)])
