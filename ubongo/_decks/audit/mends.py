"""Likely slips behind a task that has no cover."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from ubongo._base.control import Control
from ubongo._exact.backends.engine import Engine
from ubongo._model.deck import Board
from ubongo._model.puzzle import unchecked_puzzle
from ubongo._model.shape import grid_of
from ubongo._model.verify import verify
from ubongo._solving.search import find_cover

from .findings import Mend


def find_mends(
    board: Board, selection: Sequence[str], engine: Engine, control: Control
) -> Iterator[Mend]:
    """The changes of one tile that give a roll's selection of tiles a cover."""
    tiles, used = board.tiles, Counter(selection)
    lacking = len(board.region) - sum(len(tiles[name].shape) for name in selection)
    fitting = [
        name
        for name, tile in tiles.items()
        if used[name] < tiles.copies[name]
        and grid_of(board.region).has_room_for(grid_of(tile.shape))
    ]
    area = {None: 0} | {name: len(tile.shape) for name, tile in tiles.items()}
    for remove in (*used, None):
        for add in (*fitting, None):
            if add != remove and area[add] - area[remove] == lacking:
                names = (Counter([*selection, add]) - Counter([remove])).elements()
                puzzle = unchecked_puzzle(
                    board.region, tuple(tiles[name] for name in names if name)
                )
                cover = find_cover(puzzle, engine, control)
                if cover and verify(puzzle, cover):
                    yield Mend(remove, add)
