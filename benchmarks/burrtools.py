"""The time to load and count large BurrTools files, over that of a count of pentominoes in 3x4x5.

    python benchmarks/burrtools.py

That count is made by a fixed release, so it needs a git clone. The files are made here. Each one's
pieces are cut from its result, so it has an assembly, and its count is checked against `algox`.
"""

from __future__ import annotations

import gzip
from contextlib import closing
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from against_release import LATEST_RELEASE, Version, files_of
from measuring import best_seconds, command_line, finish, one_core, report, require, sized

import ubongo

Cell = tuple[int, ...]
Marks = dict[Cell, str]  # A voxel's text: "#" is filled, "+" variable, and "#3" has colour 3.

# The figures in docs/performance.md are against this release. Even its audit needs a compile, so a
# tiny run takes the latest one.
YARDSTICK_RELEASE = sized("c0df4b2", tiny=LATEST_RELEASE)
YARDSTICK_ROW = sized("pentominoes_3x4x5", tiny="audit")
TURNS = sized(3, tiny=1)

# These are the sides of the two sizes of cube.
LARGE = sized(12, tiny=4)
SMALL = sized(10, tiny=6)


def cube(side: int) -> list[Cell]:
    return list(product(range(side), repeat=3))


def depth(cell: Cell, side: int) -> int:
    """How many layers lie between a cell and the outside of its cube."""
    return min(min(place, side - 1 - place) for place in cell)


def cut(cells: list[Cell], pieces: int, seed: int) -> list[list[Cell]]:
    """The cells in so many connected parts, which grow at random."""
    random = Random(seed)
    parts = [[cell] for cell in random.sample(cells, pieces)]
    free = set(cells).difference(*parts)
    while free:
        for part in parts:
            places = list(random.choice(part))
            axis = random.randrange(3)
            places[axis] += random.choice([-1, 1])
            neighbour = tuple(places)
            if neighbour in free:
                free.remove(neighbour)
                part.append(neighbour)
    return parts


def document(side: int, result: Marks, pieces: list[Marks], colors: int = 0) -> bytes:
    """A BurrTools file with one problem, in which each colour may lie only on itself."""
    sides = " ".join(f'{axis}="{side}"' for axis in "xyz")
    voxels = ("".join(marks.get(cell, "_") for cell in cube(side)) for marks in [result, *pieces])
    shapes = "".join(f"<voxel {sides}>{voxel}</voxel>" for voxel in voxels)
    used = "".join(f'<shape id="{shape}" count="1"/>' for shape in range(1, len(pieces) + 1))
    pairs = "".join(f'<pair piece="{color}" result="{color}"/>' for color in range(colors))
    problem = f'<problem><shapes>{used}</shapes><result id="0"/><bitmap>{pairs}</bitmap></problem>'
    text = f'<puzzle version="2"><shapes>{shapes}</shapes><problems>{problem}</problems></puzzle>'
    return gzip.compress(text.encode())


def solid(cells: list[Cell]) -> Marks:
    return dict.fromkeys(cells, "#")


def large_pieces() -> tuple[str, bytes]:
    pieces = [solid(part) for part in cut(cube(LARGE), 8, seed=1)]
    name = f"8 large pieces in {LARGE}x{LARGE}x{LARGE}"
    return name, document(LARGE, solid(cube(LARGE)), pieces)


def pieces_in_a_cage() -> tuple[str, bytes]:
    wall = (SMALL - 4) // 2  # This thickness leaves a core of 4x4x4.
    cage = [cell for cell in cube(SMALL) if depth(cell, SMALL) < wall]
    core = [cell for cell in cube(SMALL) if depth(cell, SMALL) >= wall]
    pieces = [solid(part) for part in [cage, *cut(core, 7, seed=2)]]
    return f"7 pieces in a cage of {len(cage)} cubes", document(SMALL, solid(cube(SMALL)), pieces)


def pieces_round_a_hollow() -> tuple[str, bytes]:
    """Only the outer layer must be filled, and the pieces reach one layer further in."""
    result = {cell: "+" if depth(cell, SMALL) else "#" for cell in cube(SMALL)}
    pieces = []
    for part in cut(cube(SMALL), 9, seed=3):
        if outer_cells := [cell for cell in part if depth(cell, SMALL) <= 1]:
            pieces.append(solid(outer_cells))
    return f"9 pieces round {(SMALL - 2) ** 3} variable cells", document(SMALL, result, pieces)


def colored_pieces() -> tuple[str, bytes]:
    parts = cut(cube(LARGE), sized(40, tiny=8), seed=4)
    pieces = [dict.fromkeys(part, f"#{color}") for color, part in enumerate(parts, 1)]
    result = {cell: mark for piece in pieces for cell, mark in piece.items()}
    name = f"{len(pieces)} pieces in {LARGE}x{LARGE}x{LARGE}, each held by its colour"
    return name, document(LARGE, result, pieces, colors=len(pieces))


def main() -> None:
    command_line(__doc__).parse_args()
    one_core()
    ubongo.warm_up()
    with closing(Version(files_of(YARDSTICK_RELEASE))) as release:
        yardstick = min(release.time(YARDSTICK_ROW).seconds for _ in range(sized(4, tiny=1)))
    with TemporaryDirectory() as folder:
        path = Path(folder, "puzzle.xmpuzzle")
        for make in (large_pieces, pieces_in_a_cage, pieces_round_a_hollow, colored_pieces):
            name, content = make()
            path.write_bytes(content)
            seconds = best_seconds(lambda: ubongo.count(*ubongo.load_burrtools(path)), TURNS)
            (puzzle,) = ubongo.load_burrtools(path)
            total = ubongo.count(puzzle)
            require(0 < total == ubongo.count(puzzle, backend="algox"), name)
            what = f"{name} ({len(puzzle.banned):,} bans, {total} assemblies)"
            report(what, seconds / yardstick, high=1)
    finish()


if __name__ == "__main__":
    main()
