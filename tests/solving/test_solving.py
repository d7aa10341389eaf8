"""Small cases that other solvers have got wrong, and published counts."""

import pickle
import time
from itertools import islice

import numpy as np
import pytest
from samples import DOMINO, MANUAL_REGION, box, dominoes, pentominoes, puzzle

import ubongo
from ubongo import ExactCover, Placement, Puzzle, Shape, Tile, count, covers, solve, survey
from ubongo.benchmark.cases import known_counts, known_puzzle


def test_the_identity_matrix_keeps_option_zero(backend):
    assert list(covers(ExactCover.from_matrix(np.eye(2)), backend=backend)) == [(0, 1)]


def test_a_matrix_may_lie_in_memory_any_way(backend):
    matrix = np.array([[1, 0, 0], [0, 1, 1], [1, 1, 0], [0, 0, 1]])
    padded = np.zeros((8, 6), int)
    padded[::2, ::2] = matrix
    for form in (np.asfortranarray(matrix), padded[::2, ::2], matrix.tolist(), matrix > 0):
        assert sorted(covers(ExactCover.from_matrix(form), backend=backend)) == [(0, 1), (2, 3)]


def test_the_smallest_problems(backend):
    assert list(covers(ExactCover([["a"]]), backend=backend)) == [(0,)]
    assert list(covers(ExactCover([]), backend=backend)) == [()]
    assert solve(ExactCover([]), backend=backend) == ()
    assert solve(ExactCover([["a"]], items=["a", "b"]), backend=backend) is None
    assert solve(Puzzle(Shape([]), [], [DOMINO]), backend=backend).placements == ()
    assert count(Puzzle(Shape([]), []), distinct=True, backend=backend) == 1
    assert count(Puzzle(box(1, 1), []), backend=backend) == 0


def test_copies_are_interchangeable_and_names_are_not(backend):
    assert count(dominoes(2, 2), backend=backend) == 2
    assert count(puzzle("##/##", "##", "##"), backend=backend) == 4


def test_a_tile_flips_only_if_it_may(backend):
    assert count(puzzle("##./.##", ".##/##."), backend=backend) == 1
    assert count(puzzle("##./.##", ".##/##.", moves="rotate"), backend=backend) == 0


def test_a_solid_is_never_mirrored(backend):
    left, right = "##/#.|.#/..", ".#/..|##/#."
    assert count(puzzle(left, left), backend=backend) == 1
    assert count(puzzle(left, right), backend=backend) == 0


def test_results_are_in_the_regions_own_coordinates(backend):
    cover = solve(Puzzle(Shape([(5, 7), (6, 7)]), [DOMINO]), backend=backend)
    assert list(cover) == [Placement("D", [(5, 7), (6, 7)])]


def test_no_cover_with_or_without_the_right_area(backend):
    assert solve(puzzle("###/###", "###", "##"), backend=backend) is None
    assert solve(puzzle("###/###", "###/.#.", "##"), backend=backend) is None


def test_a_time_out_is_never_a_short_list(backend):
    with pytest.raises(ubongo.SearchTimeout):
        sum(1 for _ in covers(dominoes(10, 10), backend=backend, timeout=0.3))


def test_the_clock_stops_while_the_caller_holds_the_iterator(backend):
    found = covers(dominoes(2, 3), backend=backend, timeout=0.5)
    next(found)
    time.sleep(0.6)
    assert len(list(found)) == 2


def test_covers_are_lazy_and_a_limit_stops_the_count(backend):
    assert len(set(islice(covers(dominoes(10, 10), backend=backend), 50))) == 50
    assert (
        len(set(islice(covers(dominoes(10, 10), distinct=True, backend=backend, timeout=60), 20)))
        == 20
    )
    assert count(dominoes(10, 10), limit=2, backend=backend) == 2
    assert count(dominoes(10, 10), limit=0, backend=backend) == 0


def test_deep_searches_do_not_recurse(backend):
    strip = dominoes(1, 4000)
    assert ubongo.verify(strip, solve(strip, backend=backend)).ok


def test_each_built_in_backend_passes_the_check_for_authors(backend):
    assert ubongo.check_backend(backend) is None


def test_a_dead_end_late_in_the_scan_is_found():
    room = {*box(20, 20).cells, (20, 5), (21, 5), (22, 4), (22, 5), (22, 6), (23, 5)}
    assert solve(Puzzle(Shape(room), [DOMINO] * 203), timeout=60) is None


def test_threads_give_the_same_covers():
    one = list(covers(pentominoes(5, 12)))
    assert len(one) == count(pentominoes(5, 12), workers=2) == 4 * 1010
    assert set(covers(pentominoes(5, 12), workers=2)) == set(one)


KNOWN = known_counts()
IN_BENCHMARKS = {"bedlam_cube"}
FOR_ALL = ["y_pentomino_5x10", "pentominoes_thin_ring", "pentominoes_impossible_tail"]
PRACTICAL = {
    "bitboard": [name for name in KNOWN if name not in IN_BENCHMARKS],
    "algox": [*FOR_ALL, "scott_8x8_centre_hole", "pentominoes_3x20", "soma_3x3x3"],
    "cpsat": [*FOR_ALL, "soma_3x3x3"],
}


