"""Finds an order of the items in which few are in play at a time, whatever order the caller gave.

The scan and the sweep cover the exactly-once items one after another. An item is *in play* from its
first option to its last, and their cost grows exponentially with the items that are. `Orders` makes
one *trial* order after another (see `maker.py`), and keeps the best.

Orders are compared by their *spread*. An item with a share p of its options still to come may or
may not be covered, which is about 4p(1 - p) bits of entropy. The spread adds up 2 ** entropy over
the places of the order, and so is roughly the number of states that a sweep meets.

A *global* item has options all over the problem, as a puzzle's tile does. It is in play throughout
in any case, and covering it early would touch everything, so such items come last. The other
exactly-once items are *local*. Nothing tells for sure which items are global, so each of several
*guesses* has its trials (see `guesses.py`), and the spread alone decides between them.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.exact.problem.derived import loosened, with_options
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once, has_free_options
from ubongo.exact.problem.rewriting import SWEPT_FEATURES, rewritten

from .elimination import along_a_tree, elimination_work
from .guesses import Guess, guesses
from .maker import HOPELESS_SPREAD, Made, OrderMaker
from .runner import Runner
from .schedule import WINDOW_PLACES, Schedule

# A problem is said to have global items only if it has so many. One or two are mostly mistakes.
_FEW_GLOBALS = 3

# One varied trial in so many takes the guesses by turns. The others take the one that did best.
_OTHER_GUESS_EVERY = 5

_FIRST_TRIALS = 3  # These are the given order, its reverse, and a greedy one.
_USUAL_GUESSING_TRIALS = 6  # Many of those of `try_guesses` are given up early.

# `another` gives the best of so many trials. More would give better orders, at a higher price.
_FEW_TRIALS = 6

# The sweep's order is replaced only by one whose spread is less by this many bits, since a sweep
# has to start afresh in a new order.
_LEAST_GAIN = 0.05
# Only a gain of this many bits, in one step or several, is a sign that more trials would pay.
_NOTABLE_GAIN = 0.5

# A global item waits for its place with few options left, and so has little entropy. Yet it may
# double a sweep's states all the way. So for a sweep each adds these bits to an order's spread.
_WAITING_BITS = 0.25
_MOST_WAITING_BITS = 1

# The scan slows as options reach further, for its window then has more bytes to look up. So for the
# scan, a full window adds this many bits to an order's spread.
_REACH_PENALTY = 1.5
_REACH_DIVISOR = 3  # With no global items, that penalty is divided by this.
# An order that overflows the window has these bits added too, as there may be no scan in it at all.
_MISFIT_PENALTY = 2.5

# These turn effort into units of work.
_SETUP_WORK = 25_000
_SETUP_WORK_PER_ENTRY = 2
_SETUP_WORK_PER_ITEM = 60
_REWRITING_WORK_PER_ENTRY = 100
_WORK_OF_A_STATE = 5
_PLACES_PER_WORK = 1_000
_MOST_SPREAD = 90  # A larger one is just as hopeless, and its power of 2 could overflow.


class Order(NamedTuple):
    """An order of the items, and how good it is thought to be. Less spread is better."""

    schedule: Schedule
    spread: float  # As a logarithm to base 2.
    scan_spread: float  # The spread, with a penalty for how far the options reach.

    @property
    def sweep_work(self) -> float:
        """A sweep's work, as the spread suggests it. That is far too much if few states occur."""
        # The longer the order, the more digits its counts have, which each state has to add.
        work_of_a_state = _WORK_OF_A_STATE + len(self.schedule.items) / _PLACES_PER_WORK
        return work_of_a_state * 2 ** min(self.spread, _MOST_SPREAD)


def setup_work(problem: ExactCover, slowness: int) -> float:
    """About the work of making `Orders` for a problem, with a runner that is so slow."""
    work_per_entry = slowness * _SETUP_WORK_PER_ENTRY
    if has_free_options(problem):
        work_per_entry += _REWRITING_WORK_PER_ENTRY
    entry_work = work_per_entry * len(problem.entries)
    return _SETUP_WORK + entry_work + _SETUP_WORK_PER_ITEM * problem.n_items


