"""The process between a benchmark and a solver's. It leaves nothing running if either ends.

The solver's process could not see to that itself: it may crash, or hang in compiled code. The
keeper passes messages both ways. They are bytes, so none of the solver's code is ever loaded here.
"""

from __future__ import annotations

import ctypes
import os
import pickle
import sys
from contextlib import suppress
from threading import Thread
from typing import NoReturn

from ubongo.base.concurrency.child import Channel, Child, ChildEnded, kill_descendants

from .statuses import as_in_a_shell

_PR_SET_CHILD_SUBREAPER = 36  # With this option of Linux's prctl, a process adopts orphans.
_LAST_REPLIES_SECONDS = 1  # The longest wait for what the solver sent just before it ended.


def main(benchmark: Channel) -> NoReturn:
    """Run the solver's process, and end with its status once all that it started has gone too.

    If the benchmark ends first, `Child` kills everything below the keeper.
    """
    if sys.platform == "linux":  # What the solver starts can then be found after it has crashed.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    solver = Child(_serve, shows_errors=True)
    calls = Thread(target=_forward, args=[benchmark, solver], daemon=True)
    replies = Thread(target=_forward, args=[solver, benchmark], daemon=True)
    calls.start()
    replies.start()
    status = solver.wait()
    assert status is not None
    kill_descendants()
    replies.join(_LAST_REPLIES_SECONDS)
    os._exit(as_in_a_shell(status))


def _forward(source: Channel | Child, target: Channel | Child) -> None:
    """Pass messages on, until either side has gone."""
    with suppress(ChildEnded, EOFError, OSError, pickle.UnpicklingError):
        while True:
            target.send(source.receive())


def _serve(keeper: Channel) -> None:
    """The solver's process. Its module is imported only there, as it brings the whole library."""
    from .serving import serve

    serve(keeper)
