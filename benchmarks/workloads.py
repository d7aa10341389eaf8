"""Work to time, written against the first release's interface, so that any version can run it.

Each function here builds its inputs afresh, and returns the call to time. That call returns an
answer which does not depend on the order of a search.
"""

from __future__ import annotations

import json
import runpy
import tomllib
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import product
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any

import ubongo
from ubongo import ExactCover, Puzzle, Shape, Tile

Call = Callable[[], object]

ROOT = Path(__file__).parent.parent
KNOWN = tomllib.loads((ROOT / "data" / "known-counts.toml").read_text("utf-8"))
TETROMINOES = ["####", "###/#..", "##/##", ".##/##.", "###/.#."]
# Loaded by its path, since the version that is imported may be older than this file.
inputs = SimpleNamespace(**runpy.run_path(str(ROOT / "ubongo" / "_bench" / "inputs.py")))
SUDOKUS, cubic_graph, subsets = inputs.SUDOKUS, inputs.cubic_graph, inputs.subsets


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
    parse = partial(Shape.parse, **{key: facts[key] for key in ["grid"] if key in facts})

    def tiles(listed: str | dict[str, tuple[str, int]]) -> list[Tile]:
        if isinstance(listed, str):
            return list(ubongo.load_tiles(listed).values())
        moves = facts.get("moves", "flip")
        return [t for name, (art, n) in listed.items() for t in [Tile(name, parse(art), moves)] * n]

    region = box(*facts["box"]) if "box" in facts else parse(facts["region"])
    return Puzzle(region, tiles(facts.get("tiles", {})), tiles(facts.get("spares", {})))


def known(name: str) -> Puzzle:
    return described(KNOWN[name])


def read_boards(path: Path) -> list[dict[str, Any]]:
    """The `cases` of a JSON file, each in that same form."""
    return list(json.loads(path.read_text("utf-8"))["cases"])


def holed_board(side: int, holes: int, seed: int) -> Shape:
    """A square less some random cells, half of each colour."""
    random, cells = Random(seed), sorted(box(side, side).cells)
    colours = ([cell for cell in cells if sum(cell) % 2 == colour] for colour in (0, 1))
    return without(box(side, side), [c for one in colours for c in random.sample(one, holes // 2)])


def sudoku(givens: str) -> ExactCover:
    return ExactCover(inputs.sudoku_options(givens))


def queens(size: int) -> ExactCover:
    return ExactCover(*inputs.queens(size))


def counting(*subjects: Puzzle | ExactCover) -> Call:
    return lambda: [ubongo.count(subject) for subject in subjects]


def listing(puzzle: Puzzle) -> Call:
    return lambda: sum(1 for _ in ubongo.covers(puzzle))


def calendar() -> list[Puzzle]:
    tiles = known("a_puzzle_a_day_01_25").tiles
    return [Puzzle(Shape(cells), tiles) for cells in inputs.calendar_regions()]


def fresh_deck() -> ubongo.Deck:
    """The built-in deck, with nothing worked out yet."""
    return ubongo.load_deck(ROOT / "data" / "deck.toml")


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
    regions = [(Shape(inputs.random_walk(27, seed)), 5) for seed in range(200)]
    return [one for one in regions if 0 < sum(surveys([one])()) <= 150]


def audit() -> Call:
    deck = fresh_deck()
    return lambda: ubongo.audit(deck).ok


def with_any_tiles(regions: Iterable[Shape]) -> list[Puzzle]:
    return [Puzzle(region, spares=ubongo.load_tiles()) for region in regions]


# What each of the library's own benchmark cases comes down to counting.
COUNTED: dict[str, Callable[[], Sequence[Puzzle | ExactCover]]] = {
    "audit": lambda: [deck.puzzle(*task) for deck in [fresh_deck()] for task in deck.tasks()],
    "survey": lambda: with_any_tiles(board.region for board in fresh_deck().boards.values()),
    "survey_random_walks": lambda: with_any_tiles(
        Shape(inputs.random_walk(27, k)) for k in range(30)
    ),
    "calendar": calendar,
    "set_partitions_12": lambda: [ExactCover(subsets(12))],
    "cubic_matchings": lambda: [ExactCover(cubic_graph(100, seed)) for seed in range(10)],
    "queens_12": lambda: [queens(12)],
    **{name: partial(lambda g: [sudoku(g)], givens) for name, givens in SUDOKUS.items()},
    **{name: partial(lambda n: [known(n)], name) for name in KNOWN},
}
WORK: dict[str, Callable[[], Call]] = {
    "audit": audit,
    "audit_again": lambda: lambda: ubongo.audit().ok,
    "solve_tasks": solve_tasks,
    "survey": lambda: surveys([(b.region, len(b.rolls[0])) for b in fresh_deck().boards.values()]),
    "survey_ragged": lambda: surveys(ragged_regions()),
    "list_kanoodle": lambda: listing(known("kanoodle_lonpos_5x11")),
    "list_6x10": lambda: listing(known("pentominoes_6x10")),
    "l_tetrominoes_10x12": lambda: counting(filled(box(10, 12), "###/#..")),
    "l_pentominoes_10x15": lambda: counting(filled(box(10, 15), "####/#...")),
    **{
        name: partial(lambda subjects: counting(*subjects()), subjects)
        for name, subjects in COUNTED.items()
        if not name.startswith(("audit", "survey")) and "grid" not in KNOWN.get(name, {})
    },
}
