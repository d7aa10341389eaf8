"""Guesses the size of a scan's tree, from an even sample of the states at each depth.

    parents    | block | window | side | candidates |      the sample of one depth
    children   | block | window | side | candidates |      that of the next, as it is drawn

Each sampled state stands for `weight` states of the tree. When the parents have more children than
there are rows, children are taken at even intervals, and the weight grows to match.
"""

from __future__ import annotations

from ubongo.exact.jit.bits import ix, lowest, mixed, ones, shifted, without_lowest
from ubongo.exact.jit.compiler import Kernel, RowsOut
from ubongo.exact.orders.layout import BLOCK_SLOTS, ScanTables, child, free_options
from ubongo.exact.work import ENDLESS

from .state import BLOCK, CANDIDATES, SIDE, WINDOW

_STEPS_PER_WORK = 4  # To skip a child is one step, and to work one out is a whole unit of work.


@Kernel
def sample(tables: ScanTables, parents: RowsOut, children: RowsOut) -> tuple[float, int]:
    """Return a guess at the work of a whole scan without its memo, and the work of guessing."""
    last_block = tables.blocks - 1
    parents[0, BLOCK] = 0
    parents[0, WINDOW] = 0
    parents[0, SIDE] = tables.side.start
    parents[0, CANDIDATES] = free_options(tables, 0, 0, tables.side.start) if last_block else 0
    n_parents = 1
    n_children = ones(parents[0, CANDIDATES])
    weight = 1.0
    tree_work = 0.0
    steps = 0
    luck = 0
    while n_children and tree_work < ENDLESS:
        # Each child adds `n_wanted` to a tally, and to take one costs `n_children`. So the sample
        # is evenly spaced. The tally starts below `n_children`, where a hash says.
        n_wanted = min(n_children, len(children))
        luck = mixed(luck, n_children)
        tally = (shifted(luck, 32) * n_children) >> 32
        n_kept = 0
        n_grandchildren = 0
        for parent in parents[:n_parents]:
            untried = parent[CANDIDATES]
            while untried:
                tally += n_wanted
                if tally >= n_children:
                    tally -= n_children
                    slot = BLOCK_SLOTS * parent[BLOCK] + lowest(untried)
                    block, window, side = child(tables, slot, parent[WINDOW], parent[SIDE])
                    candidates = 0
                    if block < last_block:
                        candidates = free_options(tables, block, window, side)
                    row = children[ix(n_kept)]
                    row[BLOCK] = block
                    row[WINDOW] = window
                    row[SIDE] = side
                    row[CANDIDATES] = candidates
                    n_kept += candidates != 0  # A dead end is overwritten by the next child.
                    n_grandchildren += ones(candidates)
                untried = without_lowest(untried)

        tree_work += weight * n_children
        steps += n_children + _STEPS_PER_WORK * n_wanted
        weight = weight * n_children / n_wanted
        parents, children = children, parents
        n_parents = n_kept
        n_children = n_grandchildren
    return min(tree_work, ENDLESS), steps // _STEPS_PER_WORK
