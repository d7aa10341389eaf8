"""A fast way to fill in immutable values, of which a result may hold millions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def slot_setters(kind: type, *names: str) -> list[Callable[[Any, Any], None]]:
    """For each slot of a frozen class, a function that takes half the time of `__setattr__`."""
    return [vars(kind)[name].__set__ for name in names]
