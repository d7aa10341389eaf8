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
from ubongo._exact.problem import ExactCover, extras_of, loosened, with_options

from . import dense, tables
from .order import Order, Orders
from .scan import Scan
from .search import Search
from .sparse import Sparse
from .sweep import Sweep

ORDER_PRICE = 120_000  # Some times the cost of ordering, which may well be of no use.
ORDER_PRICE_OF_AN_ENTRY = 4
ESTIMATE_PRICE = 250_000  # Of a sample, to see whether the first kernel beats the scan after all.
SWEEP_PRICE = 4_000_000  # Of trying the sweep although there is no sign that states recur.
MEMO_PATIENCE = 60_000  # The work that it may take for such a sign to show.
RIVAL_PRICE = 600_000  # Of n samples of the scan in other orders: n * n times this, in work left.
SECOND_SWEEP_PRICE = 360_000  # In the work of the first.

_SWEEP_PATIENCE = 250_000  # The same as `MEMO_PATIENCE`, for a sweep that leads on a wide order.
_TRUST = 24  # Expected work counts as work done, at one part in this many.
_MEMO_MARKUP = 8  # on the price of a rival to a kernel whose states recur
_USUAL_LEAD = 3  # of the scan over the first kernel, until a sample says otherwise
_LEAST_SAMPLE = 32  # nodes at each depth
_SECOND_LOOK = 1024  # states at each depth
_MOST_RIVALS = 16
_CLEARLY_BETTER = 0.6  # of the leader's work
_CLOSE_CALL = 4.0  # bits of spread
_SCAN_DOUBT, _SWEEP_DOUBT = 1.0, 0.25  # The bits by which a better order may only seem so.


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
        self._scan_order: Order | None = None  # Those in use.
        self._sweep_order: Order | None = None
        self._rivals: Iterator[Order] = iter(())
        self._sampled: set[float] = set()  # The spreads of the orders whose scans have been.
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
            patience = ENDLESS if self._is_narrow(self._orders.for_sweep) else _SWEEP_PATIENCE
        return self._left_in_a_tree() if self.work >= patience else 0.0

    def invest(self) -> None:
        """Take the steps of set-up that the search has earned."""
        if not self._is_alone and self._order_is_due():
            self._reorder()
        if not (self._orders and self._scan_order and self._sweep_order):
            return
        if self._sweep_is_due and self._sweep_has_a_chance(self._sweep_order):
            self._sweep_is_due = False
            self._start_sweep(self._sweep_order)
            if self._is_narrow(self._sweep_order):
                return  # Its first slice may well show that nothing else is needed.
        if self.scan_is_due and self._has_earned(tables.price(self._scan_order.schedule)):
            self.scan_is_due = False
            self._start_scan(self._scan_order)
        if self._estimate_is_due and self._has_earned(ESTIMATE_PRICE):
            self._estimate_is_due, sample = False, _LEAST_SAMPLE + self.work // 50_000
            self._fewest.estimate(self._problem, min(sample, 8 * _LEAST_SAMPLE))
        # A spread is only a guess. A sample judges a scan better, and the caller may know better.
        self._sample_rivals(self._scan_order)
        sweeps = (one.search.work for one in self.running if isinstance(one.search, Sweep))
        if self._given_is_due and max(sweeps, default=-1) >= SECOND_SWEEP_PRICE:
            self._start_sweep(self._orders.given)

    def _order_is_due(self) -> bool:
        if self._orders is None:  # The first guess is wild, so it counts only for so much.
            return self.work + min(self._fewest.remaining, _TRUST * self.work) >= self._next_order
        # Near the end a fresh start would be too late, unless the end has long seemed near.
        far_to_go = self.leader.search.remaining >= 2 * self.work
        return self.work >= self._next_order * (1 if far_to_go else 8)

    def _sweep_has_a_chance(self, order: Order) -> bool:
        if self._states_recur() or self._is_narrow(order):
            return True
        # With hubs states seldom recur, and a scan would have noticed.
        is_hopeless = self._orders and self._orders.has_hubs and (self.scan_is_due or self._scans())
        return not is_hopeless and self._has_earned(SWEEP_PRICE)

    def _sample_rivals(self, order: Order) -> None:
        """Start the scan in any other order whose sample is clearly the best."""
        if self.work < MEMO_PATIENCE / 2 or self._states_recur():
            return
        while self._scans():
            left = self.leader.search.remaining
            is_earned = left >= RIVAL_PRICE * (len(self._sampled) + 1) ** 2
            if not is_earned or not (rival := next(self._rivals, None)):
                return
            is_new = round(rival.spread, 6) not in self._sampled
            if is_new and rival.scan_spread < order.scan_spread + _CLOSE_CALL:
                self._start_scan(rival, to_beat=left * _CLEARLY_BETTER)

    def _scans(self) -> list[Scan]:
        return [one.search for one in self.running if isinstance(one.search, Scan)]

    def _tree_searches(self) -> list[Entrant]:
        return [one for one in self.running if not isinstance(one.search, Sweep)]

    def _left_in_a_tree(self) -> float:
        return min(one.search.remaining for one in self._tree_searches())

    def _is_narrow(self, order: Order) -> bool:
        """Whether a sweep would win even if it met every state that the order allows."""
        return order.sweep_work <= self._left_in_a_tree()

    def _states_recur(self) -> bool:
        return any(entrant.search.remembers for entrant in self.running)

    def _has_earned(self, price: float) -> bool:
        left = self.leader.search.remaining
        markup = _MEMO_MARKUP if self._states_recur() else 1
        return min(self.work, max(left, self.work / 8)) + left / _TRUST >= markup * price

    def _reorder(self) -> None:
        """Look for better orders. A kernel that gets one is due again."""
        if self._orders is None:
            self._problem = loosened(with_options(self._problem, self._fewest.useful))
            self._orders = Orders(self._problem, self._control)
            self._rivals = islice(self._orders.varied(), _MOST_RIVALS)
        orders, leader = self._orders, self.leader.search
        merging = not orders.has_hubs and (
            self._is_narrow(orders.for_sweep) or self._states_recur()
        )
        at_stake = min(self._left_in_a_tree(), _TRUST * self.work * (4 if merging else 1))
        if leader.remembers:
            at_stake = min(at_stake, 4 * leader.remaining)
        orders.improve(self.work, at_stake, merging)
        if (old := self._scan_order) is None or self._restarts(
            Scan, old, old.scan_spread - orders.for_scan.scan_spread - _SCAN_DOUBT
        ):
            self._scan_order, self.scan_is_due = orders.for_scan, True
        if (old := self._sweep_order) is None or self._restarts(
            Sweep, old, old.spread - orders.for_sweep.spread - _SWEEP_DOUBT
        ):
            self._sweep_order, self._sweep_is_due = orders.for_sweep, True
        self._estimate_is_due = True
        # With hubs few states merge, so a better order has less to offer.
        self._next_order = 4 * self.work + ORDER_PRICE * (16 if orders.has_hubs else 1)

    def _restarts(self, kernel: type[Search], order: Order, gain: float) -> bool:
        """Drop a kernel's search in this order, if starting afresh with this gain is faster."""
        own = [one for one in self.running if isinstance(one.search, kernel) and one.order is order]
        if gain <= 0 or any(
            one.search.remaining < (one.search.work + one.search.remaining) * 2**-gain
            for one in own
        ):
            return False
        if self._orders and order is not self._orders.given:
            self.running = [one for one in self.running if one not in own]
        return True

    def _start_scan(self, order: Order, to_beat: float = math.inf) -> None:
        self._sampled.add(round(order.spread, 6))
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
