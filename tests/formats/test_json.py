"""The plain JSON forms, written and read."""

import json
import subprocess
import sys

import pytest
from damage import ANYTHING, damaged
from hypothesis import given, settings
from hypothesis import strategies as st
from processes import python

from ubongo import (
    Cover,
    InvalidType,
    InvalidValue,
    Placement,
    Pose,
    Puzzle,
    Shape,
    Tile,
    UbongoError,
    from_data,
    load_tiles,
    to_data,
    verify,
)

DOMINO = Tile("D", Shape.parse("##"), "rotate", "teal")
PUZZLE = Puzzle(Shape.parse("##/##").moved((-1, 4)), [DOMINO], [Tile("o", Shape.parse("#"))] * 2)
LAID = Placement("D", [(0, 5), (0, 4)])
VALUES = [
    (Shape, PUZZLE.region),
    (Tile, DOMINO),
    (Tile, load_tiles("3d")["A"]),
    (Puzzle, PUZZLE),
    (Pose, Pose(3, True, (1, -2))),
    (Placement, LAID),
    (list[Placement], [LAID, LAID.moved((-1, 0))]),
]


def test_a_tile_has_its_outline_and_orientations():
    flat = {"cells": [[0, 0], [0, 1]], "outline": [[[[0, 0], [2, 0], [2, 1], [0, 1]]]]}
    upright = {"cells": [[0, 0], [1, 0]], "outline": [[[[0, 0], [1, 0], [1, 2], [0, 2]]]]}
    assert to_data(DOMINO) == {
        "name": "D",
        "moves": "rotate",
        "color": "teal",
        "fill": "teal",
        **flat,
        "orientations": [
            flat | {"turns": 0, "flipped": False, "turn": 1, "flip": None},
            upright | {"turns": 1, "flipped": False, "turn": 0, "flip": None},
        ],
    }


def test_orientations_lead_to_each_other_by_turn_and_flip():
    forms = to_data(Tile("L", Shape.parse("#./#./##")))["orientations"]
    assert Shape(forms[forms[0]["turn"]]["cells"]) == Shape.parse("###/#..")
    assert Shape(forms[forms[0]["flip"]]["cells"]) == Shape.parse(".#/.#/##")
    assert len({(form["turns"], form["flipped"]) for form in forms}) == 8


def test_a_cover_is_a_list_of_placements():
    assert to_data(Cover(PUZZLE, [LAID])) == [{"tile": "D", "cells": [[0, 4], [0, 5]]}]
    assert to_data(None) is None


def test_a_verdict_has_its_faults_in_words():
    assert to_data(verify(PUZZLE, [LAID])) == {
        "ok": False,
        "legal": True,
        "faults": [
            {
                "kind": "uncovered",
                "tile": None,
                "cells": [[-1, 4], [-1, 5]],
                "message": "nothing covers (-1, 4), (-1, 5)",
            }
        ],
    }


@pytest.mark.parametrize(("kind", "value"), VALUES)
def test_values_come_back_through_json_text(kind, value):
    data = to_data(value)
    assert json.loads(json.dumps(data)) == data
    assert from_data(kind, data) == value


def test_a_client_need_send_only_the_essentials():
    data = {"region": {"cells": [[0, 0]]}, "tiles": [{"name": "o", "cells": [[3, 3]]}]}
    assert from_data(Puzzle, data) == Puzzle(Shape.parse("#"), [Tile("o", Shape.parse("#"))])
    assert from_data(Pose, {"turns": 2}) == Pose(2)


def test_errors_name_the_place():
    with pytest.raises(InvalidValue, match="tiles, entry 1: the key 'cells' is missing"):
        from_data(Puzzle, {"region": {"cells": []}, "tiles": [{"name": "o"}]})
    with pytest.raises(InvalidType, match="has no JSON form"):
        to_data({1, 2})
    with pytest.raises(InvalidType, match="is read from data"):
        from_data(int, 3)


@pytest.mark.parametrize(("kind", "value"), VALUES)
@settings(derandomize=True, deadline=None, max_examples=80)
@given(data=st.data())
def test_damaged_data_is_refused_or_is_a_sound_value(kind, value, data):
    try:
        result = from_data(kind, data.draw(damaged(to_data(value)) | ANYTHING))
    except UbongoError:
        return
    assert from_data(kind, to_data(result)) == result


def test_refereeing_geometry_and_drawing_load_no_solver():
    script = """
import sys, ubongo
game = ubongo.GameState.from_json(ubongo.GameState.start().roll(1).to_json())
puzzle = game.puzzle(0)
spot = ubongo.legal_spots(puzzle, [], puzzle.tiles[0])[0]
ubongo.snap(puzzle, [], spot), ubongo.to_svg(puzzle, [spot]), game.view(0)
try:
    game.claim(0, [spot])
except ubongo.InvalidClaim:
    print(sorted({"numba", "ortools"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_events_have_their_form_though_nothing_else_of_the_game_is_loaded():
    code = """
        from ubongo import from_data, to_data
        from ubongo import Event
        print(from_data(list[Event], to_data([Event("roll", 3)])))
    """
    assert python(code) == "[<Event: roll 3>]"
