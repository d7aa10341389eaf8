"""A count on the GPU, from the host's side.

The states at some depth, a few million, are the frontier. Each thread takes one after another, and
searches it depth first. A launch ends after a fixed number of steps, with every stack parked in the
GPU's memory, so that the host can look at the clock.
"""

import threading
from collections.abc import Generator
from typing import Any

import numpy as np
from numba import config, cuda

from ubongo._base.control import Control
from ubongo._exact.work import Report

from . import gpu_device as kernels
from .tables import Tables

# The simulator runs each thread as one of Python's.
THREADS, THREADS_IN_A_BLOCK, FRONTIER = (4, 2, 8) if config.ENABLE_CUDASIM else (2**18, 128, 2**22)
STEPS_IN_A_LAUNCH = 32 if config.ENABLE_CUDASIM else 4096  # for each thread
_WORK_OF_A_LAUNCH = 1_000_000  # A guess, as this has not been timed.
STACK_BYTES = 2**29  # for all of them

_lock = threading.Lock()  # One count at a time has the GPU, so that its memory stays bounded.


def count(tables: Tables, control: Control) -> Generator[Report, None, None]:
    """A whole scan, a launch at a time. It expects no work, as nothing else could catch it up."""
    while not _lock.acquire(timeout=0.01):
        control.check()
    try:
        run = _Run(tables, control)
        size, work = run.grow_frontier(), 0
        while taken := run.search(size):
            yield Report(work := work + _WORK_OF_A_LAUNCH, run.total, (), 0, taken / size)
    finally:
        _lock.release()
    yield Report(work + _WORK_OF_A_LAUNCH, run.total, done=True)


class _Run:
    def __init__(self, tables: Tables, control: Control) -> None:
        self._control, self.total = control, 0
        self._kernels = kernels.for_widths(tables.window_bytes, tables.side_bytes, control)
        arrays = map(cuda.to_device, (tables.jumps, tables.options, tables.free))
        self._tables = (*arrays, tables.side.slack, tables.side.needed, tables.blocks)
        self._frontier = cuda.device_array((FRONTIER, kernels.STATE), np.int64)
        self._spare = cuda.device_array((FRONTIER, kernels.STATE), np.int64)
        self._frontier[:1].copy_to_device(np.array([[0, 0, tables.side.start]], np.int64))
        # A level of the stack has covered an item, and `jumps` has a place for each of those.
        depth = len(tables.jumps) - tables.blocks
        most = STACK_BYTES // (8 * kernels.LEVEL * depth * THREADS_IN_A_BLOCK)
        self._threads = min(THREADS, max(most, 1) * THREADS_IN_A_BLOCK)
        self._stacks = cuda.device_array((depth, kernels.LEVEL, self._threads), np.int64)
        self._heights = cuda.to_device(np.zeros(self._threads, np.int64))
        self._taken = 0

    def grow_frontier(self) -> int:
        """Go a level deeper for as long as that fits, and return the number of states."""
        size = 1
        while size:
            self._control.check()
            counters = self._launch(self._kernels.grow, self._frontier, size, self._spare)
            if counters.item(kernels.NEXT) > FRONTIER:
                break
            self.total += counters.item(kernels.FOUND)
            size = counters.item(kernels.NEXT)
            self._frontier, self._spare = self._spare, self._frontier
        return size

    def search(self, size: int) -> int:
        """One launch. Return how many of the frontier's states have been taken, or 0 at the end."""
        arguments = self._frontier, size, self._stacks, self._heights, STEPS_IN_A_LAUNCH
        counters = self._launch(self._kernels.search, *arguments)
        self.total += counters.item(kernels.FOUND)  # Those of one launch are too few to wrap.
        self._taken = min(counters.item(kernels.NEXT), size)
        return self._taken if counters.item(kernels.PARKED) or self._taken < size else 0

    def _launch(self, kernel: Any, *arguments: object) -> Any:
        counters = np.zeros(kernels.PARKED + 1, np.int64)
        counters[kernels.NEXT] = self._taken
        on_device = cuda.to_device(counters)
        grid = self._threads // THREADS_IN_A_BLOCK, THREADS_IN_A_BLOCK
        kernel[grid](*self._tables, on_device, *arguments)
        return on_device.copy_to_host()
