"""Figures of the library's values, and `to_svg`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

from ubongo.base import checks, limits
from ubongo.base.arrays import chunked
from ubongo.base.errors import InvalidType, LimitExceeded
from ubongo.base.wording import brief, listed, plural, printable
from ubongo.model.cover import Cover
from ubongo.model.cover_set import CoverSet
from ubongo.model.deck import Board, Deck
from ubongo.model.faults import illegalities
from ubongo.model.layout.verify import verify
from ubongo.model.placement import Placement, as_placements
from ubongo.model.proofs.explaining import is_shading, marked
from ubongo.model.proofs.refutation import Refutation
from ubongo.model.puzzle import Puzzle, supplies_of, with_clues
from ubongo.model.shape import Shape, footprint_of, grid_of
from ubongo.model.tile import Tile, TileSet, any_solid, fill_of

from . import paint, solids
from .figure import FAINT_INK, Figure, beside, paragraph, shortened, stacked, text, wrapped
from .heat import heat_map
from .paint import CELL, shown_tiles

_LINE = 16 * CELL  # Layers and loose tiles wrap at this width.
_SHADED, _HEAVY, _LIGHT = "#5b6472", "#f2b880", "#a9cdee"
_MOST_CUBES = 20_000  # in all the steps of a solid cover
_HOOKED = (
    "Step {}: the blocks {} cannot be lowered one by one, as they are hooked together."
    " Join them first, if they go together at all."
)
_ROW_MARGIN = 12
_MOST_TEXT = 1_000_000  # in a picture that a notebook shows unasked
_MOST_SHOWN = 60  # of a deck's boards, and of its tiles
_LARGEST = 1200  # In pixels. A larger picture is shown scaled down.


def to_svg(
    value: Shape | Tile | TileSet | Puzzle | Cover | Board | Deck | Refutation | CoverSet[Any, Any],
    placements: Iterable[Placement] | None = None,
    *,
    tile: str | None = None,
) -> str:
    """SVG text for a shape, tile, tile set, puzzle, cover, board, deck, refutation or cover set.

    A puzzle may have a layout on it, unfinished or wrong: tiles that are not laid lie beside the
    region, and faulty cells are crossed out. Clues have a heavy edge and a dark label, and optional
    cells a question mark. A run of more than 64 empty rows or columns is drawn
    as three. Solid tiles are drawn in isometric view, and regions layer by layer from the top. A
    solid cover has both, with the steps that build it from the table up.

    A set of covers is a heat map of where each tile lies, or only the one named `tile`. A deck is
    a glance at its first regions and tiles. A notebook shows these pictures, unless they are huge.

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
            figure = _layers([paint.region(value)])
        case Tile():
            is_solid = grid_of(value.shape).is_solid
            figure = tile_figure(value, as_shown(value) if is_solid else value.shape)
        case Puzzle():
            figure = puzzle_figure(value, as_placements(() if placements is None else placements))
        case Cover():
            figure = cover_figure(value)
        case Board():
            figure = _board(value)
        case TileSet():
            figure = wrapped(key(value), 24 * CELL, 30)
        case Deck():
            figure = _deck(value)
        case Refutation() if not isinstance(value.puzzle, Puzzle):
            figure = paragraph(str(value), 70, 16)
        case Refutation():
            figure = _refutation(value)
        case _:
            raise InvalidType(
                "only a Shape, Tile, TileSet, Puzzle, Cover, CoverSet, Board, Deck or Refutation"
                f" is drawn, not {brief(value)}"
            )
    return on_a_card(figure, value)


def for_a_notebook(value: Any) -> str:
    """The value's picture; or if that would swell the notebook, a line of text."""
    with suppress(LimitExceeded):
        if len(whole := to_svg(value)) <= _MOST_TEXT:
            return whole
    return on_a_card(paragraph(f"{value!r} is too large to show here; see to_svg.", 70, 16), value)


