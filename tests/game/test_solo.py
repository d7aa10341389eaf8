"""The game against the clock: a scripted game for each rule and ruling."""

import json
import math
import pickle

import pytest
from strips import DECK, answer

from ubongo import IllegalMove, InvalidClaim, InvalidValue, LimitExceeded, SoloState, to_data

START = SoloState.start(DECK)


def solved(game, at):
    game = game.roll(3)
    return game.claim(answer(game.puzzle()), at=at)


def test_a_game_lasts_fifteen_minutes_unless_told_otherwise():
    assert (START.seconds, START.phase, START.solved) == (900, "roll", 0)
    assert solved(SoloState.start(DECK, seconds=60), at=61).phase == "over"


def test_boards_go_from_1_to_9_and_then_to_1_again():
    game = SoloState.start(DECK, "B")
    boards = []
    for second in range(11):
        boards.append(game.board.name)
        game = solved(game, second)
    assert " ".join(boards) == "B1 B2 B3 B4 B5 B6 B7 B8 B9 B1 B2"
    assert repr(game) == "<SoloState: board B3, 11 solved, roll>"


def test_giving_up_brings_a_new_roll_on_the_same_board():
    game = solved(START, 10).roll(1).give_up()
    assert (game.solved, game.elapsed) == (1, 10)
    assert game.roll(2).puzzle() == DECK.puzzle("A2", 2)


def test_a_claim_at_exactly_the_limit_counts():
    assert solved(START, 900).solved == 1


def test_a_later_claim_ends_the_game_with_no_point_even_if_it_is_wrong():
    for game in (solved(START, 900.001), START.roll(3).claim([], at=901)):
        assert (game.phase, game.solved) == ("over", 0)
        assert SoloState.from_json(game.to_json(), DECK) == game


def test_time_can_be_called_between_tasks_or_during_one():
    assert START.time_up().phase == START.roll(1).time_up().phase == "over"


def test_a_wrong_claim_is_refused():
    game = START.roll(1)
    with pytest.raises(InvalidClaim) as caught:
        game.claim(answer(game.puzzle())[:1], at=5)
    assert caught.value.verdict.legal
    assert not caught.value.verdict.ok


def test_the_clock_never_runs_backwards():
    with pytest.raises(IllegalMove, match="the clock has reached 10"):
        solved(solved(START, 10), 9.5)
    with pytest.raises(IllegalMove, match="the clock has reached 0"):
        solved(START, -1)


@pytest.mark.parametrize("bad", [math.nan, math.inf, 10**400, True, "5", None], ids=type)
def test_times_are_finite_numbers(bad):
    with pytest.raises(InvalidValue, match="time of a claim"):
        solved(START, bad)
    if bad is not None:
        with pytest.raises(InvalidValue, match="time limit"):
            SoloState.start(DECK, seconds=bad)


def test_with_no_limit_times_are_optional_and_only_the_player_ends_the_game():
    game = solved(solved(SoloState.start(DECK, seconds=None), None), 1e9).roll(1).give_up(at=2e9)
    assert (game.solved, game.phase, game.elapsed) == (2, "roll", 2e9)
    assert json.loads(json.dumps(game.view(), allow_nan=False))["seconds"] is None
    with pytest.raises(IllegalMove, match="the clock has reached"):
        solved(game, 5)
    over = game.time_up()
    assert (over.phase, over.elapsed, over.undo()) == ("over", 2e9, game)
    assert SoloState.from_json(over.to_json(), DECK) == pickle.loads(pickle.dumps(over)) == over


def test_the_limit_is_more_than_nothing():
    with pytest.raises(InvalidValue, match="more than 0"):
        SoloState.start(DECK, seconds=0)


@pytest.mark.parametrize(
    ("game", "moves"),
    [
        (START, "claim give_up puzzle"),
        (START.roll(1), "roll"),
        (START.time_up(), "roll claim give_up puzzle time_up"),
    ],
)
def test_a_move_out_of_turn_is_illegal(game, moves):
    for move in moves.split():
        with pytest.raises(IllegalMove):
            getattr(game, move)(*{"roll": [1], "claim": [[], 1]}.get(move, []))


def test_a_game_never_grows_past_what_can_be_loaded():
    game = START
    for _ in range(5_000):
        game = game.roll(1).give_up()
    assert SoloState.from_json(game.to_json(), DECK) == game
    with pytest.raises(LimitExceeded, match="too many moves"):
        game.roll(1)


def test_the_player_sees_the_task_and_the_count():
    game = solved(START, 41.5).roll(7)
    assert pickle.loads(pickle.dumps(game)) == game
    assert json.loads(json.dumps(game.view())) == {
        "phase": "race",
        "side": "A",
        "seconds": 900,
        "elapsed": 41.5,
        "board": "A2",
        "region": to_data(DECK.boards["A2"].region),
        "solved": 1,
        "rolls": [7],
        "puzzle": to_data(DECK.puzzle("A2", 7)),
        "faces": 20,
        "task": "A2-7-2",
        "last": {"kind": "roll", "roll": 7, "player": None, "at": None},
        "last_round": {"kind": "claim", "roll": None, "player": None, "at": 41.5},
    }
