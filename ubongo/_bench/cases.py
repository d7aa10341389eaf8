"""The built-in suites: work to time, each piece with a check of its answer."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from typing import Any

from ubongo._decks.audit.report import AuditReport
from ubongo._decks.audit.run import audit
from ubongo._exact.backends.protocol import Backend
from ubongo._exact.problem import ExactCover
from ubongo._formats.text import data_folder
from ubongo._formats.tiles import load_tiles
from ubongo._model.deck import Deck
from ubongo._model.puzzle import Puzzle
from ubongo._model.shape import Shape, grid_of
from ubongo._model.tile import Tile
from ubongo._solving.search import count
from ubongo._solving.survey import Survey, survey_many

SUITES = ("audit", "survey", "classics", "counts", "awkward", "long")

_SUDOKUS = {  # Well-known hard ones, each with one solution.
    "inkala_2012": "8..........36......7..9.2...5...7.......457....."
    "1...3...1....68..85...1..9....4..",
    "easter_monster": "1.......2.9.4...5...6...7...5.9.3.......7......."
    "85..4.7.....6...3...9.8...2.....1",
}
_QUEENS = {8: 92, 12: 14_200}  # OEIS A000170


@dataclass(frozen=True)
class Case:
    """`run` takes a fresh copy of `subject`, a backend and a time limit, and returns an answer.

    `is_right` is outside the timing.
    """

    suite: str
    name: str
    subject: Puzzle | ExactCover | Deck
    run: Callable[[Any, Backend, float | None], Any]
    is_right: Callable[[Any], bool]


def all_cases(deck: Deck, timeout: float | None) -> Iterator[Case]:
    """Every case. The first two are on the deck; `timeout` is for their reference answers."""
    # Nobody has published a deck's counts, so the plain reference backend supplies them.
    reference = cache(lambda: audit(deck, backend="algox", timeout=timeout))
    yield Case("audit", "audit", deck, _audit, lambda got: _same_tasks(got, reference()))
    yield Case("survey", "survey", deck, _survey, lambda got: _has_tasks(got, reference()))
    for name, facts in known_counts().items():
        yield _counting(facts["suite"], name, known_puzzle(facts), int(facts["count"]))
    for name, givens in _SUDOKUS.items():
        yield _counting("awkward", f"sudoku_{name}", _sudoku(givens), 1)
    for size, total in _QUEENS.items():
        yield _counting(
            "awkward" if size > 8 else "classics", f"queens_{size}", _queens(size), total
        )


def known_counts() -> dict[str, dict[str, Any]]:
    return tomllib.loads((data_folder() / "known-counts.toml").read_text("utf-8"))


def known_puzzle(facts: dict[str, Any]) -> Puzzle:
    def tiles(listed: str | dict[str, tuple[str, int]]) -> list[Tile]:
        if isinstance(listed, str):
            return list(load_tiles(listed).values())
        make = partial(Tile, moves=facts.get("moves", "flip"))
        return [t for name, (art, n) in listed.items() for t in [make(name, Shape.parse(art))] * n]

    box = facts.get("box")
    region = Shape(product(*map(range, box))) if box else Shape.parse(facts["region"])
    return Puzzle(region, tiles(facts.get("tiles", {})), tiles(facts.get("spares", {})))


def _counting(suite: str, name: str, subject: Puzzle | ExactCover, expected: int) -> Case:
    return Case(suite, name, subject, _count, lambda total: total == expected)


def _count(subject: Puzzle | ExactCover, backend: Backend, timeout: float | None) -> int:
    return count(subject, backend=backend, timeout=timeout)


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


def _same_tasks(report: AuditReport, reference: AuditReport) -> bool:
    pairs = zip(report.tasks, reference.tasks, strict=True)
    return all((ours.count, ours.ok) == (theirs.count, theirs.ok) for ours, theirs in pairs)


def _has_tasks(surveys: dict[str, Survey], reference: AuditReport) -> bool:
    """Whether the surveys have the right count for each of the deck's own rows."""
    for task in reference.tasks:
        board = reference.deck.boards[task.board]
        row = tuple(sorted(board.rolls[task.roll - 1]))
        in_the_box = all(row.count(name) <= board.tiles.copies[name] for name in row)
        expected = task.count if in_the_box and len(row) == len(board.rolls[0]) else 0
        if surveys[task.board].get(row, 0) != expected:
            return False
    return True


def _sudoku(givens: str) -> ExactCover:
    return ExactCover(
        [("cell", r, c), ("row", r, digit), ("col", c, digit), ("box", r // 3, c // 3, digit)]
        for r, c, digit in product(range(9), range(9), "123456789")
        if givens[9 * r + c] in (".", digit)
    )


def _queens(size: int) -> ExactCover:
    squares = list(product(range(size), repeat=2))
    return ExactCover(
        [[("row", r), ("col", c), ("up", r + c), ("down", r - c)] for r, c in squares],
        items=[(line, k) for line in ("row", "col") for k in range(size)],
        secondary={item for r, c in squares for item in [("up", r + c), ("down", r - c)]},
    )
