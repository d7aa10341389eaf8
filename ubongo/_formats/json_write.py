"""Values as plain data."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from ubongo._base.errors import InvalidType
from ubongo._base.wording import brief
from ubongo._grids.grid import Cell
from ubongo._model.cover import Cover
from ubongo._model.hint import Hint
from ubongo._model.placement import Placement
from ubongo._model.pose import Pose, allowed_poses
from ubongo._model.puzzle import Puzzle
from ubongo._model.shape import Shape, grid_of
from ubongo._model.tile import Tile, fill_of
from ubongo._model.verify import Fault, Verdict


def to_data(value: object) -> Any:
    """A value as dicts, lists, text and numbers, ready for `json.dumps`.

    It takes a shape, tile, puzzle, placement, pose, cover, verdict, fault or hint, a list or tuple
    of those, or None. For a game, see `GameState.view`.
    """
    if isinstance(value, list | tuple):
        return [_form(item) for item in value]
    return _form(value)


def _form(value: object) -> Any:
    for kind, writer in _WRITERS:
        if isinstance(value, kind):
            return writer(value)
    if value is not None:
        raise InvalidType(f"{brief(value)} has no JSON form")
    return None


def _cells(cells: Iterable[Cell]) -> list[list[int]]:
    return [list(cell) for cell in sorted(cells)]


def _shape(shape: Shape) -> dict[str, Any]:
    outline = None
    if not grid_of(shape).is_solid:
        outline = [[list(map(list, ring)) for ring in polygon] for polygon in shape.outline()]
    return {"cells": _cells(shape.cells), "outline": outline}


def _tile(tile: Tile) -> dict[str, Any]:
    return {
        "name": tile.name,
        "moves": tile.moves,
        "color": tile.color,
        "fill": fill_of(tile),
        **_shape(tile.shape),
        "orientations": _orientations(tile),
    }


def _orientations(tile: Tile) -> list[dict[str, Any]]:
    """Each with its pose, and with the numbers of those that a turn and a flip lead to."""
    shapes = tile.orientations
    if grid_of(tile.shape).is_solid:
        flat_only = dict.fromkeys(["turns", "flipped", "turn", "flip"])
        return [_shape(shape) | flat_only for shape in shapes]
    # The simplest pose of each is written last.
    poses = {pose.place(tile).shape: pose for pose in reversed(allowed_poses(tile))}
    return [
        _shape(shape)
        | {
            "turns": poses[shape].turns,
            "flipped": poses[shape].flipped,
            "turn": None if tile.moves == "slide" else shapes.index(shape.turned()),
            "flip": shapes.index(shape.flipped()) if tile.moves == "flip" else None,
        }
        for shape in shapes
    ]


def _puzzle(puzzle: Puzzle) -> dict[str, Any]:
    return {
        "region": _shape(puzzle.region),
        "tiles": to_data(puzzle.tiles),
        "spares": to_data(puzzle.spares),
    }


def _placement(placement: Placement) -> dict[str, Any]:
    return {"tile": placement.tile, "cells": _cells(placement.cells)}


def _pose(pose: Pose) -> dict[str, Any]:
    return {"turns": pose.turns, "flipped": pose.flipped, "offset": list(pose.offset)}


def _cover(cover: Cover) -> list[dict[str, Any]]:
    return [_placement(placement) for placement in cover]


def _fault(fault: Fault) -> dict[str, Any]:
    cells = _cells(fault.cells)
    return {"kind": fault.kind, "tile": fault.tile, "cells": cells, "message": str(fault)}


def _verdict(verdict: Verdict) -> dict[str, Any]:
    return {"ok": verdict.ok, "legal": verdict.legal, "faults": to_data(verdict.faults)}


def _hint(hint: Hint) -> dict[str, Any]:
    return {"remove": to_data(hint.remove), "place": to_data(hint.place)}


_WRITERS: list[tuple[type, Callable[[Any], Any]]] = [
    (Placement, _placement),
    (Shape, _shape),
    (Tile, _tile),
    (Puzzle, _puzzle),
    (Pose, _pose),
    (Cover, _cover),
    (Fault, _fault),
    (Verdict, _verdict),
    (Hint, _hint),
]
