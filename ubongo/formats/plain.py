"""Region files and problem files, in the forms that ubongo-utils uses."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import dropwhile

from ubongo.base.errors import InvalidValue
from ubongo.base.files.text import Mistakes, PathLike, read_text
from ubongo.base.names import match_tiles, split_words
from ubongo.grids.grid import FlatGrid, GridName
from ubongo.grids.known import grid_for, grid_named
from ubongo.model.notation import picture, sheet
from ubongo.model.shape import Shape, unchecked_shape
from ubongo.model.tile import Tile, as_tile_set

from .document import tile_list

_PART = re.compile(r'"(?:[^"\\]|\\.)*+"?|;.*|[^";]+')  # A quoted name, a comment, or plain names.
# A star, or what a word processor makes of one, after other marks, a number or a sheet's field.
_ALMOST_A_TASK = re.compile(
    r"(?![;#/])(?:[^*]{0,200}[,;\t])?[^\w*\u2022\u2217\uff0a]*+"
    r"(?:\d+[.)]\s*+)?[*\u2022\u2217\uff0a]([^;]*)"
)


def load_region(path: PathLike, grid: GridName = "square") -> Shape:
    """The picture in a region file, or a region that was drawn in a spreadsheet."""
    flat = grid_named(grid)
    return region_in(read_text(path), path, flat)


def region_in(text: str, path: PathLike, flat: FlatGrid) -> Shape:
    mistakes = Mistakes(path)
    with mistakes.at("the region"):
        cells, wrong = picture.read(text, flat)
        if wrong and not flat.is_staggered and (drawn := sheet.as_picture_by_any(text)):
            cells, wrong = picture.read(drawn, flat)
    for mistake in wrong:
        mistakes.add(f"line {mistake.line}", mistake.cause)
    mistakes.raise_any()
    return unchecked_shape(cells, grid_for(cells, flat))


def load_problems(
    path: PathLike, tiles: Iterable[Tile] | Mapping[str, Tile]
) -> list[tuple[str, ...]]:
    """The tile names on each `* A C E O` line of a problem file. Other lines are ignored."""
    box, mistakes = as_tile_set(tiles), Mistakes(path)
    tasks = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        place, plain = f"line {number}", _uncluttered(line)
        if plain.startswith("*"):
            parts = _PART.findall(plain[1:])
            words = [_unquoted(part) for part in parts if not part.startswith(";")]
            if _has_names_in_comment(parts, box):
                cause = "';' could start a comment, or part the tiles' names; part them with spaces"
                mistakes.add(place, f"{cause}, and start a comment with ' ; ' and a word")
            else:
                tasks.append(tile_list(words, box, mistakes, place))
        elif (found := _ALMOST_A_TASK.match(plain)) and _are_names(found[1], box):
            mistakes.add(place, "this could be a task or a remark; start it with '* ' or with '; '")
    if not tasks and not mistakes:
        mistakes.add("", "no line names a task; write one as '* A C E O'")
    mistakes.raise_any()
    return tasks


def problem_line(names: Iterable[str], only_ascii: bool = False) -> str:
    """A task as a line of a problem file. A name that would be misread goes in quotes."""
    words = ["*"]
    for name in names:
        is_plain = name.isprintable() and not re.search('[ ,;"]', name)
        words.append(name if is_plain and (name.isascii() or not only_ascii) else json.dumps(name))
    return " ".join(words)


def _uncluttered(line: str) -> str:
    """A line without what is invisible at its start, or the quotes that a spreadsheet adds."""
    line = "".join(dropwhile(lambda char: char.isspace() or not char.isprintable(), line))
    if found := re.fullmatch(r'"(\s*\*(?:[^"]|"")*+)"(.*)', line):
        return (found[1].replace('""', '"').rstrip() + found[2]).strip()
    return line


def _has_names_in_comment(parts: list[str], tiles: Collection[str]) -> bool:
    """Whether what follows a ";" looks like more of the task."""
    if not parts or not parts[-1].startswith(";"):
        return False
    before = "".join(parts[:-1])
    listed = sum(_are_names(field, tiles) for field in parts[-1].split(";"))
    is_set_apart = before[-1:].isspace() and len(split_words(before, ())) > 1
    return listed > (1 if is_set_apart else 0)


def _are_names(text: str, tiles: Collection[str]) -> bool:
    """Whether it is all names. A run of them must be in their own letter case, unlike a word."""
    words, folded = split_words(text.strip(" \t\"'*."), tiles), {name.casefold() for name in tiles}
    with suppress(InvalidValue):
        return bool(words) and all(
            word.casefold() in folded or "".join(match_tiles(word, tiles)) == word for word in words
        )
    return False


def _unquoted(part: str) -> str:
    with suppress(ValueError):
        if part.startswith('"'):
            return str(json.loads(part))
    return part.strip()
