"""An exact cover's own costs, and `with_items`."""

import dataclasses
import json
import pickle
from pathlib import Path

import pytest
from exact.test_colors import build, problems
from hypothesis import given
from hypothesis import strategies as st
from samples import DOMINO

import ubongo
from ubongo import Colored, ExactCover, InvalidValue, Puzzle, Shape, cheapest, count, covers

PRICED = "a b\na b |100\na |5\nb |5\n"


@pytest.mark.parametrize(
    ("text", "costs"),
    [
        (PRICED, (100, 5, 5)),
        ("a b\na b\na\nb", None),
        ("a b\na b\na |-3\nb |0", (0, -3, 0)),
        ("a b\na |7 b |20\nb |7 |7", (27, 14)),
        ("a b\na $7;\nb $-1; a b", (7, -1, 0)),
        ("< a b >\na $2; b;", (2, 0)),
        (f"a\na |{10**40}", (10**40,)),
        ("a\n" + "a\n" * 200_000 + "a |1", (0,) * 200_000 + (1,)),
    ],
    ids=range(8),
)
def test_costs_are_read_and_written(text, costs):
    problem = ExactCover.from_dlx(text)
    assert problem.costs == costs
    assert ExactCover.from_dlx(problem.to_dlx()) == problem == pickle.loads(pickle.dumps(problem))


def test_costs_stay_with_their_options_when_one_is_dropped():
    with pytest.warns(UserWarning, match="dropped 1 option"):
        assert ExactCover.from_dlx("a | x\na |1\nx |2\na x |3").costs == (1, 3)


def test_costs_count_in_equality_but_not_for_a_checkpoint(tmp_path):
    priced = ExactCover.from_dlx(PRICED)
    free = dataclasses.replace(priced, costs=None)
    assert priced.to_dlx() == PRICED
    assert free == ExactCover(["ab", "a", "b"]) != priced
    assert dataclasses.replace(priced, high=[2, 2]).costs == priced.costs
    assert ExactCover.from_matrix([[1], [1]], costs=[4, 2]).costs == (4, 2)
    path = tmp_path / "run.json"
    assert count(priced, checkpoint=path) == count(free, checkpoint=path) == 2


@pytest.mark.parametrize("costs", [[1], [1, 2, 3], [1, 2.5], "12", {0: 1, 1: 2}, [1, 10**1000]])
def test_bad_costs_are_refused(costs):
    with pytest.raises(InvalidValue, match="cost"):
        ExactCover(["a", "a"], costs=costs)


@given(problems(), st.data())
def test_the_cheapest_by_a_problems_own_costs_is_the_least_of_all(drawn, data):
    problem = build(*drawn)
    size = problem.n_options
    costs = data.draw(st.lists(st.integers(-9, 9), min_size=size, max_size=size))
    totals = {one: sum(costs[option] for option in one) for one in covers(problem)}
    found = cheapest(dataclasses.replace(problem, costs=costs))
    assert totals.get(found) == min(totals.values(), default=None)


def test_a_cost_function_wins_and_one_kind_of_cost_is_needed():
    assert cheapest(ExactCover.from_dlx(PRICED), lambda option: 1) == (0,)
    for subject in (ExactCover(["a"]), Puzzle(Shape.box(1, 2), [DOMINO])):
        with pytest.raises(InvalidValue, match="needs a cost function"):
            cheapest(subject)


def test_the_command_prints_a_cheapest_solution(run, backend):
    Path("priced.dlx").write_text(PRICED)
    Path("none.dlx").write_text("a b\na |1")
    assert run(f"solve priced.dlx --backend {backend}") == (0, "a\nb\n| cost 10\n", "")
    assert json.loads(run("solve priced.dlx --json")[1]) == {"solutions": [[1, 2]], "cost": 10}
    assert run("solve priced.dlx --count")[1] == "2\n"
    assert run("solve priced.dlx --all")[1].count("| cost") == 2
    assert run("solve priced.dlx --seed 1")[0] == 2
    assert run("solve none.dlx")[:2] == (1, "No solution.\n")


def test_a_rule_of_ones_own_keeps_the_bounds_of_optional_cells(backend):
    strip = Shape.box(1, 3)
    encoded = ubongo.encode(Puzzle(strip, [DOMINO], optional=strip))
    ruled = encoded.problem.with_items([[], []], bounds={"upright": (0, 2)})
    assert count(ruled, backend=backend) == 2
    assert ubongo.verify(encoded.puzzle, encoded.cover(ubongo.solve(ruled)))


@given(problems(), st.data())
def test_more_items_keep_just_the_solutions_that_obey_them(drawn, data):
    problem = build(*drawn)
    problem = dataclasses.replace(problem, costs=range(problem.n_options))
    choices = ["once", "few", "lone", Colored("tint", 1), Colored("tint", 2)]
    more = [data.draw(st.lists(st.sampled_from(choices), max_size=1)) for _ in problem.costs]
    ruled = problem.with_items(more, ["lone", "tint"], {"few": (1, 2)})

    def obeys(solution):
        held = [item for option in solution for item in more[option]]
        is_once = held.count("once") == (["once"] in more)
        is_one_tint = len(set(held) & set(choices[3:])) <= 1
        return is_once and is_one_tint and 1 <= held.count("few") <= 2 and held.count("lone") <= 1

    assert set(covers(ruled)) == set(filter(obeys, covers(problem)))
    assert ruled.costs == problem.costs
    assert ruled.labels[: problem.n_items] == tuple(problem.labels)
    assert problem.with_items({}) == problem


def test_an_old_item_may_be_added_with_a_colour_too():
    problem = ExactCover(["a", ["b", Colored("x", 1)]], secondary="x")
    assert [count(problem.with_items({0: [Colored("x", n)]})) for n in (1, 2)] == [1, 0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([["x"]],), "each of 2 options"),
        (({2: ["x"]},), "option number"),
        (([["a"], []],), "repeats the item 'a'"),
        (([[], []], ["a"]), "its bounds must stay"),
        (([[], []], (), {"a": (0, 2)}), "its bounds must stay"),
        ((["upright", ""], (), {"upright": (0, 1)}), r"write \['upright'\]"),
        (([[Colored("x", 1)], []],), "may have a colour"),
        (([["x:A"], ["x:A"]], ["x"]), "Colored"),
        (([[["x"]], []],), "hashable"),
    ],
)
def test_items_that_make_no_sense_are_refused(arguments, cause):
    with pytest.raises(InvalidValue, match=cause):
        ExactCover(["a", "b"]).with_items(*arguments)


@pytest.mark.parametrize("item", ["up", (0, 1)])
def test_a_bare_secondary_item_is_not_taken_apart(item):
    with pytest.raises(InvalidValue, match="secondary is a list"):
        ExactCover([["a", item], ["a"]], secondary=item)
    with pytest.raises(InvalidValue, match="secondary is a list"):
        ExactCover(["a", "a"]).with_items([[item], []], secondary=item)
    assert count(ExactCover([["a", item], ["a"]], secondary=[item]), backend="algox") == 2


def test_an_option_of_words_is_not_taken_for_its_letters():
    with pytest.raises(InvalidValue, match=r"such as \['p', 'x:A'\]"):
        ExactCover(["p x:A", "q x:A"], secondary=["x"])
