"""Finds a slip in a board's region, which spoils most of its rolls at once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from ubongo.base.control import Control
from ubongo.base.wording import plural, printable
from ubongo.exact.backends.engine import Engine
from ubongo.grids.grid import Cell, Grid
from ubongo.model.deck import Board
from ubongo.model.puzzle import unchecked_puzzle
from ubongo.model.shape import Shape, footprint_of, grid_of, unchecked_shape

from .findings import CellMend, SuspectRegion
from .mends import is_solvable

# Each change of a cell takes some searches to try, so none is tried if there are more than this.
_MOST_CHANGES = 2_000
# One row in this many may have a slip of its own, and so fail even on the right region.
_ROLLS_FOR_A_SLIP = 10

# If the rolls agree on an area that the region does not have, two failures make it suspect.
_FAILURES_FOR_A_WRONG_AREA = 2
# A cell in the wrong place keeps the area and leaves some rolls solvable, so not all need fail.
# But moving a cell can mend a few wrong rows by chance, so at least this many must, and this share.
_FAILURES_FOR_A_STRAY_CELL = 3
_FAILING_SHARE_FOR_A_STRAY_CELL = 0.25
# With no mend as evidence, most rolls must fail: at least this many, or all of a shorter table.
_FAILURES_WITH_NO_MEND = 3


def suspect_region(
    board: Board, failed_rolls: Sequence[int], engine: Engine, control: Control
) -> SuspectRegion | None:
    """The finding that a board's region is mistyped, or None if its failed rows are likelier to be.

    The region is suspect if most rolls agree on an area, enough of those fail, and either a change
    of one cell mends nearly all of them or most of the table fails.
    """
    areas = {roll: _area_of_row(board, row) for roll, row in enumerate(board.rolls, 1)}
    usual_area, agreeing = Counter(areas.values()).most_common(1)[0]
    if agreeing <= len(areas) / 2:
        return None
    failing = [roll for roll in failed_rolls if areas[roll] == usual_area]
    if len(failing) < _failures_needed(board, usual_area):
        return None

    # The failing rolls are tried first, since they rule out a wrong change soonest.
    passing = [roll for roll in sorted(areas.keys() - failed_rolls) if areas[roll] == usual_area]
    mends = _best_changes(board, usual_area, failing + passing, engine, control)
    failures = len(failed_rolls)
    most_fail = failures > len(areas) / 2 and failures >= min(_FAILURES_WITH_NO_MEND, len(areas))
    if not mends and not most_fail:
        return None

    evidence = _evidence(board, failures, usual_area, agreeing)
    message = printable(f"{board.name}: {evidence}, so check the region")
    return SuspectRegion(board.name, message, mends)


def suits_table(region: Shape, board: Board, engine: Engine, control: Control) -> bool:
    """Whether nearly all of a board's rolls cover this region, which is not the board's own."""
    if grid_of(region) is not grid_of(board.region):
        return False
    rolls = range(1, len(board.rolls) + 1)
    allowed = len(rolls) // _ROLLS_FOR_A_SLIP
    return _count_misses(region, board, rolls, allowed, engine, control) <= allowed


def _area_of_row(board: Board, row: Sequence[str]) -> int:
    return sum(len(board.tiles[name].shape) for name in row)


def _failures_needed(board: Board, usual_area: int) -> float:
    """How many rolls of the usual area must fail before the region is suspected."""
    if usual_area != len(board.region):
        return _FAILURES_FOR_A_WRONG_AREA
    return max(_FAILURES_FOR_A_STRAY_CELL, _FAILING_SHARE_FOR_A_STRAY_CELL * len(board.rolls))


def _evidence(board: Board, failures: int, usual_area: int, agreeing: int) -> str:
    """Words for why the region is suspect. `agreeing` is the number of rolls of the usual area."""
    rolls = len(board.rolls)
    if usual_area == len(board.region):
        return f"{failures:,} of {rolls:,} rolls have no cover"
    subject = "every roll has" if agreeing == rolls else f"{agreeing:,} of {rolls:,} rolls have"
    return f"{subject} {plural(usual_area, 'cell')}, but the region has {len(board.region):,}"


def _count_misses(
    region: Shape, board: Board, rolls: Sequence[int], most: int, engine: Engine, control: Control
) -> int:
    """How many of these rolls do not cover a region. The count stops once it is over `most`."""
    misses = 0
    for roll in rolls:
        control.check()
        puzzle = unchecked_puzzle(region, board.puzzle(roll).tiles)
        if not is_solvable(puzzle, engine, control):
            misses += 1
        if misses > most:
            break
    return misses


def _best_changes(
    board: Board, area: int, rolls: Sequence[int], engine: Engine, control: Control
) -> tuple[CellMend, ...]:
    """The changes of one cell that give the most of these rolls a cover, if that is nearly all."""
    best: list[CellMend] = []
    fewest_misses = len(rolls) // _ROLLS_FOR_A_SLIP
    for change, region in _changes_as_typed(board.region, area):
        misses = _count_misses(region, board, rolls, fewest_misses, engine, control)
        if misses < fewest_misses:
            best = [change]
            fewest_misses = misses
        elif misses == fewest_misses:
            best.append(change)
    return tuple(best)


def _changes_as_typed(region: Shape, area: int) -> Iterator[tuple[CellMend, Shape]]:
    """Yield each change of one typed cell that gives the region this area, with the new region.

    A solid of equal layers is typed as its footprint, so a slip there is a cell in every layer.
    If the area does not divide into those layers, single cubes are changed instead.
    """
    if footprint := footprint_of(region):
        layers = len(region) // len(footprint)
        if area % layers == 0:
            for change, changed in _changes(footprint, area // layers):
                yield change, changed.stacked(layers)
            return
    yield from _changes(region, area)


def _changes(shape: Shape, area: int) -> Iterator[tuple[CellMend, Shape]]:
    """Yield each way to reach this area by adding, removing or moving a cell, with its result."""
    if abs(area - len(shape)) > 1:
        return
    grid = grid_of(shape)
    rim = {neighbour for cell in shape.cells for neighbour in grid.neighbours(cell)} - shape.cells
    # As in a `CellMend`, None stands for no cell.
    removals = [None] if area > len(shape) else list(shape)
    additions = [None] if area < len(shape) else sorted(rim)
    if len(removals) * len(additions) > _MOST_CHANGES:
        return
    for remove, add in product(removals, additions):
        toggled = {cell for cell in (remove, add) if cell is not None}
        change = CellMend(remove, add, _change_in_words(remove, add, shape))
        yield change, unchecked_shape(shape.cells ^ toggled, grid)


def _change_in_words(remove: Cell | None, add: Cell | None, shape: Shape) -> str:
    """What to do to the shape's picture, such as "add a cell at row 2, column 1"."""
    grid = grid_of(shape)
    indent = 0
    if grid.is_staggered:
        # A staggered picture may have been read as one column further right than it was typed.
        cells = shape.cells if add is None else shape.cells | {add}
        indent = min(map(grid.column, cells)) % 2
    places = [_place_in_words(cell, grid, indent) for cell in (remove, add) if cell is not None]
    if remove is None:
        return f"add a cell at {places[0]}"
    if add is None:
        return f"remove the cell at {places[0]}"
    return f"move the cell at {places[0]} to {places[1]}"


def _place_in_words(cell: Cell, grid: Grid, indent: int) -> str:
    """Where a cell is in a typed picture, counting from 1."""
    row = cell[-2]
    column = grid.column(cell) - indent
    place = f"row {row + 1}, column {column + 1}"
    return f"layer {cell[0] + 1}, {place}" if grid.is_solid else place
