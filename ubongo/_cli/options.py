"""Options that several commands have, and what they turn into."""

from __future__ import annotations

import os
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

import click

from ubongo._base.errors import InvalidFile, InvalidValue, UbongoError
from ubongo._base.limits import WORKERS
from ubongo._base.names import match_name, match_tiles, split_words
from ubongo._base.wording import brief
from ubongo._exact.backends.registry import BUILT_IN, DEFAULT, available_backends
from ubongo._formats.plain import load_problems, puzzle_in, region_in
from ubongo._formats.text import input_name, read_input
from ubongo._formats.tiles import load_tiles
from ubongo._grids.grid import FlatGrid
from ubongo._grids.known import BY_NAME
from ubongo._model.deck import Deck
from ubongo._model.labels import OPTIONAL, marks_on
from ubongo._model.puzzle import Puzzle, supplies_of
from ubongo._model.shape import Shape, grid_of
from ubongo._model.tile import Tile, TileSet, any_solid, grid_of_tiles
from ubongo._solving.area import area_mismatch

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
clues = click.option("--clues", is_flag=True, help="In a region file, X is a clue and not a cell.")
paper = click.option(
    "--paper",
    type=click.Choice(["a4", "letter"], case_sensitive=False),
    default="a4",
    show_default=True,
)
BACKENDS = f"{', '.join([DEFAULT, *BUILT_IN])}, a plug-in or module:Class"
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
    if ":" in typed:
        sys.path.append(os.getcwd())  # Last, so that no file here hides a module that we need.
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
    return _region_in(_region_text(path), input_name(path), tiles, layers)


def _region_text(path: str) -> str:
    """A file is read only once, as it may be a pipe."""
    if is_toml(path):
        raise click.UsageError(f"{path} is not a region file; a deck goes after --deck.")
    if is_dlx(path) or path.lower().endswith(".xmpuzzle"):
        raise click.UsageError(f"{path} is a whole problem, so it takes no tiles and no deck.")
    return read_input(path)


def _region_in(text: str, path: str, tiles: TileSet, layers: int | None) -> Shape:
    try:
        shape = region_in(text, path, grid_of_tiles(tiles))
    except InvalidFile as error:
        for grid in filter(lambda grid: _is_drawn_on(text, grid), BY_NAME.values()):
            advice = f"It would be right on the {grid.name} grid, with --tiles for that grid."
            raise InvalidValue(f"{error}\n{advice}") from None
        raise
    if layers is None and any_solid(tiles) and not grid_of(shape).is_solid:
        layers = 2
    return shape if layers is None else shape.stacked(layers)


def picture(
    path: str, tiles: TileSet, layers: int | None, clues: bool = False, text: str | None = None
) -> Puzzle:
    """A region file with its optional cells and clues. The tiles are all spares.

    A file that has only a plain region's marks stays one, unless `clues` is asked for.
    Give its `text` if that has been read.
    """
    text, path = text or _region_text(path), input_name(path)
    marks = marks_on(grid_of_tiles(tiles))
    read = partial(puzzle_in, text, path, tiles.pieces, layers or 2 * any_solid(tiles) or None)
    uncommented = re.sub("(?m)(^| );.*", "", text)
    names = [name for name in (OPTIONAL, *tiles) if name in uncommented]
    if clues or OPTIONAL in names:
        return read()
    try:
        plain = _region_in(text, path, tiles, layers)
    except InvalidValue:
        if marks.issuperset(names):
            raise
        return read()
    with suppress(InvalidValue):
        for clue in read().clues[:1] if names else ():
            warnings.warn(f"{clue.tile} is read as a cell; add --clues for a clue", stacklevel=1)
    return Puzzle(plain, spares=tiles)


def with_tiles(drawn: Puzzle, tiles: Sequence[Tile]) -> Puzzle:
    """The picture with these tiles, and any more that its clues need."""
    laid = Counter(supplies_of(drawn)[clue.tile].tile for clue in drawn.clues)
    every = [*tiles, *(laid - Counter(tiles)).elements()]
    return Puzzle(drawn.region, every, clues=drawn.clues, optional=drawn.optional)


def chosen_puzzles(
    path: str,
    words: Sequence[str],
    tiles: TileSet,
    layers: int | None,
    problems: str | None,
    clues: bool,
    text: str | None = None,
) -> list[Puzzle]:
    """A region file with the named tiles, those of each task of a file, or the whole set."""
    drawn, named = picture(path, tiles, layers, clues, text), named_tiles(words, tiles)
    if named and problems is not None:
        raise click.UsageError("After a region file, name the tiles or give --file, but not both.")
    if not named and problems is None:
        if area_mismatch(whole := with_tiles(drawn, tiles.pieces)):
            cause = f"The whole set does not have the region's area of {len(whole.region):,}"
            raise click.UsageError(f"{cause}, so name the tiles after the file, or give --file.")
        return [whole]
    selections = [named] if problems is None else load_problems(problems, tiles)
    return [with_tiles(drawn, [tiles[name] for name in names]) for names in selections]


def _is_drawn_on(text: str, grid: FlatGrid) -> bool:
    with suppress(UbongoError):
        return bool(region_in(text, "", grid))
    return False


def is_dlx(path: str) -> bool:
    return path.lower().endswith(".dlx")


def is_toml(path: str) -> bool:
    return path.lower().endswith(".toml")


def is_burrtools(path: str) -> bool:
    return path.lower().removesuffix(".gz").endswith((".xmpuzzle", ".xml"))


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
