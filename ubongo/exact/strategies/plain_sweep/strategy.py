"""When the plain sweep gets its turns, beside Algorithm X.

Orders are dear without kernels. So the sweep begins with the items as they are given, and begins
afresh if the search proves long enough for orders to be made.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from ubongo.exact.orders.order import Order, Orders
from ubongo.exact.orders.schedule import Schedule
from ubongo.exact.portfolio.improving import is_worth_restarting
from ubongo.exact.portfolio.strategy import Setup, Strategy
from ubongo.exact.problem.derived import allowed_options, first_items
from ubongo.exact.problem.exact_cover import ExactCover, has_free_options
from ubongo.exact.work import ENDLESS, Report

from .sweep import PlainSweep, TooWide

# Plain Python's guesses are rough, and either strategy may be a thousand times the faster. So the
# sweep has half of the work even when it does not lead.
_SHARE = 1 / 2
# Setting the sweep up takes about this much work for each entry of the problem.
_SETUP_WORK_PER_ENTRY = 40
# States are said to merge once each stands for this many partial solutions, on average.
_PATHS_OF_A_MERGED_STATE = 1.5


class PlainSweeping(Strategy):
    name = "plain sweep"
    lists = False
    _sweep: PlainSweep | None = None
    _order: Order | None = None  # The blackboard's order that the sweep is in, if it is in one.

    def applies(self) -> bool:
        return not self.goal.listing

    def setups(self) -> Iterator[Setup]:
        orders = self.board.orders
        if orders and self._would_gain_from(orders.for_sweep):
            yield Setup("the best order", 0, partial(self._start, orders))

    def _would_gain_from(self, best: Order) -> bool:
        if self._order is None:
            return True
        return is_worth_restarting(self._order, best, self.report.work, self.report.remaining)

    def _start(self, orders: Orders) -> float:
        """Begin afresh in the best order. Return the work of that."""
        self._order = orders.for_sweep
        self._sweep = PlainSweep(orders.problem, self._order.schedule, self.control)
        self.report = Report(remaining=ENDLESS)
        return self._setup_work

    @property
    def _setup_work(self) -> int:
        return _SETUP_WORK_PER_ENTRY * len(self.problem.entries)

    def due(self) -> float:
        if self._sweep:
            return self.due_at_share(_SHARE)
        # A free option belongs to no item, so it must wait for the orders to give it one.
        return math.inf if has_free_options(self.problem) else self._setup_work

    def run(self, work: int) -> Report:
        if not self._sweep:
            self._sweep = PlainSweep(self.problem, _as_given(self.problem), self.control)
            self._sweep.work = self._setup_work
        sweep = self._sweep
        end = sweep.work + work
        work_of_a_level = 0
        try:
            while sweep.work < end and not sweep.is_done:
                before = sweep.work
                sweep.step()
                work_of_a_level = sweep.work - before
        except TooWide:
            return Report(sweep.work, remaining=math.inf)
        if sweep.is_done:
            return Report(sweep.work, total=sweep.n_paths, done=True)
        remaining = work_of_a_level * (len(sweep.groups) - sweep.depth)
        if self.board.orders and self._order:
            self.board.orders.note_sweep(self._order, sweep.work + remaining)
        # A count is never split once its states merge, so that news waits until the search has had
        # time to be split by its symmetry.
        has_had_its_trial = sweep.work > self._setup_work + self.tuning.memo_trial * _SHARE / 2
        return Report(
            sweep.work,
            remaining=remaining,
            fraction=sweep.depth / len(sweep.groups),
            merging=has_had_its_trial and sweep.n_paths > _PATHS_OF_A_MERGED_STATE * sweep.n_states,
        )


def _as_given(problem: ExactCover) -> Schedule:
    """The schedule of the allowed options, with the items in the caller's order."""
    allowed = allowed_options(problem)
    firsts = first_items(problem)[allowed]
    items, sizes = np.unique(firsts, return_counts=True)
    return Schedule(items, np.append(0, sizes.cumsum()), allowed[firsts.argsort(kind="stable")])
