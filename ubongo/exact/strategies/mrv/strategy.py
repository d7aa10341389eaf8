"""The baseline of the compiled backends: branch on the item with the fewest options.

That rule is known as MRV, for "minimum remaining values". This file chooses one of its two kernels,
and corrects the kernel's guess at the work ahead, which tends to be too low.
"""

import math
from collections.abc import Iterator
from functools import cached_property

from ubongo.exact.portfolio.sampling import offer_sample, sample_effort
from ubongo.exact.portfolio.strategy import Setup, Strategy
from ubongo.exact.work import ENDLESS, Report

from .dense import Dense
from .dense_problem import suited
from .sparse import Sparse

# The search has made headway when it is this many times as deep as at its last headway. A stuck
# search also gains a level now and then, which should not count.
_HEADWAY_DEPTH = 1.1

# The pace is measured afresh each time that the work has grown by this factor. It is thus recent,
# and yet taken over a stretch as long as all before it.
_PACE_SPAN = 2


class Mrv(Strategy):
    """MRV takes any problem and needs little set-up, so it goes first. Most searches end in it."""

    name = "mrv"
    _is_handicapped = False  # Whether its guess has been raised to go by its rivals'.
    _headway_depth = 0
    _pace = 0.0  # The work that the whole tree would take, at the latest rate of progress.
    _paced_from = Report()  # The report from which the next pace will be measured.

    @cached_property
    def kernel(self) -> Dense | Sparse:
        """The kernel that suits the problem. It is made in the first turn."""
        arrays = suited(self.problem)
        if not arrays:
            return Sparse(
                self.problem, self.board.color_rows(self.problem), self.goal, self.control
            )
        dense = Dense(self.problem, arrays, self.goal, self.control)
        self.board.pruned_options = dense.useful
        return dense

    def setups(self) -> Iterator[Setup]:
        """MRV's own path tends to flatter it, so it goes by a rival's guess, and later by samples.

        When one solution is enough it takes no sample: a small sample of a deep tree dies out,
        and would make the tree seem small.
        """
        if not self._is_handicapped and self.board.rivals_remaining < ENDLESS:
            yield Setup("a cautious guess", 0, self._take_handicap)
        elif self.goal.limit != 1:
            yield from offer_sample(self, self.kernel, sample_effort(self.board, self.tuning))

    def due(self) -> float:
        """While MRV leads it is owed nothing, but has what the others leave."""
        return math.inf if self.board.baseline_leads else super().due()

    def run(self, work: int) -> Report:
        kernel = self.kernel
        report = kernel.run(work)
        if kernel.depth > _HEADWAY_DEPTH * self._headway_depth:
            self._headway_depth = kernel.depth
            self.board.headway = kernel.work
        if self.goal.limit == 1:
            return self._at_recent_pace(report)
        return report

    def _at_recent_pace(self, report: Report) -> Report:
        """The report, expecting at least what the rest of the tree takes at the recent pace.

        Without this, the first quick gains of a search that is now stuck make its end seem near.
        """
        earlier = self._paced_from
        if report.work > _PACE_SPAN * earlier.work:
            progress = max(report.fraction - earlier.fraction, 1 / ENDLESS)
            self._pace = (report.work - earlier.work) / progress
            self._paced_from = report
        remaining = min((1 - report.fraction) * self._pace, ENDLESS)
        return report._replace(remaining=max(report.remaining, remaining))

    def _take_handicap(self) -> float:
        """Expect several times the work of the best rival. Return the work of that, which is 0."""
        cautious = self.tuning.mrv_handicap * self.board.rivals_remaining
        self.kernel.expect(max(cautious, self.kernel.remaining))
        self.report = self.kernel.report()
        self._is_handicapped = True
        return 0
