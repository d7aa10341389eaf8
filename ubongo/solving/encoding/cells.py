"""The numbers that a region's cells have as items of the exact cover.

They are numbered across the region's short side first. That is a fair order of the items for a
backend that takes them as they come. A box of 2 rows and 3 columns is numbered like this:

    0 2 4
    1 3 5

Checkpoints depend on these numbers, so they must never change.
"""

from __future__ import annotations

import numpy as np

from ubongo.grids.grid import Grid
from ubongo.grids.keys import keys_of, points_of
from ubongo.model.shape import Shape


class NumberedCells:
    """A region's cells, numbered.

    Attributes:
        array: (cells,) The cell that has each number, as a tuple.
        points: (cells, axes) The same cells' coordinates, shifted so that they are small.
        keys: (cells,) The same cells' keys. A key is a cell as one integer: see `grids/keys.py`.
        reading_order: (cells,) The cells' numbers, sorted by key: 0 2 4 1 3 5 for the box above.
    """

    _latest: NumberedCells | None = None

    def __init__(self, region: Shape, grid: Grid) -> None:
        self._region = region
        cells = list(region.cells)
        points = points_of(cells, grid)
        lengths = [max(column) - min(column) if column else 0 for column in points.T.tolist()]
        longest_axis_first = sorted(range(len(lengths)), key=lambda axis: -lengths[axis])
        order = keys_of(points.take(longest_axis_first, axis=1)).argsort()
        self.array = np.fromiter(cells, object, len(cells)).take(order)
        self.points = points.take(order, axis=0)
        self.keys = keys_of(self.points)
        self.reading_order = self.keys.argsort()

    @classmethod
    def of(cls, region: Shape, grid: Grid) -> NumberedCells:
        """Return a region's numbered cells. The latest are kept, as one board has many tasks."""
        latest = cls._latest
        if latest is None or latest._region is not region:
            latest = cls(region, grid)
            cls._latest = latest
        return latest
