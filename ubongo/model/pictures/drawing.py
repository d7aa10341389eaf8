"""What the picture of a puzzle means: its cells, the optional ones, and its clues.

`reading.py` finds the label on each cell. This module settles two things that labels leave open.

A tile's name may also be a mark of a plain region, as X and 1 are for a cell and 0 is for a gap. It
is a clue where its cells have the tile's shape, and otherwise a mark. A picture that makes sense
both ways is refused. With the pentominoes, twenty X in a row are cells, and a cross of five X among
"#" is a clue.

People draw a challenge with dots for the cells that are still empty, although a dot is otherwise a
gap. So in a picture that has only clues and dots, and tiles still to lay, the dots are cells. With
three dominoes D, "DD./..." is a box of six cells.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ubongo.base.errors import InvalidValue, LimitExceeded
from ubongo.base.wording import brief, plural
from ubongo.grids.grid import Cell, Grid
from ubongo.grids.known import grid_for
from ubongo.model.notation.sheet import GAPS
from ubongo.model.placement import Placement
from ubongo.model.tile import Supply, Tile

from .clues import clues_in, has_a_copy
from .labels import FIRST_TRIANGLE, OPTIONAL, alignments, marks_on, tiles_by_label
from .reading import read_labels


class Drawing(NamedTuple):
    """One reading of a picture: all the region's cells, those that are optional, and the clues."""

    cells: list[Cell]
    optional: list[Cell]
    clues: list[Placement]

    @property
    def empty_area(self) -> int:
        """How many cells no clue covers."""
        return len(self.cells) - sum(len(clue.cells) for clue in self.clues)


