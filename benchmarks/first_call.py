"""The first call on a new machine, beside a commit: whole processes, on every core.

    python benchmarks/first_call.py [--commit COMMIT]

Each piece of work is run with an empty cache of kernels, and then with a filled one. A full run
takes about five minutes, most of which is the commit's compiling. A tiny one keeps the cache that
there is, and runs only this checkout.
"""

from collections.abc import Iterator
from compileall import compile_dir
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import sleep

import psutil
from against_release import LATEST_RELEASE, ROOT, files_of
from measuring import Run, command_line, finish, report, require, run, sized

WARM_TURNS = 7
# Two runs of one program differ by about this much, so "no slower" allows for it.
NOISE = 1.1

START = """
import logging, signal, threading, time
from ubongo import *
logging.disable()
rectangle = Puzzle(Shape.box(6, 10), load_tiles("pentominoes"))
"""
TASKS = "deck = load_deck(); tasks = [deck.puzzle(*task) for task in deck.tasks()]\n"

# By name: the code, what it prints, and how many times faster it must be with an empty cache.
WORK = {
    "count 6x10": ("print(count(rectangle, distinct=True))", "2339", 5),
    "count Kanoodle": (
        "print(count(Puzzle(Shape.box(5, 11), load_tiles('kanoodle'))))",
        "371020",
        5,
    ),
    "5,000 hints": (
        TASKS + "print(all(hint(tasks[k % 360]).place for k in range(5000)))",
        "True",
        0,
    ),
    "5,000 counts": (TASKS + "print(sum(count(tasks[k % 360]) for k in range(5000)))", "5000", 0),
    "warm_up()": ("print(warm_up())", "None", 1.7),  # It comes last, and fills the cache.
}

# This prints the longest delay of any way to stop a count, during the import and the compile.
STOPPING = """
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would ignore Ctrl-C.
box = Puzzle(Shape.box(3, 4, 5), load_tiles("pentominoes"))
def delay(way, seconds):
    cancel = threading.Event()
    stop = {"cancel": cancel.set, "ctrl-c": lambda: signal.raise_signal(signal.SIGINT)}.get(way)
    started = time.monotonic()
    try:
        if stop:
            threading.Timer(seconds, stop).start()
        while True:
            left = max(0, started + seconds - time.monotonic())
            count(box, cancel=cancel, timeout=None if stop else left)
    except (UbongoError, KeyboardInterrupt):
        return time.monotonic() - started - seconds
print(max(delay(way, s) for s in SECONDS for way in ("timeout", "cancel", "ctrl-c")))
"""


@contextmanager
def empty_cache() -> Iterator[dict[str, str]]:
    """The environment for a new cache. Afterwards, wait for any child that is still filling it."""
    with TemporaryDirectory() as folder:
        yield sized({"NUMBA_CACHE_DIR": folder}, tiny={})
        while any(uses_cache(process, folder) for process in psutil.process_iter(["environ"])):
            sleep(0.2)


def uses_cache(process: psutil.Process, folder: str) -> bool:
    return (process.info["environ"] or {}).get("NUMBA_CACHE_DIR") == folder


def work(name: str, version: Path, cache: dict[str, str]) -> Run:
    code, expected, _ = WORK[name]
    process = run("-P", "-c", START + code, PYTHONPATH=str(version), **cache)
    require(process.output == expected, name)
    return process


def compare_cold(
    name: str, old: Path, old_cache: dict[str, str], new_cache: dict[str, str]
) -> None:
    before = work(name, old, old_cache).seconds
    now = work(name, ROOT, new_cache).seconds
    _, _, least = WORK[name]
    report(f"empty cache, {name}, {before:.1f} s / {now:.1f} s", before / now, low=least)


def compare_warm(
    name: str, old: Path, old_cache: dict[str, str], new_cache: dict[str, str]
) -> None:
    turns = range(sized(WARM_TURNS, tiny=1))
    pairs = [
        (work(name, ROOT, new_cache).seconds, work(name, old, old_cache).seconds) for _ in turns
    ]
    now = median(seconds for seconds, _ in pairs)
    ratio = median(seconds / before for seconds, before in pairs)
    report(f"filled cache, {name}, {now:.2f} s, over the commit's", ratio, high=NOISE)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--commit", default=LATEST_RELEASE)
    commit = parser.parse_args().commit
    old = files_of(commit) if sized(True, tiny=False) else ROOT
    for version in (old, ROOT):
        compile_dir(version / "ubongo", quiet=1)  # pip, too, leaves Python's own bytecode.
    with empty_cache() as cache:
        seconds = sized([0.05, 0.1, 0.3, 0.6, 1], tiny=[0.05])
        code = f"{START}SECONDS = {seconds}{STOPPING}"
        delay = float(run("-P", "-c", code, PYTHONPATH=str(ROOT), **cache).output)
    report("the longest delay of a time-out, cancellation or Ctrl-C, in s", delay, high=0.25)
    *firsts, last = WORK
    for name in sized(firsts, tiny=[]):
        with empty_cache() as old_cache, empty_cache() as new_cache:
            compare_cold(name, old, old_cache, new_cache)
    with empty_cache() as old_cache, empty_cache() as new_cache:
        compare_cold(last, old, old_cache, new_cache)
        for name in sized(list(WORK), tiny=firsts[:1]):
            compare_warm(name, old, old_cache, new_cache)
    finish()


if __name__ == "__main__":
    main()
