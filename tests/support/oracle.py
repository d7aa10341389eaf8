"""Brute force, with its own geometry: where the tests' expected values come from."""

from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, product

import ball_oracle
import sixfold


def turn(cell):
    return (*cell[:-2], cell[-1], -cell[-2])


def mirror(cell):
    return (*cell[:-1], -cell[-1])


def tip(cell):
    return (cell[1], -cell[0], cell[2])


def at_origin(cells):
    corner = [min(axis) for axis in zip(*cells, strict=True)]
    return tuple(tuple(x - low for x, low in zip(cell, corner, strict=True)) for cell in cells)


def closure(cells, steps):
    """All that the steps can make of a sequence of cells, keeping which cell is which."""
    found = [at_origin(cells)]
    for one in found:
        for step in steps:
            if (image := at_origin([step(cell) for cell in one])) not in found:
                found.append(image)
    return found


def orientations(tile, dimension):
    cells = [(0,) * (dimension - len(cell)) + cell for cell in tile.shape.cells]
    over = mirror if dimension == 2 else tip
    steps = {"slide": [], "rotate": [turn], "flip": [turn, over]}[tile.moves]
    return {frozenset(image) for image in closure(cells, steps)}


def spots(puzzle, tile):
    """Every set of the region's cells on which the tile can lie, banned or not."""
    if puzzle.region.grid == "sphere":
        return ball_oracle.spots(puzzle, tile)
    if tile.shape.grid != "square":
        return sixfold.spots(puzzle, tile)
    region, found = puzzle.region.cells, set()
    for shape, start in product(orientations(tile, puzzle.region.dimension), region):
        shift = [a - b for a, b in zip(start, min(shape), strict=True)]
        found.add(frozenset(tuple(map(sum, zip(c, shift, strict=True))) for c in shape))
    return {cells for cells in found if cells <= region}


def covers(puzzle):
    """Every cover, as a set of pairs of a name and cells."""
    banned, clues, by_first = plain(puzzle.banned), plain(puzzle.clues), defaultdict(list)
    for tile in set(puzzle.tiles + puzzle.spares):
        for cells in spots(puzzle, tile):
            by_first[min(cells)] += [(tile.name, cells)] * ((tile.name, cells) not in banned)
    needed = Counter(tile.name for tile in puzzle.tiles)

    def search(free, left, laid):
        if not free:
            if needed <= Counter(name for name, _ in laid) and clues.issubset(laid):
                yield frozenset(laid)
            return
        if min(free) in puzzle.optional:
            yield from search(free - {min(free)}, left, laid)
        for name, cells in by_first[min(free)]:
            if left[name] and cells <= free:
                yield from search(free - cells, left - Counter([name]), [*laid, (name, cells)])

    return set(search(puzzle.region.cells, needed + Counter(t.name for t in puzzle.spares), []))


def moved(placements, by):
    return frozenset((name, frozenset(map(by.get, cells))) for name, cells in placements)


def orbits(puzzle, found):
    """The covers, grouped under the symmetries that keep the clues, optional cells and bans."""
    rules = plain(puzzle.clues), plain(puzzle.banned), {("?", puzzle.optional)}
    maps = [m for m in symmetries(puzzle) if all(moved(rule, m) == rule for rule in rules)]
    return {frozenset(moved(cover, m) for m in maps) for cover in found}


def symmetries(puzzle):
    """Those of the region that keep every tile's orientations. Off squares, tiles must flip."""
    if puzzle.region.grid == "sphere":
        return ball_oracle.symmetries(puzzle)
    if (grid := puzzle.region.grid) != "square":
        return list(sixfold.images(list(puzzle.region), puzzle.region.cells, grid, "flip"))
    region, dimension = sorted(puzzle.region.cells), puzzle.region.dimension
    home = dict(zip(at_origin(region), region, strict=True))
    shapes = [orientations(tile, dimension) for tile in set(puzzle.tiles + puzzle.spares)]
    group = [()]  # Each symmetry as a sequence of steps; a lopsided probe tells them apart.
    probe = (
        [(0, 0, 0), (0, 0, 1), (0, 2, 0), (3, 0, 0)] if dimension == 3 else [(0, 0), (0, 1), (2, 0)]
    )

    def apply(steps, cells):
        for step in steps:
            cells = [step(cell) for cell in cells]
        return at_origin(cells)

    seen = {apply((), probe)}
    for steps in group:
        for step in [turn, mirror, tip][:dimension]:
            if (image := apply((*steps, step), probe)) not in seen:
                seen.add(image)
                group.append((*steps, step))
    return [
        {cell: home[image] for cell, image in zip(region, apply(steps, region), strict=True)}
        for steps in group
        if set(apply(steps, region)) == set(home)
        and all({frozenset(apply(steps, list(s))) for s in own} == own for own in shapes)
    ]


def solutions(options, bounds):
    """Every subset of the options that covers each item within its bounds."""
    found = set()
    for size in range(len(options) + 1):
        for chosen in combinations(range(len(options)), size):
            covered = Counter(item for option in chosen for item in options[option])
            if all(low <= covered[item] <= high for item, (low, high) in bounds.items()):
                found.add(chosen)
    return found


def plain(cover):
    return frozenset((placement.tile, placement.cells) for placement in cover)


def solutions_by_item(options, bounds):
    """The same as `solutions`, for more options: each exactly-once item in turn takes one."""
    once = [item for item, bound in bounds.items() if bound == (1, 1)]

    def search(chosen, covered):
        item = next((item for item in once if not covered[item]), None)
        if item is None and all(covered[item] >= low for item, (low, _) in bounds.items()):
            yield tuple(sorted(chosen))
        for number, option in enumerate(options):
            if item in option and all(covered[other] < bounds[other][1] for other in option):
                yield from search([*chosen, number], covered + Counter(option))

    return set(search([], Counter()))


def count_by_profile(puzzle):
    """The number of covers of a flat puzzle whose spares are plenty, column by column."""
    needed = Counter(tile.name for tile in puzzle.tiles)
    tiles = {tile.name: tile for tile in puzzle.tiles + puzzle.spares}
    forms = [(n, sorted(c[::-1] for c in s)) for n, t in tiles.items() for s in orientations(t, 2)]

    @cache
    def below(free, left):
        if not free:
            return int(not left)
        (x, y), total = min(free), 0
        for name, form in forms:
            cells = {(x + a - form[0][0], y + b - form[0][1]) for a, b in form}
            if cells <= free and (name in left or name not in needed):
                rest = Counter(left) - Counter([name])
                total += below(free - cells, tuple(sorted(rest.elements())))
        return total

    return below(frozenset(c[::-1] for c in puzzle.region.cells), tuple(sorted(needed.elements())))
