"""What the sizes of a puzzle's tiles say, before any search."""

from __future__ import annotations

from ubongo._base.wording import plural
from ubongo._model.puzzle import Puzzle, supplies_of


def area_mismatch(puzzle: Puzzle) -> str | None:
    """Why the sizes of the tiles alone rule out a cover, if they do."""
    area = len(puzzle.region.cells)
    needed = sum([len(tile.shape.cells) for tile in puzzle.tiles])
    if needed == area:
        return None
    if needed > area or not puzzle.spares:
        return f"the tiles have {plural(needed, 'cell')}, but the region has {area:,}"
    areas = 1
    for supply in supplies_of(puzzle).values():
        areas = with_copies(areas, len(supply.tile.shape), supply.high - supply.low, area)
    if areas >> (area - needed) & 1:
        return None
    return f"no choice of the tiles has the {plural(area, 'cell')} of the region"


def with_copies(areas: int, size: int, copies: int, most: int) -> int:
    """The areas up to `most`, as bits, that can be made from these by adding copies of a tile."""
    left, step = min(copies, most // size), 1
    while left > 0:  # 1, 2, 4... copies at a time reach every number of copies.
        areas |= (areas << min(step, left) * size) & ((2 << most) - 1)
        left, step = left - step, 2 * step
    return areas


def why_none(puzzle: Puzzle) -> str:
    """The reason to give for a puzzle that is proved to have no cover."""
    return area_mismatch(puzzle) or "the tiles have enough cells, but do not fit the region"
