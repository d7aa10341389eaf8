"""Runs a function in a child process, and exchanges pickled messages with it.

- The child has a session or a process group of its own. So Ctrl-C, which terminals and notebooks
  send to a whole group, is for the parent alone to act on.
- Messages have pipes of their own, since anything may print, even before the function begins.
- What the child prints is always read, so that it never waits on a full pipe.
- The child ends if its parent does, even if the parent is killed. Its own children go with it. One
  that `lingers` first finishes the work in hand.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NoReturn, Self

from ubongo.base.wording import error_text

_POLL_SECONDS = 0.05  # The time between the child's looks at its parent.
_GRACE_SECONDS = 1  # The time that a child has to end by itself, once it has closed its pipes.
_LONGEST_LINE = 1000  # The child's output is read in lines of at most this many bytes.

# The child's arguments are the parent's id, whether it lingers, its two ends of the pipes, and the
# parent's `sys.path`.
_START = f"import sys; sys.path[:] = sys.argv[5:]; from {__name__} import _serve; _serve()"

_may_end = threading.Event()  # In a child: whether it is to end at once if its parent has gone.


def can_start() -> bool:
    """Whether there is a Python to start. In a frozen program, `sys.executable` is the program."""
    is_python = "python" in os.path.basename(sys.executable or "").lower()
    return is_python and not getattr(sys, "frozen", False)


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def idle() -> Iterator[None]:
    """A block in which a child that lingers has no work in hand."""
    _may_end.set()
    yield
    _may_end.clear()


class ChildEnded(Exception):
    """The child can no longer answer. The message says how it ended."""


class Channel:
    """One process's ends of the two pipes."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = os.fdopen(incoming, "rb")
        self._outgoing = os.fdopen(outgoing, "wb")

    def send(self, message: object) -> None:
        self._outgoing.write(pickle.dumps(message))
        self._outgoing.flush()

    def receive(self) -> Any:
        """Wait for the next message. If the other end is closed, this raises `EOFError`."""
        return pickle.load(self._incoming)

    def close(self) -> None:
        self._incoming.close()
        with suppress(OSError):  # The rest of a message may have nobody to read it.
            self._outgoing.close()


class Child:
    """A Python process that calls `main(channel)`, and is killed at the end of a `with` block.

    It imports `main` from the parent's `sys.path`. `send` and `receive` wait, so a caller that
    must stay responsive uses them on a thread, and calls `kill` to end the wait.

    Nothing that the child prints is shown, though its last line explains a `ChildEnded`. With
    `shows_errors`, the child writes its errors straight to the parent's standard error instead.

    A child that `lingers` outlives its parent until `main` ends, or reaches an `idle` block.
    """

    def __init__(
        self,
        main: Callable[[Channel], object],
        *,
        shows_errors: bool = False,
        lingers: bool = False,
    ) -> None:
        child_reads, parent_writes = os.pipe()
        parent_reads, child_writes = os.pipe()
        self._channel = Channel(parent_reads, parent_writes)
        try:
            self._process = _start(child_reads, child_writes, shows_errors, lingers)
        except BaseException:
            self._channel.close()
            raise
        finally:
            os.close(child_reads)
            os.close(child_writes)
        self.pid = self._process.pid
        self._last_line = b""
        self._output_reader = threading.Thread(
            target=self._read_output, args=[self._process.stdout], daemon=True
        )
        self._output_reader.start()
        with suppress(OSError):  # If the child has ended already, the next message finds that out.
            self._channel.send(main)

    def send(self, message: object) -> None:
        """Send a message, or raise `ChildEnded`."""
        try:
            self._channel.send(message)
        except OSError:
            raise ChildEnded(self._how_it_ended()) from None

    def receive(self) -> Any:
        """Wait for the child's next message, or raise `ChildEnded`."""
        try:
            return self._channel.receive()
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ChildEnded(self._how_it_ended()) from None

    def wait(self, seconds: float | None = None) -> int | None:
        """Wait for the child to end, and return its status; or None if it outlasts the seconds.

        The status of a child that a signal killed is that signal's number, negated.
        """
        try:
            return self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None

    def kill(self) -> None:
        """Kill the child. Any thread may call this, any number of times."""
        self._process.kill()

    def close(self) -> None:
        """Kill the child, wait for it, and close the pipes. No thread may be using them."""
        self.kill()
        self._process.wait()
        self._output_reader.join(_GRACE_SECONDS)
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read_output(self, output: IO[bytes]) -> None:
        with output:
            while line := output.readline(_LONGEST_LINE):
                if line.strip():
                    self._last_line = line

    def _how_it_ended(self) -> str:
        """Make sure that a child whose pipes have closed is gone, and say how it went."""
        self.wait(_GRACE_SECONDS)
        self.kill()
        status = self._process.wait()
        if status < 0:
            return f"it was killed by signal {-status}"
        self._output_reader.join(_GRACE_SECONDS)
        last_words = self._last_line.decode(errors="replace").strip()
        return last_words or f"its status was {status}"


def _start(reads: int, writes: int, shows_errors: bool, lingers: bool) -> subprocess.Popen[bytes]:
    """Start a child that inherits these two ends of pipes, and is told their numbers."""
    system_options: dict[str, Any]
    if sys.platform == "win32":
        import msvcrt

        ends = [msvcrt.get_osfhandle(reads), msvcrt.get_osfhandle(writes)]
        for handle in ends:
            os.set_handle_inheritable(handle, True)
        system_options = {
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": ends}),
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW,
        }
    else:
        ends = [reads, writes]
        system_options = {"pass_fds": ends, "start_new_session": True}
    arguments = map(str, [os.getpid(), int(lingers), *ends, *sys.path])
    return subprocess.Popen(
        # With -u its output is unbuffered, so that none is lost when it is killed.
        [sys.executable, "-u", "-c", _START, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=None if shows_errors else subprocess.STDOUT,
        **system_options,
    )


def _serve() -> NoReturn:
    """The child's whole life. It skips Python's own shutdown, which may wait or print."""
    parent, lingers, *ends = map(int, sys.argv[1:5])
    if not lingers:
        _may_end.set()
    if sys.platform == "win32":
        import msvcrt

        ends = [msvcrt.open_osfhandle(handle, 0) for handle in ends]
    for end in ends:
        os.set_inheritable(end, False)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    channel = Channel(*ends)
    try:
        main = channel.receive()
        main(channel)
    except BaseException as error:
        cause = " ".join(error_text(error).split())
        print(f"\n{cause}", file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)


def _end_with(parent: int) -> NoReturn:
    """Wait for the parent to end, and then end this process and all that it has started.

    The parent itself is watched. A pipe would not tell, as the parent's forks also hold its end.
    """
    try:
        if sys.platform == "win32":
            import psutil

            with suppress(psutil.NoSuchProcess):
                psutil.Process(parent).wait()
        else:
            while os.getppid() == parent:
                time.sleep(_POLL_SECONDS)
        _may_end.wait()
        kill_descendants()
    finally:
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)  # The group also has those whose own parents have gone.
        os._exit(1)


def kill_descendants() -> None:
    """Kill every process below this one, and wait until they have gone."""
    import psutil

    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(descendants, _POLL_SECONDS)
