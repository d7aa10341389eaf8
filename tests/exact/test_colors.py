"""Colours and multiplicities, against brute force and published counts."""

import pickle
from collections import Counter
from itertools import combinations, product

import pytest
from exact.test_provers import PROVERS, attempt
from hypothesis import given, settings
from hypothesis import strategies as st
from paths import WithSets, taking, tuned
from samples import DOMINO, box, dominoes

import ubongo
from ubongo import Colored, ExactCover, InvalidValue, Puzzle, count, covers, solve

x, y = (lambda color, item=item: Colored(item, color) for item in "xy")
KNUTH = [
    ["p", "q", "x", y("A")],
    ["p", "r", x("A"), "y"],
    ["p", x("B")],
    ["q", x("A")],
    ["r", y("B")],
]


@st.composite
def problems(draw):
    """Options over a, b and c, with any bounds, and over x and y, with or without colours."""
    ranges = [(1, 1), (1, 1), (1, 1), (0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (1, None), (0, None)]
    bounds = {item: draw(st.sampled_from(ranges)) for item in "abc"}
    firsts = st.lists(st.sampled_from("abc"), min_size=1, max_size=2, unique=True)
    seconds = [st.sampled_from([[], [], [i], [Colored(i, "A")], [Colored(i, "B")]]) for i in "xy"]
    options = draw(
        st.lists(st.tuples(firsts, *seconds).map(lambda p: [*p[0], *p[1], *p[2]]), max_size=9)
    )
    return options, bounds


def build(options, bounds):
    return ExactCover(options, "abc", "xy", bounds)


def brute_force(options, bounds):
    def is_solution(chosen):
        mentions = [one for option in chosen for one in options[option]]
        shared = {one for one in mentions if isinstance(one, Colored)}
        times = Counter([*(m for m in mentions if m not in shared), *(one.item for one in shared)])
        limits = bounds | {"x": (0, 1), "y": (0, 1)}
        return all(
            low <= times[i] <= (99 if high is None else high) for i, (low, high) in limits.items()
        )

    every = (some for k in range(len(options) + 1) for some in combinations(range(len(options)), k))
    return sorted(filter(is_solution, every))


def check(drawn, **how):
    problem, expected = build(*drawn), brute_force(*drawn)
    assert sorted(covers(problem, **how)) == expected
    assert count(problem, **how) == len(expected)
    assert count(problem, limit=2, **how) == min(2, len(expected))
    assert solve(problem, **how) in (expected or [None])


def test_the_sweep_counts_with_colours():
    @settings(max_examples=200)
    @given(problems())
    def random(drawn):
        check((drawn[0], dict.fromkeys("abc", (1, 1))), **how)

    with taking("sweep") as how:
        random()


def test_its_order_follows_the_colours_along_a_strip():
    """Cells that are joined only by their sides, and given row by row, which is the long way."""
    cells = list(product(range(4), range(60)))
    options = []
    for cell in cells:
        near = [other for other in cells if abs(cell[0] - other[0]) + abs(cell[1] - other[1]) == 1]
        sides = [frozenset([cell, other]) for other in near]
        options += [[cell, *(Colored(side, side == own) for side in sides)] for own in sides]
    problem = ExactCover(options, cells, {one.item for option in options for one in option[1:]})
    assert count(problem, timeout=20) == ubongo.cover_set(problem).count == count(dominoes(4, 60))


class Plain:
    """A plug-in that insists on what it has declared, or on the first release's promise."""

    name = "plain"

    def __init__(self, *features):
        if features:
            self.problem_features = set(features) - {"nothing"}

    def solutions(self, problem, control):
        takes = getattr(self, "problem_features", {"secondary", "bounds"})
        bounds = list(zip(problem.low.tolist(), problem.high.tolist(), strict=True))
        assert "colors" in takes or not problem.colors.any()
        for option in problem.numbered_options():
            assert option if "multiplicities" in takes else (1, 1) in [bounds[i] for i in option]
        allowed = {(1, 1), (0, 1)} if takes & {"secondary", "colors"} else {(1, 1)}
        assert "bounds" in takes or set(bounds) <= allowed
        for solution in covers(problem, backend="algox"):
            control.check()
            yield solution


@settings(max_examples=150)
@given(drawn=problems())
def test_each_backend_has_the_solutions_of_brute_force(backend, drawn):
    check(drawn, backend=backend)


@settings(max_examples=100)
@given(problems())
def test_so_do_algox_with_sets_and_plug_ins_that_take_more_or_less(drawn):
    check(drawn, backend=tuned([WithSets], "algox"))
    for features in [(), ("bounds", "colors"), ("bounds", "multiplicities")]:
        check(drawn, backend=Plain(*features))
    for features in [("nothing",), ("secondary",), ("colors", "multiplicities")]:
        try:
            check(drawn, backend=Plain(*features))
        except ubongo.BackendError as error:
            refusal = str(error)
            assert "takes no bounds" in refusal


@pytest.mark.slow
def test_colours_survive_being_split_among_threads():
    @settings(max_examples=150)
    @given(problems())
    def random(drawn):
        check(drawn, **how)

    with taking("threads") as how:
        random()
        assert count(chain_of_colors(6), **how) == 3**7


@pytest.mark.parametrize("path", ["scan", "sweep"])
def test_a_memo_counts_multiplicities_that_are_too_many_to_list(path):
    assert (
        count(ExactCover(["a"] * 80, bounds={"a": (40, 40)}), timeout=60)
        == 107507208733336176461620
    )

    @settings(max_examples=100)
    @given(problems())
    def random(drawn):
        options, bounds = [[one for one in o if isinstance(one, str)] for o in drawn[0]], drawn[1]
        assert count(build(options, bounds), **how) == len(brute_force(options, bounds))

    with taking(path, f"{path} finishes") as how:
        random()


@settings(max_examples=100)
@given(problems(), st.sampled_from(PROVERS))
def test_a_prover_never_errs_on_them(drawn, prover):
    if (found := attempt(prover, build(*drawn))) is not None:
        expected = brute_force(*drawn)
        assert found[0] in expected if expected else not found


@pytest.mark.slow
def test_nor_does_the_search_that_learns():
    @settings(max_examples=150)
    @given(problems())
    def random(drawn):
        check(drawn, **how)

    with taking("cdcl") as how:
        random()


@given(problems())
def test_a_problem_is_a_value(drawn):
    problem = build(*drawn)
    assert list(problem.labelled_options()) == drawn[0]
    copy = pickle.loads(pickle.dumps(problem))
    assert (copy, hash(copy), count(copy)) == (problem, hash(problem), count(problem))
    assert all(map(problem.is_solution, expected := brute_force(*drawn)))
    few = (some for k in range(3) for some in product(range(problem.n_options), repeat=k))
    assert all(problem.is_solution(some) == (tuple(sorted(some)) in expected) for some in few)


def chain_of_colors(length):
    pairs = product(range(length), "ABC", "ABC")
    options = [[("link", k), Colored(k, a), Colored(k + 1, b)] for k, a, b in pairs]
    return ExactCover(options, secondary=range(length + 1))


def test_colours_count_in_equality_and_bounds_stay_equal_to_secondary():
    one, other, none = (ExactCover([["p", m]], secondary="x") for m in (x("A"), x("B"), "x"))
    assert len({one, other, none}) == 3
    assert none == ExactCover(["px"], bounds={"x": (0, 1)})


def test_knuths_example_has_one_solution(backend):
    assert list(covers(ExactCover(KNUTH, secondary="xy"), backend=backend)) == [(1, 3)]


def domination(size, queens):
    cells = list(product(range(size), repeat=2))
    options = [
        ["queens", *((r, c) for r, c in cells if a == r or b == c or abs(a - r) == abs(b - c))]
        for a, b in cells
    ]
    return ExactCover(
        options, bounds=dict.fromkeys(cells, (1, None)) | {"queens": (queens, queens)}
    )


def test_queens_dominate_a_board_in_the_published_ways(backend):
    assert count(domination(5, 3), backend=backend) == 186  # OEIS A002564
    assert count(domination(5, 2), backend=backend) == 0


@pytest.mark.slow
def test_five_queens_dominate_a_chessboard():
    assert count(domination(8, 5)) == 4_860


def test_an_empty_row_of_a_matrix_is_never_chosen(backend):
    problem = ExactCover.from_matrix([[0, 0, 0], [1, 0, 1], [0, 0, 0], [0, 1, 0], [1, 1, 0]])
    for one in (backend, Plain()):
        assert (list(covers(problem, backend=one)), count(problem, backend=one)) == ([(1, 3)], 1)
    assert not problem.is_solution([0, 1, 3])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([["p", x("A")]],), "only an item that is listed in secondary"),
        (([["p", x("A")]], None, "x", {"x": (0, 1)}), "and not in bounds"),
        (([["p", x("A"), x("A")]], None, "x"), "repeats the item 'x'"),
        (([["p"], [x("A")]], None, "x"), "option 1 has no exactly-once item"),
        (([["p"], []],), "option 1 has no"),
        (([["p", x([])]], None, "x"), "hashable"),
    ],
)
def test_a_bad_problem_is_refused(arguments, cause):
    with pytest.raises(InvalidValue, match=cause):
        ExactCover(*arguments)


