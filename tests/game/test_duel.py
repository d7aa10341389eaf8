"""The game for two: a scripted game for each rule and ruling, then random ones against a model."""

import itertools
import json
import pickle

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from strips import DECK, after, answer, finish

from ubongo import (
    GameState,
    IllegalMove,
    InvalidClaim,
    InvalidValue,
    Placement,
    load_deck,
    to_data,
)


@pytest.mark.parametrize("side", ["A", "B"])
def test_a_game_starts_on_board_1_of_the_agreed_side(side):
    game = GameState.start(DECK, side)
    assert (game.board.name, game.phase) == (f"{side}1", "roll")
    assert (game.scores, game.winner, game.history) == ((0, 0), None, ())


def test_the_deck_defaults_to_the_built_in_one():
    assert GameState.start().deck == load_deck()


def test_one_roll_gives_both_players_the_same_task():
    game = GameState.start(DECK).roll(17)
    assert game.phase == "race"
    assert game.puzzle(0) == game.puzzle(1) == DECK.puzzle("A1", 17)


def test_the_first_to_finish_scores_and_both_move_on():
    game = finish(GameState.start(DECK).roll(2), 1)
    assert (game.scores, game.board.name, game.phase) == ((0, 1), "A2", "roll")
    assert repr(game) == "<GameState: board A2, 0-1, roll>"
    assert repr(game.history) == "(<Event: roll 2>, <Event: claim by player 1>)"


@pytest.mark.parametrize(
    ("rounds", "winner", "board"), [("00000", 0, "A5"), ("010101011", 1, "A9")]
)
def test_five_points_win(rounds, winner, board):
    assert after(rounds[:-1]).winner is None
    game = after(rounds)
    assert (game.winner, game.phase, game.board.name) == (winner, "over", board)


def test_giving_up_replays_the_board_with_a_new_roll():
    game = after("0").roll(1).give_up()
    assert (game.scores, game.phase) == ((1, 0), "roll")
    assert game.roll(2).puzzle(0) == DECK.puzzle("A2", 2)


def test_a_tie_replays_the_board_with_a_new_roll():
    game = after("0").roll(1)
    game = game.tie(answer(game.puzzle(0)), answer(game.puzzle(1)))
    assert (game.scores, game.phase, game.board.name) == ((1, 0), "roll", "A2")


@pytest.mark.parametrize("cheat", [0, 1])
def test_both_sides_of_a_tie_are_verified(cheat):
    game = after("").roll(1)
    layouts = [answer(game.puzzle(0)), answer(game.puzzle(1))]
    layouts[cheat].pop()
    with pytest.raises(InvalidClaim, match=f"player {cheat}'s claim") as caught:
        game.tie(*layouts)
    assert caught.value.player == cheat


