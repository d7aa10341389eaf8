"""One trial: the kernel that makes an order, an item at a time. `order.py` explains the terms.

    items     placed, in order | in play: some of their options are in groups | not yet in play
    options   in the group of a placed item             | in no group yet

To place an item is to put it next in the order, and to make a group of its options that are in none
yet. That brings those options' other items into play. The choice is greedy: next comes the item in
play with the least share of its options left. That fills in corners, and follows the short side of
a board, a corridor or a ring.

Greed alone may run along one wall. So in some trials an item gains by waiting, or is pulled down a
slope: its place in the best order, averaged with its neighbours' until the front is straight.

A trial's number is its seed. The first two take the items as given, forwards and backwards. Each
further one has other luck, and starts elsewhere or keeps the beginning of the best order so far.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.exact.jit.bits import ix, mixed, shifted
from ubongo.exact.jit.compiler import FloatsOut, IntsOut, Kernel, inlined
from ubongo.exact.problem.exact_cover import ExactCover

from .item_index import ItemIndex
from .schedule import Schedule

# These are the roles of an item. `_first_unplaced` relies on the numbers of the first two.
LOCAL = 0  # It is covered exactly once, by options that lie close together, as a cell is.
GLOBAL = 1  # It is covered exactly once, by options from all over the problem, as a tile is.
OTHER = 2  # It has other bounds, so it has no place in the order.
COLORED = 3  # It has no place either, but the order follows its options.
_PLACED = 4  # A trial gives this role to each item that it has put in the order.

_NO_ITEM = -1

# These are the seeds of the first trials.
GIVEN = 0
_REVERSED = 1
FIRST_GREEDY = 2
_FIRST_RANDOM_START = FIRST_GREEDY + 2

# These are the places in `Trial.registers`.
N_PLACED = 0  # The length of the order so far. Zero starts a new trial.
_N_IN_PLAY = 1  # How much of `Trial.in_play` is filled.
_CURSOR = 2  # Where `_first_unplaced` has got to.
REACH = 3  # The most places for which a local item has been in play.
STEPS = 4  # The effort so far.
_N_REGISTERS = 5

# These are the places in `Trial.figures`. The caller sets the last three.
_ENTROPY = 0  # That of all the items in play now, in bits.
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
_STEPS_PER_PLACE = 20  # For each item that is placed.

# Three things break ties between items with the same share left, each much weaker than the last:
# having fewer options, bringing fewer items into play, and luck.
_TIE_BY_OPTIONS = 1e-4
_TIE_BY_NEWCOMERS = 1e-6
_TIE_BY_LUCK = 1e-12
_LUCK_BITS = 19  # With so few, luck never outweighs one newcomer.
_TIE_SAMPLE = 8  # Newcomers are counted in only so many of an item's options, to save time.

_ROUNDING_ERROR = 1e-9  # A smaller share of options is none.

# Later trials start at the best of up to so many random items. More would make starts more alike.
_MOST_STARTS_DRAWN = 16

# After the early trials, every fourth one keeps a beginning of the best order and varies the rest.
_EARLY_TRIALS = 8
_KEEP_EVERY = 4


class Trial(NamedTuple):
    """One order in the making. The same arrays serve every trial."""

    schedule: Schedule
    roles: IntsOut  # By item.
    slope: FloatsOut  # By item: its height, in places.
    share_left: FloatsOut  # By item: the share of its options, by chance, that are in no group yet.
    since: IntsOut  # By item: the place, from 1, that brought it into play; or 0.
    in_play: IntsOut  # The items that are, and perhaps some that can no longer be chosen.
    is_grouped: IntsOut  # By option.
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
        is_grouped=np.zeros(problem.n_options, np.int64),
        registers=np.zeros(_N_REGISTERS, np.int64),
        figures=np.zeros(_N_FIGURES),
    )


@Kernel
def arrange(
    starts: Ints,
    entries: Ints,
    by_item: ItemIndex,
    roles: Ints,
    best_order: Ints,
    seed: int,
    trial: Trial,
) -> bool:
    """Go on with one trial, until it is whole or beaten. Return whether there is more to do.

    `best_order` has the items of the best order so far. The first trial uses only its length.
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

    n_kept = 0  # So many items are taken from the beginning of the best order.
    if seed > _EARLY_TRIALS and seed % _KEEP_EVERY == 0:
        luck = shifted(mixed(1, seed), 32)
        n_kept = (luck * len(best_order)) >> 33  # Luck has 32 bits, so this is up to half of them.
    elif figures[SLOPE_GAIN] > 0:
        n_kept = 1  # The slope starts where the best order does.

    stop = registers[STEPS] + _STEPS_IN_A_CALL
    while registers[N_PLACED] < len(best_order) and figures[SPREAD] < figures[TO_BEAT]:
        if registers[STEPS] >= stop:
            return True
        if seed < FIRST_GREEDY:
            item = _NO_ITEM
        elif registers[N_PLACED] < n_kept:
            item = best_order[registers[N_PLACED]]
        elif registers[N_PLACED]:
            item = _greedy_choice(starts, entries, by_item, seed, trial)
        else:
            item = _starting_item(by_item, seed, roles)
        if item == _NO_ITEM:
            item = _first_unplaced(trial, seed == _REVERSED)
        _place(starts, entries, by_item, trial, item)
    return False


