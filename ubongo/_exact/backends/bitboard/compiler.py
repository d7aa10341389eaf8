"""Compiles kernels on first use and caches them on disk. A bad cache only costs a compile.

numba trusts its cache files, and damaged machine code can crash or give wrong answers. So each
kernel's files get a seal, a digest of them and of the kernels' source, and are used only if it
matches.
"""

from __future__ import annotations

import hashlib
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import numba

from ubongo._base.control import Control
from ubongo._base.errors import BackendError

P = ParamSpec("P")
R = TypeVar("R")

_TYPES = {  # By annotation. `Ints` and `Rows` are read-only, and accept writable arrays too.
    "int": numba.int64,
    "Ints": numba.types.Array(numba.int64, 1, "C", readonly=True),
    "Rows": numba.types.Array(numba.int64, 2, "C", readonly=True),
    "IntsOut": numba.types.Array(numba.int64, 1, "C"),
    "RowsOut": numba.types.Array(numba.int64, 2, "C"),
}

# No kernel allocates, so none needs numba's reference counts, which would double a node's cost.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}

_lock = threading.Lock()


def _renew_lock() -> None:
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


class Kernel(Generic[P, R]):
    """A decorator for a function that is to be compiled, for the types in its annotations."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._compiled: Callable[P, R] | None = None

    def load(self, control: Control) -> Callable[P, R]:
        """The compiled function. The clock stands still while it is compiled or read from disk."""
        if self._compiled is None:
            with control.paused(), _lock:
                self._compiled = self._compiled or _compile(self._function, control)
        return self._compiled


def _compile(function: Callable[..., Any], control: Control) -> Any:
    if numba.config.DISABLE_JIT:
        raise BackendError("backend 'bitboard' needs numba's compiler: unset NUMBA_DISABLE_JIT")
    types = tuple(_TYPES[t] for name, t in function.__annotations__.items() if name != "return")
    try:
        kernel = numba.njit(cache=True, **_OPTIONS)(function)
        cache = _Cache(Path(kernel.stats.cache_path), function)
        sealed = cache.is_sealed()
        if not sealed:
            cache.clear()
    except (OSError, RuntimeError):  # There is no folder that we may write to.
        kernel, cache, sealed = None, None, False
    if not sealed:
        control._report("compile")
    if kernel is not None and cache is not None:
        # A full disk, or files that another process is just replacing, can fail in many ways.
        with suppress(Exception):
            kernel.compile(types)
            kernel.disable_compile()
            if not sealed or kernel.stats.cache_misses:
                with suppress(OSError):
                    cache.seal()
            return kernel
    return numba.njit([types], **_OPTIONS)(function)


class _Cache:
    """One kernel's files in numba's cache folder."""

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        stem = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        python = f"py{sys.version_info.major}{sys.version_info.minor}"
        self._folder = folder
        self._pattern = f"{stem}-*.{python}*.nb[ic]"
        self._seal = folder / f"{stem}.{python}.seal"

    def is_sealed(self) -> bool:
        return self._seal.is_file() and self._seal.read_bytes() == self._digest()

    def seal(self) -> None:
        self._seal.write_bytes(self._digest())

    def clear(self) -> None:
        for path in self._folder.glob(self._pattern):
            path.unlink(missing_ok=True)

    def _digest(self) -> bytes:
        digest = hashlib.sha256(numba.__version__.encode())
        sources = Path(__file__).parent.glob("*.py")  # numba misses a change to an inlined helper.
        for path in sorted(sources) + sorted(self._folder.glob(self._pattern)):
            digest.update(path.read_bytes())
        return digest.digest()
