"""A digest of the code that a backend, a program or ubongo itself runs."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import entry_points
from pathlib import Path
from typing import NamedTuple, TypeAlias

import ubongo

from .objects import ObjectDigests
from .sources import Sources, Stamp, Untraceable, files_under, is_code, stamp

Stamps: TypeAlias = dict[str, Stamp | None]  # The stamp of each of some files, by path.

DIGEST_LENGTH = 20  # A log keeps this many hexadecimal digits of each digest.


class Code(NamedTuple):
    """A solver's code at the time when it was loaded."""

    digest: str
    data: dict[str, str]  # The digest of each file that the code names, and that is no code.
    stamps: Stamps  # The stamps of all its files, both code and data.

    def stamps_now(self) -> Stamps:
        return {path: stamp(Path(path)) for path in self.stamps}

    def inputs_since(self, before: Stamps) -> dict[str, str] | None:
        """The digests of the data that a run may have read, given the stamps from its start.

        Data that has changed during the run is the solver's output, and is left out. If any other
        file is no longer the one that was loaded, the run proves nothing, and this returns None.
        """
        after = self.stamps_now()
        outputs = {path for path in self.data if before[path] != after[path]}
        if any(after[path] != self.stamps[path] for path in after.keys() - outputs):
            return None
        return {path: digest for path, digest in self.data.items() if path not in outputs}


def code_of_backend(name: str, modules: Iterable[str], backend: object, log: Path) -> Code | None:
    """A backend's code, or None if not all of it can be found.

    It is traced from whichever of three things there are: the backend's name, the modules that
    loading it imported, and the backend as an object in memory.
    """

    def trace(sources: Sources) -> None:
        for target in _targets(name):
            sources.facts.add(target)
            module = target.partition(":")[0].strip()
            if not sources.add_module(module, is_own=True):
                raise Untraceable
        for module in modules:
            sources.add_module(module)
        sources.facts.add(f"{name} {ObjectDigests(sources).digest(backend)}")

    return _traced(trace, log)


def code_of_program(words: Sequence[str], log: Path) -> Code | None:
    """The code that a command runs, or None if not all of it can be found."""
    return _traced(lambda sources: sources.add_command(words), log)


def digest_of_ubongo() -> str:
    """A digest of our version and of our source, since a checkout changes under one version."""
    files = sorted(filter(is_code, files_under(Path(ubongo.__file__).parent)))
    return _digest_of_texts([ubongo.__version__, *map(_digest_of_file, files)])


def _targets(name: str) -> list[str]:
    """What a backend's name stands for, in the form "module:Class". A built-in one has nothing."""
    if ":" in name:
        return [name]
    return [entry.value for entry in entry_points(group="ubongo.backends", name=name)]


def _traced(trace: Callable[[Sources], None], log: Path) -> Code | None:
    """The code that `trace` finds, or None if not all of it can be found and read."""
    sources = Sources(ignored=[log])  # The log changes with every result, whoever names it.
    try:
        trace(sources)
        stamps = {str(path): stamp(path) for path in sources.files}
        code = [f"{path} {_digest_of_file(path)}" for path in sources.files if is_code(path)]
        data = {str(path): _digest_of_file(path) for path in sources.files if not is_code(path)}
    except (Untraceable, OSError, RecursionError, ValueError):
        return None
    return Code(_digest_of_texts(sorted([*sources.facts, *code])), data, stamps)


def _digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_LENGTH]


def _digest_of_texts(texts: list[str]) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:DIGEST_LENGTH]
