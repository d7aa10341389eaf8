"""The GPU's kernels. A node is worked out by the very functions of `bitboard`'s scan."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

from numba import cuda, int64

from ubongo.base.arrays import Ints, Rows
from ubongo.base.control import Control, report_compile
from ubongo.exact.orders import tables as scan
from ubongo.exact.orders.tables import SideWord, Tables

STATE = 4  # The words of a state: block, window, side, and the candidates that it has yet to try.
NEXT, FOUND, PARKED, BUSY = range(4)  # The counters.

_TABLES = (int64[::1], int64[::1], int64[::1], int64, int64, int64)
SIGNATURES = (
    (*_TABLES, int64[::1], int64[:, ::1], int64, int64[:, ::1]),
    (*_TABLES, int64[::1], int64[:, ::1], int64, int64[:, :, ::1], int64[::1], int64),
    (int64[::1], int64[:, :, ::1], int64[::1], int64[:, ::1]),
)


class Kernels(NamedTuple):
    grow: Any
    search: Any
    gather: Any


def _ix(index: int) -> int:
    return index


def _lowest(word: int) -> int:
    word = int(word)  # For the simulator, where numpy's integers would overflow.
    return int(cuda.popc((word & -word) - 1))


def _on_device(function: Callable[..., Any], **names: object) -> Any:
    """The same code for the GPU, with these in place of the processor's own instructions."""
    return cuda.jit(device=True)(FunctionType(function.__code__, function.__globals__ | names))


ix, lowest = _on_device(_ix), _on_device(_lowest)
child, free_by_width, meets_lower_bounds = (
    _on_device(function, ix=ix, lowest=lowest)
    for function in (scan.child, scan.free_by_width, scan.meets_lower_bounds)
)

_compiled: dict[tuple[int, int], Kernels] = {}


def for_widths(wide: int, sides: int, control: Control) -> Kernels:
    """The kernels for tables of these widths, compiled off the clock."""
    if (wide, sides) not in _compiled:
        with control.paused():
            report_compile(control)
            each = zip(SIGNATURES, sources(wide, sides), strict=True)
            _compiled[wide, sides] = Kernels(*(cuda.jit(types)(source) for types, source in each))
    return _compiled[wide, sides]


def sources(wide: int, sides: int) -> Kernels:
    """In these the widths are constants, so the tests of them vanish."""

    def grow(
        jumps: Ints,
        options: Ints,
        free: Ints,
        slack: int,
        needed: int,
        blocks: int,
        counters: Ints,
        parents: Rows,
        size: int,
        children: Rows,
    ) -> None:
        """Write the children that have candidates, as far as they fit; and count them all."""
        tables = Tables(jumps, options, free, wide, sides, SideWord(0, 0, slack, needed), blocks)
        for k in range(cuda.grid(1), size, cuda.gridsize(1)):
            block, window, side = parents[k, 0], parents[k, 1], parents[k, 2]
            left = int(parents[k, 3])
            if block == blocks - 1:
                if left and meets_lower_bounds(tables, side):
                    cuda.atomic.add(counters, FOUND, 1)
                left = 0
            while left:
                place = lowest(left)
                left = left & (left - 1) if place < 63 else 0
                b, w, s = child(tables, 64 * block + place, window, side)
                following = free_by_width(free, wide, sides, b, w, s)
                if following:
                    at = cuda.atomic.add(counters, NEXT, 1)
                    if at < len(children):
                        children[at, 0], children[at, 1], children[at, 2] = b, w, s
                        children[at, 3] = following

    def search(
        jumps: Ints,
        options: Ints,
        free: Ints,
        slack: int,
        needed: int,
        blocks: int,
        counters: Ints,
        frontier: Rows,
        size: int,
        stacks: Ints,
        heights: Ints,
        steps: int,
    ) -> None:
        """Take so many steps. The level in hand is in registers, and the others on the stack."""
        tables = Tables(jumps, options, free, wide, sides, SideWord(0, 0, slack, needed), blocks)
        me = cuda.grid(1)
        if me >= len(heights):
            return
        height, found = heights[me], 0
        block = window = side = left = 0
        for _ in range(steps):
            if not left and height:
                height -= 1
                block, window = stacks[height, 0, me], stacks[height, 1, me]
                side, left = stacks[height, 2, me], int(stacks[height, 3, me])
            elif not left:
                at = cuda.atomic.add(counters, NEXT, 1)
                if at >= size:
                    break
                block, window, side = frontier[at, 0], frontier[at, 1], frontier[at, 2]
                left = int(frontier[at, 3])
            if block == blocks - 1:
                found, left = found + (1 if meets_lower_bounds(tables, side) else 0), 0
                continue
            place = lowest(left)
            left = left & (left - 1) if place < 63 else 0
            b, w, s = child(tables, 64 * block + place, window, side)
            following = free_by_width(free, wide, sides, b, w, s)
            if following:
                if left:
                    stacks[height, 0, me], stacks[height, 1, me] = block, window
                    stacks[height, 2, me], stacks[height, 3, me] = side, left
                    height += 1
                block, window, side, left = b, w, s, following
        if left:
            stacks[height, 0, me], stacks[height, 1, me] = block, window
            stacks[height, 2, me], stacks[height, 3, me] = side, left
            height += 1
        heights[me] = height
        cuda.atomic.add(counters, FOUND, found)
        cuda.atomic.add(counters, PARKED, height)
        cuda.atomic.add(counters, BUSY, 1 if height else 0)

    def gather(counters: Ints, stacks: Ints, heights: Ints, frontier: Rows) -> None:
        """Make a frontier of all the states that are parked."""
        me = cuda.grid(1)
        if me >= len(heights):
            return
        at = cuda.atomic.add(counters, NEXT, heights[me])
        for level in range(heights[me]):
            for word in range(STATE):
                frontier[at + level, word] = stacks[level, word, me]

    return Kernels(grow, search, gather)
