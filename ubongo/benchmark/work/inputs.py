"""The inputs of the cases that are in no data file, as plain cells and options.

This module imports nothing of ours, so that benchmarks/ can give the very same work to an older
release.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations, product
from random import Random

Cell = tuple[int, int]
Option = list[Hashable]
Square = list[list[int]]  # The rows of a Latin square or a sudoku, with symbols from 0 up.
# An option with colours: its plain items, and the colour that it gives each secondary item.
ColoredOption = tuple[Option, dict[Hashable, Hashable]]

# These sudokus are well known to be hard, and each has one solution.
SUDOKUS = {
    "sudoku_inkala_2012": "8..........36......7..9.2...5...7.......457....."
    "1...3...1....68..85...1..9....4..",
    "sudoku_easter_monster": "1.......2.9.4...5...6...7...5.9.3.......7......."
    "85..4.7.....6...3...9.8...2.....1",
}
_DAYS_IN_MONTHS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def sudoku_options(givens: str) -> list[Sequence[Hashable]]:
    """The options of a 9x9 sudoku, from its 81 cells row by row, with "." for an empty one."""
    options: list[Sequence[Hashable]] = []
    for row, col, digit in product(range(9), range(9), "123456789"):
        if givens[9 * row + col] in (".", digit):
            box = ("box", row // 3, col // 3, digit)
            options.append([("cell", row, col), ("row", row, digit), ("col", col, digit), box])
    return options


def queens(size: int) -> tuple[list[Sequence[Hashable]], list[Hashable], set[Hashable]]:
    """The options, the primary items and the secondary items of the problem of n queens."""
    options: list[Sequence[Hashable]] = []
    diagonals: set[Hashable] = set()
    for row, col in product(range(size), repeat=2):
        its_diagonals = [("up", row + col), ("down", row - col)]
        options.append([("row", row), ("col", col), *its_diagonals])
        diagonals.update(its_diagonals)
    lines: list[Hashable] = list(product(("row", "col"), range(size)))
    return options, lines, diagonals


def subsets(size: int) -> list[Sequence[int]]:
    """The subsets of a set that are not empty: the options of its partitions."""
    members = range(size)
    return [subset for length in range(1, size + 1) for subset in combinations(members, length)]


def cubic_graph(vertices: int, seed: int) -> list[tuple[int, int]]:
    """The edges of a random graph with three at each vertex: the options of its matchings."""
    random = Random(seed)
    ends = list(range(vertices)) * 3
    while True:
        random.shuffle(ends)
        edges = {(min(pair), max(pair)) for pair in zip(ends[::2], ends[1::2], strict=True)}
        has_double_edge = 2 * len(edges) < len(ends)
        has_loop = any(start == end for start, end in edges)
        if not has_double_edge and not has_loop:
            return sorted(edges)


def calendar_regions() -> Iterator[set[Cell]]:
    """The board of A-Puzzle-A-Day, less the month and the day, for each date of a leap year."""
    months = list(product(range(2), range(6)))
    days = list(product(range(2, 7), range(7)))[:31]
    for month, length in zip(months, _DAYS_IN_MONTHS, strict=True):
        for day in days[:length]:
            yield {*months, *days} - {month, day}


def random_walk(cells: int, seed: int) -> set[Cell]:
    """A ragged region within 8x8: the cells that a random walk from its middle visits."""
    random = Random(seed)
    row = 4
    col = 4
    walked: set[Cell] = set()
    while len(walked) < cells:
        down, right = random.choice([(0, 1), (1, 0), (0, -1), (-1, 0)])
        row = min(max(row + down, 0), 7)
        col = min(max(col + right, 0), 7)
        walked.add((row, col))
    return walked


def sudoku(box: int, given: float, seed: int) -> list[Option]:
    """The options of a random sudoku with boxes of this side, and this share of its cells given."""
    random = Random(seed)
    size = box**2
    lines = range(size)
    regular = [[(box * row + row // box + col) % size for col in lines] for row in lines]
    square = _stirred(regular, box, random)
    cells = list(product(lines, lines))
    holes = random.sample(cells, round((1 - given) * len(cells)))

    def units(row: int, col: int) -> list[Hashable]:
        return [("row", row), ("col", col), (row // box, col // box)]

    return _refilling(square, holes, units)


def latin(size: int, given: float, seed: int) -> list[Option]:
    """The options of a Latin square with equally many holes in each line, which is hardest.

    `size` must be no prime, as stirring would then only ever swap whole lines.
    """
    random = Random(seed)
    lines = range(size)

    def random_square() -> Square:
        cyclic = [[(row + col) % size for col in lines] for row in lines]
        return _stirred(cyclic, size, random)

    def units(row: int, col: int) -> list[Hashable]:
        return [("row", row), ("col", col)]

    square = random_square()
    # The holes are where a second square has its least symbols, which spreads them evenly.
    mask = random_square()
    cells = sorted(product(lines, lines), key=lambda cell: -mask[cell[0]][cell[1]])
    return _refilling(square, cells[round(given * size**2) :], units)


def _stirred(square: Square, band: int, random: Random) -> Square:
    """The square after many random swaps, each between two of a band of `band` rows or columns."""
    size = len(square)
    for _ in range(10 * size):
        for _ in range(size):
            top = random.randrange(0, size, band)
            first, second = random.sample(square[top : top + band], 2)
            _swap_a_cycle(first, second, random.randrange(size))
        square = [list(column) for column in zip(*square, strict=True)]
    return square


def _swap_a_cycle(first: list[int], second: list[int], place: int) -> None:
    """Swap two lines' symbols at `place`, and go on until neither line has a symbol twice."""
    lost = first[place]
    while second[place] != lost:
        next_place = first.index(second[place])
        first[place], second[place] = second[place], first[place]
        place = next_place
    first[place], second[place] = second[place], first[place]


