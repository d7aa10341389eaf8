"""The benchmark's handle on an isolated solver's process, and on all that the solver starts.

    benchmark --starts--> keeper --starts--> solver --> a program, or a backend's children

`keeper.py` and `serving.py` are the other two sides.
"""

from __future__ import annotations

import pickle
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import Any

import psutil

from ubongo.base.concurrency.child import Child, ChildEnded

from . import keeper

_KILL_POLL_SECONDS = 0.05

# A census, which lists the processes below the keeper, is slow. The next one is put off for this
# many times as long as the last one took, but never for more than this many seconds.
_CENSUS_SPACING = 10
_LONGEST_CENSUS_GAP = 0.2


class SolverProcess:
    """A solver's process under its keeper. No method but `kill` waits for it, whatever it does."""

    def __init__(self) -> None:
        self._keeper = Child(keeper.main, shows_errors=True)
        self._solver_pid = 0  # It stays 0 until the solver is running.
        self._family: list[psutil.Process] = []  # Those below the keeper, at the last census.
        self._next_census = 0.0

        # A pipe may block, so each direction has a thread.
        self._calls: SimpleQueue[bytes | None] = SimpleQueue()
        self._replies: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self._threads = [
            Thread(target=self._send_calls, daemon=True),
            Thread(target=self._receive_replies, daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def send(self, message: bytes) -> None:
        self._calls.put(message)

    def receive(self, seconds: float) -> tuple[str, Any]:
        """The next reply's kind and value, of those that `serving.py` lists.

        The kind is "silence" if none comes within the seconds, and "end" if the process has gone.
        """
        try:
            kind, value = self._replies.get(timeout=seconds)
        except Empty:
            return "silence", None
        if kind == "pid":
            self._solver_pid = value
            self.forget_census()
        return kind, value

    def resident_mib(self, counts_solver: bool) -> float:
        """The memory of what the solver has started; and if it `counts_solver`, its own too."""
        if monotonic() >= self._next_census:
            self._take_census()
        if not self._solver_pid:
            return 0.0
        sizes = {}
        for process in self._family:
            with suppress(psutil.Error):
                sizes[process.pid] = process.memory_info().rss / 2**20
        solver_size = sizes.get(self._solver_pid, 0.0)
        # A child that is just being started shows the solver's very pages, so it is left out.
        others = sum(size for size in sizes.values() if size != solver_size)
        return float(solver_size + others if counts_solver else others)

    def forget_census(self) -> None:
        """Have the next look at the memory list the processes afresh."""
        self._next_census = 0.0

    def kill(self) -> int:
        """Kill the whole tree of processes, wait for it to go, and return the solver's status."""
        status = self._keeper.wait(0)
        while status is None:  # The keeper ends by itself, after the last of the others.
            self._kill_family()
            self._take_census()
            self._kill_family()
            status = self._keeper.wait(_KILL_POLL_SECONDS)
        self._kill_family()  # Only on Linux does the keeper find those whose parent had crashed.
        self._calls.put(None)
        for thread in self._threads:
            thread.join()
        self._keeper.close()
        return status

    def _kill_family(self) -> None:
        for process in self._family:
            with suppress(psutil.Error):
                process.kill()

    def _take_census(self) -> None:
        started = monotonic()
        with suppress(psutil.Error):
            self._family = psutil.Process(self._keeper.pid).children(recursive=True)
        gap = _CENSUS_SPACING * (monotonic() - started)
        self._next_census = started + min(gap, _LONGEST_CENSUS_GAP)

    def _send_calls(self) -> None:
        with suppress(ChildEnded):
            while message := self._calls.get():
                self._keeper.send(message)

    def _receive_replies(self) -> None:
        with suppress(ChildEnded, pickle.PickleError):
            while True:
                self._replies.put(pickle.loads(self._keeper.receive()))
        self._replies.put(("end", None))
