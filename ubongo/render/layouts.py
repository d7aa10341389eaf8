"""Draws a puzzle's region with things on it: a layout of tiles, a cover, or a proof of none."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from ubongo.base.wording import brief, listed
from ubongo.exact.refutation.claim import is_shading
from ubongo.grids.grid import Grid
from ubongo.model.cover import Cover
from ubongo.model.faults import illegalities
from ubongo.model.layout.verify import verify
from ubongo.model.placement import Placement
from ubongo.model.proofs.explaining import marked
from ubongo.model.proofs.refutation import Refutation
from ubongo.model.puzzle import Puzzle, supplies_of, with_clues
from ubongo.model.shape import grid_of
from ubongo.model.tile import fill_of

from . import balls, paint, solids
from .figure import FAINT_INK, Figure, beside, paragraph, shortened, stacked, text, wrapped
from .paths import CELL
from .tiles import TILE_GAP, as_shown, tile_figure

_UNKNOWN_TILE_FILL = "#ccc"
_SHADED_FILL = "#5b6472"
_POSITIVE_WEIGHT_FILL = "#f2b880"
_NEGATIVE_WEIGHT_FILL = "#a9cdee"
_TRAY_SCALE = 0.6  # The *tray*, the loose tiles beside a region, is drawn at this scale.

# Each step of building a solid draws all of it again. The steps are left out if the number of
# blocks, times the volume of the region's box, is more than this.
_MOST_CUBES_IN_STEPS = 20_000
# In a step, the blocks that are built already keep this share of the tint.
_BUILT_TINT = 0.3
_HOOKED_NOTE = (
    "Step {step}: the blocks {names} cannot be lowered one by one, as they are hooked together."
    " Join them first, if they go together at all."
)
_UNDER_NOTE = "Where a piece goes under others, hold those up while you slide it in."
# A region of balls is not drawn as a whole if it is more balls across than this.
_WIDEST_PILE = 64
_STEP_SCALE = 0.7  # A step of building a pile of balls is drawn at this scale.


def puzzle_figure(puzzle: Puzzle, placements: Sequence[Placement] = ()) -> Figure:
    """A puzzle's region with these placements on it, beside the tiles that are not laid."""
    return _with_tray(layout_figure(puzzle, placements), puzzle, placements)


def layout_figure(puzzle: Puzzle, placements: Sequence[Placement], *, tint: float = 1) -> Figure:
    """A puzzle's region with these placements on it, and the cells of any faults crossed out.

    A region of balls is shown layer by layer, and then as a whole.
    """
    grid = grid_of(puzzle.region)
    faults = illegalities(verify(puzzle, placements))
    crosses = [paint.fault(fault.cells, grid, str(fault)) for fault in faults]
    layers = paint.figure(_layout_patches(puzzle, placements, tint) + crosses)
    if not grid.has_offset_layers or max(puzzle.region.size) > _WIDEST_PILE:
        return layers
    return stacked([layers, _pile_figure(puzzle, placements, tint)], gap=CELL / 2, align=0.5)


def cover_figure(cover: Cover, *, tint: float = 1) -> Figure:
    """A cover on its region. If it is solid, valid and small, steps to build it follow."""
    region = cover.puzzle.region
    layers = layout_figure(cover.puzzle, cover.placements, tint=tint)
    is_small = math.prod(region.size) * len(cover) <= _MOST_CUBES_IN_STEPS
    grid = grid_of(region)
    if grid.is_solid and is_small and verify(cover.puzzle, cover):
        building = _piling_figures if grid.has_offset_layers else _building_figures
        return stacked([layers, *building(cover, tint)], gap=CELL / 2)
    return layers


def refutation_figure(proof: Refutation) -> Figure:
    """A proof about a puzzle: its marks on the region, beside the tiles and above its argument."""
    grid = grid_of(proof.puzzle.region)
    patches = _layout_patches(proof.puzzle, ()) + _proof_patches(proof, grid)
    picture = _with_tray(paint.figure(patches), proof.puzzle, ())
    # A wide picture is shown scaled down, so its text is made larger to stay legible.
    font_size = max(16, picture.width / 50)
    argument = paragraph(str(proof), columns=70, size=font_size)
    return stacked([picture, argument], gap=font_size)


def tray_figure(
    puzzle: Puzzle, placements: Sequence[Placement], width: float, tint: float = 1
) -> Figure:
    """The tiles that are not yet laid, in lines of this width: those needed, then the spares."""
    laid = Counter(placement.tile for placement in with_clues(puzzle, placements))
    supplies = supplies_of(puzzle)
    grid = grid_of(puzzle.region)
    needed = []
    spares = []
    for name, tile in paint.shown_tiles(puzzle).items():
        supply = supplies[name]
        orientation = as_shown(tile, grid) if grid.is_solid else tile.shape
        needed_copies = supply.low - laid[name]
        spare_copies = supply.high - max(supply.low, laid[name])
        if needed_copies > 0:
            needed.append(tile_figure(tile, orientation, needed_copies, tint=tint))
        if spare_copies > 0:
            spares.append(tile_figure(tile, orientation, spare_copies, tint=tint))

    sections = []
    if needed:
        sections.append(wrapped(needed, width, TILE_GAP))
    if spares:
        heading = text("spares", 22, fill=FAINT_INK)
        sections.append(stacked([heading, wrapped(spares, width, TILE_GAP)], gap=10))
    return stacked(sections, TILE_GAP)


