"""ubongo beside the exact-cover solvers on PyPI, in one run. It needs the `bench` extra.

    python benchmarks/peers.py [CASE ...] [--json FILE]

ubongo's time runs from a fresh Puzzle or Deck to the checked result. A peer gets its best case:
its options are built, in its own form, outside its time; it only searches and counts. Each peer
runs in a process of its own, on one core. It is stopped after two seconds, or once it cannot be the
fastest peer, whichever is later. Its answers must match ours.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import resource
import warnings
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from measuring import miniexact_count, one_core
from workloads import COUNTED

import ubongo

QUICK, CAP = 2, 120  # seconds
MEMORY = 12 * 2**30
REPEAT_FOR = 1  # seconds; a longer piece of work gets one run
CASES = """
    audit survey pentominoes_4x15 pentominoes_6x10 pentominoes_10x6 dominoes_8x8
    kanoodle_lonpos_5x11 pentominoes_3x4x5 pentominoes_no_symmetry calendar pentominoes_ring
    pentominoes_thin_ring pentominoes_corridor pentominoes_late_dead_end
    pentominoes_impossible_tail sudoku_inkala_2012 sudoku_easter_monster queens_12
    survey_random_walks set_partitions_12 hexiamonds_6x6 polyhexes_34_hexagon
""".split()  # noqa: SIM905

Search = Callable[[], int]


class Plain(NamedTuple):
    """Items below `primary` are covered once; the others, up to `items`, at most once."""

    options: list[list[int]]
    primary: int
    items: int


TINY = Plain([[0], [1]], 2, 2)


def plain(problem: ubongo.ExactCover) -> Plain:
    """The problem without its other bounds, which in these cases the area implies."""
    once = np.flatnonzero((problem.low == 1) & (problem.high == 1)).tolist()
    optional = np.flatnonzero((problem.low == 0) & (problem.high == 1)).tolist()
    number = {item: k for k, item in enumerate(once + optional)}
    options = [[number[i] for i in option if i in number] for option in problem.numbered_options()]
    return Plain(options, len(once), len(number))


def exact_cover(problem: Plain) -> Search:
    from exact_cover import get_solution_count
    from exact_cover.io import DTYPE_FOR_ARRAY

    slack = [[item] for item in range(problem.primary, problem.items)]  # It has no secondary items.
    matrix = np.zeros((len(problem.options) + len(slack), problem.items), DTYPE_FOR_ARRAY)
    for row, option in enumerate(problem.options + slack):
        matrix[row, option] = 1
    return lambda: int(get_solution_count(matrix))


def miniexact(problem: Plain) -> Search:
    from miniexact import miniexacts_x

    solver = miniexacts_x()
    items = [
        (solver.primary if item < problem.primary else solver.secondary)(f"i{item}")
        for item in range(problem.items)
    ]
    for option in problem.options:
        solver.add([items[item] for item in option])
    return lambda: miniexact_count(solver)


def pyxcc(problem: Plain) -> Search:
    import pyxcc as xcc

    held = {item for option in problem.options for item in option}  # It refuses any other item.
    if not held.issuperset(range(problem.primary)):
        return lambda: 0
    names = [f"i{item}" for item in range(problem.items)]
    options = [
        xcc.Option(
            f"o{number}",
            [names[item] for item in option if item < problem.primary],
            [(names[item], "") for item in option if item >= problem.primary],
        )
        for number, option in enumerate(problem.options)
    ]
    secondary = [names[item] for item in sorted(held) if item >= problem.primary]
    built = xcc.Problem(names[: problem.primary], secondary, options)
    return lambda: int(xcc.solve(built, True).count())


def xcover(problem: Plain) -> Search:
    from xcover.dancing_cells import algorithm_c
    from xcover.solvers import input_as_arrays

    items = list(range(problem.items))
    arrays = input_as_arrays(problem.options, items[: problem.primary], items[problem.primary :])
    return lambda: sum(1 for _ in algorithm_c(*arrays))


def xcover_diagram(heuristic: str, problem: Plain) -> Search:
    """Its decision diagram, with the memo. A node's count is the sum of its two children's."""
    from xcover.dancing_cells_zdd import algorithm_z
    from xcover.solvers import input_as_arrays

    items = list(range(problem.items))
    arrays = input_as_arrays(problem.options, items[: problem.primary], items[problem.primary :])

    def search() -> int:
        counts = [0, 1]
        for _, _, without, with_it in algorithm_z(*arrays, True, heuristic):
            counts.append(counts[without] + counts[with_it])
        return counts[-1] if len(counts) > 2 else 0

    return search


PEERS = {
    "xcover": xcover,
    "xcover ZDD, leftmost": partial(xcover_diagram, "leftmost"),
    "xcover ZDD, MRV": partial(xcover_diagram, "MRV"),
    "miniexact": miniexact,
    "pyxcc": pyxcc,
    "exact-cover": exact_cover,
}


def serve(peer: Callable[[Any], Search], work: list[Any], tiny: Any, pipe: Connection) -> None:
    """In the peer's process: say when each run starts, then send its time and answers."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    warnings.simplefilter("ignore")
    peer(tiny)()  # Import and compile.
    while True:
        searches = [peer(problem) for problem in work]
        pipe.send("started")
        started = perf_counter()
        answers = [search() for search in searches]
        pipe.send((perf_counter() - started, answers))