class Picture:
    """The text of a puzzle, to be read with its tiles. A flat one may be given `layers`.

    A clue is one of the `supplies`, or one of the `lent` tiles, which the puzzle has only as clues.
    Several methods try a reading in which only some labels are clues. They take those labels, with
    the tile of each, as `clue_tiles`.
    """

    def __init__(
        self,
        text: str,
        grid: Grid,
        supplies: Mapping[str, Supply],
        lent: Mapping[str, Supply],
        layers: int | None = None,
    ) -> None:
        self._text = text
        self._grid = grid
        self._supplies = supplies
        self._layers = layers
        # The stock has every tile that may be a clue. Of two supplies of a tile, the larger counts.
        by_copies = sorted([*supplies.values(), *lent.values()], key=lambda supply: supply.high)
        self._stock = {supply.tile.name: supply for supply in by_copies}
        self._tiles = tiles_by_label(text, self._stock, grid)

    def with_every_name_a_clue(self) -> Drawing:
        """The picture, with no tile's name taken for a mark."""
        return self._drawing(self._tiles)

    def read(self) -> Drawing:
        """The picture, with each name that is also a mark taken as it was meant."""
        marks = marks_on(self._grid).union(GAPS)
        certain = {label: tile for label, tile in self._tiles.items() if not set(label) <= marks}
        doubtful = self._shaped_like_their_tiles(self._tiles.keys() - certain.keys())
        if not doubtful:
            return self._drawing(certain)
        with_doubtful = certain | {label: self._tiles[label] for label in doubtful}

        as_marks = self._plausible_drawing(certain)
        if as_marks is None:
            return self._drawing(with_doubtful)

        # A picture that marks its cells in another way has no need of these labels as marks.
        other_labels = set(self._labels(with_doubtful).values()).difference(doubtful)
        has_other_marks = not other_labels.isdisjoint(marks_on(self._grid))
        as_clues = self._plausible_drawing(with_doubtful)
        if as_clues is None:
            # Only the marks make sense. But beside other marks, as in "00#/###", the label may
            # still be meant as a clue, of a puzzle that was given the wrong tiles.
            if has_other_marks:
                raise self._ambiguous(doubtful[0])
            return as_marks

        # Both readings make sense. Clues win if the picture has other marks for its cells, or other
        # clues, or if solving it with marks could only give those clues back.
        if has_other_marks or as_marks.clues or self._is_the_only_cover(as_clues):
            return as_clues
        raise self._ambiguous(doubtful[0])

    def _ambiguous(self, label: str) -> InvalidValue:
        """The error for a label that could be a clue or a mark."""
        if label in GAPS:
            meaning = "a gap"
            mark = "."
        else:
            meaning = "a cell"
            mark = self._grid.mark((0, 0))
        return InvalidValue(
            f"{brief(label)} could be a clue of tile {self._tiles[label].name!r}, or {meaning};"
            f" write {mark!r} for {meaning}, and keep {brief(label)} for a clue"
        )

    def _labels(self, clue_tiles: Mapping[str, Tile], gaps: str = "") -> dict[Cell, str]:
        """The label on each cell. The marks in `gaps` are read as cells too."""
        return read_labels(self._text, clue_tiles, self._grid, self._layers, gaps)

    def _shaped_like_their_tiles(self, candidates: Collection[str]) -> list[str]:
        """The labels that stand on some connected cells which copies of their tile would fill."""
        if not candidates:
            return []
        try:
            labels = self._labels(self._tiles)
        except InvalidValue:
            return []
        ways = alignments(self._text, labels, self._tiles, self._grid)
        return [
            label
            for label in sorted(candidates)
            if any(self._shows_a_copy(label, aligned) for aligned in ways)
        ]

    def _shows_a_copy(self, label: str, labels: Mapping[Cell, str]) -> bool:
        supply = self._stock[self._tiles[label].name]
        cells = [cell for cell in labels if labels[cell] == label]
        return has_a_copy(supply, cells, grid_for(labels, self._grid))

    def _plausible_drawing(self, clue_tiles: Mapping[str, Tile]) -> Drawing | None:
        """The picture with these clues, or None if it cannot be read so or its area is wrong."""
        try:
            drawing = self._drawing(clue_tiles)
        except InvalidValue:
            return None
        return drawing if self._area_fits(drawing) else None

    def _drawing(self, clue_tiles: Mapping[str, Tile]) -> Drawing:
        """The picture with these clues. If it is a challenge drawn with dots, they are cells."""
        drawing = self._aligned(self._labels(clue_tiles), clue_tiles)
        area_to_lay, _ = self._area_to_lay(drawing)
        has_only_clues = bool(drawing.clues) and drawing.empty_area == 0
        if has_only_clues and area_to_lay > 0:
            return self._with_dots_as_cells(clue_tiles, area_to_lay)
        return drawing

    def _with_dots_as_cells(self, clue_tiles: Mapping[str, Tile], area_to_lay: int) -> Drawing:
        """The picture, with those marks of a gap read as cells that have just the area to lay.

        All such marks are tried together first, and then each alone: in "AA.-/...-" the dots are
        the empty cells and the dashes are gaps, but it could be the other way round.
        """
        all_gaps = "".join(gap for gap in GAPS if gap not in clue_tiles)
        area_by_label = Counter(self._labels(clue_tiles, all_gaps).values())
        for gaps in [all_gaps, *all_gaps]:
            if sum(area_by_label[gap] for gap in gaps) == area_to_lay:
                return self._aligned(self._labels(clue_tiles, gaps), clue_tiles)
        n_dots = sum(area_by_label[gap] for gap in all_gaps)
        raise InvalidValue(
            f"the tiles that are still to lay have {plural(area_to_lay, 'cell')}, but the picture"
            f" has {plural(n_dots, 'dot')} and no other empty cell;"
            f" write {self._grid.mark((0, 0))!r} for each empty cell and '.' for a gap"
        )

    def _aligned(self, labels: dict[Cell, str], clue_tiles: Mapping[str, Tile]) -> Drawing:
        """The one way in which the labels lie on the grid so that the clues have their shapes."""
        drawings = []
        refusals = []
        for aligned in alignments(self._text, labels, clue_tiles, self._grid):
            try:
                clues = clues_in(aligned, clue_tiles, self._grid)
            except LimitExceeded:
                raise
            except InvalidValue as refusal:
                refusals.append(refusal)
                continue
            optional = []
            if OPTIONAL not in clue_tiles:  # A tile may be named "?".
                optional = [cell for cell, label in aligned.items() if label == OPTIONAL]
            drawings.append(Drawing(list(aligned), optional, clues))
        if not drawings:
            raise refusals[0]
        if len(drawings) > 1:
            raise InvalidValue(
                "its first triangle could point up or down; begin the picture with a line"
                f" '{FIRST_TRIANGLE} ^' or '{FIRST_TRIANGLE} v'"
            )
        return drawings[0]

    def _area_to_lay(self, drawing: Drawing) -> tuple[int, int]:
        """The least and the most that the tiles which are not clues can cover."""
        laid = Counter(clue.tile for clue in drawing.clues)
        least = 0
        most = 0
        for name, supply in self._supplies.items():
            area = len(supply.tile.shape)
            least += max(0, supply.low - laid[name]) * area
            most += max(0, supply.high - laid[name]) * area
        return least, most

    def _area_fits(self, drawing: Drawing) -> bool:
        """Whether there are tiles for all the clues, and the rest have the area that is empty."""
        laid = Counter(clue.tile for clue in drawing.clues)
        if any(copies > self._stock[name].high for name, copies in laid.items()):
            return False
        least, most = self._area_to_lay(drawing)
        return least <= drawing.empty_area <= most + len(drawing.optional)

    def _is_the_only_cover(self, drawing: Drawing) -> bool:
        """Whether the clues fill all that must be filled, and no other tile could replace them."""
        if drawing.empty_area > len(drawing.optional):
            return False
        uses_every_tile = {clue.tile for clue in drawing.clues}.issuperset(self._supplies)
        required_area = sum(
            supply.low * len(supply.tile.shape) for supply in self._supplies.values()
        )
        if drawing.optional:
            return required_area == len(drawing.cells) - len(drawing.optional)
        return uses_every_tile or required_area == len(drawing.cells)
