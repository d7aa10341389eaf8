"""The cases of a benchmark: those of the built-in suites, and those that a caller brings."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import product
from typing import Any

from ubongo.base import checks
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.files.text import data_folder
from ubongo.base.names import unknown
from ubongo.base.wording import brief
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.problem.reading import Colored
from ubongo.formats.tiles import load_tiles
from ubongo.model.deck import Deck
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import Shape
from ubongo.model.tile import Tile

from .report import OWN_SUITE
from .work import faults, inputs, tasks
from .work.tasks import TASKS, Case, Subject, Task, Work

SUITES = [
    "audit",
    "survey",
    "classics",
    "counts",
    "awkward",
    "plain",
    "listing",
    "grids",
    "long",
    "first",
    "colors",
]
ON_A_DECK = {"audit", "survey", "listing", "solve_tasks"}  # These suites and cases use the deck.

_QUEENS = {8: ("classics", 92), 12: ("awkward", 14_200)}  # The counts are OEIS A000170.
_PARTITIONS_OF_12 = 4_213_597  # OEIS A000110

# These two totals have no published source. The solvers in benchmarks/peers.py agree on them.
_CALENDAR_COVERS = 24_405
_RANDOM_WALK_COVERS = 23_633
# Nor has this one, on which the first release agrees.
_CUBIC_MATCHINGS = 33_515_877

# The suite "colors": what writes each problem's options, and its count. The first two counts are
# in the OEIS, and xcover and miniexact agree on the others.
_WITH_COLORS = {
    "loops_6x6": (partial(inputs.loops, 6, 6), 13_903),
    "ice_7": (partial(inputs.ice, 7), 218_348),
    "word_square_3": (partial(inputs.word_square, 3, 200, 1), 4_354),
    "word_square_4": (partial(inputs.word_square, 4, 300, 1), 792),
    "word_square_5": (partial(inputs.word_square, 5, 600, 1), 198),
}
# The suite "first": what writes each family's options from a seed. Each problem is a full square
# with holes made in it, so it has a solution.
_PLANTED = {
    "sudoku_25": partial(inputs.sudoku, 5, 0.46),
    "latin_26": partial(inputs.latin, 26, 0.6),
}
_PLANTED_SEEDS = range(4)


def all_cases(deck: Deck, task: Task, reference: faults.Reference) -> Iterator[Case]:
    """Every built-in case, in the order of a report. No problem is built until its case is run.

    A case that is one problem with a known count takes the given `task`. The others keep their own.
    """

    def on_the_deck(suite: str, name: str, run: Work, fault: Any, its_task: Task = "count") -> Case:
        return Case(suite, name, lambda: deck, run, partial(fault, reference), its_task)

    yield on_the_deck("audit", "audit", tasks.audit_deck, faults.of_audit)
    yield on_the_deck("survey", "survey", tasks.survey_deck, faults.of_surveys)

    known = known_counts()
    for name, facts in known.items():
        yield _single(facts["suite"], name, partial(known_puzzle, facts), task, int(facts["count"]))
    for name, givens in inputs.SUDOKUS.items():
        yield _single("awkward", name, partial(_plain, inputs.sudoku_options, givens), task, 1)
    for size, (suite, total) in _QUEENS.items():
        yield _single(suite, f"queens_{size}", partial(_queens, size), task, total)

    calendar_tiles = known_puzzle(known["a_puzzle_a_day_01_25"]).tiles
    dates = (Puzzle(Shape(cells), calendar_tiles) for cells in inputs.calendar_regions())
    yield _summed("counts", "calendar", dates, tasks.count_each, _CALENDAR_COVERS)

    duel_tiles = load_tiles()
    walks = (Puzzle(Shape(inputs.random_walk(27, seed)), [], duel_tiles) for seed in range(30))
    yield _summed("awkward", "survey_random_walks", walks, tasks.survey_each, _RANDOM_WALK_COVERS)

    subsets = partial(_plain, inputs.subsets, 12)
    yield _single("plain", "set_partitions_12", subsets, task, _PARTITIONS_OF_12)
    graphs = (ExactCover(inputs.cubic_graph(100, seed)) for seed in range(10))
    yield _summed("plain", "cubic_matchings", graphs, tasks.count_each, _CUBIC_MATCHINGS)

    yield on_the_deck("listing", "solve_tasks", tasks.solve_deck, faults.of_solving, "first")
    to_list = {"list_6x10": "pentominoes_6x10", "list_kanoodle": "kanoodle_lonpos_5x11"}
    for name, known_name in to_list.items():
        facts = known[known_name]
        yield _single("listing", name, partial(known_puzzle, facts), "list", facts["count"])

    for family, write in _PLANTED.items():
        for seed in _PLANTED_SEEDS:
            yield _single("first", f"{family}_{seed}", partial(_plain, write, seed), "first", 1)
    for name, (write_colored, total) in _WITH_COLORS.items():
        yield _single("colors", name, partial(_colored, write_colored), task, total)


def own_cases(cases: Mapping[str, Subject], task: Task, expected: Mapping[str, int]) -> list[Case]:
    """The caller's puzzles and problems as cases, once they and their counts have been checked."""
    if not isinstance(cases, Mapping) or not cases:
        raise InvalidValue(f"cases must map some names to puzzles or problems, not {brief(cases)}")
    if not isinstance(expected, Mapping):
        raise InvalidType(f"expected must map cases' names to counts, not {brief(expected)}")
    for name, subject in cases.items():
        checks.instance(name, str, "a case's name")
        if not isinstance(subject, Puzzle | ExactCover):
            raise InvalidType(
                f"case {brief(name)} is no Puzzle or ExactCover, but {brief(subject)}"
            )
    totals = {}
    for name, total in expected.items():
        if name not in cases:
            raise unknown("case", name, cases)
        is_yes_or_no = task == "first" and isinstance(total, bool)
        number = int(total) if is_yes_or_no else total
        totals[name] = checks.integer(number, f"the count expected of {brief(name)}", 0)
    return [
        _single(OWN_SUITE, name, partial(cases.__getitem__, name), task, totals.get(name))
        for name in cases
    ]


