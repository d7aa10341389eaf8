"""Reproduce every count in data/known-counts.toml, the long ones too.

python benchmarks/known_counts.py
"""

from time import perf_counter

from measuring import require
from workloads import KNOWN, known

import ubongo

if __name__ == "__main__":
    ubongo.warm_up()
    for name, facts in KNOWN.items():
        for key in ("count", "distinct"):
            if key in facts:
                started = perf_counter()
                total = ubongo.count(known(name), distinct=key == "distinct")
                require(total == int(facts[key]), f"{name} {key} is {total}, not {facts[key]}")
                print(f"{name} {key}: {total:,} in {perf_counter() - started:.3g} s", flush=True)
