"""Seeks a solution in fractions of options, by descent. Where there is none, it finds a proof.

Each option has an amount, which is at least 0. An item's *excess* is how far the amounts of its
options add up to more than its bounds allow; it is negative if they add up to less. The descent
makes the sum of the excesses' squares least, by Nesterov's accelerated gradient method, with the
restarts of O'Donoghue and Candès (2015).

If that sum cannot be brought to 0, then at its least no option gains by growing. So the excesses
are weights by which no option weighs less than nothing, and that is the proof of `farkas.py`. It
checks them in whole numbers, so nothing rests on the floats.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ubongo.base.control import Control
from ubongo.exact.problem.exact_cover import ExactCover, owners_of
from ubongo.exact.work import ENDLESS, Report

from .farkas import is_proof, most_covered

# The weights are checked after so many steps, since a check takes as long as a few of them.
_STEPS_PER_CHECK = 10

# A step takes this much work, with its part of a check, and more for each entry and each item.
_WORK_OF_A_STEP = 3_000
_WORK_OF_AN_ENTRY = 0.6
_WORK_OF_AN_ITEM = 2

# Amounts whose whole error is less than this are taken for a solution, and the descent gives up.
_NEGLIGIBLE_ERROR = 0.01


class Descent:
    """The descent on one problem, which can be resumed."""

    def __init__(self, problem: ExactCover, control: Control) -> None:
        self._problem = problem
        self._control = control
        self._owners = owners_of(problem)
        self._most = most_covered(problem)
        # With the excesses divided by the one, and the slopes by the other, no step is too long.
        self._item_sizes = np.bincount(problem.entries, minlength=problem.n_items).clip(1)
        self._option_sizes = np.diff(problem.starts)
        self._amounts = np.zeros(problem.n_options)
        self._ahead = self._amounts  # Where momentum carries the amounts. A step starts from there.
        self._n_downhill = 0  # The steps since momentum last carried them uphill.
        self._n_steps = 0
        self.error = math.inf  # The sum of the excesses' sizes, at the last step.

    def run(self, budget: float) -> Report:
        """Do about this much more work. The report is `done` if there is no solution."""
        problem = self._problem
        step_work = _WORK_OF_A_STEP + _WORK_OF_AN_ITEM * problem.n_items
        step_work += math.ceil(_WORK_OF_AN_ENTRY * len(problem.entries))
        for _ in range(max(int(budget // step_work), 1)):
            self._control.check()
            weights = self._step()
            self._n_steps += 1
            if self.error < _NEGLIGIBLE_ERROR:
                return Report(self._n_steps * step_work)
            if self._n_steps % _STEPS_PER_CHECK == 0 and is_proof(problem, weights):
                return Report(self._n_steps * step_work, done=True)
        return Report(self._n_steps * step_work, remaining=ENDLESS)

    def _step(self) -> NDArray[np.float64]:
        """Move the amounts downhill. Return the items' weights, by which they were moved."""
        problem = self._problem
        covered = np.bincount(problem.entries, self._ahead[self._owners], problem.n_items)
        excess = covered - covered.clip(problem.low, self._most)
        self.error = float(np.abs(excess).sum())
        weights: NDArray[np.float64] = excess / self._item_sizes
        slopes = np.add.reduceat(weights[problem.entries], problem.starts[:-1].astype(np.intp))

        amounts = (self._ahead - slopes / self._option_sizes).clip(0)
        move = amounts - self._amounts
        is_uphill = (slopes * move).sum() > 0
        self._n_downhill = 0 if is_uphill else self._n_downhill + 1
        momentum = self._n_downhill / (self._n_downhill + 3)
        self._ahead = amounts + momentum * move
        self._amounts = amounts
        return weights
