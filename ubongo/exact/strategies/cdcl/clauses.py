"""The clauses, and their watched literals. A clause says that one of its literals must hold.

    arena    | clauses of support, which stay | learnt clauses |            |
                                                               ARENA_END
    clause   | size | life | last look | literal | literal | ... |
    pool     | unused | a literal's list | one that has been outgrown | ... |
    list     | length | capacity | watch | watch | ... |

`preparation.py` explains the clauses of support.

A clause is known by its place in the arena. Its first two literals are *watched*: it is looked at
only when one of them turns false, and a backjump need not touch it. A *watch* holds a clause and a
*blocker*, which is another of its literals. While the blocker holds, the clause is not even read.

A clause's *glue* is the number of levels that its literals are on. Few levels mean a useful clause
(Audemard and Simon, 2009). So the glue decides its *life*: how many purges it outlasts from its
last part in a conflict.
"""

from __future__ import annotations

from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import IntsOut, inlined

from .state import (
    ARENA_END,
    BY_CLAUSE,
    CONFLICT,
    DECIDED,
    HALF_BITS,
    LOW_HALF,
    POOL_END,
    STEPS,
    CdclState,
    reason_of,
)
from .trail import assign, truth_of

# These are the words of a clause's header.
SIZE = 0  # The number of its literals.
LIFE = 1
_LAST_LOOK = 2  # The literal at which the last search for one to watch ended.
HEADER = 3  # The header's length. The literals follow it.

# These are the words of a list's header.
_LENGTH = 0
_CAPACITY = 1
_LIST_HEADER = 2

# A full list moves to a block of twice the size, and the first block has four words. So all the
# blocks of a list take at most this many words for each clause that has its literal.
POOL_WORDS_PER_LITERAL = 4

# These are the tiers of glue, and the life of a clause in each.
_CORE_GLUE = 2
_CORE_LIFE = 30
_MIDDLE_GLUE = 6
_MIDDLE_LIFE = 2
_LOCAL_LIFE = 1
FOR_EVER = 1 << 60

# These steps are charged for a list of watches, each watch in it, each clause that is read, and
# each literal that might be watched instead.
_LIST_STEPS = 10
_WATCH_STEPS = 4
_CLAUSE_STEPS = 20
_LOOK_STEPS = 2


@inlined
def life_of(glue: int) -> int:
    """The life of a clause with this glue."""
    if glue <= _CORE_GLUE:
        return _CORE_LIFE
    return _MIDDLE_LIFE if glue <= _MIDDLE_GLUE else _LOCAL_LIFE


@inlined
def append_clause(arena: IntsOut, registers: IntsOut, size: int, life: int) -> int:
    """Make a clause at the arena's end, and return it. Its literals are the caller's to write."""
    clause = registers[ARENA_END]
    arena[ix(clause + SIZE)] = size
    arena[ix(clause + LIFE)] = life
    arena[ix(clause + _LAST_LOOK)] = 1  # So the first look is just past the watched two.
    registers[ARENA_END] += HEADER + size
    return int(clause)


@inlined
def _watch(watches: IntsOut, pool: IntsOut, registers: IntsOut, literal: int, watch: int) -> None:
    """Add a watch to a literal's list. All the literals that have none share the list at 0."""
    start = watches[ix(literal)]
    length = pool[ix(start + _LENGTH)]
    if length == pool[ix(start + _CAPACITY)]:
        old_start = start
        start = registers[POOL_END]
        block = 2 * (_LIST_HEADER + length)
        registers[POOL_END] += block
        watches[ix(literal)] = start
        pool[ix(start + _CAPACITY)] = block - _LIST_HEADER
        for k in range(_LIST_HEADER, _LIST_HEADER + length):
            pool[ix(start + k)] = pool[ix(old_start + k)]
    pool[ix(start + _LIST_HEADER + length)] = watch
    pool[ix(start + _LENGTH)] = length + 1


