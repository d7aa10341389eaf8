"""What the symmetries of a grid do to a region, and to tiles.

A symmetry *keeps* a tile if it maps the tile's orientations onto themselves. Otherwise it may map
them onto those of another tile, its *twin*, as a mirror does with the two screws of the Soma cube.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TypeAlias

import numpy as np

from ubongo.base.arrays import Ints, chunked
from ubongo.base.control import Control
from ubongo.grids.grid import IDENTITY, Form, Grid, Symmetry
from ubongo.grids.keys import keys_of, look_up
from ubongo.model.tile import forms_on
from ubongo.solving.encoding.encode import Encoding
from ubongo.solving.encoding.stencils import CHUNK, Stencils

Pairing: TypeAlias = dict[int, int]  # The twin of each tile, by their kinds.


def region_symmetries(encoding: Encoding, control: Control) -> Iterator[tuple[Symmetry, Ints]]:
    """Yield each symmetry that maps the region onto itself, with its permutation of the cells.

    The identity comes first. Several symmetries may have the same permutation.
    """
    points = encoding.points
    grid = encoding.stencils.grid
    yield IDENTITY, np.arange(len(points))
    if not len(points):
        return
    # The grid shifts every image to the origin, so they are compared with the identity's image.
    keys = keys_of(grid.images_of_points(points, [IDENTITY]))[0]
    cells_by_key = keys.argsort()
    sorted_keys = keys[cells_by_key]
    for symmetries in chunked(grid.symmetries[1:], max(1, CHUNK // len(points))):
        control.check()
        image_keys = keys_of(grid.images_of_points(points, symmetries))  # (symmetries, cells)
        indices, is_inside = look_up(sorted_keys, image_keys)
        for row, symmetry in enumerate(symmetries):
            if is_inside[row].all():
                yield symmetry, cells_by_key[indices[row]]


def has_a_mirror(symmetries: Iterable[Symmetry], grid: Grid) -> bool:
    """Whether one of the symmetries is no rotation.

    A rotation can swap tiles too, as a quarter turn does with an upright and a flat domino that
    only slide. It counts if there is a mirror, since it is then one mirror after another.
    """
    return not set(symmetries).issubset(grid.rotations)


class Twins:
    """Works out what symmetries turn some tiles into, and remembers it."""

    def __init__(self, stencils: Stencils, control: Control) -> None:
        self._tiles = stencils.tiles
        self._grid = stencils.grid
        self._control = control
        self._images: dict[tuple[int, Symmetry | None], frozenset[Form]] = {}

    def keeps(self, symmetry: Symmetry, kind: int) -> bool:
        """Whether the symmetry maps a tile's orientations onto themselves."""
        if symmetry in self._grid.allowed_by(self._tiles[kind].moves):
            return True
        return self._image(symmetry, kind) == self._image(IDENTITY, kind)

    def pairing(self, symmetry: Symmetry, copies: Mapping[int, Hashable]) -> Pairing | None:
        """Return the twins of some tiles among themselves, or None if one of them has no twin.

        `copies` says for each kind how many there are, which must be the same for its twin. Tiles
        that are alike pair off in the order of their kinds, which is that of their names.
        """
        alike = defaultdict(list)
        for kind in sorted(copies):
            alike[self._image(IDENTITY, kind), copies[kind]].append(kind)
        pairing: Pairing = {}
        for (_, number), kinds in alike.items():
            twins = alike.get((self._image(symmetry, kinds[0]), number), [])
            if len(twins) != len(kinds):
                return None
            pairing.update(zip(kinds, twins, strict=True))
        return pairing

    def _image(self, symmetry: Symmetry, kind: int) -> frozenset[Form]:
        """Return the forms to which a symmetry maps the orientations of a tile."""
        moves = self._tiles[kind].moves
        question: tuple[int, Symmetry | None] = (kind, symmetry)
        if symmetry in self._grid.allowed_by(moves):
            question = (kind, IDENTITY)
        elif moves == "flip":
            # Such a tile has every rotation. Any two mirrors differ by one, so they do the same.
            question = (kind, None)
        if question not in self._images:
            self._control.check()
            self._images[question] = self._mapped_forms(symmetry, kind)
        return self._images[question]

    def _mapped_forms(self, symmetry: Symmetry, kind: int) -> frozenset[Form]:
        grid = self._grid
        tile = self._tiles[kind]
        forms = forms_on(tile, grid)
        if symmetry in grid.allowed_by(tile.moves):
            return frozenset(forms)
        images = (grid.form(next(grid.images(form, [symmetry]))) for form in forms)
        first = next(images)
        # If a tile has every rotation, then one orientation shows that it is its own mirror image.
        if tile.moves == "flip" and first in forms:
            return frozenset(forms)
        return frozenset([first, *images])
