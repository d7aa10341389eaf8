"""Compiles kernels on first use, or loads them from the cache on disk.

A kernel is declared and called like this, in a module whose annotations are left as text:

    from __future__ import annotations

    @Kernel
    def add_up(numbers: Ints, sums: IntsOut) -> None: ...

    add_up.load(control)(numbers, sums)

It is compiled for just the types in its annotations: the names in `_NUMBA_TYPES`, and named tuples
of them. Its arrays must be contiguous, and it checks no bounds. It can allocate nothing, so it
writes its results into arrays that it is given. Its helpers are `@inlined` or `@shared`.

numba cannot be interrupted, so `load` never runs it on the caller's thread. One task reads the
kernel from the cache. If it is not there, a second has a child process put it there
(`children.py`), and reads it then; failing that, it compiles the kernel itself. `waiting.py` keeps
the caller busy meanwhile.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, ForwardRef, Generic, ParamSpec, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from ubongo.base.arrays import Ints
from ubongo.base.concurrency import tasks
from ubongo.base.control import Control, portion

from .cache import CachedKernel, Folders
from .children import compile_in_a_child
from .waiting import wait_for_compile

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# A kernel may write to an array of these types. It may only read `Ints` and `Rows`.
IntsOut: TypeAlias = Ints
RowsOut: TypeAlias = Ints
FloatsOut: TypeAlias = NDArray[np.float64]

_NUMBA_TYPES = {
    "int": numba.int64,
    "Ints": numba.types.Array(numba.int64, 1, "C", readonly=True),
    "Rows": numba.types.Array(numba.int64, 2, "C", readonly=True),
    "IntsOut": numba.types.Array(numba.int64, 1, "C"),
    "RowsOut": numba.types.Array(numba.int64, 2, "C"),
    "FloatsOut": numba.types.Array(numba.float64, 1, "C"),
}

_STEP_OPTIONS = {
    "error_model": "numpy",  # A division does not test for zero.
    "_nrt": False,  # No kernel allocates, and numba's reference counts would double a node's cost.
}
_KERNEL_OPTIONS = {
    "nogil": True,  # Other threads run meanwhile, which is how workers search in parallel.
    "no_cfunc_wrapper": True,  # No C code calls a kernel, so that wrapper need not be compiled.
    **_STEP_OPTIONS,
}

if numba.config.DISABLE_JIT:
    raise ImportError("it needs numba's compiler: unset NUMBA_DISABLE_JIT")

_kernels: list[Kernel[Any, Any]] = []


def inlined(function: F) -> F:
    """Declare a step of a kernel, whose code is put in place of each call."""
    return cast(F, register_jitable(forceinline=True, **_STEP_OPTIONS)(function))


def shared(function: F) -> F:
    """Declare a larger step, which may be a real call. Each kernel caches its own copy."""
    return cast(F, register_jitable(**_STEP_OPTIONS)(function))


class Kernel(Generic[P, R]):
    """A decorator for a function that is compiled, and that Python calls by way of `load`."""

    _dispatcher: CachedKernel  # This is numba's own callable, which checks the arguments' types.
    _is_any_missing: ClassVar[bool] = False  # Whether this process has had to order a compile.

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._name = f"{function.__module__}:{function.__name__}"
        self._compiled: Callable[P, R] | None = None
        _kernels.append(self)

    def load(self, control: Control) -> Callable[P, R]:
        """Return the compiled function. The wait for it is on the call's clock."""
        if self._compiled is None:
            was_cached = self._reading().wait(control).result()
            if not was_cached:
                task = self._compiling()
                wait_for_compile(task.ended, control)
                task.result()
        return cast("Callable[P, R]", self._compiled)

    def is_at_hand(self, control: Control, may_wait: bool) -> bool:
        """Whether `load` would return at once. If not, the kernel is sent for.

        With `may_wait` this waits while the cache is read, but never for a compile.
        """
        if self._compiled is None:
            reading = self._reading()
            if may_wait and not Kernel._is_any_missing:  # A read may be queued behind a compile.
                reading.wait(control)
        return self._compiled is not None

    def fill_cache(self, folders: Folders) -> None:
        """Compile the kernel into the cache, unless it is there. This is a child's work."""
        dispatcher = self._new_dispatcher(folders)
        with dispatcher.cache.sole_compiler():
            if dispatcher.cache.sealed_folder() is None:
                dispatcher.compile(_types_of(self._function))

    def _reading(self) -> tasks.Task[bool]:
        return tasks.once((self, "read"), self._read)

    def _compiling(self) -> tasks.Task[None]:
        return tasks.once((self, "compile"), self._compile)

    def _read(self) -> bool:
        """Read the kernel from the cache, or order its compile. Return whether it was there."""
        with tasks.undisturbed():
            dispatcher = self._new_dispatcher(Folders.of_this_process())
            if dispatcher.cache.sealed_folder() is not None:
                self._finish(dispatcher)
                return True
        Kernel._is_any_missing = True
        self._compiling()
        return False

    def _compile(self) -> None:
        with tasks.undisturbed():
            folders = Folders.of_this_process().with_one_to_write()
        if folders.to_write() is not None:
            others = [kernel._name for kernel in _kernels if kernel._compiled is None]
            compile_in_a_child(self._name, others, folders)
        with tasks.undisturbed():
            self._finish(self._new_dispatcher(folders))

    def _new_dispatcher(self, folders: Folders) -> CachedKernel:
        return CachedKernel(self._function, _types_of(self._function), _KERNEL_OPTIONS, folders)

    def _finish(self, dispatcher: CachedKernel) -> None:
        """Have numba read the kernel from the cache if it is there, and otherwise compile it."""
        dispatcher.compile(_types_of(self._function))
        dispatcher.disable_compile()
        self._dispatcher = dispatcher
        self._compiled = _entry_point(dispatcher)


