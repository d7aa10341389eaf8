"""From tiles and a region to exact-cover problems, and from option numbers back to placements.

There is an option for each placement, an exactly-once item for each cell, and then an item for each
tile, whose bounds are its copies. Here alone the solver learns a puzzle's rules:

- A banned placement is no option, nor is any that a clue leaves no room or no copy for.
- An optional cell may be covered by a gap. That is one more kind, after the tiles, of one cell.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ubongo.base import limits
from ubongo.base.arrays import Flags, Ints, Rows, scrambled
from ubongo.base.control import Control
from ubongo.base.errors import LimitExceeded
from ubongo.exact.problem.derived import is_idle
from ubongo.exact.problem.exact_cover import ExactCover, Extensions, free_options, unchecked_problem
from ubongo.exact.problem.reading import UNBOUNDED
from ubongo.grids.cubic import CUBIC
from ubongo.grids.grid import Cell, Grid
from ubongo.grids.keys import keys_of, points_of
from ubongo.model.placement import Placement, unchecked_placements
from ubongo.model.puzzle import Puzzle, bans_of, supplies_of
from ubongo.model.shape import Shape, grid_of
from ubongo.model.spot_sets import NO_SPOTS, Spots
from ubongo.model.tile import Tile

from .area import most_gaps
from .stencils import PADDING, Stencils

GAP = ""  # The name of that kind, which no tile can have.

_MOST_PADDING = 4  # times the limit on entries


class _Cells:
    """A region's cells, along its short side: a fair order for a backend that takes it as it is."""

    _latest: _Cells | None = None

    def __init__(self, region: Shape, grid: Grid) -> None:
        self._region, cells = region, list(region.cells)
        points = points_of(cells, grid)
        lengths = [max(column) - min(column) if column else 0 for column in points.T.tolist()]
        longest_first = sorted(range(len(lengths)), key=lambda axis: -lengths[axis])
        order = keys_of(points.take(longest_first, 1)).argsort()
        self.array = np.fromiter(cells, object, len(cells)).take(order)
        self.points = points.take(order, 0)
        self.keys = keys_of(self.points)
        self.numbers = self.keys.argsort()  # In reading order.

    @classmethod
    def of(cls, region: Shape, grid: Grid) -> _Cells:
        """The latest are kept, as a board has many tasks."""
        if not (latest := cls._latest) or latest._region is not region:
            latest = cls._latest = cls(region, grid)
        return latest


