"""Encodes the covers that one symmetry leaves unchanged, or *fixes*, as smaller problems.

Applied again and again, a symmetry takes each cell, and each placement, round a *cycle*. A fixed
cover that has a placement has its whole cycle. So the fixed covers are the solutions of a problem
with an item for each cycle of cells, and an option for each cycle of placements.

Take dominoes in a row of four cells, 0 to 3, and the symmetry that reverses the row. The cycles of
cells are {0, 3} and {1, 2}. There are two cycles of placements:

    cycle of placements     its length     the cycles of cells that it holds
    0-1 and 2-3             2              {0, 3} and {1, 2}
    1-2                     1              {1, 2}

The only solution is the first option alone, which uses two copies of the domino.

A cycle of length n uses n copies of its tile, but an option can count only once towards an item.
So each tile has an item, a *counter*, for each length of cycle. There is then one problem for each
way to share out the tiles' copies among their counters.

A mirror may swap tiles too, so the kinds also go round cycles. A cycle of placements then uses
equally many copies of each kind in its cycle of kinds, and only the first of those is counted.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, product
from typing import NamedTuple, TypeAlias

import numpy as np

from ubongo.base.arrays import Ints, Rows
from ubongo.base.control import Control, watched
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.problem.reading import UNBOUNDED
from ubongo.solving.encoding.problems import assemble
from ubongo.solving.encoding.stencils import PADDING

from .group import Group

Bounds: TypeAlias = tuple[int, int]  # The least and the greatest number.


class _CycleOptions(NamedTuple):
    """The cycles of placements that a cover could hold."""

    kinds: Ints  # (cycles,) The first tile of each.
    lengths: Ints  # (cycles,) How many placements of that tile each has.
    spots: Rows  # (cycles, width) The cycles of cells that each holds, with `PADDING` in between.
    n_cell_cycles: int
    counted_kinds: list[int]  # The first kind of each cycle of kinds.


def problems_of_fixed_covers(
    element: int, problem: ExactCover, group: Group, control: Control
) -> Iterator[ExactCover]:
    """Yield problems that have between them one solution for each cover that the element fixes."""
    encoding = group.encoding
    n_cells = len(encoding.cells)
    least_copies = problem.low[n_cells:]  # (kinds,)
    most_copies = problem.high[n_cells:].copy()
    if encoding.has_gaps:
        most_copies[-1] = UNBOUNDED  # The area keeps the gaps within their bound anyway.
    cycles = _cycle_options(element, group, most_copies)

    # A kind and a length are packed into one number, to find the different pairs of them.
    base = int(cycles.lengths.max(initial=0)) + 1
    pairs, counters = np.unique(cycles.kinds * base + cycles.lengths, return_inverse=True)
    counter_kinds, counter_lengths = np.divmod(pairs, base)

    ways_by_kind = []
    for kind in cycles.counted_kinds:
        lengths = counter_lengths[counter_kinds == kind].tolist()
        room = n_cells // encoding.sizes.item(kind)
        ways = _ways_to_share(lengths, least_copies.item(kind), most_copies.item(kind), room)
        ways_by_kind.append(list(watched(ways, control)))

    for way_of_each_kind in product(*ways_by_kind):
        counter_bounds = list(chain.from_iterable(way_of_each_kind))
        low = [least for least, _ in counter_bounds]
        high = [most for _, most in counter_bounds]
        yield assemble(cycles.spots, counters, cycles.n_cell_cycles, low, high, control)


def _cycle_options(element: int, group: Group, most_copies: Ints) -> _CycleOptions:
    """Return the cycles of placements that do not overlap themselves or need too many copies."""
    encoding = group.encoding
    n_cells = len(encoding.cells)
    permutation = group.item_permutations[element]
    kind_leaders, kind_lengths = _cycles(permutation[n_cells:-1] - n_cells)
    cell_leaders, cell_lengths = _cycles(permutation[:n_cells])
    different_leaders, cycle_of_cell = np.unique(cell_leaders, return_inverse=True)
    cell_cycle_sizes = cell_lengths[different_leaders]

    # A cycle of placements is represented by its leader. The others meet the same cycles of cells.
    option_leaders, option_lengths = _cycles(group.images(element))
    is_leader = option_leaders == np.arange(len(option_leaders))
    copies_used = option_lengths // kind_lengths[encoding.kinds]
    has_enough_copies = copies_used <= most_copies[encoding.kinds]
    options = np.flatnonzero(is_leader & has_enough_copies)
    kinds = kind_leaders[encoding.kinds[options]]

    # Each cell is replaced by its cycle, and a cycle that a placement meets again by `PADDING`.
    spots = np.sort(np.append(cycle_of_cell, PADDING)[encoding.spots[options]])
    is_repeat = spots[:, 1:] == spots[:, :-1]
    spots[:, 1:][is_repeat] = PADDING

    # The placements of a cycle are disjoint just when their areas add up to that of their union.
    union_areas = np.append(cell_cycle_sizes, 0)[spots].sum(axis=1)  # The 0 is for `PADDING`.
    is_disjoint = union_areas == encoding.sizes[kinds] * option_lengths[options]
    return _CycleOptions(
        kinds[is_disjoint],
        copies_used[options][is_disjoint],
        spots[is_disjoint],
        len(different_leaders),
        sorted(set(kind_leaders.tolist())),
    )


def _cycles(permutation: Ints) -> tuple[Ints, Ints]:
    """Return for each index the *leader* of its cycle, which is its least index, and its length."""
    indices = np.arange(len(permutation))
    leaders = indices
    lengths = np.zeros_like(indices)  # A length is 0 until its cycle has closed.
    reached = indices
    for steps in range(1, len(indices) + 1):
        reached = permutation[reached]
        leaders = np.minimum(leaders, reached)
        has_just_closed = (lengths == 0) & (reached == indices)
        lengths[has_just_closed] = steps
        if lengths.all():
            break
    return leaders, lengths


def _ways_to_share(lengths: list[int], low: int, high: int, room: int) -> Iterator[list[Bounds]]:
    """Yield the ways to use `low` to `high` copies of a tile in cycles of these sorted lengths.

    A way has bounds on the number of cycles of each length, and no two ways allow the same numbers.
    `room` is the number of copies that the region has the area for.
    """
    if low <= 0 and high >= room:
        yield [(0, UNBOUNDED)] * len(lengths)
    elif not lengths:
        if low <= 0:
            yield []
    elif len(lengths) == 1:
        length = lengths[0]
        least_cycles = max(0, (low + length - 1) // length)  # Rounded up.
        most_cycles = high // length
        if least_cycles <= most_cycles:
            yield [(least_cycles, most_cycles)]
    else:
        *shorter, longest = lengths
        for cycles in range(min(high, room) // longest + 1):
            used = cycles * longest
            for shorter_bounds in _ways_to_share(shorter, low - used, high - used, room - used):
                yield [*shorter_bounds, (cycles, cycles)]
