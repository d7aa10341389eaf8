"""When the wide kernel is set up. It is MRV in batches, which is faster in a bushy tree."""

import math
from collections.abc import Iterator
from functools import partial

from ubongo.exact.portfolio.strategy import Setup, Strategy
from ubongo.exact.problem.exact_cover import has_free_options
from ubongo.exact.work import Report

from . import tables as wide_tables
from .kernel import MOST_STACK_WORDS, Wide

# `work_of` is a guess at the whole set-up. This share of it is charged for the tables, since the
# first sample counts its own work; and a smaller share if they turn out not to fit.
_TABLES_SHARE = 1 / 2
_MISFIT_SHARE = 1 / 4


class Widening(Strategy):
    """The wide search tries its set-up once. If its tables do not fit, it never has a turn."""

    name = "wide"
    _has_tried = False

    def applies(self) -> bool:
        """Batches speed up the whole tree, but do not reach a first solution any sooner."""
        return not has_free_options(self.problem) and self.goal.limit != 1

    def setups(self) -> Iterator[Setup]:
        """Offer the tables, if the wide search could overtake the leader and pay for them."""
        board = self.board
        if self._has_tried or not board.tree_size_decides:
            return
        setup_work = wide_tables.work_of(self.problem)
        price = self.tuning.setup_markup * setup_work
        hoped_remaining = board.baseline_remaining / self.tuning.wide_gain
        if max(price, hoped_remaining) >= board.tree_remaining:
            return
        if not board.baseline_leads:  # That hope is then trusted only once MRV has taken a sample.
            price = max(price, self.tuning.sample_price)
        yield Setup("its tables", price, partial(self._start, setup_work))

    def run(self, work: int) -> Report:
        return self._kernel.run(work)

    def _start(self, setup_work: float) -> float:
        """Build the tables and take a first sample. Return the work."""
        self._has_tried = True
        options = self.board.useful_options(self.problem)
        tables = wide_tables.build(self.problem, options, self.control)
        if not tables or math.prod(Wide.stack_shape(tables, self.goal)) > MOST_STACK_WORDS:
            return _MISFIT_SHARE * setup_work
        self._kernel = Wide(tables, self.goal, self.control)
        sample_work = self._kernel.estimate(0)  # Its sample has one size, whatever the effort.
        self.report = self._kernel.report()
        return _TABLES_SHARE * setup_work + sample_work
