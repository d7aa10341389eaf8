"""One trial: the steps that make an order, an item at a time. `order.py` explains the terms.

    items     placed, in order | in play: some of their options are in groups | not yet in play
    options   in the group of a placed item             | in no group yet

To place an item is to put it next in the order, and to make a group of its options that are in none
yet. That brings those options' other items into play. A trial keeps the beginning of a given
sequence, or all of one that is only to be measured. After that the choice is greedy: next comes the
item in play with the least share of its options left. That fills in corners, and follows the short
side of a board, a corridor or a ring.

Greed alone may run along one wall. So in some trials an item gains by waiting, or is pulled down a
slope: its place in the best order, averaged with its neighbours' until the front is straight.

Items that only one group has touched are its *own*. However many they are, they can be in no more
states than the group has ways. The entropy that they seem to have beyond that is a *surplus*, and
is not counted.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.exact.problem.exact_cover import ExactCover

from .item_index import ItemIndex
from .schedule import Schedule

if TYPE_CHECKING:  # That module imports numba.
    from ubongo.exact.jit.compiler import FloatsOut, IntsOut

# These are the roles of an item.
LOCAL = 0  # It is covered exactly once, by options that lie close together, as a cell is.
GLOBAL = 1  # It is covered exactly once, by options from all over the problem, as a tile is.
FOLLOWED = 2  # It has other bounds, and so no place, but the order follows its options.
IGNORED = 3  # It has no place either, and its options are from all over the problem.
_PLACED = 4  # A trial gives this role to each item that it has put in the order.

_NO_ITEM = -1

# These are the places in `Trial.registers`.
N_PLACED = 0  # The length of the order so far. Zero starts a new trial.
_N_IN_PLAY = 1  # How much of `Trial.in_play` is filled.
_CURSOR = 2  # Where `_first_unplaced` has got to.
REACH = 3  # The most places for which a local item has been in play.
STEPS = 4  # The effort so far.
_N_REGISTERS = 5

# These are the places in `Trial.figures`. The caller sets the last three.
_ENTROPY = 0  # That of all the items in play now, in bits, less the surpluses.
SPREAD = 1  # That of the order so far.
WAITING_GAIN = 2  # What an item gains for each place that it has been in play.
SLOPE_GAIN = 3  # What an item gains for each place that it lies further down the slope.
TO_BEAT = 4  # The trial is given up when its spread reaches this.
_N_FIGURES = 5

# The kernel returns after so many steps, so that a time limit or Ctrl-C is noticed.
_STEPS_IN_A_CALL = 2_000_000

# These are the steps that are charged.
_STEPS_PER_CANDIDATE = 3  # For each item that a greedy choice compares.
_STEPS_PER_ENTRY = 2  # For each entry of an option that is put in a group.
_STEPS_PER_PLACE = 60  # For each item that is placed.

# Only so many items compete, the last to come into play, so that a hub cannot make a trial slow.
_MOST_CANDIDATES = 128

# Three things break ties between items with the same share left, each much weaker than the last:
# having fewer options, bringing fewer items into play, and luck.
_TIE_BY_OPTIONS = 1e-4
_TIE_BY_NEWCOMERS = 1e-6
_TIE_BY_LUCK = 1e-16
_TIE_SAMPLE = 8  # Newcomers are counted in only so many of an item's options, to save time.

_LUCK_MASK = 2**31 - 1  # The product of two such numbers fits a word.


class Trial(NamedTuple):
    """One order in the making. The same arrays serve every trial."""

    schedule: Schedule
    roles: IntsOut  # By item.
    slope: FloatsOut  # By item: its height, in places.
    share_left: FloatsOut  # By item: the share of its options, by chance, that are in no group yet.
    since: IntsOut  # By item: the place, from 1, that brought it into play; or 0.
    in_play: IntsOut  # The items that are, and perhaps some that can no longer be chosen.
    is_own: IntsOut  # By item: whether only the group that brought it into play has touched it.
    next_holder: IntsOut  # By item in play: in `holders`, its options before here are in groups.
    is_grouped: IntsOut  # By option.
    surplus: FloatsOut  # By place. A negative one counts as none.
    registers: IntsOut
    figures: FloatsOut


def new_trial(problem: ExactCover, length: int) -> Trial:
    """The arrays for trials that put `length` of the problem's items in order."""
    schedule = Schedule(
        items=np.zeros(length, np.int64),
        starts=np.zeros(length + 1, np.int64),
        options=np.zeros(problem.n_options, np.int64),
    )
    return Trial(
        schedule=schedule,
        roles=np.zeros(problem.n_items, np.int64),
        slope=np.zeros(problem.n_items),
        share_left=np.zeros(problem.n_items),
        since=np.zeros(problem.n_items, np.int64),
        in_play=np.zeros(problem.n_items, np.int64),
        is_own=np.zeros(problem.n_items, np.int64),
        next_holder=np.zeros(problem.n_items, np.int64),
        is_grouped=np.zeros(problem.n_options, np.int64),
        surplus=np.zeros(length),
        registers=np.zeros(_N_REGISTERS, np.int64),
        figures=np.zeros(_N_FIGURES),
    )


