"""Covers up to symmetry. Their number comes from Burnside's lemma, so none has to be listed.

The number of orbits is the mean, over the symmetries, of the covers that each leaves as they are.
A cover that a symmetry leaves as it is consists of whole cycles of placements under it, so those
covers are the solutions of a smaller problem, with an option for each cycle.
"""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import blake2b
from itertools import product

import numpy as np

from ubongo._base.control import Control
from ubongo._exact.backends.protocol import Backend, count_of
from ubongo._exact.problem import UNBOUNDED, ExactCover, Ints

from .symmetry import Group, Part


def count_orbits(
    part: Part, group: Group, backend: Backend, control: Control, limit: int | None
) -> int:
    """The orbits of the part's solutions under its symmetries, or any number from `limit` up."""
    enough = limit and limit * len(part.stabilizer)  # No orbit is larger than the group.
    fixed = count_of(backend, part.problem(), control, enough)
    for element in part.stabilizer[1:] if fixed and not (enough and fixed >= enough) else ():
        for problem in _fixed_by(element, part, group, control):
            fixed += count_of(backend, problem, control, None)
    return fixed // len(part.stabilizer)


def stands_for_its_orbit(options: list[int], part: Part, group: Group) -> bool:
    """Whether a cover, as sorted options, is the chosen one of its orbit.

    The choice is by a checksum, which spreads the chosen covers evenly through any search. If it
    were simply the least, a search might meet none for years.
    """
    own = _rank(np.array(options, np.int64))
    return all(own <= _rank(np.sort(group.images(g)[options])) for g in part.stabilizer[1:])


def _rank(options: Ints) -> tuple[bytes, bytes]:
    data = options.astype("<i8").tobytes()
    return blake2b(data, digest_size=8).digest(), data


def _fixed_by(element: int, part: Part, group: Group, control: Control) -> Iterator[ExactCover]:
    """Problems whose solutions, taken together, are those that the symmetry leaves as they are."""
    encoding = part.encoding
    cell_cycles, cell_lengths = _cycles(group.permutations[element])
    cycles, lengths = _cycles(group.images(element))
    options = part.options[cycles[part.options] == part.options]
    # An item stands for a cycle of cells. A cycle of placements does not overlap itself just when
    # the cycles of cells that it meets have as many cells as it has.
    spots = np.sort(np.where(encoding.spots[options] < 0, -1, cell_cycles[encoding.spots[options]]))
    spots[:, 1:][spots[:, 1:] == spots[:, :-1]] = -1
    kinds, lengths = encoding.kinds[options], lengths[options]
    met = (cell_lengths[spots] * (spots >= 0)).sum(axis=1)
    usable = (met == encoding.stencils.sizes[kinds] * lengths) & (lengths <= part.high[kinds])
    spots, kinds, lengths = spots[usable], kinds[usable], lengths[usable]

    # A cycle uses several copies of its tile, so each length of cycle gets an item of its own,
    # and there is a problem for each way to share the copies among them.
    base = int(lengths.max(initial=0)) + 1
    codes, items = np.unique(kinds * base + lengths, return_inverse=True)
    ways = []
    for kind, (low, high) in enumerate(zip(part.low.tolist(), part.high.tolist(), strict=True)):
        own = (codes[codes // base == kind] % base).tolist()
        most = len(part.order) // int(encoding.stencils.sizes[kind])
        ways.append(list(control._watch(_shares(own, low, high, most))))
    cells = part.order[np.sort(np.unique(cell_cycles[part.order], return_index=True)[1])]
    for way in product(*ways):
        bounds = np.array([pair for pairs in way for pair in pairs], np.int64).reshape(-1, 2)
        yield encoding.assemble(spots, items, cell_cycles[cells], *bounds.T)


def _cycles(permutation: Ints) -> tuple[Ints, Ints]:
    """For each element: the least of its cycle, and the cycle's length."""
    start = np.arange(len(permutation))
    least, lengths, current = start, np.zeros_like(start), start
    for step in range(1, len(start) + 1):
        current = permutation[current] % len(start)  # The padding, -1, is the last element.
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
