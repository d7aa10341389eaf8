"""Whole commands on a new machine, where no kernel has been compiled.

python benchmarks/startup.py
"""

from statistics import median
from tempfile import TemporaryDirectory

from measuring import Run, finish, report, require, run

TURNS = 80  # With few, two runs of one command differ by a tenth.
SIGNS = {"--help": "Usage", "solve": ".AAAOO", "audit": "360 of 360", "generate": "18 boards"}


def main() -> None:
    with TemporaryDirectory() as folder:

        def ubongo(command: str) -> Run:
            caches = {"NUMBA_CACHE_DIR": folder, "PYTHONPYCACHEPREFIX": folder}
            done = run("-m", "ubongo", *command.split(), PYTHONDONTWRITEBYTECODE="", **caches)
            require(SIGNS[command.split()[0]] in done.output, command)
            return done

        def compare(command: str, other: str, most: float) -> float:
            turns = [(ubongo(command), ubongo(other)) for _ in range(TURNS)]
            own, size = median(one.seconds for one, _ in turns), turns[0][0].megabytes
            ratio = median(one.seconds / two.seconds for one, two in turns)
            report(f"{command}, {own:.2f} s in {size:.0f} MB, over {other}", ratio, high=most)
            return own

        report("audit, peak MB", ubongo("audit").megabytes, high=300)
        compare("--help", "solve B3 17", 0.5)
        compare("solve B3 17", "solve B3 17 --backend algox", 1.05)
        audit = compare("audit", "audit --backend algox", 1.05)
        times = [ubongo(f"generate --seed {k} -o {folder}/{k}.toml").seconds for k in range(6)]
    print(f"the first generate, with its compile: {times[0]:.1f} s")
    report("generate / audit, slowest of five seeds", max(times[1:]) / audit, high=10)
    finish()


if __name__ == "__main__":
    main()
