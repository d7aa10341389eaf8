"""Pieces of SVG that know their size, and ways to arrange them. It knows nothing of tiles."""

from __future__ import annotations

import html
import textwrap
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ubongo.base.wording import printable

from .stopping import stop_if_asked

INK = "#23272e"
FAINT_INK = "#666c75"


class Figure(NamedTuple):
    """SVG elements that lie within a box whose top left corner is the origin."""

    width: float
    height: float
    body: str = ""

    def at(self, x: float, y: float) -> str:
        """The elements, moved."""
        stop_if_asked()
        if not (x or y) or not self.body:
            return self.body
        return f'<g transform="translate({number(x)} {number(y)})">{self.body}</g>'

    def scaled(self, factor: float) -> Figure:
        body = f'<g transform="scale({factor:.6g})">{self.body}</g>'
        return Figure(self.width * factor, self.height * factor, body)

    def within(self, width: float, height: float) -> Figure:
        """The figure, shrunk if it is larger than this."""
        excess = max(self.width / width, self.height / height)
        return self.scaled(1 / excess) if excess > 1 else self

    def centred(self, width: float, height: float) -> Figure:
        """The figure in the middle of a larger box."""
        return Figure(width, height, self.at((width - self.width) / 2, (height - self.height) / 2))

    def on(self, fill: str, margin: float) -> Figure:
        """The figure on a rounded background."""
        width, height = self.width + 2 * margin, self.height + 2 * margin
        back = f'<rect width="{number(width)}" height="{number(height)}" rx="8" fill="{fill}"/>'
        return Figure(width, height, back + self.at(margin, margin))

    def struck_out(self) -> Figure:
        """The figure with a heavy line through its middle."""
        path = f"M0 {number(self.height / 2)}h{number(self.width)}"
        line = f'<path class="struck" d="{path}" stroke="{INK}" stroke-width="12"/>'
        return self._replace(body=self.body + line)

    def svg(self, title: str, scale: float = 1, unit: str = "") -> str:
        """A whole SVG document. It has no ids or styles, so that many can share a page."""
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
    return f"{value:z.2f}".rstrip("0").rstrip(".")


def escaped(text: str) -> str:
    """Text that stays text. Control characters are spelt out, since XML has no way to hold them."""
    return html.escape(printable(text))


def shortened(text: str, length: int) -> str:
    shown = printable(text)
    return shown if len(shown) <= length else shown[: length - 1] + "\N{HORIZONTAL ELLIPSIS}"


def text(words: str, size: float, *, bold: bool = False, fill: str = INK) -> Figure:
    """One line. Its width is a generous guess, since the font is the viewer's."""
    stop_if_asked()
    ems = sum(1.0 if char in "MWmw@%" or ord(char) > 0x2000 else 0.7 for char in printable(words))
    weight = ' font-weight="bold"' if bold else ""
    body = (
        f'<text y="{number(size * 0.95)}" font-size="{number(size)}" fill="{fill}"{weight}>'
        f"{escaped(words)}</text>"
    )
    return Figure(ems * size, size * 1.2, body)


def paragraph(words: str, columns: int, size: float) -> Figure:
    """Text in lines of at most so many characters."""
    return stacked((text(line, size) for line in textwrap.wrap(words, columns)), gap=size / 5)


def beside(figures: Iterable[Figure], gap: float, align: float = 0.5) -> Figure:
    """Figures from left to right. `align` is 0 for their tops, 0.5 for their middles."""
    row = list(figures)
    height = max((figure.height for figure in row), default=0)
    x, parts = 0.0, []
    for figure in row:
        parts.append(figure.at(x, (height - figure.height) * align))
        x += figure.width + gap
    return Figure(max(x - gap, 0), height, "".join(parts))


def stacked(figures: Iterable[Figure], gap: float, align: float = 0) -> Figure:
    """Figures from top to bottom. `align` is 0 for their left edges, 0.5 for their middles."""
    column = list(figures)
    width = max((figure.width for figure in column), default=0)
    y, parts = 0.0, []
    for figure in column:
        parts.append(figure.at((width - figure.width) * align, y))
        y += figure.height + gap
    return Figure(width, max(y - gap, 0), "".join(parts))


def lines(figures: Iterable[Figure], width: float, gap: float) -> Iterator[Figure]:
    """Figures set like words, in lines that are no wider than `width` or than one figure."""
    line: list[Figure] = []
    used = 0.0
    for figure in figures:
        if line and used + figure.width > width:
            yield beside(line, gap, align=0)
            line, used = [], 0.0
        line.append(figure)
        used += figure.width + gap
    if line:
        yield beside(line, gap, align=0)


def wrapped(figures: Iterable[Figure], width: float, gap: float) -> Figure:
    return stacked(lines(figures, width, gap), gap)
