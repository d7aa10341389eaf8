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
# Objects of these types hold nothing that makes one backend differ from another.
_STATELESS = (io.IOBase, threading.local, type(threading.Lock()), type(threading.RLock()))
# Python keeps these names in classes and modules for its own use.
_BOOKKEEPING = re.compile(r"_abc_impl|__.*__")


class ObjectDigests:
    """Digests objects with all that they refer to. Modules and files on the way go to `sources`."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._digests: dict[int, str] = {}  # The digest of each object so far, by its id.
        self._kept_alive: list[object] = []  # An object that died would pass its id to another.

    def digest(self, value: Any) -> str:
        """A text that differs for values that differ. It may raise `Untraceable`."""
        if type(value) in _SCALARS:
            return repr(value)
        if type(value) is int:
            return hex(value)  # Python refuses to write a huge number in decimal.
        if type(value) is str:
            self._sources.add_text(value, Path.cwd())
            return ascii(value)
        if type(value) in (bytes, bytearray):
            return hashlib.sha256(value).hexdigest()
        if id(value) not in self._digests:
            self._kept_alive.append(value)
            self._digests[id(value)] = "a cycle"  # This stands for it among its own parts.
            parts = [type(value).__name__, *map(self.digest, self._parts(value))]
            self._digests[id(value)] = hashlib.sha256(repr(parts).encode()).hexdigest()
        return self._digests[id(value)]

    def _parts(self, value: Any) -> Iterable[object]:
        """The values that make up a compound one."""
        if type(value) in (list, tuple):
            return list(value)
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(map(self.digest, value))
        if isinstance(value, ModuleType):
            self._sources.add_module(value.__name__)
            return [value.__name__]
        if isinstance(value, type):
            return self._parts_of_class(value)
        if isinstance(value, FunctionType):
            return self._parts_of_function(value)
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
        return _pickled_state(value)

    def _parts_of_class(self, kind: type) -> Iterator[object]:
        """A class's name, bases and members. A library's class goes by its name alone."""
        yield kind.__qualname__
        self._sources.add_module(kind.__module__ or "builtins")
        if not _is_library(sys.modules.get(kind.__module__)):
            yield kind.__bases__
            yield _members(vars(kind))

    def _parts_of_function(self, function: FunctionType) -> Iterator[object]:
        """A function's name and what it encloses; and if it is no library's, all that it uses."""
        yield function.__qualname__
        self._sources.add_module(function.__module__ or "builtins")
        yield [cell.cell_contents for cell in function.__closure__ or ()]
        scope = function.__globals__
        if _is_library(sys.modules.get(scope.get("__name__", ""))):
            return
        yield function.__code__
        yield function.__defaults__
        yield function.__kwdefaults__

        codes = list(_nested(function.__code__))
        names = sorted({name for code in codes for name in code.co_names})
        yield from _named(scope, names, set())
        for imported in _imports_in(codes):
            self._sources.add_module(imported)
            # The function will get a module that is loaded already, and not what its file has now.
            if_relative = f"{scope.get('__package__')}.{imported}".rstrip(".")
            module = sys.modules.get(if_relative) or sys.modules.get(imported)
            if module and not _is_library(module):
                yield from _named(vars(module), names, set())


def _imports_in(codes: list[CodeType]) -> list[str]:
    """The names of the modules that this code imports."""
    instructions = (instruction for code in codes for instruction in dis.get_instructions(code))
    return sorted({step.argval for step in instructions if step.opname == "IMPORT_NAME"})


def _named(scope: Mapping[str, Any], names: list[str], seen: set[int]) -> Iterator[object]:
    """Each of these names that a scope has, with its value.

    A value that is one of the solver's own modules is searched for the names too, since code lists
    the two names of `module.name` apart. `seen` has the ids of the scopes that have been searched.
    """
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


def _pickled_state(value: Any) -> list[object]:
    """What a pickle of the object would hold."""
    reducer = copyreg.dispatch_table.get(type(value))
    try:
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:  # Another package's object can refuse in any way.
        raise Untraceable from None
    if isinstance(reduced, str):  # It is pickled by its name, as a global of its module.
        return [reduced, sys.modules.get(getattr(value, "__module__", ""))]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _is_library(module: ModuleType | None) -> bool:
    """Whether a module is ours, Python's or an installed one, and so is known by its files."""
    if module is None or module.__name__ == "__main__":
        return False
    if module.__name__.partition(".")[0] in ("ubongo", *sys.builtin_module_names):
        return True
    return is_installed(getattr(module, "__file__", None) or "")
