"""How long a unit of work takes in each strategy, set-up included. The target is a factor of two.

    python benchmarks/work_units.py [PATTERN ...]

Each row of workloads.py runs for up to a second, under the trace. A strategy's figure is its median
over the rows in which it has had two milliseconds; the middle four fifths of them stand beside it.
"""

from __future__ import annotations

import logging
import sys
from collections import defaultdict
from dataclasses import replace
from statistics import median, quantiles
from unittest import mock

from measuring import finish, matching, one_core, report, timed
from workloads import WORK

import ubongo
from ubongo.exact.backends import registry
from ubongo.exact.portfolio.trace import DETAIL, LOGGER
from ubongo.exact.strategies.provers.strategy import CpSat, Farkas

LEAST_SECONDS = 0.002


class Traces(logging.Handler):
    """Adds up the work and the seconds of each strategy."""

    def __init__(self) -> None:
        super().__init__()
        self.sums: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])

    def emit(self, record: logging.LogRecord) -> None:
        trace = getattr(record, "trace", None)
        for name, work in trace.work.items() if trace else ():
            self.sums[name][0] += work
            self.sums[name][1] += trace.seconds[name]


def measure(rows: list[str], engine: object, figures: dict[str, list[float]]) -> None:
    for row in rows:
        call, traces = WORK[row](), Traces()
        LOGGER.addHandler(traces)
        with mock.patch.dict(registry._loaded, auto=engine):
            timed(call, cut=1)
        LOGGER.removeHandler(traces)
        for name, (work, seconds) in traces.sums.items():
            figures[name] += [seconds / work * 1e9] if work and seconds > LEAST_SECONDS else []


def main(patterns: list[str]) -> None:
    one_core()
    for backend in ("auto", "cpsat"):
        ubongo.warm_up(backend)
    LOGGER.setLevel(DETAIL)
    rows, figures = matching(WORK, patterns), defaultdict(list)
    auto, algox = (registry.resolve(name, ubongo.Control()) for name in ("auto", "algox"))
    measure(rows, auto, figures)
    # Few searches last until the provers are due, so they are brought forward.
    eager = replace(auto.tuning, lp_price=2e6, cpsat_price=4e6)
    slow = replace(algox, strategies=(*algox.strategies, Farkas, CpSat), tuning=eager)
    measure(rows[::3], slow, figures)
    medians = {name: median(each) for name, each in figures.items() if len(each) > 1}
    for name, middle in sorted(medians.items()):
        low, *_, high = quantiles(figures[name], n=10, method="inclusive")
        print(f"{name}: {middle:.1f} ns ({low:.1f} to {high:.1f}, in {len(figures[name])} rows)")
    report("slowest / fastest", max(medians.values()) / min(medians.values()), high=2)
    finish()


if __name__ == "__main__":
    main(sys.argv[1:])
