"""Checking the options, items, bounds and costs that a caller gives to `ExactCover`."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ubongo.base import checks, limits
from ubongo.base.arrays import Ints
from ubongo.base.errors import InvalidType, InvalidValue, LimitExceeded
from ubongo.base.wording import brief, plural

from .parts import AT_MOST_ONCE, EXACTLY_ONCE, Bound, Options

# These are bounds as a caller gives them, where a high of None is no limit.
GivenBounds: TypeAlias = Mapping[Any, tuple[int, int | None]]

UNBOUNDED = 2**40  # As a high bound this is no limit, since no problem has so many options.
_UNKNOWN_ITEM = -1


@dataclass(frozen=True, slots=True)
class Colored:
    """An entry of an option that gives a secondary item a colour, which is any hashable value.

    Options that give an item the same colour may share it.
    """

    item: Hashable
    color: Hashable


@contextmanager
def hashing() -> Iterator[None]:
    """Report a `TypeError` in the block as what it must be: an item that cannot be hashed."""
    try:
        yield
    except InvalidType:
        raise
    except TypeError as error:
        raise InvalidType(f"items must be hashable: {error}") from None


class LabelledOptions:
    """A caller's options, whose items are still labels.

    `mentions` has the items of all the options in one list, without their colours.
    """

    def __init__(self, options: Iterable[Iterable[Hashable]]) -> None:
        mentions: list[Hashable] = []
        starts = [0]
        for option in checks.listed(options, limits.OPTIONS, "options"):
            mentions += _item_list(option, "items of an option")
            limits.at_most(len(mentions), limits.ENTRIES, "entries in the options")
            starts.append(len(mentions))
        self.mentions = mentions
        self._starts = np.array(starts, np.int64)
        self._colors: Ints | None = None
        self._palette: tuple[Hashable, ...] = ()
        if Colored in set(map(type, mentions)):
            with hashing():
                self._separate_colors()

    def _separate_colors(self) -> None:
        """Replace each `Colored` in `mentions` by its item, and number the colours from 1."""
        mentions = self.mentions
        color_numbers: dict[Hashable, int] = {}
        colors = [0] * len(mentions)
        for entry, mention in enumerate(mentions):
            if isinstance(mention, Colored):
                colors[entry] = color_numbers.setdefault(mention.color, len(color_numbers) + 1)
                mentions[entry] = mention.item
        self._colors = np.array(colors, np.int64)
        self._palette = tuple(color_numbers)

    def numbered(self, labels: Iterable[Hashable]) -> Options:
        """Return the options as arrays, with each item numbered by its place in `labels`."""
        numbers = {label: number for number, label in enumerate(labels)}
        entries = np.array([numbers.get(item, _UNKNOWN_ITEM) for item in self.mentions], np.int64)
        is_unknown = entries == _UNKNOWN_ITEM
        if is_unknown.any():
            entry = int(is_unknown.argmax())
            option = np.searchsorted(self._starts, entry, "right") - 1
            item = brief(self.mentions[entry])
            raise InvalidValue(f"option {option} has the unknown item {item}")
        return Options(self._starts, entries, self._colors, self._palette)

    def refuse_bare_item(self, secondary: object) -> None:
        """Refuse one name or cell as `secondary`. It would be taken apart, and so stay primary."""
        could_be_an_item = isinstance(secondary, str | tuple) and len(secondary) > 1
        if could_be_an_item and secondary in self.mentions:
            raise InvalidValue(f"secondary is a list of items, so write [{brief(secondary)}]")

    def refuse_colors_as_text(
        self, listed: Collection[Hashable], secondary: Collection[Hashable]
    ) -> None:
        """Refuse the text "x:A" where x is secondary, unless the caller has `listed` it as an item.

        In other solvers it is the item x with a colour. Here it would be an item of its own.
        """
        doubtful = [
            item
            for item in dict.fromkeys(self.mentions)
            if isinstance(item, str) and ":" in item and item not in listed
        ]
        if not doubtful:
            return
        by_name = {str(item): item for item in secondary if isinstance(item, str | int)}
        for text in doubtful:
            for name, _, color in (text.partition(":"), text.rpartition(":")):
                if name in by_name:
                    colored = f"Colored({brief(by_name[name])}, {brief(color)})"
                    raise InvalidValue(
                        f"{brief(text)} could be a colour, or an item of its own; for a colour"
                        f" write {colored}, and for an item name it in items or bounds"
                    )


def _item_list(values: Iterable[Hashable], what: str) -> list[Hashable]:
    """Return items as a list. A string is welcome here: "ab" is the items "a" and "b"."""
    if isinstance(values, set | frozenset):
        # The items' order steers a search, and a set's order varies from process to process.
        values = sorted(values, key=repr)
    elif isinstance(values, str):
        if len(values.split()) > 1:
            raise InvalidValue(
                f"each character of {brief(values)} would be an item, the space too;"
                f" write the {what} as a list, such as {brief(values.split())}"
            )
        values = list(values)
    return checks.listed(values, limits.ENTRIES, what)


def distinct_items(values: Iterable[Hashable], what: str) -> dict[Hashable, None]:
    """Return items as the keys of a dict, which keeps their order. None may come twice."""
    seen: dict[Hashable, None] = {}
    for item in _item_list(values, what):
        if item in seen:
            raise InvalidValue(f"the {what} list {brief(item)} twice")
        seen[item] = None
    return seen


def bounds_of_all_items(
    mentions: Sequence[Hashable],
    items: Iterable[Hashable] | None,
    secondary: Collection[Hashable],
    given: GivenBounds,
) -> dict[Hashable, Bound]:
    """Return every item with its bound, in the order in which the items will be numbered.

    First come the exactly-once `items`, or for None all the `mentions` that are not secondary. Then
    come the `secondary` ones. The `given` bounds override those, and may add a mentioned item.
    """
    if not isinstance(given, Mapping):
        raise InvalidType(f"bounds must map items to (low, high), not {brief(given)}")
    if items is None:
        bounds = {item: EXACTLY_ONCE for item in mentions if item not in secondary}
    else:
        bounds = dict.fromkeys(distinct_items(items, "items"), EXACTLY_ONCE)
    for item in secondary:
        if item in bounds:
            raise InvalidValue(f"the item {brief(item)} is in both items and secondary")
        bounds[item] = AT_MOST_ONCE
    if given:
        mentioned = set(mentions)
        for item, bound in given.items():
            if item not in bounds and item not in mentioned:
                raise InvalidValue(f"the bounds name the unknown item {brief(item)}")
            bounds[item] = _checked_bound(bound, f"bounds of item {brief(item)}")
    return bounds


def _checked_bound(bound: object, what: str) -> Bound:
    if not isinstance(bound, tuple | list) or len(bound) != 2:
        raise InvalidValue(f"the {what} must be (low, high), not {brief(bound)}")
    low, high = bound
    low = checks.integer(low, f"low in the {what}", 0)
    high = UNBOUNDED if high is None else checks.integer(high, f"high in the {what}", low)
    return min(low, UNBOUNDED), min(high, UNBOUNDED)


def bounds_with_new_items(
    old_bounds: Mapping[Hashable, Bound], secondary: Collection[Hashable], given: GivenBounds
) -> dict[Hashable, Bound]:
    """Return the old items' bounds, and then those of the items that `with_items` is told of."""
    bounded_items = list(given) if isinstance(given, Mapping) else []
    named_bounds = bounds_of_all_items(bounded_items, None, secondary, given)
    for item, bound in named_bounds.items():
        if item in old_bounds and old_bounds[item] != bound:
            raise InvalidValue(f"the item {brief(item)} is not new, so its bounds must stay")
    return {**old_bounds, **named_bounds}


