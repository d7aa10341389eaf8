"""Tells a deck's owner what to check: one line for each likely slip, however much it spoils."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ubongo.base.wording import plural, printable
from ubongo.model.deck import Deck

from .findings import AuditWarning, CellMend, Mend, SuspectRegion, TaskReport, WarningKind

# These are the kinds of warning that point to a slip in typing, each with what to look for.
ADVICE_FOR_SLIPS: dict[WarningKind, str] = {
    "odd-table": "check for a row that was skipped or typed twice",
    "missing-board": "check the names of the boards",
    "repeated-set": "check for a row that was typed twice",
    "too-many-copies": "check its letters",
    "boards-alike": "check for a board that was typed twice",
}

# This many failed rows of one board, or with one tile, are taken to have a single cause.
_ROWS_WITH_ONE_CAUSE = 5
# A tile is to blame if at least this share of the rolls with it fail, while the rolls without it
# stay below this share.
_FAILING_SHARE_FOR_A_TILE = 0.6

# A line is to be read at a glance, so its lists are cut short after this many entries.
_MOST_MENDS = 5
_MOST_TILES = 10
_MOST_RUNS_OF_ROLLS = 10
_MOST_BOARDS = 12


def summarize(
    deck: Deck,
    tasks: Sequence[TaskReport],
    suspects: Sequence[SuspectRegion],
    warnings: Sequence[AuditWarning],
) -> Iterator[str]:
    """Yield the lines for backends' faults, regions, tiles, rows, and slips that fail no task."""
    for task in tasks:
        if not task.ok and task.refutation is None:
            yield printable(f"{task.board} roll {task.roll}: {task.reason}.")

    for suspect in suspects:
        yield _region_line(suspect)

    suspect_boards = {suspect.board for suspect in suspects}
    other_tasks = [task for task in tasks if task.board not in suspect_boards]
    yield from _table_lines(deck, other_tasks)

    failed_rows = {(task.board, task.roll) for task in other_tasks if task.refutation}
    suspect_shapes = {deck.boards[name].region.canonical() for name in suspect_boards}

    def is_told_already(warning: AuditWarning) -> bool:
        """Whether one of the lines above is about the slip that caused this warning."""
        if warning.kind == "too-many-copies":
            return (warning.board, warning.roll) in failed_rows
        if warning.kind == "boards-alike" and warning.board is not None:
            return deck.boards[warning.board].region.canonical() in suspect_shapes
        return False

    slips = [warning for warning in warnings if warning.kind in ADVICE_FOR_SLIPS]
    yield from _warning_lines(warning for warning in slips if not is_told_already(warning))


def without_cover(tasks: Iterable[TaskReport]) -> str:
    """Words for the tasks that have no cover, such as "A1 roll 3; A2 rolls 1 to 4, 7", or ""."""
    failed = [task for task in tasks if not task.count]
    boards = [
        f"{board} {_rolls_in_words(board_tasks)}"
        for board, board_tasks in groupby(failed, lambda task: task.board)
    ]
    return printable(_short_list(boards, _MOST_BOARDS, "; ", "and more on {:,} other boards"))


def _region_line(suspect: SuspectRegion) -> str:
    if not suspect.mends:
        return f"{suspect}."
    return f"{suspect}. {_mends_in_words(suspect.mends)} (counting from 1)."


def _table_lines(deck: Deck, tasks: list[TaskReport]) -> Iterator[str]:
    """Yield the lines for the tasks with no cover, on boards whose regions seem right.

    A tile that is mistaken throughout gets one line, which accounts for every row that has it. Of
    the other failed rows, a few on a board get a line each, and many share one.
    """
    while blame := _tile_to_blame(deck, tasks):
        tile, line = blame
        yield line
        tasks = [task for task in tasks if tile not in _row_of(deck, task)]

    failed = [task for task in tasks if task.refutation]
    for board, group in groupby(failed, lambda task: task.board):
        board_tasks = list(group)
        if len(board_tasks) < _ROWS_WITH_ONE_CAUSE:
            for task in board_tasks:
                yield _row_line(deck, task)
        else:
            rolls = _rolls_in_words(board_tasks)
            yield printable(f"{board}: {rolls} have no cover, so check those rows and the region.")


