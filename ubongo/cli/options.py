"""Options that several commands have, and what they turn into."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Sequence

import click

from ubongo.base.errors import InvalidValue
from ubongo.base.files.text import input_name, read_input
from ubongo.base.limits import WORKERS
from ubongo.base.names import match_name, match_tiles, split_words
from ubongo.base.wording import brief
from ubongo.exact.backends.registry import BUILT_IN, DEFAULT, available_backends
from ubongo.formats.plain import load_problems
from ubongo.formats.region_file import RegionFile
from ubongo.formats.tiles import load_tiles
from ubongo.model.deck import Deck
from ubongo.model.puzzle import Puzzle
from ubongo.model.tile import TileSet
from ubongo.solving.encoding.area import area_mismatch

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
clues = click.option(
    "--clues", is_flag=True, help="Take every tile's name in a region file for a clue, X too."
)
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


def region_file(
    path: str, tiles: TileSet, layers: int | None, clues: bool = False, text: str | None = None
) -> RegionFile:
    """The region file at a path. Give its `text` if that has been read."""
    return RegionFile(text or _region_text(path), input_name(path), tiles, layers, clues)


def _region_text(path: str) -> str:
    """A file is read only once, as it may be a pipe."""
    if is_toml(path):
        raise click.UsageError(f"{path} is not a region file; a deck goes after --deck.")
    if is_dlx(path) or path.lower().endswith(".xmpuzzle"):
        raise click.UsageError(f"{path} is a whole problem, so it takes no tiles and no deck.")
    return read_input(path)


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
    file = region_file(path, tiles, layers, clues, text)
    named = named_tiles(words, tiles)
    if named and problems is not None:
        raise click.UsageError("After a region file, name the tiles or give --file, but not both.")
    if not named and problems is None:
        whole = file.puzzle(tiles.pieces)
        if area_mismatch(whole):
            cause = f"The whole set does not have the region's area of {len(whole.region):,}"
            raise click.UsageError(f"{cause}, so name the tiles after the file, or give --file.")
        return [whole]
    selections = [named] if problems is None else load_problems(problems, tiles)
    return [file.puzzle([tiles[name] for name in names]) for names in selections]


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
