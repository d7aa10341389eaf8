"""What a designer asks of the values: neighbours, larger copies, and tiles without limit."""

import pytest

from ubongo import (
    Hint,
    InvalidValue,
    LimitExceeded,
    Placement,
    Puzzle,
    Shape,
    Tile,
    count,
    hint,
    verify,
)


def test_neighbours_share_a_side_and_are_in_the_shape():
    ring = Shape.parse("###/#.#/###")
    assert ring.neighbors([1, 1]) == ((0, 1), (1, 0), (1, 2), (2, 1))
    assert ring.neighbors((0, 0)) == ((0, 1), (1, 0))
    assert ring.neighbors((9, 9)) == Shape([]).neighbors((0, 0, 0)) == ()
    assert len(Shape.box(3, 3, 3).neighbors((1, 1, 1))) == 6
    assert Shape.parse("^v^/v^v", "triangle").neighbors((0, 0)) == ((0, 1), (1, 0))
    assert Shape.parse("# #/ # #", "hex").neighbors((0, 1)) == ((0, 0), (1, 0), (1, 1))
    with pytest.raises(InvalidValue, match=r"must be \(row, col\)"):
        ring.neighbors((0, 0, 0))


def test_squares_cubes_and_triangles_are_scaled():
    assert Shape.box(1, 2).moved((-1, 2)).scaled(3) == Shape.box(3, 6).moved((-3, 6))
    assert Shape.box(1, 2, 3).scaled(2) == Shape.box(2, 4, 6)
    assert Shape.parse("^", "triangle").scaled(3) == Shape.parse("..^/.^v^/^v^v^", "triangle")


@pytest.mark.parametrize("factor", [1, 2, 3, 4])
def test_scaled_triangles_have_the_scaled_outline(factor):
    def corners(shape, times):
        ((ring,),) = shape.outline()
        left, top = ring[0]
        return [value for x, y in ring for value in (times * (x - left), times * (y - top))]

    sphinx = Shape.parse(".^/^v^v^", "triangle")
    assert len(sphinx.scaled(factor)) == 6 * factor**2
    assert corners(sphinx.scaled(factor), 1) == pytest.approx(corners(sphinx, factor))


def test_what_cannot_be_scaled_is_refused():
    for shape in Shape.parse("#", "hex"), Shape.pyramid(2):
        with pytest.raises(InvalidValue, match="cannot be scaled"):
            shape.scaled(2)
    with pytest.raises(InvalidValue):
        Shape.box(1, 1).scaled(0)
    with pytest.raises(LimitExceeded):
        Shape.box(1, 1).scaled(10**9)


def test_unlimited_tiles_are_as_many_spares_as_fit():
    domino, bar = Tile("D", "##"), Tile("I", "###")
    puzzle = Puzzle.unlimited(Shape.box(1, 7), [domino, bar, domino, Tile("long", "#" * 8)])
    assert puzzle == Puzzle(Shape.box(1, 7), spares=[domino] * 3 + [bar] * 2)
    assert count(Puzzle.unlimited(Shape.box(8, 8), {"D": domino})) == 12_988_816


def test_following_hints_mends_any_layout():
    puzzle = Puzzle(Shape.box(1, 6), [Tile("D", "##")] * 3)
    right, wrong = Placement("D", [(0, 0), (0, 1)]), Placement("D", [(0, 3), (0, 4)])
    layout = [right, wrong, right]
    layout = hint(puzzle, layout).applied(iter(layout))
    assert layout == (right, Placement("D", [(0, 2), (0, 3)]))
    layout = hint(puzzle, layout).applied(layout)
    assert verify(puzzle, layout)
    assert hint(puzzle, layout).applied(layout) == layout
    with pytest.raises(InvalidValue, match="which the layout lacks"):
        Hint((wrong,), None).applied(layout)
