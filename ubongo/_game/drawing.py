"""A game as a notebook shows it."""

from __future__ import annotations

from ubongo._model.deck import Board
from ubongo._model.puzzle import Puzzle
from ubongo._render.figure import beside, shortened, stacked, text
from ubongo._render.values import layout_figure, region_figures, tray


def picture(board: Board, standing: str, tasks: dict[str, Puzzle]) -> str:
    """How the game stands, above each task in hand with its caption, or else the bare board."""
    title, rows = f"Board {shortened(board.name, 24)}: {standing}", []
    for caption, task in tasks.items():
        tiles = tray(task, (), 640).scaled(0.6)
        rows += [text(caption, 16), beside([layout_figure(task, ()), tiles], gap=30)]
    rows = rows or [beside(region_figures(board.region), gap=20)]
    card = stacked([text(title, 20, bold=True), *rows], gap=12).on("#fff", 12)
    return card.within(1200, 1200).svg(title)
