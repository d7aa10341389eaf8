"""A long puzzle as weighted jobs: first by its symmetry, then by the places of one tile.

Take an item that every cover has just once, and that the symmetries leave as it is: a single tile,
or the centre cell. They sort its placements into orbits, and the covers with one placement are
images of those with any other of its orbit. So one placement of each orbit is enough, weighted by
the orbit's size. The symmetries that leave that placement as it is are still there to be used, on
the next item.

A scan goes far faster once the most awkward tile is laid, because it can start beside it. So a job
that is still long becomes one job for each place of that tile.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.exact.parallel.jobs import Job
from ubongo.exact.problem.exact_cover import exactly_once
from ubongo.solving.encoding.stencils import PADDING

from .group import Group

Subgroup: TypeAlias = tuple[int, ...]

_ITEMS_COMPARED = 2
_GAIN_OF_A_TILE = 0.6  # The share of the work that laying one is counted on to save...
_LEAST_GAIN = 0.06  # ...and the same after any symmetry.
_MOST_LEVELS = 30  # Deeper than this, the weights would all round to nothing.


class _Orbits(NamedTuple):
    """An item's options, and the first of each orbit, by the symmetries that leave it as it is."""

    options: Ints
    symmetries: Subgroup
    firsts: dict[Subgroup, list[int]]


def plan(group: Group, whole: Job, *, branching: bool) -> list[Job]:
    """Jobs that stand for all the covers between them."""
    planner = _Planner(whole, group)
    jobs = list(planner.by_symmetry(whole, tuple(range(len(group)))))
    return [part for job in jobs for part in planner.by_tile(job)] if branching else jobs


class _Planner:
    def __init__(self, whole: Job, group: Group) -> None:
        self._group, self._encoding = group, group.encoding
        self._cells = len(self._encoding.cells)
        self._singles = np.flatnonzero(exactly_once(whole.whole)[self._cells :])
        self._below = self._subtree_sizes()

    def _subtree_sizes(self) -> Ints:
        """For each option, a guess at the search below it, relative to the others.

        A placement leaves about exp(-c) of the options, where c adds up the shares of the options
        that lie on its cells. The search below it shrinks by that factor at each of its levels.
        """
        spots, sizes = self._encoding.spots - PADDING, self._encoding.sizes
        shares = np.bincount(spots.ravel(), minlength=1) / max(len(spots), 1)
        shares[0] = 0
        levels = min(self._cells * len(sizes) / max(sizes.sum(), 1), _MOST_LEVELS)
        guess: Ints = np.exp(20 - levels * shares[spots].sum(axis=1)).astype(np.int64)
        return guess + 1  # Whole numbers, to be the same on any processor.

    def by_symmetry(self, job: Job, symmetries: Subgroup) -> Iterator[Job]:
        """The job, which these symmetries map onto itself, with them used up."""
        orbits = self._best_orbits(job, symmetries) if len(symmetries) > 1 else None
        if orbits is None or not job.can_afford(len(orbits.firsts)):
            yield job
            return
        others = np.delete(job.options, job.options.searchsorted(orbits.options))
        # The largest orbits first: they have most of the covers.
        for stabilizer, firsts in sorted(orbits.firsts.items(), key=lambda pair: len(pair[0])):
            spreading = self._one_of_each_coset(orbits.symmetries, stabilizer)
            share = float(self._below[firsts].sum() / self._below[orbits.options].sum())
            smaller = replace(
                job,
                options=np.sort(np.append(others, firsts)),
                expected=job.expected * share,
                images=tuple(self._group.product(g, h) for g in job.images for h in spreading),
            )
            yield from self.by_symmetry(smaller, stabilizer)

    def by_tile(self, job: Job) -> list[Job]:
        """A job for each place of the single tile that narrows the search most, if that pays."""
        for item in self._tiles_by_promise(job)[:1]:
            options = self._holders(job, item)
            # Symmetry has already kept a tile to one side, which gives most of the gain.
            if job.can_afford(len(options), max(_GAIN_OF_A_TILE / job.weight**2, _LEAST_GAIN)):
                below = self._below[options]
                return job.branches(options.tolist(), (below / below.sum()).tolist())
        return [job]

    def _best_orbits(self, job: Job, symmetries: Subgroup) -> _Orbits | None:
        """The orbits of the item that narrows the search most, if any item's are worth having."""
        found: list[_Orbits] = []
        for item, keeping in self._candidates(job, symmetries):
            orbits = self._orbits(self._holders(job, item), keeping)
            if set(orbits.firsts) - {keeping}:
                found.append(orbits)
            if len(found) == _ITEMS_COMPARED:
                break
        return min(found, key=self._work_left, default=None)

    def _work_left(self, orbits: _Orbits) -> float:
        left = sum(self._below[firsts].sum() for firsts in orbits.firsts.values())
        return float(left / len(orbits.symmetries))

    def _candidates(self, job: Job, symmetries: Subgroup) -> Iterator[tuple[int, Subgroup]]:
        """Items, each with the symmetries that leave it as it is: tiles, then the best cell."""
        for item in self._tiles_by_promise(job):
            yield item, symmetries
        stays = self._group.permutations[list(symmetries), :-1] == np.arange(self._cells)
        spots = self._encoding.spots[job.options] - PADDING
        crowding = np.bincount(spots.ravel(), minlength=self._cells + 1)[1:]
        for cell in np.lexsort([crowding, -stays.sum(axis=0)])[:1].tolist():
            yield cell, tuple(np.array(symmetries)[stays[:, cell]].tolist())

    def _tiles_by_promise(self, job: Job) -> list[int]:
        """The items of the single tiles, with the least search below them first."""
        kinds, below = self._encoding.kinds[job.options], self._below[job.options]
        sums = np.bincount(kinds, below, len(self._encoding.sizes))[self._singles]
        items: list[int] = (self._cells + self._singles[sums.argsort(kind="stable")]).tolist()
        return items

    def _holders(self, job: Job, item: int) -> Ints:
        if item < self._cells:
            return job.options.compress((self._encoding.spots[job.options] == item).any(axis=1))
        return job.options.compress(self._encoding.kinds[job.options] == item - self._cells)

    def _orbits(self, options: Ints, symmetries: Subgroup) -> _Orbits:
        # The first of an orbit is the one nearest to where the cells' numbers start.
        options = options[self._encoding.spots[options].sum(axis=1).argsort(kind="stable")]
        table = self._group.images_of(symmetries, options)
        ranks = np.empty(len(self._below), np.int64)
        ranks[options] = np.arange(len(options))
        is_first = ranks[table].min(axis=0) == ranks[options]
        stays = (table == options).T[is_first].tolist()
        firsts: dict[Subgroup, list[int]] = {}
        for option, row in zip(options[is_first].tolist(), stays, strict=True):
            firsts.setdefault(tuple(compress(symmetries, row)), []).append(option)
        return _Orbits(options, symmetries, firsts)

    def _one_of_each_coset(self, symmetries: Subgroup, stabilizer: Subgroup) -> list[int]:
        """Symmetries that take a placement with this stabilizer to each one of its orbit, once."""
        return sorted({min(self._group.product(g, h) for h in stabilizer) for g in symmetries})
