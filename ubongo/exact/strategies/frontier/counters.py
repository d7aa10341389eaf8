"""Lays out a sweep's state: which bits of which word count how often each item is covered.

    level 3    | a | b | D D D | c |          a counter's top bit is set when its item is full
    level 4    | e | b | D D D | c | f |      a has left play, and e has taken over its bit

A counter does not start at 0, but so far below its top bit that the last option allowed sets it.

An item has bits only from its first option to its last, and another of the same width then takes
them over. So a state has only as many words as the items in play at once need.

An item with colours holds a colour's number and its complement, so that any other colour clashes
with one half or the other. An option that gives it no colour sets all of those bits.
"""

from __future__ import annotations

from ubongo.exact.jit.bits import WORD_BITS, counter_width, ix
from ubongo.exact.jit.compiler import IntsOut, Kernel

from .state import Inputs

NO_SPARE = -1  # This ends a list of spare counters.
_UNLISTED = -2  # An item's `next_spare` is this until its counter is spare.


@Kernel
def lay_out(inputs: Inputs, first_spare: IntsOut) -> int:
    """Fill in `inputs.counters`, and return how many words a state takes.

    `first_spare` must be all `NO_SPARE`. For each width, it comes to head a list of the items that
    have left play, and whose bits no other has taken over.
    """
    starts, entries, low, high = inputs.problem
    schedule = inputs.schedule
    counters = inputs.counters
    n_levels = len(schedule.items)

    # The first pass finds when each item is in play.
    for level in range(n_levels):
        for k in range(schedule.starts[level], schedule.starts[level + 1]):
            option = schedule.options[k]
            for at in range(starts[option], starts[option + 1]):
                item = ix(entries[ix(at)])
                if not counters.n_options[item]:
                    counters.first_level[item] = level
                counters.last_level[item] = level
                counters.n_options[item] += 1
                color_bits = counter_width(inputs.colors[at] + 1) - 1  # The colour's bit length.
                counters.color_bits[item] = max(counters.color_bits[item], color_bits)

    # The second finds how many bits each needs.
    for item in range(len(low)):
        counters.word[item] = -1
        counters.next_spare[item] = _UNLISTED
        counters.most[item] = min(counters.n_options[item], high[item])
        if not low[item] and high[item] >= counters.n_options[item]:
            continue  # No choice of options can break its bounds.
        if counters.color_bits[item]:
            counters.width[item] = 2 * counters.color_bits[item]
        else:
            counters.width[item] = counter_width(counters.most[item])

    # The third gives the bits out, level by level.
    n_words = 1
    bits_used = 0  # In the last word.
    for level in range(n_levels):
        group = schedule.options[schedule.starts[level] : schedule.starts[level + 1]]

        # The items that come into play take spare bits, or else new ones.
        for option in group:
            for at in range(starts[option], starts[option + 1]):
                item = entries[ix(at)]
                width = counters.width[item]
                if not width or counters.word[item] >= 0:
                    continue
                spare = first_spare[width]
                if spare != NO_SPARE:
                    first_spare[width] = counters.next_spare[spare]
                    counters.word[item] = counters.word[spare]
                    counters.shift[item] = counters.shift[spare]
                    continue
                if bits_used + width > WORD_BITS:
                    n_words += 1
                    bits_used = 0
                counters.word[item] = n_words - 1
                counters.shift[item] = bits_used
                bits_used += width

        # Then the items that leave play give theirs up.
        for option in group:
            for at in range(starts[option], starts[option + 1]):
                item = entries[ix(at)]
                width = counters.width[item]
                is_leaving = counters.last_level[item] == level
                if width and is_leaving and counters.next_spare[item] == _UNLISTED:
                    counters.next_spare[item] = first_spare[width]
                    first_spare[width] = item
    return n_words
