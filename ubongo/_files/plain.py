"""Region files and problem files, in the forms that ubongo-utils uses."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from .. import _picture as picture
from .._names import printable
from .._shape import Shape
from .._tile import Tile
from .document import tile_list
from .text import Mistakes, PathLike, read_text


def load_region(path: PathLike) -> Shape:
    """The picture in a region file, where `;` starts a comment."""
    mistakes = Mistakes(path)
    text = read_text(path)
    with mistakes.at("the region"):
        cells, wrong = picture.read(text)
    for mistake in wrong:
        mistakes.add(f"line {mistake.line}", mistake.cause)
    mistakes.raise_any()
    return Shape._of(cells)


def load_problems(path: PathLike, tiles: Mapping[str, Tile]) -> list[tuple[str, ...]]:
    """The tile names on each `* A C E O` line of a problem file. Other lines are ignored."""
    mistakes = Mistakes(path)
    rows = []
    for number, whole in enumerate(read_text(path).split("\n"), 1):
        line = whole.partition(";")[0].strip()
        if line.startswith("*"):
            rows.append(tile_list(line[1:].strip(), tiles, mistakes, f"line {number}"))
    if not rows:
        mistakes.add("", "no line names a task; write one as '* A C E O'")
    mistakes.raise_any()
    return rows


def problem_line(names: Iterable[str]) -> str:
    """A task as a line of a problem file."""
    return printable(" ".join(["*", *names]))
