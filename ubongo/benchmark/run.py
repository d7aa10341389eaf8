"""`bench`, which checks its arguments, starts each solver, and measures it on every case."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any, Literal

from ubongo.base import checks
from ubongo.base.control import Cancel, Control, OnProgress, report_finished
from ubongo.base.errors import BackendError, InvalidType, InvalidValue
from ubongo.base.files.text import PathLike
from ubongo.base.names import NameMap, unknown
from ubongo.base.wording import brief
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import available_backends, chosen
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.formats.deck import deck_or_built_in
from ubongo.model.deck import Deck
from ubongo.model.puzzle import Puzzle

from .cases import ON_A_DECK, SUITES, all_cases, own_cases
from .log import Log
from .machine import describe_machine
from .report import BenchReport, BenchResult
from .solvers.backends import BackendSolver
from .solvers.entrants import Entrant, Settings, Solver
from .solvers.outcomes import Failure
from .solvers.programs import Program
from .work.faults import reference_for
from .work.tasks import TASKS, Case, Task

# The reference audit may take this many times the limit, since its backend is a slow one.
_REFERENCE_PATIENCE = 30
_LONGEST_LIMIT = 1e9  # A time limit of more seconds is the same as none.
_MOST_SUITES = 1000


class _Default(str):
    """A default that reads as plain text in a signature, yet can be told from the caller's."""


_DEFAULT_SUITE = _Default("audit")


