"""A small deck whose covers need no solver, and shorthand for playing on it."""

from pathlib import Path

from ubongo import Board, Deck, GameState, Placement, Puzzle, load_deck

FIXTURES = Path(__file__).parent / "fixtures"
DECK = load_deck(FIXTURES / "strips.toml")


def deck_of(boards: int, rolls: int = 20) -> Deck:
    """A side A of any length, which starts as that of `DECK` does."""
    models = [DECK.boards[f"A{number % 9 + 1}"] for number in range(boards)]
    side = [Board(f"A{n}", b.region, b.rolls[:rolls], b.tiles) for n, b in enumerate(models, 1)]
    return Deck(DECK.tiles, side)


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
