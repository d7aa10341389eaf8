"""The JSON Schema holds all that we write, and no more."""

import json
import re
from functools import cache
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
from jsonschema import Draft202012Validator
from release import stored
from samples import DOMINO, MANUAL_REGION, deck_of, dominoes
from strips import DECK

import ubongo as u
from ubongo.base.files.text import data_folder

SCHEMA = json.loads((data_folder() / "schema.json").read_text("utf-8"))
TYPES = SCHEMA["$defs"]
MAY_BE_LEFT_OUT = {"grid", "orientations_3d", "clues", "optional", "banned", "points", "at"}


@cache
def validator(name):
    return Draft202012Validator({"$ref": f"#/$defs/{name}", "$defs": TYPES})


def states(game):
    start = json.loads(game.to_json()) | {"history": []}
    state = type(game).from_json(json.dumps(start), game.deck)
    yield state
    for event in game.history:
        state = state.apply(event)
        yield state


def values():
    ruled = u.Puzzle.parse("DD#?/####", [DOMINO] * 4)
    turning = [u.Tile("L", "#./##", moves) for moves in ("rotate", "slide")]
    wrong = [u.Placement("D", [(0, -1), (0, 0)]), u.Placement("?", [(0, 0)])]
    balls = u.Puzzle(u.Shape.pyramid(2), [u.Tile("B", u.Shape.parse("#|##", "sphere")), DOMINO])
    for puzzle in [*stored.puzzles().values(), ruled, balls]:
        yield from [puzzle, puzzle.region, puzzle.tiles[0]]
    yield from [*turning, stored.SCREW, u.Pose(5, True, (0, 0), "hex"), u.Pose(), wrong[0]]
    yield from [u.verify(dominoes(2, 2), wrong), u.verify(dominoes(2, 2), []).faults[0]]
    yield from [u.hint(ruled), u.hint(ruled, u.solve(ruled))]
    for picture in ("###", "#.#", ".###/####/####/###.", "###/#.#/###/#.."):
        yield u.refute(u.Puzzle(u.Shape.parse(picture), spares=[DOMINO] * 9))


@cache
def samples():
    """Real output, by the name of its type."""
    found = [(type(value).__name__, u.to_data(value)) for value in values()]
    found.append(("Layout", u.to_data(u.solve(dominoes(2, 2, 2)))))
    for options in (["ab", "bc"], [[p, h] for p in (1, "two", (3,)) for h in (None, 2.5)]):
        found.append(("ItemRefutation", u.to_data(u.refute(u.ExactCover(options)))))
    won = u.GameState.start(DECK, points=1).roll(1)
    won = won.claim(0, u.solve(won.puzzle(0)))
    solos = [
        u.SoloState.start(DECK, seconds=limit).roll(1, at=1).give_up(at=2) for limit in (9, None)
    ]
    solos = [solo.roll(2) for solo in solos]
    solos = [solo.claim(u.solve(solo.puzzle()), at=3.5) for solo in solos]
    for game in (won, stored.duel(u.load_deck()), solos[0].time_up(), solos[1]):
        is_duel = isinstance(game, u.GameState)
        for state in states(game):
            views = [state.view(0), state.view(None)] if is_duel else [state.view()]
            found += [("GameView" if is_duel else "SoloView", view) for view in views]
        found.append(("SavedDuel" if is_duel else "SavedSolo", json.loads(game.to_json())))
        found += [("Event", u.to_data(event)) for event in game.history]
    decks = [stored.small_deck(), deck_of({"D": "##"}, solid=["#|#", "D"])]
    for puzzle in (stored.puzzles()["hex"], dominoes(2, 80)):
        board = u.Board("X", puzzle.region, [[tile.name for tile in puzzle.tiles]], puzzle.tiles)
        decks.append(u.Deck(puzzle.tiles, [board]))
    found += [("Deck", u.export_deck(deck)) for deck in decks]
    assert "count_text" in found[-1][1]["boards"][0]["rolls"][0]
    return json.loads(json.dumps(found))


def test_the_command_line_prints_a_valid_schema(run):
    status, out, _ = run("schema")
    assert (status, json.loads(out)) == (0, SCHEMA)
    Draft202012Validator.check_schema(SCHEMA)


@pytest.mark.slow
def test_every_value_view_and_deck_fits():
    for name, data in samples():
        validator(name).validate(data)
    offered = {one["$ref"].split("/")[-1] for one in SCHEMA["anyOf"] if "$ref" in one}
    assert {name for name, _ in samples()} == {name for name in offered if "Output" not in name}


def test_the_python_types_have_the_keys_of_the_schema():
    names = [name for name in u.__all__ if name.endswith(("Data", "View"))]
    defined = TYPES | {"Weight": TYPES["Refutation"]["properties"]["weights"]["items"]}
    assert len(names) == 20
    for name in names:
        typed, described = getattr(u, name), defined[name.removesuffix("Data")]
        assert set(typed.__annotations__) == set(described["properties"])
        assert typed.__required_keys__ == set(described["required"])


