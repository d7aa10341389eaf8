"""The types of the JSON forms, for type checkers. At run time each form is a plain dict.

`data/schema.json` describes every key, under the same names without "Data". A cell is a list of
two or three numbers.

The annotations here are evaluated, since `NotRequired` in a string is not seen at run time.
"""

from typing import Any, NotRequired, TypedDict

from ubongo.exact.refutation.claim import RefutationKind
from ubongo.grids.grid import GridName, Moves
from ubongo.model.faults import FaultKind


class ShapeData(TypedDict):
    """The JSON form of a `Shape`."""

    grid: NotRequired[GridName]
    cells: list[list[int]]
    outline: list[list[list[list[float]]]] | None


class OrientationData(ShapeData):
    """A way for a tile to lie, with its pose and the indices that a turn and a flip lead to."""

    turns: int | None
    flipped: bool | None
    turn: int | None
    flip: int | None


class Orientation3DData(TypedDict):
    """A way for a tile to lie in space, with the index that a turn about each axis leads to."""

    cells: list[list[int]]
    turn: list[int | None]


class TileData(ShapeData):
    """The JSON form of a `Tile`."""

    name: str
    moves: Moves
    color: str | None
    fill: str
    orientations: list[OrientationData]
    orientations_3d: NotRequired[list[Orientation3DData]]


class PlacementData(TypedDict):
    """The JSON form of a `Placement`. That of a cover or a layout is a list of these."""

    tile: str
    cells: list[list[int]]


class PuzzleData(TypedDict):
    """The JSON form of a `Puzzle`. It has all of its last three keys, or none."""

    region: ShapeData
    tiles: list[TileData]
    spares: list[TileData]
    clues: NotRequired[list[PlacementData]]
    optional: NotRequired[list[list[int]]]
    banned: NotRequired[list[PlacementData]]


class PoseData(TypedDict):
    """The JSON form of a `Pose`."""

    turns: int
    flipped: bool
    offset: list[int]
    grid: NotRequired[GridName]


class FaultData(TypedDict):
    """The JSON form of a `Fault`."""

    kind: FaultKind
    tile: str | None
    cells: list[list[int]]
    message: str


class VerdictData(TypedDict):
    """The JSON form of a `Verdict`."""

    ok: bool
    legal: bool
    faults: list[FaultData]


class HintData(TypedDict):
    """The JSON form of a `Hint`."""

    remove: list[PlacementData]
    place: PlacementData | None


class WeightData(TypedDict):
    """A weight in a refutation. It is on a cell, or on any item of an exact cover."""

    cell: Any
    weight: int


class RefutationData(TypedDict):
    """The JSON form of a `Refutation`. In one of an exact cover, `cells` holds items."""

    kind: RefutationKind
    tile: str | None
    cells: list[Any]
    weights: list[WeightData]
    message: str


class TileWithCopiesData(TileData):
    """A tile of an exported deck."""

    copies: int


class RollData(TypedDict):
    """A roll of an exported deck, with a cover or the proof that it has none."""

    roll: int
    tiles: list[str]
    count: int
    count_text: NotRequired[str]
    cover: list[PlacementData] | None
    reason: str | None
    refutation: RefutationData | None


class BoardData(TypedDict):
    """A board of an exported deck."""

    name: str
    region: ShapeData
    rolls: list[RollData]


class DeckData(TypedDict):
    """What `export_deck` returns."""

    format: int
    name: str
    grid: NotRequired[GridName]
    fingerprint: str
    tiles: list[TileWithCopiesData]
    boards: list[BoardData]
