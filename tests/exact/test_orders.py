"""Orders of the items: each is sound, and a narrow one is found wherever there is one."""

import math
from itertools import combinations
from random import Random
from unittest import mock

import oracle
import pytest
from exact import test_colors
from hypothesis import given, settings
from paths import traced, tuned
from samples import DOMINO, box, dominoes, fibonacci, filled, tangled

from ubongo import (
    Control,
    ExactCover,
    Placement,
    Puzzle,
    SearchCancelled,
    Tile,
    count,
    cover_set,
    encode,
)
from ubongo.exact.backends import plain
from ubongo.exact.diagram.recording import diagram_of
from ubongo.exact.metering import metered
from ubongo.exact.orders import elimination
from ubongo.exact.orders.compiled import CompiledRunner
from ubongo.exact.orders.maker import OrderMaker
from ubongo.exact.orders.order import Orders
from ubongo.exact.orders.runner import Runner
from ubongo.exact.problem.derived import allowed_options
from ubongo.exact.strategies.frontier.sweep import Sweep

BENT = "##/#."


def within(work):
    """The usual backend, which raises an error once it has done this much work."""
    return metered(tuned(), work)


def shuffled(problem):
    """The same problem, with its items and options in a random order."""
    random = Random(1)
    options = list(problem.labelled_options())
    colored = set(problem.entries[problem.colors > 0].tolist())
    bounds = {
        problem.labels[item]: (problem.low.item(item), problem.high.item(item))
        for item in random.sample(range(problem.n_items), problem.n_items)
        if item not in colored
    }
    secondary = [problem.labels[item] for item in colored]
    return ExactCover(random.sample(options, len(options)), list(bounds), secondary, bounds)


def all_orders(problem, runner=CompiledRunner, trials=12):
    """A problem's `Orders` after trials of every kind, and each order that those have made."""
    made = []
    run = OrderMaker._run

    def run_to_the_end(maker, guess, plan, to_beat):
        made.append(run(maker, guess, plan, math.inf))
        return made[-1]

    with mock.patch.object(OrderMaker, "_run", run_to_the_end):
        orders = Orders(problem, allowed_options(problem), runner(Control()))
        orders.try_guesses()
        orders.try_tree()
        for _ in range(trials):
            orders.improve()
    return orders, made


def swept(problem, order):
    sweep = Sweep(problem, order, Control())
    while not sweep.done:
        sweep.run(10**6)
    return sweep.total


def test_every_order_gives_the_count_of_brute_force():
    guesses_seen = set()

    @settings(max_examples=40)
    @given(test_colors.problems())
    def random(drawn):
        check(test_colors.build(*drawn), len(test_colors.brute_force(*drawn)))

    def check(problem, expected):
        orders, made = all_orders(problem)
        guesses_seen.add(len(orders._guesses))
        assert len(made) >= 3 + 2 + 2 + 12  # Two are from afar, and two along the tree.
        for one in made:
            assert swept(orders.problem, orders.given._replace(schedule=one.schedule)) == expected

    random()
    with mock.patch.object(elimination, "_LONGEST_JOINED", 2):
        for seed in range(8):
            problem = tangled(seed, 8, 22, colors=seed % 2, bounds=seed % 3, copies=seed > 3)
            check(problem, count(problem, backend="algox"))
    # Hubs of 19 and of 4 leaves are global by different guesses. Each is single, or takes a leaf.
    edges = [(0, leaf) for leaf in range(1, 20)] + [(20, leaf) for leaf in range(21, 25)]
    check(ExactCover(edges + [(vertex,) for vertex in range(25)]), 20 * 5)
    assert max(guesses_seen) > 2


@pytest.mark.parametrize("seed", range(3))
def test_plain_python_makes_the_orders_that_the_kernels_do(seed):
    problem = tangled(seed, 20, 50, colors=seed > 0, bounds=seed > 0, copies=seed > 1)
    _, compiled = all_orders(problem, CompiledRunner)
    _, interpreted = all_orders(problem, Runner)
    assert [one.schedule.items.tolist() for one in interpreted] == [
        one.schedule.items.tolist() for one in compiled
    ]
    assert [one.spread for one in interpreted] == pytest.approx([one.spread for one in compiled])


def test_a_trial_in_plain_python_can_be_cancelled_half_way():
    problem = encode(dominoes(30, 30)).problem
    cancel = mock.Mock(**{"is_set.side_effect": [False, False, True]})
    with pytest.raises(SearchCancelled) as stopped:
        Orders(problem, allowed_options(problem), Runner(Control(cancel=cancel)))
    assert "weigh" in [entry.name for entry in stopped.traceback]


def test_the_inner_cells_of_a_strip_are_not_lost_to_a_guess_that_they_are_global():
    strip = filled(box(4, 60), BENT)
    problem = encode(strip).problem
    assert Orders(problem, allowed_options(problem), CompiledRunner(Control())).has_global_items
    expected = oracle.count_by_profile(strip)
    for subject in (strip, filled(box(60, 4), BENT), shuffled(problem)):
        assert count(subject, backend=within(10**6)) == expected
    assert cover_set(strip).count == expected
    assert count(shuffled(problem), backend=metered(plain.engine(), 2 * 10**7)) == expected
    assert diagram_of(shuffled(problem), plain.engine(), Control()).total == expected


