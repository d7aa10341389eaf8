"""Likely slips behind a task that has no cover."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import sub

from ubongo.base.control import Control, watched
from ubongo.exact.backends.engine import Engine
from ubongo.model.deck import Board
from ubongo.model.layout.verify import verify
from ubongo.model.puzzle import Puzzle, unchecked_puzzle
from ubongo.model.shape import grid_of
from ubongo.model.tile import Tile, fill_of, forms_on
from ubongo.solving.solving import find_cover

from .findings import Mend


def likeliest_mends(board: Board, roll: int, engine: Engine, control: Control) -> tuple[Mend, ...]:
    """The changes of one tile that give a roll a cover.

    First comes the removal of a tile that is used more often than the set has it. Then come tiles
    of the same colour, then one left out or typed twice; and like shapes first.
    """
    selection = board.rolls[roll - 1]
    overused = {
        name for name, used in Counter(selection).items() if used > board.tiles.copies[name]
    }

    def unlikeliness(mend: Mend) -> tuple[int, int]:
        if not (mend.remove and mend.add):
            return 1, 0
        typed, meant = board.tiles[mend.remove], board.tiles[mend.add]
        return 2 * (fill_of(typed) != fill_of(meant)), _cells_apart(typed, meant, control)

    mends = _mends(board, selection, engine, control)
    return tuple(sorted(mends, key=lambda mend: (mend.remove not in overused, unlikeliness(mend))))


def is_solvable(puzzle: Puzzle, engine: Engine, control: Control) -> bool:
    cover = find_cover(puzzle, engine, control)
    return bool(cover and verify(puzzle, cover))


def _cells_apart(first: Tile, second: Tile, control: Control) -> int:
    """How many cells stick out, when one tile is laid on the other as well as it can be."""
    grid = max(grid_of(first.shape), grid_of(second.shape), key=lambda grid: grid.is_solid)
    cells, shared = next(iter(forms_on(first, grid))), 0
    for form in forms_on(second, grid):
        shifts = Counter(tuple(map(sub, a, b)) for a in watched(cells, control) for b in form)
        shared = max(shared, *shifts.values())
    return len(first.shape) + len(second.shape) - 2 * shared


def _mends(
    board: Board, selection: Sequence[str], engine: Engine, control: Control
) -> Iterator[Mend]:
    tiles, used = board.tiles, Counter(selection)
    lacking = len(board.region) - sum(len(tiles[name].shape) for name in selection)
    fitting = [
        name
        for name, tile in tiles.items()
        if used[name] < tiles.copies[name]
        and grid_of(board.region).has_room_for(grid_of(tile.shape))
    ]
    area = {None: 0} | {name: len(tile.shape) for name, tile in tiles.items()}
    for remove in (*used, None):
        for add in (*fitting, None):
            if add != remove and area[add] - area[remove] == lacking:
                names = (Counter([*selection, add]) - Counter([remove])).elements()
                puzzle = unchecked_puzzle(
                    board.region, tuple(tiles[name] for name in names if name)
                )
                if is_solvable(puzzle, engine, control):
                    yield Mend(remove, add)
