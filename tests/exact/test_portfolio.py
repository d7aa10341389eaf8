"""The scheduler, under any tuning and with any strategy; and its trace."""

import logging
import re
from dataclasses import fields
from pathlib import Path
from typing import get_args

import oracle
import pytest
from exact import test_colors, test_kernels
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from paths import Slow, many_cores, traced, tuned, tunings
from samples import dominoes, pentominoes, pigeons, problems, puzzles
from solving.test_properties import ROOMY, check_puzzle

import ubongo
from ubongo import ExactCover, count, covers, solve
from ubongo.exact.portfolio.strategy import Setup, Strategy
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.strategies.mrv.strategy import Mrv
from ubongo.exact.work import ENDLESS, Report

WORKERS = st.sampled_from([1, 1, 3])


@pytest.mark.slow
def test_any_tuning_gives_the_solutions_of_brute_force():
    @settings(max_examples=200)
    @given(tunings(), WORKERS, problems(), st.integers(0, 99), test_colors.problems())
    def check(numbers, workers, small, seed, colored):
        strategies = [Slow if seed % 2 else Mrv, *tuned().strategies[1:]]
        how = {"backend": tuned(strategies, **numbers), "workers": workers}
        test_kernels.check(*small, **how)
        roomy = test_kernels.roomy(seed)
        test_kernels.check(*roomy, oracle.solutions_by_item(*roomy), **how)
        test_colors.check(colored, **how)

    with traced() as heard, many_cores():
        check()
    finishers = ["mrv", "scan", "sweep", "learning", "wide"]
    signs = [*(f"{name} finishes" for name in finishers), "alone", "split into", "on a thread"]
    assert [sign for sign in signs if not heard.times(sign)] == []


@pytest.mark.slow
def test_any_tuning_gives_the_covers_and_orbits_of_brute_force():
    @settings(max_examples=60)
    @given(tunings(), WORKERS, puzzles() | st.sampled_from(ROOMY))
    def check(numbers, workers, puzzle):
        assume(count(puzzle, limit=300) < 300)
        check_puzzle(puzzle, backend=tuned(**numbers), workers=workers)

    with traced() as heard, many_cores():
        check()
    assert heard.times("symmetries used: [2-9]")


def test_every_number_has_its_unit_and_a_row_of_the_benchmarks():
    source = (Path(__file__).parents[2] / "benchmarks" / "tuning.py").read_text()
    for number in fields(Tuning):
        _, unit, row = get_args(number.type)
        assert unit
        assert row
        assert f'"{number.name}":' in source


class Steady(Strategy):
    """It does just what it is given, expects what it is told to, and ends at `needs`."""

    name, expects, needs = "steady", 1e6, 5e6

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.report = Report(remaining=self.expects)

    def run(self, work):
        work += self.report.work
        return Report(work, remaining=self.expects, done=work >= self.needs)


def shares(*strategies, limit=None):
    """Each one's share of the work, from the trace's last record."""
    records = []
    with traced() as heard:
        heard.emit = records.append
        count(ExactCover(["a"]), backend=tuned(strategies, longest_turn=20_000), limit=limit)
    trace = records[-1].trace
    return trace.finisher, {name: work / trace.spent for name, work in trace.work.items()}


@pytest.mark.parametrize(("limit", "share"), [(None, 1 / 64), (1, 1 / 5)])
def test_the_leader_gets_the_work_and_another_its_share(limit, share):
    class Behind(Steady):
        name, expects = "behind", 1e9

    finisher, work = shares(Behind, Steady, limit=limit)
    assert finisher == "steady"
    assert work["behind"] == pytest.approx(share, rel=0.3)


def test_one_that_is_wrongly_thought_slow_still_finishes():
    class Boaster(Steady):
        name, expects, needs = "boaster", 1, ENDLESS

    class Modest(Steady):
        name, expects, needs = "modest", ENDLESS, 100_000

    assert shares(Boaster, Modest)[0] == "modest"


def test_a_set_up_is_taken_once_its_price_is_at_stake_and_is_charged():
    taken = []

    class Builder(Strategy):
        name = "builder"

        def setups(self, now):
            for price in {1e6, 3e6, 1e9}.difference(taken):
                yield Setup("a table", price, lambda price=price: taken.append(price) or 1e6)

    assert shares(Steady, Builder)[1]["builder"] == pytest.approx(2 / 7, rel=0.01)
    assert taken == [1e6, 3e6]


def test_every_strategy_is_closed_when_a_search_is_stopped():
    closed = []

    class Holder(Strategy):
        name, report = "holder", Report(remaining=ENDLESS)

        def steps(self):
            try:
                while True:
                    yield Report(self.report.work + 1e6, remaining=ENDLESS)
            finally:
                closed.append(True)

    with pytest.raises(ubongo.SearchTimeout) as kept:  # Its traceback holds every frame.
        count(pigeons(30), backend=tuned([Mrv, Holder]), timeout=0.2)
    assert closed == [bool(kept)]


@pytest.mark.parametrize(
    "call",
    [
        lambda: count(pentominoes(3, 4, 5)),
        lambda: list(covers(pentominoes(6, 10))),
        lambda: solve(pigeons(12)),
        lambda: count(dominoes(12, 12)),
    ],
)
def test_the_trace_is_a_few_dozen_lines_and_the_same_every_time(call):
    with traced(logging.DEBUG) as first:
        call()
    with traced(logging.DEBUG) as second:
        call()
    assert first.lines == second.lines
    assert 3 < len(first.lines) < 60
    assert first.times("finishes")


def test_nothing_is_logged_above_debug():
    with traced(logging.DEBUG + 1) as heard:
        count(pentominoes(6, 10))
    assert heard.lines == []


def table_of(error):
    rows = re.findall(
        r"(?m)^(\S.*?) +(-|[\d.]+%) +([\d.]+)% *(.*)$", error.partition("strategy ")[2]
    )
    return {name: (work, float(time), finished) for name, work, time, finished in rows}


def test_verbose_ends_with_a_table_and_leaves_the_output_alone(run):
    Path("box").write_text("##########\n" * 6)
    status, out, error = run("solve box --tiles pentominoes --count --verbose")
    assert (status, out, "split into jobs" in error) == (0, "9356\n", True)
    table = table_of(error)
    assert table["scan"][2]
    assert not table["order"][2]
    assert sum(float(work[:-1]) for work, *_ in table.values()) == pytest.approx(100, abs=1)
    assert sum(time for _, time, _ in table.values()) == pytest.approx(100, abs=1)
    assert run("solve box --tiles pentominoes --count") == (0, "9356\n", "")


def test_verbose_names_the_finisher_on_each_backend(run, backend):
    finisher = {"bitboard": "mrv"}.get(backend, backend)
    assert table_of(run(f"solve B3 17 -v --backend {backend}")[2])[finisher][2] == "yes"
    assert table_of(run(f"bench --suite queens_8 --repeats 1 -v --backend {backend}")[2])[finisher]


def test_verbose_has_its_table_after_a_time_out_too(run):
    Path("pigeons.dlx").write_text(pigeons(70).to_dlx())
    status, _, error = run("solve pigeons.dlx --backend bitboard --timeout 0.1 -v")
    assert status > 1
    assert "mrv" in table_of(error)
