"""Covers up to symmetry. Their number comes from Burnside's lemma, so none has to be listed.

The number of orbits is the mean, over the symmetries, of the covers that each leaves as they are.
A cover that a symmetry leaves as it is consists of whole cycles of placements under it, so those
covers are the solutions of a smaller problem, with an option for each cycle.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain, product

import numpy as np

from ubongo.base.arrays import Ints, Rows, scrambled
from ubongo.base.control import Control, watched
from ubongo.exact import search
from ubongo.exact.backends.engine import Engine
from ubongo.exact.parallel.counting import Sharing
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.problem.reading import UNBOUNDED
from ubongo.solving.encoding.encode import assemble
from ubongo.solving.encoding.stencils import PADDING

from .group import Group
from .plan import plan


def count_orbits(
    problem: ExactCover,
    group: Group,
    engine: Engine,
    control: Control,
    limit: int | None,
    sharing: Sharing,
) -> int:
    """The orbits of a puzzle's covers under its symmetries, or any number from `limit` up."""
    enough = limit and limit * len(group)  # No orbit is larger than the group.
    fixed = search.count(problem, engine, control, enough, partial(plan, group), sharing)
    if fixed and not (enough and fixed >= enough):
        _identity, *classes = group.classes()
        for alike in classes:  # Symmetries that are alike leave equally many covers as they are.
            for smaller in _fixed_by(alike[0], problem, group, control):
                fixed += len(alike) * search.count(smaller, engine, control, sharing=sharing)
    return fixed // len(group)


def chosen_of_orbits(found: search.Found, group: Group) -> Rows:
    """Of the covers that these stand for, those that are the chosen one of their orbit.

    The choice is by a checksum first, which spreads the chosen covers evenly through any search. If
    it were simply the least, a search might meet none for years.
    """
    images = np.sort([group.images(g)[found.rows] for g in range(len(group))], axis=2)
    checksums = scrambled(len(group.encoding.kinds))[images].sum(axis=2)
    least = np.ones(checksums.shape, bool)  # By symmetry and cover.
    for column in (checksums, *images.transpose(2, 0, 1)):
        least &= column == np.where(least, column, np.iinfo(np.int64).max).min(axis=0)
    chosen: Rows = images[list(found.images)][least[list(found.images)]]
    return chosen


def _fixed_by(
    element: int, problem: ExactCover, group: Group, control: Control
) -> Iterator[ExactCover]:
    """Problems whose solutions, taken together, are those that the symmetry leaves as they are."""
    encoding, cells = group.encoding, len(group.encoding.cells)
    sizes, low, high = encoding.sizes, problem.low[cells:], problem.high[cells:].copy()
    high[len(encoding.stencils.tiles) :] = UNBOUNDED  # The area keeps the gaps within their bound.
    cell_cycles, cell_lengths = _cycles(group.permutations[element][:cells])
    cycles, lengths = _cycles(group.images(element))
    options = np.flatnonzero((cycles == np.arange(len(cycles))) & (lengths <= high[encoding.kinds]))
    # An item stands for a cycle of cells. A cycle of placements does not overlap itself just when
    # the cycles of cells that it meets have as many cells as it has.
    firsts, cell_items = np.unique(cell_cycles, return_inverse=True)
    spots = np.sort(np.append(cell_items, PADDING)[encoding.spots[options]])
    spots[:, 1:][spots[:, 1:] == spots[:, :-1]] = PADDING
    kinds, lengths = encoding.kinds[options], lengths[options]
    usable = np.append(cell_lengths[firsts], 0)[spots].sum(axis=1) == sizes[kinds] * lengths
    spots, kinds, lengths = spots[usable], kinds[usable], lengths[usable]

    # A cycle uses several copies of its tile, so each length of cycle gets an item of its own,
    # and there is a problem for each way to share the copies among them.
    base = int(lengths.max(initial=0)) + 1
    codes, items = np.unique(kinds * base + lengths, return_inverse=True)
    ways = []
    for kind, size in enumerate(sizes.tolist()):
        own = (codes[codes // base == kind] % base).tolist()
        ways.append(
            list(watched(_shares(own, low.item(kind), high.item(kind), cells // size), control))
        )
    for way in product(*ways):
        bounds = list(chain.from_iterable(way))
        least, most = [n for n, _ in bounds], [n for _, n in bounds]
        yield assemble(spots, items, len(firsts), least, most, control)


def _cycles(permutation: Ints) -> tuple[Ints, Ints]:
    """For each element: the least of its cycle, and the cycle's length."""
    start = np.arange(len(permutation))
    least, lengths, current = start, np.zeros_like(start), start
    for step in range(1, len(start) + 1):
        current = permutation[current]
        least = np.minimum(least, current)
        lengths[(lengths == 0) & (current == start)] = step
        if lengths.all():
            break
    return least, lengths


def _shares(lengths: list[int], low: int, high: int, most: int) -> Iterator[list[tuple[int, int]]]:
    """Bounds on the number of cycles of each length, which use `low` to `high` copies in all."""
    if low <= 0 and high >= most:
        yield [(0, UNBOUNDED)] * len(lengths)
    elif not lengths:
        if low <= 0:
            yield []
    elif len(lengths) == 1:
        least, greatest = max(0, -(-low // lengths[0])), high // lengths[0]
        if least <= greatest:
            yield [(least, greatest)]
    else:
        *shorter, longest = lengths
        for cycles in range(min(high, most) // longest + 1):
            used = cycles * longest
            for rest in _shares(shorter, low - used, high - used, most - used):
                yield [*rest, (cycles, cycles)]
