"""What the library leaves to its caller: dice, a clock, and who sits in the two seats."""

import math
import random
from collections.abc import Callable
from typing import Any

from duel_seat import Presence, Seat, Unlaid

import ubongo
from ubongo import GameState, Hint, IllegalMove, Placement, Pose, Puzzle

TIE_SECONDS = 1.0  # Two people tie if their claims are closer than this.
AWAY_SECONDS = 5.0  # A player who is silent for this long is shown as away.
GONE_SECONDS = 60.0  # After this long, their seat may be offered again.
HINT_COST = 0.15  # The share of its task that a hint hands to the computer...
HINT_LEAVES = 10.0  # ...but never any of its last seconds.
PATIENCE = 0.5  # The computer gives up less than this share of a task on one board, in all.

Json = dict[str, Any]


class Refused(Exception):
    """A move that the rules allow and this match does not. Like `IllegalMove`, it has a reason."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


def cover_of(puzzle: Puzzle) -> list[Placement]:
    return list(ubongo.solve(puzzle) or [])  # Every task of the built-in deck has one.


def posed(poses: dict[str, Pose]) -> list[Json]:
    return [{"tile": tile, "pose": ubongo.to_data(pose)} for tile, pose in poses.items()]


class Match:
    """A game, against the computer at `speed` or with None a person. Call `hear` before a move."""

    def __init__(
        self, game: GameState, speed: float | None, dice: random.Random, clock: Callable[[], float]
    ) -> None:
        self.game = game
        self.dice = dice
        self.clock = clock
        self.now = clock()
        self.seats = (Seat(), Seat(speed))
        self.computer = self.seats[1] if speed else None
        if not self.computer:
            self.seats[1].offer()
        self.ended: GameState | None = None  # The last moment of a race, until the next roll.
        self.wasted = 0.0  # The work that the computer has given up on this board, in tasks.

    def hear(self, player: int, presence: Presence = "here", tab: str = "") -> None:
        """A player has spoken. Move the clock on, and make the claims that have come due."""
        seat = self.seats[player]
        self.now = self.clock()
        if seat.presence != "here" and self.computer:
            self.computer.done += self.now - seat.heard
        for other in self.seats:
            if self.game.phase == "roll" and self._is_away(other):
                other.agrees = False  # So a race never starts without them.
        seat.hear(presence, tab, self.now)
        self._make_claims()

    def key_of(self, browser: str) -> str | None:
        """Return the key to the seat that a browser has already."""
        for seat in self.seats:
            if browser in seat.browsers and not seat.invite:
                return seat.key
        return None

    def join(self, player: int, browser: str) -> str:
        """Seat a newcomer, and return their key."""
        self.seats[player].hand_over(browser, self.clock())
        self.hear(player)
        return self.seats[player].key

    def invite(self, player: int, is_open: bool) -> None:
        """Offer the other seat again, or take the offer back and so let its player return."""
        if not self._may_replace_rival(player):
            raise Refused("that seat's player has not gone", "not-gone")
        rival = self.seats[1 - player]
        if is_open:
            rival.offer()
        else:
            rival.invite = None

    def rematch(self, player: int) -> None:
        """When both ask, the same seats start a game with the same settings."""
        game = self.game
        if game.phase != "over":
            raise IllegalMove("cannot start again: the game is not over", reason="wrong-phase")
        self.seats[player].agrees = True
        if self._both_agree():
            self._move_to(game.start(game.deck, game.side, game.handicap, game.points), self.now)

    def roll(self, player: int, moves: int | None) -> None:
        """The die is rolled when both are there and ready, so that neither has a head start."""
        if moves not in (None, len(self.game.history)):
            raise IllegalMove("cannot roll: the game has moved on", reason="stale")
        self.game.roll(1)  # Only to be refused, if it is no time to roll.
        self.seats[player].agrees = True
        if self._both_agree():
            self._move_to(self.game.roll(self.dice.randint(1, self.game.faces)), self.now)

    def give_up(self, player: int, task: str | None, agree: bool) -> None:
        """Offer to give up, or take the offer back."""
        after = self.game.give_up(task=task)
        if any(seat.done <= self.now for seat in self.seats):
            raise Refused("cannot give up: the board has been covered", "claimed")
        if self.computer and agree:
            if self._progress(1) >= PATIENCE:
                raise Refused("the computer is half way there, and plays on", "declined")
            if self.wasted + self._progress(1) >= PATIENCE:
                cause = "the computer has already given up on this board, and this time plays on"
                raise Refused(cause, "declined")
            self.wasted += self._progress(1)
        self.seats[player].agrees = agree
        if self._both_agree():
            self._move_to(after, self.now)

    def claim(self, player: int, laid: list[Placement], task: str | None) -> None:
        """A claim is judged at once. One that would score then waits to see if it is a tie."""
        after = self.game.claim(player, laid, task=task)
        seat = self.seats[player]
        seat.laid = laid
        seat.done = min(seat.done, self.now)
        if after.phase == "race":  # That was the handicap's first task.
            self._move_to(after, self.now)
        elif self.seats[1 - player].done <= self.now:
            self._move_to(self.game.tie(*(seat.laid for seat in self.seats), task=task), self.now)
        self._make_claims()

    def puzzle(self, player: int, task: str | None) -> Puzzle:
        if task not in (None, self.game.task(player)):
            raise IllegalMove("that task is no longer the one in hand", reason="stale")
        return self.game.puzzle(player)

    def keep(self, player: int, laid: list[Placement], unlaid: Unlaid, task: str | None) -> None:
        """Remember a player's tiles, for a reload or another tab."""
        verdict = ubongo.verify(self.puzzle(player, task), laid)
        if not verdict.legal:
            raise ubongo.InvalidValue(f"those tiles do not fit: {verdict}")
        if self.seats[player].done <= self.now:
            raise Refused("those tiles have been claimed", "claimed")
        self.seats[player].laid = laid
        self.seats[player].unlaid = unlaid

    def hint(self, player: int, laid: list[Placement], task: str | None) -> Hint:
        """Charge for a hint, and follow it."""
        if not self.computer:
            raise Refused("there are no hints in a game between two people", "no-hints")
        advice = ubongo.hint(self.puzzle(player, task), laid)
        kept = [placement for placement in laid if placement not in advice.remove]
        self.seats[player].laid = [*kept, advice.place] if advice.place else kept
        self.computer.done -= self._hint_cost()
        return advice

    def view(self, player: int) -> Json:
        """The library's view, and what only the match knows. It holds no key."""
        seat = self.seats[player]
        rival = self.seats[1 - player]
        history = self.game.history
        return {
            **self.game.view(player),
            "moves": len(history),
            "last": history[-1].kind if history else None,
            "ended": self.ended.view(player) if self.ended else None,
            "laid": [self.piece(placement) for placement in seat.laid],
            "loose": posed(seat.unlaid.loose),
            "tray": posed(seat.unlaid.tray),
            "answer": [self.piece(placement) for placement in seat.answer],
            "claimed": seat.done <= self.now,
            "agreed": [seat.agrees for seat in self.seats],
            "opponent": "computer" if self.computer else "person",
            "invite": rival.invite,
            "away": self._is_away(rival),
            "gone": self._has_rival_gone(player),
            "replaceable": self._may_replace_rival(player),
            "wins": [seat.wins for seat in self.seats],
            "progress": self._progress(1 - player),
            "hint_cost": self._hint_cost(),
        }

    def piece(self, placement: Placement) -> Json:
        pose = Pose.of(self.game.deck.tiles[placement.tile], placement)
        return {"tile": placement.tile, "pose": ubongo.to_data(pose)}

    def _is_away(self, seat: Seat) -> bool:
        silent = seat.presence != "here" or self.now - seat.heard > AWAY_SECONDS
        return silent and seat is not self.computer

    def _may_replace_rival(self, player: int) -> bool:
        """A player must have waited for the other, who must have been there at some time."""
        rival = self.seats[1 - player]
        if rival.heard == -math.inf:
            return False
        waited = self.now - max(rival.heard, self.seats[player].joined)
        return waited > (AWAY_SECONDS if rival.presence == "left" else GONE_SECONDS)

    def _has_rival_gone(self, player: int) -> bool:
        """Browsers slow or stop a hidden tab, so its silence never shows that it has gone."""
        is_hidden = "paused" in self.seats[1 - player].tabs.values()
        return self._may_replace_rival(player) and not is_hidden

    def _both_agree(self) -> bool:
        return all(seat.agrees or seat is self.computer for seat in self.seats)

    def _progress(self, player: int) -> float:
        seat = self.seats[player]
        if self.game.phase != "race":
            return 0
        if seat is self.computer:
            return round(1 - (seat.done - self.now) / seat.needs, 9)
        return len(seat.laid) / len(self.game.puzzle(player).tiles)

    def _hint_cost(self) -> float:
        if not self.computer or self.game.phase != "race":
            return 0
        spare = self.computer.done - self.now - HINT_LEAVES
        return max(0, min(HINT_COST * self.computer.needs, spare))

    def _make_claims(self) -> None:
        wait = 0 if self.computer else TIE_SECONDS
        for player, seat in enumerate(self.seats):
            while seat.done + wait <= self.now:
                self._move_to(self.game.claim(player, seat.laid), seat.done)

    def _move_to(self, game: GameState, when: float) -> None:
        """Take the next state, and clear each seat whose task has gone."""
        before = self.game
        self.game = game
        self.ended = before if before.phase == "race" and game.phase != "race" else None
        if game.scores != before.scores:
            self.wasted = 0
        if game.winner is not None:
            self.seats[game.winner].wins += 1
        for player, seat in enumerate(self.seats):
            if game.phase == "race" and game.task(player) == before.task(player):
                continue
            failed = self.ended and seat.done > self.now
            seat.answer = cover_of(before.puzzle(player)) if failed else []
            seat.laid = seat.laid if self.ended else []
            seat.unlaid = Unlaid()
            seat.agrees = False
            seat.done = math.inf
            if seat.speed and game.phase == "race":
                puzzle = game.puzzle(player)
                luck = self.dice.getrandbits(32)
                seat.needs = ubongo.opponent_time(puzzle, seed=luck, speed=seat.speed)
                seat.laid = cover_of(puzzle)
                seat.done = when + seat.needs
