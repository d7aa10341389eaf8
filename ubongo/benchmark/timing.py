"""One timed run of a backend. Only its own time is on its clock."""

from __future__ import annotations

import gc
import pickle
import sys
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ubongo.base.arrays import Rows
from ubongo.base.control import Cancel, Control
from ubongo.base.errors import SearchTimeout
from ubongo.exact.backends.engine import Engine, WrongSolution
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import BUILT_IN, DEFAULT, resolve
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.problem.rewriting import Unsupported
from ubongo.exact.work import Report

from . import identity
from .cases import TASKS, Work
from .checking import check

# A solver tells its "name" and "code", its warm-up's "progress", and the seconds that are "left".
Tell: TypeAlias = Callable[[str, Any], object]
_BLOCK = 1024  # The most solutions that wait to be checked.


@dataclass(eq=False)
class Failure(Exception):
    """Why a result has no time."""

    status: str
    message: str


class Run(NamedTuple):
    answer: Any
    seconds: float
    search_seconds: float


@contextmanager
def failures(timeout: float | None = None) -> Iterator[None]:
    """Whatever goes wrong in a backend is its result, and must not cost the others theirs."""
    try:
        yield
    except Unsupported as error:
        raise Failure("skipped", str(error)) from None
    except WrongSolution as error:
        raise Failure("wrong", str(error)) from None
    except (Exception, SystemExit) as error:
        if isinstance(error, SearchTimeout) and timeout is not None:
            raise late(timeout) from None
        status = "memory" if isinstance(error, MemoryError) else "error"
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {str(error)[:500]}"
        raise Failure(status, f"{cause} ({Path(place.filename).name}:{place.lineno})") from None


def late(timeout: float) -> Failure:
    return Failure("timeout", f"no answer within the time limit of {timeout:g} s")


class Solver:
    """A backend as the benchmark drives it. One that is named is imported only by `start`."""

    def __init__(self, backend: Any, cancel: Cancel | None = None, is_alone: bool = False) -> None:
        """It `is_alone` if it will start in a new process."""
        if not isinstance(backend, str) or backend.startswith("__main__:"):
            backend = resolve(backend, Control())  # Another process would not find it.
        self.name: str = getattr(backend, "name", backend)
        self.is_built_in = backend in (*BUILT_IN, DEFAULT)
        self._backend: str | Backend = backend
        self._cancel = cancel
        self._is_alone = is_alone

    def start(self, tell: Tell, log: Path | None) -> None:
        """Load the backend and warm it up. For a `log`, tell which code that is."""
        known_modules = set(sys.modules)
        self._engine = resolve(self._backend, Control())
        tell("name", self._engine.name)
        if log:
            tell("code", self._code(sys.modules.keys() - known_modules, log))
        with failures():
            self._engine.warm_up(Control(cancel=self._cancel, progress=partial(tell, "progress")))
        gc.collect()  # Or the first run would pay for what an import has left.

    def _code(self, new_modules: set[str], log: Path) -> identity.Code | None:
        name = self._backend if isinstance(self._backend, str) else ""
        if self.is_built_in:
            return identity.of_backend(name, (), None, log)
        if name and self._is_alone:  # It has just been made from its files, so they tell all.
            return identity.of_backend(name, sorted(new_modules), None, log)
        return identity.of_backend(name, (), self._engine, log)

    def run(self, tell: Tell, work: Work, subject: Any, timeout: float) -> Run:
        # A caller's labels may be anything, and a problem remembers nothing.
        fresh = subject if isinstance(subject, ExactCover) else pickle.loads(pickle.dumps(subject))
        engine = self._engine
        if work is TASKS["list"] and engine.solutions:  # It lists, and we decode nothing.
            engine, work = replace(engine, count=None), TASKS["count"]
        with failures(timeout):
            watch = _Stopwatch(engine, timeout, tell)
            how = {"backend": watch.engine, "cancel": self._cancel}
            answer = work(fresh, lambda: how | {"timeout": watch.left})
            return Run(answer, watch.seconds, watch.inside)


class _Stopwatch:
    """It starts when it is made, and stops while we check the solutions of its `engine`."""

    def __init__(self, engine: Engine, timeout: float, tell: Tell) -> None:
        self._untimed, self._timeout, self._tell = engine, timeout, tell
        self.engine = replace(
            engine,
            trusted=True,
            solutions=engine.solutions and partial(self._solutions, engine.solutions),
            first=engine.solutions and self._first,
            schedule=self._schedule,
            count=engine.count and partial(self._timed, engine.count),
            batch=engine.batch and partial(self._batch, engine.batch),
        )
        self.inside = self._ours = self._told = 0.0  # Seconds: in the backend, and stopped.
        tell("left", timeout)
        self._started = perf_counter()

    @property
    def seconds(self) -> float:
        return perf_counter() - self._started - self._ours

    @property
    def left(self) -> float:
        return max(0.0, self._timeout - self.seconds)

    def _timed(self, method: Callable[..., Any], *arguments: object) -> Any:
        started = perf_counter()
        result = method(*arguments)
        self.inside += perf_counter() - started
        return result

    def _batch(self, method: Callable[..., Any], *arguments: object) -> Any:
        return self._timed(list, self._timed(method, *arguments))  # It may be lazy.

    def _schedule(self, *arguments: Any) -> Generator[Report, None, None]:
        _, problem, _, _, trace = arguments
        seen: set[int] = set()
        with closing(self._untimed.schedule(*arguments)) as reports:
            while report := self._timed(next, reports, None):
                if report.solutions:
                    with self._stopped(trace.control):
                        self._check(problem, report.solutions, seen)
                    if not self.left:  # The clock of `covers` leaves out some of our time.
                        raise SearchTimeout
                yield report

    def _solutions(
        self, method: Callable[..., Any], problem: ExactCover, control: Control
    ) -> Iterator[Sequence[int]]:
        """They are taken in blocks that grow slowly, so that few are found and not wanted."""
        solutions, total, seen = map(tuple, self._timed(method, problem, control)), 0, set[int]()
        while block := self._timed(list, islice(solutions, min(total // 16 + 1, _BLOCK))):
            with self._stopped(control):
                alike = groupby(sorted(block, key=len), len)
                self._check(problem, (np.array(list(rows)) for _, rows in alike), seen)
                yield from block
            total += len(block)

    def _first(self, problem: ExactCover, control: Control) -> Sequence[int] | None:
        if not self._untimed.first:
            return next(self.engine.listed(problem, control), None)
        found: Sequence[int] | None = self._timed(self._untimed.first, problem, control)
        with self._stopped(control):
            self._check(problem, [] if found is None else [np.array([found])], set())
        return found

    def _check(self, problem: ExactCover, solutions: Iterable[Rows], seen: set[int]) -> None:
        for rows in solutions:
            check(self._untimed.name, problem, rows, seen)

    @contextmanager
    def _stopped(self, control: Control) -> Iterator[None]:
        stopped = perf_counter()
        try:
            with control.paused():
                if self._ours > self._told + 0.05:
                    self._told = self._ours
                    self._tell("left", self._timeout - self.seconds)
                yield
        finally:
            self._ours += perf_counter() - stopped
