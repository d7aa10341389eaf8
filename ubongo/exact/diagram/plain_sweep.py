"""The sweep's moves where there is no numba: on whole arrays, with the items in their given order.

A column of `states` has a row for each item in play: how often it is covered, or less its colour.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import TARGET_BITS
from ubongo.solving.subjects import first_items

from .diagram import Level, too_large

_LEVEL_BYTES, _BYTES_OF_A_MOVE = 256 * 2**20, 100  # The second is besides its state.


def recorded(problem: ExactCover, control: Control, room: int) -> tuple[list[Level], int]:
    """The levels, and the number of solutions."""
    high = np.minimum(problem.high, np.bincount(problem.entries, minlength=problem.n_items))
    colors, firsts = iter(problem.colors.tolist()), first_items(problem)
    options = [list(zip(items, colors, strict=False)) for items in problem.numbered_options()]
    order = firsts.argsort(kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(firsts[order])) + 1) if options else []
    last = {item: k for k, group in enumerate(groups) for one in group for item, _ in options[one]}
    kind = np.min_scalar_type(-1 - int(max(high.max(initial=0), problem.colors.max(initial=0))))
    states, paths = np.zeros((0, 1), kind), np.ones(1, object) * bool((high >= problem.low).all())
    in_play, levels, left = list[int](), list[Level](), room
    for depth, group in enumerate(groups):
        ways = [options[one] for one in group]
        in_play = list(dict.fromkeys([*in_play, *(item for way in ways for item, _ in way)]))
        states = np.pad(states, [(0, len(in_play) - len(states)), (0, 0)])
        rows = {item: row for row, item in enumerate(in_play)}
        is_open = states[rows[firsts[group[0]]]] == 0
        sources, free, size = np.flatnonzero(is_open), states.compress(is_open, 1), 0
        tags, afters = [np.flatnonzero(~is_open) * (len(ways) + 1)], [states.compress(~is_open, 1)]
        for number, way in enumerate(ways, 1):
            control.check(depth / len(groups))
            fitting, after = _taking(free, [(rows[i], high.item(i), color) for i, color in way])
            tags.append(sources[fitting] * (len(ways) + 1) + number)
            afters.append(after)
            if (size := size + after.nbytes + _BYTES_OF_A_MOVE * len(fitting)) > _LEVEL_BYTES:
                raise too_large(room)
        tag, states = np.concatenate(tags), np.hstack(afters)
        stays = np.array([last[item] > depth for item in in_play])
        is_met = (abs(states[~stays]) >= problem.low[in_play][~stays, None]).all(axis=0)
        order = np.flatnonzero(is_met)[tag[is_met].argsort()]
        tag, (states, targets) = tag[order], _merged(states[stays].take(order, 1))
        before, paths = paths[tag // (len(ways) + 1)], np.zeros(states.shape[1], object)
        np.add.at(paths, targets, before)
        levels.append(Level(group, tag << TARGET_BITS | targets))
        in_play = [item for item in in_play if last[item] > depth]
        if (left := left - len(tag)) < 0:
            raise too_large(room)
    return levels, sum(paths)


def _taking(states: NDArray[Any], option: list[tuple[int, int, int]]) -> tuple[Ints, NDArray[Any]]:
    """The states that allow an option, as rows with their bounds and colours; and their next."""
    fits = np.ones(states.shape[1], bool)
    for row, high, color in option:
        now = states[row]
        fits &= (now == 0) | (now == -color) if color else (now >= 0) & (now < high)
    after = states.compress(fits, 1)
    for row, _, color in option:
        after[row] = -color or after[row] + 1
    return np.flatnonzero(fits), after


def _merged(states: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The different states, and each one's number among those."""
    keys = np.pad(states, [(0, 1), (0, 0)]).T.copy()  # One more row, since there may be none.
    texts = keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel()
    _, firsts, targets = np.unique(texts, return_index=True, return_inverse=True)
    return states.take(firsts, 1), targets.astype(np.int64)
