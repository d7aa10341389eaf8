"""Saved games: JSON with a format number, the deck's fingerprint, the settings and the history.

No state is saved. Loading starts a game with the settings and makes each move again.

A game is written in format 3, and every format is read. Format 2 added one setting to each game,
and the times of a solo game's rolls and give-ups. Format 3 added a solo game with no time limit.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidValue
from ubongo.base.wording import brief
from ubongo.formats import json_read
from ubongo.formats.deck import deck_or_built_in
from ubongo.formats.json_write import to_data
from ubongo.model.deck import Deck

from .event import Event, read_event
from .history import History, State
from .refusals import IllegalMove, InvalidClaim

FORMAT = 3


class GameKind(NamedTuple):
    """What a saved duel or solo game calls itself, and which settings it has."""

    name: str
    needed_settings: list[str]
    # The settings that earlier releases may leave out, each with the value that it then has.
    default_settings: dict[str, int]


# These defaults say what old files mean, so they stay even if those of a new game change.
DUEL = GameKind("duel", ["side", "handicap"], {"points": 5})
SOLO = GameKind("solo", ["side", "seconds"], {"boards": 9})


def write(kind: GameKind, deck: Deck, settings: Mapping[str, object], history: History) -> str:
    """Return the text of a saved game."""
    content = {
        "format": FORMAT,
        "game": kind.name,
        "deck": deck.fingerprint,
        "settings": settings,
        "history": [_history_entry(event) for event in history],
    }
    text = json.dumps(content, separators=(",", ":"))
    limits.at_most(len(text), limits.FILE_BYTES, "characters in a saved game")
    return text


def _history_entry(event: Event) -> dict[str, Any]:
    """Return an event as it is saved: with only the keys that its kind of move uses."""
    entry: dict[str, Any] = {"kind": event.kind, "roll": event.roll, "player": event.player}
    if event.kind == "claim":
        entry["placements"] = to_data(event.layouts[0])
    elif event.kind == "tie":
        entry["layouts"] = [to_data(layout) for layout in event.layouts]
    entry["at"] = event.at
    return {key: value for key, value in entry.items() if value is not None}


def load(
    kind: GameKind, text: str | bytes, deck: Deck | None, start: Callable[..., State]
) -> State:
    """Call `start(deck, **settings)`, make each saved move, and return the last state."""
    deck = deck_or_built_in(deck)
    with json_read.at("saved game"):
        content = _checked_content(json_read.parse(text), kind, deck)
        with json_read.at("settings"):
            given = json_read.record(
                content["settings"], kind.needed_settings, kind.default_settings
            )
            settings = {**kind.default_settings, **given}
            state = start(deck, **settings)
        entries = json_read.array(content["history"], limits.EVENTS, "moves")
        for number, entry in enumerate(entries, 1):
            with json_read.at(f"move {number}"):
                try:
                    state = state.apply(read_event(entry))
                except InvalidClaim as error:  # A history holds only the claims that were accepted.
                    raise IllegalMove(str(error), reason=error.reason) from None
    return state


def _checked_content(data: Any, kind: GameKind, deck: Deck) -> Mapping[str, Any]:
    """Return a saved game's top object, if its format, its kind and its deck are right."""
    # The format is checked before the keys, because a newer format may have other keys.
    if isinstance(data, dict) and "format" in data:
        version = checks.integer(data["format"], "the format", 1)
        if version > FORMAT:
            raise InvalidValue(
                f"it has format {brief(version)}, newer than format {FORMAT} that this"
                " release reads; upgrade ubongo"
            )
    content = json_read.record(data, ["format", "game", "deck", "settings", "history"])
    if content["game"] != kind.name:
        raise InvalidValue(f"it is a {brief(content['game'])} game, not a {kind.name!r} game")
    if content["deck"] != deck.fingerprint:
        raise InvalidValue(
            f"it was played with another deck than {deck}: the fingerprint is"
            f" {brief(content['deck'])}, not {brief(deck.fingerprint)}"
        )
    return content
