"""Finds the wrong tile in a row that has no cover, by trying every change of one tile."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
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

# These are the kinds of slip, from the likeliest to the least likely.
_TILE_OF_THE_SAME_COLOR = 0
_TILE_LEFT_OUT_OR_EXTRA = 1
_TILE_OF_ANOTHER_COLOR = 2


def likeliest_mends(board: Board, roll: int, engine: Engine, control: Control) -> tuple[Mend, ...]:
    """The changes of one tile that give a roll a cover, the likeliest first.

    If the row has more copies of a tile than the set does, the mends that remove one come first.
    Ties go to the likelier kind of slip, and then to the shape that is most like the typed one.
    """
    row = board.rolls[roll - 1]
    overused = {name for name, uses in Counter(row).items() if uses > board.tiles.copies[name]}

    def unlikeliness(mend: Mend) -> tuple[bool, int, int]:
        keeps_overused = mend.remove not in overused
        if mend.remove is None or mend.add is None:
            return keeps_overused, _TILE_LEFT_OUT_OR_EXTRA, 0
        typed = board.tiles[mend.remove]
        meant = board.tiles[mend.add]
        is_same_color = fill_of(typed) == fill_of(meant)
        slip = _TILE_OF_THE_SAME_COLOR if is_same_color else _TILE_OF_ANOTHER_COLOR
        return keeps_overused, slip, _cells_apart(typed, meant, control)

    mends = [
        mend
        for mend in _changes_to_the_right_area(board, row)
        if is_solvable(_mended_puzzle(board, row, mend), engine, control)
    ]
    return tuple(sorted(mends, key=unlikeliness))


def is_solvable(puzzle: Puzzle, engine: Engine, control: Control) -> bool:
    """Whether the engine finds a cover of the puzzle that `verify` accepts."""
    cover = find_cover(puzzle, engine, control)
    return bool(cover and verify(puzzle, cover))


def _changes_to_the_right_area(board: Board, row: Sequence[str]) -> Iterator[Mend]:
    """Yield each change of one tile after which a row has as many cells as the board's region."""
    tiles = board.tiles
    grid = grid_of(board.region)
    uses = Counter(row)
    available = [
        name
        for name, tile in tiles.items()
        if uses[name] < tiles.copies[name] and grid.has_room_for(grid_of(tile.shape))
    ]
    # As in a `Mend`, None stands for no tile.
    areas: dict[str | None, int] = {name: len(tile.shape) for name, tile in tiles.items()}
    areas[None] = 0
    cells_lacking = len(board.region) - sum(areas[name] for name in row)
    for remove, add in product([*uses, None], [*available, None]):
        if add != remove and areas[add] - areas[remove] == cells_lacking:
            yield Mend(remove, add)


def _mended_puzzle(board: Board, row: Sequence[str], mend: Mend) -> Puzzle:
    """The puzzle of a row of the board's table, once the mend is made."""
    uses = Counter(row)
    if mend.remove is not None:
        uses[mend.remove] -= 1
    if mend.add is not None:
        uses[mend.add] += 1
    tiles = tuple(board.tiles[name] for name in uses.elements())
    return unchecked_puzzle(board.region, tiles)


def _cells_apart(first: Tile, second: Tile, control: Control) -> int:
    """How many cells stick out, when one tile is laid on the other as well as it can be."""
    grid = grid_of(first.shape)
    if not grid.is_solid and grid_of(second.shape).is_solid:
        grid = grid_of(second.shape)
    first_form = next(iter(forms_on(first, grid)))
    most_shared = 0
    for second_form in forms_on(second, grid):
        # Each pair of cells names the shift that lays one on the other. So the number of pairs
        # that name a shift is the number of cells that the tiles share under it.
        shared_by_shift = Counter(
            tuple(map(sub, first_cell, second_cell))
            for first_cell in watched(first_form, control)
            for second_cell in second_form
            if grid.class_of(first_cell) == grid.class_of(second_cell)  # As triangles demand.
        )
        most_shared = max([most_shared, *shared_by_shift.values()])
    return len(first.shape) + len(second.shape) - 2 * most_shared
