"""All the covers at once, the cheapest, a seeded one, and challenges: against brute force."""

import json
import pickle
import threading
from collections import Counter
from functools import partial
from itertools import combinations
from pathlib import Path
from random import Random
from unittest import mock
from xml.etree import ElementTree

import oracle
import pytest
from exact import test_colors as colors
from hypothesis import given, settings
from hypothesis import strategies as st
from paths import traced, tuned
from processes import python
from samples import DOMINO, box, dominoes, filled, pentominoes, puzzles, ruled_puzzles

import ubongo
from ubongo import (
    Control,
    ExactCover,
    GenerationFailed,
    InvalidType,
    LimitExceeded,
    Placement,
    Puzzle,
    Tile,
    cheapest,
    count,
    cover_set,
    generate_challenge,
    solve,
    verify,
)
from ubongo.exact import seeded
from ubongo.exact.backends.registry import resolve
from ubongo.exact.cheapest import least
from ubongo.exact.diagram.recording import diagram_of
from ubongo.exact.strategies.provers import cpsat
from ubongo.exact.subject import Subject

small = (puzzles() | ruled_puzzles()).filter(lambda puzzle: count(puzzle, limit=150) < 150)
KANOODLE = Puzzle(box(5, 11), ubongo.load_tiles("kanoodle"))


def price(part):
    return Random(str(part if isinstance(part, int) else (part.tile, sorted(part.cells)))).randint(
        -9, 9
    )


@settings(max_examples=150)
@given(small, st.data())
def test_a_puzzles_set_holds_just_its_covers(puzzle, data):
    expected = {frozenset(Placement(*p) for p in cover) for cover in oracle.covers(puzzle)}
    every, held = cover_set(puzzle), set()
    spots = sorted({p for c in expected for p in c}, key=lambda p: (p.tile, sorted(p.cells)))
    best = cheapest(puzzle, price)
    assert best is None if not expected else frozenset(best) in expected
    assert not expected or sum(map(price, best)) == min(sum(map(price, c)) for c in expected)
    for _ in range(3):
        through = {cover for cover in expected if held <= cover}
        assert Counter(frozenset(every[k]) for k in range(every.count)) == Counter(through)
        assert every.tally() == Counter(placement for cover in through for placement in cover)
        assert {cover for cover in expected if cover in every} == through
        again = pickle.loads(pickle.dumps(every))
        assert (again, hash(again), list(again)) == (every, hash(every), list(every))
        more = data.draw(st.lists(st.sampled_from([*spots, Placement("Q", [(0, 0)])]), max_size=2))
        every, held = every.given(more), held | set(more)


@pytest.mark.parametrize("name", ["bitboard", "algox"])
@settings(max_examples=200)
@given(drawn=colors.problems(), held=st.sets(st.integers(0, 8), max_size=2))
def test_so_does_a_diagram_with_colours_and_multiplicities(name, drawn, held):
    problem, expected = colors.build(*drawn), colors.brute_force(*drawn)
    diagram = diagram_of(problem, resolve(name, Control()), Control())
    assert sorted(tuple(diagram.solution(k)) for k in range(diagram.total)) == expected
    through = [one for one in expected if held.issubset(one)]
    narrowed = diagram.given(list(held), Control())
    assert narrowed.total == len(through)
    assert narrowed.tally(Control()) == Counter(option for one in through for option in one)


@pytest.mark.parametrize("way", ["diagram", "listing", "cp-sat"])
@settings(max_examples=60)
@given(drawn=colors.problems(), scale=st.sampled_from([1, 10**30]))
def test_each_way_finds_the_cheapest(way, drawn, scale):
    problem, expected = colors.build(*drawn), colors.brute_force(*drawn)
    costs = [
        price(option) * (1 if way == "cp-sat" else scale) for option in range(problem.n_options)
    ]
    if way == "cp-sat":
        report = cpsat.cheapest_within(problem, costs, 1e9, Control())
        assert report.done
        found = cpsat.solution_in(report)
    else:
        room = 10**6 if way == "diagram" else 0
        found = least(Subject(problem), costs, resolve("auto", Control()), Control(), room)
    assert found is None if not expected else tuple(sorted(found)) in expected
    totals = [sum(costs[option] for option in one) for one in [found or (), *expected]]
    assert totals[0] == min(totals[1:], default=0)


@pytest.mark.slow
def test_the_cheapest_needs_no_diagram_and_a_time_out_is_no_answer():
    puzzle = dominoes(30, 30)
    wanted = solve(puzzle, seed=1)
    assert cheapest(puzzle, lambda placement: -(placement in set(wanted))) == wanted
    with pytest.raises(ubongo.SearchTimeout):
        cheapest(
            Puzzle(box(16, 16), spares=ubongo.load_tiles("tetrominoes").pieces * 64),
            price,
            timeout=1,
        )
    with pytest.raises(InvalidType, match="a cost must be a whole number"):
        cheapest(dominoes(2, 2), lambda _: 0.5)


