"""ubongo beside the solvers on PyPI, on one core. It needs the `bench` extra.

    python benchmarks/peers.py [plain | colors | structure | first ...] [--case PATTERN] [--json
    FILE]

The part "plain" counts the cases of `ubongo bench`, "colors" counts problems with colours or
multiplicities, "structure" counts problems that are narrow or very symmetric, and "first" looks for
one solution, or for a proof that there is none.

ubongo's time runs from a fresh Puzzle or Deck to the checked result. A peer gets its best case: its
options are built, in its own form, outside its time, and it only searches. Its answers must match
ours. rivals.py has the peers.
"""

from __future__ import annotations

import json
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean, median
from typing import Any, NamedTuple
from unittest import mock

import families
import rivals
from measuring import (
    TINY,
    command_line,
    finish,
    matching,
    one_core,
    print_heading,
    print_row,
    report,
    require,
    sized,
    timed,
)
from rivals import PLAIN_PEERS, Peer, time_peer
from workloads import COUNTED, SEEDED, SEEDED_THRICE, TO_COUNT

import ubongo
from ubongo import ExactCover
from ubongo.benchmark.display.tables import duration
from ubongo.exact.portfolio.trace import Trace

Row = dict[str, Any]  # A case's figures, as they go into the JSON.

# A peer is first given the short cap, in seconds. Only if no peer ends do they get the long one.
SHORT_CAP = sized(2, tiny=60)
LONG_CAP = 120

PLAIN_CASES = """
    audit survey pentominoes_4x15 pentominoes_6x10 pentominoes_10x6 dominoes_8x8
    kanoodle_lonpos_5x11 pentominoes_3x4x5 pentominoes_no_symmetry calendar pentominoes_ring
    pentominoes_thin_ring pentominoes_corridor pentominoes_late_dead_end
    pentominoes_impossible_tail sudoku_inkala_2012 sudoku_easter_monster queens_12
    survey_random_walks set_partitions_12 hexiamonds_6x6 polyhexes_34_hexagon
""".split()  # noqa: SIM905

# Each of these has its published count, if there is one. The first two are OEIS A002564.
COLOR_CASES: dict[str, tuple[Callable[[], ExactCover], int | None]] = {
    "three queens dominate 5x5": (partial(families.domination, 5, 3), 186),
    "five queens dominate 8x8": (partial(families.domination, 8, 5), 4_860),
    "word squares, 3x3": (partial(families.distinct_word_square, 3, 400), None),
    "word squares, 4x4": (partial(families.distinct_word_square, 4, 300), None),
    "word squares, 5x5": (partial(families.distinct_word_square, 5, 300), None),
    "MacMahon's squares": (families.macmahon, 106_624),
}

STRUCTURE_CASES = """
    trominoes_4x60 l_tetrominoes_10x12 dominoes_3x4x8 loops_10x10 ice_12 tree_matchings_7
    tree_matchings_11 steiner_13 latin_squares_6 tournaments_8
""".split()  # noqa: SIM905
STRUCTURE_CUT = sized(6, tiny=1)

# A solver of clauses runs with each of these encodings, as `Formula` explains, and the faster
# counts.
MOST_FOR_PAIRS = (6, 32)

FIRST_FAMILIES = """
    sudoku_25 coloring_400 kakuro_25 latin_30 dense_coloring_300 three_sat_150
""".split()  # noqa: SIM905
FIRST_SEEDS = range(sized(10, tiny=1))
FIRST_CUT = sized(2, tiny=0.5)  # A search for one solution is stopped after so many seconds.
FIRST_PEERS: dict[str, list[Peer]] = {  # Each peer has a list of its modes.
    "xcover": [partial(rivals.xcover_with_colors, most=1)],
    "miniexact": [partial(rivals.miniexact_with_colors, most=1)],
    "CP-SAT": [rivals.cpsat],
    "Kissat": [partial(rivals.sat_solver, "kissat404", most) for most in MOST_FOR_PAIRS],
    "CaDiCaL": [partial(rivals.sat_solver, "cadical195", most) for most in MOST_FOR_PAIRS],
}

TINY_CASES = [
    "pentominoes_corridor",
    "three queens*",
    "word squares, 4x4",
    "tree_matchings_7",
    "sudoku_25",
]


def shown(figure: float | str) -> str:
    """A time, or the words that stand in its place."""
    return figure if isinstance(figure, str) else duration(figure)


