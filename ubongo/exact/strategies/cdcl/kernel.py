"""Conflict-driven clause learning on items and options: the main loop, and its restarts.

    after propagation                        the search
    a conflict at level 0                    has proved that there is no solution
    any other conflict                       learns a clause, and backjumps or restarts
    no conflict, and no need is open         has a solution
    no conflict, and some need is open       decides on a variable, at a new level

There is a variable for each option, and for each pair of an item and a colour: `state.py` has the
layout. At a conflict the search works out which earlier choices were to blame, keeps that as a
clause, and backjumps to the latest of them. A restart goes back to level 0 instead, and keeps the
clauses and the needs' activity. The kernel runs one epoch at a time: see `epochs.py`.
"""

from __future__ import annotations

from typing import NamedTuple

from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import Kernel, inlined

from .analysis import learn
from .branching import decide
from .clauses import HEADER, keep_clause, life_of, purge
from .propagation import propagate
from .state import (
    ARENA_END,
    BUMP,
    BY_CLAUSE,
    CONFLICT,
    DECIDED,
    LEVEL,
    MOST_MET,
    N_CONFLICTS,
    N_MET,
    N_RECENT_CONFLICTS,
    N_RESTARTS,
    NO_CONFLICT,
    OPEN_BELOW,
    POOL_END,
    RECENT_GLUE,
    STALE,
    STEPS,
    USUAL_BYSTANDERS,
    USUAL_GLUE,
    WINNERS_HEIGHT,
    CdclState,
    reason_of,
)
from .trail import assign, backjump

# These say how the kernel has ended.
UNFINISHED = 0
EPOCH_ENDED = 1
SOLVED = 2
REFUTED = 3

_CONFLICT_STEPS = 100

# The bump grows at each conflict, so that recent conflicts count most. All activity is scaled down
# before it can overflow.
_MOST_BUMP = 1e60
_RESCALING = 1e-60

# The recent and the usual averages are over about so many conflicts. The focused mode restarts when
# the recent glue is above the usual one by this factor.
_RECENT_SPAN = 30
_USUAL_SPAN = 3_000
_GLUE_MARGIN = 1.1


class Epoch(NamedTuple):
    """How the search goes on until the next purge."""

    end: int  # It ends when there have been so many conflicts in all.
    is_stable: int  # Whether it is in the stable mode, and not the focused one.
    gap: int  # At least so many conflicts pass between restarts.
    memory: int  # Activity decays by one part in so many at each conflict.
    seed: int  # This breaks ties.


@Kernel
def search(state: CdclState, epoch: Epoch, stop: int) -> int:
    """Search until `STEPS` has reached `stop`, or the epoch has ended. Return how it ended."""
    registers = state.registers
    if not registers[POOL_END]:
        purge(state)
    while registers[STEPS] < stop:
        propagate(state)
        if registers[CONFLICT] != NO_CONFLICT:
            if not registers[LEVEL]:
                return REFUTED
            if _resolve_conflict(state, epoch):
                registers[POOL_END] = 0
                return EPOCH_ENDED
        elif registers[N_MET] == len(state.spare):
            return SOLVED
        else:
            decide(state, epoch.seed)
    return UNFINISHED


@inlined
def _resolve_conflict(state: CdclState, epoch: Epoch) -> bool:
    """Learn from a conflict, and backjump or restart. Return whether the epoch has ended."""
    registers = state.registers
    registers[N_CONFLICTS] += 1
    registers[N_RECENT_CONFLICTS] += 1
    registers[WINNERS_HEIGHT] = STALE
    registers[STEPS] += _CONFLICT_STEPS

    if registers[N_MET] > registers[MOST_MET]:
        registers[MOST_MET] = registers[N_MET]
        registers[STEPS] += len(state.spare)
        for need in range(len(state.spare)):
            if state.spare[ix(need)] > OPEN_BELOW:
                state.target[ix(need)] = state.latest[ix(need)]

    size, glue, level = learn(state)
    forced = state.arena[registers[ARENA_END] + HEADER]
    reason = DECIDED
    if size > 1:
        reason = reason_of(BY_CLAUSE, keep_clause(state, size, life_of(glue)))

    gauges = state.gauges
    n_conflicts = registers[N_CONFLICTS]
    bystanders = registers[LEVEL] - 1 - glue
    usual_span = min(n_conflicts, _USUAL_SPAN)
    gauges[RECENT_GLUE] += (glue - gauges[RECENT_GLUE]) / min(n_conflicts, _RECENT_SPAN)
    gauges[USUAL_GLUE] += (glue - gauges[USUAL_GLUE]) / usual_span
    gauges[USUAL_BYSTANDERS] += (bystanders - gauges[USUAL_BYSTANDERS]) / usual_span

    longest_clause = HEADER + len(state.values)
    is_arena_full = registers[ARENA_END] + longest_clause >= len(state.arena)
    has_ended = is_arena_full or n_conflicts >= epoch.end
    restarts = _is_restart_due(state, epoch) or has_ended
    backjump(state, 0 if restarts else level)
    if registers[LEVEL] == level:
        assign(state, forced, reason)

    gauges[BUMP] += gauges[BUMP] / epoch.memory
    if gauges[BUMP] > _MOST_BUMP:
        gauges[BUMP] *= _RESCALING
        for need in range(len(state.activity)):
            state.activity[need] = max(state.activity[need] * _RESCALING, _RESCALING)
    return bool(has_ended)


@inlined
def _is_restart_due(state: CdclState, epoch: Epoch) -> bool:
    """Whether to restart at this conflict. If so, the restart is counted."""
    registers = state.registers
    gauges = state.gauges
    if epoch.is_stable:
        # The gap is multiplied by 1, 2, 1, 4, 1, 2, 1, 8, ..., so each length gets as much work.
        number = registers[N_RESTARTS] + 1
        if registers[N_RECENT_CONFLICTS] < epoch.gap * (number & -number):
            return False
        registers[N_RESTARTS] = number
    else:
        is_going_badly = gauges[RECENT_GLUE] > _GLUE_MARGIN * gauges[USUAL_GLUE]
        if registers[N_RECENT_CONFLICTS] < epoch.gap or not is_going_badly:
            return False
    registers[N_RECENT_CONFLICTS] = 0
    return True
