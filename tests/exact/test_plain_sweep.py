"""The sweep in numpy alone, against brute force."""

from unittest import mock

import pytest
from exact import test_colors
from hypothesis import given, settings
from paths import FREE_SET_UP, Slow, traced, tuned
from samples import dominoes, tangled

from ubongo import Control, ExactCover, count
from ubongo.exact.orders.order import Orders
from ubongo.exact.orders.runner import Runner
from ubongo.exact.problem.derived import allowed_options
from ubongo.exact.strategies.algox.strategy import AlgorithmX
from ubongo.exact.strategies.ordering.plain import PlainOrdering
from ubongo.exact.strategies.plain_sweep import fields, strategy, sweep
from ubongo.exact.strategies.plain_sweep.strategy import PlainSweeping


def swept(problem):
    orders = Orders(problem, allowed_options(problem), Runner(Control()))
    plain = sweep.PlainSweep(orders.problem, orders.for_sweep.schedule, Control())
    while not plain.is_done:
        plain.step()
    return plain.n_paths


@settings(max_examples=200)
@given(test_colors.problems())
def test_it_counts_with_colours_and_bounds_in_one_word_or_in_many(drawn):
    expected = len(test_colors.brute_force(*drawn))
    assert swept(test_colors.build(*drawn)) == expected
    with mock.patch.object(fields, "_WORD_BITS", 5):
        assert swept(test_colors.build(*drawn)) == expected


@pytest.mark.parametrize("seed", range(6))
def test_it_agrees_with_the_kernels_on_larger_problems(seed):
    problem = tangled(seed, 20, 100, colors=seed % 2, bounds=seed % 3)
    assert swept(problem) == count(problem)


@pytest.mark.parametrize("strategies", [[PlainSweeping], [PlainOrdering, PlainSweeping]])
def test_it_counts_in_the_callers_order_and_in_the_best(strategies):
    backend = tuned([Slow, *strategies], **FREE_SET_UP)
    with traced() as heard, mock.patch.object(strategy, "_SETUP_WORK_PER_ENTRY", 0):
        for seed in range(12):
            problem = tangled(seed, 9, 40, colors=seed % 2, bounds=seed % 3)
            assert count(problem, backend=backend) == count(problem, backend="algox")
    assert heard.times("plain sweep finishes")
    assert bool(heard.times("sets up the best order")) == (PlainOrdering in strategies)


def test_a_count_outgrows_a_machine_word():
    assert swept(ExactCover([item] for item in range(50) for _ in range(3))) == 3**50


@pytest.mark.parametrize(("room", "words"), [(2**28, "plain sweep finishes"), (1_000, "gives up")])
def test_it_wins_a_count_of_dominoes_unless_it_has_no_room(monkeypatch, room, words):
    monkeypatch.setattr(sweep, "_LEVEL_BYTES", room)
    backend = tuned([AlgorithmX, PlainSweeping], "algox")
    with traced() as heard:
        assert count(dominoes(6, 6), backend=backend) == 6728
    assert heard.times(words) == 1
