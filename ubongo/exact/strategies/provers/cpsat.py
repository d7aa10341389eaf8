"""OR-Tools CP-SAT: a Boolean for each option, and a constraint for each item.

To import this module is to import OR-Tools. Every use of CP-SAT goes through `_solve`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, TypeAlias

import numpy as np
from ortools.sat.python import cp_model

from ubongo.base.control import Control, watched
from ubongo.base.errors import BackendError
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import ENDLESS, WORK_IN_A_SECOND, Report

from .background import model_work, on_a_thread, stoppable

Settings: TypeAlias = Mapping[str, object]  # CP-SAT's own parameters, for one run.

_ALWAYS = {
    "num_workers": 1,  # More would lose and repeat solutions, and still say OPTIMAL.
    "catch_sigint_signal": False,  # It would keep Ctrl-C for good.
}
# Preprocessing gains nothing on tilings where any solution will do, and it delays the first one.
_NO_PREPROCESSING = {"cp_model_presolve": False, "cp_model_probing_level": 0, "symmetry_level": 0}
_WITHOUT_LP = {"linearization_level": 0}
_WITH_LP = {"linearization_level": 2}

# CP-SAT's budget is on a deterministic clock, which runs slow beside our measure of work.
_WORK_IN_ITS_SECOND = 1.6 * WORK_IN_A_SECOND
# A run cannot be resumed. With budgets that grow so fast, little of all the work is repeated.
_FIRST_BUDGET = 2 * _WORK_IN_ITS_SECOND
_GROWTH = 8


def solutions(problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
    """Every solution, lazily."""
    settings = {**_NO_PREPROCESSING, **_WITHOUT_LP, "enumerate_all_solutions": True}
    with closing(stoppable(_solve, problem, control, [settings])) as reports:
        for report in reports:
            yield from (rows[0].tolist() for rows in report.solutions)


def first(problem: ExactCover, control: Control) -> Sequence[int] | None:
    """One solution, or None if there is none."""
    budget = _FIRST_BUDGET
    while True:
        report = first_within(problem, budget, control)
        if report.done or report.total:
            return solution_in(report)
        budget *= _GROWTH


def first_within(problem: ExactCover, budget: float, control: Control) -> Report:
    """A report with one solution; or else one that is `done` if there is proved to be none.

    CP-SAT finds most covers sooner without a linear programme, but proves more with one. So each
    way gets half of the budget.
    """
    common = {**_NO_PREPROCESSING, **_within(budget / 2)}
    runs = [common | _WITHOUT_LP, common | _WITH_LP]
    with closing(stoppable(_solve, problem, control, runs)) as reports:
        return next(reports)


def cheapest_within(
    problem: ExactCover, costs: Sequence[int], budget: float, control: Control
) -> Report:
    """A report that is `done` if its solution is proved cheapest, or there is proved to be none."""
    settings = {**_WITH_LP, **_within(budget), "absolute_gap_limit": 0}
    best = Report()
    for report in stoppable(_solve, problem, control, [settings], costs):
        if report.solutions:  # Each is cheaper than the last.
            best = report
    if report.total and not best.solutions:
        raise BackendError("CP-SAT has proved a least cost, but given no solution")
    return report._replace(solutions=best.solutions)


def solution_in(report: Report) -> list[int] | None:
    if not report.solutions:
        return None
    solution: list[int] = report.solutions[0][0].tolist()
    return solution


def _within(budget: float) -> dict[str, object]:
    return {"max_deterministic_time": budget / _WORK_IN_ITS_SECOND}


def _solve(
    problem: ExactCover,
    control: Control,
    runs: Sequence[Settings],
    costs: Sequence[int] | None = None,
) -> Iterator[Report]:
    """A report of each solution, and a last one. A run is made if the one before gave up."""
    model, options = _model_of(problem, control)
    if costs is not None:
        model.proto.objective.vars.extend(range(len(options)))
        model.proto.objective.coeffs.extend([costs[option] for option in options])
    solver = cp_model.CpSolver()
    # A status that is not a proof is an error, unless the run had a budget.
    out_of_time = ("UNKNOWN",) if costs is None else ("UNKNOWN", "FEASIBLE")

    def produce(push: Callable[[Report], None]) -> None:
        work: float = model_work(problem)

        class Callback(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
            def on_solution_callback(self) -> None:
                values = list(self.response_proto.solution)[: len(options)]
                chosen = [options[variable] for variable in np.flatnonzero(values)]
                push(Report.of_one(work + self.deterministic_time * _WORK_IN_ITS_SECOND, 1, chosen))

        for settings in runs:
            for name, value in {**_ALWAYS, **settings}.items():
                setattr(solver.parameters, name, value)
            status = solver.status_name(solver.solve(model, Callback()))
            work += solver.deterministic_time * _WORK_IN_ITS_SECOND
            if status in ("OPTIMAL", "INFEASIBLE"):
                push(Report(work, total=int(status == "OPTIMAL"), done=True))
                return
            if status not in out_of_time or "max_deterministic_time" not in settings:
                raise BackendError(f"CP-SAT stopped before the end of its search: {status}")
        push(Report(work, remaining=ENDLESS))

    yield from on_a_thread(produce, solver.stop_search, control)


def _model_of(problem: ExactCover, control: Control) -> tuple[Any, list[int]]:
    """The model, and the option of each of its first variables. Forbidden options get none.

    The model is written straight into its protocol buffer, which is far faster than CP-SAT's own
    methods. There, `~variable` is a variable's negation.
    """
    low = problem.low.tolist()
    high = problem.high.tolist()
    forbidden = {item for item, most in enumerate(high) if not most}
    model = cp_model.CpModel()
    options: list[int] = []
    holders: list[list[int]] = [[] for _ in low]  # By item: the variables that cover it.
    sharers = defaultdict[tuple[int, int], list[int]](list)  # The same, by item and colour.
    colors = iter(problem.colors.tolist())
    for option, items in enumerate(watched(problem.numbered_options(), control)):
        entries = list(zip(items, colors, strict=False))
        if not forbidden.isdisjoint(items):
            continue
        variable = len(options)
        for item, color in entries:
            if color:
                sharers[item, color].append(variable)
            else:
                holders[item].append(variable)
        options.append(option)
        model.proto.variables.add().domain.extend([0, 1])
    for variable, ((item, _), sharing) in enumerate(sharers.items(), len(options)):
        control.check()
        _add_color(model.proto, variable, sharing)
        holders[item].append(variable)
    for variables, least, most in zip(holders, low, high, strict=True):
        control.check()
        _add_item(model.proto, variables, least, most)
    return model, options


def _add_color(proto: Any, variable: int, sharing: list[int]) -> None:
    """Add a variable for one colour of one item, which covers the item once for all its options.

    It is true just when one of them is, so that it is never free to double the count.
    """
    proto.variables.add().domain.extend([0, 1])
    proto.constraints.add().bool_or.literals.extend([~variable, *sharing])
    unless_it_is_true = proto.constraints.add()
    unless_it_is_true.enforcement_literal.append(~variable)
    unless_it_is_true.bool_and.literals.extend([~option for option in sharing])


def _add_item(proto: Any, variables: list[int], least: int, most: int) -> None:
    """Demand that from `least` to `most` of the variables are true, unless that always holds."""
    if least == most == 1:
        proto.constraints.add().exactly_one.literals.extend(variables)
    elif least == 0 and most == 1:
        proto.constraints.add().at_most_one.literals.extend(variables)
    elif least > 0 or most < len(variables):
        linear = proto.constraints.add().linear
        linear.vars.extend(variables)
        linear.coeffs.extend([1] * len(variables))
        linear.domain.extend([least, most])