def on_a_card(figure: Figure, value: object) -> str:
    """The figure of a value as a document, with a background of its own for a dark theme."""
    card = figure.on("#fff", 12)
    title = f"Tile {value.name}" if isinstance(value, Tile) else repr(value).strip("<>")
    return card.svg(title, min(1, _LARGEST / max(card.width, card.height)))


def lying_flat(tile: Tile) -> Shape:
    """The orientation with the fewest layers, and then the fewest rows."""
    return min(tile.orientations, key=lambda shape: grid_of(shape).extent(shape.cells))


@lru_cache(128)  # A deck's tables show the same tiles again and again.
def as_shown(tile: Tile, in_space: bool = False) -> Shape:
    """The orientation to show a tile in; as a solid, if it is one or goes in one."""
    if in_space or grid_of(tile.shape).is_solid:
        return solids.clearest(tile.orientations_in(3))
    return lying_flat(tile)


def caption(tile: Tile, note: str) -> str:
    """The note, after the tile's name if that is too long for a cell."""
    fits = len(printable(tile.name)) <= paint.LABEL_LENGTH
    return note if fits else f"{shortened(tile.name, 24)} {note}".strip()


def tile_figure(tile: Tile, shape: Shape, note: str = "", *, tint: float = 1) -> Figure:
    """A tile by itself, above its caption."""
    return _tile_figure(tile, fill_of(tile), shape, note, tint)


@lru_cache(128)  # Equal tiles of two sets may have different fills, so the fill is an argument.
def _tile_figure(tile: Tile, fill: str, shape: Shape, note: str, tint: float) -> Figure:
    if (grid := grid_of(shape)).is_solid:
        figure = solids.figure([solids.Block(shape.cells, tile.name, fill, tint)])
    else:
        figure = _layers([paint.tile(shape.cells, grid.layer, tile.name, fill, tint=tint)])
    note = caption(tile, note)
    return stacked([figure, text(note, 20)], gap=4) if note else figure


def key(tiles: TileSet) -> Iterator[Figure]:
    """Each tile of a set with its name, and its number of copies."""
    in_space, copies = any_solid(tiles), tiles.copies
    return (tile_figure(t, as_shown(t, in_space), _times(copies[n])) for n, t in tiles.items())


def layout_figure(puzzle: Puzzle, placements: Sequence[Placement], *, tint: float = 1) -> Figure:
    """The region, with the placements on it and their faults marked."""
    grid, faults = grid_of(puzzle.region).layer, illegalities(verify(puzzle, placements))
    crosses = [paint.fault(fault.cells, grid, str(fault)) for fault in faults]
    return _layers([*_laid(puzzle, placements, tint), *crosses])


def _laid(puzzle: Puzzle, placements: Sequence[Placement], tint: float = 1) -> list[paint.Patch]:
    """The region with its optional cells, its clues and these placements."""
    grid, laid = grid_of(puzzle.region).layer, with_clues(puzzle, placements)
    colors = {name: fill_of(tile) for name, tile in shown_tiles(puzzle).items()}
    empty = puzzle.optional.difference(*(p.cells for p in laid))
    patches = [paint.region(puzzle.region), paint.optional(empty, grid)]
    for number, one in enumerate(laid):
        color, is_clue = colors.get(one.tile, "#ccc"), number < len(puzzle.clues)
        patches.append(paint.tile(one.cells, grid, one.tile, color, tint=tint, is_clue=is_clue))
    return patches


