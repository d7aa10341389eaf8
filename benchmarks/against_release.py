"""This checkout beside the first release, on one core. It needs a git clone.

    python benchmarks/against_release.py [WORK ...]

Each version has a warm process of its own, and they take turns, as a machine's speed drifts. Their
answers must be the same. The exit status is 1 if a row is short of its target.
"""

from __future__ import annotations

import gc
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from measuring import finish, one_core, report, require

ROOT = Path(__file__).parent.parent
RELEASE = "bd548ce"
MOST_TURNS, SECONDS_A_ROW = 25, 4

TIMES_FASTER = {
    "calendar": 8,
    "list_kanoodle": 5,
    "list_6x10": 2,
    "n_pentacubes_5x5x5": 15,
    "set_partitions_12": 15,
    "cubic_matchings": 8,
    "bedlam_cube": 2,
    "solve_tasks": 2,
    "survey_ragged": 2.5,
    "audit": 1.3,
}  # Every other row must be no slower.


class Timing(NamedTuple):
    seconds: float
    answer: str


class Version:
    def __init__(self, folder: Path | str) -> None:
        self.process = subprocess.Popen(
            [sys.executable, __file__, "--serve"],
            env=os.environ | {"PYTHONPATH": str(folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def time(self, name: str) -> Timing:
        assert self.process.stdin
        assert self.process.stdout
        print(name, file=self.process.stdin, flush=True)
        return Timing(*json.loads(self.process.stdout.readline()))

    def close(self) -> None:
        self.process.communicate()


@contextmanager
def release() -> Iterator[Version]:
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE, "ubongo", "data"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        with closing(Version(folder)) as version:
            yield version


def serve() -> None:
    from workloads import WORK

    import ubongo

    ubongo.warm_up()
    for name in sys.stdin:
        call = WORK[name.strip()]()
        gc.collect()
        started = perf_counter()
        answer = call()
        print(json.dumps(Timing(perf_counter() - started, repr(answer))), flush=True)


def compare(name: str, old: Version, new: Version) -> None:
    turns: list[tuple[Timing, Timing]] = []
    started = perf_counter()
    while len(turns) < MOST_TURNS and (not turns or perf_counter() - started < SECONDS_A_ROW):
        turns.append((old.time(name), new.time(name)))
    require(len({timing.answer for turn in turns for timing in turn}) == 1, f"{name}: they differ")
    before, now = (median(timing.seconds for timing in one) for one in zip(*turns, strict=True))
    ratio = median(first.seconds / second.seconds for first, second in turns)
    report(f"{name}, {before:.3g} s / {now:.3g} s", ratio, low=TIMES_FASTER.get(name, 1))


def main(names: list[str]) -> None:
    from workloads import WORK

    one_core()
    with release() as old, closing(Version(ROOT)) as new:
        for version in (old, new):
            version.time("audit")  # It is warm by now.
        for name in names or WORK:
            compare(name, old, new)
    finish()


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main(sys.argv[1:])
