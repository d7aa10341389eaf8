"""Tokens, reasons, undo, replay and views."""

import json
import pickle
import typing
from functools import reduce

import pytest
from strips import DECK, FIXTURES, after, answer, finish

from ubongo import (
    Event,
    GameState,
    GameView,
    IllegalMove,
    InvalidClaim,
    InvalidValue,
    SoloState,
    SoloView,
    from_data,
    to_data,
)

DUEL = GameState.from_json((FIXTURES / "duel-1.json").read_text(), DECK)
SOLO = SoloState.from_json((FIXTURES / "solo-1.json").read_text(), DECK)


def reason(move, *arguments, **keywords):
    with pytest.raises((IllegalMove, InvalidClaim)) as caught:
        move(*arguments, **keywords)
    return pickle.loads(pickle.dumps(caught.value)).reason


def test_a_claim_sent_twice_is_stale_even_with_equal_handicap_rolls():
    game = after("000", handicap=True).roll(7).roll(7)
    cover = answer(game.puzzle(0))
    tokens = [game.task(0), game.task(1)]
    game = game.claim(0, cover, task=tokens[0])
    assert reason(game.claim, 0, cover, task=tokens[0]) == "stale"
    assert game.claim(0, cover, task=game.task(0)).scores == (4, 0)
    assert game.claim(1, cover, task=tokens[1]).scores == (3, 1)


def test_a_late_move_is_stale_whatever_has_happened_since():
    race = after("0000").roll(3)
    cover = answer(race.puzzle(0))
    token = race.task(0)
    for game in (finish(race, 0), finish(race, 1), race.give_up().roll(3), race.undo().roll(4)):
        assert reason(game.claim, 0, cover, task=token) == "stale"
        assert reason(game.tie, cover, cover, task=token) == "stale"
        assert reason(game.give_up, task=token) == "stale"
    assert race.tie(cover, cover, task=token).phase == race.give_up(task=token).phase == "roll"
    with pytest.raises(InvalidValue, match="token must be"):
        race.claim(0, cover, task=7)


def test_either_players_token_guards_giving_up():
    game = after("111", handicap=True).roll(1).roll(2)
    assert game.task(0) != game.task(1)
    assert game.give_up(task=game.task(0)) == game.give_up(task=game.task(1))
    assert reason(game.claim, 1, answer(game.puzzle(1)), task=game.task(0)) == "stale"


def test_solo_moves_are_guarded_too():
    race = SoloState.start(DECK).roll(3)
    again = race.give_up(task=race.task()).roll(3)
    assert reason(again.claim, answer(race.puzzle()), 5, task=race.task()) == "stale"
    assert reason(again.give_up, task=race.task()) == "stale"
    assert again.claim(answer(race.puzzle()), 5, task=again.task()).task() is None


def test_each_refusal_has_its_reason():
    race = after("000", handicap=True).roll(1).roll(2)
    solo = SoloState.start(DECK).roll(1, at=9)
    assert reason(race.roll, 1) == reason(SOLO.time_up) == "wrong-phase"
    assert reason(race.tie, [], []) == "first-task"
    assert reason(race.claim, 0, []) == "not-a-cover"
    assert reason(race.claim, 0, [7]) == "malformed"
    assert reason(solo.give_up, at=8) == "earlier-time"
    assert reason(after("").undo) == "nothing-to-undo"
    saved = after("0").to_json().replace('{"kind":"roll","roll":1},', "")
    assert reason(GameState.from_json, saved, DECK) == "wrong-phase"


@pytest.mark.parametrize(
    "event",
    [
        Event("time_up"),
        Event("view"),
        Event("roll", roll=1, at=2.0),
        Event("claim", player=0),
        Event("give_up", player=1),
    ],
    ids=repr,
)
def test_an_event_that_no_duel_has_is_refused(event):
    assert reason(after("").roll(1).apply, event) == "wrong-game"


@pytest.mark.parametrize("game", [DUEL, SOLO], ids=["duel", "solo"])
def test_undo_and_apply_walk_a_history_both_ways(game):
    states = [game]
    while states[-1].history:
        states.append(states[-1].undo())
    sent = json.loads(json.dumps(to_data(game.history)))
    assert from_data(list[Event], sent) == list(game.history)
    for count, state in enumerate(reversed(states)):
        events = [from_data(Event, one) for one in sent[:count]]
        assert reduce(type(game).apply, events, states[-1]) == state


def test_an_applied_claim_is_judged_again():
    event = after("0").history[-1]
    assert reason(after("").roll(2).apply, event) == "not-a-cover"


def test_the_last_round_is_known_through_the_next():
    assert after("").last_round is after("").roll(1).last_round is None
    game = after("100", handicap=True).roll(1)
    assert game.last_round.player == 0
    game = finish(game, 0).roll(1).roll(2).give_up()
    for later in (game, game.roll(1), game.roll(1).roll(2), finish(game.roll(1).roll(2), 0)):
        assert later.last_round == Event("give_up")


def test_a_spectator_sees_the_task_that_scores_and_no_layout():
    game = after("000", handicap=True).roll(1).roll(2)
    assert game.view(None) == game.view(1) | {"player": None, "task": None}
    view = finish(game, 0).view(None)
    assert view["last"] == {"kind": "claim", "roll": None, "player": 0, "at": None}
    assert after("").view(None)["last"] is None


def test_views_have_just_the_keys_of_their_types():
    assert set(DUEL.view(0)) == set(typing.get_type_hints(GameView))
    assert set(SOLO.view()) == set(typing.get_type_hints(SoloView))


def test_a_solo_game_keeps_the_times_that_it_is_given():
    game = SoloState.start(DECK, seconds=60).roll(1, at=2).give_up(at=30.5).roll(2)
    loaded = SoloState.from_json(game.to_json(), DECK)
    assert (loaded, loaded.elapsed) == (game, 30.5)
    assert [event.at for event in loaded.history] == [2, 30.5, None]
    assert game.give_up(at=60).phase == "roll"
    assert game.give_up(at=61) == game.time_up()
    assert game.give_up().roll(1, at=61).phase == "over"
