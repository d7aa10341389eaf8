"""What each number of `Tuning` is worth: the time of its own row without it, over that with it.

    python benchmarks/tuning.py [PATTERN ...]

"Without" is the value below. A number whose row does not suffer should be deleted.
"""

from __future__ import annotations

import sys
from dataclasses import fields, replace
from math import inf
from statistics import median
from typing import get_args
from unittest import mock

from measuring import finish, matching, report, timed
from workloads import SHARED, WORK

import ubongo
from ubongo.exact.backends import registry
from ubongo.exact.portfolio.tuning import Tuning

NONE, NEVER = 1e-9, 1e20
WITHOUT = {
    "shortest_turn": 2e6,
    "longest_turn": NEVER,
    "growth": 1000,
    "trailing_share": 1,
    "hunting_share": 1 / 64,
    "trust": 1,
    "hunting_trust": 1000,
    "setup_markup": NONE,
    "order_share": NONE,
    "order_patience": NEVER,
    "order_doubt": inf,
    "switch_margin": NEVER,
    "other_order_price": NEVER,
    "doubt": NONE,
    "first_sample": 1,
    "sample_price": NEVER,
    "sample_share": NONE,
    "wide_gain": NONE,
    "blind_sweep_price": NEVER,
    "second_sweep_after": NEVER,
    "rewrite_share": 1 / 64,
    "learning_price": NONE,
    "restart_unit": 1e9,
    "learning_share": 1 / 5,
    "scan_share": 0.9,
    "hopeless": NONE,
    "parity_price": NEVER,
    "lp_price": NEVER,
    "cpsat_price": NEVER,
    "job_price": NONE,
    "split_gain": NONE,
    "memo_trial": NONE,
    "thread_price": NONE,
    "jobs_per_worker": NONE,
    "shortest_job": 1,
}


def seconds(row: str, tuning: Tuning) -> float:
    engine = replace(registry.resolve("auto", ubongo.Control()), tuning=tuning)
    with mock.patch.dict(registry._loaded, auto=engine):
        return timed((WORK | SHARED)[row]()).seconds


def main(patterns: list[str]) -> None:
    for backend in ("auto", "cpsat"):
        ubongo.warm_up(backend)
    numbers = {number.name: number for number in fields(Tuning)}
    for name in matching(numbers, patterns):
        row, ratios, spent = get_args(numbers[name].type)[2], [], 0.0
        while len(ratios) < 9 and spent < 3:
            usual, without = seconds(row, Tuning()), seconds(row, Tuning(**{name: WITHOUT[name]}))
            ratios, spent = [*ratios, without / usual], spent + usual + without
        report(f"{name}, on {row}", median(ratios), low=1.1)
    finish()


if __name__ == "__main__":
    main(sys.argv[1:])
