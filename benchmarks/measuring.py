"""What the scripts share: their command line, their clocks, and figures held against targets.

Every script takes the flag `--tiny`, with which .ci/run shows that it still works. It then does a
few seconds of work, and fails only for a wrong answer or a crash. A script gets the flag from
`command_line`, picks its sizes with `sized`, and ends with `finish`.

This module imports nothing of ubongo's, since an older release may be the one that is measured.
"""

from __future__ import annotations

import argparse
import gc
import hashlib
import math
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from time import perf_counter
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# The flag is read at import, so that a script's constants can depend on it.
TINY = "--tiny" in sys.argv[1:]

_missed_targets: list[str] = []


def command_line(description: str | None) -> argparse.ArgumentParser:
    """A parser that knows `--tiny`. A script adds its own arguments to it."""
    parser = argparse.ArgumentParser(
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "--tiny", action="store_true", help="do a few seconds of work, and hold it to no target"
    )
    return parser


def sized(full: T, tiny: T) -> T:
    """The size of some work in this run: `tiny` under `--tiny`, and otherwise `full`."""
    return tiny if TINY else full


def matching(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """The names that match any of the patterns, such as "solve_*". With no patterns, all do."""
    if not patterns:
        return list(names)
    chosen = [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]
    if not chosen:
        sys.exit(f"nothing matches {' '.join(patterns)}")
    return chosen


def chosen_parts(
    description: str | None, parts: Sequence[Callable[[], None]]
) -> list[Callable[[], None]]:
    """The functions of a script that its command line names. If it names none, all are chosen."""
    by_name = {part.__name__: part for part in parts}
    parser = command_line(description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(by_name))
    return [by_name[name] for name in matching(by_name, parser.parse_args().parts)]


class Timing(NamedTuple):
    """How long a call took, and a digest of its answer. A call that was cut has no answer."""

    seconds: float
    answer: str | None


def timed(call: Callable[[], object], cut: float = 4) -> Timing:
    """Time one call, which is stopped after `cut` seconds."""

    def interrupt(*_: object) -> None:
        raise TimeoutError

    sys.set_int_max_str_digits(0)  # A count may have tens of thousands of digits.
    signal.signal(signal.SIGALRM, interrupt)
    gc.collect()
    signal.setitimer(signal.ITIMER_REAL, cut)
    started = perf_counter()
    try:
        answer = call()
        seconds = perf_counter() - started
    except TimeoutError:
        return Timing(cut, None)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return Timing(seconds, hashlib.sha256(repr(answer).encode()).hexdigest())


def best_seconds(call: Callable[[], object], turns: int) -> float:
    """The shortest time of several calls, since noise only ever adds to a time."""
    return min(timed(call, cut=600).seconds for _ in range(turns))


class Run(NamedTuple):
    """A whole process: its time, the peak of its resident memory, and what it printed."""

    seconds: float
    megabytes: float
    output: str


def run(*arguments: str, **environment: str) -> Run:
    """Run Python with these arguments, and these changes to its environment. It must succeed."""
    command = [sys.executable, *arguments]
    started = perf_counter()
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    units_in_a_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return Run(perf_counter() - started, usage.ru_maxrss / units_in_a_megabyte, output.strip())


def one_core() -> None:
    """Keep this process and its children to one core, where the system allows."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def require(is_right: bool, what: str) -> None:
    """End the script if an answer is wrong, so that no figure is reported for it."""
    if not is_right:
        sys.exit(f"wrong: {what}")


def hold_to_target(what: str, is_met: bool) -> None:
    """Note whether a target was met, for `finish`."""
    if not is_met:
        _missed_targets.append(what)


def report(what: str, figure: float, low: float = 0, high: float = math.inf) -> None:
    """Print a figure with its target, which is to be at least `low` or at most `high`."""
    target = f"at least {low:g}" if low else f"at most {high:g}"
    is_met = low <= figure <= high
    hold_to_target(what, is_met)
    if TINY:
        target = "a tiny run has no target"
    elif not is_met:
        target += "; MISSED"
    print(f"{what}: {figure:.3g} ({target})", flush=True)


def print_heading(*titles: str) -> None:
    """Begin a table in Markdown."""
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def finish() -> None:
    """End the script. Its status is 1 if a full run has missed a target."""
    sys.exit(1 if _missed_targets and not TINY else 0)
