"""`ubongo bench`."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from ubongo._base import checks
from ubongo._base.errors import FileError, InvalidValue, UbongoError
from ubongo._base.limits import DLX_BYTES
from ubongo._base.wording import brief, printable
from ubongo._bench import run
from ubongo._bench.cases import ON_A_DECK, SUITES, TASKS, Subject
from ubongo._bench.report import STORED_BYTES, BenchReport, changes
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._formats.deck import load_deck
from ubongo._formats.json_read import at, parse
from ubongo._formats.text import read_text, shown, write_text
from ubongo._model.puzzle import Puzzle
from ubongo._solving.problem_files import SUFFIXES, problem_or_text

from . import options
from .terminal import progress_bar
from .tracing import verbose

_SUFFIXES = (*SUFFIXES, ".txt")
_BOARDS_KEY = re.compile(r"""^[ \t\["']*+boards["' \t]*+[.\]=]""", re.IGNORECASE | re.MULTILINE)


@click.command()
@click.argument("deck", nargs=-1, metavar="[DECK|FILE|FOLDER]...")
@click.option(
    "--backend",
    "backends",
    multiple=True,
    metavar="NAME",
    help="A name, or module:Class. Repeat for several.  [default: all]",
)
@click.option(
    "--program",
    "programs",
    multiple=True,
    metavar="NAME=COMMAND",
    help='Race a program that reads DLX text and prints "N solutions".',
)
@click.option(
    "--suite",
    "suites",
    multiple=True,
    metavar="NAME",
    help=f"{', '.join(SUITES)}, or one case. Repeat for several.  [default: audit]",
)
@options.tiles
@options.layers
@click.option(
    "--use", metavar="TILES", help='Cover a region with tiles such as "B C R".  [default: any]'
)
@click.option("--task", type=click.Choice(list(TASKS), False), default="count", show_default=True)
@click.option("--repeats", default=3, show_default=True, metavar="N", help="Runs of each case.")
@click.option("--shuffles", default=0, metavar="N", help="Repeat in this many seeded orders.")
@click.option("--timeout", default=10.0, show_default=True, metavar="SECONDS", help="For each run.")
@click.option("--memory", type=float, metavar="MIB", help="Kill a backend that takes more.")
@click.option("--log", metavar="FILE", help="Add each result to it, and go on from those it has.")
@click.option("--compare", metavar="FILE", help="Show what changed since this bench.json.")
@click.option("--output", "-o", metavar="FOLDER", help="Write text, JSON, CSV and charts there.")
@options.as_json
@verbose
def bench(
    deck: tuple[str, ...],
    backends: tuple[str, ...],
    programs: tuple[str, ...],
    suites: tuple[str, ...],
    tiles: str | None,
    layers: int | None,
    use: str | None,
    compare: str | None,
    output: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Time the backends, each in a process of its own, and check their answers.

    A file is an exact cover or a region. Its count is in a counts.json beside it, or else the
    backends check each other. The audit, survey and listing suites use the deck, and regions its
    tiles.
    """
    decks = [path for path in deck if _is_deck(path)]
    if len(decks) > 1:
        raise click.UsageError("Give one deck at most.")
    loaded = load_deck(*decks)
    box = loaded.tiles if decks and tiles is None else options.tile_set(tiles)

    def read(path: str) -> Subject:
        if isinstance(content := problem_or_text(path, box), ExactCover):
            return content
        drawn = options.picture(path, box, layers, text=content)
        if use is None:
            return drawn
        return options.with_tiles(drawn, [box[name] for name in options.named_tiles([use], box)])

    cases, expected = _cases([path for path in deck if path not in decks], read)
    has_region = any(isinstance(case, Puzzle) for case in cases.values())
    if not has_region and (tiles, layers, use) != (None, None, None):
        raise click.UsageError("--tiles, --layers and --use go with a region file.")
    chosen = [suite.lower() for suite in suites] or ([] if cases and not decks else ["audit"])
    is_for_tiles = has_region and tiles is None and ON_A_DECK.isdisjoint(chosen)
    names, earlier = options.backend_names(backends), None
    if compare is not None:
        text = read_text(compare, STORED_BYTES)
        with at(shown(compare)):
            earlier = BenchReport.from_json(text)
    if output is not None:
        try:
            Path(output).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(f"{shown(output)} cannot be a folder: {error.strerror}") from None
    if os.path.isfile(log := settings["log"] or "") and os.path.getsize(log):
        click.echo(f"Going on from {shown(log)}: its results are not run again.", err=True)
    with progress_bar("Timing") as progress:
        report = run.bench(
            names,
            chosen,
            cases=cases or None,
            expected=expected,
            programs=_programs(programs),
            deck=loaded if decks and not is_for_tiles else None,
            isolate=True,
            progress=progress,
            **settings,
        )
    click.echo(report.to_json() if as_json else str(report))
    if earlier:
        click.echo("\n" + changes(earlier, report), err=as_json)
    if output is not None:
        forms = {"bench.txt": str(report), "bench.json": report.to_json()}
        forms |= {"bench.csv": report.to_csv(), "bench.svg": report.to_svg()}
        for name, text in (forms | {"cactus.svg": report.to_cactus()}).items():
            write_text(Path(output, name), text.rstrip("\n") + "\n", overwrite=True)
    raise click.exceptions.Exit(0 if report.ok else 1)


def _is_deck(path: str) -> bool:
    """A pipe can be read only once, so it goes by its name."""
    if path == "-" or not os.path.isfile(path) or options.is_dlx(path) or options.is_toml(path):
        return options.is_toml(path) and not os.path.isdir(path)
    return bool(_BOARDS_KEY.search(read_text(path, DLX_BYTES)))


def _programs(typed: Sequence[str]) -> dict[str, str]:
    """One with no name goes by its command."""
    parts = [re.fullmatch(r"(?s)([^\s=]+)=(.*)", one) or [one] * 3 for one in typed]
    if len(programs := {part[1]: part[2] for part in parts}) < len(parts):
        raise click.UsageError("Give each --program a name of its own.")
    return programs


def _cases(
    paths: Sequence[str], read: Callable[[str], Subject]
) -> tuple[dict[str, Subject], dict[str, int]]:
    """The problems and their counts. The files of a sole folder go by their bare names."""
    cases, expected = {}, dict[str, int]()
    for path in paths:
        if path == "-" or not os.path.isdir(path):
            cases[path], counts = read(path), _counts(Path(path).parent)
            expected |= {path: counts[file]} if (file := Path(path).name) in counts else {}
            continue
        counts, before = _counts(Path(path)), len(cases)
        files = [name for name in os.listdir(path) if name.lower().endswith(_SUFFIXES)]
        for file in sorted({*counts, *(name for name in files if not name.startswith("."))}):
            place = os.path.join(path, file)
            try:
                cases[name := file if len(paths) == 1 else place] = read(place)
                expected |= {name: counts[file]} if file in counts else {}
            except (UbongoError, click.UsageError) as error:
                cause = " ".join(str(error).split("\n  ")[:2]).removeprefix(f"{shown(place)}: ")
                warnings.warn(printable(f"{file} is left out: {cause}"), stacklevel=1)
        if len(cases) == before:
            raise InvalidValue(f"{shown(path)} has no problems, in files {' '.join(_SUFFIXES)}")
    return cases, expected


def _counts(folder: Path) -> dict[str, int]:
    """A counts.json maps a file's name to its count, or to an object with a "count"."""
    if not (path := folder / "counts.json").is_file():
        return {}
    text, counts = read_text(path), {}
    with at(shown(path)):
        for name, facts in checks.instance(parse(text), dict, "its content").items():
            total = facts.get("count", facts) if isinstance(facts, dict) else facts
            if total is not None:
                counts[name] = checks.integer(total, f"the count of {brief(name)}", 0)
    return counts
