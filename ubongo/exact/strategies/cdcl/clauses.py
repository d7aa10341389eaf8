"""The clauses, and their watched literals. A clause says that one of its literals must hold.

    arena    | unused | clauses of support, which stay | learnt clauses |            |
                                                       FIRST_LEARNT     ARENA_END
    clause   | size | is used | next watch | next watch | last look | literal | literal | ... |

`preparation.py` explains the clauses of support.

A clause is known by its place in the arena. Its first two literals are *watched*: it is looked at
only when one of them turns false, and a backjump need not touch it. A *watch* is twice the clause,
plus 0 or 1 for which of the two it is. Each literal's watches form a linked list, which 0 ends.
"""

from __future__ import annotations

from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import inlined, shared

from .state import ARENA_END, BY_CLAUSE, FIRST_LEARNT, STEPS, CdclState, reason_of
from .trail import assign, truth_of

FIRST_CLAUSE = 1  # No clause is at 0, which ends a list of watches.

# These are the words of a clause's header.
SIZE = 0  # The number of its literals.
IS_USED = 1  # Whether it has had a part in a conflict since the last purge.
_NEXT_WATCH = 2  # There are two of these, one for each watched literal.
_LAST_LOOK = 4  # The literal at which the last search for one to watch ended.
HEADER = 5  # The header's length. The literals follow it.

# These steps are charged for each watch that is visited, and each literal that might replace it.
_WATCH_STEPS = 10
_LOOK_STEPS = 2


@inlined
def append_clause(state: CdclState, size: int, is_used: int) -> int:
    """Make a clause at the arena's end, and return it. Its literals are the caller's to write."""
    clause = state.registers[ARENA_END]
    state.arena[clause + SIZE] = size
    state.arena[clause + IS_USED] = is_used
    state.arena[clause + _LAST_LOOK] = 1  # So the first look is just past the watched two.
    state.registers[ARENA_END] += HEADER + size
    return int(clause)


@inlined
def _watch(state: CdclState, clause: int, which: int) -> None:
    """Put a clause in the list of its first or its second literal."""
    literal = state.arena[ix(clause + HEADER + which)]
    state.arena[ix(clause + _NEXT_WATCH + which)] = state.watches[ix(literal)]
    state.watches[ix(literal)] = 2 * clause + which


@inlined
def visit_watches(state: CdclState, false_literal: int) -> None:
    """Look at each clause that watches a literal which has just turned false.

    The clause watches another literal that is not false instead. If it has none, its other watched
    literal must hold.
    """
    arena = state.arena
    watch = state.watches[ix(false_literal)]
    state.watches[ix(false_literal)] = 0  # The watches that stay are put back one by one.
    steps = 0
    while watch:
        clause = watch >> 1
        which = watch & 1
        watch = arena[ix(clause + _NEXT_WATCH + which)]
        first_literal = clause + HEADER
        other_watched = arena[ix(first_literal + 1 - which)]
        steps += _WATCH_STEPS
        if truth_of(state, other_watched) <= 0:
            # The search goes round from where the last one ended, so that a long clause's false
            # literals are not read again and again.
            size = arena[ix(clause + SIZE)]
            look = arena[ix(clause + _LAST_LOOK)]
            for _ in range(2, size):
                look = look + 1 if look + 1 < size else 2
                steps += _LOOK_STEPS
                replacement = arena[ix(first_literal + look)]
                if truth_of(state, replacement) >= 0:
                    arena[ix(first_literal + which)] = replacement
                    arena[ix(first_literal + look)] = false_literal
                    arena[ix(clause + _LAST_LOOK)] = look
                    break
            else:  # The loop found no replacement.
                assign(state, other_watched, reason_of(BY_CLAUSE, clause))
        _watch(state, clause, which)
    state.registers[STEPS] += steps


@shared
def add_learnt(state: CdclState, size: int) -> None:
    """Keep the clause that has been written at the arena's end, and assign its first literal.

    All of its other literals are false.
    """
    clause = append_clause(state, size, 1)  # It counts as used, for the next purge.
    if size > 1:
        for which in range(2):
            _watch(state, clause, which)
    assign(state, state.arena[clause + HEADER], reason_of(BY_CLAUSE, clause))


@shared
def purge(state: CdclState) -> None:
    """Forget the learnt clauses that have been idle since the last purge, and watch the rest anew.

    Clauses move, so this is done only at level 0, where none will be read again as a reason.
    """
    arena = state.arena
    registers = state.registers
    most_kept = 2 * len(arena) // 3  # The rest is left for new clauses, even if all are in use.
    old_end = registers[ARENA_END]
    clause = registers[FIRST_LEARNT]
    registers[ARENA_END] = clause
    while clause < old_end:
        size = arena[clause + SIZE]
        if arena[clause + IS_USED] and registers[ARENA_END] + size < most_kept:
            for k in range(HEADER, HEADER + size):
                arena[ix(registers[ARENA_END] + k)] = arena[ix(clause + k)]
            append_clause(state, size, 0)
        clause += HEADER + size

    # The lists of watches lead to the old places, so they are all made again.
    for literal in range(len(state.watches)):
        state.watches[literal] = 0
    clause = FIRST_CLAUSE
    while clause < registers[ARENA_END]:
        size = arena[clause + SIZE]
        if size > 1:
            for which in range(2):
                _watch(state, clause, which)
        clause += HEADER + size
    registers[STEPS] += old_end
