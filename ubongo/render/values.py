"""`to_svg`, which chooses the figure for each kind of value and makes a document of it."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ubongo.base import checks
from ubongo.base.errors import InvalidType, LimitExceeded
from ubongo.base.wording import brief
from ubongo.model.cover import Cover
from ubongo.model.cover_set import CoverSet
from ubongo.model.deck import Board, Deck
from ubongo.model.placement import Placement, as_placements
from ubongo.model.proofs.refutation import Refutation
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import Tile, TileSet

from . import paint
from .boards import board_figure, deck_figure
from .figure import Figure, paragraph, wrapped
from .heat import heat_map
from .layouts import cover_figure, puzzle_figure, refutation_figure
from .paths import CELL
from .tiles import TILE_GAP, as_shown, key_figures, tile_figure

# A notebook shows pictures unasked and saves them, so it gets none with more characters than this.
_LONGEST_IN_A_NOTEBOOK = 1_000_000
# A picture that is more pixels than this wide or high is shown scaled down.
_MOST_PIXELS = 1200
_TILE_SET_WIDTH = 24 * CELL  # A line of a set's tiles wraps at this width.


def to_svg(
    value: Shape | Tile | TileSet | Puzzle | Cover | Board | Deck | Refutation | CoverSet[Any, Any],
    placements: Iterable[Placement] | None = None,
    *,
    tile: str | None = None,
) -> str:
    """SVG text for a shape, tile, tile set, puzzle, cover, board, deck, refutation or cover set.

    A puzzle may have `placements` on it, which may be unfinished or wrong: tiles that are not laid
    lie beside the region, and faulty cells are crossed out. Clues have a heavy edge and a dark
    label, and optional cells have a question mark. A run of more than 64 empty rows or columns is
    drawn as three. Solid tiles are drawn in isometric view, and solid regions layer by layer from
    the top. A solid cover is drawn both ways, with the steps that build it from the table up. Balls
    are drawn layer by layer, and as a whole pile.

    A set of covers is drawn as a heat map of where each tile lies, or only the one named `tile`. A
    deck is drawn as an overview of its first regions and tiles. A notebook shows these pictures by
    itself, unless they are huge.

    >>> to_svg(load_deck().boards["B3"])[:4]
    '<svg'
    """
    if placements is not None:
        checks.instance(value, Puzzle, "what placements are drawn on")
    if tile is not None and not isinstance(value, CoverSet):
        raise InvalidType(f"a tile is chosen only from a CoverSet, not from {brief(value)}")
    match value:
        case CoverSet():
            figure = heat_map(value, tile)
        case Shape():
            figure = paint.figure([paint.region(value)])
        case Tile():
            is_solid = grid_of(value.shape).is_solid
            figure = tile_figure(value, as_shown(value) if is_solid else value.shape)
        case Puzzle():
            figure = puzzle_figure(value, as_placements(() if placements is None else placements))
        case Cover():
            figure = cover_figure(value)
        case Board():
            figure = board_figure(value)
        case TileSet():
            figure = wrapped(key_figures(value), _TILE_SET_WIDTH, TILE_GAP)
        case Deck():
            figure = deck_figure(value)
        case Refutation() if isinstance(value.puzzle, Puzzle):
            figure = refutation_figure(value)
        case Refutation():  # A proof about a plain exact-cover problem has no cells to draw.
            figure = _words_alone(str(value))
        case _:
            raise InvalidType(
                "only a Shape, Tile, TileSet, Puzzle, Cover, CoverSet, Board, Deck or Refutation"
                f" is drawn, not {brief(value)}"
            )
    return on_a_card(figure, value)


def for_a_notebook(value: Any) -> str:
    """The SVG of a value's picture; or if that would swell a notebook, of a line that says so."""
    with suppress(LimitExceeded):
        svg = to_svg(value)
        if len(svg) <= _LONGEST_IN_A_NOTEBOOK:
            return svg
    return on_a_card(_words_alone(f"{value!r} is too large to show here; see to_svg."), value)


def on_a_card(figure: Figure, value: object) -> str:
    """A value's figure as an SVG document, on white so that it shows in a dark theme too."""
    card = figure.on("#fff", margin=12)
    title = f"Tile {value.name}" if isinstance(value, Tile) else repr(value).strip("<>")
    scale = min(1, _MOST_PIXELS / max(card.width, card.height))
    return card.svg(title, scale)


def _words_alone(words: str) -> Figure:
    return paragraph(words, columns=70, size=16)
