"""A burst: the search of one state's whole subtree, breadth first and without the memo.

    queue    | done | done | waiting | waiting | waiting |         |
                           head                          tail      room

Each step takes one candidate of the state at the head, and puts two states at the tail: the same
one with its other candidates, and the child. The loop branches only at the end of the scan, and no
step waits for the one before, so it is several times as fast as depth first. It is given up if the
queue fills.

Rows are never reused within a burst. So a listing can follow `links` back from each solution.
"""

from __future__ import annotations

from ubongo.exact.jit.bits import ix, lowest, without_lowest
from ubongo.exact.jit.compiler import IntsOut, inlined, shared
from ubongo.exact.orders.layout import (
    BLOCK_SLOTS,
    NUMBER,
    SLOT_WORDS,
    ScanTables,
    child,
    free_by_width,
    meets_lower_bounds,
)

from .state import (
    BLOCK,
    CANDIDATES,
    QUEUE_COLUMNS,
    QUEUE_SHIFT,
    SIDE,
    SLOT_TAKEN,
    SPARE_QUEUE_ROWS,
    UNKNOWN,
    WINDOW,
    ScanState,
)

_SLOT_BITS = 32  # The low bits of a link are a slot, and the others a place in the queue.


@shared
def burst(tables: ScanTables, state: ScanState, row: IntsOut) -> tuple[int, int]:
    """The solutions below a row of the stack, or `UNKNOWN` if the queue filled; and the work done.

    This function and the next two only turn the tables' widths, and whether to list, into
    constants. Each call becomes a copy of `_search` with no test of them left in its loop, which
    makes it about a tenth faster. The widths are `WINDOW_BYTES` and `SIDE_BYTES` in `tables.py`.
    """
    if tables.window_bytes == 1:
        return _with_window(tables, state, row, 1)
    if tables.window_bytes == 3:
        return _with_window(tables, state, row, 3)
    if tables.window_bytes == 4:
        return _with_window(tables, state, row, 4)
    if tables.window_bytes == 6:
        return _with_window(tables, state, row, 6)
    return _with_window(tables, state, row, 8)


@inlined
def _with_window(
    tables: ScanTables, state: ScanState, row: IntsOut, window_bytes: int
) -> tuple[int, int]:
    if tables.side_bytes == 2:
        return _with_widths(tables, state, row, window_bytes, 2)
    if tables.side_bytes == 0:
        return _with_widths(tables, state, row, window_bytes, 0)
    if tables.side_bytes == 4:
        return _with_widths(tables, state, row, window_bytes, 4)
    return _with_widths(tables, state, row, window_bytes, 8)


@inlined
def _with_widths(
    tables: ScanTables, state: ScanState, row: IntsOut, window_bytes: int, side_bytes: int
) -> tuple[int, int]:
    if len(state.found):
        return _search(tables, state, row, window_bytes, side_bytes, True)
    return _search(tables, state, row, window_bytes, side_bytes, False)


@inlined
def _search(
    tables: ScanTables,
    state: ScanState,
    row: IntsOut,
    window_bytes: int,
    side_bytes: int,
    is_listing: bool,
) -> tuple[int, int]:
    """The loop of a burst. It returns what `burst` does."""
    queue = state.queue
    links = state.links
    last_block = tables.blocks - 1
    empty_slot = BLOCK_SLOTS * last_block  # The last block's one slot holds no option.
    # `head`, `tail` and `room` are places in the flat queue, and not numbers of rows.
    room = len(queue) - SPARE_QUEUE_ROWS * QUEUE_COLUMNS
    _write(queue, 0, row[BLOCK], row[WINDOW], row[SIDE], row[CANDIDATES])
    head = 0
    tail = QUEUE_COLUMNS
    solutions = 0
    while head < tail < room:
        block = queue[ix(head + BLOCK)]
        window = queue[ix(head + WINDOW)]
        side = queue[ix(head + SIDE)]
        candidates = queue[ix(head + CANDIDATES)]
        here = head
        head += QUEUE_COLUMNS
        if block == last_block:
            if meets_lower_bounds(tables, side):
                if is_listing:
                    state.ends[ix(solutions)] = here
                solutions += 1
            continue

        # Each of the two states is written in any case, and is kept only if it has candidates. The
        # tail moves by a product, where a branch would often be guessed wrong.
        slot = BLOCK_SLOTS * block + lowest(candidates)
        candidates = without_lowest(candidates)
        _write(queue, tail, block, window, side, candidates)
        if is_listing:
            links[ix(tail >> QUEUE_SHIFT)] = (here << _SLOT_BITS) | empty_slot
        tail += QUEUE_COLUMNS * (candidates != 0)

        block, window, side = child(tables, slot, window, side)
        candidates = free_by_width(tables.free, window_bytes, side_bytes, block, window, side)
        _write(queue, tail, block, window, side, candidates)
        if is_listing:
            links[ix(tail >> QUEUE_SHIFT)] = (here << _SLOT_BITS) | slot
        tail += QUEUE_COLUMNS * (candidates != 0)

    work = head // QUEUE_COLUMNS
    return (solutions if tail < room else UNKNOWN), work


@inlined
def _write(queue: IntsOut, at: int, block: int, window: int, side: int, candidates: int) -> None:
    queue[ix(at + BLOCK)] = block
    queue[ix(at + WINDOW)] = window
    queue[ix(at + SIDE)] = side
    queue[ix(at + CANDIDATES)] = candidates


@inlined
def record_solution(
    tables: ScanTables, state: ScanState, depth: int, at: int, found_row: int
) -> None:
    """Write to a row of `found` the solution that the last burst met at a place in the queue.

    Its options are those on the path down to the burst's `depth`, and those along the links. Each
    slot's number is written, but is kept only if it is a real option's.
    """
    solution = state.found[ix(found_row)]
    length = 0
    for level in range(1, depth + 1):
        slot = state.levels[ix(level), SLOT_TAKEN]
        number = tables.options[ix(SLOT_WORDS * slot + NUMBER)]
        solution[ix(length + 1)] = number
        length += number >= 0
    while at:  # The burst's own root is at 0.
        at, slot = divmod(state.links[ix(at >> QUEUE_SHIFT)], 1 << _SLOT_BITS)
        number = tables.options[ix(SLOT_WORDS * slot + NUMBER)]
        solution[ix(length + 1)] = number
        length += number >= 0
    solution[0] = length
