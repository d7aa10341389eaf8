"""The rules of the game for two."""

from __future__ import annotations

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
from .history import after, log_of, logged
from .referee import Claim, Phase
from .refusals import IllegalMove
from .views import GameView

POINTS_TO_WIN = 5
HANDICAP_WITHIN = 2  # points of winning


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
    history: tuple[Event, ...] = logged()
    _caught_up: bool = False  # The handicapped player has finished the first task.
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

        `points` win: by default 5, or the most that the side's boards can decide.
        """
        deck = deck_or_built_in(deck)
        boards = referee.boards_on(deck, side)
        points = points_to_win(boards) if points is None else checks.integer(points, "points", 1)
        if 2 * points - 1 > boards:
            raise InvalidValue(
                f"a game to {brief(points)} points needs {brief(2 * points - 1)} boards, but the"
                f" deck has no board {printable(side)}{boards + 1}"
            )
        return cls(deck, side, checks.boolean(handicap, "handicap"), points=points)

    @property
    def winner(self) -> int | None:
        """The player who has reached `points`, or None."""
        return self.scores.index(self.points) if self.points in self.scores else None

    @property
    def handicapped(self) -> int | None:
        """The player with two tasks this round, or None: a leader one or two from winning."""
        low, high = sorted(self.scores)
        if self.handicap and low < high and 0 < self.points - high <= HANDICAP_WITHIN:
            return self.scores.index(high)
        return None

    @property
    def phase(self) -> Phase:
        """One of "roll", "race" and "over". A handicap round takes two rolls."""
        if self.winner is not None:
            return "over"
        return "race" if len(self.rolls) == (1 if self.handicapped is None else 2) else "roll"

    @property
    def board(self) -> Board:
        """The board in play. Once the game is over, the last one played."""
        return self.deck.boards[f"{self.side}{sum(self.scores) + (self.winner is None)}"]

    @property
    def faces(self) -> int:
        """The faces of the die: as many as the board in play has rolls."""
        return len(self.board.rolls)

    @property
    def last_round(self) -> Event | None:
        """How the last round ended: the claim that scored, a tie or giving up. At first, None."""
        return referee.end_of_last_round(log_of(self), self.phase)

    def tasks_left(self, player: int) -> int:
        """How many tasks stand between a player and this round's point: 1, or 2 by the handicap.

        It is 0 once the game is over.
        """
        first_task = _player(player) == self.handicapped and not self._caught_up
        return 0 if self.phase == "over" else 1 + first_task

    def puzzle(self, player: int) -> Puzzle:
        """What a player has to solve now, during the race."""
        referee.expect(self.phase, "race", "show a puzzle")
        return self.board.puzzle(self.rolls[-self.tasks_left(player)])

    def task(self, player: int) -> str | None:
        """A short token for a player's task, unique in its history; None outside a race."""
        left, log = self.tasks_left(player), log_of(self)
        return referee.token(self.board, self.rolls, log, left) if self.phase == "race" else None

    def roll(self, roll: int) -> GameState:
        """The die shows 1 to `faces`. In a handicap round the first of two is the leader's."""
        referee.expect(self.phase, "roll", "roll")
        roll = checks.integer(roll, "a roll", 1, self.faces)
        return after(self, Event("roll", roll=roll), rolls=(*self.rolls, roll))

    def claim(self, player: int, placements: Claim, *, task: str | None = None) -> GameState:
        """A player has finished, with these placements or their JSON forms.

        It scores, unless it is a handicapped player's first task. Anything but an exact cover
        raises `InvalidClaim`, and the race goes on.
        """
        self._expect_race("claim", task, player)
        player = _player(player)
        layout = referee.judged(self.puzzle(player), placements, player)
        event = Event("claim", player=player, layouts=(layout,))
        if self.tasks_left(player) == 2:
            return after(self, event, _caught_up=True)
        return self._next_round(event, (self.scores[0] + 1 - player, self.scores[1] + player))

    def tie(
        self, placements_0: Claim, placements_1: Claim, *, task: str | None = None
    ) -> GameState:
        """Both finish at the same moment. Both are verified, and the board is replayed."""
        self._expect_race("tie", task, 0, 1)
        if self.handicapped is not None and not self._caught_up:
            cause = f"player {self.handicapped} is still on the first task"
            raise IllegalMove(f"cannot tie: {cause}", reason="first-task")
        layouts = (
            referee.judged(self.puzzle(0), placements_0, 0),
            referee.judged(self.puzzle(1), placements_1, 1),
        )
        return self._next_round(Event("tie", layouts=layouts), self.scores)

    def give_up(self, *, task: str | None = None) -> GameState:
        """Both agree to give up. The board is replayed. `task` may be either player's."""
        self._expect_race("give up", task, 0, 1)
        return self._next_round(Event("give_up"), self.scores)

    def apply(self, event: Event) -> GameState:
        """Make the move that an event records, such as one from another game's `history`."""
        return replay.applied(self, event, replay.DUEL)

    def undo(self) -> GameState:
        """The state before the last event."""
        start = type(self)(self.deck, self.side, self.handicap, points=self.points)
        return replay.undone(self, start)

    def view(self, player: int | None) -> GameView:
        """What a player sees, or with None a spectator, ready for `json.dumps`.

        It holds no cover and no one's layout. A spectator's puzzle is the one that scores.
        """
        player = None if player is None else _player(player)
        tasks_left = [self.tasks_left(0), self.tasks_left(1)]
        watched = tasks_left.index(min(tasks_left)) if player is None else player
        puzzle = self.puzzle(watched) if self.phase == "race" else None
        return {
            **views.common(self, puzzle, None if player is None else self.task(player)),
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

    def _expect_race(self, move: str, task: str | None, *players: int) -> None:
        in_hand = () if task is None else map(self.task, players)
        referee.expect_race(self.phase, move, task, *in_hand)

    def _next_round(self, event: Event, scores: tuple[int, int]) -> GameState:
        return after(self, event, scores=scores, rolls=(), _caught_up=False)

    def _repr_svg_(self) -> str:
        from .drawing import picture

        end = self.phase if self.winner is None else f"player {self.winner} has won"
        tasks = {}
        for player in (0, 1) if self.phase == "race" else ():
            who = "Both players" if self.tasks_left(0) == self.tasks_left(1) else f"Player {player}"
            tasks[f"{who}: roll {self.rolls[-self.tasks_left(player)]}"] = self.puzzle(player)
        return picture(self.board, f"{self.scores[0]}-{self.scores[1]}, {end}", tasks)

    def __repr__(self) -> str:
        score = f"{self.scores[0]}-{self.scores[1]}"
        return f"<GameState: board {self.board.name}, {score}, {self.phase}>"


def points_to_win(boards: int) -> int:
    """The default on a side with so many boards."""
    return min(POINTS_TO_WIN, (boards + 1) // 2)


def _player(player: int) -> int:
    return checks.integer(player, "the player", 0, 1)