def _row_of(deck: Deck, task: TaskReport) -> tuple[str, ...]:
    """The names of a task's tiles."""
    return deck.boards[task.board].rolls[task.roll - 1]


def _tile_to_blame(deck: Deck, tasks: Sequence[TaskReport]) -> tuple[str, str] | None:
    """The name of a tile that spoils most of the rolls that have it, and the line that says so."""
    failed = [task for task in tasks if task.refutation]
    if len({task.board for task in failed}) < 2:
        return None  # The failures of a single board may as well be that board's fault.
    failures = _rows_with_each_tile(deck, failed)
    uses = _rows_with_each_tile(deck, tasks)
    candidates = [name for name in failures if failures[name] >= _ROWS_WITH_ONE_CAUSE]
    if not candidates:
        return None
    worst = max(candidates, key=lambda name: (failures[name] / uses[name], failures[name]))
    if failures[worst] < _FAILING_SHARE_FOR_A_TILE * uses[worst]:
        return None
    rolls_without = len(tasks) - uses[worst]
    failures_without = len(failed) - failures[worst]
    if failures_without >= _FAILING_SHARE_FOR_A_TILE * rolls_without:
        return None  # The rolls without this tile do no better.
    cause = f"{failures[worst]:,} of the {plural(uses[worst], 'roll')} with it have no cover"
    return worst, printable(f"Tile {worst}: {cause}, so check which shape has that name.")


def _rows_with_each_tile(deck: Deck, tasks: Iterable[TaskReport]) -> Counter[str]:
    """By a tile's name, how many of the tasks have it. Names are in the order of first use."""
    return Counter(name for task in tasks for name in dict.fromkeys(_row_of(deck, task)))


def _row_line(deck: Deck, task: TaskReport) -> str:
    if task.refutation and task.refutation.kind == "area":
        cause = str(task.reason)
    else:
        cause = f"there is no cover with {_short_list(_row_of(deck, task), _MOST_TILES, ' ')}"
    if task.mends:
        advice = _mends_in_words(task.mends)
    else:
        advice = "No change of one tile mends it, so check the whole row"
    return printable(f"{task.board} roll {task.roll}: {cause}. {advice}.")


def _warning_lines(warnings: Iterable[AuditWarning]) -> Iterator[str]:
    """Yield a line for each kind of slip on each board.

    A row that was typed twice both repeats a set and makes its table too long, so those two
    warnings share a line.
    """
    groups = defaultdict[tuple[str | None, WarningKind], list[AuditWarning]](list)
    for warning in warnings:
        groups[warning.board, warning.kind].append(warning)
    for (board, kind), group in groups.items():
        if kind == "repeated-set" and (board, "odd-table") in groups:
            continue
        line = str(group[0])
        if len(group) > 1:
            line += f" (and {len(group) - 1:,} more like it)"
        line += f", so {ADVICE_FOR_SLIPS[kind]}."
        if kind == "odd-table" and (board, "repeated-set") in groups:
            repeats = groups[board, "repeated-set"]
            line += f" {repeats[0]}."
        yield line


def _mends_in_words(mends: Sequence[Mend | CellMend]) -> str:
    changes = [str(mend) for mend in mends]
    return f"One change would mend it: {_short_list(changes, _MOST_MENDS, '; ')}"


def _rolls_in_words(tasks: Iterable[TaskReport]) -> str:
    """Words for the rising rolls of one board's tasks, such as "rolls 1 to 4, 7"."""
    rolls = [task.roll for task in tasks]
    parts: list[str] = []
    for run in _consecutive_runs(rolls):
        if len(run) > 2:
            parts.append(f"{run[0]} to {run[-1]}")
        else:
            parts.extend(map(str, run))
    noun = "roll" if len(rolls) == 1 else "rolls"
    return f"{noun} {_short_list(parts, _MOST_RUNS_OF_ROLLS, ', ', 'and others')}"


def _consecutive_runs(numbers: Iterable[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return runs


def _short_list(
    entries: Sequence[str], most: int, separator: str, ending: str = "and {:,} more"
) -> str:
    """The first `most` entries, and then the `ending`, formatted with the number left out.

    A single further entry is shown, since it takes no more room than the ending would.
    """
    left_out = len(entries) - most
    if left_out <= 1:
        return separator.join(entries)
    return separator.join([*entries[:most], ending.format(left_out)])
