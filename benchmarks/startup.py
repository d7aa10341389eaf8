"""Whole commands on a new machine, where no kernel has been compiled.

    python benchmarks/startup.py

A tiny run keeps the caches that there are, since a compile alone would take many seconds.
"""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measuring import Run, command_line, finish, report, require, run, sized

TURNS = sized(80, tiny=1)  # With few turns, two runs of one command differ by a tenth.
WARM_SEEDS = range(1, sized(6, tiny=2))

# A command has worked if its output has these words.
SIGNS = {
    "--help": "Usage",
    "solve": ".AAAOO",
    "audit": "360 of 360",
    "warm-up": "ready",
    "generate": "18 boards",
}


class NewMachine:
    """Runs ubongo's commands with their caches in a folder that starts empty."""

    def __init__(self, folder: str) -> None:
        empty_caches = {
            "NUMBA_CACHE_DIR": folder,
            "PYTHONPYCACHEPREFIX": folder,
            "PYTHONDONTWRITEBYTECODE": "",
        }
        self._environment = sized(empty_caches, tiny={})
        self._folder = folder

    def run(self, *words: str) -> Run:
        process = run("-m", "ubongo", *words, **self._environment)
        require(SIGNS[words[0]] in process.output, " ".join(words))
        return process

    def compare(self, command: str, other: str, most: float) -> float:
        """Report a command's time over another's, and return its own."""
        runs = []
        ratios = []
        for _ in range(TURNS):
            runs.append(self.run(*command.split()))
            ratios.append(runs[-1].seconds / self.run(*other.split()).seconds)
        seconds = median(process.seconds for process in runs)
        what = f"{command}, {seconds:.2f} s in {runs[0].megabytes:.0f} MB, over {other}"
        report(what, median(ratios), high=most)
        return seconds

    def seconds_to_generate(self, seed: int) -> float:
        deck = Path(self._folder, f"{seed}.toml")
        return self.run("generate", "--seed", str(seed), "-o", str(deck)).seconds


def main() -> None:
    command_line(__doc__).parse_args()
    with TemporaryDirectory() as folder:
        machine = NewMachine(folder)
        report("audit, peak MB", machine.run("audit").megabytes, high=300)
        machine.compare("--help", "solve B3 17", most=0.5)
        machine.compare("solve B3 17", "solve B3 17 --backend algox", most=1.05)
        audit = machine.compare("audit", "audit --backend algox", most=1.05)
        machine.run("warm-up")
        slowest = max(machine.seconds_to_generate(seed) for seed in WARM_SEEDS)
    report(f"generate / audit, slowest of {len(WARM_SEEDS)} seeds", slowest / audit, high=10)
    finish()


if __name__ == "__main__":
    main()
