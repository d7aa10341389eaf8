"""A game as a notebook shows it."""

from __future__ import annotations

from ubongo.model.deck import Board
from ubongo.model.puzzle import Puzzle
from ubongo.render.figure import shortened, stacked, text
from ubongo.render.values import on_a_card, puzzle_figure, region_figures


def picture(board: Board, standing: str, tasks: dict[str, Puzzle]) -> str:
    """How the game stands, above each task in hand with its caption, or else the bare board."""
    title = text(f"Board {shortened(board.name, 24)}: {standing}", 20, bold=True)
    rows = [stacked([text(words, 16), puzzle_figure(task)], 12) for words, task in tasks.items()]
    return on_a_card(stacked([title, *(rows or region_figures(board.region))], 12), board)
