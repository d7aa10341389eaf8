"""An aid: short, fresh searches for one solution, each with the options in another order.

In a large puzzle an early mistake may show only hundreds of tiles later, too late to back up to it.
Yet a good share of all searches make none.
"""

from __future__ import annotations

from ubongo._base.arrays import scrambled
from ubongo._base.control import Control
from ubongo._exact.aids import Aid, Outcome
from ubongo._exact.backends.protocol import Unsettled
from ubongo._exact.derived import reordered
from ubongo._exact.problem import ExactCover

from .race import LONGEST_SLICE
from .sparse import Sparse

_WORK_FOR_AN_ENTRY = 2  # About twice that of a search which never has to back up.
_MOST_SEARCHES = 16  # in one attempt


def _search_afresh(problem: ExactCover, budget: float, control: Control) -> Outcome:
    each = max(_WORK_FOR_AN_ENTRY * len(problem.entries), int(budget) // (2 * _MOST_SEARCHES), 1)
    for luck in range(int(budget) // 2, 0, -each):
        order = scrambled(problem.n_options, luck).argsort(kind="stable")
        control.check()
        search = Sparse(reordered(problem, order), True, control)
        while search.work < each:
            control.check()
            for rows in search.run(min(each // 4 + 1, LONGEST_SLICE)):
                solution: list[int] = order[rows[0]].tolist()
                return solution
            if search.done:
                return None
    return Unsettled.OUT_OF_BUDGET


RESTARTS = Aid(_search_afresh, 1_000_000, 6, finds=True)
