"""A puzzle as a short code that is safe in a URL. Every later release reads formats 1 and 2.

A code is the digit 1, some characters that hold six bits each, and six more for the CRC-32 of all
before them. The bits are, in order:

    the region; the number of tiles; and for each, by name:
        name, moves, colour, copies, spare copies, shape

- A number n is n + 1 in binary, after one zero for each digit but the first (Elias gamma).
- Text is its number of UTF-8 bytes, and then those.
- A colour is 0 for none; 1, and 24 bits for "#rrggbb"; or 2, and text.
- A shape is its grid; for each axis its origin and extent; and then how many runs of cells its
  bounding box has in reading order, each as the gap before it and its length less one. An origin
  x is 2x, or -2x - 1 if it is negative.

Format 2 is only for a puzzle with optional cells, clues or bans. It goes on with three rising lists
of those, each as its length and the gap before each number. Cells are numbered in reading order. A
placement is its first cell, plus the number of cells times that of its tile's name and form,
sorted.
"""

from __future__ import annotations

import math
import re
import string
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidValue
from ubongo.base.wording import brief
from ubongo.grids.grid import Cell, Grid, Moves
from ubongo.grids.known import GRIDS

FORMATS = "1", "2"

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"
_BITS_OF = {ord(digit): f"{value:06b}" for value, digit in enumerate(_DIGITS)}
_CHECK_LENGTH = 6
_MOVES: tuple[Moves, ...] = ("flip", "rotate", "slide")  # This list may only be added to.
_NO_COLOR, _HEX_COLOR, _TEXT_COLOR = range(3)
_MOST_BITS = 1025  # in a number

T = TypeVar("T")


class Drawing(NamedTuple):
    """A shape. One that is read is not yet built, so that a code too large is refused quickly."""

    grid: Grid
    origin: Sequence[int]
    size: Sequence[int]
    cells: Iterable[Cell]  # In reading order.


class Entry(NamedTuple):
    """A tile, and its copies."""

    name: str
    shape: Drawing
    moves: Moves
    color: str | None
    copies: int
    spares: int


def write(region: Drawing, tiles: Sequence[Entry], rules: list[list[int]]) -> str:
    parts = [_shape(region), _numbers(len(tiles))]
    for tile in tiles:
        parts += [_text(tile.name), _numbers(_MOVES.index(tile.moves)), _color(tile.color)]
        parts += [_numbers(tile.copies, tile.spares), _shape(tile.shape)]
    for rising in rules:
        parts.append(_numbers(len(rising), *(b - a - 1 for a, b in pairwise([-1, *rising]))))
    body = FORMATS[bool(rules)] + _characters("".join(parts))
    limits.at_most(len(body) + _CHECK_LENGTH, limits.CODE_LENGTH, "characters in a puzzle's code")
    return body + _check(body)


def read(code: str) -> tuple[Drawing, list[Entry], list[list[int]]]:
    limits.at_most(
        len(checks.instance(code, str, "a code")), limits.CODE_LENGTH, "characters in a code"
    )
    code = code.strip()
    body, check = code[:-_CHECK_LENGTH], code[-_CHECK_LENGTH:]
    if not re.fullmatch(r"[0-9][\w-]+", body, re.ASCII) or check != _check(body):
        raise InvalidValue(f"{brief(code)} is not a puzzle's code, or it is damaged or cut short")
    if body[0] not in FORMATS:
        raise InvalidValue(
            f"the code has format {body[0]}, not {' or '.join(FORMATS)}; upgrade ubongo"
        )
    return _Reader(body[1:].translate(_BITS_OF)).puzzle(3 * FORMATS.index(body[0]))


def _characters(bits: str) -> str:
    return "".join(_DIGITS[int(bits[k : k + 6].ljust(6, "0"), 2)] for k in range(0, len(bits), 6))


def _check(body: str) -> str:
    return _characters(f"{zlib.crc32(body.encode()):036b}")


def _numbers(*numbers: int) -> str:
    return "".join(f"{n + 1:0{2 * (n + 1).bit_length() - 1}b}" for n in numbers)


def _text(text: str) -> str:
    data = text.encode(errors="surrogatepass")
    return _numbers(len(data)) + "".join(f"{byte:08b}" for byte in data)


def _color(color: str | None) -> str:
    if color is None:
        return _numbers(_NO_COLOR)
    if re.fullmatch("#[0-9a-f]{6}", color):
        return _numbers(_HEX_COLOR) + f"{int(color[1:], 16):024b}"
    return _numbers(_TEXT_COLOR) + _text(color)


