"""Splits a long search into weighted jobs: first by symmetry, then by the places of one tile.

`exact/parallel/orbits.py` says how to branch on the *orbits* of an item's options. Here the item is
one that the symmetries leave where it is: a *single* tile, of which exactly one copy is used, or
the centre cell. The symmetries that leave an orbit's representative where it is, its *stabilizer*,
can then be used again on another item.

For example, the eight symmetries of a 3x3 square sort the places of a monomino into three orbits:

    a b a        representative     weight     stabilizer
    b c b        a corner, a        4          the identity and a diagonal mirror
    a b a        an edge, b         4          the identity and a straight mirror
                 the centre, c      1          all eight

Representatives that have the same stabilizer share a job.

A scan goes far faster once the most awkward tile is laid, because it can start beside it. So a job
that is still long then becomes one job for each place of that tile.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.exact.parallel.jobs import Job
from ubongo.exact.parallel.orbits import Bundle, branch_on_orbits
from ubongo.exact.problem.exact_cover import exactly_once
from ubongo.solving.encoding.stencils import PADDING

from .group import Group

Subgroup: TypeAlias = tuple[int, ...]  # Elements of the `Group`.

# The orbits of this many of the most promising items are worked out, and the best of them is used.
# Comparing more items might find a better split, but each one adds to the time spent on planning.
_ITEMS_COMPARED = 2
# A tile that mostly lies on the region's axes, as the cross does in a pyramid, leaves its symmetry
# to many small jobs. If its split has more than the first waste, one with the second is preferred.
_MOST_WASTE = 3
_LITTLE_WASTE = 1.5

# Laying one tile in advance is counted on to save this share of a job's work. That must pay for
# setting up a job for each of the tile's places.
_GAIN_OF_A_TILE = 0.6
# Once symmetry has kept a tile to one side of the region, most of that gain has been had already.
# So the share is divided by the square of the job's weight, but is never taken as less than this.
_LEAST_GAIN = 0.06

# The guesses at the sizes of subtrees are whole numbers, so that a plan is the same on any
# processor. They are scaled up by e to this power before they are rounded.
_LOG_SCALE = 20
# A search counts as at most this many levels deep, or the guesses would all round to nothing.
_MOST_LEVELS = 30


class _Orbits(NamedTuple):
    """The orbits into which some symmetries sort the options of one item."""

    options: Ints  # All the item's options.
    symmetries: Subgroup  # Each leaves the item where it is.
    representatives: dict[Subgroup, list[int]]  # One option of each orbit, by its stabilizer.


def plan(group: Group, whole: Job, *, branching: bool) -> list[Job]:
    """Return jobs that stand for all the covers of `whole` between them.

    Without `branching`, the search is split only by symmetry, and not by the places of a tile.
    """
    planner = _Planner(whole, group)
    all_symmetries = tuple(range(len(group)))
    jobs = list(planner.split_by_symmetry(whole, all_symmetries))
    if not branching:
        return jobs
    return [part for job in jobs for part in planner.split_by_tile(job)]


class _Planner:
    """Splits the jobs of one puzzle. An item is a cell's number, or `_n_cells` plus a kind."""

    def __init__(self, whole: Job, group: Group) -> None:
        self._group = group
        self._encoding = group.encoding
        self._n_cells = len(self._encoding.cells)
        self._single_kinds = np.flatnonzero(exactly_once(whole.whole)[self._n_cells :])
        self._subtree_sizes = self._guess_subtree_sizes()  # (options,)

    def _guess_subtree_sizes(self) -> Ints:
        """Guess for each option how much search is left once it is taken, relative to the others.

        A cell's *share* is the fraction of all options that cover it. A placement leaves about
        exp(-c) of the options, where c adds up the shares of its cells. The search below it shrinks
        by that factor at each of its levels, and it has a level for each tile that is laid.
        """
        sizes = self._encoding.sizes
        bins = self._encoding.spots - PADDING  # Bin 0 is the padding, and bin n + 1 is cell n.
        shares = np.bincount(bins.ravel(), minlength=1) / max(len(bins), 1)
        shares[0] = 0
        tiles_in_a_cover = self._n_cells * len(sizes) / max(sizes.sum(), 1)  # If of the mean size.
        levels = min(tiles_in_a_cover, _MOST_LEVELS)
        guesses: Ints = np.exp(_LOG_SCALE - levels * shares[bins].sum(axis=1)).astype(np.int64)
        return guesses + 1

    def split_by_symmetry(self, job: Job, symmetries: Subgroup) -> Iterator[Job]:
        """Yield smaller jobs that stand for a job which these symmetries map onto itself.

        The job itself is yielded if there is no split, or if the split would not pay.
        """
        orbits = self._best_orbits(job, symmetries) if len(symmetries) > 1 else None
        if orbits is None or not job.can_afford(len(orbits.representatives)):
            yield job
            return
        whole_size = self._subtree_sizes[orbits.options].sum()
        # The smallest stabilizers come first. They have the largest orbits, and most of the covers.
        stabilizers = sorted(orbits.representatives, key=len)
        bundles = []
        for stabilizer in stabilizers:
            representatives = orbits.representatives[stabilizer]
            share = float(self._subtree_sizes[representatives].sum() / whole_size)
            bundles.append(
                Bundle(representatives, len(orbits.symmetries) // len(stabilizer), share)
            )
        parts = branch_on_orbits(job, orbits.options, bundles)
        for part, stabilizer in zip(parts, stabilizers, strict=True):
            moves_to_each_place = self._one_of_each_coset(orbits.symmetries, stabilizer)
            images = tuple(
                self._group.product(outer, inner)
                for outer in job.images
                for inner in moves_to_each_place
            )
            yield from self.split_by_symmetry(replace(part, images=images), stabilizer)

    def split_by_tile(self, job: Job) -> list[Job]:
        """Return a job for each place of the single tile that narrows the search most.

        The job stays whole if there is no single tile, or if the split would not pay.
        """
        tile_items = self._single_tiles_by_promise(job)
        if not tile_items:
            return [job]
        options = self._options_holding(job, tile_items[0])
        gain = max(_GAIN_OF_A_TILE / job.weight**2, _LEAST_GAIN)
        if not job.can_afford(len(options), gain):
            return [job]
        subtree_sizes = self._subtree_sizes[options]
        shares = subtree_sizes / subtree_sizes.sum()
        return job.branches(options.tolist(), shares.tolist())

    def _best_orbits(self, job: Job, symmetries: Subgroup) -> _Orbits | None:
        """Return the orbits of the item that narrows the search most, or None if none does."""
        useful: list[_Orbits] = []
        for item, item_symmetries in self._candidate_items(job, symmetries):
            orbits = self._orbits_of(self._options_holding(job, item), item_symmetries)
            # If every symmetry leaves every option where it is, then no option is saved.
            if any(stabilizer != item_symmetries for stabilizer in orbits.representatives):
                useful.append(orbits)
            if len(useful) == _ITEMS_COMPARED:
                break
        best = min(useful, key=self._work_left, default=None)
        if best is None or self._waste(best) <= _MOST_WASTE:
            return best
        tile_items = self._single_tiles_by_promise(job)
        others = (self._orbits_of(self._options_holding(job, i), symmetries) for i in tile_items)
        return next((orbits for orbits in others if self._waste(orbits) <= _LITTLE_WASTE), best)

    def _waste(self, orbits: _Orbits) -> float:
        """Return how many times more search a split leaves than if no option had a stabilizer."""
        whole_size = self._subtree_sizes[orbits.options].sum()
        return float(self._work_left(orbits) * len(orbits.symmetries) ** 2 / whole_size)

    def _work_left(self, orbits: _Orbits) -> float:
        """Score a split by the search below its representatives, per symmetry. Less is better."""
        sizes = [self._subtree_sizes[options].sum() for options in orbits.representatives.values()]
        return float(sum(sizes) / len(orbits.symmetries))

    def _candidate_items(self, job: Job, symmetries: Subgroup) -> Iterator[tuple[int, Subgroup]]:
        """Yield items to split on, each with those of the symmetries that leave it where it is.

        The single tiles come first. Last comes the cell that most symmetries leave where it is;
        if several tie, it is the one that the fewest options cover.
        """
        for item in self._single_tiles_by_promise(job):
            yield item, symmetries
        if self._n_cells == 0:
            return
        cell_images = self._group.permutations[list(symmetries), :-1]  # (symmetries, cells)
        stays = cell_images == np.arange(self._n_cells)
        bins = self._encoding.spots[job.options] - PADDING  # Bin 0 is the padding.
        option_counts = np.bincount(bins.ravel(), minlength=self._n_cells + 1)[1:]
        cell = int(np.lexsort([option_counts, -stays.sum(axis=0)])[0])  # The last key comes first.
        yield cell, tuple(compress(symmetries, stays[:, cell].tolist()))

    def _single_tiles_by_promise(self, job: Job) -> list[int]:
        """Return the items of the single tiles, sorted by how much search each leaves."""
        size_by_kind = np.bincount(
            self._encoding.kinds[job.options],
            weights=self._subtree_sizes[job.options],
            minlength=len(self._encoding.sizes),
        )
        order = size_by_kind[self._single_kinds].argsort(kind="stable")
        items: list[int] = (self._n_cells + self._single_kinds[order]).tolist()
        return items

    def _options_holding(self, job: Job, item: int) -> Ints:
        """Return those of the job's options that hold an item."""
        if item < self._n_cells:
            holds_item = (self._encoding.spots[job.options] == item).any(axis=1)
        else:
            holds_item = self._encoding.kinds[job.options] == item - self._n_cells
        return job.options.compress(holds_item)

    def _orbits_of(self, options: Ints, symmetries: Subgroup) -> _Orbits:
        """Sort the options of one item into orbits, under symmetries that leave it where it is."""
        # An orbit is represented by the option that is nearest to where the cells' numbers start.
        distances = self._encoding.spots[options].sum(axis=1)
        options = options[distances.argsort(kind="stable")]
        ranks = np.empty(len(self._encoding.kinds), np.int64)  # It is set only for these options.
        ranks[options] = np.arange(len(options))
        images = self._group.images_of(symmetries, options)  # (symmetries, options)
        # An option's images are its orbit, so it is the representative if none has a lower rank.
        is_representative = ranks[images].min(axis=0) == ranks[options]

        stays = (images == options).T[is_representative]  # (representatives, symmetries)
        representatives: dict[Subgroup, list[int]] = {}
        for option, row in zip(options[is_representative].tolist(), stays.tolist(), strict=True):
            stabilizer = tuple(compress(symmetries, row))
            representatives.setdefault(stabilizer, []).append(option)
        return _Orbits(options, symmetries, representatives)

    def _one_of_each_coset(self, symmetries: Subgroup, stabilizer: Subgroup) -> list[int]:
        """Return one symmetry for each place to which a placement with this stabilizer can go."""
        least_of_cosets = set()
        for outer in symmetries:
            coset = [self._group.product(outer, inner) for inner in stabilizer]
            least_of_cosets.add(min(coset))
        return sorted(least_of_cosets)
