"""What a program is sent, and how its command is read."""

import re
import shlex
import sys

import pytest
from exact.test_colors import build, problems
from hypothesis import given

import ubongo
from ubongo import Colored, ExactCover, Puzzle, Shape, Tile
from ubongo.benchmark.cases import all_cases
from ubongo.benchmark.solvers.plain_dlx import plain_dlx
from ubongo.benchmark.solvers.programs import _split


def assert_knuth_takes(text):
    heading, *options = text.splitlines()
    assert all(re.fullmatch(r"\||((\d+:)?[1-9]\d*\|)?[a-zA-Z]+", word) for word in heading.split())
    assert max(map(len, heading.split())) <= 8
    assert all(
        re.fullmatch(r"[a-zA-Z]{1,8}(:[^:|])?", word) for word in set(" ".join(options).split())
    )
    primary = {word.split("|")[-1] for word in heading.split(" | ")[0].split()}
    assert not any(primary.isdisjoint(option.split()) for option in options)


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["classics", "awkward", "grids", "colors"])
def test_knuths_programs_take_the_built_in_cases(suite):
    cases = all_cases(ubongo.load_deck(), "count", None)
    subjects = [case.make() for case in cases if case.is_single and case.suite == suite]
    assert subjects
    for one in subjects:
        assert_knuth_takes(
            plain_dlx(ubongo.encode(one).problem if isinstance(one, Puzzle) else one)
        )


@given(problems())
def test_the_text_has_as_many_solutions(drawn):
    problem = build(*drawn)
    text = plain_dlx(problem)
    assert_knuth_takes(text)
    again = ExactCover.from_dlx(text)
    assert ubongo.count(again, backend="algox") == ubongo.count(problem, backend="algox")


def test_a_puzzle_that_needs_no_item_keeps_its_count():
    strip = Shape.box(1, 3)
    puzzle = Puzzle(strip, spares=[Tile("D", Shape.box(1, 2))], optional=strip)
    text = plain_dlx(ubongo.encode(puzzle).problem)
    assert_knuth_takes(text)
    assert ubongo.count(ExactCover.from_dlx(text), backend="algox") == 3


def test_secondary_items_go_last_and_each_has_colours_of_its_own():
    options = [[Colored(k, f"colour {k}"), "a long name"] for k in range(200)]
    heading, first, *_ = plain_dlx(ExactCover(options, secondary=range(200))).splitlines()
    assert (heading[:7], first) == ("a | b c", "b:a a")
    assert_knuth_takes(plain_dlx(ExactCover(options, secondary=range(200))))


@pytest.mark.parametrize(
    ("system", "command", "words"),
    [
        ("win32", r"C:\tools\dlx2.exe m1", [r"C:\tools\dlx2.exe", "m1"]),
        (
            "win32",
            r'"C:\Program Files\dlx.exe" --in=.\a#b',
            [r"C:\Program Files\dlx.exe", r"--in=.\a#b"],
        ),
        ("win32", r"\\host\O'Brien\dlx", [r"\\host\O'Brien\dlx"]),
        ("win32", r"'C:\my tools\dlx' v0", [r"C:\my tools\dlx", "v0"]),
        ("linux", r"my\ tools/dlx 'a b'", ["my tools/dlx", "a b"]),
    ],
)
def test_a_command_is_split_as_on_its_system(system, command, words, monkeypatch):
    monkeypatch.setattr("sys.platform", system)
    assert _split(command) == words


@pytest.mark.slow
def test_a_program_is_sent_no_costs_even_in_a_shuffle():
    problem = ExactCover.from_dlx("a b\na b |100\na |5\nb |5\n")
    assert problem.costs == (100, 5, 5)
    assert plain_dlx(problem) == "a b\na b\na\nb\n"
    code = "import sys; print(2 * set(sys.stdin.read()).issubset('ab \\n'))"
    programs = {"p": shlex.join([sys.executable, "-S", "-c", code])}
    how = {"cases": {"x": problem}, "expected": {"x": 2}, "repeats": 1, "shuffles": 2}
    report = ubongo.bench("algox", programs=programs, **how)
    assert [result.status for result in report.results] == ["ok", "ok"]
