"""Poses: where a flat tile lies, in the terms that a screen animates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ubongo._base import limits
from ubongo._base.errors import InvalidValue
from ubongo._grids.grid import Cell, Moves

from .puzzle import Placement
from .shape import Shape, as_flat_cell
from .tile import Tile

# Each tile's pairs of turns and flipped, the simplest first.
_ALLOWED: dict[Moves, list[tuple[int, bool]]] = {
    "flip": [(turns, flipped) for flipped in (False, True) for turns in range(4)],
    "rotate": [(turns, False) for turns in range(4)],
    "slide": [(0, False)],
}


@dataclass(frozen=True, slots=True, init=False)
class Pose:
    """How to lay a flat tile: flip it left to right if `flipped`, turn it clockwise by `turns`
    quarter turns, then put the top left corner of its bounding box on the cell `offset`.
    """

    turns: int
    flipped: bool
    offset: Cell

    def __init__(
        self, turns: int = 0, flipped: bool = False, offset: Sequence[int] = (0, 0)
    ) -> None:
        object.__setattr__(self, "turns", limits.integer(turns, "a pose's turns") % 4)
        object.__setattr__(self, "flipped", limits.instance(flipped, bool, "a pose's flipped"))
        object.__setattr__(self, "offset", as_flat_cell(offset, "a pose's offset"))

    @classmethod
    def of(cls, tile: Tile, placement: Placement) -> Pose:
        """The pose that lays the tile on the placement's cells.

        A symmetric tile has several: this is the one with no flip if possible, then fewest turns.
        """
        shape = limits.instance(placement, Placement, "the placement").shape
        shape._check_flat("has a pose")
        wanted = shape.normalized()
        for turns, flipped in allowed_poses(tile):
            if _oriented(tile, turns, flipped) == wanted:
                return cls(turns, flipped, shape.origin)
        raise InvalidValue(
            f"tile {tile.name!r}, with moves {tile.moves!r}, cannot lie as {placement}"
        )

    def place(self, tile: Tile) -> Placement:
        """The tile laid in this pose. A turn or flip that its `moves` forbid is an error."""
        if (self.turns, self.flipped) not in allowed_poses(tile):
            move = "flipped" if self.flipped else "turned"
            raise InvalidValue(
                f"tile {tile.name!r} may not be {move}: its moves are {tile.moves!r}"
            )
        shape = _oriented(tile, self.turns, self.flipped).moved(self.offset)
        return Placement._of(tile.name, shape.cells)


def allowed_poses(tile: Tile) -> list[tuple[int, bool]]:
    """The pairs of turns and flipped that a flat tile may take."""
    limits.instance(tile, Tile, "the tile").shape._check_flat("has a pose")
    return _ALLOWED[tile.moves]


def _oriented(tile: Tile, turns: int, flipped: bool) -> Shape:
    return (tile.shape.flipped() if flipped else tile.shape).turned(turns)
