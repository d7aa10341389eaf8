"""Draws a pile of balls as a whole, and works out the order in which to build one.

A pile is seen from the front, which is the last row, and a little from above and from the right.
That is the layers' own picture, tilted and turned, and never mirrored. A loose tile is seen from
straight above, with its lower balls smaller. Nearer balls are drawn over farther ones.

The balls of a tile are joined by short *necks*, so that two tiles of one colour can be told apart.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product
from operator import sub
from typing import NamedTuple

from ubongo.grids.grid import Cell, bounding_box
from ubongo.grids.spherical import SPHERICAL
from ubongo.model.placement import Placement
from ubongo.model.shape import Shape

from .figure import FAINT_INK, INK, Figure, escaped, number
from .paint import REGION_FILL, Block, label
from .paths import BALL_RADIUS, CELL
from .stopping import stop_if_asked

# These paint an empty place, which has others under it or has none.
_IN_THE_AIR = 'fill="#fff" stroke-dasharray="1 3"'
_ON_THE_FLOOR = f'fill="{REGION_FILL}"'

_NECK_WIDTH = 0.34 * CELL
_NECK_ENDS = (0.3, 0.7)  # These are shares of the way from one ball's centre to the other's.
_MOST_BALLS_COMPARED = 50  # The overlap in a larger tile is judged by only this many.


class View(NamedTuple):
    """The angles by which a viewer has gone round to the right from the front, and looks down."""

    turn: float
    tilt: float
    shrinking: float = 1  # Each layer's balls are drawn this many times as large as those above.


# With these angles the names on a pyramid's two near faces can all be read.
FROM_THE_FRONT = View(math.radians(24), math.radians(30))
FROM_ABOVE = View(0, math.radians(90), shrinking=0.85)
_LEAST_RADIUS = 0.6 * BALL_RADIUS


class _Seen(NamedTuple):
    """Where a ball is drawn and how large, and how near it is to the viewer."""

    x: float
    y: float
    radius: float
    nearness: float


def figure(
    blocks: Sequence[Block],
    room: Collection[Cell] = (),
    *,
    view: View = FROM_THE_FRONT,
    is_step: bool = False,
) -> Figure:
    """The blocks, with its name on each ball of those that are `is_named`.

    `room` is the cells that they are being built in. Those that are empty are drawn faintly and
    behind all the blocks, so that they hide nothing. In a step of building, the last block also
    shows through any that are in front of it.
    """
    filled = {cell for block in blocks for cell in block.cells}
    origin, _ = bounding_box(filled.union(room))
    seen = {cell: _seen(tuple(map(sub, cell, origin)), view) for cell in sorted(filled.union(room))}

    empty = sorted(seen.keys() - filled, key=lambda cell: (seen[cell].nearness, cell))
    floor = {cell for cell in empty if seen.keys().isdisjoint(_under([cell]))}
    parts = [_empty_svg(seen[cell], _IN_THE_AIR) for cell in empty if cell not in floor]
    parts += [_empty_svg(seen[cell], _ON_THE_FLOOR) for cell in empty if cell in floor]
    parts.append(_blocks_svg(blocks, seen))
    if is_step:
        parts.append(f'<g opacity=".55">{_blocks_svg(blocks[-1:], seen)}</g>')

    xs, ys, _, _ = zip(*seen.values(), strict=True)
    width = max(xs) - min(xs) + CELL
    height = max(ys) - min(ys) + CELL
    drawing = Figure(width, height, f'<g class="balls">{"".join(parts)}</g>')
    return Figure(width, height, drawing.at(CELL / 2 - min(xs), CELL / 2 - min(ys)))


def clearest(orientations: Iterable[Shape]) -> Shape:
    """The orientation of a tile of balls that is the easiest to make out from above.

    It has the fewest layers; then the most balls on the table; and then the least overlap.
    """

    def confusion(shape: Shape) -> tuple[float, ...]:
        layers = shape.size[0]
        on_the_table = sum(layer == layers - 1 for layer, _, _ in shape.cells)
        points = [_seen(cell, FROM_ABOVE)[:2] for cell in list(shape)[:_MOST_BALLS_COMPARED]]
        overlap = sum(max(0, CELL - math.dist(a, b)) ** 2 for a, b in product(points, repeat=2))
        return layers, -on_the_table, round(overlap)

    return min(orientations, key=confusion)


def from_the_table_up(placements: Iterable[Placement]) -> Iterator[Placement]:
    """Yield the tiles of a cover in an order in which to build it.

    In most piles some tiles rest on each other both ways, so no order has each after all that it
    rests on. The next tile is one with no support missing, if there is one. Otherwise it is the one
    that carries the most of the others, less those that it rests on.
    """
    unbuilt = sorted(placements, key=_from_below_and_behind)
    owners = {cell: placement for placement in unbuilt for cell in placement.cells}
    supports = {
        placement: {owners[cell] for cell in _under(placement.cells) if cell in owners}
        for placement in unbuilt
    }
    while unbuilt:
        stop_if_asked()
        loads = Counter(support for placement in unbuilt for support in supports[placement])
        chosen = next((placement for placement in unbuilt if not supports[placement]), None)
        if chosen is None:
            chosen = min(unbuilt, key=lambda placement: len(supports[placement]) - loads[placement])
        yield chosen
        unbuilt.remove(chosen)
        for placement in unbuilt:
            supports[placement].discard(chosen)


def rests_on(upper: Placement, lower: Placement) -> bool:
    """Whether a ball of one tile rests on a ball of another."""
    return not lower.cells.isdisjoint(_under(upper.cells))


def _under(cells: Collection[Cell]) -> set[Cell]:
    """The other balls that these rest on."""
    below = {other for cell in cells for other in SPHERICAL.neighbours(cell) if other[0] > cell[0]}
    return below.difference(cells)


def _from_below_and_behind(placement: Placement) -> tuple[int, int, Cell]:
    top = min(placement.cells)
    # Twice the distance of a ball from the back left is this, wherever its layer is.
    nearness = min(row + col - layer for layer, row, col in placement.cells)
    return -top[0], nearness, top


def _seen(cell: Cell, view: View) -> _Seen:
    down, front, right = SPHERICAL.position(cell)
    across = right * math.cos(view.turn) - front * math.sin(view.turn)
    forward = right * math.sin(view.turn) + front * math.cos(view.turn)
    y = down * math.cos(view.tilt) + forward * math.sin(view.tilt)
    nearness = forward * math.cos(view.tilt) - down * math.sin(view.tilt)
    radius = max(BALL_RADIUS * view.shrinking ** cell[0], _LEAST_RADIUS)
    # The nearness is rounded, so that equally near balls stay equal.
    return _Seen(across * CELL, y * CELL, radius, round(nearness, 6))


def _blocks_svg(blocks: Sequence[Block], seen: dict[Cell, _Seen]) -> str:
    parts = [part for block in blocks for part in _parts_of(block, seen)]
    return "".join(svg for _, svg in sorted(parts, key=lambda part: part[0]))


def _parts_of(block: Block, seen: dict[Cell, _Seen]) -> Iterator[tuple[float, str]]:
    """Yield the nearness and the SVG of each ball and each neck of a block."""
    joined = set(block.cells) if block.is_named else set()  # A block with no name has no necks.
    for cell in sorted(block.cells):
        stop_if_asked()
        ball = seen[cell]
        yield ball.nearness, _ball_svg(ball, block)
        for other in SPHERICAL.neighbours(cell):
            if other > cell and other in joined:
                yield (
                    (ball.nearness + seen[other].nearness) / 2,
                    _neck_svg(ball, seen[other], block),
                )


def _circle(ball: _Seen) -> str:
    """The start of the element for a ball's disc, without its paint."""
    return f'<circle cx="{number(ball.x)}" cy="{number(ball.y)}" r="{number(ball.radius)}"'


