"""What the `sparse` kernel does at one node: find the least key, and hide and restore options.

`sparse_tables.py` draws the layout. `height` is the number of options on the trail, and a function
that hides options returns the new one. A *step* is the effort of one update of a key.
"""

from __future__ import annotations

from ubongo.exact.jit.bits import ix, lowest, without_lowest
from ubongo.exact.jit.compiler import inlined

from .sparse_tables import (
    BITS,
    CLOSED,
    END,
    ONE_OPTION,
    RUN_BITS,
    STALE,
    START,
    WORD,
    SparseProblem,
    SparseTables,
)

NO_ITEM = -1
NO_OPTION = -1

# `use_evenly` compares this many options at most, which bounds what it adds to a node's cost.
_COMPARED = 64

# Each node is charged this many steps, besides those for the keys and the minima that it reads.
_NODE_STEPS = 40
_KEYS_READ_IN_A_STEP = 4
# To recount an option is charged this many steps, and one more for each key that it changes.
_RECOUNT_STEPS = 4


@inlined
def least_key(tables: SparseTables) -> tuple[int, int]:
    """Return the least key, and the steps that are charged for the node so far."""
    minima = tables.minima
    least = CLOSED
    steps = _NODE_STEPS + len(minima)
    for run in range(len(minima)):
        if minima[run] == STALE or len(minima) == 1:  # `mark_stale` skips a lone run.
            keys = tables.keys[run << RUN_BITS : (run + 1) << RUN_BITS]
            least_of_run = CLOSED
            for index in range(len(keys)):
                least_of_run = min(least_of_run, keys[index])
            minima[run] = least_of_run
            steps += len(keys) // _KEYS_READ_IN_A_STEP
        least = min(least, minima[run])
    return least, steps


@inlined
def change_key(tables: SparseTables, index: int, change: int) -> None:
    """Add to one key, and mark its run as stale."""
    tables.keys[ix(index)] += change
    tables.minima[ix(index >> RUN_BITS)] = STALE


@inlined
def recount(tables: SparseTables, option: int, change: int) -> int:
    """Change the keys of an option's items, and return the steps. `mark_stale` must follow."""
    at = tables.key_starts[ix(option)]
    end = tables.key_starts[ix(option + 1)]
    steps = end - at + _RECOUNT_STEPS
    while at < end:
        tables.keys[ix(tables.key_entries[ix(at)])] += change
        at += 1
    return int(steps)


@inlined
def mark_stale(tables: SparseTables, start: int, end: int) -> None:
    """Mark the runs of the keys that the options in `trail[start:end]` count towards.

    This is kept out of `recount`, the hottest loop, so that a problem with one run pays nothing.
    """
    if len(tables.minima) > 1:
        for option in tables.trail[start:end]:
            for at in range(tables.key_starts[ix(option)], tables.key_starts[ix(option + 1)]):
                tables.minima[ix(tables.key_entries[ix(at)] >> RUN_BITS)] = STALE


@inlined
def hide_bits(tables: SparseTables, word: int, bits: int, height: int) -> int:
    """Hide these live options, which are all in one word."""
    tables.live[ix(word)] ^= bits
    while bits:
        option = 64 * word + lowest(bits)
        bits = without_lowest(bits)
        tables.trail[ix(height)] = option
        height += 1
        recount(tables, option, -ONE_OPTION)
    return height


@inlined
def hide_item(tables: SparseTables, item: int, height: int) -> int:
    """Hide all the live options of an item."""
    for link in range(tables.spans[ix(item), START], tables.spans[ix(item), END]):
        word = tables.links[ix(link), WORD]
        bits = tables.live[ix(word)] & tables.links[ix(link), BITS]
        height = hide_bits(tables, word, bits, height)
    return height


