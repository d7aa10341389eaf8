"""The hunt for one solution, by a search that learns from its dead ends and restarts."""

import math
from functools import cached_property

import numpy as np

from ubongo.exact.portfolio.strategy import Standing, Strategy
from ubongo.exact.strategies.mrv.strategy import Mrv
from ubongo.exact.work import Report

from .kernel import CdclSearch


class Hunting(Strategy):
    """In a large problem an early mistake may show only when it is too late to back up to it.

    This cannot tell how far it has to go, so it never leads. It has its larger share where the
    leader is the plain search of the same tree, and that is hopeless.
    """

    name = "learning"

    @cached_property
    def kernel(self) -> CdclSearch:
        # A deep search meets many dead ends that it can mend, and takes long to begin again.
        unit = self.tuning.restart_unit * (1 + np.count_nonzero(self.problem.low) / 1000)
        return CdclSearch(self.problem, math.ceil(unit), self.control)

    def applies(self) -> bool:
        return self.goal.limit == 1

    def due(self, now: Standing) -> float:
        tuning, mrv = self.tuning, now.find(Mrv)
        is_hopeless = now.leader.report.remaining > tuning.hopeless * now.searched
        share = (
            (tuning.learning_share if now.leader is mrv else tuning.scan_share)
            if is_hopeless
            else now.share
        )
        price = tuning.learning_price * (1 + len(self.problem.entries) / 100_000)
        if not self.report.work:  # It waits while the plain search is getting on.
            self._start = price + (1.2 * mrv.headway if mrv else 0)
            return self._start
        return self._start + self.kernel.work / share

    def run(self, work: int) -> Report:
        return self.kernel.run(work)