def added_items(
    more: Iterable[Iterable[Hashable]] | Mapping[int, Iterable[Hashable]],
    n_options: int,
    known_items: Collection[Hashable],
) -> list[list[Hashable]]:
    """Return, for each option, the list of items that it gains in `with_items`."""
    gains: list[Any]
    if isinstance(more, Mapping):
        gains = [()] * n_options
        for option, items in more.items():
            gains[checks.integer(option, "an option number", 0, n_options - 1)] = items
    else:
        gains = checks.listed(more, limits.OPTIONS, "items to add")
    if len(gains) != n_options:
        raise InvalidValue(
            f"more needs a list of items for each of {plural(n_options, 'option')},"
            f" but it has {len(gains):,}"
        )
    for gain in gains:
        # A bare name or cell would be taken apart, into its letters or its coordinates.
        if isinstance(gain, str | tuple) and len(gain) > 1 and gain in known_items:
            raise InvalidValue(f"an option gains a list of items, so write [{brief(gain)}]")
    return [_item_list(gain, "items to add to an option") for gain in gains]


def checked_costs(values: Iterable[int] | None, n_options: int) -> tuple[int, ...] | None:
    """Return a whole number for each option, or None if no costs are given."""
    if values is None:
        return None
    if isinstance(values, Mapping | set | frozenset):
        raise InvalidType(f"costs must be a list, in the options' order, not {brief(values)}")
    listed = checks.listed(values, limits.OPTIONS, "costs")
    if len(listed) != n_options:
        given = f"{plural(len(listed), 'cost')} for {plural(n_options, 'option')}"
        raise InvalidValue(f"each option needs one cost, but there are {given}")
    costs = tuple([checks.integer(cost, "a cost") for cost in listed])
    if max(map(abs, costs), default=0) >= 10**limits.COST_DIGITS:
        raise LimitExceeded(f"a cost may have at most {limits.COST_DIGITS:,} digits")
    return costs
