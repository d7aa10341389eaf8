"""Runs OR-Tools so that it can be stopped: on a thread, or else in a process, which is killed.

Its solvers are deaf while they load a model, for a time that grows faster than the model.
"""

import os
import sys
import threading
import weakref
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from ubongo.base.child import Channel, Child, ChildEnded
from ubongo.base.control import Control
from ubongo.base.errors import BackendError
from ubongo.base.wording import printable
from ubongo.exact.problem.exact_cover import ExactCover, extensions_of, unchecked_problem
from ubongo.exact.work import WORK_IN_A_SECOND

T = TypeVar("T")

MOST_OPTIONS = 500_000  # For a prover that nobody asked for: each takes about a kilobyte.
_POLL = 0.01  # seconds


def is_large(problem: ExactCover) -> bool:
    """Whether a solver could be deaf for a tenth of a second, and there is a Python to start."""
    has_python = "python" in os.path.basename(sys.executable or "").lower()
    return has_python and len(problem.entries) + 40 * problem.n_items > 300_000


def model_work(problem: ExactCover) -> int:
    """The work of handing a problem over."""
    to_start_a_process = WORK_IN_A_SECOND // 2 * is_large(problem)
    return 100 * (len(problem.entries) + 5 * problem.n_items) + to_start_a_process


def stoppable(
    solver: Callable[..., Iterable[T]], problem: ExactCover, control: Control, *more: object
) -> Generator[T, None, None]:
    """What `solver(problem, control, *more)` yields. It is to use `on_a_thread`."""
    if not is_large(problem):
        yield from solver(problem, control, *more)
        return
    own = extensions_of(problem)  # Labels and colours may be anything, so they stay here.
    extensions = own and own._replace(palette=tuple(range(len(own.palette))))
    arrays = problem.starts, problem.entries, problem.low, problem.high
    task = solver, unchecked_problem(range(problem.n_items), *arrays, extensions), more
    with Child(_serve) as child:

        def relay(push: Callable[[T], None]) -> None:
            try:
                child.send(task)
                while (message := child.receive()) is not None:
                    if isinstance(message, BackendError):
                        raise message
                    push(message[0])
            except ChildEnded as ending:
                raise BackendError(f"OR-Tools ended early: {printable(str(ending))}") from None

        yield from on_a_thread(relay, child.kill, control)


def _serve(parent: Channel) -> None:
    """The child's side. It sends each value in a tuple, and then None or the solver's error."""
    solver, problem, more = parent.receive()
    try:
        for value in solver(problem, Control(), *more):
            parent.send((value,))
    except BackendError as error:
        parent.send(error)
    else:
        parent.send(None)


def on_a_thread(
    produce: Callable[[Callable[[T], None]], object], stop: Callable[[], object], control: Control
) -> Generator[T, None, None]:
    """The values that `produce` pushes. It waits after each, until the next is asked for."""
    ready: SimpleQueue[tuple[T] | Exception | None] = SimpleQueue()
    wanted, stopping = threading.Semaphore(0), threading.Event()

    def push(value: T) -> None:
        if not stopping.is_set():
            ready.put((value,))
            wanted.acquire()

    def work() -> None:
        try:
            produce(push)
        except Exception as error:
            ready.put(error)
        ready.put(None)

    def end() -> None:
        stopping.set()
        wanted.release()
        stop()
        while thread.is_alive() and thread is not threading.current_thread():
            thread.join(_POLL)
            stop()  # Again and again: it is ignored before the search begins.

    thread = threading.Thread(target=work, daemon=True)
    ending = weakref.finalize(thread, end)  # At exit too: a thread in OR-Tools would abort Python.
    try:
        thread.start()
        while True:
            control.check()
            with suppress(Empty):
                if (got := ready.get(timeout=_POLL)) is None:
                    return
                if isinstance(got, Exception):
                    raise got
                yield got[0]
                wanted.release()
    finally:
        ending()
