"""Backends by name: the built-in ones, "auto", other packages' plug-ins, and `module:Class`."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from pkgutil import resolve_name
from time import monotonic
from typing import NamedTuple

from ubongo.base import checks
from ubongo.base.child import Channel, Child, ChildEnded
from ubongo.base.control import Control
from ubongo.base.errors import BackendError, InvalidType, InvalidValue
from ubongo.base.names import unknown
from ubongo.base.wording import brief, printable
from ubongo.exact.portfolio.trace import LOGGER
from ubongo.exact.strategies.provers.strategy import CpSat, Farkas

from .bitboard import Handover
from .engine import Engine
from .protocol import Backend


class BuiltIn(NamedTuple):
    """The module of its name, in this package, has its `ENGINE`."""

    needs: str | None  # The package without which it cannot run.
    why_not: Callable[[], str | None] = lambda: None  # What else it lacks here.


def _why_no_gpu() -> str | None:
    """Found out without starting its driver in this process."""
    if os.environ.get("NUMBA_ENABLE_CUDASIM", "0") not in ("", "0"):
        return None
    signs = ["/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so"]
    if sys.platform == "win32":
        signs = [os.path.join(os.environ.get("SYSTEMROOT", ""), "System32", "nvcuda.dll")]
    if not any(map(os.path.exists, signs)):
        return "there is no NVIDIA GPU here, or no driver for one"
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides every GPU"
    return _why_no_driver() if find_spec("numba_cuda") else "it needs ubongo's 'cuda' extra"


@cache
def _why_no_driver() -> str | None:
    """Another process tries it, since one that has started the driver may no longer fork."""
    try:
        with Child(_try_the_driver) as child:
            deadline = monotonic() + _DRIVER_SECONDS
            alarm = threading.Timer(_DRIVER_SECONDS, child.kill)
            alarm.start()
            try:
                child.receive()
            except ChildEnded as ending:
                if monotonic() >= deadline:
                    return "its driver does not answer"
                return printable(f"no kernel runs on the GPU ({ending})")
            finally:
                alarm.cancel()
    except OSError as error:
        return printable(str(error))
    return None


def _try_the_driver(parent: Channel) -> None:
    from numba import cuda

    cuda.jit(lambda: None)[128, 1]()  # numba warns of fewer blocks.
    cuda.synchronize()
    parent.send("it works")


DEFAULT = "auto"
BUILT_IN = {
    "algox": BuiltIn(None),
    "bitboard": BuiltIn("numba"),
    "cpsat": BuiltIn("ortools"),
    "cuda": BuiltIn("numba", _why_no_gpu),
}

_ENTRY_POINT_GROUP = "ubongo.backends"
_DRIVER_SECONDS = 120.0


def available_backends() -> tuple[str, ...]:
    """The names of the built-in backends that can run here, then those of plug-ins.

    None is imported to find out. The default, "auto", is a choice among them, and is not listed.
    """
    return (*filter(_is_installed, BUILT_IN), *sorted(_plug_ins()))


def resolve(backend: str | Backend, control: Control) -> Engine:
    """The adapter for a backend's name, imported off the clock, or for the given object."""
    if isinstance(backend, str):
        if backend not in _loaded or ":" in backend:  # A notebook may have defined it anew.
            with control.paused():
                _loaded[backend] = _load(backend)
        return _loaded[backend]
    if isinstance(backend, Engine):
        return backend
    if isinstance(backend, type) or not isinstance(backend, Backend):
        raise InvalidType(
            "a backend is a name, or an object with a name and a solutions method,"
            f" not {brief(backend)}"
        )
    return Engine.of(backend)


def chosen(backends: str | Backend | Iterable[str | Backend]) -> list[str | Backend]:
    """One backend, several, or "all": a plug-in that fails to import is then left out."""
    if isinstance(backends, str) and backends == "all":
        return [name for name in available_backends() if _loads(name)]
    if isinstance(backends, str | Backend) or not isinstance(backends, Iterable):
        return [backends]
    if several := checks.listed(backends, 100, "backends"):
        return several
    raise InvalidValue("name at least one backend")


_loaded: dict[str, Engine] = {}


def _is_installed(name: str) -> bool:
    needs, why_not = BUILT_IN[name]
    if needs == "numba" and os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0"):
        return False
    try:
        return (needs is None or find_spec(needs) is not None) and not why_not()
    except (ImportError, ValueError):  # Something on the way has hidden it.
        return False


def _loads(name: str) -> bool:
    try:
        resolve(name, Control())
    except BackendError as error:
        if name in BUILT_IN:
            raise
        LOGGER.debug("%s", error)
        return False
    return True


def _plug_ins() -> dict[str, Callable[[], object]]:
    from importlib.metadata import entry_points

    found = entry_points(group=_ENTRY_POINT_GROUP)
    return {entry.name: entry.load for entry in found if entry.name not in (*BUILT_IN, DEFAULT)}


def _load(name: str) -> Engine:
    if name == DEFAULT:
        is_fast = _is_installed("bitboard")
        engine = Handover(may_fall_back=True).engine() if is_fast else resolve("algox", Control())
        by_ortools = (Farkas, CpSat) if _is_installed("cpsat") else ()
        return replace(engine, strategies=engine.strategies + by_ortools)
    if name not in BUILT_IN and ":" not in name and name not in _plug_ins():
        raise unknown("backend", name, [*available_backends(), DEFAULT])
    if name in BUILT_IN and (lack := BUILT_IN[name].why_not()):
        raise BackendError(f"backend {name!r} cannot be used: {lack}; 'auto' runs everywhere")
    try:
        if name in BUILT_IN:
            if BUILT_IN[name].needs == "numba" and not _is_installed(name):
                import_module(".compiled", __package__)  # It says why.
            built_in: Engine = import_module(f".{name}", __package__).ENGINE
            return built_in
        backend = _plug_ins().get(name, partial(resolve_name, name))()
        if callable(backend) and (isinstance(backend, type) or not isinstance(backend, Backend)):
            backend = backend()
    except (Exception, SystemExit) as error:  # Another package's import can fail in any way.
        cause = printable(f"{type(error).__name__}: {error}")
        advice = "; 'algox' runs everywhere" if name in BUILT_IN else ""
        raise BackendError(f"backend {name!r} cannot be loaded: {cause}{advice}") from error
    if not isinstance(backend, Backend):
        raise BackendError(f"backend {name!r} needs a name and a solutions method")
    return Engine.of(backend)
