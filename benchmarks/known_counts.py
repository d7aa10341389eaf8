"""Reproduce the counts in data/known-counts.toml, the long ones too.

python benchmarks/known_counts.py [PATTERN ...]
"""

from time import perf_counter

from measuring import command_line, matching, require, sized
from workloads import KNOWN, known

import ubongo


def main() -> None:
    parser = command_line(__doc__)
    patterns = sized([], tiny=["soma_3x3x3", "dominoes_8x8"])
    parser.add_argument("patterns", nargs="*", default=patterns, metavar="PATTERN")
    names = matching(KNOWN, parser.parse_args().patterns)
    ubongo.warm_up()
    for name in names:
        for kind in ("count", "distinct"):
            if kind in KNOWN[name]:
                reproduce(name, kind)


def reproduce(name: str, kind: str) -> None:
    expected = int(KNOWN[name][kind])
    started = perf_counter()
    is_distinct = kind == "distinct"
    total = ubongo.count(known(name), distinct=is_distinct, mirrors=is_distinct)
    require(total == expected, f"{name} {kind} is {total}, not {expected}")
    print(f"{name} {kind}: {total:,} in {perf_counter() - started:.3g} s", flush=True)


if __name__ == "__main__":
    main()