def cover_figure(cover: Cover, *, tint: float = 1) -> Figure:
    """A cover. For a solid, its layers and then the steps that build it."""
    puzzle, region = cover.puzzle, cover.puzzle.region
    layers = layout_figure(puzzle, cover.placements, tint=tint)
    is_compact = math.prod(region.size) * len(cover) <= _MOST_CUBES
    if not (grid_of(region).is_solid and is_compact and verify(puzzle, cover)):
        return layers
    steps: list[Figure] = []
    built: list[solids.Block] = []
    tiles = shown_tiles(puzzle)
    notes = []
    for number, step in enumerate(solids.from_the_table_up(with_clues(puzzle, cover)), 1):
        blocks = [
            solids.Block(one.cells, one.tile, fill_of(tiles[one.tile]), min(1, 2 * tint))
            for one in step
        ]
        picture = solids.figure([*built, *blocks], region.cells)
        names = [shortened(one.tile, 12) for one in step]
        words = f"{number}. {shortened(' + '.join(names), 24)}"
        steps.append(stacked([picture, text(words, 20)], gap=4, align=0.5))
        built += [block._replace(tint=0.3 * tint) for block in blocks]
        if len(step) > 1:
            notes.append(paragraph(_HOOKED.format(number, listed(names)), 64, 20))
    return stacked([layers, wrapped(steps, 1.5 * _LINE, CELL / 2), *notes], gap=CELL / 2)


def region_figures(region: Shape) -> list[Figure]:
    """A board's region. Equal layers are one footprint, with its height."""
    if not (footprint := footprint_of(region)):
        return paint.panels([paint.region(region)])
    (panel,) = paint.panels([paint.region(footprint)])
    height = text(f"{plural(region.size[0], 'layer')} high", 16, bold=True)
    return [stacked([panel, height.within(1.3 * panel.width, CELL)._replace(width=panel.width)], 4)]


def table_cells(board: Board) -> int:
    """How many cells a drawing of the board's table holds."""
    return sum(len(board.tiles[name].shape) for names in board.rolls for name in set(names))


def table_rows(
    board: Board, *, tint: float = 1, height: float = 0, struck: Container[int] = ()
) -> list[Figure]:
    """Each roll's number and tiles. The rows are equally wide, and at least `height` high.

    A line is drawn through the rolls in `struck`.
    """
    limits.at_most(table_cells(board), limits.DRAWN_CELLS, "cells to draw")
    rolls = [list(Counter(names).items()) for names in board.rolls]
    tiles, in_space = board.tiles, grid_of(board.region).is_solid
    drawn = {
        (name, n): tile_figure(tiles[name], as_shown(tiles[name], in_space), _times(n), tint=tint)
        for name, n in {entry for roll in rolls for entry in roll}
    }
    slot = max((figure.width for figure in drawn.values()), default=CELL)
    heights = [max([drawn[entry].height for entry in roll], default=0) for roll in rolls]
    sets = [
        wrapped([drawn[entry].centred(slot, tallest) for entry in roll], 6 * (slot + 28), 28)
        for roll, tallest in zip(rolls, heights, strict=True)
    ]
    numbers = [text(str(roll), 56, bold=True) for roll in range(1, len(rolls) + 1)]
    width = max(figure.width for figure in sets)
    least = max(height - 2 * _ROW_MARGIN, min(3 * CELL, max(figure.height for figure in sets)))
    rows = [
        beside(
            [
                number.centred(numbers[-1].width + 16, number.height),
                row.centred(row.width, max(row.height, least))._replace(width=width),
            ],
            gap=20,
        ).on("#f0f1f3" if index % 2 == 0 else "none", _ROW_MARGIN)
        for index, (number, row) in enumerate(zip(numbers, sets, strict=True))
    ]
    return [row.struck_out() if roll in struck else row for roll, row in enumerate(rows, 1)]


def in_columns(rows: Sequence[Figure], columns: int, gap: float) -> Figure:
    """Rows that are read down each column in turn."""
    parts = chunked(rows, math.ceil(len(rows) / columns))
    return beside((stacked(part, 0) for part in parts), gap, align=0)


def _times(copies: int) -> str:
    return f"\N{MULTIPLICATION SIGN}{copies}" if copies > 1 else ""


def _layers(patches: Sequence[paint.Patch]) -> Figure:
    return wrapped(paint.panels(patches), _LINE, CELL / 2)