def test_the_typed_program_has_the_example_of_the_readme():
    """CI gives that program to mypy."""
    root = Path(__file__).parents[2]
    program = (root / "tests/support/typed_program.py").read_text("utf-8")
    lines = re.findall("^>>> (.*)", (root / "README.md").read_text("utf-8"), re.MULTILINE)
    assert len(lines) > 5
    assert [line for line in lines if line not in program] == []


def test_its_words_are_the_library_s():
    kinds = {"Fault": u.Fault, "Refutation": u.Refutation, "AuditWarning": u.AuditWarning}
    for name, kind in kinds.items():
        words = get_args(get_type_hints(kind)["kind"])
        assert TYPES[name]["properties"]["kind"]["enum"] == list(words)
    for key in ("status", "task"):
        words = get_args(get_type_hints(u.BenchResult)[key])
        assert TYPES["BenchResult"]["properties"][key]["enum"] == list(words)
    for name, field in [("EventKind", (u.Event, "kind")), ("Phase", (u.GameView, "phase"))]:
        assert TYPES[name]["enum"] == list(get_args(get_type_hints(field[0])[field[1]]))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("audit deck.toml --difficulty", "AuditOutput"),
        ("solve region.txt BCR --all", "SolveOutput"),
        ("solve region.txt AB", "SolveOutput"),
        ("solve region.txt --file tasks.txt", "SolveOutput"),
        ("solve region.txt --file tasks.txt --count", "CountOutput"),
        ("solve a.dlx --all", "ExactCoverOutput"),
        ("solve a.dlx --count", "CountOutput"),
        ("survey region.txt 3 --show", "SurveyOutput"),
        ("tiles soma", "TileWithCopies"),
        ("challenges region.txt BCR -n 1", "ChallengesOutput"),
        ("generate --seed 1 -o new.toml --boards 1 --size 3 --rolls 2", "GenerateOutput"),
        ("export deck.toml", "Deck"),
        ("bench a.dlx --suite dominoes_8x8 --backend algox --timeout 0.1", "BenchOutput"),
    ],
)
def test_what_a_command_prints_fits(run, line, name):
    boards = {"A": ["###/##.", "DL", "DL", "DM"], "B": ["###/###", "DL", "LD"]}
    u.save_deck(deck_of({"D": "##", "L": "#./##", "M": "#"}, **boards), "deck.toml")
    Path("region.txt").write_text(MANUAL_REGION)
    Path("tasks.txt").write_text("* B C R\n* A B")
    Path("a.dlx").write_text("a\na\na")
    data = json.loads(run(f"{line} --json")[1])
    Draft202012Validator(SCHEMA).validate(data)
    for one in data if isinstance(data, list) else [data]:
        validator(name).validate(one)
    if name == "AuditOutput":
        assert data["warnings"]
        assert data["suspect_regions"][0]["mends"]


def damaged(data):
    """It with one key missing, added or of another type, at each depth of its first entries."""
    if isinstance(data, dict):
        yield data | {"surplus": 1}
        for key, value in data.items():
            is_a_solo_setting = key == "boards" and "seconds" in data  # A deck needs its boards.
            if key not in MAY_BE_LEFT_OUT and not is_a_solo_setting:
                yield {other: data[other] for other in data if other != key}
            yield from (data | {key: wrong} for wrong in damaged(value))
    elif isinstance(data, list) and data:
        yield from ([wrong, *data[1:]] for wrong in damaged(data[0]))
    yield {"of": "another type"} if data is None else 0.5 if isinstance(data, str) else "text"


@pytest.mark.slow
def test_any_damage_is_rejected():
    smallest = dict(sorted(samples(), key=lambda sample: -len(json.dumps(sample))))
    tries = [(name, wrong) for name, data in smallest.items() for wrong in damaged(data)]
    assert len(tries) > 300
    assert [(name, wrong) for name, wrong in tries if validator(name).is_valid(wrong)] == []


@pytest.mark.parametrize(
    "wrong",
    [
        {"tile": "D", "cells": [[0]]},
        {"tile": "D", "cells": [[0, 0, 0, 0]]},
        {"tile": "D", "cells": [[0, 0.5]]},
        {"turns": 6, "flipped": False, "offset": [0, 0]},
        {"cells": [], "outline": None, "grid": "cubic"},
        {"kind": "pass", "roll": None, "player": None, "at": None, "layouts": []},
        {"kind": "claim", "roll": None, "player": 2, "at": None, "layouts": []},
        {"count": -1},
        {},
    ],
)
def test_a_value_out_of_range_is_rejected(wrong):
    assert not Draft202012Validator(SCHEMA).is_valid(wrong)
