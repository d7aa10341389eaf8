"""Works out which options to take at 512 nodes at once.

The nodes' bits are transposed, so that a *slice*, which is one vector, holds the same bit of every
node. Node `n` is bit `n // LANES` of lane `n % LANES`.

                 bit 0  bit 1  bit 2                           node 0  node 1  node 2
       node 0      a      b      c                slice 0        a       d       g
       node 1      d      e      f        ->      slice 1        b       e       h
       node 2      g      h      i                slice 2        c       f       i

So a vector is a set of nodes. An OR of a few slices says in which nodes an option is dead, and
adders made of ANDs and XORs count an item's options in all the nodes together. No step depends on
what one node is like, so a batch costs the same however few nodes it has.

An OR is cheaper than an addition. So the options are dealt among some *piles*, and what is counted
for an item is the piles that have any of its live options. That count may be too low, and so miss
the item with the fewest. But it is 0 only if the item has no live option, so dead ends are exact.

The steps, in order, are `transpose`, `list_likely`, `deal`, `choose` and `list_children`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Rows
from ubongo.exact.jit import lanes
from ubongo.exact.jit.bit_sets import LANES
from ubongo.exact.jit.bits import ix, lowest, without_lowest
from ubongo.exact.jit.compiler import IntsOut, inlined, shared
from ubongo.exact.jit.lanes import (
    Vector,
    both,
    differing,
    either,
    load,
    spread,
    store,
    without,
)

from .tables import WideTables

BATCH = 64 * LANES  # A batch has at most this many nodes.

# Piles are counted four at a time, in this many binary digits. So their number is a multiple of
# four, and less than the digits can hold.
PILES_AT_A_TIME = 4
_DIGITS = 7
MOST_PILES = 120

# A child is listed as one word: | option | parent node |.
NODE_MASK = BATCH - 1
OPTION_SHIFT = NODE_MASK.bit_length()
TOO_MANY = -1  # `list_children` returns this if they do not fit.

# An entry of the queue is | option, from bit 32 | its index in `options` | a bit for each lane |.
_QUEUED_OPTION_SHIFT = 32
_BELOW_OPTION = (1 << _QUEUED_OPTION_SHIFT) - 1
_EVERY_LANE = (1 << LANES) - 1

_EVERY_BIT = -1


class Batch(NamedTuple):
    """The room in which a batch is worked on. Its first six arrays hold sets of nodes."""

    slices: IntsOut  # At a bit's place are the nodes in which that bit is set.
    chosen: IntsOut  # At an item's place are the nodes that branch on it.
    piles: IntsOut  # In each pile, at an item's place, are the nodes with a live option of it.
    fewest: IntsOut  # This is each node's least count so far, as a vector for each binary digit.
    solved: IntsOut  # These nodes have no open item.
    live: IntsOut  # Vector k has the nodes in which `options[k]` is live, and later is to be taken.
    likely: IntsOut  # This is the set of the options that are not ruled out for the whole batch,
    options: IntsOut  # and this is a list of them.
    queue: IntsOut  # These options still have children to be listed.
    children: IntsOut

    @classmethod
    def empty(cls, tables: WideTables, brood: int) -> Batch:
        """Return the room for a batch that may have `brood` children."""
        options = len(tables.effects)
        bits = 64 * (tables.effects.shape[1] - 1)
        # A pile is indexed by place, so room is added for the 64 bits that may come before.
        pile_vectors = 64 + tables.branches * MOST_PILES
        return cls(
            slices=lanes.aligned(LANES * bits),
            chosen=lanes.aligned(LANES * bits),
            piles=lanes.aligned(LANES * pile_vectors),
            fewest=lanes.aligned(LANES * _DIGITS),
            solved=lanes.aligned(LANES),
            live=lanes.aligned(LANES * options),
            likely=np.empty(tables.holders.shape[1], np.int64),
            options=np.empty(options, np.int64),
            queue=np.empty(options + brood + 1, np.int64),
            children=np.empty(brood, np.int64),
        )


@shared
def transpose(batch: Batch, nodes: Rows) -> None:
    """Fill `slices` from these nodes. A missing node has every bit set, and so has no children."""
    slices = batch.slices
    for word in range(len(slices) // BATCH):
        start = BATCH * word
        for node in range(len(nodes)):
            slices[ix(start + node)] = nodes[ix(node), ix(word)]
        for node in range(len(nodes), BATCH):
            slices[ix(start + node)] = _EVERY_BIT
        # Each lane now has a square of 64 by 64 bits. To transpose a square, swap two of its
        # corners, and then do the same within each quarter. Each round halves the corners' size.
        half = 32
        low_halves = (1 << half) - 1
        while half:
            shift = spread(half)
            row = 0
            while row < 64:
                upper_place = start + LANES * row
                lower_place = start + LANES * (row + half)
                upper = load(slices, upper_place)
                lower = load(slices, lower_place)
                flips = differing(lanes.shifted_right(upper, shift), lower)
                flips = both(flips, spread(low_halves))
                store(slices, upper_place, differing(upper, lanes.shifted_left(flips, shift)))
                store(slices, lower_place, differing(lower, flips))
                row = (row + half + 1) & ~half  # This is the next row in an upper half.
            half >>= 1
            low_halves ^= low_halves << half


@shared
def list_likely(tables: WideTables, batch: Batch) -> int:
    """List in `options` those that are not ruled out for the whole batch, and return how many.

    The nodes of a batch share their first choices, so the later steps can skip many options.
    """
    likely = batch.likely
    for word in range(len(likely)):
        options_left = len(tables.effects) - 64 * word
        likely[word] = _EVERY_BIT if options_left >= 64 else (1 << options_left) - 1
    for bit in range(len(tables.holders)):
        if _has_every_node(load(batch.slices, LANES * bit)):
            for word in range(len(likely)):
                likely[word] &= ~tables.holders[bit, word]
    count = 0
    for word in range(len(likely)):
        bits = likely[word]
        while bits:
            batch.options[ix(count)] = 64 * word + lowest(bits)
            bits = without_lowest(bits)
            count += 1
    return count


@shared
def deal(tables: WideTables, batch: Batch, count: int, piles: int) -> None:
    """Find where each of the `count` likely options is live, and deal them among the piles."""
    needs = tables.needs
    slices = batch.slices
    first_place = LANES * tables.side.bits
    pile_size = LANES * tables.branches
    for number in range(piles):
        pile = batch.piles[ix(number * pile_size) :]
        for place in range(first_place, first_place + pile_size, LANES):
            store(pile, place, spread(0))
        for k in range(number * count // piles, (number + 1) * count // piles):
            option = batch.options[ix(k)]
            dead = either(_any_of(slices, needs, option), _any_of(slices, tables.others, option))
            live = without(spread(_EVERY_BIT), dead)
            for column in range(needs.shape[1]):
                place = needs[ix(option), ix(column)]
                store(pile, place, either(load(pile, place), live))
            store(batch.live, LANES * k, live)


@shared
def choose(tables: WideTables, batch: Batch, piles: int) -> None:
    """Fill `chosen` with each node's open item of the least count.

    The nodes that have no open item go in `solved`. Their counters are yet to be checked.
    """
    fewest = batch.fewest
    first_place = LANES * tables.side.bits
    pile_size = LANES * tables.branches
    solved = spread(_EVERY_BIT)
    for digit in range(_DIGITS):
        store(fewest, LANES * digit, spread(_EVERY_BIT))
    for place in range(first_place, first_place + pile_size, LANES):
        closed = load(batch.slices, place)
        has_fewer = spread(0)  # In these nodes the item beats all that came before it.
        if not _has_every_node(closed):
            count = _count(batch.piles, place, place + piles * pile_size, pile_size)
            for digit in range(_DIGITS):  # The highest digit that differs has the last word.
                least = load(fewest, LANES * digit)
                undecided = without(has_fewer, differing(least, count[digit]))
                has_fewer = either(without(least, count[digit]), undecided)
            has_fewer = without(has_fewer, closed)
            solved = both(solved, closed)
            for digit in range(_DIGITS):
                unbeaten = without(load(fewest, LANES * digit), has_fewer)
                store(fewest, LANES * digit, either(unbeaten, both(count[digit], has_fewer)))
        store(batch.chosen, place, has_fewer)
    # In each node, the last item that had fewer is the one to branch on.
    unassigned = spread(_EVERY_BIT)
    for place in range(first_place + pile_size - LANES, first_place - LANES, -LANES):
        winners = both(load(batch.chosen, place), unassigned)
        store(batch.chosen, place, winners)
        unassigned = without(unassigned, winners)
    store(batch.solved, 0, solved)


@shared
def list_children(tables: WideTables, batch: Batch, count: int) -> int:
    """List each node's live options of its chosen item. Return how many in all, or `TOO_MANY`.

    A loop over one option's nodes would end where the processor cannot predict it. So the options
    wait in a queue: the first gives one child, and goes to the back if it has more. To need no
    branch, an entry is always written there, and the queue grows by the truth that it has more.
    """
    queue = batch.queue
    taking = batch.live  # Each option's set is narrowed to the nodes that are yet to take it.
    children = batch.children
    for k in range(count):
        option = batch.options[k]
        takers = both(_any_of(batch.chosen, tables.needs, option), load(taking, LANES * k))
        store(taking, LANES * k, takers)
        queue[k] = (option << _QUEUED_OPTION_SHIFT) | (k << LANES) | lanes.nonzeros(takers)
    # The options that no node takes are dropped from the queue.
    end = 0
    for k in range(count):
        entry = queue[k]
        queue[ix(end)] = entry
        end += (entry & _EVERY_LANE) != 0
    listed = 0
    while listed < end and listed < len(children):
        entry = queue[ix(listed)]
        option = entry >> _QUEUED_OPTION_SHIFT
        k = (entry & _BELOW_OPTION) >> LANES
        lane = lowest(entry)  # The lanes are an entry's lowest bits, and one of them is set.
        at = ix(LANES * k + lane)
        node = LANES * lowest(taking[at]) + lane
        children[ix(listed)] = (option << OPTION_SHIFT) + node
        listed += 1
        taking[at] = without_lowest(taking[at])
        is_lane_empty = taking[at] == 0
        entry ^= is_lane_empty << lane
        queue[ix(end)] = entry
        end += (entry & _EVERY_LANE) != 0
    return listed if listed == end else TOO_MANY


@inlined
def _has_every_node(nodes: Vector) -> bool:
    return not lanes.nonzeros(without(spread(_EVERY_BIT), nodes))


@inlined
def _any_of(sets: IntsOut, places: Rows, option: int) -> Vector:
    """Return the union of the sets of nodes at the places in an option's row."""
    union = spread(0)
    for column in range(places.shape[1]):
        union = either(union, load(sets, places[ix(option), ix(column)]))
    return union


