"""The sweep in numpy alone, against brute force."""

from unittest import mock

import pytest
from exact import test_colors
from hypothesis import given, settings
from paths import traced, tuned
from samples import dominoes, tangled

from ubongo import Control, ExactCover, count
from ubongo.exact.problem.rewriting import SWEPT_FEATURES, rewritten
from ubongo.exact.strategies.algox.strategy import AlgorithmX
from ubongo.exact.strategies.plain_sweep import fields, sweep
from ubongo.exact.strategies.plain_sweep.strategy import PlainSweeping


def swept(problem):
    plain = sweep.PlainSweep(rewritten(problem, SWEPT_FEATURES, Control()).problem, Control())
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


def test_a_count_outgrows_a_machine_word():
    assert swept(ExactCover([item] for item in range(50) for _ in range(3))) == 3**50


@pytest.mark.parametrize(("room", "words"), [(2**28, "plain sweep finishes"), (1_000, "gives up")])
def test_it_wins_a_count_of_dominoes_unless_it_has_no_room(monkeypatch, room, words):
    monkeypatch.setattr(sweep, "_LEVEL_BYTES", room)
    with traced() as heard:
        assert count(dominoes(6, 6), backend=tuned([AlgorithmX, PlainSweeping], "algox")) == 6728
    assert heard.times(words) == 1
