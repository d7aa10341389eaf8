"""Poses: where a flat tile lies, in the terms that a screen animates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from ubongo.base import checks
from ubongo.base.errors import InvalidValue
from ubongo.base.pickling import Growing
from ubongo.grids.grid import Cell, FlatGrid, GridName, Moves
from ubongo.grids.known import grid_named
from ubongo.model.cells import as_flat_cell
from ubongo.model.placement import Placement, unchecked_placement
from ubongo.model.shape import Shape, allowed_offset, flat_grid_of
from ubongo.model.tile import Tile


@dataclass(frozen=True, init=False, repr=False)
class Pose(Growing):
    """How to lay a flat tile, as a flip, a turn and a move.

    Flip it left to right if `flipped`, turn it clockwise by `turns` steps, and then move it by
    `offset` from its `normalized()` place. A step is a quarter turn, or a sixth of a turn if the
    `grid` is of hexagons or triangles.
    """

    turns: int
    flipped: bool
    offset: Cell
    grid: GridName = "square"

    def __init__(
        self,
        turns: int = 0,
        flipped: bool = False,
        offset: Sequence[int] = (0, 0),
        grid: GridName = "square",
    ) -> None:
        flat_grid = grid_named(grid)
        if not isinstance(flat_grid, FlatGrid):
            raise InvalidValue(f"only a flat shape has a pose, and the {grid} grid has layers")
        # A frozen class refuses assignment, so the fields go straight into its dictionary.
        vars(self).update(
            turns=checks.integer(turns, "a pose's turns") % flat_grid.turns,
            flipped=checks.boolean(flipped, "a pose's flipped"),
            offset=allowed_offset(as_flat_cell(offset, "a pose's offset"), flat_grid),
            grid=flat_grid.name,
        )

    @classmethod
    def of(cls, tile: Tile, placement: Placement, grid: GridName | None = None) -> Pose:
        """The pose that lays the tile on the placement's cells.

        A symmetric tile has several: this is the one with no flip if possible, then fewest turns.
        If a `grid` is given, it must be the tile's.
        """
        poses = allowed_poses(tile)
        cells = checks.instance(placement, Placement, "the placement").cells
        if grid is not None:
            _check_grid(tile, grid)
        shape = Shape(cells, tile.shape.grid)
        offset = flat_grid_of(shape, "has a pose").offset_of(cells)
        wanted = shape.normalized()
        for pose in poses:
            if _oriented(tile, pose) == wanted:
                return cls(pose.turns, pose.flipped, offset, pose.grid)
        raise InvalidValue(
            f"tile {tile.name!r}, with moves {tile.moves!r}, cannot lie as {placement}"
        )

    def place(self, tile: Tile) -> Placement:
        """The tile laid in this pose. A turn or flip that its `moves` forbid is an error."""
        poses = allowed_poses(tile)
        _check_grid(tile, self.grid)
        if Pose(self.turns, self.flipped, grid=self.grid) not in poses:
            move = "flipped" if self.flipped else "turned"
            raise InvalidValue(
                f"tile {tile.name!r} may not be {move}: its moves are {tile.moves!r}"
            )
        shape = _oriented(tile, self).moved(self.offset)
        return unchecked_placement(tile.name, shape.cells)

    def __repr__(self) -> str:
        grid = "" if self.grid == "square" else f", grid={self.grid!r}"
        return f"Pose(turns={self.turns}, flipped={self.flipped}, offset={self.offset}{grid})"


def _check_grid(tile: Tile, grid: GridName) -> None:
    """Refuse a pose's grid that is unknown, or is not the tile's."""
    name = grid_named(grid).name
    if name != tile.shape.grid:
        cause = f"is on the {tile.shape.grid} grid, but the pose on the {name} grid"
        raise InvalidValue(f"tile {tile.name!r} {cause}; give the pose grid={tile.shape.grid!r}")


def allowed_poses(tile: Tile) -> tuple[Pose, ...]:
    """The poses at the origin that a flat tile may take, the simplest first."""
    checks.instance(tile, Tile, "the tile")
    return _poses(tile.moves, flat_grid_of(tile.shape, "has a pose"))


@cache
def _poses(moves: Moves, grid: FlatGrid) -> tuple[Pose, ...]:
    flips = (False, True) if moves == "flip" else (False,)
    turns = (0,) if moves == "slide" else range(grid.turns)
    return tuple(Pose(turn, flipped, grid=grid.name) for flipped in flips for turn in turns)


def _oriented(tile: Tile, pose: Pose) -> Shape:
    """The tile's shape after the pose's flip and turn, but before its move."""
    shape = tile.shape.flipped() if pose.flipped else tile.shape
    return shape.turned(pose.turns)
