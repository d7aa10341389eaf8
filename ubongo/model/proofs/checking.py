"""Checks a refutation. It shares nothing with the encoder or with the code that found the proof.

Even a tile's orientations are worked out anew, by turning and flipping its shape.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from operator import add, sub
from typing import NamedTuple

from ubongo.base.control import Control, watched
from ubongo.exact.refutation.claim import Claim
from ubongo.grids.grid import Cell
from ubongo.model.placement import Placement
from ubongo.model.puzzle import Puzzle, supplies_of
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import Tile

_REMEMBERED_BITS = 2**31


class Stock(NamedTuple):
    """A tile: how often it is used at least and at most, and every place where it fits."""

    low: int
    high: int
    spots: list[list[Cell]]

    def sums(self, weights: Mapping[Cell, int]) -> set[int]:
        """The different weights that one copy can cover."""
        return {sum([weights.get(cell, 0) for cell in spot]) for spot in self.spots}

    def least(self, weights: Mapping[Cell, int]) -> int:
        """The least weight that its copies can cover between them."""
        lightest = min(self.sums(weights), default=0)
        return min(self.low * lightest, self.high * lightest)


def holds(proof: Claim, control: Control) -> bool:
    puzzle, region = proof.puzzle, open_cells(proof.puzzle)
    needed = region - puzzle.optional
    below_zero = (cell for cell, weight in proof.weights.items() if weight < 0)
    if not (region.issuperset(proof.weights) and needed.issuperset([*proof.cells, *below_zero])):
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
    laid = Counter(clue.tile for clue in puzzle.clues)
    for name, (tile, low, high) in supplies_of(puzzle).items():
        yield tile, max(0, low - laid[name]), high - laid[name]


def stocks_of(puzzle: Puzzle, control: Control) -> dict[str, Stock]:
    """What the clues and the bans leave of each tile."""
    free, grid, stocks = open_cells(puzzle), grid_of(puzzle.region), {}
    for tile, low, high in _copies_left(puzzle):
        spots = []
        for first, *others in _orientations(tile, grid.dimension) if free and high else ():
            steps = [tuple(map(sub, cell, first)) for cell in others]
            for start in watched(free, control):
                if grid.class_of(start) != grid.class_of(first):
                    continue
                if all(tuple(map(add, start, step)) in free for step in steps):
                    spot = [start, *(tuple(map(add, start, step)) for step in steps)]
                    if not (puzzle.banned and Placement(tile.name, spot) in puzzle.banned):
                        spots.append(spot)
        stocks[tile.name] = Stock(low, high, spots)
    return stocks


def _orientations(tile: Tile, dimension: int) -> list[Shape]:
    found = [tile.shape if tile.shape.dimension == dimension else tile.shape.stacked(1)]
    for shape in found if tile.moves != "slide" else ():
        found += [other for other in set(_one_move_on(shape, tile)) if other not in found]
    return found


def _one_move_on(shape: Shape, tile: Tile) -> Iterator[Shape]:
    is_flat = shape.dimension == 2
    yield shape.turned() if is_flat else shape.turned(axis=0)
    if tile.moves == "flip":
        yield shape.flipped() if is_flat else shape.turned(axis=1)


def _sizes_add_up(puzzle: Puzzle, least: int, most: int) -> bool:
    left = [(len(tile.shape), low, high) for tile, low, high in _copies_left(puzzle)]
    area, reached = sum(size * low for size, low, _ in left), 1
    for size, low, high in left if area < least else ():
        for _ in range(high - low):
            reached = (reached | reached << size) & ((2 << most - area) - 1)
    return area <= most and reached >> max(0, least - area) > 0


def _has_wrong_parity(shaded: frozenset[Cell], stocks: list[Stock]) -> bool:
    total = len(shaded)
    for stock in stocks:
        parities = {covered % 2 for covered in stock.sums(dict.fromkeys(shaded, 1))}
        if 1 in parities:
            if 0 in parities or stock.low != stock.high:
                return False
            total += stock.low
    return total % 2 == 1


def _has_cover(
    region: frozenset[Cell], needed: frozenset[Cell], stocks: list[Stock], control: Control
) -> bool:
    """Cover a cell that has at most one placement left, or else the first along the short side.

    Then many layouts leave the same cells and tiles, and are searched once. Sets are integers.
    A cell that is not needed may be covered by a blank.
    """
    stocks = [*stocks, Stock(0, len(region), [[cell] for cell in region - needed])]
    axes = sorted(range(len(min(region, default=()))), key=lambda k: -len({c[k] for c in region}))
    ordered = sorted(region, key=lambda cell: [cell[axis] for axis in axes])
    place = {cell: number for number, cell in enumerate(ordered)}
    placements = [(k, [place[c] for c in spot]) for k, s in enumerate(stocks) for spot in s.spots]
    on_cell, of_kind = [0] * len(region), [0] * len(stocks)
    for number, (kind, cells) in enumerate(watched(placements, control)):
        of_kind[kind] |= 1 << number
        for cell in cells:
            on_cell[cell] |= 1 << number
    stack = [(0, (1 << len(placements)) - 1, (0,) * len(stocks))]
    seen: set[tuple[int, tuple[int, ...]]] = set()
    while stack:
        control.check()
        covered, possible, used = stack.pop()
        if (covered, used) in seen:
            continue
        if len(seen) * (len(region) + 1_000) < _REMEMBERED_BITS:
            seen.add((covered, used))
        each = [over & possible for cell, over in enumerate(on_cell) if not covered >> cell & 1]
        if not each and all(n >= stock.low for n, stock in zip(used, stocks, strict=True)):
            return True
        fewest = min(each, key=int.bit_count, default=0)
        choices = fewest if fewest.bit_count() <= 1 else each[0]
        while choices:
            number = choices.bit_length() - 1
            choices ^= 1 << number
            (kind, cells), left = placements[number], possible
            for cell in cells:
                left &= ~on_cell[cell]
            if used[kind] + 1 == stocks[kind].high:
                left &= ~of_kind[kind]
            now_used = (*used[:kind], used[kind] + 1, *used[kind + 1 :])
            stack.append((covered + sum(1 << cell for cell in cells), left, now_used))
    return False
