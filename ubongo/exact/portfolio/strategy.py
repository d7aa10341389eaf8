"""What the scheduler knows of a way to search, and what that may know of the others."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import ClassVar, NamedTuple, TypeVar

from ubongo.base.control import Control
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Goal, Report

from .tuning import Tuning

S = TypeVar("S", bound="Strategy")


class Setup(NamedTuple):
    """An offer to prepare something. It is taken once the work at stake has reached its price."""

    what: str
    price: float
    take: Callable[[], float]  # It returns the work that it took.


class Standing(NamedTuple):
    """How the portfolio stands, between two turns."""

    strategies: Sequence[Strategy]
    leader: Strategy  # The one that expects the least work.
    tree: float  # The least that any expects, of those that list.
    searched: float  # The work of all their turns so far, without set-ups and attempts.
    stake: float  # The work that a set-up could save.
    share: float  # Of the work, for a strategy that does not lead.
    total: int  # The most solutions that any has found.
    merging: bool  # For any of them.

    def find(self, kind: type[S]) -> S | None:
        return next((one for one in self.strategies if isinstance(one, kind)), None)


class Strategy:
    """One way to settle one problem. It is made for every search, so making it must cost nothing.

    A subclass has a `name`, and either `run` or `steps`.
    """

    name: ClassVar[str]
    lists: ClassVar[bool] = True  # It gives the solutions that it counts.
    trial = 0.0  # The work that it needs to find out whether states merge.
    report = Report()  # The latest. A set-up may replace it.
    _steps: Generator[Report, None, None] | None = None

    def __init__(self, problem: ExactCover, goal: Goal, tuning: Tuning, control: Control) -> None:
        self.problem, self.goal, self.tuning, self.control = problem, goal, tuning, control

    @property
    def is_on_trial(self) -> bool:
        return self.report.work < self.trial and self.report.remaining < math.inf

    def applies(self) -> bool:
        """Whether it is of any use for this problem and goal."""
        return True

    def setups(self, now: Standing) -> Iterable[Setup]:
        """What it would like to prepare next."""
        return ()

    def due(self, now: Standing) -> float:
        """The portfolio's work at which it is owed a turn, although another leads."""
        return self.report.work / now.share if self.report.remaining < math.inf else math.inf

    def run(self, work: int) -> Report:
        """Do about this much more work, or one step. Call `control.check()` if that is long."""
        self._steps = self._steps or self.steps()
        return next(self._steps)

    def steps(self) -> Generator[Report, None, None]:
        """The whole search, with a report for each turn."""
        raise NotImplementedError

    def close(self) -> None:
        if self._steps:
            self._steps.close()
