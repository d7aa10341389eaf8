"""Values as plain data."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from ubongo.base import checks
from ubongo.base.errors import InvalidType
from ubongo.base.wording import brief
from ubongo.game.event import Event
from ubongo.grids.cubic import CUBIC
from ubongo.grids.grid import Cell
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


def to_data(value: object) -> Any:
    """A value as dicts, lists, text and numbers, ready for `json.dumps`.

    It takes a shape, tile, puzzle, placement, pose, cover, verdict, fault, hint, event or
    refutation, a list or tuple of those, or None. For a game, see `GameState.view`.
    """
    if isinstance(value, list | tuple):
        return [_form(item) for item in value]
    return _form(value)


def count_form(number: int, key: str = "count") -> dict[str, Any]:
    """A count, or another whole number; and beside it as text, if JavaScript would round it."""
    if abs(number) < 2**53:
        return {key: number}
    return {key: number, f"{key}_text": f"{Decimal(number):f}"}


def _form(value: object) -> Any:
    match value:
        case None:
            return None
        case Placement(tile, cells):
            return {"tile": tile, "cells": _cells(cells)}
        case Shape():
            return _shape(value)
        case Tile():
            return tile_form(value)
        case Puzzle():
            return _puzzle(value)
        case Cover():
            return to_data(value.placements)
        case Pose(turns, flipped, offset, grid):
            form = {"turns": turns, "flipped": flipped, "offset": list(offset)}
            return form | grid_entry(grid_named(grid))
        case Fault(kind, name, cells):
            return {"kind": kind, "tile": name, "cells": _cells(cells), "message": str(value)}
        case Verdict(faults):
            return {"ok": value.ok, "legal": value.legal, "faults": to_data(faults)}
        case Hint(remove, place):
            return {"remove": to_data(remove), "place": to_data(place)}
        case Event():
            layouts = checks.listed(value.layouts, 2, "layouts")
            return event_form(value) | {"layouts": list(map(to_data, layouts))}
        case Refutation():
            return _refutation(value)
    raise InvalidType(f"{brief(value)} has no JSON form")


def event_form(event: Event) -> dict[str, Any]:
    """All but its layouts."""
    return {"kind": event.kind, "roll": event.roll, "player": event.player, "at": event.at}


def _cells(cells: Iterable[Cell]) -> list[list[int]]:
    return [list(cell) for cell in sorted(cells)]


def _shape(shape: Shape) -> dict[str, Any]:
    outline = None
    if not grid_of(shape).is_solid:
        outline = [[list(map(list, ring)) for ring in polygon] for polygon in shape.outline()]
    return {**grid_entry(grid_of(shape)), "cells": _cells(shape.cells), "outline": outline}


def tile_form(tile: Tile, in_space: bool = False) -> dict[str, Any]:
    """A tile's JSON form. If it is solid, or goes in a solid, its ways to lie there are added."""
    form = {
        "name": tile.name,
        "moves": tile.moves,
        "color": tile.color,
        "fill": fill_of(tile),
        **_shape(tile.shape),
        "orientations": _orientations(tile),
    }
    if in_space or grid_of(tile.shape).is_solid:
        form["orientations_3d"] = _orientations_in_space(tile)
    return form


def _orientations(tile: Tile) -> list[dict[str, Any]]:
    """Each with its pose, and with the numbers of those that a turn and a flip lead to."""
    shapes = tile.orientations
    if grid_of(tile.shape).is_solid:
        flat_only = dict.fromkeys(["turns", "flipped", "turn", "flip"])
        return [_shape(shape) | flat_only for shape in shapes]
    # The simplest pose of each is written last.
    poses = {pose.place(tile).cells: pose for pose in reversed(allowed_poses(tile))}
    return [
        _shape(shape)
        | {
            "turns": poses[shape.cells].turns,
            "flipped": poses[shape.cells].flipped,
            "turn": None if tile.moves == "slide" else shapes.index(shape.turned()),
            "flip": shapes.index(shape.flipped()) if tile.moves == "flip" else None,
        }
        for shape in shapes
    ]


def _orientations_in_space(tile: Tile) -> list[dict[str, Any]]:
    """Each with the numbers of those that a turn about each axis leads to, if it is allowed."""
    shapes = orientations_on(tile, CUBIC)
    axes = {"flip": (0, 1, 2), "rotate": (0,), "slide": ()}[tile.moves]
    return [
        {
            "cells": _cells(shape.cells),
            "turn": [shapes.index(shape.turned(axis=k)) if k in axes else None for k in range(3)],
        }
        for shape in shapes
    ]


def _puzzle(puzzle: Puzzle) -> dict[str, Any]:
    in_space = grid_of(puzzle.region).is_solid
    rules = {
        "clues": to_data(puzzle.clues),
        "optional": _cells(puzzle.optional),
        "banned": list(map(_form, puzzle.banned)),
    }
    return {
        "region": _shape(puzzle.region),
        "tiles": [tile_form(tile, in_space) for tile in puzzle.tiles],
        "spares": [tile_form(tile, in_space) for tile in puzzle.spares],
        **(rules if any(rules.values()) else {}),
    }


def _refutation(proof: Refutation) -> dict[str, Any]:
    whole = proof.puzzle
    order = sorted(proof.cells) if isinstance(whole, Puzzle) else whole.labels
    cells = [_label(cell) for cell in order if cell in proof.cells]
    weights = [{"cell": _label(cell), "weight": weight} for cell, weight in proof.weights.items()]
    parts = {"kind": proof.kind, "tile": proof.tile, "cells": cells, "weights": weights}
    return parts | {"message": str(proof)}


def _label(item: object) -> Any:
    """A cell or an item. What is no text, whole number or tuple of those is given as text."""
    if isinstance(item, tuple):
        return list(map(_label, item))
    return item if type(item) is int else str(item)
