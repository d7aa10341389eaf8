"""Knuth's DLX text, as his programs DLX1, DLX2, DLX3 and DLX5 read it.

| A line that starts with a bar is a comment.
p q 2:3|r | x y        the items; "low:high|" or "times|" sets bounds; secondary ones come last
p x:A y                an option on each line; ":" gives a secondary item a colour
q r |7                 "|" and a number is the option's cost; several add up
"""

import re
import warnings
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, count, islice, repeat

import numpy as np

from ubongo.base import limits
from ubongo.base.arrays import Ints, repeated
from ubongo.base.errors import InvalidFile, InvalidType
from ubongo.base.files.decoding import as_text
from ubongo.base.wording import brief, plural, printable

from . import dialects, words
from .reading import UNBOUNDED, Colored

_NO_LIMIT = 2**31 - 1  # As a high bound. The format has no word for it.
_MOST_FOR_DLX3 = 9_999_999
_MOST_MISTAKES = 100
_UNKNOWN, _COST = -1, -2  # In place of an item's number.
_SOME_ITEMS = re.compile(r"(?s:.{1,262144})\S*")
_SOME_OPTIONS = re.compile(r"(?s:.{1,262144}).*")
_A_COST = re.compile(rf"[|$][+-]?[0-9]{{1,{limits.COST_DIGITS}}}")
_BOUNDS = [  # As Knuth, aaw/cover and miniexact write them.
    r"(?:(?P<low>[0-9]{1,18}):)?(?P<high>[0-9]{1,18})\|(?P<name>[^:|]++)",
    r"(?P<name>[^:|[]++)\[(?P<low>[0-9]{1,18}):(?P<high>[0-9]{1,18})\]",
    r"(?![0-9]++:)(?P<name>[^:|]++):(?:(?P<low>[0-9]{1,18})[:;])?(?P<high>[0-9]{1,18})",
]
_TWO_WAYS = "could be Knuth's bounds, or xcover's two items and a bar; put spaces around a bar"
# DLX3 has no bound of 0. It skips the options of such an item, and this line makes us keep them.
_BARRED = "| Options are never chosen if they hold "
# miniexact has no comments, so a text that has one is not taken for miniexact's.
_NOT_MINIEXACT = "| This is Knuth's form"


def read(content: str | bytes, name: str) -> "Reading":
    if not isinstance(content, str | bytes):
        raise InvalidType(f"expected DLX text, not {brief(content)}")
    text = as_text(content, name, limits.DLX_BYTES)
    reading = _first_sound_reading(text, name)
    if not dialects.has_comments(text):
        reading = _unless_miniexact(reading, text, name)
    if reading.dropped:
        options = plural(sum(reading.dropped.values()), "option")
        cause = f"dropped {options} with only secondary items, from line {min(reading.dropped)} on"
        warnings.warn(f"{name}: {cause}", stacklevel=4)
    return reading


def _first_sound_reading(text: str, name: str) -> "Reading":
    """The text in the first dialect in which it has no mistake."""
    tried = None
    for dialect, plain in enumerate(dialects.readings(text)):
        if plain == tried:
            continue
        reading = Reading(plain, dialect, text)
        mistakes = list(islice(reading.mistakes(), _MOST_MISTAKES))
        if not mistakes:
            return reading
        may_have_other_bounds = not reading.has_items and ":" in plain
        tried = None if may_have_other_bounds else plain
    raise InvalidFile(name, map(printable, mistakes))


def _unless_miniexact(reading: "Reading", text: str, name: str) -> "Reading":
    """Settle a text that is sound as Knuth's, and may be sound as miniexact's too.

    miniexact's own first line decides for it, as Knuth would find items there that no option holds.
    A ";" that could end an option or be part of a colour is refused, if that changes the problem.
    """
    has_first_line = dialects.MINIEXACT.match(reading.text)
    doubtful = [color for color in reading.palette if ";" in color]
    if not has_first_line and not doubtful:
        return reading
    *_, (dialect, plain) = enumerate(dialects.readings(text))
    other = Reading(plain, dialect, text)
    if any(other.mistakes()):
        return reading
    if has_first_line or all(map(np.array_equal, reading.arrays(), other.arrays())):
        return other
    cause = (
        f"the ';' in the colour {brief(doubtful[0])} could end an option, as in miniexact; if it"
        f" does, put a space before it, and if not, begin the text with {_NOT_MINIEXACT!r}"
    )
    raise InvalidFile(name, [cause])


