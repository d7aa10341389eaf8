"""Options, items, bounds and costs as a caller gives them, checked."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidType, InvalidValue, LimitExceeded
from ubongo.base.wording import brief, plural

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


def refuse_colors_as_text(
    mentions: Iterable[Hashable], listed: Collection[Hashable], secondary: Collection[Hashable]
) -> None:
    """Refuse the text "x:A" where x is secondary, unless the caller has `listed` it as an item.

    In other solvers it is the item x with a colour. Here it would be an item of its own.
    """
    texts = [item for item in dict.fromkeys(mentions) if isinstance(item, str) and ":" in item]
    doubtful = [text for text in texts if text not in listed]
    if not doubtful:
        return
    by_name = {str(item): item for item in secondary if isinstance(item, str | int)}
    for text in doubtful:
        for name, _, color in (text.partition(":"), text.rpartition(":")):
            if name in by_name:
                colored = f"Colored({brief(by_name[name])}, {brief(color)})"
                raise InvalidValue(
                    f"{brief(text)} could be a colour, or an item of its own; for a colour write"
                    f" {colored}, and for an item name it in items or bounds"
                )


def costs(values: Iterable[int] | None, n_options: int) -> tuple[int, ...] | None:
    """A whole number for each option, or None."""
    if values is None:
        return None
    if isinstance(values, Mapping | set | frozenset):
        raise InvalidType(f"costs must be a list, in the options' order, not {brief(values)}")
    listed = checks.listed(values, limits.OPTIONS, "costs")
    if len(listed) != n_options:
        given = f"{plural(len(listed), 'cost')} for {plural(n_options, 'option')}"
        raise InvalidValue(f"each option needs one cost, but there are {given}")
    numbers = tuple([checks.integer(cost, "a cost") for cost in listed])
    if max(map(abs, numbers), default=0) >= 10**limits.COST_DIGITS:
        raise LimitExceeded(f"a cost may have at most {limits.COST_DIGITS:,} digits")
    return numbers


def additions(
    more: Iterable[Iterable[Hashable]] | Mapping[int, Iterable[Hashable]],
    n_options: int,
    known: Collection[Hashable],
) -> list[list[Hashable]]:
    """The items that each option gains in `with_items`. Some items are `known` already."""
    entries: list[Any]
    if isinstance(more, Mapping):
        entries = [()] * n_options
        for option, items in more.items():
            entries[checks.integer(option, "an option number", 0, n_options - 1)] = items
    else:
        entries = checks.listed(more, limits.OPTIONS, "items to add")
    if len(entries) != n_options:
        raise InvalidValue(
            f"more needs a list of items for each of {plural(n_options, 'option')},"
            f" but it has {len(entries):,}"
        )
    for entry in entries:
        # A bare name or cell would be taken apart, into its letters or its coordinates.
        if isinstance(entry, str | tuple) and len(entry) > 1 and entry in known:
            raise InvalidValue(f"an option gains a list of items, so write [{brief(entry)}]")
    return [_items(entry, "items to add to an option") for entry in entries]


def with_new_items(
    old: Mapping[Hashable, tuple[int, int]],
    optional: Collection[Hashable],
    bounds: Mapping[Any, tuple[int, int | None]],
) -> dict[Hashable, tuple[int, int]]:
    """The bounds of the old items, and then of those that `with_items` is told of."""
    named = item_bounds(list(bounds) if isinstance(bounds, Mapping) else [], None, optional, bounds)
    for item, bound in named.items():
        if old.get(item, bound) != bound:
            raise InvalidValue(f"the item {brief(item)} is not new, so its bounds must stay")
    return {**old, **named}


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
