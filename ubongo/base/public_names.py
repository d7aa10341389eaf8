"""Loads the package's public names on demand, from the modules that its stub imports them from.

`lazy_loader.attach_stub` does the same, but cannot read a stub that is in a zip file.
"""

from importlib import import_module

TYPE_CHECKING = False  # To import `typing` would take longer than all the rest of `import ubongo`.
if TYPE_CHECKING:
    from typing import Any


class PublicNames:
    """The names in the stub beside a package's `__init__.py`, whose import `spec` is given."""

    def __init__(self, spec: "Any") -> None:
        stub = spec.loader.get_data(spec.origin.rpartition(".")[0] + ".pyi").decode()
        self._package = spec.name
        self.homes: dict[str, str] = {}  # By name: its module, such as ".model.shape".
        for line in stub.splitlines():
            match line.split():
                case ["from", module, "import", _, "as", name]:
                    self.homes[name] = module

    def load(self, name: str) -> object:
        if name not in self.homes:
            raise AttributeError(f"module {self._package!r} has no attribute {name!r}", name=name)
        return getattr(import_module(self.homes[name], self._package), name)
