"""Symmetry, above the backends: a puzzle is split into weighted smaller problems.

Take a tile that every cover uses just once. The puzzle's symmetries sort its placements into
orbits, and the covers with one placement are images of those with any other of its orbit. So one
placement of each orbit is enough, weighted by the orbit's size. The symmetries that leave that
placement as it is are still there to be used, by the next tile.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from ubongo._base.control import Control
from ubongo._exact.problem import ExactCover, Ints
from ubongo._grids import grid

from .encode import Encoding

DEEP = 7  # A puzzle with fewer tiles to lay is solved sooner than it is split.
MOST_ORBITS = 48  # A tile with more is not worth a problem for each.
_MOST_TILES = 3  # Splitting on more makes many parts that are too small to matter.


class Group:
    """The symmetries of the region that map each tile's orientations onto themselves.

    Each is a permutation of the cell numbers, with a last entry of -1 for the padding. They are
    known by their index in `permutations`; the identity is 0.
    """

    def __init__(self, encoding: Encoding, control: Control) -> None:
        self.encoding = encoding
        self._control = control
        self._images: dict[int, Ints] = {}

    @cached_property
    def permutations(self) -> list[Ints]:
        return list({found.tobytes(): found for found in self._find()}.values())

    def _find(self) -> Iterator[Ints]:
        points, stencils = self.encoding.points, self.encoding.stencils
        yield np.append(np.arange(len(points)), -1)
        if not len(points):
            return
        points = points - points.min(axis=0)
        extent = points.max(axis=0)
        strides = np.append(np.cumprod(extent[:0:-1] + 1)[::-1], 1)
        keys = points @ strides
        for symmetry in grid.symmetries(stencils.dimension)[1:]:
            axes = list(symmetry.axes)
            if (extent[axes] == extent).all():
                self._control.check()
                turned = points[:, axes]
                image = np.where(np.array(symmetry.signs) > 0, turned, extent - turned) @ strides
                if (np.sort(image) == keys).all() and self._keeps_tiles(symmetry):
                    yield np.append(np.searchsorted(keys, image), -1)

    def _keeps_tiles(self, symmetry: grid.Symmetry) -> bool:
        dimension = len(symmetry.axes)
        for tile in self.encoding.stencils.tiles:
            if symmetry not in grid.allowed_by(tile.moves, dimension):
                self._control.check()
                shapes = [shape.cells for shape in tile.orientations_in(dimension)]
                # The images of all rotations of a shape are all rotations of its image.
                for cells in shapes[:1] if tile.moves == "flip" else shapes:
                    if frozenset(next(grid.images(cells, [symmetry]))) not in shapes:
                        return False
        return True

    def images(self, element: int) -> Ints:
        """For each option, the option that a symmetry maps it to."""
        if element not in self._images:
            self._images[element] = self.images_among(element, np.arange(len(self.encoding.kinds)))
        return self._images[element]

    def images_among(self, element: int, options: Ints) -> Ints:
        """The same for some options, which the symmetry must map onto each other."""
        self._control.check()
        spots, kinds = self.encoding.spots[options], self.encoding.kinds[options]
        images = np.empty_like(options)
        moved = self.permutations[element][spots]
        images[self._order(moved, kinds)] = options[self._order(spots, kinds)]
        return images

    def _order(self, spots: Ints, kinds: Ints) -> Ints:
        """An order of placements that depends on what they are, not on how they are listed."""
        columns = np.sort(spots, axis=1).T
        if len(kinds) < 20_000:
            return np.lexsort([*columns, kinds])
        order = np.arange(len(kinds))
        for column in (*columns, kinds):  # The same, with a look at the clock between passes.
            self._control.check()
            order = order[np.argsort(column[order], kind="stable")]
        return order


@dataclass(frozen=True)
class Part:
    """A smaller problem. Its solutions, with `placed`, are covers.

    Each tuple of `cosets` holds symmetries; applying one of each, from the last tuple to the
    first, in every way, gives the covers that these stand for. `stabilizer` holds the symmetries
    that map the part onto itself.
    """

    encoding: Encoding
    options: Ints
    order: Ints
    low: Ints
    high: Ints
    placed: tuple[int, ...] = ()
    cosets: tuple[tuple[int, ...], ...] = ()
    stabilizer: tuple[int, ...] = (0,)

    @classmethod
    def whole(cls, encoding: Encoding, low: Ints, high: Ints) -> Part:
        return cls(encoding, np.arange(len(encoding.kinds)), encoding.scan_order, low, high)

    @property
    def weight(self) -> int:
        return int(np.prod([len(coset) for coset in self.cosets]))

    def problem(self) -> ExactCover:
        return self.encoding.problem(self.low, self.high, self.options, self.order)

    def images(self, options: list[int], group: Group) -> list[list[int]]:
        """All the covers that one of the part's stands for, each as sorted options."""
        found = [options]
        for coset in reversed(self.cosets):
            found += [sorted(group.images(g)[one].tolist()) for g in coset[1:] for one in found]
        return found


