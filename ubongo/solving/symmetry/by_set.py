"""Counts a survey's covers up to symmetry, for all its sets of tiles at once.

This is Burnside's lemma again, as in `distinct.py`. But a survey lists its covers anyway, so those
that a symmetry fixes are picked out as they go by. Which symmetries count depends on the set, since
a set may hold a tile and not its twin. So each cover is only tested for whether a symmetry keeps
its outlines, and the tiles that then change places are noted. The sets are looked at last.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import TypeAlias

import numpy as np

from ubongo.base.arrays import Ints, Rows, scrambled
from ubongo.base.control import Control, watched
from ubongo.grids.grid import IDENTITY, Symmetry
from ubongo.solving.encoding.encode import Encoding

from .twins import Pairing, Twins, has_a_mirror, region_symmetries

Names: TypeAlias = tuple[str, ...]  # A set of tiles, sorted.
# A symmetry that keeps a cover's outlines, and a sorted *move* for each tile of the cover. A move
# is one number for the tile's kind, and the kind of the tile onto which the symmetry takes it.
Fixing: TypeAlias = tuple[Symmetry, tuple[int, ...]]


class OrbitsBySet:
    """Turns the counts of one region's survey into numbers of orbits."""

    def __init__(self, encoding: Encoding, mirrors: bool, control: Control) -> None:
        self._encoding = encoding
        self._mirrors = mirrors
        self._control = control
        self._twins = Twins(encoding.stencils, control)
        # `PADDING` becomes a number past the last cell, so that it sorts last.
        self._permutations = {
            symmetry: np.append(cells, len(cells))
            for symmetry, cells in region_symmetries(encoding, control)
        }
        # By symmetry and option: the first cell of the option's image.
        self._first_cells = {
            symmetry: permutation[encoding.spots].min(axis=1)
            for symmetry, permutation in self._permutations.items()
        }
        self._codes = scrambled(len(encoding.cells))
        # Only the tiles that some symmetry changes bear on a set's group.
        self._changing_kinds = {
            name: kind
            for kind, name in enumerate(encoding.names)
            if not all(self._twins.keeps(symmetry, kind) for symmetry in self._permutations)
        }
        self._groups: dict[tuple[int, ...], dict[Symmetry, Pairing]] = {}

    def fixings(self, covers: Rows) -> Iterator[Fixing]:
        """Yield a fixing for each cover and each symmetry but the identity that keeps it."""
        kinds = self._encoding.kinds
        columns = np.ascontiguousarray(covers.T)
        checksums = self._checksums(columns, IDENTITY)
        for symmetry in list(self._permutations)[1:]:
            # Most covers fail the quick test that their tiles' first cells stay the same.
            likely = covers[self._checksums(columns, symmetry) == checksums]
            if not len(likely):
                continue
            sources, moved_spots = self._in_reading_order(likely, symmetry)
            targets, spots = self._in_reading_order(likely, IDENTITY)
            is_kept = (moved_spots == spots).all(axis=(1, 2))
            moves = kinds[sources[is_kept]] * len(self._encoding.names) + kinds[targets[is_kept]]
            yield from zip(repeat(symmetry), map(tuple, np.sort(moves).tolist()))

    def _checksums(self, columns: Rows, symmetry: Symmetry) -> Ints:
        """Add up a code for the first cell of each tile's image. Each column is a cover."""
        sums: Ints = self._codes[self._first_cells[symmetry]].take(columns).sum(axis=0)
        return sums

    def _in_reading_order(self, covers: Rows, symmetry: Symmetry) -> tuple[Rows, Rows]:
        """Return each cover's options in the order of their images, and those images' spots."""
        order = self._first_cells[symmetry][covers].argsort(axis=1)
        options = np.take_along_axis(covers, order, axis=1)
        return options, np.sort(self._permutations[symmetry][self._encoding.spots[options]])

    def counted(self, covers: Mapping[Names, int], fixings: Counter[Fixing]) -> dict[Names, int]:
        """Return each set's number of orbits, given its number of covers and all the fixings."""
        all_names = self._encoding.names
        fixed = dict(covers)  # The identity fixes every cover.
        for (symmetry, moves), times in watched(fixings.items(), self._control):
            pairs = [divmod(move, len(all_names)) for move in moves]
            names = tuple([all_names[source] for source, _ in pairs])
            twins = self._group_of(names).get(symmetry)
            if twins is None:
                continue
            if all(twins.get(source, source) == target for source, target in pairs):
                fixed[names] += times
        totals = watched(fixed.items(), self._control)
        return {names: total // len(self._group_of(names)) for names, total in totals}

    def _group_of(self, names: Names) -> dict[Symmetry, Pairing]:
        """Return the symmetries of one set's puzzle, each with the twins that it swaps."""
        changing = self._changing_kinds
        kinds = tuple([changing[name] for name in names if name in changing])
        if kinds not in self._groups:
            self._groups[kinds] = self._new_group(Counter(kinds))
        return self._groups[kinds]

    def _new_group(self, copies: Counter[int]) -> dict[Symmetry, Pairing]:
        group = {}
        for symmetry in self._permutations:
            pairing = self._twins.pairing(symmetry, copies)
            if pairing is not None:
                group[symmetry] = pairing
        if self._mirrors and has_a_mirror(group, self._encoding.stencils.grid):
            return group
        return {
            symmetry: pairing
            for symmetry, pairing in group.items()
            if all(kind == twin for kind, twin in pairing.items())
        }
