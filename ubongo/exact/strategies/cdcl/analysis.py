"""Conflict analysis: learns a clause from a conflict, which forces a literal after a backjump.

    trail    | level 0 | . a . | . . b . | . . . | decision . . u . x . y . | conflict
    clause   not u, not b, not a         ^ the backjump goes to here, and then makes u false

The conflict is replaced by its causes, latest first, until just one of the current level is left.
That one, u, is the *first unique implication point*, or first UIP (Marques-Silva and Sakallah,
1996). The clause says that it and the causes from earlier levels cannot all hold. Then it is
*minimised*: a cause is left out if the others imply it (Sörensson and Biere, 2009).

A variable that one literal has ruled out is never a cause. That literal stands in for it, and for
the many others that it has ruled out. So clauses are short, and speak mostly of what was chosen.

Throughout, a cause is known by its place on the trail.
"""

from __future__ import annotations

from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import IntsOut, inlined

from .clauses import HEADER, LIFE, SIZE, life_of
from .state import (
    ARENA_END,
    BUMP,
    BY_CLAUSE,
    BY_ITEM,
    BY_LITERAL,
    CONFLICT,
    CONFLICT_REASON,
    DECIDED,
    HEIGHT,
    LEVEL,
    N_CONFLICTS,
    N_MINIMISED,
    STAMP,
    STEPS,
    CdclState,
    kind_and_source,
)

# A place's mark is one of these, plus `_N_MARKS` times the number of the conflict. So `marks` is
# never cleared.
_SEEN = 0  # It is a cause of the conflict, or those of earlier levels imply it.
_NOT_IMPLIED = 1
_N_MARKS = 2

# Minimising gives up at a reason with more causes than this, and when so many are waiting.
_MOST_CAUSES = 30
MOST_WAITING = 1_000

# These steps are charged for a reason that is read, each variable in it, and each cause.
_REASON_STEPS = 20
_STEPS_PER_VARIABLE = 3
_CAUSE_STEPS = 20


@inlined
def learn(state: CdclState) -> tuple[int, int, int]:
    """Write the conflict's clause at the arena's end, with the literals to watch first.

    Return its size, its glue, and the level at which it forces its first literal.
    """
    clause = state.arena[state.registers[ARENA_END] + HEADER :]
    size = _minimise(state, clause, _find_first_uip(state, clause))
    glue = _count_levels(state, clause, size) - 1
    latest = 0
    for k in range(1, size):
        if clause[k] > clause[latest] or not latest:
            latest = k
    level = 0
    if latest:  # It was the last to turn false, so it is watched.
        level = state.levels[clause[latest]]
        clause[1], clause[latest] = clause[latest], clause[1]
    for k in range(size):
        clause[k] = state.trail[ix(clause[k])] ^ 1
    return size, glue, level


@inlined
def _find_first_uip(state: CdclState, clause: IntsOut) -> int:
    """Write the UIP and the causes from earlier levels, and return how many those are.

    The needs of every cause gain activity, and every clause that has a part gains life.
    """
    registers = state.registers
    marks = state.marks
    seen = _N_MARKS * registers[N_CONFLICTS] + _SEEN
    root_end = state.level_ends[0]  # What holds at level 0 always holds, and needs no mention.
    level_start = state.level_ends[registers[LEVEL] - 1]
    size = 1
    n_pending = 0  # The causes from the current level that have yet to be replaced.

    # The conflict's causes are the opposite literal, which holds, and those of its own literal.
    place = registers[HEIGHT]
    literal = registers[CONFLICT]
    reason = registers[CONFLICT_REASON]
    state.causes[0] = _cause_of(state.reasons, state.values[literal >> 1])
    n_causes = 1
    while True:
        n_causes = _push_causes(state, literal, reason, place, n_causes)
        kind, source = kind_and_source(reason)
        if kind == BY_CLAUSE:
            life = life_of(_count_levels(state, state.causes, n_causes))
            state.arena[ix(source + LIFE)] = max(state.arena[ix(source + LIFE)], life)
        for k in range(n_causes):
            cause = state.causes[k]
            if cause < root_end or marks[ix(cause)] == seen:
                continue
            marks[ix(cause)] = seen
            _bump(state, state.trail[ix(cause)] >> 1)
            if cause >= level_start:
                n_pending += 1
            else:
                clause[ix(size)] = cause
                size += 1

        # The latest pending cause is replaced next. If it is the only one, it is the UIP.
        place -= 1
        while marks[ix(place)] != seen:
            place -= 1
        n_pending -= 1
        if not n_pending:
            clause[0] = place
            return size
        literal = state.trail[ix(place)]
        reason = state.reasons[ix(place)]
        n_causes = 0


