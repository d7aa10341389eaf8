"""Exports a whole deck with its covers, as data for JSON."""

from __future__ import annotations

from typing import Any, cast

from ubongo.base.control import Cancel, Control, OnProgress, report_finished, watched
from ubongo.base.errors import BackendError
from ubongo.base.wording import printable
from ubongo.decks.audit.findings import TaskReport
from ubongo.decks.audit.report import AuditReport
from ubongo.decks.audit.run import audit_under
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT
from ubongo.formats.deck import deck_or_built_in
from ubongo.formats.json_types import DeckData, RollData, TileWithCopiesData
from ubongo.formats.json_write import count_form, tile_form, to_data
from ubongo.grids.known import grid_entry
from ubongo.model.deck import Deck, grid_of_deck

FORMAT = 1  # This is the version of the export's format.


def trusted_tasks(report: AuditReport) -> tuple[TaskReport, ...]:
    """An audit's tasks, once they are known to be fit to publish.

    Raises `BackendError` if a task failed although a backend counted a cover of it: the cover was
    wrong, or the backends disagreed. Such a failure must not pass for "no cover".
    """
    for task in report.tasks:
        if task.count and not task.ok:
            raise BackendError(f"board {printable(task.board)}, roll {task.roll}: {task.reason}")
    return report.tasks


def outcome_form(task: TaskReport) -> dict[str, Any]:
    """The entries about a task that an export and an audit's JSON both have."""
    return {
        **count_form(task.count),
        "cover": to_data(task.cover),
        "reason": task.reason,
        "refutation": to_data(task.refutation),
    }


def export_deck(
    deck: Deck | None = None,
    *,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> DeckData:
    """All that a front end in another language needs of a deck, as data ready for `json.dumps`.

    The data has the tiles, with their colours, outlines and orientations. It has the boards, with a
    verified cover for each roll or the proof that the roll has none. The deck defaults to the
    built-in one, and the other arguments are as for `audit`.
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    report = audit_under(deck_or_built_in(deck), backend, control)
    data = export_data(report, control)
    report_finished(control)
    return data


def export_data(report: AuditReport, control: Control) -> DeckData:
    """The data that `export_deck` gives, for a deck that has been audited already."""
    deck = report.deck
    rolls: dict[str, list[RollData]] = {name: [] for name in deck.boards}
    for task in trusted_tasks(report):
        control.check()
        tiles = list(deck.boards[task.board].rolls[task.roll - 1])
        roll = {"roll": task.roll, "tiles": tiles, **outcome_form(task)}
        rolls[task.board].append(cast(RollData, roll))
    grid = grid_of_deck(deck)
    return {
        "format": FORMAT,
        "name": deck.name,
        **grid_entry(grid),
        "fingerprint": deck.fingerprint,
        "tiles": [
            cast(TileWithCopiesData, {**tile_form(tile, grid), "copies": deck.tiles.copies[name]})
            for name, tile in watched(deck.tiles.items(), control)
        ],
        "boards": [
            {"name": name, "region": to_data(board.region), "rolls": rolls[name]}
            for name, board in watched(deck.boards.items(), control)
        ],
    }
