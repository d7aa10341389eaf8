"""Life inside someone else's program. How soon a search stops is measured in benchmarks/."""

import asyncio
import gc
import multiprocessing
import shutil
import signal
import sys
import threading
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import pytest
from processes import leaving_no_thread, python
from samples import DOMINO, box, dominoes, pentominoes, pigeons

import ubongo
from ubongo import Puzzle, count, covers, solve


@pytest.mark.slow
def test_importing_refereeing_and_drawing_load_nothing_heavy_and_say_nothing():
    code = """
        import logging, sys, ubongo
        game = ubongo.GameState.start().roll(1)
        ubongo.verify(game.puzzle(0), []), ubongo.to_svg(game.board), ubongo.available_backends()
        print({"numba", "ortools", "click", "rich", "distributed"} & set(sys.modules))
        for name in ubongo.available_backends():
            ubongo.solve(game.puzzle(0), backend=name)
        print(logging.root.handlers)
    """
    assert python(code).split() == ["set()", "[]"]


@pytest.mark.parametrize("call", [solve, count, lambda *a, **k: list(covers(*a, **k))])
def test_a_time_limit_ends_a_search_and_the_next_call_works(backend, call):
    before = signal.getsignal(signal.SIGINT)
    with leaving_no_thread(), pytest.raises(TimeoutError):
        call(pigeons(70), backend=backend, timeout=0.05, workers=2)
    assert signal.getsignal(signal.SIGINT) == before
    assert count(dominoes(4, 4), backend=backend) == 36


def test_the_time_limit_covers_the_encoding():
    class Unreached:
        name = "unreached"

        def solutions(self, problem, control):
            raise AssertionError

    large = Puzzle(box(100, 100), [], ubongo.load_tiles("pentominoes").pieces * 200)
    with pytest.raises(ubongo.SearchTimeout):
        solve(large, backend=Unreached(), timeout=0.001)


def test_a_search_reports_progress_and_is_cancelled_from_another_thread(backend):
    cancel, reported, reports = threading.Event(), threading.Event(), []

    def note(progress):
        reports.append(progress)
        if progress.stage == "search":
            reported.set()

    with ThreadPoolExecutor() as pool:
        running = pool.submit(count, pigeons(70), backend=backend, cancel=cancel, progress=note)
        assert reported.wait(120)
        cancel.set()
        with pytest.raises(ubongo.SearchCancelled):
            running.result(60)
    assert all(0 <= progress.fraction <= 1 for progress in reports)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.slow
def test_ctrl_c_reaches_the_host_during_and_after_a_search():
    code = """
        import os, signal, threading, time, samples, ubongo
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for backend in ("algox", "bitboard", "cpsat"):
            ubongo.warm_up(backend)
            search = lambda: ubongo.count(samples.pigeons(70), backend=backend)
            for work in (search, lambda: time.sleep(60)):
                timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
                try:
                    timer.start()
                    work()
                except KeyboardInterrupt:
                    timer.join()
                    total = ubongo.count(samples.dominoes(4, 4), backend=backend)
                    print(threading.active_count(), total)
        held = ubongo.covers(samples.dominoes(8, 8), backend="cpsat")
        next(held)  # Still open when the program ends.
    """
    assert python(code).splitlines() == ["1 36"] * 6


def test_cancelling_stops_a_listing_at_the_next_cover():
    cancel = threading.Event()
    found = covers(dominoes(4, 4), cancel=cancel)
    next(found)
    cancel.set()
    with pytest.raises(ubongo.SearchCancelled):
        next(found)


def test_an_abandoned_iterator_leaves_no_thread(backend):
    with leaving_no_thread():
        found = covers(dominoes(8, 8), backend=backend, workers=2)
        assert len(list(islice(found, 300))) == 300
        del found


def test_threads_and_asyncio_get_right_results(backend):
    async def together():
        calls = (asyncio.to_thread(count, dominoes(2, n), backend=backend) for n in range(1, 11))
        return await asyncio.gather(*calls)

    assert asyncio.run(together()) == [1, 2, 3, 5, 8, 13, 21, 34, 55, 89]


def test_the_kernels_let_other_threads_run():
    from ubongo.exact.strategies.frontier import sweep
    from ubongo.exact.strategies.mrv import dense, sparse
    from ubongo.exact.strategies.scan import kernel as scan

    for kernel in (dense.tally, dense.advance, sparse.search, scan.scan, sweep.sweep):
        kernel.load(ubongo.Control())
        assert kernel._dispatcher.targetoptions["nogil"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, [pentominoes(6, 10)] * 8)) == [9356] * 8


