"""The scheduler, under any tuning and with any strategy; and its trace."""

import copy
import logging
import math
import re
import textwrap
from dataclasses import fields
from functools import cached_property, partial
from itertools import combinations
from pathlib import Path
from typing import get_args

import numpy as np
import oracle
import pytest
from exact import test_colors, test_kernels
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from paths import Slow, many_cores, traced, tuned, tunings
from processes import python
from samples import box, dominoes, filled, pentominoes, pigeons, problems, puzzles
from solving.test_properties import ROOMY, check_puzzle

import ubongo
from ubongo import ExactCover, count, covers, solve
from ubongo.exact.portfolio import roster
from ubongo.exact.portfolio import strategy as strategy_module
from ubongo.exact.portfolio.strategy import Setup, Strategy
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.strategies.mrv.strategy import Mrv
from ubongo.exact.work import ENDLESS, Report

WORKERS = st.sampled_from([1, 1, 3])
DEGREES_2_OR_3 = ExactCover(combinations(range(9), 2), bounds=dict.fromkeys(range(9), (2, 3)))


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
    finishers = ["mrv", "scan", "sweep", "cdcl", "wide"]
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


@pytest.mark.slow
def test_every_number_has_a_row_of_the_benchmarks_and_a_value_that_does_without_it():
    code = """
        import tuning, workloads
        print(*workloads.WORK, *workloads.SHARED)
        print(*tuning.WITHOUT)
        print("same:", *(tuning.WITHOUT.items() & vars(tuning.Tuning()).items()))
    """
    rows, covered, unchanged = python(code, Path(__file__).parents[2] / "benchmarks").splitlines()
    wanted = {get_args(number.type)[2] for number in fields(Tuning)}
    assert wanted - set(rows.split()) == set()
    assert sorted(covered.split()) == sorted(number.name for number in fields(Tuning))
    assert unchanged == "same:"


class Steady(Strategy):
    """A strategy that does the work it is given, always `expects` more, and ends at `needs`."""

    name = "steady"
    expects = 1e6
    needs = 5e6

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.report = Report(remaining=self.expects)

    def run(self, work):
        work += self.report.work
        return Report(work, remaining=self.expects, done=work >= self.needs)


def shares(*strategies, limit=None):
    """The name of the strategy that finishes, and each one's share of the work."""
    records = []
    with traced() as heard:
        heard.emit = records.append
        count(ExactCover(["a"]), backend=tuned(strategies, longest_turn=20_000), limit=limit)
    trace = records[-1].trace
    return trace.finisher, {name: work / trace.spent for name, work in trace.work.items()}


@pytest.mark.parametrize(("limit", "share"), [(None, 1 / 64), (1, 1 / 5)])
def test_the_leader_gets_the_work_and_another_its_share(limit, share):
    class Behind(Steady):
        name = "behind"
        expects = 1e9

    finisher, work = shares(Behind, Steady, limit=limit)
    assert finisher == "steady"
    assert work["behind"] == pytest.approx(share, rel=0.3)


def test_one_that_is_wrongly_thought_slow_still_finishes():
    class Boaster(Steady):
        name = "boaster"
        expects = 1
        needs = ENDLESS

    class Modest(Steady):
        name = "modest"
        expects = ENDLESS
        needs = 100_000

    assert shares(Boaster, Modest)[0] == "modest"


def test_a_set_up_is_taken_once_its_price_is_within_the_budget_and_is_charged():
    taken = []

    class Builder(Strategy):
        name = "builder"

        def setups(self):
            for price in {1e6, 3e6, 1e9}.difference(taken):
                yield Setup("a table", price, partial(self.build, price))

        def build(self, price):
            taken.append(price)
            return 1e6

    assert shares(Steady, Builder)[1]["builder"] == pytest.approx(2 / 7, rel=0.01)
    assert taken == [1e6, 3e6]


def asked_twice(kind):
    """The same strategy, but each query is put to it an extra time, and must change nothing."""

    class AskedTwice(kind):
        def ask(self):
            before = dict(vars(self)), dict(vars(self.board))
            super().applies(), super().due(), super().is_on_trial(), list(super().setups())
            for old, new in zip(before, (vars(self), vars(self.board)), strict=True):
                changed = [name for name in new if new[name] is not old.get(name)]
                assert [name for name in changed if not is_cached(kind, name)] == []

        def setups(self):
            self.ask()
            return super().setups()

        def due(self):
            self.ask()
            return super().due()

    return AskedTwice


