"""Run the sweep with its moves recorded, and make a diagram of them."""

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
from ubongo.exact.problem.derived import allowed_options, with_options
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.problem.rewriting import SWEPT_FEATURES, needs_rewriting, rewritten
from ubongo.exact.work import WORK_IN_A_SECOND

from . import plain_sweep
from .diagram import Diagram, Level, too_large

_TO_LIST = WORK_IN_A_SECOND // 200
_TO_ORDER = WORK_IN_A_SECOND // 2


def diagram_of(
    problem: ExactCover, engine: Engine, control: Control, room: int = limits.DIAGRAM_MOVES
) -> Diagram:
    """The diagram of a problem's solutions, if there is room for so many of the sweep's moves."""
    numbers = _useful_options(problem, engine, control)
    problem = with_options(problem, numbers)
    if needs_rewriting(problem, SWEPT_FEATURES):
        problem, own = rewritten(problem, SWEPT_FEATURES, control)
        numbers = np.append(numbers, -1)[own]
    if engine.name == "bitboard" and Handover(may_fall_back=True).successor(control).batch:
        levels, total = _recorded(problem, engine, control, room)
    else:
        levels, total = plain_sweep.recorded(problem, control, room)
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


def _recorded(
    problem: ExactCover, engine: Engine, control: Control, room: int
) -> tuple[list[Level], int]:
    from ubongo.exact.orders.order import Orders
    from ubongo.exact.portfolio.improving import improve_orders
    from ubongo.exact.strategies.frontier.sweep import Sweep

    orders, tuning = Orders(problem, np.arange(problem.n_options), control), engine.tuning
    if not orders.has_global_items:
        improve_orders(orders, tuning, _TO_ORDER)
    sweep = Sweep(orders.problem, orders.for_sweep, control, room)
    while not sweep.done:
        if sweep.remaining < np.inf:
            sweep.run(int(tuning.longest_turn))
        if sweep.remaining == np.inf or sweep.ends.max() > room:
            raise too_large(room)
        control.check(sweep.fraction)
    (_, starts, options), ends = sweep.schedule, sweep.ends.tolist()
    groups = np.split(options, starts[1:-1])[: len(starts) - 1]
    return [
        Level(g, sweep.record[ends[k] : ends[k + 1]]) for k, g in enumerate(groups)
    ], sweep.total
