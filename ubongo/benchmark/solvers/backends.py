"""A backend as the benchmark drives it: one start, and then any number of timed runs."""

from __future__ import annotations

import gc
import pickle
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ubongo.base.control import Cancel, Control
from ubongo.benchmark.identity.code import Code, code_of_backend
from ubongo.benchmark.work.tasks import TASKS, Work
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import BUILT_IN, DEFAULT, resolve
from ubongo.exact.problem.exact_cover import ExactCover

from .outcomes import Run, Tell, as_failures
from .stopwatch import Stopwatch


class BackendSolver:
    """A backend to be timed. One that is given by name is not imported until `start`.

    If it `is_isolated`, this object will be sent to a new process, and started there.
    """

    def __init__(
        self, backend: Any, cancel: Cancel | None = None, is_isolated: bool = False
    ) -> None:
        # Another process would not find a class in `__main__` by its name.
        if not isinstance(backend, str) or backend.startswith("__main__:"):
            backend = resolve(backend, Control())
        self.name: str = getattr(backend, "name", backend)
        self.is_built_in = backend in (*BUILT_IN, DEFAULT)
        self._backend: str | Backend = backend
        self._cancel = cancel
        self._is_isolated = is_isolated

    def start(self, tell: Tell, log: Path | None) -> None:
        """Load the backend and warm it up. If there is a `log`, tell which code it runs."""
        modules_before = set(sys.modules)
        self._engine = resolve(self._backend, Control())
        tell("name", self._engine.name)
        if log:
            tell("code", self._code(sys.modules.keys() - modules_before, log))
        with as_failures():
            self._engine.warm_up(Control(cancel=self._cancel, progress=partial(tell, "progress")))
        gc.collect()  # Or the first run would pay for what an import has left.

    def _code(self, new_modules: set[str], log: Path) -> Code | None:
        name = self._backend if isinstance(self._backend, str) else ""
        if self.is_built_in:  # The log's key has our own code already.
            return code_of_backend(name, (), None, log)
        if name and self._is_isolated:  # It has just been made from its files, so they tell all.
            return code_of_backend(name, sorted(new_modules), None, log)
        return code_of_backend(name, (), self._engine, log)

    def run(self, tell: Tell, work: Work, subject: Any, timeout: float) -> Run:
        """Time `work` once, on a copy of the subject that remembers nothing of earlier runs."""
        # An exact cover remembers nothing anyway, and its labels may be ones that do not pickle.
        if not isinstance(subject, ExactCover):
            subject = pickle.loads(pickle.dumps(subject))
        engine = self._engine
        if work is TASKS["list"] and engine.solutions:
            # With no `count` of its own, a backend must list to count, and we decode nothing.
            engine = replace(engine, count=None)
            work = TASKS["count"]

        def keywords() -> dict[str, Any]:
            return {"backend": watch.engine, "cancel": self._cancel, "timeout": watch.seconds_left}

        with as_failures(timeout):
            watch = Stopwatch(engine, timeout, tell)
            answer = work(subject, keywords)
            return Run(answer, watch.seconds, watch.search_seconds)