def load_all(control: Control) -> None:
    """Load every kernel that has been imported. The progress is the share that is loaded."""
    for loaded, kernel in enumerate(_kernels):
        with portion(loaded / len(_kernels), 0, control):
            kernel.load(control)


def _types_of(annotated: Any) -> tuple[Any, ...]:
    """Return numba's types for a function's parameters, or for a named tuple's fields."""
    module_names = vars(sys.modules[annotated.__module__])
    types = []
    for name, annotation in annotated.__annotations__.items():
        if name == "return":
            continue
        text = annotation.__forward_arg__ if isinstance(annotation, ForwardRef) else annotation
        if text in _NUMBA_TYPES:
            types.append(_NUMBA_TYPES[text])
        else:
            named_tuple = module_names[text]
            types.append(numba.types.BaseTuple.from_types(_types_of(named_tuple), named_tuple))
    return tuple(types)


def _entry_point(kernel: CachedKernel) -> Callable[..., Any]:
    """Return what Python is to call.

    numba's check of the arguments would cost more than a small search, so it is made only in
    Python's development mode.
    """
    (compiled,) = kernel.overloads.values()
    if sys.flags.dev_mode:
        return partial(_call_checked, kernel, compiled.signature.args)
    return cast(Callable[..., Any], compiled.entry_point)


def _call_checked(kernel: CachedKernel, types: tuple[Any, ...], *arguments: Any) -> Any:
    pairs = zip(arguments, types, strict=True)
    return kernel(*(_as_declared(argument, declared) for argument, declared in pairs))


def _as_declared(value: Any, declared: Any) -> Any:
    """Return an argument with a read-only view in place of each array that is declared so.

    A writable array will do for a read-only one, but numba denies that inside a tuple.
    """
    if isinstance(value, tuple) and isinstance(declared, numba.types.BaseNamedTuple):
        return type(value)(*map(_as_declared, value, declared))
    if isinstance(value, np.ndarray) and not declared.mutable:
        value = value.view()
        value.flags.writeable = False
    return value