def known_counts() -> dict[str, dict[str, Any]]:
    """The tables of data/known-counts.toml, by name. Each has the facts about one puzzle."""
    return tomllib.loads((data_folder() / "known-counts.toml").read_text("utf-8"))


def known_puzzle(facts: dict[str, Any]) -> Puzzle:
    """The puzzle that a table of data/known-counts.toml describes."""
    grid = facts.get("grid", "square")
    moves = facts.get("moves", "flip")

    def tiles_under(key: str) -> list[Tile]:
        """A built-in set goes by its name. Any other tile has its picture and its copies."""
        listed = facts.get(key, {})
        if isinstance(listed, str):
            return list(load_tiles(listed).values())
        tiles = []
        for name, (picture, copies) in listed.items():
            tiles += [Tile(name, Shape.parse(picture, grid=grid), moves=moves)] * copies
        return tiles

    if "box" in facts:
        region = Shape(product(*map(range, facts["box"])))
    else:
        region = Shape.parse(facts["region"], grid=grid)
    return Puzzle(region, tiles_under("tiles"), tiles_under("spares"))


def _single(
    suite: str, name: str, make: Callable[[], Subject], task: Task, total: int | None
) -> Case:
    """A case of one problem, which has `total` solutions if that is known."""
    fault = faults.of_finding if task == "first" else faults.of_count
    return Case(suite, name, make, TASKS[task], partial(fault, total), task, total)


def _summed(suite: str, name: str, subjects: Iterable[Subject], run: Work, total: int) -> Case:
    """A case of many problems, which have `total` solutions in all."""
    return Case(suite, name, partial(tuple, subjects), run, partial(faults.of_count, total))


def _plain(write_options: Callable[[Any], Any], argument: object) -> ExactCover:
    return ExactCover(write_options(argument))


def _queens(size: int) -> ExactCover:
    return ExactCover(*inputs.queens(size))


def _colored(write_options: Callable[[], list[inputs.ColoredOption]]) -> ExactCover:
    return ExactCover(*inputs.with_colors(write_options(), Colored))
