"""OR-Tools CP-SAT: a Boolean for each option, and a constraint for each item.

CP-SAT pushes solutions to a callback, so it runs on a thread of its own, which waits after each
one until the next is asked for. That leaves the caller's thread free to watch the clock and Ctrl-C.
"""

from __future__ import annotations

import atexit
import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from ubongo._base.control import Control
from ubongo._base.errors import BackendError
from ubongo._exact.problem import ExactCover

_POLL = 0.01  # seconds
_PATIENCE = 0.12  # CP-SAT is deaf while it loads a huge model; its thread then ends by itself.

_running: set[_Run] = set()


class CpSat:
    name = "cpsat"

    def solutions(self, problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
        model, options = _model(problem, control)
        run = _Run(model)
        try:
            run.start()
            while (chosen := run.next(control)) is not None:
                yield [options[variable] for variable in chosen]
        finally:
            run.stop(_PATIENCE)
        # Any other status means that the list of solutions may be short.
        if run.outcome not in ("OPTIMAL", "INFEASIBLE"):
            raise BackendError(f"CP-SAT stopped before the end of its search: {run.outcome}")


@atexit.register
def _stop_all() -> None:
    """A thread that is inside CP-SAT when Python ends would abort the process."""
    for run in list(_running):
        run.stop(math.inf)


def _model(problem: ExactCover, control: Control) -> tuple[Any, list[int]]:
    """The model, and the option of each variable. Forbidden options get no variable.

    Every option holds an exactly-once item, so no variable is left free to double the count.
    """
    low, high = problem.low.tolist(), problem.high.tolist()
    forbidden = {item for item, most in enumerate(high) if not most}
    model = cp_model.CpModel()
    options: list[int] = []
    holders: list[list[int]] = [[] for _ in low]
    for option, items in enumerate(control._watch(problem.numbered_options())):
        if forbidden.isdisjoint(items):
            for item in items:
                holders[item].append(len(options))
            options.append(option)
            model.proto.variables.add().domain.extend([0, 1])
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
    """One enumeration, on its own thread."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.outcome = "not started"
        self._found: SimpleQueue[list[int] | None] = SimpleQueue()
        self._go_on: SimpleQueue[None] = SimpleQueue()
        self._stopping = False
        self._thread = threading.Thread(target=self._solve, args=[model], daemon=True)
        self._solver = cp_model.CpSolver()
        settings = self._solver.parameters
        settings.enumerate_all_solutions = True
        settings.num_workers = 1  # More would lose and repeat solutions, and still say OPTIMAL.
        settings.catch_sigint_signal = False  # It would keep Ctrl-C for good.
        # These four gain nothing on tilings, and they delay the first solution.
        settings.cp_model_presolve = False
        settings.cp_model_probing_level = 0
        settings.symmetry_level = 0
        settings.linearization_level = 0

    def start(self) -> None:
        _running.add(self)
        self._thread.start()

    def next(self, control: Control) -> list[int] | None:
        """The variables of the next solution, or None at the end."""
        self._go_on.put(None)
        while True:
            control.check()
            with suppress(Empty):
                return self._found.get(timeout=_POLL)

    def stop(self, patience: float) -> None:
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
            self._found.put(np.flatnonzero(list(self.response_proto.solution)).tolist())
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
