"""How hard a puzzle is for a person, estimated by the work of a person-like strategy.

The strategy is to go to the tightest corner, which is the free cell with the fewest free neighbours
and then the fewest tiles that fit over it, and to try those tiles in a random order. A tile is
taken straight back if it leaves a dead pocket: a closed-off area that no choice of the remaining
tiles adds up to. Otherwise it is taken back when everything after it has failed. Clues are laid
from the start. Leaving an optional cell empty is one more choice at a corner, and costs no try.

The difficulty is the expected number of placements tried, up to the first cover. It is worked out
exactly, not sampled. Equally tight corners are averaged, and sums are rounded only once, so the
result does not depend on how the puzzle is turned or how its tiles are named or ordered.

Cells are numbered, and a set of them is a *mask*: an integer with a bit for each cell.
"""

from __future__ import annotations

from collections.abc import Generator
from math import fsum, inf
from typing import NamedTuple, TypeAlias

from ubongo.base import limits
from ubongo.base.control import Control, watched
from ubongo.base.errors import Unsolvable
from ubongo.model.puzzle import Puzzle, supplies_of, without_clues

from .encoding.area import area_mismatch, most_gaps, reason_for_no_cover, with_copies
from .encoding.encode import GAP, Encoding
from .encoding.stencils import PADDING

# Every layout that the strategy can reach is weighed and remembered, so these bound the time and
# the memory that a puzzle far beyond a game's size may take.
_MOST_LAYOUTS = 1_000_000
_MOST_CELLS = 1_000

# A layout is known by the mask of its free cells, and how many of each kind of piece it has used.
_Layout: TypeAlias = tuple[int, tuple[int, ...]]
# A move is the index of a kind of piece, and the mask of the cells that it covers.
_Move: TypeAlias = tuple[int, int]


class _Kind(NamedTuple):
    """A kind of piece: one of the puzzle's tiles, or the gap that leaves an optional cell empty."""

    area: int
    least_uses: int
    most_uses: int
    cost: int  # The tries that it takes to lay one.


class _Effort(NamedTuple):
    """Whether a layout can be finished, and the tries expected until it is, or is given up."""

    solvable: bool
    tries: float


def grade(puzzle: Puzzle, control: Control) -> float:
    """The puzzle's `difficulty`, worked out under the control of a longer call."""
    rest = without_clues(puzzle)
    grader = Grader(Encoding.of_puzzle(rest, control), control)
    return grader.grade(rest, reports_progress=True)


class Grader:
    """Works out the difficulty of puzzles that have an encoding's region and some of its tiles.

    It holds the masks that all such puzzles share, so that a board's rolls need them made once.
    It weighs no more than `most_layouts` for a puzzle, and counts them all in `layouts_weighed`.
    """

    def __init__(self, encoding: Encoding, control: Control, most_layouts: float = inf) -> None:
        limits.at_most(len(encoding.cells), _MOST_CELLS, "cells in a puzzle to grade")
        self.control = control
        self.most_layouts = int(min(most_layouts, _MOST_LAYOUTS))
        self.layouts_weighed = 0
        grid = encoding.stencils.grid
        bits = {cell: 1 << number for number, cell in enumerate(encoding.cells)}
        # By a cell's number: the mask of its neighbours in the region.
        self.neighbours = [
            sum(bits.get(neighbour, 0) for neighbour in grid.neighbours(cell)) for cell in bits
        ]
        self.disconnected_tiles = {
            tile.name for tile in encoding.stencils.tiles if not tile.shape.is_connected
        }
        # By a tile's name and a cell's number: the masks of the placements that cover that cell.
        self.masks_over: dict[str, dict[int, list[int]]] = {name: {} for name in encoding.names}
        placements = zip(encoding.kinds.tolist(), encoding.spots.tolist(), strict=True)
        for kind, spot in watched(placements, control):
            cells = [cell for cell in spot if cell != PADDING]
            mask = sum([1 << cell for cell in cells])
            masks_by_cell = self.masks_over[encoding.names[kind]]
            for cell in cells:
                masks_by_cell.setdefault(cell, []).append(mask)

    def grade(self, puzzle: Puzzle, reports_progress: bool = False) -> float:
        """The difficulty of a puzzle with no clues. Raises `Unsolvable` if it has no cover."""
        if not area_mismatch(puzzle):
            effort = _Person(self, puzzle, reports_progress).effort()
            if effort.solvable:
                return effort.tries
        raise Unsolvable(f"the puzzle has no cover: {reason_for_no_cover(puzzle)}")


