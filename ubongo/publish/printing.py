"""The print-and-play set: instructions, boards, tiles to cut out, and solutions."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Literal

from ubongo.base import checks, limits
from ubongo.base.arrays import chunked
from ubongo.base.control import Cancel, Control, OnProgress, portion, report_finished, watched
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.names import match_name
from ubongo.base.wording import plural, printable
from ubongo.decks.audit.findings import TaskReport
from ubongo.decks.audit.report import AuditReport
from ubongo.decks.audit.run import audited
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.formats.deck import deck_or_built_in, load_deck
from ubongo.model.deck import Board, Deck
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import fill_of
from ubongo.render import paint, values
from ubongo.render.figure import Figure, lines, paragraph, shortened, stacked, text
from ubongo.render.pages import GAP, MM, PAPERS, PREAMBLE, Page, Paper, sized
from ubongo.render.stopping import drawing_under, stop_if_asked
from ubongo.solving.encoding.area import why_none

from .booklet import booklet
from .export import trusted_tasks
from .instructions import FOR_PROOFREADING, for_playing

# A deck's document starts so, and a booklet does not. `ubongo print` may replace only the former.
SET_OPENING = f'{PREAMBLE}<meta name="ubongo-document" content="printed set">\n'

_SMALLEST_CELL = 3  # In millimetres, as is the next.
_SMALL_CELL = 4  # Of the tables and solutions.
_SHARE_OF_AUDIT = 0.1  # Drawing takes the rest of the time.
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
    wide when printed at 100%, and it all works in black and white. A task with no cover is named
    on the first page, and struck out in its table.
    With `proofread` it has only the boards, in full colour, to hold against the printed ones that
    they were typed from. The other arguments are as for `audit`, and hold for the drawing too.

    For a list of puzzles it is a booklet, with the solutions at the back. A puzzle that is too
    large for a page is drawn smaller.
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    press = Press(paper, cell_mm, control)
    checks.flag(solutions, "solutions")
    checks.flag(proofread, "proofread")
    if isinstance(deck, Puzzle):
        raise InvalidType("a booklet is made of a list of puzzles, so put this one in a list")
    if isinstance(deck, Iterable) and not isinstance(deck, str):
        if proofread:
            raise InvalidValue("only a deck is proofread")
        each = (checks.instance(one, Puzzle, "what a booklet holds") for one in deck)
        puzzles = checks.listed(watched(each, control), limits.BOARDS, "puzzles")
        html = press.booklet(puzzles, solutions, resolve(backend, control))
    elif proofread:
        html = press.proofreading(deck_or_built_in(deck))
    else:
        html = press.playing_set(press.audit(deck_or_built_in(deck), backend), solutions)
    report_finished(control)
    return html


class Press:
    """Makes documents for one paper and one size of cell, under the control of one call."""

    def __init__(self, paper: str, cell_mm: float, control: Control) -> None:
        self._sheet = Paper(match_name("paper", checks.instance(paper, str, "the paper"), PAPERS))
        self._cell = checks.finite(cell_mm, "the cell size")
        self._control = control
        if self._cell < _SMALLEST_CELL:
            raise InvalidValue(
                f"the cell size must be at least {_SMALLEST_CELL} mm, not {self._cell:g}"
            )

    def booklet(self, puzzles: Sequence[Puzzle], solutions: bool, engine: Engine) -> str:
        with drawing_under(self._control):
            return booklet(puzzles, self._sheet, self._cell, solutions, engine, self._control)

    def proofreading(self, deck: Deck) -> str:
        with drawing_under(self._control):
            _check_size(deck, self._sheet, self._cell)
            pages = _proofreading(deck, self._sheet, self._cell)
            html = self._sheet.html(f"{_title(deck)}: as typed", _footnote(deck), pages)
            return SET_OPENING + html.removeprefix(PREAMBLE)

    def audit(self, deck: Deck, backend: str | Backend) -> AuditReport:
        """The solutions for `playing_set`. A deck that cannot be printed is refused at once."""
        with drawing_under(self._control):
            _check_size(deck, self._sheet, self._cell)
        with portion(0, _SHARE_OF_AUDIT, self._control):
            return audited(deck, backend, self._control)

    def playing_set(self, report: AuditReport, solutions: bool) -> str:
        deck = report.deck
        with drawing_under(self._control):
            pages = list(self._pages(deck, trusted_tasks(report), solutions))
            html = self._sheet.html(f"{_title(deck)}: print and play", _footnote(deck), pages)
            return SET_OPENING + html.removeprefix(PREAMBLE)

    def _pages(self, deck: Deck, tasks: Sequence[TaskReport], solutions: bool) -> Iterator[Page]:
        sheet = self._sheet
        words = for_playing(deck, tasks, self._cell, _is_built_in(deck), solutions)
        yield from sheet.pages(_title(deck), map(_paragraph, words))
        answers: list[Figure] = []
        for done, (name, group) in enumerate(groupby(tasks, lambda task: task.board)):
            self._control.check(_SHARE_OF_AUDIT + (1 - _SHARE_OF_AUDIT) * done / len(deck.boards))
            own = list(group)
            struck = {task.roll for task in own if task.cover is None}
            figures = _board_figures(deck.boards[name], sheet, self._cell, _TINT, struck)
            yield from sheet.pages(f"Board {name}", figures)
            if solutions:
                answers += _solutions(own, sheet)
        cut_outs = list(lines(_cut_outs(deck, sheet, self._cell), sheet.width, GAP))
        for player in (1, 2):
            yield from sheet.pages(f"Tiles for player {player}", cut_outs)
        yield from sheet.pages("Solutions", answers)


def _title(deck: Deck) -> str:
    return shortened(deck.name or "Ubongo", 40)


def _is_built_in(deck: Deck) -> bool:
    return deck.fingerprint == load_deck().fingerprint


def _footnote(deck: Deck) -> str:
    if _is_built_in(deck):
        return "Generated regions and tables, not those in the box"
    return _title(deck)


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
    stop_if_asked()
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


def _board_figures(
    board: Board, sheet: Paper, cell: float, tint: float, struck: Container[int] = ()
) -> list[Figure]:
    """The region at true size, then the table: as large as fits, up to true size too."""
    layers = (sized(panel, cell) for panel in values.region_figures(board.region))
    region = [line.centred(sheet.width, line.height) for line in lines(layers, sheet.width, GAP)]
    draw_table = partial(values.table_rows, board, tint=tint, struck=struck)
    table = draw_table()
    rows = [sized(row, _SMALL_CELL) for row in table]
    columns = 2 if 2 * rows[0].width < 1.4 * sheet.width else 1
    room = sheet.height - sum(line.height + GAP for line in region) - 1
    if room > 0.7 * values.in_columns(rows, columns, GAP).height:
        parts = [_filling(draw_table, table, sheet.width, room, cell)]
    else:
        step = columns * max(1, int(sheet.height // max(row.height for row in rows)))
        pages = (values.in_columns(some, columns, GAP) for some in chunked(rows, step))
        parts = [page.within(sheet.width, sheet.height) for page in pages]
    return region + [part.centred(sheet.width, part.height) for part in parts]


def _filling(
    draw_table: Callable[..., list[Figure]],
    rows: list[Figure],
    width: float,
    height: float,
    cell: float,
) -> Figure:
    """The table, in as many columns as let it be largest, with rows made tall to fill the room."""

    def scale(rows: list[Figure], columns: int) -> float:
        table = values.in_columns(rows, columns, paint.CELL)
        return min(width / table.width, height / table.height, cell * MM / paint.CELL)

    columns = max(range(1, min(len(rows), 3) + 1), key=partial(scale, rows))
    each = height / scale(rows, columns) / math.ceil(len(rows) / columns)
    if each > (tallest := max(row.height for row in rows)):
        rows = draw_table(height=min(each, 2 * tallest))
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


def _solutions(tasks: Sequence[TaskReport], sheet: Paper) -> list[Figure]:
    """One board's small covers, in lines that stay together if they fit on a page."""
    found = list(lines((_solution(task, sheet) for task in tasks), sheet.width, 3 * MM))
    whole = stacked([*found, Figure(0, MM)], 3 * MM)
    return [whole] if whole.height <= sheet.height else found


def _solution(task: TaskReport, sheet: Paper) -> Figure:
    label = text(f"{shortened(task.board, 16)}: {task.roll}", 3 * MM, bold=True)
    if task.cover is None:
        why = why_none(task.refutation.puzzle) if task.refutation else task.reason
        words = paragraph(f"No solution: {why}", 16, 2.4 * MM)
        return stacked([label, words._replace(width=min(words.width, 6 * _SMALL_CELL * MM))], MM)
    cover = values.cover_figure(task.cover, tint=_TINT)
    return stacked([label, sized(cover, _SMALL_CELL)], MM / 2).within(sheet.width, sheet.height)
