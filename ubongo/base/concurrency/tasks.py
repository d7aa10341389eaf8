"""One-time work that cannot be interrupted, such as importing numba, on a thread of its own.

The caller waits with an eye on its time limit. If it gives up, the work goes on, and the next
caller that asks for it waits for the same task.

A fork would copy such work half done, with locks that nobody would ever release, and an exit would
pull a library away from under it. So the work is done in `undisturbed` blocks, and a fork or an
exit waits for the block that is running.
"""

from __future__ import annotations

import atexit
import os
import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any, Generic, Self, TypeVar

from ubongo.base.control import Control

T = TypeVar("T")

POLL_SECONDS = 0.01  # A caller that waits looks at its time limit this often.

_tasks: dict[Hashable, Task[Any]] = {}
_undisturbed = threading.RLock()
_is_exiting = False


class Task(Generic[T]):
    """Some work, and then its outcome. Once its error has been raised, it can be tried anew."""

    def __init__(self, key: Hashable, work: Callable[[], T]) -> None:
        self._key = key
        self._work = work
        self._error: BaseException | None = None
        self.ended = threading.Event()

    def run(self) -> None:
        try:
            self._value = self._work()
        except BaseException as error:
            self._error = error
        self.ended.set()

    def wait(self, control: Control) -> Self:
        """Return once the work has ended. This raises only what `control.check()` does."""
        while not self.ended.wait(POLL_SECONDS):
            control.check()
        return self

    def result(self) -> T:
        """Return the value of work that has ended, or raise its error."""
        if self._error is not None:
            _tasks.pop(self._key, None)
            raise self._error
        return self._value


def once(key: Hashable, work: Callable[[], T]) -> Task[T]:
    """Return the task that has this key. If there is none yet, one is started for the work."""
    new = Task(key, work)
    task = _tasks.setdefault(key, new)
    if task is new and not start_thread(task.run):
        task.run()
    return task


def importing(name: str) -> Task[ModuleType]:
    """Return the task that imports a module."""
    return once(name, partial(_import, name))


def _import(name: str) -> ModuleType:
    with undisturbed():
        return import_module(name)


def start_thread(work: Callable[[], object]) -> bool:
    """Start a thread that does not keep the program from ending. Return whether that could be."""
    if _is_exiting or sys.platform == "emscripten":
        return False
    try:
        threading.Thread(target=work, name="ubongo", daemon=True).start()
    except RuntimeError:  # The system allows no more threads, or Python is shutting down.
        return False
    return True


@contextmanager
def undisturbed() -> Iterator[None]:
    """A block that runs on only one thread at a time, and never during a fork or an exit."""
    with _undisturbed:
        yield


def is_busy() -> bool:
    """Whether an exit would now have to wait for another thread."""
    is_free = _undisturbed.acquire(blocking=False)
    if is_free:
        _undisturbed.release()
    return not is_free


def _forget_unfinished_tasks() -> None:
    """Their threads will never run again, so whoever asks next must begin anew."""
    for key, task in list(_tasks.items()):
        if not task.ended.is_set():
            del _tasks[key]


def _before_a_fork() -> None:
    _undisturbed.acquire()


def _in_the_parent() -> None:
    _undisturbed.release()


def _in_the_fork() -> None:
    global _undisturbed
    _undisturbed = threading.RLock()
    _forget_unfinished_tasks()


@atexit.register
def _at_exit() -> None:
    """Keep the lock for good. Any later work is done by the thread that is exiting."""
    global _is_exiting
    _is_exiting = True
    _undisturbed.acquire()
    _forget_unfinished_tasks()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_a_fork, after_in_parent=_in_the_parent, after_in_child=_in_the_fork
    )
