"""Puzzles against brute force, on each backend and down each path."""

import oracle
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from paths import PATHS, PLAN_PATHS, WithSets, taking, tuned
from samples import DOMINO, box, dominoes, puzzle, puzzles, ruled_puzzles

import ubongo
from ubongo import Placement, Puzzle, Shape, Tile, count, covers, solve, verify

ROOMY = [
    puzzle("####/####/####", "##", "###", "#./##", "###/#.."),
    puzzle("###/###/###", "#", "##", "###", "#./##"),
    puzzle("##/##|##/##", "#", "##", "#./##", "##"),
    Puzzle(box(3, 3), [Tile("m", box(1, 1))], [DOMINO] * 4),
    Puzzle(box(3, 3), [], [Tile("V", Shape.parse("#./##"))] * 3 + [Tile("I", box(1, 3))] * 3),
    Puzzle(box(3, 3), [Tile("m", box(1, 1))] * 3 + [DOMINO] * 3),
    dominoes(4, 4),
    dominoes(2, 2, 3),
    Puzzle.parse("?##?/####/####/?##?", [DOMINO] * 6, [Tile("m", "#")]),
    Puzzle.parse("#####/##m##/#####", [DOMINO] * 7 + [Tile("m", "#")]).where(
        lambda placement: {col for _, col in placement.cells} != {1}
    ),
]
MUTILATED = Puzzle.parse(".###/####/####/###.", [DOMINO] * 7)  # It takes a search to find no cover.


def check_puzzle(puzzle, **how):
    expected = oracle.covers(puzzle)
    found = [oracle.plain(cover) for cover in covers(puzzle, **how)]
    assert len(found) == len(expected)
    assert set(found) == expected
    assert count(puzzle, **how) == len(expected)
    assert count(puzzle, limit=3, **how) == min(3, len(expected))
    first = solve(puzzle, **how)
    assert oracle.plain(first) in expected if expected else first is None

    orbits = oracle.orbits(puzzle, expected)
    chosen = [oracle.plain(cover) for cover in covers(puzzle, distinct=True, **how)]
    assert len(chosen) == len(orbits)
    assert all(len(orbit.intersection(chosen)) == 1 for orbit in orbits)
    assert count(puzzle, distinct=True, **how) == len(orbits)
    assert count(puzzle, distinct=True, limit=3, **how) == min(3, len(orbits))


@settings(max_examples=70)
@given(puzzle=puzzles() | ruled_puzzles())
def test_each_backend_finds_the_covers_and_orbits_of_brute_force(backend, puzzle):
    assume(count(puzzle, limit=150) < 150)
    check_puzzle(puzzle, backend=backend)


@settings(max_examples=40)
@given(puzzles())
def test_algox_finds_the_same_in_the_same_order_with_sets(puzzle):
    assume(count(puzzle, limit=150) < 150)
    with_sets = tuned([WithSets], "algox")
    assert list(covers(puzzle, backend=with_sets)) == list(covers(puzzle, backend="algox"))
    check_puzzle(puzzle, backend=with_sets)


@pytest.mark.parametrize(
    "path", [p if p in PLAN_PATHS else pytest.param(p, marks=pytest.mark.slow) for p in PATHS]
)
def test_each_path_finds_the_covers_and_orbits_of_brute_force(path):
    @settings(max_examples=25)
    @given(puzzles() | ruled_puzzles())
    def random(puzzle):
        assume(count(puzzle, limit=150) < 150)
        check_puzzle(puzzle, **how)

    with taking(path) as how:
        random()
        for roomy in [*ROOMY, MUTILATED]:
            check_puzzle(roomy, **how)


def test_symmetry_is_used_with_no_single_tile_and_with_no_centre():
    for subject in [ROOMY[5], dominoes(2, 2, 4), dominoes(4, 4)]:
        with taking("plan") as how:
            assert count(subject, **how) == len(oracle.covers(subject))


@st.composite
def laid(draw):
    """A puzzle made by laying Duel tiles, and those placements."""
    tiles, cells, placements = [], set(), []
    for tile in draw(
        st.lists(st.sampled_from(list(ubongo.load_tiles().values())), min_size=1, max_size=5)
    ):
        shape = draw(st.sampled_from(sorted(oracle.orientations(tile, 2), key=sorted)))
        spot = Shape(shape).moved((draw(st.integers(0, 3)), 0))
        while cells & spot.cells:
            spot = spot.moved((0, 1))
        tiles.append(tile)
        cells |= spot.cells
        placements.append(Placement(tile.name, spot.cells))
    return Puzzle(Shape(cells), tiles), placements


