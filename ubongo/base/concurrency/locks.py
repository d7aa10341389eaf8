"""A lock between processes, on systems that have `flock`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic, sleep

_POLL_SECONDS = 0.005


@contextmanager
def locked(path: str | os.PathLike[str], patience: float) -> Iterator[None]:
    """Hold the lock on a file or folder that exists, for the length of the block.

    The block runs without the lock if there is none to be had within `patience` seconds, so that a
    process which is suspended cannot hold up the others.
    """
    with ExitStack() as held:
        if sys.platform not in ("win32", "emscripten"):
            with suppress(OSError):
                _lock(path, patience, held)
        yield


def _lock(path: str | os.PathLike[str], patience: float, held: ExitStack) -> None:
    import fcntl

    descriptor = os.open(path, os.O_RDONLY)
    held.callback(os.close, descriptor)
    deadline = monotonic() + patience
    while monotonic() < deadline:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            held.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # A fork may have a copy.
            return
        sleep(_POLL_SECONDS)
