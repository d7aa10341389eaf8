"""The first line by which a picture may name its grid, such as "grid: sphere".

A picture of balls looks like one of cubes, so it is always printed with this line.
"""

from __future__ import annotations

import re

from ubongo.base.errors import InvalidValue
from ubongo.base.names import match_name
from ubongo.grids.grid import Grid
from ubongo.grids.known import BY_NAME
from ubongo.grids.square import SQUARE

_GRID_LINE = re.compile(
    r"""
    (?P<before>\ufeff?(?:\s|;.*|"?sep=.*)*+)    # Comments and a sheet's separator may come first.
    "?grid[ \t]*+[:=][ \t"']*+(?P<name>\w++)
    [ \t"',]*+(?:/[ ]?|(?:;[^\r\n]*+)?(?=[\r\n]|\Z))    # A sheet pads the line with empty fields.
    """,
    re.VERBOSE | re.IGNORECASE,
)


def write(grid: Grid) -> str:
    """The first line of a picture on this grid, with its newline; or "" if none is needed."""
    return "" if grid.name == grid.layer.name else f"grid: {grid.name}\n"


def read(text: str, expected: Grid) -> tuple[Grid, str]:
    """The grid that a picture is on, and the picture with its first line blank if that names it.

    The line must agree with the `expected` grid, unless that is the default one of squares.
    """
    found = _GRID_LINE.match(text)
    if not found:
        return expected, text
    named = BY_NAME[match_name("grid", found["name"], BY_NAME)]
    if expected is not SQUARE and named is not expected:
        raise InvalidValue(
            f"its first line says 'grid: {named.name}', but it is read on the {expected.name} grid"
        )
    return named, found["before"] + text[found.end() :]
