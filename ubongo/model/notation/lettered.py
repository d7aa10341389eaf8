"""Text pictures of cells, written: with each cell's mark, or with any label."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

from ubongo.base import limits
from ubongo.grids.grid import Cell, Grid, bounding_box


def marks_of(cells: Iterable[Cell], grid: Grid) -> dict[Cell, str]:
    return {cell: grid.mark(cell) for cell in cells}


def by_layer(
    labels: Mapping[Cell, str], grid: Grid, from_origin: bool = False
) -> list[list[list[str]]]:
    """Labels by layer, row and text column over their bounding box.

    It has "." in the gaps, and " " where the grid has no cell.
    """
    places = {(0, *cell[:-1], grid.column(cell[-2:]))[-3:]: label for cell, label in labels.items()}
    low, size = bounding_box(places)
    start = (0, 0, 0) if from_origin else low
    depth, rows, columns = (range(a, b + n) for a, b, n in zip(start, low, size, strict=True))
    area = math.prod(axis.stop - axis.start for axis in (depth, rows, columns))
    limits.at_most(area, limits.GRID_CELLS, "cells in a picture's bounding box")
    blank = [["." if grid.cell_at(row, x) else " " for x in columns] for row in rows]
    layers = [[row.copy() for row in blank] for _ in depth]
    for (layer, row, x), label in places.items():
        layers[layer - depth.start][row - rows.start][x - columns.start] = label
    return layers


def write(labels: Mapping[Cell, str], grid: Grid, from_origin: bool = False) -> str:
    """A picture with a line of "=" between layers. Long labels are set in columns."""
    if not labels:
        return ""
    width = max(map(len, labels.values()))
    gap = " " if width > 1 and grid.cell_at(0, 1) else ""
    layers = [
        [gap.join(label.ljust(width) for label in row).rstrip() for row in layer]
        for layer in by_layer(labels, grid, from_origin)
    ]
    rule = "=" * max(len(row) for layer in layers for row in layer)
    text = f"\n{rule}\n".join("\n".join(layer) for layer in layers)
    one_solid_layer = len(layers) == 1 and grid.is_solid
    return f"{text}\n{rule}" if one_solid_layer else text
