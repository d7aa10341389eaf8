"""Exact-cover problems: all that a backend ever sees."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import InitVar, dataclass
from functools import wraps
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ubongo.base import checks, limits
from ubongo.base.arrays import Flags, Ints, as_bits, repeated
from ubongo.base.errors import InvalidValue
from ubongo.base.wording import brief, plural

from . import dlx, reading
from .reading import Colored, hashing

_ARRAYS = ("starts", "entries", "low", "high")
Init = TypeVar("Init", bound=Callable[..., None])


class Extensions(NamedTuple):
    """Colours and multiplicities, as in Knuth's XCC and MCC. Few problems have either."""

    colors: Ints | None = None  # By entry: 0, or a place in `palette` from 1.
    palette: tuple[Hashable, ...] = ()
    has_free_options: bool = False  # Some option may hold no exactly-once item, or none at all.


def _or_from_fields(init: Init) -> Init:
    """`dataclasses.replace` calls a class with its fields, which are not this one's arguments."""

    @wraps(init)
    def either(self: ExactCover, *arguments: Any, **keywords: Any) -> None:
        (_refill if "_original" in keywords else init)(self, *arguments, **keywords)

    return cast(Init, either)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class ExactCover:
    """Choose options so that each item is covered a number of times within its bounds.

    Items are any hashable values. `items` must be covered exactly once, and default to all that
    the options mention and `secondary` does not. `secondary` items are covered at most once, or
    else by any number of options that give them one colour, as `Colored(item, color)`.
    `bounds={item: (low, high)}` sets any other range; a high of None is no limit. Every option must
    hold an item that is not secondary. A solution is a sorted tuple of different option numbers.
    `costs` has a whole number for each option, for `cheapest`; it does not change the solutions.

    For backends, the problem is four read-only `int64` arrays. Items are numbered by their place
    in `labels`; option k holds the items `entries[starts[k]:starts[k + 1]]`; and item i is covered
    from `low[i]` to `high[i]` times. `dataclasses.replace` can change the labels, bounds and costs.

    >>> list(covers(ExactCover(["ab", "c", "a", "bc"])))
    [(0, 1), (2, 3)]
    """

    __slots__ = ("_extensions", "costs", "entries", "high", "labels", "low", "starts")

    labels: Sequence[Hashable]
    starts: NDArray[np.int64]
    entries: NDArray[np.int64]
    low: NDArray[np.int64]
    high: NDArray[np.int64]
    costs: tuple[int, ...] | None
    if TYPE_CHECKING:  # Not a field of the dataclass.
        _extensions: Extensions | None
    else:  # `replace` passes it on, with the colours.
        _original: InitVar = property(lambda self: self)

    @_or_from_fields
    def __init__(
        self,
        options: Iterable[Iterable[Hashable]],
        items: Iterable[Hashable] | None = None,
        secondary: Iterable[Hashable] = (),
        bounds: Mapping[Any, tuple[int, int | None]] | None = None,
        costs: Iterable[int] | None = None,
    ) -> None:
        mentions, starts = reading.flatten(options)
        bounds = {} if bounds is None else bounds
        with hashing():
            colors, palette = reading.take_colors(mentions)
            optional = reading.declared(secondary, "secondary items")
            ranges = reading.item_bounds(mentions, items, optional, bounds)
            if optional:
                listed = ranges if items is not None else {*optional, *bounds}
                reading.refuse_colors_as_text(mentions, listed, optional)
            numbers = {item: number for number, item in enumerate(ranges)}
            entries = np.array([numbers.get(item, -1) for item in mentions], np.int64)
        if (entries < 0).any():
            at = int(entries.argmin())
            option = np.searchsorted(starts, at, "right") - 1
            raise InvalidValue(f"option {option} has the unknown item {brief(mentions[at])}")
        low, high = np.array(list(ranges.values()), np.int64).reshape(-1, 2).T
        extensions = Extensions(np.array(colors, np.int64), palette) if palette else None
        arrays = np.array(starts), entries, low, high
        self._fill(tuple(ranges), arrays, extensions, reading.costs(costs, len(starts) - 1))
        self._check_options([numbers[item] for item in optional if item not in bounds])

    @classmethod
    def from_matrix(
        cls,
        matrix: ArrayLike,
        secondary: Iterable[int] = (),
        bounds: Mapping[int, tuple[int, int | None]] | None = None,
        costs: Iterable[int] | None = None,
    ) -> ExactCover:
        """A problem with an option for each row of zeros and ones. Items are column numbers.

        An empty row is never chosen.
        """
        bits = as_bits(matrix, [2])
        limits.at_most(len(bits), limits.OPTIONS, "options")
        entries = max(bits.shape[1], int(bits.sum()))
        limits.at_most(entries, limits.ENTRIES, "entries in the options")
        columns, bounds = range(bits.shape[1]), {} if bounds is None else bounds
        with hashing():
            optional = reading.declared(secondary, "secondary items")
            ranges = reading.item_bounds(columns, None, optional, bounds)
        if len(ranges) > len(columns):
            stray = next(item for item in ranges if item not in columns)
            raise InvalidValue(f"the matrix has no column {brief(stray)}")
        low, high = np.array([ranges[column] for column in columns], np.int64).reshape(-1, 2).T
        starts = np.concatenate([[0], bits.sum(axis=1).cumsum()])
        problem = object.__new__(ExactCover)
        arrays = starts, np.nonzero(bits)[1], low, high
        problem._fill(columns, arrays, None, reading.costs(costs, len(bits)))
        problem._check_options([k for k in columns if k in optional and k not in bounds], True)
        return problem

    @classmethod
    def from_dlx(cls, text: str | bytes) -> ExactCover:
        """A problem from Knuth's DLX text, or from that of aaw/cover, xcover or miniexact.

        Its mistakes come all at once, each with its line, in an `InvalidFile`. If the text has
        costs, an option without one costs 0. An option with only secondary items is in no solution;
        as in Knuth's programs, it is left out with a warning.
        """
        return read_dlx(text, "the DLX text", cls)

    def to_dlx(self) -> str:
        """The problem as DLX text, with the same solutions and costs. Labels may be renamed."""
        options = list(self.labelled_options())
        return dlx.write(self.labels, self.low, self.high, options, self.costs)

    def with_items(
        self,
        more: Iterable[Iterable[Hashable]] | Mapping[int, Iterable[Hashable]],
        secondary: Iterable[Hashable] = (),
        bounds: Mapping[Any, tuple[int, int | None]] | None = None,
    ) -> ExactCover:
        """The same problem, in which option k also holds the items `more[k]`.

        `more` has an entry for each option, or maps some options' numbers to their items. These may
        be `Colored`. Option numbers, costs and the bounds of every old item stay. A new item is
        covered exactly once, unless `secondary` or `bounds` says otherwise.

        >>> pairs = ExactCover(["ab", "c", "a", "bc"])
        >>> list(covers(pairs.with_items({0: ["x"], 1: ["x"]}, secondary=["x"])))
        [(2, 3)]
        """
        bounds = {} if bounds is None else bounds
        old_bounds = zip(self.low.tolist(), self.high.tolist(), strict=True)
        old_ranges = dict(zip(self.labels, old_bounds, strict=True))
        with hashing():
            optional = reading.declared(secondary, "secondary items")
            ranges = reading.with_new_items(old_ranges, optional, bounds)
            additions = reading.additions(more, self.n_options, ranges)
            pairs = zip(self.labelled_options(), additions, strict=True)
            mentions, starts = reading.flatten([*old, *new] for old, new in pairs)
            colors, palette = reading.take_colors(mentions)
            at_most_once = {item for item, bound in ranges.items() if bound == (0, 1)}
            reading.refuse_colors_as_text(mentions, ranges, at_most_once)
            for item in mentions:
                ranges.setdefault(item, (1, 1))
        numbers = {item: number for number, item in enumerate(ranges)}
        entries = np.array([numbers[item] for item in mentions], np.int64)
        low, high = np.array(list(ranges.values()), np.int64).reshape(-1, 2).T
        extensions = Extensions(np.array(colors, np.int64), palette) if palette else None
        problem = object.__new__(ExactCover)
        problem._fill(tuple(ranges), (np.array(starts), entries, low, high), extensions, self.costs)
        new_secondary = [item for item in optional if item not in old_ranges and item not in bounds]
        secondary_numbers = [numbers[item] for item in new_secondary] + _colored_items(problem)
        problem._check_options(secondary_numbers, may_be_empty=True)
        return problem

    @classmethod
    def _of(cls, labels: Sequence[Hashable], *parts: Any) -> ExactCover:
        """Stored pickles call this, with the four arrays and then any extensions."""
        starts, entries, low, high, *more = parts
        extensions = Extensions(*more) if more else None
        return unchecked_problem(labels, starts, entries, low, high, extensions)

    def _fill(
        self,
        labels: Sequence[Hashable],
        arrays: Sequence[Ints],
        extensions: Extensions | None,
        costs: tuple[int, ...] | None = None,
    ) -> None:
        object.__setattr__(self, "labels", labels)
        object.__setattr__(self, "costs", costs)
        object.__setattr__(self, "_extensions", extensions)
        for name, values in zip(_ARRAYS, arrays, strict=True):
            array = np.ascontiguousarray(values, np.int64)
            array.setflags(write=False)
            object.__setattr__(self, name, array)

    def _check_options(self, secondary: list[int], may_be_empty: bool = False) -> None:
        owners = owners_of(self)
        pairs = np.sort(owners * self.n_items + self.entries)
        if len(repeats := pairs[1:][pairs[1:] == pairs[:-1]]):
            option, item = divmod(int(repeats[0]), self.n_items)
            raise InvalidValue(f"option {option} repeats the item {brief(self.labels[item])}")
        if not (is_free := free_options(self)).any() and not self._extensions:
            return
        is_primary = np.ones(self.n_items, bool)
        is_primary[secondary] = False
        if len(wrong := np.flatnonzero(is_primary[self.entries] & (self.colors > 0))):
            raise InvalidValue(
                f"option {owners[wrong[0]]} colours {brief(self.labels[self.entries[wrong[0]]])};"
                " only an item that is listed in secondary, and not in bounds, may have a colour"
            )
        is_sound = (np.diff(self.starts) == 0) & may_be_empty
        is_sound[owners[is_primary[self.entries]]] = True
        if not is_sound.all():
            raise InvalidValue(
                f"option {is_sound.argmin()} has no exactly-once item, nor one with bounds; every"
                " option needs one, because solvers disagree on what it means otherwise"
            )
        own = self._extensions or Extensions()
        object.__setattr__(self, "_extensions", own._replace(has_free_options=bool(is_free.any())))

    @property
    def colors(self) -> NDArray[np.int64]:
        """For each of `entries`, its colour as a number from 1, or 0 if it has none."""
        own = self._extensions.colors if self._extensions else None
        colors = np.zeros(len(self.entries), np.int64) if own is None else own.view()
        colors.setflags(write=False)
        return colors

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

    def labelled_options(self) -> Iterator[list[Hashable]]:
        """Each option as a list of its items' labels, with `Colored` where it gives a colour."""
        labels, palette = self.labels, palette_of(self)
        colors = iter(self.colors.tolist())
        for items in self.numbered_options():
            pairs = zip(items, colors, strict=False)
            yield [Colored(labels[i], palette[c - 1]) if c else labels[i] for i, c in pairs]

    def is_solution(self, options: Iterable[int]) -> bool:
        """Whether these option numbers, all different, cover every item within its bounds."""
        chosen = checks.listed(options, limits.OPTIONS, "option numbers")
        numbers = [checks.integer(option, "an option number") for option in chosen]
        if len(set(numbers)) < len(numbers) or not all(0 <= k < self.n_options for k in numbers):
            return False
        spans = [range(self.starts.item(k), self.starts.item(k + 1)) for k in numbers]
        places = np.fromiter(chain.from_iterable(spans), np.intp)
        items = self.entries[places]
        if palette := palette_of(self):  # All the entries of one item and colour count as one.
            colors = self.colors[places]
            shared = np.unique(items[colors > 0] * (len(palette) + 1) + colors[colors > 0])
            items = np.append(items[colors == 0], shared // (len(palette) + 1))
        covered = np.bincount(items, minlength=self.n_items)
        return all(spans) and bool(((self.low <= covered) & (covered <= self.high)).all())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ExactCover):
            return NotImplemented
        if tuple(self.labels) != tuple(other.labels) or palette_of(self) != palette_of(other):
            return False
        if self.costs != other.costs:
            return False
        arrays = (*_ARRAYS, "colors")
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in arrays)

    def __hash__(self) -> int:
        return hash((self.n_items, self.entries.tobytes()))

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = self.starts, self.entries, self.low, self.high
        return ExactCover._of, (self.labels, *arrays, *(self._extensions or ())), self.costs

    def __setstate__(self, costs: tuple[int, ...]) -> None:
        object.__setattr__(self, "costs", costs)

    def __repr__(self) -> str:
        return f"<ExactCover: {plural(self.n_items, 'item')}, {plural(self.n_options, 'option')}>"


