"""What should not matter: the order of a problem's items and options, and how a region is turned.

    python benchmarks/invariance.py [BOARDS.json]

Each figure is the slowest variant's time over the fastest's, with a target of three. A JSON file of
more puzzles may be given: see `workloads.read_boards`.
"""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

from measuring import finish, one_core, report, require
from workloads import (
    KNOWN,
    SUDOKUS,
    TETROMINOES,
    box,
    cubic_graph,
    described,
    filled,
    holed_board,
    known,
    queens,
    read_boards,
    subsets,
    sudoku,
    tile,
)

import ubongo
from ubongo import ExactCover, Puzzle

SHUFFLES = 5
SEEDS = range(5)


def encoded(puzzle: Puzzle) -> ExactCover:
    return ubongo.encode(puzzle).problem


def shuffled(problem: ExactCover, random: Random) -> ExactCover:
    options = [random.sample(option, len(option)) for option in problem.numbered_options()]
    items = random.sample(range(problem.n_items), problem.n_items)
    bounds = dict(enumerate(zip(problem.low.tolist(), problem.high.tolist(), strict=True)))
    return ExactCover(random.sample(options, len(options)), items, bounds=bounds)


def random_triples(seed: int) -> ExactCover:
    random = Random(seed)
    return ExactCover(random.sample(list(combinations(range(42), 3)), 230))


def langford(pairs: int) -> ExactCover:
    options: list[Sequence[Hashable]] = [
        [("digit", digit), place, place + digit + 1]
        for digit in range(1, pairs + 1)
        for place in range(2 * pairs - digit - 1)
    ]
    return ExactCover(options)


def families() -> Iterator[tuple[str, list[ExactCover]]]:
    yield "cubic graphs on 100 vertices", [ExactCover(cubic_graph(100, seed)) for seed in SEEDS]
    yield "random triples", [random_triples(seed) for seed in SEEDS]
    holed = (filled(holed_board(14, 8, seed), "##") for seed in SEEDS)
    yield "dominoes on 14x14 with holes", list(map(encoded, holed))
    sides = [(8, 8), (14, 14), (6, 60), (2, 2000), (3, 4, 8)]
    yield "dominoes in boxes", [encoded(filled(box(*each), "##")) for each in sides]
    pentominoes = ubongo.load_tiles("pentominoes")
    sides = [(3, 20), (5, 12), (6, 10), (2, 3, 10)]
    yield "pentominoes", [encoded(Puzzle(box(*each), pentominoes)) for each in sides]
    copies = [
        Puzzle(box(6, 12), spares=[tile(picture) for picture in TETROMINOES] * 18),
        filled(box(9, 20), "##/#."),
        known("y_pentomino_15x15"),
        Puzzle(box(5, 42), [tile("#" * 14)] * 2, [tile("##")] * 105),
    ]
    yield "other tiles with many copies", list(map(encoded, copies))
    two_kinds = Puzzle(box(12, 12), spares=[tile("###/.#."), tile(".##/##.")] * 36)
    yield "T and S tetrominoes on 12x12", [encoded(two_kinds)]
    yield "set partitions", [ExactCover(subsets(size)) for size in (11, 12)]
    yield "queens and Langford pairs", [queens(12), langford(12)]
    yield "sudokus", [sudoku(givens) for givens in SUDOKUS.values()]


def turns(puzzle: Puzzle) -> list[Puzzle]:
    """The puzzle with its region turned, and flipped too if its tiles may be."""
    flips = all(one.moves == "flip" for one in puzzle.tiles + puzzle.spares)
    sides = [puzzle.region, puzzle.region.flipped()] if flips else [puzzle.region]
    regions = dict.fromkeys(side.turned(steps) for side in sides for steps in range(6))
    return [Puzzle(region, puzzle.tiles, puzzle.spares) for region in regions]


def spread(variants: Sequence[Puzzle | ExactCover]) -> float:
    """Each variant's best time of up to three turns, as the machine's speed drifts."""
    best, counts, began = [float("inf")] * len(variants), set(), perf_counter()
    for _ in range(3):
        for index, variant in enumerate(variants):
            started = perf_counter()
            counts.add(ubongo.count(variant, timeout=20))
            best[index] = min(best[index], perf_counter() - started)
        if max(best) < 1.5 * min(best) or perf_counter() - began > 10:
            break
    require(len(counts) == 1, "the variants have different counts")
    return max(best) / min(best)


def summarize(what: str, spreads: list[float]) -> None:
    report(f"{what} ({len(spreads)}, median {median(spreads):.2f})", max(spreads), high=3)


def main(files: list[str]) -> None:
    one_core()
    ubongo.warm_up()
    random = Random(0)
    for name, problems in families():
        variants = ([one, *(shuffled(one, random) for _ in range(SHUFFLES))] for one in problems)
        summarize(f"shuffled {name}", list(map(spread, variants)))
    groups = {"known counts": list(KNOWN.values())} | {f: read_boards(Path(f)) for f in files}
    for name, cases in groups.items():
        flat = [puzzle for puzzle in map(described, cases) if puzzle.region.dimension == 2]
        summarize(f"turned {Path(name).name}", [spread(turns(puzzle)) for puzzle in flat])
    finish()


if __name__ == "__main__":
    main(sys.argv[1:])
