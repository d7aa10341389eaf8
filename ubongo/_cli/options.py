"""Options that several commands have, and what they turn into."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

import click

from ubongo._base.errors import InvalidFile, InvalidValue, UbongoError
from ubongo._base.limits import DLX_BYTES, WORKERS
from ubongo._base.names import match_name, match_tiles, split_words
from ubongo._base.wording import brief
from ubongo._exact.backends.registry import BUILT_IN, DEFAULT, available_backends
from ubongo._exact.problem import dlx
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._formats.plain import load_picture, load_region
from ubongo._formats.text import read_text, shown
from ubongo._formats.tiles import load_tiles
from ubongo._grids.grid import FlatGrid
from ubongo._grids.known import BY_NAME
from ubongo._model.deck import Deck
from ubongo._model.labels import MARKS, OPTIONAL
from ubongo._model.puzzle import Puzzle
from ubongo._model.shape import Shape, grid_of
from ubongo._model.tile import Tile, TileSet, any_solid, grid_of_tiles

deck = click.argument("deck", required=False)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
timeout = click.option("--timeout", type=float, metavar="SECONDS", help="Give up after this long.")
force = click.option("--force", is_flag=True, help="Replace the file if it exists.")
tiles = click.option(
    "--tiles", metavar="SET", help="A built-in tile set, or a tile file.  [default: duel]"
)
layers = click.option(
    "--layers",
    type=int,
    metavar="N",
    help="Fill the footprint this many layers high.  [default: 2 for solid tiles]",
)
BACKENDS = f"{', '.join([DEFAULT, *BUILT_IN])} or a plug-in"
backend = click.option(
    "--backend",
    default=DEFAULT,
    show_default=True,
    metavar="NAME",
    callback=lambda _, __, typed: backend_name(typed),
    help=f"{BACKENDS}.",
)
jobs = click.option(
    "--jobs", type=click.IntRange(1, WORKERS), metavar="N", help="Use this many local processes."
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster.")


def backend_name(typed: str, *others: str) -> str:
    if typed in (*BUILT_IN, DEFAULT, *others):  # No need to look for plug-ins.
        return typed
    return match_name("backend", typed, [*available_backends(), DEFAULT, *others])


def backend_names(typed: Sequence[str]) -> str | list[str]:
    """Some names, or "all", which is also what none means."""
    names = list(dict.fromkeys(backend_name(name, "all") for name in typed))
    return names if names and "all" not in names else "all"


def tile_set(source: str | None) -> TileSet:
    return load_tiles("duel" if source is None else source)


def region(path: str, tiles: TileSet, layers: int | None) -> Shape:
    """The region in a file. For solid tiles, a flat picture is only the footprint."""
    if path.lower().endswith(".toml"):
        raise click.UsageError(f"{path} is not a region file; a deck goes after --deck.")
    if is_dlx(path) or path.lower().endswith(".xmpuzzle"):
        raise click.UsageError(f"{path} is a whole problem, so it takes no tiles and no deck.")
    try:
        shape = load_region(path, grid_of_tiles(tiles).name)
    except InvalidFile as error:
        for grid in filter(lambda grid: _is_drawn_on(path, grid), BY_NAME.values()):
            advice = f"It would be right on the {grid.name} grid, with --tiles for that grid."
            raise InvalidValue(f"{error}\n{advice}") from None
        raise
    if layers is None and any_solid(tiles) and not grid_of(shape).is_solid:
        layers = 2
    return shape if layers is None else shape.stacked(layers)


def puzzles(
    path: str,
    tiles: TileSet,
    layers: int | None,
    selections: Sequence[Sequence[Tile]],
    *,
    clues: bool = False,
) -> list[Puzzle]:
    """A puzzle for each selection of tiles, which need not name those of the file's clues.

    A file that is a plain region stays one, unless `clues` is asked for: X is also a cell's mark.
    """
    named = {tile.name for selection in selections for tile in selection}
    known = tuple(tile for tile in tiles.pieces if tile.name in named or tile.name not in MARKS)
    read = partial(load_picture, path, known, layers or 2 * any_solid(tiles) or None)
    try:
        picture = read() if clues else Puzzle(region(path, tiles, layers))
    except InvalidValue:
        marks, text = {OPTIONAL, *tiles} - MARKS, re.sub("(?m)(^| );.*", "", read_text(path))
        if not any(mark in text for mark in marks) or path.lower().endswith((".toml", ".dlx")):
            raise
        picture = read()
    with suppress(InvalidValue):
        for clue in read().clues[:1] if named & MARKS and not picture.clues else ():
            warnings.warn(f"{clue.tile} is read as a cell; add --clues for a clue", stacklevel=1)
    laid = Counter(tiles[clue.tile] for clue in picture.clues)
    each = ([*some, *(laid - Counter(some)).elements()] for some in selections)
    return [Puzzle(picture.region, e, clues=picture.clues, optional=picture.optional) for e in each]


def _is_drawn_on(path: str, grid: FlatGrid) -> bool:
    with suppress(UbongoError):
        return bool(load_region(path, grid.name))
    return False


def is_dlx(path: str) -> bool:
    return path.lower().endswith(".dlx")


def is_burrtools(path: str) -> bool:
    return path.lower().removesuffix(".gz").endswith((".xmpuzzle", ".xml"))


def problem(path: str) -> ExactCover:
    """The problem in a DLX file."""
    return ExactCover(*dlx.read(read_text(path, DLX_BYTES), shown(path)))


def task(deck: Deck, board: str, words: Sequence[str]) -> Puzzle:
    """The task for a board and a roll, as they were typed."""
    name = match_name("board", board, deck.boards)
    if len(words) != 1 or not re.fullmatch("[+-]?[0-9]{1,20}", words[0]):
        typed = brief(" ".join(words)) if words else "nothing"
        rolls = len(deck.boards[name].rolls)
        raise InvalidValue(f"board {name} needs one roll from 1 to {rolls}, but got {typed}")
    return deck.puzzle(name, int(words[0]))


def named_tiles(words: Iterable[str], tiles: TileSet) -> tuple[str, ...]:
    """The names in words such as "A C E O" and "ACEO"."""
    parts = [part for word in words for part in split_words(word, tiles)]
    return tuple(name for part in parts for name in match_tiles(part, tiles))
