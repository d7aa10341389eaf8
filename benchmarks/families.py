"""Seeded families of exact-cover problems that are no tilings: with colours, or hard to solve once.

Each function returns an `ExactCover`. They need colours and multiplicities, so the first release
cannot run them. Those that the built-in suites share are described in ubongo/benchmark/inputs.py.
"""

from __future__ import annotations

import runpy
from collections.abc import Hashable, Iterable
from itertools import combinations, permutations, product
from pathlib import Path
from random import Random
from types import SimpleNamespace

import ubongo
from ubongo import ExactCover

Cell = tuple[int, int]
Option = list[Hashable]

# Loaded by its path, since the version that is imported may be older than this file.
_INPUTS = Path(__file__).parents[1] / "ubongo" / "benchmark" / "work" / "inputs.py"
inputs = SimpleNamespace(**runpy.run_path(str(_INPUTS)))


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


def edge_matching(size: int, colors: int, seed: int) -> ExactCover:
    """A painted board, cut into squares that may be turned. Only the border has colour 0."""
    random, cells = Random(seed), list(product(range(size), repeat=2))
    paint = {
        wall: random.randint(1, colors) * all(0 < place < 2 * size for place in wall)
        for cell in cells
        for wall in inputs.walls(cell)
    }
    tiles = []
    for number, cell in enumerate(random.sample(cells, len(cells))):
        twice = [paint[wall] for wall in inputs.walls(cell)] * 2
        turned = sorted({tuple(twice[turn : turn + 4]) for turn in range(4)})
        tiles += [([("piece", number)], four) for four in turned]
    whole = _with_colors(inputs.wang_tiling(size, size, tiles))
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
    slots = ((run, fills[len(run), sum(map(digits.__getitem__, run))]) for run in runs)
    return _with_colors(inputs.crossword(slots))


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
