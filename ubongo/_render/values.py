"""Figures of the library's values, and `to_svg`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from ubongo._base import checks, limits
from ubongo._base.errors import InvalidType
from ubongo._base.wording import brief, printable
from ubongo._model.cover import Cover
from ubongo._model.deck import Board
from ubongo._model.explaining import is_shading, marked
from ubongo._model.placement import Placement, as_placements
from ubongo._model.puzzle import Puzzle, supplies_of
from ubongo._model.refutation import Refutation
from ubongo._model.shape import Shape, grid_of
from ubongo._model.tile import Tile, TileSet, fill_of
from ubongo._model.verify import Verdict, verify

from . import paint
from .figure import FAINT_INK, Figure, beside, paragraph, shortened, stacked, text, wrapped
from .paint import CELL

_LINE = 16 * CELL  # Layers and loose tiles wrap at this width.
_SHADED, _HEAVY, _LIGHT = "#5b6472", "#f2b880", "#a9cdee"
_LARGEST = 1200  # In pixels. A larger picture is shown scaled down.


def to_svg(
    value: Shape | Tile | TileSet | Puzzle | Cover | Board | Refutation,
    placements: Iterable[Placement] | None = None,
) -> str:
    """SVG text for a shape, tile, tile set, puzzle, cover, board or refutation.

    A puzzle may have a layout on it, unfinished or wrong: tiles that are not laid lie beside the
    region, and faulty cells are crossed out. Solids are drawn layer by layer. A run of more than 64
    empty rows or columns is drawn as three.
    """
    if placements is not None:
        checks.instance(value, Puzzle, "what placements are drawn on")
    match value:
        case Shape():
            figure = _layers([paint.region(value)])
        case Tile():
            figure = tile_figure(value, value.shape)
        case Puzzle():
            figure = _puzzle(value, as_placements(() if placements is None else placements))
        case Cover():
            figure = layout_figure(value.puzzle, value.placements)
        case Board():
            figure = _board(value)
        case TileSet():
            figure = wrapped(key(value), 24 * CELL, 30)
        case Refutation():
            figure = _refutation(value)
        case _:
            raise InvalidType(
                "only a Shape, Tile, TileSet, Puzzle, Cover, Board or Refutation is drawn,"
                f" not {brief(value)}"
            )
    card = figure.on("#fff", 12)  # A background of its own, for notebooks with a dark theme.
    title = f"Tile {value.name}" if isinstance(value, Tile) else repr(value).strip("<>")
    return card.svg(title, min(1, _LARGEST / max(card.width, card.height)))


def lying_flat(tile: Tile) -> Shape:
    """The orientation with the fewest layers, and then the fewest rows."""
    return min(tile.orientations, key=lambda shape: shape.size)


def caption(tile: Tile, note: str) -> str:
    """The note, after the tile's name if that is too long for a cell."""
    fits = len(printable(tile.name)) <= paint.LABEL_LENGTH
    return note if fits else f"{shortened(tile.name, 24)} {note}".strip()


def tile_figure(tile: Tile, shape: Shape, note: str = "", *, tint: float = 1) -> Figure:
    """A tile by itself, above its caption."""
    patch = paint.tile(shape.cells, grid_of(shape).layer, tile.name, fill_of(tile), tint=tint)
    figure = _layers([patch], gap=8)
    note = caption(tile, note)
    return stacked([figure, text(note, 20)], gap=4) if note else figure


def key(tiles: TileSet) -> list[Figure]:
    """Each tile of a set with its name, and its number of copies."""
    return [tile_figure(t, lying_flat(t), _times(tiles.copies[name])) for name, t in tiles.items()]


def layout_figure(puzzle: Puzzle, placements: Sequence[Placement], *, tint: float = 1) -> Figure:
    """The region, with the placements on it and their faults marked."""
    grid = grid_of(puzzle.region).layer
    colors = {name: fill_of(supply.tile) for name, supply in supplies_of(puzzle).items()}
    faults = [f for f in verify(puzzle, placements).faults if not Verdict((f,)).legal]
    return _layers(
        [
            paint.region(puzzle.region),
            *(
                paint.tile(p.cells, grid, p.tile, colors.get(p.tile, "#ccc"), tint=tint)
                for p in placements
            ),
            *(paint.fault(fault.cells, grid, str(fault)) for fault in faults),
        ]
    )


def table_cells(board: Board) -> int:
    """How many cells a drawing of the board's table holds."""
    return sum(len(board.tiles[name].shape) for names in board.rolls for name in set(names))


