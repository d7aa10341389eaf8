"""Runs an audit: deals a deck's boards out in chunks, and gathers the reports.

A *chunk* is the boards that one job takes, in this thread, another thread or an executor. A *group*
is a run of boards within a chunk that overlap so much that they share one exact-cover problem.
"""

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

from .findings import Mend, SuspectRegion, TaskReport
from .mends import likeliest_mends
from .mixups import with_mixups
from .regions import suspect_region
from .report import AuditReport
from .tasks import audit_group

# An engine that counts tasks in batches is so quick that a job takes this many boards, which is a
# whole Duel deck. Otherwise a board takes many milliseconds, and is a job by itself.
_BOARDS_IN_A_CHUNK = 18
# A group saves encoding each region, but makes each of its tasks part of a larger problem. So its
# regions have at most this many cells between them.
_MOST_CELLS_IN_A_GROUP = 60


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
    """Count the covers of every task of a deck, and verify one cover of each.

    The deck defaults to the built-in one. With several backends, or "all" for every one that can be
    loaded, their sets of covers must agree too. With `difficulty`, each task's report has its
    difficulty. The boards are shared among `workers` threads, or go to an `executor` in chunks, and
    the report is the same either way. Threads pay where the searches are long. The other arguments
    are as for `solve`, and `timeout` is for the whole audit.

    >>> audit()
    <AuditReport: 360 of 360 tasks ok>
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    report = audit_under(deck_or_built_in(deck), backend, control, difficulty, executor)
    report_finished(control)
    return report


def audit_under(
    deck: Deck,
    backend: str | Backend | Iterable[str | Backend],
    control: Control,
    difficulty: bool = False,
    executor: Executor | None = None,
) -> AuditReport:
    """The report that `audit` gives, made under the control of a longer call such as a print."""
    with control.paused():  # "all" imports the backends of other packages.
        backends = chosen(backend)
    engines = [resolve(choice, control) for choice in backends]
    with_difficulty = checks.flag(difficulty, "difficulty")
    is_quick = not with_difficulty and all(engine.batch for engine in engines)
    chunks = list(chunked(deck.boards.values(), _BOARDS_IN_A_CHUNK if is_quick else 1))
    if executor is None and control.workers > 1:
        # Each group becomes a chunk of its own, so that the threads have jobs to share.
        chunks = [group for chunk in chunks for group in _overlapping_groups(chunk)]

    tasks: list[TaskReport] = []
    suspects: list[SuspectRegion] = []
    job = partial(_audit_chunk, backends, with_difficulty)
    with closing(spread(job, chunks, backends, control, executor)) as results:
        for chunk_tasks, chunk_suspects in in_portions(results, [1] * len(chunks), control):
            tasks += chunk_tasks
            suspects += chunk_suspects

    # A mix-up may involve boards of different chunks, so it is looked for only now.
    suspect_regions = with_mixups(deck, suspects, engines[0], control)
    backend_names = tuple(engine.name for engine in engines)
    return AuditReport(deck, tuple(tasks), backend_names, suspect_regions)


def _audit_chunk(
    backends: list[str | Backend], with_difficulty: bool, boards: list[Board], control: Control
) -> tuple[list[TaskReport], list[SuspectRegion]]:
    """The reports of these boards' tasks, and their suspect regions. This is one job."""
    engines = [resolve(backend, control) for backend in backends]
    groups = list(_overlapping_groups(boards))
    tasks: list[TaskReport] = []
    for index, group in enumerate(groups):
        with portion(index / len(groups), 1 / len(groups), control):
            tasks += audit_group(group, engines, with_difficulty, control)
    return _find_slips(boards, tasks, engines[0], control)


def _find_slips(
    boards: list[Board], tasks: list[TaskReport], engine: Engine, control: Control
) -> tuple[list[TaskReport], list[SuspectRegion]]:
    """Put each task with no cover down to a slip: in its board's region, or else in its own row.

    Returns the reports, now with the mends of their rows, and the suspect regions.
    """
    failed_rolls = defaultdict[str, list[int]](list)
    for task in tasks:
        if task.refutation:
            failed_rolls[task.board].append(task.roll)

    suspects = []
    mends: dict[tuple[str, int], tuple[Mend, ...]] = {}
    for board in boards:
        if board.name not in failed_rolls:
            continue
        if suspect := suspect_region(board, failed_rolls[board.name], engine, control):
            suspects.append(suspect)
            continue
        for roll in failed_rolls[board.name]:
            control.check()
            mends[board.name, roll] = likeliest_mends(board, roll, engine, control)

    if mends:
        tasks = [replace(task, mends=mends.get((task.board, task.roll), ())) for task in tasks]
    return tasks, suspects


def _overlapping_groups(boards: list[Board]) -> Iterator[list[Board]]:
    """Yield the boards in runs that overlap so much that one problem serves each run."""
    group: list[Board] = []
    group_cells: frozenset[Cell] = frozenset()
    for board in boards:
        if group and not _can_join(board.region.cells, group_cells):
            yield group
            group = []
            group_cells = frozenset()
        group.append(board)
        group_cells |= board.region.cells
    yield group


def _can_join(region_cells: frozenset[Cell], group_cells: frozenset[Cell]) -> bool:
    """Whether a region overlaps a group, and their union is small and at most twice the region."""
    if group_cells.isdisjoint(region_cells):
        return False
    union = group_cells | region_cells
    if len(union) > min(_MOST_CELLS_IN_A_GROUP, 2 * len(region_cells)):
        return False
    # Cells may lie far apart, so a union that has grown may be too wide to encode.
    has_grown = len(union) > len(group_cells)
    return not has_grown or max(unchecked_shape(union).size) <= limits.EXTENT
