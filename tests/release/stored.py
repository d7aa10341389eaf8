"""One of each thing that a user can store, made through the public interface alone.

At a release, `python tests/release/stored.py tests/release/COMMIT` writes them all. Such a folder
is never changed afterwards.
"""

import json
import pickle
import sys
import threading
from contextlib import suppress
from itertools import product
from pathlib import Path

import ubongo as u

DOMINO = u.Tile("D", u.Shape.parse("##"), "rotate", "#2c6dab")
CORNER = u.Tile("Grün L", u.Shape.parse("#./##"), color="teal")
SCREW = u.Tile("S", u.Shape.parse("##/#.|.#/.."))


def raised(call):
    try:
        call()
    except u.UbongoError as error:
        return error


class Stubborn:
    """A backend that takes no bounds, and whose solution is wrong."""

    name = "stubborn"
    problem_features = ()

    def solutions(self, problem, control):
        yield []


def only_cover(puzzle):
    """In a fixed order, whichever order the solver finds."""
    (cover,) = u.covers(puzzle)
    return u.Cover(puzzle, sorted(cover, key=lambda placement: placement.tile))


def duel(deck):
    """A game with every kind of move, stopped between the two tasks of a handicap round."""
    game = u.GameState.start(deck, side="B", handicap=True).roll(3).give_up().roll(4)
    game = game.tie(only_cover(game.puzzle(0)), only_cover(game.puzzle(1)))
    for roll in (1, 20, 7):
        game = game.roll(roll)
        game = game.claim(1, only_cover(game.puzzle(1)))
    game = game.roll(5).roll(6)
    return game.claim(1, only_cover(game.puzzle(1)))


def solo(deck):
    game = u.SoloState.start(deck, seconds=60).roll(2).give_up().roll(9)
    return game.claim(only_cover(game.puzzle()), at=12.5).roll(1).time_up()


def small_deck():
    tiles = u.TileSet([DOMINO, DOMINO, CORNER, u.Tile("m", u.Shape.parse("#"), "slide")])
    rolls = [["D", "Grün L"], ["D", "D"]]
    return u.Deck(tiles, [u.Board("first", u.Shape.parse("###./..##"), rolls, tiles)], "Small")


def short_duel(deck):
    """Format 1 cannot hold this game, nor the next."""
    game = u.GameState.start(deck, side="B", points=2).roll(3)
    return game.claim(0, only_cover(game.puzzle(0))).roll(2)


def timed_solo(deck):
    return u.SoloState.start(deck, seconds=90).roll(4, at=1.5).give_up(at=20).roll(5, at=21)


def unclocked_solo(deck):
    """Only format 3 can hold this game."""
    game = u.SoloState.start(deck, seconds=None).roll(4)
    return game.claim(only_cover(game.puzzle())).roll(5)


def ruled_puzzle():
    """It has a clue, an optional cell and bans."""
    puzzle = u.Puzzle.parse("DD#?/####", [DOMINO] * 4)
    return puzzle.where(
        lambda placement: (0, 2) not in placement.cells or (0, 3) in placement.cells
    )


def puzzles():
    """One on each grid, and one with rules."""
    bar = u.Tile("I", u.Shape([(0, 0), (0, 1)], grid="hex"), "rotate")
    rhombus = u.Tile("R", u.Shape([(0, 0), (0, 1)], grid="triangle"), color="#aa0000")
    return {
        "square": small_deck().puzzle("first", 1),
        "cubic": u.Puzzle(u.Shape.parse("###|###"), [DOMINO] * 2, [SCREW, DOMINO]),
        "hex": u.Puzzle(u.Shape(product(range(2), range(3)), grid="hex"), [bar] * 3),
        "triangle": u.Puzzle(u.Shape(product(range(2), range(4)), grid="triangle"), [rhombus] * 4),
        "ruled": ruled_puzzle(),
    }


def colored_problem():
    red, blue = u.Colored("x", "red"), u.Colored("x", "blue")
    options = [["a", red], ["b", red], ["b", blue], ["a", "b", "y"], ["c"], ["c", "y"], ["c"]]
    return u.ExactCover(options, secondary="xy", bounds={"c": (1, None)})


def long_counts():
    """The arguments of counts that take long enough to be stopped half way."""
    squares = list(product(range(14), repeat=2))
    queens = [[("row", r), ("col", c), ("up", r + c), ("down", r - c)] for r, c in squares]
    diagonals = sorted({item for option in queens for item in option[2:]})
    box = u.Shape(product(range(3), range(4), range(5)))
    return {
        "puzzle": {"puzzle": u.Puzzle(box, u.load_tiles("pentominoes")), "distinct": True},
        "problem": {"puzzle": u.ExactCover(queens, secondary=diagonals)},
    }


def stop_half_way(path, arguments):
    cancel = threading.Event()
    with suppress(u.SearchCancelled):
        how = {"cancel": cancel, "progress": lambda now: now.fraction > 0.5 and cancel.set()}
        u.count(**arguments, checkpoint=path, **how)


def logged_bench(path):
    cases = {"colored": colored_problem(), "hex": puzzles()["hex"]}
    return u.bench("algox", "queens_8", cases=cases, expected={"colored": 10}, log=path)


