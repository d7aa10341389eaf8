"""The process between a benchmark and a solver's. It leaves nothing running if either ends.

The solver's process could not see to that itself: it may crash, or hang in compiled code.
"""

import ctypes
import os
import subprocess
import sys
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36  # Orphans become our children, and so can still be found.


def command(module: str) -> list[str]:
    """It calls a module's `main`. The environment, which programs inherit, stays as it is."""
    code = f"import sys; sys.path[:] = sys.argv[1:]; from {module} import main; main({os.getpid()})"
    return [sys.executable, "-u", "-Xfaulthandler", "-c", code, *map(str, sys.path)]


def descendants(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return list(psutil.Process(pid).children(recursive=True))
    return []


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def main(parent: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    benchmark, solver = (
        psutil.Process(parent),
        subprocess.Popen(command("ubongo.benchmark.isolation")),
    )
    with suppress(psutil.Error, KeyboardInterrupt):
        while solver.poll() is None and benchmark.status() != psutil.STATUS_ZOMBIE:
            with suppress(subprocess.TimeoutExpired):
                solver.wait(0.05)
    while left := descendants(os.getpid()):
        kill(left)
        psutil.wait_procs(left, 0.1)
    status = solver.wait()
    os._exit(128 - status if status < 0 else status)