def fastest(figures: dict[Any, float | str]) -> float | None:
    """The least of the peers' times, or None if no peer has one."""
    return min((figure for figure in figures.values() if isinstance(figure, float)), default=None)


def race_plain(cases: list[str]) -> list[Row]:
    print_heading("case", "ubongo", *PLAIN_PEERS, "times faster")
    rows = []
    for case in cases:
        peers = plain_peers_on(case)
        (result,) = ubongo.bench("bitboard", case, repeats=9, timeout=LONG_CAP).results
        require(result.status == "ok", f"{case}: {result.status}: {result.message}")
        lead = "no peer answered"
        if best := fastest(peers):
            ratio = best / result.median
            lead = f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.2g}"
        row = {"case": case, "ubongo": result.median, **peers, "times faster": lead}
        print_row(*map(shown, row.values()))
        rows.append(row)
    return rows


def plain_peers_on(case: str) -> dict[str, float | str]:
    """Each peer's time for a case, or why it has none."""
    problems = [
        subject if isinstance(subject, ExactCover) else ubongo.encode(subject).problem
        for subject in COUNTED[case]()
    ]
    expected = [ubongo.count(problem) for problem in problems]
    plains = [rivals.plain(problem) for problem in problems]
    figures = {
        name: time_peer(peer, plains, expected, SHORT_CAP) for name, peer in PLAIN_PEERS.items()
    }
    if fastest(figures) is None:
        for name, peer in PLAIN_PEERS.items():
            cap = fastest(figures) or LONG_CAP  # A peer is stopped once it cannot be the fastest.
            figures[name] = time_peer(peer, plains, expected, cap)
    if TINY:  # Some peers miscount or run out of memory on other cases, but none on the tiny one.
        require(all(isinstance(figure, float) for figure in figures.values()), f"{case}: {figures}")
    return figures


def race_colors(cases: list[str]) -> list[Row]:
    rows = []
    for case in cases:
        build, published = COLOR_CASES[case]
        problem = build()
        how = {"cases": {case: problem}, "timeout": 10 * LONG_CAP, "repeats": 1}
        (result,) = ubongo.bench("bitboard", **how).results
        require(result.status == "ok", f"{case}: {result.status}: {result.message}")
        total = int(result.message.removeprefix("it counts ").replace(",", ""))
        require(published in (None, total), f"{case}: {total}")

        peers = {"xcover": rivals.xcover_with_colors, "miniexact": rivals.miniexact_with_colors}
        if rivals.has_multiplicities(problem):
            del peers["xcover"]
        cap = max(10, 6 * result.median)
        figures = {name: time_peer(peer, [problem], [total], cap) for name, peer in peers.items()}
        times = {"ubongo": result.median, **figures}
        in_words = ", ".join(f"{name} {shown(figure)}" for name, figure in times.items())
        require({"wrong", "failed"}.isdisjoint(figures.values()), f"{case}: {in_words}")
        ratio = (fastest(figures) or cap) / result.median
        report(f"{case}, {total:,} solutions; {in_words}; times faster", ratio, low=1)
        rows.append({"case": case, **times})
    return rows


def race_structure(cases: list[str]) -> list[Row]:
    """Only a solver that never visits each solution has a hope of these counts."""
    ubongo.warm_up()
    print_heading("case", "ubongo", "Ganak", "xcover ZDD", "times faster")
    rows = []
    for case in cases:
        subject = TO_COUNT[case]()
        problem = subject if isinstance(subject, ExactCover) else ubongo.encode(subject).problem
        total = ubongo.count(subject)
        ours = median(timed(partial(ubongo.count, subject), LONG_CAP).seconds for _ in range(5))
        ganaks = [partial(rivals.ganak, most) for most in MOST_FOR_PAIRS]
        figures = {"Ganak": best_mode(ganaks, problem, total), "xcover ZDD": "has colours"}
        if not problem.colors.any():
            diagrams = [partial(rivals.xcover_diagram, order) for order in ("leftmost", "MRV")]
            figures["xcover ZDD"] = best_mode(diagrams, rivals.plain(problem), total)
        require(figures["Ganak"] != "wrong", f"{case}: Ganak has another count")
        best = fastest(figures)
        lead = f"{best / ours:,.1f}" if best else f"over {STRUCTURE_CUT / ours:,.0f}"
        row = {"case": case, "ubongo": ours, **figures, "times faster": lead}
        print_row(*map(shown, row.values()))
        rows.append(row)
    return rows


