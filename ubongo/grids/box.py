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
        swaps = sum(a > b for a, b in combinations(self.axes, 2))
        return (swaps + self.signs.count(-1)) % 2 == 0


class BoxGrid(Grid):
    name = "square"

    def __init__(self) -> None:
        self.maps = [
            AxisMap(axes, signs)
            for axes in permutations(range(self.dimension))
            for signs in product((1, -1), repeat=self.dimension)
        ]
        # By symmetry and new axis: its number among the old axes, followed by them all reversed.
        self._sources = [
            [axis + self.dimension * (sign < 0) for axis, sign in zip(axes, signs, strict=True)]
            for axes, signs in self.maps
        ]
        self.symmetries = tuple(range(len(self.maps)))
        self.rotations = tuple(g for g in self.symmetries if self.maps[g].is_rotation)

    def images(self, cells: Collection[Cell], symmetries: Iterable[Symmetry]) -> Iterator[Form]:
        forwards, backwards = [], []
        for column in zip(*cells, strict=True):
            low, high = min(column), max(column)
            forwards.append([x - low for x in column])
            backwards.append([high - x for x in column])
        both = forwards + backwards
        for symmetry in symmetries:
            yield tuple(zip(*map(both.__getitem__, self._sources[symmetry]), strict=True))

    def images_of_points(self, points: Rows, symmetries: Sequence[Symmetry]) -> Ints:
        columns = np.ascontiguousarray(points.T)
        both = np.concatenate([columns, -columns])
        both -= both.min(axis=1, keepdims=True)
        image: Ints = both[np.array([self._sources[g] for g in symmetries])].transpose(0, 2, 1)
        return image

    def neighbours(self, cell: Cell) -> Iterator[Cell]:
        for axis, x in enumerate(cell):
            for step in (-1, 1):
                yield (*cell[:axis], x + step, *cell[axis + 1 :])
