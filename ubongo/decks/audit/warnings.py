"""What a designer would want to know about a deck whose tasks have been counted."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median

from ubongo.base.wording import plural, printable
from ubongo.model.deck import Board, Deck
from ubongo.model.shape import Shape, grid_of

from .findings import AuditWarning, TaskReport, WarningKind
from .gaps import find_gaps

_FAR_HARDER = 2  # times the median of the board's other rolls


def find_warnings(deck: Deck, tasks: Sequence[TaskReport]) -> Iterator[AuditWarning]:
    yield from find_gaps(deck)
    for name, reports in groupby(tasks, lambda task: task.board):
        yield from _of_rolls(deck.boards[name], list(reports))
    yield from _of_boards(deck)
    yield from _of_tiles(deck)


def _of_rolls(board: Board, tasks: list[TaskReport]) -> Iterator[AuditWarning]:
    def warning(kind: WarningKind, roll: int, text: str) -> AuditWarning:
        return AuditWarning(kind, printable(f"{board.name} roll {roll} {text}"), board.name, roll)

    first_with: dict[tuple[str, ...], int] = {}
    ranked = sorted(task.difficulty for task in tasks if task.difficulty is not None)
    usual = median(ranked[:-1]) if ranked[1:] else math.inf  # Of the others, for any hard roll.
    for task, names in zip(tasks, board.rolls, strict=True):
        roll = task.roll
        if task.count > 1:
            yield warning("several-covers", roll, f"has {plural(task.count, 'cover')}")
        if (first := first_with.setdefault(tuple(sorted(names)), roll)) != roll:
            yield warning("repeated-set", roll, f"has the same tiles as roll {first}")
        for name, used in Counter(names).items():
            if used > (copies := board.tiles.copies[name]):
                text = f"uses tile {name} {used} times, but the set has {copies}"
                yield warning("too-many-copies", roll, text)
        if (task.difficulty or 0) > _FAR_HARDER * usual:
            text = f"has difficulty {task.difficulty:.0f}, against {usual:.0f} for the others"
            yield warning("hard-roll", roll, text)


def _of_boards(deck: Deck) -> Iterator[AuditWarning]:
    first_with: dict[Shape, str] = {}
    for name, board in deck.boards.items():
        if (first := first_with.setdefault(board.region.canonical(), name)) != name:
            text = f"boards {first} and {name} have the same region, if turned or flipped"
            yield AuditWarning("boards-alike", printable(text), name)


def _of_tiles(deck: Deck) -> Iterator[AuditWarning]:
    used = {name for board in deck.boards.values() for names in board.rolls for name in names}
    if unused := [name for name in deck.tiles if name not in used]:
        noun = "tile" if len(unused) == 1 else "tiles"
        yield AuditWarning("unused-tile", printable(f"no roll uses {noun} {', '.join(unused)}"))
    first_with: dict[Shape, str] = {}
    for name, tile in deck.tiles.items():
        first = first_with.setdefault(tile.shape.canonical(), name)
        grid = grid_of(tile.shape)
        turned = map(frozenset, grid.images(tile.shape.cells, grid.rotations))
        if deck.tiles[first].shape.cells not in turned:
            text = f"tile {name} is the mirror image of tile {first}"
            yield AuditWarning("mirror-tiles", printable(text))
