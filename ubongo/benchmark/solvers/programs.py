"""An outside program as a solver: DLX text goes in, and a count comes out."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryFile
from threading import Thread
from time import perf_counter

from ubongo.base import checks
from ubongo.base.errors import InvalidValue
from ubongo.base.wording import brief
from ubongo.benchmark.identity.code import code_of_program
from ubongo.benchmark.work.tasks import Subject, problem_of

from .outcomes import Failure, Run, Tell, as_failures
from .plain_dlx import plain_dlx
from .program_output import Output, count_in
from .statuses import describe_status

_FINISHED = (0, 10, 20)  # A program may end with these. The last two are a SAT solver's statuses.
_NO_SOLUTION = 1  # With a count of 0 it may also end with this, as `ubongo solve` does.
_LONGEST_QUOTE = 200  # A failure's message quotes this many characters of the last line.

# After the program has ended, its output is read for only this long, as a child that it has left
# behind may hold the pipe open.
_LAST_OUTPUT_SECONDS = 0.2


class Program:
    """A command to be timed. It has the methods of a `BackendSolver`, and is always isolated."""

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
        """If there is a `log`, tell which code this is. The program itself starts for each run."""
        if log:
            tell("code", code_of_program(self._words, log))

    def run(self, tell: Tell, work: object, subject: Subject, timeout: float) -> Run:
        """Time the program once. It is not told the `work`: its command must ask for that."""
        output = Output()
        errors = Output()
        with as_failures(), TemporaryFile() as problem_file:
            problem_file.write(plain_dlx(problem_of(subject)).encode())
            problem_file.seek(0)
            tell("left", timeout)
            process = subprocess.Popen(self._words, stdin=problem_file, stdout=PIPE, stderr=PIPE)
            started = perf_counter()
            readers = [
                Thread(target=output.read, args=[process.stdout]),
                Thread(target=errors.read, args=[process.stderr]),
            ]
            for reader in readers:
                reader.start()
            status = process.wait()
            seconds = perf_counter() - started
        for reader in readers:
            reader.join(_LAST_OUTPUT_SECONDS)
        return Run(_answer(status, output, errors), seconds, seconds)


def _answer(status: int, output: Output, errors: Output) -> int:
    """The count of a program that has ended. If it crashed or gave none, raise `Failure`."""
    total = count_in([output, errors])
    last_line = (errors.last_line or output.last_line).decode(errors="replace")[:_LONGEST_QUOTE]
    quote = f"; its last line was {last_line!r}" if last_line else ""
    has_finished = status in _FINISHED or (status == _NO_SOLUTION and total == 0)
    if not has_finished:
        raise Failure("crash", describe_status(status) + quote)
    if total is None:
        raise Failure("error", f'it printed no "N solutions", nor a number at the end{quote}')
    return total


def _split(command: str) -> list[str]:
    """A command's words. On Windows, a backslash or an apostrophe is a part of a path."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if sys.platform == "win32":
        lexer.escape = ""
        apostrophe_opens_a_word = re.search(r"(^|\s)'", command)
        lexer.quotes = "\"'" if apostrophe_opens_a_word else '"'
    return [os.path.expanduser(word) for word in lexer]
