"""Hints in Pyodide under Node, with the start-up time and the size of the download.

    python tests/support/pyodide_site.py SITE && python benchmarks/in_browser.py SITE

The site's folder may instead be in the variable UBONGO_PYODIDE, as it is for the tests. Each of
the 360 tasks gets a hint on an empty board, and in two dead ends. A hint's time is the median of
three.
"""

import gzip
import json
import os
import subprocess
from pathlib import Path
from time import perf_counter

from measuring import command_line, finish, report, sized

FIRST_HINT = "import ubongo; ubongo.hint(ubongo.load_deck().puzzle('B9', 1))"
ALL_HINTS = f"""
import json, statistics, time, ubongo

def dead_end(puzzle, cover, direction):
    laid = []
    for tile in puzzle.tiles[::direction]:
        spots = ubongo.legal_spots(puzzle, laid, tile)[::direction]
        wrong_spots = [spot for spot in spots if spot not in cover]
        laid += wrong_spots[:1]
    return laid

def seconds_for_a_hint(puzzle, cover, laid):
    started = time.perf_counter()
    hint = ubongo.hint(puzzle, laid)
    seconds = time.perf_counter() - started
    assert hint.place in cover and set(hint.remove) == set(laid)
    return seconds

deck = ubongo.load_deck()
times = []
for task in list(deck.tasks())[:{sized(360, tiny=3)}]:
    puzzle = deck.puzzle(*task)
    cover = ubongo.solve(puzzle)
    for laid in [[], dead_end(puzzle, cover, 1), dead_end(puzzle, cover, -1)]:
        times.append(statistics.median(seconds_for_a_hint(puzzle, cover, laid) for _ in range(3)))
print(json.dumps([statistics.median(times), max(times)]))
"""
PYODIDE_FILES = ["pyodide.mjs", "pyodide.asm.*", "python_stdlib.zip", "pyodide-lock.json"]


def run_in_pyodide(site: Path, code: str) -> str:
    """What the code prints, in a new Node."""
    return subprocess.check_output(["node", site / "run_pyodide.mjs"], input=code, text=True)


def compressed_megabytes(folder: Path, *patterns: str) -> float:
    files = (path for pattern in patterns for path in folder.glob(pattern))
    return sum(len(gzip.compress(path.read_bytes())) for path in files) / 1e6


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("site", nargs="?", type=Path, default=os.environ.get("UBONGO_PYODIDE"))
    site = parser.parse_args().site
    if site is None:
        parser.error("give the site's folder, or set UBONGO_PYODIDE")

    started = perf_counter()
    run_in_pyodide(site, FIRST_HINT)
    print(f"from starting Node to the first hint: {perf_counter() - started:.1f} s")

    pyodide = compressed_megabytes(site / "pyodide", *PYODIDE_FILES)
    packages = compressed_megabytes(site / "pyodide", "*.whl")
    ours = compressed_megabytes(site, "*.whl")
    print(
        f"download, compressed: Pyodide {pyodide:.1f} MB,"
        f" numpy and two small packages {packages:.1f} MB, ubongo {ours:.2f} MB"
    )

    usual, slowest = json.loads(run_in_pyodide(site, ALL_HINTS))
    report(f"the slowest hint in s, with a median of {usual:.3f}", slowest, high=0.1)
    finish()


if __name__ == "__main__":
    main()
