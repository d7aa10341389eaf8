"""`cheapest`: by a small diagram if there is one; else by turns of CP-SAT and of listing."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, overload

import numpy as np

from ubongo.base import checks, limits
from ubongo.base.arrays import chunked
from ubongo.base.control import Cancel, Control, OnProgress, portion, watched
from ubongo.base.errors import BackendError, InvalidType, InvalidValue, LimitExceeded
from ubongo.base.wording import brief
from ubongo.exact import search
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.exact.diagram.recording import diagram_of
from ubongo.exact.metering import OutOfWork, metered
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.strategies.provers.background import on_a_thread, stoppable
from ubongo.exact.strategies.provers.loading import importing_ortools
from ubongo.exact.strategies.provers.strategy import CpSat
from ubongo.exact.work import WORK_IN_A_SECOND
from ubongo.model.cover import Cover
from ubongo.model.placement import Placement
from ubongo.model.puzzle import Puzzle

from .subjects import Solution, Subject, subject_of

_Proved = tuple[Sequence[int] | None]  # The answer, which may be that there is no solution.

_SMALL_DIAGRAM = limits.DIAGRAM_MOVES // 3
_GROWTH, _HOPELESS = 4, 1e4  # A turn over the last; and what a listing expects over its turn.


@overload
def cheapest(
    puzzle: Puzzle,
    cost: Callable[[Placement], int],
    *,
    timeout: float | None = ...,
    workers: int = ...,
    cancel: Cancel | None = ...,
    progress: OnProgress | None = ...,
) -> Cover | None: ...
@overload
def cheapest(
    puzzle: ExactCover,
    cost: Callable[[int], int] | None = ...,
    *,
    timeout: float | None = ...,
    workers: int = ...,
    cancel: Cancel | None = ...,
    progress: OnProgress | None = ...,
) -> Solution | None: ...
def cheapest(
    puzzle: Puzzle | ExactCover,
    cost: Callable[[Any], int] | None = None,
    *,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Cover | Solution | None:
    """A cover whose total of `cost(placement)` is proved least, or None if there is no cover.

    A cost is a whole number, and may be negative. For an `ExactCover`, `cost` is given an option's
    number, and defaults to the problem's own `costs`. If time runs out there is no answer.

    >>> cheapest(ExactCover(["ab", "a", "b"], costs=[100, 5, 5]))
    (1, 2)
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    if cost is not None and not callable(cost):
        raise InvalidType(f"the cost must be a function of a placement, not {brief(cost)}")
    subject = subject_of(puzzle, control)
    costs = subject.problem.costs if cost is None else _costs_by(cost, subject, control)
    if costs is None:
        raise InvalidValue("cheapest needs a cost function, or an ExactCover that has costs")
    found = least(subject, costs, resolve(DEFAULT, control), control)
    answer: Cover | Solution | None = None if found is None else subject.answer(sorted(found))
    return answer


def _costs_by(cost: Callable[[Any], int], subject: Subject, control: Control) -> list[int]:
    """Each option's cost. One that stands for no placement is free."""
    costs = [0] * subject.problem.n_options
    for some in chunked(range(len(costs)), 4096):
        for option, part in watched(subject.parts(some).items(), control):
            own = cost(part)
            costs[option] = checks.integer(int(own) if isinstance(own, bool) else own, "a cost")
    return costs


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
    by_cpsat = CpSat in engine.strategies and sum(map(abs, costs)) < 2**53  # Its bounds are floats.
    budget = WORK_IN_A_SECOND / 2 if by_cpsat else math.inf
    while True:
        try:
            return _by_listing(subject, costs, metered(engine, budget, _HOPELESS), control)
        except OutOfWork as stop:
            turn = max(budget / 2, stop.args[0] / _HOPELESS)
        for (found,) in stoppable(optimized, subject.problem, control, costs, turn):
            return found
        budget *= _GROWTH


def _by_listing(
    subject: Subject, costs: list[int], engine: Engine, control: Control
) -> list[int] | None:
    prices = np.array(costs, np.int64 if sum(map(abs, costs)) < 2**63 else object)
    best: tuple[int, list[int]] | None = None
    for found in search.listing(subject.problem, engine, control, None, subject.planner):
        sums = prices[rows := subject.spread(found)].sum(axis=1)
        if len(rows) and (best is None or sums.min() < best[0]):
            best = sums.min(), rows[sums.argmin()].tolist()
    return None if best is None else best[1]


def optimized(
    problem: ExactCover, control: Control, costs: list[int], budget: float
) -> Iterator[_Proved]:
    """CP-SAT's answer, if it proves one within the budget."""
    with importing_ortools(control):
        from ortools.sat.python import cp_model

        from ubongo.exact.strategies.provers.cpsat import model_of
    (model, options), solver = model_of(problem, control), cp_model.CpSolver()
    model.proto.objective.vars.extend(range(len(options)))
    model.proto.objective.coeffs.extend([costs[option] for option in options])
    settings = solver.parameters
    settings.num_workers, settings.catch_sigint_signal = 1, False
    settings.linearization_level, settings.absolute_gap_limit = 2, 0
    settings.max_deterministic_time = budget / WORK_IN_A_SECOND
    status: Any
    (status,) = on_a_thread(lambda push: push(solver.solve(model)), solver.stop_search, control)
    if (name := solver.status_name(status)) == "OPTIMAL":
        values = list(solver.response_proto.solution)
        yield ([option for option, value in zip(options, values, strict=False) if value],)
    elif name == "INFEASIBLE":
        yield (None,)
    elif name not in ("FEASIBLE", "UNKNOWN"):
        raise BackendError(f"CP-SAT stopped before the end of its search: {name}")
