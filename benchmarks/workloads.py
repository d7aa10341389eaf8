"""Work to time, written against the first release's interface, so that any version can run it.

Each function here builds its inputs afresh, and returns the call to time. That call returns an
answer which does not depend on the order of a search.
"""

from __future__ import annotations

import json
import tomllib
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import combinations, product
from pathlib import Path
from random import Random
from typing import Any

import ubongo
from ubongo import ExactCover, Puzzle, Shape, Tile

Call = Callable[[], object]

KNOWN = tomllib.loads(
    (Path(__file__).parent.parent / "data" / "known-counts.toml").read_text("utf-8")
)
TETROMINOES = ["####", "###/#..", "##/##", ".##/##.", "###/.#."]
SUDOKUS = {
    "sudoku_inkala_2012": "8..........36......7..9.2...5...7.......457....."
    "1...3...1....68..85...1..9....4..",
    "sudoku_easter_monster": "1.......2.9.4...5...6...7...5.9.3.......7......."
    "85..4.7.....6...3...9.8...2.....1",
}


def box(*sides: int) -> Shape:
    return Shape(product(*map(range, sides)))


def tile(picture: str) -> Tile:
    return Tile(picture, Shape.parse(picture))


def filled(region: Shape, *pictures: str) -> Puzzle:
    """The region, with equally many copies of each tile."""
    tiles = [tile(picture) for picture in pictures]
    return Puzzle(region, tiles * (len(region) // sum(len(one.shape) for one in tiles)))


def without(region: Shape, cells: Iterable[tuple[int, ...]]) -> Shape:
    return Shape(region.cells.difference(cells))


def described(facts: dict[str, Any]) -> Puzzle:
    """A puzzle in the form of data/known-counts.toml."""

    def tiles(listed: str | dict[str, tuple[str, int]]) -> list[Tile]:
        if isinstance(listed, str):
            return list(ubongo.load_tiles(listed).values())
        moves = facts.get("moves", "flip")
        return [
            t
            for name, (art, n) in listed.items()
            for t in [Tile(name, Shape.parse(art), moves)] * n
        ]

    region = box(*facts["box"]) if "box" in facts else Shape.parse(facts["region"])
    return Puzzle(region, tiles(facts.get("tiles", {})), tiles(facts.get("spares", {})))


def known(name: str) -> Puzzle:
    return described(KNOWN[name])


def read_boards(path: Path) -> list[dict[str, Any]]:
    """The `cases` of a JSON file, each in that same form."""
    return list(json.loads(path.read_text("utf-8"))["cases"])


def encoded(puzzle: Puzzle) -> ExactCover:
    """The plain problem, with no symmetry taken out. Only this needs the current version."""
    from ubongo._solving.encode import Encoding

    return Encoding.of_puzzle(puzzle, ubongo.Control()).problem_of(puzzle)


def holed_board(side: int, holes: int, seed: int) -> Shape:
    """A square less some random cells, half of each colour."""
    random, cells = Random(seed), sorted(box(side, side).cells)
    colours = ([cell for cell in cells if sum(cell) % 2 == colour] for colour in (0, 1))
    return without(box(side, side), [c for one in colours for c in random.sample(one, holes // 2)])


def ragged_region(cells: int, seed: int) -> Shape:
    """The cells of a random walk within 8x8."""
    random, (row, col), walked = Random(seed), (4, 4), set()
    while len(walked) < cells:
        down, right = random.choice([(0, 1), (1, 0), (0, -1), (-1, 0)])
        row, col = min(max(row + down, 0), 7), min(max(col + right, 0), 7)
        walked.add((row, col))
    return Shape(walked)


def cubic_graph(vertices: int, seed: int) -> list[tuple[int, int]]:
    """The edges of a random graph with three at each vertex."""
    random, ends = Random(seed), list(range(vertices)) * 3
    while True:
        random.shuffle(ends)
        edges = {(min(pair), max(pair)) for pair in zip(ends[::2], ends[1::2], strict=True)}
        if 2 * len(edges) == len(ends) and all(a != b for a, b in edges):
            return sorted(edges)


def subsets(size: int) -> list[Sequence[int]]:
    return [some for k in range(1, size + 1) for some in combinations(range(size), k)]


def sudoku(givens: str) -> ExactCover:
    return ExactCover(
        [("cell", r, c), ("row", r, digit), ("col", c, digit), ("box", r // 3, c // 3, digit)]
        for r, c, digit in product(range(9), range(9), "123456789")
        if givens[9 * r + c] in (".", digit)
    )


def queens(size: int) -> ExactCover:
    squares = product(range(size), repeat=2)
    options = [[("row", r), ("col", c), ("up", r + c), ("down", r - c)] for r, c in squares]
    lines = [(line, k) for line in ("row", "col") for k in range(size)]
    return ExactCover(options, lines, {item for option in options for item in option[2:]})


def counting(*subjects: Puzzle | ExactCover) -> Call:
    return lambda: [ubongo.count(subject) for subject in subjects]


def listing(puzzle: Puzzle) -> Call:
    return lambda: sum(1 for _ in ubongo.covers(puzzle))


def calendar() -> Call:
    tiles = known("a_puzzle_a_day_01_25").tiles
    months = list(product(range(2), range(6)))
    days = list(product(range(2, 7), range(7)))[:31]
    lengths = zip(months, [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31], strict=True)
    regions = [without(Shape(months + days), [m, day]) for m, n in lengths for day in days[:n]]
    return counting(*(Puzzle(region, tiles) for region in regions))


def fresh_deck() -> ubongo.Deck:
    """The built-in deck, with nothing worked out yet."""
    return ubongo.load_deck(Path(__file__).parent.parent / "data" / "deck.toml")


def solve_tasks() -> Call:
    deck = fresh_deck()
    puzzles = [deck.puzzle(*task) for task in deck.tasks()]
    return lambda: [len(ubongo.solve(puzzle) or ()) for puzzle in puzzles]


def surveys(regions: Sequence[tuple[Shape, int]]) -> Call:
    tiles = ubongo.load_tiles()
    return lambda: [sum(ubongo.survey(region, tiles, size).values()) for region, size in regions]


@cache
def ragged_regions() -> list[tuple[Shape, int]]:
    """Those of 200 that five of the Duel's tiles cover in 1 to 150 ways."""
    regions = [(ragged_region(27, seed), 5) for seed in range(200)]
    return [one for one in regions if 0 < sum(surveys([one])()) <= 150]


def audit() -> Call:
    deck = fresh_deck()
    return lambda: ubongo.audit(deck).ok


WORK: dict[str, Callable[[], Call]] = {
    "calendar": calendar,
    "list_kanoodle": lambda: listing(known("kanoodle_lonpos_5x11")),
    "list_6x10": lambda: listing(known("pentominoes_6x10")),
    "n_pentacubes_5x5x5": lambda: counting(filled(box(5, 5, 5), "##../.###")),
    "set_partitions_12": lambda: counting(ExactCover(subsets(12))),
    "cubic_matchings": lambda: counting(*(ExactCover(cubic_graph(100, s)) for s in range(10))),
    "solve_tasks": solve_tasks,
    "survey_ragged": lambda: surveys(ragged_regions()),
    "audit": audit,
    "survey": lambda: surveys([(b.region, len(b.rolls[0])) for b in fresh_deck().boards.values()]),
    "queens_12": lambda: counting(queens(12)),
    **{name: partial(lambda g: counting(sudoku(g)), givens) for name, givens in SUDOKUS.items()},
    **{name: partial(lambda n: counting(known(n)), name) for name in KNOWN},
}
