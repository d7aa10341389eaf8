"""Memory while streaming, the audit of a large deck, and how soon a search stops.

python benchmarks/scaling.py [memory | large_decks | stopping ...]
"""

import _thread
import gc
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from time import perf_counter

import families
import psutil
from measuring import chosen_parts, finish, report, require, run, sized
from workloads import box

import ubongo
from ubongo import Board, Deck, ExactCover, Puzzle, Tile
from ubongo.exact.portfolio.strategy import Strategy
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.strategies.provers.strategy import Attempts, CpSat, Farkas, Parity
from ubongo.exact.work import Goal

FEW = sized(1_000, tiny=10)
MANY_COVERS = sized(1_000_000, tiny=100)
MANY_PUZZLES = sized(100_000, tiny=100)
INDEPENDENT_ITEMS = sized(20_000, tiny=100)  # Each has 45 options, so the count is a power of 45.

DECK_COPIES = sized(10, tiny=2)
WAITS = sized((0.01, 0.3, 0.8, 2), tiny=(0.05,))  # A search is stopped after each of these seconds.

# Each of these programs has a process of its own, so that its peak of memory is its alone.
STREAM_COVERS = """
import itertools, time, ubongo
ubongo.warm_up()
puzzle = ubongo.Puzzle(ubongo.Shape.box(8, 8), [ubongo.Tile("D", "##")] * 32)
started = time.perf_counter()
covers = ubongo.covers(puzzle)
next(covers)
to_the_first = time.perf_counter() - started
total = 1 + sum(1 for _ in itertools.islice(covers, {covers} - 1))
print(total, to_the_first / (time.perf_counter() - started))
"""
COUNT_PUZZLES = """
import ubongo
ubongo.warm_up()
square = ubongo.Shape.parse("##/##")
domino = ubongo.Shape.parse("##")
def puzzle(number):
    return ubongo.Puzzle(square.moved((number, number)), [ubongo.Tile(str(number), domino)] * 2)
print(sum(ubongo.count(puzzle(number)) for number in range({puzzles})))
"""
HUGE_COUNT = """
import ubongo
problem = ubongo.ExactCover([[option // 45] for option in range(45 * {items})])
print(ubongo.count(problem) == 45**{items})
"""


def memory() -> None:
    few = run("-c", STREAM_COVERS.format(covers=FEW))
    many = run("-c", STREAM_COVERS.format(covers=MANY_COVERS))
    total, share_to_the_first = many.output.split()
    require(int(total) == MANY_COVERS, "streamed covers")
    growth = many.megabytes / few.megabytes
    report(f"peak memory, {MANY_COVERS:,} covers / {FEW:,}", growth, high=1.05)
    report(f"time, the first cover / {MANY_COVERS:,}", float(share_to_the_first), high=0.01)

    few = run("-c", COUNT_PUZZLES.format(puzzles=FEW))
    many = run("-c", COUNT_PUZZLES.format(puzzles=MANY_PUZZLES))
    require(int(many.output) == 2 * MANY_PUZZLES, "different puzzles")
    growth = many.megabytes / few.megabytes
    report(f"peak memory, {MANY_PUZZLES:,} puzzles / {FEW:,}", growth, high=1.05)

    huge = run("-c", HUGE_COUNT.format(items=INDEPENDENT_ITEMS))
    require(huge.output == "True", "a huge count")
    what = f"peak MB, {45 * INDEPENDENT_ITEMS:,} options and a count of 45**{INDEPENDENT_ITEMS}"
    report(what, huge.megabytes, high=600)


def seconds_to_audit(decks: list[Deck]) -> float:
    gc.collect()  # Or one side may pay for all of its rare full passes.
    started = perf_counter()
    reports = [ubongo.audit(deck) for deck in decks]  # All reports are kept, on both sides.
    require(all(reports), "an audit")
    return perf_counter() - started


