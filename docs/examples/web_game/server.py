"""Ubongo Duel in a browser, against the computer or a friend. This server is the referee.

python docs/examples/web_game/server.py [--host 127.0.0.1] [--port 8000]
"""

import argparse
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import uvicorn
from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field
from starlette.types import ASGIApp, Message, Receive, Scope, Send

import ubongo
from ubongo import GameState, Placement, Pose

sys.path.insert(0, str(Path(__file__).parent))  # For programs that load this file by its path.
from duel_match import Json, Match, Refused
from duel_seat import Presence, Unlaid, sealed

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = "0.0.0.0"
SNAP_CELLS = 0.8  # A dropped tile jumps at most this far.
MOST_BYTES = 65_536  # In a request's body.
MOST_MATCHES = 100
LOST = ("no-game", "damaged", "replaced")
IDLE_SECONDS = 600  # After this long, a match no longer counts as being played.

Guest = Annotated[str, Query(max_length=100)]  # A browser's own secret, which finds its seats.
Tab = Annotated[str, Query(max_length=100)]  # A name that tells a player's tabs apart.


class Settings(BaseModel):
    opponent: Literal["computer", "person"] = "computer"
    side: str = "A"
    handicap: bool = False
    speed: Annotated[float, Field(ge=0.1, le=10)] = 1


class Piece(BaseModel):
    """A tile on the page. The page thinks in poses, and the library turns them into cells."""

    tile: Annotated[str, Field(max_length=100)]
    pose: Json

    def placement(self, match: Match) -> Placement:
        return ubongo.from_data(Pose, self.pose).place(match.game.deck.tiles[self.tile])


class Layout(BaseModel):
    laid: Annotated[list[Piece], Field(max_length=20)]
    loose: Annotated[list[Piece], Field(max_length=20)] = []
    tray: Annotated[list[Piece], Field(max_length=20)] = []

    def placements(self, match: Match) -> list[Placement]:
        return [piece.placement(match) for piece in self.laid]

    def unlaid(self) -> Unlaid:
        loose = {piece.tile: ubongo.from_data(Pose, piece.pose) for piece in self.loose}
        tray = {piece.tile: ubongo.from_data(Pose, piece.pose) for piece in self.tray}
        return Unlaid(loose, tray)


class Drop(Layout):
    held: Piece
    drift: tuple[float, float]


def lost(link: str) -> Refused:
    return Refused("there is no such game", "no-game" if link == sealed(link[:-4]) else "damaged")


def replaced() -> Refused:
    return Refused("that seat has been offered to someone else", "replaced")


def limit_bodies(app: ASGIApp) -> ASGIApp:
    """Count a body as it arrives, because a request need not state its length."""

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MOST_BYTES:
                raise HTTPException(413, "the request is too large")
            return message

        await app(scope, counted, send)

    return limited


