"""Random regions that look like puzzle boards, and the tasks with one cover that they have."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import TypeAlias

from ubongo.base.control import Control
from ubongo.base.errors import LimitExceeded
from ubongo.decks.difficulty import Grader
from ubongo.exact.backends.registry import DEFAULT
from ubongo.grids.grid import Cell
from ubongo.grids.square import SQUARE
from ubongo.model.puzzle import unchecked_puzzles
from ubongo.model.shape import Shape, grid_of, unchecked_shape
from ubongo.model.tile import Tile, TileSet, forms_on, grid_of_tiles
from ubongo.solving.encoding.encode import Encoding
from ubongo.solving.survey import Surveyor

Selection: TypeAlias = tuple[str, ...]  # The sorted names of a task's tiles.
Candidate: TypeAlias = tuple[Shape, list[Selection]]  # A region, and its sets with one cover.

_ONE_CELL = Tile("square", Shape([(0, 0)]))
_SPOTS_TRIED = 60  # for each tile that is laid; more make rounder regions
_MOST_COVERS = 500_000  # A region with more is too loose to have tasks with one cover.
_MOST_SETS = 60_000  # of six tiles in one survey; each further tile divides it by four


@dataclass(frozen=True)
class Recipe:
    """What a region is to be like: its tiles, the tiles in a task, its extent and its layers."""

    tiles: TileSet
    size: int
    extent: int | None = None
    layers: int | None = None

    def find(self, wanted: int, tries: int, random: Random, control: Control) -> Candidate:
        """The first region with `wanted` sets that have one cover, or the best of some tries.

        Once fresh regions have had their chance, a try moves one cell of the best so far.
        """
        pieces = self.tiles.pieces
        drawn = random.sample(pieces, min(len(pieces), self._surveyed_pieces()))
        surveyor = Surveyor(drawn, self.size, DEFAULT, control)
        best, best_sets, footprint = Shape([]), list[Selection](), None
        for attempt in range(tries):
            control.check()
            nudged = _nudged(footprint, random) if footprint and attempt >= tries // 3 else None
            flat = nudged or self._laid(random.sample(drawn, self.size), random)
            if (
                not flat
                or max(grid_of(flat).extent(flat.cells)) > self._extent(len(flat))
                or not _looks_like_a_board(flat)
            ):
                continue
            region = flat.stacked(self.layers) if self.layers else flat
            with suppress(LimitExceeded):
                found = surveyor.survey(region, control, _MOST_COVERS)
                selections = [selection for selection, covers in found.items() if covers == 1]
                if selections and len(selections) >= len(best_sets):
                    best, best_sets, footprint = region, selections, flat
            if len(best_sets) >= wanted:
                break
        return best, best_sets

    def grade(
        self, region: Shape, selections: Sequence[Selection], control: Control
    ) -> dict[Selection, float]:
        """The difficulty of each selection."""
        tiles = {name: self.tiles[name] for name in sorted(set().union(*selections))}
        grader = Grader(Encoding(region, tiles.values(), control), control)
        puzzles = unchecked_puzzles(tiles, ((region, names) for names in selections))
        return dict(zip(selections, map(grader.grade, puzzles), strict=True))

    def _surveyed_pieces(self) -> int:
        """A survey grows fast with the tiles, so for large tasks it takes only some of them."""
        most = _MOST_SETS / 4 ** max(0, self.size - 6)
        pieces = self.size + 1
        while pieces < 100 and math.comb(pieces + 1, self.size) <= most:
            pieces += 1
        return pieces

    def _extent(self, area: int) -> int:
        shapes = (tile.shape for tile in self.tiles.values())
        longest = math.ceil(max(max(grid_of(shape).extent(shape.cells)) for shape in shapes))
        return self.extent or max(6, longest, math.ceil(math.sqrt(1.2 * area)))

    def _laid(self, tiles: Sequence[Tile], random: Random) -> Shape | None:
        """A footprint for just these tiles' cells, unless this try comes to nothing."""
        area, left_over = divmod(sum(len(tile.shape) for tile in tiles), self.layers or 1)
        if self.layers:
            cells = _lay([_ONE_CELL] * area, self._extent(area), random, 2)
        else:
            cells = _lay(tiles, self._extent(area), random, _SPOTS_TRIED)
        shape = unchecked_shape(cells, grid_of_tiles(self.tiles))
        return None if left_over or len(cells) < area else shape.normalized()


def _nudged(region: Shape, random: Random) -> Shape:
    """The region with one cell of its edge moved."""
    cells, grid = region.cells, grid_of(region)
    pairs = [(c, near) for c in sorted(cells) for near in grid.neighbours(c) if near not in cells]
    (taken, _), (_, added) = random.choice(pairs), random.choice(pairs)
    return unchecked_shape(cells ^ {taken, added}, grid).normalized()


def _lay(tiles: Sequence[Tile], extent: int, random: Random, tries: int) -> set[Cell]:
    """Lay the tiles one by one, each at the snuggest of some random spots beside the others."""
    cells: set[Cell] = set()
    grid = grid_of(tiles[0].shape) if tiles else SQUARE
    for tile in tiles:
        rim = Counter(n for cell in sorted(cells) for n in grid.neighbours(cell) if n not in cells)
        targets, forms = list(rim) or [(0, 0)], list(forms_on(tile, grid))
        spots = []
        for _ in range(tries):
            form, (row, col) = random.choice(forms), random.choice(targets)
            top, left = random.choice(form)
            spot = [(row + r - top, col + c - left) for r, c in form]
            if cells.isdisjoint(spot) and not grid.class_of((row - top, col - left)):
                spots.append(spot)
        spots.sort(key=lambda spot: -sum(rim[cell] for cell in spot))
        fitting = (spot for spot in spots if max(grid.extent([*cells, *spot])) <= extent)
        cells.update(next(fitting, []))
    return cells


def _looks_like_a_board(region: Shape) -> bool:
    """In one piece with no holes, filling most of its box, and with few cells that stick out."""
    cells, grid = region.cells, grid_of(region).layer
    tips = sum(len(cells.intersection(grid.neighbours(cell))) < 2 for cell in cells)
    filled, (tall, wide) = len(cells) * grid.cell_area, grid.extent(cells)
    if tips > 3 or filled < 0.6 * tall * wide or not region.is_connected:
        return False
    (top, left), (height, width) = region.origin, region.size
    box = product(range(top - 1, top + height + 1), range(left - 2, left + width + 2))
    return len(grid.components(cell for cell in box if cell not in cells)) == 1


def varied(
    selections: Sequence[Selection], wanted: int, used: Counter[str], control: Control
) -> list[Selection]:
    """Some selections, each in turn the one whose tiles have been used least. Updates `used`."""
    left, chosen = list(selections), []
    for _ in range(min(wanted, len(left))):
        control.check()
        selection = min(left, key=lambda selection: sum(map(used.__getitem__, selection)))
        left.remove(selection)
        chosen.append(selection)
        used.update(selection)
    return chosen
