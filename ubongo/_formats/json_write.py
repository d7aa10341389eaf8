"""Values as plain data."""

from __future__ import annotations

from collections.abc import Iterable
from functools import singledispatch
from typing import Any

from ubongo._base import limits
from ubongo._base.errors import InvalidType
from ubongo._grids.grid import Cell
from ubongo._model.pose import Pose, allowed_poses
from ubongo._model.puzzle import Cover, Placement, Puzzle
from ubongo._model.shape import Shape
from ubongo._model.tile import Tile
from ubongo._model.verify import Fault, Verdict
from ubongo._render.values import color_of


def to_data(value: object) -> Any:
    """A value as dicts, lists, text and numbers, ready for `json.dumps`.

    It takes a shape, tile, puzzle, placement, pose, cover, verdict, fault or hint, a list or tuple
    of those, or None. For a game, see `GameState.view`.
    """
    if isinstance(value, list | tuple):
        return [form(item) for item in value]
    return form(value)


@singledispatch
def form(value: object) -> Any:
    """One value's form. A higher layer registers its own values here."""
    if value is not None:
        raise InvalidType(f"{limits.brief(value)} has no JSON form")


def _cells(cells: Iterable[Cell]) -> list[list[int]]:
    return [list(cell) for cell in sorted(cells)]


@form.register
def _shape(shape: Shape) -> dict[str, Any]:
    outline = None
    if shape.dimension == 2:
        outline = [[list(map(list, ring)) for ring in polygon] for polygon in shape.outline()]
    return {"cells": _cells(shape.cells), "outline": outline}


@form.register
def _tile(tile: Tile) -> dict[str, Any]:
    return {
        "name": tile.name,
        "moves": tile.moves,
        "color": tile.color,
        "fill": color_of(tile),
        **_shape(tile.shape),
        "orientations": _orientations(tile),
    }


def _orientations(tile: Tile) -> list[dict[str, Any]]:
    """Each with its pose, and with the numbers of those that a turn and a flip lead to."""
    shapes = tile.orientations
    if tile.shape.dimension == 3:
        flat_only = dict.fromkeys(["turns", "flipped", "turn", "flip"])
        return [_shape(shape) | flat_only for shape in shapes]
    poses = {
        Pose(*pose).place(tile).shape: pose for pose in reversed(allowed_poses(tile))
    }  # The simplest pose of each is written last.
    return [
        _shape(shape)
        | {
            "turns": poses[shape][0],
            "flipped": poses[shape][1],
            "turn": None if tile.moves == "slide" else shapes.index(shape.turned()),
            "flip": shapes.index(shape.flipped()) if tile.moves == "flip" else None,
        }
        for shape in shapes
    ]


@form.register
def _puzzle(puzzle: Puzzle) -> dict[str, Any]:
    return {
        "region": _shape(puzzle.region),
        "tiles": to_data(puzzle.tiles),
        "spares": to_data(puzzle.spares),
    }


@form.register
def _placement(placement: Placement) -> dict[str, Any]:
    return {"tile": placement.tile, "cells": _cells(placement.cells)}


@form.register
def _pose(pose: Pose) -> dict[str, Any]:
    return {"turns": pose.turns, "flipped": pose.flipped, "offset": list(pose.offset)}


@form.register
def _cover(cover: Cover) -> list[dict[str, Any]]:
    return [_placement(placement) for placement in cover]


@form.register
def _fault(fault: Fault) -> dict[str, Any]:
    cells = _cells(fault.cells)
    return {"kind": fault.kind, "tile": fault.tile, "cells": cells, "message": str(fault)}


@form.register
def _verdict(verdict: Verdict) -> dict[str, Any]:
    return {"ok": verdict.ok, "legal": verdict.legal, "faults": to_data(verdict.faults)}
