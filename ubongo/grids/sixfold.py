"""What hexagons and triangles share: six turns, and rows that are staggered."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ubongo.base.arrays import Ints, Rows

from .grid import Cell, FlatGrid, Form, Symmetry

ROW_HEIGHT = math.sqrt(3) / 2


class SixfoldGrid(FlatGrid):
    """Symmetry g is g turns, after a flip if it is 6 or more.

    `turned_once`, `flipped` and `anchor` are plain arithmetic, so they serve arrays of cells too.
    """

    turns = 6
    symmetries, rotations = tuple(range(12)), tuple(range(6))
    is_staggered = True

    @abstractmethod
    def turned_once(self, cell: Cell) -> Cell:
        """The cell after a sixth of a turn."""

    def turned(self, cell: Cell, turns: int) -> Cell:
        for _ in range(turns % self.turns):
            cell = self.turned_once(cell)
        return cell

    def _image(self, cell: Any, symmetry: Symmetry) -> Any:
        return self.turned(self.flipped(cell) if symmetry >= self.turns else cell, symmetry)

    def images(self, cells: Collection[Cell], symmetries: Iterable[Symmetry]) -> Iterator[Form]:
        image, last = list[Cell](), None
        for symmetry in symmetries:
            if symmetry % self.turns and last == symmetry - 1:
                image = list(map(self.turned_once, image))
            else:
                image = [self._image(cell, symmetry) for cell in cells]
            (top, left), last = self.offset_of(image), symmetry
            yield tuple([(row - top, col - left) for row, col in image])

    def images_of_points(self, points: Rows, symmetries: Sequence[Symmetry]) -> Ints:
        images = np.array([self._image(tuple(points.T), g) for g in symmetries], np.int64)
        offsets = np.array(self.anchor(tuple(images.min(axis=2).T)))
        normalized: Ints = images.transpose(0, 2, 1) - offsets.T[:, None]
        return normalized

    def extent(self, cells: Collection[Cell]) -> tuple[float, ...]:
        xs, ys = zip(*(corner for cell in cells for corner in self.corners(cell)), strict=True)
        width, height = self.point((max(xs) - min(xs), max(ys) - min(ys)))
        return height, width
