"""Ubongo Duel in a browser, against the computer. The page draws; this server is the referee.

python docs/examples/web_game/server.py [--port 8000]
"""

import argparse
import random
import secrets
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import uvicorn
from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

import ubongo
from ubongo import GameState, Placement, Pose, Puzzle

YOU, COMPUTER = 0, 1
SNAP_CELLS = 0.8  # A dropped tile jumps at most this far.
HINT_COST = 0.15  # The share of its task that a hint hands to the computer.
MOST_MATCHES = 100

Json = dict[str, Any]


class Settings(BaseModel):
    side: str = "A"
    handicap: bool = False
    speed: Annotated[float, Field(ge=0.1, le=10)] = 1


class Piece(BaseModel):
    """A tile on the page. The page thinks in poses, and the library turns them into cells."""

    tile: str
    pose: Json


class Layout(BaseModel):
    laid: Annotated[list[Piece], Field(max_length=20)]


class Drop(Layout):
    held: Piece
    drift: tuple[float, float]


class Match:
    """A game, and the two things that the library leaves to its caller: dice and a clock."""

    def __init__(self, settings: Settings, dice: random.Random, clock: Callable[[], float]) -> None:
        self.game = GameState.start(side=settings.side, handicap=settings.handicap)
        self.speed, self.dice, self.clock = settings.speed, dice, clock
        self.began = self.needs = 0.0  # When the computer began its task, and how long it needs.
        self.answer: list[Json] = []  # A cover of the task that you last failed to finish.

    def roll(self) -> None:
        self.game = self.game.roll(self.dice.randint(1, 20))
        self.answer = []
        self._start_computer(self.clock())

    def give_up(self) -> None:
        self._end_with(self.game.give_up())

    def catch_up(self) -> None:
        """Make the claims that the computer has come to by now."""
        while self.game.phase == "race" and (due := self.began + self.needs) <= self.clock():
            self._end_with(self.game.claim(COMPUTER, cover_of(self.game.puzzle(COMPUTER))))
            self._start_computer(due)

    def placement(self, piece: Piece) -> Placement:
        return ubongo.from_data(Pose, piece.pose).place(self.game.deck.tiles[piece.tile])

    def placements(self, layout: Layout) -> list[Placement]:
        return [self.placement(piece) for piece in layout.laid]

    def piece(self, placement: Placement) -> Json:
        pose = Pose.of(self.game.deck.tiles[placement.tile], placement)
        return {"tile": placement.tile, "pose": ubongo.to_data(pose)}

    def view(self) -> Json:
        racing = self.game.phase == "race"
        return self.game.view(YOU) | {
            "moves": len(self.game.history),
            "last": self.game.history[-1].kind if self.game.history else None,
            "progress": min(1, (self.clock() - self.began) / self.needs) if racing else 0,
            "answer": self.answer,
        }

    def _start_computer(self, now: float) -> None:
        if self.game.phase == "race":
            puzzle, seed = self.game.puzzle(COMPUTER), self.dice.getrandbits(32)
            self.began, self.needs = now, ubongo.opponent_time(puzzle, seed=seed, speed=self.speed)

    def _end_with(self, game: GameState) -> None:
        if game.phase != "race":
            self.answer = [self.piece(p) for p in cover_of(self.game.puzzle(YOU))]
        self.game = game


def cover_of(puzzle: Puzzle) -> list[Placement]:
    return list(ubongo.solve(puzzle) or [])  # Every task of the built-in deck has one.


def create_app(seed: int | None = None, clock: Callable[[], float] = time.monotonic) -> FastAPI:
    """The web application. Its handlers never await, so moves are made one at a time."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    matches: dict[str, Match] = {}

    def find(key: str) -> Match:
        if key not in matches:
            raise HTTPException(404, "there is no such game")
        matches[key].catch_up()
        return matches[key]

    @app.exception_handler(ubongo.UbongoError)
    @app.exception_handler(RequestValidationError)
    async def refuse(_: Request, error: Exception) -> JSONResponse:
        detail = str(error) if isinstance(error, ubongo.UbongoError) else "malformed request"
        status = 409 if isinstance(error, ubongo.IllegalMove) else 422
        return JSONResponse({"detail": detail}, status)

    @app.post("/games")
    async def start(settings: Settings) -> Json:
        key = secrets.token_urlsafe(9)
        matches[key] = Match(settings, random.Random(seed), clock)
        if len(matches) > MOST_MATCHES:
            del matches[next(iter(matches))]
        return {"key": key}

    @app.get("/games/{key}")
    async def view(key: str) -> Json:
        return find(key).view()

    @app.post("/games/{key}/roll")
    async def roll(key: str) -> Json:
        match = find(key)
        match.roll()
        return match.view()

    @app.post("/games/{key}/give-up")
    async def give_up(key: str) -> Json:
        match = find(key)
        match.give_up()
        return match.view()

    @app.post("/games/{key}/claim")
    async def claim(key: str, layout: Layout) -> Json:
        match = find(key)
        match.game = match.game.claim(YOU, match.placements(layout))
        return match.view()

    @app.post("/games/{key}/snap")
    async def snap(key: str, drop: Drop) -> Json | None:
        match = find(key)
        laid, held = match.placements(drop), match.placement(drop.held)
        spot = ubongo.snap(match.game.puzzle(YOU), laid, held, drop.drift, within=SNAP_CELLS)
        return None if spot is None else match.piece(spot)

    @app.post("/games/{key}/hint")
    async def hint(key: str, layout: Layout) -> Json:
        match = find(key)
        advice = ubongo.hint(match.game.puzzle(YOU), match.placements(layout))
        match.began -= HINT_COST * match.needs
        return {
            "remove": [placement.tile for placement in advice.remove],
            "place": None if advice.place is None else match.piece(advice.place),
        }

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app


def main() -> None:
    parser = argparse.ArgumentParser(description="Play Ubongo Duel against the computer.")
    parser.add_argument("--port", type=int, default=8000)
    port = parser.parse_args().port
    ubongo.warm_up()  # So that the first hint does not wait for the solver to compile.
    print(f"Play at http://127.0.0.1:{port}/ and stop with Ctrl-C.", flush=True)
    uvicorn.run(create_app(), host="127.0.0.1", port=port, log_level="warning")


if __name__ == "__main__":
    main()
