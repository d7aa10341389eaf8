"""From tiles and a region to exact-cover problems, and from option numbers back to placements.

There is an option for each placement, an exactly-once item for each cell, and then an item for each
tile, whose bounds are its copies.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ubongo._base.arrays import Ints, Rows, scrambled
from ubongo._base.control import Control, watched
from ubongo._exact.problem.derived import is_idle
from ubongo._exact.problem.exact_cover import ExactCover, unchecked_problem
from ubongo._exact.problem.reading import UNBOUNDED
from ubongo._grids.cubic import CUBIC
from ubongo._grids.grid import Cell
from ubongo._grids.keys import keys_of, points_of
from ubongo._model.placement import Placement, unchecked_placements
from ubongo._model.puzzle import Puzzle, supplies_of
from ubongo._model.shape import Shape, grid_of
from ubongo._model.tile import Tile

from .stencils import PADDING, Stencils


class Encoding:
    """All the placements of some tiles in a region.

    Cells are numbered along the region's short side, which is a fair order for a backend that
    takes the items as they come. Option k is tile `kinds[k]` on the cells `spots[k]`, a row that
    is filled up with `PADDING`.
    """

    def __init__(self, region: Shape, tiles: Iterable[Tile], control: Control) -> None:
        grid = grid_of(region) if region.cells else CUBIC  # An empty region may have any tiles.
        self.stencils = stencils = Stencils.of(tiles, grid, control)
        self._control = control
        cells = list(region.cells)
        points = points_of(cells, stencils.grid)
        control.check()
        lengths = [max(column, default=0) - min(column, default=0) for column in points.T.tolist()]
        longest_first = sorted(range(len(lengths)), key=lambda axis: -lengths[axis])
        order = keys_of(points.take(longest_first, 1)).argsort()
        self._cell_array = np.fromiter(cells, object, len(cells)).take(order)
        self.cells: list[Cell] = self._cell_array.tolist()
        self.points = points.take(order, 0)
        keys = keys_of(self.points)
        numbers = keys.argsort()
        self.kinds, self.spots = stencils.place(keys.take(numbers), numbers, self.cells, control)

    @classmethod
    def of_puzzle(cls, puzzle: Puzzle, control: Control) -> Encoding:
        """The encoding of a puzzle, with its tiles in the order of their names."""
        return cls(puzzle.region, [supply.tile for supply in supplies_of(puzzle).values()], control)

    def problem(self, low: Sequence[int], high: Sequence[int]) -> ExactCover:
        """The problem of covering every cell, with these bounds for each tile."""
        return assemble(self.spots, self.kinds, len(self.cells), low, high, self._control)

    def problem_of(self, puzzle: Puzzle) -> ExactCover:
        """The problem of the puzzle that this encodes. A bound that the area enforces is lifted.

        Checkpoints know a problem by its fingerprint, so what is lifted here may never change.
        """
        supplies, area = supplies_of(puzzle).values(), len(self.cells)
        low, high = [supply.low for supply in supplies], [supply.high for supply in supplies]
        for kind, size in enumerate(self.stencils.sizes.tolist()):
            fills_it = len(low) == 1 and low[kind] * size <= area
            if is_idle(0 if fills_it else low[kind], high[kind], size, area):
                low[kind], high[kind] = 0, UNBOUNDED
        return self.problem(low, high)

    def bounds_of(self, puzzles: Sequence[Puzzle]) -> Rows:
        """How often each item is covered in puzzles that use some of these cells and tiles."""
        runs = [
            (cells, len(list(run))) for cells, run in groupby([p.region.cells for p in puzzles])
        ]
        inside = np.array([[cell in cells for cell in self.cells] for cells, _ in runs])
        kinds = {name: kind for kind, name in enumerate(self.stencils.names)}
        rows = np.arange(len(puzzles)).repeat([len(puzzle.tiles) for puzzle in puzzles])
        uses = np.array([kinds[tile.name] for puzzle in puzzles for tile in puzzle.tiles], np.int64)
        copies = np.bincount(rows * len(kinds) + uses, minlength=len(puzzles) * len(kinds))
        cells = inside.repeat([length for _, length in runs], axis=0)
        return np.hstack([cells, copies.reshape(len(puzzles), len(kinds))])

    def placements(self, numbers: Ints | Sequence[int]) -> list[Placement]:
        """The placements of these options, newly built."""
        options = np.asarray(numbers, np.int64)
        spots = self.spots.take(options, 0)
        rows = self._cell_array.take(np.where(spots == PADDING, spots[:, :1], spots)).tolist()
        names = map(self.stencils.names.__getitem__, self.kinds.take(options).tolist())
        return unchecked_placements(names, rows)

    def shared_placements(self, options: Ints) -> NDArray[np.object_]:
        """The same in an array of the same shape, with each placement built only once."""
        placements, is_built = self._built
        if len(new := options[~is_built.take(options)]):
            new = np.flatnonzero(np.bincount(new))
            placements[new] = np.fromiter(self.placements(new), object, len(new))
            is_built[new] = True
        return placements.take(options)

    @cached_property
    def _built(self) -> tuple[NDArray[np.object_], NDArray[np.bool_]]:
        return np.empty(len(self.kinds), object), np.zeros(len(self.kinds), bool)

    def options_of(self, placements: Iterable[Placement]) -> list[int]:
        """The options that are among these placements, in order."""
        codes = scrambled(len(self.cells))
        code_of = dict(zip(self.cells, codes.tolist(), strict=True))
        wanted = set(placements)
        sums = [
            sum([code_of.get(cell, 0) for cell in p.cells]) for p in watched(wanted, self._control)
        ]
        alike = np.flatnonzero(np.isin(np.append(codes, 0)[self.spots].sum(axis=1), sums))
        pairs = zip(alike.tolist(), self.placements(alike), strict=True)
        return [option for option, placement in pairs if placement in wanted]


def assemble(
    spots: Rows, kinds: Ints, cells: int, low: Sequence[int], high: Sequence[int], control: Control
) -> ExactCover:
    """A problem whose items are so many cells, and then the kinds with their bounds."""
    rows = np.empty((len(spots), spots.shape[1] + 1), np.int64)
    rows[:, :-1], rows[:, -1] = spots, kinds + cells
    control.check()
    entries = rows.ravel()
    entries = entries.compress(entries != PADDING)
    control.check()
    starts = np.zeros(len(rows) + 1, np.int64)
    starts[1:] = (entries >= cells).nonzero()[0] + 1  # Each option ends with its kind.
    bounds = np.array([[1] * cells + list(low), [1] * cells + list(high)], np.int64)
    return unchecked_problem(range(cells + len(low)), starts, entries, *bounds)
