"""When a count goes to the GPU. To import this module is to import numba's CUDA support."""

import math
from collections.abc import Generator

from ubongo.exact.orders.forward_checking import add_forward_checking
from ubongo.exact.portfolio.strategy import Strategy
from ubongo.exact.work import Report

from . import host


class Gpu(Strategy):
    """The scan's count on the GPU, for a long count that a memo does not help.

    Once it has begun it expects no work, so it leads to the end.
    """

    name = "gpu"

    def applies(self) -> bool:
        return self.goal.is_full_count

    def due(self) -> float:
        board = self.board
        trial = self.tuning.memo_trial
        if board.scan_tables is None:
            return math.inf
        # The GPU has no memo, so it waits until the others have shown that states do not merge.
        may_merge = board.merging or board.on_trial or board.leader_report.work < trial
        # A short search would be over before the GPU was full.
        is_short = board.tree_remaining <= trial
        return math.inf if may_merge or is_short else trial

    def steps(self) -> Generator[Report, None, None]:
        board = self.board
        assert board.scan_tables is not None
        if not board.has_forward_checking:
            board.has_forward_checking = True
            add_forward_checking(board.scan_tables, self.control)
        yield from host.count(board.scan_tables, self.control)
