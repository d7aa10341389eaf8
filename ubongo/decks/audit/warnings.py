"""Finds what a designer would want to know about a deck, though it fails no task."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median

from ubongo.base.wording import plural, printable
from ubongo.grids.grid import Moves
from ubongo.model.deck import Board, Deck
from ubongo.model.shape import Shape, grid_of

from .findings import AuditWarning, TaskReport, WarningKind
from .gaps import find_gaps

# A roll is too hard if its difficulty is over this many times the median of its board's others.
_FAR_HARDER = 2


def find_warnings(deck: Deck, tasks: Sequence[TaskReport]) -> Iterator[AuditWarning]:
    """Yield the warnings about an audited deck's gaps, rolls, boards and tiles, in that order."""
    yield from find_gaps(deck)
    for name, board_tasks in groupby(tasks, lambda task: task.board):
        yield from _roll_warnings(deck.boards[name], list(board_tasks))
    yield from _alike_boards(deck)
    yield from _unused_tiles(deck)
    yield from _mirror_tiles(deck)


def _roll_warnings(board: Board, tasks: list[TaskReport]) -> Iterator[AuditWarning]:
    """Yield the warnings about one board's rolls, roll by roll."""

    def warning(kind: WarningKind, roll: int, words: str) -> AuditWarning:
        return AuditWarning(kind, printable(f"{board.name} roll {roll} {words}"), board.name, roll)

    usual = _usual_difficulty(tasks)
    first_roll_with: dict[tuple[str, ...], int] = {}
    for task, row in zip(tasks, board.rolls, strict=True):
        if task.count > 1:
            yield warning("several-covers", task.roll, f"has {plural(task.count, 'cover')}")

        first_roll = first_roll_with.setdefault(tuple(sorted(row)), task.roll)
        if first_roll != task.roll:
            yield warning("repeated-set", task.roll, f"has the same tiles as roll {first_roll}")

        for name, uses in Counter(row).items():
            copies = board.tiles.copies[name]
            if uses > copies:
                words = f"uses tile {name} {uses} times, but the set has {copies}"
                yield warning("too-many-copies", task.roll, words)

        if task.difficulty is not None and task.difficulty > _FAR_HARDER * usual:
            words = f"has difficulty {task.difficulty:.0f}, against {usual:.0f} for the others"
            yield warning("hard-roll", task.roll, words)


def _usual_difficulty(tasks: list[TaskReport]) -> float:
    """The median difficulty of all rolls but the hardest, or infinity if there are no others.

    A hard roll is compared with the median of the other rolls. That is the same whichever roll
    above it is left out, so it is worked out once.
    """
    difficulties = sorted(task.difficulty for task in tasks if task.difficulty is not None)
    others = difficulties[:-1]
    return median(others) if others else math.inf


def _alike_boards(deck: Deck) -> Iterator[AuditWarning]:
    first_board_with: dict[Shape, str] = {}
    for name, board in deck.boards.items():
        first = first_board_with.setdefault(board.region.canonical(), name)
        if first != name:
            message = f"boards {first} and {name} have the same region, if turned or flipped"
            yield AuditWarning("boards-alike", printable(message), name)


def _unused_tiles(deck: Deck) -> Iterator[AuditWarning]:
    used = {name for board in deck.boards.values() for row in board.rolls for name in row}
    unused = [name for name in deck.tiles if name not in used]
    if unused:
        noun = "tile" if len(unused) == 1 else "tiles"
        yield AuditWarning("unused-tile", printable(f"no roll uses {noun} {', '.join(unused)}"))


def _mirror_tiles(deck: Deck) -> Iterator[AuditWarning]:
    """Yield a warning for each tile that matches an earlier one when flipped, but by no turn."""
    first_tile_with: dict[Shape, str] = {}
    for name, tile in deck.tiles.items():
        first = first_tile_with.setdefault(tile.shape.canonical(), name)
        grid = grid_of(tile.shape)
        every_turn: Moves = "flip" if grid.is_solid else "rotate"  # Neither of them mirrors.
        turns = map(frozenset, grid.orientations(tile.shape.cells, every_turn))
        if deck.tiles[first].shape.cells not in turns:
            message = f"tile {name} is the mirror image of tile {first}"
            yield AuditWarning("mirror-tiles", printable(message))
