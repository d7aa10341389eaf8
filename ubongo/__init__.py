"""Solve, check and referee Ubongo Duel and other exact-cover tiling puzzles.

The public interface is the names of this module, and nothing else is promised. They are listed
once, in `__init__.pyi`, and each is loaded when it is first used. docs/architecture.md is a guide
to the folders.
"""

from .base import old_pickles as _old_pickles
from .base.public_names import PublicNames as _PublicNames

__version__ = "0.2.0"

_PUBLIC = _PublicNames(__spec__)
__all__ = sorted(_PUBLIC.homes)
_old_pickles.install()


def __getattr__(name: str) -> object:
    if name == "_NameMap":  # Stored pickles look for it here.
        return _old_pickles.find("NameMap")
    globals()[name] = _PUBLIC.load(name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
