"""Seeded families of exact-cover problems that are no tilings: with colours, or hard to solve once.

Each function returns an `ExactCover`. They need colours and multiplicities, so the first release
cannot run them.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations, permutations, product
from random import Random

import ubongo
from ubongo import ExactCover

Cell = tuple[int, int]
Option = list[Hashable]


def _with_colors(options: Iterable[tuple[Option, dict[Hashable, Hashable]]]) -> ExactCover:
    """Each option is its items, and the colours that it gives to secondary ones."""
    options = list(options)
    secondary = dict.fromkeys(item for _, colors in options for item in colors)
    rows = [[*items, *map(ubongo.Colored, colors, colors.values())] for items, colors in options]
    return ExactCover(rows, secondary=secondary)


def _walls(cell: Cell) -> list[Cell]:
    """A cell's north, east, south and west walls, by their centres on a grid twice as fine."""
    row, col = 2 * cell[0] + 1, 2 * cell[1] + 1
    return [(row - 1, col), (row, col + 1), (row + 1, col), (row, col - 1)]


def _wang_tiling(
    rows: int,
    cols: int,
    tiles: Sequence[tuple[Option, Sequence[int]]],
    border: Sequence[int] = (0, 0, 0, 0),
) -> ExactCover:
    """A tile is its own items and four colours. Neighbours agree, and so does the border."""

    def options() -> Iterator[tuple[Option, dict[Hashable, Hashable]]]:
        for cell, (items, colors) in product(product(range(rows), range(cols)), tiles):
            walls = _walls(cell)
            inner = [0 < row < 2 * rows and 0 < col < 2 * cols for row, col in walls]
            if all(inner[k] or colors[k] == border[k] for k in range(4)):
                yield [("cell", cell), *items], {walls[k]: colors[k] for k in range(4) if inner[k]}

    return _with_colors(options())


def loops(rows: int, cols: int) -> ExactCover:
    """The 2-factors of a grid: a path leaves each cell by two walls (OEIS A222202)."""
    tiles = [([], colors) for colors in product((0, 1), repeat=4) if sum(colors) == 2]
    return _wang_tiling(rows, cols, tiles)


def ice(size: int) -> ExactCover:
    """Alternating sign matrices, by the partial sums on the walls (OEIS A005130)."""
    tiles = [([], (n, e, s, w)) for n, e, s, w in product((0, 1), repeat=4) if s - n == e - w]
    return _wang_tiling(size, size, tiles, (0, 1, 1, 0))


def edge_matching(size: int, colors: int, seed: int) -> ExactCover:
    """A painted board, cut into squares that may be turned. Only the border has colour 0."""
    random, cells = Random(seed), list(product(range(size), repeat=2))
    paint = {
        wall: random.randint(1, colors) * all(0 < place < 2 * size for place in wall)
        for cell in cells
        for wall in _walls(cell)
    }
    tiles = []
    for number, cell in enumerate(random.sample(cells, len(cells))):
        twice = [paint[wall] for wall in _walls(cell)] * 2
        turned = sorted({tuple(twice[turn : turn + 4]) for turn in range(4)})
        tiles += [([("piece", number)], four) for four in turned]
    whole = _wang_tiling(size, size, tiles)
    inside = [
        option
        for option in whole.labelled_options()
        if all(entry.color for entry in option if isinstance(entry, ubongo.Colored))
    ]
    return ExactCover(inside, secondary=[wall for wall, color in paint.items() if color])


def graceful(clique: int, path: int) -> ExactCover:
    """Graceful labellings of the product of a clique and a path."""
    vertices = list(product(range(path), range(clique)))
    edges = [
        (u, v)
        for u, v in combinations(vertices, 2)
        if u[0] == v[0] or (v[0] - u[0], v[1] - u[1]) == (1, 0)
    ]
    labels = sorted(permutations(range(len(edges) + 1), 2), key=lambda ab: -abs(ab[0] - ab[1]))
    return _with_colors(
        ([("difference", abs(a - b)), (u, v)], {u: a, v: b, a: u, b: v})
        for (a, b), (u, v) in product(labels, edges)
    )


