"""A region file as the commands read it: a plain region, or a puzzle with clues.

A picture can be read in two ways. In a plain region, marks such as "#" and "X" are cells to
cover. In a puzzle, a tile's name is a clue: the tile is already laid there. Where a tile is named
"X", the same picture may be either, so this module tries both.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from ubongo.base.errors import InvalidFile, InvalidValue, LimitExceeded, UbongoError
from ubongo.grids.grid import Grid, GridName
from ubongo.grids.known import BY_NAME, grid_named
from ubongo.model.notation import grid_line
from ubongo.model.notation.sheet import GAPS
from ubongo.model.pictures.labels import FIRST_TRIANGLE, OPTIONAL, marks_on
from ubongo.model.puzzle import Puzzle, puzzle_from_picture
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import Tile, TileSet, any_solid, grid_of_tiles

from .plain import region_in

_USUAL_LAYERS = 2  # Ubongo 3D fills each footprint two layers high.
_COMMENT = re.compile("(^| );.*", re.MULTILINE)


class RegionFile:
    """The `text` of a region file, to be read for a `box` of tiles. `name` is for messages.

    A flat picture is stacked `layers` high. By default that happens only for a box with solid
    tiles. With `names_are_clues`, no tile's name is ever taken for a plain mark. The picture is on
    the `grid`, or else on that of the tiles, unless its first line names one.
    """

    def __init__(
        self,
        text: str,
        name: str,
        box: TileSet,
        layers: int | None = None,
        names_are_clues: bool = False,
        grid: GridName | None = None,
    ) -> None:
        expected = grid_of_tiles(box) if grid is None else grid_named(grid)
        try:
            self._grid, self._text = grid_line.read(text, expected)
        except InvalidValue as error:
            raise InvalidFile(name, [str(error)]) from None
        self._name = name
        self._box = box
        self._layers = layers
        self._names_are_clues = names_are_clues
        # The labels are the tile names, and the signs of a puzzle's picture, that the text has.
        picture = _COMMENT.sub("", self._text)
        self._labels = [label for label in (*box, OPTIONAL, FIRST_TRIANGLE) if label in picture]

    def puzzle(self, tiles: Iterable[Tile] = (), spares: Iterable[Tile] = ()) -> Puzzle:
        """Return the picture with these tiles, and any more from the box that its clues need."""
        if not self._labels:
            return Puzzle(self._plain_region, tiles, spares)
        plain_marks = marks_on(self._grid).union(GAPS)
        may_be_plain = plain_marks.issuperset(self._labels)
        try:
            puzzle = puzzle_from_picture(
                self._text,
                tuple(tiles),
                tuple(spares),
                grid=self._grid,
                lent=self._box.pieces,
                layers=self._layers_of_a_footprint,
                names_are_clues=self._names_are_clues,
            )
        except LimitExceeded:
            raise
        except InvalidValue as error:
            if may_be_plain:
                _ = self._plain_region  # If this fails too, its error says more.
            raise InvalidFile(self._name, [str(error)]) from None
        if may_be_plain and not puzzle.clues:
            return Puzzle(self._plain_region, puzzle.tiles, puzzle.spares)
        return puzzle

    def with_whole_box(self) -> Puzzle:
        """Return the picture as a puzzle for which no tiles were named: the whole box is spare.

        In a challenge, though, the dots are cells to fill, and all the tiles are used. That reading
        is returned if it has more cells, or if it is the only sound one.
        """
        challenge = self._as_challenge()
        try:
            with_spares = self.puzzle(spares=self._box.pieces)
        except InvalidValue:
            if challenge is None:
                raise
            return challenge
        if challenge is not None and len(challenge.region) > len(with_spares.region):
            return challenge
        return with_spares

    def _as_challenge(self) -> Puzzle | None:
        """Return the picture with every tile of the box, or None unless it is sound, with clues."""
        try:
            puzzle = self.puzzle(self._box.pieces)
        except InvalidValue:
            return None
        return puzzle if puzzle.clues else None

    def region(self) -> Shape:
        """Return the picture as a plain region. One with a clue is refused."""
        region = self._plain_region
        if self._has_clues():
            cause = f"{self._labels[0]!r} is drawn as a clue, but this command takes a plain region"
            raise InvalidFile(self._name, [f"{cause}; write '#' for a cell and '.' for a gap"])
        return region

    def _has_clues(self) -> bool:
        try:
            return bool(self.with_whole_box().clues)
        except InvalidValue:
            return False

    @property
    def _layers_of_a_footprint(self) -> int | None:
        """How high a flat picture is stacked, or None if it stays flat."""
        if self._layers is None and any_solid(self._box):
            return _USUAL_LAYERS
        return self._layers

    @cached_property
    def _plain_region(self) -> Shape:
        """The picture read with no clues, and stacked if it should be."""
        try:
            shape = region_in(self._text, self._name, self._grid)
        except InvalidFile as error:
            grid = self._grid_that_fits()
            if grid is None:
                raise
            advice = f"It would be right on the {grid.name} grid, with --tiles for that grid."
            raise InvalidValue(f"{error}\n{advice}") from None
        layers = self._layers if grid_of(shape).is_solid else self._layers_of_a_footprint
        return shape if layers is None else shape.stacked(layers)

    def _grid_that_fits(self) -> Grid | None:
        """Return the first grid on which the picture is a sound region, or None."""
        for grid in BY_NAME.values():
            try:
                if region_in(self._text, "", grid):
                    return grid
            except UbongoError:
                continue
        return None
