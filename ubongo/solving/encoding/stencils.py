"""Finds every way to lay some tiles in a region. It works on whole arrays, not on each placement.

A *stencil* is one orientation of one tile, given as the *steps* from its first cell to each of its
cells. Cells and steps are keys (see `grids/keys.py`), so taking a step is an addition. The cell on
which a stencil's first cell is laid is its *start*.

Take a domino D and a monomino O. They have three stencils, which share three different steps:

    stencil   kind    step numbers         step number   step
    0         0 (D)   0, 1                 0             stay
    1         0 (D)   0, 2                 1             right
    2         1 (O)   0, 3                 2             down
                                           3             no step: it fills up a small tile's row

To lay them in a row of three cells, each step is taken once from each start. That gives the table
`reached`, of cell numbers:

               start 0   start 1   start 2
    stay       0         1         2
    right      1         2         outside
    down       outside   outside   outside
    no step    PADDING   PADDING   PADDING

A stencil fits at a start if none of its steps leads outside. So stencil 0 fits on the cells 0, 1
and 1, 2; stencil 1 fits nowhere; and stencil 2 fits at every start.

The placements become the options in the order in which they are found. Checkpoints refer to options
by number, so that order must never change. The starts are taken in reading order, a batch at a
time, and the placements of a batch are ordered by stencil and then by start.
"""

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

# About this many array elements are worked on between two looks at the clock. The number sets the
# size of a batch of starts, and with it the order of the options, so it must never change.
CHUNK = 2**18

# These two stand in place of a cell's number. `PADDING` fills up the row of a small tile. As an
# index it picks an array's last element, so a table by cell gets one more entry at its end for it.
PADDING = -1
_OUTSIDE = -2

# A tile with more cells than this is first tried by only this many, its *probes*, and is tried
# whole only where they all fit. Fewer probes cost less, but let more misfits through.
_PROBES = 16

# Repeated steps are dropped by comparing each with the one before it. This value is put in front,
# so that the least step has one before it too. No step is negative.
_BEFORE_ALL_STEPS = np.array([-1])


