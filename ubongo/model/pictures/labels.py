"""Placements as the labels of a text picture, and back."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, count, islice

from ubongo.base.errors import InvalidValue
from ubongo.base.wording import brief, printable
from ubongo.grids.grid import Cell, FlatGrid, Grid
from ubongo.grids.known import grid_for
from ubongo.model.notation import lettered, picture, sheet
from ubongo.model.placement import Placement, unchecked_placement
from ubongo.model.tile import Supply, Tile, forms_on

OPTIONAL = "?"
FIRST_TRIANGLE = "first triangle:"  # With ^ or v, this line says what the letters below leave open.

_HEADING = re.compile(rf"(?im)^[ \t\ufeff]*{FIRST_TRIANGLE}[ \t]*([v^])[ \t]*(?:/|\r?$)")
_MOST_VARIANTS = 100
_MOST_TRIES = 100_000  # cells laid in vain, in telling copies apart
_STAND_INS = 0xF0000  # Characters for private use, which take the place of long labels.


def marks_on(grid: Grid) -> frozenset[str]:
    """What a picture may have for a cell to cover."""
    return frozenset("^vV" if grid.classes > 1 else sheet.FILLED)


def _variants(name: str) -> Iterator[str]:
    return chain([name.swapcase()] * (name != name.swapcase()), (f"{name}{n}" for n in count(2)))


def lettering(placements: Iterable[Placement], grid: Grid, taken: Iterable[str]) -> dict[Cell, str]:
    """Each cell's label: its tile's name. Copies that touch are told apart as D, d, D2, D3..."""
    ordered = sorted(placements, key=lambda p: sorted(p.cells))
    names, labels = {*map(printable, [*taken, *(p.tile for p in ordered)])}, dict[Cell, str]()
    for placement in ordered:
        name = printable(placement.tile)
        near = {labels.get(other) for cell in placement.cells for other in grid.neighbours(cell)}
        if len(grid.components(placement.cells)) > 1:  # Only a label of its own holds it together.
            near.update(labels.values())
        choices = chain([name], (variant for variant in _variants(name) if variant not in names))
        labels |= dict.fromkeys(placement.cells, next(c for c in choices if c not in near))
    return labels


def write(labels: Mapping[Cell, str], supplies: Mapping[str, Supply], grid: Grid) -> str:
    """A picture of labelled cells that reads back as it is."""
    return heading(labels, supplies, grid) + lettered.write(labels, grid)


def heading(labels: Mapping[Cell, str], supplies: Mapping[str, Supply], grid: Grid) -> str:
    """A line that says which way the first triangle points, if the labels would fit either way."""
    if grid.classes == 1 or not labels:
        return ""
    tiles = tiles_by_label(" ".join(set(labels.values())), supplies, grid)
    if not _shows_no_triangle(labels, tiles):
        return ""
    try:
        clues_in(_shifted(labels), tiles, grid.layer)
    except InvalidValue:
        return ""
    return f"{FIRST_TRIANGLE} {grid.mark(min(labels))}\n"


def read(
    text: str, tiles: Mapping[str, Tile], grid: FlatGrid, layers: int | None, gaps: str
) -> dict[Cell, str]:
    """Each cell's mark, or label from among `tiles`. The marks in `gaps` are read as cells too."""
    if grid.classes > 1:
        text = _HEADING.sub("", text, 1)
    long = {one: chr(_STAND_INS + k) for k, one in enumerate(tiles) if len(one) > 1}
    others = "".join([OPTIONAL, gaps, *(long.get(label, label) for label in tiles)])
    marks, mistakes = picture.read(text, grid, after_quotes=True, others=others)
    if (mistakes or long) and (compact := _compact(text, long, grid, others)) != text:
        other, later = picture.read(compact, grid, after_quotes=True, others=others)
        if not later or (long and mistakes):  # A long label wins over the marks that it is made of.
            marks, mistakes = other, later
    labels = {stand_in: label for label, stand_in in long.items()}
    if mistakes:
        causes = "; ".join(f"line {line}: {cause}" for line, cause in mistakes[:5])
        raise InvalidValue(f"{causes}; a clue is a tile's name, and '?' an optional cell")
    if layers is not None and not grid_for(marks, grid).is_solid:
        marks = {(layer, *cell): mark for layer in range(layers) for cell, mark in marks.items()}
    return {cell: labels.get(mark, mark) for cell, mark in marks.items()}


def alignments(
    text: str, labels: dict[Cell, str], tiles: Mapping[str, Tile], grid: FlatGrid
) -> list[dict[Cell, str]]:
    """The ways in which the labels may lie on the grid: two, if no triangle shows its direction."""
    if grid.classes == 1:
        return [labels]
    ways = [labels, _shifted(labels)] if _shows_no_triangle(labels, tiles) else [labels]
    if said := _HEADING.search(text):
        ways = [way for way in ways if grid.mark(min(way)) == said[1].lower()]
    if not ways:
        raise InvalidValue(f"its marks disagree with its line {FIRST_TRIANGLE!r}")
    return ways


