"""Puzzles for the tests, fixed and random."""

from itertools import product
from random import Random

import oracle
import sixfold
from hypothesis import strategies as st

from ubongo import (
    Board,
    Colored,
    Deck,
    ExactCover,
    Placement,
    Puzzle,
    Shape,
    Tile,
    covers,
    load_tiles,
    verify,
)

DOMINO = Tile("D", Shape.parse("##"))
MANUAL_REGION = ".###./#####/###.#/###.#"  # From ubongo-utils' manual.


def box(*sides):
    return Shape(product(*map(range, sides)))


def filled(region, *pictures):
    tiles = [Tile(picture, Shape.parse(picture)) for picture in pictures]
    return Puzzle(region, tiles * (len(region) // sum(len(tile.shape) for tile in tiles)))


def dominoes(*sides):
    region = box(*sides)
    return Puzzle(region, [DOMINO] * (len(region) // 2))


def pentominoes(*sides):
    return Puzzle(box(*sides), load_tiles("pentominoes"))


def puzzle(region, *pictures, moves="flip"):
    tiles = [Tile(n, Shape.parse(art), moves) for n, art in zip("ABCDEFG", pictures, strict=False)]
    return Puzzle(Shape.parse(region), tiles)


def pigeons(holes):
    """One pigeon too many: no solution, and no backend can tell soon.

    Each pigeon shuns some of the holes, so that there is no symmetry to shorten the search.
    """
    random = Random(holes)
    options = [
        [("pigeon", pigeon), ("hole", hole)]
        for pigeon in range(holes + 1)
        for hole in sorted(random.sample(range(holes), holes - holes // 5))
    ]
    return ExactCover(options, secondary=[("hole", h) for h in range(holes)])


FLAT = ["#", "##", "###", "#./##", "##/##", ".##/##.", "###/.#.", "###/#..", "#.#"]
SOLID = ["#|#", "##/#.|#./..", "##/#.|.#/.."]
SYMMETRIC = [
    *[box(*sides) for sides in [(1, 4), (2, 2), (2, 3), (2, 4), (3, 3), (3, 4), (5, 2)]],
    *[box(*sides) for sides in [(2, 2, 2), (1, 2, 3), (2, 1, 4), (3, 1, 3)]],
    *map(Shape.parse, ["###/#.#/###", ".#./###/.#.", ".##./####/.##.", "###./.###", "##.##/##.##"]),
    Shape.parse(".#../.###/###./..#."),  # Turns, but no mirror.
]

regions = st.one_of(
    st.sampled_from(SYMMETRIC),
    st.sets(st.sampled_from(sorted(box(3, 4).cells)), min_size=1, max_size=10).map(Shape),
)


@st.composite
def puzzles(draw):
    """Small puzzles with copies and spares, whose tiles mostly have the right area."""
    region = draw(regions)
    region = region.moved([draw(st.sampled_from([0, -3, 10**30]))] * region.dimension)
    pictures = st.sampled_from(FLAT + (SOLID if region.dimension == 3 else []))
    moves = st.sampled_from(["flip", "flip", "flip", "rotate", "slide"])
    tiles, spares, area = [], [], 0
    for name in "ABCD"[: draw(st.integers(1, 4))]:
        tile = Tile(name, Shape.parse(draw(pictures)), draw(moves))
        copies = min(
            draw(st.sampled_from([0, 1, 1, 1, 2, 3])), (len(region) - area) // len(tile.shape)
        )
        tiles += [tile] * copies
        spares += [tile] * draw(st.sampled_from([0, 0, 0, 1, 2, 12]))
        area += copies * len(tile.shape)
    if draw(st.integers(0, 4)):
        left = len(region) - area
        tiles += [Tile("Y", Shape.parse("##"))] * (left // 2)
        tiles += [Tile("Z", Shape.parse("#"))] * (left % 2)
    return Puzzle(region, tiles, spares)


@st.composite
def ruled_puzzles(draw):
    """The same on every grid, with optional cells, bans and clues. Often a symmetry keeps them."""
    plain = draw(puzzles() | puzzles() | sixfold.puzzles().map(_flipping))
    tiles = plain.tiles[: len(plain.tiles) - draw(st.integers(0, 2))]
    plain, turn = (
        Puzzle(plain.region, tiles, plain.spares),
        draw(st.sampled_from(oracle.symmetries(plain))),
    )

    def some(pairs, most):
        """Some of these, perhaps with all their images under one symmetry."""
        ordered = sorted(pairs, key=lambda pair: (pair[0], sorted(pair[1])))
        chosen = draw(st.sets(st.sampled_from(ordered), max_size=most)) if ordered else set()
        for _ in range(5 * draw(st.booleans())):
            chosen |= oracle.moved(chosen, turn)
        return [Placement(*pair) for pair in ordered if pair in chosen]

    cells = some([("?", frozenset([cell])) for cell in plain.region], 6)
    optional = [cell for one in cells for cell in one.cells]
    spots = {(t.name, s) for t in plain.tiles + plain.spares for s in oracle.spots(plain, t)}
    rules = {"optional": optional, "banned": some(spots, 4)}
    loose, clues = Puzzle(plain.region, tiles, plain.spares, **rules), []
    for clue in some(spots, 2):
        clues += [clue] * verify(loose, [*clues, clue]).legal
    return Puzzle(plain.region, tiles, plain.spares, clues=clues, **rules)


def _flipping(puzzle):
    lists = ([Tile(t.name, t.shape) for t in some] for some in (puzzle.tiles, puzzle.spares))
    return Puzzle(puzzle.region, *lists)


@st.composite
def problems(draw):
    """Options over five exactly-once items and three with any bounds; and all the bounds."""
    bounds = dict.fromkeys("abcde"[: draw(st.integers(1, 5))], (1, 1))
    once = st.lists(st.sampled_from(list(bounds)), min_size=1, max_size=2, unique=True)
    others = st.lists(st.sampled_from("xyz"), max_size=2, unique=True)
    options = draw(st.lists(st.builds(list.__add__, once, others), max_size=11))
    for item in "xyz":
        low = draw(st.sampled_from([0, 0, 0, 0, 1, 2]))
        bounds[item] = (low, low + draw(st.sampled_from([0, 1, 1, 2, 5, 10**30])))
    return options, dict(draw(st.permutations(list(bounds.items()))))


def tangled(seed, items, options, *, colors=False, bounds=False, copies=False):
    """A random problem of any size, with options of two to four needed items.

    `colors` adds secondary items, mostly coloured, and `bounds` adds items with any bounds. With
    `copies` a quarter of the needed items may or must be covered more than once.
    """
    random, drawn = Random(seed), []
    shared = [("shared", k) for k in range(items // 3 + 1) if colors]
    counted = [("counted", k) for k in range(4) if bounds]
    for _ in range(options):
        option = random.sample(range(items), min(random.choice([2, 3, 3, 4, 4, 4]), items))
        for item in random.sample(shared, min(random.randint(0, 2), len(shared))):
            option.append(Colored(item, random.choice("AAB")) if random.randrange(8) else item)
        drawn.append(option + random.sample(counted, bounds * random.randint(0, 1)))
    ranges = [(0, 0), (0, 1), (0, 2), (0, None), (1, 1), (1, 2), (1, None), (2, 2), (2, 3)]
    limits = {item: random.choice(ranges) for item in counted}
    limits |= {item: random.choice(ranges[-4:]) for item in range(0, items * copies, 4)}
    return ExactCover(drawn, [*range(items), *counted], shared, limits)


def fibonacci(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


class Faulty:
    """A backend that spoils the reference's solutions."""

    name = "faulty"

    def __init__(self, spoil):
        self.spoil = spoil

    def solutions(self, problem, control):
        return iter(self.spoil(list(covers(problem, backend="algox"))))


def deck_of(tiles, **boards):
    tiles = [Tile(name, Shape.parse(art)) for name, art in tiles.items()]
    return Deck(
        tiles,
        [Board(n, Shape.parse(r), map(list, rolls), tiles) for n, (r, *rolls) in boards.items()],
    )