@pytest.mark.parametrize(
    ("item", "text"), [("x", "x:A"), ("x", "x:A:B"), ("x:y", "x:y:A"), (7, "7:A")]
)
def test_a_colour_written_as_text_is_refused_unless_it_is_listed_as_an_item(item, text):
    options = [["p", text], ["q", text]]
    for items in (None, ["p", "q"]):
        with pytest.raises(InvalidValue, match="write Colored"):
            ExactCover(options, items, secondary=[item])
    assert count(ExactCover(options, ["p", "q", text], secondary=[item])) == 0


@pytest.mark.parametrize("features", [(), ("nothing",), ("secondary",), ("bounds", "colors")])
def test_what_a_backend_declares_is_respected(features):
    ubongo.check_backend(Plain(*features))
    report = ubongo.bench(
        [Plain(*features)], "queens_8", cases={"two": domination(3, 2)}, repeats=1
    )
    takes_bounds = not features or "bounds" in features
    assert [r.status for r in report.results] == ["ok", "ok" if takes_bounds else "skipped"]
    assert report.ok
    deck = ubongo.load_deck()
    assert ubongo.audit(ubongo.Deck(deck.tiles, [deck.boards["A1"]]), backend=Plain(*features)).ok
    assert count(dominoes(4, 4), backend=Plain(*features)) == 36


def test_a_puzzle_is_encoded_whole():
    puzzle = Puzzle(box(2, 4), [DOMINO] * 2, [DOMINO] * 5)
    encoded = ubongo.encode(puzzle)
    assert set(encoded.problem.labels) == {*puzzle.region.cells, "D"}
    assert set(map(encoded.cover, covers(encoded.problem))) == set(covers(puzzle))
    for option, placement in zip(
        encoded.problem.labelled_options(), encoded.placements, strict=True
    ):
        assert set(option) == {placement.tile, *placement.cells}
    assert pickle.loads(pickle.dumps(encoded)) == encoded
    with pytest.raises(InvalidValue, match="not a solution"):
        encoded.cover([0, 99])
