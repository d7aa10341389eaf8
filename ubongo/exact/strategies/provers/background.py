"""Runs OR-Tools so that it can be stopped: on a thread, or else in a process, which is killed.

Its solvers are deaf while they load a model, for a time that grows faster than the model.
"""

import threading
import weakref
from collections.abc import Callable, Generator, Iterable
from queue import Empty, SimpleQueue
from typing import TypeVar

from ubongo.base.concurrency.child import Channel, Child, ChildEnded, can_start
from ubongo.base.control import Control
from ubongo.base.errors import BackendError
from ubongo.base.wording import printable
from ubongo.exact.problem.exact_cover import ExactCover, extensions_of, unchecked_problem
from ubongo.exact.work import WORK_IN_A_SECOND

T = TypeVar("T")

# A prover that nobody asked for takes no more options than this, as each needs about a kilobyte.
MOST_OPTIONS = 500_000
# Past this size, in entries, a solver could be deaf for a tenth of a second. An item, which becomes
# a constraint, counts as so many entries.
_LARGE = 300_000
_ITEM_IN_DEAF_ENTRIES = 40
# Handing a problem over takes this much work for an entry, and for an item.
_WORK_OF_AN_ENTRY = 100
_WORK_OF_AN_ITEM = 500
_WORK_TO_START_A_PROCESS = WORK_IN_A_SECOND // 2
_POLL_SECONDS = 0.01


def is_large(problem: ExactCover) -> bool:
    """Whether the problem is solved in a child process. A frozen program has no Python to start."""
    size = len(problem.entries) + _ITEM_IN_DEAF_ENTRIES * problem.n_items
    return can_start() and size > _LARGE


def model_work(problem: ExactCover) -> int:
    """The work of handing a problem over to OR-Tools."""
    work = _WORK_OF_AN_ENTRY * len(problem.entries) + _WORK_OF_AN_ITEM * problem.n_items
    return work + _WORK_TO_START_A_PROCESS if is_large(problem) else work


def stoppable(
    solver: Callable[..., Iterable[T]], problem: ExactCover, control: Control, *more: object
) -> Generator[T, None, None]:
    """What `solver(problem, control, *more)` yields, here or for a large problem in a child.

    The solver must do its own waiting through `on_a_thread`, so that it can be stopped here too.
    """
    if not is_large(problem):
        yield from solver(problem, control, *more)
        return
    task = solver, _with_numbers_for_names(problem), more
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


def _with_numbers_for_names(problem: ExactCover) -> ExactCover:
    """The problem in a form that can be pickled. Its own labels and colours may be anything."""
    extensions = extensions_of(problem)
    if extensions:
        extensions = extensions._replace(palette=tuple(range(len(extensions.palette))))
    arrays = problem.starts, problem.entries, problem.low, problem.high
    return unchecked_problem(range(problem.n_items), *arrays, extensions)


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
    """The values that `produce(push)` pushes, while it runs on a thread of its own.

    It waits after each value until the next is asked for. This thread stays free to check the
    `control`, and calls `stop` when the values are no longer wanted.
    """
    ready: SimpleQueue[tuple[T] | Exception | None] = SimpleQueue()  # None comes last.
    wanted = threading.Semaphore(0)
    stopping = threading.Event()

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
            thread.join(_POLL_SECONDS)
            stop()  # Again and again: it is ignored before the search begins.

    thread = threading.Thread(target=work, daemon=True)
    ending = weakref.finalize(thread, end)  # At exit too: a thread in OR-Tools would abort Python.
    try:
        thread.start()
        while True:
            control.check()
            try:
                message = ready.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if message is None:
                return
            if isinstance(message, Exception):
                raise message
            yield message[0]
            wanted.release()
    finally:
        ending()
