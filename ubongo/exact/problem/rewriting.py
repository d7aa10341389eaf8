"""A problem, rewritten for a backend that does not take all that it has.

Each step keeps the solutions, one for one. It may drop options, and add some of its own.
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
from .reading import UNBOUNDED

Feature: TypeAlias = Literal["secondary", "bounds", "multiplicities", "colors"]
USUAL_FEATURES: frozenset[Feature] = frozenset(["secondary", "bounds"])
ALL_FEATURES: frozenset[Feature] = frozenset(get_args(Feature))
SWEPT_FEATURES = ALL_FEATURES - {"multiplicities"}


class Unsupported(BackendError):
    """A problem that a backend has declared that it cannot take."""


class Rewritten(NamedTuple):
    problem: ExactCover
    numbers: Ints  # Each option's in the original, or -1 if it was added.

    def restored(self, solutions: Rows) -> list[Rows]:
        """Solutions as those of the original, one to an array."""
        return [row[None, row >= 0] for row in self.numbers[solutions]]


def needs_rewriting(problem: ExactCover, features: Collection[Feature]) -> bool:
    if extensions := extensions_of(problem):
        has_colors = extensions.palette and "colors" not in features
        is_free = extensions.has_free_options and "multiplicities" not in features
        if has_colors or is_free or not np.diff(problem.starts).all():
            return True
    if "bounds" in features:
        return False
    is_secondary = (problem.low == 0) & (problem.high == 1) & ("secondary" in features)
    return not (exactly_once(problem) | is_secondary).all()


def rewritten(problem: ExactCover, features: Collection[Feature], control: Control) -> Rewritten:
    draft = _Draft(problem, "colors" in features, control)
    if "bounds" not in features:
        draft.drop_idle_items()
    if "multiplicities" not in features or "bounds" not in features:
        draft.anchor_free_options()
    if "bounds" not in features and "secondary" not in features:
        draft.add_slack()
    return draft.finished(features)


class _Draft:
    """A problem as lists. An option maps each of its items to a colour, or to 0."""

    def __init__(self, problem: ExactCover, keep_colors: bool, control: Control) -> None:
        self._control = control
        bounds = zip(problem.low.tolist(), problem.high.tolist(), strict=True)
        self._bounds = dict(enumerate(bounds))
        self._next_item = problem.n_items
        allowed = set(allowed_options(problem).tolist())
        colors = iter(problem.colors.tolist())
        self._options: list[dict[int, int]] = []
        self._numbers: list[int] = []
        for number, items in enumerate(watched(problem.numbered_options(), control)):
            option = dict(zip(items, colors, strict=False))
            if option and number in allowed:
                self._options.append(option)
                self._numbers.append(number)
        if not keep_colors:
            self._replace_colors()

    def _add_item(self, low: int, high: int) -> int:
        self._bounds[self._next_item] = low, high
        self._next_item += 1
        return self._next_item - 1

    def _add_option(self, items: Iterable[int]) -> None:
        self._options.append(dict.fromkeys(items, 0))
        self._numbers.append(-1)

    def _replace_colors(self) -> None:
        """Each coloured item gets options that choose one of its colours, or none.

        A choice takes an item from each option of another colour. A colour has one more item, to be
        covered by the other choices or by its options, so it is not chosen unless it is used.
        """
        users: dict[int, dict[int, list[dict[int, int]]]] = {}
        for option in watched(self._options, self._control):
            for item, color in option.items():
                if color:
                    users.setdefault(item, {}).setdefault(color, []).append(option)
        size = sum(len(by) * (len(by) + sum(map(len, by.values()))) for by in users.values())
        limits.at_most(size, 4 * limits.ENTRIES, "entries, in rewriting colours for this backend")
        for item, by_color in users.items():
            choice, items_of = self._add_item(1, 1), {}
            for color, options in by_color.items():
                items_of[color] = [used := self._add_item(1, UNBOUNDED)]
                for option in watched(options, self._control):
                    items_of[color].append(own := self._add_item(0, 1))
                    del option[item]
                    option |= {used: 0, own: 0}
            for chosen in (0, *by_color):
                self._control.check()
                others = (one for color in by_color if color != chosen for one in items_of[color])
                self._add_option([choice, *others, *([item] if chosen else [])])

    def drop_idle_items(self) -> None:
        """Leave out the items whose bounds hold whatever is chosen."""
        held = Counter(item for option in self._options for item in option)
        idle = {i for i, (low, high) in self._bounds.items() if not low and high >= held[i]}
        for item in idle:
            del self._bounds[item]
        for option in watched(self._options, self._control):
            for item in idle.intersection(option):
                del option[item]

    def anchor_free_options(self) -> None:
        """An option with no exactly-once item gets one, and a second option to cover it."""
        for option in watched(list(self._options), self._control):
            if all(self._bounds[item] != (1, 1) for item in option):
                option[own := self._add_item(1, 1)] = 0
                self._add_option([own])

    def add_slack(self) -> None:
        """A secondary item becomes an exactly-once one, with an option that leaves it unused."""
        colored = {item for option in self._options for item, color in option.items() if color}
        for item, bound in self._bounds.items():
            if bound == (0, 1) and item not in colored:
                self._bounds[item] = 1, 1
                self._add_option([item])

    def finished(self, features: Collection[Feature]) -> Rewritten:
        if "bounds" not in features and set(self._bounds.values()) - {(0, 1), (1, 1)}:
            raise Unsupported("it takes no bounds, and this problem needs them")
        place = {item: number for number, item in enumerate(self._bounds)}
        options = self._options
        starts = np.cumsum([0, *map(len, options)])
        entries = np.array([place[item] for option in options for item in option], np.int64)
        colors = np.array([color for option in options for color in option.values()], np.int64)
        low, high = np.array(list(self._bounds.values()), np.int64).reshape(-1, 2).T
        palette = tuple(range(colors.max(initial=0)))
        extensions = Extensions(colors if palette else None, palette, "multiplicities" in features)
        if_any = extensions if palette or extensions.has_free_options else None
        problem = unchecked_problem(range(len(low)), starts, entries, low, high, if_any)
        return Rewritten(problem, np.array(self._numbers, np.int64))
