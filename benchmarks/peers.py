"""ubongo beside the exact-cover solvers on PyPI, in one run. It needs the `bench` extra.

    python benchmarks/peers.py [SUITE_OR_CASE ...] [--json FILE]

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
from measuring import one_core
from workloads import encoded

import ubongo
from ubongo._bench.cases import Case
from ubongo._bench.report import describe_machine, duration
from ubongo._bench.run import select

QUICK, CAP = 2, 120  # seconds
MEMORY = 12 * 2**30
REPEAT_FOR = 1  # seconds; a longer piece of work gets one run
SUITES = ["audit", "survey", "counts", "awkward", "plain"]

Search = Callable[[], int]


class Plain(NamedTuple):
    """Items below `primary` are covered once; the others, up to `items`, at most once."""

    options: list[list[int]]
    primary: int
    items: int


def plain(problem: ubongo.ExactCover) -> Plain:
    """The problem without the items that have no effect. The peers have no other bounds."""
    once = np.flatnonzero(problem.low == 1).tolist()
    optional = np.flatnonzero((problem.low == 0) & (problem.high == 1)).tolist()
    if ((problem.high > 1) & (problem.high < problem.n_options)).any():
        raise ValueError("this problem needs bounds")
    number = {item: k for k, item in enumerate(once + optional)}
    options = [[number[i] for i in option if i in number] for option in problem.numbered_options()]
    return Plain(options, len(once), len(number))


def problems(case: Case) -> list[ubongo.ExactCover]:
    subject = case.subject
    if isinstance(subject, ubongo.ExactCover):
        return [subject]
    if isinstance(subject, ubongo.Puzzle):
        return [encoded(subject)]
    if isinstance(subject, tuple):
        return [encoded(one) if isinstance(one, ubongo.Puzzle) else one for one in subject]
    if case.name in ("audit", "solve_tasks"):
        return [encoded(subject.puzzle(*task)) for task in subject.tasks()]
    regions = (board.region for board in subject.boards.values())
    return [encoded(ubongo.Puzzle(region, spares=subject.tiles)) for region in regions]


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

    def search() -> int:
        total, solve = 0, solver.solve
        while solve() == 10:
            total += 1
        return total

    return search


def pyxcc(problem: Plain) -> Search:
    import pyxcc as xcc

    names = [f"i{item}" for item in range(problem.items)]
    options = [
        xcc.Option(
            f"o{number}",
            [names[item] for item in option if item < problem.primary],
            [(names[item], "") for item in option if item >= problem.primary],
        )
        for number, option in enumerate(problem.options)
    ]
    built = xcc.Problem(names[: problem.primary], names[problem.primary :], options)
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


def serve(name: str, work: list[Plain], pipe: Connection) -> None:
    """In the peer's process: say when each run starts, then send its time and answers."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    warnings.simplefilter("ignore")
    PEERS[name](Plain([[0], [1]], 2, 2))()  # Import and compile.
    while True:
        searches = [PEERS[name](problem) for problem in work]
        pipe.send("started")
        started = perf_counter()
        answers = [search() for search in searches]
        pipe.send((perf_counter() - started, answers))


def time_peer(name: str, work: list[Plain], expected: list[int], cap: float) -> float | str:
    """The median seconds, or why there is no time."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=serve, args=(name, work, theirs))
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


def compare(case: Case) -> dict[str, Any]:
    work = problems(case)
    expected = [ubongo.count(problem) for problem in work]
    plains = list(map(plain, work))
    peers = {name: time_peer(name, plains, expected, QUICK) for name in PEERS}
    if not any(isinstance(seconds, float) for seconds in peers.values()):
        cap = CAP
        for name in PEERS:
            peers[name] = seconds = time_peer(name, plains, expected, cap)
            cap = min(cap, seconds) if isinstance(seconds, float) else cap
    (result,) = ubongo.bench("bitboard", case.name, repeats=9, timeout=CAP).results
    if result.median is None:
        raise SystemExit(f"{case.name}: {result.status}: {result.message}")
    times = [seconds for seconds in peers.values() if isinstance(seconds, float)]
    ratio = (min(times) if times else CAP) / result.median
    figure = f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.2g}"
    shown = figure if times else "no peer answered"
    return {"case": case.name, "ubongo": result.median, **peers, "times faster": shown}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suites", nargs="*", default=SUITES, metavar="SUITE_OR_CASE")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results there")
    arguments = parser.parse_args()
    one_core()
    machine, rows = describe_machine(), []
    print(", ".join(f"{key} {value}" for key, value in machine.items()), end="\n\n")
    heads = ["case", "ubongo", *PEERS, "times faster"]
    print(f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    for case in select(arguments.suites, ubongo.load_deck()):
        rows.append(compare(case))
        cells = (duration(x) if isinstance(x, float) else x for x in rows[-1].values())
        print(f"| {' | '.join(cells)} |", flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps({"machine": machine, "rows": rows}, indent=2))


if __name__ == "__main__":
    main()
