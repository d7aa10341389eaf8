"""Families of exact-cover problems that are no tilings: with colours, or hard to solve once.

Each public function returns an `ExactCover`. Most need colours or multiplicities, so the first
release cannot run them. Those that the built-in suites share are described in
ubongo/benchmark/work/inputs.py.
"""

from __future__ import annotations

import runpy
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import combinations, permutations, product
from pathlib import Path
from random import Random
from types import SimpleNamespace

import ubongo
from ubongo import ExactCover

Cell = tuple[int, int]
Option = list[Hashable]

# It is loaded by its path, since the ubongo that is imported may be older than this file.
_INPUTS = Path(__file__).parents[1] / "ubongo" / "benchmark" / "work" / "inputs.py"
inputs = SimpleNamespace(**runpy.run_path(str(_INPUTS)))

_LETTERS = "eeeeeeaaaaoooiiitttnnnsssrrrhhllddcumwfgypb"  # They are about as common as in English.
_LONGEST_RUN = 5  # A run of a kakuro has at most this many cells.


def _with_colors(options: Iterable[tuple[Option, dict[Hashable, Hashable]]]) -> ExactCover:
    return ExactCover(*inputs.with_colors(list(options), ubongo.Colored))


def loops(rows: int, cols: int) -> ExactCover:
    return _with_colors(inputs.loops(rows, cols))


def ice(size: int) -> ExactCover:
    return _with_colors(inputs.ice(size))


def word_square(size: int, words: int, seed: int) -> ExactCover:
    return _with_colors(inputs.word_square(size, words, seed))


def sudoku(box: int, given: float, seed: int) -> ExactCover:
    return ExactCover(inputs.sudoku(box, given, seed))


def latin(size: int, given: float, seed: int) -> ExactCover:
    return ExactCover(inputs.latin(size, given, seed))


def distinct_word_square(size: int, words: int) -> ExactCover:
    """Every row and column is one of some random words, and no word comes twice."""
    random = Random(size)
    lexicon = sorted({"".join(random.choices(_LETTERS, k=size)) for _ in range(words)})
    lines = {("row", row): [(row, col) for col in range(size)] for row in range(size)}
    lines |= {("column", col): [(row, col) for row in range(size)] for col in range(size)}
    options = [
        [line, word, *map(ubongo.Colored, cells, word)]
        for line, cells in lines.items()
        for word in lexicon
    ]
    return ExactCover(options, secondary=[*product(range(size), repeat=2), *lexicon])


def domination(size: int, queens: int) -> ExactCover:
    """So many queens, which between them hold or attack every square of the board."""
    cells = list(product(range(size), repeat=2))

    def attacks(queen: Cell, cell: Cell) -> bool:
        down = abs(queen[0] - cell[0])
        across = abs(queen[1] - cell[1])
        return down == 0 or across == 0 or down == across

    options = [["queens", *(cell for cell in cells if attacks(queen, cell))] for queen in cells]
    bounds: dict[Hashable, tuple[int, int | None]] = dict.fromkeys(cells, (1, None))
    return ExactCover(options, bounds=bounds | {"queens": (queens, queens)})


def macmahon() -> ExactCover:
    """MacMahon's 24 squares, with three colours on their edges, fill 4x6 with a border of "a"."""
    options: list[Option] = []
    inner_walls = []
    for row, col, colors in product(range(4), range(6), product("abc", repeat=4)):
        inner = []
        border = set()
        for (y, x), color in zip(inputs.walls((row, col)), colors, strict=True):
            if 0 < y < 8 and 0 < x < 12:
                inner.append(ubongo.Colored((y, x), color))
            else:
                border.add(color)
        if border <= {"a"}:
            square = "".join(min(_turns(colors)))
            options.append([(2 * row + 1, 2 * col + 1), square, *inner])
            inner_walls += [entry.item for entry in inner]
    return ExactCover(options, secondary=dict.fromkeys(inner_walls))


def _turns(colors: tuple[Hashable, ...]) -> set[tuple[Hashable, ...]]:
    """The colours of a square's four walls, in each of its different turns."""
    return {colors[turn:] + colors[:turn] for turn in range(4)}


def edge_matching(size: int, colors: int, seed: int) -> ExactCover:
    """A painted board, cut into squares that may be turned. Only the border has colour 0."""
    random = Random(seed)
    cells = list(product(range(size), repeat=2))
    paint = {}
    for cell in cells:
        for wall in inputs.walls(cell):
            color = random.randint(1, colors)
            is_inner = all(0 < place < 2 * size for place in wall)
            paint[wall] = color if is_inner else 0

    tiles = []
    for number, cell in enumerate(random.sample(cells, len(cells))):
        as_cut = tuple(paint[wall] for wall in inputs.walls(cell))
        tiles += [([("piece", number)], turned) for turned in sorted(_turns(as_cut))]
    whole = _with_colors(inputs.wang_tiling(size, size, tiles))
    with_no_border_inside = [
        option
        for option in whole.labelled_options()
        if all(entry.color for entry in option if isinstance(entry, ubongo.Colored))
    ]
    inner_walls = [wall for wall, color in paint.items() if color]
    return ExactCover(with_no_border_inside, secondary=inner_walls)


