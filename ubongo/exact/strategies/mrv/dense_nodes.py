"""What the `dense` kernel does at one node: choose an item, take an option, and take it back.

`dense_tables.py` draws the layout. Here `table` is the row that describes a table, and `live` is
the place in the arena of a node's set of options. The items' tags and room are not part of a node:
they are changed in the table on the way down, and changed back on the way up.

`opening.py` makes the same choices in plain Python. Change both, or neither.
"""

from __future__ import annotations

from ubongo.exact.jit import lanes
from ubongo.exact.jit.bit_sets import GROUP, LANES
from ubongo.exact.jit.bits import ix, lowest, ones, without_lowest
from ubongo.exact.jit.compiler import IntsOut, inlined, shared
from ubongo.exact.jit.lanes import Vector

from .dense_problem import GLANCE, PRUNING_STEPS
from .dense_tables import (
    BRANCHES,
    CLOSED,
    COUNT_SHIFT,
    COUNTED,
    DEMANDS,
    HOLDERS,
    ITEM_MASK,
    NUMBERS,
    OPTIONS,
    ROOM,
    SLACK,
    SPANS,
    STARTS,
    STRIDE,
    TAGS,
    WORDS,
)

# A node's *fan* is the number of options of the item that it branches on, or one of these.
DEAD_END = 0
SOLVED = CLOSED >> COUNT_SHIFT  # The least key gives this fan when every item is closed.

BEFORE_FIRST = -1  # `next_option` gives an item's first option when asked for the one after this.


@inlined
def choose(arena: IntsOut, table: IntsOut, live: int) -> tuple[int, int]:
    """Return the item to branch on, and the node's fan."""
    least = _least_key(arena, table, live, False)
    fan = least >> COUNT_SHIFT
    # No rough count is too high. So if the least of them is right, its item has the fewest options.
    if DEAD_END < fan < SOLVED and fan < _count_options(arena, table, least & ITEM_MASK, live):
        least = _least_key(arena, table, live, True)
        fan = least >> COUNT_SHIFT
    if fan != DEAD_END and not _can_meet_demands(arena, table, live):
        fan = DEAD_END
    return least & ITEM_MASK, fan


@inlined
def _least_key(arena: IntsOut, table: IntsOut, live: int, exactly: bool) -> int:
    """Return the least key of the items to branch on.

    The items are read a `GLANCE` at a time. Once one has fewer than two options, the later glances
    are skipped.

    Unless `exactly`, the counts are rough: an item's words are ORed, and the bits of the result
    are counted. That takes one bit count in place of one for each word, and is seldom too low.
    """
    least = lanes.spread(CLOSED)
    group = 0  # A group is known by its first item.
    while group < table[BRANCHES]:
        word = arena[ix(table[SPANS] + group)]
        end = arena[ix(table[SPANS] + group + 1)]
        at = table[COUNTED] + group * table[WORDS] + GROUP * word
        tags = table[TAGS] + group
        # A group is three vectors of items, which share each load of a word of the node.
        first = second = third = lanes.spread(0)
        while word < end:
            options = lanes.spread(arena[ix(live + word)])
            first = _tallied(first, arena, at, options, exactly)
            second = _tallied(second, arena, at + LANES, options, exactly)
            third = _tallied(third, arena, at + 2 * LANES, options, exactly)
            at += GROUP
            word += 1
        least = lanes.lesser(least, _keys(first, arena, tags, exactly))
        least = lanes.lesser(least, _keys(second, arena, tags + LANES, exactly))
        least = lanes.lesser(least, _keys(third, arena, tags + 2 * LANES, exactly))
        group += GROUP
        if group % GLANCE == 0 and lanes.below(least, lanes.spread(2 << COUNT_SHIFT)):
            break  # An item has fewer than two options, as at most nodes.
    return lanes.least_lane(least)


@inlined
def _tallied(tallies: Vector, arena: IntsOut, at: int, options: Vector, exactly: bool) -> Vector:
    """Return the tallies of a vector of items, with one more word of their live options in them."""
    held = lanes.both(lanes.load(arena, at), options)
    return lanes.plus(tallies, lanes.ones(held)) if exactly else lanes.either(tallies, held)


@inlined
def _keys(tallies: Vector, arena: IntsOut, tags: int, exactly: bool) -> Vector:
    """Return the keys of a vector of items, from their finished tallies and their tags."""
    counts = tallies if exactly else lanes.ones(tallies)
    count_fields = lanes.shifted_left(counts, lanes.spread(COUNT_SHIFT))
    return lanes.plus(count_fields, lanes.load(arena, tags))


@inlined
def _count_options(arena: IntsOut, table: IntsOut, item: int, live: int) -> int:
    holders = table[HOLDERS] + item * table[STRIDE]
    count = 0
    for word in range(table[WORDS]):
        count += ones(arena[ix(holders + word)] & arena[ix(live + word)])
    return count


@inlined
def _can_meet_demands(arena: IntsOut, table: IntsOut, live: int) -> bool:
    """Return whether each other item with a lower bound has enough live options to reach it."""
    for item in range(table[BRANCHES], table[DEMANDS]):
        lacking = arena[ix(table[ROOM] + item)] - arena[ix(table[SLACK] + item)]
        holders = table[HOLDERS] + item * table[STRIDE]
        word = 0
        while lacking > 0 and word < table[WORDS]:
            lacking -= ones(arena[ix(holders + word)] & arena[ix(live + word)])
            word += 1
        if lacking > 0:
            return False
    return True


