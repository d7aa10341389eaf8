"""What each number of `Tuning` is worth: the time of its own row without it, over that with it.

    python benchmarks/tuning.py [--tiny] [PATTERN ...]

The patterns choose numbers by name. `WITHOUT` has the value that does without each. A number whose
row does not suffer should be deleted.
"""

from __future__ import annotations

from dataclasses import fields, replace
from math import inf
from statistics import median
from typing import get_args
from unittest import mock

from measuring import Timing, command_line, finish, matching, report, require, sized, timed
from workloads import SHARED, WORK

import ubongo
from ubongo.exact.backends import registry
from ubongo.exact.portfolio.tuning import Tuning

# A row is timed both ways up to so many times, or until it has taken so many seconds.
MOST_PAIRS = sized(9, tiny=1)
MOST_SECONDS = 3
CUT_SECONDS = sized(4, tiny=0.5)  # A call is stopped after this long.
DEFAULT_NUMBERS = sized(["*"], tiny=["shortest_turn", "growth", "*_handicap", "thread_price"])
LEAST_GAIN = 1.1  # A smaller ratio cannot be told from noise.

# Every number must be positive, so these stand for zero and infinity.
NONE = 1e-9
NEVER = 1e20

WITHOUT = {
    "shortest_turn": 2e6,
    "longest_turn": NEVER,
    "growth": 1000,
    "trailing_share": 1,
    "lucky_share": 1 / 64,
    "trust": 1,
    "first_solution_trust": 1000,
    "setup_markup": NONE,
    "order_share": NONE,
    "order_patience": NEVER,
    "spread_margin": inf,
    "switch_margin": NEVER,
    "other_order_price": NEVER,
    "mrv_handicap": NONE,
    "first_sample": 1,
    "sample_price": NEVER,
    "sample_share": NONE,
    "wide_gain": NONE,
    "blind_sweep_price": NEVER,
    "second_sweep_after": NEVER,
    "second_sweep_handicap": 1,
    "cdcl_price": NONE,
    "restart_unit": 1e9,
    "cdcl_share": 1 / 5,
    "least_cdcl_share": 0.9,
    "cdcl_advance": NONE,
    "hopeless": NONE,
    "parity_price": NEVER,
    "lp_price": NEVER,
    "lp_share": 1 / 64,
    "cpsat_price": NONE,
    "job_price": NONE,
    "split_gain": NONE,
    "symmetry_share": NONE,
    "memo_trial": NONE,
    "thread_price": NONE,
    "jobs_per_worker": NONE,
    "shortest_job": 1,
}


def time_row(row: str, tuning: Tuning) -> Timing:
    """Time a row of workloads.py, with the default backend tuned in this way."""
    engine = replace(registry.resolve("auto", ubongo.Control()), tuning=tuning)
    call = (WORK | SHARED)[row]()
    with mock.patch.dict(registry._loaded, auto=engine):
        return timed(call, CUT_SECONDS)


def worth(name: str, row: str) -> float:
    """How many times as long the row takes without the number of this name, as a median."""
    ratios: list[float] = []
    seconds = 0.0
    while len(ratios) < MOST_PAIRS and seconds < MOST_SECONDS:
        usual = time_row(row, Tuning())
        without = time_row(row, Tuning(**{name: WITHOUT[name]}))
        if usual.answer and without.answer:
            require(usual.answer == without.answer, f"{row} has another answer without {name}")
        ratios.append(without.seconds / usual.seconds)
        seconds += usual.seconds + without.seconds
    return median(ratios)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", default=DEFAULT_NUMBERS)
    patterns = parser.parse_args().patterns
    for backend in ("auto", "cpsat"):
        ubongo.warm_up(backend)
    annotations = {number.name: number.type for number in fields(Tuning)}
    for name in matching(annotations, patterns):
        _, _, row = get_args(annotations[name])
        report(f"{name}, on {row}", worth(name, row), low=LEAST_GAIN)
    finish()


if __name__ == "__main__":
    main()
