"""OR-Tools CP-SAT: a Boolean for each option, and a constraint for each item.

CP-SAT pushes solutions to a callback, so it runs on a thread of its own, which waits after each
one until the next is asked for. That leaves the caller's thread free to watch the clock and Ctrl-C.
"""

from __future__ import annotations

import atexit
import math
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from ubongo._base.control import Control, watched
from ubongo._base.errors import BackendError
from ubongo._exact.problem import ExactCover

from .engine import Engine
from .protocol import WORK_IN_A_SECOND, Unsettled

_POLL = 0.01  # seconds
_PATIENCE = 0.12  # CP-SAT is deaf while it loads a huge model; its thread then ends by itself.

_running: set[_Run] = set()


# These gain nothing on tilings, and they delay the first solution.
_PLAIN = {"cp_model_presolve": False, "cp_model_probing_level": 0, "symmetry_level": 0}
_FOR_ALL = _PLAIN | {"enumerate_all_solutions": True, "linearization_level": 0}
# Without a linear programme it finds most covers sooner. With one it proves more.
_FOR_ONE = [_PLAIN | {"linearization_level": level} for level in (0, 2)]
_FIRST_BUDGET = WORK_IN_A_SECOND


def solutions(problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
    with closing(_Run(problem, _FOR_ALL, control)) as run:
        yield from iter(run.next, None)
    run.expect("OPTIMAL", "INFEASIBLE")  # Any other status means that the list may be short.


def first(problem: ExactCover, control: Control) -> Sequence[int] | None:
    budget = _FIRST_BUDGET
    while isinstance(outcome := first_within(problem, budget, control), Unsettled):
        budget *= 8
    return outcome


def first_within(
    problem: ExactCover, budget: float, control: Control
) -> Sequence[int] | Unsettled | None:
    """One solution, or None if there is none, unless each way to look takes more than this work."""
    for settings in _FOR_ONE:
        limit = {"max_deterministic_time": budget / WORK_IN_A_SECOND}
        with closing(_Run(problem, settings | limit, control)) as run:
            if (solution := run.next()) is not None:
                return solution
        run.expect("INFEASIBLE", "UNKNOWN")
        if run.outcome == "INFEASIBLE":
            return None
    return Unsettled.OUT_OF_BUDGET


ENGINE = Engine("cpsat", solutions, trusted=True, first=first)


@atexit.register
def _stop_all() -> None:
    """A thread that is inside CP-SAT when Python ends would abort the process."""
    for run in list(_running):
        run.close(math.inf)


def _model(problem: ExactCover, control: Control) -> tuple[Any, list[int]]:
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
    for shared, ((item, _), variables) in enumerate(
        watched(sharers.items(), control), len(options)
    ):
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


class _Run(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
    """One search, on its own thread."""

    def __init__(
        self, problem: ExactCover, settings: Mapping[str, object], control: Control
    ) -> None:
        super().__init__()
        model, self._options = _model(problem, control)
        self._control = control
        self.outcome = "not started"
        self._found: SimpleQueue[list[int] | None] = SimpleQueue()
        self._go_on: SimpleQueue[None] = SimpleQueue()
        self._stopping = False
        self._thread = threading.Thread(target=self._solve, args=[model], daemon=True)
        self._solver = cp_model.CpSolver()
        parameters = self._solver.parameters
        parameters.num_workers = 1  # More would lose and repeat solutions, and still say OPTIMAL.
        parameters.catch_sigint_signal = False  # It would keep Ctrl-C for good.
        for name, value in settings.items():
            setattr(parameters, name, value)

    def next(self) -> list[int] | None:
        """The options of the next solution, or None at the end."""
        if self._thread.ident is None:
            _running.add(self)
            self._thread.start()
        self._go_on.put(None)
        while True:
            self._control.check()
            with suppress(Empty):
                return self._found.get(timeout=_POLL)

    def expect(self, *outcomes: str) -> None:
        if self.outcome not in outcomes:
            raise BackendError(f"CP-SAT stopped before the end of its search: {self.outcome}")

    def close(self, patience: float = _PATIENCE) -> None:
        self._stopping = True
        self._go_on.put(None)
        deadline = monotonic() + patience
        while self._thread.is_alive():
            self._solver.stop_search()  # Again and again: it is ignored before the search begins.
            if self._thread is threading.current_thread() or monotonic() > deadline:
                break
            self._thread.join(_POLL)

    def on_solution_callback(self) -> None:
        if not self._stopping:
            chosen = np.flatnonzero(
                list(self.response_proto.solution)[: len(self._options)]
            ).tolist()
            self._found.put([self._options[variable] for variable in chosen])
            self._go_on.get()

    def _solve(self, model: Any) -> None:
        try:
            self._go_on.get()
            if not self._stopping:
                self.outcome = self._solver.status_name(self._solver.solve(model, self))
        except Exception as error:
            self.outcome = repr(error)
        finally:
            _running.discard(self)
            self._found.put(None)
