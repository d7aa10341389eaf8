"""Saved games load by replay, and anything else is refused with its cause."""

import json
from dataclasses import replace
from functools import reduce

import pytest
from damage import ANYTHING, damaged
from hypothesis import given, settings
from hypothesis import strategies as st
from strips import DECK, FIXTURES, answer, deck_of

from ubongo import (
    Board,
    Deck,
    GameState,
    IllegalMove,
    InvalidValue,
    LimitExceeded,
    SoloState,
    UbongoError,
)

DUEL = (FIXTURES / "duel-1.json").read_text()
SOLO = (FIXTURES / "solo-1.json").read_text()


def edited(**changes):
    return json.dumps(json.loads(DUEL) | changes)


def test_a_duel_saved_in_format_1_loads():
    game = GameState.from_json(DUEL, DECK)
    assert (game.scores, game.board.name, game.phase) == ((3, 1), "A5", "race")
    assert (game.rolls, game.handicapped, game.tasks_left(0)) == ((5, 6), 0, 1)
    assert {event.kind for event in game.history} == {"roll", "claim", "tie", "give_up"}


def test_a_solo_game_saved_in_format_1_loads():
    game = SoloState.from_json(SOLO, DECK)
    assert (game.solved, game.board.name, game.phase, game.seconds) == (2, "B3", "over", 600)
    assert [event.at for event in game.history if event.kind == "claim"] == [41.5, 600]


def test_games_saved_in_format_2_load():
    duel = GameState.from_json((FIXTURES / "duel-2.json").read_text(), DECK)
    assert (duel.points, duel.scores, duel.handicapped, duel.phase) == (3, (1, 0), 0, "race")
    solo = SoloState.from_json((FIXTURES / "solo-2.json").read_text(), deck_of(2, 3))
    assert [event.at for event in solo.history] == [1, 2.5, 3, 4, None, 6, 7]
    assert (solo.solved, solo.board.name, solo.elapsed) == (2, "A1", 7)


def test_a_solo_game_with_no_limit_saved_in_format_3_loads():
    text = (FIXTURES / "solo-3.json").read_text()
    solo = SoloState.from_json(text, DECK)
    assert (solo.seconds, solo.solved, solo.elapsed, solo.phase) == (None, 2, 5000, "over")
    with pytest.raises(IllegalMove, match="move 2: in this game a claim has layout and time"):
        SoloState.from_json(text.replace("null", "9000"), DECK)


@pytest.mark.parametrize(
    ("kind", "name", "deck", "left_out"),
    [
        (GameState, "duel-1", DECK, {"points": 5}),
        (GameState, "duel-2", DECK, {}),
        (SoloState, "solo-1", DECK, {"boards": 9}),
        (SoloState, "solo-2", deck_of(2, 3), {}),
        (SoloState, "solo-3", DECK, {"boards": 9}),
    ],
)
def test_any_game_is_written_in_format_3_with_all_its_settings(kind, name, deck, left_out):
    text = (FIXTURES / f"{name}.json").read_text()
    game = kind.from_json(text, deck)
    expected = json.loads(text)
    expected["format"] = 3
    expected["settings"] |= left_out
    assert json.loads(game.to_json()) == expected
    assert kind.from_json(game.to_json(), deck) == game


def test_a_solo_game_of_format_1_went_round_nine_boards_of_a_longer_side():
    deck = deck_of(12)
    game = SoloState.start(DECK)
    for second in range(9):
        game = game.roll(1).claim(answer(game.board.puzzle(1)), at=second)
    saved = json.loads(game.to_json()) | {"format": 1, "deck": deck.fingerprint}
    del saved["settings"]["boards"]
    old = SoloState.from_json(json.dumps(saved), deck)
    assert old.board.name == old.roll(2).undo().board.name == "A1"
    assert SoloState.from_json(old.to_json(), deck) == old
    assert reduce(SoloState.apply, old.history, SoloState.start(deck)).board.name == "A10"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bytes_load_too(encoding):
    assert GameState.from_json(DUEL.encode(encoding), DECK) == GameState.from_json(DUEL, DECK)


def test_the_deck_defaults_to_the_built_in_one():
    game = GameState.start(side="B").roll(4)
    assert GameState.from_json(game.to_json()) == game
    with pytest.raises(InvalidValue, match="another deck"):
        GameState.from_json(DUEL)


def test_a_recoloured_deck_is_the_same_deck():
    tiles = [replace(tile, color="teal") for tile in DECK.tiles.pieces]
    deck = Deck(tiles, [Board(b.name, b.region, b.rolls, tiles) for b in DECK.boards.values()])
    assert GameState.from_json(DUEL, deck).scores == (3, 1)


ROLL = {"kind": "roll", "roll": 1}


@pytest.mark.parametrize(
    ("text", "error", "cause"),
    [
        (edited(format=4, extra=1), InvalidValue, "format 4, newer than format 3"),
        (edited(format=True), InvalidValue, "format must be a whole number"),
        (SOLO, InvalidValue, "a 'solo' game, not a 'duel' game"),
        (edited(scores=[5, 0]), InvalidValue, "unknown key 'scores'"),
        (edited(settings={"side": "A", "handicap": 1}), InvalidValue, "settings: handicap must"),
        (edited(settings={"side": "A", "handicap": False}), IllegalMove, "move 14: cannot roll"),
        (edited(history=[ROLL, ROLL]), IllegalMove, "move 2: cannot roll"),
        (
            edited(history=[ROLL, {"kind": "claim", "player": 0, "placements": []}]),
            IllegalMove,
            "move 2: player 0's claim is refused: nothing covers",
        ),
        (edited(history=[ROLL, {"kind": "tie", "layouts": [[]]}]), InvalidValue, "and layout"),
        (edited(history=[{"kind": "to_json"}]), InvalidValue, "unknown kind of move"),
        (edited(history=[ROLL | {"roll": float("nan")}]), InvalidValue, "not nan"),
        (edited(history=[ROLL] * 10_001), LimitExceeded, "too many moves"),
        ('{"format": 1, "format": 1}', InvalidValue, "given twice"),
        (DUEL[:-9], InvalidValue, "not valid JSON"),
        ("9" * 5_000, InvalidValue, "not valid JSON"),
        ("[" * 100_000, LimitExceeded, "levels of nesting"),
        (" " * 5_000_000, LimitExceeded, "characters of JSON"),
        (b"\xff\xff\xff", InvalidValue, "not UTF-8"),
        (None, InvalidValue, "expected JSON text"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_a_bad_save_is_refused_with_its_cause(text, error, cause):
    with pytest.raises(error, match=f"^saved game: .*{cause}"):
        GameState.from_json(text, DECK)


def spliced(text):
    cuts = st.integers(0, len(text))
    return st.builds(lambda at, s: text[:at] + s + text[at + 1 :], cuts, st.text(max_size=2))


@pytest.mark.parametrize(
    ("kind", "text"), [(GameState, DUEL), (SoloState, SOLO)], ids=["duel", "solo"]
)
@settings(derandomize=True, deadline=None, max_examples=400)
@given(data=st.data())
def test_damaged_input_is_refused_or_is_a_legal_game(kind, text, data):
    values = (damaged(json.loads(text)) | ANYTHING).map(json.dumps)
    try:
        game = kind.from_json(data.draw(values | spliced(text) | st.binary(max_size=20)), DECK)
    except UbongoError:
        return
    assert kind.from_json(game.to_json(), DECK) == game
