"""Cuts the text of a picture into layers and rows, and drops its comments.

A picture may be typed on many lines or on one, and these two are the same:

    ##.
    ###     ; the top layer
    ===                             ##./###|#../#..
    #..
    #..
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ubongo.base import limits

# A picture with more rows is refused before they are all built. The true limit on a shape's extent
# is checked later; this one leaves room for blank and empty rows around it.
_MOST_ROWS = 2 * limits.EXTENT

# A reader stops at this many mistakes, so that a large file that is no picture fails quickly.
MOST_MISTAKES = 100


class Mistake(NamedTuple):
    """Something wrong in a picture, and its line in the text, counted from 1."""

    line: int
    cause: str


class Row(NamedTuple):
    """A row of a picture: the line of the text that it is on, the space before it, and the rest."""

    line: int
    indent: str
    marks: str


class Layer(NamedTuple):
    """A layer's rows, without the blank ones around them, and the line of the text that ends it."""

    rows: list[Row]
    last_line: int


def lines_of(text: str) -> list[str]:
    """The lines of a text, without the byte order mark that Windows programs put before them."""
    return text.removeprefix("\ufeff").splitlines()


def before_comment(line: str) -> str:
    return line.partition(";")[0]


def layers_of(text: str) -> Iterator[Layer]:
    """The layers of a picture of squares. A flat picture has one."""
    rows: list[Row] = []
    number = 1  # A text with nothing drawn ends on line 1.
    for number, line in _drawn_lines(text):
        if re.fullmatch("=+", line.strip()):
            line = "|"  # A line of "=" ends a layer just as "|" does.
        for index, part in enumerate(_split(_without_last_slash(line), "|")):
            if index > 0:
                yield Layer(_trimmed(rows), number)
                rows = []
            for row in _split(part, "/"):
                indent = row.removesuffix(row.lstrip())
                rows.append(Row(number, indent, row.strip()))
            limits.at_most(len(rows), _MOST_ROWS, "rows in a picture")
    yield Layer(_trimmed(rows), number)


def staggered_rows_of(text: str) -> list[Row]:
    """The rows of a picture of hexagons or triangles. Spaces count there, so none is an indent."""
    rows = []
    for number, line in _drawn_lines(text):
        for row in _without_last_slash(line).split("/"):
            rows.append(Row(number, "", row.rstrip()))
    rows = _trimmed(rows)
    limits.at_most(len(rows), _MOST_ROWS, "rows in a picture")
    return rows


def _drawn_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line's number, and what is drawn on it.

    A line that has only a comment is left out, so that it does not count as a blank row.
    """
    for number, line in enumerate(lines_of(text), 1):
        if not line.lstrip().startswith(";"):
            yield number, before_comment(line)


def _without_last_slash(line: str) -> str:
    """The line without a "/" at its end, which is needless since the newline ends the row."""
    return line.rstrip().removesuffix("/")


def _split(text: str, divider: str) -> list[str]:
    """The parts between dividers. A divider may have a space on each side, as in "## / #."."""
    return text.replace(f" {divider} ", divider).split(divider)


def _trimmed(rows: list[Row]) -> list[Row]:
    """The rows from the first that is not blank to the last."""
    drawn = [index for index, row in enumerate(rows) if row.marks]
    if not drawn:
        return []
    return rows[drawn[0] : drawn[-1] + 1]
