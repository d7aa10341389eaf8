"""What the set of all covers costs, beside a count, on one core; and how good challenges are.

python benchmarks/cover_sets.py [memory | speed | challenges ...]
"""

from __future__ import annotations

from statistics import median

from measuring import best_seconds, chosen_parts, finish, one_core, report, require, run, sized
from workloads import KNOWN, known

import ubongo
from ubongo import Puzzle

SIDE = sized(14, tiny=6)
DOMINOES = f"""
from ubongo import *
dominoes = {SIDE**2 // 2}
every = cover_set(Puzzle(Shape.box({SIDE}, {SIDE}), [Tile("D", "##")] * dominoes))
tally_is_right = sum(every.tally().values()) == dominoes * every.count
print(tally_is_right, verify(every.puzzle, every.sample(1)).ok)
"""

PUZZLE = sized("kanoodle_lonpos_5x11", tiny="soma_3x3x3")
CHALLENGES = sized(100, tiny=2)
# By the tiles that are left. Kanoodle's printed booklet has 9, 26 and 91.
LEAST_MEDIANS = sized({4: 7, 5: 18, 6: 50}, tiny={3: 3})
TURNS = sized(5, tiny=1)


def memory() -> None:
    """A child's peak starts from its parent's size, so this part comes before the other."""
    run("-c", DOMINOES)  # The first run compiles, and the compiler's memory is not wanted.
    process = run("-c", DOMINOES)
    require(process.output == "True True", "the dominoes' tally or sample")
    what = f"Dominoes on {SIDE}x{SIDE}, with a tally and a sample, in MB"
    report(what, process.megabytes, high=500)


def speed() -> None:
    puzzle = known(PUZZLE)
    every = ubongo.cover_set(puzzle)
    require(every.count == KNOWN[PUZZLE]["count"], f"the count of {PUZZLE}")
    counting = best_seconds(lambda: ubongo.count(puzzle), TURNS)
    building = best_seconds(lambda: ubongo.cover_set(puzzle), TURNS)
    report(f"The set of {PUZZLE}, over its count", building / counting, high=10)

    placements = ubongo.encode(puzzle).placements
    tally_by_counts = {}

    def count_each_placement() -> None:
        for placement in placements:
            if total := ubongo.count(puzzle.remaining([placement])):
                tally_by_counts[placement] = total

    by_counts = best_seconds(count_each_placement, turns=1)
    require(every.tally() == tally_by_counts, "the tally")
    tallying = best_seconds(every.tally, TURNS)
    report("A count for each placement, over its tally", by_counts / tallying, low=200)


def challenges() -> None:
    puzzle = known(PUZZLE)

    def made(left: int) -> list[Puzzle]:
        return [ubongo.generate_challenge(puzzle, seed, left) for seed in range(CHALLENGES)]

    for left, least in LEAST_MEDIANS.items():
        some = made(left)
        require(all(ubongo.count(challenge) == 1 for challenge in some), "the challenges' counts")
        holes = [challenge.remaining(()).region for challenge in some]
        require(all(hole.is_connected for hole in holes), "the challenges' connected holes")
        middle = median(map(ubongo.difficulty, some))
        report(f"The median difficulty with {left} tiles left", middle, low=least)

    left = max(LEAST_MEDIANS)
    counting = best_seconds(lambda: ubongo.count(puzzle), TURNS)
    generating = best_seconds(lambda: made(left), sized(3, tiny=1))
    what = f"{CHALLENGES} challenges with {left} tiles left, over its count"
    report(what, generating / counting, high=50)


if __name__ == "__main__":
    one_core()
    for part in chosen_parts(__doc__, [memory, speed, challenges]):
        part()
    finish()
