"""The puzzles of cubes in a BurrTools file. A cell `(layer, row, col)` is its `(z, y, x)`."""

from __future__ import annotations

import gzip
import json
import re
import warnings
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement
from xml.parsers import expat

from ubongo.base import limits
from ubongo.base.errors import InvalidFile, InvalidValue, LimitExceeded
from ubongo.base.files.text import Mistakes, PathLike, opened, shown
from ubongo.base.wording import brief, printable
from ubongo.grids.cubic import CUBIC
from ubongo.grids.grid import Cell, Form
from ubongo.model.puzzle import Puzzle, with_rules
from ubongo.model.shape import unchecked_shape
from ubongo.model.tile import Tile

from .colored_cubes import Allowance, forbidden

_GRIDS = {"1": "triangular prisms", "2": "spheres", "3": "rhombic", "4": "tetra-octa"}
_WANTED = {"puzzle", "gridType", "shapes", "voxel", "problems", "problem", "shape", "result"}
_WANTED |= {"bitmap", "pair"}
_MOST_ELEMENTS, _DEEPEST = 200_000, 10_000  # of those kinds; and of any, one inside another
_HOLE = "hole"
# BurrTools writes control characters in a comment, as they are or by number. XML allows neither.
_NOT_IN_XML = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    "|&#(?:-[0-9]+|0*(?:[0-8]|1[124-9]|2[0-9]|3[01])|x0*(?i:[0-8bcef]|1[0-9a-f]));"
)


class _Voxels(NamedTuple):
    name: str
    colors: dict[Cell, int]  # Of every cell. 0 is neutral.
    variable: frozenset[Cell]


class _Draft(Exception):
    """A problem that its designer has not finished. The message says what it lacks."""


class _Shapes:
    """A file's shapes by number. Only those that a problem uses are read, and only once."""

    def __init__(self, root: Element) -> None:
        self._elements = root.findall("shapes/voxel")
        self._read: dict[int, _Voxels] = {}
        self._sizes = [_size(element) for element in self._elements]

    def __len__(self) -> int:
        return len(self._elements)

    def __getitem__(self, number: int) -> _Voxels:
        if number >= len(self):
            raise InvalidValue(f"it uses shape {number + 1}, but there are {len(self)}")
        if number not in self._read:
            self._read[number] = _voxels(self._elements[number], f"S{number + 1}")
        return self._read[number]

    def cells_in(self, problem: Element) -> int:
        """The work of loading a problem: the cells of its shapes, and its pieces' copies."""
        total = 0
        for entry in [*problem.iterfind("result"), *problem.iterfind("shapes/shape")]:
            with suppress(InvalidValue, IndexError):  # Reading the problem will say what is wrong.
                total += min(self._sizes[_number(entry, "id")], limits.CELLS)
                copies = max(_number(entry, "count", 0), _number(entry, "max", 0))
                total += min(copies, limits.TILE_COPIES)
        return total


def load_burrtools(path: PathLike) -> tuple[Puzzle, ...]:
    """A puzzle for each problem of cubes in an .xmpuzzle file, gzipped or not, in the file's order.

    Variable cells are optional, a range of a piece gives spares, and colours give bans. A cover is
    an assembly, which may not come apart. A problem that is only a draft, with no result or with a
    shape that has no cells yet, is left out with a warning.
    """
    return tuple(titled_puzzles(path).values())


def titled_puzzles(path: PathLike, only: int | None = None) -> dict[str, Puzzle]:
    """The same, each under its number and name; or `only` the problem with that number."""
    root = _tree(path)
    mistakes = Mistakes(path)
    kind = next((grid.get("type", "0") for grid in root.iterfind("gridType")), "0")
    if root.tag != "puzzle":
        mistakes.add("", "this is not a BurrTools puzzle")
    elif root.get("version") not in ("1", "2"):
        mistakes.add("", f"it has version {brief(root.get('version'))}; we read versions 1 and 2")
    elif kind != "0":
        mistakes.add("", f"its grid is {_GRIDS.get(kind, brief(kind))}, and we read only cubes")
    mistakes.raise_any()
    shapes = _Shapes(root)
    problems = dict(enumerate(root.iterfind("problems/problem"), 1))
    if only is not None:
        problems = {only: problems[only]} if only in problems else {}
    if sum(map(shapes.cells_in, problems.values())) > limits.BURRTOOLS_CELLS:
        raise LimitExceeded(
            f"{shown(path)} has too many cells and pieces in all its problems: the limit is"
            f" {limits.BURRTOOLS_CELLS:,}; 'ubongo solve --problem N' reads just one"
        )
    allowance = Allowance()
    puzzles = {}
    for number, problem in problems.items():
        name = problem.get("name")
        title = f"problem {number}" + (f" ({printable(name[:60])})" if name else "")
        try:
            puzzles[title] = _puzzle(problem, shapes, allowance)
        except _Draft as lack:
            warnings.warn(f"{shown(path)}: {title} {lack}, and is left out", stacklevel=3)
        except InvalidValue as error:
            if allowance.is_spent:
                raise LimitExceeded(f"{shown(path)}: {title}: {error}") from None
            mistakes.add(title, error)
    mistakes.raise_any()
    return puzzles


