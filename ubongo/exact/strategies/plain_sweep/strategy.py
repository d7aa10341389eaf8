"""When the plain sweep gets its turns, beside Algorithm X."""

import math
from functools import cached_property

from ubongo.exact.portfolio.strategy import Strategy
from ubongo.exact.problem.exact_cover import has_free_options
from ubongo.exact.work import Report

from .sweep import PlainSweep, TooWide

# Plain Python's guesses are rough, and either strategy may be a thousand times the faster. So the
# sweep has half of the work even when it does not lead.
_SHARE = 1 / 2
# Setting the sweep up takes about this much work for each entry of the problem.
_SETUP_WORK_PER_ENTRY = 40
# States are said to merge once each stands for this many partial solutions, on average.
_PATHS_OF_A_MERGED_STATE = 1.5


class PlainSweeping(Strategy):
    name = "plain sweep"
    lists = False

    @cached_property
    def _sweep(self) -> PlainSweep:
        return PlainSweep(self.problem, self.control)

    @property
    def _setup_work(self) -> int:
        return _SETUP_WORK_PER_ENTRY * len(self.problem.entries)

    def applies(self) -> bool:
        return not (self.goal.listing or has_free_options(self.problem))

    def due(self) -> float:
        if not self.report.work:
            return self._setup_work
        return self.due_at_share(_SHARE)

    def run(self, work: int) -> Report:
        sweep = self._sweep
        end = sweep.work + work
        work_of_a_level = 0
        try:
            while sweep.work < end and not sweep.is_done:
                before = sweep.work
                sweep.step()
                work_of_a_level = sweep.work - before
        except TooWide:
            return Report(self._setup_work + sweep.work, remaining=math.inf)
        spent = self._setup_work + sweep.work
        if sweep.is_done:
            return Report(spent, total=sweep.n_paths, done=True)
        # A count is never split once its states merge, so that news waits until the search has had
        # time to be split by its symmetry.
        has_had_its_trial = sweep.work > self.tuning.memo_trial * _SHARE / 2
        return Report(
            spent,
            remaining=work_of_a_level * (len(sweep.groups) - sweep.depth),
            fraction=sweep.depth / len(sweep.groups),
            merging=has_had_its_trial and sweep.n_paths > _PATHS_OF_A_MERGED_STATE * sweep.n_states,
        )
