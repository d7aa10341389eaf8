"""A digest of all that numba freezes into a kernel's machine code.

numba compiles in the value of each global that a kernel names, and the code of each helper, but
notices only a change to the kernel's own file. So we follow the names in the bytecode, wherever
they lead. What the kernel does not reach, such as a comment or another function, is left out.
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
_VERSIONED = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
_VERSIONS = (llvmlite.__version__, numba.__version__, np.__version__)
_PLAIN = (int, float, str, type(None))  # Most values are these, so they are tried first.

# numba has no public names for these. If it renames one, kernels fail to load and are never stale.
_parts_of_overload = attrgetter("_overload_func", "_jit_options", "_inline.value")


def digest_of(*values: object) -> str:
    """The digest of these functions, types and constants, and of all that they lead to."""
    words = _Walk().words((_VERSIONS, *values))
    return hashlib.sha256(repr(list(words)).encode()).hexdigest()


class _Walk:
    """Describes values in words that are the same in every process."""

    def __init__(self) -> None:
        self._seen: dict[object, int] = {}
        self._overloads: dict[int, list[Any]] = {}
        for template in builtin_registry.functions:
            self._overloads.setdefault(id(getattr(template, "key", None)), []).append(template)

    def words(self, value: Any) -> Iterator[object]:
        yield type(value).__qualname__
        if isinstance(value, _PLAIN):
            yield repr(value)
        elif isinstance(value, np.ndarray):
            yield value.dtype.descr, value.shape, value.strides, value.tobytes()
        elif isinstance(value, set | frozenset):
            yield sorted(map(repr, value))
        elif isinstance(value, CodeType):
            yield value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames
            yield from self._each(_constants(value))
        elif isinstance(value, FunctionType | type) and value in self._seen:
            yield self._seen[value]
        elif isinstance(value, FunctionType | type):
            self._seen[value] = len(self._seen)
            yield value.__module__, value.__qualname__
            yield from self._each(self._definition(value))
        elif isinstance(value, ModuleType):
            yield value.__name__
        elif (parts := _parts(value)) is not None:
            yield from self._each(parts)
        else:
            yield repr(value)

    def _each(self, values: list[Any]) -> Iterator[object]:
        yield len(values)
        for value in values:
            yield from self.words(value)

    def _definition(self, defined: Any) -> list[Any]:
        """What a function or a class is made of, with the overloads that stand in for it."""
        if defined.__module__.partition(".")[0] in _VERSIONED:
            return []
        if isinstance(defined, type) and hasattr(defined, "_fields"):
            return [defined._fields, vars(defined).get("_field_defaults")]
        if isinstance(defined, type):
            return [one for one in vars(defined).values() if isinstance(one, FunctionType)]
        return [
            defined.__code__,
            defined.__defaults__,
            defined.__kwdefaults__,
            [cell.cell_contents for cell in defined.__closure__ or ()],
            [_looked_up(path, defined.__globals__) for path in _global_paths(defined.__code__)],
            list(map(_parts_of_overload, self._overloads.get(id(defined), ()))),
        ]


def _parts(value: Any) -> list[Any] | None:
    """The values that a value holds, or None if its `repr` says it all."""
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
    return [one for one in dis.get_instructions(code) if one.opname != "EXTENDED_ARG"]


@cache
def _constants(code: CodeType) -> list[Any]:
    """The constants that the code loads, which a docstring is not among."""
    loads = (one for one in _instructions(code) if one.opcode in dis.hasconst)
    return [code.co_consts[one.arg or 0] for one in loads]


@cache
def _global_paths(code: CodeType) -> list[tuple[str, ...]]:
    """Each global that the code or a function in it names, with its attributes: `lanes.LANES`."""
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
    """The value at the end of a path through modules and classes. A built-in is just its name."""
    first, *attributes = path
    value = names.get(first, path)
    for attribute in attributes:
        if isinstance(value, ModuleType | type):
            value = getattr(value, attribute, None)
    return value
