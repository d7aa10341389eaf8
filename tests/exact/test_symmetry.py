"""Symmetry in any exact cover, against brute force and published counts."""

import json
import math
import os
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import combinations, product
from random import Random
from unittest import mock

import numpy as np
import pytest
from paths import FREE_JOBS, TREES, many_cores, traced, tuned
from samples import DOMINO, box, dominoes, tangled
from strips import FIXTURES

from ubongo import Colored, ExactCover, Puzzle, SearchCancelled, Tile, count, covers, encode, solve
from ubongo.exact.backends import plain
from ubongo.exact.parallel import lookout
from ubongo.exact.search import ALONE, _stand_in
from ubongo.exact.symmetry import copies
from ubongo.exact.symmetry.graph import Graph
from ubongo.exact.symmetry.orbits import find_orbits

SEEDS = range(int(os.environ.get("UBONGO_SEEDS", "40")))
RANGES = [(1, 1), (1, 1), (1, 1), (0, 1), (0, 2), (1, 2), (2, 2)]


def symmetric(seed):
    """Options and bounds that some random permutations keep, unless the seed has them spoilt.

    An item is a row and a number, as "a0". Row "a" is needed once, "b" has any bounds, "c" is
    secondary, and "e" is coloured.
    """
    random = Random(seed)
    size = 3 if seed % 4 else 5
    bounds = {}
    for row, bound in zip("abce", [(1, 1), random.choice(RANGES), (0, 1), (0, 1)], strict=True):
        bounds |= {f"{row}{k}": bound for k in range(size)}

    def permutation():
        image = {None: None} | dict(zip("RGB", random.sample("RGB", 3), strict=True))
        order = random.sample(range(size), size)
        for row in "abce":
            order = random.choice([order, order, random.sample(range(size), size)])
            image |= {f"{row}{k}": f"{row}{order[k]}" for k in range(size)}
        return image

    permutations = [permutation() for _ in range(random.randint(1, 2))]
    options = []
    while len(options) < 9:
        rows = random.choice(["a", "a", "aa", "ab", "ab", "abe", "ace", "ac", "ae", "aee", "b"])
        if size == 5:  # There is one item too many for pairs, so most of these have no solution.
            rows = random.choice(["aa", "aab", "aae", "aace"])
        items = [f"{row}{k}" for row in "abce" for k in random.sample(range(size), rows.count(row))]
        colors = [random.choice([*"RGB", None]) if item[0] == "e" else None for item in items]
        orbit = [frozenset(zip(items, colors, strict=True))]
        for option in orbit:
            for image in permutations:
                moved = frozenset((image[item], image[color]) for item, color in option)
                orbit += [moved] * (moved not in orbit)
        options += [sorted(option) for option in orbit[:20]]
    spared = [item for item in bounds if size == 3 or item[0] == "b"]
    options += [[(item, None)] for item in spared for _ in range(bounds[item][0])]
    if seed % 5 == 1:
        del options[random.randrange(len(options))]
    if seed % 5 == 2:
        bounds[random.choice(["a0", "b0", "c0"])] = random.choice(RANGES)
    random.shuffle(options)
    return options, bounds


def build(options, bounds):
    written = [[Colored(*entry) if entry[1] else entry[0] for entry in one] for one in options]
    secondary = [item for item in bounds if item[0] == "e"]
    primary = {item: bound for item, bound in bounds.items() if item not in secondary}
    return ExactCover(written, primary, secondary, primary)


def brute_force(options, bounds):
    """Every solution, by taking or leaving each option in turn."""
    last_holders = {item: number for number, option in enumerate(options) for item, _ in option}
    partial = [((), frozenset(), Counter())]
    for number, option in enumerate(options):
        for chosen, colors, times in list(partial):
            more = times + Counter(item for item, color in option if (item, color) not in colors)
            if all(more[item] <= bounds[item][1] for item, _ in option):
                colored = {entry for entry in option if entry[1]}
                partial.append(((*chosen, number), colors | colored, more))
        passed = [item for item, _ in option if last_holders[item] == number]
        partial = [one for one in partial if all(one[2][i] >= bounds[i][0] for i in passed)]
    return {
        chosen
        for chosen, _, times in partial
        if all(times[item] >= low for item, (low, _) in bounds.items())
    }


@pytest.fixture(scope="module")
def samples():
    """Problems that are built to be symmetric, each with its solutions."""
    return [(build(*drawn), brute_force(*drawn)) for drawn in map(symmetric, SEEDS)]


