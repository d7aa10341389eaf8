"""Every way to lay some tiles in a region, found on whole arrays, never a placement at a time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from ubongo.base import limits
from ubongo.base.arrays import Flags, Ints, Rows
from ubongo.base.control import Control
from ubongo.grids.grid import Cell, Grid
from ubongo.grids.keys import look_up
from ubongo.model.spot_sets import Starts
from ubongo.model.tile import Tile, forms_on, steps_on

CHUNK = 2**18  # array elements between two looks at the clock
PADDING = -1

_PROBES = 16  # A larger tile is tried by so many of its cells first.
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
        self._probes = self._few_cells() if self.width > _PROBES else (self.steps, self.which)

    @classmethod
    def of(cls, tiles: Iterable[Tile], grid: Grid, control: Control) -> Stencils:
        """The stencils of these tiles. The latest are kept, as one call often follows another."""
        tiles, latest = tuple(tiles), cls._latest
        if not latest or latest.grid is not grid or [*map(id, latest.tiles)] != [*map(id, tiles)]:
            latest = cls._latest = cls(tiles, grid, control)
        return latest

    def place(
        self, keys: Ints, numbers: Ints, cells: Sequence[Cell], banned: Starts, control: Control
    ) -> tuple[Ints, Rows]:
        """Try each stencil's first cell on each cell of a region, given by its sorted keys.

        Return each placement's tile, and a row with its `numbers` among `cells` and then `PADDING`.
        """
        steps, probes = self._probes
        limits.at_most(
            len(keys) * probes.size, limits.TRIALS, "trials of tile cells on region cells"
        )
        in_order = [cells[k] for k in numbers.tolist()] if banned or self.grid.classes > 1 else []
        allowed = self._allowed(in_order, banned)
        kinds, spots, options = [], [], 0
        batch = max(1, CHUNK // max(1, self.which.size))  # It decides the order of the options.
        many = batch * (self.width // len(probes))
        for first in range(0, len(keys), many):
            control.check()
            places, inside = look_up(keys, steps[:, None] + keys[first : first + many])
            # By step and start: the number of the cell that is reached, or one that is no cell's.
            reached = np.empty((len(places) + 1, places.shape[1]), np.int64)
            reached[:-1] = np.where(inside, numbers.take(places, mode="clip"), PADDING - 1)
            reached[-1] = PADDING
            fits = (reached >= PADDING).take(probes, 0).all(axis=0)
            if allowed is not None:
                fits &= allowed[:, first : first + many]
            stencil, start = np.divmod(fits.ravel().nonzero()[0], fits.shape[1])
            if len(probes) == self.width:
                rows = reached.take((probes * reached.shape[1]).take(stencil, 1) + start).T
            else:
                order = (start // batch).argsort(kind="stable")
                stencil, rows = self._whole(stencil[order], keys[first + start[order]], keys)
                rows = np.append(numbers, PADDING).take(rows)
            options += len(stencil)
            limits.at_most(options, limits.OPTIONS, "placements, which are the problem's options")
            limits.at_most(options * (self.width + 1), limits.ENTRIES, "cells in all placements")
            kinds.append(self.kinds.take(stencil))
            spots.append(rows)
        if len(kinds) == 1:
            return kinds[0], spots[0]
        none = np.empty((0, self.width), np.int64)
        return np.concatenate([none[:, 0], *kinds]), np.concatenate([none, *spots])

    def _few_cells(self) -> tuple[Ints, Rows]:
        """Like `steps` and `which`, for only a few cells of each large tile, spread over it."""
        places = np.arange(_PROBES)[:, None] * (self.sizes.take(self.kinds) - 1) // (_PROBES - 1)
        used, probes = np.unique(np.take_along_axis(self.which, places, 0), return_inverse=True)
        return self.steps.take(used), probes.reshape(places.shape)

    def _whole(self, stencils: Ints, starts: Ints, keys: Ints) -> tuple[Ints, Rows]:
        """Of these stencils on these keys, those that fit; and their cells' places among `keys`."""
        which = self.which.T.take(stencils, 0)
        is_cell, rows = which < len(self.steps), np.full(which.shape, PADDING)
        wanted = (self.steps.take(which, mode="clip") + starts[:, None])[is_cell]
        places, inside = look_up(keys, wanted)
        rows[is_cell] = np.where(inside, places, PADDING - 1)
        fits = (rows >= PADDING).all(axis=1)
        return stencils[fits], rows[fits]

    def _allowed(self, cells: Sequence[Cell], banned: Starts) -> Flags | None:
        """By stencil and start: whether that is the right kind of cell, and no ban stands."""
        if not cells:
            return None
        ways = [(tile.name, form) for tile in self.tiles for form in forms_on(tile, self.grid)]
        classes = np.array([self.grid.class_of(form[0]) for _, form in ways], np.int64)
        allowed: Flags = classes[:, None] == np.array(list(map(self.grid.class_of, cells)))
        numbers = {cell: number for number, cell in enumerate(cells)} if banned else {}
        for stencil, way in enumerate(ways if banned else ()):
            allowed[stencil, [numbers[cell] for cell in banned.get(way, ()) if cell in numbers]] = (
                False
            )
        return allowed
