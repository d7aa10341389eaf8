"""The symmetries of a puzzle, as permutations of its cells and of its options.

A row of three cells has two symmetries: the identity, and the reversal. Several of the grid's
rotations and reflections reverse the row, but they move its cells alike, so they count as one.

>>> from ubongo.base.control import Control
>>> from ubongo.solving.encoding.encode import Encoding
>>> from ubongo.solving.symmetry.group import Group
>>> puzzle = Puzzle(Shape.box(1, 3), [Tile("D", "##"), Tile("O", "#")])
>>> group = Group(Encoding.of_puzzle(puzzle, Control()), Control())
>>> group.permutations.tolist()  # -1 is PADDING
[[0, 1, 2, -1], [2, 1, 0, -1]]

Options 0 and 1 are the two places of D, and options 2 to 4 are the three places of O. The reversal
swaps those of D, and leaves O in the middle where it is:

>>> group.images(1).tolist()
[1, 0, 4, 3, 2]
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints, Rows, chunked, scrambled
from ubongo.base.control import Control
from ubongo.grids.grid import Symmetry
from ubongo.grids.keys import keys_of, look_up
from ubongo.model.tile import Tile, forms_on
from ubongo.solving.encoding.encode import Encoding
from ubongo.solving.encoding.stencils import CHUNK, PADDING

IDENTITY = 0  # Its number, both in a `Group` and in a grid.


class _OptionIndex(NamedTuple):
    """A table to find an option by its unique checksum, which is the sum of its items' codes."""

    codes: Ints  # (items + 1,) A random-looking number for each item, and last for `PADDING`.
    checksums: Ints  # (options,) Sorted.
    options: Ints  # (options,) The option that has each of those checksums.


