"""The built-in suites: work to time, each piece with a check of its answer."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import Any, Literal, NamedTuple, TypeAlias

from ubongo.base import checks
from ubongo.base.control import Cancel
from ubongo.base.errors import InvalidType, InvalidValue, SearchTimeout
from ubongo.base.files.text import data_folder
from ubongo.base.names import unknown
from ubongo.base.wording import brief
from ubongo.decks.audit.report import AuditReport
from ubongo.decks.audit.run import audit
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.problem.reading import Colored
from ubongo.exact.problem.rewriting import Unsupported
from ubongo.formats.tiles import load_tiles
from ubongo.model.cover import Cover
from ubongo.model.deck import Deck
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import Tile
from ubongo.solving.solving import count, covers, solve
from ubongo.solving.survey import Survey, survey_many

from . import faults, inputs
from .report import OWN

Task: TypeAlias = Literal["count", "first", "list"]
Subject: TypeAlias = Puzzle | ExactCover
How: TypeAlias = Callable[[], dict[str, Any]]  # A search's keywords: the backend and the time left.
Work: TypeAlias = Callable[[Any, How], Any]

SUITES = "audit survey classics counts awkward plain listing grids long first colors".split()  # noqa: SIM905
ON_A_DECK = {"audit", "survey", "listing", "solve_tasks"}

_QUEENS = {8: 92, 12: 14_200}  # OEIS A000170
_PARTITIONS_OF_12 = 4_213_597  # OEIS A000110
# These totals have no published source. The solvers in benchmarks/peers.py agree on the first and
# the last, and the first release on the second.
_CALENDAR, _MATCHINGS, _RAGGED = 24_405, 33_515_877, 23_633
_COLORS = {  # The first two are in the OEIS. xcover and miniexact agree on the others.
    "loops_6x6": (partial(inputs.loops, 6, 6), 13_903),
    "ice_7": (partial(inputs.ice, 7), 218_348),
    "word_square_3": (partial(inputs.word_square, 3, 200, 1), 4_354),
    "word_square_4": (partial(inputs.word_square, 4, 300, 1), 792),
    "word_square_5": (partial(inputs.word_square, 5, 600, 1), 198),
}
_PLANTED = {
    "sudoku_25": partial(inputs.sudoku, 5, 0.46),
    "latin_26": partial(inputs.latin, 26, 0.6),
}


class Case(NamedTuple):
    """`run` takes a fresh copy of what `make` gives, and returns an answer.

    `fault` says what is wrong with that answer, if anything. It is outside the timing.
    """

    suite: str
    name: str
    make: Callable[[], Subject | Deck | tuple[Subject, ...]]
    run: Work
    fault: Callable[[Any], str | None]
    task: Task = "count"
    expected: int | None = None

    @property
    def is_single(self) -> bool:
        """Whether it is one problem, which can be shuffled, or given to a program."""
        return self.run is TASKS[self.task]


def all_cases(deck: Deck, task: Task, reference: Callable[[], AuditReport]) -> Iterator[Case]:
    """Every case. One that is a single count takes the given task."""
    yield Case("audit", "audit", lambda: deck, _audit, partial(faults.of_audit, reference))
    yield Case("survey", "survey", lambda: deck, _survey, partial(faults.of_surveys, reference))
    known = known_counts()
    for name, facts in known.items():
        yield _posed(facts["suite"], name, partial(known_puzzle, facts), task, int(facts["count"]))
    for name, givens in inputs.SUDOKUS.items():
        yield _posed("awkward", name, partial(_plain, inputs.sudoku_options, givens), task, 1)
    for size, total in _QUEENS.items():
        suite = "awkward" if size > 8 else "classics"
        yield _posed(suite, f"queens_{size}", partial(_queens, size), task, total)

    pieces = known_puzzle(known["a_puzzle_a_day_01_25"]).tiles
    dates = (Puzzle(Shape(cells), pieces) for cells in inputs.calendar_regions())
    yield _summed("counts", "calendar", dates, _count_each, _CALENDAR)
    duel = load_tiles()
    walks = (Puzzle(Shape(inputs.random_walk(27, seed)), [], duel) for seed in range(30))
    yield _summed("awkward", "survey_random_walks", walks, _survey_each, _RAGGED)
    subsets = partial(_plain, inputs.subsets, 12)
    yield _posed("plain", "set_partitions_12", subsets, task, _PARTITIONS_OF_12)
    graphs = (ExactCover(inputs.cubic_graph(100, seed)) for seed in range(10))
    yield _summed("plain", "cubic_matchings", graphs, _count_each, _MATCHINGS)
    unsolved = partial(faults.of_solving, reference)
    yield Case("listing", "solve_tasks", lambda: deck, _solve_tasks, unsolved, "first")
    for name, source in ("6x10", "pentominoes_6x10"), ("kanoodle", "kanoodle_lonpos_5x11"):
        puzzle = partial(known_puzzle, known[source])
        yield _posed("listing", f"list_{name}", puzzle, "list", known[source]["count"])
    for (name, write), seed in product(_PLANTED.items(), range(4)):
        yield _posed("first", f"{name}_{seed}", partial(_plain, write, seed), "first", 1)
    for name, (options, total) in _COLORS.items():
        yield _posed("colors", name, partial(_colored, options), task, total)


def own_cases(cases: Mapping[str, Subject], task: Task, expected: Mapping[str, int]) -> list[Case]:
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
        number = int(total) if task == "first" and isinstance(total, bool) else total
        totals[name] = checks.integer(number, f"the count expected of {brief(name)}", 0)
    return [_posed(OWN, n, partial(cases.__getitem__, n), task, totals.get(n)) for n in cases]


def known_counts() -> dict[str, dict[str, Any]]:
    return tomllib.loads((data_folder() / "known-counts.toml").read_text("utf-8"))


def known_puzzle(facts: dict[str, Any]) -> Puzzle:
    parse = partial(Shape.parse, grid=facts.get("grid", "square"))

    def tiles(listed: str | dict[str, tuple[str, int]]) -> list[Tile]:
        if isinstance(listed, str):
            return list(load_tiles(listed).values())
        make = partial(Tile, moves=facts.get("moves", "flip"))
        return [t for name, (art, n) in listed.items() for t in [make(name, parse(art))] * n]

    box = facts.get("box")
    region = Shape(product(*map(range, box))) if box else parse(facts["region"])
    return Puzzle(region, tiles(facts.get("tiles", {})), tiles(facts.get("spares", {})))


def reference_for(
    deck: Deck, timeout: float | None, cancel: Cancel | None
) -> Callable[[], AuditReport]:
    """Nobody has published a deck's counts, so the plain backend supplies them, once."""

    @cache
    def attempt() -> AuditReport | None:
        try:
            return audit(deck, backend="algox", timeout=timeout, cancel=cancel)
        except SearchTimeout:
            return None

    def reference() -> AuditReport:
        if (report := attempt()) is None:
            raise Unsupported("its answer cannot be checked: algox's audit ran out of time")
        return report

    return reference


