"""This checkout's speed beside that of any commit, on one core. It needs a git clone.

    python benchmarks/against_release.py [--commit COMMIT] [--work FILE.py] [PATTERN ...]

The rows are those of `WORK` in workloads.py whose names match a pattern, such as "solve_*". The
long rows "cube/*" are run only if a pattern matches them. A file of your own may take the place of
workloads.py, and may set `CUT`, the seconds after which a run is stopped.

Each version has a warm process of its own, and they take turns, as a machine's speed drifts. Their
answers must be the same. A figure is this checkout's time over the commit's, and the exit status is
1 if one is past its target.
"""

from __future__ import annotations

import argparse
import json
import os
import runpy
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import gettempdir
from time import perf_counter

from measuring import (
    TINY,
    Timing,
    command_line,
    finish,
    matching,
    one_core,
    report,
    require,
    sized,
    timed,
)

ROOT = Path(__file__).resolve().parents[1]
LATEST_RELEASE = "5234437"
WORKLOADS = str(ROOT / "benchmarks" / "workloads.py")
TINY_ROWS = ["audit", "from_dlx_colors"]  # These need no kernel, so nothing is compiled for them.

# The versions take turns at a row until either of these is reached.
MOST_TURNS = sized(15, tiny=1)
SECONDS_FOR_A_ROW = 1.5

# A run is stopped after so many seconds. A seeded row may be unlucky, and is given up sooner.
CUT = 12
SEEDED_CUT = 4
LONG_CUT = 120

# These are the targets. The fewer rows a figure has, the more noise it must allow for.
MOST_FOR_A_ROW = 1.5
MOST_FOR_A_FAMILY = 1.15
MOST_FOR_ALL = 1.05


class Version:
    """A process that times rows with the ubongo in one folder, once it has warmed up.

    It is no `Child` of ubongo's, since that would need the same code on both sides.
    """

    def __init__(self, folder: Path, work: str = WORKLOADS) -> None:
        flags = ["--tiny"] if TINY else []
        self._process = subprocess.Popen(
            [sys.executable, __file__, "--serve", "--work", work, *flags],
            env=os.environ | {"PYTHONPATH": str(folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        package = Path(self._reply())
        require(package.parent.samefile(folder), f"the ubongo of {folder} is hidden by {package}")

    def time(self, row: str) -> Timing | None:
        """Time a row once. The result is None if this version lacks something that it needs."""
        print(row, file=self._process.stdin, flush=True)
        reply = self._reply()
        return None if reply is None else Timing(*reply)

    def close(self) -> None:
        self._process.communicate()

    def _reply(self) -> list | str | None:
        assert self._process.stdout
        line = self._process.stdout.readline()
        if not line:
            sys.exit("a version's process has ended early")
        return json.loads(line)


def files_of(commit: str) -> Path:
    """A folder with the commit's package. It is kept, so that its kernels are compiled once."""
    full_name = subprocess.check_output(["git", "rev-parse", commit], cwd=ROOT, text=True).strip()
    folder = Path(gettempdir(), f"ubongo-{full_name}")
    if not (folder / "ubongo" / "__init__.py").exists():
        folder.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "archive", full_name, "data", "ubongo"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


class Rows:
    """The rows of a file such as workloads.py."""

    def __init__(self, path: str) -> None:
        names = runpy.run_path(path)
        self._usual = names["WORK"]
        self._long = names.get("LONG_WORK", {})
        self._own_cut = names.get("CUT")

    def names(self, patterns: list[str]) -> list[str]:
        return matching(self._usual | self._long, patterns) if patterns else list(self._usual)

    def time(self, name: str) -> Timing:
        build: Callable[[], Callable[[], object]] = (self._usual | self._long)[name]
        return timed(build(), self._cut(name))

    def _cut(self, name: str) -> float:
        if self._own_cut:
            return self._own_cut
        if name in self._long:
            return LONG_CUT
        return SEEDED_CUT if "/" in name else CUT


def serve(work: str) -> None:
    """A version's side: say where its ubongo is, then time each row that is named on a line."""
    import ubongo

    rows = Rows(work)
    if not TINY:
        for backend in ("bitboard", "cpsat"):
            ubongo.solve(ubongo.ExactCover(["a"]), backend=backend)
        ubongo.warm_up()
    print(json.dumps(str(Path(ubongo.__file__).parent)), flush=True)
    for line in sys.stdin:
        try:
            timing = rows.time(line.strip())
        except (AttributeError, TypeError, ubongo.InvalidValue):  # The row is too new for it.
            timing = None
        print(json.dumps(timing), flush=True)


def compare(row: str, old: Version, new: Version) -> float | None:
    """Report and return the new time over the old; or None, if the commit cannot run the row."""
    old_timings: list[Timing] = []
    new_timings: list[Timing] = []
    started = perf_counter()
    for _ in range(MOST_TURNS):
        old_timing = old.time(row)
        if old_timing is None:
            print(f"{row}: the commit cannot run it")
            return None
        new_timing = new.time(row)
        require(new_timing is not None, f"{row}: this checkout cannot run it")
        old_timings.append(old_timing)
        new_timings.append(new_timing)
        if perf_counter() - started >= SECONDS_FOR_A_ROW:
            break
    answers = {timing.answer for timing in old_timings + new_timings} - {None}
    require(len(answers) <= 1, f"{row}: they differ")
    turns = zip(new_timings, old_timings, strict=True)
    ratio = median(after.seconds / before.seconds for after, before in turns)
    report(f"{row}, {shown(new_timings)} / {shown(old_timings)}", ratio, high=MOST_FOR_A_ROW)
    return ratio


def shown(timings: list[Timing]) -> str:
    if timings[0].answer is None:
        return "cut"
    return f"{median(timing.seconds for timing in timings):.3g} s"


def report_means(ratios: dict[str, float]) -> None:
    """Report the geometric mean of each seeded family's rows, and then of all the rows."""
    by_family = defaultdict(list)
    for row, ratio in ratios.items():
        if "/" in row:
            by_family[row.partition("/")[0]].append(ratio)
    for family, seeds in by_family.items():
        report(f"{family}, over {len(seeds)} seeds", geometric_mean(seeds), high=MOST_FOR_A_FAMILY)
    report(f"all {len(ratios)} rows", geometric_mean(ratios.values()), high=MOST_FOR_ALL)


def main(commit: str, work: str, patterns: list[str]) -> None:
    rows = Rows(work).names(patterns)
    one_core()
    ratios = {}
    with closing(Version(files_of(commit), work)) as old, closing(Version(ROOT, work)) as new:
        if not TINY:  # The first row of a process also pays for the library's lazy imports.
            old.time(rows[0])
            new.time(rows[0])
        for row in rows:
            if ratio := compare(row, old, new):
                ratios[row] = ratio
    if not ratios:
        sys.exit(f"{commit} can run none of these rows")
    report_means(ratios)
    finish()


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("patterns", nargs="*", default=sized([], TINY_ROWS), metavar="PATTERN")
    parser.add_argument("--commit", default=LATEST_RELEASE)
    parser.add_argument("--work", default=WORKLOADS, metavar="FILE.py")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve:
        serve(arguments.work)
    else:
        main(arguments.commit, arguments.work, arguments.patterns)
