"""What a strategy is: one way to settle a problem, which works in turns that the scheduler gives.

To add one, make a folder in `strategies/` with an `__init__.py` that says what is there, and a
`strategy.py` with a subclass of `Strategy`. Then give it a line in `roster.py`. This one proves
that there is no solution if an item is needed and no option holds it:

    class Orphans(Strategy):
        name = "orphans"

        def due(self) -> float:
            has_looked = self.report.work > 0
            return math.inf if has_looked else self.tuning.parity_price

        def run(self, work: int) -> Report:
            problem = self.problem
            holders = np.bincount(problem.entries, minlength=problem.n_items)
            is_impossible = bool((holders < problem.low).any())
            return Report(work=1_000 + len(problem.entries), done=is_impossible)

These are the things that are easy to get wrong:

- A new strategy gets no turn until it overrides `due`, or offers a set-up that gives it a report
  with a finite `remaining`. Its turns end when `due` is infinite and it does not lead.
- The roster's first strategy has the first turn, and small problems end there. So try yours on a
  problem that takes longer, with `ubongo solve --verbose`, which prints the trace.
- A report with `done` is believed: its `total` is the answer. To give up, report no `remaining`.
- A strategy that gives a solution may be chosen to list them all, and must then finish. If it can
  find only one, then `applies` must return `self.goal.limit == 1`.
- The property tests reach a strategy by drawing small tunings. So take its price from `Tuning`.
- A report's `work` is all of the strategy's work so far, and must grow with each turn.
- `applies`, `setups`, `due` and `is_on_trial` are queries. The scheduler may ask them any number
  of times, so they must change nothing.
- A strategy never imports another. It reads `self.board`, and posts there what others may use.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterable
from typing import ClassVar, NamedTuple

from ubongo.base.control import Control
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Goal, Report

from .blackboard import Blackboard
from .tuning import Tuning


class Setup(NamedTuple):
    """A strategy's offer to prepare something, such as a table or a better estimate."""

    what: str  # The trace says "NAME sets up WHAT".
    price: float  # The offer is taken once the set-up budget has reached this much work.
    take: Callable[[], float]  # This does the preparing, and returns the work that it took.


class Strategy:
    """One way to settle one problem. A subclass has a `name`, and either `run` or `steps`.

    One is made for every search that outlasts its first turn, so making it must cost nothing.
    Whatever is dear belongs in a set-up, or in the first turn.
    """

    name: ClassVar[str]  # What the trace calls it. No two strategies have the same.
    lists: ClassVar[bool] = True  # Whether it gives each solution that it counts, when listing.
    report = Report()  # The scheduler keeps the latest here. A set-up may replace it.
    _steps: Generator[Report, None, None] | None = None

    def __init__(
        self,
        problem: ExactCover,
        goal: Goal,
        tuning: Tuning,
        control: Control,
        board: Blackboard | None = None,
    ) -> None:
        """A strategy that is run by itself, with no `board`, gets an empty one."""
        self.problem = problem
        self.goal = goal
        self.tuning = tuning
        self.control = control
        self.board = board or Blackboard()

    def applies(self) -> bool:
        """Whether the strategy is of any use for this problem and goal. If not, it is left out."""
        return True

    def setups(self) -> Iterable[Setup]:
        """What the strategy would like to prepare now. An offer that is taken must not recur.

        Each offer is taken or passed over before the next is asked for, and taking one updates
        the board. A set-up that leaves a report with no work starts the strategy afresh, which is
        allowed only while `board.may_restart`.
        """
        return ()

    def due(self) -> float:
        """The value of `board.searched` from which the strategy is owed a turn, whoever leads."""
        return self.due_at_share(self.board.share)

    def due_at_share(self, share: float) -> float:
        """When the strategy's work will be only this share of all; or never, if it expects none."""
        if self.report.remaining == math.inf:
            return math.inf
        return self.report.work / share

    def is_on_trial(self) -> bool:
        """Whether the strategy needs more turns to find out if states merge.

        A search is not split into jobs while its leader is on trial.
        """
        return False

    def run(self, work: int) -> Report:
        """Take a turn of about this much more work. Call `control.check()` if it may be long."""
        if self._steps is None:
            self._steps = self.steps()
        return next(self._steps)

    def steps(self) -> Generator[Report, None, None]:
        """The whole search, with a report for each turn, for one that sizes its own turns."""
        raise NotImplementedError

    def close(self) -> None:
        """Let go of whatever the strategy holds. This is called however the search ends."""
        if self._steps is not None:
            self._steps.close()
