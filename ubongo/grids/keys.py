"""Cells as single numbers, so that a shift is an addition and whole arrays can be shifted at once.

A *point* is a cell as a row of an array. Its *key* is the number that has its coordinates as
digits, in a large base. So keys sort in reading order, and the keys of neighbours in a row differ
by 1. Keys are looked up by bisection, so no matrix is needed, however sparse a region is.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, cycle
from operator import sub

import numpy as np

from ubongo.base import limits
from ubongo.base.arrays import Flags, Ints, Rows

from .grid import Cell, Grid

# No region or tile is wider than EXTENT. With this base, a tile that is laid from any cell of a
# region cannot reach so far that one coordinate carries into the next.
_BASE = 8 * limits.EXTENT
_PLACE_VALUES = np.array([_BASE**2, _BASE, 1], np.int64)  # Of the layer, the row and the column.


def points_of(cells: Sequence[Cell], grid: Grid) -> Rows:
    """The cells of a region or tile as points, each less the anchor of the first.

    That shift makes them fit in 64 bits, however far out the cells lie.
    """
    anchor = grid.anchor(cells[0]) if cells else ()
    coordinates = map(sub, chain.from_iterable(cells), cycle(anchor))
    flat = np.fromiter(coordinates, np.int64, grid.dimension * len(cells))
    return flat.reshape(-1, grid.dimension)


def keys_of(points: Ints) -> Ints:
    """The key of each point, whose coordinates are along the last axis."""
    dimension = points.shape[-1]
    keys: Ints = points @ _PLACE_VALUES[-dimension:]
    return keys


def look_up(keys: Ints, wanted: Ints) -> tuple[Ints, Flags]:
    """For each wanted key, its place among the sorted `keys`, and whether it is there at all."""
    places = keys.searchsorted(wanted)
    is_found = keys.take(places, mode="clip") == wanted
    return places, is_found
