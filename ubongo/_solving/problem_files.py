"""Telling a file that holds an exact cover from a region or a deck, and reading it."""

from __future__ import annotations

import re
from contextlib import suppress

from ubongo._base import limits
from ubongo._base.errors import InvalidValue
from ubongo._exact.problem import dlx
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._formats.plain import puzzle_in, region_in
from ubongo._formats.text import input_name, read_input
from ubongo._model.tile import TileSet, any_solid, grid_of_tiles

SUFFIXES = (".dlx", ".xc", ".xcc", ".mcc")

_DECK = re.compile(r"""(?im)^[ \t]*+(?:\[[ \t\["']*+boards["' \t]*+[.\]]|boards[ \t]*+[.=])""")


def problem_or_text(path: str, tiles: TileSet) -> ExactCover | str:
    """The exact cover in a file, or else its text, for a pipe can be read only once.

    "-" is standard input. Unless its name ends in .dlx, a deck stays one, and so does a region
    for these tiles.
    """
    text, name = read_input(path, limits.DLX_BYTES), input_name(path)
    is_likely = path.lower().endswith(SUFFIXES) or dlx.resembles(text)
    if path.lower().endswith(".dlx") or (is_likely and not _is_region_or_deck(text, tiles)):
        return ExactCover(*dlx.read(text, name))
    limits.at_most(len(text), limits.FILE_BYTES, f"characters in {name}, which is no DLX text")
    return text


def _is_region_or_deck(text: str, tiles: TileSet) -> bool:
    if len(text) > limits.FILE_BYTES:
        return False
    with suppress(InvalidValue):
        return bool(region_in(text, "", grid_of_tiles(tiles)))
    with suppress(InvalidValue):
        return bool(puzzle_in(text, "", tiles.pieces, 2 * any_solid(tiles) or None).region)
    return bool(_DECK.search(text))
