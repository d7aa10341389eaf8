"""Placements as the labels of a text picture, and back."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, count, islice
from operator import itemgetter

from ubongo._base.errors import InvalidValue
from ubongo._base.wording import brief, printable
from ubongo._grids.grid import Cell, FlatGrid, Grid
from ubongo._grids.known import grid_for

from .notation import picture, sheet
from .placement import Placement, unchecked_placement
from .tile import Supply, Tile, forms_on

OPTIONAL = "?"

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


def read(
    text: str, supplies: Mapping[str, Supply], grid: FlatGrid, layers: int | None = None
) -> tuple[list[Cell], list[Cell], list[Placement]]:
    """A picture's cells, the optional ones, and its clues. A flat one may be given `layers`."""
    tiles = _tiles_by_label(text, supplies, grid)
    long = {one: chr(_STAND_INS + k) for k, one in enumerate(tiles) if len(one) > 1}
    others = "".join([OPTIONAL, *(long.get(label, label) for label in tiles)])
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
    marks = {cell: labels.get(mark, mark) for cell, mark in marks.items()}
    if grid.classes == 1 or any(m not in tiles and m != OPTIONAL for m in marks.values()):
        return _parts(marks, tiles, grid)
    # Only the clues can tell which triangles point up: by their shapes, and by which may touch.
    readings = []
    for shift in (0, 1):
        shifted: dict[Cell, str] = {(row, col + shift): m for (row, col), m in marks.items()}
        with suppress(InvalidValue):
            parts = _parts(shifted, tiles, grid)
            is_as_printed = lettering(parts[2], grid, supplies).items() <= shifted.items()
            readings.append((not is_as_printed, len(grid.components(shifted)), parts))
    return min(readings, key=itemgetter(0, 1))[2] if readings else _parts(marks, tiles, grid)


def _tiles_by_label(text: str, supplies: Mapping[str, Supply], grid: Grid) -> dict[str, Tile]:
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


def _parts(
    marks: Mapping[Cell, str], tiles: Mapping[str, Tile], flat: FlatGrid
) -> tuple[list[Cell], list[Cell], list[Placement]]:
    grid, cells_of = grid_for(marks, flat), defaultdict(list)
    for cell, mark in marks.items():
        cells_of[mark].append(cell)
    clues = []
    for label, cells in cells_of.items():
        if tile := tiles.get(label):
            for part in grid.components(cells) if tile.shape.is_connected else [cells]:
                clues += _copies(tile, part, grid, label)
    return list(marks), [] if OPTIONAL in tiles else cells_of[OPTIONAL], clues


def _copies(tile: Tile, cells: Collection[Cell], grid: Grid, label: str) -> list[Placement]:
    """The one way in which these cells are copies of the tile."""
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
    what = f"the cells marked {brief(label)}, from {order[0]},"
    if not ways and not stack:
        raise InvalidValue(f"{what} do not have the shape of tile {tile.name!r}")
    if stack:
        how = "are copies of" if len(ways) > 1 else "could be"
        advice = "mark copies that touch as D, d, D2, D3"
        raise InvalidValue(f"{what} {how} tile {tile.name!r} in more than one way; {advice}")
    return [unchecked_placement(tile.name, spot) for spot in ways[0]]