@inlined
def _starting_item(by_item: ItemIndex, seed: int, roles: Ints) -> int:
    """A local item with few options, such as a corner; or `_NO_ITEM` if none is found.

    The first two greedy trials take the best of all, and later ones the best of a random few.
    """
    looks_at_all = seed < _FIRST_RANDOM_START
    n_looks = len(roles) if looks_at_all else 1 + seed % _MOST_STARTS_DRAWN
    best = _NO_ITEM
    fewest = len(by_item.holders) + 1
    for look in range(n_looks):
        item = look
        if not looks_at_all:
            item = shifted(mixed(mixed(0, seed), look), 32) % len(roles)
        n_holders = by_item.firsts[item + 1] - by_item.firsts[item]
        if roles[item] == LOCAL and n_holders < fewest:
            best = item
            fewest = n_holders
    return best


@inlined
def _greedy_choice(starts: Ints, entries: Ints, by_item: ItemIndex, seed: int, trial: Trial) -> int:
    """The local item in play with the least share of its options left, or `_NO_ITEM` if none is.

    An item with colours competes too. If it wins, it stands for a local item of its next option.
    On the way, the items that can no longer be chosen are dropped from `in_play`.
    """
    salt = mixed(0, seed)
    waiting_gain = trial.figures[WAITING_GAIN]
    slope_gain = trial.figures[SLOPE_GAIN]
    best = _NO_ITEM
    least_key = math.inf  # The item with the least key wins.
    n_still_in_play = 0
    for k in range(trial.registers[_N_IN_PLAY]):
        item = trial.in_play[ix(k)]
        role = trial.roles[ix(item)]
        if role == LOCAL or (role == COLORED and trial.share_left[ix(item)] > _ROUNDING_ERROR):
            trial.in_play[ix(n_still_in_play)] = item
            n_still_in_play += 1
            n_holders = by_item.firsts[ix(item + 1)] - by_item.firsts[ix(item)]
            key = trial.share_left[ix(item)] * (1 + _TIE_BY_OPTIONS * n_holders)
            key += waiting_gain * trial.since[ix(item)] + slope_gain * trial.slope[ix(item)]
            if key < least_key:  # The rest only adds to the key, and is slow to work out.
                key += _TIE_BY_NEWCOMERS * _newcomers(starts, entries, by_item, trial, item)
                key += _TIE_BY_LUCK * shifted(mixed(salt, item), 64 - _LUCK_BITS)
                if key < least_key:
                    best = item
                    least_key = key
    trial.registers[_N_IN_PLAY] = n_still_in_play
    trial.registers[STEPS] += _STEPS_PER_CANDIDATE * n_still_in_play
    if best == _NO_ITEM or trial.roles[best] == LOCAL:
        return best

    for option in by_item.holders[by_item.firsts[best] : by_item.firsts[best + 1]]:
        if not trial.is_grouped[option]:
            for at in range(starts[option], starts[option + 1]):
                if trial.roles[entries[at]] == LOCAL:
                    return int(entries[at])
    return _NO_ITEM


