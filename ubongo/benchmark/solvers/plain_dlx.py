"""A problem as the plainest DLX text that has as many solutions, for a program to race on.

It has no labels, comments or costs. Knuth's programs take eight characters for a word and one for a
colour, so names are as short as can be, and each item has colours of its own.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count, islice, product
from string import ascii_letters, digits
from typing import TypeAlias

from ubongo.exact.problem.exact_cover import ExactCover

Option: TypeAlias = list[tuple[int, int]]  # An option's items, each with its colour or with 0.
Bounds: TypeAlias = tuple[int, int]  # The least and the most times that an item may be covered.

_EXACTLY_ONCE = (1, 1)
_AT_MOST_ONCE = (0, 1)
_COLOR_LETTERS = ascii_letters + digits + "!#%&()*+,.=?@^_{}~"  # No dialect gives these a meaning.


def plain_dlx(problem: ExactCover) -> str:
    """The problem's text: a line of items, and then a line for each option."""
    bounds = list(zip(problem.low.tolist(), problem.high.tolist(), strict=True))
    options = _usable_options(problem)
    secondary = _secondary_items(bounds, options)
    primary = [item for item, (_, high) in enumerate(bounds) if high and item not in secondary]
    if not primary:  # The text needs one, and an option that is always chosen changes no count.
        new_item = len(bounds)
        bounds.append(_EXACTLY_ONCE)
        primary.append(new_item)
        options.append([(new_item, 0)])

    # Bounds are part of an item's word, so the items that have them get the shortest names.
    bounded_first = sorted(primary, key=lambda item: bounds[item] == _EXACTLY_ONCE)
    names = dict(zip(bounded_first + sorted(secondary), _words(ascii_letters), strict=False))

    uses = Counter(item for option in options for item, _ in option)
    heading = [_prefix(*bounds[item], uses[item]) + names[item] for item in primary]
    if secondary:
        heading.append("|")
        heading += [names[item] for item in sorted(secondary)]
    lines = [heading, *_spelt(options, names)]
    return "".join(" ".join(line) + "\n" for line in lines)


def _spelt(options: list[Option], names: dict[int, str]) -> Iterator[list[str]]:
    """Each option's words. An item's colours are named in the order in which they first appear."""
    unused_colors: defaultdict[int, Iterator[str]] = defaultdict(lambda: _words(_COLOR_LETTERS))
    words = {(item, 0): name for item, name in names.items()}
    for option in options:
        for item, color in option:
            if (item, color) not in words:
                words[item, color] = f"{names[item]}:{next(unused_colors[item])}"
        yield [words[entry] for entry in option]


def _usable_options(problem: ExactCover) -> list[Option]:
    """The options, less those that are empty or hold an item that may not be covered."""
    colors = iter(problem.colors.tolist())
    high = problem.high.tolist()
    options = []
    for items in problem.numbered_options():
        option = list(zip(items, islice(colors, len(items)), strict=True))
        if items and all(high[item] for item in items):
            options.append(option)
    return options


def _secondary_items(bounds: list[Bounds], options: list[Option]) -> set[int]:
    """The items that go after the bar.

    Knuth's programs drop an option that has only such items, so one of its items is made primary.
    """
    secondary = {item for item, bound in enumerate(bounds) if bound == _AT_MOST_ONCE}
    colored = {item for option in options for item, color in option if color}
    for option in options:
        items = {item for item, _ in option}
        if items <= secondary:
            secondary.remove(min(items - colored))
    return secondary


def _prefix(low: int, high: int, uses: int) -> str:
    """The text of an item's bounds, which goes before its name.

    `uses` is the number of options that hold the item. A bound past that is cut down, as it says no
    more than a small one would.
    """
    low = min(low, uses + 1)
    high = max(min(high, uses), low, 1)
    if low != high:
        return f"{low}:{high}|"
    return "" if high == 1 else f"{high}|"


def _words(alphabet: str) -> Iterator[str]:
    """Every word of these characters, shortest first."""
    for length in count(1):
        yield from map("".join, product(alphabet, repeat=length))