def arrange(
    starts: Ints,
    entries: Ints,
    by_item: ItemIndex,
    roles: Ints,
    sequence: Ints,
    n_kept: int,
    seed: int,
    trial: Trial,
) -> bool:
    """Go on with one trial, until it is whole or beaten. Return whether there is more to do.

    The `sequence` has each exactly-once item at least once. The order begins with `n_kept` of them,
    and takes the next whenever nothing in play can be chosen. The `seed` breaks ties.
    """
    registers = trial.registers
    figures = trial.figures
    if not registers[N_PLACED]:
        registers[_N_IN_PLAY] = 0
        registers[_CURSOR] = 0
        registers[REACH] = 0
        registers[STEPS] = 0
        figures[_ENTROPY] = 0.0
        figures[SPREAD] = 0.0
        for item in range(len(roles)):
            trial.roles[item] = roles[item]
            trial.since[item] = 0
        for option in range(len(trial.is_grouped)):
            trial.is_grouped[option] = 0

    length = len(trial.schedule.items)
    stop = registers[STEPS] + _STEPS_IN_A_CALL
    while registers[N_PLACED] < length and figures[SPREAD] < figures[TO_BEAT]:
        if registers[STEPS] >= stop:
            return True
        item = _NO_ITEM
        if registers[N_PLACED] >= n_kept:
            item = _greedy_choice(starts, entries, by_item, seed, trial)
        if item == _NO_ITEM:
            item = _first_unplaced(trial, sequence)
        _place(starts, entries, by_item, trial, item)
    return False


def _greedy_choice(starts: Ints, entries: Ints, by_item: ItemIndex, seed: int, trial: Trial) -> int:
    """The local item in play with the least share of its options left, or `_NO_ITEM` if none is.

    A followed item competes too. If it wins, it stands for a local item of its next option.
    On the way, the items that can no longer be chosen are dropped from `in_play`.
    """
    waiting_gain = trial.figures[WAITING_GAIN]
    slope_gain = trial.figures[SLOPE_GAIN]
    best = _NO_ITEM
    least_key = math.inf  # The item with the least key wins.
    first = max(trial.registers[_N_IN_PLAY] - _MOST_CANDIDATES, 0)
    n_still_in_play = first
    for k in range(first, trial.registers[_N_IN_PLAY]):
        item = trial.in_play[k]
        role = trial.roles[item]
        if role == LOCAL or (role == FOLLOWED and _has_options_left(by_item, trial, item)):
            trial.in_play[n_still_in_play] = item
            n_still_in_play += 1
            n_holders = by_item.firsts[item + 1] - by_item.firsts[item]
            key = trial.share_left[item] * (1 + _TIE_BY_OPTIONS * n_holders)
            key += waiting_gain * trial.since[item] + slope_gain * trial.slope[item]
            if key < least_key:  # The rest only adds to the key, and is slow to work out.
                key += _TIE_BY_NEWCOMERS * _newcomers(starts, entries, by_item, trial, item)
                key += _TIE_BY_LUCK * _luck(seed, item)
                if key < least_key:
                    best = item
                    least_key = key
    trial.registers[_N_IN_PLAY] = n_still_in_play
    trial.registers[STEPS] += _STEPS_PER_CANDIDATE * (n_still_in_play - first)
    if best == _NO_ITEM or trial.roles[best] == LOCAL:
        return best

    option = by_item.holders[trial.next_holder[best]]
    for at in range(starts[option], starts[option + 1]):
        if trial.roles[entries[at]] == LOCAL:
            return int(entries[at])
    return _NO_ITEM


def _has_options_left(by_item: ItemIndex, trial: Trial, item: int) -> bool:
    """Whether any option of an item is in no group. This moves its `next_holder` to the first."""
    end = by_item.firsts[item + 1]
    k = trial.next_holder[item]
    while k < end and trial.is_grouped[by_item.holders[k]]:
        k += 1
    trial.next_holder[item] = k
    return bool(k < end)


def _luck(seed: int, item: int) -> int:
    """A number up to `_LUCK_MASK` that seems random."""
    luck = (seed * 0x3C6EF35F + item * 0x61C88647) & _LUCK_MASK
    luck = ((luck ^ (luck >> 15)) * 0x2C1B3C6D) & _LUCK_MASK
    return ((luck ^ (luck >> 12)) * 0x297A2D39) & _LUCK_MASK


