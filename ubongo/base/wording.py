"""Values and amounts in messages: short, and safe to show."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable

_MOST_LISTED = 10


def brief(value: object) -> str:
    """A short, escaped rendering of a value that may be huge, for an error message."""
    try:
        text = reprlib.repr(value)
    except ValueError:  # An integer with too many digits to print.
        return f"a huge {type(value).__name__}"
    return text if len(text) <= 80 else text[:77] + "..."


def printable(text: str) -> str:
    """The text with control characters spelt out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def error_text(error: BaseException) -> str:
    """For example "KeyError: 'x'"."""
    return f"{type(error).__name__}: {error}"


def plural(amount: int, noun: str) -> str:
    """For example "1 cell" or "1,200 cells"."""
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listed(words: Iterable[str]) -> str:
    """The words as in "A, B and C". A long list ends with how many more there are."""
    shown = list(words) or ["nothing"]
    if len(shown) > _MOST_LISTED:
        kept = _MOST_LISTED - 1
        shown = [*shown[:kept], f"{len(shown) - kept:,} more"]
    *firsts, last = shown
    return f"{', '.join(firsts)} and {last}" if firsts else last
