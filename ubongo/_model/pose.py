"""Poses: where a flat tile lies, in the terms that a screen animates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from ubongo._base import checks
from ubongo._base.errors import InvalidValue
from ubongo._grids.grid import Cell, Moves
from ubongo._grids.square import SQUARE

from .cells import as_flat_cell
from .placement import Placement, unchecked_placement
from .shape import Shape, flat_grid_of
from .tile import Tile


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
        object.__setattr__(self, "turns", checks.integer(turns, "a pose's turns") % SQUARE.turns)
        object.__setattr__(self, "flipped", checks.boolean(flipped, "a pose's flipped"))
        object.__setattr__(self, "offset", as_flat_cell(offset, "a pose's offset"))

    @classmethod
    def of(cls, tile: Tile, placement: Placement) -> Pose:
        """The pose that lays the tile on the placement's cells.

        A symmetric tile has several: this is the one with no flip if possible, then fewest turns.
        """
        shape = checks.instance(placement, Placement, "the placement").shape
        flat_grid_of(shape, "has a pose")
        wanted = shape.normalized()
        for pose in allowed_poses(tile):
            if _oriented(tile, pose) == wanted:
                return cls(pose.turns, pose.flipped, shape.origin)
        raise InvalidValue(
            f"tile {tile.name!r}, with moves {tile.moves!r}, cannot lie as {placement}"
        )

    def place(self, tile: Tile) -> Placement:
        """The tile laid in this pose. A turn or flip that its `moves` forbid is an error."""
        if Pose(self.turns, self.flipped) not in allowed_poses(tile):
            move = "flipped" if self.flipped else "turned"
            raise InvalidValue(
                f"tile {tile.name!r} may not be {move}: its moves are {tile.moves!r}"
            )
        shape = _oriented(tile, self).moved(self.offset)
        return unchecked_placement(tile.name, shape.cells)


def allowed_poses(tile: Tile) -> tuple[Pose, ...]:
    """The poses at the origin that a flat tile may take, the simplest first."""
    grid = flat_grid_of(checks.instance(tile, Tile, "the tile").shape, "has a pose")
    return _poses(tile.moves, grid.turns)


@cache
def _poses(moves: Moves, full_turn: int) -> tuple[Pose, ...]:
    flips = (False, True) if moves == "flip" else (False,)
    turns = range(1 if moves == "slide" else full_turn)
    return tuple(Pose(turn, flipped) for flipped in flips for turn in turns)


def _oriented(tile: Tile, pose: Pose) -> Shape:
    return (tile.shape.flipped() if pose.flipped else tile.shape).turned(pose.turns)