def _newcomers(starts: Ints, entries: Ints, by_item: ItemIndex, trial: Trial, item: int) -> int:
    """How often an item's first few options would bring another item into play."""
    first = by_item.firsts[item]
    end = min(by_item.firsts[item + 1], first + _TIE_SAMPLE)
    count = 0
    for k in range(first, end):
        option = by_item.holders[k]
        for at in range(starts[option], starts[option + 1]):
            count += trial.since[entries[at]] == 0
            trial.registers[STEPS] += 1
    return count


def _first_unplaced(trial: Trial, sequence: Ints) -> int:
    """The first item of the sequence that has no place yet."""
    cursor = trial.registers[_CURSOR]
    while trial.roles[sequence[cursor]] == _PLACED:
        cursor += 1
    trial.registers[_CURSOR] = cursor
    return int(sequence[cursor])


def _place(starts: Ints, entries: Ints, by_item: ItemIndex, trial: Trial, chosen: int) -> None:
    """Put an item next in the order, with its options that are in no group yet."""
    registers = trial.registers
    schedule = trial.schedule
    place = registers[N_PLACED]
    entropy = trial.figures[_ENTROPY]
    first_newcomer = registers[_N_IN_PLAY]
    may_be_covered = trial.since[chosen] > 0
    if trial.roles[chosen] == LOCAL and may_be_covered:
        registers[REACH] = max(registers[REACH], place + 1 - trial.since[chosen])
    group_end = schedule.starts[place]
    schedule.items[place] = chosen
    trial.roles[chosen] = _PLACED

    for k in range(by_item.firsts[chosen], by_item.firsts[chosen + 1]):
        option = by_item.holders[k]
        if trial.is_grouped[option]:
            continue
        trial.is_grouped[option] = 1
        schedule.options[group_end] = option
        group_end += 1
        for at in range(starts[option], starts[option + 1]):
            item = entries[at]
            if not trial.since[item]:
                trial.since[item] = place + 1
                trial.share_left[item] = 1.0
                trial.in_play[registers[_N_IN_PLAY]] = item
                registers[_N_IN_PLAY] += 1
                trial.is_own[item] = 1
                trial.next_holder[item] = by_item.firsts[item]
            elif trial.is_own[item] and trial.since[item] <= place:
                entropy += _disown(by_item, trial, item)
            share = by_item.chances[option] / by_item.totals[item]
            left = trial.share_left[item] - share
            trial.share_left[item] = left
            # This is the change in 4p(1 - p), as p falls from `left + share` to `left`.
            entropy += by_item.most_entropy[item] * 4 * share * (2 * left + share - 1)
        registers[STEPS] += _STEPS_PER_ENTRY * (starts[option + 1] - starts[option])

    n_ways = group_end - schedule.starts[place] + may_be_covered
    surplus = -math.log2(max(n_ways, 1))
    for k in range(first_newcomer, registers[_N_IN_PLAY]):
        surplus += _entropy_of(by_item, trial, trial.in_play[k])
    trial.surplus[place] = surplus
    entropy -= max(surplus, 0.0)

    registers[N_PLACED] = place + 1
    schedule.starts[place + 1] = group_end
    # This is log2(2 ** spread + 2 ** entropy), in a form that cannot overflow.
    spread = trial.figures[SPREAD]
    trial.figures[SPREAD] = max(entropy, spread) + math.log2(1 + 2.0 ** -abs(entropy - spread))
    trial.figures[_ENTROPY] = entropy
    registers[STEPS] += _STEPS_PER_PLACE


def _disown(by_item: ItemIndex, trial: Trial, item: int) -> float:
    """Take an item from the group whose own it was. Return the surplus that goes with it."""
    place = trial.since[item] - 1
    before = trial.surplus[place]
    after = before - _entropy_of(by_item, trial, item)
    trial.surplus[place] = after
    trial.is_own[item] = 0
    return float(max(before, 0.0) - max(after, 0.0))


def _entropy_of(by_item: ItemIndex, trial: Trial, item: int) -> float:
    """The entropy of one item in play, in bits."""
    left = trial.share_left[item]
    return float(by_item.most_entropy[item] * 4 * left * (1 - left))


def smooth(
    starts: Ints, entries: Ints, by_item: ItemIndex, roles: Ints, slope: FloatsOut, sums: FloatsOut
) -> None:
    """Move each item's height on the slope to the mean height of its options.

    An option's height is the mean of its local items'. `sums` is scratch space, by item.
    """
    for item in range(len(sums)):
        sums[item] = 0.0
    for option in range(len(starts) - 1):
        local_heights = 0.0
        n_local = 0
        for at in range(starts[option], starts[option + 1]):
            item = entries[at]
            if roles[item] == LOCAL:
                local_heights += slope[item]
                n_local += 1
        weighted_height = local_heights * (by_item.chances[option] / max(n_local, 1))
        for at in range(starts[option], starts[option + 1]):
            sums[entries[at]] += weighted_height
    for item in range(len(sums)):
        if by_item.totals[item] > 0:
            slope[item] = sums[item] / by_item.totals[item]
