"""A solver in a process of its own, under hard limits on time and memory."""

from __future__ import annotations

import math
from dataclasses import replace
from time import monotonic
from typing import Any

import cloudpickle

from ubongo.benchmark.report import BenchResult
from ubongo.benchmark.work.tasks import Case
from ubongo.exact.portfolio.trace import LOGGER

from .entrants import Entrant
from .outcomes import Failure, Run, as_failures, out_of_time
from .process import SolverProcess
from .programs import Program
from .statuses import describe_status

_POLL_SECONDS = 0.005  # The time between looks at the memory.
_GRACE_SECONDS = 0.5  # After the limit, a backend has this long to stop by itself.

# A solver's start, with its imports and any compile, may take the longer of these two.
_START_SECONDS = 30
_START_TIMES_THE_LIMIT = 6

# A backend's process is replaced if it keeps this much more memory after a result than it had at
# its start, since that memory would be charged to the next result.
_MOST_GROWTH_MIB = 16


class Isolated(Entrant):
    """An entrant whose solver has a process, which is used again until it fails or grows."""

    _process: SolverProcess | None = None
    _peak_mib = 0.0  # The most memory that has been seen since the last result.
    _resting_mib = 0.0  # The memory just after the start.

    def start(self) -> None:
        super().start()
        if self._has_compiled and not self._start_failure:
            # The compiler's memory is not the solver's. A new process loads the kernels from disk.
            self.close()
            super().start()
        self._has_compiled = False
        self._resting_mib = self._resident_mib()
        self._peak_mib = self._resting_mib

    def measure(self, case: Case, subject: Any, name: str) -> BenchResult:
        result = super().measure(case, subject, name)
        # It is rounded up, so that a peak which has passed the limit never reads as the limit.
        peak_mib = math.ceil(10 * self._peak_mib) / 10

        if self._process:
            self._process.forget_census()
        kept_mib = self._resident_mib()
        self._peak_mib = kept_mib
        # Whatever a program has left running is growth.
        allowance = _MOST_GROWTH_MIB if self._is_backend else 0
        if kept_mib > self._resting_mib + allowance:
            self.close()
        return replace(result, peak_mib=peak_mib or None)

    def close(self) -> None:
        if self._process:
            self._kill(self._process)

    def _kill(self, process: SolverProcess) -> int:
        status = process.kill()
        self._process = None
        return status

    @property
    def _is_backend(self) -> bool:
        return not isinstance(self._solver, Program)

    def _resident_mib(self) -> float:
        """The solver's memory. The Python process that runs a program is ours, and is left out."""
        return self._process.resident_mib(self._is_backend) if self._process else 0.0

    def _get_ready(self) -> None:
        if not self._process and not self._start_failure:
            with as_failures():
                self.start()
        super()._get_ready()

    def _run(self, case: Case, subject: Any) -> Run:
        run = super()._run(case, subject)
        if run.seconds > self._settings.timeout:  # An answer may come during the grace.
            raise out_of_time(self._settings.timeout)
        return run

    def _call(self, method: str, *arguments: object) -> Any:
        messages = []
        with as_failures():  # A backend or a problem may be one that cannot be pickled.
            if not self._process:
                messages.append(cloudpickle.dumps((self._solver, LOGGER.getEffectiveLevel())))
            messages.append(cloudpickle.dumps((method, arguments)))
        if not self._process:
            self._process = SolverProcess()
        for message in messages:
            self._process.send(message)

        if self._solver.is_built_in and method == "start":  # We trust our own compile to end.
            return self._answer(self._process, math.inf, math.inf)
        start_limit = max(_START_SECONDS, _START_TIMES_THE_LIMIT * self._settings.timeout)
        return self._answer(self._process, start_limit, self._settings.memory)

    def _answer(self, process: SolverProcess, start_limit: float, memory_limit: float) -> Any:
        """Wait for a call's answer. At a limit or a crash, kill the process and raise `Failure`.

        The call has `start_limit` seconds, until it tells how many are left on a run's clock.
        """
        deadline = monotonic() + start_limit
        if_late = f"it took more than {start_limit:g} s to start"
        while True:
            self._control.check()
            kind, value = process.receive(_POLL_SECONDS)
            self._check_memory(memory_limit)
            match kind:
                case "answer":
                    return value
                case "error":
                    is_late = isinstance(value, Failure) and value.status == "timeout"
                    if is_late and not self._solver.is_built_in:
                        self.close()  # Its threads or children may still be at work.
                    raise value
                case "end":
                    raise Failure("crash", describe_status(self._kill(process)))
                case "left":
                    deadline = monotonic() + value + _GRACE_SECONDS
                    if_late = out_of_time(self._settings.timeout).message
                case "log":
                    LOGGER.handle(value)
                case _:
                    self._hear(kind, value)
            # Other kinds come only a few times, and the answer may be waiting just behind them.
            if kind in ("silence", "log", "left") and monotonic() > deadline:
                self.close()
                raise Failure("timeout", f"{if_late}, so it was killed")

    def _check_memory(self, limit: float) -> None:
        resident_mib = self._resident_mib()
        self._peak_mib = max(self._peak_mib, resident_mib)
        if resident_mib > limit:
            self.close()
            raise Failure("memory", f"it passed the memory limit of {limit:g} MiB")
