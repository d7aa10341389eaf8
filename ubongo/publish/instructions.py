"""The words on the first page of a printed set."""

from __future__ import annotations

from collections.abc import Sequence

from ubongo.base.wording import plural
from ubongo.decks.audit.findings import TaskReport
from ubongo.decks.audit.summary import without_cover
from ubongo.game.duel import points_to_win
from ubongo.game.referee import count_boards, sides_of
from ubongo.model.deck import Deck, grid_of_deck
from ubongo.model.shape import grid_of

# These are the dice that people have, by their number of faces, from the fewest up.
_DICE = {
    2: "a coin, with heads for 1 and tails for 2",
    6: "a die with 6 faces",
    8: "a die with 8 faces",
    10: "a die with 10 faces",
    12: "a die with 12 faces",
    20: "a die with 20 faces",
    100: "two ten-sided dice, read as a number from 1 to 100",
}
_SENTENCE_FOR_POINTS = {
    1: "One point wins.",
    2: "Two points win.",
    3: "Three points win.",
    4: "Four points win.",
    5: "Five points win.",
}
_ABOUT_THE_BUILT_IN_DECK = (
    "The tiles have the shapes of those in Ubongo Duel, a game by Grzegorz Rejchtman. The regions"
    " and tables are generated: they are not the ones in the box. This is an unofficial set."
)
_SOLID_TILES = (
    "The tiles are solid: build them from {parts} of the size of a cell. Their layers are drawn"
    " from above, and layer 0 is the top. Fill each region as high as its board says."
)
FOR_PROOFREADING = (
    "A slip in typing often leaves a task solvable, so the audit cannot see it. Lay each of these"
    " pages beside the board that it was typed from.",
    "First compare the region, row by row. Then go down the table: each roll has its tiles in the"
    " order that you typed. Colours are quick to compare, but look at every shape too, since the"
    " likeliest slip is another tile of the same colour. A tile may be shown turned or flipped.",
)


def for_playing(
    deck: Deck, tasks: Sequence[TaskReport], cell_mm: float, is_built_in: bool, with_solutions: bool
) -> list[str]:
    """The paragraphs of instructions for a deck, given the reports of its audited tasks."""
    table_lengths = {len(board.rolls) for board in deck.boards.values()}
    has_die = max(table_lengths) > 1
    is_solid = any(grid_of(board.region).is_solid for board in deck.boards.values())
    unsolved = sum(task.cover is None for task in tasks)

    paragraphs = []
    if unsolved:
        paragraphs.append(
            f"There is no solution to {plural(unsolved, 'task')} in this deck:"
            f" {without_cover(tasks)}. Such a row is struck out in its table, so roll again."
        )
    if is_built_in:
        paragraphs.append(_ABOUT_THE_BUILT_IN_DECK)
    paragraphs.append(
        "Print at 100%, not 'fit to page': the ruler on each page must measure 50 mm, and a cell"
        f" {cell_mm:g} mm. Black and white is fine, since every tile carries its name."
    )
    paragraphs.append(_contents(deck, with_solutions, is_solid))
    if has_die:
        paragraphs.append(_die_needed(table_lengths))
    else:
        paragraphs.append("Each board has one task, so you need no die.")
    if is_solid:
        parts = "balls" if grid_of_deck(deck).has_offset_layers else "cubes"
        paragraphs.append(_SOLID_TILES.format(parts=parts))
    paragraphs.append(_how_to_play(deck, has_die))
    paragraphs.append(_how_to_score(deck, has_die))
    if "A1" in deck.boards and "B1" in deck.boards:
        side_b = "the harder side B" if is_built_in else "side B"
        paragraphs.append(f"Play a whole game on side A, or on {side_b}.")
    return paragraphs


def _contents(deck: Deck, with_solutions: bool, is_solid: bool) -> str:
    """The paragraph on what the set holds, and how to get it ready."""
    boards = plural(len(deck.boards), "board")
    tiles = plural(len(deck.tiles.pieces), "tile")
    sentences = [f"This set has {boards}, and {tiles} for each of two players."]
    if with_solutions:
        sentences.append("The solutions are at the end.")
    sentences.append("Print the board pages twice, so that each player has one.")
    if not is_solid:
        sentences.append("Glue the tile pages to card and cut the tiles out.")
    return " ".join(sentences)


def _die_needed(table_lengths: set[int]) -> str:
    """The paragraph that names the smallest real die for tables of these lengths."""
    longest = max(table_lengths)
    faces = min((faces for faces in _DICE if faces >= longest), default=longest)
    die = _DICE.get(faces, f"a way to draw a number from 1 to {longest:,}")
    if table_lengths == {faces}:
        return f"You also need {die}."
    return f"You also need {die}. If the table has no such number, roll again."


def _how_to_play(deck: Deck, has_die: bool) -> str:
    if has_die:
        start = "Roll the die, take the tiles that the table shows for that number"
    else:
        start = "Take its tiles"
    all_may_flip = {tile.moves for tile in deck.tiles.values()} == {"flip"}
    exception = "" if all_may_flip else ", unless their page says otherwise"
    return (
        f"Both players take the same board. {start}, and race to cover the region with no gap,"
        f" overlap or overhang. Tiles may be turned and flipped{exception}."
    )


def _how_to_score(deck: Deck, has_die: bool) -> str:
    """The paragraph on scoring. It asks for no more points than the shortest side can decide."""
    boards = min((count_boards(deck, side) for side in sides_of(deck)), default=len(deck.boards))
    target = _SENTENCE_FOR_POINTS[points_to_win(boards)]
    again = "roll again" if has_die else "start again"
    return (
        f"The first to finish scores a point, and both go on to the next board. {target}"
        f" After a tie, or if both give up, {again} on that board."
    )
