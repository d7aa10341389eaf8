"""Which kernel runs next.

No kernel is best for every problem, and no cheap test tells which is. So several take part, and
the first to finish has the answer. A slice goes to the one that expects the least work. The others
keep a small share, in case that guess is wrong.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from ubongo._base.control import Control
from ubongo._exact.backends.protocol import Goal, Slice
from ubongo._exact.problem import ExactCover

from .entrants import Entrants
from .field import Entrant
from .scan import Scan
from .search import Search
from .sweep import Sweep
from .tables import Tables

SHORTEST_SLICE = 8_000
LONGEST_SLICE = 2_000_000
HOLDING_WORK = 120_000  # The first solutions wait about this long for a better kernel to list them.

_LEAST_SHARE = 64  # A kernel that is behind gets one part in this many...
_HUNTING_SHARE = 5  # ...or in this many, when one lucky find may end the search.
_UNPROVEN_SHARE = 3  # ...and the first kernel this, while a sweep leads with no merged states.


class Race:
    def __init__(self, problem: ExactCover, goal: Goal, control: Control) -> None:
        self._goal, self._control = goal, control
        self._entrants = Entrants(problem, goal, control)
        self._field = self._entrants.field
        self._first_find = math.inf  # The work at which there first was a solution.

    def slices(self) -> Iterator[Slice]:
        field, settled = self._field, False
        while True:
            search = (entrant := self._run_next()).search
            if (search.done or self._goal.is_met_by(search.total)) and self._answers(search):
                yield Slice(field.work, search.total, entrant.held)
                return
            if search.done or search.remaining == math.inf:
                field.running.remove(entrant)
            total, solutions = max(one.search.total for one in field.running), []
            if self._goal.listing and total and (lister := self._lister()):
                field.running, settled = [lister], True
                solutions, lister.held = lister.held, []
            self._control.check(field.leader.search.fraction)
            if not settled:
                self._entrants.invest()
            yield Slice(
                field.work,
                total,
                solutions,
                self._entrants.divisible_work(),
                is_last=False,
                may_recur=self._entrants.may_recur,
            )

    def tables(self) -> Tables | None:
        """Those of the scan, if one has been set up."""
        return next((scan.sharp_tables() for scan in self._field.of_kind(Scan)), None)

    def _answers(self, finished: Search) -> bool:
        """The sweep lists nothing, so it settles a listing only by counting no solution."""
        return not (self._goal.listing and finished.total and isinstance(finished, Sweep))

    def _run_next(self) -> Entrant:
        field = self._field
        hunting = self._goal.limit or (self._goal.listing and self._first_find == math.inf)
        entrant = min(field.running, key=lambda other: other.search.work)
        share = _HUNTING_SHARE if hunting else _LEAST_SHARE
        is_behind = entrant.search.work * share < field.work
        if not is_behind:
            entrant, first = field.leader, field.running[0]
            # Until states are seen to merge, a sweep's lead is only a hope.
            is_unproven = isinstance(entrant.search, Sweep) and not field.states_recur
            if is_behind := is_unproven and first.search.work * _UNPROVEN_SHARE < field.work:
                entrant = first
        search, before = entrant.search, entrant.search.work
        growth = 2 if isinstance(search, Sweep) else 4  # A better order may restart the sweep.
        budget = before // 2 if is_behind else growth * before
        found = search.run(min(max(budget, SHORTEST_SLICE), LONGEST_SLICE))
        entrant.held += found if entrant.numbers is None else map(entrant.numbers.take, found)
        field.work += search.work - before
        if search.total and not search.done:
            self._first_find = min(self._first_find, field.work)
        return entrant

    def _lister(self) -> Entrant | None:
        """The kernel to go on with alone, so that no solution comes twice; or None, to wait.

        It is the leader, once that has a solution and the scan has had a turn. After a while it is
        whichever has the most.
        """
        field = self._field
        field.running = field.trees
        waited = field.work - self._first_find - HOLDING_WORK
        if field.leader.held and (waited >= 0 or not self._entrants.scan_is_due):
            return field.leader
        if waited >= 3 * self._first_find:
            return max(field.running, key=lambda entrant: entrant.search.total)
        return None