def counts(_):
    return [
        count(dominoes(4, 4), backend=name, workers=2) for name in ("algox", "bitboard", "cpsat")
    ]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods()))
)
@pytest.mark.slow
def test_a_child_process_gets_right_results(method):
    assert counts(None) == [36] * 3
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert pool.submit(counts, None).result(120) == [36] * 3


@pytest.mark.slow
def test_the_same_call_gives_the_same_result_in_every_process():
    code = """
        import itertools, samples, ubongo
        words = ubongo.ExactCover([{"ab", "cd"}, {"cd", "ef"}, {"ab"}, {"ef"}, {"cd"}])
        for backend in ("algox", "bitboard", "cpsat"):
            print(list(ubongo.covers(words, backend=backend)))
            print(*itertools.islice(ubongo.covers(samples.dominoes(4, 6), backend=backend), 5))
        print(*itertools.islice(ubongo.covers(samples.pentominoes(6, 10), workers=2), 0, None, 999))
    """
    assert python(code, PYTHONHASHSEED=1) == python(code, PYTHONHASHSEED=2)


def growth(work):
    """The bytes that are still held after the work."""
    gc.collect()
    tracemalloc.start()
    try:
        work()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_different_puzzles_and_streamed_covers_leave_nothing_behind():
    def solve_many(numbers):
        for n in numbers:
            tile = ubongo.Tile(f"t{n}", box(1, 2))
            assert count(Puzzle(box(2, 2).moved((n, n)), [tile, DOMINO])) == 4

    solve_many(range(50))
    assert growth(lambda: solve_many(range(50, 550))) < 50_000
    found = covers(dominoes(8, 8))
    next(islice(found, 5000, None))
    assert growth(lambda: next(islice(found, 30_000, None))) < 1_000_000


WEIGH = """
    import logging, ubongo
    from ubongo.exact.jit import compiler
    from ubongo.exact.orders.compiled import weigh
    from ubongo.exact.orders.maker import ItemIndex, np
    compiler._kernels.clear()  # So no other is compiled along with it.
    logging.disable()
    stages = []
    control = ubongo.Control(progress=lambda progress: stages.append(progress.stage))
    starts, entries, totals = np.array([0, 1, 3]), np.array([0, 0, 1]), np.zeros(2)
    by_item = ItemIndex(starts, entries, np.ones(2), totals, totals)
    weigh.load(control)(starts, entries, by_item, starts, 0)
    print(totals.tolist() == [2, 1], "compile" in stages)
"""


@pytest.mark.slow
def test_a_cold_cache_is_shared_and_a_damaged_one_only_costs_a_compile(tmp_path):
    def run(**changes):
        """The smallest of kernels stands for them all."""
        return python(WEIGH, NUMBA_CACHE_DIR=tmp_path, **changes)

    with ThreadPoolExecutor(2) as pool:
        assert all(one.startswith("True") for one in pool.map(lambda _: run(), range(2)))
    (index,), (compiled,) = tmp_path.rglob("*.nbi"), tmp_path.rglob("*.nbc")
    data = compiled.read_bytes()
    # Sound as a pickle, but not as code.
    compiled.write_bytes(data[:400] + b"\xcc" * 400 + data[800:])
    assert [run(), run()] == ["True True", "True False"]
    for stage in ("True True", "True False"):  # Another kind of processor shares the folder.
        assert run(NUMBA_CPU_NAME="generic") == stage
    assert run() == "True False"
    index.write_bytes(b"")
    assert run() == "True True"


@pytest.mark.slow
def test_nowhere_to_write_only_costs_a_compile(tmp_path):
    """Files stand where the cache folders would go, which stops the superuser too."""
    package = shutil.copytree(
        Path(ubongo.__file__).parent,
        tmp_path / "ubongo",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for start in package.rglob("__init__.py"):
        start.with_name("__pycache__").touch()
    wall = package / "__pycache__"
    homes = {"HOME": wall, "XDG_CACHE_HOME": wall, "NUMBA_CACHE_DIR": "", "TMPDIR": tmp_path}
    printed = python(f"{WEIGH}\n    print(ubongo.__file__)", tmp_path, **homes)
    assert printed.splitlines() == ["True True", str(package / "__init__.py")]
    assert not list(tmp_path.rglob("*.nbc"))
