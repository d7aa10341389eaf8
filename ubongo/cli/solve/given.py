"""Works out what `ubongo solve` was given, and reads it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import click

from ubongo.base.errors import InvalidFile
from ubongo.base.files.text import shown
from ubongo.cli import inputs
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.formats.burrtools import titled_puzzles
from ubongo.formats.deck import load_deck
from ubongo.formats.plain import problem_line
from ubongo.grids.grid import GridName
from ubongo.model.puzzle import Puzzle


@dataclass(frozen=True)
class Arguments:
    """The arguments and options that say what is to be solved."""

    target: str  # A board's name, a region's name, or the path of a file.
    words: tuple[str, ...]  # What follows the target: a roll, or the names of tiles.
    deck: str | None
    tiles: str | None
    layers: int | None
    grid: GridName | None
    clues: bool
    problem: int | None  # The number of one problem of a BurrTools file.
    problem_file: str | None  # The path of a file with a set of tiles on each line.

    @property
    def files(self) -> list[str | None]:
        """The arguments that may name a file to read."""
        return [self.target, self.deck, self.tiles, self.problem_file]

    @property
    def has_region_options(self) -> bool:
        """Whether any option is given that goes only with a region file."""
        values = (self.tiles, self.layers, self.grid, self.problem_file)
        return self.clues or any(value is not None for value in values)

    @property
    def has_only_a_target(self) -> bool:
        return not (self.words or self.deck or self.has_region_options)


class Puzzles(NamedTuple):
    """One puzzle with no title, or a list of them with a title each."""

    puzzles: Sequence[Puzzle]
    titles: Sequence[str] = ()
    are_assemblies: bool = False  # BurrTools' word for covers, which may not come apart.


def read(given: Arguments) -> Puzzles | ExactCover:
    """Read what was given: a BurrTools file, a deck's task, an exact cover or a region."""
    # click lets unknown options through, so that -1 can be a bad roll. Long ones are refused here.
    for word in (given.target, *given.words):
        if word.startswith("--"):
            raise click.NoSuchOption(word, ctx=click.get_current_context())
    has_a_burrtools_name = inputs.is_burrtools(given.target)
    if given.problem is not None and not has_a_burrtools_name:
        raise click.UsageError("--problem goes with a BurrTools file.")

    if has_a_burrtools_name and given.has_only_a_target:
        return _burrtools_file(given)
    if _is_a_task(given):
        return _task(given)
    if given.has_only_a_target and not inputs.is_toml(given.target):
        return _exact_cover_or_region(given)
    return _region_file(given)


def _is_a_task(given: Arguments) -> bool:
    """Return whether the arguments are a board and a roll, and not a region file and tiles."""
    target = given.target
    if given.deck is not None:
        return True
    if inputs.is_a_named_region(target):
        return False
    if given.has_region_options and os.path.lexists(target):
        return False
    has_a_roll = len(given.words) == 1 and given.words[0].lstrip("+-").isdigit()
    looks_like_a_board = re.fullmatch("[A-Za-z][0-9]+", target)  # Such as "B3".
    if looks_like_a_board:
        return has_a_roll or not os.path.isfile(target)
    # Any other word before a roll is taken for a mistyped board, unless it may be meant as a file.
    may_be_a_file = os.path.lexists(target) or "." in target
    return has_a_roll and not may_be_a_file


def _task(given: Arguments) -> Puzzles:
    if given.has_region_options:
        options = "--tiles, --layers, --grid, --clues and --file"
        raise click.UsageError(f"{options} go with a region file, not a deck.")
    return Puzzles([inputs.task(load_deck(given.deck), given.target, given.words)])


def _burrtools_file(given: Arguments) -> Puzzles:
    by_title = titled_puzzles(given.target, only=given.problem)
    if not by_title:
        number = "" if given.problem is None else f" {given.problem}"
        raise InvalidFile(shown(given.target), [f"it has no problem{number} with a result"])
    titles = list(by_title) if len(by_title) > 1 else []
    return Puzzles(list(by_title.values()), titles, are_assemblies=True)


def _exact_cover_or_region(given: Arguments) -> Puzzles | ExactCover:
    content = inputs.exact_cover_or_text(given.target, inputs.tile_set(given.tiles))
    if isinstance(content, ExactCover):
        return content
    return _region_file(given, text=content)


def _region_file(given: Arguments, text: str | None = None) -> Puzzles:
    """Return the puzzles on a region file. Give its `text` if that has been read already."""
    tile_set = inputs.tile_set(given.tiles)
    file = inputs.region_file(given.target, tile_set, given.layers, given.grid, given.clues, text)
    puzzles = inputs.chosen_puzzles(file, given.words, tile_set, given.problem_file)
    if given.problem_file is None:
        return Puzzles(puzzles)
    titles = [problem_line(tile.name for tile in puzzle.tiles) for puzzle in puzzles]
    return Puzzles(puzzles, titles)
