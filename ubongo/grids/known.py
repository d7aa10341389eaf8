"""The grids that there are, and which one is meant when none is named."""

from __future__ import annotations

from collections.abc import Iterable

from ubongo.base.errors import InvalidValue
from ubongo.base.names import unknown

from .cubic import CUBIC
from .grid import Cell, FlatGrid, Grid
from .hexagonal import HEXAGONAL
from .square import SQUARE
from .triangular import TRIANGULAR

# Puzzle codes number the grids in this order, so it may only be added to.
GRIDS: tuple[Grid, ...] = (SQUARE, CUBIC, HEXAGONAL, TRIANGULAR)
BY_NAME: dict[str, FlatGrid] = {grid.name: grid.layer for grid in GRIDS}
BY_DIMENSION: dict[int, Grid] = {SQUARE.dimension: SQUARE, CUBIC.dimension: CUBIC}


def grid_named(name: object) -> FlatGrid:
    """The flat grid of a name from outside."""
    if not isinstance(name, str) or name not in BY_NAME:
        raise unknown("grid", name, BY_NAME)
    return BY_NAME[name]


def in_layers(flat: Grid) -> Grid:
    """The grid of solids whose layers are of this one."""
    for grid in GRIDS:
        if grid.is_solid and grid.layer is flat.layer:
            return grid
    raise InvalidValue(f"the {flat.name} grid has no layers, so its cells are (row, col)")


def grid_for(cells: Iterable[Cell], flat: FlatGrid = SQUARE) -> Grid:
    """The flat grid, or for cells that have a layer, its solid one."""
    for cell in cells:
        return flat if len(cell) == flat.dimension else in_layers(flat)
    return flat


def grid_entry(grid: Grid) -> dict[str, str]:
    """What a stored form says of its grid. Squares go without saying."""
    return {} if grid.layer is SQUARE else {"grid": grid.name}
