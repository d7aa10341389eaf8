"""Conflict-driven clause learning on items and options: the main loop, and its restarts.

    after propagation                        the search
    a conflict at level 0                    has proved that there is no solution
    any other conflict                       learns and backjumps, or restarts
    no conflict, and no item is open         has a solution
    no conflict, and some item is open       decides on an option, at a new level

There is a variable for each option, and for each pair of an item and a colour: `state.py` has the
layout. At a conflict the search works out which earlier choices were to blame, keeps that as a
clause, and backjumps to the latest of them. It restarts after as many conflicts as Luby's sequence
says, and learns nothing from the conflict at which it does. A restart mostly keeps the clauses and
the items' activity, but now and then idle clauses are purged, or the activity is forgotten.
"""

from __future__ import annotations

import numpy as np

from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import Kernel, inlined
from ubongo.exact.jit.resumable import Search
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Report

from .analysis import learn
from .branching import choose_option
from .clauses import HEADER, purge
from .preparation import new_state
from .propagation import propagate
from .state import (
    ARENA_END,
    BUMP,
    CONFLICT,
    DECIDED,
    HEIGHT,
    LEVEL,
    LUBY_ROUND,
    LUBY_TERM,
    MOST_MET,
    N_CONFLICTS,
    N_MET,
    N_RECENT_CONFLICTS,
    NEXT_PURGE,
    NO_CONFLICT,
    NO_OPTION,
    OPEN_BELOW,
    STALE,
    STEPS,
    TO_TRUE,
    WINNERS_HEIGHT,
    CdclState,
)
from .trail import assign, backjump

# These say how the kernel has ended.
_UNFINISHED = 0
_SOLVED = 1
_REFUTED = 2

_STEPS_PER_WORK = 6
_SAVING_STEPS_PER_ITEM = 2  # These are charged for each needed item when `best_option` is saved.

# The work that is charged for making the first state: a fixed part, and a part for each entry.
_SETUP_WORK = 10_000
_SETUP_WORK_PER_ENTRY = 2

# All activity decays by this factor at each conflict, so that recent conflicts count most. The bump
# grows instead, which comes to the same, and everything is scaled down before it can overflow.
_DECAY = 0.95
_MOST_BUMP = 1e60
_RESCALING = 1e-60

# An activity that is forgotten becomes this share of the bump. At 0 its item could not be chosen.
_FORGOTTEN_ACTIVITY = 1e-6

# The record of how far the search has got fades by this factor at each restart. So in time a newer
# assignment replaces the best one, even if it does not get as far.
_FADE = 0.9

# At least so many conflicts pass from one purge to the next, and more as the search goes on: this
# factor times the square root of their number. More clauses prune more, but slow each propagation.
_PURGE_INTERVAL = 300
_PURGE_GROWTH = 8


class CdclSearch(Search):
    """The search for one solution of a problem, or for a proof that it has none."""

    def __init__(self, problem: ExactCover, unit: int, control: Control) -> None:
        """The search restarts after `unit` conflicts, times each term of Luby's sequence."""
        self._control = control
        self._unit = unit
        self._state = new_state(problem, control)
        self._state.registers[NEXT_PURGE] = _PURGE_INTERVAL
        self.setup_work = _SETUP_WORK + _SETUP_WORK_PER_ENTRY * len(problem.entries)

    def run(self, budget: int) -> Report:
        state = self._state
        outcome = search.load(self._control)(state, self._unit, budget * _STEPS_PER_WORK)
        self.work = state.registers.item(STEPS) // _STEPS_PER_WORK
        self.done = outcome == _REFUTED  # After one solution, there may be others.
        if outcome != _SOLVED:
            return self.report()
        self.total = 1
        solution = np.flatnonzero(state.values[: state.n_options] > 0)
        return self.report([solution[np.newaxis]])


@Kernel
def search(state: CdclState, unit: int, steps: int) -> int:
    """Take about so many steps. Return `_SOLVED`, `_REFUTED` or `_UNFINISHED`."""
    registers = state.registers
    stop = registers[STEPS] + steps
    while registers[STEPS] < stop:
        propagate(state)
        if registers[CONFLICT] != NO_CONFLICT:
            if not registers[LEVEL]:
                return _REFUTED
            _resolve_conflict(state, unit)
        elif registers[N_MET] == len(state.needed):
            return _SOLVED
        else:
            state.level_ends[registers[LEVEL]] = registers[HEIGHT]
            registers[LEVEL] += 1
            assign(state, 2 * choose_option(state) + TO_TRUE, DECIDED)
    return _UNFINISHED


@inlined
def _resolve_conflict(state: CdclState, unit: int) -> None:
    """Learn from a conflict and backjump, or restart if it is time to."""
    registers = state.registers
    registers[N_CONFLICTS] += 1
    registers[N_RECENT_CONFLICTS] += 1
    registers[WINNERS_HEIGHT] = STALE

    if registers[N_MET] > registers[MOST_MET]:  # The search beats its record: see `_FADE`.
        registers[MOST_MET] = registers[N_MET]
        registers[STEPS] += _SAVING_STEPS_PER_ITEM * len(state.needed)
        for item in state.needed:
            is_met = state.spare[ix(item)] > OPEN_BELOW
            if is_met:
                state.best_option[ix(item)] = state.latest_option[ix(item)]

    longest_clause = HEADER + len(state.values)
    is_arena_full = registers[ARENA_END] + longest_clause >= len(state.arena)
    if is_arena_full or registers[N_RECENT_CONFLICTS] > registers[LUBY_TERM] * unit:
        _restart(state)
        n_conflicts = registers[N_CONFLICTS]
        if is_arena_full or n_conflicts > registers[NEXT_PURGE]:
            interval = _PURGE_INTERVAL + _PURGE_GROWTH * int(n_conflicts**0.5)
            registers[NEXT_PURGE] = n_conflicts + interval
            purge(state)
    else:
        learn(state)

    activity = state.activity
    activity[BUMP] /= _DECAY
    if activity[BUMP] > _MOST_BUMP:
        for k in range(len(activity)):
            activity[k] = max(activity[k] * _RESCALING, _RESCALING)


@inlined
def _restart(state: CdclState) -> None:
    """Go back to level 0, and on to the next term of Luby's sequence: 1, 1, 2, 1, 1, 2, 4, ..."""
    backjump(state, 0)
    registers = state.registers
    registers[N_RECENT_CONFLICTS] = 0
    registers[MOST_MET] = int(_FADE * registers[MOST_MET])

    # This is Knuth's reluctant doubling. A round ends at the lowest set bit of its own number.
    luby_round = registers[LUBY_ROUND]
    term = registers[LUBY_TERM]
    if term == luby_round & -luby_round:
        registers[LUBY_ROUND] = luby_round + 1
        registers[LUBY_TERM] = 1
    else:
        registers[LUBY_TERM] = 2 * term

    # The best assignment may hide a flaw that no search mends, such as a hole of the wrong area. So
    # after each term that is the longest yet, from 4 on, it is forgotten, and so is the activity.
    is_longest_yet = term == luby_round  # A term of 2 ** k first comes in round 2 ** k.
    if is_longest_yet and term > 2:
        registers[MOST_MET] = 0
        for item in state.needed:
            state.best_option[item] = NO_OPTION
            state.activity[item] = _FORGOTTEN_ACTIVITY * state.activity[BUMP]
