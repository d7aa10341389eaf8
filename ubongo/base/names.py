"""Names: checking them, and reading them as people type them."""

from __future__ import annotations

import re
from collections.abc import Collection, ItemsView, Iterable, Iterator, Mapping, ValuesView
from typing import TypeVar

from . import checks, limits
from .errors import InvalidValue, UnknownName
from .wording import brief, plural, printable

T = TypeVar("T")

_MOST_CHOICES = 40  # A message lists no more names than this.


def valid_name(name: object, kind: str) -> str:
    """The name of a tile or board, if it is text of a sensible length."""
    text = checks.instance(name, str, f"a {kind}'s name")
    if not text:
        raise InvalidValue(f"a {kind}'s name must not be empty")
    limits.at_most(len(text), limits.NAME_LENGTH, f"characters in a {kind}'s name")
    return str(text)


def unknown(kind: str, name: object, known: Collection[str]) -> UnknownName:
    """The error for a name that is not known, with the likely intention and the choices."""
    import difflib

    by_folded = {choice.casefold(): choice for choice in known}
    typed = name[: limits.NAME_LENGTH].casefold() if isinstance(name, str) else ""
    lookalike = typed.translate(str.maketrans("01", "oi"))  # The digits are read for O and I.
    if lookalike in by_folded:
        close = [lookalike]
    else:
        close = difflib.get_close_matches(typed, by_folded, n=1)
    guess = f" (did you mean {by_folded[close[0]]!r}?)" if close else ""
    choices = [printable(choice) for choice in list(known)[:_MOST_CHOICES]]
    if len(known) > _MOST_CHOICES:
        choices.append("...")
    return UnknownName(f"unknown {kind} {brief(name)}{guess}; choose from: {', '.join(choices)}")


def _meanings(typed: str, known: Collection[str]) -> list[str]:
    """The known names that this could be: itself, or else any in another letter case."""
    if typed in known:
        return [typed]
    return [name for name in known if name.casefold() == typed.casefold()]


def match_name(kind: str, typed: str, known: Collection[str]) -> str:
    """The name that was meant: an exact match, or the only one in another letter case."""
    meanings = _meanings(typed, known)
    if not meanings:
        raise unknown(kind, typed, known)
    if len(meanings) > 1:
        raise InvalidValue(f"{kind} {typed!r} could mean {' or '.join(map(repr, meanings))}")
    return meanings[0]


def split_words(typed: str, known: Collection[str]) -> list[str]:
    """The words of a tile list such as "A C E O" or "A, C, E, O"."""
    if typed in known:
        return [typed]
    return [word for word in re.split(r"[\s,]+", typed) if word]


def match_tiles(word: str, known: Collection[str]) -> tuple[str, ...]:
    """The tiles that a word means: one name, or a run such as "ACEO" with only one reading."""
    if word in known:
        return (word,)
    limits.at_most(len(word), limits.NAME_LENGTH, "characters in a run of tile names")
    readings = _readings_of_prefixes(word, known)
    if not word or not readings[-1]:
        understood = max(end for end, found in enumerate(readings) if found)
        are_letters = {len(name) for name in known if name} == {1}
        if are_letters and understood:  # Then it is clear which letter is wrong.
            raise UnknownName(f"in {word!r}, {unknown('tile', word[understood], known)}")
        raise unknown("tile", word, known)
    if len(readings[-1]) > 1:
        first, second = (" ".join(reading) for reading in readings[-1])
        raise InvalidValue(f"{word!r} could mean {first!r} or {second!r}; write the exact names")
    return readings[-1][0]


def _readings_of_prefixes(word: str, known: Collection[str]) -> list[list[tuple[str, ...]]]:
    """For each k, up to two ways to read `word[:k]` as names. Two tell "one" from "several"."""
    lengths = sorted({len(name) for name in known if name})
    readings: list[list[tuple[str, ...]]] = [[()]]
    for end in range(1, len(word) + 1):
        found = []
        for start in (end - length for length in lengths):
            if start >= 0 and readings[start]:
                for name in _meanings(word[start:end], known):
                    found += [(*before, name) for before in readings[start]]
        readings.append(found[:2])
    return readings


class NameMap(Mapping[str, T]):
    """An immutable, ordered mapping whose `KeyError` lists the names that it does have."""

    def __init__(self, kind: str, entries: Iterable[tuple[str, T]]) -> None:
        self._kind = kind
        self._entries = dict(entries)

    def __getitem__(self, name: str) -> T:
        try:
            return self._entries[name]
        except (KeyError, TypeError):
            raise unknown(self._kind, name, self._entries) from None

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def items(self) -> ItemsView[str, T]:
        return self._entries.items()

    def values(self) -> ValuesView[T]:
        return self._entries.values()

    def __len__(self) -> int:
        return len(self._entries)

    def __hash__(self) -> int:
        return hash(frozenset(self._entries.items()))

    def __repr__(self) -> str:
        return f"<{plural(len(self), self._kind)}: {brief(list(self))}>"
