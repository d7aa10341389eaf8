"""A small deck whose covers need no solver, and shorthand for playing on it."""

from pathlib import Path

from ubongo import GameState, Placement, Puzzle, load_deck

FIXTURES = Path(__file__).parent / "fixtures"
DECK = load_deck(FIXTURES / "strips.toml")


def answer(puzzle: Puzzle) -> list[Placement]:
    """The L in the corner, then the bars from left to right."""
    placements, col = [Placement("L", [(0, 0), (0, 1), (1, 0)])], 2
    for tile in puzzle.tiles[1:]:
        placements.append(Placement(tile, [(0, col + n) for n in range(len(tile.shape))]))
        col += len(tile.shape)
    return placements


def finish(game: GameState, player: int) -> GameState:
    return game.claim(player, answer(game.puzzle(player)))


def after(winners: str, *, handicap: bool = False) -> GameState:
    """The game in which these players, such as "0010", have won the rounds so far."""
    game = GameState.start(DECK, handicap=handicap)
    for player in map(int, winners):
        while game.phase == "roll":
            game = game.roll(1)
        while game.phase == "race":
            game = finish(game, player)
    return game
