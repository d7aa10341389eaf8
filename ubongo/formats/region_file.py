"""A region file as the commands read it: a plain region, or a puzzle with clues."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from ubongo.base.errors import InvalidFile, InvalidValue, LimitExceeded, UbongoError
from ubongo.grids.grid import FlatGrid
from ubongo.grids.known import BY_NAME
from ubongo.model.notation.sheet import GAPS
from ubongo.model.pictures.labels import FIRST_TRIANGLE, OPTIONAL, marks_on
from ubongo.model.puzzle import Puzzle, drawn
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import Tile, TileSet, any_solid, grid_of_tiles

from .plain import region_in

_USUAL_LAYERS = 2  # Ubongo 3D fills each footprint two layers high.


class RegionFile:
    """The `text` of a file that goes by `name` in messages, for a box of tiles.

    For solid tiles, a flat picture is only the footprint. With `names_are_clues`, no tile's name is
    ever taken for a mark.
    """

    def __init__(
        self,
        text: str,
        name: str,
        box: TileSet,
        layers: int | None = None,
        names_are_clues: bool = False,
    ) -> None:
        self._text = text
        self._name = name
        self._box = box
        self._layers = layers
        self._names_are_clues = names_are_clues
        uncommented = re.sub("(?m)(^| );.*", "", text)
        self._labels = [label for label in (*box, OPTIONAL, FIRST_TRIANGLE) if label in uncommented]

    def puzzle(self, tiles: Iterable[Tile] = (), spares: Iterable[Tile] = ()) -> Puzzle:
        """The picture with these tiles, and any more from the box that its clues need."""
        if not self._labels:
            return Puzzle(self._plain, tiles, spares)
        are_all_marks = marks_on(grid_of_tiles(self._box)).union(GAPS).issuperset(self._labels)
        try:
            puzzle = drawn(
                self._text,
                tuple(tiles),
                tuple(spares),
                lent=self._box.pieces,
                layers=self._layers_of_a_footprint,
                names_are_clues=self._names_are_clues,
            )
        except LimitExceeded:
            raise
        except InvalidValue as error:
            if are_all_marks:
                _ = self._plain  # If it is no plain region either, that error says more.
            raise InvalidFile(self._name, [str(error)]) from None
        if are_all_marks and not puzzle.clues:
            return Puzzle(self._plain, puzzle.tiles, puzzle.spares)
        return puzzle

    def with_any_tiles(self) -> Puzzle:
        """The picture, with all the box as spares. Its dots may be the cells of a challenge."""
        puzzle = self.puzzle(spares=self._box.pieces)
        with suppress(InvalidValue):
            whole = self.puzzle(self._box.pieces)
            return whole if len(whole.region) > len(puzzle.region) else puzzle
        return puzzle

    def region(self) -> Shape:
        """The picture, which must have no clue."""
        region = self._plain
        clues: tuple[object, ...] = ()
        with suppress(InvalidValue):
            clues = self.puzzle(spares=self._box.pieces).clues
        if clues:
            cause = f"{self._labels[0]!r} is drawn as a clue, but this command takes a plain region"
            raise InvalidFile(self._name, [f"{cause}; write '#' for a cell and '.' for a gap"])
        return region

    @property
    def _layers_of_a_footprint(self) -> int | None:
        return _USUAL_LAYERS if self._layers is None and any_solid(self._box) else self._layers

    @cached_property
    def _plain(self) -> Shape:
        try:
            shape = region_in(self._text, self._name, grid_of_tiles(self._box))
        except InvalidFile as error:
            for grid in filter(self._is_drawn_on, BY_NAME.values()):
                advice = f"It would be right on the {grid.name} grid, with --tiles for that grid."
                raise InvalidValue(f"{error}\n{advice}") from None
            raise
        layers = self._layers if grid_of(shape).is_solid else self._layers_of_a_footprint
        return shape if layers is None else shape.stacked(layers)

    def _is_drawn_on(self, grid: FlatGrid) -> bool:
        with suppress(UbongoError):
            return bool(region_in(self._text, "", grid))
        return False