def test_a_wrong_claim_is_refused_with_its_faults_and_the_race_goes_on():
    game = after("").roll(1)
    with pytest.raises(InvalidClaim, match="tile L is not used") as caught:
        game.claim(0, answer(game.puzzle(0))[1:])
    copy = pickle.loads(pickle.dumps(caught.value))
    assert [fault.kind for fault in copy.verdict.faults] == ["uncovered", "unused-tile"]
    assert str(copy) == str(caught.value)
    assert game == after("").roll(1)
    assert finish(game, 0).scores == (1, 0)


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (None, "must be a list"),
        (np.array(3), "must be a list"),
        ("solved", "must be a list"),
        ({"tile": "L"}, "must be a list"),
        ([None], "placement 1: expected an object"),
        ([{"tile": "L"}], "'cells' is missing"),
        ([{"tile": "L", "cell": []}], "did you mean 'cells'"),
        ([{"tile": 7, "cells": []}], "name must be of type str"),
        ([{"tile": "L", "cells": [[0, 1.0]]}], "whole number, not 1.0"),
        ([{"tile": "L", "cells": [[0, True]]}], "whole number, not True"),
        ([{"tile": "L", "cells": [[0]]}], "2 or 3 coordinates"),
        ([{"tile": "L", "cells": [[0, 10**5000]]}], "bits in a coordinate"),
        ([{"tile": "L", "cells": [[0, 0]] * 2000}], "too many cells"),
        ([{"tile": "L", "cells": [[0, n] for n in range(1000)]}] * 999, "cells in a layout"),
        (itertools.repeat(Placement("P", [(0, 0)])), "too many placements"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_claim_is_refused_with_its_cause(claim, cause):
    with pytest.raises(InvalidClaim, match=cause) as caught:
        after("").roll(1).claim(0, claim)
    assert not caught.value.verdict.ok


def test_a_claim_may_be_json_forms_or_any_iterable():
    game = after("").roll(1)
    placements = answer(game.puzzle(0))
    assert game.claim(0, to_data(placements)) == game.claim(0, iter(placements)) == after("0")


@pytest.mark.parametrize(
    ("game", "moves", "why"),
    [
        (after(""), "claim tie give_up puzzle", "yet to be rolled"),
        (after("000", handicap=True).roll(1), "claim tie give_up puzzle", "yet to be rolled"),
        (after("").roll(1), "roll", "the race is on"),
        (after("00000"), "roll claim tie give_up puzzle", "the game is over"),
    ],
)
def test_a_move_out_of_turn_is_illegal(game, moves, why):
    arguments = {"roll": [1], "claim": [0, []], "tie": [[], []], "give_up": [], "puzzle": [0]}
    for move in moves.split():
        with pytest.raises(IllegalMove, match=why):
            getattr(game, move)(*arguments[move])


@pytest.mark.parametrize("bad", [-1, 21, 1.0, True, "1", None])
def test_bad_rolls_and_players_are_refused(bad):
    with pytest.raises(InvalidValue, match="a roll must be"):
        after("").roll(bad)
    with pytest.raises(InvalidValue, match="the player must be"):
        after("").roll(1).claim(bad, [])


def test_numpy_integers_make_a_game_that_can_be_saved():
    game = finish(after("").roll(np.int64(1)), np.int8(0))
    assert game.to_json() == after("0").to_json()


@pytest.mark.parametrize(
    ("rounds", "handicapped"),
    [
        ("00", None),
        ("000", 0),
        ("01011", 1),
        ("010101", None),
        ("0101011", 1),
        ("01010101", None),
        ("0000", 0),
        ("00000", None),
    ],
)
def test_the_handicap_falls_on_a_leader_with_three_or_four_points(rounds, handicapped):
    assert after(rounds, handicap=True).handicapped == handicapped
    assert after(rounds).handicapped is None


def test_the_leader_solves_the_first_roll_for_nothing_and_then_the_second():
    game = after("111", handicap=True).roll(1).roll(2)
    assert (game.puzzle(0), game.puzzle(1)) == (DECK.puzzle("A4", 2), DECK.puzzle("A4", 1))
    with pytest.raises(InvalidClaim):
        game.claim(1, answer(DECK.puzzle("A4", 2)))
    game = finish(game, 1)
    assert (game.scores, game.phase, game.puzzle(1)) == ((0, 3), "race", DECK.puzzle("A4", 2))
    assert finish(game, 1).scores == (0, 4)
    assert finish(game, 0).scores == (1, 3)


def test_the_other_player_needs_only_the_second_roll():
    assert finish(after("111", handicap=True).roll(1).roll(2), 0).scores == (1, 3)


def test_equal_handicap_rolls_stand_and_the_leader_solves_twice():
    game = finish(after("000", handicap=True).roll(5).roll(5), 0)
    assert (game.scores, game.puzzle(0)) == ((3, 0), DECK.puzzle("A4", 5))
    assert finish(game, 0).scores == (4, 0)


def test_after_giving_up_or_a_tie_both_rolls_are_made_again_and_the_leader_starts_over():
    game = finish(after("000", handicap=True).roll(1).roll(2), 0)
    cover = answer(game.puzzle(0))
    for replay in (game.give_up(), game.tie(cover, cover)):
        assert replay.roll(3).phase == "roll"
        assert replay.roll(3).roll(4).puzzle(0) == DECK.puzzle("A4", 3)


def test_there_is_no_tie_before_the_leader_has_finished_the_first_task():
    game = after("000", handicap=True).roll(1).roll(2)
    with pytest.raises(IllegalMove, match="player 0 is still on the first task"):
        game.tie(answer(game.puzzle(0)), answer(game.puzzle(1)))


def test_a_player_sees_their_own_task():
    view = after("000", handicap=True).roll(1).roll(2).view(1)
    assert json.loads(json.dumps(view)) == {
        "player": 1,
        "phase": "race",
        "side": "A",
        "handicap": True,
        "board": "A4",
        "region": to_data(DECK.boards["A4"].region),
        "scores": [3, 0],
        "winner": None,
        "rolls": [1, 2],
        "handicapped": 0,
        "tasks_left": [2, 1],
        "puzzle": to_data(DECK.puzzle("A4", 2)),
        "points": 5,
        "faces": 20,
        "task": "A4-2-5",
        "last": {"kind": "roll", "roll": 2, "player": None, "at": None},
        "last_round": {"kind": "claim", "roll": None, "player": 0, "at": None},
    }
    assert after("").view(0)["puzzle"] is None


def test_a_game_is_a_value():
    game = after("01").roll(3)
    assert pickle.loads(pickle.dumps(game)) == game != after("10").roll(3)
    assert len({game, after("01").roll(3)}) == 1
    with pytest.raises(AttributeError):
        game.scores = (5, 0)


class AgainstAModel(RuleBasedStateMachine):
    """The model is a queue of rolls for each player: whoever empties theirs scores."""

    @initialize(side=st.sampled_from("AB"), handicap=st.booleans())
    def start(self, side, handicap):
        self.game = GameState.start(DECK, side, handicap)
        self.side = side
        self.handicap = handicap
        self.points = [0, 0]
        self.number = 1
        self.tokens = {}
        self.new_round()

    def new_round(self):
        self.queues = [[], []]
        ahead = [
            p for p in (0, 1) if self.points[p] in (3, 4) and self.points[p] > self.points[1 - p]
        ]
        self.dice = [ahead, [0, 1]] if self.handicap and ahead else [[0, 1]]

    def phase(self):
        return "over" if 5 in self.points else "roll" if self.dice else "race"

    def task(self, player):
        return DECK.puzzle(f"{self.side}{self.number}", self.queues[player][0])

    def refused(self, move, *arguments, error=IllegalMove):
        with pytest.raises(error):
            move(*arguments)

    @rule(face=st.integers(1, 20))
    def roll(self, face):
        if self.phase() != "roll":
            return self.refused(self.game.roll, face)
        self.game = self.game.roll(face)
        for player in self.dice.pop(0):
            self.queues[player].append(face)
        return None

    @rule(player=st.integers(0, 1))
    def claim(self, player):
        if self.phase() != "race":
            return self.refused(self.game.claim, player, [])
        cover = answer(self.task(player))
        self.refused(self.game.claim, player, cover[1:], error=InvalidClaim)
        token = self.game.task(player)
        assert self.tokens.setdefault((player, token), self.game) is self.game
        before = self.game
        self.game = self.game.claim(player, cover, task=token)
        assert self.game.undo() == before
        self.queues[player].pop(0)
        if not self.queues[player]:
            self.points[player] += 1
            self.number += 5 not in self.points
            self.new_round()
        return None

    @rule(face=st.integers(1, 20), player=st.integers(0, 1))
    def roll_and_claim(self, face, player):
        """Brings the late rounds within reach."""
        self.roll(face)
        self.claim(player)

    @rule()
    def tie(self):
        if self.phase() != "race" or max(map(len, self.queues)) > 1:
            return self.refused(self.game.tie, [], [])
        self.game = self.game.tie(answer(self.task(0)), answer(self.task(1)))
        return self.new_round()

    @rule()
    def give_up(self):
        if self.phase() != "race":
            return self.refused(self.game.give_up)
        self.game = self.game.give_up()
        return self.new_round()

    @invariant()
    def agrees(self):
        assert (self.game.phase, list(self.game.scores)) == (self.phase(), self.points)
        assert self.game.board.name == f"{self.side}{self.number}"
        assert self.game.winner == (self.points.index(5) if 5 in self.points else None)
        if self.phase() == "race":
            assert [self.game.puzzle(p) for p in (0, 1)] == [self.task(p) for p in (0, 1)]
        assert GameState.from_json(self.game.to_json(), DECK) == self.game


TestAgainstAModel = AgainstAModel.TestCase
TestAgainstAModel.settings = settings(
    derandomize=True, deadline=None, max_examples=30, stateful_step_count=50
)