class Reading:
    """The parts of a problem, which `mistakes` fills in from a text in the form of `dialects`."""

    def __init__(self, text: str, dialect: int, as_written: str) -> None:
        self.text = text
        self.has_items = True  # Until there is a mistake in their line.
        self.items: dict[str, int] = {}
        self.bounds: dict[int, tuple[int, int]] = {}
        self.palette = {"": 0}
        self.blocks = [(np.zeros(0, np.int64),) * 3]  # The options' sizes, entries and colours.
        self.primary = -1  # How many items come before the bar, once that is known.
        self.dropped = Counter[int]()  # How many options of a block, by the line of the first.
        self._n_options = 0
        self._costs = Counter[int]()  # By option.
        self._forms = _BOUNDS[: dialect + 1]
        self._barred = re.match(re.escape(_BARRED) + r"(\S+)", as_written)
        self._is_xcover = bool(dialect and dialects.XCOVER.match(as_written))
        self._glued: dict[str, str] = {}  # "4|a", by its "4".

    @property
    def costs(self) -> tuple[int, ...] | None:
        """Each option's cost, or None if the text gives none."""
        if not self._costs:
            return None
        return tuple([self._costs.get(option, 0) for option in range(self._n_options)])

    def arrays(self) -> list[Ints]:
        """The sizes of all the options, their entries, and the entries' colours."""
        return [np.concatenate(parts) for parts in zip(*self.blocks, strict=True)]

    def mistakes(self) -> Iterator[str]:
        text = self.text
        if not (head := dialects.ITEM_LINE.match(text)) or not head[2]:
            yield "there are only comments; the first other line names the items"
            return
        line = head[1].count("\r")
        _refuse_too_many_items(text, *head.span(2))
        for some in _SOME_ITEMS.finditer(text, *head.span(2)):
            for cause in self._mistakes_in_items(some[0].split()):
                self.has_items = False
                yield f"line {line}: {cause}"
            limits.at_most(len(self.items), limits.ENTRIES, "items")
        if self.primary < 0:
            self.primary = len(self.items)
        if self._barred and self.items.get(self._barred[1]) == self.primary:
            self.bounds[self.primary], self.primary = (0, 0), self.primary + 1
        line = text.count("\r", 0, head.end())
        entries = 0
        for some in _SOME_OPTIONS.finditer(text, head.end()) if self.has_items else ():
            yield from self._mistakes_in_options(some[0], line)
            line += some[0].count("\r")
            sizes, items, _ = self.blocks[-1]
            self._n_options += len(sizes)
            entries += len(items)
            limits.at_most(self._n_options, limits.OPTIONS, "options")
            limits.at_most(entries, limits.ENTRIES, "entries in the options")

    def _mistakes_in_items(self, names: list[str]) -> Iterator[str]:
        for name in names:
            if ":" in name or "|" in name:
                yield from self._mistakes_in_bounds_or_bar(name)
            elif name in self.items:
                yield f"the item {brief(name)} is named twice"
            else:
                self.items[name] = len(self.items)

    def _mistakes_in_bounds_or_bar(self, word: str) -> Iterator[str]:
        before, bar, after = word.partition("|")
        if found := next(filter(None, map(re.fullmatch, self._forms, repeat(word))), None):
            low, high = int(found["low"] or found["high"]), int(found["high"])
            if low > high or self.primary >= 0:
                yield f"{brief(word)}: bounds go from low to high, and before the ' | '"
            if before.isdigit():
                self._glued[before] = word
                yield from [f"{brief(word)} {_TWO_WAYS}"] * self._is_xcover
            high = UNBOUNDED if high == _NO_LIMIT else high
            self.bounds[len(self.items)] = min(low, UNBOUNDED), min(high, UNBOUNDED)
            yield from self._mistakes_in_items([found["name"]])
        elif bar and self.primary < 0:
            yield from self._mistakes_in_items(before.split())
            self.primary = len(self.items)
            yield from self._mistakes_in_items(after.split())
        elif re.fullmatch("[0-9]+:[0-9:;]+", word):
            yield f"{brief(word)} could lack its '|name', or be miniexact's bounds on a number"
        else:
            yield f"{brief(word)} is no item; write 'name' or '2:3|name', and one ' | ' at most"

    def _mistakes_in_options(self, text: str, line: int) -> Iterator[str]:
        """Arrays find the lines that may be wrong, and only those are read word by word."""
        spellings, numbers, sizes = words.split(text, "entries in the options")
        meanings = np.zeros((2, len(spellings)), np.int64)  # Each one's item and colour.
        meanings[0] = list(map(self.items.get, spellings, repeat(_UNKNOWN)))
        if others := np.flatnonzero(meanings[0] < 0).tolist():
            pairs = chain.from_iterable([self._meaning(spellings[at]) for at in others])
            meanings[:, others] = np.fromiter(pairs, np.int64).reshape(-1, 2).T
        items, colors = meanings.take(numbers, axis=1)
        owners, width = repeated(np.arange(len(sizes), dtype=np.int64), sizes), len(self.items) + 2
        keys = np.sort(owners * width + items + 2)
        repeats = keys[1:][keys[1:] == keys[:-1]]
        twice = repeats[repeats % width != _COST + 2] // width
        is_kept, is_suspect = np.zeros((2, len(sizes)), bool)
        is_suspect[twice] = is_suspect[owners[items == _UNKNOWN]] = True
        is_kept[owners[(items >= 0) & (items < self.primary)]] = True
        suspects, dropped = np.flatnonzero(is_suspect), np.flatnonzero(~is_kept & (sizes > 0))
        options = text.split("\n") if len(suspects) or len(dropped) else []

        def line_of(option: int) -> int:
            indent = options[option].removesuffix(options[option].lstrip())
            return line + "".join([*options[:option], indent]).count("\r")

        for option in suspects.tolist():
            for cause in islice(self._mistakes_in_option(options[option]), 1):
                yield f"line {line_of(option)}: {cause}"
        if len(dropped):
            self.dropped[line_of(dropped[0])] += len(dropped)
        if _COST in meanings[0]:
            is_cost = is_kept[owners] & (items == _COST)
            option_numbers = self._n_options + is_kept.cumsum() - 1
            payers = option_numbers[owners[is_cost]].tolist()
            for option, word in zip(payers, numbers[is_cost].tolist(), strict=True):
                self._costs[option] += int(spellings[word][1:])
        if len(dropped) or _COST in meanings[0]:
            stays = is_kept[owners] & (items != _COST)
            sizes = np.bincount(owners[stays].astype(np.intp), minlength=len(sizes))
            items, colors = items[stays], colors[stays]
        self.blocks.append((sizes[is_kept].astype(np.int64), items, colors))

    def _meaning(self, word: str) -> tuple[int, int]:
        """The item and the colour of a word that is not just an item."""
        name, _, color = word.partition(":")
        if color and (item := self.items.get(name, _UNKNOWN)) >= self.primary:
            return item, self.palette.setdefault(color, len(self.palette))
        return _COST if _A_COST.fullmatch(word) else _UNKNOWN, 0

    def _mistakes_in_option(self, text: str) -> Iterator[str]:
        seen = set()
        for word in (found[0] for found in re.finditer(r"\S+", text)):
            item, colon, color = word.partition(":")
            if item in self.items:
                if item in seen:
                    yield f"the item {brief(item)} is in this option twice"
                if colon and (self.items[item] < self.primary or not color):
                    yield f"{brief(word)}: ':' goes between a secondary item and its colour"
                seen.add(item)
            elif item in self._glued:
                yield f"it holds {brief(item)}, so {brief(self._glued[item])} {_TWO_WAYS}"
            elif _A_COST.fullmatch(word):
                continue
            elif re.match(r"[|$][+-]?\.?[0-9]", word):
                digits = f"{limits.COST_DIGITS:,} digits"
                yield f"{brief(word)}: a cost is a whole number, of at most {digits}"
            else:
                advice = "; a comment needs its own line" if "|" in item else ""
                yield f"unknown item {brief(item)}{advice}"


