"""Checks of `cuda`, for a process of their own: numba picks its simulator when it is imported."""

import gc
import weakref
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from types import SimpleNamespace
from unittest import mock

import conftest  # noqa: F401  It seeds the properties.
import oracle
import pytest
from hypothesis import assume, given, settings
from numba import cuda
from paths import FREE_SET_UP, SCAN, traced, tuned
from samples import box, dominoes, filled, pentominoes, puzzles

import ubongo
from ubongo import BackendError, Control, count
from ubongo.exact.orders import tables
from ubongo.exact.orders.order import Orders
from ubongo.exact.orders.runner import Runner
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.problem.derived import allowed_options
from ubongo.exact.strategies.gpu import host as gpu_host
from ubongo.exact.strategies.gpu.device import BUSY, NEXT, PARKED
from ubongo.exact.strategies.gpu.strategy import Gpu


def tables_of(puzzle):
    problem = ubongo.encode(puzzle).problem
    orders = Orders(problem, allowed_options(problem), Runner(Control()))
    return tables.build(orders.problem, orders.given.schedule, Control())


def total_of(built):
    return [*gpu_host.count(built, Control())][-1].total


class Memory:
    """As with a driver, an array takes up room until it is dropped and the queue is cleared."""

    def __init__(self, error):
        self.arrays = []
        self.peak = 0
        self._error = error

    @property
    def held(self):
        return sum(size for _, size in self.arrays)

    def take(self, make, *arguments):
        if self._error and len(self.arrays) > 5:
            raise self._error
        array = make(*arguments)
        self.arrays.append((weakref.ref(array), array.nbytes))
        self.peak = max(self.peak, self.held)
        return array

    def clear(self):
        gc.collect()  # The simulator's threads are in cycles.
        self.arrays = [(array, size) for array, size in self.arrays if array() is not None]


@contextmanager
def watched(error=None, **sizes):
    memory = Memory(error)
    context = SimpleNamespace(memory_manager=SimpleNamespace(deallocations=memory))
    driver = SimpleNamespace(
        to_device=partial(memory.take, cuda.to_device),
        device_array=partial(memory.take, cuda.device_array),
        current_context=lambda: context,
    )
    real = SimpleNamespace(ENABLE_CUDASIM=False)
    gc.freeze()  # Then a collection is quick.
    with mock.patch.multiple(gpu_host, cuda=driver, config=real, **sizes):
        yield memory


def check_the_counts_of_brute_force():
    ubongo.check_backend("cuda")
    how = {"backend": tuned([*SCAN, Gpu], "cuda", **FREE_SET_UP | {"memo_trial": 0.1})}

    @settings(max_examples=40)
    @given(puzzles())
    def check(puzzle):
        assume(count(puzzle, limit=150) < 150)
        assert count(puzzle, **how) == len(oracle.covers(puzzle))

    with traced() as heard:
        check()
    assert heard.times("gpu finishes") > 5
    tiles = [*ubongo.polyforms(5).pieces, *ubongo.polyforms(6).pieces]
    wide = ubongo.Puzzle(box(4, 4), spares=tiles)
    with traced() as heard:
        assert count(wide, **how) == count(wide) > 0  # A group of several blocks.
    assert heard.times("gpu finishes")


def check_that_memory_is_sized_to_the_job_and_given_back():
    built = tables_of(dominoes(4, 4))
    own = built.jumps.nbytes + built.options.nbytes + built.free.nbytes
    for frontier in (2**21, 4):  # With the second, it needs stacks.
        with watched(THREADS=2**18, FRONTIER=frontier) as memory:
            assert total_of(built) == 36
        assert own < memory.peak < own + 8_000
        assert memory.held == 0


def check_that_parked_stacks_are_shared_out():
    launch = gpu_host._Run._launch
    launches = []

    def noted(run, name, threads, taken, *arguments):
        launches.append((name, threads, arguments, launch(run, name, threads, taken, *arguments)))
        return launches[-1][-1]

    with (
        mock.patch.object(gpu_host._Run, "_launch", noted),
        mock.patch.object(gpu_host, "STEPS_IN_A_LAUNCH", 8),
    ):
        assert total_of(tables_of(dominoes(4, 6))) == 281
    gathered = 0
    for (name, threads, arguments, counters), following in pairwise(launches):
        is_all_taken = name == "search" and counters[NEXT] >= arguments[1]
        if is_all_taken and 0 < 2 * counters[BUSY] <= threads:
            assert (following[0], following[-1][NEXT]) == ("gather", counters[PARKED])
            gathered += 1
    assert gathered > 1


def check_that_the_memo_has_its_trial_first():
    with traced() as heard:  # Its states are seen to merge only once its symmetry has been used.
        assert count(filled(box(15, 15), "####/.#.."), backend="cuda", timeout=60) == 1_696
    assert not heard.times("gpu")

    for _ in range(2):  # The second would wait for ever, if the first had kept the GPU.
        records = []
        with traced() as heard:
            heard.addFilter(lambda record, records=records: records.append(record) or True)
            stop = mock.Mock(is_set=lambda heard=heard: heard.times("gpu leads"))
            with pytest.raises(ubongo.SearchCancelled) as kept:
                count(pentominoes(3, 4, 5), backend="cuda", cancel=stop, timeout=60)
        assert kept.traceback  # It holds every frame.
        work = records[-1].trace.work
        assert max(work["scan"], work["wide"]) >= Tuning().memo_trial  # Whichever led.
        assert heard.times("symmetries used: 8")  # Before it went there.


def check_that_a_drivers_error_is_a_backend_error():
    built = tables_of(dominoes(4, 4))
    failure = type("CudaAPIError", (Exception,), {"__module__": "numba.cuda.cudadrv.driver"})
    words = "^the GPU has failed: CudaAPIError: out of memory; 'auto' runs everywhere$"
    with watched(failure("out of\nmemory")) as memory, pytest.raises(BackendError, match=words):
        total_of(built)
    assert memory.peak > memory.held == 0
    with watched(KeyError("a fault of our own")), pytest.raises(KeyError):
        total_of(built)
    assert total_of(built) == 36


def check_that_no_launch_has_so_few_blocks_that_numba_warns():
    built = tables_of(dominoes(2, 4))
    blocks = []
    kernel = type(cuda.jit(lambda: None))
    configure = kernel.__getitem__

    def noted(self, grid):
        blocks.append(grid[0])
        return configure(self, grid)

    with mock.patch.object(kernel, "__getitem__", noted), watched(FRONTIER=1):
        assert total_of(built) == 5
    assert min(blocks) == gpu_host.LEAST_BLOCKS > gpu_host.THREADS // gpu_host.THREADS_IN_A_BLOCK
