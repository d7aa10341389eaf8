"""Knuth's text, in and out, and on the command line."""

import io
import json
import re
import tracemalloc
from pathlib import Path
from random import Random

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
def test_a_problem_with_plain_names_comes_back_equal_if_dlx3_has_its_bounds(drawn):
    problem = build(*drawn)
    text = build(*drawn).to_dlx()
    if all(high for _, high in drawn[1].values()):
        assert ExactCover.from_dlx(text) == problem
    assert sorted(covers(ExactCover.from_dlx(text))) == sorted(covers(problem))
    for word in next(line for line in text.splitlines() if line[0] != "|").split():
        assert re.fullmatch(r"\||((\d{1,7}:)?[1-9]\d{0,6}\|)?\w{1,8}", word)


def test_bounds_that_dlx3_lacks_are_written_another_way():
    problem = ExactCover(["az", "a", "ab", "z"], "abz", bounds={"a": (1, None), "z": (0, 0)})
    text = "| Options are never chosen if they hold never\n1:2|a b 0:1|z | never\n"
    text += "never\na\na b\nnever\n"
    assert problem.to_dlx() == text
    assert sorted(covers(ExactCover.from_dlx(text))) == [(1, 2), (2,)]


def colored(text):
    return [[Colored(*w.split(":")) if ":" in w else w for w in o.split()] for o in text.split(",")]


