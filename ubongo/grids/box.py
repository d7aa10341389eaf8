"""What squares and cubes share: any shift is allowed, and a symmetry rearranges the axes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints, Rows

from .grid import Cell, Form, Grid, Symmetry


class AxisMap(NamedTuple):
    """A rotation or reflection: new axis k is old axis `axes[k]`, times `signs[k]`."""

    axes: tuple[int, ...]
    signs: tuple[int, ...]

    @property
    def is_rotation(self) -> bool:
        """Whether it mirrors an even number of times: once for each swap or reversal of axes."""
        swaps = sum(earlier > later for earlier, later in combinations(self.axes, 2))
        reversals = self.signs.count(-1)
        return (swaps + reversals) % 2 == 0

    def sources(self) -> list[int]:
        """For each new axis, its place in a list of the old axes and then the old axes reversed."""
        dimension = len(self.axes)
        return [
            axis if sign > 0 else dimension + axis
            for axis, sign in zip(self.axes, self.signs, strict=True)
        ]


class BoxGrid(Grid):
    """A grid of squares or cubes. Symmetry k is `maps[k]`: there are 8 or 48 of them.

    No symmetry needs arithmetic of its own. The cells' coordinates along each axis are listed once
    forwards and once backwards, and an image only picks from those lists.
    """

    name = "square"  # Cubes go by the name of their layers.

    def __init__(self) -> None:
        self.maps = [
            AxisMap(axes, signs)
            for axes in permutations(range(self.dimension))
            for signs in product((1, -1), repeat=self.dimension)
        ]
        self._sources = [axis_map.sources() for axis_map in self.maps]
        self.symmetries = tuple(range(len(self.maps)))
        self.rotations = tuple(
            symmetry for symmetry in self.symmetries if self.maps[symmetry].is_rotation
        )

    def images(self, cells: Collection[Cell], symmetries: Iterable[Symmetry]) -> Iterator[Form]:
        forwards = []
        backwards = []
        for coordinates in zip(*cells, strict=True):
            low = min(coordinates)
            high = max(coordinates)
            forwards.append([x - low for x in coordinates])
            backwards.append([high - x for x in coordinates])
        old_axes = forwards + backwards
        for symmetry in symmetries:
            new_axes = map(old_axes.__getitem__, self._sources[symmetry])
            yield tuple(zip(*new_axes, strict=True))

    def images_of_points(self, points: Rows, symmetries: Sequence[Symmetry]) -> Ints:
        forwards = np.ascontiguousarray(points.T)
        old_axes = np.concatenate([forwards, -forwards])
        old_axes -= old_axes.min(axis=1, keepdims=True)
        sources = np.array([self._sources[symmetry] for symmetry in symmetries])
        images: Ints = old_axes[sources]  # By symmetry, axis and cell.
        return images.transpose(0, 2, 1)

    def scaled(self, cell: Cell, factor: int) -> Iterator[Cell]:
        return product(*[range(x * factor, (x + 1) * factor) for x in cell])

    def neighbours(self, cell: Cell) -> Iterator[Cell]:
        for axis, x in enumerate(cell):
            for step in (-1, 1):
                yield (*cell[:axis], x + step, *cell[axis + 1 :])
