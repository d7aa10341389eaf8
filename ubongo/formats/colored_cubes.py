"""The places that BurrTools' colours forbid to a piece, found for all its positions at once.

A set of the region's cells is one large integer, with a bit for each cell. A piece's position is
that of its first cell, and each of its cells is then a fixed number of bits away: its offset.
Shifting a set down by an offset gives the positions from which that cell lands in the set.

Each row and each column of bits is twice as long as the region's box. So a cell that sticks out of
the box lands on an unused bit, and is never carried round to another cell of the region.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

import numpy as np

from ubongo.base import limits
from ubongo.grids.grid import Cell, Form, Grid, bounding_box

NEUTRAL = 0  # This colour goes with any other.

# These are the prices of the work, in an `Allowance`'s steps. They only decide when a file is
# refused for taking too long, and change no result.
_BITS_PACKED_IN_A_STEP = 500
_BITS_SHIFTED_IN_A_STEP = 10_000
_BITS_UNPACKED_IN_A_STEP = 100
_STEPS_TO_TURN_A_CELL = 10
_STEPS_FOR_A_ROTATION = 300
_STEPS_TO_LIST_A_PLACE = 6


class Allowance:
    """The work that one file's colours may take, in steps of about a tenth of a microsecond."""

    def __init__(self) -> None:
        self._steps = 0

    @property
    def is_spent(self) -> bool:
        return self._steps > limits.BURRTOOLS_COLOR_STEPS

    def spend(self, steps: int) -> None:
        """Count these steps, and raise `LimitExceeded` if they are more than is left."""
        self._steps += steps
        limits.at_most(self._steps, limits.BURRTOOLS_COLOR_STEPS, "steps in applying its colours")


class _Bits:
    """The numbering of a region's cells as bits. `size` is the extent of the region's box."""

    def __init__(self, cells: list[Cell]) -> None:
        origin, self.size = bounding_box(cells)
        layers, rows, cols = self.size
        bits_in_a_row = 2 * cols
        bits_in_a_layer = 2 * rows * bits_in_a_row
        self.length = layers * bits_in_a_layer
        self._strides = np.array([bits_in_a_layer, bits_in_a_row, 1], np.int64)
        self._numbers = (np.array(cells, np.int64) - origin) @ self._strides
        self._cell_at = dict(zip(self._numbers.tolist(), cells, strict=True))

    def packed(self, is_member: list[bool]) -> int:
        """Return a set, given a flag for each of the region's cells."""
        flags = np.zeros(self.length, bool)
        flags[self._numbers] = is_member
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    def cells_in(self, cell_set: int) -> list[Cell]:
        as_bytes = np.frombuffer(cell_set.to_bytes(self.length // 8 + 1, "little"), np.uint8)
        numbers = np.flatnonzero(np.unpackbits(as_bytes, bitorder="little"))
        return [self._cell_at[number] for number in numbers.tolist()]

    def offsets(self, images: list[Form]) -> list[list[int]]:
        """Return the offset of each cell in each of the images, which all fill the same cells."""
        from_first_cell = np.array(images, np.int64) - min(images[0])
        offsets: list[list[int]] = (from_first_cell @ self._strides).tolist()
        return offsets


def forbidden_places(
    region: Mapping[Cell, int],
    pieces: Mapping[str, Mapping[Cell, int]],
    color_pairs: Container[tuple[int, int]],
    grid: Grid,
    allowance: Allowance,
) -> dict[tuple[str, Form], list[Cell]]:
    """Return the places where a piece fits the region, but its colours never do.

    `region` and each of the `pieces` map cells to colours. A pair in `color_pairs` is a piece's
    colour and a colour that it may lie on. The result has a key for a piece's name with each form
    that it can be turned into, and lists where that form's first cell may not be.
    """
    used_colors = {color for piece in pieces.values() for color in piece.values()}
    limits.at_most(len(used_colors), limits.COLORS, "colours")
    if used_colors <= {NEUTRAL} or set(region.values()) <= {NEUTRAL}:
        return {}

    bits = _Bits(list(region))
    steps_for_a_color = len(region) + bits.length // _BITS_PACKED_IN_A_STEP
    allowance.spend((len(used_colors) + 1) * steps_for_a_color)
    room_for = {}  # For each colour, this is the set of the cells that it may lie on.
    for color in {NEUTRAL, *used_colors}:
        may_lie_on = [
            color == NEUTRAL or beneath == NEUTRAL or (color, beneath) in color_pairs
            for beneath in region.values()
        ]
        room_for[color] = bits.packed(may_lie_on)
    whole_region = room_for[NEUTRAL]

    banned = {}
    n_banned = 0
    for name, piece in pieces.items():
        if all(room_for[color] == whole_region for color in set(piece.values())):
            continue
        allowance.spend(_steps_for_a_piece(len(piece), bits.length, grid))
        rooms = [room_for[color] for color in piece.values()]
        for form, images in _images_by_form(piece, bits.size, grid).items():
            positions = _forbidden_positions(whole_region, rooms, bits.offsets(images))
            n_banned += positions.bit_count()
            limits.at_most(n_banned, limits.ENTRIES, "forbidden places")
            allowance.spend(_STEPS_TO_LIST_A_PLACE * positions.bit_count())
            banned[name, form] = bits.cells_in(positions)
    return banned


def _steps_for_a_piece(n_cells: int, n_bits: int, grid: Grid) -> int:
    """Return the price of a piece.

    In each rotation, each cell is turned and has a set shifted, and one set is unpacked.
    """
    for_a_cell = _STEPS_TO_TURN_A_CELL + n_bits // _BITS_SHIFTED_IN_A_STEP
    for_unpacking = n_bits // _BITS_UNPACKED_IN_A_STEP
    return len(grid.rotations) * (n_cells * for_a_cell + for_unpacking + _STEPS_FOR_A_ROTATION)


def _images_by_form(piece: Mapping[Cell, int], box: Cell, grid: Grid) -> dict[Form, list[Form]]:
    """Return a piece's rotations that fit in a box, grouped by the cells that they fill.

    An image lists the cells in the piece's own order. So a symmetric piece has several images of
    one form, which put its colours in different places.
    """
    images = defaultdict(list)
    for image in grid.orientations(piece, "flip"):
        _, size = bounding_box(image)
        if all(length <= room for length, room in zip(size, box, strict=True)):
            images[grid.form(image)].append(image)
    return images


def _forbidden_positions(whole_region: int, rooms: list[int], images: list[list[int]]) -> int:
    """Return the positions where a form lies in the region, but none of its images suits.

    An image is an offset for each of the piece's cells, and `rooms` has where each may lie.
    """
    positions = _positions_that_suit([whole_region] * len(rooms), images[0])
    for offsets in images:
        positions &= ~_positions_that_suit(rooms, offsets)
    return positions


def _positions_that_suit(rooms: Iterable[int], offsets: Iterable[int]) -> int:
    """Return the positions from which each offset ends in its room."""
    positions = ~0  # Every bit is set.
    for room, offset in zip(rooms, offsets, strict=True):
        positions &= room >> offset
        if not positions:
            break
    return positions