class _Orbit(NamedTuple):
    """Placements of a tile that the symmetries map onto each other."""

    first: int  # The one that comes first in the scan.
    coset: tuple[int, ...]  # A symmetry that maps it to each of them.
    stabilizer: tuple[int, ...]  # The symmetries that leave it as it is.


def pays(whole: Part) -> bool:
    """Whether the search is deep enough to gain from a split, and has a tile to split on."""
    sizes = whole.encoding.stencils.sizes
    deep = len(whole.order) * len(sizes) >= DEEP * sizes.sum()
    return bool(deep and ((whole.low == 1) & (whole.high == 1)).any())


def split(whole: Part, group: Group) -> list[Part]:
    """Parts that stand for all the covers between them."""
    whole = replace(whole, stabilizer=tuple(range(len(group.permutations))))
    parts = [whole]
    if len(orbits := _best_orbits(whole, group, 1)) in range(1, MOST_ORBITS + 1):
        parts = [_with_placed(whole, orbit) for orbit in orbits]
    return [smaller for part in parts for smaller in _restricted(part, group)]


def _best_orbits(part: Part, group: Group, gain: int) -> list[_Orbit]:
    """The orbits of the tile that narrows the search most, if one has `gain` or more in an orbit.

    A placement leaves about exp(-c) of the options, where c adds up the shares of the options that
    lie on its cells. The search below it shrinks by that factor at each of its levels.
    """
    singles = np.flatnonzero((part.low == 1) & (part.high == 1)).tolist()
    if not singles or not len(part.options):
        return []
    encoding = part.encoding
    spots, kinds = encoding.spots[part.options] + 1, encoding.kinds[part.options]
    shares = np.bincount(spots.ravel()) / len(spots)
    shares[0] = 0
    levels = min(len(part.order) / encoding.stencils.sizes.mean(), 30)
    below = np.zeros(len(encoding.kinds), np.int64)  # Whole numbers, to be the same on any CPU.
    below[part.options] = np.exp(20 - levels * shares[spots.T].sum(axis=0))
    singles.sort(key=np.bincount(kinds, below[part.options], len(part.low)).__getitem__)
    every = (_orbits(part, group, kind) for kind in singles)
    useful = (orbits for orbits in every if any(len(orbit.coset) >= gain for orbit in orbits))
    return min(
        islice(useful, 2), key=lambda orbits: below[[o.first for o in orbits]].sum(), default=[]
    )


def _orbits(part: Part, group: Group, kind: int) -> list[_Orbit]:
    options = part.options[part.encoding.kinds[part.options] == kind]
    ranks = np.zeros(len(part.encoding.cells) + 1, np.int64)
    ranks[part.order] = np.arange(len(part.order))
    options = options[np.argsort(ranks[part.encoding.spots[options]].sum(axis=1), kind="stable")]
    table = np.array([options, *(group.images_among(g, options) for g in part.stabilizer[1:])])
    seen: set[int] = set()
    orbits = []
    for images in table.T.tolist():
        if images[0] not in seen:
            seen.update(images)
            pairs = list(zip(images, part.stabilizer, strict=True))
            coset = tuple(sorted(dict(reversed(pairs)).values()))
            stabilizer = tuple(g for image, g in pairs if image == images[0])
            orbits.append(_Orbit(images[0], coset, stabilizer))
    return orbits


def _with_placed(part: Part, orbit: _Orbit) -> Part:
    """What is left once an option is taken. The scan starts near it, where it prunes most."""
    encoding, (option, coset, kept) = part.encoding, orbit
    kind = encoding.kinds[option]
    taken = np.zeros(len(encoding.cells) + 1, bool)
    taken[encoding.spots[option]] = True
    taken[-1] = False
    clear = ~taken[encoding.spots.T].any(axis=0) & (encoding.kinds != kind)
    low = part.low.copy()
    high = part.high.copy()
    low[kind] = high[kind] = 0
    order = min(encoding.scan_orders, key=lambda order: np.flatnonzero(taken[order]).sum())
    options = np.flatnonzero(clear)
    return Part(encoding, options, order[~taken[order]], low, high, (option,), (coset,), kept)


def _restricted(part: Part, group: Group) -> Iterator[Part]:
    """Use up a part's symmetry by holding one more tile to the first placement of each orbit."""
    worthwhile = len(part.stabilizer) > 1 and len(part.cosets) < _MOST_TILES
    orbits = _best_orbits(part, group, 2) if worthwhile else []
    if not orbits:
        yield part
        return
    alike: dict[tuple[tuple[int, ...], tuple[int, ...]], list[int]] = {}
    for option, coset, kept in orbits:
        alike.setdefault((coset, kept), []).append(option)
    kinds = part.encoding.kinds
    others = part.options[kinds[part.options] != kinds[orbits[0].first]]
    for (coset, kept), chosen in alike.items():
        options = np.sort(np.append(others, chosen))
        smaller = replace(part, options=options, cosets=(*part.cosets, coset), stabilizer=kept)
        yield from _restricted(smaller, group)
