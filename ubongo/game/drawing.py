"""The picture of a game that a notebook shows."""

from __future__ import annotations

from ubongo.model.deck import Board
from ubongo.model.puzzle import Puzzle
from ubongo.render.boards import region_figures
from ubongo.render.figure import shortened, stacked, text
from ubongo.render.layouts import puzzle_figure
from ubongo.render.values import on_a_card

_LONGEST_BOARD_NAME = 24
_TITLE_SIZE = 20
_CAPTION_SIZE = 16
_GAP = 12


def picture(board: Board, standing: str, tasks: dict[str, Puzzle]) -> str:
    """Return SVG with a title, above the tasks in hand.

    `standing` is the end of the title, such as "0-1, race". `tasks` maps a caption to each puzzle.
    If it is empty, the bare board is drawn.
    """
    board_name = shortened(board.name, _LONGEST_BOARD_NAME)
    rows = [text(f"Board {board_name}: {standing}", _TITLE_SIZE, bold=True)]
    for caption, puzzle in tasks.items():
        rows.append(stacked([text(caption, _CAPTION_SIZE), puzzle_figure(puzzle)], _GAP))
    if not tasks:
        rows += region_figures(board.region)
    return on_a_card(stacked(rows, _GAP), board)
