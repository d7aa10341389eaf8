"""Covers: the solutions of puzzles."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import overload

from ubongo.base import checks
from ubongo.base.slots import slot_setters
from ubongo.base.wording import plural
from ubongo.grids.grid import Cell

from .pictures import labels
from .placement import Placement, as_placements
from .puzzle import Puzzle, supplies_of, with_clues
from .shape import Drawable, grid_of


@dataclass(frozen=True, slots=True, init=False, repr=False, eq=False)
class Cover(Drawable, Sequence[Placement]):
    """Placements that solve a puzzle. It prints as a lettered picture, with `?` for an empty cell.

    Covers with the same placements are equal. Building one checks nothing: that is `verify`'s job.
    """

    puzzle: Puzzle
    placements: tuple[Placement, ...]

    def __init__(self, puzzle: Puzzle, placements: Iterable[Placement]) -> None:
        object.__setattr__(self, "puzzle", checks.instance(puzzle, Puzzle, "the puzzle"))
        object.__setattr__(self, "placements", as_placements(placements))

    @overload
    def __getitem__(self, index: int) -> Placement: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Placement, ...]: ...
    def __getitem__(self, index: int | slice) -> Placement | tuple[Placement, ...]:
        return self.placements[index]

    def __iter__(self) -> Iterator[Placement]:
        return iter(self.placements)

    def __len__(self) -> int:
        return len(self.placements)

    def __bool__(self) -> bool:
        return True  # So `if solve(puzzle):` holds for the empty cover of an empty region too.

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cover):
            return NotImplemented
        return frozenset(self.placements) == frozenset(other.placements)

    def __hash__(self) -> int:
        return hash(frozenset(self.placements))

    def __str__(self) -> str:
        return labels.write(labels_of(self), supplies_of(self.puzzle), grid_of(self.puzzle.region))

    def __repr__(self) -> str:
        return f"<Cover: {plural(len(self), 'tile')} on {plural(len(self.puzzle.region), 'cell')}>"


# A frozen class refuses assignment. These write into its slots, faster than `object.__setattr__`.
_set_puzzle, _set_placements = slot_setters(Cover, "puzzle", "placements")


def unchecked_cover(puzzle: Puzzle, placements: Iterable[Placement]) -> Cover:
    """A cover from parts that are known to be sound."""
    cover = object.__new__(Cover)
    _set_puzzle(cover, puzzle)
    _set_placements(cover, tuple(placements))
    return cover


def unchecked_covers(puzzle: Puzzle, layouts: list[tuple[Placement, ...]]) -> list[Cover]:
    """An `unchecked_cover` for each layout, in a third of the time of a loop.

    `map` does the looping in C. A deque with no room runs it to its end, and keeps nothing.
    """
    covers = list(map(object.__new__, repeat(Cover, len(layouts))))
    deque(map(_set_puzzle, covers, repeat(puzzle)), maxlen=0)
    deque(map(_set_placements, covers, layouts), maxlen=0)
    return covers


def labels_of(cover: Cover) -> dict[Cell, str]:
    """The label on each cell of the cover's picture: a tile's, or "?" if the cell is empty."""
    puzzle = cover.puzzle
    placements = with_clues(puzzle, cover)
    covered = labels.lettering(placements, grid_of(puzzle.region), taken=supplies_of(puzzle))
    return dict.fromkeys(puzzle.optional, labels.OPTIONAL) | covered