@pytest.mark.parametrize(
    "text",
    [
        "| Knuth's, or DLX3's\n 1:2|a b |x\n a x:R\n| between\n b x:R\n a\n",
        "// cover: a|b\na[1:2] \\ // on\nb \\\n| x // 1\na \\\n  x:R // 1\n\n//\nb x:R\na // x",
        "//\n// xcover's bar\n/ and comment\n| too\n\n1:2|a b|x\na x:R \nb x:R \na \n",
        "a:1;2 b:1|x\na x:R;\nb x:R; a",
        "a:1:2 b | x\na x:R;\nb x:R\na",
        "< a:1;2\nb >\n[ x ] a\nx:R; b x:R;a;",
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_other_solvers_say_the_same_in_their_own_ways(text, end):
    expected = ExactCover(colored("a x:R, b x:R, a"), "ab", "x", {"a": (1, 2)})
    assert ExactCover.from_dlx(text.replace("\n", end)) == expected


def test_miniexact_s_numbered_form_is_read():
    problem = ExactCover.from_dlx("p xcc 2 1\n2 3 -10 0 1\n3 -10 0\n1 0\n")
    assert problem == ExactCover(colored("2 3:10, 1 3:10, 1"), "12", "3")


@pytest.mark.parametrize(
    ("text", "labels", "total"),
    [
        ("a b // c\na b\n", "a b", 1),
        ("a b | x //y\na b\n", "a b x", 1),
        ("a b //c\na b // about //c\n", "a b", 1),
        ("| not // this\na b // c\na b\n", "a b", 1),
        ("// top\na b // c\na b\n", "a b", 1),
        ("a // c\na\n// c\na //\nc", "a // c", 2),
        ("a //x // note: this\na //x\na", "a //x", 1),
        ("2|//x\n//x\n//x", "//x", 1),
        ("a \\\na \\\na", "a \\", 1),
        ("/ a\n/ a\na", "/ a", 1),
        ("a; $7 b[1]\na; $7\nb[1]", "a; $7 b[1]", 1),
        ("p q\np q", "p q", 1),
        ("2 2|a\n2 a\na", "2 a", 1),
    ],
)
def test_a_mark_of_another_solver_is_an_item_if_an_option_holds_it(text, labels, total):
    problem = ExactCover.from_dlx(text)
    assert (list(problem.labels), count(problem)) == (labels.split(), total)


def test_an_option_with_only_secondary_items_is_dropped_as_knuth_does():
    with pytest.warns(UserWarning, match="dropped 2 options .* from line 2") as caught:
        assert ExactCover.from_dlx("a | x y\nx:B\na x:A\nx y") == ExactCover.from_dlx(
            "a | x y\na x:A"
        )
    assert [one.filename for one in caught] == [__file__]


@pytest.mark.parametrize("text", ["p xc 1 0\n1 0", "< a >\na", "a b | x\na x:R;\nb x:R;"])
def test_miniexact_s_text_is_not_taken_for_knuth_s(text):
    assert count(ExactCover.from_dlx(text)) == 1


@pytest.mark.parametrize("text", ["a b | x\na x:R;\nb x:R", "a b | x y\na x:R; b y:R;\nb"])
def test_a_semicolon_that_could_end_an_option_or_a_colour_is_refused(text):
    with pytest.raises(InvalidFile, match="could end an option"):
        ExactCover.from_dlx(text)
    ends_an_option = ExactCover.from_dlx(text.replace(";", " ;"))
    is_in_a_colour = ExactCover.from_dlx(f"| Knuth's\n{text}")
    assert count(ends_an_option) == count(is_in_a_colour) + 1
    assert ExactCover.from_dlx(is_in_a_colour.to_dlx()) == is_in_a_colour


@pytest.mark.slow
def test_too_many_items_are_refused_before_they_are_numbered(monkeypatch):
    monkeypatch.setattr("ubongo.base.limits.ENTRIES", 300_000)
    text = " ".join(map(str, range(400_000)))
    tracemalloc.start()
    with pytest.raises(ubongo.LimitExceeded, match="too many items"):
        ExactCover.from_dlx(text)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 6 * len(text)


@pytest.mark.parametrize("stem", ["", "é格", "seven77", "n" * 59, "n" * 70, "\0"])
def test_a_large_text_gives_what_the_constructor_gives(stem):
    random = Random(1)
    names = [f"{stem}{k}{'x' * (k % 3)}" for k in range(3000)]
    options = [
        [random.choice(names[:99]), *(Colored(x, x[-2:]) for x in random.sample(names[99:], 4))]
        for _ in range(300_000 // (5 * len(stem) + 40))
    ]
    lines = ["\u3000".join([p, *(f"{x.item}:{x.color}" for x in rest)]) for p, *rest in options]
    text = "\r\n| x\r\n".join([" ".join([*names[:99], "|", *names[99:]]), *lines])
    assert ExactCover.from_dlx(text) == ExactCover(options, names[:99], names[99:])
    with pytest.raises(InvalidFile, match=f"line {2 * len(lines) + 2}: unknown item"):
        ExactCover.from_dlx(f"{text}\n{names[0]}\0")


def test_a_huge_wrong_text_is_not_read_to_its_end():
    tracemalloc.start()
    text = "ab " * 2_000_000
    with pytest.raises(InvalidFile, match="100 mistakes"):
        ExactCover.from_dlx(text)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * len(text)


LABELS = st.sampled_from(
    ["", "_", "a b", "a_b", "|", "|a", "2|a", "a:b", "a\nb", "a\\nb", "\ufeffa", "\x85", "\ud800"]
) | st.sampled_from(
    [1, "1", (1,), (1, 2), "1,2", None, "None", "never", "_~0", "//", "\\", frozenset("a")]
)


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
        ("\na b:x", "line 2: 'b:x' is no item"),
        ("a 4|x\na 4 x", "line 2: it holds '4', so '4|x' could be Knuth's bounds, or xcover's"),
        ("/ xcover's\na 4|x\na x", "line 2: '4|x' could be Knuth's bounds, or xcover's"),
        ("2:3 a\na", "line 1: '2:3' could lack its '|name', or be miniexact's"),
        ("// c\na[2:1]", "line 2: 'a[2:1]': bounds go"),
        ("// c\na \\\nb\na \\\nb\nc", "line 6: unknown item 'c'"),
        ("< a\n>\na; a;\n\nc;", "line 5: unknown item 'c'"),
        ("p xc 1 0\n1 0\n2 0", "line 3: unknown item '2'"),
        ("a | x | y", "line 1: '|' is no item"),
        ("3:2|a", "line 1: '3:2|a': bounds go from low to high"),
        ("a | 2|x", "line 1: '2|x': bounds go"),
        ("a\na\nb", "line 3: unknown item 'b'"),
        ("a\na | why", "line 2: unknown item '|'; a comment needs its own line"),
        ("a | x\na x x:A", "line 2: the item 'x' is in this option twice"),
        ("a\na:A", "line 2: 'a:A': ':' goes between a secondary item"),
        ("a\na |2.5", "line 2: '|2.5': a cost is a whole number"),
        ("a | x\na x:", "line 2: 'x:'"),
    ],
)
def test_a_mistake_is_reported_with_its_line(text, cause):
    with pytest.raises(InvalidFile) as caught:
        ExactCover.from_dlx(text)
    assert cause in str(caught.value)


@pytest.mark.filterwarnings("ignore:the DLX text")
@settings(max_examples=500)
@given(
    st.integers(0, len(TEXT)), st.integers(0, 5), st.text("pxA:| \n12/;\\\x00\u0663", max_size=5)
)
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


@pytest.mark.parametrize("name", ["a.xc", "a.XCC", "a.mcc", "a.txt", "-"])
@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("// two\na[0:1] b \\\n| x\na x:RED\nb x:RED\n", 2),
        ("| bounds\n1:2|00 1:2|01\n00 01\n00\n", 2),
        ("p xc 2 0\n1 0\n2 0\n1 2 0", 2),
        ("< a b >\na; b;", 1),
        ("A B\nA\nB", 1),
        ("a\na\na", 2),
    ],
)
def test_a_problem_is_told_by_its_name_or_content(run, monkeypatch, name, text, total):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-16"))))
    if name != "-":
        Path(name).write_text(text)
    assert run(f"solve {name} --count --backend algox") == (0, f"{total}\n", "")


@pytest.mark.parametrize("name", ["a.xc", "a.txt"])
@pytest.mark.parametrize("text", ["x X\nX x", "1 0\n1 0", "X\nX", "1 | X\n1"])
def test_a_region_that_is_also_dlx_text_stays_a_region(run, name, text):
    Path(name).write_text(text)
    assert ExactCover.from_dlx(text).n_options == 1
    assert "does not have the region's area" in run(f"solve {name}")[2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ooo\nooo", "stray 'o'"),
        ("o o\no o", "stray 'o'"),
        ("@.@\n@.@\n@@@", "stray '@'"),
        ("###\n###\n#o#", "stray 'o'"),
        ("a b\na b\nc", "line 3: unknown item 'c'"),
    ],
)
def test_a_faulty_text_is_told_as_what_it_looks_like(run, text, cause):
    Path("a.txt").write_text(text)
    status, _, errors = run("solve a.txt")
    assert (status, cause in errors) == (2, True)


def test_a_region_may_come_on_standard_input(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(MANUAL_REGION.encode())))
    assert run("solve - B C R --count") == (0, "2\n", "")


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