@inlined
def _count(piles: IntsOut, at: int, end: int, step: int) -> tuple[Vector, ...]:
    """Count, for each node, the sets in `piles[at:end:step]` that have it.

    Return the `_DIGITS` binary digits of the counts, from the lowest. Four sets are added at a
    time, so that a carry runs through the higher digits only once for all four.
    """
    zero = spread(0)
    ones = twos = fours = eights = sixteens = thirty_twos = sixty_fours = zero
    while at < end:
        ones, first_carry = _add(ones, load(piles, at), load(piles, at + step))
        ones, second_carry = _add(ones, load(piles, at + 2 * step), load(piles, at + 3 * step))
        twos, carry = _add(twos, first_carry, second_carry)
        fours, carry = _add(fours, carry, zero)
        eights, carry = _add(eights, carry, zero)
        sixteens, carry = _add(sixteens, carry, zero)
        thirty_twos, carry = _add(thirty_twos, carry, zero)
        sixty_fours = either(sixty_fours, carry)
        at += PILES_AT_A_TIME * step
    return ones, twos, fours, eights, sixteens, thirty_twos, sixty_fours


@inlined
def _add(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector]:
    """Add three bits in every node, as a full adder does. Return the sum's bit and the carry."""
    odd = differing(a, b)
    return differing(odd, c), either(both(a, b), both(odd, c))
