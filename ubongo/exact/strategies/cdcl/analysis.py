"""Conflict analysis: learns a clause from a conflict, and backjumps to where that forces a literal.

    trail    | level 0 | . a . | . . b . | . . . | decision . . u . x . y . | conflict
    clause   not u, not b, not a         ^ the backjump goes to here, and then makes u false

The conflict is replaced by its causes, latest first, until just one of the current level is left.
That one, u, is the *first unique implication point*, or first UIP (Marques-Silva and Sakallah,
1996). The clause says that it and the causes from earlier levels cannot all hold.
"""

from __future__ import annotations

from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import inlined, shared

from .clauses import HEADER, IS_USED, SIZE, add_learnt
from .state import (
    ARENA_END,
    BUMP,
    BY_ITEM,
    BY_VARIABLE,
    CONFLICT,
    CONFLICT_REASON,
    HEIGHT,
    LEVEL,
    N_CONFLICTS,
    STEPS,
    CdclState,
    kind_and_source,
)
from .trail import backjump

# An item that is needed more often than this gains no activity. It is a tile with many copies, and
# to branch on it would scatter them.
_FEW_COPIES = 4

# If an item's reason has more options than this, the variables that ruled them out are blamed
# instead. Those are far fewer.
_LONG_REASON = 8

# To read a reason is charged some steps, one for each variable, and more for each that is slow to
# read. Only the first `_SCATTERED` count as slow. The rest of a row lies close together.
_REASON_STEPS = 30
_SCATTERED_STEPS = 5
_SCATTERED = 256


@shared
def learn(state: CdclState) -> None:
    """Learn the conflict's first-UIP clause, backjump, and assign the opposite of the UIP."""
    registers = state.registers
    seen = state.seen
    stamp = registers[N_CONFLICTS]  # Each conflict has its own, so `seen` is never cleared.
    level = registers[LEVEL]
    root_end = state.level_ends[0]  # What holds at level 0 always holds, and needs no mention.
    level_start = state.level_ends[level - 1]

    # The literals are written straight into the arena, where `add_learnt` will find them.
    clause = state.arena[registers[ARENA_END] + HEADER :]
    size = 1  # The first literal will be the UIP's.
    latest_place = -1  # That of the latest cause from an earlier level.
    n_pending = 0  # The causes from the current level that have yet to be replaced.

    # The conflict's causes are those of its literal, and the opposite literal that holds.
    place = registers[HEIGHT]
    conflict = registers[CONFLICT]
    n_causes = _list_causes(state, conflict, registers[CONFLICT_REASON], place)
    state.causes[n_causes] = conflict >> 1
    n_causes += 1
    while True:
        for variable in state.causes[:n_causes]:
            cause_place = abs(state.values[ix(variable)]) - 1
            if cause_place < root_end or seen[ix(cause_place)] == stamp:
                continue
            seen[ix(cause_place)] = stamp
            if cause_place >= level_start:
                n_pending += 1
                continue
            clause[size] = state.trail[ix(cause_place)] ^ 1
            if cause_place > latest_place:  # It was the last to turn false, so it is watched.
                latest_place = cause_place
                clause[1], clause[size] = clause[size], clause[1]
            size += 1

        # The latest pending cause is replaced next. If it is the only one, it is the UIP.
        place -= 1
        while seen[ix(place)] != stamp:
            place -= 1
        n_pending -= 1
        if not n_pending:
            break
        n_causes = _list_causes(state, state.trail[place], state.reasons[place], place)
    clause[0] = state.trail[place] ^ 1

    # The backjump goes to the level of the latest earlier cause, or to 0 if there is none.
    while level and state.level_ends[level - 1] > latest_place:
        level -= 1
    backjump(state, level)
    add_learnt(state, size)


@inlined
def _list_causes(state: CdclState, literal: int, reason: int, place: int) -> int:
    """Fill `causes` with the variables that forced the literal at a place. Return how many.

    The item or the clause that is the reason is noted as having had a part in a conflict.
    """
    values = state.values
    causes = state.causes
    kind, source = kind_and_source(reason)
    if kind == BY_VARIABLE:
        causes[0] = source
        return 1

    # Each variable is written in any case, and is kept by adding a truth value, with no branch.
    n_causes = 0
    if kind == BY_ITEM:
        if state.low[source] <= _FEW_COPIES:
            state.activity[source] += state.activity[BUMP]
        first = state.row_starts[source]
        end = state.row_starts[source + 1]
        other_sign = 1 if literal & 1 else -1  # The causes have the other value, and came before.
        for member in state.members[first:end]:
            causes[ix(n_causes)] = member
            n_causes += (0 < other_sign * values[ix(member)] <= place) & (member != literal >> 1)
    else:  # The kind is `BY_CLAUSE`. A decision is never replaced, so it does not come here.
        state.arena[source + IS_USED] = 1
        first = source + HEADER
        end = first + state.arena[source + SIZE]
        for other in state.arena[first:end]:
            causes[ix(n_causes)] = other >> 1
            n_causes += other != literal

    # A false option gives way to the one variable that ruled it out: always if that is a pair, and
    # otherwise if the reason is long.
    is_long = kind == BY_ITEM and n_causes > _LONG_REASON
    for k in range(n_causes):
        value = values[ix(causes[k])]
        if value < 0:
            its_kind, its_source = kind_and_source(state.reasons[ix(-value - 1)])
            if its_kind == BY_VARIABLE and (is_long or its_source >= state.n_options):
                causes[k] = its_source
    n_read = end - first
    state.registers[STEPS] += _REASON_STEPS + _SCATTERED_STEPS * min(n_read, _SCATTERED) + n_read
    return n_causes
