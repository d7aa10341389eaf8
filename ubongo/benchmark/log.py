"""A benchmark's log, which keeps results so that a later run need not measure them again.

Each line is a JSON object with `format`, the fields of a result, and these:

- `key` is a digest of the problem, the settings, the machine and our own code.
- `code` is a digest of the solver's code, or null if that was not known.
- `inputs` has a digest of each data file that the solver may have read.

A result is used again only if all three are as they are now. A line with no `code` never is.
Every later release opens format 1, and keeps its lines.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from ubongo.base.errors import FileError, InvalidFile, InvalidValue
from ubongo.base.files.decoding import as_text
from ubongo.base.files.text import PathLike, opened, shown, write_text
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.model.deck import Deck
from ubongo.model.puzzle import Puzzle
from ubongo.solving.subjects import fingerprint

from .identity.code import DIGEST_LENGTH, digest_of_ubongo
from .machine import describe_machine
from .report import FORMAT, STORED_BYTES, BenchResult, result_of, stored_data
from .solvers.entrants import Entrant, Settings
from .work.tasks import Case

_LINE_START = f'{{"format": {FORMAT}, "suite": '  # Every line that we write begins so.


class _Entry(NamedTuple):
    """A logged result, and the digest of each data file that its solver may have read."""

    result: BenchResult
    inputs: dict[str, str]


class Log:
    """A log's file, which is made if there is none. A file that is no log is refused unchanged."""

    def __init__(self, path: PathLike, settings: Settings) -> None:
        self.path = Path(os.path.abspath(path))
        self._shown_path = shown(path)
        self._conditions = [*map(float, settings), describe_machine(), digest_of_ubongo()]
        # The entries are filed under their key, backend and code, with the oldest first.
        self._entries: defaultdict[tuple[str, ...], list[_Entry]] = defaultdict(list)

        content = b""
        if os.path.isfile(path):
            with opened(path) as file:
                content = file.read(STORED_BYTES + 1)
        whole_lines = self._read(content) if content.strip() else ""
        # New lines will be added in UTF-8, so the file must be in that, and end with a whole line.
        if not content or whole_lines.encode() != content:
            write_text(path, whole_lines, overwrite=True)

    def key_of(self, case: Case, subject: object) -> str:
        """The `key` of a case's lines, under this run's conditions."""
        content: object = None  # A built-in case with many problems is fixed by our own code.
        if isinstance(subject, Deck):
            content = [subject.fingerprint, dict(subject.tiles.copies)]
        elif isinstance(subject, Puzzle | ExactCover):
            content = fingerprint(subject)
        # A count may have more digits than Python will write in decimal.
        expected = None if case.expected is None else hex(case.expected)
        facts = [case.suite, case.name, case.task, expected, content, *self._conditions]
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:DIGEST_LENGTH]

    def result(
        self, key: str, entrant: Entrant, case: Case, subject: object, name: str
    ) -> BenchResult:
        """The logged result of this very code. If there is none, one is measured and logged."""
        code = entrant.code
        if code is None:
            result = entrant.measure(case, subject, name)
            self._append(result, key)
            return result

        for entry in reversed(self._entries[key, name, code.digest]):
            if entry.inputs.items() <= code.data.items():
                return entry.result

        stamps_before = code.stamps_now()
        result = entrant.measure(case, subject, name)
        inputs = code.inputs_since(stamps_before)
        # After a failure there is a new process, which may have loaded other code.
        is_same_code = entrant.code is not None and entrant.code.digest == code.digest
        if is_same_code and inputs is not None:
            self._append(result, key, code.digest, inputs)
        else:
            self._append(result, key)
        return result

    def _read(self, content: bytes) -> str:
        """Take in the file's results, and return its text less a last line that was cut short."""
        lines = as_text(content, self._shown_path, STORED_BYTES).split("\n")
        whole_lines = []
        for number, line in enumerate(lines, 1):
            try:
                self._read_line(line)
            except InvalidValue as error:
                begins_as_ours = line.startswith(_LINE_START[: len(line)])
                is_cut_short = number == len(lines) and begins_as_ours
                if line.strip() and not is_cut_short:
                    cause = f"line {number}: {error}; it is left as it is"
                    raise InvalidFile(self._shown_path, [cause]) from None
            else:
                whole_lines.append(line + "\n")
        return "".join(whole_lines)

    def _read_line(self, line: str) -> None:
        with stored_data(line, "log") as data:
            entry = _Entry(result_of(data), dict(data.get("inputs") or {}))
            self._entries[data["key"], data["backend"], data.get("code")].append(entry)

    def _append(
        self,
        result: BenchResult,
        key: str,
        code: str | None = None,
        inputs: dict[str, str] | None = None,
    ) -> None:
        """Add a result's line to the file. Without its `code`, it will never be used again."""
        line = {"format": FORMAT, **asdict(result), "key": key, "code": code, "inputs": inputs}
        try:
            with open(self.path, "a", encoding="utf-8", newline="") as file:
                file.write(json.dumps(line) + "\n")
        except OSError as error:
            raise FileError(f"{self._shown_path}: cannot be written: {error.strerror}") from None
