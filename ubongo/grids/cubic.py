"""The cubic grid: layers of squares. A cell is `(layer, row, col)`."""

from __future__ import annotations

from collections.abc import Iterable

from .box import BoxGrid
from .grid import IDENTITY, Cell, Moves, SolidGrid, Symmetry
from .square import SQUARE


class Cubic(BoxGrid, SolidGrid):
    """The grid of cubes. Its one object is `CUBIC`."""

    layer = SQUARE

    def allowed_by(self, moves: Moves) -> tuple[Symmetry, ...]:
        """Flipping a tile over is a rotation of space, so a solid is never mirrored.

        A tile that may not be flipped only turns as it would on a table, with its top on top.
        """
        if moves == "flip":
            return self.rotations
        if moves == "rotate":
            return tuple(filter(self._keeps_layers, self.rotations))
        return (IDENTITY,)

    def _keeps_layers(self, symmetry: Symmetry) -> bool:
        """Whether the symmetry leaves each cell in its layer."""
        axes, signs = self.maps[symmetry]
        return axes[0] == 0 and signs[0] == 1

    def turned(self, cell: Cell, turns: int, axis: int) -> Cell:
        # The coordinates are cycled to bring that axis first, and afterwards cycled back.
        cycled = cell[axis:] + cell[:axis]
        turned = cycled[:1] + SQUARE.turned(cycled[1:], turns)
        return turned[-axis:] + turned[:-axis]  # For axis 0, these are the whole and nothing.


CUBIC = Cubic()


def lifted(cells: Iterable[Cell], layer: int = 0) -> list[Cell]:
    """Flat cells as cells of one layer in space."""
    return [(layer, *cell) for cell in cells]


def layer_of(cell: Cell) -> int | None:
    """The cell's layer, or None if it is flat."""
    return cell[0] if len(cell) == CUBIC.dimension else None
