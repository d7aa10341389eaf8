"""The inputs of cases that are not in the data files, as plain cells and options.

It imports nothing of ours, so that benchmarks/ can give the very same work to an older release.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, product
from random import Random

SUDOKUS = {  # Well-known hard ones, each with one solution.
    "sudoku_inkala_2012": "8..........36......7..9.2...5...7.......457....."
    "1...3...1....68..85...1..9....4..",
    "sudoku_easter_monster": "1.......2.9.4...5...6...7...5.9.3.......7......."
    "85..4.7.....6...3...9.8...2.....1",
}


def sudoku_options(givens: str) -> list[Sequence[Hashable]]:
    return [
        [("cell", r, c), ("row", r, digit), ("col", c, digit), ("box", r // 3, c // 3, digit)]
        for r, c, digit in product(range(9), range(9), "123456789")
        if givens[9 * r + c] in (".", digit)
    ]


def queens(size: int) -> tuple[list[Sequence[Hashable]], list[Hashable], set[Hashable]]:
    """The options, the items and the secondary items."""
    squares = list(product(range(size), repeat=2))
    return (
        [[("row", r), ("col", c), ("up", r + c), ("down", r - c)] for r, c in squares],
        [(line, k) for line in ("row", "col") for k in range(size)],
        {item for r, c in squares for item in [("up", r + c), ("down", r - c)]},
    )


def subsets(size: int) -> list[Sequence[int]]:
    """The options of a set's partitions."""
    return [some for k in range(1, size + 1) for some in combinations(range(size), k)]


def cubic_graph(vertices: int, seed: int) -> list[tuple[int, int]]:
    """The edges of a random graph with three at each vertex: the options of its matchings."""
    random, ends = Random(seed), list(range(vertices)) * 3
    while True:
        random.shuffle(ends)
        edges = {(min(pair), max(pair)) for pair in zip(ends[::2], ends[1::2], strict=True)}
        if 2 * len(edges) == len(ends) and all(a != b for a, b in edges):
            return sorted(edges)


def calendar_regions() -> Iterator[set[tuple[int, int]]]:
    """The board of A-Puzzle-A-Day, less the month and the day, for each date of a leap year."""
    months = list(product(range(2), range(6)))
    days = list(product(range(2, 7), range(7)))[:31]
    for month, length in zip(months, [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31], strict=True):
        for day in days[:length]:
            yield {*months, *days} - {month, day}


def random_walk(cells: int, seed: int) -> set[tuple[int, int]]:
    """A ragged region within 8x8."""
    random, (row, col) = Random(seed), (4, 4)
    walked: set[tuple[int, int]] = set()
    while len(walked) < cells:
        down, right = random.choice([(0, 1), (1, 0), (0, -1), (-1, 0)])
        row, col = min(max(row + down, 0), 7), min(max(col + right, 0), 7)
        walked.add((row, col))
    return walked
