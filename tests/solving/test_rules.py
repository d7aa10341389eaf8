"""Clues, optional cells and bans. test_properties.py holds their counts against brute force."""

import copy
import json
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import oracle
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from samples import DOMINO, box, ruled_puzzles

import ubongo
from ubongo import (
    ExactCover,
    InvalidType,
    InvalidValue,
    Placement,
    Puzzle,
    Refutation,
    Shape,
    Tile,
    count,
    hint,
    load_tiles,
    solve,
    verify,
)

CORNER = Placement("D", [(0, 0), (0, 1)])
small = ruled_puzzles().filter(lambda puzzle: count(puzzle, limit=150) < 150)


def every_spot(puzzle):
    tiles = sorted(set(puzzle.tiles + puzzle.spares), key=lambda tile: tile.name)
    return [
        Placement(t.name, s) for t in tiles for s in sorted(oracle.spots(puzzle, t), key=sorted)
    ]


@settings(max_examples=150)
@given(small, st.data())
def test_a_front_ends_helpers_agree_with_brute_force(puzzle, data):
    expected = oracle.covers(puzzle)
    spots = every_spot(puzzle)
    clues = oracle.plain(puzzle.clues)
    assume(spots)
    laid = data.draw(st.lists(st.sampled_from(spots), max_size=3, unique=True))
    whole = oracle.plain(laid) | clues
    through = [cover for cover in expected if whole <= cover]
    verdict = verify(puzzle, laid)
    assert verdict.ok == (whole in expected)
    assert any(f.kind == "banned" for f in verdict.faults) == any(p in puzzle.banned for p in laid)
    assert ubongo.can_finish(puzzle, laid) == bool(through)
    if verdict.legal:
        assert count(puzzle.remaining(laid)) == len(through)
        new = [spot for spot in spots if spot not in (*laid, *puzzle.clues)]
        for name in {spot.tile for spot in spots}:
            legal = {s for s in new if s.tile == name and verify(puzzle, [*laid, s]).legal}
            assert set(ubongo.legal_spots(puzzle, laid, name)) == legal
    if not expected:
        with pytest.raises(ubongo.Unsolvable):
            hint(puzzle, laid)
        with pytest.raises(ubongo.Unsolvable):
            ubongo.difficulty(puzzle)
        return
    assert ubongo.difficulty(puzzle) >= 0
    step = hint(puzzle, laid)
    assert len(step.remove) == min(len(whole - cover) for cover in expected)
    while step.remove or step.place:
        assert not {*step.remove, step.place} & set(puzzle.clues)
        laid = [p for p in laid if p not in step.remove]
        if step.place is not None:
            laid.append(step.place)
        step = hint(puzzle, laid)
    assert oracle.plain(laid) | clues in expected


@settings(max_examples=200)
@given(small, st.data())
def test_just_the_impossible_are_refuted_and_no_false_proof_passes(puzzle, data):
    proof = ubongo.refute(puzzle)
    is_solvable = bool(oracle.covers(puzzle))
    assert (proof is None) == is_solvable
    assert Refutation(puzzle, "search").check() != is_solvable
    if proof:
        assert proof.check()
        assert str(proof)[:20] in "".join(ElementTree.fromstring(ubongo.to_svg(proof)).itertext())
        return
    cells = st.sampled_from(list(puzzle.region))
    claims = [Refutation(puzzle, "area")]
    claims += [Refutation(puzzle, "no-room", tile=tile.name) for tile in puzzle.tiles]
    for cell in puzzle.region:
        claims += [Refutation(puzzle, kind, cells=[cell]) for kind in ("dead-cell", "parity")]
        claims += [Refutation(puzzle, "weights", weights={cell: sign}) for sign in (1, -1)]
    weights = data.draw(st.dictionaries(cells, st.integers(-2, 2)))
    claims += [Refutation(puzzle, "weights", weights=weights)]
    assert [claim for claim in claims if claim.check()] == []


@pytest.mark.parametrize(
    ("picture", "copies", "kind", "words"),
    [
        ("#DD#/####", 3, "area", "besides the clues, the tiles have 4 cells, but the region has 6"),
        ("###?/####", 3, "area", "the tiles have 6 cells, but the region has at least 7 to cover"),
        ("#D##/dD##/d###", 6, "dead-cell", "Lay the clues, and take what is left. Every cell"),
        (".###/#?##/##?#/###.", 6, "weights", "Shade"),
        (".?##/####/####/###.", 7, "weights", "Shade"),
    ],
)
def test_proofs_speak_of_what_is_left(picture, copies, kind, words):
    proof = ubongo.refute(Puzzle.parse(picture, [DOMINO] * copies))
    assert (proof.kind, proof.check()) == (kind, True)
    assert words in str(proof)


