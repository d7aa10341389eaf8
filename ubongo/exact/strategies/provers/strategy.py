"""Attempts to settle a search that has long found nothing.

A search can run for ever where a short argument shows that there is no solution, or where a solver
that learns from its mistakes finds one at once. An attempt cannot be resumed. So each has twice the
budget of the last, and waits until the portfolio has gone four times as far: it may just be long.
"""

import math
from functools import cached_property

from ubongo.exact.portfolio.strategy import Standing, Strategy
from ubongo.exact.work import Report

from . import background, farkas, parity
from .loading import importing_ortools


class Attempts(Strategy):
    _made = 0

    def price(self) -> float:
        """The portfolio's work at the first attempt, which may take about as much."""
        raise NotImplementedError

    def attempt(self, budget: float) -> Report:
        """With its own work. It expects `ENDLESS` more if a larger budget may help."""
        raise NotImplementedError

    def due(self, now: Standing) -> float:
        has_given_up = self._made and self.report.remaining == math.inf
        return math.inf if now.total or has_given_up else self.price() * (1 << 2 * self._made)

    def run(self, work: int) -> Report:
        self._made += 1
        report = self.attempt(self.price() * 2**self._made)
        return report._replace(work=self.report.work + report.work)


class Parity(Attempts):
    name = "parity"

    @cached_property
    def _scale(self) -> float:
        return 1 + parity.setup_work(self.problem) / 30_000

    def price(self) -> float:
        return self.tuning.parity_price * self._scale

    def attempt(self, budget: float) -> Report:
        return parity.refute(self.problem, budget, self.control)


class Farkas(Attempts):
    name = "linear programme"

    def applies(self) -> bool:
        return self.problem.n_options <= background.MOST_OPTIONS

    def price(self) -> float:
        return self.tuning.lp_price + background.model_work(self.problem)

    def attempt(self, budget: float) -> Report:
        return farkas.refute(self.problem, budget, self.control)


class CpSat(Attempts):
    name = "cp-sat"

    def applies(self) -> bool:
        return self.goal.limit == 1 and self.problem.n_options <= background.MOST_OPTIONS

    def price(self) -> float:
        return self.tuning.cpsat_price + 2 * background.model_work(self.problem)

    def attempt(self, budget: float) -> Report:
        with importing_ortools(self.control):
            from . import cpsat
        return cpsat.first_within(self.problem, budget, self.control)
