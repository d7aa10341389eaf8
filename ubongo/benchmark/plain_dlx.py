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

Option: TypeAlias = list[tuple[int, int]]  # Each of its items, with a colour or 0.

_COLORS = ascii_letters + digits + "!#%&()*+,.=?@^_{}~"  # No dialect gives these a meaning.


def plain_dlx(problem: ExactCover) -> str:
    bounds = list(zip(problem.low.tolist(), problem.high.tolist(), strict=True))
    options = _usable_options(problem)
    secondary = _secondary_items(bounds, options)
    primary = [item for item, (_, high) in enumerate(bounds) if high and item not in secondary]
    if not primary:  # The text needs one, and an option that is always chosen changes no count.
        primary.append(len(bounds))
        options.append([(len(bounds), 0)])
        bounds.append((1, 1))

    # Bounds are part of an item's word, so the items that have them get the shortest names.
    in_order = sorted(primary, key=lambda item: bounds[item] == (1, 1)) + sorted(secondary)
    names = dict(zip(in_order, _words(ascii_letters), strict=False))
    uses = Counter(item for option in options for item, _ in option)
    heading = [_prefix(*bounds[item], uses[item]) + names[item] for item in primary]
    if secondary:
        heading += ["|", *(names[item] for item in sorted(secondary))]

    unused_colors = defaultdict[int, Iterator[str]](lambda: _words(_COLORS))
    words = {(item, 0): name for item, name in names.items()}
    for option in options:
        for item, color in option:
            if (item, color) not in words:
                words[item, color] = f"{names[item]}:{next(unused_colors[item])}"
    lines = [heading, *([words[entry] for entry in option] for option in options)]
    return "".join(" ".join(line) + "\n" for line in lines)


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


def _secondary_items(bounds: list[tuple[int, int]], options: list[Option]) -> set[int]:
    """The items that go after the bar. Knuth drops an option that holds no other."""
    secondary = {item for item, bound in enumerate(bounds) if bound == (0, 1)}
    colored = {item for option in options for item, color in option if color}
    for option in options:
        items = {item for item, _ in option}
        if items <= secondary:
            secondary.remove(min(items - colored))
    return secondary


def _prefix(low: int, high: int, uses: int) -> str:
    """An item's bounds. Past the number of options that hold it, all bounds say the same."""
    low = min(low, uses + 1)
    high = max(min(high, uses), low, 1)
    if low != high:
        return f"{low}:{high}|"
    return "" if high == 1 else f"{high}|"


def _words(alphabet: str) -> Iterator[str]:
    """Every word of these characters, shortest first."""
    for length in count(1):
        yield from map("".join, product(alphabet, repeat=length))