@inlined
def next_option(arena: IntsOut, table: IntsOut, item: int, live: int, after: int) -> int:
    """Return an item's first live option after this one. There must be one.

    It looks at a vector of words at a time, since the processor would mostly mispredict the end
    of a loop over single words.
    """
    holders = table[HOLDERS] + item * table[STRIDE]
    least_option = after + 1
    word = least_option >> 6
    rest_of_word = arena[ix(live + word)] & arena[ix(holders + word)] & (-1 << (least_option & 63))
    vector = word & -LANES  # A vector is known by its first word.
    lane = word - vector
    # The mask `-2 << lane` has the bits above that of this word's lane.
    later_lanes = _lanes_in_common(arena, live + vector, holders + vector) & (-2 << lane)
    lanes_with_options = later_lanes | ((rest_of_word != 0) << lane)  # This needs no branch.
    while not lanes_with_options:
        vector += LANES
        lanes_with_options = _lanes_in_common(arena, live + vector, holders + vector)
    word = vector + lowest(lanes_with_options)
    bits = rest_of_word if rest_of_word else arena[ix(live + word)] & arena[ix(holders + word)]
    return 64 * word + lowest(bits)


@inlined
def _lanes_in_common(arena: IntsOut, at: int, other_at: int) -> int:
    """Return a bit for each lane in which the vectors at these two places share a bit."""
    return lanes.nonzeros(lanes.both(lanes.load(arena, at), lanes.load(arena, other_at)))


@inlined
def take(arena: IntsOut, table: IntsOut, option: int, live: int) -> int:
    """Cover an option's items. Make the child node, right after this one, and return its place."""
    tags = table[TAGS]
    rooms = table[ROOM]
    holders = table[HOLDERS]
    stride = table[STRIDE]
    at = arena[ix(table[STARTS] + option)]
    end = arena[ix(table[STARTS] + option + 1)]
    child = live + stride
    # Most nodes have only one vector, so the first is worked out in the loop that covers the items.
    # Any others come before that loop, because they need the room as it was.
    first_vector = lanes.load(arena, live)
    word = LANES
    while word < stride:
        clashing = _clashing(arena, table, option, word)
        lanes.store(arena, child + word, lanes.without(lanes.load(arena, live + word), clashing))
        word += LANES
    while at < end:
        item = arena[ix(at)]
        arena[ix(tags + item)] += CLOSED
        room = arena[ix(rooms + item)] - 1
        arena[ix(rooms + item)] = room
        if room == 0:
            first_vector = lanes.without(first_vector, lanes.load(arena, holders + item * stride))
        at += 1
    lanes.store(arena, child, first_vector)
    return int(child)


@inlined
def take_back(arena: IntsOut, table: IntsOut, option: int) -> None:
    """Uncover an option's items. The parent's set of options was never changed."""
    tags = table[TAGS]
    rooms = table[ROOM]
    at = arena[ix(table[STARTS] + option)]
    end = arena[ix(table[STARTS] + option + 1)]
    while at < end:
        item = arena[ix(at)]
        arena[ix(tags + item)] -= CLOSED
        arena[ix(rooms + item)] += 1
        at += 1


@inlined
def _clashing(arena: IntsOut, table: IntsOut, option: int, word: int) -> Vector:
    """Return one vector, from this word on, of the options that taking this one would hide."""
    clashing = lanes.spread(0)
    at = arena[ix(table[STARTS] + option)]
    end = arena[ix(table[STARTS] + option + 1)]
    while at < end:
        item = arena[ix(at)]
        at += 1
        if arena[ix(table[ROOM] + item)] == 1:
            holders = lanes.load(arena, table[HOLDERS] + item * table[STRIDE] + word)
            clashing = lanes.either(clashing, holders)
    return clashing


@shared
def prune(arena: IntsOut, table: IntsOut, live: int, kept: IntsOut) -> int:
    """Drop from a node the options that would leave a needed item with none.

    Such an option is *doomed*: it clashes with every option of that item, as does a tile that cuts
    off a corner. The needed items are tried round and round, until none dooms any more or the steps
    run out. To stop early is sound. List the options that are left in `kept`, and return how many.
    """
    steps_left = PRUNING_STEPS * table[OPTIONS]
    item = 0
    items_without_change = 0
    while items_without_change < table[DEMANDS] and steps_left > 0:
        items_without_change += 1
        holders = table[HOLDERS] + item * table[STRIDE]
        for vector in range(0, table[STRIDE], LANES):
            options = lanes.load(arena, live + vector)
            doomed = lanes.without(options, lanes.load(arena, holders + vector))
            for word in range(table[WORDS]):
                bits = arena[ix(holders + word)] & arena[ix(live + word)]
                while bits and lanes.any_bit(doomed):
                    option = 64 * word + lowest(bits)
                    bits = without_lowest(bits)
                    doomed = lanes.both(doomed, _clashing(arena, table, option, vector))
                    steps_left -= 1
            steps_left -= 1 + table[WORDS] // 8  # `opening.py` repeats this charge.
            if lanes.any_bit(doomed):
                lanes.store(arena, live + vector, lanes.without(options, doomed))
                items_without_change = 0
        item = (item + 1) % table[DEMANDS]
    count = 0
    for option in range(table[OPTIONS]):
        # To need no branch, every option is written, and the next overwrites one that is not live.
        kept[ix(count)] = number_of(arena, table, option)
        count += (arena[ix(live + (option >> 6))] >> (option & 63)) & 1
    return count


@inlined
def number_of(arena: IntsOut, table: IntsOut, option: int) -> int:
    """Return the number that an option of this table has in the problem."""
    return int(arena[ix(table[NUMBERS] + option)])


@inlined
def node_work(table: IntsOut, words: int) -> int:
    """Return the work of a node, if a set of options has this many words.

    `opening.py` repeats this formula, and must count the same work.
    """
    return int(7 + table[BRANCHES] * words // 100)
