"""Finds an order of the items in which few are in play at a time, whatever order the caller gave.

The scan and the sweep cover the exactly-once items one after another. An item is *in play* from its
first option to its last, and their cost grows exponentially with the items that are. `Orders` makes
one *trial* order after another (see `trial.py`), and keeps the best.

Orders are compared by their *spread*. An item with a share p of its options still to come may or
may not be covered, which is about 4p(1 - p) bits of entropy. The spread adds up 2 ** entropy over
the places of the order, and so is roughly the number of states that a sweep meets.

A *global* item has options all over the problem, as a puzzle's tile does. It is in play throughout
in any case, and covering it early would touch everything, so such items come last. The other
exactly-once items are *local*.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.jit.bits import WORD_BITS
from ubongo.exact.jit.compiler import FloatsOut
from ubongo.exact.problem.derived import color_rows, loosened, with_options
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once

from .item_index import CLOSE, ItemIndex, index, weigh
from .schedule import Schedule
from .trial import (
    COLORED,
    FIRST_GREEDY,
    GIVEN,
    GLOBAL,
    LOCAL,
    N_PLACED,
    OTHER,
    REACH,
    SLOPE_GAIN,
    SPREAD,
    STEPS,
    TO_BEAT,
    WAITING_GAIN,
    arrange,
    new_trial,
    smooth,
)

# An item is global if its closeness, which `item_index.index` defines, is less than this share of
# the usual closeness. That is the median of the exactly-once items', or `CLOSE` if that is less.
_GLOBAL_CLOSENESS = 0.65

# A problem is said to have global items only if it has so many. One or two are mostly mistakes.
_FEW_GLOBALS = 3

# `another` gives the best of so many trials. More would give better orders, at a higher price.
_FEW_TRIALS = 6

# The sweep's order is replaced only by one whose spread is less by this many bits, since a sweep
# has to start afresh in a new order.
_LEAST_GAIN = 0.05

# The scan slows as options reach further, for its window then has more bytes to look up. So for the
# scan, a full window adds this many bits to an order's spread.
_REACH_PENALTY = 1.5
_REACH_DIVISOR = 3  # With no global items, that penalty is divided by this.
# An order that overflows the window has these bits added too, as there may be no scan in it at all.
_MISFIT_PENALTY = 2.5

# The options' chances and the slope are refined in so many rounds. Each reads the whole problem.
_WEIGHINGS = 3
_SMOOTHINGS = 12
_UNEVEN_SIZES = 2  # Chances are refined only if the options' sizes differ by this factor.

# These turn effort into units of work.
_SETUP_WORK = 25_000
_SETUP_WORK_PER_ENTRY = 2
_SETUP_WORK_PER_ITEM = 200
_WORK_OF_A_STATE = 5
_WORK_OF_A_CALL = 1_200
_STEPS_PER_WORK = 6
_MOST_SPREAD = 90  # A larger one is just as hopeless, and its power of 2 could overflow.


class _Bias(NamedTuple):
    """What an item gains in a trial: see `WAITING_GAIN` and `SLOPE_GAIN` in `trial.py`."""

    waiting: float = 0
    slope: float = 0


# No bias suits every problem, so the greedy trials take these by turns.
_BIASES = (
    _Bias(),
    _Bias(waiting=0.3),
    _Bias(slope=0.1),
    _Bias(waiting=0.01),
    _Bias(slope=0.02),
    _Bias(),
    _Bias(waiting=0.05),
    _Bias(),
    _Bias(slope=0.005),
)


class Order(NamedTuple):
    """An order of the items, and how good it is thought to be. Less spread is better."""

    schedule: Schedule
    spread: float  # As a logarithm to base 2.
    scan_spread: float  # The spread, with a penalty for how far the options reach.

    @property
    def sweep_work(self) -> float:
        """A sweep's work, as the spread suggests it. That is far too much if few states occur."""
        return _WORK_OF_A_STATE * 2 ** min(self.spread, _MOST_SPREAD)


def setup_work(problem: ExactCover) -> int:
    """About the work of making `Orders` for a problem."""
    entry_work = _SETUP_WORK_PER_ENTRY * len(problem.entries)
    return _SETUP_WORK + entry_work + _SETUP_WORK_PER_ITEM * problem.n_items


