"""`ExactCover`: a problem as arrays, which is all that a backend ever sees.

Three words are used throughout. An *entry* is one item in one option. Its *owner* is that option.
An option is *free* if it holds no item that must be covered exactly once.

There are five checked ways to make a problem: the constructor, `from_matrix`, `from_dlx`,
`with_items` and `dataclasses.replace`. Each works out `Items` and `Options`, and hands them to
`_assemble`. Code that knows its arrays to be sound calls `unchecked_problem` instead.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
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

from . import dlx_read, dlx_write, reading
from .parts import (
    AT_MOST_ONCE,
    EXACTLY_ONCE,
    Items,
    Options,
    bounds_by_label,
    items_from,
    starts_from,
)
from .reading import Colored, LabelledOptions, hashing

Init = TypeVar("Init", bound=Callable[..., None])

_ARRAYS = ("starts", "entries", "low", "high")
# Options become lists so many at a time. One by one is slow, and all at once takes much memory.
_OPTIONS_AT_A_TIME = 4096


class Extensions(NamedTuple):
    """What only a problem with colours or free options has, as in Knuth's XCC and MCC.

    `colors` and `palette` are as in `Options`. With `has_free_options`, some option may hold no
    exactly-once item, or no item at all.
    """

    colors: Ints | None = None
    palette: tuple[Hashable, ...] = ()
    has_free_options: bool = False


def _also_for_replace(init: Init) -> Init:
    """Let `ExactCover.__init__` be called by `dataclasses.replace` too.

    `replace` calls a class with its fields, such as `starts` and `entries`, and these are not our
    constructor's arguments. Such a call is known by `_original`, and goes to `_init_as_replaced`.
    """

    @wraps(init)
    def init_or_replace(self: ExactCover, *arguments: Any, **keywords: Any) -> None:
        if "_original" in keywords:
            _init_as_replaced(self, *arguments, **keywords)
        else:
            init(self, *arguments, **keywords)

    return cast(Init, init_or_replace)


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
    if TYPE_CHECKING:  # This attribute is hidden from `dataclass`, so that it is no field.
        _extensions: Extensions | None
    else:  # `dataclasses.replace` passes this on, so the new problem can take over the colours.
        _original: InitVar = property(lambda self: self)

    @_also_for_replace
    def __init__(
        self,
        options: Iterable[Iterable[Hashable]],
        items: Iterable[Hashable] | None = None,
        secondary: Iterable[Hashable] = (),
        bounds: Mapping[Any, tuple[int, int | None]] | None = None,
        costs: Iterable[int] | None = None,
    ) -> None:
        bounds = {} if bounds is None else bounds
        labelled = LabelledOptions(options)
        labelled.refuse_bare_item(secondary)
        with hashing():
            secondary = reading.distinct_items(secondary, "secondary items")
            all_bounds = reading.bounds_of_all_items(labelled.mentions, items, secondary, bounds)
            if secondary:
                listed = {*secondary, *bounds} if items is None else all_bounds
                labelled.refuse_colors_as_text(listed, secondary)
            numbered = labelled.numbered(all_bounds)
        costs = reading.checked_costs(costs, len(numbered.starts) - 1)
        self._assemble(items_from(all_bounds), numbered, costs)
        self._check_options(secondary.keys() - bounds.keys(), may_be_empty=False)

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
        bounds = {} if bounds is None else bounds
        bits = as_bits(matrix, dimensions=[2])
        n_rows, n_columns = bits.shape
        limits.at_most(n_rows, limits.OPTIONS, "options")
        limits.at_most(max(n_columns, int(bits.sum())), limits.ENTRIES, "entries in the options")
        columns = range(n_columns)
        with hashing():
            secondary_columns = reading.distinct_items(secondary, "secondary items")
            all_bounds = reading.bounds_of_all_items(columns, None, secondary_columns, bounds)
        if len(all_bounds) > n_columns:
            stray = next(item for item in all_bounds if item not in columns)
            raise InvalidValue(f"the matrix has no column {brief(stray)}")
        _, low, high = items_from({column: all_bounds[column] for column in columns})
        _, entries = np.nonzero(bits)
        options = Options(starts_from(bits.sum(axis=1)), entries)

        problem = object.__new__(ExactCover)
        problem._assemble(Items(columns, low, high), options, reading.checked_costs(costs, n_rows))
        problem._check_options(secondary_columns.keys() - bounds.keys(), may_be_empty=True)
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
        bounds = bounds_by_label(self.labels, self.low, self.high)
        return dlx_write.write(bounds, list(self.labelled_options()), self.costs)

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
        old_bounds = bounds_by_label(self.labels, self.low, self.high)
        with hashing():
            named_secondary = reading.distinct_items(secondary, "secondary items")
            all_bounds = reading.bounds_with_new_items(old_bounds, named_secondary, bounds)
            gains = reading.added_items(more, self.n_options, all_bounds)
            old_and_gained = zip(self.labelled_options(), gains, strict=True)
            labelled = LabelledOptions(old + gained for old, gained in old_and_gained)
            labelled.refuse_bare_item(secondary)
            at_most_once = {item for item, bound in all_bounds.items() if bound == AT_MOST_ONCE}
            labelled.refuse_colors_as_text(all_bounds, at_most_once)
            for item in labelled.mentions:
                all_bounds.setdefault(item, EXACTLY_ONCE)

        problem = object.__new__(ExactCover)
        problem._assemble(items_from(all_bounds), labelled.numbered(all_bounds), self.costs)
        new_secondary = named_secondary.keys() - old_bounds.keys() - bounds.keys()
        problem._check_options(new_secondary | _colored_items(problem), may_be_empty=True)
        return problem

    @classmethod
    def _of(
        cls,
        labels: Sequence[Hashable],
        starts: Ints,
        entries: Ints,
        low: Ints,
        high: Ints,
        *extension_fields: Any,
    ) -> ExactCover:
        """Rebuild a problem from what `__reduce__` gave. Stored pickles call this by its name."""
        extensions = Extensions(*extension_fields) if extension_fields else None
        return unchecked_problem(labels, starts, entries, low, high, extensions)

    def _set_fields(
        self,
        labels: Sequence[Hashable],
        arrays: Sequence[Ints],
        extensions: Extensions | None,
        costs: tuple[int, ...] | None = None,
    ) -> None:
        """Fill in a new problem, frozen though it is. `arrays` are those that `_ARRAYS` names."""
        object.__setattr__(self, "labels", labels)
        object.__setattr__(self, "costs", costs)
        object.__setattr__(self, "_extensions", extensions)
        for name, values in zip(_ARRAYS, arrays, strict=True):
            array = np.ascontiguousarray(values, np.int64)
            array.setflags(write=False)
            object.__setattr__(self, name, array)

    def _assemble(
        self,
        items: Items,
        options: Options,
        costs: tuple[int, ...] | None,
        may_have_free_options: bool = True,
    ) -> None:
        """Fill in a new problem, with `Extensions` only if it has colours or free options.

        A caller who knows that no option is free can say so, which saves looking for one.
        """
        arrays = (options.starts, options.entries, items.low, items.high)
        self._set_fields(items.labels, arrays, None, costs)
        has_free = may_have_free_options and bool(free_options(self).any())
        if options.palette or has_free:
            extensions = Extensions(options.colors, options.palette, has_free)
            object.__setattr__(self, "_extensions", extensions)

    def _check_options(self, secondary: Container[Hashable], may_be_empty: bool) -> None:
        """Refuse an option that repeats an item, colours a primary item, or has no primary item.

        Every item is primary unless its label is in `secondary`. With `may_be_empty`, an option
        with no items at all is let through.
        """
        owners = owners_of(self)
        # Each entry becomes one number for its option and its item, so that repeats sort together.
        keys = np.sort(owners * self.n_items + self.entries)
        repeats = keys[1:][keys[1:] == keys[:-1]]
        if len(repeats):
            option, item = divmod(int(repeats[0]), self.n_items)
            raise InvalidValue(f"option {option} repeats the item {brief(self.labels[item])}")
        if self._extensions is None:  # There is no colour, and no option is free.
            return

        is_primary_item = np.array([label not in secondary for label in self.labels], bool)
        is_primary_entry = is_primary_item[self.entries]
        wrongly_colored = np.flatnonzero(is_primary_entry & (self.colors > 0))
        if len(wrongly_colored):
            entry = wrongly_colored[0]
            raise InvalidValue(
                f"option {owners[entry]} colours {brief(self.labels[self.entries[entry]])};"
                " only an item that is listed in secondary, and not in bounds, may have a colour"
            )

        is_sound = np.zeros(self.n_options, bool)
        is_sound[owners[is_primary_entry]] = True
        if may_be_empty:
            is_sound |= np.diff(self.starts) == 0
        if not is_sound.all():
            raise InvalidValue(
                f"option {is_sound.argmin()} has no exactly-once item, nor one with bounds; every"
                " option needs one, because solvers disagree on what it means otherwise"
            )

    @property
    def colors(self) -> NDArray[np.int64]:
        """For each of `entries`, its colour as a number from 1, or 0 if it has none."""
        stored = self._extensions.colors if self._extensions else None
        colors = np.zeros(len(self.entries), np.int64) if stored is None else stored.view()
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
        for first in range(0, self.n_options, _OPTIONS_AT_A_TIME):
            starts = self.starts[first : first + _OPTIONS_AT_A_TIME + 1]
            entries = self.entries[starts[0] : starts[-1]].tolist()
            for start, end in pairwise((starts - starts[0]).tolist()):
                yield entries[start:end]

    def labelled_options(self) -> Iterator[list[Hashable]]:
        """Each option as a list of its items' labels, with `Colored` where it gives a colour."""
        labels = self.labels
        palette = palette_of(self)
        colors = iter(self.colors.tolist())  # Each option takes its own from the front.
        for items in self.numbered_options():
            yield [
                Colored(labels[item], palette[color - 1]) if color else labels[item]
                for item, color in zip(items, colors, strict=False)
            ]

    def is_solution(self, options: Iterable[int]) -> bool:
        """Whether these option numbers, all different, cover every item within its bounds."""
        listed = checks.listed(options, limits.OPTIONS, "option numbers")
        chosen = [checks.integer(option, "an option number") for option in listed]
        if len(set(chosen)) < len(chosen):
            return False
        if not all(0 <= option < self.n_options for option in chosen):
            return False
        spans = [range(self.starts.item(option), self.starts.item(option + 1)) for option in chosen]
        if not all(spans):  # An empty option is in no solution.
            return False
        places = np.fromiter(chain.from_iterable(spans), np.intp)
        items = self.entries[places]
        if palette := palette_of(self):  # All the entries of one item and colour count as one.
            colors = self.colors[places]
            is_colored = colors > 0
            n_colors = len(palette) + 1
            pairs = np.unique(items[is_colored] * n_colors + colors[is_colored])
            items = np.append(items[~is_colored], pairs // n_colors)
        times_covered = np.bincount(items, minlength=self.n_items)
        return bool(((self.low <= times_covered) & (times_covered <= self.high)).all())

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
        arguments: tuple[Any, ...] = (self.labels, self.starts, self.entries, self.low, self.high)
        if self._extensions is not None:
            arguments += tuple(self._extensions)
        return ExactCover._of, arguments, self.costs  # Costs, if any, go to `__setstate__`.

    def __setstate__(self, costs: tuple[int, ...]) -> None:
        object.__setattr__(self, "costs", costs)

    def __repr__(self) -> str:
        return f"<ExactCover: {plural(self.n_items, 'item')}, {plural(self.n_options, 'option')}>"


# `dataclass` has seen `_original` by now, and readers of the annotations should not.
del ExactCover.__annotations__["_original"]


def _init_as_replaced(
    problem: ExactCover,
    _original: ExactCover,
    labels: Sequence[Hashable],
    low: Ints,
    high: Ints,
    costs: Iterable[int] | None,
    **fixed_fields: Any,
) -> None:
    """Fill in a new problem for `dataclasses.replace`. Its options are those of `_original`."""
    costs = reading.checked_costs(costs, _original.n_options)
    for name, value in fixed_fields.items():
        if not np.array_equal(value, getattr(_original, name, ())):
            raise InvalidValue("only labels, low, high and costs can be replaced; see with_items")
    if not len(labels) == len(low) == len(high) == _original.n_items:
        raise InvalidValue(f"labels, low and high each need {plural(_original.n_items, 'value')}")
    with hashing():
        given = dict(zip(labels, zip(low, high, strict=True), strict=True))
        all_bounds = reading.bounds_of_all_items(
            mentions=(), items=labels, secondary=(), given=given
        )
    palette = palette_of(_original)
    colors = _original.colors if palette else None
    options = Options(_original.starts, _original.entries, colors, palette)
    problem._assemble(items_from(all_bounds), options, costs)
    problem._check_options(_colored_items(problem), may_be_empty=True)


def _colored_items(problem: ExactCover) -> set[Hashable]:
    """Return the labels of the items that have a colour in some option, and a secondary's bound.

    A problem does not record which items were listed as secondary, but these must have been.
    """
    colored = np.unique(problem.entries[problem.colors > 0]).tolist()
    return {
        problem.labels[item]
        for item in colored
        if (problem.low[item], problem.high[item]) == AT_MOST_ONCE
    }


def read_dlx(text: str | bytes, name: str, kind: type[ExactCover] = ExactCover) -> ExactCover:
    """Return the problem in a DLX text, which goes by `name` in messages."""
    found = dlx_read.read(text, name)
    problem = object.__new__(kind)
    # The reader has checked the options. Each has a primary item, so only bounds can make one free.
    problem._assemble(found.items, found.options, found.costs, found.has_bounds)
    return problem


def unchecked_problem(
    labels: Sequence[Hashable],
    starts: Ints,
    entries: Ints,
    low: Ints,
    high: Ints,
    extensions: Extensions | None = None,
) -> ExactCover:
    """Return a problem from arrays that are known to be sound."""
    problem = object.__new__(ExactCover)
    problem._set_fields(labels, (starts, entries, low, high), extensions)
    return problem


def extensions_of(problem: ExactCover) -> Extensions | None:
    """Return a problem's `Extensions`. None means that it has no colours and no free options."""
    return problem._extensions


def palette_of(problem: ExactCover) -> tuple[Hashable, ...]:
    """Return a problem's colours. Number c in `problem.colors` stands for `palette[c - 1]`."""
    return problem._extensions.palette if problem._extensions else ()


def has_free_options(problem: ExactCover) -> bool:
    """Whether some option may hold no exactly-once item. This is stored, and costs no search."""
    return problem._extensions is not None and problem._extensions.has_free_options


def free_options(problem: ExactCover) -> Flags:
    """Return a flag for each option: whether it holds no exactly-once item."""
    is_exactly_once_entry = exactly_once(problem)[problem.entries]
    is_free = np.ones(problem.n_options, bool)
    is_free[owners_of(problem)[is_exactly_once_entry]] = False
    return is_free


def exactly_once(problem: ExactCover) -> Flags:
    """Return a flag for each item: whether it must be covered exactly once."""
    flags: Flags = (problem.low == 1) & (problem.high == 1)
    return flags


def owners_of(problem: ExactCover) -> Ints:
    """Return, for each entry, the number of the option that it belongs to."""
    return repeated(np.arange(problem.n_options, dtype=np.int64), np.diff(problem.starts))
