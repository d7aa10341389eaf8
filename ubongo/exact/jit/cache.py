"""Keeps a kernel's machine code on disk. A stale or damaged cache only costs a compile.

The files have numba's format, and are named `KERNEL-TARGET-CONTENT`. The target is a digest of the
processor, the Python and numba's settings, so that several can share a folder. The content is a
digest of all that is compiled in: see `frozen.py`.

Damaged machine code can crash or give wrong answers. So the files are used only if they match their
seal, which is a digest of their bytes.
"""

from __future__ import annotations

import hashlib
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numba
from numba.core.caching import IndexDataCacheFile, NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.misc.appdirs import AppDirs

from ubongo.base.concurrency.locks import locked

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

# Another process's compile of the same kernel is awaited for so many seconds, and then repeated.
_PATIENCE = 120

_HERE = Path(__file__).parent


class Folders(NamedTuple):
    """Where the cache is. A read-only folder, as in a Docker image, is still read."""

    lasting: tuple[Path, ...]
    temporary: Path | None = None  # There is one only once all the others have proved read-only.

    @staticmethod
    def of_this_process() -> Folders:
        """The folder that NUMBA_CACHE_DIR names; or else the package's own, and then the user's."""
        installation = f"ubongo_{hashlib.sha256(bytes(_HERE)).hexdigest()[:16]}"
        if numba.config.CACHE_DIR:
            return Folders((Path(numba.config.CACHE_DIR, installation).absolute(),))
        users = Path(AppDirs(appname="numba", appauthor=False).user_cache_dir)
        return Folders((_HERE / "__pycache__", users / installation))

    def with_one_to_write(self) -> Folders:
        """The same folders, with a temporary one if none of them can be written to."""
        if self.to_write() is None:
            with suppress(OSError):
                return self._replace(temporary=Path(_temporary_folder().name))
        return self

    def to_read(self) -> list[Path]:
        return [*self.lasting, self.temporary] if self.temporary else [*self.lasting]

    def to_write(self) -> Path | None:
        for folder in self.lasting:
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()
                return folder
        return self.temporary


@cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    """A folder that is removed when this process ends."""
    return tempfile.TemporaryDirectory(prefix="ubongo-", ignore_cleanup_errors=True)


class CachedKernel(CPUDispatcher):  # type: ignore[misc]
    """What `numba.njit` makes of a function, with our cache in place of numba's."""

    def __init__(
        self,
        function: Callable[..., Any],
        types: tuple[Any, ...],
        options: Mapping[str, object],
        folders: Folders,
    ) -> None:
        super().__init__(function, targetoptions={**options, "nopython": True, "boundscheck": None})
        self._cache = self.cache = _SealedCache(self, types, folders)


class _SealedCache(NullCache):  # type: ignore[misc]
    """The cache of one kernel, for one signature. numba calls its `load_` and `save_overload`."""

    def __init__(self, kernel: Any, types: tuple[Any, ...], folders: Folders) -> None:
        function = kernel.py_func
        self.folders = folders
        self._content = digest_of(function, types, kernel.targetoptions)
        target = _digest_of_target(kernel)
        # Every version of a kernel for this target has the prefix. Only this version has the stem.
        self._prefix = f"{function.__module__}.{function.__name__}-{target[:8]}"
        self._stem = f"{self._prefix}-{self._content[:16]}"

    def sealed_folder(self) -> Path | None:
        """Return a folder in which the files exist, and match their seal."""
        for folder in self.folders.to_read():
            with suppress(OSError):
                if (folder / f"{self._stem}.seal").read_bytes() == self._digest_of_files(folder):
                    return folder
        return None

    @contextmanager
    def sole_compiler(self) -> Iterator[None]:
        """A block in which no other process compiles this kernel for this cache."""
        folder = self.folders.to_write()
        if folder is None:
            yield
            return
        lock = folder / f"{self._prefix}.lock"
        with suppress(OSError):
            lock.touch()
        with locked(lock, _PATIENCE):
            yield

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the compiled kernel, or None to have numba compile it."""
        folder = self.sealed_folder()
        if folder is not None:
            # numba's own cache would also import all that a compile needs, which takes longer than
            # reading the kernels does. Finished code needs only the runtime.
            rtsys.initialize(context)
            with suppress(Exception):  # Another process may just be replacing the files.
                return CompileResult._rebuild(context, *self._files(folder).load(self._content))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Write and seal the compiled kernel, in place of any older version."""
        folder = self.folders.to_write()
        if folder is None:
            return
        with suppress(OSError):  # The disk may be full.
            for outdated in folder.glob(f"{self._prefix}-*"):
                outdated.unlink(missing_ok=True)
            self._files(folder).save(self._content, compiled._reduce())
            (folder / f"{self._stem}.seal").write_bytes(self._digest_of_files(folder))

    def _files(self, folder: Path) -> Any:
        return IndexDataCacheFile(str(folder), self._stem, self._content)

    def _digest_of_files(self, folder: Path) -> bytes:
        digest = hashlib.sha256()
        for ending in ("nbi", "1.nbc"):  # These are numba's index, and the machine code.
            digest.update((folder / f"{self._stem}.{ending}").read_bytes())
        return digest.hexdigest().encode()


def _digest_of_target(kernel: Any) -> str:
    """Return a digest of what the code is compiled for: the processor, Python and settings."""
    processor = kernel.targetctx.codegen().magic_tuple()
    python = sys.implementation.cache_tag, sysconfig.get_config_var("EXT_SUFFIX")
    settings = [getattr(numba.config, name, None) for name in _SETTINGS]
    return hashlib.sha256(repr((processor, python, settings)).encode()).hexdigest()
