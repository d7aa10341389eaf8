"""The files of `ubongo bench`: the problems and counts that it reads, and the report it writes."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import click

from ubongo.base import checks
from ubongo.base.errors import ExistingFile, FileError, InvalidFile, InvalidValue, UbongoError
from ubongo.base.files.text import check_free, read_text, shown, write_text
from ubongo.base.limits import DLX_BYTES
from ubongo.base.wording import brief, printable
from ubongo.benchmark.report import STORED_BYTES, BenchReport
from ubongo.benchmark.work.tasks import Subject
from ubongo.cli import inputs
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.formats.json_read import at, parse
from ubongo.grids.grid import GridName
from ubongo.model.tile import TileSet
from ubongo.solving.problem_files import SUFFIXES

# A file with the key "boards", in any of TOML's spellings, is a deck.
_BOARDS_KEY = re.compile(r"""^[ \t\["']*+boards["' \t]*+[.\]=]""", re.IGNORECASE | re.MULTILINE)

_PROBLEM_SUFFIXES = (*SUFFIXES, ".txt")
_COUNTS_FILES = ("counts.json", "counts.json.txt")  # Notepad saves it under the second name.
_REPORT_FILES: dict[str, Callable[[BenchReport], str]] = {
    "bench.json": BenchReport.to_json,
    "bench.txt": str,
    "bench.csv": BenchReport.to_csv,
    "bench.svg": BenchReport.to_svg,
    "cactus.svg": BenchReport.to_cactus,
}


class NoProblem(InvalidValue):
    """A text that is neither an exact cover nor anything like a picture, such as notes."""


def is_deck(path: str) -> bool:
    """Whether an argument is a deck. Its name decides if it can, and otherwise its content."""
    if os.path.isdir(path):
        return False
    if inputs.is_toml(path):
        return True
    can_be_read_twice = path != "-" and os.path.isfile(path)  # A pipe cannot.
    if inputs.is_dlx(path) or not can_be_read_twice:
        return False
    return bool(_BOARDS_KEY.search(read_text(path, DLX_BYTES)))


def read_problem(
    path: str, tiles: TileSet, layers: int | None, grid: GridName | None, use: str | None
) -> Subject:
    """The exact cover in a file; or its region, to be covered with the tiles to `use`, or any."""
    content = inputs.exact_cover_or_text(path, tiles)
    if isinstance(content, ExactCover):
        return content
    file = inputs.region_file(path, tiles, layers, grid, text=content)
    chosen = None
    if use is not None:
        chosen = [tiles[name] for name in inputs.named_tiles([use], tiles)]
    try:
        return file.with_whole_box() if chosen is None else file.puzzle(chosen)
    except UbongoError as error:
        if _is_prose(content):
            raise NoProblem(str(error)) from None
        raise


def _is_prose(text: str) -> bool:
    """Whether a text is mostly words in small letters, which no picture with a slip in it is."""
    without_comments = re.sub(r"(?m)(^| );.*", "", text)
    letters_in_words = 0
    for run in re.findall(r"[^\W\d_]{2,}", without_comments):
        # A picture's runs of letters are capitals, or one letter repeated.
        if not run.isupper() and len(set(run.lower())) > 1:
            letters_in_words += len(run)
    visible_characters = len("".join(without_comments.split()))
    return 2 * letters_in_words > visible_characters


def read_cases(
    paths: Sequence[str], read: Callable[[str], Subject]
) -> tuple[dict[str, Subject], dict[str, int]]:
    """The problems in these files and folders by name, and the counts that are given for them.

    A case's name is its path. If there is just one folder, its files go by their bare names.
    """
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
    """A folder's problems, by file. The folder is refused if any of them cannot be read."""
    problems = {}
    mistakes = []
    for file in sorted(_problem_files(folder).union(counts)):
        path = os.path.join(folder, file)
        try:
            problems[file] = read(path)
        except (UbongoError, click.UsageError) as error:
            if isinstance(error, NoProblem) and file not in counts:
                warnings.warn(f"{printable(file)} is left out: it has no problem", stacklevel=1)
            else:
                listed = ", which counts.json names" if file in counts else ""
                mistakes.append(printable(f"{file}{listed}: {_first_cause(error, path)}"))
    if mistakes:
        raise InvalidFile(shown(folder), mistakes)
    if not problems:
        suffixes = " ".join(_PROBLEM_SUFFIXES)
        raise InvalidValue(f"{shown(folder)} has no problems, in files {suffixes}")
    return problems


def _problem_files(folder: str) -> set[str]:
    """The names of the files in a folder that should hold problems, going by their suffixes."""
    names = set(os.listdir(folder))
    if names.issuperset(_REPORT_FILES):  # A report of ours was written there.
        names.remove("bench.txt")
    visible = {name for name in names if not name.startswith(".")}
    with_suffix = {name for name in visible if name.lower().endswith(_PROBLEM_SUFFIXES)}
    return {name for name in with_suffix if name.lower() not in _COUNTS_FILES}


def _first_cause(error: Exception, path: str) -> str:
    """An error about a file on one line, without the path. Of a list of causes, the first stays."""
    heading_and_first = str(error).split("\n  ")[:2]
    return " ".join(heading_and_first).removeprefix(f"{shown(path)}: ")


def _count_of(path: Path) -> int | None:
    """The count that a counts.json beside a file gives for it, if any.

    The name there may differ in its capitals, unless that makes it the name of another file.
    """
    counts = _counts(path.parent)
    if path.name in counts:
        return counts[path.name]
    for name, total in counts.items():
        other = path.parent / name
        if name.lower() == path.name.lower() and (not other.exists() or other.samefile(path)):
            return total
    return None


def _counts(folder: Path) -> dict[str, int | None]:
    """The counts in a folder's counts.json, by file. It has none if there is no such file.

    That file maps each name to a count, to an object with a "count", or to null.
    """
    names: list[str] = []
    with suppress(OSError):  # The folder of a pipe may not be one that can be listed.
        names = sorted(name for name in os.listdir(folder) if name.lower() in _COUNTS_FILES)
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
    """Make the report's folder, and raise an error now if the report could not be written there.

    Even with `force`, the report may not replace a file that is `in_use`.
    """
    used = {os.path.realpath(path) for path in in_use}
    for name in _REPORT_FILES:
        path = Path(folder, name)
        if os.path.realpath(path) in used:
            raise FileError(f"{shown(path)} is in use, and the report would replace it")
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"{shown(folder)} cannot be a folder: {error.strerror}") from None
    if not os.access(folder or ".", os.W_OK):
        raise FileError(f"{shown(folder)} cannot be written in")
    for name in _REPORT_FILES:
        path = Path(folder, name)
        if not force and path.is_file():
            advice = "give --force to replace the report, or choose another folder"
            raise ExistingFile(f"{shown(path)} exists already; {advice}")
        check_free(path, force)


def write_report(report: BenchReport, folder: str, force: bool) -> None:
    """Write each of the report's forms to its file in the folder."""
    for name, form in _REPORT_FILES.items():
        write_text(Path(folder, name), form(report).rstrip("\n") + "\n", overwrite=force)
