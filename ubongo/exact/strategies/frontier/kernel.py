"""The sweep's loop: it takes all states past one level after another. See `state.py` for its data.

    old buffer  --- the ways that fit --->  a batch of moves  --- merge or append --->  new buffer

A level whose states outgrow the hash table, or whose counts outgrow their limbs, is done again.

With large tiles, most states just pass an item that is covered already, and few meet. So a level
skips the table, and only appends, while few options have been taken since the last merge.
"""

from __future__ import annotations

from ubongo.exact.jit import lanes
from ubongo.exact.jit.bit_sets import LANES
from ubongo.exact.jit.bits import ix, lowest, without_lowest
from ubongo.exact.jit.compiler import IntsOut, Kernel, inlined

from .buffers import EMPTY, append, buffer_size, merge, slots_within
from .moves import make_masks, write_move
from .state import (
    BATCH,
    BIAS,
    DONE,
    IS_MERGING,
    LAST_LEVEL_WORK,
    LEVEL,
    N_PATHS,
    N_SLOTS,
    N_TAKEN,
    N_UNMERGED,
    NEEDS_ROOM,
    NEW_LIMBS,
    NEW_STATES,
    NOT_BEGUN,
    OLD_LIMBS,
    OLD_STATES,
    OVERFLOWED,
    ROW,
    UNFINISHED,
    WORK,
    WORK_BEFORE_LEVEL,
    Inputs,
    SweepState,
)

# A level merges if, by its end, more than so many options for each state would have been taken
# since the last merge. Less would probe the table more often, and more would carry more duplicates.
_STALENESS = 1.2

# A table starts with so many slots for each old state, and grows by a factor if that is too few. A
# larger one is slower to clear and to reach, but its level is less often done again.
_SLOTS_PER_STATE = 3
_EXTRA_SLOTS = 8  # A table starts with these besides.
_TABLE_GROWTH = 4

_SIEVED = 7 * LANES  # So many options are sieved at a time, as their results must fit in a word.
_MOST_TRIES = 16 * BATCH  # A batch ends after so many, so that the kernel returns if no way fits.

# These turn effort into units of work. Each word that is tried or moved is a step.
_STEPS_PER_WORK = 3
_PROBE_STEPS = 4
_SLOW_PROBE_STEPS = 7
_CACHED_SLOTS = 2**17  # A larger table is slow to reach.


@Kernel
def sweep(inputs: Inputs, state: SweepState, stop: int, largest_buffer: int) -> int:
    """Run until the work reaches `stop`. Return `DONE`, `UNFINISHED` or `NEEDS_ROOM`.

    `largest_buffer` is the most words that the caller will give a buffer.
    """
    schedule = inputs.schedule
    registers = state.registers
    n_words = state.masks.shape[1]
    n_levels = len(schedule.items)
    while registers[LEVEL] < n_levels and registers[OLD_STATES]:
        level = registers[LEVEL]
        n_limbs = registers[NEW_LIMBS]
        most_slots = slots_within(largest_buffer, n_words + n_limbs)
        if registers[ROW] == NOT_BEGUN:
            if not registers[N_SLOTS]:
                wanted_slots = _SLOTS_PER_STATE * registers[OLD_STATES] + _EXTRA_SLOTS
                registers[N_SLOTS] = min(wanted_slots, most_slots)
            new = state.even if level % 2 else state.odd
            size = buffer_size(registers[N_SLOTS], n_words + n_limbs)
            if size > len(new):
                return NEEDS_ROOM
            if registers[IS_MERGING]:  # The hash table is the last part of the buffer.
                for at in range(size - registers[N_SLOTS], size):
                    new[ix(at)] = EMPTY
            registers[WORK_BEFORE_LEVEL] = registers[WORK]
            registers[WORK] += make_masks(inputs, state.masks, state.sieve, level)
            state.ends[level + 1] = state.ends[level]
            registers[ROW] = 0
            registers[NEW_STATES] = 0
            registers[N_PATHS] = 0
            registers[N_TAKEN] = 0

        item = schedule.items[level]
        word = inputs.counters.word[item]
        shift = inputs.counters.shift[item]
        n_options = schedule.starts[level + 1] - schedule.starts[level]
        if n_words == 1 and n_limbs == 1:  # With constants, this copy is compiled without loops.
            status = _advance(state, word, shift, n_options, stop, 1, 1)
        else:
            status = _advance(state, word, shift, n_options, stop, n_words, n_limbs)
        if status == UNFINISHED:
            return UNFINISHED

        registers[ROW] = NOT_BEGUN
        if status == DONE:
            _finish_level(registers, n_levels, len(state.record) > 0)
        else:
            _prepare_to_redo(registers, status, most_slots)
    return DONE