def is_cached(kind, name):
    return isinstance(getattr(kind, name, None), cached_property)


def never_asked(kind):
    """The same strategy, but a copy of it answers the scheduler, and is then thrown away."""

    class NeverAsked(kind):
        def double(self):
            double = copy.copy(self)
            double.board = copy.copy(self.board)
            return double

        def due(self):
            return kind.due(self.double())

        def is_on_trial(self):
            return kind.is_on_trial(self.double())

    return NeverAsked


@pytest.mark.parametrize(
    ("call", "sign"),
    [
        (lambda **how: count(dominoes(12, 12), **how), "sweep finishes"),
        (lambda **how: count(pentominoes(6, 10), **how), "scan finishes"),
        (lambda **how: count(pentominoes(3, 4, 5), **how), "wide sets up"),
        (lambda **how: solve(filled(box(15, 15), "####/.#.."), **how) is None, "cdcl"),
        (lambda **how: count(DEGREES_2_OR_3, **how), "sweep finishes"),
    ],
)
def test_a_search_takes_one_course_whether_queries_are_put_twice_or_not_at_all(call, sign):
    def course(strategies):
        """The answer, each line of the trace, and the work of each strategy in each search."""
        records = []
        with traced() as heard:
            heard.emit = records.append
            answer = call(backend=tuned(strategies))
        works = [dict(record.trace.work) for record in records if hasattr(record, "trace")]
        return answer, [record.getMessage() for record in records], works

    usual = tuned(base="auto").strategies
    expected = course(usual)
    assert sign in str(expected)
    assert course([asked_twice(kind) for kind in usual]) == expected
    assert course([never_asked(kind) for kind in usual]) == expected


def test_the_roster_names_each_folder_of_strategies_and_no_two_alike():
    folders = Path(ubongo.__file__).parent.glob("exact/strategies/*/strategy.py")
    assert {path.parent.name for path in folders} == {path.split(".")[0] for path in roster.ROSTER}
    assert {team for teams in roster.ROSTER.values() for team in teams} == set(
        get_args(roster.Team)
    )
    names = [kind.name for kind in roster.Lineup("algox", "bitboard", "with ortools")]
    assert len(set(names)) == len(names)


@pytest.mark.slow
def test_a_backend_says_which_strategies_it_has_without_importing_their_kernels():
    code = """
        import sys, ubongo
        from ubongo.exact.backends.registry import resolve
        from ubongo.exact.strategies.provers.strategy import CpSat, Parity
        for name in ("auto", "bitboard", "algox"):
            strategies = resolve(name, ubongo.Control()).strategies
            print(bool(strategies), Parity in strategies, CpSat in strategies)
        print({"numba", "ortools"} & set(sys.modules))
    """
    expected = ["True True True", "True True False", "True True False", "set()"]
    assert python(code).splitlines() == expected


def test_the_example_of_a_new_strategy_works():
    example = re.search(r"(?ms)^    class Orphans.*?(?=^\S)", strategy_module.__doc__)[0]
    names = {"math": math, "np": np, "Report": Report, "Strategy": Strategy}
    exec(textwrap.dedent(example), names)

    class Endless(Steady):
        needs = ENDLESS

    with traced() as heard:
        orphaned = ExactCover(["a"], ["a", "b"])
        assert count(orphaned, backend=tuned([Endless, names["Orphans"]]), timeout=60) == 0
        count(ExactCover(["a"]), backend=tuned([Steady, names["Orphans"]]))
    assert heard.times("orphans finishes") == heard.times("orphans gives up") == 1


def test_every_strategy_is_closed_when_a_search_is_stopped():
    closed = []

    class Holder(Strategy):
        name = "holder"
        report = Report(remaining=ENDLESS)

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
    """The table of `--verbose`: by strategy, its work, its time and whether it finished."""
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


def test_a_strategy_that_lists_alone_may_not_give_up():
    class Greedy(Strategy):
        name = "greedy"

        def due(self):
            return math.inf if self.report.work else 0

        def run(self, work):
            if self.report.work:
                return Report(self.report.work + 1, total=1)
            return Report.of_one(1, 1, [0])

    with pytest.raises(RuntimeError, match="greedy has given some solutions"):
        list(ubongo.covers(pigeons(12), backend=tuned([Slow, Greedy]), timeout=5))
