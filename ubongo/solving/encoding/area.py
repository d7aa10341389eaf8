"""What the sizes of a puzzle's tiles say, before any search."""

from __future__ import annotations

from ubongo.model.proofs.explaining import NO_FIT, about_sizes
from ubongo.model.puzzle import Puzzle, supplies_of, unlaid


def area_mismatch(puzzle: Puzzle) -> bool:
    """Whether the sizes of the tiles alone rule out a cover."""
    puzzle = unlaid(puzzle)
    lacking = len(puzzle.region.cells) - sum([len(tile.shape.cells) for tile in puzzle.tiles])
    if lacking <= len(puzzle.optional):
        return lacking < 0
    areas = 1
    for supply in supplies_of(puzzle).values():
        areas = with_copies(areas, len(supply.tile.shape), supply.high - supply.low, lacking)
    return not areas >> lacking - len(puzzle.optional)


def most_gaps(puzzle: Puzzle) -> int:
    """How many cells can stay empty."""
    room = len(puzzle.region) - sum(len(tile.shape) for tile in puzzle.tiles)
    return max(0, min(room, len(puzzle.optional)))


def with_copies(areas: int, size: int, copies: int, most: int) -> int:
    """The areas up to `most`, as bits, that can be made from these by adding copies of a tile."""
    left, step = min(copies, most // size), 1
    while left > 0:  # 1, 2, 4... copies at a time reach every number of copies.
        areas |= (areas << min(step, left) * size) & ((2 << most) - 1)
        left, step = left - step, 2 * step
    return areas


def why_none(puzzle: Puzzle) -> str:
    """The short reason to give for a puzzle that is proved to have no cover."""
    return about_sizes(puzzle) if area_mismatch(puzzle) else NO_FIT
