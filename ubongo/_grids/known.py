"""The grids that there are, and which one is meant when none is named."""

from __future__ import annotations

from collections.abc import Iterable

from .cubic import CUBIC
from .grid import Cell, Grid
from .square import SQUARE

BY_DIMENSION: dict[int, Grid] = {SQUARE.dimension: SQUARE, CUBIC.dimension: CUBIC}


def default_grid(cells: Iterable[Cell]) -> Grid:
    """Cubes for cells that have a layer, and otherwise squares."""
    for cell in cells:
        return BY_DIMENSION[len(cell)]
    return SQUARE
