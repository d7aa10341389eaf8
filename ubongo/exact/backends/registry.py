"""Backends by name: the built-in ones, "auto", other packages' plug-ins, and `module:Class`."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterable
from functools import cache
from importlib.util import find_spec
from pkgutil import resolve_name
from time import monotonic
from typing import NamedTuple

from ubongo.base import checks
from ubongo.base.concurrency import tasks
from ubongo.base.concurrency.child import Channel, Child, ChildEnded
from ubongo.base.control import Control
from ubongo.base.errors import BackendError, InvalidType, InvalidValue
from ubongo.base.names import unknown
from ubongo.base.wording import brief, error_text, printable
from ubongo.exact.portfolio.roster import Team
from ubongo.exact.portfolio.trace import LOGGER

from . import plain
from .bitboard import Handover
from .engine import Engine
from .protocol import Backend

DEFAULT = "auto"

_ENTRY_POINT_GROUP = "ubongo.backends"
_MOST_CHOSEN = 100  # A longer list of backends is refused, as it may be endless.
_DRIVER_SECONDS = 120.0  # A GPU's driver that has not run a kernel by then is taken to hang.

_loaded: dict[str, Engine] = {}  # The backends that have been asked for, by name.


class BuiltIn(NamedTuple):
    """What a built-in backend needs. Its `ENGINE` is in the module of its name, in this folder."""

    needs: str | None  # The package without which it cannot run.
    why_not: Callable[[], str | None] = lambda: None  # This says what else it lacks, if anything.


def _is_switched_on(variable: str) -> bool:
    """Whether one of numba's environment variables is set to true."""
    return os.environ.get(variable, "0") not in ("", "0")


def _why_no_gpu() -> str | None:
    """Why no GPU can be used, or None if one can. This process does not start the driver."""
    if _is_switched_on("NUMBA_ENABLE_CUDASIM"):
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
    """Why the GPU's driver runs no kernel, or None if it does.

    Another process tries it, since one that has started the driver may no longer fork.
    """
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
    """Run an empty kernel on the GPU, and tell the parent process."""
    from numba import cuda

    cuda.jit(lambda: None)[128, 1]()  # numba warns of fewer blocks.
    cuda.synchronize()
    parent.send("it works")


BUILT_IN = {
    "algox": BuiltIn(None),
    "bitboard": BuiltIn("numba"),
    "cpsat": BuiltIn("ortools"),
    "cuda": BuiltIn("numba", _why_no_gpu),
}


def available_backends() -> tuple[str, ...]:
    """The names of the built-in backends that can run here, then those of plug-ins.

    None is imported to find out. The default, "auto", is a choice among them, and is not listed.
    """
    return (*filter(_is_installed, BUILT_IN), *sorted(_plug_ins()))


def resolve(backend: str | Backend, control: Control) -> Engine:
    """The adapter for a backend's name, or for the given object."""
    if isinstance(backend, str):
        if backend not in _loaded or ":" in backend:  # A notebook may have defined it anew.
            _loaded[backend] = _load(backend, control)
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
    """A list of the backends that a caller means by one backend, by several, or by "all".

    "all" leaves out any plug-in that fails to import.
    """
    if isinstance(backends, str) and backends == "all":
        return [name for name in available_backends() if _loads(name)]
    if isinstance(backends, str | Backend) or not isinstance(backends, Iterable):
        return [backends]
    if several := checks.listed(backends, _MOST_CHOSEN, "backends"):
        return several
    raise InvalidValue("name at least one backend")


def _is_installed(name: str) -> bool:
    """Whether the built-in backend of this name seems able to run here. It is not imported."""
    needs, why_not = BUILT_IN[name]
    if needs == "numba" and _is_switched_on("NUMBA_DISABLE_JIT"):
        return False
    try:
        has_package = needs is None or find_spec(needs) is not None
        return has_package and not why_not()
    except (ImportError, ValueError):  # An import hook, or an entry of sys.modules, hides it.
        return False


def _loads(name: str) -> bool:
    """Whether a backend can be loaded. If a built-in one cannot, that is an error."""
    try:
        resolve(name, Control())
    except BackendError as error:
        if name in BUILT_IN:
            raise
        LOGGER.debug("%s", error)
        return False
    return True


def _plug_ins() -> dict[str, Callable[[], object]]:
    """For each backend that another package has registered, the function that imports it."""
    from importlib.metadata import entry_points

    found = entry_points(group=_ENTRY_POINT_GROUP)
    return {entry.name: entry.load for entry in found if entry.name not in (*BUILT_IN, DEFAULT)}


def _load(name: str, control: Control) -> Engine:
    """Our own imports are on the clock. Those of another package's backend are not."""
    if name == DEFAULT:
        return _load_default()
    if name in BUILT_IN:
        return _load_built_in(name, control)
    with control.paused():
        return _load_plug_in(name)


def _load_default() -> Engine:
    """The fastest backend that is installed, with the help of OR-Tools if that is too."""
    helpers: tuple[Team, ...] = ("with ortools",) if _is_installed("cpsat") else ()
    if _is_installed("bitboard"):
        return Handover(may_fall_back=True, helpers=helpers).engine()
    return plain.engine(*helpers)


def _load_built_in(name: str, control: Control) -> Engine:
    with control.paused():  # This may try a GPU's driver, which cannot be stopped.
        lack = BUILT_IN[name].why_not()
    if lack:
        raise BackendError(f"backend {name!r} cannot be used: {lack}; 'auto' runs everywhere")
    # `bitboard` imports numba late. If that is bound to fail, it should say why now.
    module = "compiled" if name == "bitboard" and not _is_installed(name) else name
    task = tasks.importing(f"{__package__}.{module}").wait(control)
    try:
        engine: Engine = task.result().ENGINE
    except (Exception, SystemExit) as error:  # Another package's import can fail in any way.
        raise BackendError(f"{_cannot_load(name, error)}; 'algox' runs everywhere") from error
    return engine


def _load_plug_in(name: str) -> Engine:
    """Another package's backend, by its registered name or as `module:Class`."""
    if ":" not in name and name not in _plug_ins():
        raise unknown("backend", name, [*available_backends(), DEFAULT])
    try:
        import_it = _plug_ins().get(name)
        backend = import_it() if import_it else resolve_name(name)
        # The name may be that of a backend, or of a class or a function that makes one.
        is_ready = isinstance(backend, Backend) and not isinstance(backend, type)
        if callable(backend) and not is_ready:
            backend = backend()
    except (Exception, SystemExit) as error:  # Another package's import can fail in any way.
        raise BackendError(_cannot_load(name, error)) from error
    if not isinstance(backend, Backend):
        raise BackendError(f"backend {name!r} needs a name and a solutions method")
    return Engine.of(backend)


def _cannot_load(name: str, error: BaseException) -> str:
    cause = printable(error_text(error))
    return f"backend {name!r} cannot be loaded: {cause}"
