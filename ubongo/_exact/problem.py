"""Plain exact-cover problems: all that a backend ever sees."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ubongo._base import limits
from ubongo._base.errors import InvalidType, InvalidValue
from ubongo._base.names import plural
from ubongo._model.shape import as_bits

Ints: TypeAlias = NDArray[np.int64]

UNBOUNDED = 2**40  # More than any problem has options.


@dataclass(frozen=True, slots=True, init=False, repr=False, eq=False)
class ExactCover:
    """Choose options so that each item is covered a number of times within its bounds.

    Items are any hashable values. `items` must be covered exactly once, and default to all that
    the options mention and `secondary` does not. `secondary` items are covered at most once.
    `bounds={item: (low, high)}` sets any other range. Every option must hold an exactly-once item.
    A solution is a sorted tuple of option numbers.

    For backends, the problem is four read-only `int64` arrays. Items are numbered by their place
    in `labels`; option k holds the items `entries[starts[k]:starts[k + 1]]`; and item i is covered
    from `low[i]` to `high[i]` times.
    """

    labels: Sequence[Hashable]
    starts: Ints
    entries: Ints
    low: Ints
    high: Ints

    def __init__(
        self,
        options: Iterable[Iterable[Hashable]],
        items: Iterable[Hashable] | None = None,
        secondary: Iterable[Hashable] = (),
        bounds: Mapping[Any, tuple[int, int]] | None = None,
    ) -> None:
        mentions, starts = _flatten(options)
        with _hashing():
            ranges = _ranges(mentions, items, secondary, {} if bounds is None else bounds)
            numbers = {item: number for number, item in enumerate(ranges)}
            entries = np.array([numbers.get(item, -1) for item in mentions], np.int64)
        if (entries < 0).any():
            at = int(entries.argmin())
            option = np.searchsorted(starts, at, "right") - 1
            raise InvalidValue(f"option {option} has the unknown item {limits.brief(mentions[at])}")
        low, high = np.array(list(ranges.values()), np.int64).reshape(-1, 2).T
        self._fill(tuple(ranges), np.array(starts), entries, low, high)
        self._check_options()

    @classmethod
    def from_matrix(
        cls,
        matrix: ArrayLike,
        secondary: Iterable[int] = (),
        bounds: Mapping[int, tuple[int, int]] | None = None,
    ) -> ExactCover:
        """A problem with an option for each row of zeros and ones. Items are column numbers."""
        bits = as_bits(matrix, [2])
        limits.at_most(len(bits), limits.OPTIONS, "options")
        limits.at_most(
            max(bits.shape[1], int(bits.sum())), limits.ENTRIES, "entries in the options"
        )
        columns = range(bits.shape[1])
        with _hashing():
            ranges = _ranges(columns, None, secondary, {} if bounds is None else bounds)
        if len(ranges) > len(columns):
            stray = next(item for item in ranges if item not in columns)
            raise InvalidValue(f"the matrix has no column {limits.brief(stray)}")
        low, high = np.array([ranges[column] for column in columns], np.int64).reshape(-1, 2).T
        starts = np.concatenate([[0], bits.sum(axis=1).cumsum()])
        problem = cls._of(columns, starts, np.nonzero(bits)[1], low, high)
        problem._check_options()
        return problem

    @classmethod
    def _of(
        cls, labels: Sequence[Hashable], starts: Ints, entries: Ints, low: Ints, high: Ints
    ) -> ExactCover:
        """A problem from arrays that are known to be sound."""
        problem = object.__new__(cls)
        problem._fill(labels, starts, entries, low, high)
        return problem

    def _fill(self, labels: Sequence[Hashable], *arrays: Ints) -> None:
        object.__setattr__(self, "labels", labels)
        for name, values in zip(("starts", "entries", "low", "high"), arrays, strict=True):
            array = np.ascontiguousarray(values, np.int64)
            array.setflags(write=False)
            object.__setattr__(self, name, array)

    def _check_options(self) -> None:
        owners = np.repeat(np.arange(self.n_options), np.diff(self.starts))
        pairs = np.sort(owners * self.n_items + self.entries)
        if len(repeats := pairs[1:][pairs[1:] == pairs[:-1]]):
            option, item = divmod(int(repeats[0]), self.n_items)
            raise InvalidValue(
                f"option {option} repeats the item {limits.brief(self.labels[item])}"
            )
        once = (self.low == 1) & (self.high == 1)
        held = np.bincount(owners[once[self.entries]], minlength=self.n_options)
        if not held.all():
            raise InvalidValue(
                f"option {held.argmin()} has no exactly-once item; every option needs one,"
                " because solvers disagree on what it means otherwise"
            )

    @property
    def n_items(self) -> int:
        """How many items there are, of all kinds."""
        return len(self.low)

    @property
    def n_options(self) -> int:
        """How many options there are."""
        return len(self.starts) - 1

    def numbered_options(self) -> Iterator[list[int]]:
        """Each option as a list of item numbers."""
        for first in range(0, self.n_options, 4096):
            starts = self.starts[first : first + 4097]
            entries = self.entries[starts[0] : starts[-1]].tolist()
            yield from (entries[a:b] for a, b in pairwise((starts - starts[0]).tolist()))

    def is_solution(self, options: Iterable[int]) -> bool:
        """Whether these option numbers cover every item within its bounds."""
        covered = np.zeros(self.n_items, np.int64)
        for option in limits.listed(options, limits.OPTIONS, "option numbers"):
            if not 0 <= limits.integer(option, "an option number") < self.n_options:
                return False
            covered[self.entries[self.starts[option] : self.starts[option + 1]]] += 1
        return bool(((self.low <= covered) & (covered <= self.high)).all())

    def _bounded(self, low: Ints, high: Ints) -> tuple[ExactCover, Ints]:
        """The problem under other bounds, with only the options that they allow; and those."""
        sizes = np.diff(self.starts)
        clashes = np.append(0, np.cumsum(high[self.entries] == 0))
        allowed = np.diff(clashes[self.starts]) == 0
        starts, entries = np.append(0, sizes[allowed].cumsum()), self.entries[allowed.repeat(sizes)]
        return ExactCover._of(self.labels, starts, entries, low, high), np.flatnonzero(allowed)

    def _with_item(self, options: Ints, low: int, high: int) -> ExactCover:
        """The problem with one more item, held by these options, which are in order."""
        entries = np.insert(self.entries, self.starts[options + 1], self.n_items)
        starts = self.starts + np.searchsorted(options, np.arange(len(self.starts)))
        bounds = np.append(self.low, low), np.append(self.high, high)
        return ExactCover._of(range(self.n_items + 1), starts, entries, *bounds)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ExactCover):
            return NotImplemented
        pairs = zip(self.__reduce__()[1][1:], other.__reduce__()[1][1:], strict=True)
        return tuple(self.labels) == tuple(other.labels) and all(np.array_equal(*p) for p in pairs)

    def __hash__(self) -> int:
        return hash((self.n_items, self.entries.tobytes()))

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        return ExactCover._of, (self.labels, self.starts, self.entries, self.low, self.high)

    def __repr__(self) -> str:
        return f"<ExactCover: {plural(self.n_items, 'item')}, {plural(self.n_options, 'option')}>"


@contextmanager
def _hashing() -> Iterator[None]:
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
    return limits.listed(list(values) if isinstance(values, str) else values, limits.ENTRIES, what)


def _flatten(options: Iterable[Iterable[Hashable]]) -> tuple[list[Hashable], list[int]]:
    mentions: list[Hashable] = []
    starts = [0]
    for option in limits.listed(options, limits.OPTIONS, "options"):
        mentions += _items(option, "items of an option")
        limits.at_most(len(mentions), limits.ENTRIES, "entries in the options")
        starts.append(len(mentions))
    return mentions, starts


def _ranges(
    mentions: Sequence[Hashable],
    items: Iterable[Hashable] | None,
    secondary: Iterable[Hashable],
    bounds: Mapping[Any, tuple[int, int]],
) -> dict[Hashable, tuple[int, int]]:
    """Every item, in order, with the least and most times that it is covered."""
    if not isinstance(bounds, Mapping):
        raise InvalidType(f"bounds must map items to (low, high), not {limits.brief(bounds)}")
    optional = _declared(secondary, "secondary items")
    if items is None:
        ranges = {item: (1, 1) for item in mentions if item not in optional}
    else:
        ranges = dict.fromkeys(_declared(items, "items"), (1, 1))
    for item in optional:
        if item in ranges:
            raise InvalidValue(f"the item {limits.brief(item)} is in both items and secondary")
        ranges[item] = (0, 1)
    mentioned = set(mentions) if bounds else set()
    for item, bound in bounds.items():
        what = f"bounds of item {limits.brief(item)}"
        if item not in ranges and item not in mentioned:
            raise InvalidValue(f"the bounds name the unknown item {limits.brief(item)}")
        if not isinstance(bound, tuple | list) or len(bound) != 2:
            raise InvalidValue(f"the {what} must be (low, high), not {limits.brief(bound)}")
        low = limits.integer(bound[0], f"low in the {what}", 0)
        high = limits.integer(bound[1], f"high in the {what}", low)
        ranges[item] = (min(low, UNBOUNDED), min(high, UNBOUNDED))
    return ranges


def _declared(values: Iterable[Hashable], what: str) -> dict[Hashable, None]:
    declared: dict[Hashable, None] = {}
    for item in _items(values, what):
        if item in declared:
            raise InvalidValue(f"the {what} list {limits.brief(item)} twice")
        declared[item] = None
    return declared
