"""The public face of the verifier. `model/faults.py` does the work."""

from __future__ import annotations

from collections.abc import Iterable

from ubongo.base import checks
from ubongo.model.cover import Cover
from ubongo.model.faults import Verdict, judge
from ubongo.model.placement import Placement, as_placements
from ubongo.model.puzzle import Puzzle, supplies_of, with_clues


def verify(puzzle: Puzzle, placements: Iterable[Placement]) -> Verdict:
    """Check a layout, finished or not, and report every fault. Clues count as laid.

    >>> puzzle = Puzzle(Shape.box(1, 2), [Tile("D", "##")])
    >>> print(verify(puzzle, [Placement("D", [(0, 1), (0, 2)])]))
    tile D sticks out of the region at (0, 2); nothing covers (0, 0)
    """
    supplies = supplies_of(checks.instance(puzzle, Puzzle, "the puzzle"))
    # A cover's placements had their types checked when it was made, and programs verify many.
    laid = placements.placements if type(placements) is Cover else as_placements(placements)
    return judge(puzzle.region, supplies, with_clues(puzzle, laid), puzzle.optional, puzzle.banned)
