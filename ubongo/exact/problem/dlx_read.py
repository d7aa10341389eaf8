"""Reading Knuth's DLX text, as his programs DLX1, DLX2, DLX3 and DLX5 take it.

    | A line that starts with a bar is a comment.
    p q 2:3|r | x y      The items. "low:high|" or "times|" sets bounds. Secondary ones come last.
    p x:A y              An option on each line. ":" gives a secondary item a colour.
    q r |7               "|" and a number is the option's cost. Several add up.

Other solvers have their own dialects of it, and a text does not say which it is in. So each is
tried in turn, and the first in which the text has no mistake counts.
"""

import warnings
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ubongo.base import limits
from ubongo.base.errors import InvalidFile, InvalidType
from ubongo.base.files.decoding import as_text
from ubongo.base.wording import brief, plural, printable

from . import dialects
from .dialects import Dialect
from .dlx_items import ItemReader
from .dlx_options import OptionReader
from .parts import Items, Options

_MOST_MISTAKES = 100


class DlxProblem(NamedTuple):
    """What a text says. `has_bounds` is whether it gives any item a bound of its own."""

    items: Items
    options: Options
    costs: tuple[int, ...] | None
    has_bounds: bool


class _Attempt:
    """An attempt to read a text in one dialect. `plain` is its plain form, as `dialects` has it."""

    def __init__(self, plain: str, dialect: Dialect, as_written: str) -> None:
        self.plain = plain
        self.items = ItemReader(dialect, as_written)
        self.options = OptionReader(self.items)
        self.has_wrong_items = False

    def mistakes(self) -> Iterator[str]:
        """Read the text, and yield each mistake. If there is none, the readers hold the problem."""
        item_line = dialects.ITEM_LINE.match(self.plain)
        if not item_line or not item_line["items"]:
            yield "there are only comments; the first other line names the items"
            return
        line_number = item_line["blank"].count("\r")
        for cause in self.items.read(self.plain, item_line.start("items"), item_line.end()):
            self.has_wrong_items = True
            yield f"line {line_number}: {cause}"
        if not self.has_wrong_items:
            yield from self.options.read(self.plain, item_line.end())


def read(content: str | bytes, name: str) -> DlxProblem:
    """Return the problem in a text of any dialect. The text goes by `name` in messages."""
    if not isinstance(content, str | bytes):
        raise InvalidType(f"expected DLX text, not {brief(content)}")
    text = as_text(content, name, limits.DLX_BYTES)
    attempt = _first_sound_attempt(text, name)
    if not dialects.begins_with_a_comment(text):  # miniexact has no comments.
        attempt = _or_as_miniexact(attempt, text, name)
    items = attempt.items
    options = attempt.options
    if options.n_dropped:
        dropped = f"dropped {plural(options.n_dropped, 'option')} with only secondary items"
        # The warning names the line that called `ExactCover.from_dlx`.
        warnings.warn(f"{name}: {dropped}, from line {options.first_dropped_line} on", stacklevel=4)
    return DlxProblem(items.finished(), options.finished(), options.costs(), bool(items.bounds))


def _first_sound_attempt(text: str, name: str) -> _Attempt:
    """Return the first attempt that has no mistake, or else raise the mistakes of the last."""
    hopeless = None  # This plain form has failed, and would fail again in a later dialect.
    for dialect, plain in zip(Dialect, dialects.readings(text), strict=True):
        if plain == hopeless:
            continue
        attempt = _Attempt(plain, dialect, text)
        mistakes = list(islice(attempt.mistakes(), _MOST_MISTAKES))
        if not mistakes:
            return attempt
        # Even in the same plain form, a later dialect knows more ways to write bounds.
        may_have_other_bounds = attempt.has_wrong_items and ":" in plain
        hopeless = None if may_have_other_bounds else plain
    raise InvalidFile(name, map(printable, mistakes))


def _or_as_miniexact(sound: _Attempt, text: str, name: str) -> _Attempt:
    """Return the attempt that counts, for a text that may be sound as miniexact's too.

    miniexact's own header decides for it, as Knuth would find items there that no option holds.
    A ";" that could end an option or be part of a colour is refused, if that changes the problem.
    """
    has_header = dialects.MINIEXACT_HEADER.match(sound.plain)
    doubtful_colors = [color for color in sound.options.color_numbers if ";" in color]
    if not has_header and not doubtful_colors:
        return sound
    plain = list(dialects.readings(text))[Dialect.MINIEXACT]
    as_miniexact = _Attempt(plain, Dialect.MINIEXACT, text)
    if any(as_miniexact.mistakes()):
        return sound
    if has_header or _have_the_same_options(sound, as_miniexact):
        return as_miniexact
    cause = (
        f"the ';' in the colour {brief(doubtful_colors[0])} could end an option, as in miniexact;"
        " if it does, put a space before it, and if not, begin the text with"
        f" {dialects.KNUTHS_FORM_COMMENT!r}"
    )
    raise InvalidFile(name, [cause])


def _have_the_same_options(first: _Attempt, second: _Attempt) -> bool:
    """Whether two attempts differ at most in what their colours are called."""
    return all(map(np.array_equal, first.options.as_one_block(), second.options.as_one_block()))
