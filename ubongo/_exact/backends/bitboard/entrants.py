"""When another kernel, or a better order for one, is worth setting up.

The one with the least set-up starts, and most problems end there. Each further step has a price, in
work. It is taken when as much has been spent on searching, or far more is expected, so set-up never
costs much beside the search that it serves.
"""

from __future__ import annotations

from ubongo._base.control import Control
from ubongo._exact.backends.protocol import ENDLESS, Goal
from ubongo._exact.derived import loosened, with_options
from ubongo._exact.problem import ExactCover, extras_of

from . import dense
from .field import TRUST, Field
from .order import Orders
from .ordered import Scans, Sweeps
from .scan import Scan
from .sparse import Sparse
from .sweep import Sweep

ORDER_PRICE = 90_000  # Some times the cost of ordering, which may well be of no use.
ORDER_PRICE_OF_AN_ENTRY = 4
ESTIMATE_PRICE = 250_000  # Of a sample, to see whether the first kernel beats the scan after all.
MEMO_PATIENCE = 45_000  # The work that it may take for a sign that states recur...
MEMO_TRIAL = 2_000_000  # ...and that it takes in the slowest cases.

_ENTRIES_FOR_AN_ITEM = 90  # An item costs as much to order as this many entries.
_SWEEP_PATIENCE = 125_000  # The same as `MEMO_PATIENCE`, for a sweep that leads on a wide order.
_USUAL_LEAD = 3  # of the scan over the first kernel, until a sample says otherwise
_MOST_EFFORT = 2_000_000  # of a sample


class Entrants:
    """Adds to a field as the search earns it."""

    def __init__(self, problem: ExactCover, goal: Goal, control: Control) -> None:
        self._problem, self._control = problem, control
        self._is_alone = extras_of(problem) is not None  # Only `Sparse` takes such a problem.
        kernel = Sparse if self._is_alone or not dense.suits(problem) else dense.Dense
        self._fewest = kernel(problem, goal.listing, control)
        self.field = Field(self._fewest, goal)
        size = len(problem.entries) + _ENTRIES_FOR_AN_ITEM * problem.n_items
        self._next_order = ORDER_PRICE + ORDER_PRICE_OF_AN_ENTRY * size
        self._orders: Orders | None = None
        self._estimate_is_due = True

    @property
    def scan_is_due(self) -> bool:
        return self._scans.is_due if self._orders else not self._is_alone

    @property
    def may_recur(self) -> bool:
        """Whether a sign that states recur may be coming late, as it does for long tiles."""
        return bool(self._orders and not self._orders.has_hubs) and self.field.work < MEMO_TRIAL

    def divisible_work(self) -> float:
        """The work that is left, if that is a fair guess and parts would not miss a shared memo."""
        field, orders = self.field, self._orders
        if self._is_alone:
            return field.left_in_a_tree if field.work >= MEMO_PATIENCE else 0.0
        if not orders or self.scan_is_due or field.states_recur:
            return 0.0
        # With no single tiles to tell states apart, they are likely to recur.
        patience: float = 0 if orders.has_hubs else MEMO_PATIENCE
        if isinstance(field.leader.search, Sweep):
            patience = ENDLESS if field.is_narrow(orders.for_sweep) else _SWEEP_PATIENCE
        return field.left_in_a_tree if field.work >= patience else 0.0

    def invest(self) -> None:
        """Take the steps of set-up that the search has earned."""
        field = self.field
        if not self._is_alone and self._order_is_due():
            self._reorder(self._orders or self._first_orders())
        if not self._orders:
            return
        self._sweeps.invest(self.scan_is_due)
        if any(not sweep.work and field.is_narrow(sweep.order) for sweep in field.of_kind(Sweep)):
            return  # Its first slice may well show that nothing else is needed.
        had_a_scan = bool(field.of_kind(Scan))
        self._scans.invest()
        if not had_a_scan and (scans := field.of_kind(Scan)):
            self._fewest.expect(max(_USUAL_LEAD * scans[0].remaining, self._fewest.remaining))
        if self._estimate_is_due and field.has_earned(ESTIMATE_PRICE):
            self._estimate(self._orders)

    def _estimate(self, orders: Orders) -> None:
        """Two kernels that seem level would take turns to lead, so samples grow with the stake."""
        field, self._estimate_is_due = self.field, False
        effort = int(min(field.work / 2, field.leader.search.remaining / 200, _MOST_EFFORT))
        self._fewest.estimate(orders.problem, effort)
        for scan in () if field.states_recur else field.of_kind(Scan):
            scan.estimate(effort)

    def _order_is_due(self) -> bool:
        work = self.field.work
        if not self._orders:  # The first guess is wild, so it counts only for so much.
            return work + min(self._fewest.remaining, TRUST * work) >= self._next_order
        # Near the end a fresh start would be too late, unless the end has long seemed near.
        far_to_go = self.field.leader.search.remaining >= 2 * work
        return work >= self._next_order * (1 if far_to_go else 8)

    def _first_orders(self) -> Orders:
        useful, control = self._fewest.useful, self._control
        self._orders = orders = Orders(loosened(with_options(self._problem, useful)), control)
        self._scans = Scans(self.field, orders, useful, control)
        self._sweeps = Sweeps(self.field, orders, control)
        return orders

    def _reorder(self, orders: Orders) -> None:
        field, goal = self.field, self.field.goal
        # With hubs few states merge, and only a full count gains much when they do.
        may_merge = not (orders.has_hubs or goal.listing or goal.limit)
        merging = may_merge and (field.is_narrow(orders.for_sweep) or field.states_recur)
        at_stake = min(field.left_in_a_tree, TRUST * field.work * (4 if may_merge else 1))
        if (leader := field.leader.search).remembers:
            at_stake = min(at_stake, 4 * leader.remaining)
        orders.improve(field.work, at_stake, merging)
        self._estimate_is_due = True
        self._next_order = 4 * field.work + ORDER_PRICE * (16 if orders.has_hubs else 1)
