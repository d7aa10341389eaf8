"""Branch on the item with the fewest options, in batches: the kernel for bushy trees.

The nodes on top of the stack are a batch, for `wide_batch`, and give way to their children. Those
keep their parents' order. So the stack stays sorted by depth, with one brood of each at most; and a
batch shares its first choices, which rule out many options for all of it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix, lowest, without_lowest
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut, shared
from ubongo.exact.jit.lanes import LANES
from ubongo.exact.jit.resumable import Search
from ubongo.exact.jit.solutions import unpack
from ubongo.exact.work import ENDLESS, Goal, Report

from . import batch as wide_batch
from .batch import BATCH, MOST_PILES, Batch
from .tables import MOST_DEPTH, Tables

MOST_WORDS = 2**24  # in the stack

_TOP, _WORK, _TOTAL, _FOUND, _TAKEN = range(5)  # The registers. The last is a batch's size.
_SCATTERED = np.arange(1, BATCH + 1) * 0x9E3779B9 % 2**32  # Any run of these is evenly spread.
_UNSHARED = 1.5  # What a sample's batch costs over the search's, as it shares no choices.


class _State(NamedTuple):
    stack: RowsOut
    batch: Batch
    parents: RowsOut
    starts: IntsOut  # By parent: where its next child goes.
    piles: IntsOut  # By depth: how many its nodes need.
    found: RowsOut
    registers: IntsOut


class Wide(Search):
    """Call `estimate` before `run`."""

    brood = 4096  # A batch with more children is halved, unless it may be a single node.

    def __init__(self, tables: Tables, goal: Goal, control: Control) -> None:
        self._tables, self._control = tables, control
        rows, width = self.stack_shape(tables, goal)
        self._state = _State(
            stack=np.empty((rows, width), np.int64),
            batch=Batch.empty(tables, rows // (tables.depth + 1)),
            parents=np.empty((BATCH, width), np.int64),
            starts=np.empty(BATCH, np.int64),
            piles=np.full(tables.depth + 1, MOST_PILES, np.int64),
            found=np.empty((2 * BATCH * goal.listing, tables.depth + 1), np.int64),
            registers=np.zeros(_TAKEN + 1, np.int64),
        )

    @classmethod
    def stack_shape(cls, tables: Tables, goal: Goal) -> tuple[int, int]:
        most = int(np.bincount(tables.needs.ravel()).max())
        words = tables.effects.shape[1] - 1
        return (tables.depth + 1) * max(cls.brood, most), words + tables.depth * goal.listing

    def estimate(self, effort: float) -> int:
        """Work out `remaining` from one batch at each depth. Return the work of that."""
        state, levels, spent = self._state, list[tuple[float, float]](), 0
        root = np.zeros((1, state.stack.shape[1]), np.int64)
        root[0, 0], nodes = self._tables.side.start, root
        while len(nodes):
            self._restart(nodes)
            self._control.check()
            advance.load(self._control)(self._tables, state, 1)
            top, work, _, _, taken = state.registers.tolist()
            children, spent = state.stack[len(nodes) - taken : top], spent + work + 2_000
            levels.append((work / BATCH / _UNSHARED, len(children) / taken))
            spots = _SCATTERED[: len(children)]
            nodes = children[
                spots.argsort() if len(children) <= BATCH else spots * len(children) >> 32
            ]
        self._below = np.zeros(self._tables.depth + 2)  # By depth: the work under a node.
        for depth, (each, fan) in reversed(list(enumerate(levels))):
            self._below[depth] = min(each + fan * self._below[depth + 1], ENDLESS)
        self._restart(root)
        self.effort = ENDLESS
        self.expect(float(self._below[0]) + spent)
        return spent

    def run(self, budget: int) -> Report:
        state = self._state
        advance.load(self._control)(self._tables, state, budget)
        top, self.work, self.total, found, _ = state.registers.tolist()
        self.done = not top
        ahead = float(self._below[state.stack[:top, 0] & MOST_DEPTH].sum())
        self.fraction = self.work / (self.work + ahead)
        self.remaining = min(max(ahead, self.work / 16), ENDLESS)
        return self.report(unpack(state.found[:found]))

    def _restart(self, nodes: RowsOut) -> None:
        self._state.stack[: len(nodes)] = nodes
        self._state.registers[:] = len(nodes), 0, 0, 0, 0


@shared
def _tally(tables: Tables, state: _State, size: int) -> None:
    """Count and record the batch's solutions."""
    side, registers, words = tables.side, state.registers, tables.effects.shape[1] - 1
    for lane in range(LANES):
        bits = state.batch.solved[lane]
        while bits and LANES * lowest(bits) + lane < size:
            node, bits = state.parents[LANES * lowest(bits) + lane], without_lowest(bits)
            if (node[0] + side.slack) & side.needed == side.needed:
                registers[_TOTAL] += 1  # One by one, so it cannot overflow.
                if len(state.found):
                    solution = state.found[registers[_FOUND]]
                    solution[0], registers[_FOUND] = node[0] & MOST_DEPTH, registers[_FOUND] + 1
                    for level in range(solution[0]):
                        solution[1 + level] = node[words + level]


