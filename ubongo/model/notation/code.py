"""A puzzle as a short code that is safe in a URL. Every later release reads formats 1 and 2.

A code is the digit of its format, some characters that hold six bits each, and six more for the
CRC-32 of all before them. `bits.py` says how numbers and text are written. The bits are, in order:

    the region; the number of tiles; and for each, by name:
        name, moves, colour, copies, spare copies, shape

- A colour is 0 for none; 1, and 24 bits for "#rrggbb"; or 2, and text.
- A shape is its grid; for each axis its origin and extent; and then how many runs of cells its
  bounding box has in reading order, each as the gap before it and its length less one. An origin
  x is 2x, or -2x - 1 if it is negative.

Format 2 is only for a puzzle with *rules*: optional cells, clues or bans. It goes on with a rising
list of numbers for each of those three, as its length and then the gap before each number.
`model/numbering.py` says how cells and placements are numbered.

Each `_write_` function below returns bits, and the `_read_` function after it takes them back.
"""

from __future__ import annotations

import math
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidValue
from ubongo.base.wording import brief
from ubongo.grids.grid import Cell, Grid, Moves
from ubongo.grids.known import GRIDS

from . import bits

_PLAIN_FORMAT = "1"
_FORMAT_WITH_RULES = "2"
FORMATS = (_PLAIN_FORMAT, _FORMAT_WITH_RULES)

_CHECKSUM_LENGTH = 6  # characters
_LISTS_OF_RULES = 3

# A code gives a tile's moves by their place in this list, so it may only be added to.
_MOVES: tuple[Moves, ...] = ("flip", "rotate", "slide")

_NO_COLOR = 0
_HEX_COLOR = 1
_TEXT_COLOR = 2
_BITS_IN_A_HEX_COLOR = 24

T = TypeVar("T")


class CodedShape(NamedTuple):
    """A shape, as a code holds it: its grid, its bounding box, and its cells in reading order.

    The cells of one that was read are made only when they are asked for. So a code that is too
    large is refused before anything is built.
    """

    grid: Grid
    origin: Sequence[int]
    size: Sequence[int]
    cells: Iterable[Cell]


class CodedTile(NamedTuple):
    """A tile, as a code holds it, with how many copies must be used and how many more may be."""

    name: str
    shape: CodedShape
    moves: Moves
    color: str | None
    copies: int
    spares: int


class CodedPuzzle(NamedTuple):
    """All that a code holds. The `rules` are three rising lists of numbers, or no lists at all."""

    region: CodedShape
    tiles: list[CodedTile]
    rules: list[list[int]]


def write(puzzle: CodedPuzzle) -> str:
    """The code of a puzzle."""
    digit = _FORMAT_WITH_RULES if puzzle.rules else _PLAIN_FORMAT
    body = digit + bits.as_characters(_write_puzzle(puzzle))
    length = len(body) + _CHECKSUM_LENGTH
    limits.at_most(length, limits.CODE_LENGTH, "characters in a puzzle's code")
    return body + checksum(body)


def read(code: str) -> CodedPuzzle:
    """What a user's code holds. One that is damaged, too large or too new is refused."""
    checks.instance(code, str, "a code")
    limits.at_most(len(code), limits.CODE_LENGTH, "characters in a code")
    code = code.strip()
    body = code[:-_CHECKSUM_LENGTH]
    is_well_formed = re.fullmatch(r"[0-9][\w-]+", body, re.ASCII)
    if not is_well_formed or not code.endswith(checksum(body)):
        raise InvalidValue(f"{brief(code)} is not a puzzle's code, or it is damaged or cut short")
    digit = body[0]
    if digit not in FORMATS:
        known = " or ".join(FORMATS)
        raise InvalidValue(f"the code has format {digit}, not {known}; upgrade ubongo")
    reader = bits.Reader(body[1:])
    puzzle = _read_puzzle(reader, has_rules=digit == _FORMAT_WITH_RULES)
    if not reader.is_at_the_end():
        raise InvalidValue("the code goes on after its puzzle")
    return puzzle


def checksum(body: str) -> str:
    """The characters that end a code with this body."""
    crc = zlib.crc32(body.encode())
    return bits.as_characters(bits.of_fixed_width(crc, _CHECKSUM_LENGTH * bits.PER_CHARACTER))


def _write_puzzle(puzzle: CodedPuzzle) -> str:
    parts = [_write_shape(puzzle.region), bits.of_numbers(len(puzzle.tiles))]
    for tile in puzzle.tiles:
        parts.append(bits.of_text(tile.name))
        parts.append(bits.of_numbers(_MOVES.index(tile.moves)))
        parts.append(_write_color(tile.color))
        parts.append(bits.of_numbers(tile.copies, tile.spares))
        parts.append(_write_shape(tile.shape))
    parts.extend(map(_write_rising, puzzle.rules))
    return "".join(parts)