@inlined
def _advance(
    state: SweepState, word: int, shift: int, n_options: int, stop: int, n_words: int, n_limbs: int
) -> int:
    """Take old states past the level's item, whose bit is given by `word` and `shift`.

    Return `DONE` at the end of the level, `UNFINISHED` at `stop`, or `CROWDED` or `OVERFLOWED`.
    """
    registers = state.registers
    is_odd = registers[LEVEL] % 2
    old = state.odd if is_odd else state.even
    new = state.even if is_odd else state.odd
    row = registers[ROW]
    n_rows = registers[OLD_STATES]
    row_size = n_words + registers[OLD_LIMBS]
    steps_of_a_move = n_words + n_limbs
    if registers[IS_MERGING]:
        is_cached = registers[N_SLOTS] <= _CACHED_SLOTS
        steps_of_a_move += _PROBE_STEPS if is_cached else _SLOW_PROBE_STEPS

    status = UNFINISHED
    while status == UNFINISHED and registers[WORK] < stop:
        # `n_moves` grows by a truth value, where a branch would often be guessed wrong.
        n_moves = 0
        tries = 0
        while row < n_rows and n_moves < BATCH and tries < _MOST_TRIES:
            at = row * row_size
            first_record = row * (n_options + 1)  # This is the `RECORD` of way 0.
            row += 1
            tries += 1
            if (old[ix(at + word)] >> shift) & 1:  # The item is covered, so the only way is way 0.
                n_moves += write_move(state, old, at, 0, first_record, n_moves, n_words)
                continue

            # A vector test of the item's own word rules out most options at little cost.
            moves_before = n_moves
            own_word = lanes.spread(old[ix(at + word)] + state.masks[BIAS, word])
            for first in range(0, n_options, _SIEVED):
                n_sieved = min(n_options - first, _SIEVED)
                hopeful = 0  # It has a bit for each option that passes the test.
                for k in range(0, n_sieved, LANES):
                    clashes = lanes.both(own_word, lanes.load(state.sieve, first + k))
                    hopeful |= lanes.zeros(clashes) << k
                hopeful &= (1 << n_sieved) - 1
                tries += 1 + n_sieved // LANES
                while hopeful:
                    way = first + lowest(hopeful) + 1  # The options are ways 1 and up.
                    hopeful = without_lowest(hopeful)
                    tries += 1
                    n_moves += write_move(state, old, at, way, first_record, n_moves, n_words)
            registers[N_TAKEN] += n_moves - moves_before

        registers[ROW] = row
        registers[WORK] += (tries * n_words + n_moves * steps_of_a_move) // _STEPS_PER_WORK + 1
        if registers[IS_MERGING]:
            status = merge(state, old, new, n_moves, n_words, n_limbs)
        else:
            status = append(state, old, new, n_moves, n_words, n_limbs)
        if status == UNFINISHED and row == n_rows:
            status = DONE
    return status


@inlined
def _prepare_to_redo(registers: IntsOut, status: int, most_slots: int) -> None:
    """Give a level what it lacked: another limb, merging, or a larger table."""
    if status == OVERFLOWED:
        registers[NEW_LIMBS] += 1
        registers[N_SLOTS] = 0
    elif not registers[IS_MERGING]:
        registers[IS_MERGING] = 1
    else:
        # A table that is at its limit grows all the same. The caller then finds that it is too big.
        # Two more slots always hold at least one more state.
        n_slots = registers[N_SLOTS]
        registers[N_SLOTS] = max(min(_TABLE_GROWTH * n_slots, most_slots), n_slots + 2)


@inlined
def _finish_level(registers: IntsOut, n_levels: int, is_recording: bool) -> None:
    """Make the new states the old ones, and decide whether the next level merges."""
    registers[LEVEL] += 1
    registers[OLD_LIMBS] = registers[NEW_LIMBS]
    registers[OLD_STATES] = registers[NEW_STATES]
    registers[N_SLOTS] = 0

    level_work = registers[WORK] - registers[WORK_BEFORE_LEVEL]
    if registers[IS_MERGING]:
        registers[LAST_LEVEL_WORK] = level_work
        registers[N_UNMERGED] = 0
    else:
        registers[LAST_LEVEL_WORK] = max(level_work, registers[LAST_LEVEL_WORK])
        registers[N_UNMERGED] += registers[N_TAKEN]

    # The next level is expected to take as many options as this one did. The last level always
    # merges, so that one state holds the whole count; and only `merge` records moves.
    is_stale = registers[N_UNMERGED] + registers[N_TAKEN] > _STALENESS * registers[NEW_STATES]
    is_last = registers[LEVEL] == n_levels - 1
    registers[IS_MERGING] = is_stale or is_last or is_recording
