"""Which code a solver runs, so that a log's result is used again only for the same."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import entry_points
from pathlib import Path
from typing import NamedTuple, TypeAlias

import ubongo

from .objects import Memory
from .sources import Sources, Untraceable, files_under, is_code, stamp

Stamps: TypeAlias = dict[str, tuple[int, int] | None]


class Code(NamedTuple):
    """A solver's code at the time when it was loaded."""

    digest: str
    data: dict[str, str]  # The digest of each file that the code names, and that is no code.
    stamps: Stamps  # Of the files of both kinds.

    def stamps_now(self) -> Stamps:
        return {path: stamp(Path(path)) for path in self.stamps}

    def inputs_since(self, before: Stamps) -> dict[str, str] | None:
        """The data that a run may have read; or None, if its files are not those that were loaded.

        `before` has the stamps from the run's start. Data that has changed since is its output.
        """
        after = self.stamps_now()
        outputs = {path for path in self.data if before[path] != after[path]}
        if any(after[path] != self.stamps[path] for path in after.keys() - outputs):
            return None
        return {path: digest for path, digest in self.data.items() if path not in outputs}


def of_backend(name: str, modules: Iterable[str], value: object, log: Path) -> Code | None:
    """A backend's code: by its name if it has one, by modules that it loaded, and in memory."""

    def trace(sources: Sources) -> None:
        plug_ins = entry_points(group="ubongo.backends", name=name)
        for target in [name] if ":" in name else [entry.value for entry in plug_ins]:
            sources.facts.add(target)
            if not sources.add_module(target.partition(":")[0].strip(), is_own=True):
                raise Untraceable
        for module in modules:
            sources.add_module(module)
        sources.facts.add(f"{name} {Memory(sources).digest(value)}")

    return _traced(trace, log)


def of_program(words: Sequence[str], log: Path) -> Code | None:
    return _traced(lambda sources: sources.add_command(words), log)


def of_ubongo() -> str:
    """Our version, and a digest of our source, which a checkout changes under one version."""
    files = sorted(filter(is_code, files_under(Path(ubongo.__file__).parent)))
    return _joined([ubongo.__version__, *map(_digest, files)])


def _traced(trace: Callable[[Sources], None], log: Path) -> Code | None:
    """The code that `trace` finds, or None if not all of it can be found and read."""
    sources = Sources(ignored=[log])
    try:
        trace(sources)
        stamps = {str(path): stamp(path) for path in sources.files}
        code = [f"{path} {_digest(path)}" for path in sources.files if is_code(path)]
        data = {str(path): _digest(path) for path in sources.files if not is_code(path)}
    except (Untraceable, OSError, RecursionError, ValueError):
        return None
    return Code(_joined(sorted([*sources.facts, *code])), data, stamps)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


def _joined(parts: list[str]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
