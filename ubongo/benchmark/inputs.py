"""The inputs of cases that are not in the data files, as plain cells and options.

It imports nothing of ours, so that benchmarks/ can give the very same work to an older release.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations, product
from random import Random

Cell = tuple[int, int]
Option = list[Hashable]
Colorful = tuple[Option, dict[Hashable, Hashable]]  # Its items, and its secondary ones' colours.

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


def _stirred(square: list[list[int]], band: int, random: Random) -> list[list[int]]:
    """Two lines of a band may swap their symbols along a cycle, and the square stays sound."""
    size = len(square)
    for _ in range(10 * size):
        for _ in range(size):
            start = random.randrange(0, size, band)
            one, other = random.sample(square[start : start + band], 2)
            place = random.randrange(size)
            last = one[place]
            while other[place] != last:
                following = one.index(other[place])
                one[place], other[place], place = other[place], one[place], following
            one[place], other[place] = other[place], one[place]
        square = list(map(list, zip(*square, strict=True)))
    return square


def _refill(
    square: list[list[int]], holes: Iterable[Cell], units: Callable[[int, int], Sequence[Hashable]]
) -> list[Option]:
    holes = sorted(holes)
    lacking = {(unit, square[row][col]) for row, col in holes for unit in units(row, col)}
    needs = ((h, [(unit, k) for unit in units(*h)]) for h in holes for k in range(len(square)))
    return [[hole, *pairs] for hole, pairs in needs if lacking.issuperset(pairs)]


def sudoku(box: int, given: float, seed: int) -> list[Option]:
    """A random sudoku with boxes of this side, and this share of its cells given."""
    random, size = Random(seed), box**2
    first = [[(box * row + row // box + col) % size for col in range(size)] for row in range(size)]
    square, cells = _stirred(first, box, random), list(product(range(size), range(size)))
    holes = random.sample(cells, round((1 - given) * len(cells)))
    return _refill(square, holes, lambda r, c: [("row", r), ("col", c), (r // box, c // box)])


def latin(size: int, given: float, seed: int) -> list[Option]:
    """A Latin square with equally many holes in each line, which is hardest. `size` is no prime."""
    random, lines = Random(seed), range(size)
    square, mask = (
        _stirred([[(row + col) % size for col in lines] for row in lines], size, random)
        for _ in range(2)
    )
    cells = sorted(product(lines, lines), key=lambda cell: -mask[cell[0]][cell[1]])
    return _refill(square, cells[round(given * size**2) :], lambda r, c: [("row", r), ("col", c)])


def crossword(slots: Iterable[tuple[Sequence[Cell], Iterable[Sequence[int]]]]) -> list[Colorful]:
    """Each slot is its cells, and the words that may fill it."""
    return [
        ([number], dict(zip(cells, word, strict=True)))
        for number, (cells, words) in enumerate(slots)
        for word in words
    ]


def word_square(size: int, words: int, seed: int) -> list[Colorful]:
    """Squares of made-up words, across and down. Their letters are as uneven as a language's."""
    random, lexicon = Random(seed), set[tuple[int, ...]]()
    while len(lexicon) < words:
        lexicon.add(tuple(random.choices(range(26), [0.88**k for k in range(26)], k=size)))
    across = [[(row, col) for col in range(size)] for row in range(size)]
    return crossword((cells, sorted(lexicon)) for cells in [*across, *zip(*across, strict=True)])


def walls(cell: Cell) -> list[Cell]:
    """A cell's north, east, south and west walls, by their centres on a grid twice as fine."""
    row, col = 2 * cell[0] + 1, 2 * cell[1] + 1
    return [(row - 1, col), (row, col + 1), (row + 1, col), (row, col - 1)]


def wang_tiling(
    rows: int, cols: int, tiles: list[tuple[Option, Sequence[int]]], border: Sequence[int] = [0] * 4
) -> Iterator[Colorful]:
    """A tile is its own items and four colours. Neighbours agree, and so does the border."""
    for cell, (items, colors) in product(product(range(rows), range(cols)), tiles):
        around = walls(cell)
        inner = [0 < row < 2 * rows and 0 < col < 2 * cols for row, col in around]
        if all(inner[k] or colors[k] == border[k] for k in range(4)):
            yield [("cell", cell), *items], {around[k]: colors[k] for k in range(4) if inner[k]}


def loops(rows: int, cols: int) -> list[Colorful]:
    """The 2-factors of a grid: a path leaves each cell by two walls (OEIS A222202)."""
    paths = [colors for colors in product((0, 1), repeat=4) if sum(colors) == 2]
    return list(wang_tiling(rows, cols, [([], path) for path in paths]))


def ice(size: int) -> list[Colorful]:
    """Alternating sign matrices, by the partial sums on the walls (OEIS A005130)."""
    sums = [(n, e, s, w) for n, e, s, w in product((0, 1), repeat=4) if s - n == e - w]
    return list(wang_tiling(size, size, [([], four) for four in sums], (0, 1, 1, 0)))


def with_colors(
    options: list[Colorful], colored: Callable[[Hashable, Hashable], Hashable]
) -> tuple[list[Option], None, list[Hashable]]:
    """The arguments of an `ExactCover`, given the class `Colored`."""
    rows = [[*items, *map(colored, colors, colors.values())] for items, colors in options]
    return rows, None, list(dict.fromkeys(item for _, colors in options for item in colors))
