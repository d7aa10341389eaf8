"""Region files and problem files: the plain text forms that ubongo-utils uses.

A region file is a picture. A problem file has a line such as `* A C E O ; a comment` for each task.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import dropwhile

from ubongo.base.errors import InvalidValue
from ubongo.base.files.text import Mistakes, PathLike, read_text
from ubongo.base.names import match_tiles, split_words
from ubongo.grids.grid import Grid, GridName
from ubongo.grids.known import grid_for, grid_named
from ubongo.model.notation import grid_line, picture, sheet
from ubongo.model.shape import Shape, unchecked_shape
from ubongo.model.tile import Tile, as_tile_set

from .tile_lists import read_tile_list

_PART_OF_A_TASK = re.compile(
    r'"(?:[^"\\]|\\.)*+"?'  # A name in quotes.
    r"|;.*"  # A comment, to the end of the line.
    r'|[^";]+'  # Plain names.
)
_STARS = "*\u2022\u2217\uff0a"  # A word processor may turn a star into one of the others.
# This finds a star that does not begin its line as it should, as in "- * C L R" or "1. * C L R".
_ALMOST_A_TASK = re.compile(
    r"(?![;#/])"  # The line is no comment.
    r"(?:[^*]{0,200}[,;\t])?"  # A spreadsheet's other fields may come first,
    rf"[^\w{_STARS}]*+"  # then marks such as a dash,
    r"(?:\d+[.)]\s*+)?"  # and then a number in a list.
    rf"[{_STARS}](?P<names>[^;]*)"
)
_TASK_IN_A_QUOTED_FIELD = re.compile(r'"(?P<field>\s*\*(?:[^"]|"")*+)"(?P<rest>.*)')


def load_region(path: PathLike, grid: GridName = "square") -> Shape:
    """The picture in a region file, or a region that was drawn in a spreadsheet.

    A first line such as `grid: sphere` names the grid, in place of `grid`.
    """
    named = grid_named(grid)
    return region_in(read_text(path), path, named)


def region_in(text: str, path: PathLike, grid: Grid) -> Shape:
    """Return the region in a file's text, by default on this grid. `path` is for messages."""
    mistakes = Mistakes(path)
    with mistakes.at("the region"):
        grid, text = grid_line.read(text, grid)
        cells, picture_mistakes = picture.read(text, grid)
        if picture_mistakes and not grid.is_staggered:
            from_a_sheet = sheet.as_picture_by_any(text)
            if from_a_sheet:
                cells, picture_mistakes = picture.read(from_a_sheet, grid)
    for mistake in picture_mistakes:
        mistakes.add(f"line {mistake.line}", mistake.cause)
    mistakes.raise_any()
    return unchecked_shape(cells, grid_for(cells, grid))


def load_problems(
    path: PathLike, tiles: Iterable[Tile] | Mapping[str, Tile]
) -> list[tuple[str, ...]]:
    """The tile names on each `* A C E O` line of a problem file. Other lines are ignored."""
    box = as_tile_set(tiles)
    mistakes = Mistakes(path)
    tasks = []
    for number, typed in enumerate(read_text(path).split("\n"), 1):
        place = f"line {number}"
        line = _uncluttered(typed)
        if line.startswith("*"):
            parts = _PART_OF_A_TASK.findall(line.removeprefix("*"))
            if _has_names_in_comment(parts, box):
                cause = "';' could start a comment, or part the tiles' names; part them with spaces"
                mistakes.add(place, f"{cause}, and start a comment with ' ; ' and a word")
            else:
                words = [_unquoted(part) for part in parts if not part.startswith(";")]
                tasks.append(read_tile_list(words, box, mistakes, place))
        elif _is_almost_a_task(line, box):
            mistakes.add(place, "this could be a task or a remark; start it with '* ' or with '; '")
    if not tasks and not mistakes:
        mistakes.add("", "no line names a task; write one as '* A C E O'")
    mistakes.raise_any()
    return tasks


def problem_line(names: Iterable[str], only_ascii: bool = False) -> str:
    """Return a task as a line of a problem file. A name that would be misread goes in quotes."""
    words = ["*"]
    for name in names:
        would_be_misread = not name.isprintable() or re.search('[ ,;"]', name)
        needs_escapes = only_ascii and not name.isascii()
        words.append(json.dumps(name) if would_be_misread or needs_escapes else name)
    return " ".join(words)


def _uncluttered(line: str) -> str:
    """Return a line without what is invisible at its start, or the quotes that a sheet adds."""
    line = "".join(dropwhile(_is_invisible, line))
    if quoted := _TASK_IN_A_QUOTED_FIELD.fullmatch(line):
        task = quoted["field"].replace('""', '"').rstrip()
        return (task + quoted["rest"]).strip()
    return line


def _is_invisible(char: str) -> bool:
    return char.isspace() or not char.isprintable()


def _is_almost_a_task(line: str, tile_names: Collection[str]) -> bool:
    """Whether a line that does not begin with a star still has one, with tile names after it."""
    found = _ALMOST_A_TASK.match(line)
    return found is not None and _is_all_names(found["names"], tile_names)


def _has_names_in_comment(parts: list[str], tile_names: Collection[str]) -> bool:
    """Whether a task's comment looks like more of the task, as in "* C; L; R"."""
    if not parts or not parts[-1].startswith(";"):
        return False
    *task_parts, comment = parts
    task = "".join(task_parts)
    n_fields_of_names = sum(_is_all_names(field, tile_names) for field in comment.split(";"))
    # In "* A C E ; B", the spaces show that ";" parts no names, so the comment may be a name.
    is_set_apart = task[-1:].isspace() and len(split_words(task, ())) > 1
    n_allowed = 1 if is_set_apart else 0
    return n_fields_of_names > n_allowed


def _is_all_names(text: str, tile_names: Collection[str]) -> bool:
    """Whether a text has words, and each of them is a tile's name or a run of names.

    One name may be in any letter case. A run such as "ACE" must be in the names' own case, so that
    an ordinary word such as "ace" is not taken for one.
    """
    words = split_words(text.strip(" \t\"'*."), tile_names)
    folded_names = {name.casefold() for name in tile_names}
    return bool(words) and all(
        word.casefold() in folded_names or _is_exact_run(word, tile_names) for word in words
    )


def _is_exact_run(word: str, tile_names: Collection[str]) -> bool:
    try:
        return "".join(match_tiles(word, tile_names)) == word
    except InvalidValue:
        return False


def _unquoted(part: str) -> str:
    """Return a part of a task's line without its quotes, if it has sound ones, or else stripped."""
    if part.startswith('"'):
        with suppress(ValueError):
            return str(json.loads(part))
    return part.strip()