def _refilling(
    square: Square, holes: Iterable[Cell], units: Callable[[int, int], Sequence[Hashable]]
) -> list[Option]:
    """The options of filling a square's holes. A cell's `units` are its row, column and any box."""
    holes = sorted(holes)
    lacking = {(unit, square[row][col]) for row, col in holes for unit in units(row, col)}
    options: list[Option] = []
    for hole, symbol in product(holes, range(len(square))):
        items = [(unit, symbol) for unit in units(*hole)]
        if lacking.issuperset(items):
            options.append([hole, *items])
    return options


def crossword(
    slots: Iterable[tuple[Sequence[Cell], Iterable[Sequence[int]]]],
) -> list[ColoredOption]:
    """The options of a crossword. Each slot is its cells, and the words that may fill it."""
    return [
        ([number], dict(zip(cells, word, strict=True)))
        for number, (cells, words) in enumerate(slots)
        for word in words
    ]


def word_square(size: int, words: int, seed: int) -> list[ColoredOption]:
    """Squares of made-up words, across and down. Their letters are as uneven as a language's."""
    random = Random(seed)
    letters = range(26)
    frequencies = [0.88**letter for letter in letters]
    lexicon: set[tuple[int, ...]] = set()
    while len(lexicon) < words:
        lexicon.add(tuple(random.choices(letters, frequencies, k=size)))
    across = [[(row, col) for col in range(size)] for row in range(size)]
    down = [[(row, col) for row in range(size)] for col in range(size)]
    return crossword((cells, sorted(lexicon)) for cells in across + down)


def walls(cell: Cell) -> list[Cell]:
    """A cell's north, east, south and west walls, by their centres on a grid twice as fine."""
    row = 2 * cell[0] + 1
    col = 2 * cell[1] + 1
    return [(row - 1, col), (row, col + 1), (row + 1, col), (row, col - 1)]


def wang_tiling(
    rows: int,
    cols: int,
    tiles: list[tuple[Option, Sequence[int]]],
    border: Sequence[int] = (0, 0, 0, 0),
) -> Iterator[ColoredOption]:
    """The options of laying square tiles so that neighbours agree on the colour of their wall.

    A tile is its own items, and the colours of its walls in the order of `walls`. `border` has the
    colours that the four sides of the board must show.
    """
    for cell in product(range(rows), range(cols)):
        around = walls(cell)
        inner = [
            side for side, (y, x) in enumerate(around) if 0 < y < 2 * rows and 0 < x < 2 * cols
        ]
        outer = [side for side in range(4) if side not in inner]
        for items, colors in tiles:
            if all(colors[side] == border[side] for side in outer):
                yield [("cell", cell), *items], {around[side]: colors[side] for side in inner}


def loops(rows: int, cols: int) -> list[ColoredOption]:
    """The 2-factors of a grid: a path leaves each cell by two walls (OEIS A222202)."""
    paths = [colors for colors in product((0, 1), repeat=4) if sum(colors) == 2]
    return list(wang_tiling(rows, cols, [([], path) for path in paths]))


def ice(size: int) -> list[ColoredOption]:
    """Alternating sign matrices, by the partial sums on the walls (OEIS A005130)."""
    tiles: list[tuple[Option, Sequence[int]]] = [
        ([], (north, east, south, west))
        for north, east, south, west in product((0, 1), repeat=4)
        if south - north == east - west
    ]
    return list(wang_tiling(size, size, tiles, border=(0, 1, 1, 0)))


def with_colors(
    options: list[ColoredOption], colored: Callable[[Hashable, Hashable], Hashable]
) -> tuple[list[Option], None, list[Hashable]]:
    """The arguments of an `ExactCover` that has these options, given the class `Colored`."""
    entries = [[*items, *map(colored, colors, colors.values())] for items, colors in options]
    secondary = list(dict.fromkeys(item for _, colors in options for item in colors))
    return entries, None, secondary
