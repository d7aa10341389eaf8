"""What the benchmark scripts share: whole processes, and figures held against their targets."""

from __future__ import annotations

import gc
import hashlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from time import perf_counter
from typing import Any, NamedTuple

_missed: list[str] = []


class Timing(NamedTuple):
    seconds: float
    answer: str | None  # A digest of it, unless the call was cut.


def timed(call: Callable[[], object], cut: float = 4) -> Timing:
    """The call is stopped after `cut` seconds."""

    def interrupt(*_: object) -> None:
        raise TimeoutError

    sys.set_int_max_str_digits(0)
    signal.signal(signal.SIGALRM, interrupt)
    gc.collect()
    signal.setitimer(signal.ITIMER_REAL, cut)
    started = perf_counter()
    try:
        answer = call()
        return Timing(perf_counter() - started, hashlib.sha256(repr(answer).encode()).hexdigest())
    except TimeoutError:
        return Timing(cut, None)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def matching(names: Iterable[str], patterns: list[str]) -> list[str]:
    """The names that match any of the patterns; with none, all."""
    chosen = [n for n in names if not patterns or any(fnmatchcase(n, one) for one in patterns)]
    return chosen or sys.exit(f"nothing matches {' '.join(patterns)}")


class Run(NamedTuple):
    seconds: float
    megabytes: float  # The peak of resident memory.
    output: str


def run(*arguments: str, **environment: str) -> Run:
    """Run Python with these arguments. It must succeed."""
    started = perf_counter()
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read().decode() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(perf_counter() - started, megabytes, output.strip())


def one_core() -> None:
    """Keep this process and its children to one core, where the system allows."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def require(right: bool, what: str) -> None:
    """No figure is reported for work that gave a wrong answer."""
    if not right:
        raise SystemExit(f"wrong: {what}")


def report(what: str, figure: float, low: float = 0, high: float = float("inf")) -> None:
    target = f"at least {low:g}" if low else f"at most {high:g}"
    met = low <= figure <= high
    _missed.extend([] if met else [what])
    print(f"{what}: {figure:.3g} ({target}{'' if met else '; MISSED'})", flush=True)


def finish() -> None:
    sys.exit(1 if _missed else 0)


def miniexact_count(solver: Any, most: int | None = None) -> int:
    """Its `solve` answers 10 for each further solution."""
    total, solve = 0, solver.solve
    while total != most and solve() == 10:
        total += 1
    return total
