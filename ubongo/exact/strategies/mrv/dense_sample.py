"""Estimates the work of a whole search by the `dense` kernel, from a sample of its tree.

The tree is walked a depth at a time. Of all the children of the sampled nodes, an evenly spread few
are kept as the next sample, and each stands for its share of the rest. A sampled node is a row:

    | every item's tag | every item's room | the live options | ... | item to branch on | fan |
"""

from __future__ import annotations

import numpy as np

from ubongo.base.control import Control
from ubongo.exact.jit import lanes
from ubongo.exact.jit.bit_sets import GROUP, LANES, BitSetProblem
from ubongo.exact.jit.bits import mixed, shifted
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut, inlined
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import ENDLESS

from . import dense_nodes as nodes
from . import dense_tables
from .dense_tables import ROOT_TABLE, SLACK, STRIDE, TAGS, WORDS, DenseTables

# These are the last columns of a sampled node.
_ITEM = -2
_FAN = -1

# A sample has between these numbers of nodes at each depth. More are surer, and cost more.
_LEAST_SAMPLE = 32
_MOST_SAMPLE = 2048
# A small sample mostly misses the largest subtrees. So its estimate is raised by a share of
# itself: this number, over the square root of the sample's size.
_CAUTION = 6.0
# The real search moves to smaller tables as options run out, and a sample does not. So a node is
# charged as if its table had a word for every so many live options, and at least a vector.
_OPTIONS_PER_WORD = 40
_LEAST_WORDS = 8


def estimate_work(problem: ExactCover, effort: float, control: Control) -> tuple[float, int]:
    """Spend about `effort` on a sample. Return the work expected of a search, and that spent."""
    work_of_a_path = problem.n_items * (4 + problem.n_items * problem.n_options // 20_000)
    size = min(max(int(effort) // (work_of_a_path + 1), _LEAST_SAMPLE), _MOST_SAMPLE)
    arrays = BitSetProblem.of(problem)
    parents, children = np.empty((2, size, _row_words(arrays)), np.int64)
    sampled = sample.load(control)(arrays, dense_tables.empty_tables(arrays), parents, children)
    return (1 + _CAUTION / size**0.5) * sampled, size * work_of_a_path


def _row_words(problem: BitSetProblem) -> int:
    """Return the most words that a sampled node takes."""
    tags_and_room = 2 * (len(problem.owners) + GROUP)
    live_options = len(problem.starts) // 64 + LANES
    return tags_and_room + live_options + len((_ITEM, _FAN))


@Kernel
def sample(
    problem: BitSetProblem, tables: DenseTables, parents: RowsOut, children: RowsOut
) -> float:
    """Return the estimated work. `parents` and `children` are room for two depths' samples."""
    dense_tables.load_problem(tables, problem.starts, problem.entries, problem.owners)
    live = dense_tables.apply_bounds(tables, problem.low, problem.high)
    arena = tables.arena
    table = tables.rows[ROOT_TABLE]
    _save(arena, table, live, parents[0])
    size = 1
    weight = 1.0  # Each sampled node stands for this many.
    work = 0.0
    random_bits = 0
    while size and work < ENDLESS:
        all_children = 0
        for node in parents[:size]:
            _restore(arena, table, live, node)
            item, fan = nodes.choose(arena, table, live)
            node[_ITEM] = item
            node[_FAN] = 0 if fan == nodes.SOLVED else fan
            all_children += node[_FAN]
            options = dense_tables.count_live(arena, table, live)
            words = min(max(options // _OPTIONS_PER_WORD, _LEAST_WORDS), table[WORDS])
            work += weight * nodes.node_work(table, words)

        # Each child earns `wanted` credit, and to keep one costs `all_children`. So just `wanted`
        # are kept, at even steps from a random start.
        wanted = min(all_children, len(children))
        random_bits = mixed(random_bits, all_children + 1)
        credit = (shifted(random_bits, 32) * all_children) >> 32  # It is below `all_children`.
        kept = 0
        for node in parents[:size]:
            _restore(arena, table, live, node)
            option = nodes.BEFORE_FIRST
            for _ in range(node[_FAN]):
                option = nodes.next_option(arena, table, node[_ITEM], live, option)
                credit += wanted
                if credit >= all_children:
                    credit -= all_children
                    child = nodes.take(arena, table, option, live)
                    _save(arena, table, child, children[kept])
                    nodes.take_back(arena, table, option)
                    kept += 1

        parents, children = children, parents
        size = wanted
        weight = weight * all_children / max(wanted, 1)
    return min(work, ENDLESS)


@inlined
def _save(arena: IntsOut, table: IntsOut, live: int, row: IntsOut) -> None:
    """Copy the items' tags and room, and a node's options, from the arena to a row."""
    item_words = table[SLACK] - table[TAGS]  # The tags and the room lie together, before the slack.
    for word in range(0, item_words, LANES):
        lanes.store(row, word, lanes.load(arena, table[TAGS] + word))
    for word in range(0, table[STRIDE], LANES):
        lanes.store(row, item_words + word, lanes.load(arena, live + word))


@inlined
def _restore(arena: IntsOut, table: IntsOut, live: int, row: IntsOut) -> None:
    """Copy a saved node back into the arena, with its options at `live`."""
    item_words = table[SLACK] - table[TAGS]
    for word in range(0, item_words, LANES):
        lanes.store(arena, table[TAGS] + word, lanes.load(row, word))
    for word in range(0, table[STRIDE], LANES):
        lanes.store(arena, live + word, lanes.load(row, item_words + word))
