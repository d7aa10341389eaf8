"""A slip in a board's region, which spoils most of its rolls at once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from ubongo.base.control import Control
from ubongo.base.wording import plural, printable
from ubongo.exact.backends.engine import Engine
from ubongo.grids.grid import Cell
from ubongo.model.deck import Board
from ubongo.model.puzzle import unchecked_puzzle
from ubongo.model.shape import Shape, footprint_of, grid_of, unchecked_shape

from .findings import CellMend, SuspectRegion
from .mends import is_solvable

_MOST_CHANGES = 2_000  # to try
_ROLLS_FOR_A_SLIP = 10  # One in this many may have a slip of its own.


def suspect_region(
    board: Board, failed: Sequence[int], engine: Engine, control: Control
) -> SuspectRegion | None:
    """The finding, if the region is a likelier culprit than the rolls that have no cover."""
    areas = [sum(len(board.tiles[name].shape) for name in names) for names in board.rolls]
    ((area, agreeing),) = Counter(areas).most_common(1)
    is_right_size = area == len(board.region)
    # A cell in the wrong place leaves some rolls solvable, and can mend a few others by chance.
    enough = max(3, len(areas) / 4) if is_right_size else 2
    if agreeing <= len(areas) / 2 or sum(areas[roll - 1] == area for roll in failed) < enough:
        return None
    others = sorted(set(range(1, len(areas) + 1)).difference(failed))
    rolls = [roll for roll in (*failed, *others) if areas[roll - 1] == area]
    mends = _best_changes(board, area, rolls, engine, control)
    most_fail = len(failed) > len(areas) / 2 and len(failed) >= min(3, len(areas))
    if not mends and not most_fail:
        return None
    cause = f"{len(failed):,} of {len(areas):,} rolls have no cover"
    if not is_right_size:
        most = f"{agreeing:,} of {len(areas):,} rolls have"
        if agreeing == len(areas):
            most = "every roll has"
        cause = f"{most} {plural(area, 'cell')}, but the region has {len(board.region):,}"
    return SuspectRegion(
        board.name, printable(f"{board.name}: {cause}, so check the region"), mends
    )


def suits_table(region: Shape, board: Board, engine: Engine, control: Control) -> bool:
    """Whether nearly all of a board's rolls cover this other region."""
    if grid_of(region) is not grid_of(board.region):
        return False
    rolls = range(1, len(board.rolls) + 1)
    allowed = len(rolls) // _ROLLS_FOR_A_SLIP
    return _misses(region, board, rolls, allowed, engine, control) <= allowed


def _misses(
    region: Shape, board: Board, rolls: Sequence[int], most: int, engine: Engine, control: Control
) -> int:
    """How many of these rolls do not cover a region. The count stops once it is over `most`."""
    misses = 0
    for roll in rolls:
        control.check()
        if not is_solvable(unchecked_puzzle(region, board.puzzle(roll).tiles), engine, control):
            misses += 1
        if misses > most:
            break
    return misses


def _best_changes(
    board: Board, area: int, rolls: Sequence[int], engine: Engine, control: Control
) -> tuple[CellMend, ...]:
    """The changes of one cell that give the most of these rolls a cover, if that is nearly all."""
    best: list[CellMend] = []
    allowed = len(rolls) // _ROLLS_FOR_A_SLIP
    for change, region in _changes(board.region, area):
        misses = _misses(region, board, rolls, allowed, engine, control)
        if misses < allowed:
            best = []
            allowed = misses
        if misses == allowed:
            best.append(change)
    return tuple(best)


def _changes(region: Shape, area: int) -> Iterator[tuple[CellMend, Shape]]:
    """Each region of this area that is one cell away; as it was typed, which may be a footprint."""
    footprint = footprint_of(region)
    layers = len(region) // len(footprint) if footprint else 1
    typed = footprint if footprint and area % layers == 0 else region
    lacking, grid = (area - len(region)) // (1 if typed is region else layers), grid_of(typed)
    rim = sorted({near for cell in typed.cells for near in grid.neighbours(cell)} - typed.cells)
    removals, additions = list(typed) if lacking < 1 else [None], rim if lacking > -1 else [None]
    if abs(lacking) <= 1 and len(removals) * len(additions) <= _MOST_CHANGES:
        for remove, add in product(removals, additions):
            changed = unchecked_shape(typed.cells ^ {cell for cell in (remove, add) if cell}, grid)
            change = CellMend(remove, add, _in_words(remove, add, typed))
            yield change, changed if typed is region else changed.stacked(layers)


def _in_words(remove: Cell | None, add: Cell | None, region: Shape) -> str:
    grid = grid_of(region)
    # A staggered picture may have been read as one column further right than it was typed.
    shift = grid.is_staggered and min(map(grid.column, [*region, add] if add else region)) % 2

    def place(cell: Cell) -> str:
        axes = ("layer", "row", "column")[-len(cell) :]
        numbers = (*cell[:-1], grid.column(cell) - shift)
        return ", ".join(f"{axis} {x + 1}" for axis, x in zip(axes, numbers, strict=True))

    if remove and add:
        return f"move the cell at {place(remove)} to {place(add)}"
    return f"add a cell at {place(add)}" if add else f"remove the cell at {place(remove or ())}"
