"""Work to time, written against the public interface, so that any version can run it.

Each entry of `WORK` builds its inputs afresh, and returns the call to time. That call returns an
answer which does not depend on the order of a search.
"""

from __future__ import annotations

import json
import runpy
import tomllib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import combinations, islice, product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import families

import ubongo
from ubongo import ExactCover, Placement, Puzzle, Shape, Tile

Call = Callable[[], object]

ROOT = Path(__file__).parent.parent
KNOWN = tomllib.loads((ROOT / "data" / "known-counts.toml").read_text("utf-8"))
TETROMINOES = ["####", "###/#..", "##/##", ".##/##.", "###/.#."]
# Loaded by its path, since the version that is imported may be older than this file.
inputs = SimpleNamespace(**runpy.run_path(str(ROOT / "ubongo" / "benchmark" / "work" / "inputs.py")))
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


def listing(puzzle: Puzzle, most: int | None = None) -> Call:
    return lambda: sum(1 for _ in islice(ubongo.covers(puzzle), most))


def solving(subject: Puzzle | ExactCover) -> Call:
    return lambda: ubongo.solve(subject) is not None


def running_out() -> Call:
    """A count that cannot end in time."""
    puzzle = known("bedlam_cube")

    def call() -> None:
        with suppress(ubongo.SearchTimeout):
            ubongo.count(ubongo.encode(puzzle).problem, timeout=0.3)

    return call


def reading(problem: ExactCover) -> Call:
    text = problem.to_dlx()
    return lambda: ExactCover.from_dlx(text).n_options


def with_a_checkpoint(puzzle: Puzzle) -> Call:
    def call() -> int:
        with TemporaryDirectory() as folder:
            return ubongo.count(puzzle, checkpoint=Path(folder, "count.json"))

    return call


def on_threads(subject: Puzzle | ExactCover) -> Call:
    return partial(ubongo.count, subject, workers=2)


def mending_brickwork(side: int) -> Call:
    puzzle = filled(box(side, side), "##")
    starts = [(row, col) for row in range(side) for col in range(row % 2, side - 1, 2)]
    laid = [Placement("##", [(row, col), (row, col + 1)]) for row, col in starts]
    return lambda: len(ubongo.hint(puzzle, laid).remove)


