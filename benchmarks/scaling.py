"""Streaming, memory, large decks, and how soon a search stops.

python benchmarks/scaling.py
"""

import _thread
import gc
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from time import perf_counter

import families
from measuring import finish, report, require, run

import ubongo
from ubongo import Board, Deck, ExactCover, Puzzle, Shape, Tile
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.strategies.provers.strategy import Attempts, CpSat, Farkas, Parity
from ubongo.exact.work import Goal

STREAM = """
import itertools, time, ubongo as u
u.warm_up()
puzzle = u.Puzzle(u.Shape.parse("########/" * 8), [u.Tile("D", u.Shape.parse("##"))] * 32)
started, covers = time.perf_counter(), u.covers(puzzle)
next(covers)
first = time.perf_counter() - started
print(1 + sum(1 for _ in itertools.islice(covers, {} - 1)), first / (time.perf_counter() - started))
"""
PUZZLES = """
import ubongo as u
u.warm_up()
square, domino = u.Shape.parse("##/##"), u.Shape.parse("##")
puzzles = (u.Puzzle(square.moved((n, n)), [u.Tile(str(n), domino)] * 2) for n in range({}))
print(sum(map(u.count, puzzles)))
"""
LONG_COUNT = """
import ubongo as u
print(u.count(u.ExactCover([[option // 45] for option in range(900_000)])) == 45**20_000)
"""


def box(*sides: int) -> Shape:
    return Shape(product(*map(range, sides)))


def seconds(work: Callable[[], bool]) -> float:
    gc.collect()  # Or one side may pay for all of its rare full passes.
    started = perf_counter()
    require(work(), "a timed answer")
    return perf_counter() - started


def memory() -> None:
    few, many = (run("-c", STREAM.format(n)) for n in (1_000, 1_000_000))
    require(many.output.startswith("1000000 "), "streamed covers")
    report("peak memory, a million covers / a thousand", many.megabytes / few.megabytes, high=1.05)
    report("time, the first cover / a million", float(many.output.split()[1]), high=0.01)
    few, many = (run("-c", PUZZLES.format(n)) for n in (1_000, 100_000))
    require(many.output == "200000", "different puzzles")
    report("peak memory, 100,000 puzzles / 1,000", many.megabytes / few.megabytes, high=1.05)
    long_count = run("-c", LONG_COUNT)
    require(long_count.output == "True", "a count of 33,000 digits")
    report("peak MB, 900,000 options and a count of 33,000 digits", long_count.megabytes, high=600)


def large_decks() -> None:
    deck = ubongo.load_deck()
    copies = product(range(10), deck.boards.values())
    large = Deck(
        deck.tiles, [Board(f"{b.name}.{n}", b.region, b.rolls, b.tiles) for n, b in copies]
    )

    def audits(*decks: Deck) -> bool:
        return all(list(map(ubongo.audit, decks)))  # All reports are kept, on both sides.

    pairs = [[seconds(partial(audits, *d)) for d in ([large], [deck] * 10)] for _ in range(9)]
    whole, separate = map(sum, zip(*pairs, strict=True))
    report("audit time, a deck of 3,600 tasks / ten of 360", whole / separate, high=1.2)


def delay(call: Callable[..., object], wait: float, *, ctrl_c: bool) -> float:
    """How long the call goes on after it is told to stop; or 0, if it ends before that."""
    timer, started = threading.Timer(wait, _thread.interrupt_main), perf_counter()
    with suppress(ubongo.SearchTimeout, KeyboardInterrupt):
        if ctrl_c:
            timer.start()
        call(timeout=None if ctrl_c else wait)
        timer.cancel()
    late = max(perf_counter() - started - wait, 0)
    if ctrl_c:
        timer.join()
    require(threading.active_count() == 1, "a thread is left at work")
    with suppress(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
        require(False, "a process is left at work")
    return late


def stopping() -> None:
    """Searches that never end, two whose encoding is near the limits, and each prover alone."""
    pigeons = product(range(41), range(100, 140))
    pentominoes = ubongo.load_tiles("pentominoes").pieces
    subjects: list[Puzzle | ExactCover] = [
        ExactCover(pigeons, secondary=range(100, 140)),
        Puzzle(box(300, 300), [Tile("D", box(1, 2))] * 45_000),
        Puzzle(box(100, 100), [], pentominoes * 200),
    ]
    calls = {
        name: [partial(ubongo.count, subject, backend=name) for subject in subjects]
        for name in ("algox", "bitboard", "cpsat")
    }
    calls["auto, solving"] = [partial(ubongo.solve, subject) for subject in subjects]
    problems = [ExactCover([k] for k in range(size)) for size in (7_000, 40_000, 100_000)]
    problems += [families.partridge(8), families.kakuro(15, 0), families.kakuro(25, 0)]
    for prover in (Parity, Farkas, CpSat):
        calls[prover.name] = [partial(attempt, prover, problem) for problem in problems]
    for name, each in calls.items():
        with suppress(ubongo.SearchTimeout):
            each[0](timeout=0.1)  # For its imports.
        trials = product(each, (0.01, 0.3, 0.8, 2), (False, True))
        longest = max(delay(call, wait, ctrl_c=ctrl_c) for call, wait, ctrl_c in trials)
        report(f"{name}, longest delay of a time-out or Ctrl-C, in s", longest, high=0.25)


def attempt(prover: type[Attempts], problem: ExactCover, timeout: float | None) -> None:
    prover(problem, Goal(True, 1), Tuning(), ubongo.Control(timeout=timeout)).attempt(1e10)


if __name__ == "__main__":
    ubongo.warm_up()
    for part in (memory, large_decks, stopping):
        part()
    finish()
