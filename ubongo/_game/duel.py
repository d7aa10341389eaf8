"""The rules of the game for two."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from ubongo._base import checks
from ubongo._formats.json_write import to_data
from ubongo._model.deck import Board, Deck
from ubongo._model.event import Event
from ubongo._model.puzzle import Puzzle

from . import referee, saved
from .referee import Claim, IllegalMove, Phase

POINTS_TO_WIN = 5
HANDICAP_FROM = 3

_MOVES = {"roll": ["roll"], "claim": ["player", "placements"], "tie": ["layouts"], "give_up": []}


@dataclass(frozen=True, slots=True, repr=False)
class GameState:
    """A game between players 0 and 1, at one moment. Get one from `start` or `from_json`.

    Every move returns a new state. There are no dice and no clock inside: pass the rolls in, and
    pass the claims in the order they were made. `rolls` holds this round's rolls so far.
    """

    deck: Deck
    side: str
    handicap: bool
    scores: tuple[int, int] = (0, 0)
    rolls: tuple[int, ...] = ()
    history: tuple[Event, ...] = ()
    _caught_up: bool = False  # The handicapped player has finished the first task.

    @classmethod
    def start(cls, deck: Deck | None = None, side: str = "A", handicap: bool = False) -> GameState:
        """A new game on side "A" or "B" of a deck, by default the built-in one."""
        return cls(referee.playable(deck, side), side, checks.instance(handicap, bool, "handicap"))

    @property
    def winner(self) -> int | None:
        """The player who has five points, or None."""
        return self.scores.index(POINTS_TO_WIN) if POINTS_TO_WIN in self.scores else None

    @property
    def handicapped(self) -> int | None:
        """The player with two tasks this round, or None: in the variant, a leader on 3 or 4."""
        low, high = sorted(self.scores)
        if self.handicap and low < high and HANDICAP_FROM <= high < POINTS_TO_WIN:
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

    def roll(self, roll: int) -> GameState:
        """The die shows 1 to 20. Of a handicap round's two rolls, the first is the leader's."""
        referee.expect(self.phase, "roll", "roll")
        roll = referee.face(roll)
        return self._after(Event("roll", roll=roll), rolls=(*self.rolls, roll))

    def claim(self, player: int, placements: Claim) -> GameState:
        """A player has finished, with these placements or their JSON forms.

        It scores, unless it is a handicapped player's first task. Anything but an exact cover
        raises `InvalidClaim`, and the race goes on.
        """
        referee.expect(self.phase, "race", "claim")
        player = _player(player)
        layout = referee.judged(self.puzzle(player), placements, player)
        event = Event("claim", player=player, layouts=(layout,))
        if self.tasks_left(player) == 2:
            return self._after(event, _caught_up=True)
        return self._next_round(event, (self.scores[0] + 1 - player, self.scores[1] + player))

    def tie(self, placements_0: Claim, placements_1: Claim) -> GameState:
        """Both finish at the same moment. Both are verified, and the board is replayed."""
        referee.expect(self.phase, "race", "tie")
        if self.handicapped is not None and not self._caught_up:
            raise IllegalMove(f"cannot tie: player {self.handicapped} is still on the first task")
        layouts = (
            referee.judged(self.puzzle(0), placements_0, 0),
            referee.judged(self.puzzle(1), placements_1, 1),
        )
        return self._next_round(Event("tie", layouts=layouts), self.scores)

    def give_up(self) -> GameState:
        """Both agree to give up. The board is replayed."""
        referee.expect(self.phase, "race", "give up")
        return self._next_round(Event("give_up"), self.scores)

    def view(self, player: int) -> dict[str, Any]:
        """What a player sees, ready for `json.dumps`. It holds no cover and no one's layout."""
        return {
            "player": _player(player),
            "phase": self.phase,
            "side": self.side,
            "handicap": self.handicap,
            "board": self.board.name,
            "region": to_data(self.board.region),
            "scores": list(self.scores),
            "winner": self.winner,
            "rolls": list(self.rolls),
            "handicapped": self.handicapped,
            "tasks_left": [self.tasks_left(0), self.tasks_left(1)],
            "puzzle": to_data(self.puzzle(player)) if self.phase == "race" else None,
        }

    def to_json(self) -> str:
        """The game as text: its settings, its history and its deck's fingerprint."""
        settings = {"side": self.side, "handicap": self.handicap}
        return saved.write("duel", self.deck, settings, self.history)

    @classmethod
    def from_json(cls, text: str | bytes, deck: Deck | None = None) -> GameState:
        """Load a game by replaying it. An illegal history or another deck is refused."""
        return saved.replay(text, "duel", deck, cls.start, ["side", "handicap"], _MOVES)

    def _after(self, event: Event, **changes: Any) -> GameState:
        return replace(self, history=referee.extended(self.history, event), **changes)

    def _next_round(self, event: Event, scores: tuple[int, int]) -> GameState:
        return self._after(event, scores=scores, rolls=(), _caught_up=False)

    def __repr__(self) -> str:
        return (
            f"<GameState: board {self.board.name}, {self.scores[0]}-{self.scores[1]}, {self.phase}>"
        )


def _player(player: int) -> int:
    return checks.integer(player, "the player", 0, 1)
