"""Run the sweep with its moves recorded, and make a diagram of them."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from ubongo._base import limits
from ubongo._base.arrays import Ints
from ubongo._base.control import Control, portion, watched
from ubongo._base.errors import LimitExceeded
from ubongo._exact import search
from ubongo._exact.backends.engine import Engine
from ubongo._exact.problem.derived import allowed_options, with_options
from ubongo._exact.problem.exact_cover import ExactCover, exactly_once, owners_of
from ubongo._exact.problem.rewriting import (
    SWEPT_FEATURES,
    USUAL_FEATURES,
    needs_rewriting,
    rewritten,
)
from ubongo._exact.work import TARGET_BITS, WORK_IN_A_SECOND

from ..metering import OutOfWork, metered
from .diagram import Diagram, Level

_TO_LIST = WORK_IN_A_SECOND // 200
_TO_ORDER = WORK_IN_A_SECOND // 2
_SLOWER_IN_PYTHON = 10  # So it gets as much less room.


def diagram_of(
    problem: ExactCover, engine: Engine, control: Control, room: int = limits.DIAGRAM_MOVES
) -> Diagram:
    """The diagram of a problem's solutions, if there is room for so many of the sweep's moves."""
    numbers = _useful_options(problem, engine, control)
    problem = with_options(problem, numbers)
    is_compiled = engine.name == "bitboard"
    features = SWEPT_FEATURES if is_compiled else USUAL_FEATURES
    if needs_rewriting(problem, features):
        problem, own = rewritten(problem, features, control)
        numbers = np.append(numbers, -1)[own]
    record = _recorded if is_compiled else _recorded_in_python
    levels, total = record(problem, engine, control, room)
    return Diagram(levels if total else [], total, problem, numbers, control)


def _useful_options(problem: ExactCover, engine: Engine, control: Control) -> Ints:
    """A sudoku has few solutions and no narrow frontier. A short listing tells what it uses."""
    used = np.zeros(problem.n_options, bool)
    engine = metered(engine, _TO_LIST + 20 * len(problem.entries))
    with suppress(OutOfWork), portion(0, 0, control):
        for found in search.listing(problem, engine, control):
            used[found.rows] = True
        return np.flatnonzero(used)
    return allowed_options(problem)


def _too_large(room: int) -> LimitExceeded:
    return LimitExceeded(f"the covers do not fit a diagram: the limit is {room:,} moves of a sweep")


def _recorded(
    problem: ExactCover, engine: Engine, control: Control, room: int
) -> tuple[list[Level], int]:
    from ubongo._exact.kernels.order import Orders
    from ubongo._exact.kernels.sweep import Sweep

    orders, tuning = Orders(problem, np.arange(problem.n_options), control), engine.tuning
    while not orders.has_global_items and orders.work < min(
        tuning.order_share * orders.for_sweep.sweep_work,
        tuning.order_patience * orders.last_gain,
        _TO_ORDER,
    ):
        orders.improve()
    sweep = Sweep(orders.problem, orders.for_sweep, control, room)
    while not sweep.done:
        if sweep.remaining < np.inf:
            sweep.run(int(tuning.longest_turn))
        if sweep.remaining == np.inf or sweep.ends.max() > room:
            raise _too_large(room)
        control.check(sweep.fraction)
    (_, starts, options), ends = sweep.schedule, sweep.ends.tolist()
    groups = np.split(options, starts[1:-1])[: len(starts) - 1]
    return [
        Level(g, sweep.record[ends[k] : ends[k + 1]]) for k, g in enumerate(groups)
    ], sweep.total


def _recorded_in_python(
    problem: ExactCover, _: Engine, control: Control, room: int
) -> tuple[list[Level], int]:
    """The same moves where there is no numba, with the items in their given order.

    A state is an integer, with a field for how often each item in play is covered.
    """
    low, high, options = problem.low.tolist(), problem.high.tolist(), [*problem.numbered_options()]
    firsts = np.full(problem.n_options, problem.n_items)
    once = exactly_once(problem)[problem.entries]
    np.minimum.at(firsts, owners_of(problem)[once], problem.entries[once])
    order = firsts.argsort(kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(firsts[order])) + 1) if options else []
    last = {item: k for k, group in enumerate(groups) for one in group for item in options[one]}
    if any(least and item not in last for item, least in enumerate(low)):
        return [], 0
    width = max([1, *(min(most, len(options)) for most in high)]).bit_length()
    field, paths, levels, left = (1 << width) - 1, {0: 1}, [], room // _SLOWER_IN_PYTHON
    for depth, group in enumerate(groups):
        ways = [[], *(options[one] for one in group)]
        adds = [sum(1 << width * item for item in items) for items in ways]
        ending = {item for items in ways for item in items if last[item] == depth}
        kept, at = ~sum(field << width * item for item in ending), width * int(firsts[group[0]])
        rows, counts, moves = dict[int, int](), dict[int, int](), []
        for row, (state, count) in enumerate(watched(paths.items(), control)):
            for way in [0] if state >> at & field else range(1, len(ways)):
                after = state + adds[way]
                if all(state >> width * i & field < high[i] for i in ways[way]) and all(
                    after >> width * i & field >= low[i] for i in ending
                ):
                    target = rows.setdefault(after := after & kept, len(rows))
                    counts[after] = counts.get(after, 0) + count
                    moves.append((row * len(ways) + way) << TARGET_BITS | target)
            if len(moves) > left or len(rows) * width * problem.n_items > 100 * room:
                raise _too_large(room // _SLOWER_IN_PYTHON)
        levels.append(Level(group, np.array(moves, np.int64)))
        paths, left = counts, left - len(moves)
        control.check(depth / len(groups))
    return levels, sum(paths.values())
