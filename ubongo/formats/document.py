"""What deck files and tile files share: a TOML document, with its keys and pictures checked."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import Any

from ubongo.base import checks
from ubongo.base.errors import InvalidValue
from ubongo.base.files.text import Mistakes, PathLike
from ubongo.base.names import match_name
from ubongo.base.wording import brief
from ubongo.grids.grid import Grid
from ubongo.grids.known import BY_NAME, grid_for
from ubongo.grids.square import SQUARE
from ubongo.model.notation import grid_line, picture
from ubongo.model.shape import Shape, unchecked_shape

from . import toml_syntax

FORMAT = 1

_AFTER_TRIPLE_QUOTES = re.compile("(?:\"{3}|'{3})(.+)")


class Document:
    """A TOML file that is being read.

    `top` is its top table, which may have `keys` as well as "format" and "grid". `grid` is the grid
    that its pictures are drawn on, and `mistakes` holds all that was found wrong so far.

    `foreign_keys` are keys that only another kind of file has, each with what to tell the user. If
    one is there, that is the only mistake to be reported.
    """

    def __init__(
        self,
        text: str,
        path: PathLike,
        keys: Collection[str],
        foreign_keys: Mapping[str, str] = {},
    ) -> None:
        self.mistakes = Mistakes(path)
        self._text = text
        self._lines_after_quotes = set(_AFTER_TRIPLE_QUOTES.findall(text))
        as_typed = toml_syntax.parse(text, self.mistakes)
        version = _format_of(as_typed)
        self._refuse_newer_format(version)
        self._refuse_foreign_keys(as_typed, foreign_keys)
        self.top = self.table(as_typed, ["format", "grid", *keys], place="")
        self.grid = self._named_grid()
        if type(version) is not int or version != FORMAT:
            self.mistakes.add("format", f"must be the number {FORMAT}, not {brief(version)}")

    def _refuse_newer_format(self, version: object) -> None:
        """Stop at a newer format, in which keys that we do not know may well be right."""
        if type(version) is int and version > FORMAT:
            cause = f"the file has format {brief(version)}, newer than format {FORMAT}"
            self.mistakes.add("", f"{cause} that this release reads; upgrade ubongo")
            self.mistakes.raise_any()

    def _refuse_foreign_keys(self, keys: Collection[str], foreign_keys: Mapping[str, str]) -> None:
        for key in keys:
            if key.lower() in foreign_keys:
                self.mistakes.add("", foreign_keys[key.lower()])
                self.mistakes.raise_any()

    def _named_grid(self) -> Grid:
        """Return the grid that the file names, or the square one if it names none that we know."""
        if "grid" in self.top:
            with self.mistakes.at("grid"):
                typed = checks.instance(self.top["grid"], str, "its name")
                return BY_NAME[match_name("grid", typed, BY_NAME)]
        return SQUARE

    def table(self, value: object, keys: Collection[str], place: str) -> dict[str, Any]:
        """Return a table's entries under the proper spellings of `keys`. Any other is a mistake.

        `place` names the table in messages, and is "" for the top table.
        """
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
                self.mistakes.add(place or self._place_of_top_key(typed), error)
        return entries

    def _place_of_top_key(self, key: str) -> str:
        line = toml_syntax.line_of_top_key(self._text, key)
        return "" if line is None else f"line {line}"

    def shape(self, value: object, place: str) -> Shape | None:
        """Return the shape in a picture, or None if it has a mistake.

        The picture is one text, or an array of rows.
        """
        # A first row that comes right after the opening quotes need not be indented like the rest.
        after_quotes = False
        if isinstance(value, str):
            first_row = value.partition("\n")[0]
            after_quotes = first_row in self._lines_after_quotes
        elif isinstance(value, list) and all(isinstance(row, str) for row in value):
            value = "\n".join(value)
        with self.mistakes.at(place):
            if not isinstance(value, str):
                raise InvalidValue(f"expected a picture in quotes, not {brief(value)}")
            grid, drawn = grid_line.read(value, self.grid)
            cells, picture_mistakes = picture.read(drawn, grid, after_quotes=after_quotes)
            for mistake in picture_mistakes:
                self.mistakes.add(place, mistake.cause)
            if not picture_mistakes:
                return unchecked_shape(cells, grid_for(cells, grid))
        return None


def _format_of(top: Mapping[str, object]) -> object:
    """Return what the key "format" holds, in any letter case. Without one, it is our own."""
    for key, value in top.items():
        if key.lower() == "format":
            return value
    return FORMAT
