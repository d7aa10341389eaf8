"""OR-Tools may be absent. If it is installed and will not load, that is an error."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from ubongo.base.control import Control
from ubongo.base.errors import BackendError
from ubongo.base.wording import printable


def has_ortools() -> bool:
    try:
        return find_spec("ortools") is not None
    except (ImportError, ValueError):  # Something on the way has hidden it.
        return False


@contextmanager
def importing_ortools(control: Control) -> Iterator[None]:
    """A block of imports from OR-Tools, which is off the clock."""
    try:
        with control.paused():
            yield
    except Exception as error:  # It may not suit this protobuf, or this machine.
        cause = printable(" ".join(f"{type(error).__name__}: {error}".split()))
        advice = "install it again, or uninstall it to do without"
        raise BackendError(f"OR-Tools cannot be loaded: {cause}; {advice}") from error
