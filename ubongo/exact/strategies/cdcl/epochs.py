"""The course of a CDCL search, which is a series of *epochs*, each longer than the last.

An epoch begins at level 0 with a purge of the clauses, and ends early if their arena is full. It
is in one of two modes, as in the SAT solvers CaDiCaL and Kissat (Oh, 2015; Biere and Fleury, 2020):

    mode       restarts                                activity is remembered for
    stable     seldom, after gaps that are set         a long time
    focused    as soon as its clauses get worse        a short time

Now and then the search is *rephased* between epochs. It lets go of its record of how far it has
got, so that the next assignment becomes the target, and it breaks its ties in a new way. The best
assignment may hide a flaw that no search nearby can mend, such as a hole of the wrong area. So
every other time it also forgets the activity, which held it to that place.

Ties are broken by a seed, which is the number of rephasings so far. So every run takes the
same course.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import count, cycle

import numpy as np

from ubongo.base.arrays import scrambled
from ubongo.base.control import Control
from ubongo.exact.jit.resumable import Search
from ubongo.exact.problem.derived import ColorRows
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Report

from .kernel import EPOCH_ENDED, REFUTED, SOLVED, Epoch, search
from .preparation import new_state, with_room
from .state import BUMP, MOST_MET, N_CONFLICTS, STEPS, USUAL_BYSTANDERS

_STEPS_PER_WORK = 8

# The work that is charged for making the first state: a fixed part, and a part for each entry.
_SETUP_WORK = 20_000
_SETUP_WORK_PER_ENTRY = 3

# An epoch lasts so many units of conflicts, and more as the search goes on: this factor times the
# square root of their number. More clauses prune more, but slow each propagation.
_EPOCH_UNITS = 5
_EPOCH_GROWTH = 1 / 8

# Each mode has its least gap between restarts, in units, and its memory, in conflicts.
_STABLE_GAP = 1
_STABLE_MEMORY = 30
_FOCUSED_GAP = 1 / 10
_FOCUSED_MEMORY = 15
_IS_STABLE_IN_TURN = (True, True, False)

# The epochs from one rephasing to the next are more by this many each time.
_REPHASING_GROWTH = 1 / 2

# An activity that is forgotten becomes this share of the bump. At 0 its need could not be chosen.
_FORGOTTEN_ACTIVITY = 1e-6

# To break ties, each activity is raised by a random share of up to this much.
_NOISE = 0.01
_SCRAMBLED_BELOW = 2**53


class CdclSearch(Search):
    """The search for one solution of a problem, or for a proof that it has none."""

    def __init__(
        self, problem: ExactCover, colors: ColorRows, unit: float, control: Control
    ) -> None:
        """Epochs and the gaps between restarts are measured in a `unit` of so many conflicts."""
        self._control = control
        self._unit = unit
        self.state = new_state(problem, colors, control)
        self._epochs = self._course()
        self.epoch = next(self._epochs)
        self.setup_work = _SETUP_WORK + _SETUP_WORK_PER_ENTRY * len(problem.entries)

    @property
    def bystanders(self) -> float:
        """How many of the decisions before a conflict usually have no part in it."""
        return float(self.state.gauges[USUAL_BYSTANDERS])

    def run(self, budget: int) -> Report:
        registers = self.state.registers
        stop = registers.item(STEPS) + budget * _STEPS_PER_WORK
        kernel = search.load(self._control)
        outcome = kernel(self.state, self.epoch, stop)
        while outcome == EPOCH_ENDED:
            self.state = with_room(self.state)
            self.epoch = next(self._epochs)
            outcome = kernel(self.state, self.epoch, stop)
        self.work = registers.item(STEPS) // _STEPS_PER_WORK
        self.done = outcome == REFUTED  # After one solution, there may be others.
        if outcome != SOLVED:
            return self.report()
        self.total = 1
        solution = np.flatnonzero(self.state.values[: self.state.n_options] > 0)
        return self.report([solution[np.newaxis]])

    def _course(self) -> Iterator[Epoch]:
        """Each epoch in turn, with the search rephased for it if that is due."""
        modes = cycle(_IS_STABLE_IN_TURN)
        for seed in count():
            self._rephase(seed)
            for _ in range(1 + int(_REPHASING_GROWTH * seed)):
                yield self._next_epoch(next(modes), seed)

    def _rephase(self, seed: int) -> None:
        state = self.state
        state.registers[MOST_MET] = 0
        if seed and seed % 2 == 0:
            state.activity[:] = _FORGOTTEN_ACTIVITY * state.gauges[BUMP]
        state.activity[:] *= 1 + _NOISE / _SCRAMBLED_BELOW * scrambled(len(state.activity), seed)

    def _next_epoch(self, is_stable: bool, seed: int) -> Epoch:
        n_conflicts = self.state.registers.item(N_CONFLICTS)
        length = _EPOCH_UNITS + _EPOCH_GROWTH * math.sqrt(n_conflicts)
        gap = _STABLE_GAP if is_stable else _FOCUSED_GAP
        return Epoch(
            end=n_conflicts + math.ceil(self._unit * length),
            is_stable=int(is_stable),
            gap=math.ceil(self._unit * gap),
            memory=_STABLE_MEMORY if is_stable else _FOCUSED_MEMORY,
            seed=seed,
        )
