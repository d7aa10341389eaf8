"""Keeps a kernel's machine code on disk. A stale or damaged cache only costs a compile.

The files are numba's, in numba's folder, but are named `KERNEL-TARGET-CONTENT`. The target is a
digest of the processor, the Python and numba's settings, so that several can share a folder. The
content is a digest of all that is compiled in: see `frozen.py`.

numba trusts its files, and damaged machine code can crash or give wrong answers. So they are used
only if they match their seal, which is a digest of their bytes.
"""

from __future__ import annotations

import hashlib
import sys
import sysconfig
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.registry import CPUDispatcher

from .frozen import digest_of

# These settings of numba's change the code that it makes.
_SETTINGS = (
    "BOUNDSCHECK",
    "DEBUG_JIT",
    "DEBUG_NRT",
    "DEBUGINFO_DEFAULT",
    "ENABLE_AVX",
    "ENABLE_PROFILING",
    "EXTEND_VARIABLE_LIFETIMES",
    "LLVM_REFPRUNE_FLAGS",
    "LLVM_REFPRUNE_PASS",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
)


class CachedKernel(CPUDispatcher):  # type: ignore[misc]
    """What `numba.njit` makes of a function, with our cache in place of numba's.

    `is_cached` says whether the machine code for these types is on disk, and undamaged.
    """

    def __init__(
        self, function: Callable[..., Any], types: tuple[Any, ...], options: Mapping[str, object]
    ) -> None:
        super().__init__(function, targetoptions={**options, "nopython": True, "boundscheck": None})
        self.is_cached = False
        with suppress(OSError, RuntimeError):  # There may be no folder that we can write to.
            self._cache = _SealedCache(self, types)
            self.is_cached = self._cache.is_sealed()


class _SealedCache(FunctionCache):  # type: ignore[misc]
    """The cache of one kernel, for one signature. numba calls its `load_` and `save_overload`."""

    def __init__(self, kernel: Any, types: tuple[Any, ...]) -> None:
        function = kernel.py_func
        super().__init__(function)
        content = digest_of(function, types, kernel.targetoptions)
        target = _digest_of_target(kernel)
        # Every version of a kernel for this target has the prefix. Only this version has the stem.
        self._prefix = f"{function.__module__}.{function.__name__}-{target[:8]}"
        self._stem = f"{self._prefix}-{content[:16]}"
        self._folder = Path(self.cache_path)
        self._seal = self._folder / f"{self._stem}.seal"
        # The content's digest replaces numba's stamp, which any edit of the source file changes.
        self._cache_file = IndexDataCacheFile(self.cache_path, self._stem, content)

    def is_sealed(self) -> bool:
        """Return whether the files exist, and match their seal."""
        try:
            return self._seal.read_bytes() == self._digest_of_files()
        except OSError:
            return False

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the compiled kernel, or None to have numba compile it."""
        if self.is_sealed():
            with suppress(Exception):  # Another process may just be replacing the files.
                return super().load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Write and seal the compiled kernel, in place of any older version."""
        with suppress(OSError):  # The disk may be full.
            for outdated in self._folder.glob(f"{self._prefix}-*"):
                outdated.unlink(missing_ok=True)
            super().save_overload(signature, compiled)
            self._seal.write_bytes(self._digest_of_files())

    def _digest_of_files(self) -> bytes:
        digest = hashlib.sha256()
        for ending in ("nbi", "1.nbc"):  # These are numba's index, and the machine code.
            digest.update((self._folder / f"{self._stem}.{ending}").read_bytes())
        return digest.hexdigest().encode()


def _digest_of_target(kernel: Any) -> str:
    """Return a digest of what the code is compiled for: the processor, Python and settings."""
    processor = kernel.targetctx.codegen().magic_tuple()
    python = sys.implementation.cache_tag, sysconfig.get_config_var("EXT_SUFFIX")
    settings = [getattr(numba.config, name, None) for name in _SETTINGS]
    return hashlib.sha256(repr((processor, python, settings)).encode()).hexdigest()
