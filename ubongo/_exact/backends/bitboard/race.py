"""Which kernel runs next.

No kernel is best for every problem, and no cheap test tells which is. So several take part, and
the first to finish has the answer. Two rules settle everything:

- Set-up is paid for only once the search has proved worth it. The kernel with the least set-up
  starts, and most problems end there. Each further step has a price, in work, and is taken when as
  much has been spent on searching, or far more is expected.
- A slice goes to the kernel that expects the least work. The others keep a small share, in case
  that guess is wrong.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ubongo._base.arrays import Ints, Rows
from ubongo._base.control import Control
from ubongo._exact.backends.protocol import Goal, Slice
from ubongo._exact.problem import ExactCover, with_options

from . import dense, tables
from .order import Orders
from .scan import Scan
from .search import Search
from .sparse import Sparse
from .sweep import Sweep, expected_work

ORDER_PRICE = 120_000  # Some times the cost of ordering, which may well be of no use.
ORDER_PRICE_OF_AN_ENTRY = 4
SWEEP_PRICE = 4_000_000  # Of trying the sweep although there is no sign that states recur.
MEMO_PATIENCE = 300_000
SHORTEST_SLICE = 8_000
LONGEST_SLICE = 2_000_000

_LEAST_SHARE = 64  # A kernel that is behind gets one part in this many...
_HUNTING_SHARE = 6  # ...or in this many, when one lucky find may end the search.
_TRUST = 24  # Expected work counts as work done, at one part in this many.
_ORDER_SHARE = 48  # Looking for a better order gets one part in this many of the expected work.
_LEAST_SAMPLE = 32  # nodes at each depth
_BETTER = 1.0  # An order is worth a fresh start if it has this many bits less of spread.


@dataclass
class _Entrant:
    search: Search
    numbers: Ints | None = None  # Of its options in the whole problem, if some were pruned.
    held: list[Rows] = field(default_factory=list)  # Solutions that wait until it is the only one.


class _Pruned(NamedTuple):
    """What the scan and the sweep work on."""

    problem: ExactCover
    orders: Orders


class Race:
    def __init__(self, problem: ExactCover, goal: Goal, control: Control) -> None:
        self._problem, self._goal, self._control = problem, goal, control
        kernel = dense.Dense if dense.suits(problem) else Sparse
        self._fewest = kernel(problem, goal.listing, control)
        self._entrants = [_Entrant(self._fewest)]
        self._work = 0
        self._first_find = math.inf  # The work at which there first was a solution.
        self._settled = False  # On one kernel, for good.
        self._pruned: _Pruned | None = None
        self._next_order = ORDER_PRICE + ORDER_PRICE_OF_AN_ENTRY * len(problem.entries)
        self._spread = math.inf  # Of the order in use.
        self._waiting: set[type[Search]] = {Scan, Sweep}  # They have not yet had that order.

    def slices(self) -> Iterator[Slice]:
        while True:
            entrant = self._run_next()
            search = entrant.search
            if (search.done or self._goal.is_met_by(search.total)) and self._answers(search):
                yield Slice(self._work, search.total, entrant.held)
                return
            if search.done or search.remaining == math.inf:
                self._entrants.remove(entrant)
            total = max(one.search.total for one in self._entrants)
            if self._goal.listing and total:
                self._choose_lister()
            leader, solutions = self._leader(), []
            if self._settled:
                solutions, leader.held = leader.held, []
            self._control.check(leader.search.fraction)
            yield Slice(self._work, total, solutions, self._divisible(), is_last=False)
            if not self._settled:
                self._invest()

    def _answers(self, finished: Search) -> bool:
        """The sweep lists nothing, so it settles a listing only by counting no solution."""
        return not (self._goal.listing and finished.total and isinstance(finished, Sweep))

    def _leader(self) -> _Entrant:
        return min(self._entrants, key=lambda entrant: entrant.search.remaining)

    def _divisible(self) -> float:
        """The leader's guess, once the scan has had a turn; but parts could not share a memo."""
        if self._pruned is None or (Scan in self._waiting and not self._settled):
            return 0.0
        if self._work < MEMO_PATIENCE and not self._pruned.orders.has_hubs:
            return 0.0  # With no single tiles to tell states apart, they may yet prove to recur.
        remembers = any(entrant.search.remembers for entrant in self._entrants)
        return 0.0 if remembers else self._leader().search.remaining

    def _run_next(self) -> _Entrant:
        hunting = self._goal.limit or (self._goal.listing and self._first_find == math.inf)
        share = _HUNTING_SHARE if hunting else _LEAST_SHARE
        entrant = min(self._entrants, key=lambda other: other.search.work)
        is_behind = entrant.search.work * share < self._work
        entrant = entrant if is_behind else self._leader()
        search, before = entrant.search, entrant.search.work
        budget = before // 2 if is_behind else 2 * before
        found = search.run(min(max(budget, SHORTEST_SLICE), LONGEST_SLICE))
        entrant.held += found if entrant.numbers is None else map(entrant.numbers.take, found)
        self._work += search.work - before
        if search.total and not search.done:
            self._first_find = min(self._first_find, self._work)
        return entrant

    def _choose_lister(self) -> None:
        """Settle soon on one kernel, so that no solution comes twice; if possible, on the best."""
        self._entrants = [one for one in self._entrants if not isinstance(one.search, Sweep)]
        leader = self._leader()
        if self._work > 4 * self._first_find + ORDER_PRICE and not leader.held:
            leader = max(self._entrants, key=lambda entrant: entrant.search.total)
        elif not leader.held or (
            Scan in self._waiting and self._work < self._first_find + ORDER_PRICE
        ):
            return
        self._entrants, self._settled = [leader], True

    def _invest(self) -> None:
        """Take the next step of set-up, if the search has earned it."""
        # On a large problem a wild first guess must not buy what costs more than all so far.
        guess = min(self._fewest.remaining, _TRUST * self._work) if self._pruned is None else 0
        if self._work + guess >= self._next_order:
            self._reorder()
        if self._pruned is None:
            return
        problem, orders = self._pruned
        # Where the scan is at work, its memo tells for nothing whether states recur.
        recur = any(one.search.remembers for one in self._entrants)
        if Sweep in self._waiting and (
            recur or self._earned(min(SWEEP_PRICE, expected_work(orders)))
        ):
            self._waiting.remove(Sweep)
            self._entrants.append(_Entrant(Sweep(problem, orders, self._control)))
        if Scan in self._waiting and self._earned(tables.price(orders.best)):
            self._waiting.remove(Scan)
            if built := tables.build(problem, orders.best, self._control):
                scan = Scan(built, problem.n_options, self._goal.listing, self._control)
                self._entrants.append(_Entrant(scan, self._fewest.useful))

    def _earned(self, price: float) -> bool:
        return self._work + self._leader().search.remaining / _TRUST >= price

    def _reorder(self) -> None:
        """Look for a better order, and start the scan and the sweep again if there is one."""
        if self._pruned is None:
            problem = with_options(self._problem, self._fewest.useful)
            self._pruned = _Pruned(problem, Orders(problem, self._control))
        problem, orders = self._pruned
        self._fewest.estimate(problem, min(_LEAST_SAMPLE + self._work // 50_000, 8 * _LEAST_SAMPLE))
        expected = min(self._leader().search.remaining, _TRUST * self._work)
        orders.improve(int(expected + self._work) // _ORDER_SHARE - orders.work)
        if orders.spread < self._spread - _BETTER:
            self._spread, self._waiting = orders.spread, {Scan, Sweep}
            del self._entrants[1:]
        self._next_order = 4 * (self._work + ORDER_PRICE)
