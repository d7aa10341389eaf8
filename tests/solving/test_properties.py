"""The backends against brute force, down each of their paths."""

from contextlib import ExitStack, contextmanager
from unittest import mock

import numpy as np
import oracle
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from samples import DOMINO, box, dominoes, problems, puzzles

import ubongo
from ubongo import ExactCover, Placement, Puzzle, Shape, Tile, count, covers, solve, verify

SPLIT = {"_symmetry.DEEP": 0}
TINY_SLICES = {"_backends.bitboard.race.FIRST_SLICE": 3, "_backends.bitboard.race.LONGEST_SLICE": 9}
SCAN_ONLY = {
    "_backends.bitboard.race._HANDICAP": 1e300,
    "_backends.bitboard.race._LEAST_SHARE": 1e300,
}
THREADS = TINY_SLICES | {
    "_backends.bitboard.race.SOLO_WORK": 8,
    "_backends.bitboard.race.SHARD_NODES": 2,
}
FEWEST = {"_backends.bitboard.tables.MOST_BYTES": 0}
PATHS = {
    "symmetry": SPLIT,
    "symmetry without placing": SPLIT | {"_symmetry.MOST_ORBITS": 0},
    "fewest": FEWEST,
    "race": TINY_SLICES | {"_backends.bitboard.race._LEAST_SHARE": 2},
    "race settled early": TINY_SLICES
    | {"_backends.bitboard.REMEMBERED": 2, "_backends.bitboard.race._LEAST_SHARE": 2},
    "full memo": TINY_SLICES
    | SCAN_ONLY
    | {"_backends.bitboard.memo.MOST_BYTES": 100, "_backends.bitboard.memo.FIRST_SLOTS": 2},
    "growing memo": TINY_SLICES | SCAN_ONLY | {"_backends.bitboard.memo.FIRST_SLOTS": 1},
    "bursts": {"_backends.bitboard.scan._ALLOWANCE": 0},
    "bursts that overflow": {
        "_backends.bitboard.scan._ALLOWANCE": 0,
        "_backends.bitboard.scan._QUEUE_ROWS": 6,
    },
    "threads": THREADS | SPLIT,
    "symmetry on threads": SPLIT | {"_solver._PARTS_FOR_A_THREAD": 1},
    "threads on fewest": THREADS | FEWEST,
}


@contextmanager
def tuned(path):
    """Shrink the thresholds, so that small puzzles take the paths of large ones."""
    with ExitStack() as stack:
        for name, value in PATHS[path].items():
            stack.enter_context(mock.patch(f"ubongo.{name}", value))
        yield {"workers": 3 if "threads" in path else 1}


def check_puzzle(puzzle, most=1500, **how):
    assume(count(puzzle, limit=most) < most)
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


def check_problem(drawn, **how):
    options, bounds = drawn
    problem = ExactCover(options, items=list(bounds), bounds=bounds)
    expected = oracle.solutions(options, bounds)
    assert sorted(covers(problem, **how)) == sorted(expected)
    assert count(problem, **how) == len(expected)


@settings(max_examples=60)
@given(puzzle=puzzles())
def test_each_backend_finds_the_covers_and_orbits_of_brute_force(backend, puzzle):
    check_puzzle(puzzle, most=300, backend=backend)


@pytest.mark.parametrize("path", PATHS)
@settings(max_examples=40)
@given(puzzle=puzzles())
def test_each_path_finds_the_covers_and_orbits_of_brute_force(path, puzzle):
    with tuned(path) as how:
        check_puzzle(puzzle, most=300, **how)


@settings(max_examples=150)
@given(drawn=problems())
def test_each_backend_honours_any_bounds(backend, drawn):
    check_problem(drawn, backend=backend)


@pytest.mark.parametrize("path", [path for path in PATHS if "symmetry" not in path])
@settings(max_examples=60)
@given(drawn=problems())
def test_each_path_honours_any_bounds(path, drawn):
    with tuned(path) as how:
        check_problem(drawn, **how)


@settings(max_examples=120)
@given(drawn=problems(), gap=st.integers(0, 70), side=st.integers(0, 66), data=st.data())
def test_options_may_span_any_number_of_words(drawn, gap, side, data):
    """Forced items and idle secondary ones spread the real items apart, and change no solution."""
    options, bounds = drawn
    names = list(bounds)
    cut = data.draw(st.integers(0, len(names)))
    padding, idle = list(range(gap)), [("idle", n) for n in range(side)]
    forced = [[item] for item in padding] + [["one", *idle], ["one", "two", *idle], ["two", *idle]]
    items = [*idle, *names[:cut], *padding, *names[cut:], "one", "two"]
    problem = ExactCover(options + forced, items, bounds=bounds | dict.fromkeys(idle, (0, 1)))
    found = [tuple(n for n in solution if n < len(options)) for solution in covers(problem)]
    assert sorted(found) == sorted([*oracle.solutions(options, bounds)] * (1 if side else 2))


@pytest.mark.parametrize("path", ["full memo", "growing memo", "threads", "bursts that overflow"])
@pytest.mark.parametrize("alike", [62, 63, 64, 126, 127, 200])
def test_an_item_may_have_any_number_of_options(path, alike):
    problem = ExactCover([["a"]] * alike + [["b"]] * 3 + [["a", "b"]])
    with tuned(path) as how:
        assert count(problem, **how) == len(set(covers(problem, **how))) == 3 * alike + 1


@settings(max_examples=60)
@given(drawn=problems(), data=st.data())
def test_a_batch_gives_each_task_its_own_answer(drawn, data):
    options, bounds = drawn
    problem = ExactCover(options, items=list(bounds), bounds=bounds)
    ranges = st.sampled_from([(0, 0), (1, 1), (0, 1), (1, 3), (2, 2)])
    tasks = [
        {
            i: data.draw(ranges if i in "xyz" else st.sampled_from([(1, 1), (1, 1), (0, 0)]))
            for i in bounds
        }
        for _ in range(3)
    ]
    low, high = np.array([list(task.values()) for task in tasks]).transpose(2, 0, 1)
    engine = ubongo._backends.registry.resolve("bitboard", ubongo.Control())
    with mock.patch(
        "ubongo._backends.bitboard.batch.SHORT_TASK", data.draw(st.sampled_from([3, 999]))
    ):
        tallies = engine.batch(problem, low, high, ubongo.Control())
    for task, (total, first) in zip(tasks, tallies, strict=True):
        expected = oracle.solutions(options, task)
        assert total == len(expected)
        assert tuple(sorted(first)) in expected if expected else first is None


def fibonacci(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


@pytest.mark.parametrize("length", [88, 89, 90, 91, 92, 93, 180, 400, 2000])
def test_counts_never_wrap(length):
    assert count(dominoes(2, length)) == fibonacci(length + 1)


def test_big_counts_are_right_on_threads_and_with_a_full_memo():
    with mock.patch("ubongo._backends.bitboard.race.SOLO_WORK", 100):
        assert count(dominoes(2, 3000), workers=3) == fibonacci(3001)
    with mock.patch("ubongo._backends.bitboard.memo.MOST_BYTES", 2**17):
        assert count(dominoes(10, 10)) == 258_584_046_368  # OEIS A004003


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
