"""Reproduce every count in data/known-counts.toml, the long ones too.

python benchmarks/known_counts.py
"""

from time import perf_counter

from measuring import require

import ubongo
from ubongo._bench.cases import known_counts, known_puzzle

if __name__ == "__main__":
    ubongo.warm_up()
    for name, facts in known_counts().items():
        for key in ("count", "distinct"):
            if key in facts:
                started = perf_counter()
                total = ubongo.count(known_puzzle(facts), distinct=key == "distinct")
                require(total == int(facts[key]), f"{name} {key} is {total}, not {facts[key]}")
                print(f"{name} {key}: {total:,} in {perf_counter() - started:.3g} s", flush=True)
