"""Plain problems against brute force, on each backend and in each kernel."""

import gc
import math
from dataclasses import replace
from functools import partial
from itertools import combinations
from random import Random
from unittest import mock

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from paths import KERNEL_PATHS, SCAN, TREES, taking, traced, tuned
from processes import python
from samples import box, dominoes, fibonacci, pentominoes, problems

import ubongo
from ubongo import Control, ExactCover, Puzzle, Shape, Tile, count, covers, encode, polyforms, solve
from ubongo.exact import batch
from ubongo.exact.backends.registry import resolve
from ubongo.exact.jit.resumable import Search
from ubongo.exact.orders import tables
from ubongo.exact.orders.compiled import CompiledRunner
from ubongo.exact.orders.order import Orders
from ubongo.exact.problem.derived import allowed_options, loosened
from ubongo.exact.strategies.frontier.state import IS_MERGING, LEVEL
from ubongo.exact.strategies.frontier.sweep import Sweep
from ubongo.exact.strategies.mrv.dense import short_tallies
from ubongo.exact.strategies.mrv.strategy import Mrv
from ubongo.exact.strategies.scan.kernel import Scan
from ubongo.exact.work import Goal


def check(options, bounds, expected=None, **how):
    problem = ExactCover(options, items=list(bounds), bounds=bounds)
    expected = oracle.solutions(options, bounds) if expected is None else expected
    assert sorted(covers(problem, **how)) == sorted(expected)
    assert count(problem, **how) == len(expected)
    assert count(problem, limit=2, **how) == min(2, len(expected))
    assert solve(problem, **how) in (expected or [None])


def roomy(seed):
    """A random problem with more options than trying every subset could bear."""
    random = Random(seed)
    once = list(range(random.randint(5, 9)))
    options = [
        random.sample(once, random.choice([1, 2, 2, 3]))
        + random.sample("xyz", random.randint(0, 1))
        for _ in range(random.randint(12, 26))
    ]
    bounds = dict.fromkeys(once, (1, 1))
    for item in "xyz":
        low = random.choice([0, 0, 0, 1, 2])
        bounds[item] = (low, low + random.choice([0, 1, 1, 2, 10**30]))
    return options, dict(random.sample(list(bounds.items()), len(bounds)))


@settings(max_examples=60)
@given(drawn=problems())
def test_each_backend_honours_any_bounds(backend, drawn):
    check(*drawn, backend=backend)


@pytest.mark.parametrize("path", KERNEL_PATHS)
@pytest.mark.slow
def test_each_path_honours_any_bounds(path):
    @settings(max_examples=15)
    @given(problems())
    def small(drawn):
        check(*drawn, **how)

    with taking(path) as how:
        small()
        for options, bounds in map(roomy, range(30)):
            check(options, bounds, oracle.solutions_by_item(options, bounds), **how)


def orders_of(problem):
    return Orders(problem, allowed_options(problem, problem.high), CompiledRunner(Control()))


def scanned(problem, *, listing, add_forward_checking=False, **sizes):
    """A scan's solutions, or their number, with these sizes for its memo and its bursts."""
    orders = orders_of(problem)
    control = Control()
    found = []
    built = tables.build(orders.problem, orders.given.schedule, control)
    scan = type("Sized", (Scan,), sizes)(built, orders.problem.n_options, Goal(listing), control)
    scan.estimate(1)
    if add_forward_checking:
        scan.add_forward_checking()
    while not scan.done:
        found += [row for rows in scan.run(12).solutions for row in orders.numbers[rows].tolist()]
    return sorted(tuple(sorted(row)) for row in found) if listing else scan.total


SCANS = {
    "a memo that is full, and grows": {"memo_entries": 2},
    "bursts alone": {"allowance": 0},
    "bursts that overflow": {"allowance": 0, "queue_rows": 4},
    "forward checking": {"add_forward_checking": True},
}


@pytest.mark.parametrize("sizes", SCANS.values(), ids=SCANS)
def test_a_scan_is_right_whatever_room_it_has(sizes):
    for options, bounds in map(roomy, range(40)):
        problem = ExactCover(options, items=list(bounds), bounds=bounds)
        expected = sorted(oracle.solutions_by_item(options, bounds))
        assert scanned(problem, listing=True, **sizes) == expected
        assert scanned(problem, listing=False, **sizes) == len(expected)


