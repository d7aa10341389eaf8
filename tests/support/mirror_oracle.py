"""Covers up to symmetry, with or without mirror twins, by brute force on points in space."""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
import oracle
import sixfold

from ubongo import Placement, Puzzle, Shape, Tile, encode, verify
from ubongo.model.shape import grid_of
from ubongo.model.tile import orientations_on


def points_of(cell, grid):
    """A cell's centre; or for a triangle three points near its corners, which show how it lies."""
    if grid == "sphere":
        layer, row, col = cell
        return [(layer, row + col - layer, col - row)]
    if grid == "square":
        return [cell]
    centre = sixfold.centre(cell, grid)
    if grid == "hex":
        return [(centre.real, centre.imag)]
    way = 0.1 if sum(cell) % 2 else -0.1
    steps = [way * 1j * np.exp(2j * math.pi * k / 3) for k in range(3)]
    return [((centre + step).real, (centre + step).imag) for step in steps]


@cache
def motions(grid, dimension):
    if grid in sixfold.GRIDS:
        turns = [(math.cos(k * math.pi / 3), math.sin(k * math.pi / 3)) for k in range(6)]
        return [np.array([[c, -s * way], [s, c * way]]) for c, s in turns for way in (1, -1)]
    orders = permutations(np.eye(dimension))
    return [np.array(rows) * s for rows in orders for s in product((1, -1), repeat=dimension)]


def centred(cells, grid, matrix):
    """Each cell's points after a motion, as seen from the middle of them all."""
    points = np.array([points_of(cell, grid) for cell in cells]) @ matrix
    rounded = np.round((points - points.mean(axis=(0, 1))) * 720).astype(int).tolist()
    return [frozenset(map(tuple, of_a_cell)) for of_a_cell in rounded]


@cache
def looks(tile, grid):
    """For each motion, the set of the tile's orientations after it. The identity is first."""
    shapes = [list(shape) for shape in orientations_on(tile, grid)]
    return [
        frozenset(frozenset(centred(cells, grid.name, matrix)) for cells in shapes)
        for matrix in motions(grid.name, grid.dimension)
    ]


class Motion(NamedTuple):
    is_mirror: bool
    cells: dict
    twins: dict

    def __call__(self, placements):
        renamed = [(self.twins.get(name, name), cells) for name, cells in placements]
        return oracle.moved(renamed, self.cells)


def region_motions(region):
    """Each motion that keeps the region: its number, whether it mirrors, and where cells go."""
    cells = list(region)
    matrices = motions(region.grid, region.dimension)
    home = dict(zip(centred(cells, region.grid, matrices[0]), cells, strict=True))
    for number, matrix in enumerate(matrices):
        images = [home.get(points) for points in centred(cells, region.grid, matrix)]
        if None not in images:
            yield number, np.linalg.det(matrix) < 0, dict(zip(cells, images, strict=True))


def puzzle_motions(puzzle):
    """Those that also give each tile a twin, whatever they do to the puzzle's rules."""
    copies = Counter(puzzle.tiles)
    spares = Counter(puzzle.spares)
    tiles = sorted(copies + spares, key=lambda tile: tile.name)

    def names_by_look(number):
        names = defaultdict(list)
        for tile in tiles:
            look = looks(tile, grid_of(puzzle.region))[number]
            names[look, copies[tile], spares[tile]].append(tile.name)
        return names

    before = names_by_look(0)
    for number, is_mirror, cells in region_motions(puzzle.region):
        after = names_by_look(number)
        if all(len(before.get(look, ())) == len(names) for look, names in after.items()):
            twins = {a: b for look in after for a, b in zip(after[look], before[look], strict=True)}
            yield Motion(is_mirror, cells, twins)


def orbits(puzzle, covers, mirrors):
    """The covers, grouped by whether some steps, one after another, turn one into the other."""
    rules = oracle.plain(puzzle.clues), oracle.plain(puzzle.banned), {("?", puzzle.optional)}
    steps = []
    for motion in puzzle_motions(puzzle):
        swaps = any(name != twin for name, twin in motion.twins.items())
        is_allowed = not swaps or (mirrors and motion.is_mirror)
        if is_allowed and all(motion(rule) == rule for rule in rules):
            steps.append(motion)
    unseen = set(covers)
    found = []
    while unseen:
        orbit = [unseen.pop()]
        for cover in orbit:
            images = {step(cover) for step in steps} & unseen
            unseen -= images
            orbit += images
        found.append(frozenset(orbit))
    return found


REGIONS = {
    "square": ["####/####", "###/###/###", "###/#.#/###", ".##./####/.##.", "####", ".#./###/.#."],
    "cubes": ["##/##|##/##", "###|###", "####/####|....", "##/#.|##/#.", ".#./###|.#./###"],
    "hex": sixfold.SYMMETRIC["hex"],
    "triangle": sixfold.SYMMETRIC["triangle"],
    "sphere": ["#|##/##", "#|##/##|.../.#./...", "##|###/###", "###/###|...", "##/##|.#./###/.#."],
}


def random_puzzle(random, family, with_rules=True):
    """A small puzzle whose tiles mostly have twins, and whose rules a mirror often keeps."""
    grid = "square" if family == "cubes" else family
    region = Shape.parse(random.choice(REGIONS[family]), grid=grid)
    found = list(region_motions(region))
    maps = [cells for _, is_mirror, cells in found if is_mirror or random.random() < 0.2]
    turn = random.choice(maps or [cells for _, _, cells in found])
    names = random.sample("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", 52)
    tiles = []
    spares = []
    for size in (random.choice([3, 4]), random.choice([1, 2, 2, 3])):
        cells = random.sample(list(region), min(size, len(region)))
        moves = random.choice(["flip", "rotate", "rotate", "slide"])
        shapes = dict.fromkeys([Shape(cells, grid), Shape(map(turn.get, cells), grid)])
        for _ in range(random.choice([1, 1, 2])):
            copies = random.choice([0, 0, 0, 1])
            n_spares = random.choice([1, 1, 2, 9]) - copies
            for shape in shapes:
                tile = Tile(names.pop(), shape, moves)
                tiles += [tile] * copies
                spares += [tile] * (n_spares + (random.random() < 0.05))
    if random.random() < 0.6:
        spares += [Tile(names.pop(), Shape([min(region)], grid))] * random.choice([1, 2, 3])
    plain = Puzzle(region, tiles, spares)
    return _ruled(random, plain) if with_rules else plain


def _ruled(random, plain):
    found = list(puzzle_motions(plain))
    swapping = [one for one in found if any(name != twin for name, twin in one.twins.items())]
    motion = random.choice(swapping or found)

    def some(pairs, most):
        ordered = sorted(pairs, key=lambda pair: (pair[0], sorted(pair[1])))
        chosen = set(random.sample(ordered, min(len(ordered), random.randint(0, most))))
        for _ in range(5 if random.random() < 0.8 else 0):
            chosen |= motion(chosen)
        return [Placement(*pair) for pair in ordered if pair in chosen]

    gaps = some([("?", frozenset([cell])) for cell in plain.region], 2)
    spots = oracle.plain(encode(plain).placements)
    rules = {"optional": [min(gap.cells) for gap in gaps], "banned": some(spots, 2)}
    loose = Puzzle(plain.region, plain.tiles, plain.spares, **rules)
    clues = some(spots, 1)
    if not verify(loose, clues).legal:
        return loose
    return Puzzle(plain.region, plain.tiles, plain.spares, clues=clues, **rules)
