"""How long a unit of work takes in each strategy, set-up included. The target is a factor of two.

    python benchmarks/work_units.py [--tiny] [PATTERN ...]

Each row of workloads.py runs for up to a second, under the trace. A strategy's figure is its median
over the rows in which it has had two milliseconds; the middle four fifths of them stand beside it.
"""

from __future__ import annotations

import logging
from collections import defaultdict
from dataclasses import replace
from statistics import median, quantiles
from unittest import mock

from measuring import command_line, finish, matching, one_core, report, sized, timed
from workloads import WORK

import ubongo
from ubongo.exact.backends import registry
from ubongo.exact.backends.engine import Engine
from ubongo.exact.portfolio.roster import Lineup
from ubongo.exact.portfolio.trace import DETAIL, LOGGER

LEAST_SECONDS = 0.002  # A strategy that has had less time in a row is too noisy to measure there.
CUT_SECONDS = sized(1, tiny=0.2)  # A row is stopped after this long.
DEFAULT_ROWS = sized(["*"], tiny=["pentominoes_6x10", "queens_12", "ice_12", "solve_sudoku_25/1"])


class Totals(logging.Handler):
    """Adds up the work and the seconds of each strategy, over all the searches that it hears of."""

    def __init__(self) -> None:
        super().__init__()
        self.work: dict[str, float] = defaultdict(float)
        self.seconds: dict[str, float] = defaultdict(float)

    def emit(self, record: logging.LogRecord) -> None:
        if trace := getattr(record, "trace", None):
            for name, work in trace.work.items():
                self.work[name] += work
                self.seconds[name] += trace.seconds[name]


def nanoseconds_in(row: str, engine: Engine) -> dict[str, float]:
    """For each strategy that has enough time in this row, the nanoseconds of a unit of its work."""
    call = WORK[row]()
    totals = Totals()
    LOGGER.addHandler(totals)
    with mock.patch.dict(registry._loaded, auto=engine):
        timed(call, CUT_SECONDS)
    LOGGER.removeHandler(totals)
    return {
        name: totals.seconds[name] / work * 1e9
        for name, work in totals.work.items()
        if work and totals.seconds[name] > LEAST_SECONDS
    }


def with_early_provers() -> Engine:
    """`algox` with OR-Tools' provers. Few searches last until those are due, so they come early."""
    algox = registry.resolve("algox", ubongo.Control())
    tuning = replace(algox.tuning, cpsat_price=4e6)
    return replace(algox, strategies=Lineup("algox", "with ortools"), tuning=tuning)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", default=DEFAULT_ROWS)
    rows = matching(WORK, parser.parse_args().patterns)
    one_core()
    for backend in ("auto", "cpsat"):
        ubongo.warm_up(backend)
    LOGGER.setLevel(DETAIL)

    runs = [(row, registry.resolve("auto", ubongo.Control())) for row in rows]
    runs += [(row, with_early_provers()) for row in rows[::3]]  # Most of these run to the cut.
    figures = defaultdict(list)
    for row, engine in runs:
        for name, nanoseconds in nanoseconds_in(row, engine).items():
            figures[name].append(nanoseconds)

    medians = {name: median(each) for name, each in figures.items() if len(each) > 1}
    for name, middle in sorted(medians.items()):
        low, *_, high = quantiles(figures[name], n=10, method="inclusive")
        print(f"{name}: {middle:.1f} ns ({low:.1f} to {high:.1f}, in {len(figures[name])} rows)")
    if medians:
        report("slowest / fastest", max(medians.values()) / min(medians.values()), high=2)
    else:
        print("No strategy has had enough time in two rows.")
    finish()


if __name__ == "__main__":
    main()
