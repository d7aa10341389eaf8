"""One timed run of a backend. Only its own time is on its clock."""

from __future__ import annotations

import gc
import pickle
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias, TypeVar

from ubongo._base.control import Cancel, Control
from ubongo._base.errors import SearchTimeout
from ubongo._exact.backends.engine import Engine, WrongSolution
from ubongo._exact.backends.protocol import Backend
from ubongo._exact.backends.registry import resolve
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._exact.problem.rewriting import Unsupported

from .cases import How

T = TypeVar("T")
# A solver tells of its warm-up's "progress", and of the seconds that are "left" on its clock.
Tell: TypeAlias = Callable[[str, Any], object]


class Failure(Exception):
    """Why a result has no time. Its arguments are the status and the message."""


class Run(NamedTuple):
    answer: Any
    seconds: float
    search_seconds: float


@contextmanager
def failures(timeout: float | None = None) -> Iterator[None]:
    """Whatever goes wrong in a backend is its result, and must not cost the others theirs."""
    try:
        yield
    except (Unsupported, WrongSolution) as error:
        raise Failure(
            "skipped" if isinstance(error, Unsupported) else "wrong", str(error)
        ) from None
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
    """A backend as the benchmark drives it, in this process or in another."""

    def __init__(self, backend: str | Backend, cancel: Cancel | None = None) -> None:
        self._backend, self._cancel = backend, cancel

    def load(self, tell: Tell) -> str:
        self._engine = resolve(self._backend, Control())
        return self._engine.name

    def prepare(self, tell: Tell) -> None:
        with failures():
            self._engine.warm_up(Control(cancel=self._cancel, progress=partial(tell, "progress")))
        gc.collect()  # Or the first run would pay for what an import has left.

    def run(self, tell: Tell, work: Callable[[Any, How], Any], subject: Any, timeout: float) -> Run:
        # A caller's labels may be anything, and a problem remembers nothing.
        fresh = subject if isinstance(subject, ExactCover) else pickle.loads(pickle.dumps(subject))
        watch = _Stopwatch(timeout, tell)
        keywords = {"backend": watch.timing(self._engine), "cancel": self._cancel}
        with failures(timeout):
            watch.start()
            answer = work(fresh, lambda: keywords | {"timeout": watch.left})
            return Run(answer, watch.seconds, watch.inside)


class _Stopwatch:
    """Adds up the time inside a backend. It stops while we check another package's solution."""

    def __init__(self, timeout: float, tell: Tell) -> None:
        self._timeout, self._tell = timeout, tell
        self.inside = self._ours = self._told = 0.0

    def start(self) -> None:
        self._tell("left", self._timeout)
        self._started = perf_counter()

    @property
    def seconds(self) -> float:
        return perf_counter() - self._started - self._ours

    @property
    def left(self) -> float:
        return max(0.0, self._timeout - self.seconds)

    def timing(self, engine: Engine) -> Engine:
        """The same backend, with the same abilities and trust, on this watch."""
        timed = self._running()
        listed = self._steps if engine.trusted else self._checked_steps
        return replace(
            engine,
            solutions=engine.solutions and partial(listed, engine.solutions),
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
            self.inside += perf_counter() - started

    def _steps(self, method: Callable[..., Iterable[T]], *given: Any) -> Generator[T, None, None]:
        started = perf_counter()
        for step in method(*given):
            self.inside += perf_counter() - started
            yield step
            started = perf_counter()
        self.inside += perf_counter() - started

    def _checked_steps(
        self, method: Callable[..., Iterable[T]], problem: ExactCover, control: Control
    ) -> Iterator[T]:
        for step in self._steps(method, problem, control):
            stopped = perf_counter()
            try:
                with control.paused():
                    if self._ours > self._told + 0.05:
                        self._told = self._ours
                        self._tell("left", self._timeout - self.seconds)
                    yield step
            finally:
                self._ours += perf_counter() - stopped