def _refuse_too_many_items(text: str, start: int, end: int) -> None:
    """Counting the words of the items' line takes a twentieth of the time of numbering them."""
    if end - start > limits.ENTRIES:
        n_words = sum(len(some[0].split()) for some in _SOME_ITEMS.finditer(text, start, end))
        limits.at_most(n_words - 1, limits.ENTRIES, "items")  # One word may be the bar.


def write(
    labels: Sequence[Hashable],
    low: Ints,
    high: Ints,
    options: list[list[Hashable]],
    costs: Sequence[int] | None = None,
) -> str:
    bounds = dict(zip(labels, zip(low.tolist(), high.tolist(), strict=True), strict=True))
    unusable = {item for item, bound in bounds.items() if not bound[1]}
    options = [option if unusable.isdisjoint(option) else [] for option in options]
    bounds = bounds or {"none": (0, 0)}
    uses = Counter(one.item if isinstance(one, Colored) else one for row in options for one in row)
    colored = [one for option in options for one in option if isinstance(one, Colored)]
    names = _names({item: _plain(item, is_held=item in uses) for item in bounds})
    colors = _names({color: _plain(color) for color in dict.fromkeys(x.color for x in colored)})
    never = next(name for n in count() if (name := f"never{n or ''}") not in names.values())
    secondary = _secondary(bounds, options, {one.item for one in colored}, names)
    first = [_prefix(*bounds[one], uses[one]) + names[one] for one in names if one not in secondary]
    last = [never] * (not all(options)) + [names[item] for item in names if item in secondary]
    lines = [_BARRED + never] * (not all(options)) + [*_key(names, "item"), *_key(colors, "colour")]
    lines.append(" ".join(first + ["|"] * bool(last) + last))
    if dialects.MINIEXACT.match(lines[0]) or any(";" in color for color in colors.values()):
        lines.insert(-1, _NOT_MINIEXACT)
    for number, option in enumerate(options):
        entries = (
            f"{names[one.item]}:{colors[one.color]}" if isinstance(one, Colored) else names[one]
            for one in option
        )
        line = " ".join(entries) or never
        lines.append(line if costs is None else f"{line} |{costs[number]}")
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


