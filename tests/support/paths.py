"""Backends whose tunings send small problems down the paths of large ones, and their traces."""

import logging
import os
import re
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import cached_property
from typing import NamedTuple, get_args
from unittest import mock

from hypothesis import strategies as st

from ubongo import Control
from ubongo.exact.backends import compiled
from ubongo.exact.backends.registry import resolve
from ubongo.exact.portfolio.trace import LOGGER
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.strategies.algox.matrix import SetMatrix
from ubongo.exact.strategies.algox.strategy import AlgorithmX
from ubongo.exact.strategies.cdcl.strategy import Cdcl
from ubongo.exact.strategies.frontier.strategy import Sweeping, SweepingAsGiven
from ubongo.exact.strategies.mrv.sparse import Sparse
from ubongo.exact.strategies.mrv.strategy import Mrv
from ubongo.exact.strategies.ordering.strategy import Ordering
from ubongo.exact.strategies.scan.strategy import Scanning
from ubongo.exact.strategies.wide.strategy import Widening
from ubongo.exact.work import ENDLESS


class Heard(logging.Handler):
    """What the logger "ubongo" has said."""

    def __init__(self):
        super().__init__()
        self.lines = []

    def emit(self, record):
        line = record.getMessage().strip()
        if record.threadName.startswith("ThreadPool"):
            line += " (on a thread)"
        self.lines.append(line)

    def times(self, pattern):
        """The number of lines in which this regular expression is found."""
        return sum(bool(re.search(pattern, line)) for line in self.lines)


@contextmanager
def traced(level=1):
    """A block in which the trace, from this level up, goes to a `Heard` and nowhere else."""
    heard = Heard()
    usual_level = LOGGER.level
    LOGGER.addHandler(heard)
    LOGGER.setLevel(level)
    try:
        with mock.patch.object(LOGGER, "propagate", False):
            yield heard
    finally:
        LOGGER.removeHandler(heard)
        LOGGER.setLevel(usual_level)


def many_cores():
    """A block in which the machine seems to have eight cores."""
    return mock.patch.object(os, "sched_getaffinity", return_value=set(range(8)), create=True)


def tuned(strategies=None, base="bitboard", **numbers):
    """A backend with other strategies, or other numbers. It never opens in plain Python."""
    engine = resolve(base, Control())
    strategies = tuple(strategies or engine.strategies)
    if engine.name == "bitboard":
        engine = compiled.ENGINE
    return replace(engine, strategies=strategies, tuning=Tuning(**numbers))


def tunings():
    """Draws the numbers of a `Tuning`.

    Turns are short and set-ups cheap, so that a small problem takes many. Any other number may be
    extreme.
    """
    extremes_by_unit = {"work": [1, 1, 30, 3_000, 1e9], "share": [1e-6, 0.1, 0.5, 1]}
    numbers = {}
    for number in fields(Tuning):
        _, unit, _ = get_args(number.type)
        extremes = extremes_by_unit.get(unit, [0.01, 1, 3])
        numbers[number.name] = st.sampled_from([*extremes, number.default])
    numbers["first_sample"] = st.sampled_from([1, 3_000])
    numbers["shortest_turn"] = st.sampled_from([1, 5, 30])
    numbers["longest_turn"] = st.sampled_from([1, 12, 300])
    for name in ("setup_markup", "job_price", "split_gain", "thread_price"):
        numbers[name] = st.sampled_from([1e-6, 1e-3, 1])
    return st.fixed_dictionaries(numbers)


class AlwaysSparse(Mrv):
    """MRV with the kernel for large problems, whatever the size."""

    name = "sparse"

    @cached_property
    def kernel(self):
        return Sparse(self.problem, self.board.color_rows(self.problem), self.goal, self.control)


class WithSets(AlgorithmX):
    """Algorithm X with the matrix for large problems, whatever the size."""

    matrix = SetMatrix


class Slow(Mrv):
    """A baseline that crawls, and leaves the lead to any other strategy."""

    def setups(self):
        return ()

    def run(self, work):
        return super().run(1)._replace(remaining=2 * ENDLESS)


class HeardCdcl(Cdcl):
    """CDCL that tells the trace how it has ended."""

    def run(self, work):
        report = super().run(work)
        if report.total or report.done:
            LOGGER.debug("cdcl finds one" if report.total else "cdcl proves none")
        return report


TINY_TURNS = {"shortest_turn": 2, "longest_turn": 12}
FREE_SET_UP = TINY_TURNS | {"setup_markup": 1e-6, "memo_trial": 10}
FREE_JOBS = FREE_SET_UP | {"job_price": 1e-6, "split_gain": 1e-6, "thread_price": 1e-6}
SCAN = (Slow, Ordering, Scanning)
SWEEP = (Slow, Ordering, Sweeping)
TREES = (Mrv, Ordering, Scanning)


class Path(NamedTuple):
    """A way through the solver, and the backend that sends a small problem down it."""

    strategies: tuple | None  # None stands for the usual ones.
    numbers: dict  # Those of its `Tuning` that are not the usual ones.
    signs: tuple  # What the trace must be heard to say.
    workers: int = 1


KERNEL_PATHS = {
    "dense": Path((Mrv,), TINY_TURNS, ("mrv finishes",)),
    "sparse": Path((AlwaysSparse,), TINY_TURNS, ("sparse finishes",)),
    "cdcl": Path(
        (Slow, HeardCdcl),
        TINY_TURNS | {"cdcl_price": 1, "restart_unit": 0.1, "cdcl_share": 1e6},
        ("cdcl finishes", "cdcl finds one", "cdcl proves none"),
    ),
    "wide": Path((Slow, Widening), FREE_SET_UP, ("wide finishes",)),
    "scan": Path(SCAN, FREE_SET_UP, ("scan finishes", "forward checking")),
    "other orders": Path(
        SCAN,
        FREE_SET_UP | {"other_order_price": 1, "switch_margin": 9},
        ("another order", "scan finishes"),
    ),
    "sweep": Path(SWEEP, FREE_SET_UP | {"blind_sweep_price": 1}, ("sweep finishes",)),
    "second sweep": Path(
        (*SWEEP, SweepingAsGiven),
        FREE_SET_UP | {"second_sweep_after": 1},
        ("the caller's order",),
    ),
    "portfolio": Path(
        None,
        FREE_SET_UP | {"trailing_share": 1 / 3, "sample_price": 50},
        ("mrv finishes", "scan finishes", "sweep finishes", "lists the solutions, alone", "sample"),
    ),
    "threads": Path(TREES, FREE_JOBS, ("split into jobs", "on a thread"), workers=3),
    "jobs that come back in parts": Path(
        TREES,
        FREE_JOBS | {"jobs_per_worker": 1, "shortest_job": 1, "trailing_share": 1e-6},
        ("comes back in parts",),
        workers=2,
    ),
}
PLAN_PATHS = {
    "plan": Path(TREES, FREE_JOBS, ("symmetries used: [2-9]",)),
    "plan on threads": Path(TREES, FREE_JOBS, ("symmetries used: [2-9]", "on a thread"), workers=3),
}
PATHS = KERNEL_PATHS | PLAN_PATHS


@contextmanager
def taking(name, *signs):
    """Arguments for the calls in the block, which must be heard to take the path between them."""
    path = PATHS[name]
    with traced() as heard, many_cores():
        yield {"backend": tuned(path.strategies, **path.numbers), "workers": path.workers}
    assert [sign for sign in signs or path.signs if not heard.times(sign)] == []