@inlined
def _hide_other_colors(tables: SparseTables, item: int, color_row: int, height: int) -> int:
    """Hide the live options of an item that do not give it this colour."""
    links = tables.links
    spared = tables.spared
    for link in range(tables.spans[ix(color_row), START], tables.spans[ix(color_row), END]):
        spared[ix(links[ix(link), WORD])] = links[ix(link), BITS]
    for link in range(tables.spans[ix(item), START], tables.spans[ix(item), END]):
        word = links[ix(link), WORD]
        bits = tables.live[ix(word)] & links[ix(link), BITS] & ~spared[ix(word)]
        spared[ix(word)] = 0
        height = hide_bits(tables, word, bits, height)
    return height


@inlined
def first_live(tables: SparseTables, item: int) -> tuple[int, int]:
    """Return an item's first live option, or NO_OPTION, and the steps that are charged for it.

    For NO_ITEM it is the first of all the live options.
    """
    if item == NO_ITEM:
        words = len(tables.live)
        for word in range(words):
            if tables.live[word]:
                return 64 * word + lowest(tables.live[word]), words
        return NO_OPTION, words
    start = tables.spans[item, START]
    end = tables.spans[item, END]
    for link in range(start, end):
        word = tables.links[link, WORD]
        bits = tables.live[word] & tables.links[link, BITS]
        if bits:
            return 64 * word + lowest(bits), end - start
    return NO_OPTION, end - start


@inlined
def take(problem: SparseProblem, tables: SparseTables, option: int, height: int) -> int:
    """Cover the items of an option that is already hidden, and hide what then cannot be taken."""
    for at in range(problem.starts[ix(option)], problem.starts[ix(option + 1)]):
        item = problem.entries[ix(at)]
        row = problem.rows[ix(at)]
        if row != item:  # The option gives this item a colour.
            tables.sharers[ix(item)] += 1
            if tables.sharers[ix(item)] == 1:
                height = _hide_other_colors(tables, item, row, height)
            continue
        room = tables.room[ix(item)] - 1
        tables.room[ix(item)] = room
        change = _key_change(problem, item, room)
        if change:
            change_key(tables, problem.key_of[ix(item)], change)
        if room == 0:
            height = hide_item(tables, item, height)
    return height


@inlined
def take_back(problem: SparseProblem, tables: SparseTables, option: int) -> None:
    """Uncover an option's items. The caller restores the options that taking it hid."""
    for at in range(problem.starts[ix(option)], problem.starts[ix(option + 1)]):
        item = problem.entries[ix(at)]
        if problem.rows[ix(at)] != item:
            tables.sharers[ix(item)] -= 1
            continue
        change = _key_change(problem, item, tables.room[ix(item)])
        if change:
            change_key(tables, problem.key_of[ix(item)], -change)
        tables.room[ix(item)] += 1


@inlined
def _key_change(problem: SparseProblem, item: int, room: int) -> int:
    """Return what covering an item adds to its key, if that leaves it this much room."""
    lacking = room - problem.high[ix(item)] + problem.low[ix(item)]
    if lacking > 0:
        return ONE_OPTION  # It needs one option fewer.
    if lacking == 0:
        return CLOSED
    return 0


@inlined
def use_evenly(problem: SparseProblem, tables: SparseTables, start: int, end: int) -> int:
    """Of the options in `trail[start:end]`, move the one whose item is most behind to the front.

    An item is behind by the share of its lower bound that it lacks. Taking options as they come
    would use up one kind of tile, and leave the awkward ones for the last corner. Return the steps.
    """
    trail = tables.trail
    best_place = start
    most_behind = 0.0
    steps = 0
    for place in range(start, min(end, start + _COMPARED)):
        option = trail[place]
        for at in range(problem.starts[ix(option)], problem.starts[ix(option + 1)]):
            item = problem.entries[ix(at)]
            steps += 1
            if problem.low[item] > 1:
                times_covered = problem.high[item] - tables.room[item]
                behind = 1 - times_covered / problem.low[item]
                if behind > most_behind:
                    best_place = place
                    most_behind = behind
    trail[start], trail[best_place] = trail[best_place], trail[start]
    return steps
