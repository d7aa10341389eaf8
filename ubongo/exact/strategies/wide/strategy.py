"""MRV's search again, in batches. That is several times as fast, if the tree is bushy."""

import math
from collections.abc import Iterator
from functools import partial

from ubongo.exact.portfolio.strategy import Setup, Standing, Strategy
from ubongo.exact.problem.exact_cover import has_free_options
from ubongo.exact.strategies.mrv.strategy import Mrv, useful_options
from ubongo.exact.work import Report

from . import tables as wide_tables
from .kernel import MOST_WORDS, Wide


class Widening(Strategy):
    name = "wide"
    _has_tried = False

    def applies(self) -> bool:
        return not has_free_options(self.problem) and self.goal.limit != 1

    def setups(self, now: Standing) -> Iterator[Setup]:
        """If another leads, it waits for a sample of the tree to say that it could overtake."""
        tuning, mrv = self.tuning, now.find(Mrv)
        if self._has_tried or now.merging or not (mrv and now.leader.lists):
            return
        price = tuning.setup_markup * (work := wide_tables.work_of(self.problem))
        if max(price, mrv.report.remaining / tuning.wide_gain) < now.tree:
            price = max(price, 0 if now.leader is mrv else tuning.sample_price)
            yield Setup("its tables", price, partial(self._start, now, work))

    def run(self, work: int) -> Report:
        return self._kernel.run(work)

    def _start(self, now: Standing, work: float) -> float:
        self._has_tried, options = True, useful_options(self.problem, now)
        tables = wide_tables.build(self.problem, options, self.control)
        if not tables or math.prod(Wide.stack_shape(tables, self.goal)) > MOST_WORDS:
            return work / 4
        self._kernel = Wide(tables, self.goal, self.control)
        work = work / 2 + self._kernel.estimate(0)
        self.report = self._kernel.report()
        return work
