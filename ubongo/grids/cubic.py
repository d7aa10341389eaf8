"""The cubic grid: layers of squares. A cell is `(layer, row, col)`."""

from __future__ import annotations

from collections.abc import Iterable

from .box import BoxGrid
from .grid import Cell, FlatGrid, Moves, Symmetry
from .square import SQUARE


class Cubic(BoxGrid):
    dimension = 3

    @property
    def layer(self) -> FlatGrid:
        return SQUARE

    def allowed_by(self, moves: Moves) -> tuple[Symmetry, ...]:
        """Turning over is a rotation of space, so a solid is never mirrored."""
        if moves == "rotate":
            return tuple(g for g in self.rotations if self._keeps_layers(g))
        return self.rotations if moves == "flip" else (0,)

    def turned(self, cell: Cell, turns: int, axis: int) -> Cell:
        """The cell after quarter turns about an axis, clockwise as seen from that axis's start."""
        along, *across = cell[axis:] + cell[:axis]
        moved = (along, *SQUARE.turned(tuple(across), turns))
        return moved[-axis:] + moved[:-axis]

    def _keeps_layers(self, symmetry: Symmetry) -> bool:
        return self.maps[symmetry].axes[0] == 0 and self.maps[symmetry].signs[0] == 1


CUBIC = Cubic()


def lifted(cells: Iterable[Cell], layer: int = 0) -> list[Cell]:
    """Flat cells as cells of one layer in space."""
    return [(layer, *cell) for cell in cells]


def layer_of(cell: Cell) -> int | None:
    """The cell's layer, or None if it is flat."""
    return cell[0] if len(cell) == CUBIC.dimension else None