def _shows_no_triangle(labels: Mapping[Cell, str], tiles: Mapping[str, Tile]) -> bool:
    return all(label in tiles or label in OPTIONAL + sheet.GAPS for label in labels.values())


def _shifted(labels: Mapping[Cell, str]) -> dict[Cell, str]:
    """The labels one column to the right, where each triangle points the other way."""
    return {(*cell[:-1], cell[-1] + 1): label for cell, label in labels.items()}


def tiles_by_label(text: str, supplies: Mapping[str, Supply], grid: Grid) -> dict[str, Tile]:
    """Those labels that the text may hold. A copy's gives way to a name, and to a plain cell's."""
    tiles = {printable(name): supply.tile for name, supply in supplies.items()}
    copied = [name for name, tile in tiles.items() if supplies[tile.name].high > 1 and name in text]
    taken = marks_on(grid) if re.search("(?m)^[^;\n]*[#^]", text) else ()
    for name in sorted(copied, key=len, reverse=True):
        for variant in islice(_variants(name), _MOST_VARIANTS):
            if variant not in taken:
                tiles.setdefault(variant, tiles[name])
    return {label: tile for label, tile in tiles.items() if label in text}


def _compact(text: str, long: Mapping[str, str], grid: FlatGrid, others: str) -> str:
    """A picture that is set in columns, with one character for each cell."""
    choices = "|".join(map(re.escape, sorted(long, key=len, reverse=True))) or "$^"
    label = re.compile(rf"(?<![^\s/|,;\"'])(?:{choices})(?![^\s/|,;\"'])")
    if width := max(map(len, label.findall(text)), default=0):
        text = label.sub(lambda found: long[found[0]].ljust(len(found[0])), text)
        if not grid.cell_at(0, 1):  # Every other column is empty, so none has a space after it.
            lines = textwrap.dedent(text).splitlines()
            narrow = "\n".join(line if ";" in line else line[::width] for line in lines)
            return narrow if "".join(narrow.split()) == "".join(text.split()) else text
        rows = re.split("\n" if "\n" in text else "/", text)
        text = "\n".join(re.sub(" +", " ", row.strip(" ")) for row in rows)
    if not grid.cell_at(0, 1):
        return text
    return sheet.as_picture_by_any(text, others + "^v" * grid.is_staggered) or text


def clues_in(
    labels: Mapping[Cell, str], tiles: Mapping[str, Tile], flat: FlatGrid
) -> list[Placement]:
    """The placements that the labels of `tiles` show. Each label must show them in just one way."""
    grid = grid_for(labels, flat)
    cells_of = defaultdict(list)
    for cell, label in labels.items():
        if label in tiles:
            cells_of[label].append(cell)
    clues = []
    for label, cells in cells_of.items():
        tile = tiles[label]
        for part in _parts(tile, cells, grid):
            ways, is_settled = _ways_to_fill(tile, part, grid)
            what = f"the cells marked {brief(label)}, from {min(part)},"
            if not is_settled:
                how = "are copies of" if len(ways) > 1 else "could be"
                advice = "mark copies that touch as D, d, D2, D3"
                raise InvalidValue(
                    f"{what} {how} tile {tile.name!r} in more than one way; {advice}"
                )
            if not ways:
                raise InvalidValue(f"{what} do not have the shape of tile {tile.name!r}")
            clues += [unchecked_placement(tile.name, spot) for spot in ways[0]]
    return clues


def has_a_copy(supply: Supply, cells: Collection[Cell], grid: Grid) -> bool:
    """Whether the tile, or as many copies as there are, would fill some part of these cells."""
    tile = supply.tile
    for part in _parts(tile, cells, grid) if cells else ():
        copies, rest = divmod(len(part), len(tile.shape))
        if copies <= supply.high and not rest and _ways_to_fill(tile, part, grid)[0]:
            return True
    return False


def _parts(tile: Tile, cells: Collection[Cell], grid: Grid) -> Iterable[Collection[Cell]]:
    """The cells of one label, in groups that no copy of the tile can lie across."""
    return grid.components(cells) if tile.shape.is_connected else [cells]


def _ways_to_fill(
    tile: Tile, cells: Collection[Cell], grid: Grid
) -> tuple[list[list[frozenset[Cell]]], bool]:
    """Up to two ways in which these cells are copies of the tile, and whether the search ended."""
    order, free, tries = sorted(cells), set(cells), 0
    stack, laid = [(0, iter(forms_on(tile, grid)))], list[frozenset[Cell]]()
    ways: list[list[frozenset[Cell]]] = []
    while stack and len(ways) < 2 and tries < _MOST_TRIES:
        at, forms = stack[-1]
        alike = (form for form in forms if grid.class_of(form[0]) == grid.class_of(order[at]))
        spots = (frozenset(grid.laid(form, order[at])) for form in alike)
        if spot := next(filter(free.issuperset, spots), None):
            free -= spot
            laid.append(spot)
            if free:
                at = next(k for k in range(at, len(order)) if order[k] in free)
                stack.append((at, iter(forms_on(tile, grid))))
                continue
            ways.append(laid.copy())
        else:
            stack.pop()
        free |= laid.pop() if laid else set()
        tries += len(tile.shape)
    return ways, not stack
