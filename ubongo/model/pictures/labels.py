"""The labels that stand for tiles in a picture, chosen so that the picture reads back as it is.

A tile's label is its name. Three things that names alone would leave open are spelled out.

A name that is a sign. A tile named "/" would end its row, so its label is "[/]".

Copies that touch. In "DD/DD" the dominoes could lie either way, so one copy gets a *variant* of the
name, as in "DD/dd". The variants of D are d, D2, D3 and so on.

Which way a triangle points. A letter does not show it, and "RR" could be "^v" or "v^". If the tiles
fit both ways, the picture gets a *heading*: a line "first triangle: ^" or "first triangle: v".

A picture of balls has a heading too, which names their grid: see `notation/grid_line.py`.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import count, islice

from ubongo.base.errors import InvalidValue
from ubongo.base.wording import printable
from ubongo.grids.grid import Cell, Grid
from ubongo.model.notation import grid_line, lettered, sheet
from ubongo.model.placement import Placement
from ubongo.model.tile import Supply, Tile

from .clues import clues_in

OPTIONAL = "?"
FIRST_TRIANGLE = "first triangle:"

# A heading may be indented, follow a byte order mark, have capitals, and end with "/" as a row may.
_HEADING = re.compile(rf"(?im)^[ \t\ufeff]*{FIRST_TRIANGLE}[ \t]*([v^])[ \t]*(?:/|\r?$)")

# A "#" or "^" outside a comment shows that a picture has plain cells, and is not a whole cover.
# One that follows "[" is part of a label.
_PLAIN_MARK = re.compile(r"(?m)^[^;\n]*(?<!\[)[#^]")

# These names mean something else in a picture, whatever shape their cells have.
_SIGN = re.compile(r"[#^./|;,]|=+")

# A picture is searched for this many variants of each name. A copy needs a new variant only when
# it touches copies with all the earlier ones, or when its tile is in several pieces.
_MOST_VARIANTS = 100


def marks_on(grid: Grid) -> frozenset[str]:
    """The marks that stand for a plain cell in a picture on this grid."""
    return frozenset("^vV" if grid.classes > 1 else sheet.FILLED)


def write(labels: Mapping[Cell, str], supplies: Mapping[str, Supply], grid: Grid) -> str:
    """A picture of labelled cells, with a heading if it needs one."""
    return heading(labels, supplies, grid) + lettered.write(labels, grid)


# Names and their variants


def label_of(name: str) -> str:
    """The label for the first copy of the tile that has this name."""
    return f"[{name}]" if _SIGN.fullmatch(name) else printable(name)


def lettering(placements: Iterable[Placement], grid: Grid, taken: Iterable[str]) -> dict[Cell, str]:
    """The label on each cell of the placements, such that no two that touch have the same.

    No variant is used that is a placed tile's name, or that is among the `taken` labels.
    """
    ordered = sorted(placements, key=lambda placement: sorted(placement.cells))
    reserved = set(map(printable, taken))
    reserved.update(label_of(placement.tile) for placement in ordered)
    labels: dict[Cell, str] = {}
    for placement in ordered:
        if len(grid.components(placement.cells)) > 1:
            # Only a label that nothing else has shows that the pieces of this tile belong together.
            in_use = set(labels.values())
        else:
            around = [other for cell in placement.cells for other in grid.neighbours(cell)]
            in_use = {labels[cell] for cell in around if cell in labels}
        label = _first_free_label(label_of(placement.tile), in_use, reserved)
        labels |= dict.fromkeys(placement.cells, label)
    return labels


def _first_free_label(name: str, in_use: Container[str], reserved: Container[str]) -> str:
    if name not in in_use:
        return name
    unused = (label for label in _variants(name) if label not in in_use and label not in reserved)
    return next(label for label in unused if _is_own_variant(label, name, reserved))


def _is_own_variant(label: str, name: str, reserved: Container[str]) -> bool:
    """Whether the variant reads back as this tile. Beside a tile X2, "x2" is no copy of x."""
    return label.swapcase() == name or label.swapcase() not in reserved


def _variants(name: str) -> Iterator[str]:
    """The labels for further copies of a tile, without end: for D they are d, D2, D3 and so on."""
    if name.swapcase() != name:
        yield name.swapcase()
    for number in count(2):
        yield f"{name}{number}"


def tiles_by_label(text: str, supplies: Mapping[str, Supply], grid: Grid) -> dict[str, Tile]:
    """The tile for each name or variant that occurs anywhere in a text.

    Only a tile with several copies has variants, and they give way in three cases:

    - A name wins over a variant. If there are tiles D and d, then "d" is the tile d.
    - A longer name's variant wins. "D12" is a copy of D1 before it is the twelfth of D.
    - A mark wins in a picture that has plain cells. In "^vVV" the "v" is a triangle, and not a
      second copy of V. A cover has no plain cells, so there it is a copy.
    """
    tiles = {label_of(name): supply.tile for name, supply in supplies.items()}
    copied = [name for name, tile in tiles.items() if supplies[tile.name].high > 1 and name in text]
    marks = marks_on(grid) if _PLAIN_MARK.search(without_heading(text)) else frozenset()
    for name in sorted(copied, key=len, reverse=True):
        for variant in islice(_variants(name), _MOST_VARIANTS):
            if variant not in marks:
                tiles.setdefault(variant, tiles[name])
    return {label: tile for label, tile in tiles.items() if label in text}


# Headings, and which way the first triangle points


def heading(labels: Mapping[Cell, str], supplies: Mapping[str, Supply], grid: Grid) -> str:
    """The heading for a picture of these labels, with its newline; or "" if none is needed."""
    if not labels:
        return ""
    if grid.classes == 1:
        return grid_line.write(grid)
    tiles = tiles_by_label(" ".join(set(labels.values())), supplies, grid)
    if _shows_a_direction(labels, tiles):
        return ""
    try:
        clues_in(_pointing_the_other_way(labels), tiles, grid)
    except InvalidValue:
        return ""  # The tiles fit only this way, so a reader can tell.
    return f"{FIRST_TRIANGLE} {grid.mark(min(labels))}\n"


def without_heading(text: str) -> str:
    return _HEADING.sub("", text, 1)


def alignments(
    text: str, labels: dict[Cell, str], tiles: Mapping[str, Tile], grid: Grid
) -> list[dict[Cell, str]]:
    """The ways in which the labels that were read from a text may lie on the grid.

    There are two for triangles whose direction neither a mark nor a heading gives, and else one.
    """
    ways = [labels]
    if grid.classes == 1:
        return ways
    if not _shows_a_direction(labels, tiles):
        ways.append(_pointing_the_other_way(labels))
    if found := _HEADING.search(text):
        first_mark = found[1].lower()
        ways = [way for way in ways if grid.mark(min(way)) == first_mark]
    if not ways:
        raise InvalidValue(f"its marks disagree with its line {FIRST_TRIANGLE!r}")
    return ways


def _shows_a_direction(labels: Mapping[Cell, str], tiles: Mapping[str, Tile]) -> bool:
    """Whether some label is a plain "^" or "v": not a tile's, an optional cell's or a gap's."""
    undirected = OPTIONAL + sheet.GAPS
    return any(label not in tiles and label not in undirected for label in labels.values())


def _pointing_the_other_way(labels: Mapping[Cell, str]) -> dict[Cell, str]:
    """The labels one column to the right, where each triangle points the other way."""
    return {(*cell[:-1], cell[-1] + 1): label for cell, label in labels.items()}
