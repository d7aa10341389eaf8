"""An outside program as a solver: DLX text goes in, and a count comes out."""

from __future__ import annotations

import re
import shlex
import shutil
import signal
import subprocess
from collections import deque
from decimal import Decimal
from functools import partial
from tempfile import TemporaryFile
from threading import Thread
from time import perf_counter
from typing import IO, Any

from ubongo._base import checks
from ubongo._base.errors import InvalidValue
from ubongo._base.wording import brief
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._solving.encoded import encode

from .cases import Subject
from .timing import Failure, Run, Tell, failures

_NUMBER = rb"(?<![\w.-])(?<!\d,)(\d{1,3}(?:,\d{3})+|\d+)"
_SAID = re.compile(_NUMBER + rb"[ \t]+solutions?\b", re.IGNORECASE)
_FINISHED = (0, 10, 20)  # The last two are the statuses of a SAT solver.


class Program:
    """It stands in for a `Solver`, and is always isolated."""

    is_built_in = False

    def __init__(self, name: str, command: str) -> None:
        self.name = checks.instance(name, str, "a program's name")
        try:
            self._words = shlex.split(checks.instance(command, str, "its command"))
        except ValueError as error:
            raise InvalidValue(f"program {brief(name)}: {error}") from None
        if not self._words or not shutil.which(self._words[0]):
            raise InvalidValue(f"program {brief(name)}: {brief(command)} names nothing that runs")

    def start(self, tell: Tell) -> None:
        """It starts afresh for each run."""

    def run(self, tell: Tell, work: object, subject: Subject, timeout: float) -> Run:
        said: deque[bytes] = deque(maxlen=1)
        out, error = last_lines = [b""], [b""]
        pipes: Any = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
        with failures(), TemporaryFile() as text:
            problem = subject if isinstance(subject, ExactCover) else encode(subject).problem
            text.write(problem.to_dlx().encode())
            text.seek(0)
            tell("left", timeout)
            process = subprocess.Popen(self._words, stdin=text, **pipes)
            started = perf_counter()
            streams = zip([process.stdout, process.stderr], last_lines, strict=True)
            readers = [Thread(target=_read, args=(*one, said)) for one in streams]
            for reader in readers:
                reader.start()
            status, seconds = process.wait(), perf_counter() - started
        for reader in readers:
            reader.join(0.2)  # A child that it has left behind may hold the pipe open.
        numbers = [*said, *(line for line in out + error if re.fullmatch(_NUMBER, line))]
        total = int(Decimal(numbers[0].decode().replace(",", ""))) if numbers else None
        last = (error[0] or out[0]).decode(errors="replace")[:200]
        words = f"; its last line was {last!r}" * bool(last)
        if status not in _FINISHED and (status, total) != (1, 0):  # As `ubongo solve` says "none".
            raise Failure("crash", ending(status) + words)
        if total is None:
            raise Failure("error", f'it printed no "N solutions", nor a number at the end{words}')
        return Run(total, seconds, seconds)


def _read(stream: IO[bytes], last: list[bytes], said: deque[bytes]) -> None:
    """Only the latest line and count are kept, as a program may print without end."""
    with stream:
        for line in iter(partial(stream.readline, 2**20), b""):
            last[0] = line.strip() or last[0]
            if b"solution" in line.lower():
                said.extend(_SAID.findall(line))


def ending(status: int) -> str:
    """How a process ended. A signal's number is negated, or else added to 128 as by a shell."""
    names = {code: one.name for one in signal.Signals for code in (-one, 128 + one)}
    return f"it died of {names[status]}" if status in names else f"it ended with status {status}"
