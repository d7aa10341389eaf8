"""Knuth's text, in and out, and on the command line."""

import json
from pathlib import Path

import pytest
from exact.test_colors import KNUTH, build, problems
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import MANUAL_REGION, Faulty

import ubongo
from ubongo import Colored, ExactCover, InvalidFile, UbongoError, count, covers

TEXT = "| An example\np q r | x y\n\np q x y:A\np r x:A y\n  | more\np x:B\nq\tx:A\nr y:B\n"


@pytest.mark.parametrize("encoding", [None, "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_is_read_however_it_was_saved(encoding, end):
    text = TEXT.replace("\n", end)
    problem = ExactCover.from_dlx(text.encode(encoding) if encoding else text)
    assert problem == ExactCover(KNUTH, secondary="xy")


def test_multiplicities_are_read():
    problem = ExactCover.from_dlx("2|a 0:1|b 1:2147483647|c\na c\na\na b\nb")
    bounds = {"a": (2, 2), "b": (0, 1), "c": (1, None)}
    assert problem == ExactCover(["ac", "a", "ab", "b"], "abc", bounds=bounds)


@given(problems())
def test_a_problem_with_plain_names_comes_back_equal(drawn):
    assert ExactCover.from_dlx(build(*drawn).to_dlx()) == build(*drawn)


LABELS = st.sampled_from(
    ["", "_", "a b", "a_b", "|", "|a", "2|a", "a:b", "a\nb", "a\\nb", "\ufeffa", "\x85", "\ud800"]
) | st.sampled_from([1, "1", (1,), (1, 2), "1,2", None, "None", "never", "_~0", frozenset("a")])


@settings(max_examples=200)
@given(problems(), st.lists(LABELS, min_size=7, max_size=7, unique=True))
def test_other_labels_are_renamed_and_the_solutions_stay(drawn, labels):
    new = dict(zip("abcxyAB", labels, strict=True))
    options = [
        [Colored(new[m.item], new[m.color]) if isinstance(m, Colored) else new[m] for m in option]
        for option in drawn[0]
    ]
    problem = ExactCover(options, labels[:3], labels[3:5], {new[i]: b for i, b in drawn[1].items()})
    assert sorted(covers(ExactCover.from_dlx(problem.to_dlx().encode()))) == sorted(covers(problem))


@pytest.mark.parametrize(
    "problem",
    [
        ExactCover([]),
        ExactCover([], secondary="x"),
        ExactCover.from_matrix([[0, 0], [1, 1], [0, 1]], secondary=[0]),
        ExactCover(["a", "a"], bounds={"a": (10**30, None)}),
    ],
    ids=repr,
)
def test_odd_problems_keep_their_solutions(problem):
    assert sorted(covers(ExactCover.from_dlx(problem.to_dlx()))) == sorted(covers(problem))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("| nothing", "only comments"),
        ("a a", "line 1: the item 'a' is named twice"),
        ("\na b|x", "line 2: 'b|x' is no item"),
        ("a | x | y", "line 1: '|' is no item"),
        ("3:2|a", "line 1: '3:2|a': bounds go from low to high"),
        ("a | 2|x", "line 1: '2|x': bounds go"),
        ("a\na\nb", "line 3: unknown item 'b'"),
        ("a\na | why", "line 2: unknown item '|'; a comment needs its own line"),
        ("a | x\na x x:A", "line 2: the item 'x' is in this option twice"),
        ("a\na:A", "line 2: 'a:A': ':' goes between a secondary item"),
        ("a | x\na x:", "line 2: 'x:'"),
        ("a | x\nx", "line 2: an option needs an item that is not secondary"),
    ],
)
def test_a_mistake_is_reported_with_its_line(text, cause):
    with pytest.raises(InvalidFile) as caught:
        ExactCover.from_dlx(text)
    assert cause in str(caught.value)


@settings(max_examples=500)
@given(st.integers(0, len(TEXT)), st.integers(0, 5), st.text("pxA:| \n12\x00\u0663", max_size=5))
def test_damaged_text_is_refused_or_is_a_problem(at, cut, put):
    try:
        problem = ExactCover.from_dlx(TEXT[:at] + put + TEXT[at + cut :])
    except UbongoError:
        return
    assert count(ExactCover.from_dlx(problem.to_dlx())) == count(problem)


def test_the_command_line_solves_a_file(run):
    Path("one.dlx").write_text(TEXT)
    Path("three.DLX").write_text("2|a\na\na\na")
    Path("none.dlx").write_text("a b\na")
    Path("bad.dlx").write_text("a\nb")
    assert run("solve one.dlx") == (0, "p r x:A y\nq x:A\n", "")
    assert run("solve three.DLX --count")[:2] == (0, "3\n")
    assert json.loads(run("solve three.DLX --count --json")[1]) == {"count": 3}
    every = json.loads(run("solve three.DLX --all --json")[1])
    assert sorted(every["solutions"]) == [[0, 1], [0, 2], [1, 2]]
    assert run("solve none.dlx --json")[:2] == (1, '{"solutions": []}\n')
    assert run("solve bad.dlx") == (2, "", "ubongo: bad.dlx: line 2: unknown item 'b'\n")


def test_a_task_is_exported(run):
    problem = ExactCover.from_dlx(run("export --dlx b3 17")[1])
    encoded = ubongo.encode(ubongo.load_deck().puzzle("B3", 17))
    assert list(map(encoded.cover, covers(problem))) == [ubongo.solve(encoded.puzzle)]


def test_your_own_files_are_benchmarked(run):
    Path("one.dlx").write_text(TEXT)
    Path("region.txt").write_text(MANUAL_REGION)
    status, out, _ = run(
        "bench one.dlx region.txt --use BCR --backend algox --backend cpsat --json"
    )
    assert status == 0
    assert [(r["case"], r["status"], r["message"]) for r in json.loads(out)["results"]] == [
        *[("one.dlx", "ok", "it counts 1")] * 2,
        *[("region.txt", "ok", "it counts 2")] * 2,
    ]


def test_with_no_known_answer_a_disagreement_is_the_result():
    backends = ["algox", Faulty(lambda every: every[1:])]
    report = ubongo.bench(backends, cases={"mine": ExactCover(["a", "a"])}, repeats=1)
    assert not report.ok
    assert [(r.status, r.seconds) for r in report.results] == [("disagree", ())] * 2
    assert "mine on faulty: it counts 1" in str(report)
