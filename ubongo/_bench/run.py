"""`bench`: every solver on every case."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from itertools import count
from time import perf_counter
from typing import Any, Literal

from ubongo._base import checks
from ubongo._base.control import Cancel, Control, OnProgress, report_finished
from ubongo._base.errors import BackendError, InvalidType, InvalidValue
from ubongo._base.names import NameMap, unknown
from ubongo._base.wording import brief
from ubongo._exact.backends.protocol import Backend
from ubongo._exact.backends.registry import available_backends, chosen
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._formats.deck import deck_or_built_in
from ubongo._formats.text import PathLike
from ubongo._model.deck import Deck
from ubongo._model.puzzle import Puzzle

from .cases import ON_A_DECK, SUITES, TASKS, Case, all_cases, own_cases, reference_for
from .entrants import Entrant, Settings
from .log import Log, key_of
from .programs import Program
from .report import BenchReport, BenchResult, describe_machine
from .timing import Solver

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

    The file `log` gains a line for each result. One that it already has, for the same backend's
    name, problem and settings, is not run again.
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
        warnings.warn("the deck is ignored: only audit, survey and listing use it", stacklevel=2)
    for case in work:
        if task not in ("count", case.task) or (shuffles and not case.is_single):
            warnings.warn(f"{case.name} has its own task or order, and keeps it", stacklevel=2)

    entrants = _entrants(backends, programs or {}, settings, cancel, control)
    book, results = None if log is None else Log(log), list[BenchResult]()
    with ExitStack() as stack:
        for entrant in entrants:
            stack.callback(entrant.close)
        started = _start(entrants, may_lack=isinstance(backends, str) and backends == "all")
        for index, case in enumerate(work):
            subject, timed = case.make(), []
            key = key_of(case, subject, settings) if book else ""
            for turn, (name, entrant) in enumerate(started.items()):
                control.check((index + turn / len(started)) / len(work))
                if not (result := book.results.get((key, name)) if book else None):
                    result = entrant.measure(case, subject, name)
                    if book:
                        book.add(key, result)
                timed.append(result)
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


def _entrants(
    backends: Any, programs: object, settings: Settings, cancel: Cancel | None, control: Control
) -> list[Entrant]:
    """No backend is imported here, as that too may crash."""
    if not isinstance(programs, Mapping):
        raise InvalidType(f"programs must map names to commands, not {brief(programs)}")
    if isinstance(backends, str) and backends == "all":
        backends = available_backends()
    if settings.isolate or programs:
        from .isolation import Isolated
    entrants = [
        Isolated(Solver(backend), settings, control)
        if settings.isolate
        else Entrant(Solver(backend, cancel), settings, control)
        for backend in (() if programs and not backends else chosen(backends))
    ]
    return entrants + [Isolated(Program(*one), settings, control) for one in programs.items()]


def _start(entrants: list[Entrant], may_lack: bool) -> dict[str, Entrant]:
    """Those that can be loaded, each under a name of its own."""
    started: dict[str, Entrant] = {}
    for entrant in entrants:
        before = perf_counter()
        with suppress(BackendError) if may_lack else nullcontext():
            entrant.start()
            entrant.warm_up = perf_counter() - before
            names = (entrant.name + f" ({k})" * (k > 1) for k in count(1))
            started[next(name for name in names if name not in started)] = entrant
    return started


def _compared(results: list[BenchResult]) -> list[BenchResult]:
    """The results for one case. No vote is taken: each message has an answer."""
    if len({result.message for result in results if result.status == "ok"}) <= 1:
        return results
    untimed: dict[str, Any] = {"status": "disagree", "seconds": (), "search_seconds": ()}
    return [replace(result, **untimed) if result.status == "ok" else result for result in results]