def puzzle_figure(puzzle: Puzzle, placements: Sequence[Placement] = ()) -> Figure:
    return _with_tray(layout_figure(puzzle, placements), puzzle, placements)


def _refutation(proof: Refutation) -> Figure:
    """The region with its shading or weights, beside the tiles and above the argument."""
    region, cells = proof.puzzle.region, marked(proof)
    grid, patches = grid_of(region).layer, _laid(proof.puzzle, ())
    if proof.kind == "dead-cell":
        patches.append(paint.fault(cells, grid, "no tile fits here"))
    elif is_shading(proof):
        patches.append(paint.shading(cells, grid, _SHADED))
    else:
        for weight in sorted(set(proof.weights.values()) - {0}):
            alike = [cell for cell, its in proof.weights.items() if its == weight]
            patches.append(paint.shading(alike, grid, _HEAVY if weight > 0 else _LIGHT))
            shown = shortened(brief(weight), 8).replace("-", "\N{MINUS SIGN}")
            patches.append(paint.words(alike, grid, shown))
    picture = _with_tray(_layers(patches), proof.puzzle, ())
    size = max(16, picture.width / 50)
    return stacked([picture, paragraph(str(proof), 70, size)], gap=size)


def _with_tray(layout: Figure, puzzle: Puzzle, placements: Sequence[Placement]) -> Figure:
    """A picture of the region, with the tiles that are not laid beside it."""
    loose = tray(puzzle, placements, _LINE)
    return beside([layout, loose.scaled(0.6)], gap=30) if loose.body else layout


def tray(puzzle: Puzzle, placements: Sequence[Placement], width: float, tint: float = 1) -> Figure:
    """The tiles that are not laid."""
    laid = Counter(placement.tile for placement in with_clues(puzzle, placements))
    needed, spare = [], []
    for name, tile in shown_tiles(puzzle).items():
        supply = supplies_of(puzzle)[name]
        shape = as_shown(tile, True) if grid_of(puzzle.region).is_solid else tile.shape
        if (left := supply.low - laid[name]) > 0:
            needed.append(tile_figure(tile, shape, _times(left), tint=tint))
        if (left := supply.high - max(supply.low, laid[name])) > 0:
            spare.append(tile_figure(tile, shape, _times(left), tint=tint))
    rows = [wrapped(needed, width, 30)] if needed else []
    if spare:
        rows.append(stacked([text("spares", 22, fill=FAINT_INK), wrapped(spare, width, 30)], 10))
    return stacked(rows, 30)


def _board(board: Board) -> Figure:
    name = text(shortened(board.name, 24), 32, bold=True)
    region = wrapped(region_figures(board.region), _LINE, CELL / 2)
    table = in_columns(table_rows(board), 2 if len(board.rolls) > 6 else 1, CELL).scaled(0.35)
    return beside([stacked([name, region], gap=12), table], gap=24, align=0)


def _deck(deck: Deck) -> Figure:
    def named(board: Board) -> Figure:
        region = wrapped(region_figures(board.region), _LINE, CELL / 2).within(_LINE, _LINE)
        return stacked([text(shortened(board.name, 12), 36, bold=True), region], gap=12)

    def firsts(figures: Iterator[Figure], total: int, noun: str) -> Figure:
        shown = wrapped(islice(figures, _MOST_SHOWN), 48 * CELL, 30)
        rest = text(f"{plural(total - _MOST_SHOWN, noun)} not shown", 36, fill=FAINT_INK)
        return (stacked([shown, rest], 30) if total > _MOST_SHOWN else shown).scaled(0.4)

    title = text(shortened(deck.name or "Deck", 60), 22, bold=True)
    regions = firsts(map(named, deck.boards.values()), len(deck.boards), "board")
    return stacked([title, regions, firsts(key(deck.tiles), len(deck.tiles), "tile")], 24)