def _empty_svg(ball: _Seen, paint: str) -> str:
    return f'{_circle(ball)} class="empty" stroke="{FAINT_INK}" {paint}/>'


def _ball_svg(ball: _Seen, block: Block) -> str:
    """A disc, with a crescent of shadow at its lower right."""
    reach = ball.radius / math.sqrt(2)
    start = f"{number(ball.x + reach)} {number(ball.y - reach)}"
    end = f"{number(ball.x - reach)} {number(ball.y + reach)}"
    outer = number(ball.radius)
    inner = number(1.1 * ball.radius)
    crescent = f"M{start}A{outer} {outer} 0 0 1 {end}A{inner} {inner} 0 0 0 {start}"
    # A pale ball needs white under it, or those behind would show through.
    backing = f'{_circle(ball)} fill="#fff"/>' if block.tint < 1 else ""
    ink = INK if block.is_named else FAINT_INK
    label_scale = 0.7 * ball.radius / BALL_RADIUS
    name = label(ball.x, ball.y, block.name, label_scale, block.is_clue) if block.is_named else ""
    return (
        f'<g class="ball"><title>{escaped(block.name)}</title>{backing}'
        f'{_circle(ball)} fill="{block.color}" fill-opacity="{block.tint}" stroke="{ink}"'
        f' stroke-width="1.4"/><path d="{crescent}" fill-opacity=".16"/>{name}</g>'
    )


def _neck_svg(one: _Seen, other: _Seen, block: Block) -> str:
    """A wide stroke of the block's colour, with a dark edge along each side."""
    ends = [
        f"{number(one.x + share * (other.x - one.x))} {number(one.y + share * (other.y - one.y))}"
        for share in _NECK_ENDS
    ]
    line = f'<path d="M{"L".join(ends)}"'
    width = f'stroke-width="{number(_NECK_WIDTH)}"'
    return (
        f'{line} stroke="{INK}" stroke-width="{number(_NECK_WIDTH + 2.8)}"/>'
        f'{line} stroke="#fff" {width}/>'
        f'{line} stroke="{block.color}" stroke-opacity="{block.tint}" {width}/>'
    )
