"""Regions drawn in a spreadsheet: lines with equally many fields, each one mark or empty."""

from __future__ import annotations

import re
from contextlib import suppress

from ubongo.base.errors import InvalidValue

FILLED = "#Xx1"
GAPS = ".0-_"
SEPARATORS = ";,\t"  # In any picture. A region file may have others.

_MARKS = {"": ".", **{mark: mark for mark in FILLED + GAPS}}


def as_picture(text: str, separators: str, others: str = "") -> str | None:
    """The sheet as a picture, line for line; None if it is not one, by any of the separators."""
    lines = text.removeprefix("\ufeff").splitlines()
    if lines and (named := re.fullmatch('"?sep=(.)"?', lines[0])):  # Some spreadsheets say which.
        lines, separators = ["", *lines[1:]], named[1]
    for separator in separators:
        if separator in text and not _is_only_indentation(lines, separator):
            with suppress(KeyError):
                if rows := _rows(lines, separator, others):
                    return "\n".join(rows)
    return None


def as_picture_by_any(text: str, others: str = "") -> str | None:
    """The same by any separator at all, for a file that is no picture as it stands."""
    if re.fullmatch(r'(?:".?"\n*+)++', text):  # One column, in quotes.
        text = re.sub('(?m)"$', '",', text)
    columns = {tuple(m.start() for m in re.finditer(r"\S+", row)) for row in text.splitlines()}
    if len(columns - {()}) == 1:  # So the spaces may only be there to line the marks up.
        if any(gap in text for gap in GAPS):
            text = "\n".join(re.sub(" +", " ", row.strip(" ")) for row in text.splitlines())
        elif re.search(r"(?m)(?:^| )\S  ++\S", text):
            raise InvalidValue(
                "a run of spaces could part two cells, or hold gaps; write '.' for a gap"
            )
    found = dict.fromkeys(re.findall(r"[^\w\n/=.#\"'-]", text[:10_000]))
    return as_picture(text, "".join(one for one in found if one not in others)[:5], others)


def unquoted(field: str) -> str:
    field = field.strip()
    is_quoted = len(field) > 1 and field[0] == field[-1] and field[0] in "\"'"
    return field[1:-1].strip() if is_quoted else field


def looks_drawn(comment: str) -> bool:
    """Whether what follows a ";" has cells, and nothing but marks and what may part them."""
    return set(comment) <= {*FILLED, *GAPS, *SEPARATORS, *" \"'"} and bool({*comment} & {*FILLED})


def _is_only_indentation(lines: list[str], separator: str) -> bool:
    drawn = [line for line in lines if line.strip()]
    starts = {len(line) - len(line.lstrip()) for line in drawn}
    return len(starts) == 1 and not any(separator in line.lstrip() for line in drawn)


def _rows(lines: list[str], separator: str, others: str) -> list[str] | None:
    rows, widths = [], set()
    for line in lines:
        if separator != ";" and not looks_drawn(line.partition(";")[2]):
            line = line.partition(";")[0]
        if separator not in line and not line.strip():
            rows.append("")
        elif re.fullmatch("=+", unquoted(line.rstrip(separator))):
            rows.append("=")
        else:
            rows.append("".join(_mark(field, others) for field in line.split(separator)))
            widths.add(len(rows[-1]))
    return rows if len(widths) == 1 and min(widths) > 1 else None


def _mark(field: str, others: str) -> str:
    """A `KeyError` if the field is no mark. Programs may write 1 as 1.0, or as 1.000e+00."""
    if (text := unquoted(field)) not in _MARKS and re.fullmatch(r"[01]\.0+([eE]\+00)?", text):
        return text[0]
    return text if len(text) == 1 and text in others else _MARKS[text]
