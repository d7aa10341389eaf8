"""Plain data as values. It may come from anyone, so every part is checked."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar, cast, get_args

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.names import unknown
from ubongo.base.wording import brief
from ubongo.game.event import Event, EventKind
from ubongo.model.layout.pose import Pose
from ubongo.model.placement import Placement
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import Shape
from ubongo.model.tile import Tile

T = TypeVar("T")

_TILE_EXTRAS = ("fill", "outline", "orientations", "orientations_3d", "copies")  # Never read.
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)


def from_data(kind: type[T], data: object) -> T:
    """Read what `to_data` writes, or what a client sends, checking all of it.

    `kind` is `Shape`, `Tile`, `Puzzle`, `Pose`, `Placement` or `Event`; `list[Placement]` for a
    layout or cover; or `list[Event]` for a history. What `to_data` works out, such as outlines, may
    be left out and is never trusted.
    """
    for known, reader in _READERS:
        if kind == known:
            return cast(T, reader(data))
    raise InvalidType(
        "only a Shape, Tile, Puzzle, Pose, Placement, Event, list[Placement] or list[Event] is read"
        f" from data, not {brief(kind)}"
    )


def parse(text: object) -> Any:
    """JSON text as data, within the limits on size and nesting."""
    if not isinstance(text, str | bytes | bytearray):
        raise InvalidType(f"expected JSON text, not {brief(text)}")
    limits.at_most(len(text), limits.FILE_BYTES, "characters of JSON")
    try:
        source = text if isinstance(text, str) else text.decode(json.detect_encoding(text))
    except UnicodeDecodeError:
        raise InvalidValue("this is not UTF-8 or UTF-16 text") from None
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(source):
        depth += {"[": 1, "{": 1, '"': 0}.get(source[token.start()], -1)
        limits.at_most(depth, limits.NESTING, "levels of nesting")
    try:
        return json.loads(source.removeprefix("\ufeff"), object_pairs_hook=_without_repeats)
    except ValueError as error:
        raise InvalidValue(f"not valid JSON: {str(error)[:200]}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise ValueError(f"the key {brief(key)} is given twice")
        entries[key] = value
    return entries


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put the place in front of the message of a bad value that is met in the block."""
    try:
        yield
    except InvalidValue as error:
        error.args = (f"{place}: {error}", *error.args[1:])
        raise


def record(
    data: object, needed: Collection[str], optional: Collection[str] = ()
) -> Mapping[str, Any]:
    """A JSON object with these keys and no others."""
    if not isinstance(data, Mapping):
        keys = ", ".join(map(repr, needed or optional))
        raise InvalidType(f"expected an object with the keys {keys}, not {brief(data)}")
    for key in data:
        if key not in needed and key not in optional:
            raise unknown("key", key, [*needed, *optional])
    for key in needed:
        if key not in data:
            raise InvalidValue(f"the key {key!r} is missing")
    return data


def array(data: Any, limit: int, what: str) -> list[Any]:
    """A JSON array, or another iterable that is not an object."""
    if isinstance(data, Mapping):
        raise InvalidType(f"the {what} must be a list, not {brief(data)}")
    return checks.listed(data, limit, what)


def layout(data: object) -> list[Placement]:
    """Placements, each of them a `Placement` already or its JSON form."""
    placements = array(data, limits.TILE_COPIES, "placements")
    cells = 0
    for index, item in enumerate(placements):
        if not isinstance(item, Placement):
            with at(f"placement {index + 1}"):
                placements[index] = _placement(item)
        cells += len(placements[index].cells)
        limits.at_most(cells, 2 * limits.CELLS, "cells in a layout")
    return placements


def _placement(data: object) -> Placement:
    entries = record(data, ["tile", "cells"])
    return Placement(entries["tile"], array(entries["cells"], limits.TILE_CELLS, "cells"))


def _pose(data: object) -> Pose:
    return Pose(**record(data, [], ["turns", "flipped", "offset", "grid"]))


def _shape(data: object) -> Shape:
    entries = record(data, ["cells"], ["outline", "grid"])
    return Shape(array(entries["cells"], limits.CELLS, "cells"), entries.get("grid", "square"))


def _tile(data: object) -> Tile:
    entries = record(data, ["name", "cells"], ["moves", "color", "grid", *_TILE_EXTRAS])
    shape = Shape(
        array(entries["cells"], limits.TILE_CELLS, "cells"), entries.get("grid", "square")
    )
    return Tile(entries["name"], shape, entries.get("moves", "flip"), entries.get("color"))


def _puzzle(data: object) -> Puzzle:
    entries = record(data, ["region"], ["tiles", "spares", "clues", "optional", "banned"])
    with at("region"):
        region = _shape(entries["region"])
    lists: dict[str, list[Tile]] = {"tiles": [], "spares": []}
    for key, tiles in lists.items():
        for index, item in enumerate(array(entries.get(key, []), limits.TILE_COPIES, key), 1):
            with at(f"{key}, entry {index}"):
                tiles.append(_tile(item))
    with at("clues"):
        clues = layout(entries.get("clues", []))
    with at("banned"):
        banned = list(map(_placement, array(entries.get("banned", []), limits.OPTIONS, "bans")))
    optional = array(entries.get("optional", []), limits.CELLS, "optional cells")
    return Puzzle(region, *lists.values(), clues=clues, optional=optional, banned=banned)


def _event(data: object) -> Event:
    """Saved games call a claim's one layout `placements`."""
    entries = record(data, ["kind"], ["roll", "player", "at", "layouts", "placements"])
    kind, roll, player, time = map(entries.get, ["kind", "roll", "player", "at"])
    if not isinstance(kind, str) or kind not in get_args(EventKind):
        raise unknown("kind of move", kind, get_args(EventKind))
    layouts = array(entries.get("layouts", []), 2, "layouts")
    layouts += [entries["placements"]] if "placements" in entries else []
    return Event(
        cast(EventKind, kind),
        None if roll is None else checks.integer(roll, "a roll", 1, limits.ROLLS),
        None if player is None else checks.integer(player, "the player", 0, 1),
        tuple(tuple(layout(each)) for each in layouts),
        None if time is None else checks.finite(time, "the time of a move"),
    )


def _history(data: object) -> list[Event]:
    events = []
    for number, entry in enumerate(array(data, limits.EVENTS, "moves"), 1):
        with at(f"move {number}"):
            events.append(_event(entry))
    return events


_READERS: list[tuple[object, Callable[[object], object]]] = [
    (Shape, _shape),
    (Tile, _tile),
    (Puzzle, _puzzle),
    (Pose, _pose),
    (Placement, _placement),
    (list[Placement], layout),
    (Event, _event),
    (list[Event], _history),
]
