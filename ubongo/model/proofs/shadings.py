"""The shadings that have a name, the most familiar first. A *shading* marks some of the cells.

To add one, yield it from `named_shadings`, and nothing else needs to change. `solving/proofs.py`
tries them in that order, so a new one may replace the proofs that later ones gave. `explaining.py`
finds the name again from the shaded cells, since a proof does not store it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from ubongo.base.arrays import Flags, Ints
from ubongo.grids.grid import Cell, Grid
from ubongo.grids.keys import points_of
from ubongo.model.shape import Shape, grid_of

_AXES = ("layer", "row", "column")  # A flat region has only the last two.
# Stripes are tried with these periods. Each has the word that follows "every" in their name.
_EVERY = {2: "other", 3: "third", 4: "fourth", 5: "fifth", 6: "sixth", 7: "seventh", 8: "eighth"}


def named_shadings(cells: Sequence[Cell], grid: Grid) -> Iterator[tuple[str, Flags]]:
    """Yield each shading, as the words that follow "Shade" and a flag for each of the cells.

    A pattern comes once for each place where it may start, under the same words. Those that come
    one after another under the same words are tried as a group. There must be at least one cell.
    """
    points = points_of(cells, grid)
    points -= points.min(axis=0)
    dimension = points.shape[1]
    yield from _stripes(grid.chequered, points.sum(axis=1), 2)
    for period, every in _EVERY.items():
        for axis, places in zip(_AXES[-dimension:], points.T, strict=True):
            yield from _stripes(f"every {every} {axis}", places, period)
        if period > 2:  # Every other diagonal is the chessboard.
            for signs in product((1, -1), repeat=dimension - 1):
                diagonals = points @ np.array([*signs, 1])
                yield from _stripes(f"every {every} diagonal", diagonals, period)
        elif not grid.is_staggered:
            yield from _dots_and_blocks(points)


def _stripes(words: str, places: Ints, period: int) -> Iterator[tuple[str, Flags]]:
    """Yield each way to shade one stripe in every `period`. `places` has each cell's stripe."""
    for first in range(period):
        yield words, places % period == first


def _dots_and_blocks(points: Ints) -> Iterator[tuple[str, Flags]]:
    """Yield two patterns for squares and cubes: lone cells, and a chessboard of blocks."""
    dimension = points.shape[1]
    dots = "every other cell of every other row"
    if dimension > 2:
        dots += " of every other layer"
    blocks = f"the region like a chessboard of {'x'.join(['2'] * dimension)} blocks"
    shifts = list(product((0, 1), repeat=dimension))
    for shift in shifts:
        yield dots, ((points + shift) % 2 == 0).all(axis=1)
    for shift in shifts:
        yield from _stripes(blocks, ((points + shift) // 2).sum(axis=1), 2)


def name_of(shaded: frozenset[Cell], region: Shape) -> str | None:
    """Return the first name that fits exactly these shaded cells of a region, or None."""
    cells = list(region.cells)
    if not cells:
        return None
    is_shaded = np.array([cell in shaded for cell in cells])
    shadings = named_shadings(cells, grid_of(region))
    return next((words for words, flags in shadings if (flags == is_shaded).all()), None)
