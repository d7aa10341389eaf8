"""The tables and nodes of the `dense` kernel.

A node is one bit set, `live`, of the options that are still possible. A table has each item's
options as a bit set too, laid out in two ways, so that a vector of eight words serves both needs:

    holders     | all words of item 0 | all words of item 1 | ...        to hide an item's options
    counted     | word 0 of a group | word 1 of that group | ...         to count for many items

Each colour of an item is an item too, which its options hold in place of that `owner`. Its holders
are the options that it rules out, and it hides them when it is first covered.

A node costs its table's words times its items, less the words outside each group's `span`. So
once most options are gone, the rest are copied to a smaller table, in which they and the open items
are numbered afresh. Tables and nodes lie on one stack, the arena:

    | the whole problem | live | one task's table | live | live | a smaller table | live | ...
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.exact.jit import lanes
from ubongo.exact.jit.bit_sets import GROUP, BitSetProblem, table_words
from ubongo.exact.jit.bits import ix, lowest, ones, without_lowest
from ubongo.exact.jit.compiler import IntsOut, RowsOut, inlined, shared
from ubongo.exact.jit.lanes import LANES, Vector

from .dense_problem import GLANCE, PRUNING_STEPS

# A table's row. Its items are in three runs: up to _BRANCHES those to branch on, up to _DEMANDS
# the others that have a lower bound, and up to _ITEMS the rest. Then come its sizes, and where its
# arrays are in the arena. An item's room is how often it may yet be covered; its slack, how much
# room may be left at the end.
_BRANCHES, _DEMANDS, _ITEMS, _OPTIONS, _WORDS, _STRIDE = range(6)
_TAGS, _ROOM, _SLACK, _OWNER, _SPANS, _HOLDERS, _COUNTED, _NUMBERS, _STARTS = range(6, 15)

# An item's key is | times closed | live options | item |, so the least key is the one to branch on.
# Its tag is the key without the middle part.
_COUNT_SHIFT = 20
_CLOSED = 1 << 41
SOLVED = _CLOSED >> _COUNT_SHIFT


class Tables(NamedTuple):
    arena: IntsOut
    rows: RowsOut  # One for each table, the whole problem's first.
    renumbered: IntsOut  # While a table is copied: each item's number in the copy.


def node_words(problem: BitSetProblem) -> int:
    """The most room that `copy_node` takes."""
    return 2 * len(problem.owners) + len(problem.starts) // 64 + LANES + 2 * GROUP


def empty_tables(problem: BitSetProblem) -> Tables:
    """Room for a problem's tables. Memory that is never touched costs nothing."""
    count = 2 + ((len(problem.starts) + 62) // 64).bit_length()
    arena = lanes.aligned(count * table_words(problem))
    rows = np.empty((count, _STARTS + 1), np.int64)
    return Tables(arena, rows, np.empty(len(problem.owners), np.int64))


@inlined
def _whole_vectors(words: int) -> int:
    return (words + LANES - 1) & -LANES


@inlined
def _whole_groups(items: int) -> int:
    return (items + GROUP - 1) // GROUP * GROUP


@shared
def _lay_out(arena: IntsOut, table: IntsOut, at: int, items: int, options: int) -> None:
    """Begin an empty table."""
    padded, words = _whole_groups(items), (options + 63) >> 6
    table[_ITEMS], table[_OPTIONS] = items, options
    table[_WORDS], table[_STRIDE] = words, _whole_vectors(words)
    table[_TAGS], table[_ROOM], table[_SLACK] = at, at + padded, at + 2 * padded
    table[_OWNER], table[_SPANS], table[_HOLDERS] = (
        at + 3 * padded,
        at + 4 * padded,
        at + 5 * padded,
    )
    table[_COUNTED] = table[_HOLDERS] + padded * table[_STRIDE]
    table[_NUMBERS] = table[_COUNTED] + padded * words
    table[_STARTS] = table[_NUMBERS] + options
    arena[table[_STARTS]] = table[_STARTS] + options + 1  # The entries follow their starts.
    for place in range(at, at + padded, LANES):
        lanes.store(arena, place, lanes.spread(_CLOSED))
    for place in range(table[_HOLDERS], table[_COUNTED], LANES):
        lanes.store(arena, place, lanes.spread(0))


@shared
def _all_live(arena: IntsOut, table: IntsOut) -> int:
    """Put a node with all of a table's options after it, and return where."""
    options = table[_OPTIONS]
    live = _whole_vectors(arena[table[_STARTS] + options])
    for word in range(table[_STRIDE]):
        left = max(options - 64 * word, 0)
        arena[ix(live + word)] = -1 if left >= 64 else (1 << left) - 1
    return live


@inlined
def count_live(arena: IntsOut, table: IntsOut, live: int) -> int:
    count = 0
    for word in range(table[_WORDS]):
        count += ones(arena[ix(live + word)])
    return count


@shared
def _set_colors_apart(arena: IntsOut, table: IntsOut) -> None:
    """Add each colour's options to its owner's. Then give it the others, in place of its own."""
    holders, stride = table[_HOLDERS], table[_STRIDE]
    for is_complete in range(2):
        for item in range(table[_ITEMS]):
            owner = arena[ix(table[_OWNER] + item)]
            for word in range(holders, holders + stride * (owner != item), LANES):
                own, every = (
                    lanes.load(arena, word + item * stride),
                    lanes.load(arena, word + owner * stride),
                )
                if is_complete:
                    lanes.store(arena, word + item * stride, lanes.without(every, own))
                else:
                    lanes.store(arena, word + owner * stride, lanes.either(every, own))


@shared
def copy_live(tables: Tables, number: int, live: int) -> int:
    """Make table `number + 1` of a node's options and open items. Return the node's new `live`."""
    arena, renumbered = tables.arena, tables.renumbered
    old, new = tables.rows[number], tables.rows[number + 1]
    tags, rooms, slacks, owners, items = old[_TAGS], old[_ROOM], old[_SLACK], old[_OWNER], 0
    for run in range(_ITEMS + 1):
        for item in range(old[_ITEMS]):
            room, slack = arena[ix(rooms + item)], arena[ix(slacks + item)]
            other = _DEMANDS if room > slack else _ITEMS
            if room <= 0 or arena[ix(rooms + arena[ix(owners + item)])] <= 0:
                renumbered[ix(item)] = -1
            elif run == (_BRANCHES if arena[ix(tags + item)] < _CLOSED else other):
                renumbered[ix(item)] = items
                items += 1
        new[run] = items
    _lay_out(arena, new, live + old[_STRIDE], items, count_live(arena, old, live))
    for item in range(old[_ITEMS]):
        to = renumbered[ix(item)]
        if to >= 0:
            arena[ix(new[_OWNER] + to)] = renumbered[ix(arena[ix(owners + item)])]
            arena[ix(new[_TAGS] + to)] = to + _CLOSED * (to >= new[_BRANCHES])
            arena[ix(new[_ROOM] + to)] = arena[ix(rooms + item)]
            arena[ix(new[_SLACK] + to)] = arena[ix(slacks + item)]

    old_starts, old_numbers = old[_STARTS], old[_NUMBERS]
    starts, numbers, holders = new[_STARTS], new[_NUMBERS], new[_HOLDERS]
    option, entry, words, stride = 0, arena[starts], new[_WORDS], new[_STRIDE]
    for word in range(old[_WORDS]):
        bits = arena[ix(live + word)]
        while bits:
            source, bits = 64 * word + lowest(bits), without_lowest(bits)
            at, end = arena[ix(old_starts + source)], arena[ix(old_starts + source + 1)]
            row, bit = holders + (option >> 6), 1 << (option & 63)
            while at < end:
                arena[ix(entry)] = item = renumbered[ix(arena[ix(at)])]
                at += 1
                if item >= 0:  # Otherwise it is a colour that has been settled.
                    arena[ix(row + item * stride)] |= bit
                    entry += 1
            arena[ix(numbers + option)] = arena[ix(old_numbers + source)]
            option += 1
            arena[ix(starts + option)] = entry
    for item in range(_whole_groups(new[_BRANCHES])):
        group = item - item % GROUP
        counted, span = new[_COUNTED] + group * words + item - group, new[_SPANS] + group
        if item == group:
            arena[span], arena[span + 1] = words, 0
        first, end = arena[span], arena[span + 1]
        for word in range(words):
            arena[ix(counted + GROUP * word)] = bits = arena[ix(holders + item * stride + word)]
            if bits != 0 and item < new[_BRANCHES]:
                first, end = min(first, word), max(end, word + 1)
        arena[span], arena[span + 1] = first, end
    _set_colors_apart(arena, new)
    return _all_live(arena, new)


@shared
def load_problem(tables: Tables, starts: Ints, entries: Ints, owners: Ints) -> None:
    """Make table 0, with every option and item under its own number."""
    arena, table, options = tables.arena, tables.rows[0], len(starts) - 1
    _lay_out(arena, table, 0, len(tables.renumbered), options)
    first, holders, stride = arena[table[_STARTS]], table[_HOLDERS], table[_STRIDE]
    for option in range(options):
        for at in range(starts[option], starts[option + 1]):
            arena[ix(first + at)] = item = entries[ix(at)]
            arena[ix(holders + item * stride + (option >> 6))] |= 1 << (option & 63)
        arena[ix(table[_NUMBERS] + option)] = option
        arena[ix(table[_STARTS] + option + 1)] = first + starts[option + 1]
    for item in range(len(owners)):
        arena[ix(table[_OWNER] + item)] = owners[item]
        arena[ix(table[_ROOM] + item)] = arena[ix(table[_SLACK] + item)] = 1
    _set_colors_apart(arena, table)


@shared
def bounded(tables: Tables, low: Ints, high: Ints) -> int:
    """Make table 1, of the options that these bounds allow. Return its first node."""
    arena, table = tables.arena, tables.rows[0]
    live = _all_live(arena, table)
    for item in range(len(low)):
        arena[ix(table[_TAGS] + item)] = 0 if low[item] == high[item] == 1 else _CLOSED
        arena[ix(table[_ROOM] + item)] = high[item]
        arena[ix(table[_SLACK] + item)] = high[item] - low[item]
        for word in range(0, 0 if high[item] else table[_STRIDE], LANES):
            holders = lanes.load(arena, table[_HOLDERS] + item * table[_STRIDE] + word)
            lanes.store(arena, live + word, lanes.without(lanes.load(arena, live + word), holders))
    return copy_live(tables, 0, live)


@inlined
def _clashing(arena: IntsOut, table: IntsOut, option: int, word: int) -> Vector:
    """From this word on, the options that cannot be taken together with this one."""
    clashing = lanes.spread(0)
    at, end = arena[ix(table[_STARTS] + option)], arena[ix(table[_STARTS] + option + 1)]
    while at < end:
        item, at = arena[ix(at)], at + 1
        if arena[ix(table[_ROOM] + item)] == 1:
            holders = lanes.load(arena, table[_HOLDERS] + item * table[_STRIDE] + word)
            clashing = lanes.either(clashing, holders)
    return clashing


@shared
def prune(arena: IntsOut, table: IntsOut, live: int, kept: IntsOut) -> int:
    """Drop the options that would leave a needed item with none. List the rest; return how many.

    Such an option clashes with every option of that item: a tile that cuts off a corner, say.
    """
    item, unchanged, steps = 0, 0, PRUNING_STEPS * table[_OPTIONS]  # Stopping early is sound.
    while unchanged < table[_DEMANDS] and steps > 0:
        holders, unchanged = table[_HOLDERS] + item * table[_STRIDE], unchanged + 1
        for start in range(0, table[_STRIDE], LANES):
            options = lanes.load(arena, live + start)
            doomed = lanes.without(options, lanes.load(arena, holders + start))
            for word in range(table[_WORDS]):
                bits = arena[ix(holders + word)] & arena[ix(live + word)]
                while bits and lanes.any_bit(doomed):
                    option, bits = 64 * word + lowest(bits), without_lowest(bits)
                    doomed = lanes.both(doomed, _clashing(arena, table, option, start))
                    steps -= 1
            steps -= 1 + table[_WORDS] // 8
            if lanes.any_bit(doomed):
                lanes.store(arena, live + start, lanes.without(options, doomed))
                unchanged = 0
        item = (item + 1) % table[_DEMANDS]
    count = 0
    for option in range(table[_OPTIONS]):
        kept[ix(count)] = arena[ix(table[_NUMBERS] + option)]
        count += (arena[ix(live + (option >> 6))] >> (option & 63)) & 1
    return count


@inlined
def _added(sums: Vector, arena: IntsOut, at: int, live: Vector, exactly: bool) -> Vector:
    left = lanes.both(lanes.load(arena, at), live)
    return lanes.plus(sums, lanes.ones(left)) if exactly else lanes.either(sums, left)


@inlined
def _keys(sums: Vector, arena: IntsOut, tags: int, exactly: bool) -> Vector:
    counts = lanes.shifted_left(sums if exactly else lanes.ones(sums), lanes.spread(_COUNT_SHIFT))
    return lanes.plus(counts, lanes.load(arena, tags))


@inlined
def _least_key(arena: IntsOut, table: IntsOut, live: int, exactly: bool) -> int:
    """If not `exactly`, an item's words are ORed, and counted as one. That is seldom too low."""
    least, first = lanes.spread(_CLOSED), 0
    while first < table[_BRANCHES]:
        word, end = arena[ix(table[_SPANS] + first)], arena[ix(table[_SPANS] + first + 1)]
        at, tags = table[_COUNTED] + first * table[_WORDS] + GROUP * word, table[_TAGS] + first
        a = b = c = lanes.spread(0)  # A group's vectors.
        while word < end:
            left = lanes.spread(arena[ix(live + word)])
            a = _added(a, arena, at, left, exactly)
            b = _added(b, arena, at + LANES, left, exactly)
            c = _added(c, arena, at + 2 * LANES, left, exactly)
            at, word = at + GROUP, word + 1
        least = lanes.lesser(least, _keys(a, arena, tags, exactly))
        least = lanes.lesser(least, _keys(b, arena, tags + LANES, exactly))
        least = lanes.lesser(least, _keys(c, arena, tags + 2 * LANES, exactly))
        first += GROUP
        if not first % GLANCE and lanes.below(least, lanes.spread(2 << _COUNT_SHIFT)):
            break  # Most nodes have no choice.
    return lanes.least_lane(least)


@inlined
def _count_options(arena: IntsOut, table: IntsOut, item: int, live: int) -> int:
    holders, count = table[_HOLDERS] + item * table[_STRIDE], 0
    for word in range(table[_WORDS]):
        count += ones(arena[ix(holders + word)] & arena[ix(live + word)])
    return count


@inlined
def _can_meet_demands(arena: IntsOut, table: IntsOut, live: int) -> bool:
    for item in range(table[_BRANCHES], table[_DEMANDS]):
        lacking = arena[ix(table[_ROOM] + item)] - arena[ix(table[_SLACK] + item)]
        holders, word = table[_HOLDERS] + item * table[_STRIDE], 0
        while lacking > 0 and word < table[_WORDS]:
            lacking -= ones(arena[ix(holders + word)] & arena[ix(live + word)])
            word += 1
        if lacking > 0:
            return False
    return True


@inlined
def choose(arena: IntsOut, table: IntsOut, live: int) -> tuple[int, int]:
    """The item with the fewest options, and how many: 0 at a dead end, `SOLVED` at a solution."""
    least, item_bits = _least_key(arena, table, live, False), (1 << _COUNT_SHIFT) - 1
    fan = least >> _COUNT_SHIFT
    # No count was too high. So if the least is right, it is the least.
    if 0 < fan < SOLVED and fan < _count_options(arena, table, least & item_bits, live):
        least = _least_key(arena, table, live, True)
        fan = least >> _COUNT_SHIFT
    is_alive = fan and _can_meet_demands(arena, table, live)
    return least & item_bits, fan if is_alive else 0


@inlined
def take(arena: IntsOut, table: IntsOut, option: int, live: int) -> int:
    """Cover an option's items. Return the child's `live`, which goes right after this one."""
    tags, rooms, holders, stride = table[_TAGS], table[_ROOM], table[_HOLDERS], table[_STRIDE]
    at, end = arena[ix(table[_STARTS] + option)], arena[ix(table[_STARTS] + option + 1)]
    word, left = LANES, lanes.load(arena, live)
    while word < stride:
        later = lanes.without(lanes.load(arena, live + word), _clashing(arena, table, option, word))
        lanes.store(arena, live + stride + word, later)
        word += LANES
    while at < end:  # Most nodes have only the first vector.
        item = arena[ix(at)]
        arena[ix(tags + item)] += _CLOSED
        arena[ix(rooms + item)] = room = arena[ix(rooms + item)] - 1
        if not room:
            left = lanes.without(left, lanes.load(arena, holders + item * stride))
        at += 1
    lanes.store(arena, live + stride, left)
    return int(live + stride)


@inlined
def take_back(arena: IntsOut, table: IntsOut, option: int) -> None:
    tags, rooms = table[_TAGS], table[_ROOM]
    at, end = arena[ix(table[_STARTS] + option)], arena[ix(table[_STARTS] + option + 1)]
    while at < end:
        item = arena[ix(at)]
        arena[ix(tags + item)] -= _CLOSED
        arena[ix(rooms + item)] += 1
        at += 1


@inlined
def _words_in_common(arena: IntsOut, one: int, other: int) -> int:
    """A bit for each lane in which two vectors meet."""
    return lanes.nonzeros(lanes.both(lanes.load(arena, one), lanes.load(arena, other)))


@inlined
def next_option(arena: IntsOut, table: IntsOut, item: int, live: int, after: int) -> int:
    """An item's first live option after this one. There must be one.

    A loop over single words would mostly be guessed wrong.
    """
    holders, word = table[_HOLDERS] + item * table[_STRIDE], (after + 1) >> 6
    bits = arena[ix(live + word)] & arena[ix(holders + word)] & (-1 << ((after + 1) & 63))
    start = word & -LANES
    words = (_words_in_common(arena, live + start, holders + start) & -2 << word - start) | (
        (bits != 0) << word - start
    )
    while not words:
        start += LANES
        words = _words_in_common(arena, live + start, holders + start)
    word = start + lowest(words)
    return 64 * word + lowest(bits or arena[ix(live + word)] & arena[ix(holders + word)])


@inlined
def number_of(arena: IntsOut, table: IntsOut, option: int) -> int:
    """An option's number in the problem."""
    return int(arena[ix(table[_NUMBERS] + option)])


@inlined
def work_to_copy(arena: IntsOut, table: IntsOut, live: int) -> int:
    """Endless, unless the copy would have at most half the words."""
    options = count_live(arena, table, live)
    return 50 + options + table[_ITEMS] if 0 < options <= 64 * (table[_WORDS] // 2) else 1 << 50


@inlined
def node_work(table: IntsOut, words: int) -> int:
    """The work of a node in a table, if it has this many words at most."""
    return int(7 + table[_BRANCHES] * min(table[_WORDS], words) // 100)


@inlined
def copy_node(arena: IntsOut, table: IntsOut, live: int, node: IntsOut, back: bool) -> None:
    """Copy out, or back, all that tells nodes apart: their items' tags and room, and options."""
    words = table[_SLACK] - table[_TAGS]
    for word in range(0, words + table[_STRIDE], LANES):
        at = table[_TAGS] + word if word < words else live + word - words
        if back:
            lanes.store(arena, at, lanes.load(node, word))
        else:
            lanes.store(node, word, lanes.load(arena, at))
