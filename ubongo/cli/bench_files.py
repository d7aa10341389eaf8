"""The files of `ubongo bench`: the problems and counts that it reads, and the report it writes."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import click

from ubongo.base import checks
from ubongo.base.errors import ExistingFile, FileError, InvalidFile, InvalidValue, UbongoError
from ubongo.base.files.text import check_free, read_text, shown, write_text
from ubongo.base.wording import brief, printable
from ubongo.benchmark.cases import Subject
from ubongo.benchmark.report import STORED_BYTES, BenchReport
from ubongo.formats.json_read import at, parse
from ubongo.solving.problem_files import SUFFIXES

_SUFFIXES = (*SUFFIXES, ".txt")
_COUNTS = ("counts.json", "counts.json.txt")  # Notepad saves it under the second name.
_FORMS: dict[str, Callable[[BenchReport], str]] = {
    "bench.json": BenchReport.to_json,
    "bench.txt": str,
    "bench.csv": BenchReport.to_csv,
    "bench.svg": BenchReport.to_svg,
    "cactus.svg": BenchReport.to_cactus,
}


class NoProblem(InvalidValue):
    """A text that is neither an exact cover nor anything like a picture, such as notes."""


def read_cases(
    paths: Sequence[str], read: Callable[[str], Subject]
) -> tuple[dict[str, Subject], dict[str, int]]:
    """The problems and their counts. The files of a sole folder go by their bare names."""
    cases: dict[str, Subject] = {}
    totals: dict[str, int | None] = {}
    for path in paths:
        if path == "-":
            cases[path] = read(path)
        elif not os.path.isdir(path):
            cases[path] = read(path)
            totals[path] = _count_of(Path(path))
        else:
            counts = _counts(Path(path))
            for file, subject in _read_folder(path, counts, read).items():
                name = file if len(paths) == 1 else os.path.join(path, file)
                cases[name] = subject
                totals[name] = counts.get(file)
    return cases, {name: total for name, total in totals.items() if total is not None}


def _read_folder(
    folder: str, counts: dict[str, int | None], read: Callable[[str], Subject]
) -> dict[str, Subject]:
    """A folder's problems, by file. It is refused if any of them cannot be read."""
    names = set(os.listdir(folder))
    if names.issuperset(_FORMS):  # A report of ours was written there.
        names.remove("bench.txt")
    files = {name for name in names if name.lower().endswith(_SUFFIXES)}
    files = {name for name in files if not name.startswith(".") and name.lower() not in _COUNTS}
    problems = {}
    mistakes = []
    for file in sorted(files.union(counts)):
        place = os.path.join(folder, file)
        try:
            problems[file] = read(place)
        except (UbongoError, click.UsageError) as error:
            cause = " ".join(str(error).split("\n  ")[:2]).removeprefix(f"{shown(place)}: ")
            if isinstance(error, NoProblem) and file not in counts:
                warnings.warn(f"{printable(file)} is left out: it has no problem", stacklevel=1)
            else:
                listed = ", which counts.json names" if file in counts else ""
                mistakes.append(printable(f"{file}{listed}: {cause}"))
    if mistakes:
        raise InvalidFile(shown(folder), mistakes)
    if not problems:
        raise InvalidValue(f"{shown(folder)} has no problems, in files {' '.join(_SUFFIXES)}")
    return problems


def _count_of(path: Path) -> int | None:
    """The count that is given beside a file, under its name in any case that is no other file's."""
    counts = _counts(path.parent)
    if path.name in counts:
        return counts[path.name]
    for name, total in counts.items():
        other = path.parent / name
        if name.lower() == path.name.lower() and (not other.exists() or other.samefile(path)):
            return total
    return None


def _counts(folder: Path) -> dict[str, int | None]:
    """A counts.json maps a file's name to its count, or to an object with a "count"."""
    names: list[str] = []
    with suppress(OSError):  # The folder of a pipe may not be one that can be listed.
        names = sorted(name for name in os.listdir(folder) if name.lower() in _COUNTS)
    if not names:
        return {}
    if len(names) > 1:
        raise InvalidValue(f"{shown(folder)} has both {' and '.join(names)}; keep one of them")
    path = folder / names[0]
    text = read_text(path)
    counts: dict[str, int | None] = {}
    with at(shown(path)):
        for key, facts in checks.instance(parse(text), dict, "its content").items():
            name = os.path.normpath(key)
            if name in counts:
                raise InvalidValue(f"the file {brief(name)} is named twice")
            total = facts.get("count", facts) if isinstance(facts, dict) else facts
            if total is not None:
                total = checks.integer(total, f"the count of {brief(key)}", 0)
            counts[name] = total
    return counts


def read_report(path: str) -> BenchReport:
    """The report in a bench.json, or in the folder that has one."""
    file = Path(path, "bench.json") if os.path.isdir(path) else path
    text = read_text(file, STORED_BYTES)
    with at(shown(file)):
        return BenchReport.from_json(text)


def prepare_folder(folder: str, force: bool, in_use: Sequence[str]) -> None:
    """Refuse a folder that the report could not go in, or would replace a file `in_use` in."""
    used = {os.path.realpath(path) for path in in_use}
    for name in _FORMS:
        path = Path(folder, name)
        if os.path.realpath(path) in used:
            raise FileError(f"{shown(path)} is in use, and the report would replace it")
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"{shown(folder)} cannot be a folder: {error.strerror}") from None
    if not os.access(folder or ".", os.W_OK):
        raise FileError(f"{shown(folder)} cannot be written in")
    for name in _FORMS:
        path = Path(folder, name)
        if not force and path.is_file():
            advice = "give --force to replace the report, or choose another folder"
            raise ExistingFile(f"{shown(path)} exists already; {advice}")
        check_free(path, force)


def write_report(report: BenchReport, folder: str, force: bool) -> None:
    for name, form in _FORMS.items():
        write_text(Path(folder, name), form(report).rstrip("\n") + "\n", overwrite=force)