def test_tiles_that_are_global_are_told_from_cells_that_only_seem_so():
    singles = [Tile("P", "###/##."), Tile("U", "#.#/###"), Tile("T", "###/.#./.#.")]
    puzzle = Puzzle(box(4, 24), singles, [Tile("L", BENT)] * 27)
    problem = shuffled(encode(puzzle).problem)
    assert count(problem, backend=within(3 * 10**6)) == oracle.count_by_profile(puzzle)


def test_covers_that_a_symmetry_fixes_and_those_beside_clues_are_strips_too():
    assert count(dominoes(4, 40), distinct=True, backend=within(10**6)) == 180_366_943_779_708_301
    clues = [
        Placement("D", [(row, col), (row, col + 1)])
        for row in range(4, 30)
        for col in range(0, 30, 2)
    ]
    clued = Puzzle(box(30, 30), [DOMINO] * 450, clues=clues)
    assert count(clued, backend=within(10**6)) == count(dominoes(4, 30))


def random_tree(size):
    """Each node's parent, from node 1 on."""
    random = Random(size)
    return {node: random.randrange(node) for node in range(1, size)}


def matchings(edges):
    nodes = sorted({node for edge in edges for node in edge})
    return ExactCover([*edges, *([node] for node in nodes)], nodes)


def matchings_of_tree(parents):
    """Their number, from the leaves up."""
    single = [1] * (len(parents) + 1)  # By node: those below it that leave it out.
    paired = [0] * (len(parents) + 1)
    for node, parent in reversed(parents.items()):
        either = single[node] + paired[node]
        paired[parent] = paired[parent] * either + single[parent] * single[node]
        single[parent] *= either
    return single[0] + paired[0]


@pytest.mark.parametrize(
    "parents", [random_tree(2000), {node: (node - 1) // 2 for node in range(1, 2047)}]
)
def test_a_tree_is_swept_branch_by_branch(parents):
    problem = shuffled(matchings(list(parents.items())))
    orders, _ = all_orders(problem, trials=0)
    assert orders.for_sweep.spread < math.log2(len(parents)) + 5
    assert count(problem, backend=within(2 * 10**7)) == matchings_of_tree(parents)
    assert cover_set(problem).count == matchings_of_tree(parents)


def test_a_graph_that_is_no_tree_is_given_up():
    sequence, _ = elimination.along_a_tree(matchings(list(combinations(range(30), 2))), Control())
    assert sequence is None


def test_items_that_one_group_has_touched_have_no_more_states_than_it_has_ways():
    """The hub's options bring a thousand leaves into play, but cover only one of them."""
    star = matchings([(0, leaf) for leaf in range(1, 1001)])
    orders = Orders(star, allowed_options(star), CompiledRunner(Control()))
    guess = orders._guesses[0]
    hub_first = orders._maker.measured(guess, guess.forwards()[::-1].copy(), math.inf)
    assert hub_first.schedule.items[0] == 0
    assert hub_first.spread <= math.log2(1001 * 1001)


def test_an_order_follows_secondary_items():
    """A path has 3 * 2 ** (n - 1) colourings, and its vertices meet only in secondary items."""
    options = [[node, (node, color), (node + 1, color)] for node in range(200) for color in "rgb"]
    edges = [(node, color) for node in range(201) for color in "rgb"]
    problem = shuffled(ExactCover(options, secondary=edges))
    assert count(problem, backend=within(10**6)) == 3 * 2**199


def test_an_order_follows_items_with_multiplicities():
    """A Fibonacci number of sets of a path's edges touch each of its nodes."""
    edges = [(node, node + 1) for node in range(300)]
    problem = ExactCover(edges, bounds=dict.fromkeys(range(301), (1, 2)))
    for subject in (problem, shuffled(problem)):
        assert count(subject, backend=within(10**6)) == fibonacci(300)
        assert count(subject, backend=metered(plain.engine(), 2 * 10**7)) == fibonacci(300)


def test_a_limit_that_is_out_of_reach_does_not_keep_a_sweep_from_colours():
    problem = test_colors.chain_of_colors(40)
    with traced() as heard:
        assert count(problem, limit=10**20, backend=within(10**6)) == 3**41
        assert count(problem, limit=10**9, backend=within(10**6)) == 10**9
        assert count(problem, limit=10**400, backend=within(10**6)) == 3**41
    assert heard.times("sweep finishes") == 3


@pytest.mark.parametrize("limit", [10**3, 10**6])
def test_a_hopeless_sweep_does_not_keep_a_tree_from_its_limit(limit):
    assert count(dominoes(30, 30), limit=limit, backend=within(3 * 10**7)) == limit
