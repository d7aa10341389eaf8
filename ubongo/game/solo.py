"""The rules of the game against the clock."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from ubongo.base import checks
from ubongo.base.errors import InvalidValue
from ubongo.base.pickling import Growing
from ubongo.formats.deck import deck_or_built_in
from ubongo.model.deck import Board, Deck
from ubongo.model.puzzle import Puzzle

from . import referee, replay, saved, views
from .event import Event
from .history import after, history_field, log_of
from .referee import Claim, Phase
from .refusals import IllegalMove
from .views import SoloView


@dataclass(frozen=True, repr=False)
class SoloState(Growing):
    """One player's game against the clock, at one moment. Get one from `start` or `from_json`.

    Every move returns a new state. There are no dice and no clock inside: pass rolls and times in.
    `phase` is "roll", "race" or "over", `solved` counts the tasks so far, `rolls` holds the roll in
    play if there is one, and `elapsed` is the latest time that the referee knows of.

    A move's time, `at`, is in seconds from the start. A move at the very limit counts; a later one
    is not looked at, and only ends the game. With `seconds=None` there is no limit, no move needs a
    time, and only `time_up` ends the game. A move that is given a token as `task=` is refused as
    stale unless that task is still in hand.

    >>> solo = SoloState.start(seconds=None).roll(3)
    >>> solo.claim(solve(solo.puzzle()))
    <SoloState: board A2, 1 solved, roll>
    """

    deck: Deck
    side: str
    seconds: float | None
    phase: Phase = "roll"
    solved: int = 0
    elapsed: float = 0.0
    rolls: tuple[int, ...] = ()
    history: tuple[Event, ...] = history_field()
    # After this many boards, play returns to the first. `start` counts the side's boards, so the
    # default is only for games that were stored without the number: they used nine on any side.
    _boards: int = field(default=9, kw_only=True)

    @classmethod
    def start(
        cls, deck: Deck | None = None, side: str = "A", seconds: float | None = 900
    ) -> SoloState:
        """A new game on one side of a deck, by default the built-in one."""
        if seconds is not None:
            seconds = checks.finite(seconds, "the time limit in seconds")
            if seconds <= 0:
                raise InvalidValue(f"the time limit must be more than 0 seconds, not {seconds:g}")
        deck = deck_or_built_in(deck)
        return cls(deck, side, seconds, _boards=referee.count_boards(deck, side))

    @property
    def board(self) -> Board:
        """The board in play: 1, 2, 3... and after the side's last, 1 again."""
        number = self.solved % self._boards + 1
        return self.deck.boards[f"{self.side}{number}"]

    @property
    def faces(self) -> int:
        """How many faces the die has: as many as the board in play has rolls."""
        return len(self.board.rolls)

    @property
    def last_round(self) -> Event | None:
        """The claim, give-up or end of time that ended the last task, or None before any has."""
        return referee.end_of_last_round(log_of(self), self.phase)

    def puzzle(self) -> Puzzle:
        """What the player has to solve now, during the race."""
        referee.expect_phase(self.phase, "race", "show a puzzle")
        return self.board.puzzle(self.rolls[0])

    def task(self) -> str | None:
        """A short token for the task, unique in this game, or None outside a race."""
        if self.phase != "race":
            return None
        return referee.task_token(self.board, self.rolls, log_of(self))

    def roll(self, roll: int, at: float | None = None) -> SoloState:
        """The die shows 1 to `faces`."""
        referee.expect_phase(self.phase, "roll", "roll")
        roll = checks.integer(roll, "a roll", 1, self.faces)
        if at is not None:
            at = self._checked_time("roll", at)
        if self._is_late(at):
            return self.time_up()
        return self._after(Event("roll", roll=roll, at=at), "race", rolls=(roll,))

    def claim(
        self, placements: Claim, at: float | None = None, *, task: str | None = None
    ) -> SoloState:
        """The player has finished. Anything but an exact cover raises `InvalidClaim`."""
        self._expect_race("claim", task)
        if at is not None or self.seconds is not None:  # Against a clock, a claim needs a time.
            at = self._checked_time("claim", at)
        if self._is_late(at):
            return self.time_up()
        layout = referee.accepted_layout(self.puzzle(), placements)
        event = Event("claim", layouts=(layout,), at=at)
        return self._after(event, "roll", solved=self.solved + 1)

    def give_up(self, at: float | None = None, *, task: str | None = None) -> SoloState:
        """Drop this task, for a new roll on the same board. The clock runs on."""
        self._expect_race("give up", task)
        if at is not None:
            at = self._checked_time("give up", at)
        if self._is_late(at):
            return self.time_up()
        return self._after(Event("give_up", at=at), "roll")

    def time_up(self) -> SoloState:
        """The caller's clock has run out, or the player stops, which ends the game."""
        if self.phase == "over":
            raise IllegalMove("cannot call time: the game is over", reason="wrong-phase")
        elapsed = self.elapsed if self.seconds is None else self.seconds
        return after(self, Event("time_up"), phase="over", rolls=(), elapsed=elapsed)

    def apply(self, event: Event) -> SoloState:
        """Make the move that an event records, such as one from another game's `history`."""
        moves = replay.UNTIMED_SOLO_MOVES if self.seconds is None else replay.TIMED_SOLO_MOVES
        return replay.applied(self, event, moves)

    def undo(self) -> SoloState:
        """The state before the last event."""
        start = type(self)(self.deck, self.side, self.seconds, _boards=self._boards)
        return replay.undone(self, start)

    def view(self) -> SoloView:
        """What the player sees, ready for `json.dumps`. It holds no cover."""
        puzzle = self.puzzle() if self.phase == "race" else None
        return {
            **views.shared_keys(self, puzzle, self.task()),
            "seconds": self.seconds,
            "elapsed": self.elapsed,
            "solved": self.solved,
        }

    def to_json(self) -> str:
        """The game as text: its settings, its history and its deck's fingerprint."""
        settings = {"side": self.side, "seconds": self.seconds, "boards": self._boards}
        return saved.write(saved.SOLO, self.deck, settings, self.history)

    @classmethod
    def from_json(cls, text: str | bytes, deck: Deck | None = None) -> SoloState:
        """Load a game by replaying it. An illegal history or another deck is refused."""

        def start(deck: Deck, side: str, seconds: float | None, boards: int) -> SoloState:
            game = cls.start(deck, side, seconds)
            return replace(game, _boards=checks.integer(boards, "the boards", 1, game._boards))

        return saved.load(saved.SOLO, text, deck, start)

    def _expect_race(self, move: str, task: str | None) -> None:
        """Refuse a move outside a race, or one for a `task` that is not the one in hand."""
        if task is not None:
            referee.expect_current_task(task, [self.task()], move)
        referee.expect_phase(self.phase, "race", move)

    def _checked_time(self, move: str, at: float | None) -> float:
        """Return a move's time, which must be a number and no earlier than the last."""
        noun = move.replace(" ", "-")
        at = checks.finite(at, f"the time of a {noun}")
        if at < self.elapsed:
            cause = f"the clock has reached {self.elapsed}"
            raise IllegalMove(f"cannot {move} at {at} seconds: {cause}", reason="earlier-time")
        return at

    def _is_late(self, at: float | None) -> bool:
        return at is not None and self.seconds is not None and at > self.seconds

    def _after(
        self, event: Event, phase: Phase, rolls: tuple[int, ...] = (), **changes: Any
    ) -> SoloState:
        """Return the state after an event, with the clock moved on if the event has a time."""
        elapsed = self.elapsed if event.at is None else event.at
        return after(self, event, phase=phase, rolls=rolls, elapsed=elapsed, **changes)

    def _repr_svg_(self) -> str:
        from .drawing import picture

        clock = "" if self.seconds is None else f" in {self.elapsed:.0f} of {self.seconds:g} s"
        tasks = {f"Roll {self.rolls[0]}": self.puzzle()} if self.phase == "race" else {}
        return picture(self.board, f"{self.solved} solved{clock}, {self.phase}", tasks)

    def __repr__(self) -> str:
        return f"<SoloState: board {self.board.name}, {self.solved} solved, {self.phase}>"
