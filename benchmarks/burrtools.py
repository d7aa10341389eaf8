"""Loading and counting BurrTools files, against one count of 3x4x5 by the latest release.

    python benchmarks/burrtools.py

The files are made here. Each is cut from its result, so it has an assembly, and each count is
checked against that of `algox`.
"""

from __future__ import annotations

import gzip
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from against_release import LATEST_RELEASE, release
from measuring import finish, one_core, report, require, timed

import ubongo

Cell = tuple[int, ...]
Marks = dict[Cell, str]


def box(side: int) -> list[Cell]:
    return list(product(range(side), repeat=3))


def cut(cells: list[Cell], pieces: int, seed: int) -> list[list[Cell]]:
    """The cells in connected parts, which grow at random."""
    random = Random(seed)
    parts = [[cell] for cell in random.sample(cells, pieces)]
    free = set(cells).difference(*parts)
    while free:
        for part in parts:
            cell, axis = list(random.choice(part)), random.randrange(3)
            cell[axis] += random.choice([-1, 1])
            if tuple(cell) in free:
                free.remove(tuple(cell))
                part.append(tuple(cell))
    return parts


def document(side: int, result: Marks, pieces: list[Marks], colors: int = 0) -> bytes:
    sides = " ".join(f'{axis}="{side}"' for axis in "xyz")
    texts = ("".join(marks.get(cell, "_") for cell in box(side)) for marks in [result, *pieces])
    shapes = "".join(f"<voxel {sides}>{text}</voxel>" for text in texts)
    used = "".join(f'<shape id="{k + 1}" count="1"/>' for k in range(len(pieces)))
    pairs = "".join(f'<pair piece="{k}" result="{k}"/>' for k in range(colors))
    problem = f'<problem><shapes>{used}</shapes><result id="0"/><bitmap>{pairs}</bitmap></problem>'
    text = f'<puzzle version="2"><shapes>{shapes}</shapes><problems>{problem}</problems></puzzle>'
    return gzip.compress(text.encode())


def marked(cells: list[Cell], mark: Callable[[Cell], str] = lambda _: "#") -> Marks:
    return {cell: mark(cell) for cell in cells}


def files() -> Iterator[tuple[str, bytes]]:
    parts = cut(box(12), 8, 1)
    yield "8 large pieces in 12x12x12", document(12, marked(box(12)), list(map(marked, parts)))

    core = [cell for cell in box(10) if all(3 <= x < 7 for x in cell)]
    parts = [[cell for cell in box(10) if cell not in core], *cut(core, 7, 2)]
    yield "7 pieces in a cage of 936 cubes", document(10, marked(box(10)), list(map(marked, parts)))

    def hollow(cell: Cell) -> str:
        return "#" if {0, 9} & set(cell) else "+"

    parts = [[cell for cell in part if {0, 1, 8, 9} & set(cell)] for part in cut(box(10), 9, 3)]
    pieces = [marked(part) for part in parts if part]
    yield "9 pieces round 512 variable cells", document(10, marked(box(10), hollow), pieces)

    parts = cut(box(12), 40, 4)
    color = {cell: f"#{k + 1}" for k, part in enumerate(parts) for cell in part}
    pieces = [marked(part, color.__getitem__) for part in parts]
    yield "40 pieces in 12x12x12, each held by its colour", document(12, color, pieces, len(parts))


def main() -> None:
    one_core()
    ubongo.warm_up()
    with release(LATEST_RELEASE) as old, TemporaryDirectory() as folder:
        yardstick = min(old.time("pentominoes_3x4x5").seconds for _ in range(4))
        path = Path(folder, "puzzle.xmpuzzle")
        for name, content in files():
            path.write_bytes(content)
            seconds = min(
                timed(lambda: ubongo.count(*ubongo.load_burrtools(path))).seconds for _ in range(3)
            )
            (puzzle,) = ubongo.load_burrtools(path)
            total = ubongo.count(puzzle)
            require(0 < total == ubongo.count(puzzle, backend="algox"), name)
            what = f"{name} ({len(puzzle.banned):,} bans, {total} assemblies)"
            report(what, seconds / yardstick, high=1)
    finish()


if __name__ == "__main__":
    main()
