"""The blackboard of one search, which is all that its strategies know of each other."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ubongo.base.arrays import Ints
from ubongo.exact.problem.derived import ColorRows, allowed_options, color_rows
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Report

if TYPE_CHECKING:  # These modules import numba.
    from ubongo.exact.orders.layout import ScanTables
    from ubongo.exact.orders.order import Order, Orders


class Blackboard:
    """The scheduler makes one for each search, and every strategy has it as `self.board`.

    Any strategy may read any field. None may count on a finding, since the strategy that posts it
    may not be in the roster, or may not have got that far.
    """

    # THE STANDING. The scheduler alone writes these fields, after each turn and each set-up.

    searched = 0.0  # The work of all turns so far, without that of set-ups.
    setup_budget = 0.0  # The highest price of a set-up that is taken now.
    share = 1.0  # The share of `searched` that is usually owed to a strategy that does not lead.
    total = 0  # The most solutions that any strategy has found.
    merging = False  # Whether any strategy has found that states merge: see `Report.merging`.
    on_trial = False  # Whether any is still finding that out. This is written after the set-ups.
    may_restart = True  # False once solutions have been given out, as they would come again.

    leader_name = ""  # The leader is the strategy that expects the least work.
    leader_report = Report()
    tree_remaining = math.inf  # The least work that any strategy which lists solutions expects.
    tree_size_decides = True  # Whether the leader is such a strategy, and no states merge.

    # The baseline is the strategy that had the first turn: the plain search of the whole tree.
    baseline_leads = True
    baseline_remaining = math.inf  # The work that it expects.
    rivals_remaining = math.inf  # The least that any other strategy which lists solutions expects.

    # THE FINDINGS. A strategy posts these in a turn or a set-up, and never in a query.

    pruned_options: Ints | None = None  # The options, less those known to be in no solution.
    headway = 0.0  # The baseline's work when it last got clearly deeper into its tree.
    orders: Orders | None = None  # The best orders of the items so far. Any reader may try more.

    scan_tables: ScanTables | None = None  # The tables of the order that the scan is in.
    has_forward_checking = False  # Whether it has been added to them, which may be done only once.

    sweep_order: Order | None = None  # The order that the first sweep is in.
    sweep_work = 0.0  # The work of that sweep's turns, in this order and in earlier ones.

    _color_rows: ColorRows | None = None

    def color_rows(self, problem: ExactCover) -> ColorRows:
        """The problem's `color_rows`. On a large problem they are too dear to work out twice."""
        if self._color_rows is None:
            self._color_rows = color_rows(problem)
        return self._color_rows

    def useful_options(self, problem: ExactCover) -> Ints:
        """The numbers of the problem's options that may be in a solution, as far as is known."""
        if self.pruned_options is None:
            return allowed_options(problem)
        return self.pruned_options
