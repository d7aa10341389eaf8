"""Narrow problems, beside the recurrence that anyone would write for them, on one core.

    python benchmarks/banded.py [--seeds N] [FAMILY ...]

In a *banded* problem, each option's items lie close together in the natural order. The recurrence
is a dictionary of states in plain Python, and is told that order. We are not: each problem is also
counted with its items and options shuffled, and each strip is also turned. The counts must agree.

A figure is our time over the recurrence's, for a family's worst problem, and its target is one. So
that a problem of a millisecond does not decide, the recurrence is charged at least `LEAST_SECONDS`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import partial
from random import Random
from statistics import geometric_mean
from time import process_time
from typing import NamedTuple

from measuring import command_line, finish, matching, one_core, report, require, sized
from workloads import box, tile, without

import ubongo
from ubongo import Colored, ExactCover, Puzzle

SEEDS = sized(12, tiny=1)
LENGTHS = sized((100, 300, 1000), tiny=(30,))
WIDTHS = sized((4, 6, 8, 10, 12, 14), tiny=(4,))
TURNS = sized(2, tiny=1)
CUT = 6
LEAST_SECONDS = 0.01

# These are the tiles of the strips, each with the greatest width that the recurrence can bear.
STRIP_TILES = {
    ("##",): 10,
    ("##/#.",): 7,
    ("###",): 7,
    ("##", "##/#."): 7,
    ("#", "###/.#."): 5,
    ("##", "###/#.."): 5,
    ("#", "####"): 5,
}

Option = list[Hashable]


class Case(NamedTuple):
    """The exactly-once items are 0, 1, 2 and so on, and each option begins with its least."""

    what: str
    n_items: int
    options: list[Option]
    puzzles: tuple[Puzzle, ...] = ()  # These have the same count.


def item_of(entry: Hashable) -> Hashable:
    return entry.item if isinstance(entry, Colored) else entry


def recurrence(case: Case) -> int:
    """Cover the items in order. A state has a bit for each entry that a later option cares for."""
    bits: dict[Hashable, int] = {}
    bits_of_item = defaultdict[Hashable, int](int)
    last_use = {}
    groups = defaultdict(list)
    for option in case.options:
        groups[option[0]].append(option)
    for first in range(case.n_items):
        for entry in [first, *(entry for option in groups[first] for entry in option)]:
            bits_of_item[item_of(entry)] |= bits.setdefault(entry, 1 << len(bits))
            last_use[item_of(entry)] = first
    leaving = defaultdict[int, int](int)
    for item, first in last_use.items():
        leaving[first] |= bits_of_item[item]

    states = {0: 1}
    for first in range(case.n_items):
        moves = []
        for option in groups[first]:
            taken = sum(bits[entry] for entry in option)
            shared = sum(bits[entry] for entry in option if isinstance(entry, Colored))
            blockers = sum(bits_of_item[item_of(entry)] for entry in option) - shared
            moves.append((taken, blockers))
        own_bit = bits[first]
        kept = ~leaving[first]
        following = defaultdict[int, int](int)
        for state, ways in states.items():
            if state & own_bit:
                following[state & kept] += ways
                continue
            for taken, blockers in moves:
                if not state & blockers:
                    following[(state | taken) & kept] += ways
        states = following
    return sum(states.values())


def banded(seed: int, *, secondary_share: float = 0, colors: int = 0) -> Case:
    """Random options within a band. Some are planted, so that there is a solution."""
    random = Random(seed)
    length = random.choice(LENGTHS)
    width = random.choice(WIDTHS)
    per_item = random.choice((1, 2, 3, 5))
    largest = random.choice((2, 3, 4, 5))

    def option_from(first: int, others: list[int]) -> Option:
        size = min(random.randint(1, largest - 1), len(others))
        return [first, *random.sample(others, size)]

    options = []
    uncovered = set(range(length))
    for first in range(length):
        ahead = list(range(first + 1, min(first + width + 1, length)))
        if first in uncovered:
            planted = option_from(first, [item for item in ahead if item in uncovered])
            uncovered.difference_update(planted)
            options.append(planted)
        if random.random() < seed % 3 / 2:  # A third of the seeds have no single items at all.
            options.append([first])
        for _ in range(per_item):
            option = option_from(first, ahead)
            if random.random() < secondary_share:
                item = f"s{(first + random.randrange(width)) // 2}"
                option.append(Colored(item, random.randrange(colors)) if colors else item)
            options.append(option)
    what = f"{length} items, a band of {width}, {per_item} options each of up to {largest}"
    return Case(what, length, options)


def strip(seed: int, *, hole_share: float = 0) -> Case:
    """A long board with any number of each tile. Single squares help to fill one with holes."""
    random = Random(seed)
    pictures, widest = random.choice(list(STRIP_TILES.items()))
    width = random.randint(3, sized(widest, tiny=3))
    length = 6 * (random.choice(LENGTHS) // 15)
    region = box(length, width)
    if hole_share:
        pictures = tuple({"#": None, **dict.fromkeys(pictures)})
        holes = random.sample(sorted(region.cells), round(hole_share * len(region)))
        region = without(region, holes)

    tiles = [tile(picture) for picture in pictures]
    spares = [piece for piece in tiles for _ in range(len(region) // len(piece.shape))]
    puzzle = Puzzle(region, spares=spares)
    numbers = {cell: number for number, cell in enumerate(sorted(region.cells))}
    options: list[Option] = [
        sorted(numbers[item] for item in option if item in numbers)
        for option in ubongo.encode(puzzle).problem.labelled_options()
    ]
    turned = Puzzle(region.turned(), spares=spares)
    return Case(f"{' '.join(pictures)} on {width}x{length}", len(region), options, (puzzle, turned))


FAMILIES: dict[str, Callable[[int], Case]] = {
    "plain": banded,
    "secondary": partial(banded, secondary_share=0.4),
    "colors": partial(banded, secondary_share=0.4, colors=3),
    "strips": strip,
    "holed_strips": partial(strip, hole_share=0.1),
}


def subjects_of(case: Case, seed: int) -> list[Puzzle | ExactCover]:
    """The problem in its natural order and shuffled, and then its puzzles."""
    random = Random(seed)
    items = range(case.n_items)
    mentioned = dict.fromkeys(item_of(entry) for option in case.options for entry in option)
    secondary = [item for item in mentioned if item not in items]
    natural = ExactCover(case.options, items, secondary)
    shuffled = ExactCover(
        *(random.sample(values, len(values)) for values in (case.options, items, secondary))
    )
    return [natural, shuffled, *case.puzzles]


def counted(call: Callable[[], int]) -> tuple[int | None, float]:
    """A call's count and its least CPU time. A call that is cut has no count."""
    times = []
    for _ in range(TURNS):
        started = process_time()
        try:
            total = call()
        except ubongo.SearchTimeout:
            return None, CUT
        times.append(process_time() - started)
    return total, min(times)


def compare(family: str, seeds: int) -> None:
    """Print each problem's times, and report the family's worst ratio."""
    ratios = []
    for seed in range(seeds):
        case = FAMILIES[family](seed)
        expected, theirs = counted(partial(recurrence, case))
        ours = []
        for subject in subjects_of(case, seed):
            total, seconds = counted(partial(ubongo.count, subject, timeout=CUT))
            require(total in (expected, None), f"{family}/{seed}: the counts differ")
            ours.append(seconds)
        ratios += [seconds / max(theirs, LEAST_SECONDS) for seconds in ours]
        shown = ", ".join(f"{1000 * seconds:.1f}" for seconds in ours)
        print(f"{family}/{seed}, {case.what}: {shown} / {1000 * theirs:.1f} ms", flush=True)
    report(f"{family}, with a mean of {geometric_mean(ratios):.2g}", max(ratios), high=1)


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(FAMILIES))
    parser.add_argument("--seeds", type=int, default=SEEDS, metavar="N")
    arguments = parser.parse_args()
    one_core()
    ubongo.warm_up()
    for name in matching(FAMILIES, arguments.families):
        compare(name, arguments.seeds)
    finish()
