"""Cells as single numbers, so that a shift is an addition and whole arrays can be shifted at once.

A key has the coordinates as its digits, so keys are in reading order. They are looked up by
bisection, and no matrix is needed, however sparse a region is.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, cycle
from operator import sub

import numpy as np

from ubongo.base import limits
from ubongo.base.arrays import Flags, Ints, Rows

from .grid import Cell, Grid

_BASE = 8 * limits.EXTENT  # A tile's cells, from any cell of a region, cannot carry into a digit.
_DIGITS = _BASE ** np.arange(3, dtype=np.int64)[::-1]


def points_of(cells: Sequence[Cell], grid: Grid) -> Rows:
    """The cells of a region or tile, shifted so that they are small, however far out they lie."""
    steps = map(sub, chain.from_iterable(cells), cycle(grid.anchor(cells[0]) if cells else ()))
    return np.fromiter(steps, np.int64, grid.dimension * len(cells)).reshape(-1, grid.dimension)


def keys_of(points: Ints) -> Ints:
    """The key of each point, whose coordinates are along the last axis."""
    keys: Ints = points @ _DIGITS[-points.shape[-1] :]
    return keys


def look_up(keys: Ints, wanted: Ints) -> tuple[Ints, Flags]:
    """Where each wanted key is among sorted ones, and whether it is there at all."""
    places = keys.searchsorted(wanted)
    return places, keys.take(places, mode="clip") == wanted
