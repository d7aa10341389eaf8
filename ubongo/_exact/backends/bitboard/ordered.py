"""When the scan and the sweep start, in which order of the items, and when they start afresh."""

from __future__ import annotations

import math
from itertools import islice

from ubongo._base.arrays import Ints
from ubongo._base.control import Control

from . import tables
from .field import Entrant, Field
from .order import Order, Orders
from .scan import Scan
from .sweep import Sweep

RIVAL_PRICE = 1_200_000  # The work that must be left for a rival, doubled for each further one...
RIVAL_PATIENCE = 30_000  # ...after this much, in which the memo may have shown its worth.
SWEEP_PRICE = 12_000  # Where states recur...
BLIND_SWEEP_PRICE = 2_000_000  # ...and where there is no sign that they do.
SECOND_SWEEP_PRICE = 360_000  # In the work of the first.

_MOST_RIVALS = 16
_SECOND_LOOK = 200_000  # The effort of a second sample.
_CLEARLY_BETTER = 0.75  # of the work that the other scan has left
_SPREAD_WEIGHT = 0.25  # of a bit of spread, beside a bit of a sample's estimate
_ALIKE, _CLOSE_CALL = 0.05, 4.0  # Bits of spread: a rival is neither a twin nor far worse.
_SCAN_DOUBT, _SWEEP_DOUBT = 1.0, 0.25  # The bits by which an order may only seem better.
_AS_FORETOLD = 1 / 16, 256  # A spread's figure, over the work of a sweep that is still under way.


class Scans:
    """One scan at a time. A spread is only a guess at its work, so samples have the last word."""

    def __init__(self, field: Field, orders: Orders, numbers: Ints, control: Control) -> None:
        self._field, self._orders, self._numbers, self._control = field, orders, numbers, control
        self._rivals = islice(orders.varied(), _MOST_RIVALS)
        self._drawn = 0
        self._spread = self._least = math.inf  # Of the scan that is running, and of any so far.

    @property
    def is_due(self) -> bool:
        """Whether the best order is clearly better than any that has had its chance."""
        return self._orders.for_scan.scan_spread < self._least - _SCAN_DOUBT

    def invest(self) -> None:
        field, best = self._field, self._orders.for_scan
        if self.is_due and field.has_earned(tables.price(best.schedule)):
            self._try(best)
        while self._has_earned_a_rival() and (rival := next(self._rivals, None)):
            self._drawn, worse = self._drawn + 1, rival.scan_spread - self._spread
            if abs(worse) >= _ALIKE and worse < _CLOSE_CALL:
                self._try(rival)

    def _has_earned_a_rival(self) -> bool:
        field, leader = self._field, self._field.leader.search
        return (
            leader.remaining >= RIVAL_PRICE * 2**self._drawn
            and field.work >= RIVAL_PATIENCE
            and any(scan.work for scan in field.of_kind(Scan))
            and not (field.states_recur or isinstance(leader, Sweep))
        )

    def _try(self, order: Order) -> None:
        field, problem = self._field, self._orders.problem
        self._least = min(self._least, order.scan_spread)
        if not (built := tables.build(problem, order.schedule, self._control)):
            return
        scan = Scan(built, problem.n_options, field.goal.listing, self._control)
        old = next(iter(field.of_kind(Scan)), None)
        if old and not old.remembers:  # A sample knows nothing of the memo.
            gain = min(_SPREAD_WEIGHT * (self._spread - order.scan_spread), 2)
            to_beat = _CLEARLY_BETTER * 2**gain * old.remaining
            if scan.remaining < to_beat:
                scan.estimate(_SECOND_LOOK)  # The least of several samples flatters.
            if scan.remaining >= to_beat:
                return
        field.enter(Entrant(scan, self._numbers), in_place_of=old)
        self._spread = order.scan_spread


class Sweeps:
    """A sweep in the best order; and in time one in the caller's, who may know better."""

    def __init__(self, field: Field, orders: Orders, control: Control) -> None:
        self._field, self._orders, self._control = field, orders, control
        self._latest: Sweep | None = None
        self._given: Sweep | None = None

    def invest(self, scan_is_due: bool) -> None:
        orders = self._orders
        if self._is_better(orders.for_sweep) and self._has_a_chance(scan_is_due):
            old = None if self._latest is self._given else self._latest
            self._latest = self._start(orders.for_sweep, old)
        if self._latest and not self._given and self._is_in_doubt(self._latest):
            self._start(orders.given)

    @staticmethod
    def _is_in_doubt(sweep: Sweep) -> bool:
        """Where the spread foretells a sweep's work, it has also ranked the orders well."""
        least, most = (sweep.work * times for times in _AS_FORETOLD)
        return sweep.work >= SECOND_SWEEP_PRICE and not least < sweep.order.sweep_work < most

    def _is_better(self, order: Order) -> bool:
        """Whether a sweep in this order would end sooner, although it starts afresh."""
        if not (old := self._latest):
            return True
        share = 2 ** min(order.spread + _SWEEP_DOUBT - old.order.spread, 0)
        return share < 1 and share * old.work < (1 - share) * old.remaining

    def _has_a_chance(self, scan_is_due: bool) -> bool:
        field = self._field
        if field.is_narrow(self._orders.for_sweep):
            return True
        if field.states_recur:
            return field.has_earned(SWEEP_PRICE)
        # With hubs states seldom recur, and a scan would notice.
        is_hopeless = self._orders.has_hubs and (scan_is_due or field.of_kind(Scan))
        return not is_hopeless and field.has_earned(BLIND_SWEEP_PRICE)

    def _start(self, order: Order, in_place_of: Sweep | None = None) -> Sweep:
        sweep = Sweep(self._orders.problem, order, self._control)
        if order is self._orders.given:
            self._given = sweep
        if sweep.remaining < math.inf:
            self._field.enter(Entrant(sweep), in_place_of)
        return sweep
