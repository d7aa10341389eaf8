"""Puzzles for the tests, fixed and random."""

from itertools import product

from hypothesis import strategies as st

from ubongo import Board, Deck, ExactCover, Puzzle, Shape, Tile, covers, load_tiles

DOMINO = Tile("D", Shape.parse("##"))
MANUAL_REGION = ".###./#####/###.#/###.#"  # From ubongo-utils' manual.


def box(*sides):
    return Shape(product(*map(range, sides)))


def dominoes(*sides):
    region = box(*sides)
    return Puzzle(region, [DOMINO] * (len(region) // 2))


def pentominoes(*sides):
    return Puzzle(box(*sides), load_tiles("pentominoes"))


def puzzle(region, *pictures, moves="flip"):
    tiles = [Tile(n, Shape.parse(art), moves) for n, art in zip("ABCDEFG", pictures, strict=False)]
    return Puzzle(Shape.parse(region), tiles)


def pigeons(holes):
    """One pigeon too many: no solution, and no backend can tell soon."""
    options = [[("pigeon", p), ("hole", h)] for p in range(holes + 1) for h in range(holes)]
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
