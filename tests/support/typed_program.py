"""A user's typed program. CI checks it with mypy --strict against the installed wheel."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import assert_type

import ubongo


class Wrapper:
    name = "wrapper"

    def solutions(
        self, problem: ubongo.ExactCover, control: ubongo.Control
    ) -> Iterator[Sequence[int]]:
        control.check()
        return ubongo.covers(problem)


deck = ubongo.load_deck()
game = ubongo.GameState.start(deck).roll(17)
puzzle = game.puzzle(0)
cover = assert_type(ubongo.solve(puzzle, backend=Wrapper(), cancel=Event()), ubongo.Cover | None)
assert cover is not None
assert assert_type(ubongo.verify(puzzle, cover).ok, bool)
assert assert_type(ubongo.hint(puzzle, cover[1:]).place, ubongo.Placement | None) == cover[0]
assert assert_type(game.view(None)["phase"], ubongo.Phase) == "race"
assert game.claim(0, cover, task=game.view(0)["task"]).scores == (1, 0)

problem = ubongo.ExactCover([["a", "b"], ["c"]], bounds={"b": (0, 1)})
assert assert_type(ubongo.solve(problem), tuple[int, ...] | None) == (0, 1)
square = ubongo.Puzzle(ubongo.Shape.from_matrix([[1, 1]]), [], spares=deck.tiles.values())
assert assert_type(ubongo.count(square, progress=print), int) == 0
with ThreadPoolExecutor() as pool:
    assert assert_type(ubongo.audit(deck, executor=pool).tasks[0].count, int) == 1