class _Person:
    """The person-like strategy at work on one puzzle."""

    def __init__(self, grader: Grader, puzzle: Puzzle, reports_progress: bool) -> None:
        self._grader = grader
        self._control = grader.control
        self._neighbours = grader.neighbours
        self._reports_progress = reports_progress
        supplies = supplies_of(puzzle)
        # A tile in several parts can reach into a pocket, so with one no pocket counts as dead.
        self._sees_pockets = grader.disconnected_tiles.isdisjoint(supplies)
        self._kinds = [
            _Kind(len(supply.tile.shape), supply.low, supply.high, cost=1)
            for supply in supplies.values()
        ]
        self._masks_over = [grader.masks_over[name] for name in supplies]  # By kind, then by cell.
        if puzzle.optional:
            self._kinds.append(_Kind(area=1, least_uses=0, most_uses=most_gaps(puzzle), cost=0))
            self._masks_over.append(grader.masks_over[GAP])
        self._areas_by_uses: dict[tuple[int, ...], int] = {}  # It remembers `_fillable_areas`.

    def effort(self) -> _Effort:
        """The effort from the empty region.

        This is a memoised recursion over layouts. It may go deeper than Python allows, so a stack
        of `_weigh` generators stands in for the calls.
        """
        all_cells = (1 << len(self._neighbours)) - 1
        start = (all_cells, (0,) * len(self._kinds))
        known: dict[_Layout, _Effort] = {}
        most_layouts = self._grader.most_layouts
        stack = [(start, self._weigh(start))]
        answer = None  # What the top generator asked for, or None if it has yet to start.
        while stack:
            layout, weighing = stack[-1]
            try:
                child = weighing.send(answer)  # type: ignore[arg-type]
            except StopIteration as end:
                answer = end.value
                known[layout] = answer
                self._grader.layouts_weighed += 1
                limits.at_most(len(known), most_layouts, "layouts to weigh for a difficulty")
                stack.pop()
            else:
                self._control.check()
                answer = known.get(child)
                if answer is None:
                    stack.append((child, self._weigh(child)))
        return known[start]

    def _weigh(self, layout: _Layout) -> Generator[_Layout, _Effort, _Effort]:
        """Return a layout's effort. It yields each layout one move on, and is sent its effort."""
        free, uses = layout
        if not free:
            pairs = zip(self._kinds, uses, strict=True)
            return _Effort(all(used >= kind.least_uses for kind, used in pairs), 0.0)
        if self._sees_pockets and self._has_dead_pocket(free, uses):
            return _Effort(False, 0.0)

        # Progress is the share of the very first moves that have been weighed.
        reports_progress = self._reports_progress and not any(uses)
        corners = self._tightest_corners(free, uses)
        tries_by_corner: list[float] = []
        for moves in corners:
            good: list[float] = []  # The tries after each move that leads to a cover.
            bad: list[float] = []  # The tries that each other move wastes.
            for kind, mask in moves:
                if reports_progress:
                    corners_done = len(tries_by_corner) + (len(good) + len(bad)) / len(moves)
                    self._control.check(corners_done / len(corners))
                uses_after = (*uses[:kind], uses[kind] + 1, *uses[kind + 1 :])
                effort = yield free ^ mask, uses_after
                tries = self._kinds[kind].cost + effort.tries
                if effort.solvable:
                    good.append(tries)
                else:
                    bad.append(tries)
            # In a random order, a bad move comes before all of the g good ones with a chance of
            # 1 in g + 1. The first good move ends the search, and each is as likely to be first.
            expected = fsum(bad) / (len(good) + 1)
            if good:
                expected += fsum(good) / len(good)
            tries_by_corner.append(expected)
        # A cover fills every corner, so any corner, such as the last, shows whether there is one.
        return _Effort(bool(good), fsum(tries_by_corner) / len(tries_by_corner))

    def _tightest_corners(self, free: int, uses: tuple[int, ...]) -> list[list[_Move]]:
        """For each of the tightest corners, the moves that cover it."""
        free_neighbours = {
            cell: (neighbours & free).bit_count()
            for cell, neighbours in enumerate(self._neighbours)
            if (free >> cell) & 1
        }
        fewest_neighbours = min(free_neighbours.values())
        kinds_left = [kind for kind, used in enumerate(uses) if used < self._kinds[kind].most_uses]
        covered = ~free
        corners = []
        for cell, count in free_neighbours.items():
            if count == fewest_neighbours:
                moves = [
                    (kind, mask)
                    for kind in kinds_left
                    for mask in self._masks_over[kind].get(cell, ())
                    if not mask & covered
                ]
                corners.append(moves)
        fewest_moves = min(map(len, corners))
        return [moves for moves in corners if len(moves) == fewest_moves]

    def _has_dead_pocket(self, free: int, uses: tuple[int, ...]) -> bool:
        """Whether a connected part of the free cells has an area that the pieces cannot fill."""
        fillable = self._areas_by_uses.get(uses)
        if fillable is None:
            fillable = self._fillable_areas(uses)
            self._areas_by_uses[uses] = fillable
        unseen = free
        while unseen:
            # Flood one pocket from the lowest unseen cell: `x & -x` keeps only the lowest bit of x.
            frontier = unseen & -unseen
            unseen ^= frontier
            area = 0
            while frontier:
                cell = frontier.bit_length() - 1
                reached = self._neighbours[cell] & unseen
                unseen ^= reached
                frontier = (frontier ^ (1 << cell)) | reached
                area += 1
            if not (fillable >> area) & 1:
                return True
        return False

    def _fillable_areas(self, uses: tuple[int, ...]) -> int:
        """An integer whose bit n is set if some of the remaining pieces have n cells in all."""
        areas = 1  # With no pieces, only the area 0 can be filled.
        for kind, used in zip(self._kinds, uses, strict=True):
            areas = with_copies(areas, kind.area, kind.most_uses - used, len(self._neighbours))
        return areas
