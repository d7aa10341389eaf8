"""Writing values as JSON data: dicts, lists, text and numbers. docs/json.md lists the forms.

Each class has a writer, which `form_of.register` names. A higher layer registers its own classes,
as the game does for its events.
"""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal
from functools import singledispatch
from types import NoneType
from typing import Any

from ubongo.base.errors import InvalidType
from ubongo.base.wording import brief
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

_ROUNDED_BY_JAVASCRIPT = 2**53  # From here on, a float cannot hold every whole number.
# The axes about which a tile in a solid may be turned, by its `moves`.
_TURNING_AXES = {"flip": (0, 1, 2), "rotate": (0,), "slide": ()}


def to_data(value: object) -> Any:
    """A value as dicts, lists, text and numbers, ready for `json.dumps`.

    It takes a shape, tile, puzzle, placement, pose, cover, verdict, fault, hint, event or
    refutation, a list or tuple of those, or None. For a game, see `GameState.view`.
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
def _placement(placement: Placement) -> dict[str, Any]:
    return {"tile": placement.tile, "cells": _cells(placement.cells)}


@form_of.register(Cover)
def _cover(cover: Cover) -> Any:
    return to_data(cover.placements)


@form_of.register(Pose)
def _pose(pose: Pose) -> dict[str, Any]:
    return {
        "turns": pose.turns,
        "flipped": pose.flipped,
        "offset": list(pose.offset),
        **grid_entry(grid_named(pose.grid)),
    }


@form_of.register(Fault)
def _fault(fault: Fault) -> dict[str, Any]:
    return {
        "kind": fault.kind,
        "tile": fault.tile,
        "cells": _cells(fault.cells),
        "message": str(fault),
    }


@form_of.register(Verdict)
def _verdict(verdict: Verdict) -> dict[str, Any]:
    return {"ok": verdict.ok, "legal": verdict.legal, "faults": to_data(verdict.faults)}


@form_of.register(Hint)
def _hint(hint: Hint) -> dict[str, Any]:
    return {"remove": to_data(hint.remove), "place": to_data(hint.place)}


@form_of.register(Shape)
def _shape(shape: Shape) -> dict[str, Any]:
    grid = grid_of(shape)
    outline = None if grid.is_solid else _outline(shape)
    return {**grid_entry(grid), "cells": _cells(shape.cells), "outline": outline}


def _outline(shape: Shape) -> list[Any]:
    """Return a flat shape's polygons. Each is a list of rings, and a ring is a list of points."""
    polygons = []
    for polygon in shape.outline():
        polygons.append([list(map(list, ring)) for ring in polygon])
    return polygons


def _cells(cells: Iterable[Cell]) -> list[list[int]]:
    return [list(cell) for cell in sorted(cells)]


@form_of.register(Tile)
def tile_form(tile: Tile, in_space: bool = False) -> dict[str, Any]:
    """Return a tile's JSON form.

    A solid tile also gets `orientations_3d`, the ways in which it can lie in a solid region. So
    does a flat tile with `in_space`, which says that it goes in such a region.
    """
    is_solid = grid_of(tile.shape).is_solid
    form = {
        "name": tile.name,
        "moves": tile.moves,
        "color": tile.color,
        "fill": fill_of(tile),
        **_shape(tile.shape),
        "orientations": _solid_orientations(tile) if is_solid else _flat_orientations(tile),
    }
    if in_space or is_solid:
        form["orientations_3d"] = _orientations_in_space(tile)
    return form


def _flat_orientations(tile: Tile) -> list[dict[str, Any]]:
    """Return each orientation with its pose, and the indices that a turn and a flip lead to."""
    shapes = tile.orientations
    simplest_poses: dict[frozenset[Cell], Pose] = {}
    for pose in allowed_poses(tile):  # The simplest come first.
        simplest_poses.setdefault(pose.place(tile).cells, pose)
    forms = []
    for shape in shapes:
        pose = simplest_poses[shape.cells]
        form = {
            **_shape(shape),
            "turns": pose.turns,
            "flipped": pose.flipped,
            "turn": None if tile.moves == "slide" else shapes.index(shape.turned()),
            "flip": shapes.index(shape.flipped()) if tile.moves == "flip" else None,
        }
        forms.append(form)
    return forms


def _solid_orientations(tile: Tile) -> list[dict[str, Any]]:
    """Return each orientation of a solid tile, with None for all that only a flat one has."""
    no_pose = {"turns": None, "flipped": None, "turn": None, "flip": None}
    return [_shape(shape) | no_pose for shape in tile.orientations]


def _orientations_in_space(tile: Tile) -> list[dict[str, Any]]:
    """Return each orientation in a solid, with the index that a turn about each axis leads to.

    The index is None for an axis about which the tile may not be turned.
    """
    shapes = orientations_on(tile, CUBIC)
    forms = []
    for shape in shapes:
        after_turn: list[int | None] = [None, None, None]
        for axis in _TURNING_AXES[tile.moves]:
            after_turn[axis] = shapes.index(shape.turned(axis=axis))
        forms.append({"cells": _cells(shape.cells), "turn": after_turn})
    return forms


@form_of.register(Puzzle)
def _puzzle(puzzle: Puzzle) -> dict[str, Any]:
    in_space = grid_of(puzzle.region).is_solid
    form: dict[str, Any] = {
        "region": _shape(puzzle.region),
        "tiles": [tile_form(tile, in_space) for tile in puzzle.tiles],
        "spares": [tile_form(tile, in_space) for tile in puzzle.spares],
    }
    rules = {
        "clues": to_data(puzzle.clues),
        "optional": _cells(puzzle.optional),
        "banned": [_placement(ban) for ban in puzzle.banned],
    }
    if any(rules.values()):
        form |= rules
    return form


@form_of.register(Refutation)
def _refutation(proof: Refutation) -> dict[str, Any]:
    """Return a refutation's form. In one of an exact cover, items take the place of cells."""
    order = sorted(proof.cells) if isinstance(proof.puzzle, Puzzle) else proof.puzzle.labels
    weights = [{"cell": _label(cell), "weight": weight} for cell, weight in proof.weights.items()]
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