def _shape(shape: Drawing) -> str:
    box = list(zip(shape.origin, shape.size, strict=True))
    runs: list[int] = []
    end = 0
    for cell in shape.cells:
        place = 0
        for x, (origin, extent) in zip(cell, box, strict=True):
            place = place * extent + x - origin
        if runs and place == end:
            runs[-1] += 1
        else:
            runs += [place - end, 0]
        end = place + 1
    axes = [n for x, extent in box for n in (2 * x if x >= 0 else -2 * x - 1, extent)]
    return _numbers(GRIDS.index(shape.grid), *axes, len(runs) // 2, *runs)


def _cells(origin: list[int], size: list[int], runs: list[range]) -> Iterator[Cell]:
    steps = [math.prod(size[axis + 1 :]) for axis in range(len(size))]
    axes = list(zip(origin, size, steps, strict=True))
    for run in runs:
        for place in run:
            yield tuple([start + place // step % extent for start, extent, step in axes])


class _Reader:
    def __init__(self, bits: str) -> None:
        self._bits, self._at = bits, 0

    def puzzle(self, lists: int) -> tuple[Drawing, list[Entry], list[list[int]]]:
        region = self._shape(limits.CELLS)
        tiles, copies = [], 0
        for _ in range(self._count(limits.TILE_KINDS, "different tiles")):
            name, moves, color = self._text(), self._one_of(_MOVES, "moves"), self._color()
            low, spare = (self._count(limits.TILE_COPIES, "tiles") for _ in range(2))
            limits.at_most(copies := copies + low + spare, 2 * limits.TILE_COPIES, "tiles")
            tiles.append(Entry(name, self._shape(limits.TILE_CELLS), moves, color, low, spare))
        rules = [self._rising() for _ in range(lists)]
        if self._bits[self._at :].strip("0") or len(self._bits) - self._at >= 6:
            raise InvalidValue("the code goes on after its puzzle")
        return region, tiles, rules

    def _rising(self) -> list[int]:
        gaps = (self._number() + 1 for _ in range(self._count(limits.OPTIONS, "placements")))
        return list(accumulate(gaps, initial=-1))[1:]

    def _take(self, count: int) -> int:
        self._at += count
        if self._at > len(self._bits):
            raise InvalidValue("the code ends in the middle of its puzzle")
        return int(self._bits[self._at - count : self._at] or "0", 2)

    def _number(self) -> int:
        first_one = self._bits.find("1", self._at)
        zeros = (len(self._bits) if first_one < 0 else first_one) - self._at
        limits.at_most(zeros, _MOST_BITS, "bits in a number")
        return self._take(2 * zeros + 1) - 1

    def _count(self, most: int, what: str) -> int:
        limits.at_most(number := self._number(), most, what)
        return number

    def _one_of(self, choices: Sequence[T], what: str) -> T:
        if (number := self._number()) >= len(choices):
            raise InvalidValue(f"this release does not know the code's {what}; upgrade ubongo")
        return choices[number]

    def _text(self) -> str:
        length = self._count(4 * limits.NAME_LENGTH, "bytes in a name")
        try:
            return self._take(8 * length).to_bytes(length).decode(errors="surrogatepass")
        except UnicodeDecodeError:
            raise InvalidValue("a name in the code is not UTF-8 text") from None

    def _color(self) -> str | None:
        form = self._one_of([_NO_COLOR, _HEX_COLOR, _TEXT_COLOR], "colours")
        if form == _HEX_COLOR:
            return f"#{self._take(24):06x}"
        return self._text() if form == _TEXT_COLOR else None

    def _shape(self, most_cells: int) -> Drawing:
        grid, origin, size, runs = self._one_of(GRIDS, "grid"), [], [], []
        for _ in range(grid.dimension):
            half, negative = divmod(self._number(), 2)
            origin.append(-half - 1 if negative else half)
            size.append(self._count(limits.EXTENT, "cells across a shape"))
        end = cells = 0
        for _ in range(self._count(most_cells, "cells")):
            start, length = end + self._number(), 1 + self._count(most_cells, "cells")
            limits.at_most(cells := cells + length, most_cells, "cells")
            runs.append(range(start, end := start + length))
        if end > math.prod(size):
            raise InvalidValue("a shape in the code sticks out of its own bounds")
        return Drawing(grid, origin, size, _cells(origin, size, runs))