def values():
    deck = small_deck()
    puzzle = deck.puzzle("first", 1)
    cover = only_cover(puzzle)
    verdict = u.verify(puzzle, [cover[0], cover[0].moved((0, 1))])
    report = u.audit(deck, difficulty=True)
    assert report.warnings  # So that they are stored with it.
    result = u.BenchResult("audit", "audit", "algox", "ok", (0.5, 0.25), (0.125, 0.0625))
    cell_mend = u.CellMend((0, 0), None, "take it away")
    every = u.cover_set(puzzles()["hex"])
    return {
        "shape": u.Shape.parse("###/#.#").moved((-3, 10**30)),
        "solid": SCREW.shape,
        "empty shape": u.Shape([]),
        "tile": CORNER,
        "solid tile": SCREW,
        "tile set": deck.tiles,
        "copies": deck.tiles.copies,
        "puzzle": puzzle,
        "puzzle with spares": u.Puzzle(u.Shape.parse("###|###"), [DOMINO] * 2, [SCREW, DOMINO]),
        "placement": cover[0],
        "cover": cover,
        "pose": u.Pose(3, True, (2, -1)),
        "board": deck.boards["first"],
        "boards": deck.boards,
        "deck": deck,
        "fault": verdict.faults[0],
        "verdict": verdict,
        "hint": u.hint(puzzle, [cover[0].moved((0, 1))]),
        "problem": u.ExactCover(["ax", "bx", "aby", "b"], secondary="x", bounds={"y": (0, 2)}),
        "matrix problem": u.ExactCover.from_matrix([[1, 0], [0, 1], [1, 1]]),
        "progress": u.Progress(0.5, 2.0, "compile"),
        "mend": u.Mend("D", None),
        "task report": report.tasks[1],
        "warning": report.warnings[0],
        "audit report": u.AuditReport(deck, report.tasks[1:], report.backends),
        "bench result": result,
        "bench report": u.BenchReport((result,), {"algox": 0.5}, {"processor": "any"}),
        "event": duel(u.load_deck()).history[3],
        "duel": duel(u.load_deck()),
        "solo": solo(u.load_deck()),
        "short duel": u.GameState.start(points=2).roll(11),
        "timed solo": timed_solo(u.load_deck()),
        "hex puzzle": puzzles()["hex"],
        "triangle puzzle": puzzles()["triangle"],
        "hex pose": u.Pose(5, False, (1, 2), "hex"),
        "colored": u.Colored("x", "red"),
        "colored problem": colored_problem(),
        "encoded": u.encode(puzzle),
        "refutation": u.Refutation(puzzle, "weights", weights={(0, 0): -1, (0, 1): 2}),
        "cell mend": cell_mend,
        "suspect region": u.SuspectRegion("first", "a cell may be astray", (cell_mend,)),
        "ruled puzzle": ruled_puzzle(),
        "bans": frozenset(ruled_puzzle().banned),
        "encoded with rules": u.encode(ruled_puzzle()),
        "cover set": every,
        "narrowed cover set": every.given([u.Placement("I", [(0, 0), (0, 1)])]),
        "set of solutions": u.cover_set(colored_problem()),
        "item refutation": u.Refutation(u.ExactCover([["a"]], "ab"), "dead-cell", cells={"b"}),
        "unclocked solo": unclocked_solo(u.load_deck()),
        "timed bench report": u.BenchReport((result,), {"algox": 0.5}, {"processor": "any"}, 10),
    }


def errors():
    kinds = [getattr(u, name) for name in u.__all__]
    special = {
        u.InvalidFile: u.InvalidFile("deck.toml", ["one", "two"]),
        u.InvalidClaim: raised(lambda: u.GameState.start().roll(1).claim(1, [])),
    }
    public = [
        special.get(kind) or kind("the cause")
        for kind in kinds
        if isinstance(kind, type) and issubclass(kind, Exception)
    ]
    lone = u.ExactCover(["a"], bounds={"a": (2, 3)})
    of_private_classes = [
        raised(lambda: u.cover_set(lone)[0]),
        raised(lambda: u.count(u.ExactCover(["a"]), backend=Stubborn())),
        raised(lambda: u.count(lone, backend=Stubborn())),
    ]
    return public + of_private_classes


def forms():
    made = values()
    names = ["shape", "solid", "tile", "solid tile", "puzzle", "puzzle with spares", "placement"]
    names += ["cover", "pose", "fault", "verdict", "hint"]
    names += ["hex puzzle", "triangle puzzle", "hex pose", "refutation"]
    names += ["ruled puzzle", "item refutation"]
    views = {"duel view": made["duel"].view(0), "solo view": made["solo"].view()}
    return {name: u.to_data(made[name]) for name in names} | views


def write(folder):
    folder.mkdir(exist_ok=True)
    u.save_deck(u.generate_deck(1), folder / "generated.toml")
    u.save_deck(small_deck(), folder / "small.toml")
    generated = u.load_deck(folder / "generated.toml")
    reports = {"audit": u.audit(small_deck()), "bench": logged_bench(folder / "bench.jsonl")}
    assert reports["audit"].warnings
    texts = {
        "duel.json": duel(generated).to_json(),
        "solo.json": solo(generated).to_json(),
        "duel-2.json": short_duel(generated).to_json(),
        "solo-2.json": timed_solo(generated).to_json(),
        "solo-3.json": unclocked_solo(generated).to_json(),
        "codes.json": json.dumps({name: one.to_code() for name, one in puzzles().items()}),
        "problem.dlx": colored_problem().to_dlx().strip(),
        "forms.json": json.dumps(forms()),
        "bench.json": reports["bench"].to_json(),
        "export.json": json.dumps(u.export_deck(small_deck())),
    }
    for name, text in texts.items():
        (folder / name).write_text(text + "\n", "utf-8")
    for name, arguments in long_counts().items():
        stop_half_way(folder / f"checkpoint-{name}.json", arguments)
    for protocol in (2, 5):
        stored = {"values": values(), "errors": errors(), "reports": reports}
        (folder / f"protocol-{protocol}.pickle").write_bytes(pickle.dumps(stored, protocol))


if __name__ == "__main__":
    write(Path(sys.argv[1]))
