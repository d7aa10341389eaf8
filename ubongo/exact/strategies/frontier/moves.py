"""What one level does to a state: its masks, and the move that each way makes.

For each word of a state, with the rows of `masks` that `state.py` names:

    before    = old state + BIAS              the items that come into play get their counters
    allowed   if before & BLOCKERS == 0       none of the option's items is full, or another colour
    after     = before + ADDS                 but a colour that is there already stays as it is
    allowed   if after + SLACK has NEEDED     the items that leave play have their lower bounds
    new state = after & KEPT                  their bits are cleared for other items
"""

from __future__ import annotations

from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import IntsOut, RowsOut, inlined

from .state import (
    ADDS,
    BIAS,
    BLOCKERS,
    COLORS,
    FIRST_WAY,
    FIRST_WORD,
    KEPT,
    NEEDED,
    RECORD,
    ROWS_OF_A_WAY,
    SLACK,
    SOURCE,
    Inputs,
    SweepState,
)


@inlined
def make_masks(inputs: Inputs, masks: RowsOut, sieve: IntsOut, level: int) -> int:
    """Fill `masks` and `sieve` for a level. Return the work."""
    starts, entries, low, _ = inputs.problem
    schedule = inputs.schedule
    counters = inputs.counters
    group_start = schedule.starts[level]
    n_options = schedule.starts[level + 1] - group_start
    n_words = masks.shape[1]
    for row in range(FIRST_WAY + ROWS_OF_A_WAY * (n_options + 1)):
        for word in range(n_words):
            masks[row, word] = -1 if row == KEPT else 0

    work = n_options * n_words
    for k in range(n_options):
        option = schedule.options[group_start + k]
        way_row = FIRST_WAY + ROWS_OF_A_WAY * (k + 1)  # Way 0 takes nothing.
        for at in range(starts[option], starts[option + 1]):
            item = entries[at]
            work += 1
            if not counters.width[item]:
                continue
            word = counters.word[item]
            shift = counters.shift[item]
            most = counters.most[item]
            low_bit = 1 << shift
            top_bit = 1 << (shift + counters.width[item] - 1)
            all_bits = top_bit | (top_bit - low_bit)

            color = inputs.colors[at]
            color_bits = counters.color_bits[item]
            if color:
                complement = ~color & ((1 << color_bits) - 1)
                adds = ((color << color_bits) | complement) << shift
                blockers = all_bits ^ adds
            elif color_bits:  # Other options colour this item, and this one shares it with none.
                adds = all_bits
                blockers = all_bits
            else:
                adds = low_bit
                blockers = top_bit
            masks[way_row + ADDS, word] |= adds
            masks[way_row + BLOCKERS, word] |= blockers

            # The rest depends only on the item, so each of its options sets the same bits.
            if color_bits:
                masks[COLORS, word] |= all_bits
            elif counters.first_level[item] == level:
                masks[BIAS, word] |= top_bit - (most << shift)  # `most` additions fill it.
            if counters.last_level[item] == level:
                masks[KEPT, word] &= ~all_bits
                if low[item]:
                    masks[SLACK, word] |= (most - low[item]) << shift
                    masks[NEEDED, word] |= top_bit
        sieve[k] = masks[way_row + BLOCKERS, counters.word[schedule.items[level]]]
    return int(work)


@inlined
def write_move(
    state: SweepState, old: IntsOut, at: int, way: int, first_record: int, move: int, n_words: int
) -> bool:
    """Write to a row of `moves` where one way leads from the old state that begins at `at`.

    Return whether the bounds allow that move. If they do not, the caller uses the row again.
    """
    masks = state.masks
    moves = state.moves
    way_row = FIRST_WAY + ROWS_OF_A_WAY * way
    moves[ix(move), SOURCE] = at + n_words
    moves[ix(move), RECORD] = first_record + way
    faults = 0
    for word in range(n_words):
        before = old[ix(at + word)] + masks[BIAS, word]
        blocked = before & masks[ix(way_row + BLOCKERS), word]
        adds = masks[ix(way_row + ADDS), word]
        # A colour that is there already is cleared first, so that it is not added twice.
        after = (before & ~(adds & masks[COLORS, word])) + adds
        lacking = ~(after + masks[SLACK, word]) & masks[NEEDED, word]
        faults |= blocked | lacking
        moves[ix(move), FIRST_WORD + word] = after & masks[KEPT, word]
    return not faults
