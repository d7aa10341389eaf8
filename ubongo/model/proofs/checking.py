"""Tests a proof about a puzzle, with nothing of the encoder or of the code that found it.

Even a tile's orientations are worked out anew, by turning and flipping its shape.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from operator import add, sub
from typing import NamedTuple

from ubongo.base.control import Control, watched
from ubongo.exact.refutation.claim import Claim
from ubongo.exact.refutation.plain_search import has_solution
from ubongo.grids.cubic import lifted
from ubongo.grids.grid import Cell, Grid
from ubongo.model.placement import Placement
from ubongo.model.puzzle import Puzzle, supplies_of
from ubongo.model.shape import Shape, grid_of, unchecked_shape
from ubongo.model.tile import Tile

from .ball_turns import turned_in_space


class Stock(NamedTuple):
    """A tile: how often it is used at least and at most, and every place where it fits."""

    low: int
    high: int
    spots: list[list[Cell]]  # A spot has the cells that one copy would cover.

    def sums(self, weights: Mapping[Cell, int]) -> set[int]:
        """The different weights that one copy can cover."""
        return {sum([weights.get(cell, 0) for cell in spot]) for spot in self.spots}

    def least(self, weights: Mapping[Cell, int]) -> int:
        """The least weight that its copies can cover between them."""
        lightest = min(self.sums(weights), default=0)
        return min(self.low * lightest, self.high * lightest)


def holds(proof: Claim, control: Control) -> bool:
    """Whether the proof shows that its puzzle has no cover."""
    puzzle = proof.puzzle
    region = open_cells(puzzle)
    needed = region - puzzle.optional
    # A proof may name only open cells. It cannot rely on one that may stay empty, so such a cell
    # may be neither among its `cells` nor of negative weight.
    below_zero = [cell for cell, weight in proof.weights.items() if weight < 0]
    if not region.issuperset(proof.weights) or not needed.issuperset([*proof.cells, *below_zero]):
        return False
    if proof.kind == "area":
        return not _sizes_add_up(puzzle, len(needed), len(region))
    stocks = stocks_of(puzzle, control)
    match proof.kind:
        case "no-room":
            stock = stocks.get(proof.tile or "")
            return stock is not None and stock.low > 0 and not stock.spots
        case "dead-cell":
            spots = (spot for stock in stocks.values() for spot in stock.spots)
            return bool(proof.cells) and all(map(proof.cells.isdisjoint, spots))
        case "parity":
            return _has_wrong_parity(proof.cells, list(stocks.values()))
        case "weights":
            least = sum(stock.least(proof.weights) for stock in watched(stocks.values(), control))
            return sum(proof.weights.values()) < least
        case "search":
            return not _has_cover(region, needed, list(stocks.values()), control)


def open_cells(puzzle: Puzzle) -> frozenset[Cell]:
    """The cells that no clue covers."""
    return puzzle.region.cells.difference(*(clue.cells for clue in puzzle.clues))


def _copies_left(puzzle: Puzzle) -> Iterator[tuple[Tile, int, int]]:
    """Each tile, with the least and the most copies that are to be laid besides the clues."""
    laid = Counter(clue.tile for clue in puzzle.clues)
    for name, (tile, low, high) in supplies_of(puzzle).items():
        yield tile, max(0, low - laid[name]), high - laid[name]


def stocks_of(puzzle: Puzzle, control: Control) -> dict[str, Stock]:
    """What the clues and the bans leave of each tile."""
    free = open_cells(puzzle)
    stocks = {}
    for tile, low, high in _copies_left(puzzle):
        spots = (
            list(_spots_of(tile, free, grid_of(puzzle.region), control)) if free and high else []
        )
        if puzzle.banned:
            spots = [spot for spot in spots if Placement(tile.name, spot) not in puzzle.banned]
        stocks[tile.name] = Stock(low, high, spots)
    return stocks


def _spots_of(
    tile: Tile, free: frozenset[Cell], grid: Grid, control: Control
) -> Iterator[list[Cell]]:
    """The cells of each way to lay the tile within the free ones."""
    for first, *others in _orientations(tile, free, grid, control):
        steps = [tuple(map(sub, cell, first)) for cell in others]
        for start in watched(free, control):
            if grid.class_of(start) != grid.class_of(first):
                continue  # A triangle would point the wrong way.
            if all(tuple(map(add, start, step)) in free for step in steps):
                yield [start, *(tuple(map(add, start, step)) for step in steps)]


def _orientations(tile: Tile, free: frozenset[Cell], grid: Grid, control: Control) -> list[Shape]:
    """Every shape that the tile's moves lead to, one move after another.

    Quarter turns do not lead to every way in which balls can lie, so those are found otherwise.
    """
    cells = tile.shape.cells if grid_of(tile.shape) is grid else lifted(tile.shape.cells)
    if grid.has_offset_layers and tile.moves == "flip":
        return sorted(turned_in_space(cells, free, control), key=list)
    found = [unchecked_shape(cells, grid)]
    if tile.moves == "slide":
        return found
    for shape in found:  # The list grows as it is read.
        found += [other for other in set(_one_move_on(shape, tile)) if other not in found]
    return found


def _one_move_on(shape: Shape, tile: Tile) -> Iterator[Shape]:
    """Yield the shapes that one move makes of this one. In a solid, to flip is a second turn."""
    is_flat = shape.dimension == 2
    yield shape.turned() if is_flat else shape.turned(axis=0)
    if tile.moves == "flip":
        yield shape.flipped() if is_flat else shape.turned(axis=1)


def _sizes_add_up(puzzle: Puzzle, least: int, most: int) -> bool:
    """Whether some allowed choice of copies has from `least` to `most` cells."""
    left = [(len(tile.shape), low, high) for tile, low, high in _copies_left(puzzle)]
    required = sum(size * low for size, low, _ in left)
    if required >= least:
        return required <= most
    reached = 1  # Bit k says whether some of the spares have k cells.
    within_the_region = (2 << (most - required)) - 1
    for size, low, high in left:
        for _ in range(high - low):
            reached = (reached | reached << size) & within_the_region
    return reached >> (least - required) > 0


def _has_wrong_parity(shaded: frozenset[Cell], stocks: list[Stock]) -> bool:
    """Whether the tiles always cover a number of shaded cells that has the wrong parity."""
    odd_copies = 0
    for stock in stocks:
        parities = {covered % 2 for covered in stock.sums(dict.fromkeys(shaded, 1))}
        if 1 in parities:
            if 0 in parities or stock.low != stock.high:
                return False
            odd_copies += stock.low
    return odd_copies % 2 != len(shaded) % 2


def _has_cover(
    region: frozenset[Cell], needed: frozenset[Cell], stocks: list[Stock], control: Control
) -> bool:
    """Whether a plain search finds a cover. Its items are the cells, and then the tiles."""
    cells = _along_the_short_side(region)
    items = {cell: item for item, cell in enumerate(cells)}
    bounds = [(1, 1) if cell in needed else (0, 1) for cell in cells]
    bounds += [(stock.low, stock.high) for stock in stocks]
    options = [
        dict.fromkeys([*(items[cell] for cell in spot), tile_item], 0)
        for tile_item, stock in enumerate(stocks, len(cells))
        for spot in watched(stock.spots, control)
    ]
    return has_solution(options, bounds, control, in_order=True)


def _along_the_short_side(region: frozenset[Cell]) -> list[Cell]:
    """The cells in an order that keeps the edge of a partial layout short."""
    lengths = [len(set(coordinates)) for coordinates in zip(*region, strict=True)]
    longest_first = sorted(range(len(lengths)), key=lambda axis: -lengths[axis])
    return sorted(region, key=lambda cell: [cell[axis] for axis in longest_first])