@pytest.mark.parametrize("path", ["scan", "sweep", "wide"])
def test_any_number_of_items_may_be_in_play(path):
    """Idle items, all in the same options, take up bits."""
    with taking(path) as how:
        for seed, idle in enumerate([7, 15, 16, 31, 32, 47, 48, 55, 61, 62, 63, 64, 126, 130]):
            options, bounds = roomy(seed)
            extra = [("idle", n) for n in range(idle)]
            options = [option + extra * (0 in option or seed % 2 in option) for option in options]
            bounds |= dict.fromkeys(extra, (0, 1))
            check(options, bounds, oracle.solutions_by_item(options, bounds), **how)


@pytest.mark.parametrize("reach", [1, 8, 9, 24, 25, 32, 33, 48, 49, 61, 62, 63, 64, 130])
def test_an_option_may_reach_any_distance(reach):
    """A row of cells, covered by single ones and at most one bar."""
    length = reach + 9
    bars = [[*range(start, start + reach + 1), "bar"] for start in range(length - reach)]
    problem = ExactCover([[cell] for cell in range(length)] + bars, secondary=["bar"])
    with taking("sweep") as how:
        assert count(problem, **how) == 1 + len(bars)
    with taking("scan", "scan finishes" if reach < 63 else "mrv finishes") as how:
        assert count(problem, **how) == len(set(covers(problem, **how))) == 1 + len(bars)
    if reach < 63:
        assert scanned(problem, listing=False, allowance=0) == 1 + len(bars)


@pytest.mark.parametrize("alike", [62, 63, 64, 126, 127, 200])
def test_an_item_may_have_any_number_of_options(alike):
    problem = ExactCover([["a"]] * alike + [["b"]] * 3 + [["a", "b"]])
    assert count(problem) == len(set(covers(problem))) == 3 * alike + 1
    for sizes in SCANS.values():
        assert len(set(scanned(problem, listing=True, **sizes))) == 3 * alike + 1


