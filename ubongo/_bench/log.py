"""A benchmark's log. Every later release goes on from format 1.

Each line is a JSON object: `format`, the fields of a result, and a `key`, which is a digest of the
problem and the settings. A result is used again only under the same key.
"""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import asdict

from ubongo._base.decoding import as_text
from ubongo._base.errors import FileError, InvalidFile, InvalidValue
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._formats.text import PathLike, opened, shown, write_text
from ubongo._model.deck import Deck
from ubongo._model.puzzle import Puzzle
from ubongo._solving.checkpoint import fingerprint

from .cases import Case
from .report import FORMAT, STORED_BYTES, BenchResult, result_of, stored

_OPENING = f'{{"format": {FORMAT}, "suite": '  # Of every line that we write.


class Log:
    """A file that is no log is refused, and left alone."""

    def __init__(self, path: PathLike) -> None:
        self._path, self.results = path, dict[tuple[str, str], BenchResult]()
        name, lines, kept = shown(path), [], ""
        if os.path.isfile(path):
            with opened(path) as file:
                content = file.read(STORED_BYTES + 1)
            lines = as_text(content, name, STORED_BYTES).split("\n") if content.strip() else []
        for number, line in enumerate(lines, 1):
            try:
                with stored(line, "log") as data:
                    self.results[data["key"], data["backend"]] = result_of(data)
                kept += line + "\n"
            except InvalidValue as error:
                is_cut_short = number == len(lines) and line.startswith(_OPENING[: len(line)])
                if line.strip() and not is_cut_short:
                    raise InvalidFile(
                        name, [f"line {number}: {error}; it is left as it is"]
                    ) from None
        write_text(path, kept, overwrite=True)

    def add(self, key: str, result: BenchResult) -> None:
        try:
            with open(self._path, "a", encoding="utf-8") as file:
                file.write(json.dumps({"format": FORMAT, **asdict(result), "key": key}) + "\n")
        except OSError as error:
            raise FileError(f"{shown(self._path)}: cannot be written: {error.strerror}") from None


def key_of(case: Case, subject: object, settings: tuple[float, ...]) -> str:
    """Logs hold it, so the recipe is fixed for good."""
    content = None  # Of a built-in case with many problems.
    if isinstance(subject, Deck | Puzzle | ExactCover):
        content = subject.fingerprint if isinstance(subject, Deck) else fingerprint(subject)
    expected = case.expected and hex(case.expected)
    facts = [case.suite, case.name, case.task, expected, content, *map(float, settings)]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:20]
