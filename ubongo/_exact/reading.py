"""Options, items and bounds as a caller gives them, checked."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ubongo._base import checks, limits
from ubongo._base.errors import InvalidType, InvalidValue
from ubongo._base.wording import brief

UNBOUNDED = 2**40  # More than any problem has options.


@contextmanager
def hashing() -> Iterator[None]:
    """A block in which an item that cannot be hashed is named as the cause."""
    try:
        yield
    except InvalidType:
        raise
    except TypeError as error:
        raise InvalidType(f"items must be hashable: {error}") from None


def _items(values: Iterable[Hashable], what: str) -> list[Hashable]:
    """Items as a list. A string is welcome here: "ab" is the items "a" and "b"."""
    if isinstance(values, set | frozenset):  # Its order, which steers a search, varies by process.
        values = sorted(values, key=repr)
    return checks.listed(list(values) if isinstance(values, str) else values, limits.ENTRIES, what)


def flatten(options: Iterable[Iterable[Hashable]]) -> tuple[list[Hashable], list[int]]:
    """The items of all the options in one list, and where each option starts in it."""
    mentions: list[Hashable] = []
    starts = [0]
    for option in checks.listed(options, limits.OPTIONS, "options"):
        mentions += _items(option, "items of an option")
        limits.at_most(len(mentions), limits.ENTRIES, "entries in the options")
        starts.append(len(mentions))
    return mentions, starts


def item_bounds(
    mentions: Sequence[Hashable],
    items: Iterable[Hashable] | None,
    secondary: Iterable[Hashable],
    bounds: Mapping[Any, tuple[int, int]],
) -> dict[Hashable, tuple[int, int]]:
    """Every item, in order, with the least and most times that it is covered."""
    if not isinstance(bounds, Mapping):
        raise InvalidType(f"bounds must map items to (low, high), not {brief(bounds)}")
    optional = _declared(secondary, "secondary items")
    if items is None:
        ranges = {item: (1, 1) for item in mentions if item not in optional}
    else:
        ranges = dict.fromkeys(_declared(items, "items"), (1, 1))
    for item in optional:
        if item in ranges:
            raise InvalidValue(f"the item {brief(item)} is in both items and secondary")
        ranges[item] = (0, 1)
    mentioned = set(mentions) if bounds else set()
    for item, bound in bounds.items():
        what = f"bounds of item {brief(item)}"
        if item not in ranges and item not in mentioned:
            raise InvalidValue(f"the bounds name the unknown item {brief(item)}")
        if not isinstance(bound, tuple | list) or len(bound) != 2:
            raise InvalidValue(f"the {what} must be (low, high), not {brief(bound)}")
        low, high = bound
        low = checks.integer(low, f"low in the {what}", 0)
        high = checks.integer(high, f"high in the {what}", low)
        ranges[item] = (min(low, UNBOUNDED), min(high, UNBOUNDED))
    return ranges


def _declared(values: Iterable[Hashable], what: str) -> dict[Hashable, None]:
    declared: dict[Hashable, None] = {}
    for item in _items(values, what):
        if item in declared:
            raise InvalidValue(f"the {what} list {brief(item)} twice")
        declared[item] = None
    return declared
