"""Searches for a region that many selections of tiles cover in exactly one way, and grades them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeAlias

from ubongo.base.control import Control
from ubongo.base.errors import LimitExceeded
from ubongo.exact.backends.registry import DEFAULT
from ubongo.model.puzzle import unchecked_puzzles
from ubongo.model.shape import Shape, grid_of, unchecked_shape
from ubongo.model.tile import Tile, TileSet, grid_of_tiles
from ubongo.solving.encoding.encode import Encoding
from ubongo.solving.grading import Grader
from ubongo.solving.survey import Surveyor

from . import footprints

# A selection is the sorted names of a task's tiles.
Selection: TypeAlias = tuple[str, ...]

# A region with more covers than this, over all selections, is too loose to have tasks with one.
_MOST_COVERS = 500_000

# A survey counts a region's covers by every selection, so it grows fast with the number of tiles.
# It takes only as many pieces as make this many selections, in tasks of up to `_SMALL_TASK` tiles.
# Each further tile makes a selection dearer, and divides that number by `_COST_OF_A_TILE`.
_MOST_SELECTIONS = 60_000
_SMALL_TASK = 6
_COST_OF_A_TILE = 4
_MOST_PIECES = 100

# By default a region fits in 6x6, like those of the built-in deck. That square grows if need be, to
# hold the longest tile and this many times the region's area.
_USUAL_EXTENT = 6
_ROOM_FOR_A_CELL = 1.2


@dataclass(frozen=True)
class Recipe:
    """What a side's regions are to be like.

    A task has `task_size` of the `tiles`. A region fits in `extent` cells each way, or in a default
    that suits the tiles. With `layers` it is a solid that high, and otherwise it is flat. For
    tiles of balls it is a heap, which narrows towards the top and may not reach that height.
    """

    tiles: TileSet
    task_size: int
    extent: int | None = None
    layers: int | None = None

    def find_region(
        self, wanted: int, tries: int, random: Random, control: Control
    ) -> tuple[Shape, list[Selection]]:
        """A region, and the selections that cover it in exactly one way.

        It is the first region that has at least `wanted` such selections, or else the one with the
        most. If no try finds any, the region is empty. The first third of the tries are fresh
        regions. After that a try moves one cell of the best region so far, if there is one.
        """
        all_pieces = self.tiles.pieces
        pieces = random.sample(all_pieces, min(len(all_pieces), self._most_surveyed_pieces()))
        surveyor = Surveyor(pieces, self.task_size, DEFAULT, control)
        best_footprint = None
        best_region = Shape([])
        best_selections: list[Selection] = []
        for attempt in range(tries):
            control.check()
            footprint: Shape | None
            if best_footprint is not None and attempt >= tries // 3:
                footprint = footprints.nudged(best_footprint, random)
            else:
                footprint = self._fresh_footprint(random.sample(pieces, self.task_size), random)
            if not footprint or not self._is_acceptable(footprint):
                continue
            region = self._region_on(footprint)
            selections = _selections_with_one_cover(region, surveyor, control)
            if selections and len(selections) >= len(best_selections):
                best_footprint = footprint
                best_region = region
                best_selections = selections
            if len(best_selections) >= wanted:
                break
        return best_region, best_selections

    def grade(
        self, region: Shape, selections: Sequence[Selection], control: Control
    ) -> dict[Selection, float]:
        """The difficulty of each selection on the region."""
        names = sorted({name for selection in selections for name in selection})
        tiles = {name: self.tiles[name] for name in names}
        grader = Grader(Encoding(region, tiles.values(), control), control)
        puzzles = unchecked_puzzles(tiles, ((region, selection) for selection in selections))
        return dict(zip(selections, map(grader.grade, puzzles), strict=True))

    def _region_on(self, footprint: Shape) -> Shape:
        if not self.layers:
            return footprint
        grid = grid_of_tiles(self.tiles)
        if grid.has_offset_layers:
            return unchecked_shape(footprints.heap(footprint.cells, self.layers), grid).normalized()
        return footprint.stacked(self.layers)

    def _most_surveyed_pieces(self) -> int:
        """How many of the set's pieces a survey can afford: at least one more than a task has."""
        further_tiles = max(0, self.task_size - _SMALL_TASK)
        most_selections = _MOST_SELECTIONS / _COST_OF_A_TILE**further_tiles
        count = self.task_size + 1
        while count < _MOST_PIECES and math.comb(count + 1, self.task_size) <= most_selections:
            count += 1
        return count

    def _extent_for(self, area: int) -> int:
        """How far a footprint of this area may reach each way."""
        if self.extent is not None:
            return self.extent
        longest_tile = max(_length(tile.shape) for tile in self.tiles.values())
        roomy_side = math.sqrt(_ROOM_FOR_A_CELL * area)
        return max(_USUAL_EXTENT, math.ceil(longest_tile), math.ceil(roomy_side))

    def _is_acceptable(self, footprint: Shape) -> bool:
        fits = _length(footprint) <= self._extent_for(len(footprint))
        return fits and footprints.looks_like_a_board(footprint)

    def _fresh_footprint(self, tiles: Sequence[Tile], random: Random) -> Shape | None:
        """A random footprint for a region with just these tiles' area, or None if this try fails.

        A flat region is made by laying the tiles, so they are sure to cover it. A solid region only
        has the right number of cells.
        """
        tile_cells = sum(len(tile.shape) for tile in tiles)
        layers = self.layers or 1
        if grid_of_tiles(self.tiles).has_offset_layers:
            cells = footprints.under_a_heap(tile_cells, layers, random)
            is_exact = len(footprints.heap(cells, layers)) == tile_cells
            return unchecked_shape(cells).normalized() if is_exact else None
        area = tile_cells // layers
        if self.layers:
            cells = footprints.clump(area, self._extent_for(area), random)
        else:
            cells = footprints.cells_under(tiles, self._extent_for(area), random)
        if len(cells) * layers < tile_cells:
            return None  # Something found no room, or the tiles' cells do not make equal layers.
        return unchecked_shape(cells, grid_of_tiles(self.tiles)).normalized()


def _length(shape: Shape) -> float:
    """How far a shape reaches along its longest axis, in widths of a cell."""
    return max(grid_of(shape).extent(shape.cells))


def _selections_with_one_cover(
    region: Shape, surveyor: Surveyor, control: Control
) -> list[Selection]:
    try:
        covers_by_selection = surveyor.survey(region, control, _MOST_COVERS)
    except LimitExceeded:
        return []
    return [selection for selection, covers in covers_by_selection.items() if covers == 1]
