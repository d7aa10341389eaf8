"""What the picture of a puzzle means: its cells, the optional ones, and its clues.

`labels.py` finds the label on each cell. This module settles the two things that labels leave open.

A tile's name may also be a mark of a plain region, as X and 1 are for a cell and 0 is for a gap. It
is a clue where its cells have the tile's shape, and otherwise a mark. A picture that makes sense
both ways is refused.

People draw a challenge with dots for the cells that are still empty, although a dot is otherwise a
gap. So in a picture that has only clues and dots, and tiles still to lay, the dots are cells.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from ubongo.base.errors import InvalidValue, LimitExceeded
from ubongo.base.wording import brief, plural
from ubongo.grids.grid import Cell, FlatGrid
from ubongo.grids.known import grid_for
from ubongo.model.notation.sheet import GAPS
from ubongo.model.placement import Placement
from ubongo.model.tile import Supply, Tile

from . import labels
from .labels import OPTIONAL


class Drawing(NamedTuple):
    cells: list[Cell]
    optional: list[Cell]
    clues: list[Placement]


class Picture:
    """The text of a puzzle, to be read with its tiles. A flat one may be given `layers`.

    A clue is one of the `supplies`, or one of the `lent` tiles, which the puzzle has only as clues.
    """

    def __init__(
        self,
        text: str,
        grid: FlatGrid,
        supplies: Mapping[str, Supply],
        lent: Mapping[str, Supply],
        layers: int | None = None,
    ) -> None:
        self._text = text
        self._grid = grid
        self._supplies = supplies
        self._layers = layers
        most_first = sorted([*supplies.values(), *lent.values()], key=lambda supply: supply.high)
        self._stock = {supply.tile.name: supply for supply in most_first}
        self._tiles = labels.tiles_by_label(text, self._stock, grid)

    def with_every_name_a_clue(self) -> Drawing:
        return self._drawing(self._tiles)

    def read(self) -> Drawing:
        """The picture, with each name that is also a mark taken as it was meant."""
        marks = labels.marks_on(self._grid).union(GAPS)
        names = {label: tile for label, tile in self._tiles.items() if not marks.issuperset(label)}
        doubtful = self._shaped_like_their_tiles(self._tiles.keys() - names.keys())
        if not doubtful:
            return self._drawing(names)
        as_marks = None
        with suppress(InvalidValue):
            as_marks = self._drawing(names)
        with_clues = names | {label: self._tiles[label] for label in doubtful}
        if as_marks is None or not self._area_fits(as_marks):
            return self._drawing(with_clues)

        # A picture that marks its cells in another way has no need of these as marks.
        plain = self._labelled(with_clues).values()
        has_other_marks = not labels.marks_on(self._grid).isdisjoint(set(plain) - set(doubtful))
        as_clues = None
        with suppress(InvalidValue):
            as_clues = self._drawing(with_clues)
        if as_clues is None or not self._area_fits(as_clues):
            if not has_other_marks:
                return as_marks
        elif has_other_marks or as_marks.clues or self._is_the_only_cover(as_clues):
            return as_clues
        label = doubtful[0]
        meaning, mark = ("a gap", ".") if label in GAPS else ("a cell", self._grid.mark((0, 0)))
        raise InvalidValue(
            f"{brief(label)} could be a clue of tile {self._tiles[label].name!r}, or {meaning};"
            f" write {mark!r} for {meaning}, and keep {brief(label)} for a clue"
        )

    def _labelled(self, tiles: Mapping[str, Tile], gaps: str = "") -> dict[Cell, str]:
        return labels.read(self._text, tiles, self._grid, self._layers, gaps)

    def _shaped_like_their_tiles(self, candidates: Collection[str]) -> list[str]:
        """The labels that stand on some connected cells which copies of their tile would fill."""
        if not candidates:
            return []
        try:
            labelled = self._labelled(self._tiles)
        except InvalidValue:
            return []
        shaped = []
        for label in sorted(candidates):
            supply = self._stock[self._tiles[label].name]
            for placed in labels.alignments(self._text, labelled, self._tiles, self._grid):
                cells = [cell for cell, other in placed.items() if other == label]
                if labels.has_a_copy(supply, cells, grid_for(placed, self._grid)):
                    shaped.append(label)
                    break
        return shaped

    def _drawing(self, tiles: Mapping[str, Tile]) -> Drawing:
        """The picture, if just these labels are clues."""
        drawing = self._aligned(self._labelled(tiles), tiles)
        area_left, _ = self._areas_left(drawing)
        if not drawing.clues or _empty_cells(drawing) or not area_left:
            return drawing
        # Dots may be the empty cells, beside dashes for the gaps; or the other way round.
        kinds = [gap for gap in GAPS if gap not in tiles]
        dots = Counter(self._labelled(tiles, "".join(kinds)).values())
        n_dots = sum(dots[gap] for gap in kinds)
        for gaps in ["".join(kinds), *kinds]:
            if sum(dots[gap] for gap in gaps) == area_left:
                return self._aligned(self._labelled(tiles, gaps), tiles)
        raise InvalidValue(
            f"the tiles that are still to lay have {plural(area_left, 'cell')}, but the picture has"
            f" {plural(n_dots, 'dot')} and no other empty cell; write {self._grid.mark((0, 0))!r}"
            " for each empty cell and '.' for a gap"
        )

    def _aligned(self, labelled: dict[Cell, str], tiles: Mapping[str, Tile]) -> Drawing:
        """The one way in which the labels lie on the grid so that the clues have their shapes."""
        drawings = []
        refusals = []
        for placed in labels.alignments(self._text, labelled, tiles, self._grid):
            try:
                clues = labels.clues_in(placed, tiles, self._grid)
            except LimitExceeded:
                raise
            except InvalidValue as refusal:
                refusals.append(refusal)
                continue
            is_name = OPTIONAL in tiles
            optional = [cell for cell in placed if placed[cell] == OPTIONAL and not is_name]
            drawings.append(Drawing(list(placed), optional, clues))
        if not drawings:
            raise refusals[0]
        if len(drawings) > 1:
            raise InvalidValue(
                "its first triangle could point up or down; begin the picture with a line"
                f" '{labels.FIRST_TRIANGLE} ^' or '{labels.FIRST_TRIANGLE} v'"
            )
        return drawings[0]

    def _areas_left(self, drawing: Drawing) -> tuple[int, int]:
        """The least and the most that the tiles which are not clues can cover."""
        laid = Counter(clue.tile for clue in drawing.clues)
        least = most = 0
        for name, (tile, low, high) in self._supplies.items():
            least += max(0, low - laid[name]) * len(tile.shape)
            most += max(0, high - laid[name]) * len(tile.shape)
        return least, most

    def _area_fits(self, drawing: Drawing) -> bool:
        laid = Counter(clue.tile for clue in drawing.clues)
        if any(copies > self._stock[name].high for name, copies in laid.items()):
            return False
        least, most = self._areas_left(drawing)
        empty = _empty_cells(drawing)
        return least <= empty <= most + len(drawing.optional)

    def _is_the_only_cover(self, drawing: Drawing) -> bool:
        """Whether the clues fill the region, and no other tile could take their place."""
        required = sum(supply.low * len(supply.tile.shape) for supply in self._supplies.values())
        uses_every_tile = {clue.tile for clue in drawing.clues}.issuperset(self._supplies)
        return not _empty_cells(drawing) and (uses_every_tile or required == len(drawing.cells))


def _empty_cells(drawing: Drawing) -> int:
    return len(drawing.cells) - sum(len(clue.cells) for clue in drawing.clues)
