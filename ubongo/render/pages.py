"""Sets figures on sheets of paper, as one HTML document with an SVG for each page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .figure import FAINT_INK, INK, Figure, beside, escaped, shortened, stacked, text
from .paths import CELL

MM = 4  # A millimetre is this many of a figure's units, once the figure is on a page.
GAP = 4 * MM  # This is the space between the figures on a page.
PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}  # Widths and heights are in millimetres.

_MARGIN_MM = 10  # Most printers cannot reach nearer to the paper's edge.
_BLEED = 1 * MM  # A stroke along the edge of a figure sticks out, and gets this much room.
_HEADING_HEIGHT = 12 * MM
_FOOTER_HEIGHT = 8 * MM
_SMALL_PRINT = 2.6 * MM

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


def sized(figure: Figure, cell_mm: float) -> Figure:
    """A figure of cells, scaled so that each is this many millimetres wide on a page."""
    return figure.scaled(cell_mm * MM / CELL)


class Page(NamedTuple):
    """What one page holds: a heading, and figures from top to bottom."""

    heading: str
    figures: list[Figure]


class Paper:
    """A paper size. `width` and `height` are the room for figures on one page."""

    def __init__(self, name: str) -> None:
        self.name = name
        width_mm, height_mm = PAPERS[name]
        # There is a bleed at each edge, and a third to spare so that a page never quite fills up.
        self.width = (width_mm - 2 * _MARGIN_MM) * MM - 3 * _BLEED
        printable_height = (height_mm - 2 * _MARGIN_MM) * MM - 3 * _BLEED
        self.height = printable_height - _HEADING_HEIGHT - _FOOTER_HEIGHT

    def fitted(self, figure: Figure) -> Figure:
        """The figure, shrunk if need be to fit on one page."""
        return figure.within(self.width, self.height)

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

    def html(self, title: str, note: str, pages: Sequence[Page], opening: str = PREAMBLE) -> str:
        """The pages as a document that needs no other file, and that starts with `opening`.

        The foot of each page has a ruler, the note and the page's number.
        """
        sections = []
        for page_number, page in enumerate(pages, 1):
            footer = f"{note} - page {page_number} of {len(pages)}"
            sections.append(f"<section>{self._svg(page, footer)}</section>")
        body = "\n".join(sections)
        return (
            f"{opening}<title>{escaped(title)}</title>\n"
            f"<style>{_STYLE.format(paper=self.name, margin=_MARGIN_MM)}</style>\n"
            f"</head>\n<body>\n{body}\n</body>\n</html>\n"
        )

    def _svg(self, page: Page, footer: str) -> str:
        """One page as an SVG element that is measured in millimetres."""
        heading = text(shortened(page.heading, 60), 7 * MM, bold=True)
        foot = beside([_ruler(), text(footer, _SMALL_PRINT, fill=FAINT_INK)], gap=GAP)
        page_height = _HEADING_HEIGHT + self.height + _FOOTER_HEIGHT
        content = (
            heading.within(self.width, _HEADING_HEIGHT).at(0, 0)
            + stacked(page.figures, GAP).at(0, _HEADING_HEIGHT)
            + foot.at(0, page_height - foot.height)
        )
        sheet = Figure(self.width, page_height, content).on("none", margin=_BLEED)
        return sheet.svg(page.heading, scale=1 / MM, unit="mm")


def _ruler() -> Figure:
    """A ruler of 50 mm, by which a reader can check that a page was printed at its true size."""
    length = 50 * MM
    height = 2 * MM
    ticks = "".join(f"M{x} 0v{height}" for x in range(0, length + 1, 10 * MM))
    line = f'<path class="ruler" d="M0 {height}h{length}{ticks}" fill="none" stroke="{INK}"/>'
    return beside([Figure(length, height, line), text("50 mm", _SMALL_PRINT)], gap=2 * MM)
