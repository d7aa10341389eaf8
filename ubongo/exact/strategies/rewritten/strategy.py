"""A count with multiplicities, rewritten so that the kernels in which states merge can take it.

The scan and the sweep need every option to hold an exactly-once item. Rewriting gives each one such
an item, at the price of more options, which only merging states can make up for.
"""

from collections.abc import Generator
from contextlib import closing

from ubongo.exact.portfolio.roster import Lineup
from ubongo.exact.portfolio.scheduler import schedule
from ubongo.exact.portfolio.strategy import Strategy
from ubongo.exact.portfolio.trace import DETAIL, Trace
from ubongo.exact.problem.exact_cover import has_free_options
from ubongo.exact.problem.rewriting import SWEPT_FEATURES, rewritten
from ubongo.exact.work import ENDLESS, Report

# The work that is charged for rewriting, for each entry of the problem.
_REWRITING_WORK_PER_ENTRY = 100


class Rewritten(Strategy):
    """Runs a portfolio of its own on the rewritten problem. Each turn of that is a turn of this."""

    name = "rewritten"
    lists = False

    def applies(self) -> bool:
        return has_free_options(self.problem) and not self.goal.listing

    def due(self) -> float:
        """The first turn waits until the strategy's share would pay for setting it up."""
        if self.report.work:
            return self.report.work / self.tuning.rewrite_share
        return (self.tuning.job_price + self._rewriting_work()) / self.tuning.rewrite_share

    def steps(self) -> Generator[Report, None, None]:
        problem = rewritten(self.problem, SWEPT_FEATURES, self.control).problem
        trace = Trace(self.control, DETAIL)
        trace.spent = self._rewriting_work()
        reports = schedule(Lineup("rewritten"), problem, self.goal, self.tuning, trace)
        with closing(reports):
            for report in reports:
                yield report._replace(remaining=_work_expected(report))

    def _rewriting_work(self) -> int:
        return _REWRITING_WORK_PER_ENTRY * len(self.problem.entries)


def _work_expected(report: Report) -> float:
    """What to expect of the inner portfolio, whose own guess is the size of its tree.

    Unless states merge, it should never lead. If they do, the size of the tree says little, so it
    is taken to be at least half done.
    """
    if not report.merging:
        return ENDLESS
    return min(report.remaining, report.work)
