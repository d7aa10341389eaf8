"""This checkout beside any commit, on one core. It needs a git clone.

    python benchmarks/against_release.py [--commit COMMIT] [--work FILE.py] [PATTERN ...]

The rows are those of `WORK`, in workloads.py or in a file of your own, whose names match a pattern
such as "solve_*". Each version has a warm process of its own, and they take turns, as a machine's
speed drifts. Their answers must be the same. A figure is this checkout's time over the commit's,
and the exit status is 1 if one is past its target. A file may set its own `CUT`.
"""

from __future__ import annotations

import argparse
import json
import os
import runpy
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import gettempdir
from time import perf_counter

from measuring import Timing, finish, matching, one_core, report, require, timed

ROOT = Path(__file__).parent.parent
LATEST_RELEASE = "c0df4b2"
WORKLOADS = str(ROOT / "benchmarks" / "workloads.py")
MOST_TURNS, SECONDS_A_ROW = 15, 1.5
CUT, SEED_CUT = 12, 4  # The seconds at which a run is stopped; a seeded row has a "/" in its name.
MOST_FOR_A_ROW, MOST_FOR_ALL = 1.5, 1.15


class Version:
    def __init__(self, folder: Path, work: str) -> None:
        self.process = subprocess.Popen(
            [sys.executable, __file__, "--serve", "--work", work],
            env=os.environ | {"PYTHONPATH": str(folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def time(self, name: str) -> Timing | None:
        """None if this version lacks something that the work needs."""
        assert self.process.stdin
        assert self.process.stdout
        print(name, file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        return reply and Timing(*reply)

    def close(self) -> None:
        self.process.communicate()


@contextmanager
def release(commit: str, work: str = WORKLOADS) -> Iterator[Version]:
    """Its files stay in the temporary folder, so that its kernels are compiled only once."""
    digest = subprocess.check_output(["git", "rev-parse", commit], cwd=ROOT, text=True).strip()
    folder = Path(gettempdir(), f"ubongo-{digest}")
    if not (folder / "ubongo" / "__init__.py").exists():
        folder.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "archive", digest, "data", "ubongo"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    with closing(Version(folder, work)) as version:
        yield version


def serve(work: str) -> None:
    import ubongo

    names = runpy.run_path(work)
    rows, cut = names["WORK"], names.get("CUT")
    for backend in ("bitboard", "cpsat"):
        ubongo.solve(ubongo.ExactCover(["a"]), backend=backend)
    ubongo.warm_up()
    for name in sys.stdin:
        try:
            timing = timed(rows[name.strip()](), cut or (SEED_CUT if "/" in name else CUT))
        except (AttributeError, TypeError, ubongo.InvalidValue):
            timing = None
        print(json.dumps(timing), flush=True)


def compare(name: str, old: Version, new: Version) -> float | None:
    turns: list[tuple[Timing, Timing]] = []
    started = perf_counter()
    while len(turns) < MOST_TURNS and (not turns or perf_counter() - started < SECONDS_A_ROW):
        if not (before := old.time(name)):
            print(f"{name}: the commit cannot run it")
            return None
        now = new.time(name)
        require(now is not None, f"{name}: this checkout cannot run it")
        turns.append((before, now))
    answers = {timing.answer for turn in turns for timing in turn} - {None}
    require(len(answers) <= 1, f"{name}: they differ")
    shown = " / ".join(
        f"{median(timing.seconds for timing in one):.3g} s" if one[0].answer else "cut"
        for one in [*zip(*turns, strict=True)][::-1]
    )
    ratio = median(now.seconds / before.seconds for before, now in turns)
    report(f"{name}, {shown}", ratio, high=MOST_FOR_A_ROW)
    return ratio


def main(commit: str, work: str, patterns: list[str]) -> None:
    names = matching(runpy.run_path(work)["WORK"], patterns)
    one_core()
    with release(commit, work) as old, closing(Version(ROOT, work)) as new:
        for version in (old, new):
            version.time(names[0])  # It is warm by now.
        ratios = {name: ratio for name in names if (ratio := compare(name, old, new))}
    for family in dict.fromkeys(name.partition("/")[0] for name in ratios if "/" in name):
        seeds = [ratio for name, ratio in ratios.items() if name.startswith(f"{family}/")]
        report(f"{family}, over {len(seeds)} seeds", geometric_mean(seeds), high=MOST_FOR_ALL)
    if ratios:
        report(f"all {len(ratios)} rows", geometric_mean(ratios.values()), high=MOST_FOR_ALL)
    finish()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", metavar="PATTERN")
    parser.add_argument("--commit", default=LATEST_RELEASE)
    parser.add_argument("--work", default=WORKLOADS, metavar="FILE.py")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    serve(given.work) if given.serve else main(given.commit, given.work, given.patterns)
