"""Work to time, written against the public interface, so that any release can run it.

The tables at the end have the rows. A row builds its inputs afresh, and returns the call to time.
That call returns an answer which does not depend on the order of a search. A row whose name has a
"/" is one seed of a family.
"""

from __future__ import annotations

import json
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import combinations, islice, product
from math import dist
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import families
import symmetric
from families import inputs

import ubongo
from ubongo import ExactCover, Placement, Puzzle, Shape, Tile

Call = Callable[[], object]

ROOT = Path(__file__).parent.parent
KNOWN = tomllib.loads((ROOT / "data" / "known-counts.toml").read_text("utf-8"))
TETROMINOES = ["####", "###/#..", "##/##", ".##/##.", "###/.#."]


def box(*sides: int) -> Shape:
    return Shape(product(*map(range, sides)))


def tile(picture: str) -> Tile:
    """A tile that is named by its picture."""
    return Tile(picture, Shape.parse(picture))


def filled(region: Shape, *pictures: str) -> Puzzle:
    """The region, with equally many copies of each tile."""
    tiles = [tile(picture) for picture in pictures]
    copies = len(region) // sum(len(piece.shape) for piece in tiles)
    return Puzzle(region, tiles * copies)


def without(region: Shape, cells: Iterable[tuple[int, ...]]) -> Shape:
    return Shape(region.cells.difference(cells))


def described(facts: dict[str, Any]) -> Puzzle:
    """The puzzle that some facts describe, in the form of a table of data/known-counts.toml."""
    moves = facts.get("moves", "flip")

    def parse(picture: str) -> Shape:
        # The first release knows only the square grid, and takes no `grid`.
        return Shape.parse(picture, grid=facts["grid"]) if "grid" in facts else Shape.parse(picture)

    def tiles_under(key: str) -> list[Tile]:
        listed = facts.get(key, {})
        if isinstance(listed, str):
            return list(ubongo.load_tiles(listed).values())
        tiles = []
        for name, (picture, copies) in listed.items():
            tiles += [Tile(name, parse(picture), moves)] * copies
        return tiles

    region = box(*facts["box"]) if "box" in facts else parse(facts["region"])
    return Puzzle(region, tiles_under("tiles"), tiles_under("spares"))


def known(name: str) -> Puzzle:
    """A puzzle of data/known-counts.toml."""
    return described(KNOWN[name])


def read_boards(path: Path) -> list[dict[str, Any]]:
    """The `cases` of a JSON file, each in the form that `described` takes."""
    return list(json.loads(path.read_text("utf-8"))["cases"])


