"""A count on the GPU, from the host's side. `device.py` has the kernels that it launches.

1. `grow` takes the *frontier*, which is all the states at some depth, a level deeper. That is
   repeated until it would have more than a few million.
2. In `search`, each thread takes one of those states after another, and searches it depth first. A
   launch ends after a fixed number of steps, with every stack parked in the GPU's memory, so that
   the host can look at the clock.
3. Once half the threads have nothing left to take, `gather` makes a new frontier of the parked
   states, and it all begins again.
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
from ubongo.base.wording import error_text, printable
from ubongo.exact.orders.layout import BYTE_VALUES, ScanTables
from ubongo.exact.work import Report

from . import device
from .device import BUSY, FOUND, N_COUNTERS, NEXT, PARKED, STATE_WORDS

THREADS = 2**18  # No launch has more.
THREADS_IN_A_BLOCK = 128  # This is CUDA's kind of block, and not that of the scan's tables.
FRONTIER = 2**21  # A frontier is not grown past so many states.
STEPS_IN_A_LAUNCH = 4096  # Each thread takes so many before the host looks at the clock.
# numba-cuda warns of a launch with fewer blocks. The threads that are not needed return at once.
LEAST_BLOCKS = 128

if config.ENABLE_CUDASIM:  # The simulator runs each thread as one of Python's, so all is tiny.
    THREADS = 4
    THREADS_IN_A_BLOCK = 2
    FRONTIER = 8
    STEPS_IN_A_LAUNCH = 32
    LEAST_BLOCKS = 3

_STACK_BYTES = 2**28  # All the stacks together take no more, so a deep search has fewer threads.
_WORK_OF_A_LAUNCH = 1_000_000  # This is a guess, as a launch has not been timed.
_SHARE_WHEN_ALL_TAKEN = 0.9  # The progress shown when only parked states are left to search.

_lock = threading.Lock()  # One count at a time has the GPU, so that its memory stays bounded.


def count(tables: ScanTables, control: Control) -> Generator[Report, None, None]:
    """Count a whole scan's solutions, with a report after each launch that searches.

    The reports say that no work remains, as no other strategy could catch the GPU up.
    """
    while not _lock.acquire(timeout=0.01):
        control.check()
    run = _Run(tables)
    work = 0
    try:
        with closing(run.launches(control)) as launches:
            for fraction in launches:
                work += _WORK_OF_A_LAUNCH
                yield Report(work, run.total, remaining=0, fraction=fraction)
    except Exception as error:
        is_the_drivers = type(error).__module__.startswith(("numba", "cuda"))
        if not is_the_drivers:
            raise
        words = error_text(error).split()
        cause = printable(" ".join(words))
        raise BackendError(f"the GPU has failed: {cause}; 'auto' runs everywhere") from error
    finally:
        with suppress(Exception):  # A driver that has failed may fail again.
            run.free_all()
        _lock.release()
    yield Report(work + _WORK_OF_A_LAUNCH, run.total, done=True)


class _Run:
    """One count's launches, and the arrays that they need in the GPU's memory.

    Only `_arrays` refers to those, and the methods pass their names around. A local variable would
    keep its array alive for as long as anyone held the traceback of an error.
    """

    def __init__(self, tables: ScanTables) -> None:
        self.total = 0
        self._tables = tables
        self._arrays: dict[str, Any] = {}

    def launches(self, control: Control) -> Generator[float, None, None]:
        """Do the count. After each launch that searches, yield a guess at the share done."""
        tables = self._tables
        self._kernels = device.for_widths(tables.window_bytes, tables.side_bytes, control)
        self._arrays["jumps"] = cuda.to_device(tables.jumps)
        self._arrays["options"] = cuda.to_device(tables.options)
        self._arrays["free"] = cuda.to_device(tables.free)
        self._arrays["counters"] = cuda.device_array(N_COUNTERS, np.int64)
        candidates = _root_candidates(tables)
        if candidates:
            root = [0, 0, tables.side.start, candidates]
            self._arrays["frontier"] = cuda.to_device(np.array([root], np.int64))

        share_done = 0.0
        while n_states := self._grow(control):
            for n_taken in self._search(n_states):
                share_done = max(share_done, _SHARE_WHEN_ALL_TAKEN * n_taken / n_states)
                yield share_done

    def free_all(self) -> None:
        """Give back all of the GPU's memory that this count holds."""
        self._free(*self._arrays)

    def _free(self, *names: str) -> None:
        """Give back some arrays at once. numba would put that off until much more was freed."""
        for name in names:
            self._arrays.pop(name, None)
        if not config.ENABLE_CUDASIM:
            cuda.current_context().memory_manager.deallocations.clear()

    def _grow(self, control: Control) -> int:
        """Take the frontier deeper for as long as it fits. Return how many states it then has."""
        n_states = len(self._arrays.get("frontier", ()))
        while n_states:
            control.check()
            # The first launch only counts the children, unless there is just one.
            counters = self._write_children(n_states, room=1)
            n_children = counters[NEXT]
            if n_children > FRONTIER:
                self._free("children")
                break
            if n_children > 1:
                counters = self._write_children(n_states, room=n_children)
            self.total += counters[FOUND]
            self._arrays["frontier"] = self._arrays.pop("children")
            n_states = n_children
        return n_states

    def _write_children(self, n_states: int, room: int) -> list[int]:
        """Launch `grow`, with room for so many of the frontier's children. Return the counters."""
        self._free("children")
        self._arrays["children"] = cuda.device_array((room, STATE_WORDS), np.int64)
        return self._launch("grow", n_states, 0, "frontier", n_states, "children")

    def _search(self, n_states: int) -> Generator[int, None, None]:
        """Search the frontier, and make the next one of what is left when half the threads idle.

        After each launch, yield how many of the frontier's states have been taken.
        """
        # Each level of a stack has covered an item, and `jumps` has a place for each of those.
        depth = len(self._tables.jumps) - self._tables.blocks
        most_threads = min(THREADS, _STACK_BYTES // (8 * STATE_WORDS * depth))
        n_blocks = max(min(n_states, most_threads) // THREADS_IN_A_BLOCK, 1)
        threads = n_blocks * THREADS_IN_A_BLOCK
        self._arrays["stacks"] = cuda.device_array((depth, STATE_WORDS, threads), np.int64)
        self._arrays["heights"] = cuda.to_device(np.zeros(threads, np.int64))

        arguments = ("frontier", n_states, "stacks", "heights", STEPS_IN_A_LAUNCH)
        n_taken = 0
        while True:
            counters = self._launch("search", threads, n_taken, *arguments)
            self.total += counters[FOUND]  # The solutions of one launch are too few to wrap.
            n_taken = min(counters[NEXT], n_states)
            yield n_taken
            is_half_idle = 2 * counters[BUSY] <= max(threads, most_threads)
            if n_taken == n_states and is_half_idle:
                break

        self._free("frontier")
        if counters[PARKED]:
            self._arrays["frontier"] = cuda.device_array((counters[PARKED], STATE_WORDS), np.int64)
            self._launch("gather", threads, 0, "stacks", "heights", "frontier")
        self._free("stacks", "heights")

    def _launch(self, name: str, threads: int, next_row: int, *arguments: str | int) -> list[int]:
        """Run the kernel of this name, and return the counters. `NEXT` starts at `next_row`.

        The arguments are those that follow `counters`. Each is a number, or the name of an array.
        """
        first_counters = np.zeros(N_COUNTERS, np.int64)
        first_counters[NEXT] = next_row
        self._arrays["counters"].copy_to_device(first_counters)

        arguments = ("counters", *arguments)
        if name != "gather":
            side = self._tables.side
            tables = ("jumps", "options", "free", side.slack, side.needed, self._tables.blocks)
            arguments = (*tables, *arguments)
        n_blocks = max(math.ceil(min(threads, THREADS) / THREADS_IN_A_BLOCK), LEAST_BLOCKS)
        kernel = getattr(self._kernels, name)
        kernel[n_blocks, THREADS_IN_A_BLOCK](*map(self._value_of, arguments))
        counters: list[int] = self._arrays["counters"].copy_to_host().tolist()
        return counters

    def _value_of(self, argument: str | int) -> Any:
        """The array that an argument names, or the number that it is."""
        return self._arrays[argument] if isinstance(argument, str) else argument


def _root_candidates(tables: ScanTables) -> int:
    """The candidates of a scan's first state, which has block 0 and an empty window."""
    window_values = [0] * tables.window_bytes
    side_values = [(tables.side.start >> (8 * byte)) & 0xFF for byte in range(tables.side_bytes)]
    candidates = -1
    for byte, value in enumerate(window_values + side_values):
        candidates &= tables.free.item(BYTE_VALUES * byte + value)
    return candidates
