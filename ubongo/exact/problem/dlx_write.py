"""Writing a problem as Knuth's DLX text, which `dlx_read.py` describes.

The text has the same solutions as the problem, with the same option numbers, both for our reader
and for Knuth's programs. A label that the format cannot hold is renamed, with a comment.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias

import numpy as np

from ubongo.base.wording import brief, printable

from . import dialects
from .parts import AT_MOST_ONCE, Bound
from .reading import Colored

Option: TypeAlias = list[Hashable]  # Each entry is an item's label, or is `Colored`.
Names: TypeAlias = dict[Hashable, str]  # Each label has the word that stands for it in the text.

_LARGEST_BOUND = 9_999_999  # DLX3 takes no larger one.


def write(bounds: dict[Hashable, Bound], options: list[Option], costs: Sequence[int] | None) -> str:
    """Return the text of a problem. `bounds` has every item, in order."""
    # DLX3 has no bound of 0. So an option that can never be chosen is emptied, and each empty
    # option is written as one extra secondary item: see `dialects.NEVER_CHOSEN_COMMENT`.
    unusable = {item for item, (_, high) in bounds.items() if high == 0}
    options = [option if unusable.isdisjoint(option) else [] for option in options]
    has_empty_options = not all(options)
    if not bounds:  # A text must name some item.
        bounds = {"none": (0, 0)}

    entries = [entry for option in options for entry in option]
    uses = Counter(entry.item if isinstance(entry, Colored) else entry for entry in entries)
    colored_entries = [entry for entry in entries if isinstance(entry, Colored)]
    colors = dict.fromkeys(entry.color for entry in colored_entries)
    item_names = _made_distinct({item: _word_for(item, is_held=item in uses) for item in bounds})
    color_names = _made_distinct({color: _word_for(color, is_held=True) for color in colors})
    never = _name_of_the_never_chosen(item_names)

    colored_items = {entry.item for entry in colored_entries}
    secondary = _items_after_the_bar(bounds, options, colored_items, item_names)
    before_the_bar = []
    after_the_bar = [never] if has_empty_options else []
    for item, name in item_names.items():
        if item in secondary:
            after_the_bar.append(name)
        else:
            before_the_bar.append(_bound_prefix(bounds[item], uses[item]) + name)
    item_words = [*before_the_bar, "|", *after_the_bar] if after_the_bar else before_the_bar
    item_line = " ".join(item_words)

    lines = [dialects.NEVER_CHOSEN_COMMENT + never] if has_empty_options else []
    lines += _comments_on_renaming(item_names, "item")
    lines += _comments_on_renaming(color_names, "colour")
    begins_like_miniexact = not lines and dialects.MINIEXACT_HEADER.match(item_line)
    if begins_like_miniexact or any(";" in name for name in color_names.values()):
        lines.append(dialects.KNUTHS_FORM_COMMENT)
    lines.append(item_line)
    for number, option in enumerate(options):
        line = _option_line(option, item_names, color_names) if option else never
        lines.append(line if costs is None else f"{line} |{costs[number]}")
    return "\n".join(lines) + "\n"


def _option_line(option: Option, item_names: Names, color_names: Names) -> str:
    words = []
    for entry in option:
        if isinstance(entry, Colored):
            words.append(f"{item_names[entry.item]}:{color_names[entry.color]}")
        else:
            words.append(item_names[entry])
    return " ".join(words)


def _items_after_the_bar(
    bounds: dict[Hashable, Bound], options: list[Option], colored: set[Hashable], names: Names
) -> set[Hashable]:
    """Return the items that are written as secondary.

    An item that is covered at most once can also be written as a primary one, "0:1|x", unless it
    is `colored`. That is done where the text would otherwise lose something.
    """
    secondary = {item for item, bound in bounds.items() if bound == AT_MOST_ONCE}
    # An option with only secondary items would be dropped.
    for option in options:
        if all(isinstance(entry, Colored) or entry in secondary for entry in option):
            secondary -= set(option) - colored

    primary_places = [place for place, item in enumerate(bounds) if item not in secondary]
    if not primary_places:
        n_kept_in_place = 1  # A line that began with the bar would be a comment.
    elif all(item == name for item, name in names.items()):
        # No item is renamed, so the problem is read back equal if the items keep their order.
        n_kept_in_place = primary_places[-1]
    else:
        n_kept_in_place = 0
    return secondary - (set(islice(bounds, n_kept_in_place)) - colored)


def _bound_prefix(bound: Bound, uses: int) -> str:
    """Return what goes before the name of a primary item that is in `uses` options."""
    low, high = bound
    if not 0 < high <= _LARGEST_BOUND:
        # The item cannot be covered more than `uses` times, so these smaller bounds mean the same.
        low = min(low, uses + 1)
        high = max(low, uses, 1)
    if low != high:
        return f"{low}:{high}|"
    return "" if high == 1 else f"{high}|"


def _word_for(label: Hashable, is_held: bool) -> str:
    """Return a label as a word with no mark of the format in it.

    A word that starts with "//" would be read as a comment, unless some option holds it.
    """
    marks = "[ :|]" if is_held else "[ :|]|^//"
    word = re.sub(marks, "_", printable(_as_text(label)))
    return word or "_"


def _as_text(label: Hashable) -> str:
    if isinstance(label, tuple):
        return ",".join(map(_as_text, label))
    return str(label) if isinstance(label, str | np.generic) else brief(label)


def _made_distinct(words: Names) -> Names:
    """Return the words with suffixes where they clash. A label that is its own word keeps it."""
    taken = {word for label, word in words.items() if label == word}
    names = {}
    for number, (label, name) in enumerate(words.items()):
        if label != name:
            while name in taken:
                name += f"~{number}"
            taken.add(name)
        names[label] = name
    return names


def _name_of_the_never_chosen(item_names: Names) -> str:
    """Return the first of "never", "never1", "never2"... that is no item's name."""
    taken = set(item_names.values())
    name = "never"
    suffix = 0
    while name in taken:
        suffix += 1
        name = f"never{suffix}"
    return name


def _comments_on_renaming(names: Names, what: str) -> Iterator[str]:
    for label, name in names.items():
        if name != _as_text(label):
            yield f"| {what} {name} is {printable(brief(label))}"
