"""Loads public names on demand, and makes `ubongo` their home, so that modules are free to move."""

import sys
from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Any, ForwardRef

# The modules that pickles of release bd548ce name, with the packages above them. Those that are
# still in use, `_game.*` and `_bench.report`, must keep their classes or come here.
_OLD_MODULES = """
    _audit _audit.findings _audit.report _audit.run _backends _backends.protocol _backends.registry
    _conformance _control _deck _design _design.difficulty _design.generate _errors _exact_cover
    _export _files _files.deck _files.plain _files.tiles _hints _json _json.read _json.write _layout
    _names _opponent _pose _print _puzzle _shape _solver _survey _tile _verify
""".split()  # noqa: SIM905


class Names:
    def __init__(self, package: dict[str, Any], homes: Mapping[str, str]) -> None:
        self._package = package
        self._homes = {name: home for home, names in homes.items() for name in names.split()}
        self._homes["_NameMap"] = "_base.names"  # It is private, but decks and reports hold one.
        stand_in = ModuleType("ubongo._old_modules")
        vars(stand_in)["__getattr__"] = lambda name: self.load("_" * (name == "NameMap") + name)
        sys.modules.update({f"ubongo.{name}": stand_in for name in _OLD_MODULES})

    def load(self, name: str) -> Any:
        """A public value. Any other that has come in with it is adopted too, as calls return it."""
        if name not in self._homes:
            raise AttributeError(f"module 'ubongo' has no attribute {name!r}", name=name)
        module = import_module(f"ubongo.{self._homes[name]}")
        for other, home in self._homes.items():
            value = getattr(sys.modules.get(f"ubongo.{home}"), other.lstrip("_"), None)
            if value is not None:
                self._package.setdefault(other, _adopted(value, other))
        return getattr(module, name.lstrip("_"))


def _adopted(value: Any, name: str) -> Any:
    """Have a class or function name `ubongo` as its module, in pickles and tracebacks."""
    if callable(value) and (module := value.__module__).startswith("ubongo."):
        # An annotation is text, which `typing` would look up in the wrong module.
        for field in getattr(value, "__dataclass_fields__", {}).values():
            if isinstance(field.type, str) and field.name in value.__annotations__:
                field.type = ForwardRef(field.type, module=module)
                value.__annotations__[field.name] = field.type
        value.__module__, value.__qualname__ = "ubongo", name
    return value
