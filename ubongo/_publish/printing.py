"""The print-and-play set: instructions, boards, tiles to cut out, and solutions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Literal

from ubongo._base import checks, limits
from ubongo._base.arrays import chunked
from ubongo._base.control import Cancel, Control, OnProgress
from ubongo._base.errors import InvalidType, InvalidValue
from ubongo._base.names import match_name
from ubongo._base.wording import plural, printable
from ubongo._decks.audit.findings import TaskReport
from ubongo._decks.audit.run import audit
from ubongo._exact.backends.protocol import Backend
from ubongo._exact.backends.registry import DEFAULT, resolve
from ubongo._formats.deck import deck_or_built_in, load_deck
from ubongo._model.deck import Board, Deck
from ubongo._model.puzzle import Puzzle
from ubongo._model.shape import Shape, grid_of
from ubongo._model.tile import fill_of
from ubongo._render import paint, values
from ubongo._render.figure import Figure, lines, paragraph, shortened, stacked, text
from ubongo._render.pages import GAP, MM, PAPERS, Page, Paper, sized
from ubongo._solving.area import why_none

from .booklet import booklet
from .export import trusted_tasks
from .instructions import FOR_PROOFREADING, for_playing

_SMALLEST_CELL = 3  # In millimetres, as is the next.
_SMALL_CELL = 4  # Of the tables and solutions.
_COLUMNS = 88  # of text
_TINT = 0.4  # Pale tiles save ink, and their dark edges and letters stay clear in grey.


def to_html(
    deck: Deck | Iterable[Puzzle] | None = None,
    *,
    cell_mm: float = 14,
    paper: Literal["a4", "letter"] = "a4",
    solutions: bool = True,
    proofread: bool = False,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> str:
    """A print-and-play set for a deck, by default the built-in one, as one HTML document.

    It has a page of instructions, the boards with their tables, tiles for two players to cut out,
    and the `solutions` on pages of their own. Regions and tiles have cells `cell_mm` millimetres
    wide when printed at 100%, and it all works in black and white.
    With `proofread` it has only the boards, in full colour, to hold against the printed ones that
    they were typed from. The other arguments are for the `audit` that finds the solutions.

    For a list of puzzles it is a booklet, with the solutions at the back. A puzzle that is too
    large for a page is drawn smaller.
    """
    sheet = Paper(match_name("paper", checks.instance(paper, str, "the paper"), PAPERS))
    cell = checks.finite(cell_mm, "the cell size")
    if cell < _SMALLEST_CELL:
        raise InvalidValue(f"the cell size must be at least {_SMALLEST_CELL} mm, not {cell:g}")
    if isinstance(deck, Iterable) and not isinstance(deck, str):
        if checks.flag(proofread, "proofread"):
            raise InvalidValue("only a deck is proofread")
        each = (checks.instance(one, Puzzle, "what a booklet holds") for one in deck)
        puzzles = checks.listed(each, limits.BOARDS, "puzzles")
        control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
        at_the_back = checks.flag(solutions, "solutions")
        return booklet(puzzles, sheet, cell, at_the_back, resolve(backend, control), control)
    if isinstance(deck, Puzzle):
        raise InvalidType("a booklet is made of a list of puzzles, so put this one in a list")
    deck = deck_or_built_in(deck)
    _check_size(deck, sheet, cell)
    title = shortened(deck.name or "Ubongo", 40)
    generated = deck.fingerprint == load_deck().fingerprint
    note = "Generated regions and tables, not those in the box" if generated else title
    if checks.flag(proofread, "proofread"):
        return sheet.html(f"{title}: as typed", note, _proofreading(deck, sheet, cell))
    report = audit(
        deck, backend=backend, timeout=timeout, workers=workers, cancel=cancel, progress=progress
    )
    tasks = trusted_tasks(report)
    words = for_playing(deck, tasks, cell, generated, checks.flag(solutions, "solutions"))
    pages = sheet.pages(title, map(_paragraph, words))
    for board in deck.boards.values():
        pages += sheet.pages(f"Board {board.name}", _board_figures(board, sheet, cell, _TINT))
    cut_outs = list(lines(_cut_outs(deck, sheet, cell), sheet.width, GAP))
    for player in (1, 2):
        pages += sheet.pages(f"Tiles for player {player}", cut_outs)
    if solutions:
        pages += sheet.pages("Solutions", _solutions(tasks, sheet))
    return sheet.html(f"{title}: print and play", note, pages)


def _check_size(deck: Deck, sheet: Paper, cell: float) -> None:
    """Refuse cells that are too large, and a deck that is too much to draw."""
    shapes = {f"board {name}": board.region for name, board in deck.boards.items()}
    shapes |= {f"tile {name}": values.lying_flat(tile) for name, tile in deck.tiles.items()}
    largest, what = min((_largest_cell(shape, sheet), what) for what, shape in shapes.items())
    if cell > largest:
        advice = f"the largest that fits is {largest:g} mm"
        raise InvalidValue(
            f"{printable(what)} does not fit on {sheet.name.capitalize()} paper with cells of"
            f" {cell:g} mm; {advice if largest >= _SMALLEST_CELL else 'it is too large to print'}"
        )
    cells = 2 * sum(len(tile.shape) for tile in deck.tiles.pieces) + sum(
        values.table_cells(board) + len(board.region) * (1 + len(board.rolls))
        for board in deck.boards.values()
    )
    limits.at_most(cells, limits.DRAWN_CELLS, "cells to draw")


def _largest_cell(shape: Shape, sheet: Paper) -> float:
    rows, cols = grid_of(shape).extent(shape.cells)[-2:]
    caption = 0.6 if grid_of(shape).is_solid else 0
    return math.floor(10 * min(sheet.width / cols, sheet.height / (rows + caption)) / MM) / 10


def _paragraph(words: str) -> Figure:
    return paragraph(words, _COLUMNS, 4 * MM)


def _proofreading(deck: Deck, sheet: Paper, cell: float) -> list[Page]:
    key = (sized(tile, _SMALL_CELL * 2) for tile in values.key(deck.tiles))
    first = [*map(_paragraph, FOR_PROOFREADING), *lines(key, sheet.width, GAP)]
    pages = sheet.pages("Checking the boards that you typed", first)
    for board in deck.boards.values():
        sizes = f"{plural(len(board.region), 'cell')} in {plural(board.region.size[-2], 'row')}"
        title = f"Board {shortened(board.name, 20)}: {sizes}"
        pages += sheet.pages(title, _board_figures(board, sheet, cell, tint=1))
    return pages


def _board_figures(board: Board, sheet: Paper, cell: float, tint: float) -> list[Figure]:
    """The region at true size, then the table: as large as fits, up to true size too."""
    layers = (sized(panel, cell) for panel in values.region_figures(board.region))
    region = [line.centred(sheet.width, line.height) for line in lines(layers, sheet.width, GAP)]
    table = values.table_rows(board, tint=tint)
    rows = [sized(row, _SMALL_CELL) for row in table]
    columns = 2 if 2 * rows[0].width < 1.4 * sheet.width else 1
    room = sheet.height - sum(line.height + GAP for line in region) - 1
    if room > 0.7 * values.in_columns(rows, columns, GAP).height:
        parts = [_filling(board, table, sheet.width, room, cell, tint)]
    else:
        step = columns * max(1, int(sheet.height // max(row.height for row in rows)))
        pages = (values.in_columns(some, columns, GAP) for some in chunked(rows, step))
        parts = [page.within(sheet.width, sheet.height) for page in pages]
    return region + [part.centred(sheet.width, part.height) for part in parts]


def _filling(
    board: Board, rows: list[Figure], width: float, height: float, cell: float, tint: float
) -> Figure:
    """The table, in as many columns as let it be largest, with rows made tall to fill the room."""

    def scale(rows: list[Figure], columns: int) -> float:
        table = values.in_columns(rows, columns, paint.CELL)
        return min(width / table.width, height / table.height, cell * MM / paint.CELL)

    columns = max(range(1, min(len(rows), 3) + 1), key=partial(scale, rows))
    each = height / scale(rows, columns) / math.ceil(len(rows) / columns)
    if each > (tallest := max(row.height for row in rows)):
        rows = values.table_rows(board, tint=tint, height=min(each, 2 * tallest))
    return values.in_columns(rows, columns, paint.CELL).scaled(scale(rows, columns))


def _cut_outs(deck: Deck, sheet: Paper, cell: float) -> Iterator[Figure]:
    """Every piece at true size, the tallest first so that little paper is wasted."""
    for tile in sorted(deck.tiles.pieces, key=lambda tile: -values.lying_flat(tile).size[-2]):
        shape = values.lying_flat(tile)
        grid = grid_of(shape).layer
        patch = paint.tile(shape.cells, grid, tile.name, fill_of(tile), inset=0, tint=_TINT)
        layers = [sized(panel, cell) for panel in paint.panels([patch])]
        if grid_of(shape).is_solid:
            solid = values.tile_figure(tile, values.as_shown(tile), tint=_TINT)
            layers.insert(0, sized(solid, cell / 2))
        rule = {"flip": "", "rotate": "(do not flip)", "slide": "(only slide)"}[tile.moves]
        if note := values.caption(tile, rule):
            label = text(note, 3 * MM).within(sheet.width, GAP)
            layers[0] = stacked([layers[0], label], gap=MM)
        whole = stacked(lines(layers, sheet.width, GAP), GAP)
        yield from [whole] if whole.height <= sheet.height else layers


def _solutions(tasks: Sequence[TaskReport], sheet: Paper) -> Iterator[Figure]:
    """Lines of small covers. A board's lines stay together if they fit on a page."""
    for _, group in groupby(tasks, key=lambda task: task.board):
        found = list(lines((_solution(task, sheet) for task in group), sheet.width, 3 * MM))
        whole = stacked([*found, Figure(0, MM)], 3 * MM)
        yield from [whole] if whole.height <= sheet.height else found


def _solution(task: TaskReport, sheet: Paper) -> Figure:
    label = text(f"{shortened(task.board, 16)}: {task.roll}", 3 * MM, bold=True)
    if task.cover is None:
        why = why_none(task.refutation.puzzle) if task.refutation else task.reason
        words = paragraph(f"No solution: {why}", 16, 2.4 * MM)
        return stacked([label, words._replace(width=min(words.width, 6 * _SMALL_CELL * MM))], MM)
    cover = values.cover_figure(task.cover, tint=_TINT)
    return stacked([label, sized(cover, _SMALL_CELL)], MM / 2).within(sheet.width, sheet.height)
