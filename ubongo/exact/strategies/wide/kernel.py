"""The search loop of the `wide` kernel, which branches at a whole batch of nodes at once.

The nodes that are yet to be visited lie on a stack. Those on top are the next batch, and give way
to their children, which are its *brood*:

    before    | depth 1 | depth 2 ... | depth 3 ... [ the batch ]
    after     | depth 1 | depth 2 ... | depth 3 ... [ its brood, at depth 4 ........ ]

Children keep their parents' order. So the stack stays sorted by depth, with one brood of each at
most; and a batch shares its first choices, which rule out many options for all of it.

`tables.py` draws a node, and `batch.py` works out a batch's children.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.control import Control
from ubongo.exact.jit.bit_sets import LANES
from ubongo.exact.jit.bits import ix, lowest, without_lowest
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut, shared
from ubongo.exact.jit.resumable import LEAST_SHARE_LEFT, Search
from ubongo.exact.jit.solutions import LENGTH, unpack
from ubongo.exact.work import ENDLESS, Goal, Report

from . import batch as steps
from .batch import BATCH, MOST_PILES, NODE_MASK, OPTION_SHIFT, PILES_AT_A_TIME, TOO_MANY, Batch
from .tables import DEPTH_MASK, WideTables

# The stack may have this many words, which is 128 MiB.
MOST_STACK_WORDS = 2**24

_SIDE = 0  # This word of a node has its depth and its counters.

# These are the registers, which keep the search's variables between slices.
_HEIGHT = 0  # The stack has this many nodes. It is empty once the search has ended.
_WORK = 1
_TOTAL = 2  # This many solutions have been counted,
_RECORDED = 3  # and the last slice recorded this many.
_LAST_BATCH = 4  # The last batch had this many nodes.
_REGISTERS = 5

# These are multiples of the golden ratio, as fractions of 2**32. Any run of them is evenly spread.
_SCATTERED = np.arange(1, BATCH + 1) * 0x9E3779B9 % 2**32
# A sample's batch costs this many times the search's, since its nodes share no choices.
_UNSHARED = 1.5
# This work is charged for what Python does at each depth of a sample.
_SAMPLING_WORK = 2_000


class _State(NamedTuple):
    stack: RowsOut
    batch: Batch
    parents: RowsOut  # This is a copy of the batch's nodes, which their children overwrite.
    starts: IntsOut  # While children are sorted, this says where each parent's next one goes.
    sorted_children: IntsOut
    piles: IntsOut  # The nodes of each depth need this many piles.
    found: RowsOut
    registers: IntsOut


class Wide(Search):
    """A search by the `wide` kernel. Call `estimate` before `run`."""

    # A batch with more children than this is halved, and tried again. One node cannot be halved, so
    # `stack_shape` raises the limit if a single item has more options.
    brood = 4096

    def __init__(self, tables: WideTables, goal: Goal, control: Control) -> None:
        self._tables = tables
        self._control = control
        depths = tables.depth + 1
        rows, width = self.stack_shape(tables, goal)
        brood = rows // depths
        most_found = 2 * BATCH if goal.listing else 0
        self._state = _State(
            stack=np.empty((rows, width), np.int64),
            batch=Batch.empty(tables, brood),
            parents=np.empty((BATCH, width), np.int64),
            starts=np.empty(BATCH, np.int64),
            sorted_children=np.empty(brood, np.int64),
            piles=np.full(depths, MOST_PILES, np.int64),
            found=np.empty((most_found, depths), np.int64),
            registers=np.zeros(_REGISTERS, np.int64),
        )
        self._work_under = np.zeros(depths + 1)  # A node of each depth has this work ahead of it.

    @classmethod
    def stack_shape(cls, tables: WideTables, goal: Goal) -> tuple[int, int]:
        """Return the most nodes that the stack must hold, and the words of each."""
        most_options_of_an_item = int(np.bincount(tables.needs.ravel()).max())
        brood = max(cls.brood, most_options_of_an_item)
        bit_words = tables.effects.shape[1] - 1
        path_words = tables.depth if goal.listing else 0
        return (tables.depth + 1) * brood, bit_words + path_words

    def estimate(self, effort: float) -> int:
        """Work out `remaining` from one batch at each depth, and return the work that this took.

        The effort makes no difference. The search then stands at its root.
        """
        state = self._state
        root = np.zeros((1, state.stack.shape[1]), np.int64)
        root[0, _SIDE] = self._tables.side.start
        levels: list[tuple[float, float]] = []  # For each depth: a node's work, and its children.
        spent = 0
        nodes = root
        while len(nodes):
            self._restart(nodes)
            self._control.check()
            advance.load(self._control)(self._tables, state, 1)  # Any budget allows one batch.
            registers = state.registers.tolist()
            parents = registers[_LAST_BATCH]
            children = state.stack[len(nodes) - parents : registers[_HEIGHT]]
            levels.append((registers[_WORK] / BATCH / _UNSHARED, len(children) / parents))
            spent += registers[_WORK] + _SAMPLING_WORK
            nodes = _scattered_batch(children)
        # The work under a node is its own and that under its children, so the deepest come first.
        for depth, (node_work, fan) in reversed(list(enumerate(levels))):
            self._work_under[depth] = min(node_work + fan * self._work_under[depth + 1], ENDLESS)
        self._restart(root)
        self.effort = ENDLESS
        self.expect(float(self._work_under[0]) + spent)
        return spent

    def run(self, budget: int) -> Report:
        state = self._state
        advance.load(self._control)(self._tables, state, budget)
        registers = state.registers.tolist()
        self.work = registers[_WORK]
        self.total = registers[_TOTAL]
        self.done = registers[_HEIGHT] == 0
        depths = state.stack[: registers[_HEIGHT], _SIDE] & DEPTH_MASK
        work_ahead = float(self._work_under[depths].sum())
        self.fraction = self.work / (self.work + work_ahead)
        self.remaining = min(max(work_ahead, LEAST_SHARE_LEFT * self.work), ENDLESS)
        return self.report(unpack(state.found[: registers[_RECORDED]]))

    def _restart(self, nodes: RowsOut) -> None:
        """Begin again, with just these nodes on the stack."""
        self._state.stack[: len(nodes)] = nodes
        self._state.registers[:] = 0
        self._state.registers[_HEIGHT] = len(nodes)


def _scattered_batch(nodes: RowsOut) -> RowsOut:
    """Return an even sample of at most a batch of these nodes.

    It is shuffled, so that it is still an even sample if the batch has to be halved.
    """
    fractions = _SCATTERED[: len(nodes)]
    rows = fractions.argsort() if len(nodes) <= BATCH else (fractions * len(nodes)) >> 32
    return nodes[rows]


@Kernel
def advance(tables: WideTables, state: _State, budget: int) -> None:
    """Run batches until the budget is spent, or `found` might not hold another's solutions."""
    stack = state.stack
    batch = state.batch
    registers = state.registers
    needs = tables.needs.shape[1]
    width = stack.shape[1]
    stop = registers[_WORK] + budget
    registers[_RECORDED] = 0
    most_nodes = BATCH
    while registers[_HEIGHT]:
        is_retrying = most_nodes < BATCH  # A slice never ends between the tries of one batch.
        if not is_retrying and (registers[_WORK] >= stop or registers[_RECORDED] > BATCH):
            break
        size = min(registers[_HEIGHT], most_nodes)
        first = registers[_HEIGHT] - size
        depth = stack[first, _SIDE] & DEPTH_MASK

        steps.transpose(batch, stack[first : first + size])
        likely = steps.list_likely(tables, batch)
        # More piles than an item has options would mostly be empty. So there are no more than the
        # next multiple of `PILES_AT_A_TIME` above the mean number of options.
        options_per_item = likely * needs // tables.branches
        piles = min(state.piles[depth], (options_per_item + PILES_AT_A_TIME) & -PILES_AT_A_TIME)
        steps.deal(tables, batch, likely, piles)
        steps.choose(tables, batch, piles)
        children = steps.list_children(tables, batch, likely)
        # The work is charged for each option, for the transposition, and for each item's piles.
        registers[_WORK] += likely * (3 * needs + tables.others.shape[1] + 3) // 11
        registers[_WORK] += 80 + len(batch.slices) // 8
        registers[_WORK] += tables.branches * (piles + 6) // 8
        if children == TOO_MANY:
            most_nodes = size // 2
            continue

        for word in range(width):
            for node in range(size):
                state.parents[node, word] = stack[ix(first + node), word]
        _count_solutions(tables, state, size)
        _sort_children(state, children)
        _make_children(tables, state, stack[first : first + children])
        # A count needs to be good only where it is least. So the next batch of this depth gets
        # piles in proportion to this one's children for each node, with some to spare.
        state.piles[depth] = min(PILES_AT_A_TIME * (3 + 3 * children // size), MOST_PILES)
        registers[_WORK] += children * (8 + width) // 9
        registers[_HEIGHT] = first + children
        registers[_LAST_BATCH] = size
        most_nodes = BATCH


@shared
def _count_solutions(tables: WideTables, state: _State, size: int) -> None:
    """Count and record the batch's nodes that have no open item and meet every lower bound."""
    side = tables.side
    registers = state.registers
    path = tables.effects.shape[1] - 1  # A node's path begins at this word.
    for lane in range(LANES):
        bits = state.batch.solved[lane]
        while bits:
            number = LANES * lowest(bits) + lane
            if number >= size:  # The rest are missing nodes, which look solved.
                break
            bits = without_lowest(bits)
            node = state.parents[number]
            if ((node[_SIDE] + side.slack) & side.needed) != side.needed:
                continue  # A counter is short of its lower bound: see `SideWord`.
            registers[_TOTAL] += 1  # It grows by ones, so it cannot overflow.
            if len(state.found):
                solution = state.found[registers[_RECORDED]]
                registers[_RECORDED] += 1
                solution[LENGTH] = node[_SIDE] & DEPTH_MASK
                for level in range(solution[LENGTH]):
                    solution[1 + level] = node[path + level]


@shared
def _sort_children(state: _State, count: int) -> None:
    """Fill `sorted_children` with the batch's children in their parents' order, by counting."""
    starts = state.starts
    children = state.batch.children
    for node in range(BATCH):
        starts[node] = 0
    for k in range(count):
        starts[ix(children[k] & NODE_MASK)] += 1
    earlier_children = 0
    for node in range(BATCH):
        children_of_node = starts[node]
        starts[node] = earlier_children
        earlier_children += children_of_node
    for k in range(count):
        child = children[k]
        parent = ix(child & NODE_MASK)
        place = starts[parent]
        state.sorted_children[ix(place)] = child
        starts[parent] = place + 1


@shared
def _make_children(tables: WideTables, state: _State, rows: RowsOut) -> None:
    """Fill each row with a sorted child: its parent, with the effect of its option."""
    parents = state.parents
    children = state.sorted_children
    effects = tables.effects
    words = effects.shape[1] - 1
    for word in range(words):  # A node has few words, so the long loop is the inner one.
        for k in range(len(rows)):
            option = ix(children[k] >> OPTION_SHIFT)
            parent = ix(children[k] & NODE_MASK)
            increment = effects[option, ix(words)] if word == _SIDE else 0
            rows[k, word] = (parents[parent, word] + increment) | effects[option, word]
    if len(state.found):  # A search that lists solutions keeps each node's path.
        for k in range(len(rows)):
            parent_row = parents[ix(children[k] & NODE_MASK)]
            end_of_path = words + (parent_row[_SIDE] & DEPTH_MASK)
            for word in range(words, end_of_path):
                rows[k, ix(word)] = parent_row[ix(word)]
            rows[k, ix(end_of_path)] = tables.numbers[ix(children[k] >> OPTION_SHIFT)]
