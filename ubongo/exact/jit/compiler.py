"""Compiles kernels on first use, or loads them from the cache on disk."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, ForwardRef, Generic, ParamSpec, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable
from numpy.typing import NDArray

from ubongo.base.arrays import Ints
from ubongo.base.control import Control, report_compile

from .cache import CachedKernel

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# A kernel is compiled for the types in its annotations: these, or named tuples of them.
IntsOut: TypeAlias = Ints  # Unlike `Ints` and `Rows`, these three may be written to.
RowsOut: TypeAlias = Ints
FloatsOut: TypeAlias = NDArray[np.float64]

_TYPES = {
    "int": numba.int64,
    "Ints": numba.types.Array(numba.int64, 1, "C", readonly=True),
    "Rows": numba.types.Array(numba.int64, 2, "C", readonly=True),
    "IntsOut": numba.types.Array(numba.int64, 1, "C"),
    "RowsOut": numba.types.Array(numba.int64, 2, "C"),
    "FloatsOut": numba.types.Array(numba.float64, 1, "C"),
}

# No kernel allocates, so none needs numba's reference counts, which would double a node's cost.
_HELPER_OPTIONS = {"error_model": "numpy", "_nrt": False}
_OPTIONS = {"nogil": True, "no_cfunc_wrapper": True, **_HELPER_OPTIONS}

if numba.config.DISABLE_JIT:
    raise ImportError("it needs numba's compiler: unset NUMBA_DISABLE_JIT")

_kernels: list[Kernel[Any, Any]] = []


def inlined(function: F) -> F:
    """A step of a kernel, whose code is put in place of each call."""
    return cast(F, register_jitable(forceinline=True, **_HELPER_OPTIONS)(function))


def shared(function: F) -> F:
    """A larger step, which is called. It too is cached as part of each kernel that uses it."""
    return cast(F, register_jitable(**_HELPER_OPTIONS)(function))


class Kernel(Generic[P, R]):
    """A decorator for a function that is to be compiled, for the types in its annotations."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._compiled: Callable[P, R] | None = None
        _kernels.append(self)

    def load(self, control: Control) -> Callable[P, R]:
        """The compiled function. The clock stands still while it is compiled or read from disk.

        numba's check of the arguments would cost more than a small search, so it is made only in
        Python's development mode.
        """
        if self._compiled is None:
            with control.paused(), global_compiler_lock:
                if self._compiled is None:
                    self._checked = checked = _compile(self._function, control)
                    (plain,) = checked.overloads.values()
                    careful = partial(_call_checked, checked, plain.signature.args)
                    self._compiled = careful if sys.flags.dev_mode else plain.entry_point
        return self._compiled


def _call_checked(kernel: Any, types: tuple[Any, ...], *arguments: Any) -> Any:
    return kernel(*(_as_declared(*pair) for pair in zip(arguments, types, strict=True)))


def _as_declared(value: Any, declared: Any) -> Any:
    """An array that may be written to will do for one that may not. In a tuple, numba denies it."""
    if isinstance(value, tuple) and isinstance(declared, numba.types.BaseNamedTuple):
        return type(value)(*map(_as_declared, value, declared))
    if isinstance(value, np.ndarray) and not declared.mutable:
        value = value.view()
        value.flags.writeable = False
    return value


def load_all(control: Control) -> None:
    """Every kernel that has been imported."""
    for kernel in _kernels:
        kernel.load(control)


def _types_of(annotated: Any) -> tuple[Any, ...]:
    """numba's types for a function's parameters, or for a named tuple's fields."""
    names, types = vars(sys.modules[annotated.__module__]), []
    for name, annotation in annotated.__annotations__.items():
        text = annotation.__forward_arg__ if isinstance(annotation, ForwardRef) else annotation
        if name != "return":
            as_tuple = numba.types.BaseTuple.from_types
            types.append(_TYPES.get(text) or as_tuple(_types_of(names[text]), names[text]))
    return tuple(types)


def _compile(function: Callable[..., Any], control: Control) -> Any:
    types = _types_of(function)
    kernel = CachedKernel(function, types, _OPTIONS)
    if not kernel.is_cached:
        report_compile(control)
    kernel.compile(types)
    kernel.disable_compile()
    return kernel
