"""Puzzles on which a plain search never ends, each timed against one count of the 3x4x5 box.

    python benchmarks/cliffs.py [NAME ...]

The yardstick is the first release's count, as in `against_release.py`; the target is three of them.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter, process_time

from against_release import release
from measuring import finish, report, require
from workloads import TETROMINOES, box, filled, holed_board, tile, without

import ubongo
from ubongo import ExactCover, Placement, Puzzle, Shape

TIME_LIMIT = 8  # seconds

Check = Callable[[], bool]


def impossible() -> dict[str, Puzzle]:
    black, white = (without(box(12, 12), c) for c in ([(0, 0), (11, 11)], [(0, 11), (11, 0)]))
    return {
        "mutilated 30x30": filled(without(box(30, 30), [(0, 0), (29, 29)]), "##"),
        "straight tetrominoes on 22x22": filled(box(22, 22), "####"),
        "1x2x4 bricks in 6x6x6": filled(box(6, 6, 6), "####/####"),
        "T tetrominoes on 22x22": filled(box(22, 22), "###/.#."),
        "L tetrominoes on 14x14": filled(box(14, 14), "###/#.."),
        "five of each tetromino": filled(box(10, 10), *TETROMINOES),
        "hexominoes on 14x15": Puzzle(box(14, 15), ubongo.polyforms(6)),
        "two mutilated boards": filled(Shape(black.cells | white.moved((0, 13)).cells), "##"),
    }


def has_count(subject: Puzzle | ExactCover, expected: int) -> bool:
    return ubongo.count(subject, timeout=TIME_LIMIT) == expected


def has_none(puzzle: Puzzle) -> bool:
    return ubongo.solve(puzzle, timeout=TIME_LIMIT) is None


def is_covered(puzzle: Puzzle) -> bool:
    """Or proved not to be, as a board with random holes may be."""
    cover = ubongo.solve(puzzle, timeout=TIME_LIMIT)
    return ubongo.verify(puzzle, cover).ok if cover else not ubongo.solve(puzzle, backend="cpsat")


def counts_alike_turned(puzzle: Puzzle) -> bool:
    return has_count(
        Puzzle(puzzle.region.turned(), puzzle.tiles, puzzle.spares),
        ubongo.count(puzzle, timeout=TIME_LIMIT),
    )


def mends_brickwork(side: int) -> bool:
    puzzle = filled(box(side, side), "##")
    starts = [(row, col) for row in range(side) for col in range(row % 2, side - 1, 2)]
    laid = [Placement("##", [(row, col), (row, col + 1)]) for row, col in starts]
    hint = ubongo.hint(puzzle, laid, timeout=TIME_LIMIT)
    return ubongo.can_finish(puzzle, [*set(laid).difference(hint.remove), hint.place])


def fibonacci(index: int) -> int:
    a, b = 0, 1
    for _ in range(index):
        a, b = b, a + b
    return a


def cases() -> Iterator[tuple[str, list[Check]]]:
    """A name, and calls that each have the target to themselves."""
    yield (
        "dominoes on 2x20,000",
        [partial(has_count, filled(box(2, 20_000), "##"), fibonacci(20_001))],
    )
    bars = Puzzle(box(5, 42), [tile("#" * 14)] * 2, [tile("##")] * 105)
    yield "1x14 bars on 5x42, twice", [partial(counts_alike_turned, bars)]
    for name, puzzle in impossible().items():
        yield name, [partial(has_none, puzzle), partial(has_count, puzzle, 0)]
    holed = (filled(holed_board(40, 40, seed), "##") for seed in range(20))
    yield "dominoes on 40x40 with holes", [partial(is_covered, puzzle) for puzzle in holed]
    yield "hint for brickwork on 12x12", [partial(mends_brickwork, 12)]
    for side in (40, 100):
        yield (
            f"tetrominoes on {side}x{side}",
            [partial(is_covered, filled(box(side, side), *TETROMINOES))],
        )


def seconds(check: Check) -> float:
    started = perf_counter()
    try:
        require(check(), "an answer")
    except ubongo.SearchTimeout:
        return float("inf")
    return perf_counter() - started


def main(names: list[str]) -> None:
    ubongo.warm_up()
    with release() as old:
        yardstick = min(old.time("pentominoes_3x4x5").seconds for _ in range(3))
    print(f"The release counts 3x4x5 in {yardstick:.2f} s.")
    wall, processor = perf_counter(), process_time()
    for name, checks in cases():
        if not names or any(part in name for part in names):
            report(name, max(map(seconds, checks)) / yardstick, high=3)
    report("cores in use", (process_time() - processor) / (perf_counter() - wall), high=1.1)
    finish()


if __name__ == "__main__":
    main(sys.argv[1:])