def test_counts_are_exact_at_any_size():
    every = cover_set(dominoes(14, 14))
    assert every.count == 112202208776036178000000
    corner = Placement("D", [(0, 0), (0, 1)])
    assert every.tally()[corner] == every.given([corner]).count == every.count // 2
    assert sum(every.tally().values()) == 98 * every.count
    assert all(verify(every.puzzle, c) for c in (every[0], every[every.count - 1], every.sample(1)))
    assert cover_set(KANOODLE).count == 371_020


def test_a_sample_is_uniform():
    every, random = (
        cover_set(Puzzle(box(3, 4), spares=[DOMINO] * 6 + [Tile("V", "#./##")] * 4)),
        Random(5),
    )
    seen = Counter(every.sample(random) for _ in range(100 * every.count))
    assert len(seen) == every.count > 50
    freedom = every.count - 1
    chi_squared = sum((times - 100) ** 2 / 100 for times in seen.values())
    assert abs(chi_squared - freedom) < 3.5 * (2 * freedom) ** 0.5
    assert every.sample(3) == every.sample(3) != every.sample(4)


def test_an_empty_set_a_bad_index_and_the_limits():
    every = cover_set(ExactCover(["a", "b", "ab"]))
    assert (sorted(every), every[-1] == every[1], every.given([0]).tally()) == (
        [(0, 1), (2,)],
        True,
        {0: 1, 1: 1},
    )
    assert every.given([0]).given([1]) == every.given([1, 0]) != every.given([0])
    with pytest.raises(IndexError):
        every[2]
    with pytest.raises(ubongo.Unsolvable):
        every.given([0, 2]).sample(1)
    with pytest.raises(AttributeError):
        every.count = 3
    for name in ("bitboard", "algox"):
        with pytest.raises(LimitExceeded, match="do not fit a diagram"):
            diagram_of(ubongo.encode(dominoes(10, 10)).problem, tuned(base=name), Control(), 1000)
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(ubongo.SearchCancelled):
        cover_set(KANOODLE, cancel=cancel)


@settings(max_examples=40)
@given(puzzle=small, seed=st.integers(-5, 5))
def test_a_seeded_cover_is_a_cover(backend, puzzle, seed):
    found, expected = solve(puzzle, seed=seed, backend=backend), oracle.covers(puzzle)
    assert oracle.plain(found) in expected if expected else found is None
    assert solve(puzzle, seed=seed, backend=backend) == found


def test_a_set_outlives_the_call_that_made_it():
    cancel = threading.Event()
    every = cover_set(dominoes(12, 12), cancel=cancel)
    cancel.set()
    assert list(every.given(every[5])) == [every[5]]
    with pytest.raises(InvalidType, match="booklet"):
        ubongo.to_html(every)


def test_seeded_covers_vary(backend):
    ring = ExactCover(
        [[i, (i + 1) % 20] for i in range(20)], bounds=dict.fromkeys(range(20), (1, 2))
    )
    assert len({solve(ring, seed=seed, backend=backend) for seed in range(20)}) > 15
    assert len({solve(dominoes(6, 6), seed=seed, backend=backend) for seed in range(20)}) > 15


def assert_that_they_vary(puzzle, least):
    found = [solve(puzzle, seed=seed) for seed in range(3)]
    assert all(verify(puzzle, cover) for cover in found)
    assert all(len(set(a) - set(b)) > least for a, b in combinations(found, 2))


@pytest.mark.slow
def test_they_vary_on_a_huge_board():
    assert_that_they_vary(dominoes(100, 100), 2000)


@pytest.mark.slow
def test_they_vary_where_a_shuffled_search_is_lost():
    puzzle = filled(box(20, 20), "####/#...")
    stirred = seeded._Shuffler.stirred
    with mock.patch.object(seeded._Shuffler, "stirred", autospec=True, side_effect=stirred) as spy:
        assert_that_they_vary(puzzle, 20)
    assert spy.call_count >= 3


@pytest.mark.slow
def test_they_vary_where_it_is_lost_in_each_half_too():
    with traced() as heard, mock.patch.multiple(seeded, _FIRST_BUDGET=125_000, _FOR_AN_ENTRY=1):
        assert_that_they_vary(dominoes(100, 100), 2000)
    assert heard.times("left unfinished") > 3 * 3  # More than the whole and its halves, each seed.


def with_clues(puzzle, clues):
    rules = {"optional": puzzle.optional, "banned": puzzle.banned}
    return Puzzle(puzzle.region, puzzle.tiles, puzzle.spares, clues=clues, **rules)


