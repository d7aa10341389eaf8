"""The puzzles of cubes or of balls in a BurrTools file.

A cube `(layer, row, col)` is its `(z, y, x)`. For a ball those three are its centre, as
`grids/spherical.py` has it, and each shape of balls is moved to the origin.

A file has a list of shapes, each a <voxel>, and a list of problems. A problem names one shape as
its <result>, which is our region, and others as its pieces, which are our tiles. Its <bitmap> says
which colours of a piece may lie on which colours of the result.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ubongo.base import limits
from ubongo.base.errors import InvalidValue, LimitExceeded
from ubongo.base.files.text import Mistakes, PathLike, shown
from ubongo.base.wording import brief, printable
from ubongo.grids.cubic import CUBIC
from ubongo.grids.grid import IDENTITY, Cell, Grid
from ubongo.grids.spherical import SPHERICAL, ball_at
from ubongo.model.puzzle import Puzzle, with_rules
from ubongo.model.shape import unchecked_shape
from ubongo.model.tile import Tile

from .burrtools_xml import read_tree
from .colored_cubes import NEUTRAL, Allowance, forbidden_places

_GRID_OF_CUBES = "0"
_GRIDS: dict[str, Grid] = {_GRID_OF_CUBES: CUBIC, "2": SPHERICAL}
_OTHER_GRIDS = {"1": "triangular prisms", "3": "rhombic", "4": "tetra-octa"}
_HOLE = "hole"  # The name of the spare tile that stands for a cell that stays empty.
_ONE_CELL = ((0, 0, 0),)
_LONGEST_TITLE = 60  # So many characters of a problem's name are shown.
_ROOM_FOR_A_SUFFIX = 10  # A shape's name is cut so much short, since "-2" or so may be added.


class _Voxels(NamedTuple):
    """One of a file's shapes. Its variable cells are those of a result that may stay empty."""

    name: str
    colors: dict[Cell, int]  # Every cell is here, if only with the colour `NEUTRAL`.
    variable_cells: frozenset[Cell]


class _Piece(NamedTuple):
    """One of a problem's pieces, of which from `low` to `high` copies are used."""

    tile: Tile
    colors: dict[Cell, int]
    low: int
    high: int


class _Unfinished(Exception):
    """A problem that its designer has not finished. The message says what it lacks."""


class _Shapes:
    """A file's shapes by number. Only those that a problem uses are read, and only once."""

    def __init__(self, root: Element, grid: Grid) -> None:
        self.grid = grid
        self._elements = root.findall("shapes/voxel")
        self._already_read: dict[int, _Voxels] = {}
        self._sizes = [_n_cells(element) for element in self._elements]

    def __len__(self) -> int:
        return len(self._elements)

    def __getitem__(self, number: int) -> _Voxels:
        if number >= len(self):
            raise InvalidValue(f"it uses shape {number + 1}, but there are {len(self)}")
        if number not in self._already_read:
            label = f"S{number + 1}"
            voxels = _read_voxels(self._elements[number], label)
            self._already_read[number] = voxels if self.grid is CUBIC else _as_balls(voxels, label)
        return self._already_read[number]

    def work_of_loading(self, problem: Element) -> int:
        """Return the cells of a problem's shapes plus the copies of its pieces, without reading."""
        total = 0
        for entry in [*problem.iterfind("result"), *problem.iterfind("shapes/shape")]:
            with suppress(InvalidValue, IndexError):  # Reading the problem will say what is wrong.
                total += min(self._sizes[_number(entry, "id")], limits.CELLS)
                copies = max(_number(entry, "count", 0), _number(entry, "max", 0))
                total += min(copies, limits.TILE_COPIES)
        return total


def load_burrtools(path: PathLike) -> tuple[Puzzle, ...]:
    """A puzzle for each problem in an .xmpuzzle file of cubes or spheres, gzipped or not, in order.

    Variable cells become optional cells, a piece with a range of copies gives spares, and colours
    give bans. A cover is an assembly: nothing checks that it can be taken apart. A problem that is
    only a draft, with no result or with a shape that has no cells yet, is left out with a warning.
    """
    return tuple(titled_puzzles(path).values())