def graceful(clique: int, path: int) -> ExactCover:
    """Graceful labellings of the product of a clique and a path."""
    vertices = list(product(range(path), range(clique)))
    edges = []
    for start, end in combinations(vertices, 2):
        is_in_a_clique = start[0] == end[0]
        is_along_the_path = end == (start[0] + 1, start[1])
        if is_in_a_clique or is_along_the_path:
            edges.append((start, end))

    label_pairs = permutations(range(len(edges) + 1), 2)
    furthest_first = sorted(label_pairs, key=lambda pair: -abs(pair[0] - pair[1]))
    options = []
    for (a, b), (start, end) in product(furthest_first, edges):
        # A vertex has its label as its colour, and a label has its vertex.
        colors = {start: a, end: b, a: start, b: end}
        options.append(([("difference", abs(a - b)), (start, end)], colors))
    return _with_colors(options)


def costas(size: int) -> ExactCover:
    """Costas arrays: no two pairs of dots are the same vector apart (OEIS A008404)."""
    lines = range(size)
    dot = ubongo.Colored  # A row's number is an item, and its colour is the column of its dot.
    options: list[Option] = [
        [("row", row), ("col", col), dot(row, col)] for row, col in product(lines, lines)
    ]
    vectors = set()
    for (row, lower_row), (col, lower_col) in product(
        combinations(lines, 2), permutations(lines, 2)
    ):
        vector = (lower_row - row, lower_col - col)
        vectors.add(vector)
        options.append([("rows", row, lower_row), dot(row, col), dot(lower_row, lower_col), vector])
    return ExactCover(options, secondary=[*lines, *sorted(vectors)])


def kakuro(size: int, seed: int) -> ExactCover:
    """A kakuro whose sums are those of a random filling."""
    digits, runs = _kakuro_filling(size, Random(seed))
    fills_by_clue = defaultdict(list)
    for length in range(2, _LONGEST_RUN + 1):
        for fill in permutations(range(1, 10), length):
            fills_by_clue[length, sum(fill)].append(fill)
    slots = [(run, fills_by_clue[len(run), sum(digits[cell] for cell in run)]) for run in runs]
    return _with_colors(inputs.crossword(slots))


def _kakuro_filling(size: int, random: Random) -> tuple[dict[Cell, int], list[list[Cell]]]:
    """The digit in each white cell, and the runs of two cells or more."""
    digits: dict[Cell, int] = {}
    runs: list[list[Cell]] = []
    open_runs: dict[tuple[str, int], list[Cell]] = {}
    for row, col in product(range(size), repeat=2):
        lines = [("across", row), ("down", col)]
        its_runs = [open_runs.pop(line, []) for line in lines]
        is_white = max(map(len, its_runs)) < _LONGEST_RUN and random.random() < 0.9
        if not is_white:
            continue
        used = {digits[cell] for run in its_runs for cell in run}
        digits[row, col] = random.choice(sorted(set(range(1, 10)) - used))
        for line, run in zip(lines, its_runs, strict=True):
            run.append((row, col))
            open_runs[line] = run
            if len(run) == 2:  # It may still grow, in `runs` as well.
                runs.append(run)
    return digits, runs


def coloring(vertices: int, edges: int, seed: int) -> ExactCover:
    """Three colours for a random graph. At about 2.3 edges to a vertex they stop being enough."""
    pairs = Random(seed).sample(list(combinations(range(vertices), 2)), edges)
    options = [
        [vertex, *((edge, color) for edge in pairs if vertex in edge)]
        for vertex, color in product(range(vertices), range(3))
    ]
    return ExactCover(options, secondary=product(pairs, range(3)))


def three_sat(variables: int, clauses: int, seed: int) -> ExactCover:
    """Random clauses of three literals. From about 4.3 to a variable, they cannot all hold.

    A variable's value is its colour. A clause has an option for each literal that may be its first
    true one.
    """
    random = Random(seed)
    options: list[tuple[Option, dict[Hashable, Hashable]]] = []
    for clause in range(clauses):
        falsified: dict[Hashable, Hashable] = {}
        for variable in random.sample(range(variables), 3):
            wanted = random.random() < 0.5
            options.append(([("clause", clause)], {**falsified, variable: wanted}))
            falsified[variable] = not wanted
    for variable, value in product(range(variables), (False, True)):
        options.append(([("value of", variable)], {variable: value}))
    return _with_colors(options)


def partridge(largest: int) -> ExactCover:
    """A square made of k squares of side k, for each k. There is none below 8."""
    side = sum(range(largest + 1))
    options = [
        [k, *product(range(row, row + k), range(col, col + k))]
        for k in range(largest, 0, -1)
        for row, col in product(range(side - k + 1), repeat=2)
    ]
    return ExactCover(options, bounds={k: (k, k) for k in range(1, largest + 1)})


def tree_matchings(depth: int) -> ExactCover:
    """All matchings of a complete binary tree. Its branches are independent of each other."""
    nodes = range(1, 2 ** (depth + 1))
    unmatched = [[node] for node in nodes]
    with_parent = [[node // 2, node] for node in nodes[1:]]
    return ExactCover(unmatched + with_parent)


def random_triples(seed: int) -> ExactCover:
    """230 random options, each with three of 42 items."""
    return ExactCover(Random(seed).sample(list(combinations(range(42), 3)), 230))


def langford(pairs: int) -> ExactCover:
    """Langford pairs: each digit stands twice in a row of places, with that many between."""
    options = [
        [("digit", digit), place, place + digit + 1]
        for digit in range(1, pairs + 1)
        for place in range(2 * pairs - digit - 1)
    ]
    return ExactCover(options)
