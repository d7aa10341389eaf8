"""Work, which is the one measure of effort; what it is for; and reports of how far it has got."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ubongo.base.arrays import Rows

# Decisions follow work and never the clock, so that every run takes the same course.
WORK_IN_A_SECOND = 100_000_000
ENDLESS = 1e30  # No guess at work is larger.
TARGET_BITS = 24  # A recorded move of a sweep is | old row * (options + 1) + way | new row |.

Tally: TypeAlias = tuple[int, Sequence[int] | None]  # A count, and one solution if there is any.


class Goal(NamedTuple):
    """What a search is for: to list solutions or only to count them, and how many are enough."""

    listing: bool
    limit: int | None = None

    def is_met_by(self, total: int) -> bool:
        return self.limit is not None and total >= self.limit


class Report(NamedTuple):
    """How a search stands. One that is `done` with a `total` of 0 has proved that there is none."""

    work: float = 0  # So far.
    total: int = 0  # The solutions so far, or at least that many.
    solutions: Sequence[Rows] = ()  # If listing, the new ones, in arrays of one length each.
    remaining: float = math.inf  # The work expected. Infinite if it has not begun, or has given up.
    fraction: float = 0.0  # A guess at how much is done.
    merging: bool = False  # It gains much from meeting the same state again.
    done: bool = False
    searched: float = 0  # Of a portfolio: the work of its turns, without set-ups...
    untried: float = math.inf  # ...and what that will be at the next strategy's first turn.

    @classmethod
    def of_one(cls, work: float, total: int, solution: Sequence[int]) -> Report:
        return cls(work, total, [np.array([list(solution)], np.int64)])
