"""Backends by name: the three built-in ones, and those that other packages add."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module

from ubongo._base import limits
from ubongo._base.control import Control
from ubongo._base.errors import BackendError, InvalidType, InvalidValue
from ubongo._base.names import printable, unknown

from .protocol import Backend

DEFAULT = "bitboard"
BUILT_IN = {"algox": "AlgorithmX", "bitboard": "Bitboard", "cpsat": "CpSat"}

_ENTRY_POINT_GROUP = "ubongo.backends"


def available_backends() -> tuple[str, ...]:
    """The names of the built-in backends, then those of plug-ins. None is imported to find out."""
    return (*BUILT_IN, *sorted(_plug_ins()))


def resolve(backend: str | Backend, control: Control) -> Backend:
    """The backend of this name, imported off the clock; or the given object."""
    if isinstance(backend, str):
        with control.paused():
            return _load(backend)
    if isinstance(backend, type) or not isinstance(backend, Backend):
        raise InvalidType(
            "a backend is a name, or an object with a name and a solutions method,"
            f" not {limits.brief(backend)}"
        )
    return backend


def chosen(backends: str | Backend | Iterable[str | Backend]) -> list[str | Backend]:
    """One backend, several, or "all": a plug-in that fails to import is then left out."""
    if isinstance(backends, str) and backends == "all":
        return [name for name in available_backends() if name in BUILT_IN or _loads(name)]
    if isinstance(backends, str | Backend) or not isinstance(backends, Iterable):
        return [backends]
    if several := limits.listed(backends, 100, "backends"):
        return several
    raise InvalidValue("name at least one backend")


def _loads(name: str) -> bool:
    try:
        _load(name)
    except BackendError:
        return False
    return True


def _plug_ins() -> dict[str, Callable[[], object]]:
    from importlib.metadata import entry_points

    found = entry_points(group=_ENTRY_POINT_GROUP)
    return {entry.name: entry.load for entry in found if entry.name not in BUILT_IN}


def _built_in(name: str) -> object:
    return getattr(import_module(f".{name}", __package__), BUILT_IN[name])


@cache
def _load(name: str) -> Backend:
    load = partial(_built_in, name) if name in BUILT_IN else _plug_ins().get(name)
    if load is None:
        raise unknown("backend", name, available_backends())
    try:
        backend = load()
        if callable(backend) and (isinstance(backend, type) or not isinstance(backend, Backend)):
            backend = backend()
    except (Exception, SystemExit) as error:  # Another package's import can fail in any way.
        cause = printable(f"{type(error).__name__}: {error}")
        raise BackendError(f"backend {name!r} cannot be loaded: {cause}") from error
    if not isinstance(backend, Backend):
        raise BackendError(f"backend {name!r} needs a name and a solutions method")
    return backend
