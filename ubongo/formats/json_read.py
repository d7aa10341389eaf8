"""Reading values from JSON data. The data may come from anyone, so every part is checked.

Each kind of value has a reader, which `reads` registers. A higher layer registers its own kinds,
as the game does for its events, and builds their readers from `record`, `array` and `at`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.names import unknown
from ubongo.base.wording import brief
from ubongo.model.layout.pose import Pose
from ubongo.model.placement import Placement
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import Shape
from ubongo.model.tile import Tile

T = TypeVar("T")
Reader = TypeVar("Reader", bound=Callable[[object], object])

# Each kind with its reader. This is no dict, because a caller's `kind` may not be hashable.
_READERS: list[tuple[object, Callable[[object], object]]] = []

# A tile's form may have these keys, which are worked out in writing it and are never read.
_IGNORED_TILE_KEYS = ("fill", "outline", "orientations", "orientations_3d", "copies")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)
_BYTE_ORDER_MARK = "\ufeff"
_LONGEST_COMPLAINT = 200  # A message quotes so many characters of the parser's own.


def from_data(kind: type[T], data: object) -> T:
    """Read what `to_data` writes, or what a client sends, checking all of it.

    `kind` is `Shape`, `Tile`, `Puzzle`, `Pose`, `Placement` or `Event`; `list[Placement]` for a
    layout or cover; or `list[Event]` for a history. What `to_data` works out, such as outlines, may
    be left out and is never trusted.
    """
    for known_kind, reader in _READERS:
        if kind == known_kind:
            return cast(T, reader(data))
    raise InvalidType(
        "only a Shape, Tile, Puzzle, Pose, Placement, Event, list[Placement] or list[Event] is read"
        f" from data, not {brief(kind)}"
    )


def reads(kind: object) -> Callable[[Reader], Reader]:
    """Return a decorator that makes a function the one that `from_data` calls for `kind`."""

    def register(reader: Reader) -> Reader:
        _READERS.append((kind, reader))
        return reader

    return register


def parse(text: object) -> Any:
    """Return the data in JSON text, which must keep to the limits on size and nesting."""
    if not isinstance(text, str | bytes | bytearray):
        raise InvalidType(f"expected JSON text, not {brief(text)}")
    limits.at_most(len(text), limits.FILE_BYTES, "characters of JSON")
    try:
        source = text if isinstance(text, str) else text.decode(json.detect_encoding(text))
    except UnicodeDecodeError:
        raise InvalidValue("this is not UTF-8 or UTF-16 text") from None
    _check_nesting(source)
    try:
        return json.loads(source.removeprefix(_BYTE_ORDER_MARK), object_pairs_hook=_without_repeats)
    except ValueError as error:
        raise InvalidValue(f"not valid JSON: {str(error)[:_LONGEST_COMPLAINT]}") from None


def _check_nesting(source: str) -> None:
    """Refuse deeply nested brackets before they can exhaust the parser's stack."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(source):
        first_char = source[token.start()]
        if first_char in "[{":
            depth += 1
            limits.at_most(depth, limits.NESTING, "levels of nesting")
        elif first_char in "]}":
            depth -= 1


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return a JSON object's pairs as a dict, but refuse a key that comes twice."""
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise ValueError(f"the key {brief(key)} is given twice")
        entries[key] = value
    return entries


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put `place` in front of the message of any `InvalidValue` that the block raises."""
    try:
        yield
    except InvalidValue as error:
        error.args = (f"{place}: {error}", *error.args[1:])
        raise


def record(
    data: object, needed: Collection[str], optional: Collection[str] = ()
) -> Mapping[str, Any]:
    """Return `data`, which must be a JSON object with all `needed` keys and no unknown one."""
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
    """Return a JSON array as a new list. Any other iterable will do too, except an object."""
    if isinstance(data, Mapping):
        raise InvalidType(f"the {what} must be a list, not {brief(data)}")
    return checks.listed(data, limit, what)


@reads(list[Placement])
def layout(data: object) -> list[Placement]:
    """Read a list of placements, each of which may be a `Placement` already or its JSON form."""
    placements = []
    n_cells = 0
    for number, placement in enumerate(array(data, limits.TILE_COPIES, "placements"), 1):
        if not isinstance(placement, Placement):
            with at(f"placement {number}"):
                placement = _placement(placement)
        n_cells += len(placement.cells)
        limits.at_most(n_cells, 2 * limits.CELLS, "cells in a layout")
        placements.append(placement)
    return placements


@reads(Placement)
def _placement(data: object) -> Placement:
    entries = record(data, ["tile", "cells"])
    return Placement(entries["tile"], array(entries["cells"], limits.TILE_CELLS, "cells"))


@reads(Pose)
def _pose(data: object) -> Pose:
    return Pose(**record(data, [], ["turns", "flipped", "offset", "grid"]))


@reads(Shape)
def _shape(data: object) -> Shape:
    entries = record(data, ["cells"], ["outline", "grid"])
    cells = array(entries["cells"], limits.CELLS, "cells")
    return Shape(cells, entries.get("grid", "square"))


@reads(Tile)
def _tile(data: object) -> Tile:
    entries = record(data, ["name", "cells"], ["moves", "color", "grid", *_IGNORED_TILE_KEYS])
    cells = array(entries["cells"], limits.TILE_CELLS, "cells")
    shape = Shape(cells, entries.get("grid", "square"))
    return Tile(entries["name"], shape, entries.get("moves", "flip"), entries.get("color"))


@reads(Puzzle)
def _puzzle(data: object) -> Puzzle:
    entries = record(data, ["region"], ["tiles", "spares", "clues", "optional", "banned"])
    with at("region"):
        region = _shape(entries["region"])
    tiles = _tiles_under("tiles", entries)
    spares = _tiles_under("spares", entries)
    with at("clues"):
        clues = layout(entries.get("clues", []))
    with at("banned"):
        bans = array(entries.get("banned", []), limits.OPTIONS, "bans")
        banned = [_placement(ban) for ban in bans]
    optional = array(entries.get("optional", []), limits.CELLS, "optional cells")
    return Puzzle(region, tiles, spares, clues=clues, optional=optional, banned=banned)


def _tiles_under(key: str, entries: Mapping[str, Any]) -> list[Tile]:
    """Read the list of tiles that a puzzle's form has under this key, if it has one."""
    tiles = []
    for number, form in enumerate(array(entries.get(key, []), limits.TILE_COPIES, key), 1):
        with at(f"{key}, entry {number}"):
            tiles.append(_tile(form))
    return tiles
