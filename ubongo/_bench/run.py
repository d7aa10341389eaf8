"""Timing the cases."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import Any, TypeVar

from ubongo._base import limits
from ubongo._base.control import Control, OnProgress
from ubongo._base.errors import InvalidValue, SearchTimeout
from ubongo._base.names import NameMap, unknown
from ubongo._exact.backends.protocol import Backend
from ubongo._exact.backends.registry import chosen, resolve
from ubongo._exact.problem import ExactCover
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

    The suites are "audit" and "survey", which use the deck, and "classics", "counts", "awkward"
    and "long"; the name of one case will do too. Each repeat starts from fresh objects, so that
    nothing is remembered, and has `timeout` seconds.
    """
    Control(timeout=timeout)
    control = Control(progress=progress)
    repeats = limits.integer(repeats, "the number of repeats", 1)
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
    control._finish()
    machine = NameMap("fact", describe_machine().items())
    return BenchReport(tuple(results), NameMap("backend", waits.items()), machine)


def select(suites: str | Iterable[str], deck: Deck, timeout: float | None = None) -> list[Case]:
    """The cases of these suites, or of these names."""
    names = [suites] if isinstance(suites, str) else limits.listed(suites, 1000, "suites")
    if not names:
        raise InvalidValue("the benchmark needs at least one suite")
    cases = list(all_cases(deck, timeout))
    known = list(dict.fromkeys([*SUITES, *(case.name for case in cases)]))
    for name in names:
        if name not in known:
            raise unknown("suite", name, known)
    return [case for case in cases if case.suite in names or case.name in names]


def measure(case: Case, backend: Backend, repeats: int, timeout: float | None) -> BenchResult:
    """One case's times; but none, unless every repeat ends in time with the right answer."""
    where = case.suite, case.name, backend.name
    stored = pickle.dumps(case.subject)
    seconds, searches = [], []
    for _ in range(repeats):
        subject, watch = pickle.loads(stored), _Stopwatch(backend)
        try:
            started = perf_counter()
            answer = case.run(subject, watch, timeout)
            seconds.append(perf_counter() - started)
            if not case.is_right(answer):
                return BenchResult(*where, "wrong", message=f"it gave {limits.brief(answer)}")
        except SearchTimeout as error:
            return BenchResult(*where, "timeout", message=str(error))
        except Exception as error:  # One backend's failure must not cost the others their results.
            return BenchResult(*where, "error", message=f"{type(error).__name__}: {error}")
        searches.append(watch.seconds)
    return BenchResult(*where, "ok", tuple(seconds), tuple(searches))


class _Stopwatch:
    """Stands in for a backend, with just its methods, and adds up the time spent in them."""

    def __init__(self, backend: Backend) -> None:
        self.name = backend.name
        self.seconds = 0.0
        self._backend = backend

    def solutions(self, problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
        return self._steps(self._backend.solutions, problem, control)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method: Callable[..., Any] = getattr(self._backend, name)
        if name == "_solution_rows":
            return lambda *arguments: self._steps(method, *arguments)
        return self._running()(method)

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
