"""The `cuda` backend: `bitboard`, and the GPU for the long counts that a memo does not help."""

import math
from collections.abc import Generator
from dataclasses import replace

from ubongo.exact.portfolio.strategy import Standing, Strategy
from ubongo.exact.strategies.gpu import host as gpu_host
from ubongo.exact.strategies.scan.strategy import Scanning
from ubongo.exact.work import Report

from . import compiled


class Gpu(Strategy):
    name = "gpu"

    def applies(self) -> bool:
        return not (self.goal.listing or self.goal.limit)

    def due(self, now: Standing) -> float:
        """After each memo's trial. A shorter search would be over before the GPU was full."""
        scan, trial = now.find(Scanning), self.tuning.memo_trial
        if not scan or not scan.kernel or now.merging or now.tree <= trial:
            return math.inf
        if now.leader.report.work < trial or any(one.is_on_trial for one in now.strategies):
            return math.inf
        self._scan = scan.kernel
        return trial

    def steps(self) -> Generator[Report, None, None]:
        self._scan.look_ahead()
        yield from gpu_host.count(self._scan.tables, self.control)


ENGINE = replace(compiled.ENGINE, name="cuda", strategies=(*compiled.STRATEGIES, Gpu))
