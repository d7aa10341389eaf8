"""A solver in a benchmark, and how it is measured on one case."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from random import Random
from typing import Any

import numpy as np

from ubongo._base.control import Control, report_compile
from ubongo._exact.backends.registry import BUILT_IN, DEFAULT
from ubongo._exact.problem.derived import with_options
from ubongo._exact.problem.exact_cover import ExactCover, extensions_of, unchecked_problem
from ubongo._solving.encoded import encode

from . import faults
from .cases import OWN, Case, Found
from .programs import Program
from .report import BenchResult
from .timing import Failure, Run, Solver, failures

_REHEARSAL = 0.2  # A first run of fewer seconds is not counted: it pays for cold caches.


class Entrant:
    """It runs in this process, where only its own checks can stop it."""

    def __init__(
        self, solver: Solver | Program, label: str, timeout: float, memory: float, control: Control
    ) -> None:
        self._solver, self._timeout, self._memory, self._control = solver, timeout, memory, control
        self.name, self.is_built_in = label, label in (*BUILT_IN, DEFAULT)
        self._unfit: Failure | None = None
        self._has_compiled = False

    def start(self) -> None:
        """Load the solver and warm it up. A failure here is the result of every case."""
        self._has_compiled = False
        try:
            self.name = self._call("load")
            self._call("prepare")
        except Failure as failure:
            self._unfit = Failure(failure.args[0], f"before any search, {failure.args[1]}")

    def run(self, work: Any, subject: Any) -> Run:
        run: Run = self._call("run", work, subject, self._timeout)
        return run

    def end_result(self) -> float | None:
        """The peak MiB since the last result, if it is known."""

    def close(self) -> None:
        """End any process."""

    def measure(
        self, case: Case, subject: Any, name: str, repeats: int, shuffles: int
    ) -> BenchResult:
        """One case's times; but none, unless every run ends in time with the right answer."""
        runs: list[Run] = []
        answers: set[str] = set()
        status: Any = "ok"
        order = ""
        try:
            if self._unfit:
                raise self._unfit
            if isinstance(self._solver, Program) and not case.is_single:
                raise Failure("skipped", "a program takes only a case that is a single problem")
            for order, one in _orders(subject, shuffles * case.is_single):  # noqa: B007
                enough = len(runs) + repeats
                while len(runs) < enough:
                    run = self.run(case.run, one)
                    runs += [run] * (bool(answers) or run.seconds > _REHEARSAL)
                    answers.add(_checked(case, one, run.answer))
                    if len(answers) > 1:
                        raise Failure("wrong", ", and then ".join(sorted(answers)))
            (message,) = answers
        except Failure as failure:
            status, message, runs = failure.args[0], order + failure.args[1], []
        self._control.check()  # A run that was cancelled is no result.
        times = tuple(run.seconds for run in runs), tuple(run.search_seconds for run in runs)
        peak = self.end_result()
        return BenchResult(case.suite, case.name, name, status, *times, message, peak, case.task)

    def _call(self, method: str, *arguments: object) -> Any:
        try:
            return getattr(self._solver, method)(self._hear, *arguments)
        except Failure as failure:  # Here there is no limit on memory to reach.
            raise Failure(failure.args[0].replace("memory", "error"), failure.args[1]) from None

    def _hear(self, kind: str, value: Any) -> None:
        if kind == "progress" and value.stage == "compile":
            self._has_compiled = True
            report_compile(self._control)


def _checked(case: Case, subject: Any, answer: Any) -> str:
    """The answer in words, for a caller's own case."""
    total, some = answer if isinstance(answer, Found) else (answer, ())
    with failures():
        fault = faults.of_solutions(subject, some) or case.fault(total)
    if fault:
        raise Failure("wrong", fault)
    if case.suite != OWN:
        return ""
    if case.task == "first":
        return f"it finds {'a' if total else 'no'} solution"
    return f"it counts {Decimal(total):,f}"


def _orders(subject: Any, shuffles: int) -> Iterator[tuple[str, Any]]:
    """The subject as it is; or else its problem in seeded orders, with secondary items last."""
    if not shuffles:
        yield "", subject
        return
    problem = subject if isinstance(subject, ExactCover) else encode(subject).problem
    is_secondary = ((problem.low == 0) & (problem.high == 1)).tolist()
    for seed in range(1, shuffles + 1):
        options, items = (
            Random(seed).sample(range(n), n) for n in (problem.n_options, problem.n_items)
        )
        items.sort(key=is_secondary.__getitem__)
        mixed = with_options(problem, np.array(options, np.int64))
        arrays = mixed.starts, np.argsort(items)[mixed.entries], mixed.low[items], mixed.high[items]
        labels = tuple(problem.labels[item] for item in items)
        yield f"in shuffle {seed}, ", unchecked_problem(labels, *arrays, extensions_of(mixed))
