"""All the covers at once, against counting them, on one core.

python benchmarks/cover_sets.py
"""

from __future__ import annotations

from collections.abc import Callable

from measuring import finish, one_core, report, require, run, timed

import ubongo
from ubongo import Puzzle, Shape

DOMINOES = """
from ubongo import *
every = cover_set(Puzzle(Shape.box(14, 14), [Tile("D", "##")] * 98))
print(sum(every.tally().values()) == 98 * every.count, verify(every.puzzle, every.sample(1)).ok)
"""


def best(call: Callable[[], object], turns: int = 5) -> float:
    return min(timed(call, cut=600).seconds for _ in range(turns))


def main() -> None:
    one_core()
    run("-c", DOMINOES)  # Once to compile, and before this process has grown.
    dominoes = run("-c", DOMINOES)
    require(dominoes.output == "True True", "the dominoes' tally or sample")
    report("Dominoes on 14x14, with a tally and a sample, in MB", dominoes.megabytes, high=500)

    puzzle = Puzzle(Shape.box(5, 11), ubongo.load_tiles("kanoodle"))
    every, counting = ubongo.cover_set(puzzle), best(lambda: ubongo.count(puzzle))
    require(every.count == 371_020, "Kanoodle's count")
    report(
        "Kanoodle's set, over its count", best(lambda: ubongo.cover_set(puzzle)) / counting, high=10
    )

    counts, placements = {}, ubongo.encode(puzzle).placements
    each = best(
        lambda: counts.update({p: ubongo.count(puzzle.remaining([p])) for p in placements}), 1
    )
    require(every.tally() == {p: n for p, n in counts.items() if n}, "the tally")
    report("A count for each placement, over its tally", each / best(every.tally), low=200)

    def hundred() -> list[Puzzle]:
        return [ubongo.generate_challenge(puzzle, seed) for seed in range(100)]

    require({ubongo.count(one) for one in hundred()} == {1}, "the challenges")
    report("A hundred challenges, over its count", best(hundred, 3) / counting, high=100)
    finish()


if __name__ == "__main__":
    main()
