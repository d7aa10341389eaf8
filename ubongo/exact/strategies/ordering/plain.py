"""When to look for orders of the items. They are posted on the blackboard, for others to use."""

from collections.abc import Callable, Iterator
from functools import partial

from ubongo.exact.orders.order import Orders, setup_work
from ubongo.exact.orders.runner import Runner
from ubongo.exact.portfolio.improving import affordable_work, improve_orders, is_whole_count
from ubongo.exact.portfolio.strategy import Setup, Strategy

# `setup_work` is a guess at all the work of the first orders. Their trials count their own work,
# so only one part in this many is charged on top of that, for what comes before the trials.
_PARTS_OF_FIRST_WORK = 3


class PlainOrdering(Strategy):
    """This strategy is all set-up. It never takes a turn, and never finishes a search."""

    name = "plain order"
    runner = Runner
    markup = 5  # The plain sweep can mostly begin without orders, so their price is so much higher.
    _last_allowance = 0.0  # That with which it last looked for more orders.

    def applies(self) -> bool:
        """Without kernels only a sweep takes an order, and it only counts."""
        return not self.goal.listing

    def setups(self) -> Iterator[Setup]:
        if not self.board.orders:
            work = setup_work(self.problem, self.runner.slowness)
            price = self.markup * self.tuning.setup_markup * work
            if price <= self._budget:
                yield Setup("the first orders", price, partial(self._make_first_orders, work))
        orders = self.board.orders
        if not orders or self.goal.listing:
            return
        yield from self._offer("other guesses", orders, orders.guesses_work, orders.try_guesses)
        if orders.tree_work < self._allowance(orders):
            yield from self._offer("orders along a tree", orders, orders.tree_work, orders.try_tree)
        if self._allowance(orders) > self.tuning.growth * self._last_allowance:
            yield Setup("more orders", 0, partial(self._improve, orders))

    @property
    def _budget(self) -> float:
        """The set-up budget, or less if a sweep leads and expects to end soon as it is."""
        board = self.board
        return min(board.setup_budget, board.searched + board.leader_report.remaining)

    def _make_first_orders(self, expected_work: float) -> float:
        """Post the first orders. Return the work."""
        numbers = self.board.useful_options(self.problem)
        orders = Orders(self.problem, numbers, self.runner(self.control))
        self.board.orders = orders
        return expected_work // _PARTS_OF_FIRST_WORK + orders.work

    def _offer(
        self, what: str, orders: Orders, work: float, take: Callable[[], float]
    ) -> Iterator[Setup]:
        """Offer to try some orders that take about this much work, if they may save far more."""
        tuning = self.tuning
        marked_up = tuning.setup_markup * work
        if marked_up < affordable_work(orders, tuning, self.board.searched):
            yield Setup(what, marked_up / tuning.order_share, take)

    def _allowance(self, orders: Orders) -> float:
        """The most work that should go into more orders now.

        Where states merge, the order decides how many there are. Elsewhere orders get only a small
        share, in case it is a bad one that keeps states from merging.
        """
        board = self.board
        sweep_would_win = orders.for_sweep.sweep_work <= board.tree_remaining
        is_promising = sweep_would_win or not board.tree_size_decides
        if is_promising and is_whole_count(self.goal, board):
            return self.tuning.order_share * self._budget
        return self.tuning.trailing_share * board.searched

    def _improve(self, orders: Orders) -> float:
        """Try more orders, within the allowance. Return the work."""
        self._last_allowance = self._allowance(orders)
        return improve_orders(orders, self.tuning, self._last_allowance, self.board.searched)
