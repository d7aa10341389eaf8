"""BurrTools files, all written here."""

import gzip
import json
from collections import Counter
from itertools import product
from pathlib import Path

import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ubongo import (
    InvalidFile,
    LimitExceeded,
    MissingFile,
    Placement,
    Puzzle,
    Shape,
    count,
    load_burrtools,
)

BAR = (2, 1, 1, "##")
CUBE = (2, 2, 2, "#" * 8)


def problem(result, *pieces, more="", pairs=()):
    entries = "".join(f"<shape id='{number}' {amount}/>" for number, amount in pieces)
    bitmap = "".join(f"<pair piece='{p}' result='{r}'/>" for p, r in pairs)
    inner = f"<shapes>{entries}</shapes><result id='{result}'/><bitmap>{bitmap}</bitmap>"
    return f"<problem {more}>{inner}</problem>"


def xml(shapes, *problems, grid="<gridType type='0'/>"):
    voxels = "".join(f"<voxel x='{x}' y='{y}' z='{z}'>{text}</voxel>" for x, y, z, text in shapes)
    body = f"{grid}<shapes>{voxels}</shapes><problems>{''.join(problems)}</problems>"
    return f"<?xml version='1.0'?>\n<puzzle version='2'>{body}<comment>é</comment></puzzle>"


DOMINOES = xml([CUBE, BAR], problem(0, (1, "count='4'")))


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "mine.xmpuzzle"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_burrtools(path)

    return load


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-8-sig", "utf-16"])
def test_a_file_is_read_however_it_was_saved(load, pack, encoding):
    (puzzle,) = load(pack(DOMINOES.encode(encoding)))
    assert count(puzzle) == 9


def test_x_runs_fastest_and_a_piece_is_never_mirrored(load):
    screw = (2, 2, 2, "###__#__")
    other = (2, 2, 2, "###___#_")
    same, mirrored = load(xml([screw, other], problem(0, (0, "")), problem(0, (1, "")), grid=""))
    assert same.region == Shape.parse("##/#.|.#/..")
    assert (count(same), count(mirrored)) == (1, 0)


def test_counts_ranges_variable_cells_and_holes(load):
    shapes = [(5, 1, 1, "#++++"), BAR, (1, 1, 1, "#")]
    pieces = (1, "min='0' max='2'"), (2, "count='1'"), (0, "count='0'")
    puzzles = load(
        xml(
            shapes,
            problem(0, (1, ""), (1, "")),
            problem(0, (1, "count='2'"), more="maxHoles='0'"),
            *(problem(0, *pieces, more=f"maxHoles='{holes}'") for holes in (0, 2, 4)),
        )
    )
    assert list(map(count, puzzles)) == [4, 2, 3, 9, 10]
    assert [tile.name for tile in puzzles[0].tiles] == ["S2", "S2-2"]


marks = st.sampled_from(["#", "#0", "#1", "#2"])


@settings(max_examples=60)
@given(
    result=st.lists(marks | st.sampled_from(["+", "+1", "+2", "_"]), min_size=11, max_size=11),
    piece=st.lists(marks | st.just("_"), min_size=3, max_size=3),
    pairs=st.sets(st.tuples(st.integers(0, 1), st.integers(0, 1))),
)
def test_colours_ban_just_the_places_that_no_rotation_suits(tmp_path_factory, result, piece, pairs):
    result = ["#", *result]
    piece = ["#1", *piece]
    path = tmp_path_factory.mktemp("c") / "c.xml"
    shapes = [(3, 2, 2, "".join(result)), (2, 2, 1, "".join(piece))]
    path.write_text(xml(shapes, problem(0, (1, ""), pairs=pairs)), "utf-8")
    (puzzle,) = load_burrtools(path)

    def painted(signs, *sides):
        cells = zip(product(*map(range, sides)), signs, strict=True)
        return {cell: int(sign[1:] or 0) for cell, sign in cells if sign != "_"}

    under = painted(result, 2, 2, 3)
    own = painted(piece, 1, 2, 2)
    allowed = set()
    for image, shift in product(
        oracle.closure(own, [oracle.turn, oracle.tip]), product(range(3), repeat=3)
    ):
        cells = [tuple(map(sum, zip(cell, shift, strict=True))) for cell in image]
        meetings = [(c, under.get(cell)) for cell, c in zip(cells, own.values(), strict=True)]
        if all(r is not None and (not c or not r or (c - 1, r - 1) in pairs) for c, r in meetings):
            allowed.add(frozenset(cells))
    banned = Counter(placement.cells for placement in puzzle.banned)
    assert banned == Counter(oracle.spots(puzzle, puzzle.tiles[0]) - allowed)