def _tree(path: PathLike) -> Element:
    """The elements that we need. Stored solutions, which can be most of a file, are passed over."""
    name, top, count = shown(path), Element(""), 0
    stack: list[Element | None] = [top]
    texts: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        parent = stack[-1] if tag in _WANTED or len(stack) == 1 else None
        stack.append(None if parent is None else SubElement(parent, tag, attributes))
        count += parent is not None
        if count > _MOST_ELEMENTS or len(stack) > _DEEPEST:
            raise LimitExceeded(f"{name} has too many XML elements, or too many inside each other")
        texts.clear()

    def end(tag: str) -> None:
        if (element := stack.pop()) is not None and tag == "voxel":
            element.text = "".join(texts)

    def refuse(*_: object) -> None:
        raise InvalidFile(name, ["it declares an XML entity, which BurrTools never does"])

    parser = expat.ParserCreate()
    parser.buffer_text, parser.CharacterDataHandler = True, texts.append
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = refuse
    data = _unpacked(path)
    try:  # No encoding is declared, and a comment may be in any.
        text = data.decode(json.detect_encoding(data), "replace")
        parser.Parse(_NOT_IN_XML.sub(" ", text).lstrip(), True)
    except expat.ExpatError as error:
        raise InvalidFile(name, [f"this is not XML, or it is damaged: {error}"]) from None
    return top[0]


def _unpacked(path: PathLike) -> bytes:
    most = limits.BURRTOOLS_BYTES
    with opened(path) as file:
        if not file.peek(2).startswith(b"\x1f\x8b"):
            data = file.read(most + 1)
        else:
            try:
                data = gzip.GzipFile(fileobj=file).read(most + 1)
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise InvalidFile(shown(path), [f"its gzip packing is damaged: {error}"]) from None
    if len(data) > most:
        raise LimitExceeded(f"{shown(path)} is too large: the limit is {most:,} bytes, unpacked")
    return data


def _number(element: Element, key: str, default: int | None = None) -> int:
    text = element.get(key, str(default)).strip()
    if not re.fullmatch("[0-9]{1,20}", text):
        raise InvalidValue(f"<{element.tag}> needs a whole number for {key!r}")
    return int(text)


def _size(element: Element) -> int:
    text = element.text or ""
    return text.count("#") + text.count("+")


def _voxels(element: Element, label: str) -> _Voxels:
    cols, rows, layers = (_number(element, axis) for axis in "xyz")
    limits.at_most(cols * rows * layers, limits.GRID_CELLS, f"cells in the box of shape {label}")
    text = "".join((element.text or "").split())
    signs = re.sub("[0-9]+", "", text)
    if len(signs) != cols * rows * layers or signs.strip("#+_") or text[:1].isdigit():
        raise InvalidValue(f"shape {label} needs one of '#+_' for each of {cols}x{rows}x{layers}")
    limits.at_most(_size(element), limits.CELLS, f"cells in shape {label}")
    colors, variable = dict[Cell, int](), []
    marks = zip(re.finditer("[#+]", signs), re.findall("[#+]([0-9]{0,9})", text), strict=True)
    for sign, digits in marks:
        cell = (*divmod(sign.start() // cols, rows), sign.start() % cols)
        colors[cell] = int(digits or 0)
        variable += [cell] * (sign[0] == "+")
    name = element.get("name", "").strip()[: limits.NAME_LENGTH - 10]
    return _Voxels(name or label, colors, frozenset(variable))


def _puzzle(problem: Element, shapes: _Shapes, allowance: Allowance) -> Puzzle:
    results = [_number(result, "id") for result in problem.iterfind("result")]
    if not results or results[0] >= len(shapes) or not shapes[results[0]].colors:
        raise _Draft("has no result yet")
    result = shapes[results[0]]
    pairs = {
        (_number(pair, "piece") + 1, _number(pair, "result") + 1)
        for pair in problem.iterfind("bitmap/pair")
    }
    tiles, spares, pieces = list[Tile](), list[Tile](), dict[str, Mapping[Cell, int]]()
    for tile, colors, low, high in _pieces(problem, shapes):
        limits.at_most(len(tiles) + len(spares) + high, limits.TILE_COPIES, "pieces")
        tiles += [tile] * low
        spares += [tile] * (high - low)
        pieces[tile.name] = colors
    banned: dict[tuple[str, Form], list[Cell]] = forbidden(result.colors, pieces, pairs, allowance)
    optional, holes = result.variable, _number(problem, "maxHoles", len(result.variable))
    room = len(result.colors) - sum(len(tile.shape) for tile in tiles)
    if spares and holes < min(room, len(optional)):  # So many spares stand for the empty cells.
        spares += [Tile(_HOLE, unchecked_shape([(0, 0, 0)], CUBIC), color="white")] * holes
        banned[_HOLE, ((0, 0, 0),)] = list(result.colors.keys() - optional) * bool(holes)
        optional = frozenset()
    plain = Puzzle(unchecked_shape(result.colors, CUBIC), tiles, spares)
    return with_rules(plain, (), optional, banned)


def _pieces(problem: Element, shapes: _Shapes) -> Iterator[tuple[Tile, dict[Cell, int], int, int]]:
    """Each entry is a tile of its own, with its colours and the least and most of it."""
    taken = {_HOLE}
    for entry in problem.iterfind("shapes/shape"):
        name, colors, variable = shapes[_number(entry, "id")]
        if "count" in entry.attrib or not {"min", "max"} & entry.attrib.keys():
            low = high = _number(entry, "count", 1)
        else:
            low, high = _number(entry, "min"), _number(entry, "max")
        if (variable and high) or low > high:
            cause = "variable cells, which only a result may have" if variable else "min over max"
            raise InvalidValue(f"piece {name!r} has {cause}")
        limits.at_most(len(taken), limits.TILE_KINDS, "different pieces")
        choices = (name if n == 1 else f"{name}-{n}" for n in range(1, len(taken) + 2))
        taken.add(name := next(choice for choice in choices if choice not in taken))
        if high and not colors:
            raise _Draft(f"has no cells in its piece {name!r} yet")
        if high:
            yield Tile(name, unchecked_shape(colors, CUBIC)), colors, low, high
