"""Running the command line, or some Python, in a process of its own; and watching for threads."""

import os
import subprocess
import sys
import textwrap
import threading
from contextlib import contextmanager
from pathlib import Path

SUPPORT = Path(__file__).parent
COMMAND = [sys.executable, "-m", "ubongo"]


def environment(**changes):
    places = os.pathsep.join(filter(None, [str(SUPPORT), os.environ.get("PYTHONPATH")]))
    return os.environ | {"PYTHONPATH": places} | {k: str(v) for k, v in changes.items()}


def python(code, cwd=None, **changes):
    """What the code prints. It must succeed, and write nothing to standard error."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=environment(**changes),
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@contextmanager
def leaving_no_thread():
    """A count of threads would not do: one of an earlier test's may end meanwhile."""
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before