@pytest.mark.parametrize("items", [1023, 1024, 1025, 3000])
def test_the_sparse_kernel_finds_the_least_key_in_any_run(items):
    """All but three items have one option, and those are far apart."""
    options = [[item] for item in range(items)] + [[0, items - 1], [0, items // 2]]
    with taking("sparse") as how:
        assert count(ExactCover(options), **how) == 3


def test_the_dense_kernel_copies_its_table_as_options_run_out():
    found = list(covers(pentominoes(4, 15), backend=tuned([Mrv])))
    assert len(set(found)) == len(found) == 4 * 368
    assert all(ubongo.verify(cover.puzzle, cover) for cover in found)


def test_the_scans_memo_grows_while_it_pays():
    with traced() as heard:
        total = count(dominoes(10, 10), backend=tuned(TREES), timeout=60)
    assert total == 258_584_046_368  # OEIS A004003
    assert heard.times("scan finds that states merge") == heard.times("scan finishes") > 0


@settings(max_examples=40)
@given(drawn=problems(), data=st.data())
def test_a_batch_gives_each_task_its_own_answer(drawn, data):
    """A task is the same options under other bounds. With a tiny budget, it is searched anew."""
    options, bounds = drawn
    problem = ExactCover(options, items=list(bounds), bounds=bounds)
    others = st.sampled_from([(0, 0), (1, 1), (0, 1), (1, 3), (2, 2)])
    once = st.sampled_from([(1, 1), (1, 1), (0, 0)])
    tasks = [
        {item: data.draw(others if item in "xyz" else once) for item in bounds} for _ in range(3)
    ]
    low, high = np.array([list(task.values()) for task in tasks]).transpose(2, 0, 1)
    control = ubongo.Control()
    fast = resolve("bitboard", control)
    brief = replace(fast, batch=partial(short_tallies, budget=1))
    for engine in (fast, brief, resolve("algox", control)):
        tallies = batch.tallies(problem, low, high, engine, control)
        for task, (total, first) in zip(tasks, tallies, strict=True):
            expected = oracle.solutions(options, task)
            assert total == len(expected)
            assert tuple(sorted(first)) in expected if expected else first is None


@pytest.mark.parametrize("length", [25, 26, 27, 28, 88, 89, 90, 91, 92, 93, 180, 2000, 20_000])
def test_counts_never_wrap(length):
    assert count(dominoes(2, length)) == fibonacci(length + 1)


@pytest.mark.parametrize("idle", [0, 70])
def test_a_sweep_does_a_level_again_when_its_states_or_counts_outgrow_it(idle):
    """The partitions of a set of seven, between items that may each take any of ten options."""
    parts = [some for k in range(1, 8) for some in combinations(range(7), k)]
    extra = [("idle", n) for n in range(idle)]
    options = [[*some, *extra * (0 in some)] for some in parts]
    for free in (16, 17, 34, 35):  # Just past one limb, and on both sides of two.
        choices = [[("free", n)] for n in range(free) for _ in range(10)]
        problem = ExactCover(choices[:100] + options + choices[100:], secondary=extra)
        with taking("sweep") as how:
            assert count(problem, **how) == 877 * 10**free  # OEIS A000110


def test_a_count_too_large_for_the_scan_is_left_to_the_sweep():
    afterwards = mock.Mock(is_set=lambda: heard.times("scan gives up"))
    with traced() as heard, pytest.raises(ubongo.SearchCancelled):  # With no sweep, no answer.
        count(dominoes(2, 100), backend=tuned(SCAN), cancel=afterwards, timeout=60)
    assert count(dominoes(2, 3000), workers=3) == fibonacci(3001)


@pytest.mark.slow
def test_a_count_keeps_its_memo_however_far_tiles_reach():
    bar, domino = Tile("I", box(1, 70)), Tile("D", box(1, 2))
    assert count(Puzzle(box(1, 200), [bar] * 2, [domino] * 100)) == 32 * 31 // 2
    wide = Puzzle(box(4, 36), [Tile("I", box(1, 20))] * 2, [domino] * 60)
    with traced() as heard:
        assert count(wide, timeout=60) == oracle.count_by_profile(wide)
    assert heard.times("sweep finishes")


def test_a_narrower_order_that_misses_the_window_does_not_rule_out_the_scan():
    y = Tile("Y", Shape.parse("####/.#.."))
    with traced() as heard:
        assert count(Puzzle(box(15, 15), [y] * 45)) == 1_696
    assert heard.times("scan finishes")


def test_set_partitions_are_counted_by_the_bell_numbers():
    subsets = [some for k in range(1, 13) for some in combinations(range(12), k)]
    assert count(ExactCover(subsets)) == 4_213_597  # OEIS A000110


def test_the_order_of_items_and_options_does_not_matter():
    """Taken in the order given, this count would never end."""
    cells, random = sorted(box(12, 12).cells), Random(1)
    pairs = [(a, b) for a, b in combinations(cells, 2) if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1]
    problem = ExactCover(random.sample(pairs, len(pairs)), random.sample(cells, len(cells)))
    assert count(problem, timeout=60) == 53_060_477_521_960_000  # OEIS A004003


def test_progress_is_roughly_true_where_states_merge():
    orders = orders_of(encode(dominoes(16, 16)).problem)
    steps = []
    sweep = Sweep(orders.problem, orders.for_sweep, Control())
    while not sweep.done:
        steps.append(sweep.run(100_000).fraction)
    assert max(steps) > 0.7
    assert max(np.diff(steps)) < 0.3


@pytest.mark.parametrize("room", [{"mask_bytes": 0}, {"level_bytes": 200}])
def test_a_sweep_with_no_room_gives_up(room):
    orders = orders_of(encode(dominoes(8, 8)).problem)
    sweep = type("Cramped", (Sweep,), room)(orders.problem, orders.for_sweep, Control())
    while sweep.remaining < math.inf:
        assert not sweep.run(1000).done


def test_a_second_sweep_keeps_the_callers_order():
    puzzle = Puzzle(box(3, 60), [], [Tile("I", box(1, 22))] * 8 + [Tile("D", box(1, 2))] * 90)
    with traced() as heard:
        total = count(puzzle, timeout=60)
    assert total == count(Puzzle(puzzle.region.turned(), [], puzzle.spares), timeout=60)
    assert heard.times("second sweep finishes")


@pytest.mark.slow
def test_every_kernel_is_called_with_the_types_that_it_was_compiled_for():
    """numba checks them only in development mode."""
    code = """
        import gc, paths, samples, ubongo
        from ubongo.exact.jit.compiler import Kernel
        bars = [ubongo.Tile("I", samples.box(1, 14))] * 2
        ubongo.count(ubongo.Puzzle(samples.box(5, 42), bars, [samples.DOMINO] * 105))
        ubongo.count(samples.dominoes(10, 10), limit=10**11), ubongo.audit()
        ubongo.count(samples.pentominoes(6, 10)), ubongo.solve(samples.dominoes(40, 40))
        colored = samples.tangled(0, 12, 50, colors=True, bounds=True)
        for strategy in (paths.Mrv, paths.AlwaysSparse, paths.Cdcl):
            for problem in (samples.pigeons(3), colored):
                ubongo.solve(problem, backend=paths.tuned([strategy]))
        ubongo.count(samples.pigeons(9))
        with paths.taking("wide") as how:
            ubongo.count(samples.pentominoes(3, 20), **how)
        kernels = [one for one in gc.get_objects() if isinstance(one, Kernel)]
        print(len(kernels) > 20, [one._function for one in kernels if not one._compiled])
        try:
            kernels[0]._compiled(*[None] * len(kernels[0]._dispatcher.signatures[0]))
        except TypeError as error:
            print("No matching definition" in str(error))
    """
    assert python(code, PYTHONDEVMODE=1) == "True []\nTrue"


def test_a_bound_is_lifted_just_when_the_other_items_enforce_it():
    def lifted(copies):
        spares = [Tile("D", box(1, 2))] * copies + [Tile("I", box(1, 3))] * 3
        problem = encode(Puzzle(box(3, 5), [Tile("L", Shape.parse("##/#."))], spares)).problem
        loose = loosened(problem)
        assert count(loose, backend="algox") == count(problem, backend="algox")
        return [problem.labels[item] for item in np.flatnonzero(loose.high != problem.high)]

    assert lifted(7) == ["D"]
    assert lifted(6) == []


def test_idle_bounds_cost_a_plain_problem_nothing():
    puzzle = Puzzle(box(6, 12), spares=list(polyforms(4).values()) * 18)
    *_, last = tuned().search(encode(puzzle).problem, Goal(listing=False), Control())
    assert last.total == count(puzzle)
    assert last.work < 10_000_000  # With a counter for each tile it is a hundred times that.


def test_a_search_frees_its_tables_without_waiting_for_the_collector():
    gc.collect()
    before = sum(isinstance(one, Search) for one in gc.get_objects())
    gc.disable()
    try:
        assert count(pentominoes(4, 15)) == 1472
        assert count(dominoes(8, 8)) == 12_988_816
        assert sum(isinstance(one, Search) for one in gc.get_objects()) == before
    finally:
        gc.enable()


@pytest.mark.parametrize(("level_bytes", "is_cramped"), [(2**27, False), (2**12, True)])
def test_a_sweep_that_skips_merges_counts_the_same(level_bytes, is_cramped):
    """A level that does not fit unmerged is done again, so it is seen both ways."""
    puzzle = Puzzle(box(6, 8), [Tile("L", "###/#..")] * 12)
    orders = orders_of(encode(puzzle).problem)
    levels = [set(), set()]
    with mock.patch.object(Sweep, "level_bytes", level_bytes):
        kernel = Sweep(orders.problem, orders.for_sweep, Control())
        while not kernel.done:
            assert kernel.run(50).remaining < math.inf
            level, merges = kernel._state.registers[[LEVEL, IS_MERGING]].tolist()
            levels[merges].add(level)
    unmerged, merged = levels
    assert kernel.total == count(puzzle, backend="algox")
    assert unmerged - merged
    assert bool(unmerged & merged) == is_cramped


@pytest.mark.parametrize(("low", "high"), [(2, 2), (3, 3), (0, 2)])
def test_many_equal_options_are_counted_without_visiting_each_choice(low, high):
    problem = ExactCover(["a"] * 10_000, bounds={"a": (low, high)})
    assert count(problem) == sum(math.comb(10_000, k) for k in range(low, high + 1))
