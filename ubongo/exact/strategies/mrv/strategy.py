"""Branch on the item with the fewest options (MRV)."""

import math
from collections.abc import Iterator
from functools import cached_property, partial

from ubongo.base.arrays import Ints
from ubongo.exact.jit.resumable import Search
from ubongo.exact.portfolio.strategy import Setup, Standing, Strategy
from ubongo.exact.problem.derived import allowed_options
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import ENDLESS, Report

from .dense import Dense
from .dense_problem import suited
from .sparse import Sparse


class Mrv(Strategy):
    """It takes any problem and needs little set-up, so it goes first. Most searches end here."""

    name = "mrv"
    headway = 0.0  # Its work when it last got a tenth deeper.
    _has_looked_around, _deepest = False, 0
    _earlier, _pace = Report(), 0.0  # The work of a whole search, as it has gone since then.

    @cached_property
    def kernel(self) -> Dense | Sparse:
        if arrays := suited(self.problem):
            return Dense(self.problem, arrays, self.goal, self.control)
        return Sparse(self.problem, self.goal, self.control)

    def setups(self, now: Standing) -> Iterator[Setup]:
        """Its own path tends to flatter it, so at first it goes by the others' samples."""
        others = (one.report.remaining for one in now.strategies if one.lists and one is not self)
        least = min(others, default=math.inf)
        if not self._has_looked_around and least < ENDLESS:
            yield Setup("a cautious guess", 0, partial(self._doubt, least))
        elif self.goal.limit != 1:  # A small sample of a deep tree dies out, and misleads a hunt.
            yield from samples(self, self.kernel, now)

    def run(self, work: int) -> Report:
        report = self.kernel.run(work)
        if self.kernel.depth > 1.1 * self._deepest:
            self.headway, self._deepest = self.kernel.work, self.kernel.depth
        return self._paced(report) if self.goal.limit == 1 else report

    def _paced(self, report: Report) -> Report:
        """A hunt takes no sample. If it is stuck, its first quick gains make the end seem near."""
        if report.work > 2 * self._earlier.work:
            gain = max(report.fraction - self._earlier.fraction, 1 / ENDLESS)
            self._earlier, self._pace = report, (report.work - self._earlier.work) / gain
        left = min((1 - report.fraction) * self._pace, ENDLESS)
        return report._replace(remaining=max(report.remaining, left))

    def _doubt(self, others: float) -> float:
        self.kernel.expect(max(self.tuning.doubt * others, self.kernel.remaining))
        self.report, self._has_looked_around = self.kernel.report(), True
        return 0


def useful_options(problem: ExactCover, now: Standing) -> Ints:
    """Those that are allowed, less any that `dense` has found to be in no solution."""
    kernel = (mrv := now.find(Mrv)) and mrv.kernel
    return kernel.useful if isinstance(kernel, Dense) else allowed_options(problem)


def samples(owner: Strategy, kernel: Search, now: Standing) -> Iterator[Setup]:
    """Two that seem level would take turns to lead, so their samples grow with the stake."""
    tuning = owner.tuning
    effort = min(now.stake * tuning.sample_share, tuning.longest_turn)

    def take() -> float:
        work, owner.report = kernel.estimate(effort), kernel.report()
        return work

    if now.leader.lists and not now.merging and effort > tuning.growth * kernel.effort:
        yield Setup("a sample of its tree", tuning.sample_price, take)
