"""Colours and multiplicities, beside xcover and miniexact. It needs the `bench` extra.

    python benchmarks/colors.py [NAME ...]

As in `peers.py`, a peer has its input built outside its time. xcover has no multiplicities.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable
from functools import partial
from itertools import islice, product
from random import Random

from measuring import finish, miniexact_count, one_core, report, require
from peers import CAP, Search, shown, time_peer

import ubongo
from ubongo import Colored, ExactCover

LETTERS = "eeeeeeaaaaoooiiitttnnnsssrrrhhllddcumwfgypb"  # Roughly as common as in English.


def domination(size: int, queens: int) -> ExactCover:
    cells = list(product(range(size), repeat=2))
    options = [
        ["queens", *((r, c) for r, c in cells if a == r or b == c or abs(a - r) == abs(b - c))]
        for a, b in cells
    ]
    bounds: dict[Hashable, tuple[int, int | None]] = dict.fromkeys(cells, (1, None))
    return ExactCover(options, bounds=bounds | {"queens": (queens, queens)})


def macmahon() -> ExactCover:
    """His 24 squares with three colours on their edges fill 4x6, with a border of one colour."""
    options: list[list[Hashable]] = []
    for row, col, colors in product(range(4), range(6), product("abc", repeat=4)):
        # An edge is named by its middle. They go clockwise from the top.
        y, x = 2 * row + 1, 2 * col + 1
        edges = zip([(y - 1, x), (y, x + 1), (y + 1, x), (y, x - 1)], colors, strict=True)
        inner = [Colored(edge, c) for edge, c in edges if 0 < edge[0] < 8 and 0 < edge[1] < 12]
        if colors.count("a") - sum(one.color == "a" for one in inner) == 4 - len(inner):
            square = "".join(min(colors[turn:] + colors[:turn] for turn in range(4)))
            options.append([(y, x), square, *inner])
    edges = {one.item: None for option in options for one in option if isinstance(one, Colored)}
    return ExactCover(options, secondary=edges)


def word_squares(size: int, count: int) -> ExactCover:
    """Every row and column is one of some random words, and no word comes twice."""
    random = Random(size)
    words = sorted({"".join(random.choices(LETTERS, k=size)) for _ in range(count)})
    lines = {("row", r): [(r, c) for c in range(size)] for r in range(size)}
    lines |= {("column", c): [(r, c) for r in range(size)] for c in range(size)}
    options = [
        [line, word, *map(Colored, cells, word)] for line, cells in lines.items() for word in words
    ]
    return ExactCover(options, secondary=[*product(range(size), repeat=2), *words])


# Each with its published count, if it has one.
CASES: dict[str, tuple[Callable[[], ExactCover], int | None]] = {
    "three queens dominate 5x5": (partial(domination, 5, 3), 186),  # OEIS A002564
    "five queens dominate 8x8": (partial(domination, 8, 5), 4_860),
    "word squares, 3x3": (partial(word_squares, 3, 400), None),
    "word squares, 4x4": (partial(word_squares, 4, 300), None),
    "word squares, 5x5": (partial(word_squares, 5, 300), None),
    "MacMahon's squares": (macmahon, 106_624),
}


def is_secondary(problem: ExactCover) -> list[bool]:
    return ((problem.low == 0) & (problem.high == 1)).tolist()


def xcover(problem: ExactCover, most: int | None = None) -> Search:
    from xcover.dancing_cells import algorithm_c
    from xcover.solvers import input_as_arrays

    colors = iter(problem.colors.tolist())
    options = [
        [
            f"i{item}:{color}" if color else f"i{item}"
            for item, color in zip(o, colors, strict=False)
        ]
        for o in problem.numbered_options()
    ]
    kinds = is_secondary(problem)
    items = ([f"i{k}" for k, own in enumerate(kinds) if own == kind] for kind in (False, True))
    arrays = input_as_arrays(options, *items, colored=True)
    return lambda: sum(1 for _ in islice(algorithm_c(*arrays), most))


def miniexact(problem: ExactCover, most: int | None = None) -> Search:
    from miniexact import miniexacts_c, miniexacts_m

    has_bounds = bool((problem.high > 1).any())
    solver, colors = (miniexacts_m if has_bounds else miniexacts_c)(), iter(problem.colors.tolist())
    items = []
    for k, (low, high) in enumerate(zip(problem.low.tolist(), problem.high.tolist(), strict=True)):
        bounds = (low, min(high, problem.n_options)) if has_bounds else ()
        items.append(solver.primary(f"i{k}", *bounds) if low else solver.secondary(f"i{k}"))
    palette = [0, *(solver.color(f"c{k}") for k in range(problem.colors.max()))]
    for option in problem.numbered_options():
        for item, color in zip(option, colors, strict=False):
            solver.add(items[item], palette[color])
        solver.add(0)
    return lambda: miniexact_count(solver, most)


def main(names: list[str]) -> None:
    one_core()
    tiny = ExactCover([["a", Colored("x", 1)], ["b", Colored("x", 1)]], secondary="x")
    for name, (build, published) in CASES.items():
        if names and not any(part in name for part in names):
            continue
        problem = build()
        (ours,) = ubongo.bench(
            "bitboard", cases={name: problem}, timeout=10 * CAP, repeats=1
        ).results
        total = int(ours.message.split()[-1].replace(",", ""))
        require(published in (None, total), f"{name}: {total}")
        peers = [miniexact] if (problem.high > 1).any() else [xcover, miniexact]
        cap = max(10, 6 * ours.seconds[0])
        times = {peer.__name__: time_peer(peer, [problem], [total], cap, tiny) for peer in peers}
        each = ", ".join(
            f"{who} {shown(t)}" for who, t in {"ubongo": ours.seconds[0], **times}.items()
        )
        best = min((t for t in times.values() if isinstance(t, float)), default=cap)
        require("wrong" not in times.values(), f"{name}: {each}")
        report(f"{name}, {total:,} solutions; {each}; times faster", best / ours.seconds[0], low=1)
    finish()


if __name__ == "__main__":
    main(sys.argv[1:])