class Orders:
    """The best orders so far for a problem, of which only the options in `numbers` are kept."""

    # The problem with only those options. Schedules number them as it does. It is rewritten if it
    # has free options, since each option needs an exactly-once item that has a place in the order.
    problem: ExactCover
    numbers: Ints  # By option of `problem`: its number in the whole problem, or -1 if it was added.
    has_global_items: bool  # Whether the first guess finds a few.
    given: Order  # The caller's own order, with the global items last if that is better.
    for_sweep: Order  # The order with the least `spread`, to within `_LEAST_GAIN`.
    for_scan: Order  # The order with the least `scan_spread`.

    trial_work: float  # About the work of one trial.
    guesses_work: float  # About the work of `try_guesses`, or infinity if that is done.
    tree_work: float  # About the work of `try_tree`, or infinity if that is done.
    last_gain = 0.0  # What `work` was when `for_sweep` last made a notable gain.
    correction = 1.0  # A sweep has been found to take so many times its order's `sweep_work`.
    others = 0  # How often `another` has been called.

    _n_varied = 0  # The calls of `_try_varied` so far.
    _notable_spread = math.inf  # A spread below this would be a notable gain.

    def __init__(self, whole: ExactCover, numbers: Ints, runner: Runner) -> None:
        problem = with_options(whole, numbers)
        if has_free_options(problem):
            problem, before = rewritten(problem, SWEPT_FEATURES, runner.control)
            numbers = np.append(numbers, -1)[before]
        problem = loosened(problem)
        self.problem = problem
        self.numbers = numbers
        self._control = runner.control
        maker = OrderMaker(problem, runner)
        self._maker = maker

        self._guesses = list(guesses(problem, whole.n_items, maker.closeness))
        guess = self._guesses[0]
        self._best_guess = guess
        self.has_global_items = len(guess.global_items) >= _FEW_GLOBALS

        forwards = maker.measured(guess, guess.forwards(), math.inf)
        assert forwards
        self.given = self._rated(guess, forwards)
        self.for_scan = self.given
        self.for_sweep = self.given
        self._note_gain()
        backwards = self._kept(guess, maker.measured(guess, guess.backwards(), math.inf))
        greedy = self._kept(guess, maker.greedy(guess, HOPELESS_SPREAD))
        self._first_orders = [order for order in (self.given, backwards, greedy) if order]

        self.trial_work = self.work / _FIRST_TRIALS
        self._try_as_given(self._guesses[-1])  # The caller's very own order must not have to wait.
        self.guesses_work = self.trial_work * _USUAL_GUESSING_TRIALS
        self.tree_work = elimination_work(problem)

    @property
    def work(self) -> float:
        """The work of all the trials so far."""
        return self._maker.work

    def try_guesses(self) -> float:
        """Try the given order and two greedy ones for each guess. Return the work."""
        self.guesses_work = math.inf
        before = self.work
        for guess in self._guesses[1:-1]:
            self._try_as_given(guess)
        for guess in self._guesses[1:]:
            self._kept(guess, self._maker.greedy(guess, self._to_beat()))
        for guess in self._guesses:
            self._kept(guess, self._maker.from_afar(guess, self._to_beat()))
        return self.work - before

    def try_tree(self) -> float:
        """Try the order of `elimination.py`, forwards and backwards. Return the work."""
        self.tree_work = math.inf
        before = self.work
        sequence, work = along_a_tree(self.problem, self._control)
        if sequence is not None:
            items = sequence[exactly_once(self.problem)[sequence]]
            guess = self._guesses[-1]
            for one_way in (items, items[::-1].copy()):
                self._kept(guess, self._maker.measured(guess, one_way, self._to_beat()))
        return work + self.work - before

    def improve(self) -> None:
        """Make one more trial, which may improve `for_scan` and `for_sweep`."""
        self._try_varied(self._to_beat())

    def another(self) -> Order:
        """One more order for a scan to sample, though it may not have the least spread.

        Every second call gives one of the first orders, while they last. The others give the best
        of a few new trials.
        """
        self.others += 1
        if self.others % 2 == 0 and self._first_orders:
            return self._first_orders.pop(0)
        orders = [self._try_varied(HOPELESS_SPREAD) or self.for_scan for _ in range(_FEW_TRIALS)]
        return min(orders, key=lambda order: order.scan_spread)

    def note_sweep(self, order: Order, work: float) -> None:
        """Note that a sweep in this order expects this work in all."""
        self.correction = work / order.sweep_work

    def _to_beat(self) -> float:
        """The spread from which an order would be of no use to the scan or the sweep."""
        return min(self.for_scan.scan_spread, HOPELESS_SPREAD)

    def _try_as_given(self, guess: Guess) -> None:
        """Try the caller's order under a later guess, unless that makes no difference to it."""
        items = guess.forwards()
        if not np.array_equal(items, self.given.schedule.items):
            made = self._maker.measured(guess, items, self.given.spread)
            self.given = self._kept(guess, made) or self.given

    def _try_varied(self, to_beat: float) -> Order | None:
        """Make the next varied trial, mostly with the guess that has done best."""
        self._n_varied += 1
        seed = self._n_varied
        guess = self._best_guess
        if seed % _OTHER_GUESS_EVERY == 0:
            guess = self._guesses[seed // _OTHER_GUESS_EVERY % len(self._guesses)]
        return self._kept(guess, self._maker.varied(guess, self.for_sweep.schedule, seed, to_beat))

    def _kept(self, guess: Guess, made: Made | None) -> Order | None:
        """Return a trial's order, if it made one, and keep that if it is the best so far."""
        if made is None:
            return None
        order = self._rated(guess, made)
        if order.spread < self.for_sweep.spread - _LEAST_GAIN:
            self.for_sweep = order
            self._note_gain()
        if order.scan_spread < self.for_scan.scan_spread:
            self.for_scan = order
            self._best_guess = guess
        return order

    def _note_gain(self) -> None:
        """Update `last_gain`, if the sweep's order has become notably better."""
        if self.for_sweep.spread < self._notable_spread:
            self._notable_spread = self.for_sweep.spread - _NOTABLE_GAIN
            self.last_gain = self.work

    def _rated(self, guess: Guess, made: Made) -> Order:
        """A trial's order, with what its global items cost a sweep, and its reach a scan."""
        penalty = min(made.reach / WINDOW_PLACES, 1) * _REACH_PENALTY
        if not self.has_global_items:
            penalty /= _REACH_DIVISOR
        if made.reach >= WINDOW_PLACES:
            penalty += _MISFIT_PENALTY
        waiting = min(_WAITING_BITS * len(guess.global_items), _MOST_WAITING_BITS)
        return Order(made.schedule, made.spread + waiting, made.spread + penalty)
