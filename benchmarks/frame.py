"""How much of a 60 Hz frame a front end's calls take, once warm, on the built-in deck.

    python benchmarks/frame.py

Each call is timed on all 360 tasks, and its result is checked. A task's time is the median of
several runs; the table has the median task and the slowest. The exit status is 1 if the slowest
is over its budget.
"""

import platform
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

from measuring import command_line, finish, hold_to_target, print_heading, print_row, require, sized

import ubongo
from ubongo import Cover, GameState, Placement, Puzzle

FRAME_SECONDS = 1 / 60
RUNS = sized(9, tiny=1)
TASKS = sized(360, tiny=25)


class Case(NamedTuple):
    """One call of a front end's, on one task."""

    name: str
    calls_in_a_frame: int  # Its budget: this many must fit in one frame.
    call: Callable[[], Any]
    is_right: Callable[[Any], bool]


def races() -> Iterator[GameState]:
    """A game in the race phase for every task. The players take turns to win, to reach board 9."""
    for side in "AB":
        game = GameState.start(side=side)
        for board in range(9):
            for roll in range(1, 21):
                yield game.roll(roll)
            game = game.roll(1)
            game = game.claim(board % 2, cover_of(game))


def cover_of(game: GameState) -> Cover:
    cover = ubongo.solve(game.puzzle(0))
    require(cover is not None, f"board {game.board.name}, roll {game.rolls[0]} has no cover")
    return cover


def dead_end(puzzle: Puzzle, cover: Cover) -> list[Placement]:
    """Each tile in its first legal spot that is not the cover's, if it has one."""
    laid: list[Placement] = []
    for tile in puzzle.tiles:
        wrong_spots = [spot for spot in ubongo.legal_spots(puzzle, laid, tile) if spot not in cover]
        if wrong_spots:
            laid.append(wrong_spots[0])
    return laid


def cases(game: GameState) -> Iterator[Case]:
    puzzle = game.puzzle(0)
    cover = cover_of(game)
    stuck = dead_end(puzzle, cover)

    def scored(after: GameState) -> bool:
        return after.scores[0] == game.scores[0] + 1

    def helps(laid: list[Placement], hint: ubongo.Hint) -> bool:
        kept = [placement for placement in laid if placement not in hint.remove]
        return hint.place is not None and ubongo.can_finish(puzzle, [*kept, hint.place])

    snap = partial(ubongo.snap, puzzle, [], cover[0], (0.3, -0.2))
    yield Case("verify", 50, partial(ubongo.verify, puzzle, list(cover)), bool)
    yield Case("claim", 50, partial(game.claim, 0, list(cover)), scored)
    yield Case("claim, from JSON forms", 50, partial(game.claim, 0, ubongo.to_data(cover)), scored)
    yield Case("snap", 3, snap, lambda spot: spot == cover[0])
    yield Case("hint, empty board", 3, partial(ubongo.hint, puzzle, []), partial(helps, []))
    yield Case("hint, dead end", 3, partial(ubongo.hint, puzzle, stuck), partial(helps, stuck))


def median_seconds(case: Case) -> float:
    require(case.is_right(case.call()), f"the result of {case.name}")
    times = []
    for _ in range(RUNS):
        started = perf_counter()
        case.call()
        times.append(perf_counter() - started)
    return median(times)


def main() -> None:
    command_line(__doc__).parse_args()
    ubongo.warm_up()
    times_by_call: dict[tuple[str, int], list[float]] = defaultdict(list)
    for game in islice(races(), TASKS):
        for case in cases(game):
            times_by_call[case.name, case.calls_in_a_frame].append(median_seconds(case))

    print(f"Python {platform.python_version()} on {platform.machine()}\n")
    print_heading("Call", "Median task", "Slowest task", "Slowest, in frames", "Budget")
    for (name, calls_in_a_frame), times in times_by_call.items():
        slowest = max(times)
        print_row(
            name,
            f"{1000 * median(times):.3f} ms",
            f"{1000 * slowest:.3f} ms",
            f"1/{FRAME_SECONDS / slowest:.0f}",
            f"1/{calls_in_a_frame}",
        )
        hold_to_target(name, slowest <= FRAME_SECONDS / calls_in_a_frame)
    finish()


if __name__ == "__main__":
    main()