class Orders:
    """The best orders so far for a problem, of which only the options in `numbers` are kept."""

    problem: ExactCover  # The problem with only those options. Schedules number them as it does.
    numbers: Ints  # By option of `problem`: its number in the whole problem.
    has_global_items: bool
    given: Order  # The caller's own order, but with the global items last.
    for_sweep: Order  # The order with the least `spread`, to within `_LEAST_GAIN`.
    for_scan: Order  # The order with the least `scan_spread`.
    work: int  # The work of all the trials so far.
    last_gain: int  # What `work` was when `for_sweep` last improved.
    others: int  # How often `another` has been called.

    def __init__(self, whole: ExactCover, numbers: Ints, control: Control) -> None:
        problem = loosened(with_options(whole, numbers))
        self.problem = problem
        self.numbers = numbers
        self._control = control

        is_once = exactly_once(problem)
        _, colored_items = color_rows(problem)
        by_item, closeness = _indexed(problem, colored_items, control)
        self._inputs = (problem.starts, problem.entries, by_item)  # Each kernel begins with these.
        self._roles = _roles_of(is_once, colored_items, closeness)
        self.has_global_items = int(np.count_nonzero(self._roles == GLOBAL)) >= _FEW_GLOBALS

        self.work = 0
        self.last_gain = 0
        self.others = 0
        self._n_trials = 0
        self._trial = new_trial(problem, int(np.count_nonzero(is_once)))
        no_order = Order(self._trial.schedule, math.inf, math.inf)
        self.for_scan = no_order
        self.for_sweep = no_order
        self._slope_source = no_order  # The order that the trials' slope was made from.
        # The first orders are the given one, its reverse, and one greedy one.
        self._first_orders = [self._try(to_beat=math.inf) for _ in range(FIRST_GREEDY + 1)]
        self.given = self._first_orders[GIVEN]

    def improve(self) -> None:
        """Make one more trial, which may improve `for_scan` and `for_sweep`."""
        self._try(to_beat=self.for_scan.scan_spread)

    def another(self) -> Order:
        """One more order for a scan to sample, though it may not have the least spread.

        Every second call gives one of the first orders, while they last. The others give the best
        of a few new trials.
        """
        self.others += 1
        if self.others % 2 == 0 and self._first_orders:
            return self._first_orders.pop(0)
        orders = [self._try(to_beat=math.inf) for _ in range(_FEW_TRIALS)]
        return min(orders, key=lambda order: order.scan_spread)

    def _try(self, to_beat: float) -> Order:
        """Make the next trial, and return its order; or `for_sweep`, if it was given up."""
        self._run_trial(to_beat)
        spread = self._trial.figures.item(SPREAD)
        if spread >= to_beat:
            return self.for_sweep

        schedule = Schedule(*map(np.copy, self._trial.schedule))
        penalty = self._scan_penalty(self._trial.registers.item(REACH))
        order = Order(schedule, spread, spread + penalty)
        if order.spread < self.for_sweep.spread - _LEAST_GAIN:
            self.for_sweep = order
            self.last_gain = self.work
        if order.scan_spread < self.for_scan.scan_spread:
            self.for_scan = order
        return order

    def _run_trial(self, to_beat: float) -> None:
        """Fill `_trial` with a new order, or stop short once its spread reaches `to_beat`."""
        trial = self._trial
        seed = self._n_trials
        best = self.for_sweep
        kernel = arrange.load(self._control)
        bias = _BIASES[max(seed - FIRST_GREEDY, 0) % len(_BIASES)]
        if bias.slope and self._slope_source is not best:
            self._make_slope(best)

        trial.registers[N_PLACED] = 0
        trial.figures[WAITING_GAIN] = bias.waiting
        trial.figures[SLOPE_GAIN] = bias.slope
        trial.figures[TO_BEAT] = to_beat
        while kernel(*self._inputs, self._roles, best.schedule.items, seed, trial):
            self._control.check()
        self._control.check()
        self._n_trials += 1
        self.work += _WORK_OF_A_CALL + trial.registers.item(STEPS) // _STEPS_PER_WORK

    def _scan_penalty(self, reach: int) -> float:
        """The bits of spread that it costs a scan when options reach so many places ahead."""
        penalty = min(reach / WORD_BITS, 1) * _REACH_PENALTY
        if not self.has_global_items:
            penalty /= _REACH_DIVISOR
        if reach >= WORD_BITS:
            penalty += _MISFIT_PENALTY
        return penalty

    def _make_slope(self, order: Order) -> None:
        """Give each item its place in an order as its height, and smooth those heights."""
        slope = self._trial.slope
        scratch = self._trial.share_left  # No trial is under way.
        items = order.schedule.items
        slope[items] = np.arange(len(items))
        for _ in range(_SMOOTHINGS):
            self._control.check()
            smooth.load(self._control)(*self._inputs, self._roles, slope, scratch)

        # Smoothing flattens the slope, so each local item's rank becomes its height.
        local_items = items[self._roles[items] == LOCAL]
        lowest_first = local_items[slope[local_items].argsort(kind="stable")]
        slope[lowest_first] = np.arange(len(local_items))
        self._slope_source = order
        self.work += _WORK_OF_A_CALL + _SMOOTHINGS * len(self.problem.entries) // _STEPS_PER_WORK


def _indexed(
    problem: ExactCover, colored_items: Ints, control: Control
) -> tuple[ItemIndex, FloatsOut]:
    """A problem's index, and each item's closeness. `colored_items` has an item once per colour."""
    n_items = problem.n_items
    n_colors = np.bincount(colored_items, minlength=n_items)
    by_item = ItemIndex(
        firsts=np.zeros(n_items + 2, np.int64),
        holders=np.empty_like(problem.entries),
        chances=np.ones(problem.n_options),
        totals=np.zeros(n_items),
        most_entropy=np.log2(n_colors.clip(2)).round(3),
    )

    # Among options of much the same size, equal chances give better orders.
    sizes = problem.starts[1:] - problem.starts[:-1]
    is_uneven = sizes.max(initial=0) >= _UNEVEN_SIZES * sizes.min(initial=n_items)
    rounds = _WEIGHINGS if is_uneven else 0
    weigh.load(control)(problem.starts, problem.entries, by_item, problem.high, rounds)

    closeness = np.zeros(n_items)
    scratch = np.zeros(n_items, np.int64)
    index.load(control)(problem.starts, problem.entries, by_item, scratch, closeness)
    return by_item, closeness


def _roles_of(is_once: NDArray[np.bool_], colored_items: Ints, closeness: FloatsOut) -> Ints:
    """Each item's role in a trial: `LOCAL`, `GLOBAL`, `COLORED` or `OTHER`."""
    ranked = np.sort(closeness[is_once])
    median = ranked[len(ranked) // 2] if len(ranked) else 0
    is_scattered = closeness < _GLOBAL_CLOSENESS * min(median, CLOSE)
    roles = np.full(len(is_once), OTHER, np.int64)
    roles[is_once] = LOCAL
    roles[is_once & is_scattered] = GLOBAL
    roles[colored_items] = COLORED
    return roles
