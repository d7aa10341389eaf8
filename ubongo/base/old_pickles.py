"""Lets `pickle.loads` open what the releases before 0.2.0 wrote.

A pickle names each class by its module. Those releases kept their modules in places such as
`ubongo._shape` and `ubongo._model.cover`. When pickle asks for one, the finder here makes a
stand-in for it, which looks each class up by its name alone.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# The modules and folders that those releases had directly under `ubongo`.
_OLD_PLACES = """
    _audit _backends _base _bench _conformance _control _deck _decks _design _errors _exact
    _exact_cover _export _files _formats _game _hints _json _layout _model _names _opponent _pose
    _print _publish _puzzle _render _shape _solver _solving _survey _tile _verify
""".split()  # noqa: SIM905

# A value or an error may be of a class that has no public name.
_PRIVATE_CLASSES = {
    "IndexOutOfRange": "ubongo.model.cover_set",
    "NameMap": "ubongo.base.names",
    "Unsupported": "ubongo.exact.problem.rewriting",
    "WrongSolution": "ubongo.exact.backends.engine",
}


def install() -> None:
    """Have Python ask our finder for any module that it finds nowhere else."""
    sys.meta_path.append(_Finder())


def find(name: str) -> object:
    """The class or function that has this name today."""
    return getattr(import_module(_PRIVATE_CLASSES.get(name, "ubongo")), name)


class _Finder:
    """A finder and loader of the stand-ins, as `importlib.abc` describes them."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, rest = name.partition(".")
        if package != "ubongo" or rest.partition(".")[0] not in _OLD_PLACES:
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """An ordinary module will do."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = find
