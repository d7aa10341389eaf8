"""The data of the `dense` kernel, and the code that builds it.

A *node* of the search is one bit set of the options that are still possible, or *live*. A *table*
has each item's options as a bit set too. Tables and nodes lie on one stack of words, the *arena*:

    | table 0: the whole problem | node | table 1: within bounds | node | node | table 2 | ...

A node is known by where it is in the arena, and that place is called `live` throughout. Its child
lies right after it. A node costs its table's words times its items. So once most options are gone,
the rest are copied to a smaller table, in which they and the open items are numbered afresh.

A table is described by a row of numbers, called `table` throughout, whose columns are named below.
In the arena it is these arrays:

    | tags | room | slack | owner | spans | holders | counted | numbers | starts | entries |
    |<----------------------- by item ----------------------->|<------- by option -------->|

The bit sets are there twice, so that a vector of eight words serves both of their uses:

    holders    | all words of item 0 | all words of item 1 | ...        to hide one item's options
    counted    | word 0 of 24 items  | word 1 of those 24  | ...        to count for many items

Each colour of an item is an item too, which options hold in place of its owner. A colour's holders
are the options that it rules out. So to cover it for the first time hides them, as for any item.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.exact.jit import lanes
from ubongo.exact.jit.bit_sets import GROUP, LANES, BitSetProblem, table_words
from ubongo.exact.jit.bits import ix, lowest, ones, without_lowest
from ubongo.exact.jit.compiler import IntsOut, RowsOut, inlined, shared

# A table's items are numbered in three runs. Its first columns say where each run ends.
BRANCHES = 0  # First come the exactly-once items, which are the ones to branch on,
DEMANDS = 1  # then the others that have yet to reach their lower bound,
ITEMS = 2  # and then the rest.
# The next columns are sizes.
OPTIONS = 3
WORDS = 4  # A set of options has this many words,
STRIDE = 5  # and takes this many, to fill whole vectors.
# The other columns say where each of its arrays begins in the arena.
TAGS = 6  # An item's tag is its key, less the count of options: see below.
ROOM = 7  # An item's room is how often it may yet be covered.
SLACK = 8  # An item's slack is how much room may be left in a solution.
OWNER = 9  # A colour's owner is its item. Any other item owns itself.
SPANS = 10  # At a group's first item are the start and the end of the words that hold its options.
HOLDERS = 11
COUNTED = 12
NUMBERS = 13  # An option's number is the one that it has in the problem.
STARTS = 14  # An option's start is where the list of its items begins in the arena.
_COLUMNS = 15

# An item's key packs three fields, so that the least key names the item to branch on:
#
#     | times closed, from bit 41 | live options, from bit 20 | item |
#
# An item is closed when it is covered, and from the start if it is not one to branch on.
COUNT_SHIFT = 20
ITEM_MASK = (1 << COUNT_SHIFT) - 1
CLOSED = 1 << 41

# Every search has these two tables. Any later ones are copies that it makes on its way down.
_WHOLE_TABLE = 0
ROOT_TABLE = 1  # This has the options that the bounds allow.

_DROPPED = -1  # This is the new number of an item that a copy leaves out.


class DenseTables(NamedTuple):
    """All the tables and nodes of one search."""

    arena: IntsOut
    rows: RowsOut  # Row k describes table k.
    renumbered: IntsOut  # While a table is copied, this has each item's number in the copy.


def empty_tables(problem: BitSetProblem) -> DenseTables:
    """Return room for all the tables that a search may make. Untouched memory costs nothing."""
    options = len(problem.starts) - 1
    words = (options + 63) // 64
    most_tables = 2 + words.bit_length()  # After the first two, each has half the words at most.
    return DenseTables(
        arena=lanes.aligned(most_tables * table_words(problem)),
        rows=np.empty((most_tables, _COLUMNS), np.int64),
        renumbered=np.empty(len(problem.owners), np.int64),
    )


@shared
def load_problem(tables: DenseTables, starts: Ints, entries: Ints, owners: Ints) -> None:
    """Make table 0, in which every option and item has its own number. It is only ever copied."""
    arena = tables.arena
    table = tables.rows[_WHOLE_TABLE]
    options = len(starts) - 1
    _lay_out(arena, table, 0, len(owners), options)
    first_entry = arena[table[STARTS]]
    holders = table[HOLDERS]
    stride = table[STRIDE]
    for option in range(options):
        for at in range(starts[option], starts[option + 1]):
            item = entries[ix(at)]
            arena[ix(first_entry + at)] = item
            arena[ix(holders + item * stride + (option >> 6))] |= 1 << (option & 63)
        arena[ix(table[NUMBERS] + option)] = option
        arena[ix(table[STARTS] + option + 1)] = first_entry + starts[option + 1]
    for item in range(len(owners)):
        arena[ix(table[OWNER] + item)] = owners[item]
        # These are the bounds of a colour. `apply_bounds` gives the real items theirs.
        arena[ix(table[ROOM] + item)] = 1
        arena[ix(table[SLACK] + item)] = 1
    _set_colors_apart(arena, table)


@shared
def apply_bounds(tables: DenseTables, low: Ints, high: Ints) -> int:
    """Make table 1, of the options that these bounds allow. Return the root of its search."""
    arena = tables.arena
    table = tables.rows[_WHOLE_TABLE]
    live = _add_root(arena, table)
    for item in range(len(low)):
        is_exactly_once = low[item] == high[item] == 1
        arena[ix(table[TAGS] + item)] = 0 if is_exactly_once else CLOSED
        arena[ix(table[ROOM] + item)] = high[item]
        arena[ix(table[SLACK] + item)] = high[item] - low[item]
        if high[item] == 0:
            for word in range(0, table[STRIDE], LANES):
                forbidden = lanes.load(arena, table[HOLDERS] + item * table[STRIDE] + word)
                allowed = lanes.without(lanes.load(arena, live + word), forbidden)
                lanes.store(arena, live + word, allowed)
    return copy_live(tables, _WHOLE_TABLE, live)


@shared
def copy_live(tables: DenseTables, number: int, live: int) -> int:
    """Copy a node's options and open items from table `number` to the next. Return its new root."""
    arena = tables.arena
    renumbered = tables.renumbered
    old = tables.rows[number]
    new = tables.rows[number + 1]
    _renumber_items(arena, old, new, renumbered)
    _lay_out(arena, new, live + old[STRIDE], new[ITEMS], count_live(arena, old, live))
    _copy_items(arena, old, new, renumbered)
    _copy_options(arena, old, new, renumbered, live)
    _fill_counted(arena, new)
    _set_colors_apart(arena, new)
    return _add_root(arena, new)


