"""Unit propagation: works out all that the literals on the trail force.

    a true variable     makes its rivals false and its pairs true; and if an item has no `room`
                        left, the rest of its variables false
    a false variable    if a need has none to `spare`, makes the rest true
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
    BY_LITERAL,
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
    kind_and_source,
    reason_of,
)
from .trail import assign, rule_out, settle_rest

# These steps are charged for a variable, and for each of its needs. They pay for undoing it too.
_TRUE_STEPS = 30
_FALSE_STEPS = 6
_STEPS_PER_NEED = 2


@inlined
def propagate(state: CdclState) -> None:
    """Propagate the trail's new literals, and those that they force, up to the first conflict."""
    registers = state.registers
    place = registers[HEAD]
    while place < registers[HEIGHT] and registers[CONFLICT] == NO_CONFLICT:
        literal = state.trail[ix(place)]
        registers[HEAD] = place + 1
        if literal & 1:
            _propagate_false(state, literal >> 1, place)
        else:
            _propagate_true(state, literal >> 1, place)
        if state.watches[ix(literal ^ 1)]:
            visit_watches(state, literal ^ 1)
        place += 1


@inlined
def _propagate_true(state: CdclState, variable: int, place: int) -> None:
    """Count a true variable in each of its items, rule out its rivals, and make its pairs true."""
    by_this = reason_of(BY_LITERAL, place)
    first = state.rival_starts[ix(variable)]
    rule_out(state, state.rivals, first, state.rival_starts[ix(variable + 1)], by_this)

    at = state.need_starts[ix(variable)]
    end = state.need_starts[ix(variable + 1)]
    state.registers[STEPS] += _TRUE_STEPS + _STEPS_PER_NEED * (end - at)
    while at < end:
        need = state.needs[ix(at)]
        at += 1
        state.latest[ix(need)] = variable
        state.lacking[ix(need)] -= 1
        if not state.lacking[ix(need)]:
            state.spare[ix(need)] += CLOSED
            state.registers[N_MET] += 1

    n_items = len(state.room)
    for at in range(state.entry_starts[ix(variable)], state.entry_starts[ix(variable + 1)]):
        row = state.entries[ix(at)]
        if row >= n_items:  # The row is a pair's.
            pair = row - n_items + state.n_options
            assign(state, 2 * pair + TO_TRUE, by_this)
            continue
        state.room[ix(row)] -= 1
        if state.high[ix(row)] == 1:
            first = state.row_starts[ix(row)]
            rule_out(state, state.members, first, state.row_starts[ix(row + 1)], by_this)
        elif not state.room[ix(row)]:
            settle_rest(state, row, TO_FALSE, reason_of(BY_ITEM, row))


@inlined
def _propagate_false(state: CdclState, variable: int, place: int) -> None:
    """Count a false variable in each of its needs. If it is a pair, rule out its options."""
    at = state.need_starts[ix(variable)]
    end = state.need_starts[ix(variable + 1)]
    state.registers[STEPS] += _FALSE_STEPS + _STEPS_PER_NEED * (end - at)
    while at < end:
        need = state.needs[ix(at)]
        at += 1
        state.spare[ix(need)] -= 1
        if not state.spare[ix(need)]:
            item = state.item_of[ix(need)]
            settle_rest(state, item, TO_TRUE, reason_of(BY_ITEM, item))

    if variable >= state.n_options:
        # If one literal has ruled out the pair, that one is blamed for the pair's options too.
        reason = state.reasons[ix(place)]
        kind, _ = kind_and_source(reason)
        if kind != BY_LITERAL:
            reason = reason_of(BY_LITERAL, place)
        row = variable - state.n_options + len(state.room)
        first = state.row_starts[ix(row)]
        rule_out(state, state.members, first, state.row_starts[ix(row + 1)], reason)
