"""A count with multiplicities, rewritten so that the kernels in which states merge can take it."""

from collections.abc import Generator
from contextlib import closing

from ubongo.exact.portfolio.scheduler import schedule
from ubongo.exact.portfolio.strategy import Standing, Strategy
from ubongo.exact.portfolio.trace import DETAIL, Trace
from ubongo.exact.problem.exact_cover import has_free_options
from ubongo.exact.problem.rewriting import SWEPT_FEATURES, rewritten
from ubongo.exact.strategies.frontier.strategy import Sweeping, SweepingAsGiven
from ubongo.exact.strategies.mrv.strategy import Mrv
from ubongo.exact.strategies.ordering.strategy import Ordering
from ubongo.exact.strategies.scan.strategy import Scanning
from ubongo.exact.work import ENDLESS, Report

KERNELS = (Mrv, Ordering, Sweeping, SweepingAsGiven, Scanning)


class Rewritten(Strategy):
    name, lists = "rewritten", False

    def applies(self) -> bool:
        return has_free_options(self.problem) and not self.goal.listing

    def due(self, now: Standing) -> float:
        self._setup_work = 100 * len(self.problem.entries)
        work = self.report.work or self.tuning.job_price + self._setup_work
        return work / self.tuning.rewrite_share

    def steps(self) -> Generator[Report, None, None]:
        """It is a portfolio of its own. Only merging can make up for its having more options."""
        problem = rewritten(self.problem, SWEPT_FEATURES, self.control).problem
        trace = Trace(self.control, DETAIL)
        trace.spent = self._setup_work
        with closing(schedule(KERNELS, problem, self.goal, self.tuning, trace)) as reports:
            for one in reports:  # Where states merge, the size of the tree says little.
                left = min(one.remaining, one.work) if one.merging else ENDLESS
                yield one._replace(remaining=left)
