"""An entrant is a solver that takes part in a benchmark. It makes a result of a case's runs."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ubongo.base.control import Control, report_compile
from ubongo.benchmark.identity.code import Code
from ubongo.benchmark.report import OWN_SUITE, BenchResult
from ubongo.benchmark.work.tasks import Case, problem_of

from .backends import BackendSolver
from .outcomes import Failure, Run, as_failures
from .programs import Program
from .shuffles import shuffled

Solver: TypeAlias = BackendSolver | Program

# A case's first run pays for cold caches. If it is no longer than this, it is not counted.
_REHEARSAL_SECONDS = 0.2


class Settings(NamedTuple):
    """How each case is run, which is part of a log's keys. A limit that is not set is infinite."""

    repeats: int
    shuffles: int
    timeout: float
    isolate: bool
    memory: float


class Entrant:
    """A solver that runs in this process, where only its own checks of the time can stop it.

    `Isolated`, in `isolation.py`, is the subclass that gives it a process instead.
    """

    def __init__(
        self, solver: Solver, settings: Settings, control: Control, log: Path | None
    ) -> None:
        self.name = solver.name
        self.code: Code | None = None  # The solver's code is traced only if there is a log.
        self.warm_up = 0.0  # The seconds that its first start took.
        self._solver = solver
        self._settings = settings
        self._control = control
        self._log = log
        self._start_failure: Failure | None = None
        self._has_compiled = False

    def start(self) -> None:
        """Load the solver and warm it up. A failure here is the result of every case."""
        try:
            self._call("start", self._log)
        except Failure as failure:
            self.give_up(failure)

    def give_up(self, failure: Failure) -> None:
        """Make this failure the result of every case."""
        self._start_failure = Failure(failure.status, f"before any search, {failure.message}")

    def close(self) -> None:
        """End the solver's process, if it has one."""

    def measure(self, case: Case, subject: Any, name: str) -> BenchResult:
        """A case's result. It has times only if every run ends in time with the right answer."""
        status: Any = "ok"
        try:
            runs, message = self._all_runs(case, subject)
        except Failure as failure:
            runs = []
            status = failure.status
            message = failure.message
            if status == "memory" and not self._settings.isolate:  # There was no limit to reach.
                status = "error"
        self._control.check()  # A run that was cancelled is no result.
        return BenchResult(
            case.suite,
            case.name,
            name,
            status,
            seconds=tuple(run.seconds for run in runs),
            search_seconds=tuple(run.search_seconds for run in runs),
            message=message,
            task=case.task,
        )

    def _all_runs(self, case: Case, subject: Any) -> tuple[list[Run], str]:
        """The repeats in every order, and the words of their one answer. It may raise `Failure`."""
        self._get_ready()
        if isinstance(self._solver, Program) and not case.is_single:
            raise Failure("skipped", "a program takes only a case that is a single problem")
        runs = []
        answers: set[str] = set()
        for place, variant in self._orders(case, subject):
            try:
                runs += self._repeats(case, variant, answers)
            except Failure as failure:
                raise Failure(failure.status, place + failure.message) from None
        return runs, answers.pop()

    def _orders(self, case: Case, subject: Any) -> Iterator[tuple[str, Any]]:
        """The subject as it is, or else its shuffles. Each has the words that begin its failure."""
        if not self._settings.shuffles or not case.is_single:
            yield "", subject
            return
        problem = problem_of(subject)
        for seed in range(1, self._settings.shuffles + 1):
            yield f"in shuffle {seed}, ", shuffled(problem, seed)

    def _repeats(self, case: Case, subject: Any, answers: set[str]) -> list[Run]:
        """The runs that count, in one order. `answers` has the case's answer so far, if any."""
        runs: list[Run] = []
        while len(runs) < self._settings.repeats:
            run = self._run(case, subject)
            is_rehearsal = not answers and run.seconds <= _REHEARSAL_SECONDS
            if not is_rehearsal:
                runs.append(run)
            answers.add(_checked_answer(case, run.answer))
            if len(answers) > 1:
                raise Failure("wrong", ", and then ".join(sorted(answers)))
        return runs

    def _get_ready(self) -> None:
        """Raise `Failure` unless the solver can take a case."""
        if self._start_failure:
            raise self._start_failure

    def _run(self, case: Case, subject: Any) -> Run:
        run: Run = self._call("run", case.run, subject, self._settings.timeout)
        return run

    def _call(self, method: str, *arguments: object) -> Any:
        """Call a method of the solver's. It goes by name, so that it can be sent to a process."""
        return getattr(self._solver, method)(self._hear, *arguments)

    def _hear(self, kind: str, value: Any) -> None:
        """Take in what the solver tells: see `Tell`."""
        if kind == "name":
            self.name = value
        elif kind == "code":
            self.code = value
        elif kind == "progress" and value.stage == "compile":
            self._has_compiled = True
            report_compile(self._control)


def _checked_answer(case: Case, answer: Any) -> str:
    """Raise `Failure` if an answer is wrong. For a caller's own case, return it in words."""
    with as_failures():
        fault = case.fault(answer)
    if fault:
        raise Failure("wrong", fault)
    if case.suite != OWN_SUITE:
        return ""
    if case.task == "first":
        return "it finds a solution" if answer else "it finds no solution"
    return f"it counts {Decimal(answer):,f}"  # Unlike an int, a Decimal is written at any length.
