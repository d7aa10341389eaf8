"""The places that colours forbid to a piece, found for all its positions at once.

A set of cells is an integer, with room for a second box along each row and column. So a shift never
carries a cell of a piece round to a cell of the region.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from operator import gt

import numpy as np

from ubongo.base import limits
from ubongo.grids.cubic import CUBIC
from ubongo.grids.grid import Cell, Form, bounding_box


class Allowance:
    """The work that one file's colours may take, in steps of about a tenth of a microsecond."""

    def __init__(self) -> None:
        self._steps = 0

    @property
    def is_spent(self) -> bool:
        return self._steps > limits.BURRTOOLS_COLOR_STEPS

    def spend(self, steps: int) -> None:
        self._steps += steps
        limits.at_most(self._steps, limits.BURRTOOLS_COLOR_STEPS, "steps in applying its colours")


def forbidden(
    region: Mapping[Cell, int],
    pieces: Mapping[str, Mapping[Cell, int]],
    pairs: Container[tuple[int, int]],
    allowance: Allowance,
) -> dict[tuple[str, Form], list[Cell]]:
    """By piece and form: the first cells of the places where it fits, but in no way by its colours.

    `pairs` has each colour of a piece with one that it may lie on. Colour 0 goes with any.
    """
    used = {color for piece in pieces.values() for color in piece.values()}
    limits.at_most(len(used), limits.COLORS, "colours")
    if not any(used) or not any(region.values()):
        return {}
    origin, size = bounding_box(region)
    strides = np.array([4 * size[1] * size[2], 2 * size[2], 1], np.int64)
    numbers = (np.array(list(region), np.int64) - origin) @ strides
    cell_at, paint = dict(zip(numbers.tolist(), region, strict=True)), list(region.values())
    length, banned, total = size[0] * int(strides[0]), {}, 0

    def room_for(color: int) -> int:
        flags = np.zeros(length, bool)
        flags[numbers] = [not (color and other) or (color, other) in pairs for other in paint]
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    allowance.spend((len(used) + 1) * (len(region) + length // 500))
    rooms = {color: room_for(color) for color in {0, *used}}
    for name, piece in pieces.items():
        if all(rooms[color] == rooms[0] for color in set(piece.values())):
            continue
        # In each rotation, each cell is turned and has a set shifted, and one set is unpacked.
        steps_to_shift = 10 + length // 10_000
        allowance.spend(len(CUBIC.rotations) * (len(piece) * steps_to_shift + length // 100 + 300))
        ways: dict[Form, list[Form]] = defaultdict(list)
        for image in CUBIC.images(piece, CUBIC.rotations):
            if not any(map(gt, bounding_box(image)[1], size)):
                ways[CUBIC.form(image)].append(image)
        for form, images in ways.items():
            steps = ((np.array(images, np.int64) - min(images[0])) @ strides).tolist()
            starts = _starts((rooms[0], step) for step in steps[0])
            for one in steps:
                starts &= ~_starts(zip(map(rooms.__getitem__, piece.values()), one, strict=True))
            total += starts.bit_count()
            limits.at_most(total, limits.ENTRIES, "forbidden places")
            allowance.spend(6 * starts.bit_count())
            bits = np.frombuffer(starts.to_bytes(length // 8 + 1, "little"), np.uint8)
            where = np.flatnonzero(np.unpackbits(bits, bitorder="little")).tolist()
            banned[name, form] = list(map(cell_at.__getitem__, where))
    return banned


def _starts(needs: Iterable[tuple[int, int]]) -> int:
    """The cells from which each step ends in its set."""
    starts = -1
    for room, step in needs:
        if not (starts := starts & room >> step):
            break
    return starts
