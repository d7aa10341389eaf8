"""The benchmark times only right answers."""

import pytest
from samples import Faulty, deck_of

import ubongo


def test_the_benchmark_reports_times_only_for_right_answers():
    report = ubongo.bench(["bitboard", Faulty(lambda all: all[1:])], "queens_8", repeats=2)
    good, bad = report.results
    assert (good.status, len(good.seconds), bad.status, bad.seconds) == ("ok", 2, "wrong", ())
    assert all(
        0 < part < whole for part, whole in zip(good.search_seconds, good.seconds, strict=True)
    )
    assert not report.ok
    assert "queens_8 on faulty: it gave 91, not 92" in str(report)


def test_the_benchmark_checks_a_users_deck_and_shows_a_time_out():
    report = ubongo.bench(
        ["bitboard", "algox", Faulty(lambda _: [])],
        ["audit", "survey"],
        deck=deck_of({"D": "##"}, A1=("##", "D")),
    )
    assert [result.status for result in report.results] == ["ok", "ok", "wrong"] * 2
    assert all(wrong.message.startswith("A1 roll 1: ") for wrong in report.results[2::3])
    (slow,) = ubongo.bench("algox", "dominoes_8x8", timeout=0.05).results
    assert (slow.status, slow.median) == ("timeout", None)


@pytest.mark.parametrize("spoil", [lambda all: [[0]] * 92, lambda all: all[:1] * 92])
def test_the_benchmark_is_not_fooled_by_the_right_number_of_wrong_solutions(spoil):
    (result,) = ubongo.bench(Faulty(spoil), "queens_8").results
    assert (result.status, result.seconds) == ("wrong", ())


def test_a_reference_that_runs_out_of_time_is_tried_once_and_blames_no_backend(monkeypatch):
    asked = []

    def audit(deck, backend, timeout):
        if backend == "algox":
            asked.append(timeout)
            raise ubongo.SearchTimeout("too slow")
        return ubongo.audit(deck, backend=backend)

    monkeypatch.setattr("ubongo._bench.cases.audit", audit)
    deck = deck_of({"D": "##"}, A1=("##", "D"))
    report = ubongo.bench("bitboard", ["audit", "survey"], deck=deck)
    assert [(r.status, r.seconds) for r in report.results] == [("skipped", ())] * 2
    assert len(asked) == 1
