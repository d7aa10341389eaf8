"""Streaming, memory, large decks, and how soon a search stops.

python benchmarks/scaling.py
"""

import _thread
import gc
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from time import perf_counter

from measuring import finish, report, require, run

import ubongo
from ubongo import Board, Deck, ExactCover, Puzzle, Shape, Tile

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


def stopping() -> None:
    """A search that never ends, and two whose encoding is near the limits."""
    pigeons = product(range(41), range(100, 140))
    pentominoes = ubongo.load_tiles("pentominoes").pieces
    subjects: list[Puzzle | ExactCover] = [
        ExactCover(pigeons, secondary=range(100, 140)),
        Puzzle(box(300, 300), [Tile("D", box(1, 2))] * 45_000),
        Puzzle(box(100, 100), [], pentominoes * 200),
    ]
    for backend in ("algox", "bitboard", "cpsat"):
        ubongo.warm_up(backend)
        delays = []
        for subject, wait, ctrl_c in product(subjects, (0.01, 0.3, 1.5), (False, True)):
            started = perf_counter()
            with suppress(ubongo.SearchTimeout, KeyboardInterrupt):
                if ctrl_c:
                    threading.Timer(wait, _thread.interrupt_main).start()
                ubongo.count(subject, backend=backend, timeout=None if ctrl_c else wait)
                require(False, "an endless count came to an end")
            delays.append(perf_counter() - started - wait)
        report(f"{backend}, longest delay of a time-out or Ctrl-C, in s", max(delays), high=0.25)


if __name__ == "__main__":
    ubongo.warm_up()
    for part in (memory, large_decks, stopping):
        part()
    finish()
