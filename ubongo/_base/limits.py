"""Limits on input, set well above real use, and the checks of plain arguments."""

from __future__ import annotations

import math
import numbers
import operator
import reprlib
from collections.abc import Iterable
from itertools import islice
from typing import Any, TypeVar

from .errors import InvalidType, InvalidValue, LimitExceeded

FILE_BYTES = 4 * 2**20
NESTING = 16
NAME_LENGTH = 200
CELLS = 100_000  # in a shape
EXTENT = 100_000  # of a region or tile, along each axis
GRID_CELLS = 4_000_000  # in the bounding box of a picture or matrix
TILE_CELLS = 1_000
TILE_KINDS = 1_000
TILE_COPIES = 100_000  # in a puzzle or layout, all kinds together
BOARDS = 100_000
ROLLS = 10_000  # on a board
OPTIONS = 1_000_000
ENTRIES = 5_000_000  # the sizes of a problem's options, added up
ORIENTED_CELLS = 1_000_000  # the orientations of a puzzle's tiles, times its largest tile's cells
TRIALS = 200_000_000  # the same, times the region's cells
WORKERS = 256
DRAWN_CELLS = 1_000_000  # in a board's table, or a print-and-play set
EVENTS = 10_000  # in a game's history

T = TypeVar("T")


def brief(value: object) -> str:
    """A short, escaped rendering of a value that may be huge, for an error message."""
    try:
        text = reprlib.repr(value)
    except ValueError:  # An integer with too many digits to print.
        return f"a huge {type(value).__name__}"
    return text if len(text) <= 80 else text[:77] + "..."


def at_most(amount: int, limit: int, what: str) -> None:
    """Refuse an `amount` of `what` that is over the limit."""
    if amount > limit:
        raise LimitExceeded(f"too many {what}: the limit is {limit:,}")


def listed(values: Iterable[T], limit: int, what: str) -> list[T]:
    """The values as a list. An endless iterable is refused without being read to its end."""
    scalar = isinstance(values, str | bytes) or getattr(values, "ndim", None) == 0
    if scalar or not hasattr(values, "__iter__"):
        raise InvalidType(f"the {what} must be a list or other iterable, not {brief(values)}")
    result = list(islice(values, limit + 1))
    at_most(len(result), limit, what)
    return result


def integer(value: Any, what: str, low: int | None = None, high: int | None = None) -> int:
    """The value as an `int` in a range. numpy's integers pass; floats and bools do not."""
    try:
        if isinstance(value, bool):
            raise TypeError
        number = operator.index(value)
    except TypeError:
        raise InvalidType(f"{what} must be a whole number, not {brief(value)}") from None
    if (low is not None and number < low) or (high is not None and number > high):
        allowed = f"at least {low}" if high is None else f"from {low} to {high}"
        raise InvalidValue(f"{what} must be {allowed}, not {brief(number)}")
    return number


def finite(value: Any, what: str) -> float:
    """The value as a `float`. Bools, text, NaN and the infinities do not pass."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise InvalidType(f"{what} must be a number, not {brief(value)}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise InvalidValue(f"{what} must be a finite number, not {brief(value)}")
    return number


def instance(value: object, kind: type[T], what: str) -> T:
    """The value, if it is of the given class."""
    if not isinstance(value, kind):
        raise InvalidType(f"{what} must be of type {kind.__name__}, not {brief(value)}")
    return value
