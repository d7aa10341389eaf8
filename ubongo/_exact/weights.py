"""A proof by weights that a problem has no solution.

Give each item a weight, so that no option weighs less than nothing. Then no solution does either.
So there is none if the items, each covered as often as makes it heaviest, weigh less than nothing.

A linear programme finds such weights if there are any. Its answer is in floating point, and only a
suggestion: the proof is the check of the rounded weights, in whole numbers.
"""

from __future__ import annotations

import threading

import numpy as np
from numpy.typing import NDArray

from ubongo._base.arrays import Ints
from ubongo._base.control import Control, watched

from .backends.protocol import WORK_IN_A_SECOND, Unsettled
from .problem import ExactCover, exactly_once

_SCALE = 2**30  # Weights are from -1 to 1 times this, so an option's sum cannot overflow.
_POLL = 0.01  # seconds


def refute(problem: ExactCover, budget: float, control: Control) -> Unsettled | None:
    """None if it is proved that there is no solution."""
    suggested = _suggest(problem, budget, control)
    if isinstance(suggested, Unsettled):
        return suggested
    finite = np.nan_to_num(suggested)
    weights = np.rint(finite / np.abs(finite).max(initial=1) * _SCALE).astype(np.int64)
    # Rounding may leave an option a little short. Each holds an exactly-once item to make that up.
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
    return np.clip(holders, problem.low, problem.high)


def _suggest(
    problem: ExactCover, budget: float, control: Control
) -> NDArray[np.float64] | Unsettled:
    """The weights are the prices in a programme that misses the bounds by as little as it can."""
    try:
        with control.paused():
            from ortools.linear_solver import linear_solver_pb2, pywraplp
    except ImportError:
        return Unsettled.NO_USE

    model = linear_solver_pb2.MPModelProto()
    holders: list[list[int]] = [[] for _ in range(problem.n_items)]
    for option, items in enumerate(watched(problem.numbered_options(), control)):
        model.variable.add(lower_bound=0)
        for item in items:
            holders[item].append(option)
    for options, low, high in zip(
        holders, problem.low.tolist(), _most(problem).tolist(), strict=True
    ):
        control.check()
        shortfall = len(model.variable)
        model.variable.add(lower_bound=0, objective_coefficient=1)
        terms = [*options, shortfall]
        model.constraint.add(
            var_index=terms, coefficient=[1] * len(terms), lower_bound=low, upper_bound=high
        )

    solver = pywraplp.Solver.CreateSolver("GLOP")
    solver.LoadModelFromProto(model)
    solver.SetSolverSpecificParametersAsString(
        f"max_deterministic_time: {budget / WORK_IN_A_SECOND}"
    )
    statuses: list[int] = []
    thread = threading.Thread(target=lambda: statuses.append(solver.Solve()), daemon=True)
    thread.start()
    try:
        while thread.is_alive():  # This thread stays free to watch the clock and Ctrl-C.
            thread.join(_POLL)
            control.check()
    finally:
        while thread.is_alive():
            solver.InterruptSolve()
            thread.join(_POLL)
    if statuses != [solver.OPTIMAL]:
        return Unsettled.OUT_OF_BUDGET
    return -np.array([constraint.dual_value() for constraint in solver.constraints()])