class Encoding:
    """All the placements of some tiles in a region.

    Option k is tile `kinds[k]` on the cells `spots[k]`, a row that is filled up with `PADDING`.
    """

    _puzzle: Puzzle | None = None

    def __init__(self, region: Shape, tiles: Iterable[Tile], control: Control) -> None:
        self._number(region, tiles, control)
        self.kinds, self.spots = self._place(self.stencils, self._numbers, NO_SPOTS)

    @classmethod
    def of_puzzle(cls, puzzle: Puzzle, control: Control, *, plain: bool = False) -> Encoding:
        """The encoding of a puzzle, with its tiles in the order of their names.

        A `plain` one has no gaps, and every placement that the rules allow.
        """
        self = object.__new__(cls)
        self._number(puzzle.region, [s.tile for s in supplies_of(puzzle).values()], control)
        try:
            self.kinds, self.spots = self._place(self.stencils, self._numbers, bans_of(puzzle))
        except LimitExceeded:
            if plain or self.stencils.width == self.sizes.min():
                raise
            self._place_largest_first(puzzle)
        self._puzzle = puzzle
        if puzzle.optional and not plain:
            self._add_gaps(puzzle)
        if puzzle.clues:
            self._lay_clues(puzzle)
        return self

    def _number(self, region: Shape, tiles: Iterable[Tile], control: Control) -> None:
        grid = grid_of(region) if region.cells else CUBIC  # An empty region may have any tiles.
        self.stencils = stencils = Stencils.of(tiles, grid, control)
        self.names, self.sizes, self._control = stencils.names, stencils.sizes, control
        cells = _Cells.of(region, grid)
        self._cell_array, self.points = cells.array, cells.points
        self._keys, self._numbers = cells.keys, cells.numbers
        self.cells: list[Cell] = cells.array.tolist()

    def _place(self, stencils: Stencils, numbers: Ints, banned: Spots) -> tuple[Ints, Rows]:
        keys = self._keys.take(numbers)
        return stencils.place(keys, numbers, self.cells, banned.starts, self._control)

    def _places_of(self, kind: int, numbers: Ints, puzzle: Puzzle) -> tuple[Ints, Rows]:
        alone = Stencils([self.stencils.tiles[kind]], self.stencils.grid, self._control)
        kinds, spots = self._place(alone, numbers, bans_of(puzzle))
        return kinds + kind, spots

    def _place_largest_first(self, puzzle: Puzzle) -> None:
        """Keep the others off the cells that a needed tile covers wherever it lies, as a cage does.

        Checkpoints depend on the options, so this is only for a puzzle that has too many without
        it.
        """
        low, _ = self.copies_in(puzzle)
        is_free = ~self.among({cell for clue in puzzle.clues for cell in clue.cells})
        numbers, width, kinds, spots, entries = self._numbers, self.stencils.width, [], [], 0
        for kind in (-self.sizes).argsort(kind="stable").tolist():
            same, rows = self._places_of(kind, numbers, puzzle)
            kinds.append(same)
            entries += rows.size + len(rows)
            size = max(entries, sum(map(len, kinds)) * width // _MOST_PADDING)
            limits.at_most(size, limits.ENTRIES, "cells in all placements")
            spots.append(
                np.pad(rows, [(0, 0), (0, width - rows.shape[1])], constant_values=PADDING)
            )
            if low[kind]:
                is_its = np.bincount(rows.ravel(), minlength=len(self.cells)) == len(rows)
                numbers = numbers[~(is_its & is_free)[numbers]]
        self.kinds, self.spots = np.concatenate(kinds), np.concatenate(spots)
        limits.at_most(
            len(self.kinds), limits.OPTIONS, "placements, which are the problem's options"
        )

    def invariants(self) -> Iterator[tuple[Ints, Rows]]:
        """Sets of kinds and spots, each of which a symmetry of the puzzle maps onto itself."""
        if not (puzzle := self._puzzle):
            return
        if puzzle.clues:
            clues = self.options_of(puzzle.clues)
            yield self.kinds[clues], self.spots[clues]
        if puzzle.optional:
            cells = np.flatnonzero(self.among(puzzle.optional))
            yield np.zeros_like(cells), cells[:, None]
        for name in sorted({name for name, _ in bans_of(puzzle).starts}):
            yield self._places_of(self.names.index(name), self._numbers, puzzle)

    def _add_gaps(self, puzzle: Puzzle) -> None:
        gaps = np.full((len(puzzle.optional), self.spots.shape[1]), PADDING)
        gaps[:, 0] = np.flatnonzero(self.among(puzzle.optional))
        self.kinds = np.append(self.kinds, [len(self.names)] * len(gaps))
        self.spots = np.concatenate([self.spots, gaps])
        self.names, self.sizes = [*self.names, GAP], np.append(self.sizes, 1)

    def _lay_clues(self, puzzle: Puzzle) -> None:
        clues = self.options_of(puzzle.clues)
        is_taken = np.zeros(len(self.cells) + 1, bool)
        is_taken[self.spots[clues]], is_taken[PADDING] = True, False
        _, high = self.copies_in(puzzle)
        is_spent = np.bincount(self.kinds[clues], minlength=len(high)) >= high
        kept = ~(is_taken[self.spots].any(axis=1) | is_spent[self.kinds])
        kept[clues] = True
        self.kinds, self.spots = self.kinds[kept], self.spots[kept]

    def among(self, cells: Container[Cell]) -> Flags:
        """For each cell, whether it is one of these."""
        return np.fromiter(map(cells.__contains__, self.cells), bool, len(self.cells))

    def copies_in(self, puzzle: Puzzle) -> tuple[list[int], list[int]]:
        """The least and the most of each kind. The area limits the gaps, and that prunes much."""
        supplies = supplies_of(puzzle).values()
        low, high = [supply.low for supply in supplies], [supply.high for supply in supplies]
        if not self.has_gaps:
            return low, high
        gaps = most_gaps(puzzle)
        return [*low, 0], [*high, gaps if gaps < len(puzzle.optional) else UNBOUNDED]

    def plain_problem(self, puzzle: Puzzle) -> ExactCover:
        """For a plain encoding: every bound is kept, and optional cells are secondary."""
        problem = self.problem(*self.copies_in(puzzle))
        low = problem.low.copy()
        low[: len(self.cells)] -= self.among(puzzle.optional)
        labels = (*self.cells, *self.names)
        problem = unchecked_problem(labels, problem.starts, problem.entries, low, problem.high)
        if not (puzzle.optional and free_options(problem).any()):
            return problem
        arrays = problem.starts, problem.entries, low, problem.high
        return unchecked_problem(labels, *arrays, Extensions(has_free_options=True))

    def problem(self, low: Sequence[int], high: Sequence[int]) -> ExactCover:
        """The problem of covering every cell, with these bounds for each tile."""
        return assemble(self.spots, self.kinds, len(self.cells), low, high, self._control)

    def problem_of(self, puzzle: Puzzle) -> ExactCover:
        """The problem of the puzzle that this encodes. A bound that the area enforces is lifted.

        Checkpoints know a problem by its fingerprint, so what is lifted here may never change.
        """
        (low, high), area = self.copies_in(puzzle), len(self.cells)
        for kind, size in enumerate(self.sizes.tolist()):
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
        kinds = {name: kind for kind, name in enumerate(self.names)}
        rows = np.arange(len(puzzles)).repeat([len(puzzle.tiles) for puzzle in puzzles])
        uses = np.array([kinds[tile.name] for puzzle in puzzles for tile in puzzle.tiles], np.int64)
        copies = np.bincount(rows * len(kinds) + uses, minlength=len(puzzles) * len(kinds))
        cells = inside.repeat([length for _, length in runs], axis=0)
        return np.hstack([cells, copies.reshape(len(puzzles), len(kinds))])

    def placements(self, numbers: Ints | Sequence[int]) -> list[Placement]:
        """The placements of these options, newly built. A gap has none."""
        options = np.asarray(numbers, np.int64)
        if self.has_gaps:
            options = options[~self._is_gap(options)]
        spots = self.spots.take(options, 0)
        rows = self._cell_array.take(np.where(spots == PADDING, spots[:, :1], spots)).tolist()
        names = map(self.names.__getitem__, self.kinds.take(options).tolist())
        return unchecked_placements(names, rows)

    def shared_placements(self, options: Ints) -> NDArray[np.object_]:
        """The same in an array of the same shape, with each built only once, and None for a gap."""
        placements, is_built = self._built
        if len(new := options[~is_built.take(options)]):
            new = np.flatnonzero(np.bincount(new))
            placements[new] = np.fromiter(self.placements(new), object, len(new))
            is_built[new] = True
        return placements.take(options)

    @cached_property
    def _built(self) -> tuple[NDArray[np.object_], NDArray[np.bool_]]:
        return np.empty(len(self.kinds), object), self._is_gap(slice(None))

    @property
    def has_gaps(self) -> bool:
        return len(self.names) > len(self.stencils.tiles)

    def _is_gap(self, options: Ints | slice) -> Flags:
        return self.kinds[options] >= len(self.stencils.tiles)

    def options_of(self, placements: Iterable[Placement]) -> list[int]:
        """The options that are among these placements, in order."""
        codes = scrambled(len(self.cells))
        code_of = dict(zip(self.cells, codes.tolist(), strict=True))
        wanted = set(placements)
        sums = [sum([code_of.get(cell, 0) for cell in p.cells]) for p in wanted]
        alike = np.flatnonzero(np.isin(np.append(codes, 0)[self.spots].sum(axis=1), sums))
        alike = alike[~self._is_gap(alike)]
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
    bounds = np.empty((2, cells + len(low)), np.int64)
    bounds[:, :cells], bounds[:, cells:] = 1, (low, high)
    return unchecked_problem(range(cells + len(low)), starts, entries, bounds[0], bounds[1])


def with_item(problem: ExactCover, options: Ints, low: int, high: int) -> ExactCover:
    """An encoded problem with one more item, held by these options, in order."""
    added = np.zeros(problem.n_options + 1, np.int64)
    added[options + 1] = 1
    starts = problem.starts + added.cumsum()
    is_old = np.ones(starts[-1], bool)
    is_old[starts[options + 1] - 1] = False
    entries = np.full(starts[-1], problem.n_items)
    entries[is_old] = problem.entries
    bounds = np.concatenate([problem.low, [low]]), np.concatenate([problem.high, [high]])
    return unchecked_problem(range(problem.n_items + 1), starts, entries, *bounds)