def holed_board(side: int, holes: int, seed: int) -> Shape:
    """A square less some random cells, half of each colour."""
    random = Random(seed)
    square = box(side, side)
    taken_out = []
    for colour in (0, 1):
        cells = sorted(cell for cell in square.cells if sum(cell) % 2 == colour)
        taken_out += random.sample(cells, holes // 2)
    return without(square, taken_out)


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
    """A hint for dominoes that are laid like bricks, and leave gaps that none can fill."""
    puzzle = filled(box(side, side), "##")
    starts = [(row, col) for row in range(side) for col in range(row % 2, side - 1, 2)]
    laid = [Placement("##", [(row, col), (row, col + 1)]) for row, col in starts]
    return lambda: len(ubongo.hint(puzzle, laid).remove)


def with_bars(rows: int, cols: int, length: int, bars: int, *, spare: bool = False) -> Puzzle:
    """Some long bars, which may be left out if they are `spare`, and dominoes for the rest."""
    long_bars = [tile("#" * length)] * bars
    dominoes = [tile("##")] * (rows * cols // 2)
    if spare:
        return Puzzle(box(rows, cols), [], long_bars + dominoes)
    return Puzzle(box(rows, cols), long_bars, dominoes)


def two_mutilated_boards() -> Puzzle:
    """One board lacks two black corners and the other two white ones, so the whole is balanced."""
    left = without(box(12, 12), [(0, 0), (11, 11)])
    right = without(box(12, 12), [(0, 11), (11, 0)]).moved((0, 13))
    return filled(Shape(left.cells | right.cells), "##")


def calendar() -> list[Puzzle]:
    """A-Puzzle-A-Day, for each date of a leap year."""
    tiles = known("a_puzzle_a_day_01_25").tiles
    return [Puzzle(Shape(cells), tiles) for cells in inputs.calendar_regions()]


def fresh_deck() -> ubongo.Deck:
    """The built-in deck, with nothing worked out yet."""
    return ubongo.load_deck(ROOT / "data" / "deck.toml")


def deck_puzzles() -> list[Puzzle]:
    deck = fresh_deck()
    return [deck.puzzle(*task) for task in deck.tasks()]


def solve_tasks() -> Call:
    puzzles = deck_puzzles()
    return lambda: [len(ubongo.solve(puzzle) or ()) for puzzle in puzzles]


def covers_in_survey(region: Shape, tiles: Any, size: int) -> int:
    return sum(ubongo.survey(region, tiles, size).values())


def surveys(regions: Sequence[tuple[Shape, int]]) -> Call:
    """A survey of each region, for the number of the Duel's tiles that stands beside it."""
    tiles = ubongo.load_tiles()
    return lambda: [covers_in_survey(region, tiles, size) for region, size in regions]


def survey_boards() -> Call:
    return surveys([(board.region, len(board.rolls[0])) for board in fresh_deck().boards.values()])


def random_walks(count: int) -> list[Shape]:
    """Ragged regions of 27 cells."""
    return [Shape(inputs.random_walk(27, seed)) for seed in range(count)]


@cache
def ragged_regions() -> list[tuple[Shape, int]]:
    """Those of 200 random walks that five of the Duel's tiles cover in 1 to 150 ways."""
    tiles = ubongo.load_tiles()
    return [(walk, 5) for walk in random_walks(200) if 0 < covers_in_survey(walk, tiles, 5) <= 150]


def audit(**keywords: Any) -> Call:
    deck = fresh_deck()
    return lambda: ubongo.audit(deck, **keywords).ok


def audit_again() -> Call:
    """An audit of the deck that the library keeps, with all that it has worked out before."""
    return lambda: ubongo.audit().ok


def to_html() -> Call:
    deck = fresh_deck()
    return lambda: bool(ubongo.to_html(deck))


def with_any_tiles(regions: Iterable[Shape]) -> list[Puzzle]:
    return [Puzzle(region, spares=ubongo.load_tiles()) for region in regions]


@cache
def awkward_polycubes(size: int) -> list[Tile]:
    """The polycubes that fit in 3x3x3 and reach furthest. With handier ones a count takes hours."""

    def sides(piece: Tile) -> list[int]:
        return [max(axis) - min(axis) + 1 for axis in zip(*piece.shape.cells, strict=True)]

    pieces = ubongo.polyforms(size, dimension=3).values()
    fitting = [piece for piece in pieces if max(sides(piece)) <= 3]
    fitting.sort(key=lambda piece: -sum(sides(piece)))
    return fitting[: 16 if size == 5 else 60]


def random_cube(seed: int) -> Puzzle:
    """A 4x4x4 cube of twelve pieces. With thirteen, most counts take many minutes.

    The Bedlam cube has thirteen, and is one of the short ones.
    """
    random = Random(seed)
    pentacubes = random.sample(awkward_polycubes(5), 8)
    hexacubes = random.sample(awkward_polycubes(6), 4)
    return Puzzle(box(4, 4, 4), pentacubes + hexacubes)


def stick_burr(seed: int) -> Puzzle:
    """Eighteen notched sticks that fill the surface of a 6x6x6 cube, and most of its inside.

    Each piece lies within a 2x2x6 beam. The pieces grow in turns, by a random cell at a time.
    """
    random = Random(seed)
    cube = box(6, 6, 6)
    inside = set(product(range(1, 5), repeat=3))
    beams = defaultdict(set)
    for cell, axis in product(cube.cells, range(3)):
        across = [place // 2 for other, place in enumerate(cell) if other != axis]
        beams[(axis, *across)].add(cell)

    while True:
        free = set(cube.cells)
        pieces: dict[tuple[int, ...], list[tuple[int, ...]]] = {
            name: [] for name in random.sample(sorted(beams), 18)
        }
        for _, (name, piece) in product(range(24), pieces.items()):
            reach = beams[name] & free
            if len(piece) >= 14:  # A large piece takes no more of the inside.
                reach -= inside
            if piece:
                reach = {cell for cell in reach if any(dist(cell, own) == 1 for own in piece)}
            if reach:
                piece.append(random.choice(sorted(reach)))
                free.remove(piece[-1])
        if free <= inside and all(pieces.values()):
            tiles = [Tile(f"stick {k}", Shape(cells)) for k, cells in enumerate(pieces.values())]
            return Puzzle(cube, tiles, optional=inside)


def _alone(make: Callable[[Any], Puzzle | ExactCover], argument: object) -> list[Any]:
    return [make(argument)]


def _with_seeds(makers: dict[str, Callable[[int], Any]], seeds: int) -> dict[str, Any]:
    """A row for each of so many seeds of each family."""
    named = product(makers.items(), range(seeds))
    return {f"{name}/{seed}": partial(make, seed) for (name, make), seed in named}


# The cases of the library's own benchmark, each as the problems that it comes down to counting.
COUNTED: dict[str, Callable[[], Sequence[Puzzle | ExactCover]]] = {
    "audit": deck_puzzles,
    "survey": lambda: with_any_tiles(board.region for board in fresh_deck().boards.values()),
    "survey_random_walks": lambda: with_any_tiles(random_walks(30)),
    "calendar": calendar,
    "set_partitions_12": lambda: [ExactCover(inputs.subsets(12))],
    "cubic_matchings": lambda: [ExactCover(inputs.cubic_graph(100, seed)) for seed in range(10)],
    "queens_12": lambda: [queens(12)],
    **{name: partial(_alone, sudoku, givens) for name, givens in inputs.SUDOKUS.items()},
    **{name: partial(_alone, known, name) for name in KNOWN},
}
# These puzzles have no cover, and a plain search would take too long to show it.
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
# Each of these is a row under its own name.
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
    "subsets_twice": lambda: ExactCover(inputs.subsets(6), bounds=dict.fromkeys(range(6), (2, 2))),
    "trominoes_4x60": lambda: filled(box(4, 60), "##/#."),
    "steiner_13": lambda: symmetric.steiner_triples(13),
    "latin_squares_6": lambda: symmetric.latin_squares(6),
    "tournaments_8": lambda: symmetric.tournaments(8),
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
# Each of these families makes a problem from a seed.
SEEDED: dict[str, Callable[[int], Puzzle | ExactCover]] = {
    "sudoku_25": partial(families.sudoku, 5, 0.44),
    "coloring_400": partial(families.coloring, 400, 890),
    "kakuro_25": partial(families.kakuro, 25),
    "latin_30": partial(families.latin, 30, 0.62),
    "holed_40x40": lambda seed: filled(holed_board(40, 40, seed), "##"),
}
# These have fewer seeds. The last two mostly have no solution.
SEEDED_THRICE: dict[str, Callable[[int], Puzzle | ExactCover]] = {
    "sudoku_36": partial(families.sudoku, 6, 0.54),
    "kakuro_32": partial(families.kakuro, 32),
    "dense_coloring_300": partial(families.coloring, 300, 730),
    "three_sat_150": partial(families.three_sat, 150, 690),
}
# These may take seconds each, so they are among the long rows.
SEEDED_LONG: dict[str, Callable[[int], Puzzle | ExactCover]] = {
    "coloring_600": partial(families.coloring, 600, 1350),
    "latin_36": partial(families.latin, 36, 0.64),
    "dense_coloring_400": partial(families.coloring, 400, 970),
    "three_sat_200": partial(families.three_sat, 200, 920),
    "stick_burr": stick_burr,
}
# Each of these is a row under its name with "solve_" before it.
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
    **_with_seeds(SEEDED, 10),
    **_with_seeds(SEEDED_THRICE, 3),
}
LONG_TO_SOLVE: dict[str, Callable[[], Puzzle | ExactCover]] = {
    "y_pentominoes_25x25": lambda: filled(box(25, 25), "####/.#.."),
    **{
        f"t_tetrominoes/{side}": partial(filled, box(side, side), "###/.#.")
        for side in (36, 40, 44, 48)
    },
    **_with_seeds(SEEDED_LONG, 5),
}


def _row(task: Callable[[Any], Call], make: Callable[[], object]) -> Callable[[], Call]:
    """A row that does the task on what `make` builds."""
    return lambda: task(make())


def _counting_all(subjects: Sequence[Puzzle | ExactCover]) -> Call:
    return counting(*subjects)


# These are the usual rows, which need one core.
WORK: dict[str, Callable[[], Call]] = {
    "audit": audit,
    "audit_again": audit_again,
    "audit_with_difficulty": partial(audit, difficulty=True),
    "to_html": to_html,
    "solve_tasks": solve_tasks,
    "survey": survey_boards,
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
        name: _row(_counting_all, make)
        for name, make in COUNTED.items()
        if not name.startswith(("audit", "survey"))
    },
    **{name: _row(counting, make) for name, make in TO_COUNT.items()},
    **{f"solve_{name}": _row(solving, make) for name, make in TO_SOLVE.items()},
}
# These rows take minutes in all, so they are run only if a pattern asks for them.
LONG_WORK: dict[str, Callable[[], Call]] = {
    **{f"cube/{seed}": _row(counting, partial(random_cube, seed)) for seed in range(10)},
    **{f"long_solve_{name}": _row(solving, make) for name, make in LONG_TO_SOLVE.items()},
}
# These rows need two cores.
SHARED: dict[str, Callable[[], Call]] = {
    "threads_soma": lambda: on_threads(known("soma_3x3x3")),
    "threads_queens_14": lambda: on_threads(queens(14)),
    "threads_six_cell_bars": lambda: on_threads(TO_COUNT["six_cell_bars_18x18"]()),
}
