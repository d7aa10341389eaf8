"""Writing values as JSON data: dicts, lists, text and numbers. docs/json.md lists the forms.

Each class has a writer, which `form_of.register` names. A higher layer registers its own classes,
as the game does for its events.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import singledispatch
from types import NoneType
from typing import Any, Protocol, TypeVar, overload

from ubongo.base.errors import InvalidType
from ubongo.base.wording import brief
from ubongo.grids.grid import Cell, Grid
from ubongo.grids.known import grid_entry, grid_named
from ubongo.model.cover import Cover
from ubongo.model.faults import Fault, Verdict
from ubongo.model.layout.hint import Hint
from ubongo.model.layout.pose import Pose, allowed_poses
from ubongo.model.placement import Placement
from ubongo.model.proofs.refutation import Refutation
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import Tile, fill_of, orientations_on

from .json_types import (
    FaultData,
    HintData,
    Orientation3DData,
    OrientationData,
    PlacementData,
    PoseData,
    PuzzleData,
    RefutationData,
    ShapeData,
    TileData,
    VerdictData,
    WeightData,
)

Data = TypeVar("Data", covariant=True)

_ROUNDED_BY_JAVASCRIPT = 2**53  # From here on, a float cannot hold every whole number.
# The axes about which a tile in a solid may be turned, by its `moves`.
_TURNING_AXES = {"flip": (0, 1, 2), "rotate": (0,), "slide": ()}


class WritesItself(Protocol[Data]):
    """A value of a higher layer. Its writer is a method, which tells the type of its form."""

    def _form(self) -> Data: ...


@overload
def to_data(value: None) -> None: ...
@overload
def to_data(value: Shape) -> ShapeData: ...
@overload
def to_data(value: Tile) -> TileData: ...
@overload
def to_data(value: Puzzle) -> PuzzleData: ...
@overload
def to_data(value: Placement) -> PlacementData: ...
@overload
def to_data(value: Pose) -> PoseData: ...
@overload
def to_data(value: Verdict) -> VerdictData: ...
@overload
def to_data(value: Fault) -> FaultData: ...
@overload
def to_data(value: Hint) -> HintData: ...
@overload
def to_data(value: Refutation) -> RefutationData: ...
@overload
def to_data(value: WritesItself[Data]) -> Data: ...
@overload
def to_data(value: Sequence[Placement]) -> list[PlacementData]: ...
@overload
def to_data(value: Sequence[Shape]) -> list[ShapeData]: ...
@overload
def to_data(value: Sequence[Tile]) -> list[TileData]: ...
@overload
def to_data(value: Sequence[Puzzle]) -> list[PuzzleData]: ...
@overload
def to_data(value: Sequence[Pose]) -> list[PoseData]: ...
@overload
def to_data(value: Sequence[Verdict]) -> list[VerdictData]: ...
@overload
def to_data(value: Sequence[Fault]) -> list[FaultData]: ...
@overload
def to_data(value: Sequence[Hint]) -> list[HintData]: ...
@overload
def to_data(value: Sequence[Refutation]) -> list[RefutationData]: ...
@overload
def to_data(value: Sequence[WritesItself[Data]]) -> list[Data]: ...
@overload
def to_data(value: Sequence[object]) -> list[Any]: ...
def to_data(value: object) -> Any:
    """A value as dicts, lists, text and numbers, ready for `json.dumps`.

    It takes a shape, tile, puzzle, placement, pose, cover, verdict, fault, hint, event or
    refutation, a list or tuple of those, or None. For a game, see `GameState.view`. A type
    checker knows each form: that of a `Puzzle` is a `PuzzleData`, and so on.
    """
    if isinstance(value, list | tuple):
        return [form_of(item) for item in value]
    return form_of(value)


def count_form(number: int, key: str = "count") -> dict[str, Any]:
    """Return a whole number under `key`, with its digits beside it if JavaScript would round it."""
    if abs(number) < _ROUNDED_BY_JAVASCRIPT:
        return {key: number}
    digits = f"{Decimal(number):f}"  # `str` refuses an int with thousands of digits.
    return {key: number, f"{key}_text": digits}


@singledispatch
def form_of(value: object) -> Any:
    """Return the JSON form of one value, by the writer that is registered for its class."""
    raise InvalidType(f"{brief(value)} has no JSON form")


@form_of.register(NoneType)
def _null(value: None) -> None:
    return None


@form_of.register(Placement)
def _placement(placement: Placement) -> PlacementData:
    return {"tile": placement.tile, "cells": _cells(placement.cells)}


@form_of.register(Cover)
def _cover(cover: Cover) -> list[PlacementData]:
    return to_data(cover.placements)


@form_of.register(Pose)
def _pose(pose: Pose) -> PoseData:
    return {
        "turns": pose.turns,
        "flipped": pose.flipped,
        "offset": list(pose.offset),
        **grid_entry(grid_named(pose.grid)),
    }


@form_of.register(Fault)
def _fault(fault: Fault) -> FaultData:
    return {
        "kind": fault.kind,
        "tile": fault.tile,
        "cells": _cells(fault.cells),
        "message": str(fault),
    }


@form_of.register(Verdict)
def _verdict(verdict: Verdict) -> VerdictData:
    return {"ok": verdict.ok, "legal": verdict.legal, "faults": to_data(verdict.faults)}


@form_of.register(Hint)
def _hint(hint: Hint) -> HintData:
    return {"remove": to_data(hint.remove), "place": to_data(hint.place)}


@form_of.register(Shape)
def _shape(shape: Shape) -> ShapeData:
    grid = grid_of(shape)
    outline = None if grid.is_solid else _outline(shape)
    return {**grid_entry(grid), "cells": _cells(shape.cells), "outline": outline}


def _outline(shape: Shape) -> list[list[list[list[float]]]]:
    """Return a flat shape's polygons. Each is a list of rings, and a ring is a list of points."""
    polygons = []
    for polygon in shape.outline():
        polygons.append([list(map(list, ring)) for ring in polygon])
    return polygons


