"""The arrays of a sweep. `sweep.py` explains levels, states, ways and moves.

They are laid out like this:

    even, odd   the two buffers of states: see `buffers.py`
    masks       | word 0 | word 1 | ... |      a row for each mask of the level in hand
    moves       | source | record | slot | word 0 | word 1 | ... |      a row for each of a batch
    record      | level 0's moves | level 1's moves | ... |
    ends        0                 ^                 ^

A recorded move is its `RECORD`, with the new state's row below that in `TARGET_BITS` bits.
"""

from __future__ import annotations

from typing import NamedTuple

from ubongo.exact.jit.compiler import IntsOut, RowsOut
from ubongo.exact.jit.resumable import ProblemArrays
from ubongo.exact.orders.schedule import Schedule

# These are the rows of `masks`.
BIAS = 0  # The starting values of the counters that come into play at this level.
SLACK = 1  # For the counters that leave play: the upper bound less the lower bound.
NEEDED = 2  # Their top bits. Adding `SLACK` sets those just when the lower bounds are met.
KEPT = 3  # The bits of all the counters that stay in play.
COLORS = 4  # The bits that hold colours.
FIRST_WAY = 5  # From here on there are two rows for each way: its `ADDS` and its `BLOCKERS`.
ADDS = 0  # What a way adds to a state.
BLOCKERS = 1  # The bits of a state that rule it out.
ROWS_OF_A_WAY = 2

# These are the columns of `moves`.
SOURCE = 0  # The place in the old buffer of the count that is passed on.
RECORD = 1  # The old state's row times the level's number of ways, plus the way.
SLOT = 2  # Where in the hash table to look for the new state first.
FIRST_WORD = 3  # The new state's words begin here.

# States are moved in batches of about so many moves, so that their slots can be prefetched.
BATCH = 128

# These are the places in `registers`. A level reads the old buffer and writes the new one.
LEVEL = 0
ROW = 1  # The next old state to go on from, or `NOT_BEGUN`.
WORK = 2
WORK_BEFORE_LEVEL = 3
LAST_LEVEL_WORK = 4  # The work of the last level that merged, or of a dearer one since.
N_SLOTS = 5  # The size of the new buffer's hash table, or 0 until that is chosen.
N_PATHS = 6  # About how many partial solutions the new states stand for.
N_TAKEN = 7  # The moves of this level that took an option.
N_UNMERGED = 8  # Such moves in the levels before it, since the last one that merged.
IS_MERGING = 9  # Whether this level merges equal states.
OLD_LIMBS = 10  # The limbs of each count in the old buffer.
OLD_STATES = 11  # The rows of the old buffer.
NEW_LIMBS = 12
NEW_STATES = 13  # The rows of the new buffer so far.
N_REGISTERS = 14

NOT_BEGUN = -1

# These say how the kernel, or one of its steps, has ended.
DONE = 0
UNFINISHED = 1  # All is well, and there is more to do.
NEEDS_ROOM = 2  # The new buffer must be enlarged.
CROWDED = 3  # The level has more states than its hash table may hold.
OVERFLOWED = 4  # A count needs another limb.


class Counters(NamedTuple):
    """Where each item's counter lies in a state, and when. Each array is by item."""

    first_level: IntsOut  # The level of its first option.
    last_level: IntsOut
    n_options: IntsOut
    most: IntsOut  # Its upper bound, or its number of options if that is less.
    word: IntsOut  # Which of a state's words holds the counter, or -1.
    shift: IntsOut  # The counter's lowest bit in that word.
    width: IntsOut  # How many bits it has. An item whose bounds do not matter has none.
    color_bits: IntsOut  # How many bits the number of one of its colours takes, if it has any.
    next_spare: IntsOut  # The links of the lists of spare counters, in `counters.py`.


class Inputs(NamedTuple):
    """What a sweep only reads, once its counters are laid out."""

    problem: ProblemArrays
    colors: IntsOut  # By entry: 0, or its colour's number, from 1, among those of its item.
    schedule: Schedule  # Its items are the levels.
    counters: Counters


class SweepState(NamedTuple):
    """All that a sweep changes as it runs."""

    masks: RowsOut
    moves: RowsOut
    sieve: IntsOut  # By option of the level: its blockers, in the word of the level's own item.
    record: IntsOut  # Every move, if there is room. Level k's are from `ends[k]` to `ends[k + 1]`.
    ends: IntsOut
    registers: IntsOut
    even: IntsOut  # The buffer that even levels read, and odd ones write.
    odd: IntsOut
