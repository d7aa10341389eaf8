"""Turns what was typed into values: backends, tile sets, region files, puzzles and tasks."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Sequence

import click

from ubongo.base.errors import InvalidValue
from ubongo.base.files.text import input_name, read_input
from ubongo.base.names import match_name, match_tiles, split_words
from ubongo.base.wording import brief
from ubongo.exact.backends.registry import BUILT_IN, DEFAULT, available_backends
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.formats.plain import load_problems
from ubongo.formats.region_file import RegionFile
from ubongo.formats.tiles import load_tiles
from ubongo.grids.grid import Grid, GridName
from ubongo.grids.known import grid_named
from ubongo.grids.square import SQUARE
from ubongo.model.deck import Deck
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import Shape
from ubongo.model.tile import TileSet, grid_of_tiles
from ubongo.solving.encoding.area import area_mismatch
from ubongo.solving.problem_files import problem_or_text

# A roll that is out of range is let through, so that the deck can say what the range is.
_WHOLE_NUMBER = re.compile("[+-]?[0-9]{1,20}")
_NAMED_REGION = re.compile(
    "[0-9]{1,20}([x\u00d7][0-9]{1,20}){1,2}|pyramid[0-9]{1,20}", re.IGNORECASE
)


def backend_name(typed: str, *also_allowed: str) -> str:
    """Return a backend's proper name. For a `module:Class`, put the current folder on the path."""
    if typed in (*BUILT_IN, DEFAULT, *also_allowed):  # There is no need to look for plug-ins.
        return typed
    if ":" in typed:
        sys.path.append(os.getcwd())  # It goes last, so that no file here hides one of our modules.
        return typed
    return match_name("backend", typed, [*available_backends(), DEFAULT, *also_allowed])


def backend_names(typed: Sequence[str]) -> str | list[str]:
    """Return the proper names of backends, each once; or "all" if that or nothing was typed."""
    names = [backend_name(name, "all") for name in typed]
    if not names or "all" in names:
        return "all"
    return list(dict.fromkeys(names))


def tile_set(source: str | None) -> TileSet:
    """Return the built-in set or the tile file that `--tiles` names, or by default the Duel's."""
    return load_tiles("duel" if source is None else source)


def named_tiles(words: Iterable[str], tiles: TileSet) -> tuple[str, ...]:
    """Return the names of the tiles that are listed in words such as "A C E O" or "ACEO"."""
    names: list[str] = []
    for word in words:
        for part in split_words(word, tiles):
            names.extend(match_tiles(part, tiles))
    return tuple(names)


def is_a_named_region(path: str) -> bool:
    """Return whether a path is a name such as 6x10, 3x4x5 or pyramid5, and no file has it."""
    return bool(_NAMED_REGION.fullmatch(path)) and not os.path.isfile(path)


def _picture_of_named_region(name: str, grid: Grid) -> str:
    sides = [int(number) for number in re.findall("[0-9]+", name)]
    if 0 in sides:
        raise InvalidValue(f"the region {name} has no cells")
    if grid.layer is not SQUARE:
        raise InvalidValue(f"{name} is no region of the {grid.name} grid; draw one in a file")
    return str(Shape.pyramid(*sides) if len(sides) == 1 else Shape.box(*sides))


def exact_cover_or_text(path: str, tiles: TileSet) -> ExactCover | str:
    """Return the exact cover in a file, or else the text of its region, or of a named region."""
    if is_a_named_region(path):
        return _picture_of_named_region(path, grid_of_tiles(tiles))
    return problem_or_text(path, tiles)


def region_file(
    path: str,
    tiles: TileSet,
    layers: int | None,
    grid: GridName | None,
    clues: bool = False,
    text: str | None = None,
) -> RegionFile:
    """Return the region file at a path, where "-" is standard input; or a named region as one.

    If the file has been read already, give its `text`: it may be a pipe, which is empty now.
    """
    if is_a_named_region(path):
        text = _picture_of_named_region(path, grid_named(grid) if grid else grid_of_tiles(tiles))
    elif not text:
        if is_toml(path):
            raise click.UsageError(f"{path} is not a region file; a deck goes after --deck.")
        if is_dlx(path) or path.lower().endswith(".xmpuzzle"):
            raise click.UsageError(f"{path} is a whole problem, so it takes no tiles and no deck.")
        text = read_input(path)
    return RegionFile(text, input_name(path), tiles, layers, clues, grid)


def chosen_puzzles(
    file: RegionFile, words: Sequence[str], tiles: TileSet, problem_file: str | None = None
) -> list[Puzzle]:
    """Return the puzzles that a region file makes with the chosen tiles.

    With a `problem_file`, there is one for each of its tasks. Otherwise there is just one, with the
    tiles that `words` names, or with the whole set if it names none.
    """
    names = named_tiles(words, tiles)
    if names and problem_file is not None:
        raise click.UsageError("After a region file, name the tiles or give --file, but not both.")
    if problem_file is not None:
        tasks = load_problems(problem_file, tiles)
        return [file.puzzle([tiles[name] for name in task_names]) for task_names in tasks]
    if names:
        return [file.puzzle([tiles[name] for name in names])]

    puzzle = file.puzzle(tiles.pieces)
    if area_mismatch(puzzle):
        cause = f"The whole set does not have the region's area of {len(puzzle.region):,}"
        raise click.UsageError(f"{cause}, so name the tiles after the region, or give --file.")
    return [puzzle]


def task(deck: Deck, board: str, words: Sequence[str]) -> Puzzle:
    """Return a deck's task, given the board as typed, and the words that should be a roll."""
    name = match_name("board", board, deck.boards)
    if len(words) != 1 or not _WHOLE_NUMBER.fullmatch(words[0]):
        typed = brief(" ".join(words)) if words else "nothing"
        rolls = len(deck.boards[name].rolls)
        raise InvalidValue(f"board {name} needs one roll from 1 to {rolls}, but got {typed}")
    return deck.puzzle(name, int(words[0]))


def is_dlx(path: str) -> bool:
    return path.lower().endswith(".dlx")


def is_toml(path: str) -> bool:
    return path.lower().endswith(".toml")


def is_burrtools(path: str) -> bool:
    return path.lower().removesuffix(".gz").endswith((".xmpuzzle", ".xml"))
