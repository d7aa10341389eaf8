"""The seal on a printed set. It says what the set was made from, and shows any later edit."""

from __future__ import annotations

import hashlib
import json

from ubongo._model.deck import Deck
from ubongo._render.pages import PREAMBLE


def opening_of(deck: Deck, proofread: bool) -> str:
    """The start of every set, or of every sheet for proofreading, that is printed from a deck."""
    tiles = [[name, tile.color, deck.tiles.copies[name]] for name, tile in deck.tiles.items()]
    source = _digest(json.dumps([deck.fingerprint, deck.name, tiles]).encode())
    kind = "proofreading" if proofread else "set"
    return f'{PREAMBLE}<meta name="ubongo-source" content="{kind} {source}">\n'


def sealed(html: str, opening: str) -> str:
    """The document with that start, and a last line that holds a digest of all before it."""
    content = opening + html.removeprefix(PREAMBLE)
    return content + _last_line(content.encode()).decode()


def is_intact(document: bytes) -> bool:
    """Whether a document is sealed, and has not been changed since."""
    content = document[: -len(_last_line(b""))]
    return document == content + _last_line(content)


def _last_line(content: bytes) -> bytes:
    return f"<!-- sha256 {_digest(content)} -->\n".encode()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
