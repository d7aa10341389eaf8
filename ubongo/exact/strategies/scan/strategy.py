"""The scan, in the best order so far. A spread is only a guess, so samples have the last word."""

import math
from collections.abc import Iterator
from functools import partial

from ubongo.exact.orders import tables
from ubongo.exact.orders.order import Order, Orders
from ubongo.exact.portfolio.strategy import Setup, Standing, Strategy
from ubongo.exact.problem.exact_cover import palette_of
from ubongo.exact.strategies.mrv.strategy import samples
from ubongo.exact.strategies.ordering.strategy import orders_in
from ubongo.exact.work import Report

from .kernel import Scan


class Scanning(Strategy):
    name = "scan"
    kernel: Scan | None = None
    least_spread = math.inf  # Of any order that it has tried.

    def applies(self) -> bool:
        return not palette_of(self.problem)

    def setups(self, now: Standing) -> Iterator[Setup]:
        if not (orders := orders_in(now)):
            return
        tuning, best, left = self.tuning, orders.for_scan, now.leader.report.remaining
        price = tuning.setup_markup * tables.work_of(best.schedule)
        if best.scan_spread < self.least_spread - tuning.order_doubt and left > price:
            yield Setup("tables for the best order", price, partial(self._try, orders, best))
        if not self.kernel or not self.report.work:  # A first turn may show that the memo pays.
            return
        if now.leader.lists and not now.merging:
            price, take = tuning.other_order_price, partial(self._try, orders)
            worth = min(left, tuning.trust * now.stake) / price
            numbers = range(orders.others + 1, int(math.log2(max(worth, 1))) + 1)
            yield from (Setup("another order", price * k, take) for k in numbers)
        yield from samples(self, self.kernel, now)
        if now.leader is self and (work := self.kernel.look_ahead_work):
            yield Setup("forward checking", tuning.setup_markup * work, self.kernel.look_ahead)

    def run(self, work: int) -> Report:
        assert self.kernel
        report = self.kernel.run(work)
        return report._replace(solutions=[self._numbers.take(rows) for rows in report.solutions])

    def _try(self, orders: Orders, order: Order | None = None) -> float:
        """Start afresh in this order, or in another, if a sample says that it is clearly better."""
        tuning, old, before = self.tuning, self.kernel, orders.work
        order = order or orders.another()
        work: float = orders.work - before
        self.least_spread = min(self.least_spread, order.scan_spread)
        if not (built := tables.build(orders.problem, order.schedule, self.control)):
            work += tables.work_of(order.schedule) / 10
            return work + (0 if old or order is orders.given else self._try(orders, orders.given))
        new = Scan(built, orders.problem.n_options, self.goal, self.control)
        work += tables.work_of(order.schedule) + new.estimate(tuning.first_sample)
        # A sample knows nothing of the memo, and the least of several flatters.
        to_beat = tuning.switch_margin * old.remaining if old and not old.merging else math.inf
        if new.remaining < to_beat < math.inf:
            work += new.estimate(tuning.growth * tuning.first_sample)
        if new.remaining < to_beat:
            self.kernel, self.report, self._numbers = new, new.report(), orders.numbers
        return work
