"""Hints in Pyodide under Node, with the start-up time and the download.

    python tests/support/pyodide_site.py SITE && python benchmarks/in_browser.py SITE

Each of the 360 tasks gets a hint on an empty board, and in two dead ends. A hint's time is the
median of three.
"""

import gzip
import json
import subprocess
import sys
from pathlib import Path
from time import perf_counter

from measuring import finish, report

HINTS = """
import json, statistics, time, ubongo as u
deck, times = u.load_deck(), []
for task in deck.tasks():
    puzzle = deck.puzzle(*task)
    cover, layouts = u.solve(puzzle), [[]]
    for order in (1, -1):
        layouts.append(stuck := [])
        for tile in puzzle.tiles[::order]:
            stuck += [s for s in u.legal_spots(puzzle, stuck, tile)[::order] if s not in cover][:1]
    for laid in layouts:
        runs = []
        for _ in range(3):
            started = time.perf_counter()
            advice = u.hint(puzzle, laid)
            runs.append(time.perf_counter() - started)
        assert advice.place in cover and set(advice.remove) == set(laid)
        times.append(statistics.median(runs))
print(json.dumps([statistics.median(times), max(times)]))
"""
FIRST_HINT = "import ubongo as u; u.hint(u.load_deck().puzzle('B9', 1))"
RUNTIME = ["pyodide.mjs", "pyodide.asm.*", "python_stdlib.zip", "pyodide-lock.json"]


def run(site: Path, code: str) -> str:
    return subprocess.check_output(["node", site / "run_pyodide.mjs"], input=code, text=True)


def megabytes(folder: Path, *patterns: str) -> float:
    files = (path for pattern in patterns for path in folder.glob(pattern))
    return sum(len(gzip.compress(path.read_bytes())) for path in files) / 1e6


def main(site: Path) -> None:
    started = perf_counter()
    run(site, FIRST_HINT)
    print(f"from starting Node to the first hint: {perf_counter() - started:.1f} s")
    print(
        f"download, compressed: Pyodide {megabytes(site / 'pyodide', *RUNTIME):.1f} MB,"
        f" numpy and two small packages {megabytes(site / 'pyodide', '*.whl'):.1f} MB,"
        f" ubongo {megabytes(site, '*.whl'):.2f} MB"
    )
    usual, slowest = json.loads(run(site, HINTS))
    report(f"the slowest hint in s, with a median of {usual:.3f}", slowest, high=0.1)
    finish()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
