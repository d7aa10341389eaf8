"""When a sweep is set up and gets work. A sweep counts by dynamic programming over the frontier.

It wins by far where states merge, and is useless where they do not. There are two: one in the best
order so far, and in time one in the order of the caller, who may know better.
"""

import math
from collections.abc import Iterator
from functools import partial

from ubongo.exact.orders.order import Order, Orders
from ubongo.exact.portfolio.improving import is_whole_count, is_worth_restarting
from ubongo.exact.portfolio.strategy import Setup, Strategy
from ubongo.exact.problem.exact_cover import palette_of
from ubongo.exact.work import ENDLESS, Report

from .sweep import Sweep

# The work that is charged for laying out a sweep: a fixed part, and a part for each entry.
_SETUP_WORK = 10_000
_SETUP_WORK_PER_ENTRY = 2


class _AnySweep(Strategy):
    """What the two sweeps have in common. Neither has a kernel until a set-up gives it one."""

    lists = False
    kernel: Sweep | None = None
    _orders: Orders  # Those of which the kernel's order is one.

    def due(self) -> float:
        """A sweep finds no lucky solution, so it gets the usual share only once states merge.

        Until then its guess is a wild one, and under a limit it may not lead. In those cases, its
        share of a whole count grows as its guess nears the leader's, and passes it.
        """
        if self.report.remaining == math.inf:
            return math.inf
        is_merging = self.report.merging
        share = self.board.share if is_merging else self.tuning.trailing_share
        may_lead_fairly = is_merging and self.goal.is_full_count
        if is_whole_count(self.goal, self.board) and not may_lead_fairly:
            to_beat = self._leaders_work_left()
            share = max(share, to_beat / (to_beat + self.report.remaining + 1))
        return self.due_at_share(share)

    def _leaders_work_left(self) -> float:
        """About the work until the leader ends or reaches the limit; or 0, if there is no guess."""
        work = min(self.board.leader_report.remaining, self.goal.limit or math.inf)
        return work if work < ENDLESS or self.goal.limit else 0

    def is_on_trial(self) -> bool:
        return self.report.remaining < math.inf and self.report.work < self.tuning.memo_trial

    def run(self, work: int) -> Report:
        """The longer a sweep outlasts its trial with no sign of merging, the worse its guess.

        With colours or global items states seldom merge, so until they do, the spread is believed.
        """
        assert self.kernel
        report = self.kernel.run(work)
        if report.merging:
            return report
        overrun = max(1, report.work / self.tuning.memo_trial)
        remaining = report.remaining * overrun**2
        if self._orders.has_global_items or palette_of(self.problem):
            remaining = max(remaining, self.kernel.order.sweep_work)
        return report._replace(remaining=remaining)

    def _start(self, orders: Orders, order: Order) -> float:
        """Begin afresh in this order. Return the work of that."""
        self._orders = orders
        self.kernel = Sweep(orders.problem, order, self.control)
        self.report = self.kernel.report()
        return _SETUP_WORK + _SETUP_WORK_PER_ENTRY * len(orders.problem.entries)


class Sweeping(_AnySweep):
    """The first sweep. It is in the best order so far, and may begin again in a better one."""

    name = "sweep"

    def setups(self) -> Iterator[Setup]:
        orders = self.board.orders
        if not orders:
            return
        sweep = self.kernel
        best = orders.for_sweep
        if sweep and not is_worth_restarting(sweep.order, best, sweep.work, sweep.remaining):
            return
        if self.board.merging or self._is_narrow():
            price = 0.0
        else:
            price = min(self.tuning.blind_sweep_price, best.sweep_work)
        yield Setup("the best order", price, partial(self._start, orders, best))

    def is_on_trial(self) -> bool:
        """A sweep that was set up on the off chance does not keep a search from being split."""
        return super().is_on_trial() and self._is_narrow()

    def run(self, work: int) -> Report:
        assert self.kernel
        report = super().run(work)
        self.board.sweep_work += report.work - self.report.work
        if report.remaining < math.inf:
            self._orders.note_sweep(self.kernel.order, report.work + report.remaining)
        return report

    def _start(self, orders: Orders, order: Order) -> float:
        self.board.sweep_order = order
        return super()._start(orders, order)

    def _is_narrow(self) -> bool:
        """Whether a sweep would win even if it met every state that the best order allows."""
        orders = self.board.orders
        return orders is not None and orders.for_sweep.sweep_work <= self.board.tree_remaining


class SweepingAsGiven(_AnySweep):
    """The second sweep. It tries the caller's order, once the first has proved long in another."""

    name = "second sweep"

    def setups(self) -> Iterator[Setup]:
        board = self.board
        if self.kernel or not board.orders or not board.sweep_work:
            return
        is_long = board.sweep_work + board.orders.work > self.tuning.second_sweep_after
        if is_long and board.sweep_order is not board.orders.given:
            start = partial(self._start, board.orders, board.orders.given)
            yield Setup("the caller's order", 0, start)

    def run(self, work: int) -> Report:
        report = super().run(work)
        return report._replace(remaining=self.tuning.second_sweep_handicap * report.remaining)
