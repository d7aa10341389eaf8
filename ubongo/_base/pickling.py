"""Makes `ubongo` the home of its public classes, so that private modules are free to move."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Iterable, Mapping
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


def adopt(values: Iterable[object]) -> None:
    """Have these classes and functions name `ubongo` as their module, in pickles and tracebacks."""
    for value in values:
        if callable(value) and value.__module__.startswith("ubongo."):
            if dataclasses.is_dataclass(value):
                # An annotation is text, which `typing` would look up in the wrong module.
                for field in dataclasses.fields(value):
                    reference = ForwardRef(str(field.type), module=value.__module__)
                    value.__annotations__[field.name] = field.type = reference
            value.__module__ = "ubongo"


def answer_to_old_names(values: Mapping[str, object]) -> None:
    """Let `pickle` find these values in any of the old modules."""
    stand_in = ModuleType("ubongo._old_modules")
    vars(stand_in).update(values)
    for name in _OLD_MODULES:
        sys.modules[f"ubongo.{name}"] = stand_in


class Growing:
    """For a dataclass that has gained fields. One that an older pickle lacks has its default."""

    def __getstate__(self: Any) -> list[Any]:
        return [getattr(self, field.name) for field in dataclasses.fields(self)]

    def __setstate__(self: Any, state: list[Any]) -> None:
        names = [field.name for field in dataclasses.fields(self)]
        vars(self).update(zip(names, state, strict=False))
