"""Placements: tiles laid on cells."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidType
from ubongo.base.names import valid_name
from ubongo.base.slots import slot_setters
from ubongo.base.wording import brief
from ubongo.grids.grid import Cell, GridName
from ubongo.grids.known import grid_for, grid_named

from .cells import as_cells
from .shape import Shape, unchecked_shape
from .tile import Tile

_MOST_CELLS_SHOWN = 8


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Placement:
    """One tile, by name, on particular cells.

    A placement has no grid of its own: its cells are read on the grid of its puzzle.
    """

    tile: str
    cells: frozenset[Cell]

    def __init__(self, tile: str | Tile, cells: Iterable[Sequence[int]]) -> None:
        name = tile.name if isinstance(tile, Tile) else valid_name(tile, "tile")
        object.__setattr__(self, "tile", name)
        object.__setattr__(self, "cells", as_cells(cells, limits.TILE_CELLS))

    @property
    def shape(self) -> Shape:
        """The cells as a shape of squares. On another grid, take `Shape(cells, grid=...)`."""
        return unchecked_shape(self.cells)

    def moved(self, offset: Sequence[int], *, grid: GridName = "square") -> Placement:
        """The placement with the offset added to each cell."""
        return unchecked_placement(self.tile, self._on(grid).moved(offset).cells)

    def turned(
        self,
        turns: int = 1,
        *,
        about: Sequence[int] | None = None,
        axis: int | None = None,
        grid: GridName = "square",
    ) -> Placement:
        """The placement turned in place, as by `Shape.turned`, whatever its tile may do."""
        turned = self._on(grid).turned(turns, about=about, axis=axis)
        return unchecked_placement(self.tile, turned.cells)

    def flipped(
        self, *, about: Sequence[int] | None = None, grid: GridName = "square"
    ) -> Placement:
        """The placement flipped in place, as by `Shape.flipped`, whatever its tile may do."""
        return unchecked_placement(self.tile, self._on(grid).flipped(about=about).cells)

    def _on(self, grid: GridName) -> Shape:
        """The cells as a shape on the grid that a user has named."""
        return unchecked_shape(self.cells, grid_for(self.cells, grid_named(grid)))

    def __repr__(self) -> str:
        shown = ", ".join(map(str, sorted(self.cells)[:_MOST_CELLS_SHOWN]))
        if len(self.cells) > _MOST_CELLS_SHOWN:
            shown += ", ..."
        return f"Placement({self.tile!r}, [{shown}])"


# A frozen class refuses assignment. These write into its slots, faster than `object.__setattr__`.
_set_tile, _set_cells = slot_setters(Placement, "tile", "cells")


def unchecked_placement(tile: str, cells: Iterable[Cell]) -> Placement:
    """A placement from parts that are known to be sound."""
    placement = object.__new__(Placement)
    _set_tile(placement, tile)
    _set_cells(placement, frozenset(cells))
    return placement


def unchecked_placements(tiles: Iterable[str], cells: Sequence[Iterable[Cell]]) -> list[Placement]:
    """An `unchecked_placement` for each tile's name and its cells, in half the time of a loop.

    `map` does the looping in C. A deque with no room runs it to its end, and keeps nothing.
    """
    placements = list(map(object.__new__, repeat(Placement, len(cells))))
    deque(map(_set_tile, placements, tiles), maxlen=0)
    deque(map(_set_cells, placements, map(frozenset, cells)), maxlen=0)
    return placements


def as_placements(placements: Iterable[Placement]) -> tuple[Placement, ...]:
    """A user's layout, checked for its types and size but not for its geometry."""
    layout = tuple(checks.listed(placements, limits.TILE_COPIES, "placements"))
    for placement in layout:
        if not isinstance(placement, Placement):
            raise InvalidType(
                f"a layout holds Placement objects, not {brief(placement)};"
                " from_data(list[Placement], data) reads their JSON form"
            )
    # A faulty layout may have more cells than any region, and should still get its verdict.
    area = sum([len(placement.cells) for placement in layout])
    limits.at_most(area, 2 * limits.CELLS, "cells in a layout")
    return layout
