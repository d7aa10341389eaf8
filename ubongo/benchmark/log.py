"""A benchmark's log. Every later release opens format 1, and keeps its lines.

Each line is a JSON object with `format`, the fields of a result, and these:

- `key` is a digest of the problem, the settings, the machine and our own code.
- `code` is a digest of the solver's code, or null if that was not known.
- `inputs` has a digest of each data file that the solver may have read.

A result is used again only if all three are as they are now. A line with no `code` never is.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

from ubongo.base.errors import FileError, InvalidFile, InvalidValue
from ubongo.base.files.decoding import as_text
from ubongo.base.files.text import PathLike, opened, shown, write_text
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.model.deck import Deck
from ubongo.model.puzzle import Puzzle
from ubongo.solving.subjects import fingerprint

from . import identity
from .cases import Case
from .entrants import Entrant, Settings
from .report import FORMAT, STORED_BYTES, BenchResult, describe_machine, result_of, stored

_OPENING = f'{{"format": {FORMAT}, "suite": '  # Of every line that we write.


class Log:
    """A file that is no log is refused, and left alone."""

    def __init__(self, path: PathLike, settings: Settings) -> None:
        self._name = shown(path)
        self.path = Path(os.path.abspath(path))
        self._setting = [*map(float, settings), describe_machine(), identity.of_ubongo()]
        # By key, backend and code, each result with the inputs that it had.
        self._results = defaultdict[tuple[str, ...], list[tuple[BenchResult, dict[str, str]]]](list)
        content = b""
        if os.path.isfile(path):
            with opened(path) as file:
                content = file.read(STORED_BYTES + 1)
        kept = self._read(content) if content.strip() else ""
        if (
            not content or kept.encode() != content
        ):  # Lines will be added in UTF-8, after a whole one.
            write_text(path, kept, overwrite=True)

    def key_of(self, case: Case, subject: object) -> str:
        content: object = None  # A built-in case with many problems is fixed by our own code.
        if isinstance(subject, Deck):
            content = [subject.fingerprint, dict(subject.tiles.copies)]
        elif isinstance(subject, Puzzle | ExactCover):
            content = fingerprint(subject)
        expected = None if case.expected is None else hex(case.expected)
        facts = [case.suite, case.name, case.task, expected, content, *self._setting]
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:20]

    def result(
        self, key: str, entrant: Entrant, case: Case, subject: object, name: str
    ) -> BenchResult:
        """The result that the log has for this very code; or else a new one, which it gains."""
        code = entrant.code
        if code is None:
            return self._added(entrant.measure(case, subject, name), key)
        for result, inputs in reversed(self._results[key, name, code.digest]):
            if inputs.items() <= code.data.items():
                return result
        before = code.stamps_now()
        result = entrant.measure(case, subject, name)
        read = code.inputs_since(before)
        # A new process, after a failure, may have loaded other code.
        if read is None or entrant.code is None or entrant.code.digest != code.digest:
            return self._added(result, key)
        return self._added(result, key, code.digest, read)

    def _read(self, content: bytes) -> str:
        """Take in the results, and return the text less a last line that was cut short."""
        lines = as_text(content, self._name, STORED_BYTES).split("\n")
        kept = []
        for number, line in enumerate(lines, 1):
            try:
                with stored(line, "log") as data:
                    entry = result_of(data), dict(data.get("inputs") or {})
                    self._results[data["key"], data["backend"], data.get("code")].append(entry)
                kept.append(line + "\n")
            except InvalidValue as error:
                is_cut_short = number == len(lines) and line.startswith(_OPENING[: len(line)])
                if line.strip() and not is_cut_short:
                    cause = f"line {number}: {error}; it is left as it is"
                    raise InvalidFile(self._name, [cause]) from None
        return "".join(kept)

    def _added(
        self,
        result: BenchResult,
        key: str,
        code: str | None = None,
        inputs: dict[str, str] | None = None,
    ) -> BenchResult:
        line = {"format": FORMAT, **asdict(result), "key": key, "code": code, "inputs": inputs}
        try:
            with open(self.path, "a", encoding="utf-8", newline="") as file:
                file.write(json.dumps(line) + "\n")
        except OSError as error:
            raise FileError(f"{self._name}: cannot be written: {error.strerror}") from None
        return result
