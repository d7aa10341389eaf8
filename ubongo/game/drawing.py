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
    """Return SVG with a title that says how the game is `standing`, above the tasks in hand.

    `tasks` has each puzzle under its caption. If there is none, the bare board is drawn.
    """
    board_name = shortened(board.name, _LONGEST_BOARD_NAME)
    rows = [text(f"Board {board_name}: {standing}", _TITLE_SIZE, bold=True)]
    for caption, puzzle in tasks.items():
        rows.append(stacked([text(caption, _CAPTION_SIZE), puzzle_figure(puzzle)], _GAP))
    if not tasks:
        rows += region_figures(board.region)
    return on_a_card(stacked(rows, _GAP), board)
