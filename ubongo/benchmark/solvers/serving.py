"""What an isolated solver's own process does: it answers the benchmark's calls, one by one.

Every message is the bytes of a cloudpickle, which can also carry a class from a notebook. The first
from the benchmark is the solver and the level of logging. Each later one is the name of one of the
solver's methods, with its arguments. Back go pairs of a kind and a value:

    "pid"                  this process's id, once at the start
    "log"                  a record of the logger "ubongo"
    a kind of `Tell`       what the solver has to tell during a call
    "answer" or "error"    what the call returned or raised, which is its last message
"""

from __future__ import annotations

import faulthandler
import os
import pickle
from contextlib import suppress
from functools import partial
from logging.handlers import QueueHandler
from threading import Lock
from types import SimpleNamespace

import cloudpickle

from ubongo.base.concurrency.child import Channel
from ubongo.base.errors import UbongoError
from ubongo.exact.portfolio.trace import LOGGER

from .outcomes import Failure

_STANDARD_OUTPUT = 1
_STANDARD_ERROR = 2


def serve(keeper: Channel) -> None:
    """Answer calls until the process is killed, or the keeper has gone."""
    # What a backend prints is shown, but not among the benchmark's output, which may be JSON.
    os.dup2(_STANDARD_ERROR, _STANDARD_OUTPUT)
    faulthandler.enable()  # A crash then shows where it happened.
    sending = Lock()  # A backend may log on several threads.

    def tell(kind: str, value: object) -> None:
        with sending:
            keeper.send(cloudpickle.dumps((kind, value)))

    solver, log_level = pickle.loads(keeper.receive())
    LOGGER.addHandler(QueueHandler(SimpleNamespace(put_nowait=partial(tell, "log"))))
    LOGGER.setLevel(log_level)
    tell("pid", os.getpid())
    with suppress(EOFError):
        while True:
            method, arguments = pickle.loads(keeper.receive())
            try:
                tell("answer", getattr(solver, method)(tell, *arguments))
            except (Failure, UbongoError) as error:
                tell("error", error)
