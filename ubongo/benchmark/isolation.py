"""A solver in a process of its own, under hard limits on time and memory.

    benchmark --starts--> keeper --starts--> solver --> a program, or a backend's children

The benchmark pickles calls to the solver's standard input. Back come pairs of a kind and a value:
what the solver has to tell, and at last an "answer" or an "error".
"""

from __future__ import annotations

import math
import os
import pickle
import subprocess
from contextlib import suppress
from dataclasses import replace
from functools import partial
from logging.handlers import QueueHandler
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from time import monotonic
from types import SimpleNamespace
from typing import Any

import cloudpickle
import psutil

from ubongo.base.errors import UbongoError
from ubongo.exact.portfolio.trace import LOGGER

from . import keeper
from .cases import Case
from .entrants import Entrant
from .programs import Program, ending
from .report import BenchResult
from .timing import Failure, Run, failures, late

_POLL, _CENSUS = 0.005, 0.2  # seconds between looks at the memory; and at most, for new processes
_GRACE = 0.5  # seconds after the limit, in which a backend may stop by itself
_LEAST_START, _START_TIMES = 30, 6  # A start may take this many seconds, or times the limit.
_GROWTH = 16  # MiB. A process that keeps more after a result would charge it to the next.


class Isolated(Entrant):
    """One process serves for result after result, until it fails or grows."""

    _keeper: subprocess.Popen[bytes] | None = None
    _pid = 0  # The solver's.
    _peak = _resting = 0.0  # MiB

    def start(self) -> None:
        super().start()
        if self._has_compiled and not self._unfit:  # The compiler's memory is not the solver's.
            self.close()
            super().start()
        self._peak = self._resting = self._look()
        self._has_compiled = False

    def measure(self, case: Case, subject: Any, name: str) -> BenchResult:
        result = super().measure(case, subject, name)
        peak, self._next_census = self._peak, 0.0
        self._peak = self._look()
        if self._peak > self._resting + _GROWTH * self._is_backend:
            self.close()
        return replace(result, peak_mib=round(peak, 1) or None)

    def close(self) -> None:
        if process := self._keeper:
            while process.poll() is None:  # The keeper ends after the last of them.
                keeper.kill(self._family + keeper.descendants(process.pid))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.05)
            keeper.kill(self._family)
            self._calls.put(None)
            self._keeper = None

    @property
    def _is_backend(self) -> bool:
        """If not, the Python process that runs the program is ours, and its memory too."""
        return not isinstance(self._solver, Program)

    def _get_ready(self) -> None:
        if not self._keeper and not self._unfit:
            with failures():
                self.start()
        super()._get_ready()

    def _run(self, case: Case, subject: Any) -> Run:
        if (run := super()._run(case, subject)).seconds > self._settings.timeout:
            raise late(self._settings.timeout)
        return run

    def _call(self, method: str, *arguments: object) -> Any:
        opening = () if self._keeper else (self._solver, LOGGER.getEffectiveLevel())
        with failures():
            call = cloudpickle.dumps((*opening, method, arguments))
        process = self._keeper or self._spawn()
        self._calls.put(call)
        timeout, memory = self._settings.timeout, self._settings.memory
        start = max(_LEAST_START, _START_TIMES * timeout)
        if self._solver.is_built_in and method == "start":  # We trust our own compile to end.
            start = memory = math.inf
        deadline, overdue = monotonic() + start, f"it took more than {start:g} s to start"
        while True:
            self._control.check()
            try:
                kind, value = self._replies.get(timeout=_POLL)
            except Empty:
                kind, value = "", 0
            self._peak = max(self._peak, used := self._look())
            if used > memory:
                self.close()
                raise Failure("memory", f"it passed the memory limit of {memory:g} MiB")
            match kind:
                case "answer":
                    return value
                case "error":
                    if value.args[0] == "timeout" and not self._solver.is_built_in:
                        self.close()  # Its threads or children may still be at work.
                    raise value
                case "end":
                    self.close()
                    raise Failure("crash", ending(process.returncode))
                case "left":
                    deadline, overdue = monotonic() + value + _GRACE, late(timeout).message
                case "pid":
                    self._pid, self._next_census = value, 0.0
                case "log":
                    LOGGER.handle(value)
                case _:
                    self._hear(kind, value)
            if monotonic() > deadline and kind in ("", "log", "left"):
                self.close()
                raise Failure("timeout", f"{overdue}, so it was killed")

    def _spawn(self) -> subprocess.Popen[bytes]:
        self._calls: SimpleQueue[bytes | None] = SimpleQueue()
        self._replies: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self._family: list[psutil.Process] = []
        self._pid, self._next_census = 0, 0.0
        pipes: Any = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
        # In a session of its own it gets no Ctrl-C, which is for us to act on.
        command = keeper.command(keeper.__name__)
        self._keeper = process = subprocess.Popen(command, start_new_session=True, **pipes)
        Thread(target=_relay, args=(process, self._calls, self._replies), daemon=True).start()
        return process

    def _look(self) -> float:
        """The resident MiB of the solver's processes. A census of them is slow, so it is rarer."""
        if self._keeper and (started := monotonic()) >= self._next_census:
            self._family = keeper.descendants(self._keeper.pid)
            self._next_census = started + min(10 * (monotonic() - started), _CENSUS)
        sizes = {}
        for process in self._family if self._keeper and self._pid else ():
            with suppress(psutil.Error):
                sizes[process.pid] = process.memory_info().rss / 2**20
        own = sizes.get(self._pid, 0)  # A child that is just being started shows the same pages.
        return float(own * self._is_backend + sum(size for size in sizes.values() if size != own))


def _relay(process: Any, calls: SimpleQueue[bytes | None], replies: SimpleQueue[Any]) -> None:
    """A pipe may block, so it has a thread."""
    with suppress(OSError, EOFError, pickle.PickleError), process.stdout, process.stdin:
        for call in iter(calls.get, None):
            process.stdin.write(call)
            process.stdin.flush()
            reply = "", None
            while reply[0] not in ("answer", "error"):
                replies.put(reply := pickle.load(process.stdout))
    replies.put(("end", None))


def main(_: int) -> None:
    """The solver's side. What a backend prints goes to standard error."""
    calls, replies, lock = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), Lock()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def tell(kind: str, value: object) -> None:
        with lock:
            replies.write(cloudpickle.dumps((kind, value)))
            replies.flush()

    solver, level, method, arguments = pickle.load(calls)
    LOGGER.addHandler(QueueHandler(SimpleNamespace(put_nowait=partial(tell, "log"))))
    LOGGER.setLevel(level)
    tell("pid", os.getpid())
    while True:
        try:
            tell("answer", getattr(solver, method)(tell, *arguments))
        except (Failure, UbongoError) as error:
            tell("error", error)
        if not calls.peek():  # The benchmark has gone.
            return
        method, arguments = pickle.load(calls)
