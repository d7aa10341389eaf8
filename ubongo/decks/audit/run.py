"""`audit`: a deck's boards, dealt out in chunks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import partial

from ubongo.base import checks, limits
from ubongo.base.arrays import chunked
from ubongo.base.control import Cancel, Control, OnProgress, in_portions, portion, report_finished
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT, chosen, resolve
from ubongo.exact.spreading import spread
from ubongo.formats.deck import deck_or_built_in
from ubongo.grids.grid import Cell
from ubongo.model.deck import Board, Deck
from ubongo.model.shape import unchecked_shape

from .findings import SuspectRegion, TaskReport
from .mends import likeliest_mends
from .mixups import with_mixups
from .regions import suspect_region
from .report import AuditReport
from .tasks import audit_group

_BOARDS_IN_A_CHUNK = 18  # or just one, when a board takes many milliseconds
_SHARED_CELLS = 60


def audit(
    deck: Deck | None = None,
    *,
    backend: str | Backend | Iterable[str | Backend] = DEFAULT,
    difficulty: bool = False,
    executor: Executor | None = None,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> AuditReport:
    """Count the covers of every task of a deck, by default the built-in one, and verify one.

    With several backends, or "all" that can be loaded, their sets of covers must agree too.
    `difficulty` adds each task's. The boards are shared among `workers` threads, or go to an
    `executor` in chunks, and the report is the same. Threads pay where the searches are long.
    The rest is as for `solve`; `timeout` is for the whole audit.

    >>> audit()
    <AuditReport: 360 of 360 tasks ok>
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    report = audited(deck_or_built_in(deck), backend, control, difficulty, executor)
    report_finished(control)
    return report


def audited(
    deck: Deck,
    backend: str | Backend | Iterable[str | Backend],
    control: Control,
    difficulty: bool = False,
    executor: Executor | None = None,
) -> AuditReport:
    """`audit`, as one part of a longer call."""
    with control.paused():
        backends = chosen(backend)
    engines = [resolve(one, control) for one in backends]
    quick = not checks.flag(difficulty, "difficulty") and all(engine.batch for engine in engines)
    chunks = list(chunked(deck.boards.values(), _BOARDS_IN_A_CHUNK if quick else 1))
    if executor is None and control.workers > 1:
        chunks = [group for chunk in chunks for group in _alike(chunk)]
    tasks: list[TaskReport] = []
    regions: list[SuspectRegion] = []
    job = partial(_audit_boards, backends, difficulty)
    with closing(spread(job, chunks, backends, control, executor)) as results:
        for reports, suspects in in_portions(results, [1] * len(chunks), control):
            tasks += reports
            regions += suspects
    names = tuple(engine.name for engine in engines)
    return AuditReport(deck, tuple(tasks), names, with_mixups(deck, regions, engines[0], control))


def _audit_boards(
    backends: list[str | Backend], graded: bool, boards: list[Board], control: Control
) -> tuple[list[TaskReport], list[SuspectRegion]]:
    engines = [resolve(backend, control) for backend in backends]
    groups = list(_alike(boards))
    reports: list[TaskReport] = []
    for index, group in enumerate(groups):
        with portion(index / len(groups), 1 / len(groups), control):
            reports += audit_group(group, engines, graded, control)
    return _with_slips(boards, reports, engines[0], control)


def _with_slips(
    boards: list[Board], reports: list[TaskReport], engine: Engine, control: Control
) -> tuple[list[TaskReport], list[SuspectRegion]]:
    """Put each task with no cover down to a slip: in its board's region, or else in its own row."""
    failed = defaultdict(list)
    for task in reports:
        if task.refutation:
            failed[task.board].append(task.roll)
    suspects, mends = [], {}
    for board in (board for board in boards if board.name in failed):
        if suspect := suspect_region(board, failed[board.name], engine, control):
            suspects.append(suspect)
        for roll in () if suspect else failed[board.name]:
            control.check()
            mends[board.name, roll] = likeliest_mends(board, roll, engine, control)
    if mends:
        reports = [replace(task, mends=mends.get((task.board, task.roll), ())) for task in reports]
    return reports, suspects


def _alike(boards: list[Board]) -> Iterator[list[Board]]:
    """Runs of boards that overlap so much that one problem, over all their cells, serves them."""
    group: list[Board] = []
    cells: frozenset[Cell] = frozenset()
    for board in boards:
        region = board.region
        both = cells | region.cells
        if group and (
            cells.isdisjoint(region.cells)
            or len(both) > min(_SHARED_CELLS, 2 * len(region))
            or (len(both) > len(cells) and max(unchecked_shape(both).size) > limits.EXTENT)
        ):
            yield group
            group, cells = [], frozenset()
        group.append(board)
        cells |= region.cells
    yield group