@pytest.fixture
def eager(monkeypatch):
    """A backend that splits by any symmetry after its first turn."""
    monkeypatch.setattr(lookout, "_MOST_OF_THE_SEARCH", 1e12)
    monkeypatch.setattr(lookout, "_MARGIN", 1e12)
    numbers = {"symmetry_share": 1e12, "trust": 1e12, "memo_trial": 1e-6, "shortest_job": 1}
    return tuned(TREES[:1], **FREE_JOBS | numbers)


def result_of(steps):
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


def steiner(points):
    triples = combinations(range(points), 3)
    return ExactCover([list(combinations(triple, 2)) for triple in triples])


def latin_squares(side):
    cells = product(range(side), repeat=3)
    return ExactCover([("cell", r, c), ("row", r, s), ("column", c, s)] for r, c, s in cells)


def shuffled(problem):
    random = Random(1)
    options = list(problem.labelled_options())
    items = random.sample(list(problem.labels), problem.n_items)
    return ExactCover(random.sample(options, len(options)), items)


def test_the_options_of_an_orbit_are_in_equally_many_solutions(samples):
    joined = 0
    for problem, solutions in samples:
        times = Counter(option for solution in solutions for option in solution)
        for orbit in result_of(find_orbits(problem)) or []:
            assert len({times[option] for option in orbit.options}) == 1
            joined += len(orbit.options) > 1 and times[orbit.options[0]] > 0
    assert joined > 20


@pytest.mark.parametrize("rigid", [0.95, 0.5])
def test_counts_and_proofs_by_orbits_are_those_of_brute_force(samples, eager, rigid, monkeypatch):
    """With the lower share, orbits soon count as rigid, and share jobs."""
    monkeypatch.setattr("ubongo.exact.symmetry.orbits._RIGID", rigid)
    branch = mock.Mock(wraps=lookout.branch_on_orbits)
    monkeypatch.setattr(lookout, "branch_on_orbits", branch)
    reached = set()
    for problem, solutions in samples:
        with traced() as heard:
            assert count(problem, backend=eager) == len(solutions)
        if heard.times("symmetries used: (?!1$)"):
            signs = {
                "solutions": solutions,
                "none": not solutions,
                "colours": solutions and problem.colors.any(),
                "multiplicities": solutions and problem.high.max() > 1,
                "several jobs": heard.times("split into jobs: [2-9]"),
                "again": heard.times("comes back in parts"),
                "shared job": any(len(b.representatives) > 1 for b in branch.call_args.args[2]),
            }
            reached.update(sign for sign, is_seen in signs.items() if is_seen)
        for limit in (1, 7):
            assert count(problem, limit=limit, backend=eager) == min(limit, len(solutions))
        with traced() as heard:
            assert solve(problem, backend=eager) in (solutions or [None])
        if heard.times("split into jobs"):
            reached.add("hunt" if solutions else "proof")
    assert reached >= {"solutions", "none", "colours", "multiplicities", "hunt", "proof"}
    assert reached >= ({"several jobs", "again"} if rigid > 0.5 else {"shared job"})


def test_threads_and_executors_take_the_jobs_of_orbits(samples, eager):
    with many_cores(), ThreadPoolExecutor(2) as pool, traced() as heard:
        for problem, solutions in samples[:10]:
            assert count(problem, backend=eager, workers=3) == len(solutions)
            assert count(problem, backend=eager, executor=pool) == len(solutions)
            assert solve(problem, backend=eager, workers=3) in (solutions or [None])
    assert heard.times("symmetries used: (?!1$)") > 10
    assert heard.times("comes back in parts.*on a thread")


def test_a_listing_gives_every_solution_all_the_same(samples, eager):
    for problem, solutions in samples[:20]:
        assert sorted(covers(problem, backend=eager)) == sorted(solutions)


def test_a_permutation_that_only_seems_a_symmetry_is_refused(samples, eager, monkeypatch):
    """The marks are made blind to bounds, so they offer permutations that do not keep them."""
    verdicts = Counter()

    class Blind(Graph):
        def __init__(self, problem):
            super().__init__(problem)
            self._trait_marks[:] = 1

        def is_symmetry(self, options, columns):
            verdict = super().is_symmetry(options, columns)
            verdicts[verdict] += 1
            return verdict

    monkeypatch.setattr("ubongo.exact.symmetry.orbits.Graph", Blind)
    for problem, solutions in samples:
        assert count(problem, backend=eager) == len(solutions)
    assert min(verdicts[True], verdicts[False]) > 3


