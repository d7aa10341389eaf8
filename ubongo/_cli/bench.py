"""`ubongo bench`."""

from __future__ import annotations

import re
from pathlib import Path

import click

from ubongo._base.errors import FileError
from ubongo._bench import run
from ubongo._bench.cases import SUITES
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._formats.deck import load_deck
from ubongo._formats.text import read_text, shown, write_text
from ubongo._model.puzzle import Puzzle
from ubongo._model.tile import TileSet

from . import options
from .terminal import progress_bar
from .tracing import verbose

_BOARDS_KEY = re.compile(r"""^[ \t\["']*+boards""", re.IGNORECASE | re.MULTILINE)


@click.command()
@click.argument("deck", nargs=-1, metavar="[DECK|FILE.dlx|REGION_FILE]...")
@click.option(
    "--backend",
    "backends",
    multiple=True,
    metavar="NAME",
    help="Repeat for several.  [default: all]",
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
@click.option("--repeats", default=3, show_default=True, metavar="N", help="Runs of each case.")
@click.option("--timeout", default=10.0, show_default=True, metavar="SECONDS", help="For each run.")
@click.option(
    "--output", "-o", metavar="FOLDER", help="Write bench.txt, bench.json and bench.svg there."
)
@options.as_json
@verbose
def bench(
    deck: tuple[str, ...],
    backends: tuple[str, ...],
    suites: tuple[str, ...],
    tiles: str | None,
    layers: int | None,
    use: str | None,
    repeats: int,
    timeout: float,
    output: str | None,
    as_json: bool,
) -> None:
    """Time the backends, and check their answers.

    The audit, survey and listing suites use the deck, and regions its tiles. The covers of DLX and
    region files are counted, and on those the backends check each other.
    """
    decks = [path for path in deck if _is_deck(path)]
    if len(decks) > 1:
        raise click.UsageError("Give one deck at most.")
    has_region = any(path not in decks and not options.is_dlx(path) for path in deck)
    if not has_region and (tiles, layers, use) != (None, None, None):
        raise click.UsageError("--tiles, --layers and --use go with a region file.")
    loaded = load_deck(*decks)
    box = loaded.tiles if decks and tiles is None else options.tile_set(tiles)
    cases = {path: _case(path, box, layers, use) for path in deck if path not in decks}
    names = options.backend_names(backends)
    if output is not None:
        try:
            Path(output).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(f"{shown(output)} cannot be a folder: {error.strerror}") from None
    with progress_bar("Timing") as progress:
        report = run.bench(
            names,
            [suite.lower() for suite in suites] or ([] if cases and not decks else ["audit"]),
            cases=cases or None,
            deck=loaded,
            repeats=repeats,
            timeout=timeout,
            progress=progress,
        )
    if output is not None:
        forms = {"txt": str(report), "json": report.to_json(), "svg": report.to_svg()}
        for suffix, text in forms.items():
            write_text(Path(output, f"bench.{suffix}"), text + "\n", overwrite=True)
    click.echo(report.to_json() if as_json else str(report))
    raise click.exceptions.Exit(0 if report.ok else 1)


def _is_deck(path: str) -> bool:
    if options.is_dlx(path):
        return False
    return path.lower().endswith(".toml") or bool(_BOARDS_KEY.search(read_text(path)))


def _case(path: str, tiles: TileSet, layers: int | None, use: str | None) -> Puzzle | ExactCover:
    if options.is_dlx(path):
        return options.problem(path)
    drawn = options.picture(path, tiles, layers)
    if use is None:
        return drawn
    return options.with_tiles(drawn, [tiles[name] for name in options.named_tiles([use], tiles)])
