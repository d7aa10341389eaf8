"""A solver in a benchmark, and how it is measured on one case."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ubongo.base.control import Control, report_compile
from ubongo.exact.problem.derived import with_options
from ubongo.exact.problem.exact_cover import ExactCover, extensions_of, unchecked_problem
from ubongo.solving.encoding.encoded import encode

from .cases import Case
from .identity import Code
from .programs import Program
from .report import OWN, BenchResult
from .timing import Failure, Run, Solver, failures

_REHEARSAL = 0.2  # A first run of fewer seconds is not counted: it pays for cold caches.


class Settings(NamedTuple):
    """How each case is run. A log's keys depend on all of these."""

    repeats: int
    shuffles: int
    timeout: float
    isolate: bool
    memory: float


class Entrant:
    """It runs in this process, where only its own checks can stop it."""

    def __init__(
        self, solver: Solver | Program, settings: Settings, control: Control, log: Path | None
    ) -> None:
        self._log = log
        self.code: Code | None = None  # It is found out only for a log.
        self.name, self._solver = solver.name, solver
        self._settings, self._control = settings, control
        self._unfit: Failure | None = None
        self.warm_up, self._has_compiled = 0.0, False

    def start(self) -> None:
        """Load the solver and warm it up. A failure here is the result of every case."""
        try:
            self._call("start", self._log)
        except Failure as failure:
            self.give_up(failure)

    def give_up(self, failure: Failure) -> None:
        """Make this failure the result of every case."""
        self._unfit = Failure(failure.status, f"before any search, {failure.message}")

    def close(self) -> None:
        """End any process."""

    def measure(self, case: Case, subject: Any, name: str) -> BenchResult:
        """One case's times; but none, unless every run ends in time with the right answer."""
        runs: list[Run] = []
        status: Any = "ok"
        order, answers = "", set[str]()
        try:
            self._get_ready()
            if isinstance(self._solver, Program) and not case.is_single:
                raise Failure("skipped", "a program takes only a case that is a single problem")
            for order, one in _orders(subject, self._settings.shuffles * case.is_single):  # noqa: B007
                enough = len(runs) + self._settings.repeats
                while len(runs) < enough:
                    run = self._run(case, one)
                    if answers or run.seconds > _REHEARSAL:
                        runs.append(run)
                    answers.add(_checked(case, run.answer))
                    if len(answers) > 1:
                        raise Failure("wrong", ", and then ".join(sorted(answers)))
            (message,) = answers
        except Failure as failure:
            status, message, runs = failure.status, order + failure.message, []
            if status == "memory" and not self._settings.isolate:  # There was no limit to reach.
                status = "error"
        self._control.check()  # A run that was cancelled is no result.
        times = tuple(run.seconds for run in runs), tuple(run.search_seconds for run in runs)
        return BenchResult(case.suite, case.name, name, status, *times, message, None, case.task)

    def _get_ready(self) -> None:
        if self._unfit:
            raise self._unfit

    def _run(self, case: Case, subject: Any) -> Run:
        run: Run = self._call("run", case.run, subject, self._settings.timeout)
        return run

    def _call(self, method: str, *arguments: object) -> Any:
        return getattr(self._solver, method)(self._hear, *arguments)

    def _hear(self, kind: str, value: Any) -> None:
        if kind == "name":
            self.name = value
        elif kind == "code":
            self.code = value
        elif kind == "progress" and value.stage == "compile":
            self._has_compiled = True
            report_compile(self._control)


def _checked(case: Case, answer: Any) -> str:
    """The answer in words, for a caller's own case."""
    with failures():
        fault = case.fault(answer)
    if fault:
        raise Failure("wrong", fault)
    if case.suite != OWN:
        return ""
    if case.task == "first":
        return f"it finds {'a' if answer else 'no'} solution"
    return f"it counts {Decimal(answer):,f}"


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
