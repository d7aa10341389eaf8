"""Options, items and bounds as a caller gives them, checked."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ubongo._base import checks, limits
from ubongo._base.errors import InvalidType, InvalidValue
from ubongo._base.wording import brief

UNBOUNDED = 2**40  # More than any problem has options.


@dataclass(frozen=True, slots=True)
class Colored:
    """In an option: a secondary item with a colour, which is any hashable value.

    Options that give an item the same colour may share it.
    """

    item: Hashable
    color: Hashable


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


def take_colors(mentions: list[Hashable]) -> tuple[list[int], tuple[Hashable, ...]]:
    """Leave only items in the list. Return their colours' numbers, and the colours, if any."""
    if Colored not in set(map(type, mentions)):
        return [], ()
    numbers: dict[Hashable, int] = {}
    colors = [0] * len(mentions)
    for at, mention in enumerate(mentions):
        if isinstance(mention, Colored):
            colors[at] = numbers.setdefault(mention.color, len(numbers) + 1)
            mentions[at] = mention.item
    return colors, tuple(numbers)


def warn_of_colors_as_text(items: Iterable[Hashable], secondary: Collection[Hashable]) -> None:
    """In other solvers "x:A" is the item x with a colour. Here it is an item of its own."""
    for item in items if secondary else ():
        if isinstance(item, str) and ":" in item and item not in secondary:
            name, _, color = item.rpartition(":")
            if name in secondary:
                advice = f"for a colour, write Colored({brief(name)}, {brief(color)})"
                warnings.warn(f"{brief(item)} is an item of its own; {advice}", stacklevel=4)
                return


def item_bounds(
    mentions: Sequence[Hashable],
    items: Iterable[Hashable] | None,
    optional: Collection[Hashable],
    bounds: Mapping[Any, tuple[int, int | None]],
) -> dict[Hashable, tuple[int, int]]:
    """Every item, in order, with the least and most times that it is covered."""
    if not isinstance(bounds, Mapping):
        raise InvalidType(f"bounds must map items to (low, high), not {brief(bounds)}")
    if items is None:
        ranges = {item: (1, 1) for item in mentions if item not in optional}
    else:
        ranges = dict.fromkeys(declared(items, "items"), (1, 1))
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
        high = max(low, UNBOUNDED) if high is None else high
        high = checks.integer(high, f"high in the {what}", low)
        ranges[item] = (min(low, UNBOUNDED), min(high, UNBOUNDED))
    return ranges


def declared(values: Iterable[Hashable], what: str) -> dict[Hashable, None]:
    """Items in order, of which none may come twice."""
    seen: dict[Hashable, None] = {}
    for item in _items(values, what):
        if item in seen:
            raise InvalidValue(f"the {what} list {brief(item)} twice")
        seen[item] = None
    return seen
