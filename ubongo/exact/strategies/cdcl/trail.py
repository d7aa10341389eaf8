"""Puts literals on the trail, and takes them off again. `state.py` has a picture of it."""

from __future__ import annotations

from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import inlined, shared

from .state import (
    CLOSED,
    CONFLICT,
    CONFLICT_REASON,
    HEAD,
    HEIGHT,
    LEVEL,
    N_MET,
    NO_CONFLICT,
    CdclState,
)


@inlined
def assign(state: CdclState, literal: int, reason: int) -> None:
    """Make a literal hold. If its opposite holds already, note the conflict."""
    registers = state.registers
    variable = literal >> 1
    sign = 1 - 2 * (literal & 1)
    value = state.values[ix(variable)]
    place = registers[HEIGHT]
    if not value:
        state.values[ix(variable)] = sign * (place + 1)
        registers[HEIGHT] = place + 1
        state.trail[ix(place)] = literal
        state.reasons[ix(place)] = reason
    elif sign * value < 0:
        registers[CONFLICT] = literal
        registers[CONFLICT_REASON] = reason


@inlined
def truth_of(state: CdclState, literal: int) -> int:
    """A number that is positive if a literal holds, negative if it is false, and otherwise 0."""
    sign = 1 - 2 * (literal & 1)
    return int(sign * state.values[ix(literal >> 1)])


@shared
def backjump(state: CdclState, level: int) -> None:
    """Undo all the levels after this one, and clear the conflict."""
    registers = state.registers
    n_items = len(state.room)
    height = state.level_ends[level]
    for place in range(height, registers[HEIGHT]):
        state.values[ix(state.trail[ix(place)] >> 1)] = 0

    # Only the literals that were propagated have changed the items' counts.
    for place in range(height, registers[HEAD]):
        literal = state.trail[ix(place)]
        variable = literal >> 1
        if literal & 1:  # This undoes `_propagate_false`, and what follows it `_propagate_true`.
            at = state.needed_starts[ix(variable)]
            end = state.needed_starts[ix(variable + 1)]
            while at < end:
                state.spare[ix(state.needed_entries[ix(at)])] += 1
                at += 1
            continue
        for at in range(state.starts[ix(variable)], state.starts[ix(variable + 1)]):
            row = state.entries[ix(at)]
            if row < n_items:
                if not state.lacking[ix(row)]:
                    state.spare[ix(row)] -= CLOSED
                    registers[N_MET] -= 1
                state.lacking[ix(row)] += 1
                state.room[ix(row)] += 1

    registers[HEIGHT] = height
    registers[HEAD] = height
    registers[LEVEL] = level
    registers[CONFLICT] = NO_CONFLICT