@inlined
def keep_clause(state: CdclState, size: int, life: int) -> int:
    """Append the two or more literals that are written at the arena's end, and watch them."""
    clause = append_clause(state.arena, state.registers, size, life)
    for which in range(2):
        literal = state.arena[ix(clause + HEADER + which)]
        blocker = state.arena[ix(clause + HEADER + 1 - which)]
        _watch(state.watches, state.pool, state.registers, literal, (blocker << HALF_BITS) + clause)
    return clause


@inlined
def visit_watches(state: CdclState, false_literal: int) -> None:
    """Look at each clause that watches a literal which has just turned false.

    The clause watches another literal that is not false instead. If it has none, its other watched
    literal must hold.
    """
    arena = state.arena
    pool = state.pool
    values = state.values
    start = state.watches[ix(false_literal)]
    first = start + _LIST_HEADER
    length = pool[ix(start + _LENGTH)]
    kept = first  # The watches that stay move up to here.
    steps = _LIST_STEPS + _WATCH_STEPS * length
    for at in range(first, first + length):
        watch = pool[ix(at)]
        if truth_of(values, watch >> HALF_BITS) <= 0:
            steps += _CLAUSE_STEPS
            clause = watch & LOW_HALF
            literals = clause + HEADER
            other = arena[ix(literals)] ^ arena[ix(literals + 1)] ^ false_literal
            watch = (other << HALF_BITS) + clause
            if truth_of(values, other) <= 0:
                # The search goes round from where the last one ended, so that a long clause's
                # false literals are not read again and again.
                size = arena[ix(clause + SIZE)]
                look = arena[ix(clause + _LAST_LOOK)]
                replacement = false_literal
                for _ in range(2, size):
                    look = look + 1 if look + 1 < size else 2
                    steps += _LOOK_STEPS
                    if truth_of(values, arena[ix(literals + look)]) >= 0:
                        replacement = arena[ix(literals + look)]
                        break
                if replacement != false_literal:
                    arena[ix(literals)] = other
                    arena[ix(literals + 1)] = replacement
                    arena[ix(literals + look)] = false_literal
                    arena[ix(clause + _LAST_LOOK)] = look
                    _watch(state.watches, pool, state.registers, replacement, watch)
                    continue
                assign(state, other, reason_of(BY_CLAUSE, clause))
        pool[ix(kept)] = watch
        kept += 1
    pool[ix(start + _LENGTH)] = kept - first
    state.registers[STEPS] += steps


@inlined
def purge(state: CdclState) -> None:
    """Forget the clauses whose life is over or that hold, and watch the rest anew.

    Clauses move, so this is done only at level 0, where none will be read again as a reason. What
    is false there is false for good, and is left out.
    """
    arena = state.arena
    registers = state.registers
    for literal in range(len(state.watches)):
        state.watches[literal] = 0
    state.pool[_LENGTH] = 0
    state.pool[_CAPACITY] = 0
    registers[POOL_END] = _LIST_HEADER

    most_kept = 2 * len(arena) // 3  # The rest is left for new clauses, even if all are alive.
    old_end = registers[ARENA_END]
    registers[ARENA_END] = 0
    end = 0
    while end < old_end:
        first = end + HEADER
        life = arena[ix(end + LIFE)]
        end = first + arena[ix(end + SIZE)]
        if not life or registers[ARENA_END] + end - first > most_kept:
            continue
        new_first = registers[ARENA_END] + HEADER
        size = 0
        holds = False
        for at in range(first, end):
            truth = truth_of(state.values, arena[ix(at)])
            holds |= truth > 0
            if not truth:
                arena[ix(new_first + size)] = arena[ix(at)]
                size += 1
        if holds:
            continue
        if size > 1:
            keep_clause(state, size, life - 1)
        elif size:
            assign(state, arena[new_first], DECIDED)
        else:
            registers[CONFLICT] = 0  # Any literal will do: at level 0 it is not analysed.
    registers[STEPS] += 2 * old_end + len(state.values)