del ExactCover.__annotations__["_original"]  # It is no part of the interface.


def unchecked_problem(
    labels: Sequence[Hashable],
    starts: Ints,
    entries: Ints,
    low: Ints,
    high: Ints,
    extensions: Extensions | None = None,
) -> ExactCover:
    """A problem from arrays that are known to be sound."""
    problem = object.__new__(ExactCover)
    problem._fill(labels, (starts, entries, low, high), extensions)
    return problem


def _refill(problem: ExactCover, _original: ExactCover, **fields: Any) -> None:
    labels, low, high = (fields.pop(name) for name in ("labels", "low", "high"))
    costs = reading.costs(fields.pop("costs"), _original.n_options)
    if not all(np.array_equal(fields[name], getattr(_original, name, ())) for name in fields):
        raise InvalidValue("only labels, low, high and costs can be replaced; see with_items")
    if not len(labels) == len(low) == len(high) == _original.n_items:
        raise InvalidValue(f"labels, low and high each need {plural(_original.n_items, 'value')}")
    with hashing():
        bounds = dict(zip(labels, zip(low, high, strict=True), strict=True))
        ranges = reading.item_bounds((), labels, (), bounds)
    low, high = np.array(list(ranges.values()), np.int64).reshape(-1, 2).T
    arrays = _original.starts, _original.entries, low, high
    extensions = _original._extensions if palette_of(_original) else None
    problem._fill(tuple(ranges), arrays, extensions, costs)
    problem._check_options(_colored_items(problem), may_be_empty=True)