def _read_puzzle(reader: bits.Reader, has_rules: bool) -> CodedPuzzle:
    region = _read_shape(reader, limits.CELLS)
    tiles = []
    all_copies = 0
    for _ in range(reader.count(limits.TILE_KINDS, "different tiles")):
        name = reader.text()
        moves = _read_choice(reader, _MOVES, "moves")
        color = _read_color(reader)
        copies = reader.count(limits.TILE_COPIES, "tiles")
        spares = reader.count(limits.TILE_COPIES, "tiles")
        all_copies += copies + spares
        # A puzzle may have the most copies twice over: as its tiles, and as its spares.
        limits.at_most(all_copies, 2 * limits.TILE_COPIES, "tiles")
        shape = _read_shape(reader, limits.TILE_CELLS)
        tiles.append(CodedTile(name, shape, moves, color, copies, spares))
    rules = [_read_rising(reader) for _ in range(_LISTS_OF_RULES)] if has_rules else []
    return CodedPuzzle(region, tiles, rules)


def _write_color(color: str | None) -> str:
    if color is None:
        return bits.of_numbers(_NO_COLOR)
    # Any other spelling, even with capitals, is written as text, so that it comes back as it is.
    if re.fullmatch("#[0-9a-f]{6}", color):
        rgb = int(color[1:], 16)
        return bits.of_numbers(_HEX_COLOR) + bits.of_fixed_width(rgb, _BITS_IN_A_HEX_COLOR)
    return bits.of_numbers(_TEXT_COLOR) + bits.of_text(color)


def _read_color(reader: bits.Reader) -> str | None:
    kind = _read_choice(reader, [_NO_COLOR, _HEX_COLOR, _TEXT_COLOR], "colours")
    if kind == _NO_COLOR:
        return None
    if kind == _HEX_COLOR:
        rgb = reader.fixed_width(_BITS_IN_A_HEX_COLOR)
        return f"#{rgb:06x}"
    return reader.text()


def _write_shape(shape: CodedShape) -> str:
    numbers = [GRIDS.index(shape.grid)]
    for low, extent in zip(shape.origin, shape.size, strict=True):
        unsigned_low = 2 * low if low >= 0 else -2 * low - 1
        numbers += [unsigned_low, extent]
    runs = _runs_of(shape)
    numbers.append(len(runs))
    end = 0
    for run in runs:
        numbers += [run.start - end, len(run) - 1]
        end = run.stop
    return bits.of_numbers(*numbers)


def _read_shape(reader: bits.Reader, most_cells: int) -> CodedShape:
    grid = _read_choice(reader, GRIDS, "grid")
    origin = []
    size = []
    for _ in range(grid.dimension):
        half, is_negative = divmod(reader.number(), 2)
        origin.append(-half - 1 if is_negative else half)
        size.append(reader.count(limits.EXTENT, "cells across a shape"))
    runs = []
    end = 0
    n_cells = 0
    for _ in range(reader.count(most_cells, "cells")):
        start = end + reader.number()
        length = reader.count(most_cells, "cells") + 1
        n_cells += length
        limits.at_most(n_cells, most_cells, "cells")
        end = start + length
        runs.append(range(start, end))
    if end > math.prod(size):
        raise InvalidValue("a shape in the code sticks out of its own bounds")
    return CodedShape(grid, origin, size, _cells_of(runs, origin, size))


def _runs_of(shape: CodedShape) -> list[range]:
    """The shape's cells as runs of *places*, which number its bounding box in reading order."""
    runs: list[range] = []
    for cell in shape.cells:
        place = 0
        for x, low, extent in zip(cell, shape.origin, shape.size, strict=True):
            place = place * extent + x - low
        if runs and runs[-1].stop == place:
            runs[-1] = range(runs[-1].start, place + 1)
        else:
            runs.append(range(place, place + 1))
    return runs


def _cells_of(runs: list[range], origin: list[int], size: list[int]) -> Iterator[Cell]:
    """The cells that `_runs_of` made these runs from."""
    strides = [math.prod(size[axis + 1 :]) for axis in range(len(size))]
    axes = list(zip(origin, size, strides, strict=True))
    for run in runs:
        for place in run:
            yield tuple([low + place // stride % extent for low, extent, stride in axes])


def _write_rising(numbers: list[int]) -> str:
    gaps = []
    previous = -1
    for number in numbers:
        gaps.append(number - previous - 1)
        previous = number
    return bits.of_numbers(len(numbers), *gaps)


def _read_rising(reader: bits.Reader) -> list[int]:
    numbers = []
    number = -1
    for _ in range(reader.count(limits.OPTIONS, "placements")):
        number += reader.number() + 1
        numbers.append(number)
    return numbers


def _read_choice(reader: bits.Reader, choices: Sequence[T], what: str) -> T:
    """The choice whose number comes next. A later release may have more choices than this one."""
    number = reader.number()
    if number >= len(choices):
        raise InvalidValue(f"this release does not know the code's {what}; upgrade ubongo")
    return choices[number]
