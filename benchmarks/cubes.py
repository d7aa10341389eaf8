"""Counts of ten 4x4x4 cubes, with random pieces. Together they take a minute or two.

python benchmarks/against_release.py --work benchmarks/cubes.py
"""

from functools import cache, partial
from random import Random

from workloads import Call, box, counting

import ubongo

CUT = 120


@cache
def awkward_pieces(size: int) -> list[ubongo.Tile]:
    """Those that fit in 3x3x3 and reach furthest. With handier ones a count takes hours."""

    def sides(tile: ubongo.Tile) -> list[int]:
        return sorted(max(axis) - min(axis) + 1 for axis in zip(*tile.shape.cells, strict=True))

    every = [one for one in ubongo.polyforms(size, dimension=3).values() if sides(one)[-1] <= 3]
    every.sort(key=lambda one: -sum(sides(one)))
    return every[: {5: 16, 6: 60}[size]]


def cube(seed: int) -> Call:
    """Of twelve pieces. With thirteen, most counts take many minutes; Bedlam's is a short one."""
    random, pieces = Random(seed), {5: 8, 6: 4}
    tiles = [t for size, n in pieces.items() for t in random.sample(awkward_pieces(size), n)]
    return counting(ubongo.Puzzle(box(4, 4, 4), tiles))


WORK = {f"cube/{seed}": partial(cube, seed) for seed in range(10)}
