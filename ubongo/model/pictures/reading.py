"""Finds the label on each cell of a puzzle's picture.

`notation/picture.py` does the reading, and takes one character for each cell. But a picture with
long labels is *set in columns*, and people also space out pictures whose labels are short. Such a
text is first made *compact*, with a stand-in of one character for each long label:

    L3 L3 D2 D2        aabb        Here a and b are the stand-ins.
    L3 #  #  .         a##.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Mapping

from ubongo.base.errors import InvalidValue
from ubongo.grids.grid import Cell, Grid
from ubongo.grids.known import grid_for
from ubongo.model.notation import picture, sheet
from ubongo.model.notation.lettered import has_spaces_between_cells
from ubongo.model.notation.rows import Mistake
from ubongo.model.tile import Tile

from .labels import OPTIONAL, label_of, without_heading

# Stand-ins are numbered from here. Unicode keeps this plane for private use.
_FIRST_STAND_IN = 0xF0000

# A long label counts only as a whole word, so that "D2" is not found in "D21". This matches what
# may not come next to one: anything but a space, a divider, a separator or a quote.
_PART_OF_A_WORD = r"[^\s/|,;\"']"

# This matches a line that has a space between two marks, outside a comment.
_SPACED_ROW = re.compile(r"(?m)^[^;\n]*[^\s;][ \t]+[^\s;]")

_MOST_MISTAKES_SHOWN = 5


def read_labels(
    text: str, tiles: Mapping[str, Tile], grid: Grid, layers: int | None, gaps: str
) -> dict[Cell, str]:
    """The label on each cell: a mark, "?", or one of the labels of `tiles`.

    The marks in `gaps` are read as cells too. A flat picture is repeated on `layers`, if given.
    """
    if grid.classes > 1:
        text = without_heading(text)
    stand_ins = {
        label: chr(_FIRST_STAND_IN + number) for number, label in enumerate(tiles) if len(label) > 1
    }
    others = OPTIONAL + gaps + "".join(stand_ins.get(label, label) for label in tiles)
    marks, mistakes = _read_plain_or_compact(text, tiles, stand_ins, grid, others)
    if mistakes:
        shown = mistakes[:_MOST_MISTAKES_SHOWN]
        causes = "; ".join(f"line {line}: {cause}" for line, cause in shown)
        raise InvalidValue(f"{causes}; a clue is a tile's name, and '?' an optional cell")
    if layers is not None and not grid_for(marks, grid).is_solid:
        marks = {(layer, *cell): mark for layer in range(layers) for cell, mark in marks.items()}
    long_labels = {stand_in: label for label, stand_in in stand_ins.items()}
    return {cell: long_labels.get(mark, mark) for cell, mark in marks.items()}


def _read_plain_or_compact(
    text: str, tiles: Mapping[str, Tile], stand_ins: Mapping[str, str], grid: Grid, others: str
) -> tuple[dict[Cell, str], list[Mistake]]:
    """The marks and mistakes of the text as it stands, or of its compact form if that is better."""
    marks, mistakes = picture.read(text, grid, after_quotes=True, others=others)
    if not mistakes and not stand_ins:
        return marks, mistakes
    compact = _compact(text, stand_ins, grid, others)
    if compact == text:
        return marks, mistakes
    compact_marks, compact_mistakes = picture.read(compact, grid, after_quotes=True, others=others)
    # With tiles named 1 and 2, the row "12" is two cells, although 12 is also a variant of 1.
    if not mistakes and len(marks) > len(compact_marks) and not _SPACED_ROW.search(text):
        with_gaps, _ = picture.read(compact, grid, after_quotes=True, others=others + sheet.GAPS)
        if not _is_one_column(with_gaps, tiles, stand_ins):
            return marks, mistakes
    # Otherwise a compact form that reads well wins, as a long label wins over the marks that it
    # is made of: with a tile named 11, "11 11" is that tile on two cells. If both forms fail and
    # there are long labels, the compact form's mistakes are reported, since the others would blame
    # those labels.
    if not compact_mistakes or (mistakes and stand_ins):
        return compact_marks, compact_mistakes
    return marks, mistakes


def _is_one_column(
    marks: Mapping[Cell, str], tiles: Mapping[str, Tile], stand_ins: Mapping[str, str]
) -> bool:
    """Whether compact marks are a single column of labels, such as a cover could print.

    That is the only picture in which long labels need no spaces between them. A cover has a variant
    only beside a copy that bears the tile's own name.
    """
    if len({cell[-1] for cell in marks}) > 1:
        return False
    shown = set(marks.values())
    labels = {label for label in tiles if stand_ins.get(label, label) in shown}
    return all(label_of(tiles[label].name) in labels for label in labels)


def _compact(text: str, stand_ins: Mapping[str, str], grid: Grid, others: str) -> str:
    """The text with one character for each cell, as far as that can be done."""
    text, width = _with_stand_ins(text, stand_ins)
    if has_spaces_between_cells(grid):
        return _narrowed(text, width) if width else text
    if width:
        # What is left is a sheet whose separator is a space, once the padding is gone.
        row_end = "\n" if "\n" in text else "/"
        text = sheet.single_spaced(text.split(row_end))
    if grid.is_staggered:
        others += "^v"  # A sheet knows only the marks of squares.
    return sheet.as_picture_by_any(text, others) or text


def _with_stand_ins(text: str, stand_ins: Mapping[str, str]) -> tuple[str, int]:
    """The text with its long labels replaced, and the length of the longest: 0 if it has none.

    Each stand-in is padded to the length of its label, so that the columns stay where they are.
    """
    if not stand_ins:
        return text, 0
    long_label = _any_whole_word(stand_ins)
    width = max(map(len, long_label.findall(text)), default=0)

    def padded_stand_in(found: re.Match[str]) -> str:
        label = found[0]
        return stand_ins[label].ljust(len(label))

    return long_label.sub(padded_stand_in, text), width


def _any_whole_word(words: Iterable[str]) -> re.Pattern[str]:
    """A pattern that finds any of the words, and the longest if one begins another."""
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.compile(f"(?<!{_PART_OF_A_WORD})(?:{choices})(?!{_PART_OF_A_WORD})")


def _narrowed(text: str, width: int) -> str:
    """A picture of hexagons whose text columns are each `width` wide, with them one wide.

    Spaces say where a hexagon is, so they cannot just be squeezed out. Instead only the first
    character of each column is kept. A line with a comment is left alone. If a mark would be lost,
    the picture is not set in such columns, and it is returned as it is.
    """
    lines = textwrap.dedent(text).splitlines()
    narrow = "\n".join(line if ";" in line else line[::width] for line in lines)
    keeps_every_mark = "".join(narrow.split()) == "".join(text.split())
    return narrow if keeps_every_mark else text
