"""The rules of the game for two."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ubongo.base import checks
from ubongo.base.errors import InvalidValue
from ubongo.base.pickling import Growing
from ubongo.base.wording import brief, printable
from ubongo.formats.deck import deck_or_built_in
from ubongo.model.deck import Board, Deck
from ubongo.model.puzzle import Puzzle

from . import referee, replay, saved, views
from .event import Event
from .history import after, history_field, log_of
from .referee import Claim, Phase
from .refusals import IllegalMove
from .views import GameView

POINTS_TO_WIN = 5
HANDICAP_WITHIN = 2  # The handicap falls on a leader who is at most so many points from winning.
PLAYERS = (0, 1)


@dataclass(frozen=True, repr=False)
class GameState(Growing):
    """A game between players 0 and 1, at one moment. Get one from `start` or `from_json`.

    Every move returns a new state. There are no dice and no clock inside: pass the rolls in, and
    pass the claims in the order they were made. `rolls` holds this round's rolls so far. A move
    that is given a token as `task=` is refused as stale unless that task is still in hand.

    >>> game = GameState.start(side="A").roll(17)
    >>> game.claim(1, solve(game.puzzle(1)))
    <GameState: board A2, 0-1, roll>
    """

    deck: Deck
    side: str
    handicap: bool
    scores: tuple[int, int] = (0, 0)
    rolls: tuple[int, ...] = ()
    history: tuple[Event, ...] = history_field()
    _caught_up: bool = False  # Whether the handicapped player has finished the first task.
    points: int = field(default=POINTS_TO_WIN, kw_only=True)

    @classmethod
    def start(
        cls,
        deck: Deck | None = None,
        side: str = "A",
        handicap: bool = False,
        points: int | None = None,
    ) -> GameState:
        """A new game on boards 1, 2, 3... of one side of a deck, by default the built-in one.

        The first player to reach `points` wins. By default that is 5, or fewer if the side has too
        few boards for a game to 5.
        """
        deck = deck_or_built_in(deck)
        n_boards = referee.count_boards(deck, side)
        points = points_to_win(n_boards) if points is None else checks.integer(points, "points", 1)
        boards_needed = 2 * points - 1  # In the longest game, the loser is one point short.
        if boards_needed > n_boards:
            raise InvalidValue(
                f"a game to {brief(points)} points needs {brief(boards_needed)} boards, but the"
                f" deck has no board {printable(side)}{n_boards + 1}"
            )
        return cls(deck, side, checks.boolean(handicap, "handicap"), points=points)

    @property
    def winner(self) -> int | None:
        """The player who has reached `points`, or None."""
        return self.scores.index(self.points) if self.points in self.scores else None

    @property
    def handicapped(self) -> int | None:
        """The player who has two tasks this round, or None.

        In a game with the handicap, that is a leader who is one or two points from winning.
        """
        trailing, leading = sorted(self.scores)
        points_to_go = self.points - leading
        if self.handicap and trailing < leading and 0 < points_to_go <= HANDICAP_WITHIN:
            return self.scores.index(leading)
        return None

    @property
    def phase(self) -> Phase:
        """One of "roll", "race" and "over". A handicap round takes two rolls."""
        if self.winner is not None:
            return "over"
        rolls_needed = 1 if self.handicapped is None else 2
        return "race" if len(self.rolls) == rolls_needed else "roll"

    @property
    def board(self) -> Board:
        """The board in play. Once the game is over, it is the last one that was played."""
        boards_won = sum(self.scores)
        number = boards_won + 1 if self.winner is None else boards_won
        return self.deck.boards[f"{self.side}{number}"]

    @property
    def faces(self) -> int:
        """How many faces the die has: as many as the board in play has rolls."""
        return len(self.board.rolls)

    @property
    def last_round(self) -> Event | None:
        """The claim, tie or give-up that ended the last round, or None in the first round."""
        return referee.end_of_last_round(log_of(self), self.phase)

    def tasks_left(self, player: int) -> int:
        """How many tasks stand between a player and this round's point: 1, or 2 by the handicap.

        It is 0 once the game is over.
        """
        player = _checked_player(player)
        if self.phase == "over":
            return 0
        is_on_first_task = player == self.handicapped and not self._caught_up
        return 2 if is_on_first_task else 1

    def puzzle(self, player: int) -> Puzzle:
        """What a player has to solve now, during the race."""
        referee.expect_phase(self.phase, "race", "show a puzzle")
        return self.board.puzzle(self._roll_for(player))

    def task(self, player: int) -> str | None:
        """A short token for a player's task, unique in this game, or None outside a race."""
        tasks_left = self.tasks_left(player)
        if self.phase != "race":
            return None
        # The handicap's extra task is set by the earlier roll, as in `_roll_for`.
        return referee.task_token(self.board, self.rolls, log_of(self), rolls_back=tasks_left)

    def roll(self, roll: int) -> GameState:
        """The die shows 1 to `faces`. A handicap round's first roll is only for the leader."""
        referee.expect_phase(self.phase, "roll", "roll")
        roll = checks.integer(roll, "a roll", 1, self.faces)
        return after(self, Event("roll", roll=roll), rolls=(*self.rolls, roll))

    def claim(self, player: int, placements: Claim, *, task: str | None = None) -> GameState:
        """A player has finished, with these placements or their JSON forms.

        It scores, unless it is a handicapped player's first task. Anything but an exact cover
        raises `InvalidClaim`, and the race goes on.
        """
        self._expect_race("claim", task, [player])
        player = _checked_player(player)
        layout = referee.accepted_layout(self.puzzle(player), placements, player)
        event = Event("claim", player=player, layouts=(layout,))
        if self.tasks_left(player) == 2:
            return after(self, event, _caught_up=True)
        scores = list(self.scores)
        scores[player] += 1
        return self._next_round(event, (scores[0], scores[1]))

    def tie(
        self, placements_0: Claim, placements_1: Claim, *, task: str | None = None
    ) -> GameState:
        """Both finish at the same moment. Both are verified, and the board is replayed."""
        self._expect_race("tie", task, PLAYERS)
        if self.handicapped is not None and not self._caught_up:
            cause = f"player {self.handicapped} is still on the first task"
            raise IllegalMove(f"cannot tie: {cause}", reason="first-task")
        layouts = (
            referee.accepted_layout(self.puzzle(0), placements_0, 0),
            referee.accepted_layout(self.puzzle(1), placements_1, 1),
        )
        return self._next_round(Event("tie", layouts=layouts), self.scores)

    def give_up(self, *, task: str | None = None) -> GameState:
        """Both agree to give up. The board is replayed. `task` may be either player's."""
        self._expect_race("give up", task, PLAYERS)
        return self._next_round(Event("give_up"), self.scores)

    def apply(self, event: Event) -> GameState:
        """Make the move that an event records, such as one from another game's `history`."""
        return replay.applied(self, event, replay.DUEL_MOVES)

    def undo(self) -> GameState:
        """The state before the last event."""
        start = type(self)(self.deck, self.side, self.handicap, points=self.points)
        return replay.undone(self, start)

    def view(self, player: int | None) -> GameView:
        """What a player sees, ready for `json.dumps`. For a spectator, `player` is None.

        It holds no cover and no one's layout. A spectator's puzzle is the one that scores.
        """
        tasks_left = [self.tasks_left(0), self.tasks_left(1)]
        if player is None:
            watched = tasks_left.index(min(tasks_left))
            task = None
        else:
            player = _checked_player(player)
            watched = player
            task = self.task(player)
        puzzle = self.puzzle(watched) if self.phase == "race" else None
        return {
            **views.shared_keys(self, puzzle, task),
            "player": player,
            "handicap": self.handicap,
            "points": self.points,
            "scores": list(self.scores),
            "winner": self.winner,
            "handicapped": self.handicapped,
            "tasks_left": tasks_left,
        }

    def to_json(self) -> str:
        """The game as text: its settings, its history and its deck's fingerprint."""
        settings = {"side": self.side, "handicap": self.handicap, "points": self.points}
        return saved.write(saved.DUEL, self.deck, settings, self.history)

    @classmethod
    def from_json(cls, text: str | bytes, deck: Deck | None = None) -> GameState:
        """Load a game by replaying it. An illegal history or another deck is refused."""
        return saved.load(saved.DUEL, text, deck, cls.start)

    def _roll_for(self, player: int) -> int:
        """Return the roll that sets a player's task.

        That is the last roll, or the one before it for a player who still has two tasks left.
        """
        return self.rolls[-self.tasks_left(player)]

    def _expect_race(self, move: str, task: str | None, players: Sequence[int]) -> None:
        """Refuse a move outside a race, or one for a `task` that none of these players has."""
        if task is not None:
            referee.expect_current_task(task, [self.task(player) for player in players], move)
        referee.expect_phase(self.phase, "race", move)

    def _next_round(self, event: Event, scores: tuple[int, int]) -> GameState:
        return after(self, event, scores=scores, rolls=(), _caught_up=False)

    def _repr_svg_(self) -> str:
        from .drawing import picture

        status = self.phase if self.winner is None else f"player {self.winner} has won"
        standing = f"{self.scores[0]}-{self.scores[1]}, {status}"
        return picture(self.board, standing, self._tasks_by_caption())

    def _tasks_by_caption(self) -> dict[str, Puzzle]:
        if self.phase != "race":
            return {}
        if self.tasks_left(0) == self.tasks_left(1):
            return {f"Both players: roll {self._roll_for(0)}": self.puzzle(0)}
        return {
            f"Player {player}: roll {self._roll_for(player)}": self.puzzle(player)
            for player in PLAYERS
        }

    def __repr__(self) -> str:
        score = f"{self.scores[0]}-{self.scores[1]}"
        return f"<GameState: board {self.board.name}, {score}, {self.phase}>"


def points_to_win(boards: int) -> int:
    """Return the points that win by default, on a side with so many boards."""
    return min(POINTS_TO_WIN, (boards + 1) // 2)


def _checked_player(player: int) -> int:
    return checks.integer(player, "the player", 0, 1)
