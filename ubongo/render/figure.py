"""Pieces of SVG that know their size, and ways to arrange them. Nothing here knows of tiles."""

from __future__ import annotations

import html
import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ubongo.base.arrays import chunked
from ubongo.base.wording import printable

from .stopping import stop_if_asked

INK = "#23272e"
FAINT_INK = "#666c75"

# The font is the viewer's, so these measures are generous guesses, in multiples of its size.
_WIDE_CHARACTER = 1.0
_OTHER_CHARACTER = 0.7
_LINE_HEIGHT = 1.2
_BASELINE = 0.95


class Figure(NamedTuple):
    """Some SVG elements, the `body`, that lie within a box whose top left corner is the origin."""

    width: float
    height: float
    body: str = ""

    def at(self, x: float, y: float) -> str:
        """The SVG of the body, moved so that its top left corner is at this point."""
        stop_if_asked()
        if (x == 0 and y == 0) or not self.body:
            return self.body
        return f'<g transform="translate({number(x)} {number(y)})">{self.body}</g>'

    def scaled(self, factor: float) -> Figure:
        """The figure, this many times as large."""
        body = f'<g transform="scale({factor:.6g})">{self.body}</g>'
        return Figure(self.width * factor, self.height * factor, body)

    def within(self, width: float, height: float) -> Figure:
        """The figure, shrunk if need be to fit in a box of this size."""
        excess = max(self.width / width, self.height / height)
        return self.scaled(1 / excess) if excess > 1 else self

    def centred(self, width: float, height: float) -> Figure:
        """The figure in the middle of a larger box."""
        left = (width - self.width) / 2
        top = (height - self.height) / 2
        return Figure(width, height, self.at(left, top))

    def with_width(self, width: float) -> Figure:
        """The same body in a box of another width, which it may leave partly empty or overhang."""
        return Figure(width, self.height, self.body)

    def on(self, fill: str, margin: float) -> Figure:
        """The figure on a rounded background."""
        width = self.width + 2 * margin
        height = self.height + 2 * margin
        back = f'<rect width="{number(width)}" height="{number(height)}" rx="8" fill="{fill}"/>'
        return Figure(width, height, back + self.at(margin, margin))

    def struck_out(self) -> Figure:
        """The figure with a heavy line through its middle."""
        path = f"M0 {number(self.height / 2)}h{number(self.width)}"
        line = f'<path class="struck" d="{path}" stroke="{INK}" stroke-width="12"/>'
        return Figure(self.width, self.height, self.body + line)

    def svg(self, title: str, scale: float = 1, unit: str = "") -> str:
        """The figure as a whole SVG document, whose size is `scale` times the figure's, in `unit`.

        The document has no ids or styles, so that many can share a page.
        """
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" role="img"'
            f' width="{number(self.width * scale)}{unit}"'
            f' height="{number(self.height * scale)}{unit}"'
            f' viewBox="0 0 {number(self.width)} {number(self.height)}"'
            ' font-family="Helvetica, Arial, sans-serif" stroke-linejoin="round">'
            f"<title>{escaped(title)}</title>{self.body}</svg>"
        )


@lru_cache(2048)
def number(value: float) -> str:
    """A coordinate as SVG text, with at most two decimals and no needless zeros."""
    return f"{value:z.2f}".rstrip("0").rstrip(".")


def escaped(words: str) -> str:
    """The words, made safe as XML. Control characters are spelt out, since XML cannot hold them."""
    return html.escape(printable(words))


def shortened(words: str, length: int) -> str:
    """The words in at most `length` printable characters, with an ellipsis if some are cut."""
    shown = printable(words)
    return shown if len(shown) <= length else shown[: length - 1] + "\N{HORIZONTAL ELLIPSIS}"


def text(words: str, size: float, *, bold: bool = False, fill: str = INK) -> Figure:
    """One line of text, in a font of this size."""
    stop_if_asked()
    # Symbols and the scripts of East Asia, which tend to be wide, come after U+2000.
    ems = sum(
        _WIDE_CHARACTER if char in "MWmw@%" or char > "\u2000" else _OTHER_CHARACTER
        for char in printable(words)
    )
    weight = ' font-weight="bold"' if bold else ""
    body = (
        f'<text y="{number(size * _BASELINE)}" font-size="{number(size)}" fill="{fill}"{weight}>'
        f"{escaped(words)}</text>"
    )
    return Figure(ems * size, size * _LINE_HEIGHT, body)


def paragraph(words: str, columns: int, size: float) -> Figure:
    """Text in a font of this size, broken into lines of at most `columns` characters."""
    return stacked((text(line, size) for line in textwrap.wrap(words, columns)), gap=size / 5)


def beside(figures: Iterable[Figure], gap: float, align: float = 0.5) -> Figure:
    """The figures from left to right. `align` is 0 to line up their tops, 0.5 their middles."""
    row = list(figures)
    height = max((figure.height for figure in row), default=0)
    parts = []
    x = 0.0
    for figure in row:
        parts.append(figure.at(x, (height - figure.height) * align))
        x += figure.width + gap
    return Figure(max(x - gap, 0), height, "".join(parts))


def stacked(figures: Iterable[Figure], gap: float, align: float = 0) -> Figure:
    """The figures from top to bottom. `align` is 0 to line them up on the left, 0.5 to centre."""
    column = list(figures)
    width = max((figure.width for figure in column), default=0)
    parts = []
    y = 0.0
    for figure in column:
        parts.append(figure.at((width - figure.width) * align, y))
        y += figure.height + gap
    return Figure(width, max(y - gap, 0), "".join(parts))


def lines(figures: Iterable[Figure], width: float, gap: float) -> Iterator[Figure]:
    """Yield the figures set like words, in lines up to `width` wide. A wider one is set alone."""
    line: list[Figure] = []
    used = 0.0
    for figure in figures:
        if line and used + figure.width > width:
            yield beside(line, gap, align=0)
            line = []
            used = 0.0
        line.append(figure)
        used += figure.width + gap
    if line:
        yield beside(line, gap, align=0)


def wrapped(figures: Iterable[Figure], width: float, gap: float) -> Figure:
    """The figures set like words, in one block of `lines`."""
    return stacked(lines(figures, width, gap), gap)


def in_columns(rows: Sequence[Figure], columns: int, gap: float) -> Figure:
    """The rows of a table, set in columns that are read down each in turn."""
    rows_in_a_column = math.ceil(len(rows) / columns)
    blocks = [stacked(block, gap=0) for block in chunked(rows, rows_in_a_column)]
    return beside(blocks, gap, align=0)
