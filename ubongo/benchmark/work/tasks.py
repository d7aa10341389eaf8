"""What a case of the benchmark is, and the calls that cases time.

Each call takes its subject and a function that gives the keywords of a search. It asks for those
before every search, since they hold the time that is left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from ubongo.decks.audit.report import AuditReport
from ubongo.decks.audit.run import audit
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.model.cover import Cover
from ubongo.model.deck import Deck
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import grid_of
from ubongo.solving.encoding.encoded import encode
from ubongo.solving.solving import count, covers, solve
from ubongo.solving.survey import Survey, survey_many

Task: TypeAlias = Literal["count", "first", "list"]
Subject: TypeAlias = Puzzle | ExactCover
Keywords: TypeAlias = Callable[[], dict[str, Any]]
Work: TypeAlias = Callable[[Any, Keywords], Any]


class Case(NamedTuple):
    """One piece of work to time, with the check of its answer."""

    suite: str
    name: str
    make: Callable[[], Subject | Deck | tuple[Subject, ...]]  # It builds the subject.
    run: Work  # The timed call, which takes a fresh copy of the subject and returns an answer.
    fault: Callable[[Any], str | None]  # It says what is wrong with an answer, off the clock.
    task: Task = "count"
    expected: int | None = None

    @property
    def is_single(self) -> bool:
        """Whether the case is one problem, which can be shuffled, or given to a program."""
        return self.run is TASKS[self.task]


def problem_of(subject: Subject) -> ExactCover:
    """The subject itself if it is an exact cover, and otherwise the puzzle's encoding."""
    return subject if isinstance(subject, ExactCover) else encode(subject).problem


def _count(subject: Subject, keywords: Keywords) -> int:
    return count(subject, **keywords())


def _find_first(subject: Subject, keywords: Keywords) -> int:
    """1 if there is a solution, and 0 if there is none."""
    return int(solve(subject, **keywords()) is not None)


def _list(subject: Subject, keywords: Keywords) -> int:
    return sum(1 for _ in covers(subject, **keywords()))


# What can be done with a single problem. Each answers with the number of solutions that it found.
TASKS = {"count": _count, "first": _find_first, "list": _list}


def count_each(subjects: Iterable[Subject], keywords: Keywords) -> int:
    """The sum of the subjects' counts."""
    return sum(count(subject, **keywords()) for subject in subjects)


def survey_each(puzzles: Sequence[Puzzle], keywords: Keywords) -> int:
    """The total of covers of the regions, which have 27 cells and so take five of the spares."""
    regions = (puzzle.region for puzzle in puzzles)
    surveys = survey_many(regions, puzzles[0].spares, 5, **keywords())
    return sum(sum(survey.values()) for _, survey in surveys)


def solve_deck(deck: Deck, keywords: Keywords) -> list[Cover | None]:
    """One cover of each of the deck's tasks."""
    return [solve(deck.puzzle(*task), **keywords()) for task in deck.tasks()]


def audit_deck(deck: Deck, keywords: Keywords) -> AuditReport:
    return audit(deck, **keywords())


def survey_deck(deck: Deck, keywords: Keywords) -> dict[str, Survey]:
    """Each board's survey by its name, for as many tiles as the board's first task has."""
    surveys: dict[str, Survey] = {}
    for size in sorted({len(board.rolls[0]) for board in deck.boards.values()}):
        boards = [board for board in deck.boards.values() if len(board.rolls[0]) == size]
        regions = (board.region for board in boards)
        grid = grid_of(boards[0].region)
        tiles = [tile for tile in deck.tiles.pieces if grid.has_room_for(grid_of(tile.shape))]
        found = survey_many(regions, tiles, size, **keywords())
        for board, (_, survey) in zip(boards, found, strict=True):
            surveys[board.name] = survey
    return surveys
