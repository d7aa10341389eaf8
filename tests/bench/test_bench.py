"""The benchmark times only right answers."""

import csv
import json
from contextlib import nullcontext
from dataclasses import replace
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from exact.test_colors import build, problems
from hypothesis import given
from hypothesis import strategies as st
from samples import Faulty, deck_of

import ubongo
from ubongo import BenchReport, BenchResult, Colored, ExactCover
from ubongo.benchmark.comparison import changes
from ubongo.benchmark.solvers.checking import check
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.registry import resolve
from ubongo.exact.work import Report

HERE = Path(__file__).parent
THREE = ExactCover(["ab", "a", "b", "ab"])
CASES = {"three": THREE, "none": ExactCover(["ab", "bc"])}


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

    def audit(deck, backend, timeout, cancel):
        if backend == "algox":
            asked.append(timeout)
            raise ubongo.SearchTimeout("too slow")
        return ubongo.audit(deck, backend=backend)

    monkeypatch.setattr("ubongo.benchmark.work.faults.audit", audit)
    deck = deck_of({"D": "##"}, A1=("##", "D"))
    report = ubongo.bench("bitboard", ["audit", "survey"], deck=deck)
    assert [(r.status, r.seconds) for r in report.results] == [("skipped", ())] * 2
    assert len(asked) == 1


def statuses(*arguments, **how):
    return [result.status for result in ubongo.bench(*arguments, repeats=1, **how).results]


@pytest.mark.parametrize(
    ("task", "status"), [("count", "wrong"), ("list", "wrong"), ("first", "ok")]
)
def test_expected_answers_say_who_is_wrong(task, status):
    backends = ["algox", Faulty(lambda every: every[1:])]
    expected = {"three": 3, "none": 0}
    got = statuses(backends, cases=CASES, expected=expected, task=task)
    assert got == ["ok", status, "ok", "ok"]


def test_a_first_solution_is_checked_and_so_is_a_claim_of_none():
    backends = [Faulty(lambda _: [[0, 1]]), Faulty(lambda _: [])]
    report = ubongo.bench(backends, cases={"x": THREE}, expected={"x": True}, task="first")
    assert [(r.backend, r.status) for r in report.results] == [
        ("faulty", "wrong"),
        ("faulty (2)", "wrong"),
    ]
    assert report.results[0].message.endswith("[0, 1]: the item 'a' is covered 2 times")


def test_a_backend_is_named_by_its_class_and_may_fail_to_prepare(monkeypatch):
    monkeypatch.syspath_prepend(HERE)
    assert ubongo.count(THREE, backend="unruly:Sound") == 3
    assert statuses(["unruly:Unprepared", "algox"], cases=CASES) == ["error", "ok"] * 2
    with pytest.raises(ubongo.BackendError, match="no attribute 'Nobody'"):
        ubongo.bench("unruly:Nobody")


def test_our_checking_is_not_on_a_backends_clock(monkeypatch):
    now = [0.0]

    def slowly(*_):
        now[0] += 5

    class Lists:
        name = "lists"

        def solutions(self, problem, control):
            for solution in [0], [1, 2], [3]:
                now[0] += 1
                yield solution

    monkeypatch.setattr("ubongo.benchmark.solvers.stopwatch.check", slowly)
    monkeypatch.setattr("ubongo.benchmark.solvers.stopwatch.perf_counter", lambda: now[0])
    monkeypatch.setattr("ubongo.base.control.monotonic", lambda: now[0])
    (result,) = ubongo.bench(Lists(), cases={"x": THREE}, repeats=1, timeout=10).results
    assert result.seconds == result.search_seconds == (3,)
    assert now[0] > 15


def test_a_lazy_batch_is_on_the_backends_clock(monkeypatch):
    now = [0.0]
    ours = resolve("bitboard", ubongo.Control())

    def lazily(*arguments):
        now[0] += 1
        yield from ours.batch(*arguments)

    monkeypatch.setattr("ubongo.benchmark.solvers.stopwatch.perf_counter", lambda: now[0])
    (result,) = ubongo.bench(replace(ours, batch=lazily), "audit", repeats=1).results
    assert result.seconds == result.search_seconds != (0,)


