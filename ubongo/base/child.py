"""Runs a function in a child process, and exchanges pickled messages with it.

- The child has a session or a process group of its own. So Ctrl-C, which terminals and notebooks
  send to a whole group, is for the parent alone to act on.
- Messages have pipes of their own, since anything may print, even before the function begins.
- What the child prints is always read, so that it never waits on a full pipe.
- The child ends if its parent does, even if the parent is killed.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, Self

_POLL = 0.05  # seconds between the child's looks at its parent
_GRACE = 1  # seconds that a child has to end by itself, once it has closed its pipes
_LONGEST_LINE = 1000  # bytes
_START = f"import sys; sys.path[:] = sys.argv[4:]; from {__name__} import _serve; _serve()"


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
        return pickle.load(self._incoming)

    def close(self) -> None:
        self._incoming.close()
        with suppress(OSError):  # The rest of a message may have nobody to read it.
            self._outgoing.close()


class Child:
    """A Python process that calls `main(channel)`, and is killed at the end of a `with` block.

    It imports `main` from the parent's `sys.path`. `send` and `receive` wait, so a caller that
    must stay responsive uses them on a thread, and calls `kill` to end the wait.
    """

    def __init__(self, main: Callable[[Channel], object]) -> None:
        child_reads, parent_writes = os.pipe()
        parent_reads, child_writes = os.pipe()
        self._channel = Channel(parent_reads, parent_writes)
        try:
            self._process = _start(child_reads, child_writes)
        except BaseException:
            self._channel.close()
            raise
        finally:
            os.close(child_reads)
            os.close(child_writes)
        self.pid = self._process.pid
        self._last_line: deque[bytes] = deque([b""], maxlen=1)
        self._drain = threading.Thread(target=self._read_output, daemon=True)
        self._drain.start()
        with suppress(OSError):  # If it has ended already, the next message finds that out.
            self._channel.send(main)

    def send(self, message: object) -> None:
        try:
            self._channel.send(message)
        except OSError:
            raise ChildEnded(self._ending()) from None

    def receive(self) -> Any:
        try:
            return self._channel.receive()
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ChildEnded(self._ending()) from None

    def kill(self) -> None:
        """Any thread may call this, any number of times."""
        self._process.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._process.wait()
        self._drain.join(_GRACE)
        self._channel.close()

    def _read_output(self) -> None:
        assert self._process.stdout
        with self._process.stdout as output:
            while line := output.readline(_LONGEST_LINE):
                if line.strip():
                    self._last_line.append(line)

    def _ending(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE)
        self.kill()
        status = self._process.wait()
        if status < 0:
            return f"it was killed by signal {-status}"
        self._drain.join(_GRACE)
        last_words = self._last_line[0].decode(errors="replace").strip()
        return last_words or f"its status was {status}"


def _start(reads: int, writes: int) -> subprocess.Popen[bytes]:
    """Start a child that inherits these two ends of pipes, and is told their numbers."""
    apart: dict[str, Any]
    if sys.platform == "win32":
        import msvcrt

        ends = [msvcrt.get_osfhandle(reads), msvcrt.get_osfhandle(writes)]
        for handle in ends:
            os.set_handle_inheritable(handle, True)
        apart = {
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": ends}),
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW,
        }
    else:
        ends = [reads, writes]
        apart = {"pass_fds": ends, "start_new_session": True}
    arguments = map(str, [os.getpid(), *ends, *sys.path])
    return subprocess.Popen(
        [sys.executable, "-c", _START, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        **apart,
    )


def _serve() -> NoReturn:
    """The child's side. It skips Python's own shutdown, which may wait or print."""
    parent, *ends = map(int, sys.argv[1:4])
    if sys.platform == "win32":
        import msvcrt

        ends = [msvcrt.open_osfhandle(handle, 0) for handle in ends]
    for end in ends:
        os.set_inheritable(end, False)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    channel = Channel(*ends)
    try:
        channel.receive()(channel)
    except BaseException as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        print(f"\n{cause}", file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)


def _end_with(parent: int) -> NoReturn:
    """Watch the parent itself. A pipe's end would not tell, as the parent's forks also hold it."""
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
    else:
        while os.getppid() == parent:
            time.sleep(_POLL)
        os.killpg(0, signal.SIGKILL)  # The child's own children go too.
    os._exit(1)
