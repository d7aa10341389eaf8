"""An order of the items in which few are in play at a time, whatever order the caller gave.

The scan and the sweep cover the exactly-once items one after another. An item is in play from its
first option to its last, and their cost grows exponentially with the items that are. So the order
is greedy: next comes the item with the least share of its options left. That fills in corners, and
follows the short side of a board, a corridor or a ring.

Each further trial has other luck, and starts elsewhere or keeps the beginning of the best so far.
Greed alone may run along one wall. So in some trials an item gains by waiting, or is pulled down a
slope: its place in the best order, averaged with its neighbours' until the front is straight.

Orders are compared by their spread. An item with a share p of its options left is about
4p(1 - p) bits of doubt, and the spread adds up 2 ** bits over the steps: roughly, the states met.

A global item has options all over the problem, as a puzzle's tile does. It is in play throughout in
any case, and covering it early would touch everything, so such items come last.
"""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.jit.bits import WORD_BITS, ix, mixed, shifted
from ubongo.exact.jit.compiler import FloatsOut, IntsOut, Kernel, inlined
from ubongo.exact.problem.derived import color_rows, loosened, with_options
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once

_LOCAL, _GLOBAL, _OTHER, _COLORED, _PLACED = range(5)  # An item's role.
_GLOBAL_CLOSENESS = 0.65  # of the median closeness, at most...
_FEW_GLOBALS, _FEW_TRIALS = 3, 6
_CLOSE = 1.5  # ...or of this: beside very long tiles, all other items would seem global
_SAMPLE = 32  # options of each item, to measure its closeness
_LEAST_GAIN = 0.05  # bits of spread
_REACH_PENALTY = 1.5  # bits of spread for a full window...
_MISFIT_PENALTY = 2.5  # ...and these more past it, where there may be no scan at all
_WEIGHINGS, _SMOOTHINGS = 3, 12
_WORK_OF_A_STATE = 5
_TIE_SAMPLE = 8  # options of an item, to break a tie
# By trial: what an item gains for each step in play, and for each place further down the slope.
_BIASES = (0, 0), (0.3, 0), (0, 0.1), (0.01, 0), (0, 0.02), (0, 0), (0.05, 0), (0, 0), (0, 0.005)
_STEPS_IN_A_CALL = 2_000_000
_STEPS_PER_WORK, _CALL_WORK = 6, 1_200
_GIVEN, _REVERSED, _FIRST_GREEDY = range(3)  # The first trials.


class Schedule(NamedTuple):
    """The exactly-once items in order, and the options grouped by the first of them that they hold.

    The group of `items[k]` is `options[starts[k]:starts[k + 1]]`.
    """

    items: IntsOut
    starts: IntsOut
    options: IntsOut


class Order(NamedTuple):
    schedule: Schedule
    spread: float  # As a logarithm to base 2.
    scan_spread: float  # With a penalty, as the scan slows when options reach further.

    @property
    def sweep_work(self) -> float:
        """What the spread suggests. It is far too much where few states can be reached."""
        return _WORK_OF_A_STATE * 2 ** min(self.spread, 90)


class _Index(NamedTuple):
    """Item i is held by the options `holders[firsts[i]:firsts[i + 1]]`."""

    firsts: IntsOut
    holders: IntsOut
    chances: FloatsOut  # By option: a guess at its chance to be in a solution.
    totals: FloatsOut  # By item: the chances of its options, added up.
    bits: FloatsOut  # By item: the most doubt that it can be in. Colours make that more than 1.


class _Trial(NamedTuple):
    """One order in the making."""

    schedule: Schedule
    roles: IntsOut
    slope: FloatsOut
    left: FloatsOut  # By item: the share of its options, by chance, that are in no group yet.
    since: IntsOut  # By item: the step at which it came into play, from 1.
    in_play: IntsOut  # The local items that are, and perhaps some that have been placed.
    grouped: IntsOut  # By option: 1 once it is in a group.
    registers: IntsOut
    figures: FloatsOut


_STEP, _IN_PLAY, _CURSOR, _REACH, _STEPS = range(5)  # The registers.
_BITS, _SPREAD, _WAITING, _PULL, _TO_BEAT = range(5)  # The figures.


def first_work(problem: ExactCover) -> int:
    """About the work of making `Orders`."""
    return 25_000 + 2 * len(problem.entries) + 200 * problem.n_items


