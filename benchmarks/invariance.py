"""What should not matter: the order of a problem's items and options, and how a region is turned.

    python benchmarks/invariance.py [BOARDS.json ...]

Each figure is the slowest variant's time over the fastest's, with a target of three. JSON files of
more puzzles to turn may be given: see `workloads.read_boards`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

from families import inputs, langford, random_triples
from measuring import command_line, finish, one_core, report, require, sized
from workloads import (
    KNOWN,
    TETROMINOES,
    box,
    described,
    filled,
    holed_board,
    known,
    queens,
    read_boards,
    sudoku,
    tile,
)

import ubongo
from ubongo import ExactCover, Puzzle

SHUFFLES = sized(5, tiny=1)
SEEDS = range(5)
PROBLEMS_IN_A_GROUP = sized(None, tiny=1)  # None is all of them.
MOST_SPREAD = 3

# The variants are timed again, as the machine's speed drifts, until one of these is reached.
MOST_TURNS = sized(3, tiny=1)
CLOSE_ENOUGH = 1.5
SECONDS_FOR_TURNS = 10


def encoded(*puzzles: Puzzle) -> list[ExactCover]:
    return [ubongo.encode(puzzle).problem for puzzle in puzzles]


def groups_to_shuffle() -> Iterator[tuple[str, list[ExactCover]]]:
    graphs = [ExactCover(inputs.cubic_graph(100, seed)) for seed in SEEDS]
    yield "cubic graphs on 100 vertices", graphs
    yield "random triples", [random_triples(seed) for seed in SEEDS]

    holed = [filled(holed_board(14, 8, seed), "##") for seed in SEEDS]
    yield "dominoes on 14x14 with holes", encoded(*holed)
    boxes = [box(8, 8), box(14, 14), box(6, 60), box(2, 2000), box(3, 4, 8)]
    yield "dominoes in boxes", encoded(*(filled(region, "##") for region in boxes))

    pentominoes = ubongo.load_tiles("pentominoes")
    boxes = [box(3, 20), box(5, 12), box(6, 10), box(2, 3, 10)]
    yield "pentominoes", encoded(*(Puzzle(region, pentominoes) for region in boxes))
    with_copies = encoded(
        Puzzle(box(6, 12), spares=[tile(picture) for picture in TETROMINOES] * 18),
        filled(box(9, 20), "##/#."),
        known("y_pentomino_15x15"),
        Puzzle(box(5, 42), [tile("#" * 14)] * 2, [tile("##")] * 105),
    )
    yield "other tiles with many copies", with_copies
    two_kinds = Puzzle(box(12, 12), spares=[tile("###/.#."), tile(".##/##.")] * 36)
    yield "T and S tetrominoes on 12x12", encoded(two_kinds)

    yield "set partitions", [ExactCover(inputs.subsets(size)) for size in (11, 12)]
    yield "queens and Langford pairs", [queens(12), langford(12)]
    yield "sudokus", [sudoku(givens) for givens in inputs.SUDOKUS.values()]


def shuffled(problem: ExactCover, random: Random) -> ExactCover:
    """The problem with its items, its options and each option's entries in a random order."""
    options = [random.sample(option, len(option)) for option in problem.numbered_options()]
    items = random.sample(range(problem.n_items), problem.n_items)
    bounds = dict(enumerate(zip(problem.low.tolist(), problem.high.tolist(), strict=True)))
    return ExactCover(random.sample(options, len(options)), items, bounds=bounds)


def turns(puzzle: Puzzle) -> list[Puzzle]:
    """The puzzle with its region in each turn, and flipped too if its tiles may be."""
    sides = [puzzle.region]
    if all(piece.moves == "flip" for piece in puzzle.tiles + puzzle.spares):
        sides.append(puzzle.region.flipped())
    # No grid has more than six turns.
    regions = dict.fromkeys(side.turned(steps) for side in sides for steps in range(6))
    return [Puzzle(region, puzzle.tiles, puzzle.spares) for region in regions]


def spread(variants: Sequence[Puzzle | ExactCover]) -> float:
    """The slowest variant's best time over the fastest's. Their counts must be the same."""
    best = [math.inf] * len(variants)
    counts = set()
    began = perf_counter()
    for _ in range(MOST_TURNS):
        for index, variant in enumerate(variants):
            started = perf_counter()
            counts.add(ubongo.count(variant, timeout=20))
            best[index] = min(best[index], perf_counter() - started)
        if max(best) < CLOSE_ENOUGH * min(best) or perf_counter() - began > SECONDS_FOR_TURNS:
            break
    require(len(counts) == 1, "the variants have different counts")
    return max(best) / min(best)


def report_worst(what: str, spreads: list[float]) -> None:
    report(f"{what} ({len(spreads)}, median {median(spreads):.2f})", max(spreads), high=MOST_SPREAD)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="BOARDS.json")
    groups_to_turn = {"known counts": list(KNOWN.values())}
    for path in parser.parse_args().files:
        groups_to_turn[str(path)] = read_boards(path)
    one_core()
    ubongo.warm_up()

    random = Random(0)
    for name, problems in groups_to_shuffle():
        spreads = []
        for problem in problems[:PROBLEMS_IN_A_GROUP]:
            shuffles = [shuffled(problem, random) for _ in range(SHUFFLES)]
            spreads.append(spread([problem, *shuffles]))
        report_worst(f"shuffled {name}", spreads)

    for name, descriptions in groups_to_turn.items():
        flat = [puzzle for puzzle in map(described, descriptions) if puzzle.region.dimension == 2]
        spreads = [spread(turns(puzzle)) for puzzle in flat[:PROBLEMS_IN_A_GROUP]]
        report_worst(f"turned {name}", spreads)
    finish()


if __name__ == "__main__":
    main()
