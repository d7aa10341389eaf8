"""Turns a region that was drawn in a spreadsheet into a picture.

A *sheet* is a text whose lines have equally many fields, at least two, each one mark or empty. An
empty field is a gap. The picture has a line for each line of the sheet, so that a mistake which is
found in it later has the right line number.

    x,x,          xx.
    ,"x",x        .xx
"""

from __future__ import annotations

import re

from ubongo.base.errors import InvalidValue

from .rows import before_comment, lines_of

FILLED = "#Xx1"  # Each of these marks stands for a cell, in a sheet or in any picture of squares.
GAPS = ".0-_"
SEPARATORS = ";,\t"  # These part the fields in any picture. A region file may use others too.

# Messages say this to someone whose text was nearly a sheet.
DEFINITION = "a sheet has equally many fields on each line, each one mark or empty"

# Some spreadsheets name their separator on a first line, such as "sep=;".
_SEPARATOR_LINE = re.compile('"?sep=(.)"?')

# Numeric programs write 1 as "1.0" or as "1.000e+00", and 0 likewise.
_FLOAT_BIT = re.compile(r"[01]\.0+([eE]\+00)?")

# A sheet of one column has no separator, and only the quotes around each field give it away.
_ONE_QUOTED_COLUMN = re.compile(r'(?:".?"\n*+)++')

# A mark that stands alone, and then two or more spaces before the next.
_RUN_OF_SPACES = re.compile(r"(?m)(?:^| )\S  ++\S")

# Any character may be a separator but a letter, a digit, a quote, or one that pictures use.
_POSSIBLE_SEPARATOR = re.compile(r"[^\w\n/=.#\"'-]")

# Each guess at a separator costs a pass over the text. A sheet's shows on its first lines, so only
# the first few candidates in the first characters are tried.
_MOST_GUESSES = 5
_GUESS_WITHIN = 10_000


def as_picture(
    text: str, separators: str, others: str = "", *, layers_may_differ: bool = False
) -> str | None:
    """The text as a picture, if one of the separators makes a sheet of it; otherwise None.

    `others` are further characters that count as marks, such as the names of tiles. With
    `layers_may_differ`, only the lines of each layer need equally many fields, as in a pyramid.
    """
    lines = lines_of(text)
    named = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
    if named:
        separators = named[1]
        lines[0] = ""
    for separator in separators:
        if separator not in text or _only_indents(separator, lines):
            continue
        if rows := _rows(lines, separator, others, layers_may_differ):
            return "\n".join(rows)
    return None


def as_picture_by_any(text: str, others: str = "") -> str | None:
    """The text as a picture, if any separator at all makes a sheet of it; otherwise None.

    This guesses more than `as_picture` does, so it is only for a text that is no picture as it
    stands, such as "1 1 0" or "x:x:".
    """
    text = _with_a_second_column(text)
    text = _without_padding(text)
    candidates = dict.fromkeys(_POSSIBLE_SEPARATOR.findall(text[:_GUESS_WITHIN]))
    separators = "".join(candidate for candidate in candidates if candidate not in others)
    return as_picture(text, separators[:_MOST_GUESSES], others, layers_may_differ=True)


def unquoted(field: str) -> str:
    """A field without the spaces and the pair of quotes, single or double, that may surround it."""
    field = field.strip()
    is_quoted = len(field) > 1 and field[0] == field[-1] and field[0] in "\"'"
    return field[1:-1].strip() if is_quoted else field


def looks_drawn(comment: str) -> bool:
    """Whether what follows a ";" has a cell's mark, and nothing that a sheet could not have."""
    characters = set(comment)
    has_a_cell = not characters.isdisjoint(FILLED)
    return has_a_cell and characters.issubset(FILLED + GAPS + SEPARATORS + " \"'")


def _with_a_second_column(text: str) -> str:
    """Give a sheet of one quoted column a column of gaps, so that it is a sheet like any other."""
    if _ONE_QUOTED_COLUMN.fullmatch(text):
        return re.sub('(?m)"$', '",', text)
    return text


def _without_padding(text: str) -> str:
    """Squeeze the runs of spaces out of a table whose marks line up in columns.

        1  1  0       The gaps are written as 0, so the spaces only pad the columns.
        0  1  1

        #  #  #       No gap is written, so this could be three columns, or five with two empty.
        #  #  #       It is refused.

    If the marks do not line up, the text is left as it is, and each space parts two fields.
    """
    lines = text.splitlines()
    patterns = {_columns_of_fields(line) for line in lines if line.strip()}
    if len(patterns) != 1:
        return text
    if any(gap in text for gap in GAPS):
        return single_spaced(lines)
    if _RUN_OF_SPACES.search(text):
        raise InvalidValue(
            "a run of spaces could part two cells, or hold gaps; write '.' for a gap"
        )
    return text


def single_spaced(lines: list[str]) -> str:
    """The lines as a text with one space between fields, and none before or after them."""
    return "\n".join(re.sub(" +", " ", line.strip(" ")) for line in lines)


def _columns_of_fields(line: str) -> tuple[int, ...]:
    """The text columns at which the line's fields begin, if spaces part them."""
    return tuple(field.start() for field in re.finditer(r"\S+", line))


def _only_indents(separator: str, lines: list[str]) -> bool:
    """Whether the separator stands only in an indent that all the lines share.

    A column of "#" that is indented by a tab is a picture, and not a sheet with a column of gaps.
    """
    drawn = [line for line in lines if line.strip()]
    indents = {len(line) - len(line.lstrip()) for line in drawn}
    return len(indents) == 1 and not any(separator in line.lstrip() for line in drawn)


def _rows(
    lines: list[str], separator: str, others: str, layers_may_differ: bool
) -> list[str] | None:
    """A row of the picture for each line, or None if this separator makes no sheet of the lines."""
    rows = []
    widths: list[set[int]] = [set()]  # The widths within each of these sets must be equal.
    for line in lines:
        line = _without_comment(line, separator)
        if separator not in line and not line.strip():
            rows.append("")
        elif _ends_a_layer(line, separator):
            rows.append("=")
            if layers_may_differ:
                widths.append(set())
        else:
            row = _row(line.split(separator), others)
            if row is None:
                return None
            rows.append(row)
            widths[-1].add(len(row))
    is_even = all(len(found) <= 1 for found in widths)
    has_two_columns = any(width > 1 for found in widths for width in found)
    return rows if is_even and has_two_columns else None


def _without_comment(line: str, separator: str) -> str:
    """Drop a comment from a line such as "1,0 ; the bottom", unless ";" is the separator.

    The end of "1,0;1,1" is kept, since it may be another row. Then the text is no sheet, and
    `ambiguities.doubtful_comment` explains why it is refused.
    """
    _, _, comment = line.partition(";")
    if separator == ";" or looks_drawn(comment):
        return line
    return before_comment(line)


def _ends_a_layer(line: str, separator: str) -> bool:
    """Whether the line is one of "=". A spreadsheet pads it with empty fields, as in "=,,"."""
    return bool(re.fullmatch("=+", unquoted(line.rstrip(separator))))


def _row(fields: list[str], others: str) -> str | None:
    """The mark of each field, or None if some field is neither a mark nor empty."""
    known = FILLED + GAPS + others
    marks = []
    for field in map(unquoted, fields):
        if not field:
            marks.append(".")
        elif len(field) == 1 and field in known:
            marks.append(field)
        elif _FLOAT_BIT.fullmatch(field):
            marks.append(field[0])
        else:
            return None
    return "".join(marks)
