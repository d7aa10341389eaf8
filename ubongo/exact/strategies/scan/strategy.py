"""When the scan is set up, and in which order of the items.

The scan searches depth first in a fixed order, with a memo of the states that it has counted. An
order's spread is only a guess at its cost, so a sample of its tree has the last word.
"""

import math
from collections.abc import Iterator
from functools import partial

from ubongo.exact.orders import tables
from ubongo.exact.orders.order import Order, Orders
from ubongo.exact.portfolio.sampling import offer_sample, sample_effort
from ubongo.exact.portfolio.strategy import Setup, Strategy
from ubongo.exact.problem.exact_cover import palette_of
from ubongo.exact.work import Report

from .kernel import Scan

# Finding that tables do not fit is charged as one part in this many of the work of building them.
_PARTS_OF_TABLE_WORK = 10


class Scanning(Strategy):
    """The scan has no kernel until a set-up has built tables for one of the blackboard's orders."""

    name = "scan"
    kernel: Scan | None = None
    _least_spread = math.inf  # The least spread of any order that it has tried.

    def applies(self) -> bool:
        """The scan's state has no room for colours."""
        return not palette_of(self.problem)

    def setups(self) -> Iterator[Setup]:
        board = self.board
        if not board.orders or not board.may_restart:
            return
        yield from self._offer_best_order(board.orders)
        if not self.kernel or not self.report.work:  # A first turn may show that the memo pays.
            return

        # The other offers all go by the standing as it is before any of them is taken.
        effort = sample_effort(board, self.tuning)
        is_leading = board.leader_name == self.name
        if board.tree_size_decides:
            yield from self._offer_other_orders(board.orders)
        yield from offer_sample(self, self.kernel, effort)
        if is_leading and not board.has_forward_checking and self.kernel.forward_checking_work:
            price = self.tuning.setup_markup * self.kernel.forward_checking_work
            yield Setup("forward checking", price, partial(self._add_forward_checking, self.kernel))

    def run(self, work: int) -> Report:
        assert self.kernel
        report = self.kernel.run(work)
        # The kernel has only the useful options, so it numbers them differently.
        solutions = [self._option_numbers.take(rows) for rows in report.solutions]
        return report._replace(solutions=solutions)

    def _offer_best_order(self, orders: Orders) -> Iterator[Setup]:
        """Offer the best order, if it is clearly new and the search will outlast its tables."""
        best = orders.for_scan
        if best.scan_spread >= self._least_spread - self.tuning.spread_margin:
            return
        price = self.tuning.setup_markup * tables.work_of(best.schedule)
        if self.board.leader_report.remaining > price:
            yield Setup("tables for the best order", price, partial(self._try_order, orders, best))

    def _offer_other_orders(self, orders: Orders) -> Iterator[Setup]:
        """Offer orders of no better spread: one in all for each doubling of the work ahead."""
        price = self.tuning.other_order_price
        ahead = min(self.board.leader_report.remaining, self.tuning.trust * self.board.setup_budget)
        deserved = int(math.log2(max(ahead / price, 1)))
        for number in range(orders.others + 1, deserved + 1):
            yield Setup("another order", number * price, partial(self._try_another_order, orders))

    def _try_another_order(self, orders: Orders) -> float:
        """Make a new order, and try it. Return the work of both."""
        before = orders.work
        order = orders.another()
        return orders.work - before + self._try_order(orders, order)

    def _try_order(self, orders: Orders, order: Order) -> float:
        """Build an order's tables, and move to them if they are clearly better. Return the work."""
        self._least_spread = min(self._least_spread, order.scan_spread)
        built = tables.build(orders.problem, order.schedule, self.control)
        if built:
            scan = Scan(built, orders.problem.n_options, self.goal, self.control)
            work = tables.work_of(order.schedule) + self._sample_and_compare(scan, orders)
        else:
            work = tables.work_of(order.schedule) / _PARTS_OF_TABLE_WORK
            if not self.kernel and order is not orders.given:  # The caller's order may still fit.
                work += self._try_order(orders, orders.given)
        return work

    def _sample_and_compare(self, scan: Scan, orders: Orders) -> float:
        """Sample a new scan, and begin afresh with it if it wins. Return the work of sampling."""
        tuning = self.tuning
        work = scan.estimate(tuning.first_sample)
        # A sample knows nothing of the memo, so it cannot be held against a scan whose memo pays.
        # The new order's lower spread then decides.
        to_beat = math.inf
        if self.kernel and not self.kernel.merging:
            to_beat = tuning.switch_margin * self.kernel.remaining
        # The least of several samples flatters, so a larger one must confirm a win.
        if scan.remaining < to_beat < math.inf:
            work += scan.estimate(tuning.growth * tuning.first_sample)
        if scan.remaining < to_beat:
            self.kernel = scan
            self.report = scan.report()
            self._option_numbers = orders.numbers
            self.board.scan_tables = scan.tables
            self.board.has_forward_checking = False
        return work

    def _add_forward_checking(self, scan: Scan) -> float:
        self.board.has_forward_checking = True
        return scan.add_forward_checking()
