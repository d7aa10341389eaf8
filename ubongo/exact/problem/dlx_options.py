"""Reading the options of a DLX text, such as `p x:A y |7`.

A text may have millions of words, so they are read as arrays, a block of lines at a time. Each
distinct spelling is looked up only once. The arrays also show which lines must be wrong, and only
those are read word by word, to say why.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from ubongo.base import limits
from ubongo.base.arrays import Flags, Ints, repeated
from ubongo.base.wording import brief

from .dlx_items import AMBIGUOUS_BAR, ItemReader
from .parts import Options, starts_from
from .words import Words, split_into_words

# In place of an item's number, these mark a word that means nothing, and one that is a cost.
_UNKNOWN = -1
_COST = -2

# A block is whole lines. Larger ones would need fewer calls to numpy, but more memory.
_BLOCK = re.compile(r"(?s:.{1,262144}).*")
_A_COST = re.compile(rf"[|$][+-]?[0-9]{{1,{limits.COST_DIGITS}}}")
_MEANT_AS_A_COST = re.compile(r"[|$][+-]?\.?[0-9]")


class Block(NamedTuple):
    """Some options: the size of each, and the item and the colour of each of their entries."""

    sizes: Ints
    entries: Ints
    colors: Ints


class OptionReader:
    """The options of a text, which `read` fills in once the items have been read.

    `color_numbers` has each colour's number under its name, where "" is no colour. As in Knuth's
    programs, an option with no primary item is dropped: `n_dropped` counts those.
    """

    def __init__(self, items: ItemReader) -> None:
        self.color_numbers = {"": 0}
        self.n_dropped = 0
        self.first_dropped_line = 0
        self._items = items
        nothing = np.zeros(0, np.int64)
        self._blocks = [Block(nothing, nothing, nothing)]
        self._n_options = 0
        self._n_entries = 0
        self._cost_by_option = Counter[int]()

    def read(self, text: str, start: int) -> Iterator[str]:
        """Read the options of a plain form from `start` on. Yield each mistake, with its line."""
        lines_before = text.count("\r", 0, start)
        for block in _BLOCK.finditer(text, start):
            yield from self._read_block(block[0], lines_before)
            lines_before += block[0].count("\r")
            limits.at_most(self._n_options, limits.OPTIONS, "options")
            limits.at_most(self._n_entries, limits.ENTRIES, "entries in the options")

    def as_one_block(self) -> Block:
        return Block(
            np.concatenate([block.sizes for block in self._blocks]),
            np.concatenate([block.entries for block in self._blocks]),
            np.concatenate([block.colors for block in self._blocks]),
        )

    def finished(self) -> Options:
        """Return the options that were read. Their colours are numbered in order of first use."""
        sizes, entries, colors = self.as_one_block()
        color_names = list(self.color_numbers)
        if self.n_dropped:  # A dropped option may have been the first or only one to use a colour.
            used = list(dict.fromkeys([0, *colors.tolist()]))
            new_numbers = np.zeros(len(color_names), np.int64)
            new_numbers[used] = range(len(used))
            colors = new_numbers[colors]
            color_names = [color_names[color] for color in used]
        palette = tuple(color_names[1:])
        return Options(starts_from(sizes), entries, colors if palette else None, palette)

    def costs(self) -> tuple[int, ...] | None:
        """Return each option's cost, or None if the text gives none."""
        if not self._cost_by_option:
            return None
        return tuple([self._cost_by_option.get(option, 0) for option in range(self._n_options)])

    def _read_block(self, text: str, lines_before: int) -> Iterator[str]:
        """Add a block's options, and yield its mistakes.

        Here a row is a line of the plain form. `items`, `colors` and `rows` have an element for
        each word, and `rows` says which row the word is in.
        """
        words = split_into_words(text, "entries in the options")
        items, colors = self._meanings(words)
        n_rows = len(words.line_sizes)
        rows = repeated(np.arange(n_rows, dtype=np.int64), words.line_sizes)

        wrong_rows = self._wrong_rows(items, rows)
        if wrong_rows:
            row_texts = text.split("\n")
            for row in wrong_rows:
                if cause := self._first_mistake_in(row_texts[row]):
                    yield f"line {lines_before + _lines_up_to(row_texts, row)}: {cause}"

        is_option = np.zeros(n_rows, bool)
        is_option[rows[(items >= 0) & (items < self._items.n_primary)]] = True
        dropped_rows = np.flatnonzero(~is_option & (words.line_sizes > 0))
        if len(dropped_rows) and not self.n_dropped:
            self.first_dropped_line = lines_before + _lines_up_to(text.split("\n"), dropped_rows[0])
        self.n_dropped += len(dropped_rows)

        sizes = words.line_sizes
        is_cost = items == _COST
        if len(dropped_rows) or is_cost.any():  # Otherwise every word is an entry.
            is_in_an_option = is_option[rows]
            option_of_row = self._n_options + is_option.cumsum() - 1
            is_charged = is_in_an_option & is_cost
            self._add_costs(words, is_charged, option_of_row[rows[is_charged]])
            is_entry = is_in_an_option & ~is_cost
            sizes = np.bincount(rows[is_entry].astype(np.intp), minlength=n_rows)
            items = items[is_entry]
            colors = colors[is_entry]

        block = Block(sizes[is_option].astype(np.int64), items, colors)
        self._blocks.append(block)
        self._n_options += len(block.sizes)
        self._n_entries += len(block.entries)

    def _meanings(self, words: Words) -> tuple[Ints, Ints]:
        """Return each word's item, which may be `_UNKNOWN` or `_COST`, and each word's colour."""
        spellings = words.spellings
        items = np.array(list(map(self._items.numbers.get, spellings, repeat(_UNKNOWN))), np.int64)
        colors = np.zeros(len(spellings), np.int64)
        not_bare = np.flatnonzero(items == _UNKNOWN)
        if len(not_bare):
            pairs = [self._meaning(spellings[number]) for number in not_bare.tolist()]
            meanings = np.fromiter(chain.from_iterable(pairs), np.int64).reshape(-1, 2)
            items[not_bare] = meanings[:, 0]
            colors[not_bare] = meanings[:, 1]
        return items.take(words.numbers), colors.take(words.numbers)

    def _meaning(self, word: str) -> tuple[int, int]:
        """Return the item and the colour of a word that is not just an item's name."""
        name, _, color = word.partition(":")
        item = self._items.numbers.get(name, _UNKNOWN)
        if color and item >= self._items.n_primary:
            return item, self.color_numbers.setdefault(color, len(self.color_numbers))
        if _A_COST.fullmatch(word):
            return _COST, 0
        return _UNKNOWN, 0

    def _wrong_rows(self, items: Ints, rows: Ints) -> list[int]:
        """Return, in order, the rows that have an unknown word or have an item twice."""
        # Each word becomes one number for its row and its item, so that repeats sort together.
        # `_COST` is the least item, so it is counted as 0. A row may have several costs.
        n_meanings = len(self._items.numbers) - _COST
        keys = np.sort(rows * n_meanings + (items - _COST))
        repeats = keys[1:][keys[1:] == keys[:-1]]
        rows_with_repeats = repeats[repeats % n_meanings != 0] // n_meanings
        return sorted({*rows_with_repeats.tolist(), *rows[items == _UNKNOWN].tolist()})

    def _add_costs(self, words: Words, is_charged: Flags, options: Ints) -> None:
        """Add each word that `is_charged` to the cost of its option, which `options` lists."""
        spelling_numbers = words.numbers[is_charged].tolist()
        for option, number in zip(options.tolist(), spelling_numbers, strict=True):
            after_the_mark = words.spellings[number][1:]
            self._cost_by_option[option] += int(after_the_mark)

    def _first_mistake_in(self, option: str) -> str | None:
        """Return the cause of the first mistake in an option's text, or None."""
        numbers = self._items.numbers
        ambiguous_words = self._items.ambiguous_words
        seen = set()
        for found in re.finditer(r"\S+", option):
            word = found[0]
            name, colon, color = word.partition(":")
            if name in numbers:
                if name in seen:
                    return f"the item {brief(name)} is in this option twice"
                if colon and (numbers[name] < self._items.n_primary or not color):
                    return f"{brief(word)}: ':' goes between a secondary item and its colour"
                seen.add(name)
            elif name in ambiguous_words:
                return f"it holds {brief(name)}, so {brief(ambiguous_words[name])} {AMBIGUOUS_BAR}"
            elif _A_COST.fullmatch(word):
                continue
            elif _MEANT_AS_A_COST.match(word):
                digits = f"{limits.COST_DIGITS:,} digits"
                return f"{brief(word)}: a cost is a whole number, of at most {digits}"
            else:
                advice = "; a comment needs its own line" if "|" in name else ""
                return f"unknown item {brief(name)}{advice}"
        return None


def _lines_up_to(row_texts: list[str], row: int) -> int:
    """Return how many lines, as they were written, begin in a block before a row's first word."""
    indent = row_texts[row].removesuffix(row_texts[row].lstrip())
    return "".join(row_texts[:row]).count("\r") + indent.count("\r")