class Orders:
    """The best orders so far for the `problem` that has only the options of these `numbers`."""

    def __init__(self, whole: ExactCover, numbers: Ints, control: Control) -> None:
        self.problem = problem = loosened(with_options(whole, numbers))
        self.numbers, self._control = numbers, control
        items, once = problem.n_items, exactly_once(problem)
        colors = color_rows(problem)[1]
        bits = np.log2(np.bincount(colors, minlength=items).clip(2)).round(3)
        lists = np.zeros(items + 2, np.int64), np.empty_like(problem.entries)
        by_item = _Index(*lists, np.ones(problem.n_options), np.zeros(items), bits)
        self._inputs = problem.starts, problem.entries, by_item
        closeness = np.zeros(items)
        sizes = problem.starts[1:] - problem.starts[:-1]
        uneven = sizes.max(initial=0) >= 2 * sizes.min(initial=problem.n_items)
        weigh.load(control)(*self._inputs, problem.high, _WEIGHINGS if uneven else 0)
        index.load(control)(*self._inputs, np.zeros(items, np.int64), closeness)
        ranked = np.sort(closeness[once])
        usual = ranked[len(ranked) // 2] if len(ranked) else 0
        self._roles = np.where(once, closeness < _GLOBAL_CLOSENESS * min(usual, _CLOSE), _OTHER)
        self._roles[colors] = _COLORED
        # A stray one or two are mostly mistakes.
        self.has_global_items = np.count_nonzero(self._roles == _GLOBAL) >= _FEW_GLOBALS

        zeros, options = partial[IntsOut](np.zeros, dtype=np.int64), problem.n_options
        draft = Schedule(*map(zeros, [len(ranked), len(ranked) + 1, options]))
        roles, *others = map(zeros, [items, items, items, options, _STEPS + 1])
        slope, left, figures = np.zeros(items), np.zeros(items), np.zeros(_TO_BEAT + 1)
        self._trial = _Trial._make([draft, roles, slope, left, *others, figures])
        self.work = self.last_gain = self._trials = self.others = 0
        self.for_scan = self.for_sweep = self._smoothed = Order(draft, math.inf, math.inf)
        self._firsts = [self._try(math.inf) for _ in range(_FIRST_GREEDY + 1)]
        self.given = self._firsts[_GIVEN]

    def another(self) -> Order:
        """The first orders, by turns with ever more that are each the best of a few trials."""
        self.others += 1
        if self.others % 2 == 0 and self._firsts:
            return self._firsts.pop(0)
        few = [self._try(math.inf) for _ in range(_FEW_TRIALS)]
        return min(few, key=lambda order: order.scan_spread)

    def improve(self) -> None:
        """Make one more trial. `last_gain` is the work at which one last gave a better order."""
        self._try(self.for_scan.scan_spread)

    def _try(self, to_beat: float) -> Order:
        """Make the next trial. One that is beaten is left unfinished, and the best is returned."""
        trial, kernel, best = self._trial, arrange.load(self._control), self.for_sweep
        waiting, pull = _BIASES[max(self._trials - _FIRST_GREEDY, 0) % len(_BIASES)]
        if pull and self._smoothed is not best:
            self._make_slope(best)
        trial.registers[_STEP], trial.figures[_WAITING:] = 0, (waiting, pull, to_beat)
        while kernel(*self._inputs, self._roles, best.schedule.items, self._trials, trial):
            self._control.check()
        self._control.check()
        self._trials += 1
        self.work += _CALL_WORK + trial.registers.item(_STEPS) // _STEPS_PER_WORK
        if (spread := trial.figures.item(_SPREAD)) >= to_beat:
            return best
        reach = trial.registers.item(_REACH)
        penalty = min(reach / WORD_BITS, 1) * _REACH_PENALTY / (1 if self.has_global_items else 3)
        penalty += _MISFIT_PENALTY * (reach >= WORD_BITS)
        order = Order(Schedule(*map(np.copy, trial.schedule)), spread, spread + penalty)
        if spread < best.spread - _LEAST_GAIN:
            self.for_sweep, self.last_gain = order, self.work
        if order.scan_spread < self.for_scan.scan_spread:
            self.for_scan = order
        return order

    def _make_slope(self, order: Order) -> None:
        trial, items = self._trial, order.schedule.items
        trial.slope[items] = places = np.arange(len(items))
        for _ in range(_SMOOTHINGS):
            self._control.check()
            smooth.load(self._control)(*self._inputs, self._roles, trial.slope, trial.left)
        local = items[self._roles[items] == _LOCAL]
        trial.slope[local[trial.slope[local].argsort(kind="stable")]] = places[: len(local)]
        self._smoothed = order
        self.work += _CALL_WORK + _SMOOTHINGS * len(self.problem.entries) // _STEPS_PER_WORK


@Kernel
def index(starts: Ints, entries: Ints, by_item: _Index, met: IntsOut, closeness: FloatsOut) -> None:
    """List each item's options, and find its closeness: how many items two of them share."""
    firsts, holders = by_item.firsts, by_item.holders
    for item in entries:
        firsts[ix(item + 2)] += 1
    for item in range(len(met)):
        firsts[item + 2] += firsts[item + 1]
    for option in range(len(starts) - 1):
        for at in range(starts[option], starts[option + 1]):
            holders[ix(firsts[ix(entries[ix(at)] + 1)])] = option
            firsts[ix(entries[ix(at)] + 1)] += 1
    for item in range(len(met)):
        size = firsts[item + 1] - firsts[item]
        sample, base, others, again = min(size, _SAMPLE), item * _SAMPLE, 0, 0
        for k in range(sample):
            option = holders[firsts[item] + k * size // sample]
            for at in range(starts[ix(option)], starts[ix(option + 1)]):
                other = ix(entries[ix(at)])
                met[other] = max(met[other], base) + 1  # Counts from `base`, so none is cleared.
                everywhere = firsts[other + 1] - firsts[other] == len(starts) - 1
                if other != item and not everywhere:
                    others, again = others + 1, again + met[other] - base - 1
        # Two different options, and then the chance of drawing the same one twice.
        pairs = max(sample * (sample - 1) // 2, 1)
        closeness[item] = again / pairs + others / (sample * size) if others else _CLOSE


@Kernel
def weigh(starts: Ints, entries: Ints, by_item: _Index, high: Ints, turns: int) -> None:
    """Scale each option's chance to its most overbooked item, a few times over.

    Otherwise a long tile with few copies would count for as much as the many small ones beside it.
    Among options of much the same size, equal chances give better orders.
    """
    chances, totals = by_item.chances, by_item.totals
    for turn in range(turns + 1):
        for item in range(len(totals)):
            totals[item] = 0.0
        for option in range(len(chances)):
            for at in range(starts[option], starts[option + 1]):
                totals[ix(entries[ix(at)])] += chances[option]
        for item in range(len(totals) if turn < turns else 0):
            totals[item] = high[item] / totals[item]
        for option in range(len(chances) if turn < turns else 0):
            room = math.inf
            for at in range(starts[option], starts[option + 1]):
                room = min(room, totals[ix(entries[ix(at)])])
            chances[option] *= room


@Kernel
def smooth(
    starts: Ints, entries: Ints, by_item: _Index, roles: Ints, slope: FloatsOut, sums: FloatsOut
) -> None:
    """Move each item's height to the mean of its options', which is that of their local items."""
    for item in range(len(sums)):
        sums[item] = 0.0
    for option in range(len(starts) - 1):
        height, count = 0.0, 0
        for at in range(starts[option], starts[option + 1]):
            if roles[ix(entries[ix(at)])] == _LOCAL:
                height, count = height + slope[ix(entries[ix(at)])], count + 1
        height *= by_item.chances[option] / max(count, 1)
        for at in range(starts[option], starts[option + 1]):
            sums[ix(entries[ix(at)])] += height
    for item in range(len(sums)):
        if by_item.totals[item] > 0:
            slope[item] = sums[item] / by_item.totals[item]


@inlined
def _newcomers(starts: Ints, entries: Ints, by_item: _Index, trial: _Trial, item: int) -> int:
    """How often some of an item's options would bring another item into play."""
    count, first = 0, by_item.firsts[ix(item)]
    for k in range(first, min(by_item.firsts[ix(item + 1)], first + _TIE_SAMPLE)):
        option = by_item.holders[ix(k)]
        for at in range(starts[ix(option)], starts[ix(option + 1)]):
            count += trial.since[ix(entries[ix(at)])] == 0
            trial.registers[_STEPS] += 1
    return count


@inlined
def _greedy_choice(starts: Ints, entries: Ints, by_item: _Index, seed: int, trial: _Trial) -> int:
    """The local item in play with the least share of its options left, or -1 if none is."""
    salt, best, least, kept = mixed(0, seed), -1, math.inf, 0
    waiting, pull = trial.figures[_WAITING], trial.figures[_PULL]
    for k in range(trial.registers[_IN_PLAY]):
        item = trial.in_play[ix(k)]
        role = trial.roles[ix(item)]  # One with colours stands for an item of its next option.
        if role == _LOCAL or (role == _COLORED and trial.left[ix(item)] > 1e-9):
            trial.in_play[ix(kept)], kept = item, kept + 1
            size = by_item.firsts[ix(item + 1)] - by_item.firsts[ix(item)]
            key = trial.left[ix(item)] * (1 + 1e-4 * size)
            key += waiting * trial.since[ix(item)] + pull * trial.slope[ix(item)]
            if key < least:
                key += 1e-6 * _newcomers(starts, entries, by_item, trial, item)
                key += 1e-12 * shifted(mixed(salt, item), 45)
                if key < least:
                    best, least = item, key
    trial.registers[_IN_PLAY] = kept
    trial.registers[_STEPS] += 3 * kept
    if best < 0 or trial.roles[best] == _LOCAL:
        return best
    for option in by_item.holders[by_item.firsts[best] : by_item.firsts[best + 1]]:
        for at in range(starts[option], 0 if trial.grouped[option] else starts[option + 1]):
            if trial.roles[entries[at]] == _LOCAL:
                return int(entries[at])
    return -1


@inlined
def _start(by_item: _Index, seed: int, roles: Ints) -> int:
    """A local item with few options: at first the best of all, and later the best of a few."""
    best, least, of_all = -1, len(by_item.holders) + 1, seed < _FIRST_GREEDY + 2
    for k in range(len(roles) if of_all else 1 + seed % 16):
        item = k if of_all else shifted(mixed(mixed(0, seed), k), 32) % len(roles)
        size = by_item.firsts[item + 1] - by_item.firsts[item]
        if roles[item] == _LOCAL and size < least:
            best, least = item, size
    return best


@inlined
def _first_unplaced(trial: _Trial, backwards: bool) -> int:
    """In the given order. The cursor goes through the items for _LOCAL, and again for _GLOBAL."""
    roles, cursor = trial.roles, trial.registers[_CURSOR]
    while True:
        role, item = divmod(cursor, len(roles))
        item = len(roles) - 1 - item if backwards else item
        if roles[item] == role:
            trial.registers[_CURSOR] = cursor
            return int(item)
        cursor += 1


@inlined
def _place(starts: Ints, entries: Ints, by_item: _Index, trial: _Trial, chosen: int) -> None:
    """Put an item next in the order, with the options that are in no group yet."""
    registers, schedule, firsts = trial.registers, trial.schedule, by_item.firsts
    step, bits = registers[_STEP], trial.figures[_BITS]
    if trial.roles[chosen] == _LOCAL and trial.since[chosen]:
        registers[_REACH] = max(registers[_REACH], step + 1 - trial.since[chosen])
    schedule.items[step], trial.roles[chosen], end = chosen, _PLACED, schedule.starts[step]
    for k in range(firsts[chosen], firsts[chosen + 1]):
        option = by_item.holders[ix(k)]
        if not trial.grouped[ix(option)]:
            trial.grouped[ix(option)], schedule.options[ix(end)] = 1, option
            end += 1
            for at in range(starts[ix(option)], starts[ix(option + 1)]):
                item = entries[ix(at)]
                if not trial.since[ix(item)]:
                    trial.since[ix(item)], trial.left[ix(item)] = step + 1, 1.0
                    trial.in_play[registers[_IN_PLAY]] = item
                    registers[_IN_PLAY] += 1
                share = by_item.chances[ix(option)] / by_item.totals[ix(item)]
                trial.left[ix(item)] = left = trial.left[ix(item)] - share
                bits += by_item.bits[ix(item)] * 4 * share * (2 * left + share - 1)  # Of 4p(1 - p).
            registers[_STEPS] += 2 * (starts[ix(option + 1)] - starts[ix(option)])
    registers[_STEP], schedule.starts[step + 1] = step + 1, end
    spread = trial.figures[_SPREAD]
    trial.figures[_SPREAD] = max(bits, spread) + math.log2(1 + 2.0 ** -abs(bits - spread))
    trial.figures[_BITS] = bits
    registers[_STEPS] += 20


@Kernel
def arrange(
    starts: Ints, entries: Ints, by_item: _Index, roles: Ints, best: Ints, seed: int, trial: _Trial
) -> bool:
    """Go on with one trial, until it is whole or beaten. Return whether there is more to do."""
    registers, figures = trial.registers, trial.figures
    if not registers[_STEP]:
        registers[_IN_PLAY] = registers[_CURSOR] = registers[_REACH] = registers[_STEPS] = 0
        figures[_BITS] = figures[_SPREAD] = 0.0
        for item in range(len(roles)):
            trial.roles[item], trial.since[item] = roles[item], 0
        for option in range(len(trial.grouped)):
            trial.grouped[option] = 0
    kept = int(figures[_PULL] > 0)  # The slope starts where the best order does.
    if seed > 8 and seed % 4 == 0:
        kept = (shifted(mixed(1, seed), 32) * len(best)) >> 33
    stop = registers[_STEPS] + _STEPS_IN_A_CALL
    while registers[_STEP] < len(best) and figures[_SPREAD] < figures[_TO_BEAT]:
        if registers[_STEPS] >= stop:
            return True
        if seed < _FIRST_GREEDY:
            item = -1
        elif registers[_STEP] < kept:
            item = best[registers[_STEP]]
        elif registers[_STEP]:
            item = _greedy_choice(starts, entries, by_item, seed, trial)
        else:
            item = _start(by_item, seed, roles)
        item = item if item >= 0 else _first_unplaced(trial, seed == _REVERSED)
        _place(starts, entries, by_item, trial, item)
    return False
