"""A game draws itself."""

from dataclasses import replace
from xml.etree import ElementTree

from strips import DECK, after, finish

from ubongo import Deck, GameState, SoloState


def words(value):
    drawn = ElementTree.fromstring(value._repr_svg_())
    return [node.text for node in drawn.iter("{http://www.w3.org/2000/svg}text")]


def test_a_duel_shows_its_score_and_each_task_in_hand():
    assert words(after("01")) == ["Board A3: 1-1, roll"]
    assert words(after("11111")) == ["Board A5: 0-5, player 1 has won"]
    race = after("000", handicap=True).roll(1).roll(2)
    names = [words(race.puzzle(player)) for player in (0, 1)]
    assert words(race)[1:] == ["Player 0: roll 1", *names[0], "Player 1: roll 2", *names[1]]
    assert words(finish(race, 0))[1:] == ["Both players: roll 2", *names[1]]


def test_a_solo_game_shows_its_clock_if_it_has_one():
    timed = SoloState.start(DECK).roll(4, at=12)
    assert words(timed)[:2] == ["Board A1: 0 solved in 12 of 900 s, race", "Roll 4"]
    assert words(SoloState.start(DECK, seconds=None).time_up()) == ["Board A1: 0 solved, over"]


def test_a_name_stays_text():
    deck = Deck(DECK.tiles, [replace(DECK.boards["A1"], name="<b>&'1")])
    for kind in (GameState, SoloState):
        assert words(kind.start(deck, "<b>&'").roll(1))[0].startswith("Board <b>&'1: ")
