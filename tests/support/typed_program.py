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


# This is the README's example.
deck = ubongo.load_deck()
print(ubongo.solve(deck.puzzle("B3", 17)))
game = ubongo.GameState.start(deck, side="B").roll(17)
cover = ubongo.solve(game.puzzle(0), backend="cpsat")
assert cover is not None
print(game.claim(0, cover).scores)
rectangle = ubongo.Shape.box(6, 10)
print(ubongo.count(ubongo.Puzzle(rectangle, ubongo.load_tiles("pentominoes")), distinct=True))

game = ubongo.GameState.start(deck).roll(17)
puzzle = game.puzzle(0)
cover = assert_type(ubongo.solve(puzzle, backend=Wrapper(), cancel=Event()), ubongo.Cover | None)
assert cover is not None
assert assert_type(ubongo.verify(puzzle, cover).ok, bool)
assert assert_type(ubongo.hint(puzzle, cover[1:]).place, ubongo.Placement | None) == cover[0]
assert assert_type(game.view(None)["phase"], ubongo.Phase) == "race"
assert game.claim(0, cover, task=game.view(0)["task"]).scores == (1, 0)

shown = assert_type(game.view(0)["puzzle"], ubongo.PuzzleData | None)
assert shown is not None
assert_type(shown["tiles"][0]["orientations"][0]["turn"], int | None)
assert_type(shown.get("clues"), list[ubongo.PlacementData] | None)
assert_type(ubongo.SoloState.start(deck).view()["region"]["cells"], list[list[int]])
assert_type(ubongo.from_data(ubongo.Puzzle, shown), ubongo.Puzzle)
layout = assert_type(ubongo.to_data(cover), list[ubongo.PlacementData])
assert_type(ubongo.from_data(list[ubongo.Placement], layout), list[ubongo.Placement])
assert_type(ubongo.to_data(ubongo.solve(puzzle)), list[ubongo.PlacementData] | None)
assert_type(ubongo.to_data(ubongo.hint(puzzle))["place"], ubongo.PlacementData | None)
assert_type(ubongo.to_data(ubongo.verify(puzzle, []))["faults"][0]["kind"], ubongo.FaultKind)
assert_type(ubongo.to_data(ubongo.refute(puzzle)), ubongo.RefutationData | None)
assert_type(ubongo.to_data(puzzle.tiles), list[ubongo.TileData])
assert_type(ubongo.to_data(game.history), list[ubongo.EventData])
assert_type(ubongo.to_data(game.history[0])["kind"], ubongo.EventKind)
assert_type(ubongo.GameState.from_json(assert_type(game.to_json(), str)), ubongo.GameState)
exported = assert_type(ubongo.export_deck(deck), ubongo.DeckData)
assert_type(exported["boards"][0]["rolls"][0]["cover"], list[ubongo.PlacementData] | None)

pyramid = ubongo.Puzzle.unlimited(ubongo.Shape.pyramid(2), ubongo.load_tiles("iq-puzzler"))
assert_type(pyramid.region.neighbors((0, 0, 0)), tuple[ubongo.Cell, ...])
assert_type(ubongo.hint(puzzle).applied([]), tuple[ubongo.Placement, ...])

problem = ubongo.ExactCover([["a", "b"], ["c"]], bounds={"b": (0, 1)})
assert assert_type(ubongo.solve(problem), tuple[int, ...] | None) == (0, 1)
square = ubongo.Puzzle(ubongo.Shape.from_matrix([[1, 1]]), [], spares=deck.tiles.values())
assert assert_type(ubongo.count(square, progress=print), int) == 0
with ThreadPoolExecutor() as pool:
    assert assert_type(ubongo.audit(deck, executor=pool).tasks[0].count, int) == 1
