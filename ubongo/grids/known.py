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
    """The flat grid that a user has named. Any other name is an error."""
    if not isinstance(name, str) or name not in BY_NAME:
        raise unknown("grid", name, BY_NAME)
    return BY_NAME[name]


def in_layers(flat: Grid) -> Grid:
    """The solid grid whose layers are this one. It is an error if there is none."""
    for grid in GRIDS:
        if grid.is_solid and grid.layer is flat.layer:
            return grid
    raise InvalidValue(f"the {flat.name} grid has no layers, so its cells are (row, col)")


def grid_for(cells: Iterable[Cell], flat: FlatGrid = SQUARE) -> Grid:
    """The grid that the cells lie on: `flat`, or its solid grid if the first cell has a layer."""
    first = next(iter(cells), None)
    if first is None or len(first) == flat.dimension:
        return flat
    return in_layers(flat)


def grid_entry(grid: Grid) -> dict[str, str]:
    """The entry that names a grid in stored data, such as JSON. Squares and cubes have none."""
    return {} if grid.layer is SQUARE else {"grid": grid.name}