def _cells(cells: Iterable[Cell]) -> list[list[int]]:
    return [list(cell) for cell in sorted(cells)]


@form_of.register(Tile)
def tile_form(tile: Tile, grid: Grid | None = None) -> TileData:
    """Return a tile's JSON form.

    A solid tile also gets `orientations_3d`, the ways in which it can lie in a solid region. So
    does a flat tile, if the `grid` of the region that it goes in is solid.
    """
    own_grid = grid_of(tile.shape)
    is_solid = own_grid.is_solid
    shape = _shape(tile.shape)
    form: TileData = {
        "name": tile.name,
        "moves": tile.moves,
        "color": tile.color,
        "fill": fill_of(tile),
        "cells": shape["cells"],
        "outline": shape["outline"],
        "orientations": _solid_orientations(tile) if is_solid else _flat_orientations(tile),
    }
    if "grid" in shape:
        form["grid"] = shape["grid"]
    space = own_grid if is_solid or grid is None else grid
    if space.is_solid:
        form["orientations_3d"] = _orientations_in_space(tile, space)
    return form


def _flat_orientations(tile: Tile) -> list[OrientationData]:
    """Return each orientation with its pose, and the indices that a turn and a flip lead to."""
    shapes = tile.orientations
    simplest_poses: dict[frozenset[Cell], Pose] = {}
    for pose in allowed_poses(tile):  # The simplest come first.
        simplest_poses.setdefault(pose.place(tile).cells, pose)
    forms = []
    for shape in shapes:
        pose = simplest_poses[shape.cells]
        form: OrientationData = {
            **_shape(shape),
            "turns": pose.turns,
            "flipped": pose.flipped,
            "turn": None if tile.moves == "slide" else shapes.index(shape.turned()),
            "flip": shapes.index(shape.flipped()) if tile.moves == "flip" else None,
        }
        forms.append(form)
    return forms


def _solid_orientations(tile: Tile) -> list[OrientationData]:
    """Return each orientation of a solid tile, with None for all that only a flat one has."""
    return [
        {**_shape(shape), "turns": None, "flipped": None, "turn": None, "flip": None}
        for shape in tile.orientations
    ]


def _orientations_in_space(tile: Tile, grid: Grid) -> list[Orientation3DData]:
    """Return each orientation in a solid, with the index that a turn about each axis leads to.

    The index is None for an axis about which the tile may not be turned.
    """
    shapes = orientations_on(tile, grid)
    index_of = {shape: index for index, shape in enumerate(shapes)}
    forms: list[Orientation3DData] = []
    for shape in shapes:
        after_turn: list[int | None] = [None, None, None]
        for axis in _TURNING_AXES[tile.moves]:
            after_turn[axis] = index_of[shape.turned(axis=axis)]
        forms.append({"cells": _cells(shape.cells), "turn": after_turn})
    return forms


@form_of.register(Puzzle)
def _puzzle(puzzle: Puzzle) -> PuzzleData:
    grid = grid_of(puzzle.region)
    form: PuzzleData = {
        "region": _shape(puzzle.region),
        "tiles": [tile_form(tile, grid) for tile in puzzle.tiles],
        "spares": [tile_form(tile, grid) for tile in puzzle.spares],
    }
    if puzzle.clues or puzzle.optional or puzzle.banned:
        form["clues"] = to_data(puzzle.clues)
        form["optional"] = _cells(puzzle.optional)
        form["banned"] = [_placement(ban) for ban in puzzle.banned]
    return form


@form_of.register(Refutation)
def _refutation(proof: Refutation) -> RefutationData:
    """Return a refutation's form. In one of an exact cover, items take the place of cells."""
    order = sorted(proof.cells) if isinstance(proof.puzzle, Puzzle) else proof.puzzle.labels
    weights: list[WeightData] = [
        {"cell": _label(cell), "weight": weight} for cell, weight in proof.weights.items()
    ]
    return {
        "kind": proof.kind,
        "tile": proof.tile,
        "cells": [_label(cell) for cell in order if cell in proof.cells],
        "weights": weights,
        "message": str(proof),
    }


def _label(item: object) -> Any:
    """Return a cell or an item as data: a tuple as a list, an int as it is, all else as text."""
    if isinstance(item, tuple):
        return [_label(part) for part in item]
    return item if type(item) is int else str(item)