def large_decks() -> None:
    deck = ubongo.load_deck()
    boards = [
        Board(f"{board.name}.{copy}", board.region, board.rolls, board.tiles)
        for copy in range(DECK_COPIES)
        for board in deck.boards.values()
    ]
    large_deck = Deck(deck.tiles, boards)
    as_one = 0.0
    apart = 0.0
    for _ in range(sized(9, tiny=1)):
        as_one += seconds_to_audit([large_deck])
        apart += seconds_to_audit([deck] * DECK_COPIES)
    what = f"audit time, a deck of {360 * DECK_COPIES:,} tasks / {DECK_COPIES} of 360"
    report(what, as_one / apart, high=1.2)


def delay(search: Callable[..., object], wait: float, *, by_ctrl_c: bool) -> float:
    """How long a search goes on after it is told to stop; or 0, if it ends before that."""
    threads_before = set(threading.enumerate())
    children_before = set(psutil.Process().children())
    ctrl_c = threading.Timer(wait, _thread.interrupt_main)
    started = perf_counter()
    with suppress(ubongo.SearchTimeout, KeyboardInterrupt):
        if by_ctrl_c:
            ctrl_c.start()
        search(timeout=None if by_ctrl_c else wait)
        ctrl_c.cancel()
    late = max(perf_counter() - started - wait, 0)
    if by_ctrl_c:
        ctrl_c.join()
    require(set(threading.enumerate()) <= threads_before, "a thread is left at work")
    require(set(psutil.Process().children()) <= children_before, "a process is left at work")
    return late


def attempt(prover: type[Strategy], problem: ExactCover, timeout: float | None) -> None:
    """One attempt or turn of a prover's, with a budget that it will not reach."""
    strategy = prover(problem, Goal(True, 1), Tuning(), ubongo.Control(timeout=timeout))
    if isinstance(strategy, Attempts):
        strategy.attempt(1e10)
    else:
        strategy.run(10**10)


def searches_to_stop() -> dict[str, list[Callable[..., object]]]:
    """For each backend, searches that never end or are near the limits; and each prover alone."""
    holes = range(100, 140)
    side = sized(300, tiny=30)
    pentominoes = ubongo.load_tiles("pentominoes").pieces
    subjects: list[Puzzle | ExactCover] = [
        ExactCover(product(range(41), holes), secondary=holes),  # There is one pigeon too many.
        Puzzle(box(side, side), [Tile("D", box(1, 2))] * (side**2 // 2)),
        Puzzle(box(side // 3, side // 3), [], pentominoes * 200),
    ]
    searches = {
        backend: [partial(ubongo.count, subject, backend=backend) for subject in subjects]
        for backend in ("algox", "bitboard", "cpsat")
    }
    searches["auto, solving"] = [partial(ubongo.solve, subject) for subject in subjects]

    sizes = sized([7_000, 40_000, 100_000], tiny=[7_000])
    problems = [ExactCover([item] for item in range(size)) for size in sizes]
    problems.append(families.partridge(sized(8, tiny=4)))
    problems += [families.kakuro(size, 0) for size in sized([15, 25], tiny=[5])]
    for prover in (Parity, Farkas, CpSat):
        searches[prover.name] = [partial(attempt, prover, problem) for problem in problems]
    return searches


def stopping() -> None:
    for name, searches in searches_to_stop().items():
        with suppress(ubongo.SearchTimeout):
            searches[0](timeout=0.1)  # Its imports are not part of a delay.
        trials = product(searches, WAITS, (False, True))
        longest = max(delay(search, wait, by_ctrl_c=ctrl_c) for search, wait, ctrl_c in trials)
        report(f"{name}, longest delay of a time-out or Ctrl-C, in s", longest, high=0.25)


if __name__ == "__main__":
    parts = chosen_parts(__doc__, [memory, large_decks, stopping])
    ubongo.warm_up()
    for part in parts:
        part()
    finish()
