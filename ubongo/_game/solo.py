"""The rules of the game against the clock."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from ubongo._base import checks
from ubongo._base.errors import InvalidValue
from ubongo._formats.json_write import to_data
from ubongo._model.deck import Board, Deck
from ubongo._model.event import Event
from ubongo._model.puzzle import Puzzle

from . import referee, saved
from .referee import Claim, IllegalMove, Phase

_MOVES = {"roll": ["roll"], "claim": ["placements", "at"], "give_up": [], "time_up": []}


@dataclass(frozen=True, slots=True, repr=False)
class SoloState:
    """One player's game against the clock, at one moment. Get one from `start` or `from_json`.

    Every move returns a new state. There are no dice and no clock inside: pass rolls and times in.
    `phase` is "roll", "race" or "over", `solved` counts the tasks so far, `rolls` holds the roll in
    play if there is one, and `elapsed` is the latest time that the referee knows of.
    """

    deck: Deck
    side: str
    seconds: float
    phase: Phase = "roll"
    solved: int = 0
    elapsed: float = 0.0
    rolls: tuple[int, ...] = ()
    history: tuple[Event, ...] = ()

    @classmethod
    def start(cls, deck: Deck | None = None, side: str = "A", seconds: float = 900) -> SoloState:
        """A new game on side "A" or "B" of a deck, by default the built-in one."""
        limit = checks.finite(seconds, "the time limit in seconds")
        if limit <= 0:
            raise InvalidValue(f"the time limit must be more than 0 seconds, not {limit:g}")
        return cls(referee.playable(deck, side), side, limit)

    @property
    def board(self) -> Board:
        """The board in play: 1 to 9, then 1 again."""
        return self.deck.boards[f"{self.side}{self.solved % referee.BOARDS + 1}"]

    def puzzle(self) -> Puzzle:
        """What the player has to solve now, during the race."""
        referee.expect(self.phase, "race", "show a puzzle")
        return self.board.puzzle(self.rolls[0])

    def roll(self, roll: int) -> SoloState:
        """The die shows 1 to 20."""
        referee.expect(self.phase, "roll", "roll")
        roll = referee.face(roll)
        return self._after(Event("roll", roll=roll), "race", rolls=(roll,))

    def claim(self, placements: Claim, at: float) -> SoloState:
        """The player has finished, `at` seconds after the start.

        Anything but an exact cover raises `InvalidClaim`. A claim at the very limit counts; a
        later one is not looked at, and only ends the game.
        """
        referee.expect(self.phase, "race", "claim")
        at = checks.finite(at, "the time of a claim")
        if at < self.elapsed:
            raise IllegalMove(f"cannot claim at {at} seconds: the clock has reached {self.elapsed}")
        if at > self.seconds:
            return self.time_up()
        event = Event("claim", layouts=(referee.judged(self.puzzle(), placements),), at=at)
        return self._after(event, "roll", solved=self.solved + 1, elapsed=at)

    def give_up(self) -> SoloState:
        """Drop this task, for a new roll on the same board. The clock runs on."""
        referee.expect(self.phase, "race", "give up")
        return self._after(Event("give_up"), "roll")

    def time_up(self) -> SoloState:
        """The caller's clock has run out, which ends the game."""
        if self.phase == "over":
            raise IllegalMove("cannot call time: the game is over")
        return self._after(Event("time_up"), "over", elapsed=self.seconds)

    def view(self) -> dict[str, Any]:
        """What the player sees, ready for `json.dumps`. It holds no cover."""
        return {
            "phase": self.phase,
            "side": self.side,
            "seconds": self.seconds,
            "elapsed": self.elapsed,
            "board": self.board.name,
            "region": to_data(self.board.region),
            "solved": self.solved,
            "rolls": list(self.rolls),
            "puzzle": to_data(self.puzzle()) if self.phase == "race" else None,
        }

    def to_json(self) -> str:
        """The game as text: its settings, its history and its deck's fingerprint."""
        settings = {"side": self.side, "seconds": self.seconds}
        return saved.write("solo", self.deck, settings, self.history)

    @classmethod
    def from_json(cls, text: str | bytes, deck: Deck | None = None) -> SoloState:
        """Load a game by replaying it. An illegal history or another deck is refused."""
        return saved.replay(text, "solo", deck, cls.start, ["side", "seconds"], _MOVES)

    def _after(
        self, event: Event, phase: Phase, rolls: tuple[int, ...] = (), **changes: Any
    ) -> SoloState:
        history = referee.extended(self.history, event)
        return replace(self, history=history, phase=phase, rolls=rolls, **changes)

    def __repr__(self) -> str:
        return f"<SoloState: board {self.board.name}, {self.solved} solved, {self.phase}>"