def _prefix(low: int, high: int, uses: int) -> str:
    """Past the number of options that hold an item, all bounds say the same."""
    if not 0 < high <= _MOST_FOR_DLX3:
        low = min(low, uses + 1)
        high = max(low, uses, 1)
    return "" if low == high == 1 else f"{high}|" if low == high else f"{low}:{high}|"


def _names(names: dict[Hashable, str]) -> dict[Hashable, str]:
    """Make the labels' names all different. Text that the format can hold keeps its own."""
    taken = {name for label, name in names.items() if label == name}
    for number, (label, name) in enumerate(names.items()):
        if label != name:
            while name in taken:
                name += f"~{number}"
            names[label] = name
            taken.add(name)
    return names


def _plain(label: Hashable, is_held: bool = True) -> str:
    return re.sub("[ :|]" if is_held else "[ :|]|^//", "_", printable(_as_text(label))) or "_"


def _as_text(label: Hashable) -> str:
    if isinstance(label, tuple):
        return ",".join(map(_as_text, label))
    return str(label) if isinstance(label, str | np.generic) else brief(label)


def _key(names: dict[Hashable, str], what: str) -> Iterator[str]:
    for label, name in names.items():
        if name != _as_text(label):
            yield f"| {what} {name} is {printable(brief(label))}"
