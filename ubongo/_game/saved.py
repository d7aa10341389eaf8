"""Saved games: a format number, the deck's fingerprint, the settings and the history."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from ubongo._base import checks, limits
from ubongo._base.errors import InvalidValue
from ubongo._base.names import unknown
from ubongo._base.wording import brief
from ubongo._formats import json_read as read
from ubongo._formats.deck import deck_or_built_in
from ubongo._formats.json_write import to_data
from ubongo._model.deck import Deck
from ubongo._model.event import Event

from .referee import IllegalMove, InvalidClaim

FORMAT = 1

State = TypeVar("State")


def write(game: str, deck: Deck, settings: Mapping[str, object], history: Iterable[Event]) -> str:
    content = {
        "format": FORMAT,
        "game": game,
        "deck": deck.fingerprint,
        "settings": settings,
        "history": [_entry(event) for event in history],
    }
    text = json.dumps(content, separators=(",", ":"))
    limits.at_most(len(text), limits.FILE_BYTES, "characters in a saved game")
    return text


def _entry(event: Event) -> dict[str, Any]:
    entry: dict[str, Any] = {"kind": event.kind, "roll": event.roll, "player": event.player}
    if event.kind == "claim":
        entry |= {"placements": to_data(event.layouts[0]), "at": event.at}
    elif event.kind == "tie":
        entry["layouts"] = [to_data(layout) for layout in event.layouts]
    return {key: value for key, value in entry.items() if value is not None}


def replay(
    text: str | bytes,
    game: str,
    deck: Deck | None,
    start: Callable[..., State],
    settings: Sequence[str],
    moves: Mapping[str, Sequence[str]],
) -> State:
    """Start a game and make each saved move. `moves` has the keys of each kind of entry."""
    deck = deck_or_built_in(deck)
    with read.at("saved game"):
        content = _checked(read.parse(text), game, deck)
        with read.at("settings"):
            state = start(deck, **read.record(content["settings"], settings))
        for number, entry in enumerate(read.array(content["history"], limits.EVENTS, "moves"), 1):
            with read.at(f"move {number}"):
                state = _moved(state, entry, moves)
    return state


def _checked(content: Any, game: str, deck: Deck) -> Mapping[str, Any]:
    if isinstance(content, dict) and "format" in content:  # First: a newer one has other keys.
        version = checks.integer(content["format"], "the format", 1)
        if version > FORMAT:
            raise InvalidValue(
                f"it has format {brief(version)}, newer than format {FORMAT} that this"
                " release reads; upgrade ubongo"
            )
    entries = read.record(content, ["format", "game", "deck", "settings", "history"])
    if entries["game"] != game:
        raise InvalidValue(f"it is a {brief(entries['game'])} game, not a {game!r} game")
    if entries["deck"] != deck.fingerprint:
        raise InvalidValue(
            f"it was played with another deck than {deck}: the fingerprint is"
            f" {brief(entries['deck'])}, not {brief(deck.fingerprint)}"
        )
    return entries


def _moved(state: State, entry: object, moves: Mapping[str, Sequence[str]]) -> State:
    kind = read.record(entry, ["kind"], [key for keys in moves.values() for key in keys])["kind"]
    if not isinstance(kind, str) or kind not in moves:
        raise unknown("kind of move", kind, moves)
    entries = read.record(entry, ["kind", *moves[kind]])
    arguments = [entries[key] for key in moves[kind]]
    if kind == "tie":
        arguments = read.array(entries["layouts"], 2, "layouts of a tie")
        if len(arguments) != 2:
            raise InvalidValue("a tie needs the layouts of both players")
    move: Callable[..., State] = getattr(state, kind)
    try:
        return move(*arguments)
    except InvalidClaim as error:  # A history holds only the claims that were accepted.
        raise IllegalMove(str(error)) from None
