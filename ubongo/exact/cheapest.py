"""A solution of least cost, proved so in one of three ways.

A decision diagram gives it in one pass, so that is tried first, if it is small. Otherwise a listing
of all the solutions takes turns with CP-SAT, and each round has a larger budget. A listing wins
where solutions are few, and CP-SAT where a bound cuts most of them off.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ubongo.base import limits
from ubongo.base.control import Control, portion
from ubongo.base.errors import LimitExceeded

from . import search
from .backends.engine import Engine
from .diagram.diagram import type_for_sums
from .diagram.recording import diagram_of
from .metering import OutOfWork, metered
from .strategies.provers.loading import import_cpsat
from .strategies.provers.strategy import CpSat
from .subject import Subject
from .work import WORK_IN_A_SECOND

# The diagram is only a first try, so it gets less room than `cover_set` would give it.
_SMALL_DIAGRAM = limits.DIAGRAM_MOVES // 3
_FIRST_BUDGET = WORK_IN_A_SECOND / 2
_SHARE_OF_CPSAT = 0.8  # In each round, it gets this much of the listing's budget.
# Neither side can be resumed. With budgets that grow so fast, little of all the work is repeated.
_GROWTH = 4
# A listing that expects this many times its budget ends its turn early, and CP-SAT gets a longer
# one.
_HOPELESS = 1e4
# CP-SAT's bounds are floats, so it is trusted only with totals that a float holds exactly.
_LARGEST_EXACT_FLOAT = 2**53


def least(
    subject: Subject,
    costs: Sequence[int],
    engine: Engine,
    control: Control,
    room: int = _SMALL_DIAGRAM,
) -> Sequence[int] | None:
    """The options of a solution whose total cost is proved least, or None if there is none."""
    unit = math.gcd(*costs) or 1
    costs = [cost // unit for cost in costs]
    with suppress(LimitExceeded), portion(0, 0.5, control):
        return diagram_of(subject.problem, engine, control, room).cheapest(costs, control)

    may_use_cpsat = CpSat in engine.strategies and sum(map(abs, costs)) < _LARGEST_EXACT_FLOAT
    budget = _FIRST_BUDGET if may_use_cpsat else math.inf
    while True:
        try:
            return _by_listing(subject, costs, metered(engine, budget, _HOPELESS), control)
        except OutOfWork as stop:
            budget_of_cpsat = max(_SHARE_OF_CPSAT * budget, stop.remaining / _HOPELESS)
        import_cpsat(control)
        from .strategies.provers import cpsat

        report = cpsat.cheapest_within(subject.problem, costs, budget_of_cpsat, control)
        if report.done:
            return cpsat.solution_in(report)
        budget *= _GROWTH


def _by_listing(
    subject: Subject, costs: list[int], engine: Engine, control: Control
) -> list[int] | None:
    prices = np.array(costs, type_for_sums(sum(map(abs, costs))))
    best = None
    least_total = math.inf
    for found in search.listing(subject.problem, engine, control, None, subject.planner):
        solutions = subject.spread(found)
        if not len(solutions):
            continue
        totals = prices[solutions].sum(axis=1)
        cheapest = totals.argmin()
        if totals.item(cheapest) < least_total:
            least_total = totals.item(cheapest)
            best = solutions[cheapest].tolist()
    return best
