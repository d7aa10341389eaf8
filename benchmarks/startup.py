"""Whole commands, against `python -c "import numba"` in the same run.

python benchmarks/startup.py
"""

from statistics import median
from tempfile import TemporaryDirectory

from measuring import finish, report, require, run


def main() -> None:
    with TemporaryDirectory() as folder:

        def ubongo(*arguments: str) -> tuple[float, float]:
            done = run("-m", "ubongo", *arguments, NUMBA_CACHE_DIR=folder)
            require("360 of 360" in done.output or "18 boards" in done.output, arguments[0])
            return done.seconds, done.megabytes

        def generate(seed: int) -> float:
            return ubongo("generate", "--seed", str(seed), "-o", f"{folder}/{seed}.toml")[0]

        cold, _ = ubongo("audit")
        pairs = [(run("-c", "import numba").seconds, ubongo("audit")) for _ in range(7)]
        generate(0)  # It compiles the rest of the kernels.
        generating = [generate(seed) for seed in range(1, 6)]
    base, warm = median(pair[0] for pair in pairs), median(pair[1][0] for pair in pairs)
    print(f"import numba {base:.2f} s, audit {warm:.2f} s, first audit {cold:.1f} s")
    report("audit / import numba", warm / base, high=4)
    report("audit, peak MB", max(pair[1][1] for pair in pairs), high=300)
    report("first audit / import numba", cold / base, high=30)
    report("generate / audit, slowest of five seeds", max(generating) / warm, high=10)
    finish()


if __name__ == "__main__":
    main()
