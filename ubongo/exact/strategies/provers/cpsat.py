"""OR-Tools CP-SAT: a Boolean for each option, and a constraint for each item."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from ubongo.base.control import Control, watched
from ubongo.base.errors import BackendError
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import ENDLESS, WORK_IN_A_SECOND, Report

from .background import model_work, on_a_thread, stoppable

_SETTINGS = {
    "num_workers": 1,  # More would lose and repeat solutions, and still say OPTIMAL.
    "catch_sigint_signal": False,  # It would keep Ctrl-C for good.
    # These gain nothing on tilings, and they delay the first solution.
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
}
_WORK_IN_ITS_SECOND = 1.6 * WORK_IN_A_SECOND  # Its deterministic clock runs slow.


def solutions(problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
    settings = {"enumerate_all_solutions": True, "linearization_level": 0}
    with closing(stoppable(_solve, problem, control, [settings])) as reports:
        yield from (rows[0].tolist() for report in reports for rows in report.solutions)


def first(problem: ExactCover, control: Control) -> Sequence[int] | None:
    budget = 2 * _WORK_IN_ITS_SECOND
    while not ((report := first_within(problem, budget, control)).done or report.total):
        budget *= 8
    return report.solutions[0][0].tolist() if report.total else None


def first_within(problem: ExactCover, budget: float, control: Control) -> Report:
    """Without a linear programme it finds most covers sooner. With one it proves more."""
    limit = {"max_deterministic_time": budget / 2 / _WORK_IN_ITS_SECOND}
    runs = [limit | {"linearization_level": level} for level in (0, 2)]
    with closing(stoppable(_solve, problem, control, runs)) as reports:
        return next(reports)


def _solve(
    problem: ExactCover, control: Control, runs: Sequence[Mapping[str, object]]
) -> Iterator[Report]:
    """A report of each solution, and a last one. A run is made if the last ran out of its time."""
    (model, options), work = model_of(problem, control), model_work(problem)
    solver = cp_model.CpSolver()

    def produce(push: Callable[[Report], None], work: float = work) -> None:
        class Callback(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
            def on_solution_callback(self) -> None:
                values = list(self.response_proto.solution)[: len(options)]
                spent = work + self.deterministic_time * _WORK_IN_ITS_SECOND
                push(Report.of_one(spent, 1, [options[k] for k in np.flatnonzero(values)]))

        for settings in runs:
            for name, value in {**_SETTINGS, **settings}.items():
                setattr(solver.parameters, name, value)
            status = solver.status_name(solver.solve(model, Callback()))
            work += solver.deterministic_time * _WORK_IN_ITS_SECOND
            if status in ("OPTIMAL", "INFEASIBLE"):
                return push(Report(work, int(status == "OPTIMAL"), done=True))
            if status != "UNKNOWN" or "max_deterministic_time" not in settings:
                raise BackendError(f"CP-SAT stopped before the end of its search: {status}")
        return push(Report(work, remaining=ENDLESS))

    yield from on_a_thread(produce, solver.stop_search, control)


def model_of(problem: ExactCover, control: Control) -> tuple[Any, list[int]]:
    """The model, and the option of each of its first variables. Forbidden options get none.

    Then comes a variable for each colour of each item, which is true just when one of its options
    is. So no variable is left free to double the count.
    """
    low, high = problem.low.tolist(), problem.high.tolist()
    forbidden = {item for item, most in enumerate(high) if not most}
    model = cp_model.CpModel()
    options: list[int] = []
    holders: list[list[int]] = [[] for _ in low]
    sharers: dict[tuple[int, int], list[int]] = {}
    colors = iter(problem.colors.tolist())
    for option, items in enumerate(watched(problem.numbered_options(), control)):
        pairs = list(zip(items, colors, strict=False))
        if forbidden.isdisjoint(items):
            for item, color in pairs:
                others = sharers.setdefault((item, color), []) if color else holders[item]
                others.append(len(options))
            options.append(option)
            model.proto.variables.add().domain.extend([0, 1])
    for shared, ((item, _), variables) in enumerate(sharers.items(), len(options)):
        control.check()
        model.proto.variables.add().domain.extend([0, 1])
        holders[item].append(shared)
        model.proto.constraints.add().bool_or.literals.extend([~shared, *variables])
        unless_shared = model.proto.constraints.add()
        unless_shared.enforcement_literal.append(~shared)
        unless_shared.bool_and.literals.extend([~variable for variable in variables])
    for variables, least, most in zip(holders, low, high, strict=True):
        control.check()
        if least == most == 1:
            model.proto.constraints.add().exactly_one.literals.extend(variables)
        elif least == 0 and most == 1:
            model.proto.constraints.add().at_most_one.literals.extend(variables)
        elif least > 0 or most < len(variables):
            linear = model.proto.constraints.add().linear
            linear.vars.extend(variables)
            linear.coeffs.extend([1] * len(variables))
            linear.domain.extend([least, most])
    return model, options
