"""Reading the line of a DLX text that names the items, such as `p q 2:3|r | x y`."""

import re
from collections.abc import Iterator

import numpy as np

from ubongo.base import limits
from ubongo.base.wording import brief

from . import dialects
from .dialects import Dialect
from .parts import Bound, Items
from .reading import UNBOUNDED

AMBIGUOUS_BAR = "could be Knuth's bounds, or xcover's two items and a bar; put spaces around a bar"

# The format has no word for "no limit", so this high bound is taken to mean it.
_NO_LIMIT = 2**31 - 1
# A long line is split in chunks of whole words, so that a limit is met before much memory is spent.
_CHUNK = re.compile(r"(?s:.{1,262144})\S*")

# This is how each dialect writes bounds. A dialect also takes the forms of those before it.
_BOUND_FORMS = {
    # "2|a" and "1:2|a"
    Dialect.KNUTH: r"(?:(?P<low>[0-9]{1,18}):)?(?P<high>[0-9]{1,18})\|(?P<name>[^:|]++)",
    # "a[1:2]"
    Dialect.COVER: r"(?P<name>[^:|[]++)\[(?P<low>[0-9]{1,18}):(?P<high>[0-9]{1,18})\]",
    # "a:2", "a:1;2" and "a:1:2"
    Dialect.MINIEXACT: (
        r"(?![0-9]++:)(?P<name>[^:|]++):(?:(?P<low>[0-9]{1,18})[:;])?(?P<high>[0-9]{1,18})"
    ),
}


class ItemReader:
    """The items of a text, which `read` fills in.

    `numbers` has each item's number under its name. The first `n_primary` items come before the
    bar, and `bounds` has, by number, the bounds that were written for any of those.

    To Knuth "4|a" is a bound, but to xcover it is the items "4" and "a" on either side of the bar.
    `ambiguous_words` has "4|a" under "4", in case an option turns out to hold that.
    """

    def __init__(self, dialect: Dialect, as_written: str) -> None:
        self.numbers: dict[str, int] = {}
        self.n_primary = 0
        self.bounds: dict[int, Bound] = {}
        self.ambiguous_words: dict[str, str] = {}
        self._is_past_the_bar = False
        self._bound_forms = [_BOUND_FORMS[earlier] for earlier in Dialect if earlier <= dialect]
        self._is_xcover = dialect != Dialect.KNUTH and dialects.XCOVER_COMMENT.match(as_written)
        self._never_chosen = re.match(
            re.escape(dialects.NEVER_CHOSEN_COMMENT) + r"(?P<name>\S+)", as_written
        )

    def read(self, text: str, start: int, end: int) -> Iterator[str]:
        """Read the items in `text[start:end]`, and yield the cause of each mistake."""
        _refuse_too_many_words(text, start, end)
        for chunk in _CHUNK.finditer(text, start, end):
            yield from self._read_words(chunk[0].split())
            limits.at_most(len(self.numbers), limits.ENTRIES, "items")
        if not self._is_past_the_bar:
            self.n_primary = len(self.numbers)
        # The writer puts its never-chosen item first after the bar. To us it is a primary item that
        # may not be covered, so that its options are kept, and keep their numbers.
        if self._never_chosen and self.numbers.get(self._never_chosen["name"]) == self.n_primary:
            self.bounds[self.n_primary] = (0, 0)
            self.n_primary += 1

    def finished(self) -> Items:
        """Return the items that were read, with their bounds."""
        low = np.ones(len(self.numbers), np.int64)
        high = np.ones(len(self.numbers), np.int64)
        low[self.n_primary :] = 0
        for item, bound in self.bounds.items():
            low[item], high[item] = bound
        return Items(tuple(self.numbers), low, high)

    def _read_words(self, words: list[str]) -> Iterator[str]:
        for word in words:
            if ":" in word or "|" in word:
                yield from self._read_marked_word(word)
            elif word in self.numbers:
                yield f"the item {brief(word)} is named twice"
            else:
                self.numbers[word] = len(self.numbers)

    def _read_marked_word(self, word: str) -> Iterator[str]:
        """Read a word with a ":" or a "|", which is an item with bounds, or else has the bar."""
        for form in self._bound_forms:
            if bounded := re.fullmatch(form, word):
                yield from self._read_bounded_item(bounded)
                return
        before, bar, after = word.partition("|")
        if bar and not self._is_past_the_bar:  # A name may touch the bar on either side.
            yield from self._read_words(before.split())
            self.n_primary = len(self.numbers)
            self._is_past_the_bar = True
            yield from self._read_words(after.split())
        elif re.fullmatch("[0-9]+:[0-9:;]+", word):
            yield f"{brief(word)} could lack its '|name', or be miniexact's bounds on a number"
        else:
            yield f"{brief(word)} is no item; write 'name' or '2:3|name', and one ' | ' at most"

    def _read_bounded_item(self, bounded: re.Match[str]) -> Iterator[str]:
        word = bounded[0]
        high = int(bounded["high"])
        low = high if bounded["low"] is None else int(bounded["low"])
        if low > high or self._is_past_the_bar:
            yield f"{brief(word)}: bounds go from low to high, and before the ' | '"
        before_the_bar = word.partition("|")[0]
        if before_the_bar.isdigit():
            self.ambiguous_words[before_the_bar] = word
            if self._is_xcover:
                yield f"{brief(word)} {AMBIGUOUS_BAR}"
        if high == _NO_LIMIT:
            high = UNBOUNDED
        self.bounds[len(self.numbers)] = (min(low, UNBOUNDED), min(high, UNBOUNDED))
        yield from self._read_words([bounded["name"]])


def _refuse_too_many_words(text: str, start: int, end: int) -> None:
    """Refuse a line with too many items. Counting takes a twentieth of the time of numbering."""
    if end - start > limits.ENTRIES:
        n_words = sum(len(chunk[0].split()) for chunk in _CHUNK.finditer(text, start, end))
        limits.at_most(n_words - 1, limits.ENTRIES, "items")  # One word may be the bar.
