"""Unit propagation: works out all that the literals on the trail force.

    a true variable     makes its pairs true; and if an item has no `room` left, the rest false
    a false variable    if an item has none to `spare`, makes the rest true
    a false pair        makes its options false
    any literal         may leave a clause with just one literal that can hold

The items' bounds are never written out as clauses. Their counts do the same job.
"""

from __future__ import annotations

from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import inlined

from .clauses import visit_watches
from .state import (
    BY_ITEM,
    BY_VARIABLE,
    CLOSED,
    CONFLICT,
    HEAD,
    HEIGHT,
    N_MET,
    NO_CONFLICT,
    STEPS,
    TO_FALSE,
    TO_TRUE,
    CdclState,
    reason_of,
)
from .trail import assign

# These are the steps that are charged for a false variable, and for settling the rest of a row.
_FALSE_STEPS = 12
_FALSE_STEPS_PER_ITEM = 3
_ROW_STEPS = 10
_ROW_STEPS_PER_MEMBER = 2


@inlined
def propagate(state: CdclState) -> None:
    """Propagate the trail's new literals, and those that they force, up to the first conflict."""
    registers = state.registers
    while registers[HEAD] < registers[HEIGHT] and registers[CONFLICT] == NO_CONFLICT:
        literal = state.trail[ix(registers[HEAD])]
        registers[HEAD] += 1
        if literal & 1:
            _propagate_false(state, literal >> 1)
        else:
            _propagate_true(state, literal >> 1)
        if state.watches[ix(literal ^ 1)]:
            visit_watches(state, literal ^ 1)


@inlined
def _propagate_true(state: CdclState, variable: int) -> None:
    """Count a true variable in each of its items, and make its pairs true."""
    n_items = len(state.room)
    by_this_variable = reason_of(BY_VARIABLE, variable)
    for at in range(state.starts[ix(variable)], state.starts[ix(variable + 1)]):
        row = state.entries[ix(at)]
        if row >= n_items:  # The row is a pair's.
            pair = row - n_items + state.n_options
            assign(state, 2 * pair + TO_TRUE, by_this_variable)
            continue
        state.lacking[ix(row)] -= 1
        state.room[ix(row)] -= 1
        state.latest_option[ix(row)] = variable
        if not state.lacking[ix(row)]:
            state.spare[ix(row)] += CLOSED
            state.registers[N_MET] += 1
        if not state.room[ix(row)]:
            is_alone = state.high[ix(row)] == 1
            reason = by_this_variable if is_alone else reason_of(BY_ITEM, row)
            settle_rest(state, row, TO_FALSE, reason)


@inlined
def _propagate_false(state: CdclState, variable: int) -> None:
    """Count a false variable in each of its needed items. If it is a pair, rule out its options."""
    at = state.needed_starts[ix(variable)]
    end = state.needed_starts[ix(variable + 1)]
    state.registers[STEPS] += _FALSE_STEPS + _FALSE_STEPS_PER_ITEM * (end - at)
    while at < end:
        item = state.needed_entries[ix(at)]
        at += 1
        state.spare[ix(item)] -= 1
        if not state.spare[ix(item)]:
            settle_rest(state, item, TO_TRUE, reason_of(BY_ITEM, item))
    if variable >= state.n_options:
        row = variable - state.n_options + len(state.room)
        settle_rest(state, row, TO_FALSE, reason_of(BY_VARIABLE, variable))


@inlined
def settle_rest(state: CdclState, row: int, to: int, reason: int) -> None:
    """Set a row's variables `TO_TRUE` or `TO_FALSE`, but for those propagated the other way.

    One that has the other value, and is still waiting to be propagated, is a conflict.
    """
    head = state.registers[HEAD]
    other_sign = 2 * to - 1
    first = state.row_starts[ix(row)]
    end = state.row_starts[ix(row + 1)]
    for at in range(first, end):
        member = state.members[ix(at)]
        # This is 0 if the member is free, and its place from 1 if it has the other value.
        other_place = other_sign * state.values[ix(member)]
        if not other_place or other_place > head:
            assign(state, 2 * member + to, reason)
    state.registers[STEPS] += _ROW_STEPS + _ROW_STEPS_PER_MEMBER * (end - first)