def bench(
    backends: str | Backend | Iterable[str | Backend] = "all",
    suites: str | Iterable[str] = _DEFAULT_SUITE,
    *,
    cases: Mapping[str, Puzzle | ExactCover] | None = None,
    expected: Mapping[str, int] | None = None,
    task: Literal["count", "first", "list"] = "count",
    programs: Mapping[str, str] | None = None,
    deck: Deck | None = None,
    repeats: int = 3,
    shuffles: int = 0,
    timeout: float | None = 10,
    isolate: bool = False,
    memory: float | None = None,
    log: PathLike | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> BenchReport:
    """Time backends on suites of work, and check every answer.

    >>> report = bench("algox", cases={"ab": ExactCover(["ab", "a", "b"])}, expected={"ab": 2})
    >>> report.ok, report.results[0].message
    (True, 'it counts 2')

    The suites "audit", "survey" and "listing" use the deck. The others are "classics", "counts",
    "awkward", "plain", "grids", "long", "first" and "colors". One case's name will do for a suite.
    Each repeat starts from fresh objects, so that nothing is remembered, and has `timeout` seconds.

    `cases` has your own puzzles and problems, by name; a suite is then run only if it is asked
    for. Where no count is `expected`, the backends check each other. Under the task "first", an
    expected count only says whether there is a solution. `shuffles` is a number of seeded orders of
    the items and options, and the repeats are made in each. A puzzle is encoded before it is
    shuffled, so its symmetry is not used.

    With `isolate`, each backend has a process, which is killed with its children at the time limit
    or at `memory` MiB. Its start may take 30 s, or six times the limit if that is more. `programs`
    has commands by name, which read DLX text and print a count; they are always isolated.

    The file `log` gains a line for each result. A result that it already has is not measured again,
    if the problem, the settings, the machine, the solver's code and ours are all the same.
    """
    Control(timeout=timeout)  # This only checks the value: the limit is for each run, not for all.
    control = Control(cancel=cancel, progress=progress)
    settings = _checked_settings(repeats, shuffles, timeout, isolate, memory)
    if not isinstance(task, str) or task not in TASKS:
        raise unknown("task", task, TASKS)

    to_run: list[Case] = []
    if cases is not None or expected:
        to_run = own_cases(cases or {}, task, expected or {})
    deck_in_use = deck_or_built_in(deck)
    has_asked_for_suites = suites is not _DEFAULT_SUITE and bool(suites)
    if has_asked_for_suites or not to_run:
        reference = reference_for(deck_in_use, _REFERENCE_PATIENCE * settings.timeout, cancel)
        to_run = _selected(suites, all_cases(deck_in_use, task, reference)) + to_run
    if deck is not None and not any(case.name in ON_A_DECK for case in to_run):
        raise InvalidValue("nothing would use the deck: add the suite audit, survey or listing")
    remarks = [_remark(case, task, shuffles) for case in to_run]
    if all(remarks):
        raise InvalidValue(f"no case takes that task or order; {to_run[0].name}: {remarks[0]}")

    solvers = _solvers(backends, programs or {}, settings, cancel)
    open_log = None if log is None else Log(log, settings)
    log_path = open_log.path.resolve() if open_log else None
    entrants = [_entrant(solver, settings, control, log_path) for solver in solvers]
    with ExitStack() as stack:
        for entrant in entrants:
            stack.callback(entrant.close)
        started = _start(entrants, are_named=not _means_all(backends))
        results = _race(started, to_run, remarks, open_log, control)
    report_finished(control)

    warm_up = NameMap("backend", ((name, entrant.warm_up) for name, entrant in started.items()))
    machine = NameMap("fact", describe_machine().items())
    limit = settings.timeout if settings.timeout < math.inf else None
    return BenchReport(tuple(results), warm_up, machine, limit)


def _checked_settings(
    repeats: int, shuffles: int, timeout: float | None, isolate: bool, memory: float | None
) -> Settings:
    settings = Settings(
        repeats=checks.integer(repeats, "the number of repeats", 1),
        shuffles=checks.integer(shuffles, "the number of shuffles", 0),
        timeout=math.inf if timeout is None or timeout > _LONGEST_LIMIT else float(timeout),
        isolate=checks.flag(isolate, "isolate"),
        memory=math.inf if memory is None else checks.finite(memory, "the memory limit"),
    )
    if settings.memory <= 0:
        raise InvalidValue(f"the memory limit must be more than 0 MiB, not {brief(memory)}")
    if memory is not None and not isolate:
        raise InvalidValue("a memory limit needs isolate=True")
    return settings


def _selected(suites: str | Iterable[str], built_in: Iterable[Case]) -> list[Case]:
    """The built-in cases that are in these suites, or that have these names."""
    names = [suites] if isinstance(suites, str) else checks.listed(suites, _MOST_SUITES, "suites")
    if not names:
        raise InvalidValue("the benchmark needs at least one suite")
    cases = list(built_in)
    known_names = list(dict.fromkeys([*SUITES, *(case.name for case in cases)]))
    for name in names:
        if name not in known_names:
            raise unknown("suite", name, known_names)
    return [case for case in cases if case.suite in names or case.name in names]


def _remark(case: Case, task: Task, shuffles: int) -> str:
    """A note for the report if a case ignores the task or the shuffles; otherwise no text."""
    if task not in ("count", case.task):
        return f"its task is always {case.task!r}, not {task!r}"
    if shuffles and not case.is_single:
        return "it has many problems, so it is not shuffled"
    return ""


def _means_all(backends: object) -> bool:
    return isinstance(backends, str) and backends == "all"


def _solvers(
    backends: Any, programs: object, settings: Settings, cancel: Cancel | None
) -> list[Solver]:
    """The backends, and then the programs. No backend is imported yet, as that too may crash."""
    if not isinstance(programs, Mapping):
        raise InvalidType(f"programs must map names to commands, not {brief(programs)}")
    if _means_all(backends):
        backends = available_backends()
    has_only_programs = bool(programs) and not backends
    solvers: list[Solver] = []
    if not has_only_programs:
        for backend in chosen(backends):
            if settings.isolate:
                solvers.append(BackendSolver(backend, is_isolated=True))
            else:
                solvers.append(BackendSolver(backend, cancel))
    solvers += [Program(name, command) for name, command in programs.items()]
    return solvers


def _entrant(solver: Solver, settings: Settings, control: Control, log: Path | None) -> Entrant:
    if settings.isolate or isinstance(solver, Program):
        from .solvers.isolation import Isolated  # It needs packages that a browser does not have.

        return Isolated(solver, settings, control, log)
    return Entrant(solver, settings, control, log)


def _start(entrants: list[Entrant], are_named: bool) -> dict[str, Entrant]:
    """Start the entrants, and return each under a name that no other has.

    A backend that cannot be loaded is the caller's mistake if they named it, and else a failure.
    """
    started: dict[str, Entrant] = {}
    for entrant in entrants:
        before = perf_counter()
        try:
            entrant.start()
        except BackendError as error:
            if are_named:
                raise
            entrant.give_up(Failure("error", str(error)))
        entrant.warm_up = perf_counter() - before

        name = entrant.name
        namesakes = 1
        while name in started:
            namesakes += 1
            name = f"{entrant.name} ({namesakes})"
        started[name] = entrant
    return started


def _race(
    entrants: Mapping[str, Entrant],
    cases: list[Case],
    remarks: list[str],
    log: Log | None,
    control: Control,
) -> list[BenchResult]:
    """Every entrant's result on every case. A result with no message gets its case's remark."""
    results = []
    for index, case in enumerate(cases):
        subject = case.make()
        key = log.key_of(case, subject) if log else ""
        results_of_case = []
        for turn, (name, entrant) in enumerate(entrants.items()):
            cases_done = index + turn / len(entrants)
            control.check(cases_done / len(cases))
            if log:
                result = log.result(key, entrant, case, subject, name)
            else:
                result = entrant.measure(case, subject, name)
            results_of_case.append(replace(result, message=result.message or remarks[index]))
        results += _cross_checked(results_of_case)
    return results


def _cross_checked(results: list[BenchResult]) -> list[BenchResult]:
    """One case's results. If their messages give different answers, each "ok" becomes "disagree".

    No vote is taken, as the majority may be wrong.
    """
    answers = {result.message for result in results if result.status == "ok"}
    if len(answers) <= 1:
        return results
    untimed: dict[str, Any] = {"status": "disagree", "seconds": (), "search_seconds": ()}
    return [replace(result, **untimed) if result.status == "ok" else result for result in results]
