"""`bench`: every solver on every case."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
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

from .cases import ON_A_DECK, SUITES, TASKS, Case, all_cases, own_cases, reference_for
from .entrants import Entrant, Settings
from .log import Log
from .programs import Program
from .report import BenchReport, BenchResult, describe_machine
from .timing import Failure, Solver

_REFERENCE_TIME = 30  # times the limit, since the reference backend is a slow one


class _Default(str):
    """Text that the caller did not give."""


_AUDIT = _Default("audit")


def bench(
    backends: str | Backend | Iterable[str | Backend] = "all",
    suites: str | Iterable[str] = _AUDIT,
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

    The suites are "audit", "survey" and "listing", which use the deck, and "classics", "counts",
    "awkward", "plain", "grids", "long", "first" and "colors"; one case's name will do too. Each
    repeat starts from fresh objects, so that nothing is remembered, and has `timeout` seconds.

    `cases` has your own puzzles and problems, by name; a suite is then run only if it is asked
    for. Where no count is `expected` the backends check each other. Under the task "first", a
    count only says whether there is a solution. With `shuffles`, the repeats are made in each of
    so many seeded orders of items and options; a puzzle is encoded first, and loses its symmetry.

    With `isolate`, each backend has a process, which is killed with its children at the time limit
    or at `memory` MiB. Its start may take 30 s, or six times the limit if that is more. `programs`
    has commands by name, which read DLX text and print a count; they are always isolated.

    The file `log` gains a line for each result. One that it already has is not run again, if the
    problem, the settings, the machine, the solver's code and ours are all the same.
    """
    Control(timeout=timeout)
    control = Control(cancel=cancel, progress=progress)
    seconds = math.inf if timeout is None or timeout > 1e9 else float(timeout)
    settings = Settings(
        checks.integer(repeats, "the number of repeats", 1),
        checks.integer(shuffles, "the number of shuffles", 0),
        seconds,
        checks.flag(isolate, "isolate"),
        math.inf if memory is None else checks.finite(memory, "the memory limit"),
    )
    if settings.memory <= 0:
        raise InvalidValue(f"the memory limit must be more than 0 MiB, not {brief(memory)}")
    if memory is not None and not isolate:
        raise InvalidValue("a memory limit needs isolate=True")
    if not isinstance(task, str) or task not in TASKS:
        raise unknown("task", task, TASKS)
    work = [] if cases is None and not expected else own_cases(cases or {}, task, expected or {})
    loaded = deck_or_built_in(deck)
    if not work or (suites is not _AUDIT and suites):
        reference = reference_for(loaded, _REFERENCE_TIME * seconds, cancel)
        work = _select(suites, all_cases(loaded, task, reference)) + work
    if deck is not None and not any(case.name in ON_A_DECK for case in work):
        raise InvalidValue("nothing would use the deck: add the suite audit, survey or listing")
    remarks = [_remark(case, task, shuffles) for case in work]
    if all(remarks):
        raise InvalidValue(f"no case takes that task or order; {work[0].name}: {remarks[0]}")

    solvers = _solvers(backends, programs or {}, settings, cancel)
    book = None if log is None else Log(log, settings)
    log_path = book.path.resolve() if book else None
    entrants = [_entrant(solver, settings, control, log_path) for solver in solvers]
    results: list[BenchResult] = []
    with ExitStack() as stack:
        for entrant in entrants:
            stack.callback(entrant.close)
        started = _start(entrants, are_named=not isinstance(backends, str) or backends != "all")
        for index, case in enumerate(work):
            subject = case.make()
            key = book.key_of(case, subject) if book else ""
            timed = []
            for turn, (name, entrant) in enumerate(started.items()):
                control.check((index + turn / len(started)) / len(work))
                if book:
                    result = book.result(key, entrant, case, subject, name)
                else:
                    result = entrant.measure(case, subject, name)
                timed.append(replace(result, message=result.message or remarks[index]))
            results += _compared(timed)
    report_finished(control)
    waits = NameMap("backend", ((name, entrant.warm_up) for name, entrant in started.items()))
    machine = NameMap("fact", describe_machine().items())
    return BenchReport(tuple(results), waits, machine, seconds if seconds < math.inf else None)


def _select(suites: str | Iterable[str], every: Iterable[Case]) -> list[Case]:
    """The cases of these suites, or of these names."""
    names = [suites] if isinstance(suites, str) else checks.listed(suites, 1000, "suites")
    if not names:
        raise InvalidValue("the benchmark needs at least one suite")
    cases = list(every)
    known = list(dict.fromkeys([*SUITES, *(case.name for case in cases)]))
    for name in names:
        if name not in known:
            raise unknown("suite", name, known)
    return [case for case in cases if case.suite in names or case.name in names]


def _remark(case: Case, task: str, shuffles: int) -> str:
    """What a case does otherwise than it was asked to, for the report; or nothing."""
    if task not in ("count", case.task):
        return f"its task is always {case.task!r}, not {task!r}"
    if shuffles and not case.is_single:
        return "it has many problems, so it is not shuffled"
    return ""


def _solvers(
    backends: Any, programs: object, settings: Settings, cancel: Cancel | None
) -> list[Solver | Program]:
    """No backend is imported here, as that too may crash."""
    if not isinstance(programs, Mapping):
        raise InvalidType(f"programs must map names to commands, not {brief(programs)}")
    if isinstance(backends, str) and backends == "all":
        backends = available_backends()
    solvers: list[Solver | Program] = [
        Solver(backend, is_alone=True) if settings.isolate else Solver(backend, cancel)
        for backend in (() if programs and not backends else chosen(backends))
    ]
    return solvers + [Program(name, command) for name, command in programs.items()]


def _entrant(
    solver: Solver | Program, settings: Settings, control: Control, log: Path | None
) -> Entrant:
    if settings.isolate or isinstance(solver, Program):
        from .isolation import Isolated

        return Isolated(solver, settings, control, log)
    return Entrant(solver, settings, control, log)


def _start(entrants: list[Entrant], are_named: bool) -> dict[str, Entrant]:
    """The entrants, each under a name of its own.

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
        names = (entrant.name if k == 1 else f"{entrant.name} ({k})" for k in count(1))
        started[next(name for name in names if name not in started)] = entrant
    return started


def _compared(results: list[BenchResult]) -> list[BenchResult]:
    """The results for one case. No vote is taken: each message has an answer."""
    if len({result.message for result in results if result.status == "ok"}) <= 1:
        return results
    untimed: dict[str, Any] = {"status": "disagree", "seconds": (), "search_seconds": ()}
    return [replace(result, **untimed) if result.status == "ok" else result for result in results]
