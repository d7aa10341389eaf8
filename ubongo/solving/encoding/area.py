"""What the sizes of a puzzle's tiles say, before any search.

A set of areas is held in one integer, whose bit n is set if some choice of tiles has n cells.
"""

from __future__ import annotations

from ubongo.model.proofs.explaining import NO_FIT, about_sizes
from ubongo.model.puzzle import Puzzle, supplies_of, without_clues


def area_mismatch(puzzle: Puzzle) -> bool:
    """Return whether the sizes of the tiles alone rule out a cover."""
    rest = without_clues(puzzle)
    tiles_area = sum([len(tile.shape.cells) for tile in rest.tiles])
    uncovered = len(rest.region.cells) - tiles_area
    if uncovered < 0:
        return True
    if uncovered <= len(rest.optional):
        return False

    # The spares must cover the cells that are left, except that optional ones may stay empty.
    spare_areas = 1  # With no spare, the area is 0.
    for supply in supplies_of(rest).values():
        spares = supply.high - supply.low
        spare_areas = with_copies(spare_areas, len(supply.tile.shape), spares, uncovered)
    least_area = uncovered - len(rest.optional)
    return (spare_areas >> least_area) == 0


def most_gaps(puzzle: Puzzle) -> int:
    """Return the greatest number of cells that a cover of the puzzle could leave empty."""
    uncovered = len(puzzle.region) - sum(len(tile.shape) for tile in puzzle.tiles)
    return max(0, min(uncovered, len(puzzle.optional)))


def with_copies(areas: int, size: int, copies: int, most: int) -> int:
    """Return the set of areas that comes of adding up to `copies` tiles of `size` cells to `areas`.

    Areas above `most` are left out.
    """
    copies_left = min(copies, most // size)
    batch = 1
    # Batches of 1, 2, 4... copies, each taken or not, add up to every number of copies.
    while copies_left > 0:
        up_to_most = (2 << most) - 1
        added_area = min(batch, copies_left) * size
        areas |= (areas << added_area) & up_to_most
        copies_left -= batch
        batch *= 2
    return areas


def reason_for_no_cover(puzzle: Puzzle) -> str:
    """Return the short reason to give for a puzzle that is proved to have no cover."""
    return about_sizes(puzzle) if area_mismatch(puzzle) else NO_FIT
