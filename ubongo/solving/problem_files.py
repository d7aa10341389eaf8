"""Telling a file that holds an exact cover from a region or a deck, and reading it."""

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

SUFFIXES = (".dlx", ".xc", ".xcc", ".mcc")

_NAME = re.compile(r"(?<![^\s|])(?![0-9:]++\|\S)[^\w\s:|]*+\w[^\s:|[]*+")  # Less bounds and colour.
_DECK = re.compile(r"""(?im)^[ \t]*+(?:\[[ \t\["']*+boards["' \t]*+[.\]]|boards[ \t]*+[.=])""")


def problem_or_text(path: str, tiles: TileSet) -> ExactCover | str:
    """The exact cover in a file, or else its text, for a pipe can be read only once.

    "-" is standard input. Unless its name ends in .dlx, a deck stays one, and so does a region
    for these tiles.
    """
    text, name = read_input(path, limits.DLX_BYTES), input_name(path)
    is_likely = path.lower().endswith(SUFFIXES) or _resembles_dlx(text)
    if path.lower().endswith(".dlx") or (is_likely and not _is_region_or_deck(text, tiles)):
        return read_dlx(text, name)
    limits.at_most(len(text), limits.FILE_BYTES, f"characters in {name}, which is no DLX text")
    return text


def _resembles_dlx(text: str) -> bool:
    """Whether its first options mostly hold its items, and these are no row of a drawing."""
    for plain in dict.fromkeys(dialects.readings(text[: limits.FILE_BYTES])):
        lines = (line[0] for line in re.finditer(r"\S.*", plain))
        items, *options = map(_NAME.findall, [*islice(lines, 9), ""])
        named = set(items)
        known = [name in named for option in options for name in option]
        is_row = len(items) == 1 and len(set(items[0])) < len(items[0])  # Such as "ooo".
        is_held = 2 * sum(known) >= len(known) if known else len(text) > limits.FILE_BYTES
        if is_held and not is_row and 2 * len(named) > len(items):
            return True
    return False


def _is_region_or_deck(text: str, tiles: TileSet) -> bool:
    """Its first rows tell, and it is slow to find a large text wrong."""
    start = text if len(text) < 2**15 else text[: 2**15].rsplit("\n", 1)[0]
    with suppress(InvalidValue):
        return bool(region_in(start, "", grid_of_tiles(tiles)))
    with suppress(InvalidValue):
        return bool(RegionFile(start, "", tiles).puzzle(spares=tiles.pieces).region)
    return bool(_DECK.search(text))
