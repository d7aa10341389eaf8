"""The other solvers that peers.py races: how each is given a problem, and how it is timed.

A peer is a function that loads a problem into its solver, off the clock, and returns the `Search`
to time. Each imports its package only when called, which is in a process of its own.
"""

from __future__ import annotations

import resource
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from statistics import median
from threading import Timer
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from clauses import Formula
from measuring import sized

from ubongo import Colored, ExactCover
from ubongo.base.concurrency.child import Channel, Child, ChildEnded

Search = Callable[[], int]  # It returns the number of solutions that it found.
Peer = Callable[[Any], Search]

MEMORY_BYTES = 12 * 2**30  # A peer's process may address this much.

# A peer repeats its work until either of these is reached.
MOST_RUNS = sized(9, tiny=1)
REPEAT_SECONDS = 1

MINIEXACT_FOUND = 10  # miniexact's `solve` returns this for each further solution.


class Plain(NamedTuple):
    """A problem with no colours or bounds.

    The items below `n_primary` are covered once, and the others at most once.
    """

    options: list[list[int]]
    n_primary: int
    n_items: int

    @property
    def primary(self) -> list[int]:
        return list(range(self.n_primary))

    @property
    def secondary(self) -> list[int]:
        return list(range(self.n_primary, self.n_items))


def plain(problem: ExactCover) -> Plain:
    """The problem less its items that have other bounds, which in our cases the area implies."""
    once = np.flatnonzero((problem.low == 1) & (problem.high == 1)).tolist()
    optional = np.flatnonzero((problem.low == 0) & (problem.high == 1)).tolist()
    new_number = {item: number for number, item in enumerate(once + optional)}
    options = [
        [new_number[item] for item in option if item in new_number]
        for option in problem.numbered_options()
    ]
    return Plain(options, len(once), len(new_number))


def exact_cover(problem: Plain) -> Search:
    """It has no secondary items, so each of ours gets an option of its own that takes up slack."""
    from exact_cover import get_solution_count
    from exact_cover.io import DTYPE_FOR_ARRAY

    options = problem.options + [[item] for item in problem.secondary]
    matrix = np.zeros((len(options), problem.n_items), DTYPE_FOR_ARRAY)
    for row, option in enumerate(options):
        matrix[row, option] = 1
    return lambda: int(get_solution_count(matrix))


def miniexact(problem: Plain) -> Search:
    from miniexact import miniexacts_x

    solver = miniexacts_x()
    items = [solver.primary(f"i{item}") for item in problem.primary]
    items += [solver.secondary(f"i{item}") for item in problem.secondary]
    for option in problem.options:
        solver.add([items[item] for item in option])
    return partial(_miniexact_count, solver)


def _miniexact_count(solver: Any, most: int | None = None) -> int:
    total = 0
    solve = solver.solve
    while total != most and solve() == MINIEXACT_FOUND:
        total += 1
    return total


def pyxcc(problem: Plain) -> Search:
    import pyxcc as xcc

    held = {item for option in problem.options for item in option}  # It refuses any other item.
    if not held.issuperset(problem.primary):
        return lambda: 0
    options = [
        xcc.Option(
            f"o{number}",
            [f"i{item}" for item in option if item < problem.n_primary],
            [(f"i{item}", "") for item in option if item >= problem.n_primary],
        )
        for number, option in enumerate(problem.options)
    ]
    primary = [f"i{item}" for item in problem.primary]
    secondary = [f"i{item}" for item in problem.secondary if item in held]
    loaded = xcc.Problem(primary, secondary, options)
    return lambda: int(xcc.solve(loaded, True).count())


def xcover(problem: Plain) -> Search:
    from xcover.dancing_cells import algorithm_c
    from xcover.solvers import input_as_arrays

    arrays = input_as_arrays(problem.options, problem.primary, problem.secondary)
    return lambda: sum(1 for _ in algorithm_c(*arrays))


def xcover_diagram(heuristic: str, problem: Plain) -> Search:
    """xcover's decision diagram, with its memo. A node's count is the sum of its two children's."""
    from xcover.dancing_cells_zdd import algorithm_z
    from xcover.solvers import input_as_arrays

    arrays = input_as_arrays(problem.options, problem.primary, problem.secondary)

    def search() -> int:
        counts = [0, 1]  # The first two nodes are the diagram's ends: no solution, and one.
        for _, _, without_option, with_option in algorithm_z(*arrays, True, heuristic):
            counts.append(counts[without_option] + counts[with_option])
        return counts[-1] if len(counts) > 2 else 0

    return search


PLAIN_PEERS: dict[str, Peer] = {
    "xcover": xcover,
    "xcover ZDD, leftmost": partial(xcover_diagram, "leftmost"),
    "xcover ZDD, MRV": partial(xcover_diagram, "MRV"),
    "miniexact": miniexact,
    "pyxcc": pyxcc,
    "exact-cover": exact_cover,
}


def _colored_options(problem: ExactCover) -> Iterator[list[tuple[int, int]]]:
    """Each option, as pairs of an item and its colour. Colour 0 is none."""
    colors = iter(problem.colors.tolist())
    for items in problem.numbered_options():
        yield list(zip(items, islice(colors, len(items)), strict=True))