def costas(size: int) -> ExactCover:
    """Costas arrays: no two pairs of dots are the same vector apart (OEIS A008404)."""
    lines, color = range(size), ubongo.Colored
    options: list[Option] = [[("row", r), ("col", c), color(r, c)] for r in lines for c in lines]
    for (r, s), (c, d) in product(combinations(lines, 2), permutations(lines, 2)):
        options.append([("rows", r, s), color(r, c), color(s, d), (s - r, d - c)])
    return ExactCover(options, secondary=[*lines, *sorted({o[-1] for o in options[size**2 :]})])


def _crossword(slots: Iterable[tuple[Sequence[Cell], Iterable[Sequence[Hashable]]]]) -> ExactCover:
    """Each slot is its cells, and the words that may fill it."""
    return _with_colors(
        ([number], dict(zip(cells, word, strict=True)))
        for number, (cells, words) in enumerate(slots)
        for word in words
    )


def word_square(size: int, words: int, seed: int) -> ExactCover:
    """Squares of made-up words, across and down. Their letters are as uneven as a language's."""
    random, lexicon = Random(seed), set[tuple[int, ...]]()
    while len(lexicon) < words:
        lexicon.add(tuple(random.choices(range(26), [0.88**k for k in range(26)], k=size)))
    across = [[(row, col) for col in range(size)] for row in range(size)]
    return _crossword((cells, sorted(lexicon)) for cells in [*across, *zip(*across, strict=True)])


def kakuro(size: int, seed: int) -> ExactCover:
    """The sums of a random filling, in runs of up to five cells."""
    random, digits = Random(seed), dict[Cell, int]()
    runs: list[list[Cell]] = []
    open_runs: dict[tuple[str, int], list[Cell]] = {}
    for row, col in product(range(size), repeat=2):
        lines = ("across", row), ("down", col)
        before = [open_runs.pop(line, []) for line in lines]
        if max(map(len, before)) < 5 and random.random() < 0.9:
            used = {digits[cell] for run in before for cell in run}
            digits[row, col] = random.choice(sorted(set(range(1, 10)) - used))
            for line, run in zip(lines, before, strict=True):
                runs += [run] * (len(run) == 1)
                run.append((row, col))
                open_runs[line] = run
    fills: dict[tuple[int, int], list[tuple[int, ...]]] = {}
    for fill in (one for length in range(2, 6) for one in permutations(range(1, 10), length)):
        fills.setdefault((len(fill), sum(fill)), []).append(fill)
    return _crossword((run, fills[len(run), sum(map(digits.__getitem__, run))]) for run in runs)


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
) -> ExactCover:
    holes = sorted(holes)
    lacking = {(unit, square[row][col]) for row, col in holes for unit in units(row, col)}
    needs = ((h, [(unit, k) for unit in units(*h)]) for h in holes for k in range(len(square)))
    return ExactCover([hole, *pairs] for hole, pairs in needs if lacking.issuperset(pairs))


def sudoku(box: int, given: float, seed: int) -> ExactCover:
    """A random sudoku with boxes of this side, and this share of its cells given."""
    random, size = Random(seed), box**2
    first = [[(box * row + row // box + col) % size for col in range(size)] for row in range(size)]
    square, cells = _stirred(first, box, random), list(product(range(size), repeat=2))
    holes = random.sample(cells, round((1 - given) * len(cells)))
    return _refill(square, holes, lambda r, c: [("row", r), ("col", c), (r // box, c // box)])


def latin(size: int, given: float, seed: int) -> ExactCover:
    """A Latin square with equally many holes in each line, which is hardest. `size` is no prime."""
    random, lines = Random(seed), range(size)
    square, mask = (
        _stirred([[(row + col) % size for col in lines] for row in lines], size, random)
        for _ in range(2)
    )
    cells = sorted(product(lines, lines), key=lambda cell: -mask[cell[0]][cell[1]])
    return _refill(square, cells[round(given * size**2) :], lambda r, c: [("row", r), ("col", c)])


def coloring(vertices: int, edges: int, seed: int) -> ExactCover:
    """Three colours for a random graph. At about 2.3 edges to a vertex they stop being enough."""
    pairs = Random(seed).sample(list(combinations(range(vertices), 2)), edges)
    options = [
        [vertex, *((edge, color) for edge in pairs if vertex in edge)]
        for vertex, color in product(range(vertices), range(3))
    ]
    return ExactCover(options, secondary=product(pairs, range(3)))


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
    nodes = range(1, 2 << depth)
    return ExactCover([*([node] for node in nodes), *([node >> 1, node] for node in nodes[1:])])
