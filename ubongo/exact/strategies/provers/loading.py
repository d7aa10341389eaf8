"""OR-Tools may be absent. If it is installed and will not load, that is an error."""

from importlib.util import find_spec
from typing import Any

from ubongo.base.concurrency import tasks
from ubongo.base.control import Control
from ubongo.base.errors import BackendError
from ubongo.base.wording import error_text, printable


def has_ortools() -> bool:
    try:
        return find_spec("ortools") is not None
    except (ImportError, ValueError):  # Something on the way has hidden it.
        return False


def import_ortools(module: str, control: Control) -> Any:
    """Return one of OR-Tools' modules, or one of ours that imports them. This is on the clock."""
    task = tasks.importing(module).wait(control)
    try:
        return task.result()
    except Exception as error:  # It may not suit this protobuf, or this machine.
        cause = printable(" ".join(error_text(error).split()))
        advice = "install it again, or uninstall it to do without"
        raise BackendError(f"OR-Tools cannot be loaded: {cause}; {advice}") from error


def import_cpsat(control: Control) -> None:
    """After this, to import `cpsat.py` takes no time and cannot fail."""
    import_ortools(f"{__package__}.cpsat", control)
