"""Timing the cases."""

from __future__ import annotations

import gc
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from functools import partial
from time import perf_counter
from typing import Any, TypeVar, cast

from ubongo._base import checks
from ubongo._base.control import Control, OnProgress, report_finished
from ubongo._base.errors import InvalidValue, SearchTimeout
from ubongo._base.names import NameMap, unknown
from ubongo._exact.backends.engine import Engine, WrongSolution
from ubongo._exact.backends.protocol import Backend
from ubongo._exact.backends.registry import chosen, resolve
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._exact.problem.rewriting import Unsupported
from ubongo._formats.deck import deck_or_built_in
from ubongo._model.deck import Deck
from ubongo._model.puzzle import Puzzle
from ubongo._solving.solving import warm_up

from .cases import OWN, SUITES, Case, all_cases, own_cases
from .report import BenchReport, BenchResult, describe_machine

T = TypeVar("T")

_REFERENCE_TIME = 30  # times the limit, since the reference backend is a slow one
_REHEARSAL = 0.2  # A first run of fewer seconds is not counted: it pays for cold caches.


class _Default(str):
    """Text that the caller did not give."""


_AUDIT = _Default("audit")


def bench(
    backends: str | Backend | Iterable[str | Backend] = "all",
    suites: str | Iterable[str] = _AUDIT,
    *,
    cases: Mapping[str, Puzzle | ExactCover] | None = None,
    deck: Deck | None = None,
    repeats: int = 3,
    timeout: float | None = 10,
    progress: OnProgress | None = None,
) -> BenchReport:
    """Time backends on suites of work, and check every answer.

    The suites are "audit", "survey" and "listing", which use the deck, and "classics", "counts",
    "awkward", "plain", "grids" and "long"; one case's name will do too. Each repeat starts from
    fresh objects, so that nothing is remembered, and has `timeout` seconds.

    `cases` has your own puzzles and problems to count, by name; a suite is then run only if it is
    asked for. On those the backends check each other, and a disagreement is the result.
    """
    Control(timeout=timeout)
    control = Control(progress=progress)
    repeats = checks.integer(repeats, "the number of repeats", 1)
    deck, work = deck_or_built_in(deck), [] if cases is None else own_cases(cases)
    if not work or (suites is not _AUDIT and suites):
        work = select(suites, deck, timeout and _REFERENCE_TIME * timeout) + work
    engines, waits = [], {}
    for backend in chosen(backends):
        started = perf_counter()
        warm_up(backend, progress=progress)
        engines.append(resolve(backend, control))
        waits[engines[-1].name] = perf_counter() - started
    results: list[BenchResult] = []
    for index, case in enumerate(work):
        timed = []
        for turn, engine in enumerate(engines):
            control.check((index + turn / len(engines)) / len(work))
            timed.append(measure(case, engine, repeats, timeout))
        results += _compared(timed) if case.suite == OWN else timed
    report_finished(control)
    machine = NameMap("fact", describe_machine().items())
    return BenchReport(tuple(results), NameMap("backend", waits.items()), machine)


def select(suites: str | Iterable[str], deck: Deck, timeout: float | None = None) -> list[Case]:
    """The cases of these suites, or of these names."""
    names = [suites] if isinstance(suites, str) else checks.listed(suites, 1000, "suites")
    if not names:
        raise InvalidValue("the benchmark needs at least one suite")
    cases = list(all_cases(deck, timeout))
    known = list(dict.fromkeys([*SUITES, *(case.name for case in cases)]))
    for name in names:
        if name not in known:
            raise unknown("suite", name, known)
    return [case for case in cases if case.suite in names or case.name in names]


def measure(case: Case, engine: Engine, repeats: int, timeout: float | None) -> BenchResult:
    """One case's times; but none, unless every repeat ends in time with the right answer."""
    where = case.suite, case.name, engine.name
    # A caller's labels may be anything, and a problem remembers nothing.
    stored = None if isinstance(case.subject, ExactCover) else pickle.dumps(case.subject)
    seconds: list[float] = []
    searches, answers, is_first = [], set(), True
    gc.collect()  # Or the first run would pay for what an import has left.
    while len(seconds) < repeats:
        subject, watch = pickle.loads(stored) if stored else case.subject, _Stopwatch()
        timed = watch.timing(engine)
        try:
            started = perf_counter()
            answer = case.run(subject, cast(Backend, timed), timeout)
            took = perf_counter() - started
            if fault := case.fault(answer):
                return BenchResult(*where, "wrong", message=fault)
        except Unsupported as error:
            return BenchResult(*where, "skipped", message=str(error))
        except SearchTimeout as error:
            return BenchResult(*where, "timeout", message=str(error))
        except WrongSolution as error:
            return BenchResult(*where, "wrong", message=str(error))
        except Exception as error:  # One backend's failure must not cost the others their results.
            return BenchResult(*where, "error", message=f"{type(error).__name__}: {error}")
        answers |= {f"it counts {Decimal(answer):,f}"} if case.suite == OWN else set()
        if not is_first or took > _REHEARSAL:
            seconds.append(took)
            searches.append(watch.seconds)
        is_first = False
    if len(answers) > 1:
        return BenchResult(*where, "wrong", message=", and then ".join(sorted(answers)))
    return BenchResult(*where, "ok", tuple(seconds), tuple(searches), "".join(answers))


def _compared(results: list[BenchResult]) -> list[BenchResult]:
    """The results for a case with no known answer. No vote is taken: each message has a count."""
    if len({result.message for result in results if result.status == "ok"}) <= 1:
        return results
    untimed: dict[str, Any] = {"status": "disagree", "seconds": (), "search_seconds": ()}
    return [replace(result, **untimed) if result.status == "ok" else result for result in results]


class _Stopwatch:
    """Adds up the time that is spent inside a backend."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def timing(self, engine: Engine) -> Engine:
        """The same backend, with the same abilities and trust, on this watch."""
        timed = self._running()
        return replace(
            engine,
            solutions=engine.solutions and partial(self._steps, engine.solutions),
            schedule=partial(self._steps, engine.schedule),
            count=engine.count and timed(engine.count),
            batch=engine.batch and timed(engine.batch),
            first=engine.first and timed(engine.first),
        )

    @contextmanager
    def _running(self) -> Iterator[None]:
        started = perf_counter()
        try:
            yield
        finally:
            self.seconds += perf_counter() - started

    def _steps(
        self, method: Callable[..., Iterable[T]], *arguments: object
    ) -> Generator[T, None, None]:
        started = perf_counter()
        for step in method(*arguments):
            self.seconds += perf_counter() - started
            yield step
            started = perf_counter()
        self.seconds += perf_counter() - started
