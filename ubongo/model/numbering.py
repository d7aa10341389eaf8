"""A puzzle's optional cells, clues and bans as the numbers of `notation/code.py`, and back."""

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
    def __init__(self, region: Shape, supplies: Mapping[str, Supply]) -> None:
        self._grid, self._cells = grid_of(region), list(region)
        self._numbers = {cell: number for number, cell in enumerate(self._cells)}
        self._ways = sorted(
            (name, form)
            for name, one in supplies.items()
            for form in forms_on(one.tile, self._grid)
        )

    def of_cells(self, cells: Iterable[Cell]) -> list[int]:
        return sorted(map(self._numbers.__getitem__, cells))

    def of_spots(self, spots: Spots) -> list[int]:
        return [
            way * len(self._cells) + start
            for way, key in enumerate(self._ways)
            for start in self.of_cells(spots.starts.get(key, ()))
        ]

    def cells(self, rising: list[int]) -> list[Cell]:
        if rising and rising[-1] >= len(self._cells):
            raise InvalidValue("the code names a cell that its puzzle lacks")
        return [self._cells[number] for number in rising]

    def placements(self, rising: list[int]) -> list[Placement]:
        if rising and rising[-1] >= (area := len(self._cells)) * len(self._ways):
            raise InvalidValue("the code names a placement that its puzzle lacks")
        found = [(*self._ways[number // area], self._cells[number % area]) for number in rising]
        size = sum(len(form) for _, form, _ in found)
        limits.at_most(size, limits.ENTRIES, "cells in a code's placements")
        return [unchecked_placement(name, self._grid.laid(form, at)) for name, form, at in found]
