"""From tiles and a region to exact-cover problems, and from option numbers back to placements.

There is an option for each placement, an exactly-once item for each cell, and an item for each
tile, whose bounds are its copies. All is done on whole arrays, never an option at a time.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, cycle, permutations, product
from operator import sub

import numpy as np

from ubongo._base import limits
from ubongo._base.control import Control
from ubongo._base.names import plural
from ubongo._exact.problem import UNBOUNDED, ExactCover, Ints
from ubongo._grids import grid
from ubongo._grids.grid import Cell
from ubongo._model.puzzle import Cover, Placement, Puzzle
from ubongo._model.shape import Shape
from ubongo._model.tile import Tile

_CHUNK = 2**18  # array elements between two looks at the clock
_FEW_CELLS = 36  # Comparing scan orders would take longer than the search.
_MANY_CELLS = 10_000  # Tracing a corridor would hold up the clock.


class Stencils:
    """Every orientation of some tiles, as steps from its first cell. It serves any region.

    Stencil s belongs to tile `kinds[s]`, and its cells are the steps numbered `which[s]`. A short
    row is padded with its last step again, which tests nothing new; `real` marks the rest.
    """

    def __init__(self, tiles: Iterable[Tile], dimension: int, control: Control) -> None:
        self.tiles = tuple(tiles)
        self.names = [tile.name for tile in self.tiles]
        self.dimension = dimension
        self.sizes = np.array([len(tile.shape) for tile in self.tiles], np.int64)
        self.width = int(self.sizes.max(initial=1))
        numbers: dict[Cell, int] = {}
        kinds: list[int] = []
        which: list[int] = []
        for kind, tile in enumerate(self.tiles):
            control.check()
            for form in tile._forms(dimension):
                row = [numbers.setdefault(step, len(numbers)) for step in form]
                which += row + row[-1:] * (self.width - len(row))
                kinds.append(kind)
            limits.at_most(len(which), limits.ORIENTED_CELLS, "cells in all orientations of tiles")
        self.kinds = np.array(kinds, np.int64)
        self.steps = np.array(list(numbers), np.int64).reshape(-1, dimension)
        self.which = np.array(which, np.int64).reshape(-1, self.width)
        self.real = np.arange(self.width) < self.sizes[self.kinds, None]


class Encoding:
    """All the placements of some tiles in a region.

    Cells are numbered in reading order. Option k is tile `kinds[k]` on the cells `spots[k]`, a row
    that is padded with -1.
    """

    def __init__(self, region: Shape, stencils: Stencils, control: Control) -> None:
        self.stencils = stencils
        self._control = control
        cells = list(region.cells)
        origin = cells[0] if cells else ()
        offsets = map(sub, chain.from_iterable(cells), cycle(origin))  # Small, however far out.
        points = np.fromiter(offsets, np.int64).reshape(-1, stencils.dimension)
        control.check()
        order = np.lexsort(points.T[::-1])
        self.cells = [cells[number] for number in order.tolist()]
        self.points = points[order]
        self.kinds, self.spots = _place(self.points, stencils, control)

    @classmethod
    def of(cls, puzzle: Puzzle, control: Control) -> Encoding:
        """The encoding of a puzzle, with its tiles in the order of their names."""
        tiles = [tile for tile, _, _ in puzzle._supplies.values()]
        dimension = puzzle.region.dimension if puzzle.region else 3
        return cls(puzzle.region, Stencils(tiles, dimension, control), control)

    def placement(self, option: int) -> Placement:
        cells = self.cells
        name = self.stencils.names[self.kinds.item(option)]
        return Placement._of(name, [cells[at] for at in self.spots[option].tolist() if at >= 0])

    def options_of(self, placements: Iterable[Placement], control: Control) -> set[int]:
        """The options that are among these placements."""
        numbers = {cell: number for number, cell in enumerate(self.cells)}
        by_anchor = np.argsort(self.spots[:, 0], kind="stable")
        bounds = np.searchsorted(self.spots[by_anchor, 0], np.arange(len(self.cells) + 1))
        options = set()
        for placement in placements:
            control.check()
            if placement.cells and placement.cells <= numbers.keys():
                spot = sorted(numbers[cell] for cell in placement.cells)
                near = by_anchor[bounds[spot[0]] : bounds[spot[0] + 1]]
                near = near[(self.spots[near] == spot[-1]).any(axis=1)].tolist()
                options |= {option for option in near if self.placement(option) == placement}
        return options

    def placements(self, options: Sequence[int]) -> list[Placement]:
        """The placements of many options, each built only once."""
        cells = np.fromiter(self.cells, object, len(self.cells))
        numbers, places = np.unique(np.array(options, np.int64), return_inverse=True)
        spots = self.spots[numbers]
        rows = cells[np.where(spots < 0, spots[:, :1], spots)].tolist()
        names = map(self.stencils.names.__getitem__, self.kinds[numbers].tolist())
        different = list(map(Placement._of, names, rows))
        return [different[place] for place in places.tolist()]

    def cover(self, puzzle: Puzzle, options: Iterable[int]) -> Cover:
        return Cover._of(puzzle, map(self.placement, sorted(options)))

    @cached_property
    def scan_order(self) -> Ints:
        """The cells in a good order for a scan: along the short side, or along a corridor."""
        return self.scan_orders[0] if self._axes is None else np.lexsort(self.points.T[self._axes])

    @cached_property
    def scan_orders(self) -> list[Ints]:
        """That scan, from each corner of the region or each end of the corridor."""
        if self._axes is None:
            return [self._along, self._along[::-1]]
        columns = self.points.T[self._axes]
        corners = product((1, -1), repeat=len(columns))
        return [np.lexsort(columns * np.array(signs)[:, None]) for signs in corners]

    @cached_property
    def _axes(self) -> list[int] | None:
        """The axes of the best scan, the fastest first; or None if it is best to go `_along`."""
        extent = (np.ptp(self.points, axis=0) + 1).tolist() if self.cells else [1] * 3
        by_length = sorted(range(self.stencils.dimension), key=lambda axis: (extent[axis], -axis))
        if len(self.cells) <= _FEW_CELLS or len(self.cells) == math.prod(extent):
            return by_length
        orders = {axes: np.lexsort(self.points.T[list(axes)]) for axes in permutations(by_length)}
        best = min(orders, key=lambda axes: self._frontier(orders[axes]))
        sparse = len(self.cells) < min(0.7 * math.prod(extent), _MANY_CELLS)
        if sparse and self._frontier(self._along) < self._frontier(orders[best]):
            return None
        return list(best)

    @cached_property
    def _along(self) -> Ints:
        """The cells breadth first from a far end, which follows a ring or corridor."""
        numbers = {cell: number for number, cell in enumerate(self.cells)}
        far = [cell for part in grid.components(self.cells) for cell in reversed(part)]
        return np.array([numbers[cell] for part in grid.components(far) for cell in part])

    def _frontier(self, order: Ints) -> int:
        """How far placements stretch along a scan in this order."""
        self._control.check()
        ranks = np.empty(len(order), np.int64)
        ranks[order] = np.arange(len(order))
        spots = self.spots[:: len(self.spots) // 500 | 1].T
        sample = ranks[np.where(spots < 0, spots[:1], spots)]
        return int((sample.max(axis=0) - sample.min(axis=0)).sum())

    def problem(
        self, low: Ints, high: Ints, options: Ints | None = None, order: Ints | None = None
    ) -> ExactCover:
        """The problem of covering the cells in `order`, with bounds for each tile."""
        order = self.scan_order if order is None else order
        spots = self.spots if options is None else self.spots.take(options, 0)
        kinds = self.kinds if options is None else self.kinds[options]
        return self.assemble(spots, kinds, order, low, high)

    def assemble(self, spots: Ints, kinds: Ints, order: Ints, low: Ints, high: Ints) -> ExactCover:
        """A problem whose items are the cells in `order`, then the kinds with their bounds."""
        ranks = np.full(len(self.cells) + 1, -1)  # The last one is for the padding.
        ranks[order] = np.arange(len(order))
        sizes, entries = [np.zeros(1, np.int64)], [np.zeros(0, np.int64)]
        batch = max(1, _CHUNK // spots.shape[1])
        for first in range(0, len(spots), batch):
            self._control.check()
            some = slice(first, first + batch)
            rows = np.column_stack([ranks[spots[some]], kinds[some] + len(order)])
            real = rows >= 0
            sizes.append(np.einsum("ij->i", real, dtype=np.int64))  # Far quicker than `sum`.
            entries.append(rows[real])
        ones = np.ones(len(order), np.int64)
        arrays = np.concatenate(sizes).cumsum(), np.concatenate(entries)
        bounds = np.concatenate([ones, low]), np.concatenate([ones, high])
        return ExactCover._of(range(len(order) + len(low)), *arrays, *bounds)


def _place(points: Ints, stencils: Stencils, control: Control) -> tuple[Ints, Ints]:
    """Try each stencil's first cell on each cell of the region.

    Cells become single numbers, so that a step is an addition. They are looked up by bisection,
    and no grid is needed, however sparse the region.
    """
    kinds, spots = [np.empty(0, np.int64)], [np.empty((0, stencils.width), np.int64)]
    which = stencils.which
    if not len(points) or not len(which):
        return kinds[0], spots[0]
    limits.at_most(len(points) * which.size, limits.TRIALS, "trials of tile cells on region cells")
    stride = 2 * int(np.abs(points).max() + np.abs(stencils.steps).max()) + 1
    strides = stride ** np.arange(stencils.dimension)[::-1]
    keys, steps = points @ strides, stencils.steps @ strides
    options, batch = 0, max(1, _CHUNK // which.size)
    for first in range(0, len(keys), batch):
        control.check()
        targets = steps[:, None] + keys[first : first + batch]
        reached = np.searchsorted(keys, targets)
        inside = keys.take(reached, mode="clip") == targets
        stencil, anchor = np.nonzero(inside[which.T].all(axis=0))
        options += len(stencil)
        limits.at_most(options, limits.OPTIONS, "placements, which are the problem's options")
        limits.at_most(options * (stencils.width + 1), limits.ENTRIES, "cells in all placements")
        cells = reached.take(which.take(stencil, 0) * reached.shape[1] + anchor[:, None])
        kinds.append(stencils.kinds[stencil])
        spots.append(np.where(stencils.real.take(stencil, 0), cells, -1))
    return np.concatenate(kinds), np.concatenate(spots)


def tile_bounds(puzzle: Puzzle) -> tuple[Ints, Ints]:
    """Each tile's bounds. One that the area enforces anyway is lifted, so no search tracks it."""
    supplies, area = puzzle._supplies.values(), len(puzzle.region)
    low = [least for _, least, _ in supplies]
    high = [most for _, _, most in supplies]
    for kind, (tile, least, most) in enumerate(supplies):
        implied = least == 0 or (len(supplies) == 1 and least * len(tile.shape) <= area)
        if implied and most > 1 and (most + 1) * len(tile.shape) > area:
            low[kind], high[kind] = 0, UNBOUNDED
    return np.array(low, np.int64), np.array(high, np.int64)


def area_mismatch(puzzle: Puzzle) -> str | None:
    """Why the sizes of the tiles alone rule out a cover, if they do."""
    area = len(puzzle.region)
    sizes = [(len(tile.shape.cells), low, high) for tile, low, high in puzzle._supplies.values()]
    needed = sum([size * low for size, low, _ in sizes])
    if needed == area:
        return None
    if needed > area or not puzzle.spares:
        return f"the tiles have {plural(needed, 'cell')}, but the region has {area:,}"
    sums = 1  # Bit n is set if some of the spares have n cells between them.
    for size, low, high in sizes:
        left, take = min(high - low, area // size), 1
        while left:  # 1, 2, 4... copies at a time reach every number of copies.
            take = min(take, left)
            sums |= (sums << take * size) & ((2 << area) - 1)
            left, take = left - take, 2 * take
    if sums >> (area - needed) & 1:
        return None
    return f"no choice of the tiles has the {plural(area, 'cell')} of the region"


def why_none(puzzle: Puzzle) -> str:
    """The reason to give for a puzzle that is proved to have no cover."""
    return area_mismatch(puzzle) or "the tiles have enough cells, but do not fit the region"
