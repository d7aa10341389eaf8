"""A level's buffer of states, and the two ways to put a batch of moves into it.

    rows     | word 0 | word 1 | ... | limb 0 of the count | limb 1 | ... |      one for each state
    table    | slot | slot | slot | ... |      each is `EMPTY`, or the place where a row begins

A buffer is one flat array, with the hash table after the rows. A count is a number of partial
solutions, in as many limbs as the level's largest needs.
"""

from __future__ import annotations

from ubongo.exact.jit import lanes
from ubongo.exact.jit.bits import ix, mixed, shifted
from ubongo.exact.jit.compiler import IntsOut, inlined
from ubongo.exact.work import TARGET_BITS

from .state import (
    CROWDED,
    FIRST_WORD,
    LEVEL,
    N_PATHS,
    N_SLOTS,
    NEW_STATES,
    OLD_LIMBS,
    OVERFLOWED,
    RECORD,
    SLOT,
    SOURCE,
    UNFINISHED,
    SweepState,
)

EMPTY = -1
LIMB_BITS = 62  # Two limbs and a carry then add up without reaching the sign.
_LIMB_MASK = (1 << LIMB_BITS) - 1

# A move adds its count's lowest limb to `N_PATHS`, but no more than this. A level has under 2 ** 44
# moves, so that cannot wrap.
_MANY_PATHS = 2**18


@inlined
def capacity(n_slots: int) -> int:
    """How many states a table with so many slots may hold. A fuller one would be slow to probe."""
    return 3 * n_slots // 4


@inlined
def buffer_size(n_slots: int, row_size: int) -> int:
    """The length of a buffer whose table has so many slots."""
    return capacity(n_slots) * row_size + n_slots


@inlined
def slots_within(size: int, row_size: int) -> int:
    """How many slots a buffer of this length has room for. It is the inverse of `buffer_size`."""
    return max(4 * size // (3 * row_size + 4), 2)


@inlined
def merge(
    state: SweepState, old: IntsOut, new: IntsOut, n_moves: int, n_words: int, n_limbs: int
) -> int:
    """Add each move's count to that of its new state, and record the move if there is room.

    Return `UNFINISHED` if all is well, or else `CROWDED` or `OVERFLOWED`.
    """
    moves = state.moves
    registers = state.registers
    row_size = n_words + n_limbs
    n_slots = registers[N_SLOTS]
    old_limbs = registers[OLD_LIMBS]
    n_states = registers[NEW_STATES]
    n_paths = registers[N_PATHS]
    n_recorded = state.ends[registers[LEVEL] + 1]
    table_start = capacity(n_slots) * row_size

    # All the slots are fetched ahead, and then all the rows, so that the waits for memory overlap.
    for move in range(n_moves):
        digest = 0
        for word in range(n_words):
            digest = mixed(digest, moves[move, FIRST_WORD + word])
        slot = (shifted(digest, 32) * n_slots) >> 32  # This scales the top 32 bits to a slot.
        moves[move, SLOT] = slot
        lanes.prefetch(new, table_start + slot)
    for move in range(n_moves):
        lanes.prefetch(new, new[ix(table_start + moves[move, SLOT])])

    overflow = 0
    for move in range(n_moves):
        # Linear probing finds the new state's row, or else makes one with a count of 0.
        slot = moves[move, SLOT]
        source = moves[move, SOURCE]
        while True:
            at = new[ix(table_start + slot)]
            if at == EMPTY:
                if n_states == capacity(n_slots):
                    return CROWDED
                at = n_states * row_size
                new[ix(table_start + slot)] = at
                n_states += 1
                for k in range(row_size):
                    new[ix(at + k)] = moves[move, FIRST_WORD + k] if k < n_words else 0
                break
            differences = 0
            for word in range(n_words):
                differences |= new[ix(at + word)] ^ moves[move, FIRST_WORD + word]
            if not differences:
                break
            slot = slot + 1 if slot + 1 < n_slots else 0

        if n_recorded + move < len(state.record):
            new_row = at // row_size
            state.record[ix(n_recorded + move)] = (moves[move, RECORD] << TARGET_BITS) | new_row

        carry = 0
        for limb in range(n_limbs):
            old_limb = old[ix(source + limb)] if limb < old_limbs else 0
            total = carry + new[ix(at + n_words + limb)] + old_limb
            new[ix(at + n_words + limb)] = total & _LIMB_MASK
            carry = total >> LIMB_BITS
        overflow |= carry
        n_paths += min(old[ix(source)], _MANY_PATHS)

    registers[NEW_STATES] = n_states
    registers[N_PATHS] = n_paths
    state.ends[registers[LEVEL] + 1] = n_recorded + n_moves
    return OVERFLOWED if overflow else UNFINISHED


@inlined
def append(
    state: SweepState, old: IntsOut, new: IntsOut, n_moves: int, n_words: int, n_limbs: int
) -> int:
    """Make a new state of each move, without looking whether an equal one is there.

    Return `UNFINISHED` if all is well, or else `CROWDED`.
    """
    moves = state.moves
    registers = state.registers
    row_size = n_words + n_limbs
    old_limbs = registers[OLD_LIMBS]
    n_paths = registers[N_PATHS]
    if registers[NEW_STATES] + n_moves > capacity(registers[N_SLOTS]):
        return CROWDED

    at = registers[NEW_STATES] * row_size
    for move in range(n_moves):
        source = moves[move, SOURCE]
        for word in range(n_words):
            new[ix(at + word)] = moves[move, FIRST_WORD + word]
        for limb in range(n_limbs):
            new[ix(at + n_words + limb)] = old[ix(source + limb)] if limb < old_limbs else 0
        at += row_size
        n_paths += min(old[ix(source)], _MANY_PATHS)
    registers[NEW_STATES] += n_moves
    registers[N_PATHS] = n_paths
    return UNFINISHED
