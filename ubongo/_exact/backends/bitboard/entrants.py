"""The kernels that are at work on a problem, and when another is worth setting up.

The one with the least set-up starts, and most problems end there. Each further step has a price, in
work. It is taken when as much has been spent on searching, or far more is expected, so set-up never
costs much beside the search that it serves.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from ubongo._base.arrays import Ints, Rows
from ubongo._base.control import Control
from ubongo._exact.backends.protocol import ENDLESS, Goal
from ubongo._exact.problem import ExactCover, extras_of, with_options

from . import dense, tables
from .order import Order, Orders
from .scan import Scan
from .search import Search
from .sparse import Sparse
from .sweep import Sweep, expected_work

ORDER_PRICE = 120_000  # Some times the cost of ordering, which may well be of no use.
ORDER_PRICE_OF_AN_ENTRY = 4
ESTIMATE_PRICE = 80_000  # Of a sample, to see whether the first kernel beats the scan after all.
SWEEP_PRICE = 4_000_000  # Of trying the sweep although there is no sign that states recur.
MEMO_PATIENCE = 60_000  # The work that it may take for such a sign to show.
RIVAL_PRICE = 1_200_000  # Of each sample of the scan in another order, in the work that is left.
SECOND_SWEEP_PRICE = 360_000  # In the work of the first.

_SWEEP_PATIENCE = 250_000  # The same as `MEMO_PATIENCE`, for a sweep that leads on a wide order.
_TRUST = 24  # Expected work counts as work done, at one part in this many.
_USUAL_LEAD = 3  # of the scan over the first kernel, until a sample says otherwise
_LEAST_SAMPLE = 32  # nodes at each depth
_SECOND_LOOK = 1024  # states at each depth
_MOST_RIVALS = 16
_CLOSE_CALL = 4.0  # bits of spread
_BETTER = 1.0  # An order is worth a fresh start if it has this many bits less of spread.


@dataclass(eq=False)
class Entrant:
    search: Search
    order: Order | None = None
    numbers: Ints | None = None  # Of its options in the whole problem, if some were pruned.
    held: list[Rows] = field(default_factory=list)  # Solutions that wait until it is the only one.


class Entrants:
    def __init__(self, problem: ExactCover, goal: Goal, control: Control) -> None:
        self._problem, self._goal, self._control = problem, goal, control
        self._is_alone = extras_of(problem) is not None  # Only `Sparse` takes such a problem.
        kernel = Sparse if self._is_alone or not dense.suits(problem) else dense.Dense
        self._fewest = kernel(problem, goal.listing, control)
        self.running = [Entrant(self._fewest)]
        self.work = 0  # Of them all, past and present.
        self._next_order = ORDER_PRICE + ORDER_PRICE_OF_AN_ENTRY * len(problem.entries)
        self._orders: Orders | None = None  # From then on, `_problem` is the pruned one.
        self._order: Order | None = None  # The one in use.
        self._rivals: Iterator[Order] = iter(())
        self._rivals_sampled = 0
        self.scan_is_due = not self._is_alone
        self._sweep_is_due = self._given_is_due = self._estimate_is_due = True

    @property
    def leader(self) -> Entrant:
        """The one that expects the least work; but a sweep only for a full count."""
        able = self._tree_searches() if self._goal.listing or self._goal.limit else self.running
        return min(able, key=lambda entrant: entrant.search.remaining)

    def divisible_work(self) -> float:
        """The work that is left, if that is a fair guess and parts would not miss a shared memo."""
        if self._is_alone:
            return self._left_in_a_tree() if self.work >= MEMO_PATIENCE else 0.0
        if self._orders is None or self.scan_is_due or self._states_recur():
            return 0.0
        # With no single tiles to tell states apart, they are likely to recur.
        patience: float = 0 if self._orders.has_hubs else MEMO_PATIENCE
        if isinstance(self.leader.search, Sweep):
            patience = ENDLESS if self._is_narrow(self._orders.best) else _SWEEP_PATIENCE
        return self._left_in_a_tree() if self.work >= patience else 0.0

    def invest(self) -> None:
        """Take the steps of set-up that the search has earned."""
        if not self._is_alone and self._order_is_due():
            self._reorder()
        if self._orders is None or (order := self._order) is None:
            return
        sweep_price = min(SWEEP_PRICE, expected_work(order))
        if self._sweep_is_due and (self._states_recur() or self._has_earned(sweep_price)):
            self._sweep_is_due = False
            self._start_sweep(order)
        if self.scan_is_due and self._has_earned(tables.price(order.schedule)):
            self.scan_is_due = False
            self._start_scan(order)
        if self._estimate_is_due and self._has_earned(ESTIMATE_PRICE):
            self._estimate_is_due, sample = False, _LEAST_SAMPLE + self.work // 50_000
            self._fewest.estimate(self._problem, min(sample, 8 * _LEAST_SAMPLE))
        # A spread is only a guess. A sample judges a scan better, and the caller may know better.
        self._sample_rivals(order)
        sweeps = (one.search.work for one in self.running if isinstance(one.search, Sweep))
        if self._given_is_due and max(sweeps, default=-1) >= SECOND_SWEEP_PRICE:
            self._start_sweep(self._orders.given)

    def _order_is_due(self) -> bool:
        if self._orders is None:  # The first guess is wild, so it counts only for so much.
            return self.work + min(self._fewest.remaining, _TRUST * self.work) >= self._next_order
        # Near the end a fresh start would be too late, unless the end has long seemed near.
        far_to_go = self.leader.search.remaining >= self.work
        return self.work >= self._next_order * (1 if far_to_go else 8)

    def _sample_rivals(self, order: Order) -> None:
        """Start the scan in any other order whose sample is clearly the best."""
        if self.work < MEMO_PATIENCE / 2 or self._states_recur():
            return
        while any(isinstance(one.search, Scan) for one in self.running):
            left = self.leader.search.remaining
            is_earned = left >= RIVAL_PRICE * (self._rivals_sampled + 1)
            if not is_earned or not (rival := next(self._rivals, None)):
                return
            if rival is not order and rival.spread < order.spread + _CLOSE_CALL:
                self._rivals_sampled += 1
                self._start_scan(rival, to_beat=left / 2)

    def _tree_searches(self) -> list[Entrant]:
        return [one for one in self.running if not isinstance(one.search, Sweep)]

    def _left_in_a_tree(self) -> float:
        return min(one.search.remaining for one in self._tree_searches())

    def _is_narrow(self, order: Order) -> bool:
        """Whether a sweep would win even if it met every state that the order allows."""
        return expected_work(order) <= self._left_in_a_tree()

    def _states_recur(self) -> bool:
        return any(entrant.search.remembers for entrant in self.running)

    def _has_earned(self, price: float) -> bool:
        return self.work + self.leader.search.remaining / _TRUST >= price

    def _reorder(self) -> None:
        """Look for a better order. If there is one, the scan and the sweep are due again."""
        if self._orders is None:
            self._problem = with_options(self._problem, self._fewest.useful)
            self._orders = Orders(self._problem, self._control)
            self._rivals = islice(self._orders.varied(), _MOST_RIVALS)
        orders = self._orders
        merging = not orders.has_hubs and (self._is_narrow(orders.best) or self._states_recur())
        for trust in (_TRUST, 4 * _TRUST) if merging else (_TRUST,):  # A gain lowers the stake.
            expected = min(self._left_in_a_tree(), expected_work(orders.best), trust * self.work)
            orders.improve(max(self.work, expected), merging)
        if orders.best.spread < (self._order.spread if self._order else math.inf) - _BETTER:
            self._order, self.scan_is_due, self._sweep_is_due = orders.best, True, True
            self.running = [
                one for one in self.running if not one.order or one.order is orders.given
            ]
        self._estimate_is_due = True
        # With hubs few states merge, so a better order has less to offer.
        self._next_order = 4 * self.work + ORDER_PRICE * (16 if orders.has_hubs else 1)

    def _start_scan(self, order: Order, to_beat: float = math.inf) -> None:
        if built := tables.build(self._problem, order.schedule, self._control):
            scan = Scan(built, self._problem.n_options, self._goal.listing, self._control)
            if scan.remaining < to_beat < math.inf:  # The least of several samples flatters.
                scan.estimate(_SECOND_LOOK)
            if scan.remaining < to_beat:
                self.running.append(Entrant(scan, order, self._fewest.useful))
            if to_beat == math.inf:
                self._fewest.expect(_USUAL_LEAD * scan.remaining)

    def _start_sweep(self, order: Order) -> None:
        if self._orders and order is self._orders.given:
            self._given_is_due = False
        if (sweep := Sweep(self._problem, order, self._control)).remaining < math.inf:
            self.running.append(Entrant(sweep, order))
