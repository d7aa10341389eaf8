"""One solution, or a proof that there is none, beside other solvers. It needs the `bench` extra.

    python benchmarks/first_solution.py [PATTERN ...]

As in `peers.py`, a peer has its input built outside its time. Single seeds vary a hundredfold by
luck, so a figure is a geometric mean over a family's seeds. A run that is cut counts as the limit.
"""

from __future__ import annotations

import logging
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from statistics import fmean, geometric_mean, median
from unittest import mock

import colors
from measuring import finish, matching, one_core, report, require, timed
from peers import Search, shown, time_peer
from workloads import SEEDED

import ubongo
from ubongo import Colored, ExactCover
from ubongo.exact.portfolio.trace import Trace

FAMILIES = "sudoku_25", "coloring_400", "kakuro_25", "latin_30"
SEEDS, CUT = range(10), 4


def cpsat(problem: ExactCover) -> Search:
    """On one worker, with a variable for each colour of an item."""
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    holders, colored, by_entry = defaultdict(list), {}, iter(problem.colors.tolist())
    for option in problem.numbered_options():
        taken = model.new_bool_var("")
        for item, color in zip(option, by_entry, strict=False):
            if color and (item, color) not in colored:
                colored[item, color] = model.new_bool_var("")
                holders[item].append(colored[item, color])
            if color:
                model.add_implication(taken, colored[item, color])
            else:
                holders[item].append(taken)
    for item, low in enumerate(problem.low.tolist()):
        (model.add_exactly_one if low else model.add_at_most_one)(holders[item])
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 0
    return lambda: int(solver.solve(model) == cp_model.OPTIMAL)


PEERS: dict[str, Callable[[ExactCover], Search]] = {
    "xcover": partial(colors.xcover, most=1),
    "miniexact": partial(colors.miniexact, most=1),
    "CP-SAT": cpsat,
}


def ours(problem: ExactCover) -> tuple[float, float, int]:
    """The seconds, the finisher's share of them, and whether there is a solution."""
    traces, found = [], []
    with mock.patch.object(Trace, "close", lambda trace: traces.append(trace)):
        runs = [timed(lambda: found.append(ubongo.solve(problem)), CUT) for _ in range(3)]
        found = found or [ubongo.solve(problem)]
    own = sum(trace.seconds.get(trace.finisher, 0) for trace in traces)  # A split makes several.
    share = own / sum(sum(trace.seconds.values()) for trace in traces)
    return median(run.seconds for run in runs), share, int(found[0] is not None)


def main(patterns: list[str]) -> None:
    one_core()
    logging.getLogger("ubongo").setLevel(logging.DEBUG)  # For the trace to keep time.
    for backend in ("auto", "cpsat"):
        ubongo.warm_up(backend)
    tiny = ExactCover([["a", Colored("x", 1)], ["b", Colored("x", 1)]], secondary="x")
    print(f"| family | ubongo | {' | '.join(PEERS)} | times faster |\n|{'---|' * (len(PEERS) + 3)}")
    shares = []
    for family in matching(FAMILIES, patterns):
        times = defaultdict(list)
        for problem in map(SEEDED[family], SEEDS):
            seconds, share, answer = ours(problem)
            times["ubongo"].append(seconds)
            shares.append(share)
            for name, peer in PEERS.items():
                figure = time_peer(peer, [problem], [answer], CUT, tiny)
                require(figure not in ("wrong", "failed"), f"{family}: {name}: {figure}")
                times[name].append(CUT if isinstance(figure, str) else figure)
        own, *others = means = list(map(geometric_mean, times.values()))
        cuts = (f" ({n} cut)" if (n := one.count(CUT)) else "" for one in times.values())
        cells = " | ".join(shown(mean) + cut for mean, cut in zip(means, cuts, strict=True))
        print(f"| {family} | {cells} | {min(others) / own:.2g} |", flush=True)
    report("the finisher's share of the time", fmean(shares), low=0.5)
    finish()


if __name__ == "__main__":
    main(sys.argv[1:])
