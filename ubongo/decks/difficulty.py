"""How hard a puzzle is for a person, estimated by the work of a person-like strategy.

The strategy: go to the tightest corner, which is the free cell with the fewest free neighbours and
then the fewest tiles that fit over it. Try those tiles in a random order. Take a tile straight back
if it leaves a dead pocket, a closed-off area that no choice of the remaining tiles adds up to;
otherwise carry on, and take it back when everything after it has failed. Clues are laid from
the start. Leaving an optional cell empty is one more choice there, and costs no try.

The difficulty is the expected number of placements tried, up to the first cover. It is worked out
exactly, not sampled. Equally tight corners are averaged, and sums are rounded only once, so the
result does not depend on how the puzzle is turned or how its tiles are named or ordered.
"""

from __future__ import annotations

from collections.abc import Generator
from math import fsum
from typing import NamedTuple, TypeAlias

from ubongo.base import checks, limits
from ubongo.base.control import Cancel, Control, OnProgress, report_finished, watched
from ubongo.base.errors import Unsolvable
from ubongo.model.puzzle import Puzzle, supplies_of, unlaid
from ubongo.solving.encoding.area import area_mismatch, most_gaps, why_none, with_copies
from ubongo.solving.encoding.encode import GAP, Encoding
from ubongo.solving.encoding.stencils import PADDING

_MOST_LAYOUTS = 1_000_000
_MOST_CELLS = 1_000

_State: TypeAlias = tuple[int, tuple[int, ...]]  # The free cells as bits, and each tile's uses.


class _Kind(NamedTuple):
    size: int
    low: int
    high: int


class _Effort(NamedTuple):
    solvable: bool
    tries: float  # Expected, until the first cover; or if there is none, until giving up.


