"""Puts literals on the trail, and takes them off again. `state.py` has a picture of it."""

from __future__ import annotations

from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import IntsOut, inlined

from .state import (
    CLOSED,
    CONFLICT,
    CONFLICT_REASON,
    HEAD,
    HEIGHT,
    LEVEL,
    N_MET,
    NO_CONFLICT,
    STEPS,
    TO_FALSE,
    CdclState,
)

# These steps are charged for a list of variables that is gone through, and one more for each.
_LIST_STEPS = 12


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
        state.levels[ix(place)] = registers[LEVEL]
    elif sign * value < 0:
        registers[CONFLICT] = literal
        registers[CONFLICT_REASON] = reason


@inlined
def rule_out(state: CdclState, variables: IntsOut, first: int, end: int, reason: int) -> None:
    """Make a range of variables false, for a reason `BY_LITERAL`.

    One that is true, and is still waiting to be propagated, is a conflict.
    """
    registers = state.registers
    values = state.values
    height = registers[HEIGHT]
    latest_true = 0
    for at in range(first, end):
        # Whether a variable is free cannot be foreseen, and a branch on it would triple the time.
        # So each is written past the trail's end, which then moves on by 0 or 1.
        variable = variables[ix(at)]
        value = values[ix(variable)]
        is_free = int(value == 0)
        state.trail[ix(height)] = 2 * variable + TO_FALSE
        state.reasons[ix(height)] = reason
        height += is_free
        values[ix(variable)] = value - (height & -is_free)
        latest_true = max(latest_true, value)
    registers[HEIGHT] = height
    registers[STEPS] += _LIST_STEPS + end - first
    if latest_true > registers[HEAD]:
        registers[CONFLICT] = state.trail[ix(latest_true - 1)] ^ 1
        registers[CONFLICT_REASON] = reason


@inlined
def settle_rest(state: CdclState, item: int, to: int, reason: int) -> None:
    """Set an item's variables `TO_TRUE` or `TO_FALSE`, but for those propagated the other way.

    One that has the other value, and is still waiting to be propagated, is a conflict.
    """
    head = state.registers[HEAD]
    other_sign = 2 * to - 1
    first = state.row_starts[ix(item)]
    end = state.row_starts[ix(item + 1)]
    for at in range(first, end):
        member = state.members[ix(at)]
        # This is 0 if the member is free, and its place from 1 if it has the other value.
        other_place = other_sign * state.values[ix(member)]
        if not other_place or other_place > head:
            assign(state, 2 * member + to, reason)
    state.registers[STEPS] += _LIST_STEPS + end - first


@inlined
def truth_of(values: IntsOut, literal: int) -> int:
    """A number that is positive if a literal holds, negative if it is false, and otherwise 0."""
    sign = 1 - 2 * (literal & 1)
    return int(sign * values[ix(literal >> 1)])


@inlined
def backjump(state: CdclState, level: int) -> None:
    """Undo all the levels after this one, and clear the conflict."""
    registers = state.registers
    height = state.level_ends[level]
    head = registers[HEAD]
    for place in range(height, registers[HEIGHT]):
        literal = state.trail[ix(place)]
        variable = literal >> 1
        state.values[ix(variable)] = 0
        if place >= head:  # Only the literals that were propagated have changed the counts.
            continue
        at = state.need_starts[ix(variable)]
        end = state.need_starts[ix(variable + 1)]
        if literal & 1:  # This undoes `_propagate_false`, and what follows it `_propagate_true`.
            while at < end:
                state.spare[ix(state.needs[ix(at)])] += 1
                at += 1
            continue
        while at < end:
            need = state.needs[ix(at)]
            at += 1
            if not state.lacking[ix(need)]:
                state.spare[ix(need)] -= CLOSED
                registers[N_MET] -= 1
            state.lacking[ix(need)] += 1
        for at in range(state.entry_starts[ix(variable)], state.entry_starts[ix(variable + 1)]):
            row = state.entries[ix(at)]
            if row < len(state.room):
                state.room[ix(row)] += 1

    registers[HEIGHT] = height
    registers[HEAD] = height
    registers[LEVEL] = level
    registers[CONFLICT] = NO_CONFLICT