@settings(max_examples=80)
@given(small, st.integers(0, 3))
def test_a_challenge_has_one_cover_and_no_clue_to_spare(puzzle, left):
    if not (expected := oracle.covers(puzzle)):
        with pytest.raises(GenerationFailed, match="no cover"):
            generate_challenge(puzzle, 1)
        return
    challenge = generate_challenge(puzzle, left)
    assert with_clues(challenge, puzzle.clues) == puzzle
    (cover,) = oracle.covers(challenge)
    added = set(challenge.clues) - set(puzzle.clues)
    for clue in added:
        fewer = oracle.plain(set(challenge.clues) - {clue})
        assert sum(fewer <= one for one in expected) > 1
    left = min(left, len(cover) - len(challenge.clues))
    challenge = generate_challenge(puzzle, 7, left=left)
    (cover,) = oracle.covers(challenge)
    assert len(cover) - len(challenge.clues) == left


def test_challenges_vary_and_an_impossible_one_fails():
    found = {generate_challenge(KANOODLE, seed, left=4) for seed in range(20)}
    assert [(count(one), len(one.clues)) for one in found] == [(1, 8)] * 20
    assert count(generate_challenge(dominoes(24, 24), "2027-01-01"), limit=2) == 1
    for left in (2, 3):
        with pytest.raises(GenerationFailed):
            generate_challenge(dominoes(2, 2), 1, left=left)


@pytest.mark.slow
def test_all_of_it_is_the_same_in_every_process_and_works_without_numba():
    code = """
        from ubongo import *
        puzzle = Puzzle(Shape.box(4, 5), spares=load_tiles("tetrominoes").pieces * 5)
        every, challenge = cover_set(puzzle), generate_challenge(puzzle, 1)
        print(every.count, count(challenge), len(cheapest(puzzle, lambda p: p.tile != "O")))
        print(challenge.to_code())
        print(every[7], every.sample(1), solve(puzzle, seed=1))
    """
    first, second = (python(code, PYTHONHASHSEED=seed) for seed in (1, 2))
    assert first == second
    assert python(code, NUMBA_DISABLE_JIT=1).split("\n")[:2] == first.split("\n")[:2]
    assert first.startswith("454 1 5\n")


def test_the_heat_map_has_each_tiles_shares():
    hostile = Tile("<m>", "#")
    every = cover_set(Puzzle(box(1, 5), [DOMINO, DOMINO, hostile]))
    words = [one.text for one in ElementTree.fromstring(every._repr_svg_()).findall(".//{*}text")]
    assert Counter(word for word in words if word.isdigit()) == {"33": 3, "67": 3, "100": 2}
    assert "67" not in ElementTree.fromstring(ubongo.to_svg(every, tile="<m>")).itertext()
    assert cover_set(ExactCover(["a"]))._repr_svg_() is None
    assert "0 covers" in ubongo.to_svg(cover_set(pentominoes(2, 30)))


def test_the_command_makes_different_challenges_the_easiest_first(run):
    Path("5x11.txt").write_text("###########\n" * 5, "utf-8")
    line = "challenges 5x11.txt --tiles kanoodle -n 6 --left 4"
    entries = json.loads(run(f"{line} --json")[1])["challenges"]
    found = [ubongo.from_data(Puzzle, entry["puzzle"]) for entry in entries]
    grades = [entry["difficulty"] for entry in entries]
    assert grades == sorted(map(ubongo.difficulty, set(found)))
    assert [entry["cover"] for entry in entries] == [ubongo.to_data(solve(one)) for one in found]
    assert [Puzzle.parse(text, KANOODLE.tiles) for text in run(line)[1].split("\n\n")] == found
    assert run(f"{line} -o book.html")[0] == 0
    book = Path("book.html").read_text("utf-8")
    assert book == ubongo.to_html(found, levels=True) != ubongo.to_html(found)
    assert book.index("<title>Solutions") > book.rindex("<title>Puzzles")
    assert "Solutions" not in ubongo.to_html(found, solutions=False)
    assert run(f"{line} -o book.html")[0] == 2
    Path("2x2.txt").write_text("##\n##\n", "utf-8")
    assert run("challenges 2x2.txt O --tiles tetrominoes -n 2")[:2] == (1, "")
    assert len({run(f"solve 5x11.txt --tiles kanoodle --seed {k}")[1] for k in range(3)}) == 3


def test_a_tally_and_a_narrowing_can_be_stopped():
    every = ubongo.cover_set(Puzzle(ubongo.Shape.box(4, 4), [Tile("D", "##")] * 8))
    cancelled = threading.Event()
    cancelled.set()
    for call in (every.tally, partial(every.given, every[0][:1])):
        with pytest.raises(ubongo.SearchTimeout):
            call(timeout=0)
        with pytest.raises(ubongo.SearchCancelled):
            call(cancel=cancelled)