@inlined
def count_live(arena: IntsOut, table: IntsOut, live: int) -> int:
    """Return how many options a node has."""
    count = 0
    for word in range(table[WORDS]):
        count += ones(arena[ix(live + word)])
    return count


@inlined
def _renumber_items(arena: IntsOut, old: IntsOut, new: IntsOut, renumbered: IntsOut) -> None:
    """Number the items that still have room, run by run, and note where each run ends."""
    tags = old[TAGS]
    rooms = old[ROOM]
    slacks = old[SLACK]
    owners = old[OWNER]
    count = 0
    # A run is known by the column that says where it ends.
    for run in range(BRANCHES, ITEMS + 1):
        for item in range(old[ITEMS]):
            room = arena[ix(rooms + item)]
            if room <= 0 or arena[ix(rooms + arena[ix(owners + item)])] <= 0:
                renumbered[ix(item)] = _DROPPED
                continue
            if arena[ix(tags + item)] < CLOSED:
                run_of_item = BRANCHES
            elif room > arena[ix(slacks + item)]:
                run_of_item = DEMANDS
            else:
                run_of_item = ITEMS
            if run_of_item == run:
                renumbered[ix(item)] = count
                count += 1
        new[run] = count


@shared
def _lay_out(arena: IntsOut, table: IntsOut, at: int, items: int, options: int) -> None:
    """Begin a table at this place in the arena, with every item closed and no option in a set."""
    padded_items = _whole_groups(items)
    words = (options + 63) >> 6
    table[ITEMS] = items
    table[OPTIONS] = options
    table[WORDS] = words
    table[STRIDE] = _whole_vectors(words)
    table[TAGS] = at
    table[ROOM] = table[TAGS] + padded_items
    table[SLACK] = table[ROOM] + padded_items
    table[OWNER] = table[SLACK] + padded_items
    table[SPANS] = table[OWNER] + padded_items
    table[HOLDERS] = table[SPANS] + padded_items
    table[COUNTED] = table[HOLDERS] + padded_items * table[STRIDE]
    table[NUMBERS] = table[COUNTED] + padded_items * words
    table[STARTS] = table[NUMBERS] + options
    arena[table[STARTS]] = table[STARTS] + options + 1  # The entries follow their starts.
    for place in range(table[TAGS], table[ROOM], LANES):
        lanes.store(arena, place, lanes.spread(CLOSED))
    for place in range(table[HOLDERS], table[COUNTED], LANES):
        lanes.store(arena, place, lanes.spread(0))


