"""Counts by covering the items in order, for all partial solutions at once.

Each group of options in a `Schedule` makes a level. An item is *in play* from the first level that
mentions it to the last. Partial solutions that agree on the items in play are one *state*. A state
is a column of words, as `fields.py` describes, and has a number of paths:

                 state 0       1       2
        word 0  [ 0b00101 0b00110 0b01001 ]
        paths   [       1       4       2 ]

A *move* leads from a state to one of the next level. It either takes one of the level's options, or
passes the level's item because that is covered already.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ubongo.base.arrays import Flags, Ints, Rows
from ubongo.base.control import Control, watched
from ubongo.exact.orders.schedule import Schedule
from ubongo.exact.problem.exact_cover import ExactCover

from .fields import Fields

Option: TypeAlias = list[tuple[int, int]]  # Its items, each with a colour or 0.

# One level may take so much memory. A move takes about this much besides its state, in the arrays
# that sort and merge it. That also keeps each call of numpy short enough for a time limit.
_LEVEL_BYTES = 256 * 2**20
_BYTES_OF_A_MOVE = 100

# These convert numpy's steps to work, so that a unit takes as long as in the kernels.
_WORK_OF_A_LEVEL = 5_000
_WORK_OF_AN_OPTION = 1_500
_WORK_OF_A_MOVE = 6
_TESTS_PER_WORK = 6
_WORK_OF_A_LARGE_SUM = 6


class TooWide(Exception):
    """A level has more moves than there is memory for."""


class Moves(NamedTuple):
    """The moves of one level. States are numbered within their level."""

    sources: Ints
    ways: Ints  # 0 passes the item, and k takes the level's option k - 1.
    targets: Ints


class PlainSweep:
    """The sweep of a problem, whose schedule has no forbidden option."""

    def __init__(self, problem: ExactCover, schedule: Schedule, control: Control) -> None:
        self._control = control
        self._fields = fields = Fields(problem)
        colors = iter(problem.colors.tolist())
        self._options: list[Option] = []
        for items in watched(problem.numbered_options(), control):
            entries = zip(items, colors, strict=False)
            self._options.append([entry for entry in entries if not fields.is_idle[entry[0]]])
        self._items, starts, options = schedule.without_empty_groups()
        self.groups = [options[start:end] for start, end in pairwise(starts.tolist())]
        last_levels = {
            item: depth
            for depth, group in enumerate(watched(self.groups, control))
            for option in group.tolist()
            for item, _ in self._options[option]
        }
        self._leaving = defaultdict(list)  # By level: the items that no later level mentions.
        for item, depth in last_levels.items():
            self._leaving[depth].append(item)

        can_be_met = all(item in last_levels for item in np.flatnonzero(problem.low).tolist())
        self._states: Rows = np.zeros((1, int(can_be_met)), np.int64)
        self._paths: NDArray[Any] = np.ones(int(can_be_met), np.int64)
        self.depth = 0
        self.work = 0

    @property
    def is_done(self) -> bool:
        return self.depth == len(self.groups) or not len(self._paths)

    @property
    def n_states(self) -> int:
        return len(self._paths)

    @property
    def n_paths(self) -> int:
        """The number of partial solutions. Once the sweep is done, that is the count."""
        return int(self._paths.sum())

    def step(self) -> Moves:
        """Cover one more item in every state, and return the moves that were made."""
        group = self.groups[self.depth].tolist()
        for option in group:
            for item, _ in self._options[option]:
                self._fields.add(item)
        new_words = self._fields.n_words - len(self._states)
        if new_words:
            self._states = np.pad(self._states, [(0, new_words), (0, 0)])

        sources, ways, states = self._moves(group)
        is_met = self._leave_play(states)
        sources = sources[is_met]
        self._states, targets = self._merged(states.compress(is_met, 1))

        # No level has more paths than the last one's, times its ways.
        if self._paths.dtype != object and self.n_paths * (len(group) + 1) >= 2**63:
            self._paths = self._paths.astype(object)
        arriving = self._paths[sources]
        self._paths = np.zeros(self._states.shape[1], arriving.dtype)
        np.add.at(self._paths, targets, arriving)

        of_a_sum = _WORK_OF_A_LARGE_SUM if arriving.dtype == object else 0
        self.work += _WORK_OF_A_LEVEL + len(ways) * (_WORK_OF_A_MOVE * len(states) + of_a_sum)
        self.depth += 1
        return Moves(sources, ways[is_met], targets)

    def _moves(self, group: list[int]) -> tuple[Ints, Ints, Rows]:
        """Return each move's old state, its way, and the words of its new state."""
        field = self._fields.of_item[self._items.item(self.depth)]
        is_open = self._states[field.word] & field.mask == 0
        sources = [np.flatnonzero(~is_open)]
        results = [self._states.compress(~is_open, 1)]
        open_numbers = np.flatnonzero(is_open)
        open_states = self._states.compress(is_open, 1)
        room = _LEVEL_BYTES // (_BYTES_OF_A_MOVE + 8 * len(self._states)) - len(sources[0])
        for option in group:
            self._control.check()
            fitting, after = self._taking(self._options[option], open_states)
            sources.append(open_numbers[fitting])
            results.append(after)
            self.work += _WORK_OF_AN_OPTION + open_states.size // _TESTS_PER_WORK
            room -= len(fitting)
            if room < 0:
                raise TooWide
        ways = np.repeat(np.arange(len(sources)), [len(numbers) for numbers in sources])
        return np.concatenate(sources), ways, np.hstack(results)

    def _taking(self, option: Option, states: Rows) -> tuple[Ints, Rows]:
        """Return which of the states allow an option, and what those become when it is taken."""
        fields = self._fields
        # By word: the bits that must be clear, those to set, and what to add to the counters.
        must_be_clear = defaultdict[int, int](int)
        to_set = defaultdict[int, int](int)
        to_add = defaultdict[int, int](int)
        tests = []
        for item, color in option:
            field = fields.of_item[item]
            if color:
                value = states[field.word] & field.mask
                tests.append((value == 0) | (value == color << field.shift))
                to_set[field.word] |= color << field.shift
            elif fields.has_colors[item] or fields.high[item] == 1:
                must_be_clear[field.word] |= field.mask
                to_set[field.word] |= field.mask
            else:
                tests.append(states[field.word] & field.mask < fields.high[item] << field.shift)
                to_add[field.word] += 1 << field.shift
        tests += [states[word] & bits == 0 for word, bits in must_be_clear.items()]
        fits = tests.pop()
        for test in tests:
            fits &= test
        fitting = np.flatnonzero(fits)
        after = states.take(fitting, 1)
        for word, bits in to_set.items():
            after[word] |= bits
        for word, amount in to_add.items():
            after[word] += amount
        return fitting, after

    def _leave_play(self, states: Rows) -> Flags:
        """Clear the fields of items that leave play. Return which states covered them enough."""
        is_met = np.ones(states.shape[1], bool)
        for item in self._leaving.pop(self.depth, ()):
            self._control.check()
            field = self._fields.remove(item)
            if self._fields.low[item]:
                times = (states[field.word] & field.mask) >> field.shift
                is_met &= times >= self._fields.low[item]
            states[field.word] &= ~field.mask
        return is_met

    def _merged(self, states: Rows) -> tuple[Rows, Ints]:
        """Return the different states, and each given state's number among those.

        States are numbered by their first word, and each further word refines that numbering.
        """
        numbers, count = _numbered(states[0])
        for words in states[1:]:
            self._control.check()
            of_the_word, n_values = _numbered(words)
            self._control.check()
            numbers, count = _numbered(numbers * n_values + of_the_word)
        different = np.empty((len(states), count), np.int64)
        different[:, numbers] = states
        return different, numbers


def _numbered(values: Ints) -> tuple[Ints, int]:
    """Return each value's number among the different values, and how many of those there are."""
    different, numbers = np.unique(values, return_inverse=True)
    return numbers.astype(np.int64, copy=False), len(different)