def test_a_large_cage_with_small_pieces_in_it(load):
    inside = [max(abs(2 * x - 9) for x in cell) == 1 for cell in product(range(10), repeat=3)]
    cage = "".join("_" if flag else "#" for flag in inside)
    shapes = [(10, 10, 10, "#" * 1000), (10, 10, 10, cage), BAR, (2, 2, 1, "###_")]
    pieces = (1, ""), (2, "min='0' max='4'"), (3, "min='0' max='2'")
    caged, bare = load(xml([*shapes, CUBE], problem(0, *pieces), problem(4, *pieces[1:])))
    assert count(caged) == len(oracle.covers(bare)) > 9
    assert count(caged, distinct=True) == count(bare, distinct=True)
    in_the_wall = Placement("S3", [(0, 0, 0), (0, 0, 1)])
    assert count(Puzzle(caged.region, caged.tiles, caged.spares, clues=[in_the_wall])) == 0
    lopsided = Puzzle(caged.region, caged.tiles, caged.spares, banned=[in_the_wall])
    assert count(lopsided, distinct=True) > count(caged, distinct=True)


@pytest.mark.parametrize("empty", [(2, 1, 1, "__"), (0, 0, 0, "")])
@pytest.mark.parametrize(
    ("result", "piece", "lack"), [(2**32 - 1, 0, "result"), (1, 0, "result"), (0, 1, "cells")]
)
def test_a_draft_is_left_out_with_a_warning(load, empty, result, piece, lack):
    draft = problem(result, (piece, ""), more="name='draft'")
    with pytest.warns(UserWarning, match=rf"problem 1 \(draft\) has no {lack}"):
        found = load(xml([BAR, empty], draft, problem(0, (0, ""))))
    assert list(map(count, found)) == [1]


@pytest.mark.parametrize("odd", ["\f", "\x01", "&#12;", "&#x1B;", "&#0;", "&#-61;"])
def test_a_comment_may_hold_what_xml_does_not_allow(load, odd):
    assert load(DOMINOES.replace("é", f"page{odd}two")) == load(DOMINOES)


def test_the_limits_are_on_the_whole_file(run, load, monkeypatch):
    slab = xml([(100, 100, 10, "#" * 100_000), BAR], *[problem(0, (1, ""))] * 100)
    with pytest.raises(LimitExceeded, match="in all its problems"):
        load(slab)
    assert run("solve mine.xmpuzzle --problem 100 --count")[:2] == (1, "0\n")
    monkeypatch.setattr("ubongo.base.limits.BURRTOOLS_COLOR_STEPS", 100_000)
    shapes = [(2, 1, 1, "#1#2"), (2, 1, 1, "#1#1")]
    colored = problem(0, (1, ""))
    assert count(*load(xml(shapes, colored))) == 0
    with pytest.raises(LimitExceeded, match="applying its colours"):
        load(xml(shapes, *[colored] * 100))


def test_a_cover_is_called_an_assembly_and_hooked_blocks_are_named(run):
    shapes = [(3, 3, 3, "#" * 27), (3, 3, 3, "#" * 13 + "_" + "#" * 13), (1, 1, 1, "#")]
    Path("sealed.xmpuzzle").write_text(xml(shapes, problem(0, (1, ""), (2, ""))), "utf-8")
    Path("loose.xmpuzzle").write_text(xml([BAR, shapes[2]], problem(0, (1, "count='2'"))), "utf-8")
    sealed = run("solve sealed.xmpuzzle")[1]
    loose = run("solve loose.xmpuzzle")[1]
    assert ("assembly" in sealed, "S2 and S3 are hooked" in sealed) == (True, True)
    assert ("assembly" in loose, "hooked" in loose) == (True, False)
    assert json.loads(run("solve sealed.xmpuzzle --json")[1])["hooked"] == [["S2", "S3"]]
    assert len(Puzzle.parse(sealed, load_burrtools("sealed.xmpuzzle")[0].tiles).clues) == 2


