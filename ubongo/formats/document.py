"""What deck and tile files share: TOML, with keys, pictures and tile lists checked."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidValue
from ubongo.base.files.text import Mistakes, PathLike
from ubongo.base.names import match_name, match_tiles, split_words
from ubongo.base.wording import brief
from ubongo.grids.grid import FlatGrid
from ubongo.grids.known import BY_NAME, grid_for
from ubongo.grids.square import SQUARE
from ubongo.model.notation import picture
from ubongo.model.shape import Shape, unchecked_shape

FORMAT = 1

_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^\\]|\\.)*?(?:"{3,5}|\\?\Z)|\'\'\'.*?(?:\'{3,5}|\Z)'
    r'|"(?:[^"\\\n]|\\.)*+"?|\'[^\'\n]*+\'?|#[^\n]*+',
    re.DOTALL,
)
_KEY_LINE = re.compile(r"\n[ \t]*+\w++[ \t]*+=")
_SYNTAX_ADVICE = (
    ("[\u2018\u2019\u201c\u201d]", 'use straight quotes ("), not curly ones'),
    ("[\u00a0\u200b\ufeff]", "this line has an invisible space; type it again"),
    (r"^\s*[#.]{2,}\s*$|=\s*[#.]+\s*$", 'a picture goes between """ and """'),
    (r'"[^",]+"\s+"', "is a comma missing?"),
    ("^```", "remove the lines of backticks"),
    (r'=\s*"[^"]*$', 'close the quote; text of several lines goes between """ and """'),
    (r"=\s*\[?\s*[A-Za-z]", "text goes between quotes"),
    (r'^\s*"[^"]*"\s*,?\s*$', "is a comma missing, here or on the line before?"),
)


class Document:
    """A TOML file that is being read: its top table, and the mistakes found so far.

    A `foreign` key shows that it is another kind of file, and has the one thing to say then.
    """

    def __init__(
        self, text: str, path: PathLike, keys: Collection[str], foreign: Mapping[str, str] = {}
    ) -> None:
        self.mistakes = Mistakes(path)
        self._text = text
        self._openings = set(re.findall("(?:\"{3}|'{3})(.+)", text))  # First lines of long strings.
        top = self._parse()
        version = next((value for key, value in top.items() if key.lower() == "format"), FORMAT)
        if type(version) is int and version > FORMAT:  # Its other keys may well be right.
            cause = f"the file has format {brief(version)}, newer than format {FORMAT}"
            self.mistakes.add("", f"{cause} that this release reads; upgrade ubongo")
            self.mistakes.raise_any()
        for key in foreign.keys() & map(str.lower, top):
            self.mistakes.add("", foreign[key])
            self.mistakes.raise_any()
        self.top = self.table(top, ["format", "grid", *keys], "")
        self.grid: FlatGrid = SQUARE  # Of its pictures.
        if "grid" in self.top:
            with self.mistakes.at("grid"):
                typed = checks.instance(self.top["grid"], str, "its name")
                self.grid = BY_NAME[match_name("grid", typed, BY_NAME)]
        if type(version) is not int or version != FORMAT:
            self.mistakes.add("format", f"must be the number {FORMAT}, not {brief(version)}")

    def _parse(self) -> dict[str, Any]:
        with self.mistakes.at("nesting"):
            _check_nesting(self._text)
        try:
            return tomllib.loads(self._text)
        except ValueError as error:
            self.mistakes.add("not valid TOML", str(error)[:300] + _advice(self._text, str(error)))
        self.mistakes.raise_any()
        return {}

    def table(self, value: object, keys: Collection[str], place: str) -> dict[str, Any]:
        """The entries of a table under their proper keys. Any other key is a mistake."""
        if not isinstance(value, dict):
            self.mistakes.add(place, f"expected a table, not {brief(value)}")
            return {}
        entries = {}
        for typed, entry in value.items():
            try:
                key = match_name("key", "color" if typed == "colour" else typed, keys)
                if key in entries:
                    raise InvalidValue(f"the key {key!r} is given twice")
                entries[key] = entry
            except InvalidValue as error:
                self.mistakes.add(place or self._line_of(typed), error)
        return entries

    def _line_of(self, key: str) -> str:
        """Where a key of the top table is: in a header, or else before any that a table has."""
        for start in (r"\[[ \t\[\"']*+", "[\"']?"):
            whole = rf"^[ \t]*+{start}{re.escape(key[:1000])}[ \t\"']*+[].=]"
            if found := re.search(whole, self._text, re.MULTILINE):
                return "line " + str(self._text.count("\n", 0, found.start()) + 1)
        return ""

    def shape(self, value: object, place: str) -> Shape | None:
        """A picture, given as one text or as an array of rows."""
        after_quotes = isinstance(value, str) and value.partition("\n")[0] in self._openings
        if isinstance(value, list) and all(isinstance(row, str) for row in value):
            value = "\n".join(value)
        with self.mistakes.at(place):
            if not isinstance(value, str):
                raise InvalidValue(f"expected a picture in quotes, not {brief(value)}")
            cells, wrong = picture.read(value, self.grid, after_quotes=after_quotes)
            for mistake in wrong:
                self.mistakes.add(place, mistake.cause)
            if not wrong:
                return unchecked_shape(cells, grid_for(cells, self.grid))
        return None


def tile_list(
    value: object, tiles: Mapping[str, object], mistakes: Mistakes, place: str
) -> tuple[str, ...]:
    """The names in "A C E O", "A, C, E, O", "ACEO" or an array of such texts."""
    parts: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        mistakes.add(place, f'expected tile names such as "A C E O", not {brief(value)}')
        return ()
    words = [word for part in parts for word in split_words(part, tiles)]
    if not words:
        mistakes.add(place, "no tiles are named")
    names: list[str] = []
    for word in words:
        with mistakes.at(place):
            names += match_tiles(word, tiles)
            limits.at_most(len(names), limits.TILE_COPIES, "tiles")
    return tuple(names)


def _advice(text: str, error: str) -> str:
    """The likely slip behind the parser's complaint. An open picture shows only much later."""
    for found in _STRING_OR_COMMENT.finditer(text):
        quotes = found[0][:3]
        if quotes in ('"""', "'''") and (_KEY_LINE.search(found[0]) or found[0].count(quotes) < 2):
            opened = text.count("\n", 0, found.start()) + 1
            return f"; is the {quotes} missing that ends the picture from line {opened}?"
    if place := re.search(r"at line (\d+)", error):
        line = text.split("\n")[int(place[1]) - 1][:500]
        return next((f"; {advice}" for sign, advice in _SYNTAX_ADVICE if re.search(sign, line)), "")
    return ""


def _check_nesting(text: str) -> None:
    """Deep brackets would exhaust the parser's stack, and long dotted keys its time."""
    bare = _STRING_OR_COMMENT.sub("s", text)
    depth = 0
    for bracket in re.finditer(r"[\[\]{}]", bare):
        depth += 1 if bracket[0] in "[{" else -1
        limits.at_most(depth, limits.NESTING, "levels of nesting")
    for key in re.finditer(r"[\w-][\w. \t-]*+", bare):
        if bare[key.end() : key.end() + 1] in ("=", "]") or key[0].count(".") > 1000:
            limits.at_most(key[0].count("."), limits.NESTING, "levels of nesting")