@settings(max_examples=40)
@given(laid())
def test_a_region_built_by_laying_tiles_is_solved(backend, built):
    puzzle, placements = built
    assert verify(puzzle, placements).ok
    assert oracle.plain(placements) in {oracle.plain(c) for c in covers(puzzle, backend=backend)}


@given(laid(), st.lists(st.sampled_from([oracle.turn, oracle.mirror]), min_size=1, max_size=4))
def test_turning_or_flipping_a_puzzle_keeps_its_count_and_difficulty(built, steps):
    puzzle, _ = built
    cells = puzzle.region.cells
    for step in steps:
        cells = [step(cell) for cell in cells]
    renamed = [Tile(chr(200 - ord(t.name)), t.orientations[-1]) for t in reversed(puzzle.tiles)]
    assert count(Puzzle(Shape(cells), renamed)) == count(puzzle)
    assert ubongo.difficulty(Puzzle(Shape(cells), renamed)) == ubongo.difficulty(puzzle)


@given(laid(), st.sampled_from(["drop", "repeat", "rename", "slide", "trim", "grow"]), st.data())
def test_any_spoiled_cover_is_refused(built, how, data):
    puzzle, placements = built
    victim = placements.pop(data.draw(st.integers(0, len(placements) - 1)))
    other = data.draw(st.sampled_from([name for name in "ABCDEFGHIJKZ" if name != victim.tile]))
    placements += {
        "drop": [],
        "repeat": [victim, victim],
        "rename": [Placement(other, victim.cells)],
        "slide": [Placement(victim.tile, [(r + 1, c) for r, c in victim.cells])],
        "trim": [Placement(victim.tile, sorted(victim.cells)[1:])],
        "grow": [Placement(victim.tile, [*victim.cells, (-1, -1)])],
    }[how]
    assert not verify(puzzle, placements).ok


@settings(max_examples=80)
@given(puzzle=puzzles(), data=st.data())
def test_a_hint_takes_back_the_fewest_tiles_and_leads_to_a_cover(puzzle, data):
    assume(0 < count(puzzle, limit=500) < 500)
    everything = oracle.covers(puzzle)
    known = sorted({p for cover in everything for p in cover}, key=lambda p: (p[0], sorted(p[1])))
    stray = ("?", frozenset([min(puzzle.region.cells)]))
    pairs = data.draw(st.lists(st.sampled_from([*known, stray]), max_size=5))
    layout = [Placement(*pair) for pair in pairs]
    most_kept = max(len(cover.intersection(pairs)) for cover in everything)

    hint = ubongo.hint(puzzle, layout)
    assert len(hint.remove) == len(layout) - most_kept
    assert ubongo.can_finish(puzzle, layout) == (not hint.remove)
    for placement in hint.remove:
        layout.remove(placement)
    if hint.place is None:
        assert oracle.plain(layout) in everything
    else:
        assert hint.place not in layout
        assert any(oracle.plain([*layout, hint.place]) <= cover for cover in everything)


def test_a_hint_keeps_most_of_a_large_layout():
    # Two cells of one colour are left, so a chain of dominoes between them has to move.
    puzzle = Puzzle(box(2, 6), [DOMINO] * 6)
    layout = [Placement("D", [(0, c), (0, c + 1)]) for c in (1, 3)]
    layout += [Placement("D", [(1, c), (1, c + 1)]) for c in (0, 2, 4)]
    assert set(ubongo.hint(puzzle, layout).remove) == set(layout[:2])


def test_a_hint_says_when_there_is_no_cover():
    with pytest.raises(ubongo.Unsolvable, match="2 cells, but the region has 3"):
        ubongo.hint(Puzzle(box(1, 3), [DOMINO]), [])
    with pytest.raises(ubongo.Unsolvable, match="do not fit"):
        ubongo.hint(Puzzle(Shape.parse("#.#"), [DOMINO]), [])


@pytest.mark.slow
def test_a_hint_mends_brickwork():
    starts = [(row, col) for row in range(12) for col in range(row % 2, 11, 2)]
    layout = [Placement("D", [(row, col), (row, col + 1)]) for row, col in starts]
    hint = ubongo.hint(dominoes(12, 12), layout, timeout=120)
    kept = set(layout).difference(hint.remove)
    assert ubongo.can_finish(dominoes(12, 12), [*kept, hint.place])
    assert len(hint.remove) == 30  # Those in the short rows.
