"""Child processes that fill the cache, one on each core, so that the caller need not compile.

A kernel is known here by its name, "module:function". All the kernels are compiled once any is
missing, so that the wait comes only once, but one that is needed goes to the front of the queue.
Each child has a thread in this process, which hands it one name at a time.

Nothing rests on a child. Whatever it fails to put in the cache is compiled by whoever needs it.
"""

from __future__ import annotations

import gc
import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name

from ubongo.base.concurrency import child, tasks
from ubongo.base.concurrency.child import Channel, Child, ChildEnded

from .cache import Folders

# The longest kernel takes about a sixth of all the time, so more children would gain nothing.
_MOST_CHILDREN = 8
# The children give way to a count that goes on meanwhile, but do not starve on a busy machine.
_NICENESS = 5
# A compile makes millions of objects that live long. A child collects garbage only after this many.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class _Queue:
    """The kernels that the children are to compile."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: deque[str] = deque()
        self._ended: dict[str, threading.Event] = {}  # For each kernel that was ever ordered.
        self._n_children = 0

    def order(self, needed: str, others: Iterable[str], folders: Folders) -> threading.Event:
        """Queue the kernels. Return an event for the end of the attempt at the needed one."""
        with self._lock:
            for name in (needed, *others):
                if name not in self._ended:
                    self._ended[name] = threading.Event()
                    self._waiting.append(name)
            if needed in self._waiting:
                self._waiting.remove(needed)
                self._waiting.appendleft(needed)
            while self._n_children < min(_children_wanted(), len(self._waiting)):
                if not tasks.start_thread(partial(self._keep_a_child_busy, folders)):
                    break
                self._n_children += 1
            if not self._n_children:
                self._ended[needed].set()
            return self._ended[needed]

    def _next(self) -> str | None:
        """Take the next name. If there is none, the thread that asks is about to end."""
        with self._lock:
            if self._waiting:
                return self._waiting.popleft()
            self._n_children -= 1
            return None

    def _keep_a_child_busy(self, folders: Folders) -> None:
        """Have a child compile kernels until none is left. One that dies is replaced."""
        # A temporary cache goes with this process, so there is no use in adding to it later.
        lingers = folders.temporary is None
        name = self._next()
        while name is not None:
            main = partial(_compile_kernels, name, folders)
            try:
                with Child(main, lingers=lingers) as compiler:
                    while name is not None:
                        compiler.receive()
                        self._ended[name].set()
                        name = self._next()
                        compiler.send(name)
            except (ChildEnded, OSError, RuntimeError):
                if name is not None:
                    self._ended[name].set()
                    name = self._next()


_queue = _Queue()


def compile_in_a_child(needed: str, others: Iterable[str], folders: Folders) -> None:
    """Return once a child has tried to cache the needed kernel. The others follow meanwhile."""
    if child.can_start():
        _queue.order(needed, others, folders).wait()


def _children_wanted() -> int:
    """A pool's workers may all ask at once, and so each of those gets only one child."""
    if multiprocessing.parent_process() is not None:
        return 1
    return min(child.cores(), _MOST_CHILDREN)


def _compile_kernels(first: str, folders: Folders, parent: Channel) -> None:
    """The child's side. It says when it has done each kernel, and is then sent the next or None."""
    if hasattr(os, "nice"):
        with suppress(OSError):
            os.nice(_NICENESS)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    name: str | None = first
    while name is not None:
        resolve_name(name).fill_cache(folders)
        parent.send(name)
        with child.idle():
            name = parent.receive()


def _in_the_fork() -> None:
    """The children, and the threads that serve them, stay the parent's."""
    global _queue
    _queue = _Queue()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_in_the_fork)