@inlined
def _copy_items(arena: IntsOut, old: IntsOut, new: IntsOut, renumbered: IntsOut) -> None:
    """Fill the new table's tags, room, slack and owners."""
    for old_item in range(old[ITEMS]):
        item = renumbered[ix(old_item)]
        if item != _DROPPED:
            arena[ix(new[TAGS] + item)] = item if item < new[BRANCHES] else item + CLOSED
            arena[ix(new[ROOM] + item)] = arena[ix(old[ROOM] + old_item)]
            arena[ix(new[SLACK] + item)] = arena[ix(old[SLACK] + old_item)]
            arena[ix(new[OWNER] + item)] = renumbered[ix(arena[ix(old[OWNER] + old_item)])]


@inlined
def _copy_options(
    arena: IntsOut, old: IntsOut, new: IntsOut, renumbered: IntsOut, live: int
) -> None:
    """Fill the new table's holders, numbers, starts and entries from a node's live options."""
    # The columns are read once, as the compiler cannot tell that a store leaves them unchanged.
    old_starts = old[STARTS]
    old_numbers = old[NUMBERS]
    starts = new[STARTS]
    numbers = new[NUMBERS]
    holders = new[HOLDERS]
    stride = new[STRIDE]
    option = 0
    entry = arena[starts]
    for word in range(old[WORDS]):
        bits = arena[ix(live + word)]
        while bits:
            old_option = 64 * word + lowest(bits)
            bits = without_lowest(bits)
            option_word = holders + (option >> 6)
            option_bit = 1 << (option & 63)
            at = arena[ix(old_starts + old_option)]
            end = arena[ix(old_starts + old_option + 1)]
            while at < end:
                item = renumbered[ix(arena[ix(at)])]
                at += 1
                arena[ix(entry)] = item
                if item != _DROPPED:  # A live option loses only colours that have been settled.
                    arena[ix(option_word + item * stride)] |= option_bit
                    entry += 1
            arena[ix(numbers + option)] = arena[ix(old_numbers + old_option)]
            option += 1
            arena[ix(starts + option)] = entry


@inlined
def _fill_counted(arena: IntsOut, table: IntsOut) -> None:
    """Lay out the holders of the items to branch on by groups, and find each group's span.

    A *span* runs from the first word that has an option of the group to the last. Neighbouring
    items tend to have neighbouring options, so a count can skip the words outside it.
    """
    branches = table[BRANCHES]
    words = table[WORDS]
    for group in range(0, branches, GROUP):
        span_start = words
        span_end = 0
        for item in range(group, group + GROUP):
            holders = table[HOLDERS] + item * table[STRIDE]
            counted = table[COUNTED] + group * words + item - group
            for word in range(words):
                bits = arena[ix(holders + word)]
                arena[ix(counted + GROUP * word)] = bits
                if bits != 0 and item < branches:
                    span_start = min(span_start, word)
                    span_end = max(span_end, word + 1)
        arena[ix(table[SPANS] + group)] = span_start
        arena[ix(table[SPANS] + group + 1)] = span_end


@shared
def _set_colors_apart(arena: IntsOut, table: IntsOut) -> None:
    """Turn each colour's holders from the options that give it into those that it rules out.

    The first pass adds each colour's options to its owner's. The second replaces them by the rest
    of the owner's options.
    """
    stride = table[STRIDE]
    for are_owners_complete in range(2):
        for color in range(table[ITEMS]):
            owner = arena[ix(table[OWNER] + color)]
            if owner == color:
                continue
            for word in range(table[HOLDERS], table[HOLDERS] + stride, LANES):
                of_color = lanes.load(arena, word + color * stride)
                of_owner = lanes.load(arena, word + owner * stride)
                if are_owners_complete:
                    lanes.store(arena, word + color * stride, lanes.without(of_owner, of_color))
                else:
                    lanes.store(arena, word + owner * stride, lanes.either(of_owner, of_color))


@shared
def _add_root(arena: IntsOut, table: IntsOut) -> int:
    """Put a node with all of a table's options after that table, and return where it is."""
    options = table[OPTIONS]
    end_of_entries = arena[table[STARTS] + options]
    live = _whole_vectors(end_of_entries)
    for word in range(table[STRIDE]):
        options_left = max(options - 64 * word, 0)
        arena[ix(live + word)] = -1 if options_left >= 64 else (1 << options_left) - 1
    return live


@inlined
def _whole_vectors(words: int) -> int:
    """Round up to a multiple of `LANES`."""
    return (words + LANES - 1) & -LANES


@inlined
def _whole_groups(items: int) -> int:
    """Round up to a multiple of `GROUP`."""
    return (items + GROUP - 1) // GROUP * GROUP
