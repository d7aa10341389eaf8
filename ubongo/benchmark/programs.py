"""An outside program as a solver: DLX text goes in, and a count comes out."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from decimal import Decimal
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread
from time import perf_counter
from typing import IO, Any

from ubongo.base import checks
from ubongo.base.errors import InvalidValue
from ubongo.base.wording import brief
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.solving.encoding.encoded import encode

from . import identity
from .cases import Subject
from .plain_dlx import plain_dlx
from .timing import Failure, Run, Tell, failures

_NUMBER = rb"(?<![\w.-])(?<!\d,)(\d{1,3}(?:,\d{3})+|\d+)"
_COUNTS = [  # The ways to give a count. One that comes earlier here is believed first.
    re.compile(_NUMBER + rb"[ \t]+solutions?\b", re.IGNORECASE),
    re.compile(
        rb"""\b(?:solutions(?: found)?|solution[ _]count)[]"']?[ \t]*[:=][ \t]*"""
        + _NUMBER
        + rb"(?!\w|[.,]\d|,?[ \t]+\d)",
        re.IGNORECASE,
    ),
]
# aaw/cover prints only the counters that it has raised, so it says nothing of 0 solutions.
_NONE = re.compile(rb"\bno solutions?\b|\bcounter: \[", re.IGNORECASE)
_FINISHED = (0, 10, 20)  # The last two are the statuses of a SAT solver.


class Program:
    """It stands in for a `Solver`, and is always isolated."""

    is_built_in = False

    def __init__(self, name: str, command: str) -> None:
        self.name = checks.instance(name, str, "a program's name")
        try:
            self._words = _split(checks.instance(command, str, "its command"))
        except ValueError as error:
            raise InvalidValue(f"program {brief(name)}: {error}") from None
        if not self._words or not shutil.which(self._words[0]):
            raise InvalidValue(f"program {brief(name)}: {brief(command)} names nothing that runs")

    def start(self, tell: Tell, log: Path | None) -> None:
        """The program itself starts afresh for each run."""
        if log:
            tell("code", identity.of_program(self._words, log))

    def run(self, tell: Tell, work: object, subject: Subject, timeout: float) -> Run:
        out = _Output()
        error = _Output()
        pipes: Any = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
        with failures(), TemporaryFile() as text:
            problem = subject if isinstance(subject, ExactCover) else encode(subject).problem
            text.write(plain_dlx(problem).encode())
            text.seek(0)
            tell("left", timeout)
            process = subprocess.Popen(self._words, stdin=text, **pipes)
            started = perf_counter()
            streams = {out: process.stdout, error: process.stderr}
            readers = [Thread(target=one.read, args=[stream]) for one, stream in streams.items()]
            for reader in readers:
                reader.start()
            status = process.wait()
            seconds = perf_counter() - started
        for reader in readers:
            reader.join(0.2)  # A child that it has left behind may hold the pipe open.
        total = _answer([out, error])
        last = (error.last_line or out.last_line).decode(errors="replace")[:200]
        words = f"; its last line was {last!r}" * bool(last)
        if status not in _FINISHED and (status, total) != (1, 0):  # As `ubongo solve` says "none".
            raise Failure("crash", ending(status) + words)
        if total is None:
            raise Failure("error", f'it printed no "N solutions", nor a number at the end{words}')
        return Run(total, seconds, seconds)


class _Output:
    """Only the latest line and counts of a stream are kept, as a program may print without end."""

    def __init__(self) -> None:
        self.last_line = b""
        self.counts: dict[re.Pattern[bytes], bytes] = {}
        self.says_none = False

    def read(self, stream: IO[bytes]) -> None:
        with stream:
            for line in iter(partial(stream.readline, 2**20), b""):
                self.last_line = line.strip() or self.last_line
                if b"solution" not in line.lower() and b"counter" not in line:
                    continue
                for form in _COUNTS:
                    if found := form.findall(line):
                        self.counts[form] = found[-1]
                if _NONE.search(line):
                    self.says_none = True


def _answer(outputs: list[_Output]) -> int | None:
    """The count that a program gave. If both streams have one, the smaller was its progress."""
    for form in _COUNTS:
        if said := [one.counts[form] for one in outputs if form in one.counts]:
            return max(map(_integer, said))
    for one in outputs:
        if re.fullmatch(_NUMBER, one.last_line):
            return _integer(one.last_line)
    return 0 if any(one.says_none for one in outputs) else None


def _integer(digits: bytes) -> int:
    """Unlike `int`, this takes a number of any length."""
    return int(Decimal(digits.decode().replace(",", "")))


def _split(command: str) -> list[str]:
    """A command's words. On Windows, a backslash or an apostrophe is a part of a path."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if sys.platform == "win32":
        lexer.escape = ""
        lexer.quotes = "\"'" if re.search(r"(^|\s)'", command) else '"'
    return [os.path.expanduser(word) for word in lexer]


def ending(status: int) -> str:
    """How a process ended. A signal's number is negated, or else added to 128 as by a shell."""
    names = {code: one.name for one in signal.Signals for code in (-one, 128 + one)}
    return f"it died of {names[status]}" if status in names else f"it ended with status {status}"
