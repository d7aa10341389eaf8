"""What the first page of a printed set says."""

from __future__ import annotations

from collections.abc import Sequence

from ubongo.base.wording import plural
from ubongo.decks.audit.findings import TaskReport
from ubongo.decks.audit.summary import without_cover
from ubongo.game.duel import points_to_win
from ubongo.game.referee import boards_on, sides_of
from ubongo.model.deck import Deck
from ubongo.model.shape import grid_of

_DICE = {
    2: "a coin, with heads for 1 and tails for 2",
    **{faces: f"a die with {faces} faces" for faces in (6, 8, 10, 12, 20)},
    100: "two ten-sided dice, read as a number from 1 to 100",
}
_GENERATED = (
    "The tiles have the shapes of those in Ubongo Duel, a game by Grzegorz Rejchtman. The regions"
    " and tables are generated: they are not the ones in the box. This is an unofficial set."
)
_CUTTING = " Glue the tile pages to card and cut the tiles out."
_ROLLING = "Roll the die, take the tiles that the table shows for that number"
FOR_PROOFREADING = (
    "A slip in typing often leaves a task solvable, so the audit cannot see it. Lay each of these"
    " pages beside the board that it was typed from.",
    "First compare the region, row by row. Then go down the table: each roll has its tiles in the"
    " order that you typed. Colours are quick to compare, but look at every shape too, since the"
    " likeliest slip is another tile of the same colour. A tile may be shown turned or flipped.",
)


def for_playing(
    deck: Deck, tasks: Sequence[TaskReport], cell: float, generated: bool, solutions: bool
) -> list[str]:
    """The paragraphs for a deck whose tasks have been audited."""
    moves = {tile.moves for tile in deck.tiles.values()}
    unsolved = sum(task.cover is None for task in tasks)
    boards, tiles = plural(len(deck.boards), "board"), plural(len(deck.tiles.pieces), "tile")
    tables = {len(board.rolls) for board in deck.boards.values()}
    is_solid = any(grid_of(board.region).is_solid for board in deck.boards.values())
    has_die = max(tables) > 1
    paragraphs = [
        unsolved > 0
        and f"There is no solution to {plural(unsolved, 'task')} in this deck:"
        f" {without_cover(tasks)}. Such a row is struck out in its table, so roll again.",
        generated and _GENERATED,
        f"Print at 100%, not 'fit to page': the ruler on each page must measure 50 mm, and a cell"
        f" {cell:g} mm. Black and white is fine, since every tile carries its name.",
        f"This set has {boards}, and {tiles} for each of two players."
        f"{' The solutions are at the end.' * bool(solutions)} Print the board pages twice, so that"
        f" each player has one.{'' if is_solid else _CUTTING}",
        _die(tables),
        is_solid
        and "The tiles are solid: build them from cubes of the size of a cell. Their layers are"
        " drawn from above, and layer 0 is the top. Fill each region as high as its board says.",
        f"Both players take the same board. {_ROLLING if has_die else 'Take its tiles'}, and race"
        " to cover the region with no gap, overlap or overhang. Tiles may be"
        f" turned and flipped{'' if moves == {'flip'} else ', unless their page says otherwise'}.",
        f"The first to finish scores a point, and both go on to the next board. {_target(deck)}"
        f" After a tie, or if both give up, {'roll' if has_die else 'start'} again on that board.",
        {"A1", "B1"} <= set(deck.boards)
        and f"Play a whole game on side A, or on {'the harder ' * generated}side B.",
    ]
    return [words for words in paragraphs if words]


def _die(tables: set[int]) -> str:
    """The smallest real die for tables of these lengths."""
    if (most := max(tables)) == 1:
        return "Each board has one task, so you need no die."
    faces = next((faces for faces in _DICE if faces >= most), most)
    die = _DICE.get(faces, f"a way to draw a number from 1 to {most:,}")
    again = " If the table has no such number, roll again." * (tables != {faces})
    return f"You also need {die}.{again}"


def _target(deck: Deck) -> str:
    """The points that every side can decide."""
    boards = min((boards_on(deck, side) for side in sides_of(deck)), default=len(deck.boards))
    many = ["Two", "Three", "Four", "Five"]
    points = points_to_win(boards)
    return f"{many[points - 2]} points win." if points > 1 else "One point wins."
