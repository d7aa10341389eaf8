"""Plain exact-cover problems: all that a backend ever sees."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ubongo._base import checks, limits
from ubongo._base.arrays import Flags, Ints, as_bits, repeated
from ubongo._base.errors import InvalidValue
from ubongo._base.wording import brief, plural

from .reading import flatten, hashing, item_bounds

_ARRAYS = ("starts", "entries", "low", "high")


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
    starts: NDArray[np.int64]
    entries: NDArray[np.int64]
    low: NDArray[np.int64]
    high: NDArray[np.int64]

    def __init__(
        self,
        options: Iterable[Iterable[Hashable]],
        items: Iterable[Hashable] | None = None,
        secondary: Iterable[Hashable] = (),
        bounds: Mapping[Any, tuple[int, int]] | None = None,
    ) -> None:
        mentions, starts = flatten(options)
        with hashing():
            ranges = item_bounds(mentions, items, secondary, {} if bounds is None else bounds)
            numbers = {item: number for number, item in enumerate(ranges)}
            entries = np.array([numbers.get(item, -1) for item in mentions], np.int64)
        if (entries < 0).any():
            at = int(entries.argmin())
            option = np.searchsorted(starts, at, "right") - 1
            raise InvalidValue(f"option {option} has the unknown item {brief(mentions[at])}")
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
        with hashing():
            ranges = item_bounds(columns, None, secondary, {} if bounds is None else bounds)
        if len(ranges) > len(columns):
            stray = next(item for item in ranges if item not in columns)
            raise InvalidValue(f"the matrix has no column {brief(stray)}")
        low, high = np.array([ranges[column] for column in columns], np.int64).reshape(-1, 2).T
        starts = np.concatenate([[0], bits.sum(axis=1).cumsum()])
        problem = unchecked_problem(columns, starts, np.nonzero(bits)[1], low, high)
        problem._check_options()
        return problem

    @classmethod
    def _of(
        cls, labels: Sequence[Hashable], starts: Ints, entries: Ints, low: Ints, high: Ints
    ) -> ExactCover:
        """Stored pickles call this."""
        return unchecked_problem(labels, starts, entries, low, high)

    def _fill(self, labels: Sequence[Hashable], *arrays: Ints) -> None:
        object.__setattr__(self, "labels", labels)
        for name, values in zip(_ARRAYS, arrays, strict=True):
            array = np.ascontiguousarray(values, np.int64)
            array.setflags(write=False)
            object.__setattr__(self, name, array)

    def _check_options(self) -> None:
        owners = owners_of(self)
        pairs = np.sort(owners * self.n_items + self.entries)
        if len(repeats := pairs[1:][pairs[1:] == pairs[:-1]]):
            option, item = divmod(int(repeats[0]), self.n_items)
            raise InvalidValue(f"option {option} repeats the item {brief(self.labels[item])}")
        held = np.bincount(owners[exactly_once(self)[self.entries]], minlength=self.n_options)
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
        for option in checks.listed(options, limits.OPTIONS, "option numbers"):
            if not 0 <= checks.integer(option, "an option number") < self.n_options:
                return False
            covered[self.entries[self.starts[option] : self.starts[option + 1]]] += 1
        return bool(((self.low <= covered) & (covered <= self.high)).all())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ExactCover):
            return NotImplemented
        return tuple(self.labels) == tuple(other.labels) and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in _ARRAYS
        )

    def __hash__(self) -> int:
        return hash((self.n_items, self.entries.tobytes()))

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        return ExactCover._of, (self.labels, self.starts, self.entries, self.low, self.high)

    def __repr__(self) -> str:
        return f"<ExactCover: {plural(self.n_items, 'item')}, {plural(self.n_options, 'option')}>"


def unchecked_problem(
    labels: Sequence[Hashable], starts: Ints, entries: Ints, low: Ints, high: Ints
) -> ExactCover:
    """A problem from arrays that are known to be sound."""
    problem = object.__new__(ExactCover)
    problem._fill(labels, starts, entries, low, high)
    return problem


def exactly_once(problem: ExactCover) -> Flags:
    """For each item, whether it must be covered exactly once."""
    flags: Flags = (problem.low == 1) & (problem.high == 1)
    return flags


def owners_of(problem: ExactCover) -> Ints:
    """For each entry, the option that it belongs to."""
    return repeated(np.arange(problem.n_options, dtype=np.int64), np.diff(problem.starts))


def holders_of(problem: ExactCover, item: int) -> Ints:
    """The options that hold an item."""
    return problem.starts.searchsorted(np.flatnonzero(problem.entries == item), "right") - 1


def allowed_options(problem: ExactCover, high: Ints) -> Ints:
    """The options that hold no item whose upper bound, among these, is zero."""
    allowed = np.ones(problem.n_options, bool)
    allowed[owners_of(problem)[(high == 0)[problem.entries]]] = False
    return np.flatnonzero(allowed)


def with_options(
    problem: ExactCover, options: Ints, bounds: tuple[Ints, Ints] | None = None
) -> ExactCover:
    """The problem with only these options, which are in order, and perhaps with other bounds."""
    sizes, kept = problem.starts[1:] - problem.starts[:-1], np.zeros(problem.n_options, bool)
    kept[options] = True
    starts = np.zeros(len(options) + 1, np.int64)
    sizes[options].cumsum(out=starts[1:])
    low, high = bounds or (problem.low, problem.high)
    return unchecked_problem(
        problem.labels, starts, problem.entries.compress(repeated(kept, sizes)), low, high
    )


def with_item(problem: ExactCover, options: Ints, low: int, high: int) -> ExactCover:
    """The problem with one more item, held by these options, which are in order."""
    added = np.zeros(problem.n_options + 1, np.int64)
    added[options + 1] = 1
    starts = problem.starts + added.cumsum()
    is_old = np.ones(starts[-1], bool)
    is_old[starts[options + 1] - 1] = False
    entries = np.full(starts[-1], problem.n_items)
    entries[is_old] = problem.entries
    bounds = np.concatenate([problem.low, [low]]), np.concatenate([problem.high, [high]])
    return unchecked_problem(range(problem.n_items + 1), starts, entries, *bounds)