def titled_puzzles(path: PathLike, only: int | None = None) -> dict[str, Puzzle]:
    """Return a file's puzzles, each under a title with its number and name.

    With `only`, just the problem of that number is read. Numbers start at 1.
    """
    root = read_tree(path)
    mistakes = Mistakes(path)
    shapes = _Shapes(root, _grid_of_file(root, mistakes))
    problems = dict(enumerate(root.iterfind("problems/problem"), 1))
    if only is not None:
        problems = {only: problems[only]} if only in problems else {}
    if sum(map(shapes.work_of_loading, problems.values())) > limits.BURRTOOLS_CELLS:
        raise LimitExceeded(
            f"{shown(path)} has too many cells and pieces in all its problems: the limit is"
            f" {limits.BURRTOOLS_CELLS:,}; 'ubongo solve --problem N' reads just one"
        )

    allowance = Allowance()
    puzzles = {}
    for number, problem in problems.items():
        title = f"problem {number}"
        if name := problem.get("name"):
            title += f" ({printable(name[:_LONGEST_TITLE])})"
        try:
            puzzles[title] = _read_problem(problem, shapes, allowance)
        except _Unfinished as lack:
            warnings.warn(f"{shown(path)}: {title} {lack}, and is left out", stacklevel=3)
        except InvalidValue as error:
            if allowance.is_spent:
                raise LimitExceeded(f"{shown(path)}: {title}: {error}") from None
            mistakes.add(title, error)
    mistakes.raise_any()
    return puzzles


def _grid_of_file(root: Element, mistakes: Mistakes) -> Grid:
    """Return a file's grid. Refuse all but a BurrTools puzzle whose version and grid we know."""
    version = root.get("version")
    grid_type = root.find("gridType")
    grid = _GRID_OF_CUBES if grid_type is None else grid_type.get("type", _GRID_OF_CUBES)
    if root.tag != "puzzle":
        mistakes.add("", "this is not a BurrTools puzzle")
    elif version not in ("1", "2"):
        mistakes.add("", f"it has version {brief(version)}; we read versions 1 and 2")
    elif grid not in _GRIDS:
        grid_name = _OTHER_GRIDS.get(grid, brief(grid))
        mistakes.add("", f"its grid is {grid_name}, and we read only cubes and spheres")
    mistakes.raise_any()
    return _GRIDS[grid]


def _read_problem(problem: Element, shapes: _Shapes, allowance: Allowance) -> Puzzle:
    result = _read_result(problem, shapes)
    # A <pair> numbers the colours from 0, and a shape numbers them from 1.
    color_pairs = {
        (_number(pair, "piece") + 1, _number(pair, "result") + 1)
        for pair in problem.iterfind("bitmap/pair")
    }
    tiles: list[Tile] = []
    spares: list[Tile] = []
    piece_colors: dict[str, Mapping[Cell, int]] = {}
    for piece in _read_pieces(problem, shapes):
        limits.at_most(len(tiles) + len(spares) + piece.high, limits.TILE_COPIES, "pieces")
        tiles += [piece.tile] * piece.low
        spares += [piece.tile] * (piece.high - piece.low)
        piece_colors[piece.tile.name] = piece.colors
    banned = forbidden_places(result.colors, piece_colors, color_pairs, shapes.grid, allowance)

    # `maxHoles` limits how many variable cells stay empty. Optional cells cannot be counted, so
    # where that limit matters, there are instead so many spare cells, for variable cells only.
    optional = result.variable_cells
    most_holes = _number(problem, "maxHoles", len(optional))
    cells_left_by_tiles = len(result.colors) - sum(len(tile.shape) for tile in tiles)
    if spares and most_holes < min(cells_left_by_tiles, len(optional)):
        spares += [Tile(_HOLE, unchecked_shape(_ONE_CELL, shapes.grid), color="white")] * most_holes
        banned[_HOLE, _ONE_CELL] = list(result.colors.keys() - optional) if most_holes else []
        optional = frozenset()

    without_rules = Puzzle(unchecked_shape(result.colors, shapes.grid), tiles, spares)
    return with_rules(without_rules, (), optional, banned)


def _read_result(problem: Element, shapes: _Shapes) -> _Voxels:
    """Return the shape that a problem's pieces must fill."""
    numbers = [_number(result, "id") for result in problem.iterfind("result")]
    if not numbers or numbers[0] >= len(shapes) or not shapes[numbers[0]].colors:
        raise _Unfinished("has no result yet")
    return shapes[numbers[0]]