def xcover_with_colors(problem: ExactCover, most: int | None = None) -> Search:
    """xcover on a problem with colours. It stops at the `most` solutions, and knows no bounds."""
    from xcover.dancing_cells import algorithm_c
    from xcover.solvers import input_as_arrays

    options = [
        [f"i{item}:{color}" if color else f"i{item}" for item, color in option]
        for option in _colored_options(problem)
    ]
    is_secondary = (problem.low == 0) & (problem.high == 1)
    primary = [f"i{item}" for item in np.flatnonzero(~is_secondary)]
    secondary = [f"i{item}" for item in np.flatnonzero(is_secondary)]
    arrays = input_as_arrays(options, primary, secondary, colored=True)
    return lambda: sum(1 for _ in islice(algorithm_c(*arrays), most))


def has_multiplicities(problem: ExactCover) -> bool:
    return bool((problem.high > 1).any())


def miniexact_with_colors(problem: ExactCover, most: int | None = None) -> Search:
    """miniexact on a problem with colours or multiplicities. It stops at the `most` solutions."""
    from miniexact import miniexacts_c, miniexacts_m

    needs_bounds = has_multiplicities(problem)
    solver = miniexacts_m() if needs_bounds else miniexacts_c()
    items = []
    bounds = zip(problem.low.tolist(), problem.high.tolist(), strict=True)
    for item, (low, high) in enumerate(bounds):
        if not low:
            items.append(solver.secondary(f"i{item}"))
        elif needs_bounds:
            items.append(solver.primary(f"i{item}", low, min(high, problem.n_options)))
        else:
            items.append(solver.primary(f"i{item}"))
    palette = [0, *(solver.color(f"c{color}") for color in range(problem.colors.max()))]
    for option in _colored_options(problem):
        for item, color in option:
            solver.add(items[item], palette[color])
        solver.add(0)  # This ends the option.
    return partial(_miniexact_count, solver, most)


def cpsat(problem: ExactCover) -> Search:
    """CP-SAT's search for one solution, on one worker, with a variable for each item's colour."""
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    holders = defaultdict(list)  # For each item, the variables of which one at most may be true.
    has_color = {}
    for option in _colored_options(problem):
        is_chosen = model.new_bool_var("")
        for item, color in option:
            if not color:
                holders[item].append(is_chosen)
                continue
            if (item, color) not in has_color:
                has_color[item, color] = model.new_bool_var("")
                holders[item].append(has_color[item, color])
            model.add_implication(is_chosen, has_color[item, color])
    for item, low in enumerate(problem.low.tolist()):
        if low:
            model.add_exactly_one(holders[item])
        else:
            model.add_at_most_one(holders[item])
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 0
    return lambda: int(solver.solve(model) == cp_model.OPTIMAL)


def sat_solver(name: str, most_for_pairs: int, problem: ExactCover) -> Search:
    """The search for one solution by a solver of python-sat's, such as "kissat404"."""
    from pysat.solvers import Solver

    solver = Solver(name, bootstrap_with=Formula(problem, most_for_pairs).clauses)
    return lambda: int(solver.solve())


def ganak(most_for_pairs: int, problem: ExactCover) -> Search:
    """Ganak's count. It is no faster for being told that the options decide all other variables."""
    from pyganak import Counter

    formula = Formula(problem, most_for_pairs)
    counter = Counter()
    counter.new_vars(formula.n_variables)
    counter.add_clauses(formula.clauses)
    return counter.count


def time_peer(peer: Peer, problems: list[Any], expected: list[int], cap: float) -> float | str:
    """The peer's median seconds for all the problems, or else why it has no time.

    That is "wrong", "failed", or words that begin with "over" if a run outlasted `cap` seconds.
    """
    times: list[float] = []
    with Child(_serve, shows_errors=True) as child:
        while len(times) < MOST_RUNS and sum(times) < REPEAT_SECONDS:
            try:
                child.send((peer, problems))
                child.receive()  # The problems are loaded, and the search begins.
            except ChildEnded:
                return "failed"
            started = perf_counter()
            alarm = Timer(cap, child.kill)
            alarm.start()
            try:
                seconds, answers = child.receive()
            except ChildEnded:
                if perf_counter() - started < cap:
                    return "failed"
                return f"over {cap:.2g} s" if cap < 10 else f"over {cap:.0f} s"
            finally:
                alarm.cancel()
            if answers != expected:
                return "wrong"
            times.append(seconds)
    return median(times)


def _serve(parent: Channel) -> None:
    """The peer's process. For each request it says when the search begins, and then how it went."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    warnings.simplefilter("ignore")
    while True:
        peer, problems = parent.receive()
        warm_up = peer(_smallest_like(problems[0]))
        warm_up()  # The peer's import and any compile happen here.
        searches = [peer(problem) for problem in problems]
        parent.send("begun")
        started = perf_counter()
        answers = [search() for search in searches]
        parent.send((perf_counter() - started, answers))


def _smallest_like(problem: Plain | ExactCover) -> Plain | ExactCover:
    if isinstance(problem, Plain):
        return Plain([[0], [1]], n_primary=2, n_items=2)
    return ExactCover([["a", Colored("x", 1)], ["b", Colored("x", 1)]], secondary="x")
