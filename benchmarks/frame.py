"""How much of a 60 Hz frame a front end's calls take, once warm, on the built-in deck.

    python benchmarks/frame.py

Each call is timed on all 360 tasks, and its result is checked. A task's time is the median of
several runs; the table has the median task and the slowest. The exit status is 1 if the slowest
is over its budget.
"""

import platform
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import ubongo
from ubongo import Cover, GameState

FRAME = 1 / 60
RUNS = 9


class Case(NamedTuple):
    name: str
    budget: int  # The call may take a frame divided by this.
    call: Callable[[], Any]
    is_right: Callable[[Any], bool]


def races() -> Iterator[GameState]:
    """A game in the race phase for every task. The players take turns to win, to reach board 9."""
    for side in "AB":
        game = GameState.start(side=side)
        for board in range(9):
            yield from (game.roll(roll) for roll in range(1, 21))
            game = game.roll(1)
            game = game.claim(board % 2, cover_of(game))


def cover_of(game: GameState) -> Cover:
    cover = ubongo.solve(game.puzzle(0))
    if cover is None:
        sys.exit(f"board {game.board.name}, roll {game.rolls[0]} has no cover")
    return cover


def cases(game: GameState) -> Iterator[Case]:
    puzzle, cover = game.puzzle(0), cover_of(game)
    stuck: list[ubongo.Placement] = []  # Each tile in its first legal spot that is not the cover's.
    for tile in puzzle.tiles:
        stuck += [spot for spot in ubongo.legal_spots(puzzle, stuck, tile) if spot not in cover][:1]

    def scored(after: GameState) -> bool:
        return after.scores[0] == game.scores[0] + 1

    def helps(laid: list[ubongo.Placement], hint: ubongo.Hint) -> bool:
        kept = [placement for placement in laid if placement not in hint.remove]
        return hint.place is not None and ubongo.can_finish(puzzle, [*kept, hint.place])

    snap = partial(ubongo.snap, puzzle, [], cover[0], (0.3, -0.2))
    yield Case("verify", 50, partial(ubongo.verify, puzzle, list(cover)), bool)
    yield Case("claim", 50, partial(game.claim, 0, list(cover)), scored)
    yield Case("claim, from JSON forms", 50, partial(game.claim, 0, ubongo.to_data(cover)), scored)
    yield Case("snap", 3, snap, lambda spot: spot == cover[0])
    yield Case("hint, empty board", 3, partial(ubongo.hint, puzzle, []), partial(helps, []))
    yield Case("hint, dead end", 3, partial(ubongo.hint, puzzle, stuck), partial(helps, stuck))


def seconds(case: Case) -> float:
    if not case.is_right(case.call()):
        sys.exit(f"{case.name} gave a wrong result")
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        case.call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> int:
    ubongo.warm_up()
    times: dict[tuple[str, int], list[float]] = defaultdict(list)
    for game in races():
        for case in cases(game):
            times[case.name, case.budget].append(seconds(case))
    print(f"Python {platform.python_version()} on {platform.machine()}\n")
    print("| Call | Median task | Slowest task | Slowest, in frames | Budget |")
    print("|---|--:|--:|--:|--:|")
    for (name, budget), found in times.items():
        median, worst = statistics.median(found), max(found)
        print(
            f"| {name} | {median * 1e3:.3f} ms | {worst * 1e3:.3f} ms"
            f" | 1/{FRAME / worst:.0f} | 1/{budget} |"
        )
    return int(any(max(found) > FRAME / budget for (_, budget), found in times.items()))


if __name__ == "__main__":
    sys.exit(main())