def _read_pieces(problem: Element, shapes: _Shapes) -> Iterator[_Piece]:
    """Yield the pieces that a problem may use. Each entry is a tile with a name of its own."""
    taken_names = {_HOLE}
    for entry in problem.iterfind("shapes/shape"):
        shape = shapes[_number(entry, "id")]
        low, high = _range_of_copies(entry)
        if (shape.variable_cells and high > 0) or low > high:
            cause = "min over max"
            if shape.variable_cells:
                cause = "variable cells, which only a result may have"
            raise InvalidValue(f"piece {shape.name!r} has {cause}")
        limits.at_most(len(taken_names), limits.TILE_KINDS, "different pieces")
        name = _unused_name(shape.name, taken_names)
        taken_names.add(name)
        if high == 0:
            continue
        if not shape.colors:
            raise _Unfinished(f"has no cells in its piece {name!r} yet")
        yield _Piece(
            Tile(name, unchecked_shape(shape.colors, shapes.grid)), shape.colors, low, high
        )


def _range_of_copies(entry: Element) -> tuple[int, int]:
    """Return the least and the most copies of a piece."""
    has_a_range = "min" in entry.attrib or "max" in entry.attrib
    if has_a_range and "count" not in entry.attrib:
        return _number(entry, "min"), _number(entry, "max")
    count = _number(entry, "count", 1)
    return count, count


def _unused_name(wanted: str, taken: Collection[str]) -> str:
    """Return the first of "L", "L-2", "L-3"... that is not taken."""
    name = wanted
    suffix = 1
    while name in taken:
        suffix += 1
        name = f"{wanted}-{suffix}"
    return name


def _read_voxels(element: Element, label: str) -> _Voxels:
    """Read a shape, which goes by `label` in messages and if it has no name.

    Its text has a sign for each place in its box, in reading order: "#" is a cell, "+" a variable
    cell, and "_" a gap. Digits after a sign are that cell's colour.
    """
    cols = _number(element, "x")
    rows = _number(element, "y")
    layers = _number(element, "z")
    volume = cols * rows * layers
    limits.at_most(volume, limits.GRID_CELLS, f"cells in the box of shape {label}")
    text = "".join((element.text or "").split())
    signs = re.sub("[0-9]+", "", text)
    if len(signs) != volume or signs.strip("#+_") or text[:1].isdigit():
        raise InvalidValue(f"shape {label} needs one of '#+_' for each of {cols}x{rows}x{layers}")
    limits.at_most(_n_cells(element), limits.CELLS, f"cells in shape {label}")

    colors: dict[Cell, int] = {}
    variable_cells = []
    cell_signs = re.finditer("[#+]", signs)
    cell_digits = re.findall("[#+]([0-9]{0,9})", text)
    for sign, digits in zip(cell_signs, cell_digits, strict=True):
        layer, place_in_layer = divmod(sign.start(), rows * cols)
        row, col = divmod(place_in_layer, cols)
        cell = (layer, row, col)
        colors[cell] = int(digits) if digits else NEUTRAL
        if sign[0] == "+":
            variable_cells.append(cell)
    name = element.get("name", "").strip()[: limits.NAME_LENGTH - _ROOM_FOR_A_SUFFIX]
    return _Voxels(name or label, colors, frozenset(variable_cells))


def _as_balls(voxels: _Voxels, label: str) -> _Voxels:
    """Return a shape of spheres in our coordinates."""
    for z, y, x in voxels.colors:
        if (x + y + z) % 2:
            raise InvalidValue(f"shape {label} has a ball at x={x}, y={y}, z={z}, between spheres")
    balls = list(map(ball_at, voxels.colors))
    moved = next(SPHERICAL.images(balls, [IDENTITY])) if balls else ()
    ball_of = dict(zip(voxels.colors, moved, strict=True))
    colors = {ball_of[centre]: color for centre, color in voxels.colors.items()}
    variable_cells = frozenset(ball_of[centre] for centre in voxels.variable_cells)
    return _Voxels(voxels.name, colors, variable_cells)


def _n_cells(voxel: Element) -> int:
    text = voxel.text or ""
    return text.count("#") + text.count("+")


def _number(element: Element, key: str, default: int | None = None) -> int:
    """Return an attribute as a whole number. Without a `default`, it must be there."""
    text = element.get(key)
    if text is None and default is not None:
        return default
    if text is None or not re.fullmatch("[0-9]{1,20}", text.strip()):
        raise InvalidValue(f"<{element.tag}> needs a whole number for {key!r}")
    return int(text.strip())