@shared
def _push(tables: Tables, state: _State, new: RowsOut) -> None:
    """Fill these rows with the children, sorted by parent."""
    starts, parents, effects = state.starts, state.parents, tables.effects
    children, ranked, words = state.batch.children, state.batch.options, effects.shape[1] - 1
    for node in range(BATCH):
        starts[node] = 0
    for k in range(len(new)):
        starts[ix(children[k] & BATCH - 1)] += 1
    before = 0
    for node in range(BATCH):
        starts[node], before = before, before + starts[node]
    for k in range(len(new)):
        node = ix(children[k] & BATCH - 1)
        ranked[ix(starts[node])], starts[node] = children[k], starts[node] + 1
    for word in range(words):
        for k in range(len(new)):
            option, node = ix(ranked[k] // BATCH), ix(ranked[k] & BATCH - 1)
            added = parents[node, word] + (0 if word else effects[option, ix(words)])
            new[k, word] = added | effects[option, word]
    for k in range(len(new) if len(state.found) else 0):
        parent = parents[ix(ranked[k] & BATCH - 1)]
        end = words + (parent[0] & MOST_DEPTH)
        for word in range(words, end):
            new[k, ix(word)] = parent[ix(word)]
        new[k, ix(end)] = tables.numbers[ix(ranked[k] // BATCH)]


@Kernel
def advance(tables: Tables, state: _State, budget: int) -> None:
    """Run until the budget is spent, or `found` may not hold another batch."""
    stack, batch, registers, most = state.stack, state.batch, state.registers, BATCH
    stop, registers[_FOUND] = registers[_WORK] + budget, 0
    needs, width = tables.needs.shape[1], stack.shape[1]
    while registers[_TOP] and (
        most < BATCH or (registers[_WORK] < stop and registers[_FOUND] <= BATCH)
    ):
        size = min(registers[_TOP], most)
        first = registers[_TOP] - size
        depth = stack[first, 0] & MOST_DEPTH
        wide_batch.transpose(batch, stack[first : first + size])
        likely = wide_batch.list_likely(tables, batch)
        piles = min(state.piles[depth], (4 + likely * needs // tables.branches) & -4)
        wide_batch.deal(tables, batch, likely, piles)
        wide_batch.choose(tables, batch, piles)
        children = wide_batch.list_children(tables, batch, likely)
        registers[_WORK] += likely * (3 * needs + tables.others.shape[1] + 3) // 11
        registers[_WORK] += 80 + len(batch.slices) // 8 + tables.branches * (piles + 6) // 8
        if children < 0:
            most = size // 2
            continue
        for word in range(width):
            for node in range(size):
                state.parents[node, word] = stack[ix(first + node), word]
        _tally(tables, state, size)
        _push(tables, state, stack[first : first + children])
        state.piles[depth] = min(4 * (3 + 3 * children // size), MOST_PILES)
        registers[_WORK] += children * (8 + width) // 9
        registers[_TOP], registers[_TAKEN], most = first + children, size, BATCH
