"""Rewriting a problem for a backend that lacks some feature which the problem uses.

Each step keeps the solutions, one for one. It may drop options, and add some of its own.

| Feature | A backend with it takes |
|---|---|
| secondary | items that are covered at most once |
| bounds | items with any bounds, if every option also holds an exactly-once item |
| multiplicities | with bounds, also free options, which hold no exactly-once item |
| colors | secondary items that options give colours to |
"""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from ubongo.base import limits
from ubongo.base.arrays import Ints, Rows
from ubongo.base.control import Control, watched
from ubongo.base.errors import BackendError

from .derived import allowed_options
from .exact_cover import ExactCover, Extensions, exactly_once, extensions_of, unchecked_problem
from .parts import AT_MOST_ONCE, EXACTLY_ONCE, Bound, items_from
from .reading import UNBOUNDED

Feature: TypeAlias = Literal["secondary", "bounds", "multiplicities", "colors"]
USUAL_FEATURES: frozenset[Feature] = frozenset(["secondary", "bounds"])
ALL_FEATURES: frozenset[Feature] = frozenset(get_args(Feature))
SWEPT_FEATURES = ALL_FEATURES - {"multiplicities"}  # These are what the frontier sweep takes.

_Option: TypeAlias = dict[int, int]  # It maps each of its items to a colour, or to `_NO_COLOR`.
_NO_COLOR = 0
_ADDED = -1  # This stands for the original number of an option that rewriting added.


class Unsupported(BackendError):
    """A problem that a backend has declared that it cannot take."""


class Rewritten(NamedTuple):
    """A rewritten problem, with each option's number in the original, or -1 if it was added."""

    problem: ExactCover
    numbers: Ints

    def restored(self, solutions: Rows) -> list[Rows]:
        """Return solutions as those of the original. Sizes may differ, so each is its own array."""
        return [row[np.newaxis, row != _ADDED] for row in self.numbers[solutions]]


def needs_rewriting(problem: ExactCover, features: Collection[Feature]) -> bool:
    """Whether a backend with these features cannot take the problem as it is."""
    if extensions := extensions_of(problem):
        if extensions.palette and "colors" not in features:
            return True
        if extensions.has_free_options and "multiplicities" not in features:
            return True
        if not np.diff(problem.starts).all():  # No backend is given an empty option.
            return True
    if "bounds" in features:
        return False
    is_taken = exactly_once(problem)
    if "secondary" in features:
        is_taken |= (problem.low == 0) & (problem.high == 1)
    return not is_taken.all()


def rewritten(problem: ExactCover, features: Collection[Feature], control: Control) -> Rewritten:
    """Return the problem with only these features. If it needs bounds, raise `Unsupported`."""
    draft = _Draft(problem, control)
    if "colors" not in features:
        draft.replace_colors()
    if "bounds" not in features:
        draft.drop_idle_items()
    if "multiplicities" not in features or "bounds" not in features:
        draft.anchor_free_options()
    if "bounds" not in features and "secondary" not in features:
        draft.add_slack()
    return draft.finished(features)


