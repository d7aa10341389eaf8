"""Checks of plain arguments. Each returns the value in its proper type, or names the cause."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Iterable
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from .errors import InvalidType, InvalidValue
from .limits import at_most
from .wording import brief

T = TypeVar("T")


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


def flag(value: object, what: str) -> bool:
    """The value as a `bool`. An array, which is neither true nor false, does not pass."""
    try:
        return bool(value)
    except (TypeError, ValueError):
        raise InvalidType(f"{what} must be True or False, not {brief(value)}") from None


def boolean(value: object, what: str) -> bool:
    """The value, if it is Python's or numpy's true or false."""
    return instance(bool(value) if isinstance(value, np.bool_) else value, bool, what)


def instance(value: object, kind: type[T], what: str) -> T:
    """The value, if it is of the given class."""
    if not isinstance(value, kind):
        raise InvalidType(f"{what} must be of type {kind.__name__}, not {brief(value)}")
    return value