@pytest.mark.parametrize("task", ["count", "list"])
@pytest.mark.parametrize(
    ("last", "words"),
    [
        (lambda every: every[0][::-1], "twice"),
        (lambda every: every[-2], "twice"),
        (lambda every: every[-1][1:], "the item 0 is covered 0 times"),
        (lambda every: (-1, *every[-1][:-1]), "from 0 to 21"),
    ],
)
def test_the_last_of_many_solutions_is_checked(task, last, words):
    class Lists:
        name = "lists"

        def solutions(self, problem, control):
            every = list(product(*([k, k + 1] for k in range(0, 22, 2))))
            return [*every[:-1], last(every)]

    cases = {"x": ExactCover([k // 2] for k in range(22))}
    (result,) = ubongo.bench(Lists(), cases=cases, expected={"x": 2**11}, task=task).results
    assert result.status == "wrong"
    assert words in result.message


@pytest.mark.parametrize("task", ["first", "list"])
def test_the_solutions_of_a_built_in_backend_are_checked(task):
    def schedule(*_):
        yield Report.of_one(0, 1, [1])

    spoilt = replace(resolve("algox", ubongo.Control()), schedule=schedule)
    backends = [spoilt, Engine("hasty", lambda *_: [[1]], first=lambda *_: [1])]
    assert statuses(backends, cases={"x": THREE}, task=task) == ["wrong"] * 2


@given(problems(), st.data())
def test_the_check_of_many_agrees_with_the_check_of_one(drawn, data):
    problem = build(*drawn)
    numbers = st.lists(st.integers(-1, problem.n_options), max_size=4)
    right = list(ubongo.covers(problem, backend="algox"))
    for one in [data.draw(numbers), *right[:3]]:
        rows = [*(other for other in right if len(other) == len(one) and other != one), one]
        is_right = problem.is_solution(one) and len(set(map(frozenset, rows))) == len(rows)
        with nullcontext() if is_right else pytest.raises(ubongo.BackendError):
            check("b", problem, np.array(rows), set())


def test_shuffles_are_the_same_problem_in_the_same_other_orders():
    class Notes(Faulty):
        problem_features = frozenset(["secondary", "colors"])

        def solutions(self, problem, control):
            seen.append(problem)
            return super().solutions(problem, control)

    options = [[item, Colored("x", color)] for item in "abc" for color in "AB"]
    seen = []
    how = {"cases": {"x": ExactCover(options, secondary="x")}, "expected": {"x": 2}}
    for _ in range(2):
        (result,) = ubongo.bench(Notes(list), repeats=2, shuffles=3, **how).results
        assert len(result.seconds) == 6
    assert len(set(seen)) == 3
    for problem in seen:
        assert sorted(map(str, problem.labelled_options())) == sorted(map(str, options))
        assert problem.labels[-1] == "x"


def test_the_seeded_suites_have_their_tasks():
    results = ubongo.bench("bitboard", ["latin_26_1", "ice_7", "word_square_3"], repeats=1).results
    assert [(r.suite, r.task, r.status) for r in results] == [
        ("first", "first", "ok"),
        *[("colors", "count", "ok")] * 2,
    ]


def test_what_would_be_ignored_is_refused_or_is_in_the_report():
    deck = deck_of({"D": "##"}, A1=("##", "D"))
    with pytest.raises(ubongo.InvalidValue, match="nothing would use the deck"):
        ubongo.bench("algox", cases=CASES, deck=deck)
    with pytest.raises(ubongo.InvalidValue, match="audit: its task is always 'count'"):
        ubongo.bench("algox", deck=deck, task="first")
    with pytest.raises(ubongo.InvalidValue, match="audit: it has many problems"):
        ubongo.bench("algox", deck=deck, shuffles=2)
    report = ubongo.bench("algox", "audit", cases=CASES, deck=deck, task="first")
    assert report.ok
    assert "audit on algox: its task is always 'count', not 'first'" in str(report)


def test_a_plug_in_that_cannot_be_loaded_fails_a_run_of_all(monkeypatch):
    monkeypatch.setattr("ubongo.benchmark.run.available_backends", lambda: ("algox", "gone:Gone"))
    report = ubongo.bench(cases={"x": THREE})
    assert [result.status for result in report.results] == ["ok", "error"]
    assert "No module named 'gone'" in str(report)


def test_solutions_are_checked_however_long_that_takes(monkeypatch):
    now = [0.0]

    def slowly(*arguments):
        now[0] += 100
        check(*arguments)

    monkeypatch.setattr("ubongo.benchmark.solvers.stopwatch.check", slowly)
    monkeypatch.setattr("ubongo.benchmark.solvers.stopwatch.perf_counter", lambda: now[0])
    assert statuses(Faulty(lambda every: [*every[:-1], [1]]), cases={"x": THREE}) == ["wrong"]


def test_all_leaves_out_what_cannot_run(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    assert list(ubongo.bench(cases=CASES, repeats=1).warm_up) == ["algox", "cpsat"]


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ({"task": "frist"}, "did you mean 'first'"),
        ({"expected": {"tree": 3}}, "did you mean 'three'"),
        ({"expected": {"three": -1}}, "at least 0"),
        ({"memory": 100}, "isolate=True"),
        ({"shuffles": -1}, "at least 0"),
        ({"programs": {"p": "./no-such-program"}}, "nothing that runs"),
        ({"programs": {"p": "'open"}}, "quotation"),
    ],
)
def test_bad_arguments_are_refused(how, words):
    with pytest.raises(ubongo.InvalidValue, match=words):
        ubongo.bench("algox", cases=CASES, **how)


def test_a_cancelled_run_goes_on_from_its_log(tmp_path):
    log = tmp_path / "run.jsonl"
    cancel = SimpleNamespace(is_set=lambda: log.exists() and log.stat().st_size > 0)
    with pytest.raises(ubongo.SearchCancelled):
        ubongo.bench(Faulty(list), cases=CASES, log=log, cancel=cancel)
    (line,) = log.read_text().splitlines()
    log.write_text(f"{line}\r\n{line[:50]}", "utf-16")
    report = ubongo.bench(Faulty(list), cases=CASES, log=log)
    assert list(report.results[0].seconds) == json.loads(line)["seconds"]
    assert [json.loads(line)["case"] for line in log.read_text().splitlines()] == list(CASES)


@pytest.mark.parametrize("end", [1, 9, 100, -1])
def test_a_log_may_be_cut_anywhere_in_its_last_line(end, tmp_path):
    log = tmp_path / "log"
    first = ubongo.bench("algox", cases=CASES, log=log)
    one, two = log.read_text().splitlines()
    log.write_text(f"{one}\n{two[:end]}")
    again = ubongo.bench("algox", cases=CASES, log=log)
    assert again.results[0] == first.results[0]
    assert [json.loads(line)["case"] for line in log.read_text().splitlines()] == list(CASES)


def test_a_log_that_names_no_code_is_kept_whole_and_not_trusted(tmp_path):
    text = (HERE / "log-1.jsonl").read_text()
    log = tmp_path / "log"
    log.write_text(text)
    deck = deck_of({"D": "##"}, A1=("##", "D"))
    cases = {"three": THREE, "task": deck.puzzle("A1", 1)}
    report = ubongo.bench("algox", "audit", cases=cases, expected={"three": 3}, deck=deck, log=log)
    assert report.ok
    assert log.read_text().startswith(text)
    added = log.read_text().removeprefix(text).splitlines()
    assert [json.loads(line)["seconds"] for line in added] == [
        list(result.seconds) for result in report.results
    ]


@pytest.mark.parametrize(
    "text", ["notes", "{}", "{my notes", '{\n"results": []\n}', '{"format": 2}\n', "[1]"]
)
def test_a_file_that_is_no_log_or_report_is_refused_and_left_alone(text, tmp_path):
    log = tmp_path / "log"
    log.write_text(text)
    with pytest.raises(ubongo.InvalidFile, match="upgrade" if "2" in text else "line 1"):
        ubongo.bench("algox", cases=CASES, log=log)
    assert log.read_text() == text
    with pytest.raises(ubongo.InvalidValue):
        BenchReport.from_json(text)


def report_of(*rows):
    results = [
        BenchResult("own", case, "b", "ok", how, how)
        if isinstance(how, tuple)
        else BenchResult("own", case, "b", how)
        for case, how in rows
    ]
    return BenchReport(tuple(results), {"b": 0.5}, {}, 10)


def test_reports_are_read_back_and_so_are_those_of_a_release():
    report = ubongo.bench("algox", cases=CASES, task="first")
    assert BenchReport.from_json(report.to_json()) == report
    old = BenchReport.from_json((HERE / "report-c0df4b2.json").read_bytes())
    assert [(r.case, r.status, r.task) for r in old.results] == [("queens_8", "ok", "count")]
    assert "1 of 1" in str(old)


def test_par_2_charges_twice_the_limit():
    report = report_of(("a", (1.0,)), ("b", (2.0, 3.0, 9.0)), ("c", "timeout"), ("d", "wrong"))
    assert json.loads(report.to_json())["summary"] == {"b": {"solved": 2, "par2": 11}}
    assert str(report).endswith("2 of 4  11 s")
    assert report.to_cactus().count("<circle") == 2


def test_users_text_stays_text():
    names = ["=1+1", " @x", '<b>"a,b"&\n']
    report = report_of(*((name, (1.0,)) for name in names))
    cases = [row["case"] for row in csv.DictReader(report.to_csv().splitlines())]
    assert cases == ["'=1+1", "' @x", '<b>"a,b"&\\n']
    assert cases[2] in ElementTree.fromstring(report._repr_svg_()).itertext()


def test_a_comparison_shows_changes_and_not_noise():
    rows = {
        "faster": ((2.0,), (1.0,)),
        "slower": ((2.0,), "timeout"),
        "now wrong": ((2.0,), "wrong"),
        "mended": ("crash", (1.0,)),
        "noise": ((1.0, 3.0), (2.0, 4.0)),
    }
    before, after = (report_of(*((case, rows[case][k]) for case in rows)) for k in (0, 1))
    heading, *lines = changes(before, after).splitlines()
    assert "4 changed, 1 alike" in heading
    assert [
        line.count(case) for line, case in zip(lines, sorted(rows.keys() - {"noise"}), strict=True)
    ] == [2] * 4