@inlined
def _bump(state: CdclState, variable: int) -> None:
    """Add to the activity of a variable's needs. One that needs many options gains less by each."""
    for at in range(state.need_starts[ix(variable)], state.need_starts[ix(variable + 1)]):
        need = state.needs[ix(at)]
        state.activity[ix(need)] += state.gauges[BUMP] / state.low[ix(need)]
    state.registers[STEPS] += _CAUSE_STEPS


@inlined
def _minimise(state: CdclState, clause: IntsOut, size: int) -> int:
    """Leave out the causes that the others imply. Return how many are left.

    This is a depth-first search from each, back through the reasons. A cause is implied if all of
    its own causes are. The complement of a place is on the stack while those are looked at.
    """
    marks = state.marks
    stack = state.causes
    seen = _N_MARKS * state.registers[N_CONFLICTS] + _SEEN
    not_implied = seen - _SEEN + _NOT_IMPLIED
    root_end = state.level_ends[0]

    # A cause can be implied only if its level has an earlier one that is in the clause. So each of
    # the clause's levels is marked with a number that is larger for an earlier place.
    state.registers[STAMP] += len(marks) + 1
    stamp = state.registers[STAMP]
    for k in range(1, size):
        level = state.levels[ix(clause[k])]
        state.level_marks[ix(level)] = max(state.level_marks[ix(level)], stamp - clause[k])

    n_kept = 1
    for k in range(1, size):
        start = clause[k]
        stack[0] = start
        top = 1
        while top:
            place = stack[ix(top - 1)]
            if place < 0:
                marks[ix(~place)] = seen
            elif place == start or (place >= root_end and marks[ix(place)] != seen):
                reason = state.reasons[ix(place)]
                is_first = state.level_marks[ix(state.levels[ix(place)])] <= stamp - place
                is_hopeless = is_first or reason == DECIDED or marks[ix(place)] == not_implied
                if is_hopeless or top > MOST_WAITING:
                    break
                stack[ix(top - 1)] = ~place
                below = top
                top = _push_causes(state, state.trail[ix(place)], reason, place, top)
                if top - below > _MOST_CAUSES:
                    break
                continue
            top -= 1
        if not top:
            continue
        clause[ix(n_kept)] = start
        n_kept += 1
        for at in range(1, top):
            if stack[at] < 0:
                marks[ix(~stack[at])] = not_implied
    state.registers[N_MINIMISED] += size - n_kept
    return n_kept


@inlined
def _count_levels(state: CdclState, places: IntsOut, n_places: int) -> int:
    """The number of different levels that so many places are on."""
    state.registers[STAMP] += 1
    stamp = state.registers[STAMP]
    n_levels = 0
    for k in range(n_places):
        level = state.levels[ix(places[k])]
        n_levels += state.level_marks[ix(level)] != stamp  # A branch here would be slow.
        state.level_marks[ix(level)] = stamp
    return n_levels


@inlined
def _push_causes(state: CdclState, literal: int, reason: int, place: int, top: int) -> int:
    """Put what forced the literal at a place on the stack of `causes`. Return its new top."""
    values = state.values
    causes = state.causes
    kind, source = kind_and_source(reason)
    if kind == BY_LITERAL:
        causes[ix(top)] = source
        return top + 1

    # Each value is written in any case, and is kept by adding a truth value, with no branch.
    bottom = top
    if kind == BY_ITEM:
        first = state.row_starts[ix(source)]
        end = state.row_starts[ix(source + 1)]
        other_sign = 1 if literal & 1 else -1  # The causes have the other value, and came before.
        for at in range(first, end):
            member = state.members[ix(at)]
            causes[ix(top)] = values[ix(member)]
            other_place = other_sign * values[ix(member)]
            top += (other_place > 0) & (other_place <= place) & (member != literal >> 1)
    else:  # The kind is `BY_CLAUSE`. A decision is never replaced, so it does not come here.
        first = source + HEADER
        end = first + state.arena[ix(source + SIZE)]
        for at in range(first, end):
            other = state.arena[ix(at)]
            causes[ix(top)] = values[ix(other >> 1)]
            top += other != literal
    for k in range(bottom, top):
        causes[ix(k)] = _cause_of(state.reasons, causes[ix(k)])
    state.registers[STEPS] += _REASON_STEPS + _STEPS_PER_VARIABLE * (end - first)
    return top


@inlined
def _cause_of(reasons: IntsOut, value: int) -> int:
    """The place of a variable with this value, or that of the one literal which ruled it out."""
    place = abs(value) - 1
    kind, source = kind_and_source(reasons[ix(place)])
    return source if (value < 0) & (kind == BY_LITERAL) else place
