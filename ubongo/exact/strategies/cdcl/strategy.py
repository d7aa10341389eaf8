"""When conflict-driven clause learning (CDCL) gets work, in a search for one solution."""

from functools import cached_property

import numpy as np

from ubongo.exact.portfolio.strategy import Strategy
from ubongo.exact.work import Report

from .epochs import CdclSearch

# A deep search meets many dead ends that it can mend, and takes long to begin again. So the time
# between restarts grows by `Tuning.restart_unit` for every so many items that must be covered.
_ITEMS_PER_RESTART_UNIT = 1_000

# The kernel's set-up grows with the problem. So the wait for its first turn grows by
# `Tuning.cdcl_price` for every so many entries.
_ENTRIES_PER_PRICE = 100_000

# A plain search that is still getting deeper may be about to succeed. So CDCL also waits for this
# many times the work at which that last made headway.
_HEADWAY_MARGIN = 1.2

# A clause that names all the decisions before its conflict says only what backtracking knows, and
# MRV's steps are far cheaper. So CDCL earns its whole share by leaving out this many, as a rule.
_BYSTANDERS_FOR_ALL = 3


class Cdcl(Strategy):
    """A search that learns a clause from each dead end, and restarts.

    It helps in a large problem, where an early mistake may show only when it is too late to back
    up to it. It cannot tell how far it has to go, so it never leads, and lives on its share.
    """

    name = "cdcl"
    _started_at = 0.0  # When its first turn was due. Its share is of the work since then.

    @cached_property
    def kernel(self) -> CdclSearch:
        needed_items = np.count_nonzero(self.problem.low)
        restart_unit = self.tuning.restart_unit * (1 + needed_items / _ITEMS_PER_RESTART_UNIT)
        colors = self.board.color_rows(self.problem)
        return CdclSearch(self.problem, colors, restart_unit, self.control)

    def applies(self) -> bool:
        return self.goal.limit == 1

    def due(self) -> float:
        if not self.report.work:
            return self._first_due()
        return self._started_at + self.kernel.work / self._share()

    def run(self, work: int) -> Report:
        if not self.report.work:
            self._started_at = self._first_due()
        return self.kernel.run(work)

    def _first_due(self) -> float:
        price = self.tuning.cdcl_price * (1 + len(self.problem.entries) / _ENTRIES_PER_PRICE)
        return price + _HEADWAY_MARGIN * self.board.headway

    def _share(self) -> float:
        """The share of the work that CDCL gets, which is larger while it is within its advance."""
        board = self.board
        if self.kernel.work > self.tuning.cdcl_advance * board.leader_report.remaining:
            return board.share
        least = self.tuning.least_cdcl_share
        if not board.baseline_leads:
            return least
        earned = min(self.kernel.bystanders / _BYSTANDERS_FOR_ALL, 1)
        return max(earned * self.tuning.cdcl_share, least)
