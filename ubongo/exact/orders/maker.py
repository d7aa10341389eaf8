"""Sets up each trial of an order, runs it, and counts its work. `trial.py` has the steps of one.

No one way to be greedy suits every problem. So trials *vary*: in their luck, in their bias, and in
how they begin.
"""

from __future__ import annotations

from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ubongo.base.arrays import Ints
from ubongo.exact.problem.derived import color_rows
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once

from .guesses import Guess
from .item_index import ItemIndex, index, weigh
from .runner import Runner
from .schedule import Schedule
from .trial import (
    LOCAL,
    N_PLACED,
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

# A trial is given up at this spread, since a wide one takes long, and nothing could use its order.
HOPELESS_SPREAD = 256

# Later trials start at the best of up to so many random items. More would make starts more alike.
_MOST_STARTS_DRAWN = 16

# Of every four trials, one keeps a beginning of the best order, and one turns back along its end,
# which lies far out even if its start does not. An early trial keeps no more than one item.
_BEGINNINGS = 4
_KEEP_SOME = 2
_TURN_BACK = 3
_EARLY_TRIALS = 6

# The options' chances and the slope are refined in so many rounds. Each reads the whole problem.
_WEIGHINGS = 3
_SMOOTHINGS = 12
_UNEVEN_SIZES = 2  # Chances are refined only if the options' sizes differ by this factor.

# These turn effort into units of work.
_WORK_OF_A_CALL = 2_000
_STEPS_PER_WORK = 6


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
_BREADTH_FIRST = _Bias(waiting=1)
_STRAIGHT_FRONT = _Bias(waiting=0.15)


class _Plan(NamedTuple):
    """What sets one trial apart from the others: see `trial.arrange`."""

    sequence: Ints
    n_kept: int = 1
    bias: _Bias = _Bias()
    seed: int = 0


class Made(NamedTuple):
    """What a trial has made, if it was not given up."""

    schedule: Schedule
    spread: float
    reach: int  # The most places for which a local item is in play.


class OrderMaker:
    """Makes orders of one problem's items. A trial is given up once its spread is `to_beat`."""

    closeness: NDArray[np.float64]  # By item: see `item_index.index`.
    work: float = 0  # The work of all the trials so far.
    _slope_source: Schedule | None = None  # The order that the trials' slope was made from.

    def __init__(self, problem: ExactCover, runner: Runner) -> None:
        self._runner = runner
        by_item, self.closeness = _indexed(problem, runner)
        self._inputs = (problem.starts, problem.entries, by_item)  # Each step begins with these.
        self._n_entries = len(problem.entries)
        self._n_holders = np.diff(by_item.firsts[:-1])
        self._trial = new_trial(problem, int(np.count_nonzero(exactly_once(problem))))

    def measured(self, guess: Guess, items: Ints, to_beat: float) -> Made | None:
        """The order of these items, which are all the exactly-once ones."""
        return self._run(guess, _Plan(items, n_kept=len(items)), to_beat)

    def greedy(self, guess: Guess, to_beat: float) -> Made | None:
        """The greedy order with no bias, from the local item that has the fewest options."""
        return self._run(guess, _Plan(self._from_a_corner(guess, guess.local_items)), to_beat)

    def from_afar(self, guess: Guess, to_beat: float) -> Made | None:
        """A greedy order that starts far out in each separate part, as at one end of a strip.

        Any other start leaves two fronts. It is the item that a breadth-first order reaches last.
        """
        breadth_first = _Plan(self._from_a_corner(guess, guess.local_items), bias=_BREADTH_FIRST)
        outwards = self._run(guess, breadth_first, HOPELESS_SPREAD)
        if outwards is None:
            return None
        inwards = _Plan(_turned_back(guess, outwards.schedule.items), bias=_STRAIGHT_FRONT)
        return self._run(guess, inwards, to_beat)

    def varied(self, guess: Guess, best: Schedule, seed: int, to_beat: float) -> Made | None:
        """A greedy order that may learn from the best so far. Each seed from 1 gives another."""
        bias = _BIASES[seed % len(_BIASES)]
        if bias.slope and self._slope_source is not best:
            self._make_slope(guess.roles, best)
        sequence, n_kept = self._beginning(guess, best.items, seed, bias)
        return self._run(guess, _Plan(sequence, n_kept, bias, seed), to_beat)

    def _beginning(self, guess: Guess, best: Ints, seed: int, bias: _Bias) -> tuple[Ints, int]:
        """A varied trial's sequence, and how much of it to keep."""
        n_kept = 1
        if seed > _EARLY_TRIALS:
            n_kept += int(self._random.random() * len(best) / 2)
            if seed % _BEGINNINGS == _KEEP_SOME:
                return best, n_kept
        if bias.slope:  # The slope starts where the best order does.
            return best, 1
        if seed % _BEGINNINGS == _TURN_BACK:
            return _turned_back(guess, best), n_kept
        drawn = guess.local_items
        if seed > 1 and len(drawn):
            n_draws = 1 + seed % _MOST_STARTS_DRAWN
            drawn = drawn.take(self._random.choices(range(len(drawn)), k=n_draws))
        return self._from_a_corner(guess, drawn), 1

    @cached_property
    def _random(self) -> Random:
        return Random(0)

    def _from_a_corner(self, guess: Guess, items: Ints) -> Ints:
        """The caller's order, after whichever of these items has the fewest options."""
        place = self._n_holders[items].argmin() if len(items) else 0
        return np.concatenate([items[place : place + 1], guess.local_items, guess.global_items])

    def _run(self, guess: Guess, plan: _Plan, to_beat: float) -> Made | None:
        trial = self._trial
        trial.registers[N_PLACED] = 0
        trial.figures[WAITING_GAIN] = plan.bias.waiting
        trial.figures[SLOPE_GAIN] = plan.bias.slope
        trial.figures[TO_BEAT] = to_beat
        arguments = (*self._inputs, guess.roles, plan.sequence, plan.n_kept, plan.seed, trial)
        while self._runner.run(arrange, *arguments):
            pass
        self._charge(trial.registers.item(STEPS))
        spread = trial.figures.item(SPREAD)
        if spread >= to_beat:
            return None
        return Made(Schedule(*map(np.copy, trial.schedule)), spread, trial.registers.item(REACH))

    def _make_slope(self, roles: Ints, order: Schedule) -> None:
        """Give each item its place in an order as its height, and smooth those heights."""
        slope = self._trial.slope
        scratch = self._trial.share_left  # No trial is under way.
        items = order.items
        slope[items] = np.arange(len(items))
        for _ in range(_SMOOTHINGS):
            self._runner.run(smooth, *self._inputs, roles, slope, scratch)

        # Smoothing flattens the slope, so each local item's rank becomes its height.
        local_items = items[roles[items] == LOCAL]
        lowest_first = local_items[slope[local_items].argsort(kind="stable")]
        slope[lowest_first] = np.arange(len(local_items))
        self._slope_source = order
        self._charge(_SMOOTHINGS * self._n_entries)

    def _charge(self, steps: int) -> None:
        self.work += _WORK_OF_A_CALL + self._runner.slowness * steps // _STEPS_PER_WORK


def _turned_back(guess: Guess, items: Ints) -> Ints:
    """The local items of an order, from its end to its start, and then the global ones."""
    local_items = items[guess.roles[items] == LOCAL]
    return np.concatenate([local_items[::-1], guess.global_items])


def _indexed(problem: ExactCover, runner: Runner) -> tuple[ItemIndex, NDArray[np.float64]]:
    """A problem's index, and each item's closeness."""
    n_items = problem.n_items
    _, colored_items = color_rows(problem)  # It has an item once for each colour.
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
    runner.run(weigh, problem.starts, problem.entries, by_item, problem.high, rounds)

    closeness = np.zeros(n_items)
    scratch = np.zeros(n_items, np.int64)
    runner.run(index, problem.starts, problem.entries, by_item, scratch, closeness)
    return by_item, closeness