def _posed(
    suite: str, name: str, make: Callable[[], Subject], task: Task, total: int | None
) -> Case:
    fault = partial(faults.of_finding if task == "first" else faults.of_count, total)
    return Case(suite, name, make, TASKS[task], fault, task, total)


def _summed(suite: str, name: str, subjects: Iterable[Subject], run: Work, total: int) -> Case:
    return Case(suite, name, partial(tuple, subjects), run, partial(faults.of_count, total))


def _plain(write: Callable[[Any], Any], argument: object) -> ExactCover:
    return ExactCover(write(argument))


def _queens(size: int) -> ExactCover:
    return ExactCover(*inputs.queens(size))


def _colored(write: Callable[[], list[inputs.Colorful]]) -> ExactCover:
    return ExactCover(*inputs.with_colors(write(), Colored))


def _count(subject: Subject, how: How) -> int:
    return count(subject, **how())


def _first(subject: Subject, how: How) -> int:
    return int(solve(subject, **how()) is not None)


def _list(subject: Subject, how: How) -> int:
    return sum(1 for _ in covers(subject, **how()))


TASKS = {"count": _count, "first": _first, "list": _list}


def _count_each(subjects: Iterable[Subject], how: How) -> int:
    return sum(count(one, **how()) for one in subjects)


def _survey_each(puzzles: Sequence[Puzzle], how: How) -> int:
    """The covers in all. On 27 cells, each has five of the Duel's tiles."""
    found = survey_many((puzzle.region for puzzle in puzzles), puzzles[0].spares, 5, **how())
    return sum(sum(sets.values()) for _, sets in found)


def _solve_tasks(deck: Deck, how: How) -> list[Cover | None]:
    return [solve(deck.puzzle(*task), **how()) for task in deck.tasks()]


def _audit(deck: Deck, how: How) -> AuditReport:
    return audit(deck, **how())


def _survey(deck: Deck, how: How) -> dict[str, Survey]:
    """Each board's survey, for the size of its first task."""
    surveys: dict[str, Survey] = {}
    for size in sorted({len(board.rolls[0]) for board in deck.boards.values()}):
        boards = [board for board in deck.boards.values() if len(board.rolls[0]) == size]
        regions = (board.region for board in boards)
        grid = grid_of(boards[0].region)
        tiles = [tile for tile in deck.tiles.pieces if grid.has_room_for(grid_of(tile.shape))]
        found = survey_many(regions, tiles, size, **how())
        surveys |= {board.name: sets for board, (_, sets) in zip(boards, found, strict=True)}
    return surveys
