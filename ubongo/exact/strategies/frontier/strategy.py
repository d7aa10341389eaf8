"""When a sweep is set up and gets work. A sweep counts by dynamic programming over the frontier.

It wins by far where states merge, and is useless where they do not. There are two: one in the best
order so far, and in time one in the order of the caller, who may know better.
"""

import math
from collections.abc import Iterator
from functools import partial

from ubongo.exact.orders.order import Order, Orders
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

    def due(self) -> float:
        """A sweep finds no lucky solution, so it gets the usual share only once states merge.

        Until then its guess is a wild one. In a full count, its share therefore grows as that
        guess nears the leader's.
        """
        if self.report.remaining == math.inf:
            return math.inf
        if self.report.merging:
            return super().due()
        share = self.tuning.trailing_share
        leader_remaining = self.board.leader_report.remaining
        if self.goal.is_full_count and leader_remaining < ENDLESS:
            closeness = leader_remaining / (leader_remaining + self.report.remaining + 1)
            share = max(share, closeness)
        return self.due_at_share(share)

    def is_on_trial(self) -> bool:
        return self.report.remaining < math.inf and self.report.work < self.tuning.memo_trial

    def run(self, work: int) -> Report:
        """The longer a sweep outlasts its trial with no sign of merging, the worse its guess."""
        assert self.kernel
        report = self.kernel.run(work)
        if report.merging:
            return report
        overrun = max(1, report.work / self.tuning.memo_trial)
        return report._replace(remaining=report.remaining * overrun**2)

    def _start(self, orders: Orders, order: Order) -> float:
        """Begin afresh in this order. Return the work of that."""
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
        if self.kernel and not _is_worth_restarting(self.kernel, orders.for_sweep):
            return
        if self.board.merging or self._is_narrow():
            price = 0.0
        elif self._is_worth_a_blind_try(orders):
            price = self.tuning.blind_sweep_price
        else:
            return
        yield Setup("the best order", price, partial(self._start, orders, orders.for_sweep))

    def is_on_trial(self) -> bool:
        """A sweep that was set up on the off chance does not keep a search from being split."""
        return super().is_on_trial() and self._is_narrow()

    def run(self, work: int) -> Report:
        report = super().run(work)
        self.board.sweep_work += report.work - self.report.work
        return report

    def _start(self, orders: Orders, order: Order) -> float:
        self.board.sweep_order = order
        return super()._start(orders, order)

    def _is_narrow(self) -> bool:
        """Whether a sweep would win even if it met every state that the best order allows."""
        orders = self.board.orders
        return orders is not None and orders.for_sweep.sweep_work <= self.board.tree_remaining

    def _is_worth_a_blind_try(self, orders: Orders) -> bool:
        """Whether to try a sweep although there is no sign that states merge.

        With colours or global items they seldom do, and a scan would notice. But if no scan fits,
        only a sweep can find out.
        """
        seldom_merges = orders.has_global_items or palette_of(self.problem)
        return self.board.no_scan_fits or not seldom_merges


class SweepingAsGiven(_AnySweep):
    """The second sweep. It tries the caller's order, once the first has proved long in another."""

    name = "second sweep"

    def setups(self) -> Iterator[Setup]:
        board = self.board
        if self.kernel or not board.orders:
            return
        is_long = board.sweep_work > self.tuning.second_sweep_after
        if is_long and board.sweep_order is not board.orders.given:
            start = partial(self._start, board.orders, board.orders.given)
            yield Setup("the caller's order", 0, start)

    def run(self, work: int) -> Report:
        report = super().run(work)
        return report._replace(remaining=self.tuning.second_sweep_handicap * report.remaining)


def _is_worth_restarting(sweep: Sweep, order: Order) -> bool:
    """Whether a sweep would end sooner in this order, although it would begin afresh."""
    relative_cost: float = 2 ** (order.spread - sweep.order.spread)  # A spread is a logarithm.
    if relative_cost >= 1:
        return False
    redone = relative_cost * sweep.work
    saved = (1 - relative_cost) * sweep.remaining
    return redone < saved
