"""Figures set on sheets of paper, as one HTML document."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .figure import FAINT_INK, INK, Figure, beside, escaped, number, shortened, stacked, text
from .paint import CELL

MM = 4  # A millimetre, in a page's units.
GAP = 4 * MM
PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}

_MARGIN = 10  # In millimetres: what most printers cannot reach.
_BLEED = 1 * MM  # Room for strokes on the edge of a figure.
_HEAD, _FOOT = 12 * MM, 8 * MM

PREAMBLE = (
    '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
    '<meta name="generator" content="ubongo">\n'
)
_STYLE = """
@page {{ size: {paper}; margin: {margin}mm }}
body {{ margin: 0 }}
section + section {{ break-before: page }}
svg {{ display: block }}
@media screen {{
  body {{ background: #d8dadd }}
  section {{ background: #fff; width: fit-content; margin: 6mm auto; padding: {margin}mm }}
}}
"""


def sized(figure: Figure, cell: float) -> Figure:
    """The figure with cells of so many millimetres."""
    return figure.scaled(cell * MM / CELL)


class Page(NamedTuple):
    """A heading, and figures from top to bottom."""

    heading: str
    figures: list[Figure]


class Paper:
    """A paper size. `width` and `height` are the room for figures on one page."""

    def __init__(self, name: str) -> None:
        self.name = name
        across, down = ((side - 2 * _MARGIN) * MM for side in PAPERS[name])
        self.width = across - 3 * _BLEED
        self.height = down - 3 * _BLEED - _HEAD - _FOOT

    def pages(self, heading: str, figures: Iterable[Figure]) -> list[Page]:
        """The figures in order, on as many pages as they need."""
        pages: list[Page] = []
        room = 0.0
        for figure in figures:
            if not pages or figure.height > room:
                pages.append(Page(f"{heading} (continued)" if pages else heading, []))
                room = self.height
            pages[-1].figures.append(figure)
            room -= figure.height + GAP
        return pages

    def html(self, title: str, note: str, pages: Sequence[Page]) -> str:
        """A document that needs no other file. Each page has a ruler, the note and its number."""
        sections = "\n".join(
            f"<section>{self._svg(page, f'{note} - page {index} of {len(pages)}')}</section>"
            for index, page in enumerate(pages, 1)
        )
        return (
            f"{PREAMBLE}<title>{escaped(title)}</title>\n"
            f"<style>{_STYLE.format(paper=self.name, margin=_MARGIN)}</style>\n"
            f"</head>\n<body>\n{sections}\n</body>\n</html>\n"
        )

    def _svg(self, page: Page, footer: str) -> str:
        heading = text(shortened(page.heading, 60), 7 * MM, bold=True).within(self.width, _HEAD)
        foot = beside([_ruler(), text(footer, 2.6 * MM, fill=FAINT_INK)], gap=GAP)
        content = (
            heading.at(0, 0)
            + stacked(page.figures, GAP).at(0, _HEAD)
            + foot.at(0, _HEAD + self.height + _FOOT - foot.height)
        )
        sheet = Figure(self.width, _HEAD + self.height + _FOOT, content).on("none", _BLEED)
        return sheet.svg(page.heading, 1 / MM, "mm")


def _ruler() -> Figure:
    ticks = "".join(f"M{number(10 * MM * n)} 0v{2 * MM}" for n in range(6))
    line = f'<path class="ruler" d="M0 {2 * MM}h{50 * MM}{ticks}" fill="none" stroke="{INK}"/>'
    return beside([Figure(50 * MM, 2 * MM, line), text("50 mm", 2.6 * MM)], gap=2 * MM)
