"""Writes a text picture of cells, with the grid's mark or any other label on each."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from operator import sub

from ubongo.base import limits
from ubongo.grids.cubic import CUBIC
from ubongo.grids.grid import Cell, Grid, bounding_box


def marks_of(cells: Iterable[Cell], grid: Grid) -> dict[Cell, str]:
    """The labels that make a plain picture of the cells: "#", or for triangles "^" and "v"."""
    return {cell: grid.mark(cell) for cell in cells}


def has_spaces_between_cells(grid: Grid) -> bool:
    """Whether every other text column of the grid's pictures is empty, as it is for hexagons."""
    return grid.cell_at(0, 1) is None


def by_layer(
    labels: Mapping[Cell, str], grid: Grid, from_origin: bool = False
) -> list[list[list[str]]]:
    """The labels as nested lists, by layer, row and text column.

    The lists span the cells' bounding box, or with `from_origin` all from cell (0, 0) onwards. They
    have "." for a gap, and " " where the grid has no cell.
    """
    by_place = {_place(cell, grid): label for cell, label in labels.items()}
    origin, size = bounding_box(by_place)
    spans = [
        range(0 if from_origin else low, low + extent)
        for low, extent in zip(origin, size, strict=True)
    ]
    area = math.prod(span.stop - span.start for span in spans)  # `len` fails on a huge range.
    limits.at_most(area, limits.GRID_CELLS, "cells in a picture's bounding box")
    depths, rows, columns = spans
    blank_layer = [
        ["." if grid.cell_at(row, column) else " " for column in columns] for row in rows
    ]
    layers = [[row.copy() for row in blank_layer] for _ in depths]
    for (depth, row, column), label in by_place.items():
        layers[depth - depths.start][row - rows.start][column - columns.start] = label
    if grid.has_offset_layers:
        return _cropped(layers, by_place, (depths.start, rows.start, columns.start))
    return layers


def _cropped(
    layers: list[list[list[str]]], places: Iterable[Cell], origin: Cell
) -> list[list[list[str]]]:
    """The layers, each only as far down and right as its own cells go, as a pyramid is drawn."""
    heights = [1] * len(layers)
    widths = [1] * len(layers)
    for place in places:
        depth, row, column = map(sub, place, origin)
        heights[depth] = max(heights[depth], row + 1)
        widths[depth] = max(widths[depth], column + 1)
    return [
        [row[:width] for row in rows[:height]]
        for rows, height, width in zip(layers, heights, widths, strict=True)
    ]


def _place(cell: Cell, grid: Grid) -> tuple[int, int, int]:
    """The cell's layer, row and text column. A flat cell is in layer 0."""
    depth = cell[0] if len(cell) == 3 else 0
    row, col = cell[-2:]
    return depth, row, grid.column((row, col))


def write(labels: Mapping[Cell, str], grid: Grid, from_origin: bool = False) -> str:
    """A picture of the labels, with a line of "=" between layers.

    If a label is longer than one character, all are padded to its width and parted by spaces.
    """
    if not labels:
        return ""
    width = max(map(len, labels.values()))
    needs_spaces = width > 1 and not has_spaces_between_cells(grid)
    separator = " " if needs_spaces else ""

    def line_of(row: list[str]) -> str:
        return separator.join(label.ljust(width) for label in row).rstrip()

    layers = [list(map(line_of, rows)) for rows in by_layer(labels, grid, from_origin)]
    divider = "=" * max(len(line) for lines in layers for line in lines)
    text = f"\n{divider}\n".join("\n".join(lines) for lines in layers)
    if grid is CUBIC and len(layers) == 1:
        return f"{text}\n{divider}"  # Without a divider it would be read back as flat.
    return text