def with_bars(rows: int, cols: int, length: int, bars: int, *, spare: bool = False) -> Puzzle:
    """Some long bars, and dominoes for the rest."""
    long, dominoes = [tile("#" * length)] * bars, [tile("##")] * (rows * cols // 2)
    return Puzzle(box(rows, cols), [] if spare else long, long * spare + dominoes)


def two_mutilated_boards() -> Puzzle:
    black, white = (without(box(12, 12), c) for c in ([(0, 0), (11, 11)], [(0, 11), (11, 0)]))
    return filled(Shape(black.cells | white.moved((0, 13)).cells), "##")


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
    return lambda **how: ubongo.audit(deck, **how).ok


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
IMPOSSIBLE: dict[str, Callable[[], Puzzle]] = {
    "mutilated_30x30": lambda: filled(without(box(30, 30), [(0, 0), (29, 29)]), "##"),
    "i_tetrominoes_22x22": lambda: filled(box(22, 22), "####"),
    "bricks_6x6x6": lambda: filled(box(6, 6, 6), "####/####"),
    "t_tetrominoes_22x22": lambda: filled(box(22, 22), "###/.#."),
    "l_tetrominoes_14x14": lambda: filled(box(14, 14), "###/#.."),
    "tetrominoes_10x10": lambda: filled(box(10, 10), *TETROMINOES),
    "hexominoes_14x15": lambda: Puzzle(box(14, 15), ubongo.polyforms(6)),
    "two_mutilated_boards": two_mutilated_boards,
}
TO_COUNT: dict[str, Callable[[], Puzzle | ExactCover]] = {
    "l_tetrominoes_10x12": lambda: filled(box(10, 12), "###/#.."),
    "l_pentominoes_10x15": lambda: filled(box(10, 15), "####/#..."),
    "t_tetrominoes_16x16": lambda: filled(box(16, 16), "###/.#."),
    "y_pentominoes_10x20": lambda: filled(box(10, 20), "####/.#.."),
    "graphs_of_degree_2_or_3": lambda: ExactCover(
        combinations(range(9), 2), bounds=dict.fromkeys(range(9), (2, 3))
    ),
    "l_pentominoes_10x18": lambda: filled(box(10, 18), "####/#..."),
    "dominoes_2x20000": lambda: filled(box(2, 20_000), "##"),
    "dominoes_3x4x8": lambda: filled(box(3, 4, 8), "##"),
    "six_cell_bars_18x18": lambda: filled(box(18, 18), "######"),
    "long_bars_5x42": lambda: with_bars(5, 42, 14, 2),
    "long_bars_3x60": lambda: with_bars(3, 60, 22, 8, spare=True),
    "any_tetrominoes_6x12": lambda: Puzzle(box(6, 12), spares=[*map(tile, TETROMINOES)] * 18),
    "two_of_each_tetromino_5x8": lambda: filled(box(5, 8), *TETROMINOES),
    "subsets_twice": lambda: ExactCover(subsets(6), bounds=dict.fromkeys(range(6), (2, 2))),
    "loops_7x8": lambda: families.loops(7, 8),
    "loops_10x10": lambda: families.loops(10, 10),
    "ice_7": lambda: families.ice(7),
    "ice_12": lambda: families.ice(12),
    "graceful_3x3": lambda: families.graceful(3, 3),
    "costas_9": lambda: families.costas(9),
    "edge_matching_7x7": lambda: families.edge_matching(7, 7, 1),
    "word_square_5": lambda: families.word_square(5, 600, 1),
    "tree_matchings_7": lambda: families.tree_matchings(7),
    "tree_matchings_11": lambda: families.tree_matchings(11),
    **IMPOSSIBLE,
}
SEEDED: dict[str, Callable[[int], Puzzle | ExactCover]] = {
    "sudoku_25": partial(families.sudoku, 5, 0.44),
    "coloring_400": partial(families.coloring, 400, 890),
    "kakuro_25": partial(families.kakuro, 25),
    "latin_30": partial(families.latin, 30, 0.62),
    "holed_40x40": lambda seed: filled(holed_board(40, 40, seed), "##"),
}
TO_SOLVE: dict[str, Callable[[], Puzzle | ExactCover]] = {
    "tetrominoes_40x40": lambda: filled(box(40, 40), *TETROMINOES),
    "tetrominoes_100x100": lambda: filled(box(100, 100), *TETROMINOES),
    "t_tetrominoes_32x32": lambda: filled(box(32, 32), "###/.#."),
    "p_pentominoes_100x100": lambda: filled(box(100, 100), "###/##."),
    "l_pentominoes_25x25": lambda: filled(box(25, 25), "####/#..."),
    "y_pentominoes_15x15": lambda: known("y_pentomino_15x15"),
    "y_pentominoes_15x20": lambda: filled(box(15, 20), "####/.#.."),
    "n_pentacubes_5x5x5": lambda: known("n_pentacubes_5x5x5"),
    "dominoes_100x100": lambda: filled(box(100, 100), "##"),
    "dominoes_100x400": lambda: filled(box(100, 400), "##"),
    "no_choice_10000": lambda: ExactCover([item] for item in range(10_000)),
    "no_choice_100000": lambda: ExactCover([item] for item in range(100_000)),
    "pigeons_30": lambda: ExactCover(product(range(31), range(-30, 0)), secondary=range(-30, 0)),
    "partridge_8": lambda: families.partridge(8),
    **IMPOSSIBLE,
    **{f"{name}/{k}": partial(make, k) for name, make in SEEDED.items() for k in range(10)},
}


def _built_afresh(task: Callable[[Any], Call], make: Callable[[], object]) -> Callable[[], Call]:
    return lambda: task(make())


WORK: dict[str, Callable[[], Call]] = {
    "audit": audit,
    "audit_again": lambda: lambda: ubongo.audit().ok,
    "audit_with_difficulty": lambda: partial(audit(), difficulty=True),
    "to_html": lambda: partial(lambda deck: bool(ubongo.to_html(deck)), fresh_deck()),
    "solve_tasks": solve_tasks,
    "survey": lambda: surveys([(b.region, len(b.rolls[0])) for b in fresh_deck().boards.values()]),
    "survey_ragged": lambda: surveys(ragged_regions()),
    "list_kanoodle": lambda: listing(known("kanoodle_lonpos_5x11")),
    "list_6x10": lambda: listing(known("pentominoes_6x10")),
    "list_l_pentominoes": lambda: listing(filled(box(10, 15), "####/#..."), 20_000),
    "checkpoint_6x10": lambda: with_a_checkpoint(known("pentominoes_6x10")),
    "from_dlx": lambda: reading(ubongo.encode(filled(box(50, 50), *TETROMINOES)).problem),
    "from_dlx_colors": lambda: reading(families.word_square(6, 5000, 1)),
    "time_limit": running_out,
    "hint_for_brickwork": lambda: mending_brickwork(12),
    **{
        name: partial(lambda subjects: counting(*subjects()), subjects)
        for name, subjects in COUNTED.items()
        if not name.startswith(("audit", "survey"))
    },
    **{name: _built_afresh(counting, make) for name, make in TO_COUNT.items()},
    **{f"solve_{name}": _built_afresh(solving, make) for name, make in TO_SOLVE.items()},
}
SHARED: dict[str, Callable[[], Call]] = {  # These need two cores.
    "threads_soma": lambda: on_threads(known("soma_3x3x3")),
    "threads_queens_14": lambda: on_threads(queens(14)),
    "threads_six_cell_bars": lambda: on_threads(TO_COUNT["six_cell_bars_18x18"]()),
}