@settings(max_examples=120)
@given(small)
def test_every_stored_form_and_picture_keeps_the_rules(puzzle):
    data = json.loads(json.dumps(ubongo.to_data(puzzle)))
    again = [Puzzle.from_code(puzzle.to_code()), ubongo.from_data(Puzzle, data)]
    again += [pickle.loads(pickle.dumps(puzzle)), copy.deepcopy(puzzle)]
    assert again == [puzzle] * 4
    assert {hash(one) for one in again} == {hash(puzzle)}
    has_rules = bool(puzzle.clues or puzzle.optional or puzzle.banned)
    assert (puzzle.to_code()[0] == "2") == ("clues" in data) == has_rules

    encoded = ubongo.encode(puzzle)
    found = {oracle.plain(encoded.cover(one)) for one in ubongo.covers(encoded.problem)}
    assert found == oracle.covers(puzzle)
    assert not puzzle.region or count(ExactCover.from_dlx(encoded.problem.to_dlx())) == len(found)

    drawing = ubongo.to_svg(puzzle)
    assert ('class="tile clue"' in drawing) == bool(puzzle.clues)
    empty = puzzle.optional.difference(*(clue.cells for clue in puzzle.clues))
    assert ('class="optional"' in drawing) == bool(empty)


@settings(max_examples=150)
@given(small)
def test_a_covers_picture_parses_back(puzzle):
    cover = solve(puzzle)
    assume(cover is not None)
    again = Puzzle.parse(str(cover), puzzle.tiles, puzzle.spares)
    assert again.region.normalized() == puzzle.region.normalized()
    assert str(ubongo.Cover(again, again.clues)) == str(cover)
    assert count(again) >= 1


@pytest.mark.parametrize(
    ("region", "name", "picture", "copies"),
    [
        *[(box(2, 1), name, "##", 1) for name in ("11", "x1", "10")],
        (box(4, 1), "2", "##", 2),
        (box(4, 4), "A", "#.#", 8),
        (Shape.parse("^v^v", "triangle"), "2", "^v", 2),
        (Shape.parse("# # # #/ # # # #", "hex"), "10", "# #", 4),
    ],
)
def test_so_does_one_with_awkward_names_or_tiles_in_parts(region, name, picture, copies):
    puzzle = Puzzle(region, [Tile(name, Shape.parse(picture, region.grid))] * copies)
    for cover in ubongo.covers(puzzle):
        assert set(Puzzle.parse(str(cover), puzzle.tiles).clues) == set(cover)


@pytest.mark.parametrize("separator", ";,\t")
def test_a_sheet_may_have_long_names(separator):
    drawn = Puzzle.parse("#;red;red\n;?;?".replace(";", separator), [Tile("red", "##")])
    assert (len(drawn.region), len(drawn.clues), len(drawn.optional)) == (5, 1, 2)


def test_a_hint_takes_back_a_second_tile_on_a_clue():
    puzzle = Puzzle(box(1, 4), [DOMINO] * 2, clues=[CORNER])
    assert hint(puzzle, [CORNER, CORNER, CORNER.moved((0, 2))]) == ubongo.Hint((CORNER,), None)


@pytest.mark.parametrize(
    ("picture", "arguments", "total"),
    [
        ("#?#/#?#/#?#/#?#", "I I I --tiles tetrominoes", 1),
        ("UUX./UXXX/UUX./####/#...", "L --tiles pentominoes", 1),
        ("VVV##/V####/V####", "P L --tiles pentominoes", 1),
        ("##X./#XXX/##X.", "U X --tiles pentominoes", 1),
        ("##X./#XXX/##X.", "U --tiles pentominoes", 1),
        ("##X./#XXX/##X.", "U --tiles pentominoes --clues", 1),
        ("VV#/V##|###/###", "L L --tiles soma", 0),
    ],
)
def test_the_command_reads_clues_and_optional_cells(run, picture, arguments, total):
    Path("region.txt").write_text(picture.replace("/", "\n"), "utf-8")
    assert run(f"solve region.txt {arguments} --count")[1:] == (f"{total}\n", "")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs /dev/fd")
@pytest.mark.parametrize("picture", ["####", "##?#", "IIII"])
def test_a_region_may_come_from_a_pipe(run, picture):
    out, into = os.pipe()
    os.write(into, picture.encode())
    os.close(into)
    assert run(f"solve /dev/fd/{out} I --tiles tetrominoes")[:2] == (0, "IIII\n")
    os.close(out)


