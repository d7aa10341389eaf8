"""States share one list of moves, and nobody can tell."""

import pickle
import tracemalloc
from dataclasses import replace
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strips import DECK, answer, deck_of, finish

from ubongo import GameState, SoloState

SMALL = deck_of(5, rolls=3)


@pytest.mark.parametrize("start", [GameState.start(DECK), SoloState.start(DECK, seconds=None)])
def test_a_move_late_in_a_long_game_copies_no_history(start):
    player = (0,) if isinstance(start, GameState) else ()

    def bytes_for_a_round(game):
        tracemalloc.start()
        game = game.roll(1)
        game.give_up(task=game.task(*player)).undo().undo()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    game = reduce(lambda game, _: game.roll(1).give_up(), range(4_000), start)
    assert bytes_for_a_round(game) < 8 * len(game.history) / 2


def moved(game, choice):
    if game.phase == "roll":
        return game.roll(choice + 1)
    if isinstance(game, SoloState):
        return game.claim(answer(game.puzzle()), None) if choice else game.give_up()
    return finish(game, choice - 1) if choice else game.give_up()


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.booleans(), st.lists(st.tuples(st.integers(0, 2), st.integers(0, 6)), min_size=30))
def test_any_state_may_be_played_on_taken_back_or_copied(is_duel, script):
    start = GameState.start(SMALL, handicap=True) if is_duel else SoloState.start(SMALL, "A", None)
    states = [(start, ())]
    for back, choice in script:
        game, events = states[max(0, len(states) - 1 - back)]
        if choice == 3 and events:
            states.append((game.undo(), events[:-1]))
        elif choice == 4:
            states.append((pickle.loads(pickle.dumps(game)), events))
        elif choice == 5:
            states.append((replace(game), events))
        elif game.phase != "over":
            game = moved(game, choice % 3)
            states.append((game, (*events, game.history[-1])))
    for game, events in states:
        again = reduce(type(start).apply, events, replace(start))
        assert (game.history, game, hash(game)) == (events, again, hash(again))
        assert game.view(*[0] * is_duel) == again.view(*[0] * is_duel)
