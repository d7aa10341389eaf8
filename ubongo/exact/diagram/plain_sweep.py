"""The frontier sweep in numpy alone, for where there is no numba. It takes the items as they come.

Each option belongs to its first exactly-once item, and each such item makes a level. An item is *in
play* from the first level that mentions it to the last. Partial solutions that agree on the items
in play are one *state*, which is a column of an array:

                 state 0  1  2
        item 4  [      0  1  0 ]      How often the item is covered...
        item 7  [      1  0  0 ]
        item 9  [      0  0 -2 ]      ...or, if it has a colour, minus that colour's number.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.problem.derived import first_items
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import TARGET_BITS

from .diagram import Level, too_large

States: TypeAlias = NDArray[Any]
Option: TypeAlias = list[tuple[int, int]]  # Its items, each with a colour or 0.

# One level may take so much memory. A move takes about this much besides its state, in the arrays
# that sort and merge it.
_LEVEL_BYTES = 256 * 2**20
_BYTES_OF_A_MOVE = 100


def recorded(problem: ExactCover, control: Control, room: int) -> tuple[list[Level], int]:
    """The sweep's levels and the number of solutions, if there is `room` for so many moves."""
    sweep = _Sweep(problem, control, room)
    levels = []
    n_moves = 0
    for depth in range(len(sweep.groups)):
        levels.append(sweep.step(depth))
        n_moves += len(levels[-1].moves)
        if n_moves > room:
            raise too_large(room)
    return levels, sum(sweep.paths)


class _Sweep:
    def __init__(self, problem: ExactCover, control: Control, room: int) -> None:
        self._control = control
        self._room = room
        self._low = problem.low
        holders = np.bincount(problem.entries, minlength=problem.n_items)
        self._high = np.minimum(problem.high, holders)
        colors = iter(problem.colors.tolist())
        self._options: list[Option] = [
            list(zip(items, colors, strict=False)) for items in problem.numbered_options()
        ]
        self._first_items = first_items(problem)
        self.groups = _grouped(self._first_items)  # The options of each level.
        self._last_level = {
            item: depth
            for depth, group in enumerate(self.groups)
            for option in group
            for item, _ in self._options[option]
        }

        self._in_play: list[int] = []
        largest = int(max(self._high.max(initial=0), problem.colors.max(initial=0)))
        self._states: States = np.zeros((0, 1), np.min_scalar_type(-1 - largest))
        can_be_met = (self._high >= self._low).all()
        self.paths = np.array([int(can_be_met)], object)  # By state: its partial solutions.

    def step(self, depth: int) -> Level:
        """Cover one more item in every state, and return the moves that were made."""
        group = self.groups[depth]
        self._bring_into_play(group)
        tags, states = self._moves(depth)

        # An item that no later level mentions leaves play, and must have had its due by now.
        stays = np.array([self._last_level[item] > depth for item in self._in_play])
        needs = self._low[self._in_play][~stays, None]
        is_met = (abs(states[~stays]) >= needs).all(axis=0)
        order = np.flatnonzero(is_met)[tags[is_met].argsort()]
        tags = tags[order]
        self._in_play = [item for item in self._in_play if self._last_level[item] > depth]
        self._states, targets = _merged(states[stays].take(order, 1))

        arriving = self.paths[tags // (len(group) + 1)]
        self.paths = np.zeros(self._states.shape[1], object)
        np.add.at(self.paths, targets, arriving)
        return Level(group, tags << TARGET_BITS | targets)

    def _bring_into_play(self, group: Ints) -> None:
        mentioned = (item for option in group for item, _ in self._options[option])
        self._in_play = list(dict.fromkeys([*self._in_play, *mentioned]))
        new_rows = len(self._in_play) - len(self._states)
        self._states = np.pad(self._states, [(0, new_rows), (0, 0)])

    def _moves(self, depth: int) -> tuple[Ints, States]:
        """Each way to go on from each state: its tag, as in `Level`, and the state after it."""
        group = self.groups[depth]
        n_ways = len(group) + 1
        rows = {item: row for row, item in enumerate(self._in_play)}
        is_open = self._states[rows[self._first_items[group[0]]]] == 0
        tags = [np.flatnonzero(~is_open) * n_ways]
        results = [self._states.compress(~is_open, 1)]
        sources = np.flatnonzero(is_open)
        open_states = self._states.compress(is_open, 1)
        n_bytes = 0
        for way, option in enumerate(group, 1):
            self._control.check(depth / len(self.groups))
            fitting, after = self._taking(open_states, self._options[option], rows)
            tags.append(sources[fitting] * n_ways + way)
            results.append(after)
            n_bytes += after.nbytes + _BYTES_OF_A_MOVE * len(fitting)
            if n_bytes > _LEVEL_BYTES:
                raise too_large(self._room)
        return np.concatenate(tags), np.hstack(results)

    def _taking(self, states: States, option: Option, rows: dict[int, int]) -> tuple[Ints, States]:
        """Which of the states allow an option, and what those become when it is taken."""
        fits = np.ones(states.shape[1], bool)
        for item, color in option:
            covered = states[rows[item]]
            if color:
                fits &= (covered == 0) | (covered == -color)
            else:
                fits &= (covered >= 0) & (covered < self._high.item(item))
        after = states.compress(fits, 1)
        for item, color in option:
            if color:
                after[rows[item]] = -color
            else:
                after[rows[item]] += 1
        return np.flatnonzero(fits), after


def _grouped(keys: Ints) -> list[Ints]:
    """The positions that have each key, in the order of the keys."""
    if not len(keys):
        return []
    order = keys.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def _merged(states: States) -> tuple[States, Ints]:
    """The different states, and each given state's number among those."""
    keys = np.pad(states, [(0, 1), (0, 0)]).T.copy()  # One more row, since there may be none.
    as_bytes = keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel()
    _, firsts, targets = np.unique(as_bytes, return_index=True, return_inverse=True)
    return states.take(firsts, 1), targets.astype(np.int64)