def time_peer(
    peer: Callable[[Any], Search],
    work: list[Any],
    expected: list[int],
    cap: float,
    tiny: Any = TINY,
) -> float | str:
    """The median seconds, or why there is no time."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=serve, args=(peer, work, tiny, theirs))
    process.start()
    theirs.close()
    times: list[float] = []
    try:
        while len(times) < 9 and sum(times) < REPEAT_FOR:
            ours.recv()
            if not ours.poll(cap):
                return f"over {cap:.2g} s" if cap < 10 else f"over {cap:.0f} s"
            seconds, answers = ours.recv()
            if answers != expected:
                return "wrong"
            times.append(seconds)
    except EOFError:
        return "failed"
    finally:
        process.kill()
        process.join()
    return median(times)


def shown(figure: float | str) -> str:
    if isinstance(figure, str):
        return figure
    return f"{figure * 1000:.3g} ms" if figure < 0.9995 else f"{figure:.3g} s"


def compare(case: str) -> dict[str, Any]:
    subjects = COUNTED[case]()
    work = [ubongo.encode(s).problem if isinstance(s, ubongo.Puzzle) else s for s in subjects]
    expected = [ubongo.count(problem) for problem in work]
    plains = list(map(plain, work))
    peers = {name: time_peer(PEERS[name], plains, expected, QUICK) for name in PEERS}
    if not any(isinstance(seconds, float) for seconds in peers.values()):
        cap = CAP
        for name in PEERS:
            peers[name] = seconds = time_peer(PEERS[name], plains, expected, cap)
            cap = min(cap, seconds) if isinstance(seconds, float) else cap
    (result,) = ubongo.bench("bitboard", case, repeats=9, timeout=CAP).results
    if result.median is None:
        raise SystemExit(f"{case}: {result.status}: {result.message}")
    times = [seconds for seconds in peers.values() if isinstance(seconds, float)]
    ratio = (min(times) if times else CAP) / result.median
    figure = f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.2g}"
    figure = figure if times else "no peer answered"
    return {"case": case, "ubongo": result.median, **peers, "times faster": figure}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", default=CASES, metavar="CASE")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results there")
    arguments = parser.parse_args()
    one_core()
    machine, rows = dict(ubongo.bench("bitboard", "queens_8").machine), []
    print(", ".join(f"{key} {value}" for key, value in machine.items()), end="\n\n")
    heads = ["case", "ubongo", *PEERS, "times faster"]
    print(f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    for case in arguments.cases:
        rows.append(compare(case))
        cells = map(shown, rows[-1].values())
        print(f"| {' | '.join(cells)} |", flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps({"machine": machine, "rows": rows}, indent=2))


if __name__ == "__main__":
    main()
