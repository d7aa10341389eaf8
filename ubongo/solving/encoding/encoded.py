"""`encode`: a puzzle as an exact-cover problem that the caller can change or take elsewhere."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ubongo.base import checks, limits
from ubongo.base.control import Cancel, Control, OnProgress
from ubongo.base.errors import InvalidValue
from ubongo.base.wording import brief, plural
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.model.cover import Cover, unchecked_cover
from ubongo.model.placement import Placement, unchecked_placement
from ubongo.model.puzzle import Puzzle

from .encode import Encoding


@dataclass(frozen=True, repr=False)
class EncodedPuzzle:
    """A whole puzzle as an exact-cover `problem`, with no symmetry taken out. `encode` makes one.

    The problem's items are labelled with the cells, and then with the tiles' names. A tile's bounds
    are its numbers of copies, and an optional cell is covered at most once. There is an option for
    each placement, except for those that bans or clues rule out.
    """

    puzzle: Puzzle
    problem: ExactCover

    @cached_property
    def placements(self) -> tuple[Placement, ...]:
        """The placement that each option stands for: option k is `placements[k]`."""
        options: Iterable[list[Any]] = self.problem.labelled_options()
        return tuple(unchecked_placement(tile, cells) for *cells, tile in options)

    def cover(self, solution: Iterable[int]) -> Cover:
        """Return the cover that a solution of the problem stands for. A non-solution is refused."""
        options = checks.listed(solution, limits.OPTIONS, "option numbers of a solution")
        if not self.problem.is_solution(options):
            raise InvalidValue(f"{brief(options)} is not a solution of the puzzle's problem")
        return unchecked_cover(self.puzzle, [self.placements[option] for option in options])

    def __repr__(self) -> str:
        return f"<EncodedPuzzle: {plural(self.problem.n_options, 'placement')}>"


def encode(
    puzzle: Puzzle,
    *,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> EncodedPuzzle:
    """Encode a puzzle as an `ExactCover`, to add a constraint to, or to hand to another solver."""
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    checks.instance(puzzle, Puzzle, "the puzzle")
    encoding = Encoding.of_puzzle(puzzle, control, plain=True)
    return EncodedPuzzle(puzzle, encoding.plain_problem(puzzle))
