"""Numbers for a puzzle's cells and placements, by which a code lists its clues and other rules.

Stored codes and checkpoints depend on these numbers, so the recipe is fixed for good. Cells are
numbered in reading order. An *orientation* is a tile's name with one of its forms, and these are
numbered in sorted order. A placement is then

    its orientation's number * the number of cells + its first cell's number
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ubongo.base import limits
from ubongo.base.errors import InvalidValue
from ubongo.grids.grid import Cell

from .placement import Placement, unchecked_placement
from .shape import Shape, grid_of
from .spot_sets import Spots
from .tile import Supply, forms_on


class Numbering:
    """The numbers for one region and its tiles. Every list of numbers, in or out, is rising."""

    def __init__(self, region: Shape, supplies: Mapping[str, Supply]) -> None:
        self._grid = grid_of(region)
        self._cells = list(region)
        self._number_of_cell = {cell: number for number, cell in enumerate(self._cells)}
        self._orientations = sorted(
            (name, form)
            for name, supply in supplies.items()
            for form in forms_on(supply.tile, self._grid)
        )

    def of_cells(self, cells: Iterable[Cell]) -> list[int]:
        """The numbers of some of the region's cells."""
        return sorted(self._number_of_cell[cell] for cell in cells)

    def of_spots(self, spots: Spots) -> list[int]:
        """The numbers of some placements in the region."""
        numbers = []
        for index, orientation in enumerate(self._orientations):
            starts = self.of_cells(spots.starts.get(orientation, ()))
            numbers += [index * len(self._cells) + start for start in starts]
        return numbers

    def cells(self, numbers: list[int]) -> list[Cell]:
        """The cells that a code's numbers stand for."""
        if numbers and numbers[-1] >= len(self._cells):
            raise InvalidValue("the code names a cell that its puzzle lacks")
        return [self._cells[number] for number in numbers]

    def placements(self, numbers: list[int]) -> list[Placement]:
        """The placements that a code's numbers stand for."""
        area = len(self._cells)
        if numbers and numbers[-1] >= area * len(self._orientations):
            raise InvalidValue("the code names a placement that its puzzle lacks")
        orientations = [self._orientations[number // area] for number in numbers]
        starts = [self._cells[number % area] for number in numbers]
        # A few bits can name a large placement, so the total is checked before any is built.
        total_area = sum(len(form) for _, form in orientations)
        limits.at_most(total_area, limits.ENTRIES, "cells in a code's placements")
        return [
            unchecked_placement(name, self._grid.laid(form, start))
            for (name, form), start in zip(orientations, starts, strict=True)
        ]
