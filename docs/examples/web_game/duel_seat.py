"""One side of a match: the secrets that lead to it, whether anyone is there, and its tiles."""

import math
import secrets
import zlib
from dataclasses import dataclass, field
from typing import Literal

from ubongo import Placement, Pose

Presence = Literal["here", "paused", "left"]


def sealed(text: str) -> str:
    """Add check digits, which tell a damaged link from one whose game is gone."""
    return f"{text}{zlib.crc32(text.encode()) % 16**4:04x}"


def secret() -> str:
    return sealed(secrets.token_urlsafe(16))


@dataclass
class Unlaid:
    """The poses of the tiles that are not laid, by name. They are kept only for a reload."""

    loose: dict[str, Pose] = field(default_factory=dict)  # These lie where they do not fit.
    tray: dict[str, Pose] = field(default_factory=dict)  # These are turned or flipped in the tray.


@dataclass
class Seat:
    """A person or the computer, which lays its tiles at once and dates its claim in the future."""

    speed: float | None = None  # Only the computer has one.

    key: str = field(default_factory=secret)  # It plays this seat, unless the seat is on offer.
    browsers: set[str] = field(default_factory=set)  # The secrets of its player's browsers.
    invite: str | None = None  # While the seat is on offer, this secret takes it.
    invites: set[str] = field(default_factory=set)  # Every invitation that it has had.
    former: set[str] = field(default_factory=set)  # The keys and browsers of its earlier players.

    joined: float = -math.inf  # When its player took it.
    heard: float = -math.inf  # When its last request came.
    presence: Presence = "here"  # What that request said.
    tabs: dict[str, Presence] = field(default_factory=dict)  # What each of its tabs last said.

    wins: int = 0
    agrees: bool = False  # To roll, during a race to give up, or at the end to a rematch.
    laid: list[Placement] = field(default_factory=list)
    unlaid: Unlaid = field(default_factory=Unlaid)
    done: float = math.inf  # When it claims with `laid`.
    needs: float = 0.0  # The seconds that the computer needs for its whole task.
    answer: list[Placement] = field(default_factory=list)  # For the task it just failed to finish.

    def offer(self) -> None:
        """Put the seat on offer, by an invitation that no earlier player has seen."""
        if self.invite is None:
            self.invite = secret()
            self.invites.add(self.invite)

    def hand_over(self, browser: str, now: float) -> None:
        """Give the seat to a newcomer, and close every way that led to it before."""
        self.former |= {self.key, *self.browsers}
        self.key = secret()
        self.browsers = {browser} if browser else set()
        self.invite = None
        self.joined = now
        self.tabs = {}
        self.agrees = False

    def hear(self, presence: Presence, tab: str, now: float) -> None:
        # A closing tab says both "paused" and "left", and they arrive in either order.
        if (self.tabs.get(tab), presence) != ("left", "paused"):
            self.tabs[tab] = presence
        self.presence = self.tabs[tab]
        self.heard = now
