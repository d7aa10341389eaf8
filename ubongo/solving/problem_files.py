"""Tells a file that holds an exact cover from one that holds a region or a deck, and reads it."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import islice

from ubongo.base import limits
from ubongo.base.errors import InvalidValue
from ubongo.base.files.text import input_name, read_input
from ubongo.exact.problem import dialects
from ubongo.exact.problem.exact_cover import ExactCover, read_dlx
from ubongo.formats.plain import region_in
from ubongo.formats.region_file import RegionFile
from ubongo.model.tile import TileSet, grid_of_tiles

# A file with one of these endings may be DLX text, whatever its first lines look like.
SUFFIXES = (".dlx", ".xc", ".xcc", ".mcc")

# The name of an item in DLX text, without the bounds before it or the colour after it.
_ITEM_NAME = re.compile(
    r"""
    (?<![^\s|])         # It begins the line, or follows a space or a bar.
    (?![0-9:]++\|\S)    # It is not the bounds in "2:3|name".
    [^\w\s:|]*+\w       # It has a letter or a digit, so a row such as "##.#" is no name.
    [^\s:|[]*+          # It ends before a space, a colon, a bar or a bracket.
    """,
    re.VERBOSE,
)
# A line of TOML that begins a deck's boards, such as "[boards.A1]" or "boards = ...".
_BOARDS_LINE = re.compile(
    r"""(?im)^[ \t]*+(?:\[[ \t\["']*+boards["' \t]*+[.\]]|boards[ \t]*+[.=])"""
)

# The start of a text is enough to tell what it is, and to try all of a large one would be slow.
# So only this many options are looked at, and only this many characters are tried as a region.
_OPTIONS_SAMPLED = 8
_CHARACTERS_SAMPLED = 2**15


def problem_or_text(path: str, tiles: TileSet) -> ExactCover | str:
    """Return the exact cover that a file holds, or else the file's text.

    The text is returned because the file may be a pipe, which can be read only once. The path "-"
    is standard input. A file whose name ends in .dlx is always an exact cover. Any other is one if
    it has one of the `SUFFIXES` or resembles DLX text, unless it can be read as a deck, or as a
    region for these tiles.
    """
    text = read_input(path, limits.DLX_BYTES)
    name = input_name(path)
    if path.lower().endswith(".dlx"):
        return read_dlx(text, name)
    may_be_dlx = path.lower().endswith(SUFFIXES) or _resembles_dlx(text)
    if may_be_dlx and not _is_region_or_deck(text, tiles):
        return read_dlx(text, name)
    limits.at_most(len(text), limits.FILE_BYTES, f"characters in {name}, which is no DLX text")
    return text


def _resembles_dlx(text: str) -> bool:
    """Return whether, in some dialect, the text begins with items and options that hold them."""
    is_too_long_for_a_region = len(text) > limits.FILE_BYTES
    for reading in dict.fromkeys(dialects.readings(text[: limits.FILE_BYTES])):
        lines = (match[0] for match in re.finditer(r"\S.*", reading))
        items = _ITEM_NAME.findall(next(lines, ""))
        if not _could_be_items(items):
            continue
        option_lines = islice(lines, _OPTIONS_SAMPLED)
        entries = [name for line in option_lines for name in _ITEM_NAME.findall(line)]
        if entries:
            different_items = set(items)
            known_entries = [name for name in entries if name in different_items]
            if len(known_entries) >= len(entries) / 2:
                return True
        elif is_too_long_for_a_region:  # The line of items may fill all that was looked at.
            return True
    return False


def _could_be_items(names: list[str]) -> bool:
    """Return whether the words of a first line look like items, and not like a row of a drawing."""
    if len(names) == 1:
        has_a_repeated_character = len(set(names[0])) < len(names[0])  # As in the row "ooo".
        return not has_a_repeated_character
    return len(set(names)) > len(names) / 2  # Items differ, but a row repeats its marks.


def _is_region_or_deck(text: str, tiles: TileSet) -> bool:
    """Return whether the text begins as a picture of a region or puzzle, or has boards."""
    first_rows = text
    if len(text) >= _CHARACTERS_SAMPLED:
        first_rows = text[:_CHARACTERS_SAMPLED].rsplit("\n", 1)[0]
    with suppress(InvalidValue):
        return bool(region_in(first_rows, "", grid_of_tiles(tiles)))
    with suppress(InvalidValue):
        puzzle = RegionFile(first_rows, "", tiles).puzzle(spares=tiles.pieces)
        return bool(puzzle.region)
    return bool(_BOARDS_LINE.search(text))
