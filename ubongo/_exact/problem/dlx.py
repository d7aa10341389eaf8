"""Knuth's DLX text, as his programs DLX1, DLX2 and DLX3 read it.

| A line that starts with a bar is a comment.
p q 2:3|r | x y        the items; "low:high|" or "times|" sets bounds; secondary ones come last
p x:A y                an option on each line; ":" gives a secondary item a colour
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from ubongo._base import limits
from ubongo._base.arrays import Ints
from ubongo._base.decoding import as_text
from ubongo._base.errors import InvalidFile, InvalidType
from ubongo._base.wording import brief, printable

from .reading import Colored

_NO_LIMIT = 2**31 - 1  # The format has no word for it, and other programs have no larger number.
_MOST_MISTAKES = 100
_ITEM = re.compile(r"(?:(?:([0-9]{1,18}):)?([0-9]{1,18})\|)?([^:|]+)")


class Parts(NamedTuple):
    """The arguments for an `ExactCover`."""

    options: list[list[Hashable]]
    items: list[str]
    secondary: list[str]
    bounds: dict[str, tuple[int, int | None]]


def read(content: str | bytes, name: str) -> Parts:
    if not isinstance(content, str | bytes):
        raise InvalidType(f"expected DLX text, not {brief(content)}")
    parts, text = Parts([], [], [], {}), as_text(content, name, limits.DLX_BYTES)
    if mistakes := list(islice(_mistakes_in_reading(text, parts), _MOST_MISTAKES)):
        raise InvalidFile(name, map(printable, mistakes))
    return parts


def resembles(text: str) -> bool:
    """Whether it begins as DLX text does, and not as a drawing, even if it has mistakes."""
    start = re.sub(r"(?m)^[ \t]*\|.*|(?<!\S)//.*|^/.*", "", text[: 2**22]).replace(" \\\n", " ")
    names = re.sub(r"(?<!\S)(?:[0-9]++:)?[0-9]++\||[:[$]\S*+", " ", start).split("\n", 999)[:999]
    lines = (re.findall(r"[^\s;|]+", line) for line in names if re.search(r"\w", line))
    items, *options = [*islice(lines, 9)] or [[]]
    if len(items) < 2 and not re.match(r"\s*(\w\s|\S*[|[])", start):  # Such as "ooo".
        return False
    named = set(items)
    known = [word in named for option in options for word in option]
    return 2 * len(named) > len(items) and 2 * sum(known) >= len(known) > 0


def _mistakes_in_reading(text: str, parts: Parts) -> Iterator[str]:
    """Fill in the parts."""
    lines = enumerate((line[0] for line in re.finditer("(?m)^.*", text)), 1)
    used = ((n, words) for n, line in lines if (words := line.split()) and words[0][0] != "|")
    if (first := next(used, None)) is None:
        yield "there are only comments; the first other line names the items"
        return
    if causes := list(_mistakes_in_items(first[1], parts)):
        yield from (f"line {first[0]}: {cause}" for cause in causes)
        return
    primary, secondary, entries = set(parts.items), set(parts.secondary), 0
    for number, words in used:
        limits.at_most(len(parts.options) + 1, limits.OPTIONS, "options")
        limits.at_most(entries := entries + len(words), limits.ENTRIES, "entries in the options")
        pairs = [word.partition(":") for word in words]
        parts.options.append([Colored(item, color) if color else item for item, _, color in pairs])
        for cause in islice(_mistakes_in_option(pairs, primary, secondary), 1):
            yield f"line {number}: {cause}"


def _mistakes_in_items(words: list[str], parts: Parts) -> Iterator[str]:
    limits.at_most(len(words), limits.ENTRIES, "items")
    names, seen = parts.items, set()
    for word in words:
        if word == "|" and names is parts.items:
            names = parts.secondary
        elif not (found := _ITEM.fullmatch(word)):
            yield f"{brief(word)} is no item; write 'name' or '2:3|name', and one ' | ' at most"
        elif found[3] in seen:
            yield f"the item {brief(found[3])} is named twice"
        else:
            names.append(found[3])
            seen.add(found[3])
            if found[2]:
                low, high = int(found[1] or found[2]), int(found[2])
                parts.bounds[found[3]] = low, None if high == _NO_LIMIT else high
                if low > high or names is parts.secondary:
                    yield f"{brief(word)}: bounds go from low to high, and before the ' | '"


def _mistakes_in_option(
    words: list[tuple[str, str, str]], primary: set[str], secondary: set[str]
) -> Iterator[str]:
    seen = set()
    for item, colon, color in words:
        if item not in primary and item not in secondary:
            yield f"unknown item {brief(item)}" + "; a comment needs its own line" * ("|" in item)
        if item in seen:
            yield f"the item {brief(item)} is in this option twice"
        if colon and (item in primary or not color):
            yield f"{brief(item + colon + color)}: ':' goes between a secondary item and its colour"
        seen.add(item)
    if primary.isdisjoint(seen):
        yield "an option needs an item that is not secondary"


def write(labels: Sequence[Hashable], low: Ints, high: Ints, options: list[list[Hashable]]) -> str:
    bounds = dict(zip(labels, zip(low.tolist(), high.tolist(), strict=True), strict=True))
    if not bounds or not all(options):  # A blank line would be skipped.
        never = next(name for name in (f"never{n or ''}" for n in count()) if name not in bounds)
        bounds[never], options = (0, 0), [option or [never] for option in options]
    colored = [one for option in options for one in option if isinstance(one, Colored)]
    names, colors = _names(bounds), _names(dict.fromkeys(one.color for one in colored))
    secondary = _secondary(bounds, options, {one.item for one in colored}, names)
    items = [_prefix(*bounds[item]) + name for item, name in names.items() if item not in secondary]
    items += ["|"] * bool(secondary) + [name for item, name in names.items() if item in secondary]
    lines = [*_key(names, "item"), *_key(colors, "colour"), " ".join(items)]
    for option in options:
        words = (
            f"{names[one.item]}:{colors[one.color]}" if isinstance(one, Colored) else names[one]
            for one in option
        )
        lines.append(" ".join(words))
    return "\n".join(lines) + "\n"


def _secondary(
    bounds: dict[Hashable, tuple[int, int]],
    options: list[list[Hashable]],
    colored: set[Hashable],
    names: dict[Hashable, str],
) -> set[Hashable]:
    """The items that go after the bar. One that is covered at most once may have to stay before."""
    secondary = {item for item, bound in bounds.items() if bound == (0, 1)}
    for option in options:
        if all(isinstance(one, Colored) or one in secondary for one in option):
            secondary -= set(option) - colored
    primary = [place for place, item in enumerate(bounds) if item not in secondary]
    if not primary or all(item == name for item, name in names.items()):  # Keep their order.
        secondary -= set(islice(bounds, max(primary, default=1))) - colored
    return secondary


def _prefix(low: int, high: int) -> str:
    high = max(low, min(high, _NO_LIMIT))
    return "" if low == high == 1 else f"{high}|" if low == high else f"{low}:{high}|"


def _names(labels: Iterable[Hashable]) -> dict[Hashable, str]:
    """A different name for each label. Text that the format can hold keeps its own."""
    names = {label: _plain(label) for label in labels}
    taken = {name for label, name in names.items() if label == name}
    for number, (label, name) in enumerate(names.items()):
        if label != name:
            while name in taken:
                name += f"~{number}"
            names[label] = name
            taken.add(name)
    return names


def _plain(label: Hashable) -> str:
    return re.sub("[ :|]", "_", printable(_as_text(label))) or "_"


def _as_text(label: Hashable) -> str:
    if isinstance(label, tuple):
        return ",".join(map(_as_text, label))
    return str(label) if isinstance(label, str | np.generic) else brief(label)


def _key(names: dict[Hashable, str], what: str) -> Iterator[str]:
    for label, name in names.items():
        if name != _as_text(label):
            yield f"| {what} {name} is {printable(brief(label))}"
