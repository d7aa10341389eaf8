"""`ubongo bench`: works out what is to be raced, runs the benchmark, and shows its report."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from ubongo.base.files.text import shown
from ubongo.benchmark import run
from ubongo.benchmark.cases import ON_A_DECK, SUITES
from ubongo.benchmark.comparison import changes
from ubongo.benchmark.work.tasks import TASKS
from ubongo.cli import inputs, options
from ubongo.cli.terminal import progress_bar
from ubongo.cli.tracing import verbose
from ubongo.exact.backends.registry import available_backends
from ubongo.formats.deck import load_deck
from ubongo.grids.grid import GridName
from ubongo.model.puzzle import Puzzle

from .files import is_deck, prepare_folder, read_cases, read_problem, read_report, write_report

_NAMED_COMMAND = re.compile(r"(?P<name>[^\s=]+)=(?P<command>.*)", re.DOTALL)


@click.command()
@click.argument("paths", nargs=-1, metavar="[DECK|FILE|FOLDER]...")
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
@options.grid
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
    paths: tuple[str, ...],
    backends: tuple[str, ...],
    programs: tuple[str, ...],
    suites: tuple[str, ...],
    tiles: str | None,
    layers: int | None,
    grid: GridName | None,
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
    deck_paths = [path for path in paths if is_deck(path)]
    if len(deck_paths) > 1:
        raise click.UsageError("Give one deck at most.")
    has_deck = bool(deck_paths)
    deck = load_deck(*deck_paths)

    has_decks_tiles = has_deck and tiles is None
    tile_set = deck.tiles if has_decks_tiles else inputs.tile_set(tiles)
    read = partial(read_problem, tiles=tile_set, layers=layers, grid=grid, use=use)
    cases, expected = read_cases([path for path in paths if path not in deck_paths], read)
    has_region = any(isinstance(case, Puzzle) for case in cases.values())
    if not has_region and (tiles, layers, grid, use) != (None, None, None, None):
        raise click.UsageError("--tiles, --layers, --grid and --use go with a region file.")

    suite_names = [suite.lower() for suite in suites]
    if not suite_names and (has_deck or not cases):
        suite_names = ["audit"]
    # The benchmark refuses a deck that no suite would use, so one that lent its tiles is kept back.
    only_lends_tiles = has_region and has_decks_tiles and ON_A_DECK.isdisjoint(suite_names)

    # Whatever can be refused is refused now, before the long run.
    backend_names = _backend_names(backends)
    commands = _commands_by_name(programs)
    earlier = None if compare is None else read_report(compare)
    log = settings["log"]
    if output is not None:
        prepare_folder(output, force, in_use=[*paths, log] if log else paths)
    if log and os.path.isfile(log) and os.path.getsize(log):
        click.echo(
            f"Going on from {shown(log)}, where the code and settings are the same.", err=True
        )

    with progress_bar("Timing") as progress:
        report = run.bench(
            backend_names,
            suite_names,
            cases=cases or None,
            expected=expected,
            programs=commands,
            deck=deck if has_deck and not only_lends_tiles else None,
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


def _backend_names(typed: Sequence[str]) -> str | list[str]:
    """The backends to race. "all" does not include a "module:Class", so any such is added to it."""
    names = inputs.backend_names(typed)
    classes = [inputs.backend_name(name) for name in typed if ":" in name]
    if names == "all" and classes:
        return [*available_backends(), *classes]
    return names


def _commands_by_name(typed: Sequence[str]) -> dict[str, str]:
    """The command of each `--program`. One that is given no name goes by its command."""
    commands = {}
    for text in typed:
        if match := _NAMED_COMMAND.fullmatch(text):
            commands[match["name"]] = match["command"]
        else:
            commands[text] = text
    if len(commands) < len(typed):
        raise click.UsageError("Give each --program a name of its own.")
    return commands
