"""When to look for orders of the items. They are posted on the blackboard, for others to use."""

from collections.abc import Iterator
from functools import partial

from ubongo.exact.orders.order import Orders, setup_work
from ubongo.exact.portfolio.improving import improve_orders
from ubongo.exact.portfolio.strategy import Setup, Strategy
from ubongo.exact.problem.exact_cover import has_free_options, palette_of

# `setup_work` is a guess at all the work of the first orders. Their trials count their own work,
# so only one part in this many is charged on top of that, for what comes before the trials.
_PARTS_OF_FIRST_WORK = 3


class Ordering(Strategy):
    """This strategy is all set-up. It never takes a turn, and never finishes a search."""

    name = "order"
    _next_price = 0.0  # The price of more orders.

    def applies(self) -> bool:
        """An order is of exactly-once items, so every option must hold one."""
        if has_free_options(self.problem):
            return False
        # Only a sweep takes colours, and it is of little use except in a full count.
        return self.goal.is_full_count or not palette_of(self.problem)

    def setups(self) -> Iterator[Setup]:
        orders = self.board.orders
        if not orders:
            price = self.tuning.setup_markup * setup_work(self.problem)
            yield Setup("the first orders", price, self._make_first_orders)
        elif self._is_worth_improving(orders):
            yield Setup("more orders", self._next_price, partial(self._improve, orders))

    def _make_first_orders(self) -> float:
        """Post the first orders, improved at once if that is worth it. Return the work."""
        orders = Orders(self.problem, self.board.useful_options(self.problem), self.control)
        self.board.orders = orders
        if self._is_worth_improving(orders):
            self._improve(orders)
        return setup_work(self.problem) // _PARTS_OF_FIRST_WORK + orders.work

    def _is_worth_improving(self, orders: Orders) -> bool:
        """Where states merge, the order decides how many there are.

        Only a full count gains much from that, and with global items states seldom merge.
        """
        if orders.has_global_items or not self.goal.is_full_count:
            return False
        sweep_would_win = orders.for_sweep.sweep_work <= self.board.tree_remaining
        return sweep_would_win or not self.board.tree_size_decides

    def _improve(self, orders: Orders) -> float:
        """Try as many more orders as the set-up budget allows. Return the work."""
        budget = self.board.setup_budget
        self._next_price = self.tuning.growth * budget
        before = orders.work
        improve_orders(orders, self.tuning, self.tuning.order_share * budget, self.board.searched)
        return orders.work - before
