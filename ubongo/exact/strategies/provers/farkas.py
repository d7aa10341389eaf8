"""A proof by weights that a problem has no solution: a Farkas certificate.

Give each item a weight, so that no option weighs less than nothing. Then no solution does either.
So there is none if the items, each covered as often as makes it heaviest, weigh less than nothing.

A linear programme finds such weights if there are any. Its answer is in floating point, and only a
suggestion: the proof is the check of the rounded weights, in whole numbers. Here OR-Tools solves
it, for small weights that a reader can follow. A search takes any weights, from `descent.py`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ubongo.base.arrays import Ints
from ubongo.base.control import Control, watched
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once
from ubongo.exact.work import ENDLESS, WORK_IN_A_SECOND, Report

from .background import model_work, on_a_thread, stoppable
from .loading import has_ortools, import_ortools

Suggestion = tuple[NDArray[np.float64] | None, Report]

_SCALE = 2**30  # Weights are from -1 to 1 times this, so an option's sum cannot overflow.


class Wanted(NamedTuple):
    """What is asked of the linear programme."""

    most: Ints  # By item: the most times that it can be covered.
    shown: int  # A reader sees the weights of so many items, the first, so those are kept small.
    budget: float
    whole_up_to: int | None = None  # Ask for whole numbers up to this, which takes far longer.


def is_proof(problem: ExactCover, suggested: NDArray[np.float64]) -> bool:
    """Whether these weights, once rounded, show that there is no solution."""
    finite = np.nan_to_num(suggested)
    largest = np.abs(finite).max(initial=0) or 1
    weights = np.rint(finite / largest * _SCALE).astype(np.int64)
    # Rounding may leave an option a little short. An exactly-once item can make that up.
    weights -= exactly_once(problem) * _option_weights(problem, weights).min(initial=0)
    times = np.where(weights > 0, most_covered(problem), problem.low)
    heaviest = sum(map(mul, weights.tolist(), times.tolist()))  # Python's integers cannot overflow.
    return heaviest < 0 and bool((_option_weights(problem, weights) >= 0).all())


def _option_weights(problem: ExactCover, weights: Ints) -> Ints:
    return np.add.reduceat(weights[problem.entries], problem.starts[:-1].astype(np.intp))


def most_covered(problem: ExactCover) -> Ints:
    """The most that each item can be covered, though never less than it must be."""
    holders = np.bincount(problem.entries, minlength=problem.n_items)
    most: Ints = np.clip(holders, problem.low, problem.high)
    shared = problem.entries[problem.colors > 0]
    most[shared] = holders[shared]
    return most


def suggest(problem: ExactCover, control: Control, wanted: Wanted) -> Suggestion:
    """Weights that seem to be a proof, if any; and a report, which is never `done`."""
    if not has_ortools():
        return None, Report()
    (suggestion,) = stoppable(_solve, problem, control, wanted)
    return suggestion


def _solve(problem: ExactCover, control: Control, wanted: Wanted) -> Iterator[Suggestion]:
    """Yield the one suggestion. MathOpt is used since it is the same in OR-Tools 9 and 10."""
    model_pb2 = import_ortools("ortools.math_opt.model_pb2", control)
    mathopt = import_ortools("ortools.math_opt.python.mathopt", control)
    interrupting = import_ortools("ortools.util.python.solve_interrupter", control)

    programme = model_pb2.ModelProto()
    _write_programme(programme, problem, wanted, control)
    model = mathopt.Model.from_model_proto(programme)
    settings = mathopt.SolveParameters()
    if wanted.whole_up_to:
        solver = mathopt.SolverType.CP_SAT
        settings.cp_sat.max_deterministic_time = wanted.budget / WORK_IN_A_SECOND
        settings.cp_sat.num_workers = 1  # So the answer is the same each time.
        settings.cp_sat.catch_sigint_signal = False
    else:
        solver = mathopt.SolverType.GLOP
        settings.glop.max_deterministic_time = wanted.budget / WORK_IN_A_SECOND
    interrupter = interrupting.SolveInterrupter()

    def solve(push: Callable[[Any], None]) -> None:
        push(mathopt.solve(model, solver, params=settings, interrupter=interrupter))

    (result,) = on_a_thread(solve, interrupter.interrupt, control)
    pivots = result.solve_stats.simplex_iterations
    work = model_work(problem) + min(wanted.budget, pivots * len(problem.entries))
    reasons = mathopt.TerminationReason
    if result.has_primal_feasible_solution():
        values = np.array(result.variable_values(list(model.variables())))
        yield values[: problem.n_items] - values[problem.n_items :], Report(work)
    # The sum that is made least is never negative, so the programme cannot be unbounded.
    elif result.termination.reason in (reasons.INFEASIBLE, reasons.INFEASIBLE_OR_UNBOUNDED):
        yield None, Report(work, remaining=math.inf)
    else:
        yield None, Report(work, remaining=ENDLESS)


def _write_programme(programme: Any, problem: ExactCover, wanted: Wanted, control: Control) -> None:
    """Fill in MathOpt's model.

    A weight may be negative and a variable may not, so of n items, item i weighs variable i less
    variable n + i. Each option has a row, which must weigh at least 0. The last row has all the
    items, each covered as often as makes it heaviest, and must weigh at most -1.
    """
    items = problem.n_items
    variables = programme.variables
    variables.ids.extend(range(2 * items))
    variables.lower_bounds.extend([0] * 2 * items)
    variables.upper_bounds.extend([wanted.whole_up_to or math.inf] * 2 * items)
    variables.integers.extend([bool(wanted.whole_up_to)] * 2 * items)

    costs = programme.objective.linear_coefficients
    costs.ids.extend([*range(wanted.shown), *range(items, items + wanted.shown)])
    costs.values.extend([1] * 2 * wanted.shown)

    rows = programme.linear_constraints
    rows.ids.extend(range(problem.n_options + 1))
    rows.lower_bounds.extend([0] * problem.n_options + [-math.inf])
    rows.upper_bounds.extend([math.inf] * problem.n_options + [-1])

    def write_row(row: int, columns: Sequence[int], coefficients: Sequence[int]) -> None:
        matrix = programme.linear_constraint_matrix
        matrix.row_ids.extend([row] * len(columns))
        matrix.column_ids.extend(columns)
        matrix.coefficients.extend(coefficients)

    for row, option in enumerate(watched(problem.numbered_options(), control)):
        in_order = sorted(option)  # MathOpt demands that.
        columns = [*in_order, *(items + item for item in in_order)]
        write_row(row, columns, [1] * len(option) + [-1] * len(option))
    times = [*wanted.most.tolist(), *(-problem.low).tolist()]
    write_row(problem.n_options, range(2 * items), times)