@pytest.mark.parametrize(("engine", "name"), [(e, n) for e in PRACTICAL for n in PRACTICAL[e]])
@pytest.mark.slow
def test_known_counts(engine, name):
    facts = KNOWN[name]
    assert count(known_puzzle(facts), backend=engine) == int(facts["count"])
    if "distinct" in facts:
        distinct = count(known_puzzle(facts), backend=engine, distinct=True, mirrors=True)
        assert distinct == facts["distinct"]


def test_the_survey_in_the_ubongo_utils_manual(backend):
    found = survey(Shape.parse(MANUAL_REGION), ubongo.load_tiles("duel"), size=3, backend=backend)
    sets = [
        "ACP",
        "BCE",
        "BCM",
        "BCN",
        "BCP",
        "BCR",
        "CDH",
        "CIT",
        "CLR",
        "CNU",
        "COS",
        "CQT",
        "CRT",
    ]
    assert list(found.items()) == [(tuple(names), 1 + (names == "BCR")) for names in sets]


def test_the_surveys_in_the_ubongo_utils_tests(backend):
    region, tiles = Shape.parse("#####/#####/.####/###.#"), ubongo.load_tiles("classic")
    found = survey(region, tiles, 5, backend=backend)
    assert (len(found), sum(found.values())) == (96, 938)
    found = survey(Shape.parse("##./###").stacked(2), ubongo.load_tiles("3d"), 2, backend=backend)
    assert (len(found), sum(found.values())) == (8, 10)


def test_a_survey_honours_copies_and_its_size():
    tiles = [DOMINO, DOMINO, Tile("O", box(2, 2)), Tile("m", box(1, 1)), Tile("m", box(1, 1))]
    assert survey(box(2, 2), iter(tiles), 1) == {("O",): 1}
    assert survey(box(2, 2), tiles, 2) == {("D", "D"): 2}
    assert survey(box(2, 2), tiles, 3) == {("D", "m", "m"): 4}
    assert survey(box(2, 2), tiles, 9) == {}


def test_a_problem_is_a_value():
    problem = ExactCover([{"a", "b"}, ["c"]], secondary=["b"])
    assert pickle.loads(pickle.dumps(problem)) == problem != ExactCover([["a", "b"], ["c"]])
    assert problem.is_solution([0, 1])
    assert not problem.is_solution([0])
    assert not problem.is_solution([0, 1, -1])
    with pytest.raises(ValueError, match="read-only"):
        problem.entries[0] = 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ExactCover([["a", "q"]], items=["a"]), "option 0 has the unknown item 'q'"),
        (lambda: ExactCover([["a"], ["b", "b"]]), "option 1 repeats the item 'b'"),
        (lambda: ExactCover([["a"], ["x"]], secondary=["x"]), "option 1 has no exactly-once"),
        (lambda: ExactCover([[]]), "option 0 has no exactly-once"),
        (lambda: ExactCover([["a"]], items=["a", "a"]), "'a' twice"),
        (lambda: ExactCover([["a"]], items=["a"], secondary=["a"]), "in both"),
        (lambda: ExactCover([["a"]], bounds={"b": (0, 1)}), "unknown item 'b'"),
        (lambda: ExactCover([["a", "b"]], bounds={"b": (2, 1)}), "at least 2"),
        (lambda: ExactCover([[["a"]]]), "hashable"),
        (lambda: ExactCover.from_matrix([[1, 2]]), r"zeros and ones, but has 2 at \(0, 1\)"),
        (lambda: ExactCover.from_matrix([["1"]]), "zeros and ones"),
        (lambda: ExactCover.from_matrix([[1], [1, 0]]), "differ in length"),
        (lambda: ExactCover.from_matrix([[1]], secondary=[4]), "no column 4"),
        (lambda: count(ExactCover([["a"]]), distinct=True), "needs a Puzzle"),
        (lambda: solve("##"), "expected a Puzzle"),
        (lambda: covers(dominoes(2, 2), backend="bitbord"), "did you mean 'bitboard'.*algox"),
        (lambda: solve(dominoes(2, 2), backend=object()), "a backend is a name"),
        (lambda: solve(dominoes(2, 2), backend="cpsat", timeout=-1), "timeout"),
        (lambda: solve(dominoes(2, 2), timeout=float("nan")), "timeout"),
        (lambda: count(dominoes(2, 2), limit=-1), "limit"),
        (lambda: count(dominoes(2, 2), workers=0), "workers"),
        (lambda: survey(box(2, 2), [DOMINO], 0), "from 1 to"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ubongo.UbongoError, match=cause) as caught:
        call()
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize("name", [name for name in KNOWN if KNOWN[name]["suite"] != "long"])
def test_known_counts_by_default(name):
    assert count(known_puzzle(KNOWN[name])) == int(KNOWN[name]["count"])
