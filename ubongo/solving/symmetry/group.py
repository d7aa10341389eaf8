"""The symmetries of a puzzle, as permutations of its cells and of its placements."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import count, islice

import numpy as np

from ubongo.base.arrays import Ints, Rows, chunked, scrambled
from ubongo.base.control import Control
from ubongo.grids.grid import Symmetry
from ubongo.grids.keys import keys_of, look_up
from ubongo.model.tile import forms_on
from ubongo.solving.encoding.encode import Encoding
from ubongo.solving.encoding.stencils import CHUNK, PADDING


class Group:
    """The symmetries of the region that keep each tile's orientations, and the puzzle's rules.

    They are numbered afresh here, with the identity as 0. Nothing is worked out until it is needed.
    """

    def __init__(self, encoding: Encoding, control: Control) -> None:
        self.encoding, self._control = encoding, control
        self._kept: dict[tuple[int, Symmetry | None], bool] = {}
        self._images: dict[int, Ints] = {}

    def __len__(self) -> int:
        return len(self.permutations)

    @cached_property
    def permutations(self) -> Rows:
        """By symmetry, the image of each cell; and last that of `PADDING`, which is itself."""
        different = {found.tobytes(): found for found in self._find()}
        every = np.column_stack([list(different.values()), [PADDING] * len(different)])
        invariants = self.encoding.invariants()
        while len(every) > 1 and (invariant := next(invariants, None)):
            every = every[list(self._keeping(every, *invariant))]
        return every

    def _keeping(self, permutations: Rows, kinds: Ints, spots: Rows) -> Iterator[bool]:
        """For each, whether it maps these options onto themselves. Most fail by a cell's load."""

        def as_set(permutation: Ints) -> set[bytes]:
            rows = np.column_stack([kinds, np.sort(permutation.take(spots))]).astype(np.int32)
            return set(map(np.ndarray.tobytes, rows))

        loads = np.bincount(spots.ravel() % permutations.shape[1], minlength=permutations.shape[1])
        own = cache(lambda: as_set(permutations[0]))
        yield True
        for permutation in permutations[1:]:
            self._control.check()
            yield np.array_equal(loads[permutation], loads) and as_set(permutation) == own()

    def _find(self) -> Iterator[Ints]:
        points, grid = self.encoding.points, self.encoding.stencils.grid
        yield np.arange(len(points))
        if not len(points):
            return
        (keys,) = keys_of(grid.images_of_points(points, [0]))
        numbers = keys.argsort()
        for some in chunked(grid.symmetries[1:], max(1, CHUNK // len(points))):
            self._control.check()
            places, inside = look_up(keys[numbers], keys_of(grid.images_of_points(points, some)))
            for symmetry, image, is_inside in zip(some, places, inside, strict=True):
                if is_inside.all() and self._keeps_tiles(symmetry):
                    yield numbers[image]

    def _keeps_tiles(self, symmetry: Symmetry) -> bool:
        stencils, grid = self.encoding.stencils, self.encoding.stencils.grid
        for kind, tile in enumerate(stencils.tiles):
            if symmetry not in grid.allowed_by(tile.moves):
                # A tile with all rotations fares alike in every mirror, and so do all its forms.
                is_free = tile.moves == "flip"
                key = kind, None if is_free else symmetry
                if key not in self._kept:
                    self._control.check()
                    forms = forms_on(tile, grid)
                    images = (next(grid.images(form, [symmetry])) for form in forms)
                    tried = islice(images, 1 if is_free else None)
                    self._kept[key] = all(grid.form(image) in forms for image in tried)
                if not self._kept[key]:
                    return False
        return True

    def product(self, outer: int, inner: int) -> int:
        """The symmetry that is `inner` and then `outer`."""
        if not outer or not inner:
            return outer or inner
        return self._numbers[self.permutations[outer][self.permutations[inner]].tobytes()]

    @cached_property
    def _numbers(self) -> dict[bytes, int]:
        return {permutation.tobytes(): k for k, permutation in enumerate(self.permutations)}

    def classes(self) -> Iterator[list[int]]:
        """The sets of symmetries that are alike, such as the quarter turns about different axes."""
        inverses, seen = self.permutations[:, :-1].argsort(axis=1), set()
        for element, permutation in enumerate(self.permutations):
            if element not in seen:
                self._control.check()
                conjugates = np.take_along_axis(self.permutations, permutation[inverses], 1)
                alike = {self._numbers[np.append(row, PADDING).tobytes()] for row in conjugates}
                seen |= alike
                yield sorted(alike)

    def images(self, element: int) -> Ints:
        """For each option, the option that a symmetry maps it to."""
        if element not in self._images:
            options = np.arange(len(self.encoding.kinds))
            self._images[element] = self.images_of([element], options)[0] if element else options
        return self._images[element]

    def images_of(self, elements: Sequence[int], options: Ints) -> Rows:
        """The same by symmetry, for some options. An image is an option, so its sum tells which."""
        codes, sums, by_sum = self._sums
        spots, images = self.encoding.spots[options], []
        for some in chunked(elements, max(1, CHUNK // max(spots.size, 1))):
            self._control.check()
            moved = self._sum(codes, self.permutations[some].take(spots, 1), options)
            images.append(by_sum[sums.searchsorted(moved)])
        return np.concatenate(images)

    @cached_property
    def _sums(self) -> tuple[Ints, Ints, Ints]:
        """Codes for the items that give each option a sum of its own, the sums, and whose."""
        encoding, salts = self.encoding, count()
        while True:
            codes = scrambled(len(encoding.cells) + len(encoding.sizes) + 1, next(salts))
            sums = self._sum(codes, encoding.spots, slice(None))
            by_sum = sums.argsort()
            if np.diff(sums[by_sum]).all():
                return codes, sums[by_sum], by_sum

    def _sum(self, codes: Ints, spots: Rows, options: Ints | slice) -> Ints:
        tiles = len(self.encoding.cells) + self.encoding.kinds[options]
        sums: Ints = codes[spots].sum(axis=-1) + codes[tiles]
        return sums