class Stencils:
    """Every orientation of some tiles. The same object serves any region on its grid.

    Attributes:
        tiles, names: Each tile and its name. A tile's index in these is its *kind*.
        sizes: (kinds,) The number of cells of each tile.
        width: The number of cells of the largest tile.
        kinds: (stencils,) The tile that each stencil belongs to.
        steps: (steps,) The different steps of all the stencils, sorted.
        step_numbers: (width, stencils) Each stencil's column has the index in `steps` for each of
            its cells. It is filled up with `len(steps)`, which means no step.
    """

    _latest: Stencils | None = None

    def __init__(self, tiles: Iterable[Tile], grid: Grid, control: Control) -> None:
        self.tiles = tuple(tiles)
        self.grid = grid
        self.names = [tile.name for tile in self.tiles]
        sizes = [len(tile.shape.cells) for tile in self.tiles]
        self.sizes = np.array(sizes, np.int64)
        self.width = max(sizes, default=1)

        steps_by_tile = [_BEFORE_ALL_STEPS]
        stencil_counts = []
        for tile in self.tiles:
            control.check()
            steps = steps_on(tile, grid)  # (orientations, the tile's cells)
            steps_by_tile.append(steps.ravel())
            stencil_counts.append(len(steps))
            table_size = sum(stencil_counts) * self.width
            limits.at_most(table_size, limits.ORIENTED_CELLS, "cells in all orientations of tiles")
        self.kinds = np.arange(len(stencil_counts)).repeat(stencil_counts)

        all_steps = np.concatenate(steps_by_tile)
        ordered = np.sort(all_steps)
        differs_from_previous = ordered[1:] != ordered[:-1]
        self.steps = ordered[1:][differs_from_previous]

        table = np.full((len(self.kinds), self.width), len(self.steps))  # (stencils, width)
        is_cell = np.arange(self.width) < self.sizes.take(self.kinds)[:, None]
        table[is_cell] = self.steps.searchsorted(all_steps[1:])
        self.step_numbers = table.T

        # The probes are given just as the stencils are. For small tiles they are the stencils.
        self._probe_steps = self.steps
        self._probes = self.step_numbers
        if self.width > _PROBES:
            self._probe_steps, self._probes = self._choose_probes()

    @classmethod
    def of(cls, tiles: Iterable[Tile], grid: Grid, control: Control) -> Stencils:
        """Return the tiles' stencils. The latest are kept, as the next call often needs them."""
        tiles = tuple(tiles)
        latest = cls._latest
        if (
            latest is None
            or latest.grid is not grid
            or list(map(id, latest.tiles)) != list(map(id, tiles))
        ):
            latest = cls(tiles, grid, control)
            cls._latest = latest
        return latest

    def place(
        self, keys: Ints, numbers: Ints, cells: Sequence[Cell], banned: Starts, control: Control
    ) -> tuple[Ints, Rows]:
        """Find every placement that lies on some cells of a region, and is not banned.

        `keys` has the sorted keys of those cells, and `numbers` has their indices in `cells`.

        Return the placements' kinds, of shape (placements,), and their spots, of shape (placements,
        width). A row of the spots has the numbers of a placement's cells, and then `PADDING`.
        """
        probes = self._probes
        trials = len(keys) * probes.size
        limits.at_most(trials, limits.TRIALS, "trials of tile cells on region cells")
        allowed = None
        if len(keys) and (banned or self.grid.classes > 1):
            allowed = self._allowed_starts([cells[number] for number in numbers.tolist()], banned)

        batch_size = max(1, CHUNK // max(1, self.step_numbers.size))
        # Probes are less work than whole tiles, so they are tried on several batches at once.
        stride = batch_size * (self.width // len(probes))
        found_kinds: list[Ints] = []
        found_spots: list[Rows] = []
        total = 0
        for first in range(0, len(keys), stride):
            control.check()
            start_keys = keys[first : first + stride]
            indices, is_inside = look_up(keys, self._probe_steps[:, None] + start_keys)
            reached = np.empty((len(indices) + 1, len(start_keys)), np.int64)  # (steps + 1, starts)
            reached[:-1] = np.where(is_inside, numbers.take(indices, mode="clip"), _OUTSIDE)
            reached[-1] = PADDING

            fits = (reached != _OUTSIDE).take(probes, axis=0).all(axis=0)  # (stencils, starts)
            if allowed is not None:
                fits &= allowed[:, first : first + stride]
            fitting: Ints = fits.ravel().nonzero()[0]
            stencils, starts = np.divmod(fitting, len(start_keys))

            if len(probes) == self.width:
                # This is `reached[probes[:, stencils], starts].T`, but faster by flat indices.
                flat_indices = (probes * len(start_keys)).take(stencils, axis=1) + starts
                spots = reached.take(flat_indices).T
            else:
                by_batch = (starts // batch_size).argsort(kind="stable")
                stencils, spots = self._try_whole(
                    stencils[by_batch], start_keys[starts[by_batch]], keys, numbers
                )

            total += len(stencils)
            limits.at_most(total, limits.OPTIONS, "placements, which are the problem's options")
            limits.at_most(total * (self.width + 1), limits.ENTRIES, "cells in all placements")
            found_kinds.append(self.kinds.take(stencils))
            found_spots.append(spots)

        if len(found_kinds) == 1:
            return found_kinds[0], found_spots[0]
        # Each batch's spots are stored by column. A large problem is assembled faster from rows.
        all_kinds = np.empty(total, np.int64)
        all_spots = np.empty((total, self.width), np.int64)
        if found_kinds:
            np.concatenate(found_kinds, out=all_kinds)
            np.concatenate(found_spots, out=all_spots)
        return all_kinds, all_spots

    def _choose_probes(self) -> tuple[Ints, Rows]:
        """Pick `_PROBES` cells of each stencil, evenly spread from its first cell to its last.

        Return the steps that they need, and their numbers among those, of shape (probes, stencils).
        """
        last_cells = self.sizes.take(self.kinds) - 1
        chosen_cells = np.arange(_PROBES)[:, None] * last_cells // (_PROBES - 1)
        chosen_steps = np.take_along_axis(self.step_numbers, chosen_cells, axis=0)
        used_steps, probes = np.unique(chosen_steps, return_inverse=True)
        return self.steps.take(used_steps), probes.reshape(chosen_cells.shape)

    def _try_whole(
        self, stencils: Ints, start_keys: Ints, keys: Ints, numbers: Ints
    ) -> tuple[Ints, Rows]:
        """Try all the cells of `stencils[k]` from `start_keys[k]`, for each k.

        Return the stencils that fit, and their spots. `keys` and `numbers` are as for `place`.
        """
        step_numbers = self.step_numbers.T.take(stencils, axis=0)  # (candidates, width)
        is_cell = step_numbers < len(self.steps)
        cell_keys = (self.steps.take(step_numbers, mode="clip") + start_keys[:, None])[is_cell]
        indices, is_inside = look_up(keys, cell_keys)
        spots = np.full(step_numbers.shape, PADDING, np.int64)
        spots[is_cell] = np.where(is_inside, numbers.take(indices, mode="clip"), _OUTSIDE)
        fits = (spots != _OUTSIDE).all(axis=1)
        return stencils[fits], spots[fits]

    def _allowed_starts(self, starts: Sequence[Cell], banned: Starts) -> Flags:
        """Return whether each stencil may start on each given cell, in shape (stencils, starts).

        It may not if that placement is banned, or if the cell is of another class than the
        stencil's first: a triangle that points up cannot lie on one that points down.
        """
        grid = self.grid
        named_forms = [(tile.name, form) for tile in self.tiles for form in forms_on(tile, grid)]
        stencil_classes = np.array([grid.class_of(form[0]) for _, form in named_forms], np.int64)
        start_classes = np.array(list(map(grid.class_of, starts)))
        allowed: Flags = stencil_classes[:, None] == start_classes
        if banned:
            column_of = {cell: column for column, cell in enumerate(starts)}
            for stencil, named_form in enumerate(named_forms):
                banned_starts = banned.get(named_form, ())
                columns = [column_of[cell] for cell in banned_starts if cell in column_of]
                allowed[stencil, columns] = False
        return allowed