class Group:
    """The symmetries of the region that keep each tile's orientations, and the puzzle's rules.

    An *element* is the number of a symmetry in this group, which is not the number that the grid
    gives it. Nothing is worked out until it is needed, as most searches end without symmetry.
    """

    def __init__(self, encoding: Encoding, control: Control) -> None:
        self.encoding = encoding
        self._control = control
        self._is_tile_kept: dict[tuple[int, Symmetry | None], bool] = {}
        self._images: dict[int, Ints] = {}

    def __len__(self) -> int:
        return len(self.permutations)

    # Finding the symmetries

    @cached_property
    def permutations(self) -> Rows:
        """The cell to which each element maps each cell, in shape (elements, cells + 1).

        The last column maps `PADDING` to itself, so that a row can be applied to padded spots.
        """
        different = {found.tobytes(): found for found in self._symmetries_of_region_and_tiles()}
        permutations = np.column_stack([list(different.values()), [PADDING] * len(different)])
        invariants = self.encoding.invariants()
        while len(permutations) > 1:  # An invariant may be costly, so none is made in vain.
            invariant = next(invariants, None)
            if invariant is None:
                break
            kinds, spots = invariant
            permutations = self._those_that_keep(permutations, kinds, spots)
        return permutations

    def _symmetries_of_region_and_tiles(self) -> Iterator[Ints]:
        """Yield a permutation of the cells for each symmetry that keeps the region and the tiles.

        The identity comes first. The same permutation may come several times.
        """
        points = self.encoding.points
        grid = self.encoding.stencils.grid
        yield np.arange(len(points))
        if not len(points):
            return
        # The grid shifts every image to the origin, so they are compared with the identity's image.
        keys = keys_of(grid.images_of_points(points, [IDENTITY]))[0]
        cells_by_key = keys.argsort()
        sorted_keys = keys[cells_by_key]
        for symmetries in chunked(grid.symmetries[1:], max(1, CHUNK // len(points))):
            self._control.check()
            image_keys = keys_of(grid.images_of_points(points, symmetries))  # (symmetries, cells)
            indices, is_inside = look_up(sorted_keys, image_keys)
            for row, symmetry in enumerate(symmetries):
                if is_inside[row].all() and self._keeps_tiles(symmetry):
                    yield cells_by_key[indices[row]]

    def _keeps_tiles(self, symmetry: Symmetry) -> bool:
        """Return whether a symmetry of the grid maps each tile's orientations onto themselves."""
        stencils = self.encoding.stencils
        for kind, tile in enumerate(stencils.tiles):
            if symmetry in stencils.grid.allowed_by(tile.moves):
                continue
            # A tile that may flip has every rotation, so it gets here only for a mirror of a solid.
            # Any two mirrors differ by a rotation, so the answer for one is kept for them all.
            question = (kind, None if tile.moves == "flip" else symmetry)
            if question not in self._is_tile_kept:
                self._control.check()
                self._is_tile_kept[question] = self._keeps_tile(symmetry, tile)
            if not self._is_tile_kept[question]:
                return False
        return True

    def _keeps_tile(self, symmetry: Symmetry, tile: Tile) -> bool:
        """Return whether the image of each orientation of the tile is again one of them."""
        grid = self.encoding.stencils.grid
        forms = forms_on(tile, grid)
        # If a tile has every rotation, then one orientation answers for all of them.
        forms_to_try = 1 if tile.moves == "flip" else len(forms)
        for form in islice(forms, forms_to_try):
            image = next(grid.images(form, [symmetry]))
            if grid.form(image) not in forms:
                return False
        return True

    def _those_that_keep(self, permutations: Rows, kinds: Ints, spots: Rows) -> Rows:
        """Return the rows of `permutations` that map a set of placements onto itself."""
        # A cell's *load* is the number of these placements on it. Most permutations fail the quick
        # test that each cell has the same load as its image.
        columns = permutations.shape[1]
        cells = spots.ravel() % columns  # This turns `PADDING` into the last column.
        loads = np.bincount(cells, minlength=columns)
        original = None
        kept = [IDENTITY]
        for row in range(1, len(permutations)):
            self._control.check()
            permutation = permutations[row]
            if not np.array_equal(loads[permutation], loads):
                continue
            if original is None:
                original = _as_set(kinds, spots)
            if _as_set(kinds, permutation.take(spots)) == original:
                kept.append(row)
        return permutations[kept]

    # The structure of the group

    def product(self, outer: int, inner: int) -> int:
        """Return the element that has the effect of `inner` and then `outer`."""
        if outer == IDENTITY:
            return inner
        if inner == IDENTITY:
            return outer
        composed = self.permutations[outer][self.permutations[inner]]
        return self._element_by_bytes[composed.tobytes()]

    def conjugacy_classes(self) -> Iterator[list[int]]:
        """Yield the sets of elements that are alike, such as the quarter turns about any axis.

        The class of the identity comes first.
        """
        inverses = self.permutations[:, :-1].argsort(axis=1)  # (elements, cells)
        seen: set[int] = set()
        for element, permutation in enumerate(self.permutations):
            if element in seen:
                continue
            self._control.check()
            # Row g undoes g, then applies this element, and then applies g.
            conjugates = np.take_along_axis(self.permutations, permutation[inverses], axis=1)
            padded = (np.append(conjugate, PADDING) for conjugate in conjugates)
            members = {self._element_by_bytes[conjugate.tobytes()] for conjugate in padded}
            seen |= members
            yield sorted(members)

    @cached_property
    def _element_by_bytes(self) -> dict[bytes, int]:
        """Each element, by the bytes of its row of `permutations`."""
        return {row.tobytes(): element for element, row in enumerate(self.permutations)}

    # How the symmetries move the options

    def images(self, element: int) -> Ints:
        """Return the option to which an element maps each option, in shape (options,)."""
        if element not in self._images:
            options = np.arange(len(self.encoding.kinds))
            if element == IDENTITY:
                self._images[element] = options
            else:
                self._images[element] = self.images_of([element], options)[0]
        return self._images[element]

    def images_of(self, elements: Sequence[int], options: Ints) -> Rows:
        """Return the images of some options under some elements, in shape (elements, options).

        The image of an option is sure to be an option, so its checksum is enough to tell which.
        """
        index = self._option_index
        kinds = self.encoding.kinds[options]
        spots = self.encoding.spots[options]
        images = []
        for chunk in chunked(elements, max(1, CHUNK // max(spots.size, 1))):
            self._control.check()
            moved_spots = self.permutations[chunk].take(spots, axis=1)  # (chunk, options, width)
            checksums = self._checksums(index.codes, kinds, moved_spots)
            images.append(index.options[index.checksums.searchsorted(checksums)])
        return np.concatenate(images)

    @cached_property
    def _option_index(self) -> _OptionIndex:
        """The options by checksum. If two have the same one, other codes are tried."""
        encoding = self.encoding
        n_items = len(encoding.cells) + len(encoding.sizes)
        salt = 0
        while True:
            codes = scrambled(n_items + 1, salt)
            checksums = self._checksums(codes, encoding.kinds, encoding.spots)
            options = checksums.argsort()
            sorted_checksums = checksums[options]
            are_all_different = np.diff(sorted_checksums).all()
            if are_all_different:
                return _OptionIndex(codes, sorted_checksums, options)
            salt += 1

    def _checksums(self, codes: Ints, kinds: Ints, spots: Ints) -> Ints:
        """Add up the codes of each placement's items. Its cells are on the last axis of `spots`."""
        tile_items = len(self.encoding.cells) + kinds
        checksums: Ints = codes[spots].sum(axis=-1) + codes[tile_items]
        return checksums


def _as_set(kinds: Ints, spots: Rows) -> set[bytes]:
    """Return placements in a form that ignores their order, and the order of their cells."""
    rows = np.column_stack([kinds, np.sort(spots)]).astype(np.int32)
    return set(map(np.ndarray.tobytes, rows))