def test_the_check_refuses_a_permutation_that_moves_an_entry():
    graph = Graph(ExactCover(["ab", "bc", "a", "c"]))
    assert graph.is_symmetry(np.array([1, 0, 3, 2]), np.array([2, 1, 0]))
    assert not graph.is_symmetry(np.array([1, 0, 2, 3]), np.array([2, 1, 0]))


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        (steiner(13), 1_197_504_000),  # OEIS A001201
        (shuffled(steiner(13)), 1_197_504_000),
        (shuffled(latin_squares(6)), 812_851_200),  # OEIS A002860
        (ExactCover(combinations(range(36), 2)), math.prod(range(1, 36, 2))),
    ],
)
def test_the_usual_tuning_finds_large_symmetries(problem, expected):
    with traced() as heard:
        assert count(problem, backend="bitboard", timeout=60) == expected
    assert heard.times(r"symmetries used: \d{4}")


def test_plain_python_finds_them_too_while_kernels_are_compiled():
    control = mock.Mock(remaining=math.inf)
    assert (
        result_of(_stand_in(latin_squares(5), plain.engine(), control, None, None, ALONE))
        == 161_280
    )


def test_a_problem_with_no_symmetry_takes_a_few_rounds():
    problem = tangled(1, 300, 3_000, colors=True, bounds=True)
    steps = list(find_orbits(problem))
    assert 1 < len(steps) < 5


def test_a_strip_that_is_best_swept_is_not_split_by_its_colours():
    cells = list(product(range(30), range(3)))
    edges = [(a, b) for a, b in combinations(cells, 2) if math.dist(a, b) == 1]
    options = [
        [cell, *((edge, color) for edge in edges if cell in edge)]
        for cell, color in product(cells, range(9))
    ]
    problem = ExactCover(options, cells, list(product(edges, range(9))))
    with traced() as heard:
        assert count(problem, timeout=20) % (9 * 8) == 0
    assert heard.times("begins to count") <= 2


@pytest.mark.slow
def test_a_symmetric_count_that_is_stopped_again_and_again_is_exact(tmp_path, eager):
    path = tmp_path / "run.json"
    weights = set()
    with traced() as heard:
        for _ in range(100):
            begun = heard.times("begins")
            cancel = mock.Mock(is_set=lambda begun=begun: heard.times("begins") > begun + 1)
            with suppress(SearchCancelled):
                assert (
                    count(latin_squares(5), backend=eager, checkpoint=path, cancel=cancel)
                    == 161_280
                )
                break
            [account] = json.loads(path.read_text())["accounts"].values()
            weights.update(int(job["weight"], 16) for job in account["pending"])
        else:
            pytest.fail("it never ends")
    assert max(weights) > 1_000


def test_a_checkpoint_of_format_2_is_resumed(tmp_path):
    path = shutil.copy(FIXTURES / "checkpoint-2.json", tmp_path)
    with traced() as heard:
        assert count(latin_squares(7), checkpoint=path) == 61_479_419_904_000
    assert not heard.times("split into jobs")


def test_merged_copies_give_the_counts_and_solutions_of_brute_force(monkeypatch):
    monkeypatch.setattr(copies, "_LEAST_ENTRIES", 1)
    weights = Counter()
    for seed in SEEDS:
        random = Random(seed)
        options, bounds = symmetric(4 * seed + 3)
        options = [option for option in options if option[0][0] in ("a0", "a1", "a2")][:4]
        for tile in "xy":
            rests = random.choices([*options, [], [(f"{tile}0", None)]], k=3)
            for copy in range(1, random.randint(2, 4)):
                bounds[f"{tile}{copy}"] = (1, 1)
                options += [[*rest, (f"{tile}{copy}", None)] for rest in rests]
            bounds[f"{tile}0"] = (0, 1)
        bounds |= {item: (0, 2) for item in bounds if item[0] in "bc"}
        options += [[(item, None)] for item in bounds if item[0] == "a"]
        problem = build(options, bounds)
        solutions = brute_force(options, bounds)
        assert count(problem) == len(solutions)
        assert count(problem, limit=7) == min(7, len(solutions))
        assert solve(problem) in (solutions or [None])
        merged = copies.merged_copies(problem, mock.Mock())
        weights[merged.weight if merged and solutions else 1] += 1
    assert {2, 6} < weights.keys()


def test_copies_of_a_tile_may_each_have_a_name():
    named = [Tile(f"D{number}", DOMINO.shape) for number in range(32)]
    problem = encode(Puzzle(box(8, 8), named)).problem
    assert count(problem, timeout=60) == count(dominoes(8, 8)) * math.factorial(32)
    assert problem.is_solution(solve(problem, timeout=60))


@pytest.mark.parametrize("side", [30, 36])
def test_a_distinct_cover_of_a_large_board_comes_at_once(side):
    first = next(covers(dominoes(side, side), distinct=True, timeout=60))
    assert len(first) == side * side // 2
