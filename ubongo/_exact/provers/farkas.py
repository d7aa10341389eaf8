"""A proof by weights that a problem has no solution: a Farkas certificate.

Give each item a weight, so that no option weighs less than nothing. Then no solution does either.
So there is none if the items, each covered as often as makes it heaviest, weigh less than nothing.

A linear programme finds such weights if there are any. Its answer is in floating point, and only a
suggestion: the proof is the check of the rounded weights, in whole numbers.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ubongo._base.arrays import Ints
from ubongo._base.control import Control, watched
from ubongo._exact.problem.exact_cover import ExactCover, exactly_once
from ubongo._exact.work import ENDLESS, WORK_IN_A_SECOND, Report

from .background import model_work, on_a_thread, stoppable

Suggestion = tuple[NDArray[np.float64] | None, Report]

_SCALE = 2**30  # Weights are from -1 to 1 times this, so an option's sum cannot overflow.
_CP_SAT = "num_workers: 1 catch_sigint_signal: false"  # The same each time, and Ctrl-C stays ours.


class Wanted(NamedTuple):
    most: Ints  # The times that each item can be covered.
    shown: int  # The weights of so many items, the first, add up to as little as can be.
    budget: float
    whole_up_to: int | None = None  # Asking for whole numbers takes far longer.


def refute(problem: ExactCover, budget: float, control: Control) -> Report:
    suggested, report = suggest(problem, control, Wanted(_most(problem), problem.n_items, budget))
    return report._replace(done=suggested is not None and is_proof(problem, suggested))


def is_proof(problem: ExactCover, suggested: NDArray[np.float64]) -> bool:
    """Whether these weights, once rounded, show that there is no solution."""
    finite = np.nan_to_num(suggested)
    weights = np.rint(finite / (np.abs(finite).max(initial=0) or 1) * _SCALE).astype(np.int64)
    # Rounding may leave an option a little short. An exactly-once item can make that up.
    weights -= exactly_once(problem) * _option_weights(problem, weights).min(initial=0)
    times = np.where(weights > 0, _most(problem), problem.low)
    heaviest = sum(map(int.__mul__, weights.tolist(), times.tolist()))
    return heaviest < 0 and bool((_option_weights(problem, weights) >= 0).all())


def _option_weights(problem: ExactCover, weights: Ints) -> Ints:
    return np.add.reduceat(weights[problem.entries], problem.starts[:-1].astype(np.intp))


def _most(problem: ExactCover) -> Ints:
    """The most that each item can be covered, though never less than it must be."""
    holders = np.bincount(problem.entries, minlength=problem.n_items)
    most: Ints = np.clip(holders, problem.low, problem.high)
    shared = problem.entries[problem.colors > 0]
    most[shared] = holders[shared]
    return most


def suggest(problem: ExactCover, control: Control, wanted: Wanted) -> Suggestion:
    """Weights that seem to be a proof, if any; and a report, which is never `done`."""
    (suggestion,) = stoppable(_solve, problem, control, wanted)
    return suggestion


def _solve(problem: ExactCover, control: Control, wanted: Wanted) -> Iterator[Suggestion]:
    most, shown, budget, whole_up_to = wanted
    try:
        with control.paused():
            from ortools.linear_solver import linear_solver_pb2, pywraplp
    except ImportError:
        yield None, Report()
        return

    # Item i weighs variable i less variable n + i.
    model, items = linear_solver_pb2.MPModelProto(), problem.n_items
    domain = {"is_integer": True, "upper_bound": whole_up_to} if whole_up_to else {}
    for number in watched(range(2 * items), control):
        cost = float(number % items < shown)
        model.variable.add(lower_bound=0, objective_coefficient=cost, **domain)
    for option in watched(problem.numbered_options(), control):
        terms = [*option, *(items + item for item in option)]
        signs = [1] * len(option) + [-1] * len(option)
        model.constraint.add(var_index=terms, coefficient=signs, lower_bound=0)
    times = [*most.tolist(), *(-problem.low).tolist()]
    model.constraint.add(var_index=range(2 * items), coefficient=times, upper_bound=-1)

    solver = pywraplp.Solver.CreateSolver("CP_SAT" if whole_up_to else "GLOP")
    solver.LoadModelFromProto(model)
    limit = f"max_deterministic_time: {budget / WORK_IN_A_SECOND}"
    solver.SetSolverSpecificParametersAsString(f"{limit} {_CP_SAT}" if whole_up_to else limit)
    status: int
    (status,) = on_a_thread(lambda push: push(solver.Solve()), solver.InterruptSolve, control)
    work = model_work(problem) + min(budget, solver.iterations() * len(problem.entries))
    if status in (solver.OPTIMAL, solver.FEASIBLE):
        values = np.array([variable.solution_value() for variable in solver.variables()])
        yield values[:items] - values[items:], Report(work)
    else:
        yield None, Report(work, remaining=math.inf if status == solver.INFEASIBLE else ENDLESS)
