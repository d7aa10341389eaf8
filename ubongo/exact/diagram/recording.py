"""Runs the frontier sweep with its moves recorded, and makes a diagram of them."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from ubongo.base import limits
from ubongo.base.arrays import Ints
from ubongo.base.control import Control, portion
from ubongo.exact import search
from ubongo.exact.backends.bitboard import Handover
from ubongo.exact.backends.engine import Engine
from ubongo.exact.metering import OutOfWork, metered
from ubongo.exact.orders.order import Orders
from ubongo.exact.orders.runner import Runner
from ubongo.exact.portfolio.improving import affordable_work, improve_orders
from ubongo.exact.problem.derived import allowed_options
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.strategies.plain_sweep.sweep import PlainSweep, TooWide
from ubongo.exact.work import TARGET_BITS, WORK_IN_A_SECOND

from .diagram import Diagram, Level, too_large

# The listing in `_useful_options` is a gamble, so it gets only about 5 ms, and its set-up.
_TO_LIST = WORK_IN_A_SECOND // 200
_TO_LIST_AN_ENTRY = 20
# A better order makes a smaller diagram, which is kept. So it is worth up to half a second.
_TO_ORDER = WORK_IN_A_SECOND // 2


def diagram_of(
    problem: ExactCover, engine: Engine, control: Control, room: int = limits.DIAGRAM_MOVES
) -> Diagram:
    """The diagram of a problem's solutions, if there is room for so many of the sweep's moves."""
    numbers = _useful_options(problem, engine, control)
    if engine.name == "bitboard" and Handover(may_fall_back=True).successor(control).batch:
        from ubongo.exact.orders.compiled import CompiledRunner

        orders = _best_orders(problem, numbers, engine, CompiledRunner(control))
        levels, total = _recorded(orders, engine, control, room)
    else:
        orders = _best_orders(problem, numbers, engine, Runner(control))
        levels, total = _recorded_plainly(orders, control, room)
    return Diagram(levels if total else [], total, orders.problem, orders.numbers, control)


def _best_orders(problem: ExactCover, numbers: Ints, engine: Engine, runner: Runner) -> Orders:
    """The orders of the problem with these options, after all the trials that are worth making."""
    orders = Orders(problem, numbers, runner)
    orders.try_guesses()
    if orders.tree_work < affordable_work(orders, engine.tuning):
        orders.try_tree()
    most_work = min(affordable_work(orders, engine.tuning), _TO_ORDER)
    improve_orders(orders, engine.tuning, most_work)
    return orders


def _useful_options(problem: ExactCover, engine: Engine, control: Control) -> Ints:
    """The options that the diagram needs: if a short listing ends, only those in a solution.

    That rescues a problem such as a sudoku, which has few solutions and no narrow frontier.
    """
    used = np.zeros(problem.n_options, bool)
    engine = metered(engine, _TO_LIST + _TO_LIST_AN_ENTRY * len(problem.entries))
    with suppress(OutOfWork), portion(0, 0, control):
        for found in search.listing(problem, engine, control):
            used[found.rows] = True
        return np.flatnonzero(used)
    return allowed_options(problem)


def _recorded_plainly(orders: Orders, control: Control, room: int) -> tuple[list[Level], int]:
    """The plain sweep's levels, and the number of solutions."""
    sweep = PlainSweep(orders.problem, orders.for_sweep.schedule, control)
    levels = []
    n_moves = 0
    while not sweep.is_done:
        control.check(sweep.depth / len(sweep.groups))
        options = sweep.groups[sweep.depth]
        try:
            sources, ways, targets = sweep.step()
        except TooWide:
            raise too_large(room) from None
        tags = sources.astype(np.int64) * (len(options) + 1) + ways
        levels.append(Level(options, np.sort(tags << TARGET_BITS | targets)))
        n_moves += len(tags)
        if n_moves > room:
            raise too_large(room)
    return levels, sweep.n_paths


def _recorded(
    orders: Orders, engine: Engine, control: Control, room: int
) -> tuple[list[Level], int]:
    """The compiled sweep's levels, and the number of solutions. This imports numba."""
    from ubongo.exact.strategies.frontier.sweep import Sweep

    sweep = Sweep(orders.problem, orders.for_sweep, control, room)
    while not sweep.done:
        if sweep.remaining < np.inf:  # It expects endless work once it has given up.
            sweep.run(int(engine.tuning.longest_turn))
        if sweep.remaining == np.inf or sweep.ends.max() > room:
            raise too_large(room)
        control.check(sweep.fraction)
    _, starts, options = sweep.schedule
    levels = []
    for depth in range(len(starts) - 1):
        moves = sweep.record[sweep.ends[depth] : sweep.ends[depth + 1]]
        levels.append(Level(options[starts[depth] : starts[depth + 1]], moves))
    return levels, sweep.total
