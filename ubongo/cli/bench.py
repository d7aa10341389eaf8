"""`ubongo bench`."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Any

import click

from ubongo.base.errors import UbongoError
from ubongo.base.files.text import read_text, shown
from ubongo.base.limits import DLX_BYTES
from ubongo.benchmark import run
from ubongo.benchmark.cases import ON_A_DECK, SUITES, TASKS, Subject
from ubongo.benchmark.report import changes
from ubongo.exact.backends.registry import available_backends
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.formats.deck import load_deck
from ubongo.model.puzzle import Puzzle
from ubongo.solving.problem_files import problem_or_text

from . import options
from .bench_files import NoProblem, prepare_folder, read_cases, read_report, write_report
from .terminal import progress_bar
from .tracing import verbose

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
    help='Race a program that reads DLX text and prints its count, as in "N solutions".',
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
@click.option(
    "--log", metavar="FILE", help="Add each result to it, and reuse those of the same code."
)
@click.option(
    "--compare", metavar="FILE", help="Show what changed since this bench.json, or its folder."
)
@click.option("--output", "-o", metavar="FOLDER", help="Write text, JSON, CSV and charts there.")
@click.option("--force", is_flag=True, help="Replace a report that is in that folder.")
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
    force: bool,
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
        file = options.region_file(path, box, layers, text=content)
        named = None if use is None else [box[name] for name in options.named_tiles([use], box)]
        try:
            return file.with_any_tiles() if named is None else file.puzzle(named)
        except UbongoError as error:
            if _is_prose(content):
                raise NoProblem(str(error)) from None
            raise

    cases, expected = read_cases([path for path in deck if path not in decks], read)
    has_region = any(isinstance(case, Puzzle) for case in cases.values())
    if not has_region and (tiles, layers, use) != (None, None, None):
        raise click.UsageError("--tiles, --layers and --use go with a region file.")
    chosen = [suite.lower() for suite in suites] or ([] if cases and not decks else ["audit"])
    is_for_tiles = has_region and tiles is None and ON_A_DECK.isdisjoint(chosen)
    names = options.backend_names(backends)
    others = [options.backend_name(name) for name in backends if ":" in name]
    if names == "all" and others:
        names = [*available_backends(), *others]
    commands = _programs(programs)
    earlier = None if compare is None else read_report(compare)
    log = settings["log"]
    if output is not None:
        prepare_folder(output, force, in_use=[*deck, log] if log else deck)
    if log and os.path.isfile(log) and os.path.getsize(log):
        click.echo(
            f"Going on from {shown(log)}, where the code and settings are the same.", err=True
        )
    with progress_bar("Timing") as progress:
        report = run.bench(
            names,
            chosen,
            cases=cases or None,
            expected=expected,
            programs=commands,
            deck=loaded if decks and not is_for_tiles else None,
            isolate=True,
            progress=progress,
            **settings,
        )
    click.echo(report.to_json() if as_json else str(report))
    if earlier:
        click.echo("\n" + changes(earlier, report), err=as_json)
    if output is not None:
        write_report(report, output, force)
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


def _is_prose(text: str) -> bool:
    """Whether a text is mostly words in small letters, which no picture with a slip in it is."""
    drawn = re.sub(r"(?m)(^| );.*", "", text)
    words = [word for word in re.findall(r"[^\W\d_]{2,}", drawn) if not word.isupper()]
    letters = sum(len(word) for word in words if len(set(word.lower())) > 1)
    return 2 * letters > len("".join(drawn.split()))
