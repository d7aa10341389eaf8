"""Better orders of the items, for the scan and the sweep. This strategy is all set-up."""

from collections.abc import Iterator
from functools import partial

from ubongo._exact.kernels.dense import Dense
from ubongo._exact.kernels.order import Orders, first_work
from ubongo._exact.problem.derived import allowed_options
from ubongo._exact.problem.exact_cover import extensions_of

from .mrv import Mrv
from .strategy import Setup, Standing, Strategy


class Ordering(Strategy):
    name = "order"
    orders: Orders | None = None

    def applies(self) -> bool:
        return not extensions_of(self.problem)

    def setups(self, now: Standing) -> Iterator[Setup]:
        if self.orders:
            yield Setup("more orders", self._price, partial(self._improve, self.orders, now))
        else:
            price = self.tuning.setup_markup * first_work(self.problem)
            yield Setup("the first orders", price, partial(self._begin, now))

    def _begin(self, now: Standing) -> float:
        problem, kernel = self.problem, (mrv := now.find(Mrv)) and mrv.kernel
        kept = (
            kernel.useful if isinstance(kernel, Dense) else allowed_options(problem, problem.high)
        )
        self.orders = Orders(problem, kept, self.control)
        return first_work(problem) // 2 + self.orders.work + self._improve(self.orders, now)

    def _improve(self, orders: Orders, now: Standing) -> float:
        """Where states merge, the order decides how many do, so it gets more while it gains."""
        tuning, before = self.tuning, orders.work
        may_merge = not (orders.has_global_items or self.goal.listing or self.goal.limit)
        sweeps = now.merging or not now.leader.lists or orders.for_sweep.sweep_work <= now.tree
        most = tuning.merging_order_share * (may_merge and sweeps)
        least = tuning.order_share * (tuning.setup_markup if may_merge else 1)
        self._price: float = tuning.growth * now.stake
        while True:
            stake = min(now.stake, max(orders.for_sweep.sweep_work, now.searched))
            hopeful = min(most * stake, tuning.order_patience * orders.last_gain)
            if orders.work >= max(least * stake, hopeful):
                return orders.work - before
            orders.improve()


def orders_in(now: Standing) -> Orders | None:
    ordering = now.find(Ordering)
    return ordering.orders if ordering else None
