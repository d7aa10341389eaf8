"""A list of tile names, as it is typed in a deck's roll or on a problem file's line."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from ubongo.base import limits
from ubongo.base.files.text import Mistakes
from ubongo.base.names import match_tiles, split_words
from ubongo.base.wording import brief


def read_tile_list(
    value: object, known_names: Collection[str], mistakes: Mistakes, place: str
) -> tuple[str, ...]:
    """Return the names in "A C E O", "A, C, E, O", "ACEO" or a list of such texts.

    Whatever cannot be read is left out, and is added to `mistakes` under `place`.
    """
    texts: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        mistakes.add(place, f'expected tile names such as "A C E O", not {brief(value)}')
        return ()
    words = [word for text in texts for word in split_words(text, known_names)]
    if not words:
        mistakes.add(place, "no tiles are named")
    names: list[str] = []
    for word in words:
        with mistakes.at(place):
            names += match_tiles(word, known_names)
            limits.at_most(len(names), limits.TILE_COPIES, "tiles")
    return tuple(names)
