"""Times in words, and rows of text in columns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ubongo.base.wording import printable


def duration(seconds: float) -> str:
    """A time with three digits, such as "17.2 ms". The unit changes where those would give 1000."""
    if seconds >= 999.5:
        return f"{seconds:,.0f} s"
    if seconds >= 0.9995:
        return f"{seconds:.3g} s"
    return f"{seconds * 1000:.3g} ms"


def table(rows: Iterable[Sequence[str]]) -> list[str]:
    """A line for each row, with each column as wide as its widest cell."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
