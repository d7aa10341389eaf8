"""Which options to take, at 512 nodes at once.

The nodes' bits are transposed, so that a *slice*, one vector, holds the same bit of every node.
Then an OR of a few slices says in which nodes an option is still live, and adders made of ANDs and
XORs count an item's options in all of them together. Node `n` is bit `n // LANES` of lane
`n % LANES`. No step depends on what one node is like, so a batch costs the same however few it has.

An item's options are dealt among some *piles*, and what is counted is the piles that have any.
That may miss the item with fewest, but never takes some for none.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Rows
from ubongo.exact.jit import lanes
from ubongo.exact.jit.bits import ix, lowest, without_lowest
from ubongo.exact.jit.compiler import IntsOut, inlined, shared
from ubongo.exact.jit.lanes import (
    LANES,
    Vector,
    both,
    differing,
    either,
    load,
    spread,
    store,
    without,
)

from .tables import Tables

BATCH = 64 * LANES
MOST_PILES = 120  # A multiple of four, below what `_DIGITS` can count.
_DIGITS = 7


class Batch(NamedTuple):
    slices: IntsOut  # By place: the nodes in which its bit is set...
    chosen: IntsOut  # ...that branch on its item...
    piles: IntsOut  # ...and, for each pile, in which that has a live option of its item.
    fewest: IntsOut  # The least count so far, a slice for each binary digit.
    solved: IntsOut  # The nodes with no open item.
    likely: IntsOut  # The set of options that are not ruled out for the whole batch...
    options: IntsOut  # ...and a list of them. Later a queue of | option | row of live | lanes |.
    live: IntsOut  # For each of those: the nodes in which it is live, and later is to be taken.
    children: IntsOut  # | option | node |

    @classmethod
    def empty(cls, tables: Tables, brood: int) -> Batch:
        options, bits = len(tables.effects), 64 * (tables.effects.shape[1] - 1)
        vectors = bits, bits, 64 + tables.branches * MOST_PILES, _DIGITS, 1
        lists = (
            np.empty(size, np.int64) for size in (tables.holders.shape[1], options + brood + 1)
        )
        slices, live = [lanes.aligned(LANES * n) for n in vectors], lanes.aligned(LANES * options)
        return cls._make([*slices, *lists, live, np.empty(brood, np.int64)])


@shared
def transpose(batch: Batch, nodes: Rows) -> None:
    """A place with no node has every bit set."""
    slices = batch.slices
    for word in range(len(slices) // BATCH):
        start, half, mask = BATCH * word, 32, (1 << 32) - 1
        for node in range(len(nodes)):
            slices[ix(start + node)] = nodes[ix(node), ix(word)]
        for node in range(len(nodes), BATCH):
            slices[ix(start + node)] = -1
        while half:  # Each lane has a square of 64 by 64 bits. Swap two corners, and then theirs.
            row, shift = 0, spread(half)
            while row < 64:
                upper, lower = start + LANES * row, start + LANES * (row + half)
                a, b = load(slices, upper), load(slices, lower)
                moved = both(differing(lanes.shifted_right(a, shift), b), spread(mask))
                store(slices, upper, differing(a, lanes.shifted_left(moved, shift)))
                store(slices, lower, differing(b, moved))
                row = (row + half + 1) & ~half
            half >>= 1
            mask ^= mask << half


@inlined
def _is_full(vector: Vector) -> bool:
    return not lanes.nonzeros(without(spread(-1), vector))


@shared
def list_likely(tables: Tables, batch: Batch) -> int:
    """Fill `likely` and `options`, and return how many they are."""
    likely, count = batch.likely, 0
    for word in range(len(likely)):
        left = len(tables.effects) - 64 * word
        likely[word] = -1 if left >= 64 else (1 << left) - 1
    for bit in range(len(tables.holders)):
        for word in range(len(likely) * _is_full(load(batch.slices, LANES * bit))):
            likely[word] &= ~tables.holders[bit, word]
    for word in range(len(likely)):
        bits = likely[word]
        while bits:
            batch.options[ix(count)], bits = 64 * word + lowest(bits), without_lowest(bits)
            count += 1
    return count


@inlined
def _any_of(slices: IntsOut, places: Rows, option: int) -> Vector:
    union = spread(0)
    for column in range(places.shape[1]):
        union = either(union, load(slices, places[ix(option), ix(column)]))
    return union


@shared
def deal(tables: Tables, batch: Batch, count: int, piles: int) -> None:
    """Fill `live`, and add that to a pile of each of the option's items."""
    needs, slices, size = tables.needs, batch.slices, LANES * tables.branches
    for number in range(piles):
        pile, first = batch.piles[ix(number * size) :], LANES * tables.side.bits
        for place in range(first, first + size, LANES):
            store(pile, place, spread(0))
        for k in range(number * count // piles, (number + 1) * count // piles):
            option = batch.options[ix(k)]
            dead = either(_any_of(slices, needs, option), _any_of(slices, tables.others, option))
            live = without(spread(-1), dead)
            for column in range(needs.shape[1]):
                place = needs[ix(option), ix(column)]
                store(pile, place, either(load(pile, place), live))
            store(batch.live, LANES * k, live)


@inlined
def _added(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector]:
    """The sum of three bits, and the carry."""
    odd = differing(a, b)
    return differing(odd, c), either(both(a, b), both(odd, c))


@inlined
def _count(piles: IntsOut, at: int, end: int, step: int) -> tuple[Vector, ...]:
    """Its digits, from the lowest."""
    d1 = d2 = d4 = d8 = d16 = d32 = d64 = none = spread(0)
    while at < end:
        d1, a = _added(d1, load(piles, at), load(piles, at + step))
        d1, b = _added(d1, load(piles, at + 2 * step), load(piles, at + 3 * step))
        d2, carry = _added(d2, a, b)
        d4, carry = _added(d4, carry, none)
        d8, carry = _added(d8, carry, none)
        d16, carry = _added(d16, carry, none)
        d32, carry = _added(d32, carry, none)
        d64, at = either(d64, carry), at + 4 * step
    return d1, d2, d4, d8, d16, d32, d64


@shared
def choose(tables: Tables, batch: Batch, piles: int) -> None:
    """Fill `solved` and `chosen`."""
    fewest, first, size = batch.fewest, LANES * tables.side.bits, LANES * tables.branches
    solved = waiting = spread(-1)
    for digit in range(_DIGITS):
        store(fewest, LANES * digit, spread(-1))
    for place in range(first, first + size, LANES):
        closed, fewer = load(batch.slices, place), spread(0)
        if not _is_full(closed):
            count = _count(batch.piles, place, place + piles * size, size)
            for digit in range(_DIGITS):
                best, own = load(fewest, LANES * digit), count[digit]
                fewer = either(without(best, own), without(fewer, differing(best, own)))
            fewer, solved = without(fewer, closed), both(solved, closed)
            for digit in range(_DIGITS):
                best, own = load(fewest, LANES * digit), count[digit]
                store(fewest, LANES * digit, either(without(best, fewer), both(own, fewer)))
        store(batch.chosen, place, fewer)
    for place in range(first + size - LANES, first - LANES, -LANES):  # The last to have fewer wins.
        store(batch.chosen, place, both(load(batch.chosen, place), waiting))
        waiting = without(waiting, load(batch.chosen, place))
    store(batch.solved, 0, solved)


@shared
def list_children(tables: Tables, batch: Batch, count: int) -> int:
    """Fill `children`. Return how many, or -1 if they do not fit."""
    queue, live, children, every_lane = batch.options, batch.live, batch.children, (1 << LANES) - 1
    for k in range(count):
        taken = both(_any_of(batch.chosen, tables.needs, queue[k]), load(live, LANES * k))
        store(live, LANES * k, taken)
        queue[k] = queue[k] << 32 | k << LANES | lanes.nonzeros(taken)
    size = end = 0
    for k in range(count):
        queue[ix(end)] = entry = queue[k]
        end += entry & every_lane != 0
    while size < end and size < len(children):  # An option with more goes to the back.
        entry = queue[ix(size)]
        lane = lowest(entry)
        at = ix(LANES * ((entry & 0xFFFFFFFF) >> LANES) + lane)
        children[ix(size)] = (entry >> 32) * BATCH + LANES * lowest(live[at]) + lane
        live[at] = without_lowest(live[at])
        queue[ix(end)] = entry = entry ^ (live[at] == 0) << lane
        size, end = size + 1, end + (entry & every_lane != 0)
    return size if size == end else -1
