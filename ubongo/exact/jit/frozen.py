"""A digest of all that numba freezes into a kernel's machine code.

numba compiles in the value of each global that a kernel names, and the code of each helper, but
notices only a change to the kernel's own file. So we follow the names in the bytecode, wherever
they lead. What the kernel does not reach, such as a comment or another function, is left out.

The walk does not see an `overload_method`, an overload of another package's function, or an import
inside a function. A kernel that used one of those could be stale.
"""

from __future__ import annotations

import dis
import hashlib
import sys
from collections.abc import Iterator
from functools import cache, partial
from operator import attrgetter
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.datamodel import default_manager
from numba.core.dispatcher import Dispatcher
from numba.core.typing.templates import Signature, builtin_registry

# The code of these packages is known by their versions, so it is not followed.
_VERSIONED_PACKAGES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
_VERSIONS = (llvmlite.__version__, numba.__version__, np.__version__)
_PLAIN_TYPES = (int, float, str, type(None))  # Most values are these, so they are tried first.

# These attributes of an overload decide its code. numba has no public names for them. If it renames
# one, then kernels fail to load, which is better than that they are stale.
_parts_of_overload = attrgetter("_overload_func", "_jit_options", "_inline.value")


def digest_of(*values: object) -> str:
    """Return the digest of these functions, types and constants, and of all that they lead to."""
    description = _Walk().describe((_VERSIONS, *values))
    return hashlib.sha256(repr(list(description)).encode()).hexdigest()


class _Walk:
    """Describes values by plain data that is the same in every process, so with no addresses."""

    def __init__(self) -> None:
        # A function or a class is described once. After that its number here stands for it.
        self._seen: dict[object, int] = {}
        # These are the overloads that numba compiles in place of a function, by that one's `id`.
        self._overloads: dict[int, list[Any]] = {}
        for template in builtin_registry.functions:
            overloaded = getattr(template, "key", None)
            self._overloads.setdefault(id(overloaded), []).append(template)

    def describe(self, value: Any) -> Iterator[object]:
        """Yield the description of a value, and of all that it leads to."""
        yield type(value).__qualname__
        if isinstance(value, _PLAIN_TYPES):
            yield repr(value)
        elif isinstance(value, np.ndarray):
            yield value.dtype.descr, value.shape, value.strides, value.tobytes()
        elif isinstance(value, set | frozenset):
            yield sorted(map(repr, value))
        elif isinstance(value, CodeType):
            yield value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames
            yield from self._describe_each(_constants(value))
        elif isinstance(value, FunctionType | type) and value in self._seen:
            yield self._seen[value]
        elif isinstance(value, FunctionType | type):
            self._seen[value] = len(self._seen)
            yield value.__module__, value.__qualname__
            yield from self._describe_each(self._definition(value))
        elif isinstance(value, ModuleType):
            yield value.__name__
        else:
            parts = _parts(value)
            if parts is None:
                yield repr(value)
            else:
                yield from self._describe_each(parts)

    def _describe_each(self, values: list[Any]) -> Iterator[object]:
        yield len(values)
        for value in values:
            yield from self.describe(value)

    def _definition(self, defined: Any) -> list[Any]:
        """Return what a function or a class is made of, with the overloads that stand in for it."""
        package, _, _ = defined.__module__.partition(".")
        if package in _VERSIONED_PACKAGES:
            return []
        if isinstance(defined, type) and hasattr(defined, "_fields"):  # It is a named tuple.
            return [defined._fields, vars(defined).get("_field_defaults")]
        if isinstance(defined, type):
            return [member for member in vars(defined).values() if isinstance(member, FunctionType)]
        return [
            defined.__code__,
            defined.__defaults__,
            defined.__kwdefaults__,
            [cell.cell_contents for cell in defined.__closure__ or ()],
            [_looked_up(path, defined.__globals__) for path in _global_paths(defined.__code__)],
            list(map(_parts_of_overload, self._overloads.get(id(defined), ()))),
        ]


def _parts(value: Any) -> list[Any] | None:
    """Return the values that a value holds, or None if its `repr` says it all."""
    if isinstance(value, tuple | list):
        return [getattr(value, "_fields", None), *value]
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, Dispatcher):
        return [value.py_func, value.targetoptions]
    if hasattr(value, "__wrapped__"):  # An intrinsic wraps the function that emits its code.
        return [value.__wrapped__]
    if isinstance(value, Signature):
        return [value.return_type, value.args]
    if isinstance(value, numba.types.BaseNamedTuple):
        return [value.instance_class, value.types]
    if isinstance(value, numba.types.Type):
        return [value.name, type(default_manager.lookup(value))]
    return None


@cache
def _instructions(code: CodeType) -> list[dis.Instruction]:
    """Return the code's instructions, without the prefixes that only widen an argument."""
    instructions = dis.get_instructions(code)
    return [instruction for instruction in instructions if instruction.opname != "EXTENDED_ARG"]


@cache
def _constants(code: CodeType) -> list[Any]:
    """Return the constants that the code loads. Its docstring is not among them."""
    return [
        code.co_consts[instruction.arg or 0]
        for instruction in _instructions(code)
        if instruction.opcode in dis.hasconst
    ]


@cache
def _global_paths(code: CodeType) -> list[tuple[str, ...]]:
    """Return each global that the code or a function in it names, with the attributes after it.

    For `lanes.LANES` the path is `("lanes", "LANES")`.
    """
    paths: list[tuple[str, ...]] = []
    is_in_a_path = False
    for instruction in _instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            paths.append((instruction.argval,))
            is_in_a_path = True
        elif is_in_a_path and instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            paths[-1] += (instruction.argval,)
        else:
            is_in_a_path = False
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            paths += _global_paths(constant)
    return list(dict.fromkeys(paths))


def _looked_up(path: tuple[str, ...], names: dict[str, Any]) -> object:
    """Return the value at the end of a path through modules and classes.

    A built-in is not among the `names`, and its path stands for it.
    """
    first, *attributes = path
    value = names.get(first, path)
    for attribute in attributes:
        if isinstance(value, ModuleType | type):
            value = getattr(value, attribute, None)
    return value