@inlined
def _newcomers(starts: Ints, entries: Ints, by_item: ItemIndex, trial: Trial, item: int) -> int:
    """How often an item's first few options would bring another item into play."""
    first = by_item.firsts[ix(item)]
    end = min(by_item.firsts[ix(item + 1)], first + _TIE_SAMPLE)
    count = 0
    for k in range(first, end):
        option = by_item.holders[ix(k)]
        for at in range(starts[ix(option)], starts[ix(option + 1)]):
            count += trial.since[ix(entries[ix(at)])] == 0
            trial.registers[STEPS] += 1
    return count


@inlined
def _first_unplaced(trial: Trial, backwards: bool) -> int:
    """The first local item, in the given order, that has no place yet; or else the first global.

    The cursor goes through all the items once for `LOCAL`, and again for `GLOBAL`.
    """
    roles = trial.roles
    cursor = trial.registers[_CURSOR]
    while True:
        wanted_role, item = divmod(cursor, len(roles))
        if backwards:
            item = len(roles) - 1 - item
        if roles[item] == wanted_role:
            trial.registers[_CURSOR] = cursor
            return int(item)
        cursor += 1


@inlined
def _place(starts: Ints, entries: Ints, by_item: ItemIndex, trial: Trial, chosen: int) -> None:
    """Put an item next in the order, with its options that are in no group yet."""
    registers = trial.registers
    schedule = trial.schedule
    place = registers[N_PLACED]
    entropy = trial.figures[_ENTROPY]
    if trial.roles[chosen] == LOCAL and trial.since[chosen]:
        registers[REACH] = max(registers[REACH], place + 1 - trial.since[chosen])
    group_end = schedule.starts[place]
    schedule.items[place] = chosen
    trial.roles[chosen] = _PLACED

    for k in range(by_item.firsts[chosen], by_item.firsts[chosen + 1]):
        option = by_item.holders[ix(k)]
        if trial.is_grouped[ix(option)]:
            continue
        trial.is_grouped[ix(option)] = 1
        schedule.options[ix(group_end)] = option
        group_end += 1
        for at in range(starts[ix(option)], starts[ix(option + 1)]):
            item = entries[ix(at)]
            if not trial.since[ix(item)]:
                trial.since[ix(item)] = place + 1
                trial.share_left[ix(item)] = 1.0
                trial.in_play[registers[_N_IN_PLAY]] = item
                registers[_N_IN_PLAY] += 1
            share = by_item.chances[ix(option)] / by_item.totals[ix(item)]
            left = trial.share_left[ix(item)] - share
            trial.share_left[ix(item)] = left
            # This is the change in 4p(1 - p), as p falls from `left + share` to `left`.
            entropy += by_item.most_entropy[ix(item)] * 4 * share * (2 * left + share - 1)
        registers[STEPS] += _STEPS_PER_ENTRY * (starts[ix(option + 1)] - starts[ix(option)])

    registers[N_PLACED] = place + 1
    schedule.starts[place + 1] = group_end
    # This is log2(2 ** spread + 2 ** entropy), in a form that cannot overflow.
    spread = trial.figures[SPREAD]
    trial.figures[SPREAD] = max(entropy, spread) + math.log2(1 + 2.0 ** -abs(entropy - spread))
    trial.figures[_ENTROPY] = entropy
    registers[STEPS] += _STEPS_PER_PLACE


@Kernel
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
            item = entries[ix(at)]
            if roles[ix(item)] == LOCAL:
                local_heights += slope[ix(item)]
                n_local += 1
        weighted_height = local_heights * (by_item.chances[option] / max(n_local, 1))
        for at in range(starts[option], starts[option + 1]):
            sums[ix(entries[ix(at)])] += weighted_height
    for item in range(len(sums)):
        if by_item.totals[item] > 0:
            slope[item] = sums[item] / by_item.totals[item]
