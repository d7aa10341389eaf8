"""What hexagons and triangles share: six turns, and rows that are staggered."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ubongo.base.arrays import Ints, Rows

from .grid import Cell, FlatGrid, Form, Symmetry

# On both grids, this is the distance from one row to the next, in widths of a cell.
ROW_HEIGHT = math.sqrt(3) / 2


class SixfoldGrid(FlatGrid):
    """A grid with 12 symmetries: 0 to 5 are that many turns, and 6 to 11 flip and then turn.

    A subclass writes `turned_once`, `flipped` and `anchor` as plain arithmetic, with no `if`. Then
    they also work on a "cell" whose row and column are arrays, as `images_of_points` needs.
    """

    turns = 6
    rotations = tuple(range(turns))
    symmetries = tuple(range(2 * turns))
    is_staggered = True

    @abstractmethod
    def turned_once(self, cell: Cell) -> Cell:
        """The cell after a sixth of a turn."""

    def turned(self, cell: Cell, turns: int) -> Cell:
        for _ in range(turns % self.turns):
            cell = self.turned_once(cell)
        return cell

    def _image(self, cell: Any, symmetry: Symmetry) -> Any:
        """The cell that a symmetry takes this one to. The coordinates may be arrays."""
        if symmetry >= self.turns:
            cell = self.flipped(cell)
        return self.turned(cell, symmetry)  # Six turns change nothing, so 6 to 11 turn as 0 to 5.

    def images(self, cells: Collection[Cell], symmetries: Iterable[Symmetry]) -> Iterator[Form]:
        image: list[Cell] = []
        previous = None
        for symmetry in symmetries:
            # Symmetries usually come in order, so that most images are the last one, turned once.
            is_one_turn_on = previous == symmetry - 1 and symmetry != self.turns
            if is_one_turn_on:
                image = list(map(self.turned_once, image))
            else:
                image = [self._image(cell, symmetry) for cell in cells]
            previous = symmetry
            top, left = self.offset_of(image)
            yield tuple([(row - top, col - left) for row, col in image])

    def images_of_points(self, points: Rows, symmetries: Sequence[Symmetry]) -> Ints:
        rows_and_cols = tuple(points.T)
        turned = [self._image(rows_and_cols, symmetry) for symmetry in symmetries]
        images = np.array(turned, np.int64)  # By symmetry, axis and cell.
        origins = images.min(axis=2).T  # By axis and symmetry.
        offsets = np.array(self.anchor(tuple(origins))).T  # By symmetry and axis.
        normalized: Ints = images.transpose(0, 2, 1) - offsets[:, None]
        return normalized

    def extent(self, cells: Collection[Cell]) -> tuple[float, ...]:
        corners = [corner for cell in cells for corner in self.corners(cell)]
        xs, ys = zip(*corners, strict=True)
        width, height = self.point((max(xs) - min(xs), max(ys) - min(ys)))
        return height, width
