"""Makes the print-and-play set: instructions, boards, tiles to cut out, and solutions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal

from ubongo.base import checks, limits
from ubongo.base.control import Cancel, Control, OnProgress, portion, report_finished, watched
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.names import match_name
from ubongo.base.wording import plural, printable
from ubongo.decks.audit.findings import TaskReport
from ubongo.decks.audit.report import AuditReport
from ubongo.decks.audit.run import audit_under
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.formats.deck import deck_or_built_in, load_deck
from ubongo.model.deck import Deck
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import Shape, grid_of
from ubongo.render.boards import table_cells
from ubongo.render.figure import Figure, lines, paragraph, shortened
from ubongo.render.pages import GAP, MM, PAPERS, PREAMBLE, Page, Paper, sized
from ubongo.render.stopping import drawing_under, stop_if_asked
from ubongo.render.tiles import key_figures, lying_flat
from ubongo.solving.levels import grade_if_possible

from .board_pages import board_figures, solution_figures
from .booklet import booklet
from .cut_outs import cut_out_figures
from .export import trusted_tasks
from .instructions import FOR_PROOFREADING, for_playing

# A deck's document starts with this, and a booklet does not. By it, `ubongo print` knows a file
# that it may replace.
SET_OPENING = f'{PREAMBLE}<meta name="ubongo-document" content="printed set">\n'

_PLAYERS = 2
_SMALLEST_CELL_MM = 3
_KEY_CELL_MM = 8  # The key to the tiles, for proofreading, has cells of this size.
_CAPTION_IN_CELLS = 0.6  # The caption under a layer of a solid is allowed this much height.
_SHARE_OF_AUDIT = 0.1  # The audit counts for this share of the progress, and drawing for the rest.
_TINT = 0.4  # Pale tiles save ink, and their dark edges and letters stay clear in grey.


def to_html(
    deck: Deck | Iterable[Puzzle] | None = None,
    *,
    cell_mm: float = 14,
    paper: Literal["a4", "letter"] = "a4",
    solutions: bool = True,
    proofread: bool = False,
    levels: bool = False,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> str:
    """A print-and-play set for a deck, by default the built-in one, as one HTML document.

    The set has a page of instructions, the boards with their tables, tiles for two players to cut
    out, and the `solutions` on pages of their own. Regions and tiles have cells `cell_mm`
    millimetres wide when printed at 100%, and it all works in black and white. A task with no cover
    is named on the first page, and struck out in its table.

    With `proofread` the document has only the boards, in full colour, to hold against the printed
    ones that they were typed from. The other arguments are as for `audit`, and hold for the drawing
    too.

    Given a list of puzzles, it makes a booklet with the solutions at the back. A puzzle that is too
    large for a page is drawn smaller. With `levels`, each puzzle is graded, and its level printed.
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    press = Press(paper, cell_mm, control)
    checks.flag(solutions, "solutions")
    checks.flag(proofread, "proofread")
    checks.flag(levels, "levels")
    if isinstance(deck, Puzzle):
        raise InvalidType("a booklet is made of a list of puzzles, so put this one in a list")
    if isinstance(deck, Iterable) and not isinstance(deck, str):
        if proofread:
            raise InvalidValue("only a deck is proofread")
        checked = (checks.instance(puzzle, Puzzle, "what a booklet holds") for puzzle in deck)
        puzzles = checks.listed(watched(checked, control), limits.BOARDS, "puzzles")
        engine = resolve(backend, control)
        with portion(0, 0, control):  # The grading does not move the progress bar.
            difficulties = [grade_if_possible(puzzle, control) for puzzle in puzzles if levels]
        html = press.booklet(puzzles, solutions, engine, difficulties)
    elif levels:
        raise InvalidValue("only a booklet of puzzles has levels")
    elif proofread:
        html = press.proofreading(deck_or_built_in(deck))
    else:
        report = press.audit(deck_or_built_in(deck), backend)
        html = press.playing_set(report, solutions)
    report_finished(control)
    return html


