"""Saved games: a format number, the deck's fingerprint, the settings and the history.

Format 2 adds one setting to each game, and the times of a solo game's rolls and give-ups. Format 3
adds a solo game with no limit. A game is written in the oldest format that can hold it.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidValue
from ubongo.base.wording import brief
from ubongo.formats import json_read as read
from ubongo.formats.deck import deck_or_built_in
from ubongo.formats.json_write import to_data
from ubongo.model.deck import Deck

from .event import Event
from .history import History, State
from .refusals import IllegalMove, InvalidClaim

FORMAT = 3


class Kind(NamedTuple):
    name: str
    settings: list[str]
    implied: dict[str, int]  # The settings that were fixed in format 1.


DUEL = Kind("duel", ["side", "handicap"], {"points": 5})
SOLO = Kind("solo", ["side", "seconds"], {"boards": 9})


def write(kind: Kind, deck: Deck, history: History, **settings: object) -> str:
    kept = dict(setting for setting in settings.items() if setting not in kind.implied.items())
    timed = any(event.at is not None and event.kind != "claim" for event in history)
    version = 2 if timed or len(kept) > len(kind.settings) else 1
    content = {
        "format": 3 if None in kept.values() else version,
        "game": kind.name,
        "deck": deck.fingerprint,
        "settings": kept,
        "history": [_entry(event) for event in history],
    }
    text = json.dumps(content, separators=(",", ":"))
    limits.at_most(len(text), limits.FILE_BYTES, "characters in a saved game")
    return text


def _entry(event: Event) -> dict[str, Any]:
    entry: dict[str, Any] = {"kind": event.kind, "roll": event.roll, "player": event.player}
    if event.kind == "claim":
        entry["placements"] = to_data(event.layouts[0])
    elif event.kind == "tie":
        entry["layouts"] = [to_data(layout) for layout in event.layouts]
    return {key: value for key, value in (entry | {"at": event.at}).items() if value is not None}


def load(kind: Kind, text: str | bytes, deck: Deck | None, start: Callable[..., State]) -> State:
    """Start a game, and make each saved move."""
    deck = deck_or_built_in(deck)
    with read.at("saved game"):
        content = _checked(read.parse(text), kind.name, deck)
        with read.at("settings"):
            settings = read.record(content["settings"], kind.settings, kind.implied)
            state = start(deck, **{**kind.implied, **settings})
        for number, entry in enumerate(read.array(content["history"], limits.EVENTS, "moves"), 1):
            with read.at(f"move {number}"):
                try:
                    state = state.apply(read.from_data(Event, entry))
                except InvalidClaim as error:  # A history holds only the claims that were accepted.
                    raise IllegalMove(str(error), reason=error.reason) from None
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
