"""A proof by weights that a problem has no solution.

Give each item a weight, so that no option weighs less than nothing. Then no solution does either.
So there is none if the items, each covered as often as makes it heaviest, weigh less than nothing.

A linear programme finds such weights if there are any. Its answer is in floating point, and only a
suggestion: the proof is the check of the rounded weights, in whole numbers.
"""

from __future__ import annotations

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ubongo._base.arrays import Ints
from ubongo._base.control import Control, watched

from .backends.protocol import WORK_IN_A_SECOND, Unsettled
from .problem import ExactCover, exactly_once

_SCALE = 2**30  # Weights are from -1 to 1 times this, so an option's sum cannot overflow.
_POLL = 0.01  # seconds
_CP_SAT = "num_workers: 1 catch_sigint_signal: false"  # The same each time, and Ctrl-C stays ours.


def refute(problem: ExactCover, budget: float, control: Control) -> Unsettled | None:
    """None if it is proved that there is no solution."""
    suggested = suggest(problem, _most(problem), problem.n_items, budget, control)
    if isinstance(suggested, Unsettled):
        return suggested
    finite = np.nan_to_num(suggested)
    weights = np.rint(finite / (np.abs(finite).max(initial=0) or 1) * _SCALE).astype(np.int64)
    # Rounding may leave an option a little short. An exactly-once item can make that up.
    weights -= exactly_once(problem) * _option_weights(problem, weights).min(initial=0)
    return None if is_proof(problem, weights) else Unsettled.NO_USE


def is_proof(problem: ExactCover, weights: Ints) -> bool:
    """Whether these weights show that there is no solution."""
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


def suggest(
    problem: ExactCover,
    most: Ints,
    shown: int,
    budget: float,
    control: Control,
    whole_up_to: int | None = None,
) -> NDArray[np.float64] | Unsettled:
    """Weights that seem to be a proof, if no item is covered more than `most` times.

    Those of the first `shown` items are as small as can be, added up, so that few are not zero.
    Asking for whole numbers, up to some size, takes far longer.
    """
    try:
        with control.paused():
            from ortools.linear_solver import linear_solver_pb2, pywraplp
    except ImportError:
        return Unsettled.NO_USE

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
    status = _solve(solver, control)
    if status not in (solver.OPTIMAL, solver.FEASIBLE):
        return Unsettled.NO_USE if status == solver.INFEASIBLE else Unsettled.OUT_OF_BUDGET
    values = np.array([variable.solution_value() for variable in solver.variables()])
    weights: NDArray[np.float64] = values[:items] - values[items:]
    return weights


def _solve(solver: Any, control: Control) -> int | None:
    """Its status. It runs on another thread, so that this one can watch the clock and Ctrl-C."""
    statuses: list[int] = []
    thread = threading.Thread(target=lambda: statuses.append(solver.Solve()), daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            thread.join(_POLL)
            control.check()
    finally:
        while thread.is_alive():
            solver.InterruptSolve()
            thread.join(_POLL)
    return statuses[0] if statuses else None
