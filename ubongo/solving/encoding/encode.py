"""From tiles and a region to exact-cover problems, and from option numbers back to placements.

There is an option for each placement. The items are the cells, each to be covered exactly once, and
then the different tiles, whose bounds are their numbers of copies. A tile's number is its *kind*,
and the row of a placement's cell numbers is its *spot*.

A domino D and a monomino O, of kinds 0 and 1, have five placements in a row of three cells:

>>> from ubongo.base.control import Control
>>> from ubongo.solving.encoding.encode import Encoding
>>> puzzle = Puzzle(Shape.box(1, 3), [Tile("D", "##"), Tile("O", "#")])
>>> encoding = Encoding.of_puzzle(puzzle, Control())
>>> encoding.kinds.tolist()
[0, 0, 1, 1, 1]
>>> encoding.spots.tolist()  # -1 is PADDING
[[0, 1], [1, 2], [0, -1], [1, -1], [2, -1]]

In the problem, items 0 to 2 are the cells, item 3 is D and item 4 is O. Options 0 and 4 solve it:

>>> list(encoding.problem_of(puzzle).labelled_options())
[[0, 1, 3], [1, 2, 3], [0, 4], [1, 4], [2, 4]]
>>> encoding.placements([0, 4])
[Placement('D', [(0, 0), (0, 1)]), Placement('O', [(0, 2)])]

This is the only place where the solver learns of a puzzle's rules:

- A banned placement is not an option.
- A clue is forced by dropping its rivals: the options that overlap it, and the other options of a
  tile whose copies are all used as clues.
- An optional cell may be covered by a *gap*. That is one more kind, after the tiles, of one cell.

Checkpoints refer to options by number, so the options and their order must never change.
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
from ubongo.grids.grid import Cell
from ubongo.model.placement import Placement, unchecked_placements
from ubongo.model.puzzle import Puzzle, bans_of, supplies_of
from ubongo.model.shape import Shape, grid_of
from ubongo.model.spot_sets import NO_SPOTS, Spots
from ubongo.model.tile import Tile

from .area import most_gaps
from .cells import NumberedCells
from .problems import assemble
from .stencils import PADDING, Stencils

GAP = ""  # The name of the gaps' kind. No tile can have it.

# Beside a very large tile, the spots of the small ones are mostly padding. That takes memory, but
# is no part of the problem, so with it the spots may be this many times the limit on entries.
_PADDING_ALLOWANCE = 4


class Encoding:
    """All the placements of some tiles in a region.

    Attributes:
        cells: The region's cells. A cell's index here is its number, and its item.
        points: (cells, axes) The cells' coordinates, shifted so that they are small.
        stencils: The tiles, and their orientations.
        names: The name of each kind. If there are gaps, the last one is `GAP`.
        sizes: (kinds,) The number of cells that each kind covers.
        kinds: (options,) The kind that each option lays.
        spots: (options, cells of the largest tile) The numbers of the cells that each option
            covers, and then `PADDING`.
    """

    _puzzle: Puzzle | None = None  # Only `of_puzzle` sets it.

    # Finding the options

    def __init__(self, region: Shape, tiles: Iterable[Tile], control: Control) -> None:
        """Encode a region and different tiles, with no clues, optional cells or bans."""
        self._number_items(region, tiles, control)
        self.kinds, self.spots = self._place(self.stencils, self._reading_order, NO_SPOTS)

    @classmethod
    def of_puzzle(cls, puzzle: Puzzle, control: Control, *, plain: bool = False) -> Encoding:
        """Encode a puzzle with its rules. Its tiles are numbered in the order of their names.

        A `plain` encoding has no gaps, and has every placement that the rules allow.
        """
        self = object.__new__(cls)  # `__init__` would place the tiles with no regard to the rules.
        self._puzzle = puzzle
        tiles = [supply.tile for supply in supplies_of(puzzle).values()]
        self._number_items(puzzle.region, tiles, control)
        bans = bans_of(puzzle)
        try:
            self.kinds, self.spots = self._place(self.stencils, self._reading_order, bans)
        except LimitExceeded:
            if plain or self.sizes.min() == self.sizes.max():
                raise
            self.kinds, self.spots = self._place_largest_first(puzzle)
        if puzzle.optional and not plain:
            self._add_gaps(puzzle)
        if puzzle.clues:
            self._drop_rivals_of_clues(puzzle)
        return self

    def _number_items(self, region: Shape, tiles: Iterable[Tile], control: Control) -> None:
        """Give the cells and the tiles their numbers."""
        self._control = control
        grid = grid_of(region) if region.cells else CUBIC  # An empty region may have any tiles.
        self.stencils = Stencils.of(tiles, grid, control)
        self.names = self.stencils.names
        self.sizes = self.stencils.sizes

        numbered = NumberedCells.of(region, grid)
        self.cells: list[Cell] = numbered.array.tolist()
        self.points = numbered.points
        self._cell_array = numbered.array
        self._keys = numbered.keys
        self._reading_order = numbered.reading_order

    def _place(self, stencils: Stencils, usable: Ints, bans: Spots) -> tuple[Ints, Rows]:
        """Return the kinds and spots of the stencils' placements on some of the cells.

        `usable` has the numbers of those cells, in reading order.
        """
        keys = self._keys.take(usable)
        return stencils.place(keys, usable, self.cells, bans.starts, self._control)

    def _place_one_kind(self, kind: int, usable: Ints, bans: Spots) -> tuple[Ints, Rows]:
        """Do as `_place` does, for one tile. Its spots have no padding."""
        stencils = Stencils([self.stencils.tiles[kind]], self.stencils.grid, self._control)
        zeros, spots = self._place(stencils, usable, bans)  # Alone, the tile is of kind 0.
        return zeros + kind, spots

    def _place_largest_first(self, puzzle: Puzzle) -> tuple[Ints, Rows]:
        """Return the kinds and spots of fewer placements, which still give all the covers.

        A tile that must be used may cover some cells wherever it lies, as the cage of a burr does.
        The smaller tiles are kept off those cells. This changes the options, on which checkpoints
        depend, so it is done only for a puzzle that would otherwise be refused as too large.
        """
        least_copies, _ = self._copies_in(puzzle)
        is_clue_cell = self.among({cell for clue in puzzle.clues for cell in clue.cells})
        width = self.stencils.width
        usable = self._reading_order
        found_kinds = []
        found_spots = []
        n_options = 0
        n_entries = 0
        for kind in (-self.sizes).argsort(kind="stable").tolist():
            kinds, spots = self._place_one_kind(kind, usable, bans_of(puzzle))
            n_options += len(spots)
            n_entries += spots.size + len(spots)  # An option holds its cells and its tile.
            size = max(n_entries, n_options * width // _PADDING_ALLOWANCE)
            limits.at_most(size, limits.ENTRIES, "cells in all placements")

            padding = width - spots.shape[1]
            found_kinds.append(kinds)
            found_spots.append(np.pad(spots, [(0, 0), (0, padding)], constant_values=PADDING))
            if least_copies[kind]:
                times_covered = np.bincount(spots.ravel(), minlength=len(self.cells))
                # The cells of a clue stay usable, so that every clue is among the options.
                is_reserved = (times_covered == len(spots)) & ~is_clue_cell
                usable = usable[~is_reserved[usable]]
        limits.at_most(n_options, limits.OPTIONS, "placements, which are the problem's options")
        return np.concatenate(found_kinds), np.concatenate(found_spots)

    def _add_gaps(self, puzzle: Puzzle) -> None:
        """Add the kind of the gaps, and one option of it for each optional cell."""
        gap_kind = len(self.names)
        gap_spots = np.full((len(puzzle.optional), self.spots.shape[1]), PADDING)
        gap_spots[:, 0] = np.flatnonzero(self.among(puzzle.optional))
        self.kinds = np.append(self.kinds, [gap_kind] * len(gap_spots))
        self.spots = np.concatenate([self.spots, gap_spots])
        self.names = [*self.names, GAP]
        self.sizes = np.append(self.sizes, 1)

    def _drop_rivals_of_clues(self, puzzle: Puzzle) -> None:
        """Drop the options for which the clues leave no room, or no copy of their tile."""
        clues = self.options_of(puzzle.clues)
        is_taken = np.zeros(len(self.cells) + 1, bool)  # By cell, and last for `PADDING`.
        is_taken[self.spots[clues]] = True
        is_taken[PADDING] = False
        overlaps_a_clue = is_taken[self.spots].any(axis=1)

        _, most_copies = self._copies_in(puzzle)
        is_used_up = np.bincount(self.kinds[clues], minlength=len(most_copies)) >= most_copies

        is_kept = ~(overlaps_a_clue | is_used_up[self.kinds])
        is_kept[clues] = True
        self.kinds = self.kinds[is_kept]
        self.spots = self.spots[is_kept]

    # Making problems of the options

    def problem(self, low: Sequence[int], high: Sequence[int]) -> ExactCover:
        """Return the problem of covering every cell, with `low` to `high` copies of each kind."""
        return assemble(self.spots, self.kinds, len(self.cells), low, high, self._control)

    def problem_of(self, puzzle: Puzzle) -> ExactCover:
        """Return the problem to search, for the puzzle that this encodes.

        Where the region's area already enforces a kind's bounds, they are lifted, so that the
        search need not count its copies. Checkpoints know a problem by its fingerprint, so the
        choice of what is lifted must never change.
        """
        low, high = self._copies_in(puzzle)
        area = len(self.cells)
        for kind, size in enumerate(self.sizes.tolist()):
            least = low[kind]
            if len(low) == 1 and least * size <= area:
                least = 0  # The only kind has to fill the region, which takes enough copies.
            if is_idle(least, high[kind], size, area):
                low[kind] = 0
                high[kind] = UNBOUNDED
        return self.problem(low, high)

    def plain_problem(self, puzzle: Puzzle) -> ExactCover:
        """Return the problem to show to people and to proofs, for a `plain` encoding of the puzzle.

        Its labels are the cells and the tiles' names, no bound is lifted, and optional cells are
        secondary items.
        """
        low_copies, high_copies = self._copies_in(puzzle)
        numbered = self.problem(low_copies, high_copies)
        low = numbered.low.copy()
        low[np.flatnonzero(self.among(puzzle.optional))] = 0
        labels = (*self.cells, *self.names)
        arrays = (numbered.starts, numbered.entries, low, numbered.high)
        problem = unchecked_problem(labels, *arrays)
        # An option that lies wholly on optional cells may now hold no exactly-once item.
        if puzzle.optional and free_options(problem).any():
            return unchecked_problem(labels, *arrays, Extensions(has_free_options=True))
        return problem

    def _copies_in(self, puzzle: Puzzle) -> tuple[list[int], list[int]]:
        """Return the least and the greatest number of copies of each kind that a cover may use."""
        supplies = supplies_of(puzzle).values()
        low = [supply.low for supply in supplies]
        high = [supply.high for supply in supplies]
        if self.has_gaps:
            # The tiles' area may leave room for only a few gaps. That bound prunes much.
            gaps = most_gaps(puzzle)
            low.append(0)
            high.append(gaps if gaps < len(puzzle.optional) else UNBOUNDED)
        return low, high

    def bounds_of(self, puzzles: Sequence[Puzzle]) -> Rows:
        """Return how often each puzzle needs each item to be covered, in shape (puzzles, items).

        Each puzzle uses some of this encoding's cells and tiles, and has no spares or rules.
        """
        # The tasks of a board come together and share a region, whose row is worked out once.
        region_rows = []
        run_lengths = []
        for region, run in groupby([puzzle.region.cells for puzzle in puzzles]):
            region_rows.append([cell in region for cell in self.cells])
            run_lengths.append(len(list(run)))
        has_cell = np.array(region_rows).repeat(run_lengths, axis=0)  # (puzzles, cells)

        # Each copy of a tile in a puzzle is a *use*. They are tallied by puzzle and kind.
        n_kinds = len(self.names)
        kind_of = {name: kind for kind, name in enumerate(self.names)}
        use_kinds = [kind_of[tile.name] for puzzle in puzzles for tile in puzzle.tiles]
        use_puzzles = np.arange(len(puzzles)).repeat([len(puzzle.tiles) for puzzle in puzzles])
        flat_indices = use_puzzles * n_kinds + np.array(use_kinds, np.int64)
        copies = np.bincount(flat_indices, minlength=len(puzzles) * n_kinds)
        return np.hstack([has_cell, copies.reshape(len(puzzles), n_kinds)])

    # Between options and placements

    def placements(self, numbers: Ints | Sequence[int]) -> list[Placement]:
        """Build the placements of the options that have these numbers. Gaps are left out."""
        options = np.asarray(numbers, np.int64)
        if self.has_gaps:
            options = options[~self._is_gap(options)]
        spots = self.spots.take(options, axis=0)
        # A placement's cells are a set, so it does no harm to put its first cell for the padding.
        spots = np.where(spots == PADDING, spots[:, :1], spots)
        cell_rows = self._cell_array.take(spots).tolist()
        names = map(self.names.__getitem__, self.kinds.take(options).tolist())
        return unchecked_placements(names, cell_rows)

    def shared_placements(self, options: Ints) -> NDArray[np.object_]:
        """Return an array in the shape of `options`, with each one's placement, or None for a gap.

        Each placement is built only once, and is then shared by all the covers that hold it.
        """
        placements, is_ready = self._placement_cache
        missing = options[~is_ready.take(options)]
        if len(missing):
            missing = np.flatnonzero(np.bincount(missing))  # This drops the repeats.
            placements[missing] = np.fromiter(self.placements(missing), object, len(missing))
            is_ready[missing] = True
        return placements.take(options)

    @cached_property
    def _placement_cache(self) -> tuple[NDArray[np.object_], Flags]:
        """By option: its placement or None, and whether that is final. A gap's None is final."""
        return np.empty(len(self.kinds), object), self._is_gap(slice(None))

    def options_of(self, placements: Iterable[Placement]) -> list[int]:
        """Return the sorted option numbers of the placements, leaving out any that is no option.

        Building every option's placement would be slow. So each cell gets a random-looking code,
        and only the options whose codes add up as a wanted placement's do are built and compared.
        """
        wanted = set(placements)
        codes = scrambled(len(self.cells))
        code_of = dict(zip(self.cells, codes.tolist(), strict=True))
        wanted_sums = [
            sum([code_of.get(cell, 0) for cell in placement.cells]) for placement in wanted
        ]
        option_sums = np.append(codes, 0)[self.spots].sum(axis=1)  # The 0 is for `PADDING`.
        candidates = np.flatnonzero(np.isin(option_sums, wanted_sums))
        candidates = candidates[~self._is_gap(candidates)]
        built = zip(candidates.tolist(), self.placements(candidates), strict=True)
        return [option for option, placement in built if placement in wanted]

    # Questions about the encoding

    @property
    def has_gaps(self) -> bool:
        """Whether the last kind is that of the gaps."""
        return len(self.names) > len(self.stencils.tiles)

    def _is_gap(self, options: Ints | slice) -> Flags:
        """Return whether each of these options leaves a cell empty, and so lays no tile."""
        return self.kinds[options] >= len(self.stencils.tiles)

    def among(self, cells: Container[Cell]) -> Flags:
        """Return, for each cell of the region by number, whether it is one of `cells`."""
        return np.fromiter(map(cells.__contains__, self.cells), bool, len(self.cells))

    def invariants(self) -> Iterator[tuple[Ints, Rows]]:
        """Yield the puzzle's rules as sets of placements, each given by its kinds and spots.

        A symmetry keeps the rules just when it maps each set onto itself. The sets are the clues,
        the optional cells, and the placements that are left to each tile that has bans.
        """
        puzzle = self._puzzle
        if puzzle is None:
            return
        if puzzle.clues:
            clues = self.options_of(puzzle.clues)
            yield self.kinds[clues], self.spots[clues]
        if puzzle.optional:
            cells = np.flatnonzero(self.among(puzzle.optional))
            yield np.zeros_like(cells), cells[:, None]  # These are one-cell spots, all of a kind.
        bans = bans_of(puzzle)
        for name in sorted({name for name, _form in bans.starts}):
            yield self._place_one_kind(self.names.index(name), self._reading_order, bans)
