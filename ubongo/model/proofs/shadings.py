"""The shadings that have a name, the most familiar first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from ubongo.base.arrays import Flags, Ints
from ubongo.grids.grid import Cell, Grid
from ubongo.grids.keys import points_of
from ubongo.model.shape import Shape, grid_of

_AXES = ("layer", "row", "column")
_EVERY = {2: "other", 3: "third", 4: "fourth", 5: "fifth", 6: "sixth", 7: "seventh", 8: "eighth"}


def named_shadings(cells: Sequence[Cell], grid: Grid) -> Iterator[tuple[str, Flags]]:
    """Each as the words that follow "Shade", and whether it has each of the cells."""
    points = points_of(cells, grid)
    points -= points.min(axis=0)
    axes = list(zip(_AXES[-points.shape[1] :], points.T, strict=True))

    def repeating(words: str, places: Ints, period: int) -> Iterator[tuple[str, Flags]]:
        return ((words, places % period == first) for first in range(period))

    yield from repeating(grid.chequered, points.sum(axis=1), 2)
    for period, every in _EVERY.items():
        for name, places in axes:
            yield from repeating(f"every {every} {name}", places, period)
        for signs in product((1, -1), repeat=len(axes) - 1) if period > 2 else ():
            yield from repeating(f"every {every} diagonal", points @ np.array([*signs, 1]), period)
        if period == 2 and not grid.is_staggered:
            dots = "every other cell of every other row" + " of every other layer" * (len(axes) > 2)
            blocks = f"the region like a chessboard of {'x'.join('2' * len(axes))} blocks"
            for shift in product((0, 1), repeat=len(axes)):
                yield dots, ((points + shift) % 2 == 0).all(axis=1)
            for shift in product((0, 1), repeat=len(axes)):
                yield from repeating(blocks, ((points + shift) // 2).sum(axis=1), 2)


def name_of(shaded: frozenset[Cell], region: Shape) -> str | None:
    """The name of a shading of a region, if it has one."""
    if not (cells := list(region.cells)):
        return None
    own = np.array([cell in shaded for cell in cells])
    shadings = named_shadings(cells, grid_of(region))
    return next((words for words, flags in shadings if (flags == own).all()), None)
