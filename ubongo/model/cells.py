"""Checks the cells that a user gives, and makes plain tuples of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.wording import brief
from ubongo.grids.grid import Cell
from ubongo.grids.known import BY_DIMENSION

# Python refuses to print an integer with very many digits. This keeps every coordinate printable.
_COORDINATE_BITS = 1024


def as_cell(value: Any) -> Cell:
    """A user's cell, which may be a tuple, a list or a row of a numpy array, as a tuple of ints."""
    if not isinstance(value, tuple | list) and getattr(value, "ndim", None) != 1:
        raise InvalidType(f"a cell is (row, col) or (layer, row, col), not {brief(value)}")
    if len(value) not in BY_DIMENSION:
        raise InvalidValue(f"a cell has 2 or 3 coordinates, not {brief(value)}")
    cell = tuple([x if type(x) is int else checks.integer(x, "a coordinate") for x in value])
    limits.at_most(max(map(int.bit_length, cell)), _COORDINATE_BITS, "bits in a coordinate")
    return cell


def as_flat_cell(value: Sequence[int], what: str) -> Cell:
    """A user's `(row, col)`, checked. An error calls it `what`."""
    cell = as_cell(value)
    if len(cell) != 2:
        raise InvalidValue(f"{what} must be (row, col), not {brief(cell)}")
    return cell


def as_cells(cells: Iterable[Sequence[int]], limit: int = limits.CELLS) -> frozenset[Cell]:
    """A user's cells, checked: at most `limit` of them, and all flat or all solid."""
    listed: list[Any] = checks.listed(cells, limit, "cells")
    checked = frozenset(listed if _are_plain(listed) else map(as_cell, listed))
    if len(set(map(len, checked))) > 1:
        flat = min(cell for cell in checked if len(cell) == 2)
        solid = min(cell for cell in checked if len(cell) == 3)
        raise InvalidValue(f"the cells differ in dimension: {flat} is flat and {solid} is solid")
    return checked


def _are_plain(cells: list[Any]) -> bool:
    """Whether `as_cell` would leave all of these as they are.

    That is the usual case, and testing it in bulk saves a Python call for each cell.
    """
    if set(map(type, cells)) != {tuple}:
        return False
    if not set(map(len, cells)).issubset(BY_DIMENSION):
        return False
    coordinates = list(chain.from_iterable(cells))
    if set(map(type, coordinates)) != {int}:
        return False
    return max(map(int.bit_length, coordinates)) <= _COORDINATE_BITS
