"""The GPU's kernels. A node is worked out by the very functions that the scan uses.

    frontier[row]              | block | window | side | candidates |     states to be searched
    stacks[level, :, thread]   | block | window | side | candidates |     each thread's own stack
    heights[thread]            how many states are on that stack
    counters                   | next | found | parked | busy |           shared by all threads

The thread is the last index of `stacks`, so that neighbouring threads use neighbouring words.

numba's simulator runs this code as plain Python. That is why a set of candidates goes through
`int`: numpy's integers would overflow there.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

from numba import cuda, int64

from ubongo.base.arrays import Ints, Rows
from ubongo.base.control import Control, report_compile
from ubongo.exact.orders import layout
from ubongo.exact.orders.layout import BLOCK_SLOTS, LAST_BIT, ScanTables, SideWord

# These are the words of a state.
BLOCK = 0
WINDOW = 1
SIDE = 2
CANDIDATES = 3  # The options that it has yet to try, as bits.
STATE_WORDS = 4

# These are the places in `counters`. The host resets them for each launch.
NEXT = 0  # The next row of the frontier to be written or, in `search`, to be taken.
FOUND = 1  # The solutions.
PARKED = 2  # The states that are left on all the stacks.
BUSY = 3  # The threads that have any of those.
N_COUNTERS = 4


class Kernels(NamedTuple):
    """Something for each of the three kernels: its source, its types or its compiled form."""

    grow: Any
    search: Any
    gather: Any


_INTS = int64[::1]
_ROWS = int64[:, ::1]
_STACKS = int64[:, :, ::1]
_TABLES = (_INTS, _INTS, _INTS, int64, int64, int64)  # The parameters from `jumps` to `blocks`.
SIGNATURES = Kernels(
    grow=(*_TABLES, _INTS, _ROWS, int64, _ROWS),
    search=(*_TABLES, _INTS, _ROWS, int64, _STACKS, _INTS, int64),
    gather=(_INTS, _STACKS, _INTS, _ROWS),
)


def _on_device(function: Callable[..., Any], **replacements: object) -> Any:
    """A function as the GPU can call it, with some of the globals that it names replaced."""
    copy = FunctionType(function.__code__, function.__globals__ | replacements)
    return cuda.jit(device=True)(copy)


@_on_device
def _ix(index: int) -> int:
    return index


@_on_device
def _lowest(word: int) -> int:
    """The index of the lowest set bit of a word that is not zero."""
    word = int(word)
    return int(cuda.popc((word & -word) - 1))


@_on_device
def _without_lowest(word: int, lowest_bit: int) -> int:
    """A word without its lowest set bit. In the simulator, the sign bit would never go."""
    return word & (word - 1) if lowest_bit < LAST_BIT else 0


@_on_device
def _park(
    stacks: Ints, level: int, thread: int, block: int, window: int, side: int, candidates: int
) -> None:
    """Write a state to a level of a thread's stack."""
    stacks[level, BLOCK, thread] = block
    stacks[level, WINDOW, thread] = window
    stacks[level, SIDE, thread] = side
    stacks[level, CANDIDATES, thread] = candidates


_child = _on_device(layout.child, ix=_ix, lowest=_lowest)
_free_by_width = _on_device(layout.free_by_width, ix=_ix, lowest=_lowest)
_meets_lower_bounds = _on_device(layout.meets_lower_bounds, ix=_ix, lowest=_lowest)

_compiled: dict[tuple[int, int], Kernels] = {}


def for_widths(window_bytes: int, side_bytes: int, control: Control) -> Kernels:
    """The compiled kernels for tables of these widths. The clock stands still for a compile."""
    widths = (window_bytes, side_bytes)
    if widths not in _compiled:
        with control.paused():
            report_compile(control)
            pairs = zip(SIGNATURES, sources(window_bytes, side_bytes), strict=True)
            _compiled[widths] = Kernels(*(cuda.jit(types)(source) for types, source in pairs))
    return _compiled[widths]