def difficulty(
    puzzle: Puzzle,
    *,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> float:
    """The expected number of placements that a person-like strategy tries to find a cover.

    It is an estimate, which has not been checked against people. It needs no backend, and does not
    depend on how the puzzle is turned or its tiles are named or ordered. Raises `Unsolvable` if
    there is no cover, and `LimitExceeded` for a puzzle far beyond a game's size.

    >>> difficulty(load_deck().puzzle("A1", 1)) < difficulty(load_deck().puzzle("B9", 1))
    True
    """
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    tries = grade(checks.instance(puzzle, Puzzle, "the puzzle"), control)
    report_finished(control)
    return tries


def grade(puzzle: Puzzle, control: Control) -> float:
    rest = unlaid(puzzle)
    return Grader(Encoding.of_puzzle(rest, control), control).grade(rest, share=1)


class Grader:
    """Grades the puzzles that share a region and draw on the tiles of its encoding."""

    def __init__(self, encoding: Encoding, control: Control) -> None:
        limits.at_most(len(encoding.cells), _MOST_CELLS, "cells in a puzzle to grade")
        self.control = control
        bit = {cell: 1 << number for number, cell in enumerate(encoding.cells)}
        grid = encoding.stencils.grid
        self.around = [sum(bit.get(near, 0) for near in grid.neighbours(cell)) for cell in bit]
        tiles = encoding.stencils.tiles
        self.in_pieces = {tile.name for tile in tiles if not tile.shape.is_connected}
        # By tile and cell: the placements over that cell, as bits.
        self.over: dict[str, dict[int, list[int]]] = {name: {} for name in encoding.names}
        placements = zip(encoding.kinds.tolist(), encoding.spots.tolist(), strict=True)
        for kind, spot in watched(placements, control):
            cells = [cell for cell in spot if cell != PADDING]
            mask, over = sum([1 << cell for cell in cells]), self.over[encoding.names[kind]]
            for cell in cells:
                over.setdefault(cell, []).append(mask)

    def grade(self, puzzle: Puzzle, share: float = 0) -> float:
        """`share` is how much of the work in hand this is, for progress."""
        if area_mismatch(puzzle) or not (effort := _Person(self, puzzle, share).effort()).solvable:
            raise Unsolvable(f"the puzzle has no cover: {why_none(puzzle)}")
        return effort.tries


class _Person:
    def __init__(self, grader: Grader, puzzle: Puzzle, share: float) -> None:
        self._control, self._around, self._share = grader.control, grader.around, share
        self._areas: dict[tuple[int, ...], int] = {}
        supplies = supplies_of(puzzle)
        self._kinds = [_Kind(len(one.tile.shape), one.low, one.high) for one in supplies.values()]
        self._whole_tiles = grader.in_pieces.isdisjoint(supplies)
        self._over, self._tiles = [grader.over[name] for name in supplies], len(supplies)
        if puzzle.optional:
            self._kinds.append(_Kind(1, 0, most_gaps(puzzle)))
            self._over.append(grader.over[GAP])

    def effort(self) -> _Effort:
        """The effort from the empty region. A stack of generators stands in for recursion."""
        start = (1 << len(self._around)) - 1, (0,) * len(self._kinds)
        known: dict[_State, _Effort] = {}
        stack = [(start, self._from(start))]
        answer = None
        while stack:
            state, steps = stack[-1]
            try:
                child = steps.send(answer)  # type: ignore[arg-type]
            except StopIteration as end:
                answer = known[state] = end.value
                limits.at_most(len(known), _MOST_LAYOUTS, "layouts to weigh for a difficulty")
                stack.pop()
            else:
                self._control.check()
                if (answer := known.get(child)) is None:
                    stack.append((child, self._from(child)))
        return known[start]

    def _from(self, state: _State) -> Generator[_State, _Effort, _Effort]:
        free, used = state
        if not free:
            return _Effort(all(n >= s.low for n, s in zip(used, self._kinds, strict=True)), 0.0)
        if self._has_dead_pocket(free, used):
            return _Effort(False, 0.0)
        by_corner, corners = list[float](), self._tightest_corners(free, used)
        for moves in corners:
            good: list[float] = []
            bad: list[float] = []
            for kind, mask in moves:
                if self._share and not any(used):
                    done = len(by_corner) + len(good + bad) / len(moves)
                    self._control.check(self._share * done / len(corners))
                after = yield free ^ mask, (*used[:kind], used[kind] + 1, *used[kind + 1 :])
                (good if after.solvable else bad).append((kind < self._tiles) + after.tries)
            # A bad move comes before all of the g good ones with a chance of 1 in g + 1.
            by_corner.append(fsum(bad) / (len(good) + 1) + fsum(good) / (len(good) or 1))
        return _Effort(bool(good), fsum(by_corner) / len(by_corner))

    def _tightest_corners(self, free: int, used: tuple[int, ...]) -> list[list[tuple[int, int]]]:
        """For each of the tightest corners, the moves that cover it."""
        room = [
            ((near & free).bit_count(), cell)
            for cell, near in enumerate(self._around)
            if free >> cell & 1
        ]
        least, taken = min(neighbours for neighbours, _ in room), ~free
        left = [kind for kind, one in enumerate(self._kinds) if used[kind] < one.high]
        corners = [
            [(kind, m) for kind in left for m in self._over[kind].get(cell, ()) if not m & taken]
            for neighbours, cell in room
            if neighbours == least
        ]
        fewest = min(map(len, corners))
        return [moves for moves in corners if len(moves) == fewest]

    def _has_dead_pocket(self, free: int, used: tuple[int, ...]) -> bool:
        if not self._whole_tiles:  # A tile in several pieces can reach into a pocket.
            return False
        if not (areas := self._areas.get(used, 0)):
            areas = 1  # Bit n is set if some of the remaining tiles have n cells between them.
            for n, (size, _, high) in zip(used, self._kinds, strict=True):
                areas = with_copies(areas, size, high - n, len(self._around))
            self._areas[used] = areas
        while edge := free & -free:
            size, free = 0, free ^ edge
            while edge:
                cell = edge.bit_length() - 1
                reached = self._around[cell] & free
                size, free, edge = size + 1, free ^ reached, edge ^ (1 << cell | reached)
            if not areas >> size & 1:
                return True
        return False
