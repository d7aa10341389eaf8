"""Cells from outside, checked."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.wording import brief
from ubongo.grids.grid import Cell
from ubongo.grids.known import BY_DIMENSION

_COORDINATE_BITS = 1024  # Keeps every coordinate printable.


def as_cell(value: Any) -> Cell:
    if not isinstance(value, tuple | list) and getattr(value, "ndim", None) != 1:
        raise InvalidType(f"a cell is (row, col) or (layer, row, col), not {brief(value)}")
    if len(value) not in BY_DIMENSION:
        raise InvalidValue(f"a cell has 2 or 3 coordinates, not {brief(value)}")
    cell = tuple([x if type(x) is int else checks.integer(x, "a coordinate") for x in value])
    limits.at_most(max(map(int.bit_length, cell)), _COORDINATE_BITS, "bits in a coordinate")
    return cell


def as_flat_cell(value: Sequence[int], what: str) -> Cell:
    """A `(row, col)` from outside, checked."""
    cell = as_cell(value)
    if len(cell) != 2:
        raise InvalidValue(f"{what} must be (row, col), not {brief(cell)}")
    return cell


def _are_plain(cells: list[Any]) -> bool:
    """Whether these are sound cells as they stand: the usual case, tested in bulk."""
    if set(map(type, cells)) != {tuple} or not set(map(len, cells)) <= set(BY_DIMENSION):
        return False
    numbers = list(chain.from_iterable(cells))
    return (
        set(map(type, numbers)) == {int} and max(map(int.bit_length, numbers)) <= _COORDINATE_BITS
    )


def as_cells(cells: Iterable[Sequence[int]], limit: int = limits.CELLS) -> frozenset[Cell]:
    """Cells from outside, checked: whole numbers, and all of one dimension."""
    listed: list[Any] = checks.listed(cells, limit, "cells")
    result = frozenset(listed if _are_plain(listed) else map(as_cell, listed))
    if len(set(map(len, result))) > 1:
        flat, solid = (min(cell for cell in result if len(cell) == n) for n in BY_DIMENSION)
        raise InvalidValue(f"the cells differ in dimension: {flat} is flat and {solid} is solid")
    return result
