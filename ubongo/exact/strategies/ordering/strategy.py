"""Better orders of the items, for the scan and the sweep. This strategy is all set-up."""

from collections.abc import Iterator
from functools import partial

from ubongo.exact.orders.order import Orders, first_work
from ubongo.exact.portfolio.improving import improve_orders
from ubongo.exact.portfolio.strategy import Setup, Standing, Strategy
from ubongo.exact.problem.exact_cover import has_free_options, palette_of
from ubongo.exact.strategies.mrv.strategy import useful_options


class Ordering(Strategy):
    name = "order"
    orders: Orders | None = None
    _price = 0.0

    def applies(self) -> bool:
        is_for_nobody = palette_of(self.problem) and (self.goal.listing or self.goal.limit)
        return not (has_free_options(self.problem) or is_for_nobody)  # Only a sweep takes colours.

    def setups(self, now: Standing) -> Iterator[Setup]:
        if self.orders and self._is_worth_more(self.orders, now):
            yield Setup("more orders", self._price, partial(self._improve, self.orders, now))
        elif not self.orders:
            price = self.tuning.setup_markup * first_work(self.problem)
            yield Setup("the first orders", price, partial(self._begin, now))

    def _begin(self, now: Standing) -> float:
        self.orders = Orders(self.problem, useful_options(self.problem, now), self.control)
        if self._is_worth_more(self.orders, now):
            self._improve(self.orders, now)
        return first_work(self.problem) // 3 + self.orders.work

    def _is_worth_more(self, orders: Orders, now: Standing) -> bool:
        """Where states merge, the order decides how many do. Only a full count gains much."""
        sweeps = now.merging or not now.leader.lists or orders.for_sweep.sweep_work <= now.tree
        return sweeps and not (orders.has_global_items or self.goal.listing or self.goal.limit)

    def _improve(self, orders: Orders, now: Standing) -> float:
        tuning, before, self._price = self.tuning, orders.work, self.tuning.growth * now.stake
        improve_orders(orders, tuning, tuning.order_share * now.stake, now.searched)
        return orders.work - before


def orders_in(now: Standing) -> Orders | None:
    ordering = now.find(Ordering)
    return ordering.orders if ordering else None