def sources(window_bytes: int, side_bytes: int) -> Kernels:
    """The kernels as plain functions. In them the widths are constants, so tests of those vanish.

    `grow` and `search` take the fields of the tables one by one, and put them together again.
    """

    def grow(
        jumps: Ints,
        options: Ints,
        free: Ints,
        slack: int,
        needed: int,
        blocks: int,
        counters: Ints,
        parents: Rows,
        n_parents: int,
        children: Rows,
    ) -> None:
        """Write the children that have candidates, as far as they fit; and count them all."""
        side_word = SideWord(0, 0, slack, needed)
        tables = ScanTables(jumps, options, free, window_bytes, side_bytes, side_word, blocks)
        for parent in range(cuda.grid(1), n_parents, cuda.gridsize(1)):
            block = parents[parent, BLOCK]
            window = parents[parent, WINDOW]
            side = parents[parent, SIDE]
            untried = int(parents[parent, CANDIDATES])
            if block == blocks - 1:
                if untried and _meets_lower_bounds(tables, side):
                    cuda.atomic.add(counters, FOUND, 1)
                continue
            while untried:
                bit = _lowest(untried)
                untried = _without_lowest(untried, bit)
                slot = BLOCK_SLOTS * block + bit
                new_block, new_window, new_side = _child(tables, slot, window, side)
                candidates = _free_by_width(
                    free, window_bytes, side_bytes, new_block, new_window, new_side
                )
                if candidates:
                    row = cuda.atomic.add(counters, NEXT, 1)
                    if row < len(children):
                        children[row, BLOCK] = new_block
                        children[row, WINDOW] = new_window
                        children[row, SIDE] = new_side
                        children[row, CANDIDATES] = candidates

    def search(
        jumps: Ints,
        options: Ints,
        free: Ints,
        slack: int,
        needed: int,
        blocks: int,
        counters: Ints,
        frontier: Rows,
        n_states: int,
        stacks: Ints,
        heights: Ints,
        steps: int,
    ) -> None:
        """Search depth first for so many steps, and then park the state in hand on the stack.

        A thread whose stack is empty takes the frontier's next state.
        """
        side_word = SideWord(0, 0, slack, needed)
        tables = ScanTables(jumps, options, free, window_bytes, side_bytes, side_word, blocks)
        thread = cuda.grid(1)
        if thread >= len(heights):
            return
        height = heights[thread]
        found = 0
        block = 0
        window = 0
        side = 0
        untried = 0
        for _ in range(steps):
            if not untried and height:
                height -= 1
                block = stacks[height, BLOCK, thread]
                window = stacks[height, WINDOW, thread]
                side = stacks[height, SIDE, thread]
                untried = int(stacks[height, CANDIDATES, thread])
            elif not untried:
                row = cuda.atomic.add(counters, NEXT, 1)
                if row >= n_states:
                    break
                block = frontier[row, BLOCK]
                window = frontier[row, WINDOW]
                side = frontier[row, SIDE]
                untried = int(frontier[row, CANDIDATES])

            if block == blocks - 1:
                if _meets_lower_bounds(tables, side):
                    found += 1
                untried = 0
                continue

            bit = _lowest(untried)
            untried = _without_lowest(untried, bit)
            slot = BLOCK_SLOTS * block + bit
            new_block, new_window, new_side = _child(tables, slot, window, side)
            candidates = _free_by_width(
                free, window_bytes, side_bytes, new_block, new_window, new_side
            )
            if candidates:
                if untried:
                    _park(stacks, height, thread, block, window, side, untried)
                    height += 1
                block = new_block
                window = new_window
                side = new_side
                untried = candidates

        if untried:
            _park(stacks, height, thread, block, window, side, untried)
            height += 1
        heights[thread] = height
        cuda.atomic.add(counters, FOUND, found)
        cuda.atomic.add(counters, PARKED, height)
        cuda.atomic.add(counters, BUSY, 1 if height else 0)

    def gather(counters: Ints, stacks: Ints, heights: Ints, frontier: Rows) -> None:
        """Make a frontier of all the states that are parked."""
        thread = cuda.grid(1)
        if thread >= len(heights):
            return
        first_row = cuda.atomic.add(counters, NEXT, heights[thread])
        for level in range(heights[thread]):
            for word in range(STATE_WORDS):
                frontier[first_row + level, word] = stacks[level, word, thread]

    return Kernels(grow, search, gather)
