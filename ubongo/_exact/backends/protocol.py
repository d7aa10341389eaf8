"""What a backend must have, and the values that pass between one and the library."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import Literal, NamedTuple, Protocol, TypeAlias, get_args, runtime_checkable

import numpy as np

from ubongo._base.arrays import Rows
from ubongo._base.control import Control
from ubongo._exact.problem import ExactCover

# Effort is measured in work and never in time, so that every run takes the same course. A unit is
# about one option tried by the fastest kernel.
WORK_IN_A_SECOND = 100_000_000
ENDLESS = 1e30  # No guess at work is larger.

Tally: TypeAlias = tuple[int, Sequence[int] | None]  # A count, and one solution if there is any.
Feature: TypeAlias = Literal["secondary", "bounds", "multiplicities", "colors"]
USUAL_FEATURES: frozenset[Feature] = frozenset(["secondary", "bounds"])
ALL_FEATURES: frozenset[Feature] = frozenset(get_args(Feature))


@runtime_checkable
class Backend(Protocol):
    """A solver of exact-cover problems. `name` and `solutions` are all that it must have.

    It may also have these, which the library then uses in place of its own fallbacks:

    - `count(problem, control, limit)`: the number of solutions, or any number from `limit` up.
    - `batch(problem, low, high, control)`: for each row of the two arrays of bounds, a pair of
      the number of solutions and one of them, or `(0, None)`. An option that a row does not forbid
      holds an exactly-once item under that row.
    - `prepare(control)`: do any one-time import or compile now.
    - `problem_features`: the set of what its problems may have, by default "secondary" items and
      other "bounds". It may leave those out, or add "colors", and "multiplicities" for options with
      no exactly-once item. A problem that has more is rewritten for it, where that can be done.
    """

    @property
    def name(self) -> str:
        """What the backend is called in reports."""

    def solutions(self, problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
        """Yield each solution's option numbers once, and call `control.check()` often."""


class Goal(NamedTuple):
    """What a search is for: to list solutions or only to count them, and how many are enough."""

    listing: bool
    limit: int | None = None

    def is_met_by(self, total: int) -> bool:
        return self.limit is not None and total >= self.limit


class Slice(NamedTuple):
    """How a search stands after a few milliseconds more."""

    work: int  # So far.
    total: int  # The solutions so far, or at least that many.
    solutions: Sequence[Rows] = ()  # If listing, the new ones, in arrays of one length each.
    divisible: float = 0.0  # The work left, if that is known and would not grow by being split up.
    is_last: bool = True
    may_recur: bool = False  # It is too soon to rule out that states recur, and a memo pays.

    @classmethod
    def of_one(cls, work: int, total: int, solution: Sequence[int]) -> Slice:
        return cls(work, total, [np.array([list(solution)], np.int64)])


class Unsettled(Enum):
    """Why an attempt ended with neither a solution nor a proof that there is none."""

    OUT_OF_BUDGET = auto()
    NO_USE = auto()