def test_long_names_and_x_are_clues_too():
    tiles = [Tile("left", "##")] * 3 + [Tile("X", "#./##"), Tile("Y2", "###")]
    cover = solve(Puzzle(box(3, 4), tiles))
    assert set(Puzzle.parse(str(cover), tiles).clues) == set(cover)
    assert len(Puzzle.parse("XX/X#", [Tile("X", "#./##")]).clues) == 1


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"clues": [CORNER, Placement("D", [(0, 1), (1, 1)])]}, "overlaps"),
        ({"clues": [CORNER.moved((0, 2))]}, "outside|sticks out"),
        ({"clues": [CORNER], "banned": [CORNER]}, "may not lie"),
        ({"clues": [CORNER.moved((n, 0)) for n in range(3)]}, "too often|more"),
        ({"clues": [Placement("Q", [(0, 0)])]}, "Q"),
        ({"optional": [(9, 9)]}, "outside the region"),
        ({"banned": [Placement("D", [(0, 0), (1, 1)])]}, "shape of its tile"),
    ],
)
def test_rules_that_make_no_sense_are_refused(rules, words):
    with pytest.raises(InvalidValue, match=words):
        Puzzle(box(3, 3), [DOMINO] * 2, **rules)


def test_cells_that_split_in_two_ways_are_refused():
    with pytest.raises(InvalidValue, match="more than one way"):
        Puzzle.parse("DD/DD", [DOMINO] * 2)
    with pytest.raises(InvalidValue, match="do not have the shape of tile 'D'"):
        Puzzle.parse("#D#/DD#", [DOMINO] * 3)
    assert len(Puzzle.parse("DDDD", [DOMINO] * 2).clues) == 2


def test_where_adds_to_the_bans():
    puzzle = Puzzle(box(2, 4), [DOMINO] * 4)
    flat = puzzle.where(lambda placement: placement.shape.size == (1, 2))
    assert (count(flat), len(flat.banned)) == (1, 4)
    assert count(flat.where(lambda placement: placement != CORNER)) == 0
    assert puzzle.where(bool) == puzzle
    assert ubongo.snap(flat, [], Placement("D", [(0, 0), (1, 0)]), (0, 0)) is None
    with pytest.raises(InvalidType):
        puzzle.where("flat")


def test_long_counts_honour_the_rules(tmp_path):
    tiles = load_tiles("pentominoes")
    path = tmp_path / "run.json"
    holes = [(3, 3), (3, 4), (4, 3), (4, 4), (0, 0), (0, 7), (7, 0), (7, 7)]
    puzzle = Puzzle(box(8, 8), tiles, optional=holes).where(
        lambda placement: placement.tile != "I" or placement.cells <= box(1, 6).cells
    )
    expected = count(ubongo.encode(puzzle).problem)
    with ThreadPoolExecutor(2) as pool:
        assert count(puzzle, executor=pool, checkpoint=path) == expected > 1000
    assert count(puzzle, checkpoint=path) == count(puzzle, workers=2) == expected
    with pytest.raises(InvalidValue, match="another"):
        count(Puzzle(box(8, 8), tiles, optional=holes), checkpoint=path)


def test_boxes_sums_and_pictures_for_shapes():
    ring = Shape.box(3, 3) - Shape([(1, 1)])
    assert (ring, Shape.box(2, 1, 2)) == (Shape.parse("###/#.#/###"), Shape.parse("##|##"))
    assert ring | Shape.box(2, 2) == Shape.box(3, 3)
    assert ring & Shape.box(2, 2) == Tile("V", "##/#.").shape
    assert (Shape.parse("# #", "hex") - Shape([(0, 0)], "hex")).grid == "hex"
    with pytest.raises(InvalidValue, match="cannot be combined"):
        ring | Shape.box(1, 1, 1)
    for sides in [(3,), (2, -1), (2.0, 2), (10**9, 10**9)]:
        with pytest.raises(InvalidValue):
            Shape.box(*sides)


def test_the_new_tile_sets_give_their_published_counts():
    assert count(Puzzle(box(5, 11), load_tiles("kanoodle"))) == 371_020
    assert count(Puzzle(box(3, 3, 3), load_tiles("soma")), distinct=True) == 480
    assert count(Puzzle(box(6, 6), spares=load_tiles("tetrominoes").pieces * 9)) == 178_939
    january_25 = ".#####./######./#######/#######/#######/###.###/###...."
    assert count(Puzzle.parse(january_25, load_tiles("calendar"))) == 216