def _with_tray(layout: Figure, puzzle: Puzzle, placements: Sequence[Placement]) -> Figure:
    """A picture of the region, beside the tiles that are not laid if there are any."""
    tray = tray_figure(puzzle, placements, paint.LINE_WIDTH)
    if not tray.body:
        return layout
    return beside([layout, tray.scaled(_TRAY_SCALE)], TILE_GAP)


def _layout_patches(
    puzzle: Puzzle, placements: Sequence[Placement], tint: float = 1
) -> list[paint.Patch]:
    """The patches for the region, its empty optional cells, its clues and these placements."""
    grid = grid_of(puzzle.region)
    laid = with_clues(puzzle, placements)  # The clues come first.
    fills = _fills(puzzle)
    empty_optional = puzzle.optional.difference(*(placement.cells for placement in laid))
    patches = [paint.region(puzzle.region), paint.optional(empty_optional, grid)]
    for index, placement in enumerate(laid):
        name = placement.tile
        fill = fills.get(name, _UNKNOWN_TILE_FILL)
        is_clue = index < len(puzzle.clues)
        patches.append(paint.tile(placement.cells, grid, name, fill, tint=tint, is_clue=is_clue))
    return patches


def _building_figures(cover: Cover, tint: float) -> list[Figure]:
    """One figure of the steps that build a solid cover, then a note on each step that is hooked."""
    puzzle = cover.puzzle
    fills = _fills(puzzle)
    new_tint = min(1, 2 * tint)  # A step's own blocks stand out, even in a pale print.
    built: list[paint.Block] = []
    steps = []
    notes = []
    for number, placements in enumerate(solids.from_the_table_up(cover), 1):
        new_blocks = [
            paint.Block(placement.cells, placement.tile, fills[placement.tile], new_tint)
            for placement in placements
        ]
        picture = solids.figure(built + new_blocks, room=puzzle.region.cells)
        names = [shortened(block.name, 12) for block in new_blocks]
        caption = text(f"{number}. {shortened(' + '.join(names), 24)}", 20)
        steps.append(stacked([picture, caption], gap=4, align=0.5))
        if len(new_blocks) > 1:
            note = _HOOKED_NOTE.format(step=number, names=listed(names))
            notes.append(paragraph(note, columns=64, size=20))
        built += [block._replace(tint=_BUILT_TINT * tint) for block in new_blocks]
    return [wrapped(steps, 1.5 * paint.LINE_WIDTH, gap=CELL / 2), *notes]


def _pile_figure(puzzle: Puzzle, placements: Sequence[Placement], tint: float) -> Figure:
    """A region of balls as a whole, with the clues and what lies in it of these placements."""
    fills = _fills(puzzle)
    blocks = []
    for index, placement in enumerate(with_clues(puzzle, placements)):
        cells = placement.cells & puzzle.region.cells
        fill = fills.get(placement.tile, _UNKNOWN_TILE_FILL)
        is_clue = index < len(puzzle.clues)
        blocks.append(paint.Block(cells, placement.tile, fill, tint, is_clue=is_clue))
    return balls.figure(blocks, room=puzzle.region.cells)


def _piling_figures(cover: Cover, tint: float) -> list[Figure]:
    """One figure of the steps that build a cover of balls, and a note if one of them needs it."""
    puzzle = cover.puzzle
    fills = _fills(puzzle)
    order = list(balls.from_the_table_up(with_clues(puzzle, cover)))
    built: list[paint.Block] = []
    steps = []
    notes = []
    for number, placement in enumerate(order, 1):
        name = placement.tile
        block = paint.Block(placement.cells, name, fills[name], min(1, 2 * tint))
        picture = balls.figure([*built, block], puzzle.region.cells, is_step=True)
        picture = picture.scaled(_STEP_SCALE)
        words = f"{number}. {shortened(name, 12)}"
        above = [other.tile for other in order[: number - 1] if balls.rests_on(other, placement)]
        if above:
            words += f", under {shortened(' '.join(above), 12)}"
            notes = [paragraph(_UNDER_NOTE, columns=72, size=16)]
        caption = text(words, 18).within(picture.width, CELL)
        steps.append(stacked([picture, caption], gap=4, align=0.5))
        built.append(block._replace(tint=_BUILT_TINT * tint, is_named=False))
    return [wrapped(steps, 1.25 * paint.LINE_WIDTH, gap=CELL / 2), *notes]


def _fills(puzzle: Puzzle) -> dict[str, str]:
    return {name: fill_of(tile) for name, tile in paint.shown_tiles(puzzle).items()}


def _proof_patches(proof: Refutation, grid: Grid) -> list[paint.Patch]:
    """The patches for what a proof points out: dead cells, a shading, or the cells' weights."""
    if proof.kind == "dead-cell":
        return [paint.fault(marked(proof), grid, "no tile fits here")]
    if is_shading(proof):
        return [paint.shading(marked(proof), grid, _SHADED_FILL)]
    patches = []
    for weight in sorted(set(proof.weights.values()) - {0}):
        cells = [cell for cell in proof.weights if proof.weights[cell] == weight]
        fill = _POSITIVE_WEIGHT_FILL if weight > 0 else _NEGATIVE_WEIGHT_FILL
        digits = shortened(brief(weight), 8).replace("-", "\N{MINUS SIGN}")
        patches.append(paint.shading(cells, grid, fill))
        patches.append(paint.words(cells, grid, digits))
    return patches
