"""The sweep, in the best order so far; and in time one in the caller's, who may know better."""

import math
from collections.abc import Iterator
from functools import partial

from ubongo.exact.orders.order import Order, Orders
from ubongo.exact.portfolio.strategy import Setup, Standing, Strategy
from ubongo.exact.strategies.ordering.strategy import orders_in
from ubongo.exact.strategies.scan.strategy import Scanning
from ubongo.exact.work import ENDLESS, Goal, Report

from .sweep import Sweep


class Sweeping(Strategy):
    name, lists = "sweep", False
    kernel: Sweep | None = None
    wasted = 0.0  # The work in orders that it has left.

    def setups(self, now: Standing) -> Iterator[Setup]:
        if not (orders := orders_in(now)):
            return
        best, scan, tuning = orders.for_sweep, now.find(Scanning), self.tuning
        is_narrow = best.sweep_work <= now.tree  # It would win even if it met every state allowed.
        self.trial = tuning.memo_trial * is_narrow
        if old := self.kernel:  # Would it end sooner in the best order, although it starts afresh?
            share = 2 ** (best.spread - old.order.spread)
            if share >= 1 or share * old.work >= (1 - share) * old.remaining:
                return
        # With colours or global items states seldom merge. A scan would notice, if one fits.
        no_scan_fits = scan and scan.least_spread < math.inf and not scan.kernel
        if now.merging or is_narrow or no_scan_fits or (scan and not orders.has_global_items):
            price = 0 if now.merging or is_narrow else tuning.blind_sweep_price
            yield Setup("the best order", price, partial(self._start, orders, best))

    def due(self, now: Standing) -> float:
        """It finds no lucky solution, so it needs a hunter's share only if it may prove none.

        Until states merge its guess is a wild one, so its share grows as that nears the leader's.
        """
        if self.report.merging:
            return super().due(now)
        least, is_count = now.leader.report.remaining, self.goal == Goal(listing=False)
        near = least / (least + self.report.remaining + 1) * (is_count and least < ENDLESS)
        return super().due(now._replace(share=max(near, self.tuning.trailing_share)))

    def run(self, work: int) -> Report:
        """The longer it has no sign that states merge, the less its guess is believed."""
        assert self.kernel
        report = self.kernel.run(work)
        doubt = 1 if report.merging else max(1, report.work / self.tuning.memo_trial) ** 2
        return report._replace(remaining=report.remaining * doubt)

    def _start(self, orders: Orders, order: Order) -> float:
        self.wasted += self.report.work
        self.kernel = Sweep(orders.problem, order, self.control)
        self.report = self.kernel.report()
        return 10_000 + 2 * len(orders.problem.entries)


class SweepingAsGiven(Sweeping):
    name = "second sweep"

    def setups(self, now: Standing) -> Iterator[Setup]:
        orders, first = orders_in(now), now.find(Sweeping)
        if orders and first and first.kernel and not self.kernel:
            is_long = first.wasted + first.report.work > self.tuning.second_sweep_after
            if is_long and first.kernel.order is not orders.given:
                self.trial = self.tuning.memo_trial
                yield Setup("the caller's order", 0, partial(self._start, orders, orders.given))

    def run(self, work: int) -> Report:
        """A young sweep is still narrow. This one starts later, so it must be well ahead."""
        report = super().run(work)
        return report._replace(remaining=self.tuning.doubt * report.remaining)
