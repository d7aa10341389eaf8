"""Timing the cases."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import TypeVar, cast

from ubongo._base import checks
from ubongo._base.control import Control, OnProgress, report_finished
from ubongo._base.errors import InvalidValue, SearchTimeout
from ubongo._base.names import NameMap, unknown
from ubongo._base.wording import brief
from ubongo._exact.backends.engine import Engine, WrongSolution
from ubongo._exact.backends.protocol import Backend
from ubongo._exact.backends.registry import chosen, resolve
from ubongo._formats.deck import deck_or_built_in
from ubongo._model.deck import Deck
from ubongo._solving.search import warm_up

from .cases import SUITES, Case, all_cases
from .report import BenchReport, BenchResult, describe_machine

T = TypeVar("T")

_REFERENCE_TIME = 30  # times the limit, since the reference backend is a slow one


def bench(
    backends: str | Backend | Iterable[str | Backend] = "all",
    suites: str | Iterable[str] = "audit",
    *,
    deck: Deck | None = None,
    repeats: int = 3,
    timeout: float | None = 10,
    progress: OnProgress | None = None,
) -> BenchReport:
    """Time backends on suites of work, and check every answer.

    The suites are "audit" and "survey", which use the deck, and "classics", "counts", "awkward",
    "plain", "listing" and "long"; the name of one case will do too. Each repeat starts from fresh
    objects, so that nothing is remembered, and has `timeout` seconds.
    """
    Control(timeout=timeout)
    control = Control(progress=progress)
    repeats = checks.integer(repeats, "the number of repeats", 1)
    cases = select(suites, deck_or_built_in(deck), timeout and _REFERENCE_TIME * timeout)
    engines, waits = [], {}
    for backend in chosen(backends):
        started = perf_counter()
        warm_up(backend, progress=progress)
        engines.append(resolve(backend, control))
        waits[engines[-1].name] = perf_counter() - started
    results = []
    pairs = [(case, engine) for case in cases for engine in engines]
    for index, (case, engine) in enumerate(pairs):
        control.check(index / len(pairs))
        results.append(measure(case, engine, repeats, timeout))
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
    stored = pickle.dumps(case.subject)
    seconds, searches = [], []
    for _ in range(repeats):
        subject, watch = pickle.loads(stored), _Stopwatch()
        timed = watch.timing(engine)
        try:
            started = perf_counter()
            answer = case.run(subject, cast(Backend, timed), timeout)
            seconds.append(perf_counter() - started)
            if not case.is_right(answer):
                return BenchResult(*where, "wrong", message=f"it gave {brief(answer)}")
        except SearchTimeout as error:
            return BenchResult(*where, "timeout", message=str(error))
        except WrongSolution as error:
            return BenchResult(*where, "wrong", message=str(error))
        except Exception as error:  # One backend's failure must not cost the others their results.
            return BenchResult(*where, "error", message=f"{type(error).__name__}: {error}")
        searches.append(watch.seconds)
    return BenchResult(*where, "ok", tuple(seconds), tuple(searches))


class _Stopwatch:
    """Adds up the time that is spent inside a backend."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def timing(self, engine: Engine) -> Engine:
        """The same backend, with the same abilities and trust, on this watch."""
        timed = self._running()
        return replace(
            engine,
            solutions=partial(self._steps, engine.solutions),
            slices=engine.slices and partial(self._steps, engine.slices),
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

    def _steps(self, method: Callable[..., Iterable[T]], *arguments: object) -> Iterator[T]:
        started = perf_counter()
        for step in method(*arguments):
            self.seconds += perf_counter() - started
            yield step
            started = perf_counter()
        self.seconds += perf_counter() - started
