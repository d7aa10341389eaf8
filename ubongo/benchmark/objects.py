"""A digest of a backend as it is in memory, which is the same in every process.

Files do not tell all: an object has settings, a notebook's class has no file, and a module may have
been edited since it was imported. A pickle would not do, as it varies from process to process.
"""

from __future__ import annotations

import copyreg
import dis
import hashlib
import io
import re
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from .sources import Sources, Untraceable, is_installed

_SCALARS = (type(None), bool, float, complex, type(...))
_STATELESS = (io.IOBase, threading.local, type(threading.Lock()), type(threading.RLock()))
_BOOKKEEPING = re.compile(r"_abc_impl|__.*__")


class Memory:
    """It follows all that an object refers to, and adds the modules and files to `sources`."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._digests: dict[int, tuple[object, str]] = {}  # By id; the object is kept alive.

    def digest(self, value: Any) -> str:
        if type(value) in _SCALARS:
            return repr(value)
        if type(value) is int:
            return hex(value)
        if type(value) is str:
            self._sources.add_text(value, Path.cwd())
            return ascii(value)
        if type(value) in (bytes, bytearray):
            return hashlib.sha256(value).hexdigest()
        if id(value) not in self._digests:
            self._digests[id(value)] = value, "a cycle"
            parts = [type(value).__name__, *map(self.digest, self._parts(value))]
            self._digests[id(value)] = value, hashlib.sha256(repr(parts).encode()).hexdigest()
        return self._digests[id(value)][1]

    def _parts(self, value: Any) -> Iterable[object]:
        if type(value) in (list, tuple):
            return list(value)
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(map(self.digest, value))
        if isinstance(value, ModuleType):
            self._sources.add_module(value.__name__)
            return [value.__name__]
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, _STATELESS):
            return []
        if isinstance(value, classmethod | staticmethod):
            return [value.__func__]
        if callable(value) and hasattr(value, "__wrapped__"):  # It is cached or compiled.
            return [type(value), value.__wrapped__]
        return _state(value)

    def _definition(self, value: type | FunctionType) -> Iterator[object]:
        """A class or a function. One of a library goes by its name, and by what it encloses."""
        yield value.__qualname__
        self._sources.add_module(value.__module__ or "builtins")
        if isinstance(value, type):
            if not _is_library(sys.modules.get(value.__module__)):
                yield value.__bases__
                yield _members(vars(value))
            return
        yield [cell.cell_contents for cell in value.__closure__ or ()]
        if _is_library(sys.modules.get(value.__globals__.get("__name__", ""))):
            return
        yield from (value.__code__, value.__defaults__, value.__kwdefaults__)
        codes = list(_nested(value.__code__))
        names = sorted({name for code in codes for name in code.co_names})
        steps = (step for code in codes for step in dis.get_instructions(code))
        yield from _named(value.__globals__, names, set())
        package = value.__globals__.get("__package__")
        for name in sorted({step.argval for step in steps if step.opname == "IMPORT_NAME"}):
            self._sources.add_module(name)
            # The function will get a module that is loaded already, and not what its file has now.
            module = sys.modules.get(f"{package}.{name}".rstrip(".")) or sys.modules.get(name)
            if module and not _is_library(module):
                yield from _named(vars(module), names, set())


def _named(scope: Mapping[str, Any], names: list[str], seen: set[int]) -> Iterator[object]:
    """What these names stand for in a scope, and in the modules that are among those."""
    seen.add(id(scope))
    for name in names:
        if name in scope and not _BOOKKEEPING.fullmatch(name):
            value = scope[name]
            yield name, value
            is_own_module = isinstance(value, ModuleType) and not _is_library(value)
            if is_own_module and id(vars(value)) not in seen:
                yield from _named(vars(value), names, seen)


def _nested(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the functions inside it."""
    yield code
    for part in code.co_consts:
        if isinstance(part, CodeType):
            yield from _nested(part)


def _members(members: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """A class's methods and values, less those that Python keeps in it for itself."""
    return [
        (name, members[name])
        for name in sorted(members)
        if isinstance(members[name], FunctionType) or not _BOOKKEEPING.fullmatch(name)
    ]


def _state(value: Any) -> list[object]:
    """What a pickle of the object would hold."""
    reducer = copyreg.dispatch_table.get(type(value))
    try:
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:  # Another package's object can refuse in any way.
        raise Untraceable from None
    if isinstance(reduced, str):
        return [reduced, sys.modules.get(getattr(value, "__module__", ""))]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _is_library(module: ModuleType | None) -> bool:
    """Whether a module is ours, Python's or an installed one, and so is known by its files."""
    if module is None or module.__name__ == "__main__":
        return False
    if module.__name__.partition(".")[0] in ("ubongo", *sys.builtin_module_names):
        return True
    return is_installed(getattr(module, "__file__", None) or "")
