"""When the provers make their attempts to settle a search that has long found nothing.

A search can run for ever where a short argument shows that there is no solution, or where another
kind of solver finds one at once.
"""

import math
from functools import cached_property

from ubongo.exact.portfolio.strategy import Strategy
from ubongo.exact.work import Report

from . import background, parity
from .descent import Descent
from .loading import import_cpsat

# An attempt cannot be resumed. Each waits until the search has gone this many times as far.
_WAIT_GROWTH = 4

# Each parity argument has this many times the budget of the last. The waits outgrow that, so parity
# gets an ever smaller share of a search that is merely long.
_PARITY_BUDGET_GROWTH = 2

# A parity argument takes longer to set up in a large problem. So its price grows by
# `Tuning.parity_price` for every so much work of that set-up.
_PARITY_SETUP_PER_PRICE = 30_000

# A step of the linear programme takes longer in a large problem. So its price grows by
# `Tuning.lp_price` for every so many entries.
_LP_ENTRIES_PER_PRICE = 50_000

# CP-SAT seldom wins where CDCL does not, so an attempt has only this share of the work so far.
_CPSAT_SHARE = 1 / 8


class Attempts(Strategy):
    """A prover, whose every turn is a whole attempt. A subclass has the next three methods."""

    _attempts_made = 0

    def price(self) -> float:
        """The work that the search must have done before the first attempt."""
        raise NotImplementedError

    def budget(self) -> float:
        """The work that the next attempt may take."""
        raise NotImplementedError

    def attempt(self, budget: float) -> Report:
        """Try to settle the problem within a budget of work, and report this attempt's work alone.

        If it fails, the report's `remaining` is `ENDLESS` where a larger budget may help, and
        infinite where none would.
        """
        raise NotImplementedError

    def due(self) -> float:
        has_given_up = self._attempts_made and self.report.remaining == math.inf
        if has_given_up or self.board.total:  # After a solution there is nothing to prove.
            return math.inf
        wait: int = _WAIT_GROWTH**self._attempts_made
        return self.price() * wait

    def run(self, work: int) -> Report:
        report = self.attempt(self.budget())
        self._attempts_made += 1
        return report._replace(work=self.report.work + report.work)


class Parity(Attempts):
    """Proves by a parity argument that there is no solution. It needs no other package."""

    name = "parity"

    @cached_property
    def _size_factor(self) -> float:
        return 1 + parity.setup_work(self.problem) / _PARITY_SETUP_PER_PRICE

    def price(self) -> float:
        return self.tuning.parity_price * self._size_factor

    def budget(self) -> float:
        growth: int = _PARITY_BUDGET_GROWTH ** (1 + self._attempts_made)
        return self.price() * growth

    def attempt(self, budget: float) -> Report:
        return parity.refute(self.problem, budget, self.control)


class Farkas(Strategy):
    """Proves by a linear programme that there is no solution, even with fractions of options."""

    name = "linear programme"

    @cached_property
    def _descent(self) -> Descent:
        return Descent(self.problem, self.control)

    def applies(self) -> bool:
        return self.problem.n_options <= background.MOST_OPTIONS

    def due(self) -> float:
        if self.board.total:  # After a solution there is nothing to prove.
            return math.inf
        size_factor = 1 + len(self.problem.entries) / _LP_ENTRIES_PER_PRICE
        price = self.tuning.lp_price * size_factor
        if not self.report.work:
            return price
        # Where there is a proof, the error mostly stays as large as one whole item.
        share = self.tuning.lp_share * min(self._descent.error, 1)
        return price + self.due_at_share(max(share, self.tuning.trailing_share))

    def run(self, work: int) -> Report:
        return self._descent.run(work)


class CpSat(Attempts):
    """Asks OR-Tools' CP-SAT for one solution, or for a proof that there is none."""

    name = "cp-sat"

    def applies(self) -> bool:
        return self.goal.limit == 1 and self.problem.n_options <= background.MOST_OPTIONS

    def price(self) -> float:
        """Its model is built anew for each attempt, so that too must be within its share."""
        model_price = background.model_work(self.problem) / _CPSAT_SHARE
        return self.tuning.cpsat_price + model_price

    def budget(self) -> float:
        return _CPSAT_SHARE * self.board.searched

    def attempt(self, budget: float) -> Report:
        import_cpsat(self.control)
        from . import cpsat

        return cpsat.first_within(self.problem, budget, self.control)