@pytest.mark.parametrize(
    ("content", "words"),
    [
        *[
            (DOMINOES.replace("type='0'", f"type='{number}'"), name)
            for number, name in enumerate(["prisms", "between spheres", "rhombic", "tetra-octa"], 1)
        ],
        (xml([CUBE, (2, 1, 1, "#+")], problem(0, (1, ""), more="name='x'")), r"1 \(x\).*variable"),
        (xml([CUBE, (2, 1, 1, "###")], problem(0, (1, ""))), "shape S2 needs"),
        (xml([CUBE, (2, 1, 1, "#o")], problem(0, (1, ""))), "shape S2 needs"),
        (xml([CUBE], problem(0, (5, ""))), "uses shape 6"),
        (xml([CUBE], problem(0, (0, "count='-1'"))), "whole number for 'count'"),
        (xml([CUBE], problem(0, (0, "min='2' max='1'"))), "min over max"),
        (xml([CUBE], problem(0, (0, f"count='{10**12}'"))), "problem 1: too many pieces"),
        (xml([(10**6, 10**6, 1, "#")], problem(0)), "problem 1: too many cells"),
        (DOMINOES.replace("version='2'", "version='3'"), "version '3'"),
        (DOMINOES.replace("\n", "<!DOCTYPE p [<!ENTITY a 'aa'>]>"), "entity"),
        (DOMINOES[:-20], "damaged"),
        (gzip.compress(DOMINOES.encode())[:-20], "gzip"),
        ("<html/>", "not a BurrTools"),
        ("", "not XML"),
    ],
    ids=lambda value: str(value)[-20:] if isinstance(value, str) else "bytes",
)
def test_what_cannot_be_read_is_refused_by_name(load, content, words):
    with pytest.raises(InvalidFile, match=words):
        load(content)


def test_limits(load, tmp_path):
    for content in (gzip.compress(b" " * 2**20) * 1000, "<puzzle>" + "<a>" * 10**5):
        with pytest.raises(LimitExceeded):
            load(content)
    with pytest.raises(MissingFile):
        load_burrtools(tmp_path / "none")


def test_the_command_solves_each_problem(run):
    problems = problem(0, (1, "count='4'"), more="name='cube'"), problem(9), problem(1, (1, ""))
    Path("a.xmpuzzle").write_bytes(gzip.compress(xml([CUBE, BAR], *problems).encode()))
    status, out, err = run("solve a.xmpuzzle --count")
    assert (status, out) == (0, "problem 1 (cube)\n9\nproblem 3\n1\n")
    assert err == "ubongo: warning: a.xmpuzzle: problem 2 has no result yet, and is left out\n"
    assert [one["count"] for one in json.loads(run("solve a.xmpuzzle --count --json")[1])] == [9, 1]
    assert run("solve a.xmpuzzle --problem 3")[1].split()[:2] == ["S2", "S2"]
    assert run("solve a.xmpuzzle --problem 2")[0] == run("solve a.xmpuzzle A B")[0] == 2


def test_spheres_are_read_with_their_colours_and_variable_cells(load):
    def balls(pyramid, *pieces):
        shapes = [(3, 3, 2, pyramid), (2, 2, 1, "#1__#"), (2, 2, 2, "#__#_#__")]
        (puzzle,) = load(xml(shapes, problem(0, *pieces), grid="<gridType type='2'/>"))
        return puzzle

    pair, triangle = (1, ""), (2, "")
    plain = balls("____#____" + "_#_#_#_#_", pair, triangle)
    assert plain.region == Shape.pyramid(2)
    assert count(plain) == 4  # The triangle is one of the pyramid's four faces.
    assert balls("____+____" + "_#_#_#_#_", pair).optional == {(0, 0, 0)}
    # The pair's coloured ball may not lie on either of two neighbours, so that face is ruled out.
    assert count(balls("____#____" + "_#2_#2_#_#_", pair, triangle)) == 3
