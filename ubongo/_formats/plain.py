"""Region files and problem files, in the forms that ubongo-utils uses."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from ubongo._model import picture
from ubongo._model.shape import Shape, unchecked_shape
from ubongo._model.tile import Tile, as_tile_set

from .document import tile_list
from .text import Mistakes, PathLike, read_text

_PART = re.compile(r'"(?:[^"\\]|\\.)*+"?|;.*|[^";]+')  # A quoted name, a comment, or plain names.


def load_region(path: PathLike) -> Shape:
    """The picture in a region file, where `;` starts a comment."""
    mistakes = Mistakes(path)
    text = read_text(path)
    with mistakes.at("the region"):
        cells, wrong = picture.read(text)
    for mistake in wrong:
        mistakes.add(f"line {mistake.line}", mistake.cause)
    mistakes.raise_any()
    return unchecked_shape(cells)


def load_problems(
    path: PathLike, tiles: Iterable[Tile] | Mapping[str, Tile]
) -> list[tuple[str, ...]]:
    """The tile names on each `* A C E O` line of a problem file. Other lines are ignored."""
    box, mistakes = as_tile_set(tiles), Mistakes(path)
    tasks = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.lstrip().startswith("*"):
            parts = _PART.findall(line.lstrip()[1:])
            words = [_unquoted(part) for part in parts if not part.startswith(";")]
            tasks.append(tile_list(words, box, mistakes, f"line {number}"))
    if not tasks:
        mistakes.add("", "no line names a task; write one as '* A C E O'")
    mistakes.raise_any()
    return tasks


def problem_line(names: Iterable[str]) -> str:
    """A task as a line of a problem file. A name that would be misread goes in quotes."""
    words = (n if n.isprintable() and not re.search('[ ,;"]', n) else json.dumps(n) for n in names)
    return " ".join(["*", *words])


def _unquoted(part: str) -> str:
    with suppress(ValueError):
        if part.startswith('"'):
            return str(json.loads(part))
    return part.strip()