def _colored_items(problem: ExactCover) -> list[int]:
    """The items that have a colour in some option, and the bounds of a secondary item."""
    colored = np.unique(problem.entries[problem.colors > 0]).tolist()
    return [item for item in colored if (problem.low[item], problem.high[item]) == (0, 1)]


def read_dlx(text: str | bytes, name: str, kind: type[ExactCover] = ExactCover) -> ExactCover:
    """The problem in a text, which goes by `name` in messages."""
    found, problem = dlx.read(text, name), object.__new__(kind)
    sizes, entries, colors = found.arrays()
    low, high = np.ones((2, len(found.items)), np.int64)
    low[found.primary :] = 0
    for item, bound in found.bounds.items():
        low[item], high[item] = bound
    palette = list(found.palette)
    if found.dropped:  # Colours are numbered by their first use in what is left.
        used = list(dict.fromkeys([0, *colors.tolist()]))
        numbers = np.zeros(len(palette), np.int64)
        numbers[used] = range(len(used))
        colors, palette = numbers[colors], [palette[color] for color in used]
    arrays = np.append(0, sizes.cumsum()), entries, low, high
    problem._fill(tuple(found.items), arrays, None, found.costs)
    is_free = bool(found.bounds and free_options(problem).any())
    if palette[1:] or is_free:
        more = Extensions(colors if palette[1:] else None, tuple(palette[1:]), is_free)
        problem._fill(problem.labels, arrays, more, problem.costs)
    return problem


def extensions_of(problem: ExactCover) -> Extensions | None:
    """None for a problem with no colours, and an exactly-once item in every option."""
    return problem._extensions


def palette_of(problem: ExactCover) -> tuple[Hashable, ...]:
    """The colours that are in use."""
    return problem._extensions.palette if problem._extensions else ()


def has_free_options(problem: ExactCover) -> bool:
    return bool(problem._extensions and problem._extensions.has_free_options)


def free_options(problem: ExactCover) -> Flags:
    """For each option, whether it holds no exactly-once item."""
    is_free = np.ones(problem.n_options, bool)
    is_free[owners_of(problem)[exactly_once(problem)[problem.entries]]] = False
    return is_free


def exactly_once(problem: ExactCover) -> Flags:
    """For each item, whether it must be covered exactly once."""
    flags: Flags = (problem.low == 1) & (problem.high == 1)
    return flags


def owners_of(problem: ExactCover) -> Ints:
    """For each entry, the option that it belongs to."""
    return repeated(np.arange(problem.n_options, dtype=np.int64), np.diff(problem.starts))