def best_mode(modes: list[Peer], problem: Any, total: int) -> float | str:
    """A peer's time for a count in its fastest mode, or why its first mode has none."""
    figures = [time_peer(mode, [problem], [total], STRUCTURE_CUT) for mode in modes]
    return fastest(dict(enumerate(figures))) or figures[0]


class FirstSolution(NamedTuple):
    """How ubongo's search for one solution went."""

    seconds: float
    finishers_share: float  # The part of the time that went to the strategy which finished.
    solutions: int  # It is 1 or 0.


def our_first_solution(problem: ExactCover) -> FirstSolution:
    traces: list[Trace] = []  # A search that is split has several.
    solutions = []

    def search() -> None:
        solutions.append(ubongo.solve(problem))

    with mock.patch.object(Trace, "close", lambda trace: traces.append(trace)):
        seconds = median(timed(search, FIRST_CUT).seconds for _ in range(3))
        if not solutions:  # Every run was cut, but the peers still need an answer to be held to.
            search()
    finishers_seconds = sum(trace.seconds.get(trace.finisher, 0) for trace in traces)
    all_seconds = sum(sum(trace.seconds.values()) for trace in traces)
    return FirstSolution(seconds, finishers_seconds / all_seconds, int(solutions[0] is not None))


def race_first(family_names: list[str]) -> list[Row]:
    """Single seeds vary a hundredfold by luck, so a figure is a geometric mean over the seeds."""
    logging.getLogger("ubongo").setLevel(logging.DEBUG)  # Only then does the trace keep time.
    for backend in ("auto", "cpsat"):
        ubongo.warm_up(backend)
    print_heading("family", "ubongo", *FIRST_PEERS, "times faster")
    rows = []
    shares = []
    for family in family_names:
        problems = [(SEEDED | SEEDED_THRICE)[family](seed) for seed in FIRST_SEEDS]
        ours = [our_first_solution(problem) for problem in problems]
        shares += [search.finishers_share for search in ours]
        times = {"ubongo": [search.seconds for search in ours]}
        for name, modes in FIRST_PEERS.items():
            by_mode = [peers_first_solutions(mode, problems, ours) for mode in modes]
            times[name] = min(by_mode, key=geometric_mean)
        means = {name: geometric_mean(seconds) for name, seconds in times.items()}
        ratio = min(means[name] for name in FIRST_PEERS) / means["ubongo"]
        print_row(family, *map(mean_with_cuts, times.values()), f"{ratio:.2g}")
        rows.append({"case": family, **means})
    report("the finisher's share of the time", fmean(shares), low=0.5)
    logging.getLogger("ubongo").setLevel(logging.NOTSET)
    return rows


def peers_first_solutions(
    peer: Peer, problems: list[ExactCover], ours: list[FirstSolution]
) -> list[float]:
    """A peer's time for each problem. A run that is cut counts as the limit."""
    times = []
    for problem, search in zip(problems, ours, strict=True):
        figure = time_peer(peer, [problem], [search.solutions], FIRST_CUT)
        require(figure not in ("wrong", "failed"), f"{peer}: {figure}")
        times.append(FIRST_CUT if isinstance(figure, str) else figure)
    return times


def mean_with_cuts(times: list[float]) -> str:
    """The geometric mean, and how many runs were cut. Each of those counts as the limit."""
    mean = duration(geometric_mean(times))
    cuts = times.count(FIRST_CUT)
    return f"{mean} ({cuts} cut)" if cuts else mean


PARTS = {
    "plain": (race_plain, PLAIN_CASES),
    "colors": (race_colors, list(COLOR_CASES)),
    "structure": (race_structure, STRUCTURE_CASES),
    "first": (race_first, FIRST_FAMILIES),
}


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--case", action="append", metavar="PATTERN", help="run only such cases")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results there")
    arguments = parser.parse_args()
    patterns = arguments.case or sized([], TINY_CASES)
    wanted = matching([case for _, cases in PARTS.values() for case in cases], patterns)

    one_core()
    machine = dict(ubongo.bench("bitboard", "queens_8").machine)
    print(", ".join(f"{fact} {value}" for fact, value in machine.items()))
    rows = []
    for part in matching(PARTS, arguments.parts):
        race, its_cases = PARTS[part]
        if cases := [case for case in its_cases if case in wanted]:
            print()
            rows += race(cases)
    if arguments.json:
        arguments.json.write_text(json.dumps({"machine": machine, "rows": rows}, indent=2))
    finish()


if __name__ == "__main__":
    main()