def create_app(
    seed: int | None = None, clock: Callable[[], float] = time.monotonic, host: str = LOOPBACK
) -> FastAPI:
    """The web application. Its handlers never await, so moves are made one at a time.

    A key stands for one seat of one match, so no request says who is moving. Pass the view's
    `task`, or for a roll its `moves`, and a request that comes late or twice is refused as stale.
    """
    app = FastAPI(openapi_url=None)
    app.add_middleware(limit_bodies)
    names = ["*"] if host == EVERY_ADDRESS else [LOOPBACK, "localhost", host.lower()]
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=names)
    matches: list[Match] = []

    def seated(key: str) -> tuple[Match, int]:
        for match in matches:
            for player, seat in enumerate(match.seats):
                if key == seat.key and not seat.invite:
                    return match, player
                if key == seat.key or key in seat.former:
                    raise replaced()
        raise lost(key)

    def find(key: str, presence: Presence = "here", tab: str = "") -> tuple[Match, int]:
        match, player = seated(key)
        match.hear(player, presence, tab)
        return match, player

    def invited(invite: str, guest: str) -> tuple[Match, int]:
        for match in matches:
            for player, seat in enumerate(match.seats):
                if invite not in seat.invites:
                    continue
                if invite == seat.invite or match.key_of(guest):
                    return match, player
                if guest in seat.browsers or guest in seat.former:
                    raise replaced()
                raise Refused("that invitation has been used or taken back", "taken")
        raise lost(invite)

    def is_in_play(match: Match) -> bool:
        has_begun = bool(match.game.history) or not match.computer
        return has_begun and match.game.phase != "over" and clock() - match.now < IDLE_SECONDS

    def make_room() -> None:
        """Forget the match that has been idle the longest, but never one that is in play."""
        idle = [match for match in matches if not is_in_play(match)]
        if not idle:
            raise Refused("the server is full", "full")
        matches.remove(min(idle, key=lambda match: match.now))

    @app.exception_handler(Refused)
    @app.exception_handler(ubongo.UbongoError)
    @app.exception_handler(RequestValidationError)
    async def refuse(_: Request, error: Exception) -> JSONResponse:
        detail = "malformed request" if isinstance(error, RequestValidationError) else str(error)
        reason = getattr(error, "reason", "malformed")
        status = 409 if isinstance(error, ubongo.IllegalMove | Refused) else 422
        return JSONResponse({"detail": detail, "reason": reason}, 404 if reason in LOST else status)

    @app.post("/games")
    async def start(settings: Settings, guest: Guest = "") -> Json:
        game = GameState.start(side=settings.side, handicap=settings.handicap)
        speed = settings.speed if settings.opponent == "computer" else None
        if len(matches) == MOST_MATCHES:
            make_room()
        match = Match(game, speed, random.Random(seed), clock)
        matches.append(match)
        return {"key": match.join(0, guest)}

    @app.get("/seats")
    async def seats(guest: Guest) -> Json:
        """List the games that a browser can go back to, the latest first."""
        own = []
        for match in sorted(matches, key=lambda match: -match.now):
            key = match.key_of(guest)
            if not key or (match.computer and match.game.phase == "over"):
                continue
            player = 0 if key == match.seats[0].key else 1
            opponent = "computer" if match.computer else "person"
            scores = match.game.scores
            own.append({"key": key, "player": player, "opponent": opponent, "scores": scores})
        return {"seats": own}

    @app.get("/seats/{key}")
    async def recognise(key: str, guest: Guest = "") -> Json:
        """Say where a seat's address leads this browser, for people send it as an invitation."""
        match, player = seated(key)
        if not match.seats[player].browsers:  # A program took this seat.
            return {"key": key, "invite": None}
        return {"key": match.key_of(guest), "invite": match.seats[1 - player].invite}

    @app.post("/seats/{key}")
    async def add_browser(key: str, guest: Guest) -> Json:
        """Let a player carry on in another browser, unless it has the other seat."""
        match, player = seated(key)
        if guest and not match.key_of(guest):
            match.seats[player].browsers.add(guest)
        return {"key": match.key_of(guest)}

    @app.get("/invites/{invite}")
    async def look(invite: str, guest: Guest = "") -> Json:
        """Looking takes no seat. There is a key only for one who sits in this match already."""
        match, _ = invited(invite, guest)
        return {"key": match.key_of(guest), "side": match.game.side}

    @app.post("/invites/{invite}")
    async def join(invite: str, guest: Guest = "") -> Json:
        """Whoever has a seat in this match gets that one again, and never the other."""
        match, player = invited(invite, guest)
        return {"key": match.key_of(guest) or match.join(player, guest)}

    @app.get("/games/{key}")
    async def view(key: str, tab: Tab = "") -> Json:
        match, player = find(key, "here", tab)
        return match.view(player)

    @app.post("/games/{key}/pause")
    async def pause(key: str, tab: Tab = "") -> Json:
        """The computer waits for this player's next request. A person sees them as away."""
        match, player = find(key, "paused", tab)
        return match.view(player)

    @app.post("/games/{key}/leave")
    async def leave(
        key: str, tab: Tab = "", layout: Layout | None = None, task: str | None = None
    ) -> Json:
        """A closing tab says so, and hands in any move that it had no time to send."""
        match, player = find(key, "left", tab)
        if layout:
            match.keep(player, layout.placements(match), layout.unlaid(), task)
        return match.view(player)

    @app.post("/games/{key}/invite")
    async def invite(key: str, is_open: Annotated[bool, Query(alias="open")] = True) -> Json:
        match, player = find(key)
        match.invite(player, is_open)
        return match.view(player)

    @app.post("/games/{key}/rematch")
    async def rematch(key: str) -> Json:
        match, player = find(key)
        match.rematch(player)
        return match.view(player)

    @app.post("/games/{key}/roll")
    async def roll(key: str, moves: int | None = None) -> Json:
        match, player = find(key)
        match.roll(player, moves)
        return match.view(player)

    @app.post("/games/{key}/give-up")
    async def give_up(key: str, task: str | None = None, agree: bool = True) -> Json:
        match, player = find(key)
        match.give_up(player, task, agree)
        return match.view(player)

    @app.post("/games/{key}/layout")
    async def keep(key: str, layout: Layout, task: str | None = None) -> Json:
        match, player = find(key)
        match.keep(player, layout.placements(match), layout.unlaid(), task)
        return match.view(player)

    @app.post("/games/{key}/claim")
    async def claim(key: str, layout: Layout, task: str | None = None) -> Json:
        match, player = find(key)
        match.claim(player, layout.placements(match), task)
        return match.view(player)

    @app.post("/games/{key}/snap")
    async def snap(key: str, drop: Drop, task: str | None = None) -> Json | None:
        match, player = find(key)
        laid = drop.placements(match)
        held = drop.held.placement(match)
        spot = ubongo.snap(match.puzzle(player, task), laid, held, drop.drift, within=SNAP_CELLS)
        return None if spot is None else match.piece(spot)

    @app.post("/games/{key}/hint")
    async def hint(key: str, layout: Layout, task: str | None = None) -> Json:
        match, player = find(key)
        advice = match.hint(player, layout.placements(match), task)
        return {
            "remove": [placement.tile for placement in advice.remove],
            "place": None if advice.place is None else match.piece(advice.place),
        }

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app


def main() -> None:
    parser = argparse.ArgumentParser(description="Play Ubongo Duel in a browser.")
    parser.add_argument(
        "--host",
        default=LOOPBACK,
        help=f"the name or IPv4 address at which a friend can reach you, or {EVERY_ADDRESS} for"
        " any; by default only this computer can connect",
    )
    parser.add_argument("--port", type=int, default=8000)
    options = parser.parse_args()
    host = options.host or LOOPBACK
    port = options.port
    if ":" in host or "/" in host:
        parser.error(f"--host takes a bare name or IPv4 address, such as 192.168.1.5, not {host}")
    ubongo.warm_up()  # So that the first roll does not wait for the solver to compile.
    address = "<this computer's address>" if host == EVERY_ADDRESS else host
    print(f"Play at http://{address}:{port}/ and stop with Ctrl-C.", flush=True)
    uvicorn.run(create_app(host=host), host=host, port=port, log_level="warning")


if __name__ == "__main__":
    main()
