"""The built-in suites: work to time, each piece with a check of its answer."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from typing import Any

from ubongo._base import checks
from ubongo._base.control import Control
from ubongo._base.errors import InvalidType, InvalidValue, SearchTimeout
from ubongo._base.wording import brief
from ubongo._decks.audit.report import AuditReport
from ubongo._decks.audit.run import audit
from ubongo._exact.backends.protocol import Backend
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._exact.problem.rewriting import Unsupported
from ubongo._formats.text import data_folder
from ubongo._formats.tiles import load_tiles
from ubongo._model.cover import Cover
from ubongo._model.deck import Deck
from ubongo._model.puzzle import Puzzle
from ubongo._model.shape import Shape, grid_of
from ubongo._model.tile import Tile
from ubongo._solving.solving import count, covers, solve
from ubongo._solving.survey import Survey, survey_many

from . import faults, inputs

SUITES = ("audit", "survey", "classics", "counts", "awkward", "plain", "listing", "grids", "long")
OWN = "own"  # The suite of a caller's cases.

_QUEENS = {8: 92, 12: 14_200}  # OEIS A000170
_PARTITIONS_OF_12 = 4_213_597  # OEIS A000110
# These totals have no published source. The solvers in benchmarks/peers.py agree on the first and
# the last, and the first release on the second.
_CALENDAR, _MATCHINGS, _RAGGED = 24_405, 33_515_877, 23_633


@dataclass(frozen=True)
class Case:
    """`run` takes a fresh copy of `subject`, a backend and a time limit, and returns an answer.

    `fault` says what is wrong with that answer, if anything. It is outside the timing.
    """

    suite: str
    name: str
    subject: Puzzle | ExactCover | Deck | tuple[Puzzle | ExactCover, ...]
    run: Callable[[Any, Backend, float | None], Any]
    fault: Callable[[Any], str | None]


def all_cases(deck: Deck, timeout: float | None) -> Iterator[Case]:
    """Every case. `timeout` is for the reference answers of those that are on the deck."""
    reference = _reference(deck, timeout)
    yield Case("audit", "audit", deck, _audit, lambda got: faults.of_audit(got, reference()))
    yield Case("survey", "survey", deck, _survey, lambda got: faults.of_surveys(got, reference()))
    known = known_counts()
    for name, facts in known.items():
        yield _counting(facts["suite"], name, known_puzzle(facts), int(facts["count"]))
    for name, givens in inputs.SUDOKUS.items():
        yield _counting("awkward", name, ExactCover(inputs.sudoku_options(givens)), 1)
    for size, total in _QUEENS.items():
        suite = "awkward" if size > 8 else "classics"
        yield _counting(suite, f"queens_{size}", ExactCover(*inputs.queens(size)), total)

    pieces = known_puzzle(known["a_puzzle_a_day_01_25"]).tiles
    dates = tuple(Puzzle(Shape(cells), pieces) for cells in inputs.calendar_regions())
    yield Case("counts", "calendar", dates, _count_each, faults.expecting(_CALENDAR))
    duel = load_tiles()
    walks = tuple(Puzzle(Shape(inputs.random_walk(27, k)), spares=duel) for k in range(30))
    yield Case("awkward", "survey_random_walks", walks, _survey_each, faults.expecting(_RAGGED))
    yield _counting("plain", "set_partitions_12", ExactCover(inputs.subsets(12)), _PARTITIONS_OF_12)
    graphs = tuple(ExactCover(inputs.cubic_graph(100, seed)) for seed in range(10))
    yield Case("plain", "cubic_matchings", graphs, _count_each, faults.expecting(_MATCHINGS))
    yield Case(
        "listing",
        "solve_tasks",
        deck,
        _solve_tasks,
        lambda got: faults.of_solving(got, reference()),
    )
    for name, source in [
        ("list_6x10", "pentominoes_6x10"),
        ("list_kanoodle", "kanoodle_lonpos_5x11"),
    ]:
        yield Case(
            "listing",
            name,
            known_puzzle(known[source]),
            _list,
            faults.expecting(known[source]["count"]),
        )


def own_cases(cases: Mapping[str, Puzzle | ExactCover]) -> list[Case]:
    """Counts whose answers nobody knows."""
    if not isinstance(cases, Mapping) or not cases:
        raise InvalidValue(f"cases must map some names to puzzles or problems, not {brief(cases)}")
    for name, subject in cases.items():
        checks.instance(name, str, "a case's name")
        if not isinstance(subject, Puzzle | ExactCover):
            raise InvalidType(
                f"case {brief(name)} is no Puzzle or ExactCover, but {brief(subject)}"
            )
    return [Case(OWN, name, one, _count, faults.of_own_case) for name, one in cases.items()]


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


def _reference(deck: Deck, timeout: float | None) -> Callable[[], AuditReport]:
    """Nobody has published a deck's counts, so the plain backend supplies them, once."""

    @cache
    def attempt() -> AuditReport | None:
        try:
            return audit(deck, backend="algox", timeout=timeout)
        except SearchTimeout:
            return None

    def reference() -> AuditReport:
        if (report := attempt()) is None:
            raise Unsupported("its answer cannot be checked: algox's audit ran out of time")
        return report

    return reference


def _counting(suite: str, name: str, subject: Puzzle | ExactCover, expected: int) -> Case:
    return Case(suite, name, subject, _count, faults.expecting(expected))


def _count(subject: Puzzle | ExactCover, backend: Backend, timeout: float | None) -> int:
    return count(subject, backend=backend, timeout=timeout)


def _count_each(
    subjects: Iterable[Puzzle | ExactCover], backend: Backend, timeout: float | None
) -> int:
    control = Control(timeout=timeout)
    return sum(count(one, backend=backend, timeout=control.remaining) for one in subjects)


def _survey_each(puzzles: Sequence[Puzzle], backend: Backend, timeout: float | None) -> int:
    """The covers in all. On 27 cells, each has five of the Duel's tiles."""
    regions = (puzzle.region for puzzle in puzzles)
    found = survey_many(regions, puzzles[0].spares, 5, backend=backend, timeout=timeout)
    return sum(sum(sets.values()) for _, sets in found)


def _list(puzzle: Puzzle, backend: Backend, timeout: float | None) -> int:
    return sum(1 for _ in covers(puzzle, backend=backend, timeout=timeout))


def _solve_tasks(deck: Deck, backend: Backend, timeout: float | None) -> list[Cover | None]:
    control, puzzles = Control(timeout=timeout), (deck.puzzle(*task) for task in deck.tasks())
    return [solve(puzzle, backend=backend, timeout=control.remaining) for puzzle in puzzles]


def _audit(deck: Deck, backend: Backend, timeout: float | None) -> AuditReport:
    return audit(deck, backend=backend, timeout=timeout)


def _survey(deck: Deck, backend: Backend, timeout: float | None) -> dict[str, Survey]:
    """Each board's survey, for the size of its first task."""
    surveys: dict[str, Survey] = {}
    for size in sorted({len(board.rolls[0]) for board in deck.boards.values()}):
        boards = [board for board in deck.boards.values() if len(board.rolls[0]) == size]
        regions = (board.region for board in boards)
        grid = grid_of(boards[0].region)
        tiles = [tile for tile in deck.tiles.pieces if grid.has_room_for(grid_of(tile.shape))]
        found = survey_many(regions, tiles, size, backend=backend, timeout=timeout)
        surveys |= {board.name: sets for board, (_, sets) in zip(boards, found, strict=True)}
    return surveys
