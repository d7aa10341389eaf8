"""What a call does while a kernel is compiled. This module needs no numba.

It keeps to its time limit, and says why it is slow. A count does not even wait: it has a
*stand-in*, which counts the same problem in plain Python. If the stand-in ends first, its answer is
the call's.
"""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Generator
from time import monotonic

from ubongo.base.concurrency.tasks import POLL_SECONDS
from ubongo.base.control import Control, compiling

# A shorter wait passes for an ordinary search. A longer one needs to be explained.
_LONG_WAIT = 2.0
_NOTICE = (
    "ubongo is compiling its solver, which is needed only once."
    " Run 'ubongo warm-up', or call warm_up(), to do that beforehand."
)

# A stand-in yields after each short turn. It returns the count, or None if it gives up.
StandIn = Generator[None, None, int | None]


class _Answered(BaseException):
    """A stand-in has the count, so the search that was waiting is given up. It is no error."""

    def __init__(self, total: int) -> None:
        self.total = total


class _ThisThread(threading.local):
    stand_in: StandIn | None = None


class _Waits:
    """The time that this process has waited, in all its calls."""

    seconds = 0.0
    notice_to_give = threading.Lock()  # Whoever takes it gives the notice, and it is never freed.


_this_thread = _ThisThread()


def count_with(stand_in: StandIn, search: Callable[[], int]) -> int:
    """Return the count of `search`, or that of the stand-in, which runs whenever `search` waits."""
    outer = _this_thread.stand_in  # A caller's `progress` may itself be counting.
    _this_thread.stand_in = stand_in
    try:
        return search()
    except _Answered as answered:
        return answered.total
    finally:
        _this_thread.stand_in = outer
        stand_in.close()


def wait_for_compile(ended: threading.Event, control: Control) -> None:
    """Return once the event is set. This thread's stand-in, if it has one, runs meanwhile."""
    stand_in = _this_thread.stand_in
    # It is no business of a search that the caller's `progress` makes.
    _this_thread.stand_in = None
    try:
        with compiling(control):
            while not ended.is_set():
                started = monotonic()
                control.check()
                if stand_in is None or not _take_a_turn(stand_in):
                    ended.wait(POLL_SECONDS)
                _note_wait(monotonic() - started)
    finally:
        _this_thread.stand_in = stand_in


def _take_a_turn(stand_in: StandIn) -> bool:
    """Give a stand-in a turn, and return whether it wants more. If it has the count, raise that."""
    try:
        next(stand_in)
    except StopIteration as end:
        if end.value is not None:
            raise _Answered(end.value) from None
        return False
    return True


def _note_wait(seconds: float) -> None:
    _Waits.seconds += seconds
    if _Waits.seconds > _LONG_WAIT and _Waits.notice_to_give.acquire(blocking=False):
        logging.getLogger("ubongo").warning(_NOTICE)