class _Draft:
    """A problem as lists and dicts, which the steps change. It has no unusable or empty option."""

    def __init__(self, problem: ExactCover, control: Control) -> None:
        self._control = control
        bounds = zip(problem.low.tolist(), problem.high.tolist(), strict=True)
        self._bounds: dict[int, Bound] = dict(enumerate(bounds))
        self._next_item = problem.n_items
        self._options: list[_Option] = []
        self._original_numbers: list[int] = []
        allowed = set(allowed_options(problem).tolist())
        colors = iter(problem.colors.tolist())  # Each option takes its own from the front.
        for number, items in enumerate(watched(problem.numbered_options(), control)):
            option = dict(zip(items, colors, strict=False))
            if option and number in allowed:
                self._options.append(option)
                self._original_numbers.append(number)

    def _add_item(self, bound: Bound) -> int:
        item = self._next_item
        self._next_item += 1
        self._bounds[item] = bound
        return item

    def _add_option(self, items: Iterable[int]) -> None:
        self._options.append(dict.fromkeys(items, _NO_COLOR))
        self._original_numbers.append(_ADDED)

    def replace_colors(self) -> None:
        """Do away with colours, by giving each coloured item options that choose its colour."""
        users: dict[int, dict[int, list[_Option]]] = {}  # These are options, by item and colour.
        for option in watched(self._options, self._control):
            for item, color in option.items():
                if color != _NO_COLOR:
                    users.setdefault(item, {}).setdefault(color, []).append(option)
        n_new_entries = 0
        for users_by_color in users.values():
            n_colors = len(users_by_color)
            n_users = sum(map(len, users_by_color.values()))
            n_new_entries += n_colors * (n_colors + n_users)
        what = "entries, in rewriting colours for this backend"
        limits.at_most(n_new_entries, 4 * limits.ENTRIES, what)
        for item, users_by_color in users.items():
            self._replace_colors_of(item, users_by_color)

    def _replace_colors_of(self, item: int, users_by_color: dict[int, list[_Option]]) -> None:
        """Add an option that chooses each of an item's colours, and one that chooses none.

        Exactly one of these choices is made, since they share a new item. In place of the coloured
        item, each of its users gets a `permit` of its own. A choice takes the permits of all other
        colours, which bars their users. Choosing a colour also takes the item itself, which bars
        the options that hold it with no colour.

        Each colour has a `witness` too, which must be covered: by a user, or by another choice. So
        a colour is never chosen unless it is used, and no solution is found twice.
        """
        choice = self._add_item(EXACTLY_ONCE)
        items_by_color = {}
        for color, options in users_by_color.items():
            witness = self._add_item((1, UNBOUNDED))
            items_by_color[color] = [witness]
            for option in watched(options, self._control):
                permit = self._add_item(AT_MOST_ONCE)
                items_by_color[color].append(permit)
                del option[item]
                option[witness] = _NO_COLOR
                option[permit] = _NO_COLOR
        for chosen in (_NO_COLOR, *users_by_color):
            self._control.check()
            taken = [choice]
            for color, items in items_by_color.items():
                if color != chosen:
                    taken += items
            if chosen != _NO_COLOR:
                taken.append(item)
            self._add_option(taken)

    def drop_idle_items(self) -> None:
        """Leave out the items whose bounds hold whatever is chosen."""
        uses = Counter(item for option in self._options for item in option)
        idle = {
            item for item, (low, high) in self._bounds.items() if low == 0 and high >= uses[item]
        }
        for item in idle:
            del self._bounds[item]
        for option in watched(self._options, self._control):
            for item in idle.intersection(option):
                del option[item]

    def anchor_free_options(self) -> None:
        """Give each free option a new exactly-once item, and add an option that holds only that."""
        for option in watched(list(self._options), self._control):
            if all(self._bounds[item] != EXACTLY_ONCE for item in option):
                anchor = self._add_item(EXACTLY_ONCE)
                option[anchor] = _NO_COLOR
                self._add_option([anchor])

    def add_slack(self) -> None:
        """Make each uncoloured secondary item exactly-once, with an option that holds only it."""
        colored = set()
        for option in self._options:
            colored.update([item for item, color in option.items() if color != _NO_COLOR])
        for item, bound in self._bounds.items():
            if bound == AT_MOST_ONCE and item not in colored:
                self._bounds[item] = EXACTLY_ONCE
                self._add_option([item])

    def finished(self, features: Collection[Feature]) -> Rewritten:
        """Return the draft as a problem, with its items numbered afresh."""
        needs_bounds = not set(self._bounds.values()) <= {AT_MOST_ONCE, EXACTLY_ONCE}
        if needs_bounds and "bounds" not in features:
            raise Unsupported("it takes no bounds, and this problem needs them")
        options = self._options
        numbers = {item: number for number, item in enumerate(self._bounds)}
        starts = np.cumsum([0, *map(len, options)])
        entries = np.array([numbers[item] for option in options for item in option], np.int64)
        colors = np.array([color for option in options for color in option.values()], np.int64)
        _, low, high = items_from(self._bounds)

        palette = tuple(range(colors.max(initial=0)))
        may_have_free_options = "multiplicities" in features
        extensions = None
        if palette or may_have_free_options:
            extensions = Extensions(colors if palette else None, palette, may_have_free_options)
        problem = unchecked_problem(range(len(low)), starts, entries, low, high, extensions)
        return Rewritten(problem, np.array(self._original_numbers, np.int64))
