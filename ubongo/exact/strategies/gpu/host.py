"""A count on the GPU, from the host's side.

The states at some depth, up to a few million, are the frontier. Each thread takes one after
another, and searches it depth first. A launch ends after a fixed number of steps, with every stack
parked in the GPU's memory, so that the host can look at the clock. Once half the threads have
nothing left to take, the parked states become a new frontier.
"""

import math
import threading
from collections.abc import Generator
from contextlib import closing, suppress
from typing import Any

import numpy as np
from numba import config, cuda

from ubongo.base.control import Control
from ubongo.base.errors import BackendError
from ubongo.base.wording import printable
from ubongo.exact.orders.tables import Tables
from ubongo.exact.work import Report

from . import device as gpu_device
from .device import BUSY, FOUND, NEXT, PARKED, STATE

# The simulator runs each thread as one of Python's.
THREADS, THREADS_IN_A_BLOCK, FRONTIER = (4, 2, 8) if config.ENABLE_CUDASIM else (2**18, 128, 2**21)
STEPS_IN_A_LAUNCH = 32 if config.ENABLE_CUDASIM else 4096  # for each thread
# numba-cuda warns of a launch with fewer blocks. The threads that are not needed return at once.
LEAST_BLOCKS = 3 if config.ENABLE_CUDASIM else 128
_WORK_OF_A_LAUNCH = 1_000_000  # A guess, as this has not been timed.
STACK_BYTES = 2**28  # for all of them

_lock = threading.Lock()  # One count at a time has the GPU, so that its memory stays bounded.


def count(tables: Tables, control: Control) -> Generator[Report, None, None]:
    """A whole scan, a launch at a time. It expects no work, as nothing else could catch it up."""
    while not _lock.acquire(timeout=0.01):
        control.check()
    run, work = _Run(tables), 0
    try:
        with closing(run.launches(control)) as launches:
            for fraction in launches:
                yield Report(work := work + _WORK_OF_A_LAUNCH, run.total, (), 0, fraction)
    except Exception as error:
        if not type(error).__module__.startswith(("numba", "cuda")):
            raise
        cause = printable(" ".join(f"{type(error).__name__}: {error}".split()))
        raise BackendError(f"the GPU has failed: {cause}; 'auto' runs everywhere") from error
    finally:
        with suppress(Exception):  # A driver that has failed may fail again.
            run.free("tables", "counters", "frontier", "children", "stacks", "heights")
        _lock.release()
    yield Report(work + _WORK_OF_A_LAUNCH, run.total, done=True)


class _Run:
    """It alone holds what is in the GPU's memory, and only while that is needed."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self.total = tables, 0
        self._held: dict[str, Any] = {}

    def free(self, *names: str) -> None:
        """numba would put that off until much more had been freed."""
        for name in names:
            self._held.pop(name, None)
        if not config.ENABLE_CUDASIM:
            cuda.current_context().memory_manager.deallocations.clear()

    def launches(self, control: Control) -> Generator[float, None, None]:
        """After each launch that searches, a guess at the share that is done."""
        tables, held, done = self._tables, self._held, 0.0
        self._kernels = gpu_device.for_widths(tables.window_bytes, tables.side_bytes, control)
        arrays = [cuda.to_device(one) for one in (tables.jumps, tables.options, tables.free)]
        held["tables"] = (*arrays, tables.side.slack, tables.side.needed, tables.blocks)
        del arrays
        held["counters"] = cuda.device_array(BUSY + 1, np.int64)
        root = _root(tables)
        held["frontier"] = cuda.to_device(np.array([root], np.int64)) if root[-1] else ()
        while size := self._grow(control):
            for taken in self._search(size):
                yield (done := max(done, 0.9 * taken / size))

    def _grow(self, control: Control) -> int:
        """Go a level deeper for as long as that fits, and return the number of states."""
        held, size = self._held, len(self._held["frontier"])
        while size:
            control.check()
            room = 1
            while True:  # The first launch only counts the children.
                self.free("children")
                held["children"] = cuda.device_array((room, STATE), np.int64)
                counters = self._launch("grow", size, 0, "frontier", size, "children")
                if counters[NEXT] > FRONTIER:
                    self.free("children")
                    return size
                if counters[NEXT] <= room:
                    break
                room = counters[NEXT]
            self.total, size = self.total + counters[FOUND], counters[NEXT]
            held["frontier"] = held.pop("children")
        return 0

    def _search(self, size: int) -> Generator[int, None, None]:
        """How many of the frontier's states have been taken. What is left becomes the next one."""
        # A level of the stack has covered an item, and `jumps` has a place for each of those.
        held, depth = self._held, len(self._tables.jumps) - self._tables.blocks
        room = min(THREADS, STACK_BYTES // (8 * STATE * depth))
        threads, taken = max(min(size, room) // THREADS_IN_A_BLOCK, 1) * THREADS_IN_A_BLOCK, 0
        held["stacks"] = cuda.device_array((depth, STATE, threads), np.int64)
        held["heights"] = cuda.to_device(np.zeros(threads, np.int64))
        while True:
            arguments = "frontier", size, "stacks", "heights", STEPS_IN_A_LAUNCH
            counters = self._launch("search", threads, taken, *arguments)
            self.total += counters[FOUND]  # Those of one launch are too few to wrap.
            yield (taken := min(counters[NEXT], size))
            if taken == size and 2 * counters[BUSY] <= max(threads, room):
                break
        self.free("frontier")
        held["frontier"] = ()
        if counters[PARKED]:
            held["frontier"] = cuda.device_array((counters[PARKED], STATE), np.int64)
            self._launch("gather", threads, 0, "stacks", "heights", "frontier")
        self.free("stacks", "heights")

    def _launch(self, name: str, threads: int, taken: int, *arguments: str | int) -> list[int]:
        """An argument is a number, or the name of an array. Return the counters."""
        held, start = self._held, np.zeros(BUSY + 1, np.int64)
        start[NEXT] = taken
        held["counters"].copy_to_device(start)
        blocks = math.ceil(min(threads, THREADS) / THREADS_IN_A_BLOCK)
        getattr(self._kernels, name)[max(blocks, LEAST_BLOCKS), THREADS_IN_A_BLOCK](
            *held["tables"] * (name != "gather"),
            held["counters"],
            *(held[one] if isinstance(one, str) else one for one in arguments),
        )
        counters: list[int] = held["counters"].copy_to_host().tolist()
        return counters


def _root(tables: Tables) -> list[int]:
    """With an empty window, each byte's table gives its first entry."""
    side, wide = tables.side.start, tables.window_bytes
    values = [0] * wide + [side >> 8 * byte & 255 for byte in range(tables.side_bytes)]
    left = np.bitwise_and.reduce([tables.free[256 * k + value] for k, value in enumerate(values)])
    return [0, 0, side, int(left)]
