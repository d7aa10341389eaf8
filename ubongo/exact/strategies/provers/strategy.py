"""When the provers make their attempts to settle a search that has long found nothing.

A search can run for ever where a short argument shows that there is no solution, or where a solver
that learns from its mistakes finds one at once.
"""

import math
from functools import cached_property

from ubongo.exact.portfolio.strategy import Strategy
from ubongo.exact.work import Report

from . import background, farkas, parity
from .loading import import_cpsat

# An attempt cannot be resumed, so each has this many times the budget of the last. The work that
# was thrown away is then no more than that of the latest attempt.
_BUDGET_GROWTH = 2

# Each waits until the search has gone this many times as far. That outgrows the budgets, so the
# attempts get an ever smaller share of a search that is merely long.
_WAIT_GROWTH = 4

# A parity argument takes longer to set up in a large problem. So its price grows by
# `Tuning.parity_price` for every so much work of that set-up.
_PARITY_SETUP_PER_PRICE = 30_000

# CP-SAT's price grows by this many times the work of building its model, so that a large problem
# is not held up by that too early.
_CPSAT_MODEL_MARKUP = 2


class Attempts(Strategy):
    """A prover, whose every turn is a whole attempt. A subclass has `price` and `attempt`."""

    _attempts_made = 0

    def price(self) -> float:
        """The work that the search must have done before the first attempt."""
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
        self._attempts_made += 1
        report = self.attempt(self.price() * _BUDGET_GROWTH**self._attempts_made)
        return report._replace(work=self.report.work + report.work)


class Parity(Attempts):
    """Proves by a parity argument that there is no solution. It needs no other package."""

    name = "parity"

    @cached_property
    def _size_factor(self) -> float:
        return 1 + parity.setup_work(self.problem) / _PARITY_SETUP_PER_PRICE

    def price(self) -> float:
        return self.tuning.parity_price * self._size_factor

    def attempt(self, budget: float) -> Report:
        return parity.refute(self.problem, budget, self.control)


class Farkas(Attempts):
    """Proves by a linear programme that there is no solution, even with fractions of options."""

    name = "linear programme"

    def applies(self) -> bool:
        return self.problem.n_options <= background.MOST_OPTIONS

    def price(self) -> float:
        return self.tuning.lp_price + background.model_work(self.problem)

    def attempt(self, budget: float) -> Report:
        return farkas.refute(self.problem, budget, self.control)


class CpSat(Attempts):
    """Asks OR-Tools' CP-SAT for one solution, or for a proof that there is none."""

    name = "cp-sat"

    def applies(self) -> bool:
        return self.goal.limit == 1 and self.problem.n_options <= background.MOST_OPTIONS

    def price(self) -> float:
        return self.tuning.cpsat_price + _CPSAT_MODEL_MARKUP * background.model_work(self.problem)

    def attempt(self, budget: float) -> Report:
        import_cpsat(self.control)
        from . import cpsat

        return cpsat.first_within(self.problem, budget, self.control)
