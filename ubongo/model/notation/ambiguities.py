"""The rules by which a picture is refused because it could be meant in two ways.

Without them, each of these pictures would be read without complaint, as a region that its author
may not have meant. Each rule returns a list with the first such place, or an empty list.
"""

from __future__ import annotations

import re

from . import sheet
from .rows import Mistake, Row, before_comment

# Two letters together make a word, and a comment that has one is plainly a comment.
_WORD = re.compile(r"[^\W\d_]{2}")


def uneven_indent(rows: list[Row], after_quotes: bool) -> list[Mistake]:
    """Refuse a layer whose rows are not all indented alike, since the spaces may be meant as gaps.

         #      This could be ".#/###", or "#/###" typed carelessly.
        ###

    Only the first row on a line may be indented at all, so "###/ #" is refused too.
    """
    drawn = [row for row in rows if row.marks]
    previous_line = None
    if after_quotes and _hangs_from_quotes(drawn):
        previous_line = drawn.pop(0).line
    for row in drawn:
        starts_a_line = row.line != previous_line
        expected = drawn[0].indent if starts_a_line else ""
        if row.indent != expected:
            return [Mistake(row.line, "the rows are indented unevenly; write '.' for a gap")]
        previous_line = row.line
    return []


def _hangs_from_quotes(drawn: list[Row]) -> bool:
    """Whether the first row lacks an indent only because it follows a string's opening quotes.

        region = '''###
                    #.#
                    ###'''

    A staircase could look the same. So this is believed only of rows that are equally long, on
    three lines or more, and with an indent that is more than the one space that a gap might be.
    """
    lines = {row.line for row in drawn}
    widths = {len(row.marks) for row in drawn}
    if len(lines) < 3 or len(widths) > 1:
        return False
    first, second = drawn[:2]
    return first.line == 1 and not first.indent and second.indent not in ("", " ")


def layers_side_by_side(text: str) -> list[Mistake]:
    """Refuse a "|" on two lines in a row, since there it is a border or parts layers side by side.

        ##|#.      A "|" ends a layer, so this would be three layers: "##", "#./##" and "..".
        ##|..

    A line that also has a "/" is a whole picture on one line, and a "|" alone is a plain divider.
    """
    cause = "'|' ends a layer, so type layers one below another, with a line of '=' between"
    previous_has_a_bar = False
    for number, line in enumerate(text.splitlines(), 1):
        drawn = before_comment(line).strip()
        has_a_bar = "|" in drawn and "/" not in drawn and drawn != "|"
        if has_a_bar and previous_has_a_bar:
            return [Mistake(number, cause)]
        previous_has_a_bar = has_a_bar
    return []


def doubtful_comment(text: str) -> list[Mistake]:
    """Refuse a ";" before what looks like more of the picture, which a comment would drop.

        1;1;2      This is a sheet with a wrong field, and not a column of cells with comments.
        1;1;1

        ###;#.#    These are two rows, as some languages write a matrix.

    A sound sheet never comes here, since `sheet.as_picture` has rewritten it.
    """
    lines = [line.partition(";") for line in text.splitlines()]
    # If ";" parts the cells, then at most one mark comes before the first ";" of each line.
    is_one_column = all(len(row.strip()) <= 1 for row, _, _ in lines)
    for number, (row, _, comment) in enumerate(lines, 1):
        if is_one_column and _could_be_fields(row, comment):
            other_meaning = f"part the cells; {sheet.DEFINITION}"
        elif _could_be_the_next_row(row, comment):
            other_meaning = "end a row, for which there is '/'"
        else:
            continue
        cause = f"';' could start a comment, or {other_meaning}; start a comment with a word"
        return [Mistake(number, cause)]
    return []


def _could_be_fields(row: str, comment: str) -> bool:
    """Whether what follows a line's first ";" could be the other fields of a sheet's line.

    The more a line looks like a comment as people type one, the more evidence is asked for.
    """
    if not row.strip():
        # ";x;x" begins with an empty field, but "; x" is a comment on a line of its own.
        return not comment.startswith(" ") and sheet.looks_drawn(comment)
    if row[-1].isspace():
        # "1 ; 1 ; 1" is a sheet with spaces, but "# ; 1" above "# ; 2" is a numbered row.
        return ";" in comment and sheet.looks_drawn(comment)
    # "1;2;2" is a sheet with marks that we do not know, but "#; one" is a comment.
    return bool(comment.strip("; ")) and not _WORD.search(comment)


def _could_be_the_next_row(row: str, comment: str) -> bool:
    """Whether what follows a row and a ";" could be another row, as in "110; 111"."""
    if not row.strip() or not sheet.looks_drawn(comment):
        return False
    # People number their rows, as in "###;1", and the first number happens to be a mark.
    if comment.strip() == "1":
        return False
    # A space before the ";" sets a comment apart, as in "### ; 10". But no note is made of "#".
    is_set_apart = row[-1].isspace()
    return not is_set_apart or "#" in comment