class Press:
    """Makes HTML documents for one paper and one size of cell, under the control of one call.

    A set takes two steps, `audit` and `playing_set`, so that a caller can stop between them if some
    task has no cover.
    """

    def __init__(self, paper: str, cell_mm: float, control: Control) -> None:
        self._paper = Paper(match_name("paper", checks.instance(paper, str, "the paper"), PAPERS))
        self._cell_mm = checks.finite(cell_mm, "the cell size")
        self._control = control
        if self._cell_mm < _SMALLEST_CELL_MM:
            raise InvalidValue(
                f"the cell size must be at least {_SMALLEST_CELL_MM} mm, not {self._cell_mm:g}"
            )

    def booklet(
        self,
        puzzles: Sequence[Puzzle],
        solutions: bool,
        engine: Engine,
        difficulties: Sequence[float] = (),
    ) -> str:
        """A booklet of the puzzles, with levels if given `difficulties`. The engine solves them."""
        control = self._control
        with drawing_under(control):
            return booklet(
                puzzles, difficulties, self._paper, self._cell_mm, solutions, engine, control
            )

    def proofreading(self, deck: Deck) -> str:
        """A key to the deck's tiles, and its boards in full colour. Nothing is solved."""
        with drawing_under(self._control):
            self._check_printable(deck)
            return self._document(deck, "as typed", self._proofreading_pages(deck))

    def audit(self, deck: Deck, backend: str | Backend) -> AuditReport:
        """The report that `playing_set` needs. A deck that cannot be printed is refused at once."""
        with drawing_under(self._control):
            self._check_printable(deck)
        with portion(0, _SHARE_OF_AUDIT, self._control):
            return audit_under(deck, backend, self._control)

    def playing_set(self, report: AuditReport, solutions: bool) -> str:
        """The print-and-play set of an audited deck, with or without its `solutions`."""
        with drawing_under(self._control):
            pages = self._playing_pages(report.deck, trusted_tasks(report), solutions)
            return self._document(report.deck, "print and play", pages)

    def _document(self, deck: Deck, subtitle: str, pages: list[Page]) -> str:
        if _is_built_in(deck):
            note = "Generated regions and tables, not those in the box"
        else:
            note = _title(deck)
        return self._paper.html(f"{_title(deck)}: {subtitle}", note, pages, SET_OPENING)

    def _proofreading_pages(self, deck: Deck) -> list[Page]:
        paper = self._paper
        key = [sized(figure, _KEY_CELL_MM) for figure in key_figures(deck.tiles)]
        first_page = [*map(_paragraph, FOR_PROOFREADING), *lines(key, paper.width, GAP)]
        pages = paper.pages("Checking the boards that you typed", first_page)
        for board in deck.boards.values():
            cells = plural(len(board.region), "cell")
            rows = plural(board.region.size[-2], "row")
            heading = f"Board {shortened(board.name, 20)}: {cells} in {rows}"
            pages += paper.pages(heading, board_figures(board, paper, self._cell_mm, tint=1))
        return pages

    def _playing_pages(
        self, deck: Deck, tasks: Sequence[TaskReport], with_solutions: bool
    ) -> list[Page]:
        paper = self._paper
        instructions = for_playing(deck, tasks, self._cell_mm, _is_built_in(deck), with_solutions)
        pages = paper.pages(_title(deck), map(_paragraph, instructions))

        solutions: list[Figure] = []
        for index, (name, group) in enumerate(groupby(tasks, lambda task: task.board)):
            self._control.check(_SHARE_OF_AUDIT + (1 - _SHARE_OF_AUDIT) * index / len(deck.boards))
            board_tasks = list(group)
            struck = {task.roll for task in board_tasks if task.cover is None}
            figures = board_figures(deck.boards[name], paper, self._cell_mm, _TINT, struck)
            pages += paper.pages(f"Board {name}", figures)
            if with_solutions:
                solutions += solution_figures(board_tasks, paper, _TINT)

        cut_outs = cut_out_figures(deck.tiles, paper, self._cell_mm, _TINT)
        for player in range(1, _PLAYERS + 1):
            pages += paper.pages(f"Tiles for player {player}", cut_outs)
        return pages + paper.pages("Solutions", solutions)

    def _check_printable(self, deck: Deck) -> None:
        """Refuse a region or tile that does not fit on a page, and a deck too large to draw."""
        shapes = {f"board {name}": board.region for name, board in deck.boards.items()}
        shapes |= {f"tile {name}": lying_flat(tile) for name, tile in deck.tiles.items()}
        largest_mm, tightest = min(
            (_largest_cell_mm(shape, self._paper), what) for what, shape in shapes.items()
        )
        if self._cell_mm > largest_mm:
            if largest_mm >= _SMALLEST_CELL_MM:
                advice = f"the largest that fits is {largest_mm:g} mm"
            else:
                advice = "it is too large to print"
            raise InvalidValue(
                f"{printable(tightest)} does not fit on {self._paper.name.capitalize()} paper with"
                f" cells of {self._cell_mm:g} mm; {advice}"
            )
        limits.at_most(_cells_to_draw(deck), limits.DRAWN_CELLS, "cells to draw")


def _largest_cell_mm(shape: Shape, paper: Paper) -> float:
    """The largest cell, to a tenth of a millimetre, with which a layer of a shape fits a page."""
    stop_if_asked()
    grid = grid_of(shape)
    height, width = grid.extent(shape.cells)[-2:]
    if grid.is_solid:
        height += _CAPTION_IN_CELLS
    largest = min(paper.width / width, paper.height / height)
    return math.floor(10 * largest / MM) / 10


def _cells_to_draw(deck: Deck) -> int:
    """How many cells a whole set has: in its tiles, regions, tables and solutions."""
    cells = _PLAYERS * sum(len(tile.shape) for tile in deck.tiles.pieces)
    for board in deck.boards.values():
        solution_cells = len(board.region) * len(board.rolls)
        cells += len(board.region) + table_cells(board) + solution_cells
    return cells


def _title(deck: Deck) -> str:
    return shortened(deck.name or "Ubongo", 40)


def _is_built_in(deck: Deck) -> bool:
    return deck.fingerprint == load_deck().fingerprint


def _paragraph(words: str) -> Figure:
    return paragraph(words, columns=88, size=4 * MM)
