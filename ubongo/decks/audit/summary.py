"""What the owner of a deck should check: one line for each likely slip, however much it spoils."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ubongo.base.wording import plural, printable
from ubongo.model.deck import Deck

from .findings import AuditWarning, SuspectRegion, TaskReport, WarningKind

# The warnings that point to a slip in typing, with what to look for.
SLIPS: dict[WarningKind, str] = {
    "odd-table": "check for a row that was skipped or typed twice",
    "missing-board": "check the names of the boards",
    "repeated-set": "check for a row that was typed twice",
    "too-many-copies": "check its letters",
    "boards-alike": "check for a board that was typed twice",
}

_MANY_ROWS = 5  # So many failed rows of one board, or with one tile, have one cause.
_SHARE_FOR_A_TILE = 0.6  # A tile is to blame if this share of the rolls with it fail.
_MOST_MENDS = 5
_MOST_RUNS = 10  # of rolls, in one board's list
_MOST_BOARDS = 12


def summarize(
    deck: Deck,
    tasks: Sequence[TaskReport],
    suspects: Sequence[SuspectRegion],
    warnings: Sequence[AuditWarning],
) -> Iterator[str]:
    """The lines for a backend's faults, regions, tiles, rows, and slips that fail no task."""
    for task in tasks:
        if not task.ok and task.refutation is None:
            yield printable(f"{task.board} roll {task.roll}: {task.reason}.")
    yield from map(_of_region, suspects)
    blamed = {suspect.board for suspect in suspects}
    others = [task for task in tasks if task.board not in blamed]
    yield from _of_tables(deck, others)
    failed = {(task.board, task.roll) for task in others if task.refutation}
    suspect_shapes = {deck.boards[name].region.canonical() for name in blamed}

    def is_explained(warning: AuditWarning) -> bool:
        if warning.kind == "too-many-copies":
            return (warning.board, warning.roll) in failed
        if warning.kind != "boards-alike" or warning.board is None:
            return False
        return deck.boards[warning.board].region.canonical() in suspect_shapes

    yield from _of_slips(one for one in warnings if one.kind in SLIPS and not is_explained(one))


def without_cover(tasks: Iterable[TaskReport]) -> str:
    """The tasks that have no cover, such as "A1 roll 3; A2 rolls 1 to 4, 7"; or "" if none."""
    failed = (task for task in tasks if not task.count)
    boards = groupby(failed, lambda task: task.board)
    named = [f"{board} {_rolls([task.roll for task in own])}" for board, own in boards]
    return printable(_firsts(named, _MOST_BOARDS, "; ", "more on {:,} other boards"))


def _firsts(words: Sequence[str], most: int, separator: str, rest: str = "{:,} more") -> str:
    if len(words) <= most + 1:
        return separator.join(words)
    return separator.join([*words[:most], f"and {rest.format(len(words) - most)}"])


def _rolls(rolls: Sequence[int]) -> str:
    """Rising numbers in words, such as "rolls 1 to 4, 7"."""
    parts: list[str] = []
    for _, run in groupby(enumerate(rolls), lambda entry: entry[1] - entry[0]):
        numbers = [str(roll) for _, roll in run]
        parts += [f"{numbers[0]} to {numbers[-1]}"] if len(numbers) > 2 else numbers
    noun = "roll" if len(rolls) == 1 else "rolls"
    return f"{noun} {_firsts(parts, _MOST_RUNS, ', ', 'others')}"


def _of_region(suspect: SuspectRegion) -> str:
    if not suspect.mends:
        return f"{suspect}."
    return f"{suspect}. {_in_words(suspect.mends)} (counting from 1)."


def _in_words(mends: Sequence[object]) -> str:
    return "One change would mend it: " + _firsts([str(mend) for mend in mends], _MOST_MENDS, "; ")


def _of_tables(deck: Deck, tasks: list[TaskReport]) -> Iterator[str]:
    """The lines for the tasks with no cover on boards whose regions seem right."""
    while blame := _worst_tile(deck, tasks):
        name, line = blame
        yield line
        tasks = [task for task in tasks if name not in _row(deck, task)]
    failed = (task for task in tasks if task.refutation)
    for board, group in groupby(failed, lambda task: task.board):
        own = list(group)
        if len(own) < _MANY_ROWS:
            yield from (_of_row(deck, task) for task in own)
        else:
            rolls = _rolls([task.roll for task in own])
            yield printable(f"{board}: {rolls} have no cover, so check those rows and the region.")


def _row(deck: Deck, task: TaskReport) -> tuple[str, ...]:
    return deck.boards[task.board].rolls[task.roll - 1]


def _worst_tile(deck: Deck, tasks: Sequence[TaskReport]) -> tuple[str, str] | None:
    """The name of a tile that spoils most of the rolls that have it, and the line that says so."""
    failed = [task for task in tasks if task.refutation]
    if len({task.board for task in failed}) < 2:
        return None
    failures = Counter(name for task in failed for name in dict.fromkeys(_row(deck, task)))
    uses = Counter(name for task in tasks for name in set(_row(deck, task)))
    common = [name for name in failures if failures[name] >= _MANY_ROWS]
    if not common:
        return None
    name = max(common, key=lambda name: (failures[name] / uses[name], failures[name]))
    others_failed = len(failed) - failures[name]
    if failures[name] < _SHARE_FOR_A_TILE * uses[name]:
        return None
    if others_failed >= _SHARE_FOR_A_TILE * (len(tasks) - uses[name]):
        return None  # The rolls without this tile do no better.
    cause = f"{failures[name]:,} of the {plural(uses[name], 'roll')} with it have no cover"
    return name, printable(f"Tile {name}: {cause}, so check which shape has that name.")


def _of_row(deck: Deck, task: TaskReport) -> str:
    cause = f"there is no cover with {_firsts(_row(deck, task), 10, ' ')}"
    if task.refutation and task.refutation.kind == "area":
        cause = str(task.reason)
    advice = "No change of one tile mends it, so check the whole row"
    if task.mends:
        advice = _in_words(task.mends)
    return printable(f"{task.board} roll {task.roll}: {cause}. {advice}.")


def _of_slips(warnings: Iterable[AuditWarning]) -> Iterator[str]:
    """A line for each kind of slip on each board. A doubled row explains a table's length."""
    found = defaultdict[tuple[str | None, WarningKind], list[AuditWarning]](list)
    for warning in warnings:
        found[warning.board, warning.kind].append(warning)
    for (board, kind), (first, *rest) in found.items():
        if kind == "repeated-set" and (board, "odd-table") in found:
            continue
        words = f"{first} (and {len(rest):,} more like it)" if rest else str(first)
        line = f"{words}, so {SLIPS[kind]}."
        if kind == "odd-table" and (board, "repeated-set") in found:
            line += f" {found[board, 'repeated-set'][0]}."
        yield line
