"""The referee plays decks of any form."""

import pytest
from strips import DECK, answer, deck_of, finish

import ubongo
from ubongo import Board, Deck, GameState, InvalidValue, SoloState


@pytest.mark.parametrize(("boards", "points"), [(1, 1), (2, 1), (3, 2), (8, 4), (9, 5), (30, 5)])
def test_the_longest_game_to_the_default_points_fits_the_boards(boards, points):
    game = GameState.start(deck_of(boards))
    assert game.points == points
    for number in range(2 * points - 1):
        assert (game.winner, game.board.name) == (None, f"A{number + 1}")
        game = finish(game.roll(1), number % 2)
    assert (game.winner, game.board.name) == (0, f"A{2 * points - 1}")


def test_points_need_boards_to_decide_them():
    assert GameState.start(deck_of(13), points=7).points == 7
    with pytest.raises(InvalidValue, match=r"7 points needs 13 boards, but .* no board A13"):
        GameState.start(deck_of(12), points=7)
    for bad in (0, 2.0, True, "3", 10**5000):
        with pytest.raises(InvalidValue, match="points"):
            GameState.start(DECK, points=bad)


def test_a_side_is_its_boards_from_1_as_far_as_they_go():
    first = DECK.boards["A1"]

    def named(*names):
        return Deck(DECK.tiles, [Board(n, first.region, first.rolls, DECK.tiles) for n in names])

    deck = named("Easy 3", "Easy 1", "Easy 2", "Easy 5", "Easy 11", "C1", "D2")
    assert GameState.start(deck, "Easy ").points == 2
    with pytest.raises(InvalidValue, match=r"unknown side 'D'; choose from: Easy , C$"):
        GameState.start(deck, "D")
    with pytest.raises(InvalidValue, match="boards named like A1"):
        SoloState.start(named("cat", "dog"))


@pytest.mark.parametrize("kind", [GameState, SoloState])
def test_the_die_has_a_face_for_each_roll(kind):
    game = kind.start(deck_of(3, rolls=6))
    assert (game.faces, game.roll(6).phase) == (6, "race")
    with pytest.raises(InvalidValue, match="from 1 to 6"):
        game.roll(7)


@pytest.mark.parametrize(("points", "leads"), [(1, []), (2, [1]), (3, [1, 2]), (7, [5, 6])])
def test_the_handicap_falls_on_a_leader_one_or_two_points_from_winning(points, leads):
    game = GameState.start(deck_of(13), handicap=True, points=points)
    seen = []
    while game.phase != "over":
        if game.handicapped == 1:
            seen.append(game.scores[1])
        while game.phase == "roll":
            game = game.roll(1)
        while game.phase == "race":
            game = finish(game, 1)
    assert seen == leads


def test_solo_goes_round_all_the_boards():
    game = SoloState.start(deck_of(11))
    boards = []
    for second in range(13):
        boards.append(int(game.board.name[1:]))
        game = game.roll(1).claim(answer(game.board.puzzle(1)), at=second)
    assert boards == [*range(1, 12), 1, 2]


@pytest.mark.parametrize(
    ("tiles", "sizes", "side"), [("mini-red", [3], "A"), ("3d", [3], "A"), ("duel", [3, 3, 4], "C")]
)
def test_generated_decks_are_played_to_the_end(tiles, sizes, side):
    deck = ubongo.generate_deck(1, tiles=ubongo.load_tiles(tiles), sizes=sizes, boards=4, rolls=2)
    game = GameState.start(deck, side)
    while game.phase != "over":
        game = game.roll(game.faces)
        game = game.claim(1, ubongo.to_data(ubongo.solve(game.puzzle(1))), task=game.task(1))
    assert game.scores == (0, 2)
    assert GameState.from_json(game.to_json(), deck) == game
