"""The grids that there are, and which one is meant when none is named."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypedDict

from ubongo.base.errors import InvalidValue
from ubongo.base.names import unknown

from .cubic import CUBIC
from .grid import Cell, Grid, GridName
from .hexagonal import HEXAGONAL
from .spherical import SPHERICAL
from .square import SQUARE
from .triangular import TRIANGULAR

# Puzzle codes number the grids in this order, so it may only be added to.
GRIDS: tuple[Grid, ...] = (SQUARE, CUBIC, HEXAGONAL, TRIANGULAR, SPHERICAL)
# Cubes have no name of their own: "square" means them where cells have a layer.
BY_NAME: dict[str, Grid] = {grid.name: grid for grid in GRIDS if grid is not CUBIC}
BY_DIMENSION: dict[int, Grid] = {SQUARE.dimension: SQUARE, CUBIC.dimension: CUBIC}


def grid_named(name: object) -> Grid:
    """The grid that a user has named. Any other name is an error."""
    if not isinstance(name, str) or name not in BY_NAME:
        raise unknown("grid", name, BY_NAME)
    return BY_NAME[name]


def in_layers(named: Grid) -> Grid:
    """The solid grid that has this one's name. It is an error if there is none."""
    for grid in GRIDS:
        if grid.is_solid and grid.name == named.name:
            return grid
    raise InvalidValue(f"the {named.name} grid has no layers, so its cells are (row, col)")


def grid_for(cells: Iterable[Cell], named: Grid = SQUARE) -> Grid:
    """The grid of this name that the cells lie on, by whether the first of them has a layer.

    With no cells it is always flat.
    """
    first = next(iter(cells), None)
    if first is None:
        return named.layer
    if len(first) == named.dimension:
        return named
    if named.is_solid:
        raise InvalidValue(f"a cell of the {named.name} grid is (layer, row, col), not {first}")
    return in_layers(named)


class GridEntry(TypedDict, total=False):
    """Nothing, or the name of a grid."""

    grid: GridName


def grid_entry(grid: Grid) -> GridEntry:
    """The entry that names a grid in stored data, such as JSON. Squares and cubes have none."""
    return {} if grid.name == SQUARE.name else {"grid": grid.name}
