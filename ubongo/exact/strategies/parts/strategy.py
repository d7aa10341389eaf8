"""A count of a problem that falls into parts: each has a portfolio of its own, one after another.

A tree would search each part again for every solution of the others. A sweep would not, but it
needs each part to be narrow.
"""

from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import portion
from ubongo.exact.portfolio.roster import Lineup
from ubongo.exact.portfolio.scheduler import schedule
from ubongo.exact.portfolio.strategy import Setup, Strategy
from ubongo.exact.portfolio.trace import DETAIL, Trace
from ubongo.exact.problem.derived import with_options
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import ENDLESS, Goal, Report, limit_at_weight

from .separating import options_by_part, part_with

# This is the work of looking for parts: a fixed amount, and an amount for each entry.
_LOOKING_WORK = 10_000
_LOOKING_WORK_PER_ENTRY = 4
_RARITY = 20  # Few problems have parts, so the look costs so many times more than other set-ups.
_WORK_OF_A_PART = 15_000  # This is for making its problem and its portfolio.

# The other strategies' guesses flatter them where there are parts, so this one gets a larger share.
_SHARE = 1 / 8
# A sweep of the whole may do as well as the parts' own. So this strategy's guess is multiplied by
# so much, lest the two take turns to lead.
_HANDICAP = 3
# States are said to merge, so that the search is not split for workers, once the parts that are
# done have so many solutions. With fewer, workers may gain more than this strategy does.
_MERGING_PRODUCT = 64


class Parts(Strategy):
    name = "parts"
    lists = False
    lineup = Lineup("bitboard")  # The strategies that count each part.
    _parts: list[Ints] | None = None  # The options of each, once they have been looked for.
    _useful: ExactCover  # The problem with only its useful options, as `_parts` numbers them.

    def applies(self) -> bool:
        return not self.goal.listing

    def setups(self) -> Iterator[Setup]:
        if self._parts is None:
            work = _LOOKING_WORK + _LOOKING_WORK_PER_ENTRY * len(self.problem.entries)
            price = _RARITY * self.tuning.setup_markup * work
            yield Setup("a look for separate parts", price, partial(self._look, work))

    def _look(self, work: float) -> float:
        """Find the parts, and expect turns if there are several. Return the work."""
        useful = with_options(self.problem, self.board.useful_options(self.problem))
        self._useful = useful
        self._parts = options_by_part(useful, self.control)
        if len(self._parts) > 1:
            self.report = Report(remaining=ENDLESS)
        return work

    def due(self) -> float:
        return self.due_at_share(max(self.board.share, _SHARE))

    def run(self, work: int) -> Report:
        with portion(0, 0, self.control):  # A part's progress is not that of the whole.
            return super().run(work)

    def steps(self) -> Generator[Report, None, None]:
        assert self._parts
        useful = self._useful
        trace = Trace(self.control, DETAIL)
        kinds = [kind for kind in self.lineup if not issubclass(kind, Parts)]
        # An item that no option holds is in no part.
        is_held = np.bincount(useful.entries, minlength=useful.n_items) > 0
        product = 0 if useful.low[~is_held].any() else 1

        for n_done, options in enumerate(self._parts):
            n_left = len(self._parts) - n_done
            trace.spent += _WORK_OF_A_PART
            if not product:
                break
            if n_left == 1 and product == 1:  # The last part is all that the others search.
                yield Report(trace.spent)
            goal = Goal(listing=False, limit=limit_at_weight(self.goal.limit, product))
            reports = schedule(kinds, part_with(useful, options), goal, self.tuning, trace)
            with closing(reports):
                for report in reports:
                    ahead = 0 if report.done else min(report.leader_remaining, ENDLESS)
                    # No later part has fewer options, so each is taken to need as much as this one.
                    ahead += (n_left - 1) * (ahead + trace.spent / (n_done + 1))
                    remaining = min(_HANDICAP * ahead, ENDLESS)
                    is_merging = product >= _MERGING_PRODUCT
                    yield Report(trace.spent, remaining=remaining, merging=is_merging)
            product *= report.total
        yield Report(trace.spent + 1, product, done=True)


class PlainParts(Parts):
    """The same, for where there are no kernels."""

    name = "plain parts"
    lineup = Lineup("algox", "plain")
