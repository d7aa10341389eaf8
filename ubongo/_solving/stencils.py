"""Every way to lay some tiles in a region, found on whole arrays, never a placement at a time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from ubongo._base import limits
from ubongo._base.arrays import Ints, Rows
from ubongo._base.control import Control
from ubongo._grids.grid import Cell, Grid
from ubongo._grids.keys import look_up
from ubongo._model.tile import Tile, forms_on, steps_on

CHUNK = 2**18  # array elements between two looks at the clock
PADDING = -1

_BEFORE_ALL = np.array([-1])  # No step is negative.


class Stencils:
    """Every orientation of some tiles, as steps from its first cell. It serves any region.

    Stencil s belongs to tile `kinds[s]`. Its cells are the steps numbered `which[:, s]`, among the
    different `steps`, which are keys. A smaller tile is padded with a last number, for no step.
    """

    _latest: Stencils | None = None

    def __init__(self, tiles: Iterable[Tile], grid: Grid, control: Control) -> None:
        self.tiles, self.grid = tuple(tiles), grid
        self.names = [tile.name for tile in self.tiles]
        sizes = [len(tile.shape.cells) for tile in self.tiles]
        self.sizes, self.width = np.array(sizes, np.int64), max(sizes, default=1)
        each, counts = [_BEFORE_ALL], []
        for tile in self.tiles:
            control.check()
            steps = steps_on(tile, grid)
            each.append(steps.ravel())
            counts.append(len(steps))
            limits.at_most(
                sum(counts) * self.width,
                limits.ORIENTED_CELLS,
                "cells in all orientations of tiles",
            )
        self.kinds = np.arange(len(counts)).repeat(counts)
        keys = np.concatenate(each)
        ordered = np.sort(keys)
        self.steps = ordered[1:][ordered[1:] != ordered[:-1]]
        which = np.full((len(self.kinds), self.width), len(self.steps))
        which[np.arange(self.width) < self.sizes.take(self.kinds)[:, None]] = (
            self.steps.searchsorted(keys[1:])
        )
        self.which = which.T

    @cached_property
    def _classes(self) -> Ints:
        """For each stencil, the kind of cell that its first must lie on."""
        forms = (form for tile in self.tiles for form in forms_on(tile, self.grid))
        return np.array([self.grid.class_of(form[0]) for form in forms], np.int64)

    @classmethod
    def of(cls, tiles: Iterable[Tile], grid: Grid, control: Control) -> Stencils:
        """The stencils of these tiles. The latest are kept, as one call often follows another."""
        tiles, latest = tuple(tiles), cls._latest
        if not latest or latest.grid is not grid or [*map(id, latest.tiles)] != [*map(id, tiles)]:
            latest = cls._latest = cls(tiles, grid, control)
        return latest

    def place(
        self, keys: Ints, numbers: Ints, cells: Sequence[Cell], control: Control
    ) -> tuple[Ints, Rows]:
        """Try each stencil's first cell on each cell of a region, given by its sorted keys.

        Return each placement's tile, and a row with its `numbers` among `cells` and then `PADDING`.
        """
        limits.at_most(
            len(keys) * self.which.size, limits.TRIALS, "trials of tile cells on region cells"
        )
        kinds, spots, options = [], [], 0
        batch = max(1, CHUNK // max(1, self.which.size))
        for first in range(0, len(keys), batch):
            control.check()
            places, inside = look_up(keys, self.steps[:, None] + keys[first : first + batch])
            # By step and start: the number of the cell that is reached, or one that is no cell's.
            reached = np.full((len(places) + 1, places.shape[1]), PADDING)
            reached[:-1] = np.where(inside, numbers.take(places, mode="clip"), PADDING - 1)
            fits = (reached >= PADDING).take(self.which, 0).all(axis=0)
            if self.grid.classes > 1:
                starts = (cells[number] for number in numbers[first : first + batch].tolist())
                fits &= self._classes[:, None] == list(map(self.grid.class_of, starts))
            stencil, start = np.nonzero(fits)
            options += len(stencil)
            limits.at_most(options, limits.OPTIONS, "placements, which are the problem's options")
            limits.at_most(options * (self.width + 1), limits.ENTRIES, "cells in all placements")
            kinds.append(self.kinds.take(stencil))
            spots.append(reached.take((self.which * reached.shape[1]).take(stencil, 1) + start).T)
        if len(kinds) == 1:
            return kinds[0], spots[0]
        none = np.empty((0, self.width), np.int64)
        return np.concatenate([none[:, 0], *kinds]), np.concatenate([none, *spots])
