"""Parsing TOML safely, with advice on the slips that people make in typing it."""

from __future__ import annotations

import re
import tomllib
from typing import Any

from ubongo.base import limits
from ubongo.base.files.text import Mistakes

# Each kind of string also matches if it is never closed.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^\\]|\\.)*?(?:"{3,5}|\\?\Z)'  # A string of several lines, with escapes.
    r"|'''.*?(?:'{3,5}|\Z)"  # A string of several lines, without escapes.
    r'|"(?:[^"\\\n]|\\.)*+"?'  # A string on one line, with escapes.
    r"|'[^'\n]*+'?"  # A string on one line, without escapes.
    r"|#[^\n]*+",  # A comment.
    re.DOTALL,
)
_LINE_WITH_A_KEY = re.compile(r"\n[ \t]*+\w++[ \t]*+=")
_BRACKET = re.compile(r"[\[\]{}]")
_DOTTED_WORDS = re.compile(r"[\w-][\w. \t-]*+")

# The first pattern that is found in the line of a syntax error chooses the advice.
_ADVICE_BY_PATTERN = {
    "[\u2018\u2019\u201c\u201d]": 'use straight quotes ("), not curly ones',
    "[\u00a0\u200b\ufeff]": "this line has an invisible space; type it again",
    r"^\s*[#.]{2,}\s*$|=\s*[#.]+\s*$": 'a picture goes between """ and """',
    r'"[^",]+"\s+"': "is a comma missing?",
    "^```": "remove the lines of backticks",
    r'=\s*"[^"]*$': 'close the quote; text of several lines goes between """ and """',
    r"=\s*\[?\s*[A-Za-z]": "text goes between quotes",
    r'^\s*"[^"]*"\s*,?\s*$': "is a comma missing, here or on the line before?",
}

_LONGEST_COMPLAINT = 300  # A message quotes so many characters of the parser's own.
_SEARCHED_FOR_ADVICE = 500  # So many characters of a line are searched, to keep the search short.
_LONGEST_KEY = 1_000  # So many characters of a key are looked for, to find its line.
# Words with more dots than this are refused even where no "=" or "]" shows them to be a key.
_MOST_DOTS = 1_000


def parse(text: str, mistakes: Mistakes) -> dict[str, Any]:
    """Return the top table of a TOML text. Bad syntax is raised at once, through `mistakes`."""
    with mistakes.at("nesting"):
        _check_nesting(text)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        complaint = str(error)
    cause = complaint[:_LONGEST_COMPLAINT]
    if advice := _advice(text, complaint):
        cause += f"; {advice}"
    mistakes.add("not valid TOML", cause)
    mistakes.raise_any()
    return {}


def line_of_top_key(text: str, key: str) -> int | None:
    """Return the number of the line that has a key of the top table, or None if it is not found.

    A header such as `[key]` is looked for first. Otherwise the first `key =` is the right one,
    because the top table's own keys come before those of any other table.
    """
    as_header = r"\[[ \t\[\"']*+"
    as_plain_key = "[\"']?"
    for opening in (as_header, as_plain_key):
        pattern = rf"^[ \t]*+{opening}{re.escape(key[:_LONGEST_KEY])}[ \t\"']*+[].=]"
        if found := re.search(pattern, text, re.MULTILINE):
            return _line_number(found)
    return None


def _line_number(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1


def _check_nesting(text: str) -> None:
    """Refuse deep brackets, which exhaust the parser's stack, and long dotted keys, its time."""
    structure = _STRING_OR_COMMENT.sub("s", text)
    depth = 0
    for bracket in _BRACKET.finditer(structure):
        depth += 1 if bracket[0] in "[{" else -1
        limits.at_most(depth, limits.NESTING, "levels of nesting")
    for words in _DOTTED_WORDS.finditer(structure):
        n_dots = words[0].count(".")
        is_key = structure.startswith(("=", "]"), words.end())
        if is_key or n_dots > _MOST_DOTS:
            limits.at_most(n_dots, limits.NESTING, "levels of nesting")


def _advice(text: str, complaint: str) -> str | None:
    """Return advice on the likely slip behind the parser's complaint, or None."""
    # A picture that was left open comes first, since the parser complains of a much later line.
    for string in _STRING_OR_COMMENT.finditer(text):
        quotes = string[0][:3]
        if quotes not in ('"""', "'''"):
            continue
        is_never_closed = string[0].count(quotes) < 2
        if is_never_closed or _LINE_WITH_A_KEY.search(string[0]):
            opened_at = _line_number(string)
            return f"is the {quotes} missing that ends the picture from line {opened_at}?"
    place = re.search(r"at line (\d+)", complaint)
    if not place:
        return None
    line = text.split("\n")[int(place[1]) - 1]
    for pattern, advice in _ADVICE_BY_PATTERN.items():
        if re.search(pattern, line[:_SEARCHED_FOR_ADVICE]):
            return advice
    return None
