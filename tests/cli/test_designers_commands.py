"""Named regions, grids, symmetry, drawings and booklets on the command line."""

import json
import re
from itertools import product
from pathlib import Path

import pytest

import ubongo
from ubongo import Puzzle, Shape, load_tiles

BALLS = "tiles.A = '##/#.'\ntiles.B = '##'\n"


@pytest.mark.parametrize(
    ("line", "total"),
    [
        ("3x20 --tiles pentominoes", 8),
        ("3X20 --tiles pentominoes --distinct", 2),
        ("3x3x3 --tiles soma --distinct", 480),
        ("3x3x3 --tiles soma --distinct --mirrors", 240),
        ("pyramid5 --tiles kanoodle --distinct", 306),
        ("1x4 I --tiles tetrominoes", 1),
    ],
)
def test_a_name_stands_for_a_region(run, line, total):
    assert run(f"solve {line} --count")[:2] == (0, f"{total}\n")


def test_a_file_of_that_name_comes_first(run):
    Path("2x2").write_text("####\n", "utf-8")
    assert run("solve 2x2 I --tiles tetrominoes")[:2] == (0, "IIII\n")


def test_the_grid_of_a_picture_can_be_given(run):
    Path("tiles.toml").write_text(BALLS, "utf-8")
    Path("pile.txt").write_text("#\n=\n##\n##\n", "utf-8")
    total = ubongo.count(Puzzle(Shape.pyramid(2), load_tiles("tiles.toml")))
    options = "--tiles tiles.toml --grid sphere"
    assert run(f"solve pile.txt {options} --count")[1] == f"{total}\n"
    assert run("solve pile.txt --tiles tiles.toml --count")[1] != f"{total}\n"
    assert run(f"survey pile.txt 2 {options}")[1] == f"* A B ; solutions={total}\n"
    challenge = Puzzle.parse(
        run(f"challenges pile.txt {options} -n 1")[1], load_tiles("tiles.toml")
    )
    assert challenge.region == Shape.pyramid(2)


def test_distinct_covers_are_listed_and_surveyed(run):
    listed = run("solve 3x20 --tiles pentominoes --all --distinct --json")[1]
    assert len(json.loads(listed)["covers"]) == 2
    assert len(run("survey 5x5 5 --tiles pentominoes --distinct -m 1")[1].splitlines()) == 19
    assert run("survey 3x3x3 7 --tiles soma --distinct --mirrors")[1].endswith("solutions=240\n")


def test_a_cover_is_drawn_and_no_file_is_lost(run):
    picture = ubongo.to_svg(ubongo.solve(ubongo.load_deck().puzzle("B3", 17)))
    assert run("solve B3 17 -o cover.svg")[1].endswith("Wrote cover.svg.\n")
    assert Path("cover.svg").read_text("utf-8") == picture
    assert run("solve B3 17 -o -")[1].strip() == picture.strip()
    assert run("solve B3 18 -o cover.svg")[0] == 2
    status, output, _ = run("solve 2x2 I --tiles tetrominoes -o cover.svg --force")
    assert (status, output[:8]) == (1, "No cover")
    assert Path("cover.svg").read_text("utf-8") == picture


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("solve 0x3 A", "has no cells"),
        ("solve 9999x9999 A", "too many cells"),
        ("solve 4x7 --tiles tetrahexes", "no region of the hex grid"),
        ("solve B3 17 --grid sphere", "go with a region file"),
        ("solve B3 17 --count --mirrors", "--mirrors goes with --distinct"),
        ("survey 5x5 5 --mirrors", "--mirrors goes with --distinct"),
        ("solve B3 17 --distinct", "--all or --count"),
        ("solve B3 17 --all -o cover.svg", "draws one cover"),
        ("solve B3 17 -o cover.png", "end the name with .svg"),
        ("solve p.dlx --count --distinct", "has no region"),
        ("solve p.dlx -o cover.svg", "has no region"),
        ("challenges 5x11 --tiles kanoodle --minimal --left 3", "does not go with"),
        ("challenges 5x11 --tiles kanoodle --difficulty 0", "at least 1"),
    ],
)
def test_what_makes_no_sense_is_refused(run, line, cause):
    Path("p.dlx").write_text("a\na\n", "utf-8")
    status, output, errors = run(line)
    assert (status, output) == (2, "")
    assert cause in errors


def test_a_booklet_rises_through_the_levels_and_prints_them(run):
    assert run("challenges 5x11 --tiles kanoodle -n 5 -o book.html")[0] == 0
    titles = re.findall(r">(\d)\. Level (\d)<", Path("book.html").read_text("utf-8"))
    assert titles == [(digit, digit) for digit in "12345"]


def test_a_booklet_repeats_no_hole_even_turned(run):
    text = run("challenges 3x20 --tiles pentominoes -n 8 --left 3")[1]
    made = [Puzzle.parse(one, load_tiles("pentominoes")) for one in text.split("\n\n")]
    rests = [one.remaining(()) for one in made]
    holes = set()
    for rest in rests:
        for top, side in product((0, 2), (0, 19)):
            cells = frozenset((abs(top - row), abs(side - col)) for row, col in rest.region)
            holes.add((frozenset(rest.tiles), cells))
    assert len(holes) == 8 * 4