def table_rows(board: Board, *, tint: float = 1) -> list[Figure]:
    """A figure for each roll: its number and its tiles. All are of one width."""
    limits.at_most(table_cells(board), limits.DRAWN_CELLS, "cells to draw")
    rolls = [list(Counter(names).items()) for names in board.rolls]
    drawn = {
        (name, n): tile_figure(
            board.tiles[name], lying_flat(board.tiles[name]), _times(n), tint=tint
        )
        for name, n in {entry for roll in rolls for entry in roll}
    }
    slot = max((figure.width for figure in drawn.values()), default=CELL)
    sets = [
        wrapped((drawn[e].centred(slot, _height(drawn, roll)) for e in roll), 6 * (slot + 28), 28)
        for roll in rolls
    ]
    numbers = [text(str(roll), 56, bold=True) for roll in range(1, len(rolls) + 1)]
    width = max(figure.width for figure in sets)
    least = min(3 * CELL, max(figure.height for figure in sets))
    return [
        beside(
            [
                number.centred(numbers[-1].width + 16, number.height),
                tiles.centred(tiles.width, max(tiles.height, least))._replace(width=width),
            ],
            gap=20,
        ).on("#f0f1f3" if index % 2 == 0 else "none", 12)
        for index, (number, tiles) in enumerate(zip(numbers, sets, strict=True))
    ]


def in_columns(rows: Sequence[Figure], columns: int, gap: float) -> Figure:
    """Rows that are read down each column in turn."""
    length = -(-len(rows) // columns)
    parts = (stacked(rows[start : start + length], 0) for start in range(0, len(rows), length))
    return beside(parts, gap, align=0)


def _height(drawn: dict[tuple[str, int], Figure], roll: list[tuple[str, int]]) -> float:
    return max(drawn[entry].height for entry in roll)


def _times(copies: int) -> str:
    return f"\N{MULTIPLICATION SIGN}{copies}" if copies > 1 else ""


def _layers(patches: Sequence[paint.Patch], gap: float = CELL / 2) -> Figure:
    return wrapped(paint.panels(patches), _LINE, gap)


def _puzzle(puzzle: Puzzle, placements: Sequence[Placement]) -> Figure:
    return _with_tray(layout_figure(puzzle, placements), puzzle, placements)


def _refutation(proof: Refutation) -> Figure:
    """The region with its shading or weights, beside the tiles and above the argument."""
    region, cells = proof.puzzle.region, marked(proof)
    grid, patches = grid_of(region).layer, [paint.region(region)]
    if proof.kind == "dead-cell":
        patches.append(paint.fault(cells, grid, "no tile fits here"))
    elif is_shading(proof):
        patches.append(paint.shading(cells, grid, _SHADED))
    else:
        for weight in sorted(set(proof.weights.values()) - {0}):
            alike = [cell for cell in cells if proof.weights[cell] == weight]
            patches.append(paint.shading(alike, grid, _HEAVY if weight > 0 else _LIGHT))
            patches.append(paint.numbers(alike, grid, weight))
    picture = _with_tray(_layers(patches), proof.puzzle, ())
    size = max(16, picture.width / 50)
    return stacked([picture, paragraph(str(proof), 70, size)], gap=size)


def _with_tray(layout: Figure, puzzle: Puzzle, placements: Sequence[Placement]) -> Figure:
    """A picture of the region, with the tiles that are not laid beside it."""
    laid = Counter(placement.tile for placement in placements)
    needed, spare = [], []
    for name, supply in supplies_of(puzzle).items():
        tile = supply.tile
        if (left := supply.low - laid[name]) > 0:
            needed.append(tile_figure(tile, tile.shape, _times(left)))
        if (left := supply.high - max(supply.low, laid[name])) > 0:
            spare.append(tile_figure(tile, tile.shape, _times(left)))
    tray = [wrapped(needed, _LINE, 30)] if needed else []
    if spare:
        tray.append(stacked([text("spares", 22, fill=FAINT_INK), wrapped(spare, _LINE, 30)], 10))
    return beside([layout, stacked(tray, 30).scaled(0.6)], gap=30) if tray else layout


def _board(board: Board) -> Figure:
    name = text(shortened(board.name, 24), 32, bold=True)
    region = _layers([paint.region(board.region)])
    table = in_columns(table_rows(board), 2 if len(board.rolls) > 6 else 1, CELL).scaled(0.35)
    return beside([stacked([name, region], gap=12), table], gap=24, align=0)
