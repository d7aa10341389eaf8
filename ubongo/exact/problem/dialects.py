r"""The DLX texts of Knuth's programs, aaw/cover, xcover and miniexact, brought to one plain form.

The plain form has no comments. In it, "\n" ends the line of items and each option. A dialect may
join lines or split them, so "\r" marks where each line began as it was written: counting those
gives the line number for a message. Both are white space, so neither is ever part of a word.

docs/exact-cover.md has a table of what each dialect writes.
"""

import re
from collections.abc import Iterator
from enum import IntEnum

from ubongo.base import limits


class Dialect(IntEnum):
    """The dialects, in the order in which they are tried. xcover's text is read as `COVER`."""

    KNUTH = 0
    COVER = 1
    MINIEXACT = 2


# DLX3 has no bound of 0, so the writer gives an option that can never be chosen a single secondary
# item, and Knuth's programs skip it. This comment, with that item's name, makes us keep the option.
NEVER_CHOSEN_COMMENT = "| Options are never chosen if they hold "
# miniexact has no comments, so a text that has this one is not taken for miniexact's.
KNUTHS_FORM_COMMENT = "| This is Knuth's form"

# In the plain form, the first line that is not blank names the items.
ITEM_LINE = re.compile(r"(?P<blank>\s*+)(?P<items>.*)")
# miniexact may list the items as "< a b > [ x ]", or count them as "p xcc 2 1".
MINIEXACT_HEADER = re.compile(
    r"\s*+(?:<[^<>]*+>(?:\s*+\[[^]]*+\])?"
    r"|p xcc? (?P<n_primary>[0-9]{1,9}) (?P<n_secondary>[0-9]{1,9})(?!\S))"
)
# Only xcover has comments with a single slash, which come among the comments at the top.
XCOVER_COMMENT = re.compile(r"(?:\s*+(?:\||//).*)*+\s*+/")

# A pattern such as "//(?<!\S//)" finds "//" at the start of a word. Looking behind only after the
# mark lets the search skip quickly to each place that has it.
_SLASH_COMMENT = re.compile(r"//(?<!\S//).*")
_SLASH_NAME = re.compile(r"//(?<!\S//)[^\s:]*")
_BAR_COMMENT = re.compile(r"\n\r[^\S\n]*+\|.*")
_COMMENTS_AT_THE_TOP = re.compile(r"\A(?:\s*+(?:\||(?<=\r)/).*)++")
_JOIN_OR_BAR_COMMENT = re.compile(
    r"\\(?<!\S\\)[^\S\n]*+(?:\n|\Z)"  # A lone backslash, with the line end that it cancels.
    r"|(?P<line_start>\n\r)[^\S\n]*+\|.*"
)
_LONE_ZERO = re.compile(r"0(?<!\S0)(?!\S)")
_MINUS_AFTER_A_NUMBER = re.compile(r"(?<=[0-9])[ \t]++-")


def readings(text: str) -> Iterator[str]:
    """Yield the plain form of a text as each `Dialect` means it, in their order."""
    limits.at_most(text.count("\n"), limits.ENTRIES, "lines")
    marked = "\n\r" + text.replace("\n", "\n\r")
    plain = _as_knuth(marked)
    yield plain
    # A text with none of a dialect's marks reads as it did in the dialect before.
    if "/" in marked or "\\" in marked:
        plain = _as_cover(marked)
    yield plain
    if ";" in plain or MINIEXACT_HEADER.match(plain):
        plain = _as_miniexact(plain)
    yield plain


def begins_with_a_comment(text: str) -> bool:
    """Whether a text begins with a comment in Knuth's form or aaw/cover's."""
    return bool(re.match(r"\s*+(?:\||//)", text))


def _as_knuth(text: str) -> str:
    """Return the plain form of Knuth's text, in which a line that starts with "|" is a comment.

    A word of the items' line that starts with "//" is an item if some option holds it. Otherwise it
    begins a comment.
    """
    plain = _BAR_COMMENT.sub("\n\r", text) if "|" in text else text
    line = ITEM_LINE.match(plain)
    if not line or "//" not in line["items"]:
        return plain
    held_by_options = {name[0] for name in _SLASH_NAME.finditer(plain, line.end())}
    for name in _SLASH_NAME.finditer(plain, line.start("items"), line.end()):
        if name[0] in held_by_options:
            continue
        if name.start() == line.start("items"):  # The whole line is a comment, as in aaw/cover.
            return _as_cover(text)
        return plain[: name.start()] + plain[line.end() :]
    return plain


def _as_cover(text: str) -> str:
    """Return the plain form of aaw/cover's or xcover's text.

    "//" begins a comment, and a lone backslash joins the next line. Above the items, one slash is
    enough for a comment.
    """
    text = _SLASH_COMMENT.sub("", text)
    text = _COMMENTS_AT_THE_TOP.sub(lambda comments: _line_marks(comments[0]), text)
    return _JOIN_OR_BAR_COMMENT.sub(r"\g<line_start>", text)


def _as_miniexact(text: str) -> str:
    """Return the plain form of miniexact's text, in which ";" ends an option.

    After a header, line ends mean nothing. After the header "p xcc", the items are the numbers from
    1, a 0 ends an option, and a negative number is the colour of the item before it.
    """
    header = MINIEXACT_HEADER.match(text)
    if not header:
        _, blank, items, options = ITEM_LINE.split(text, maxsplit=1)
        return blank + items + options.replace(";", "\n")

    items = header[0].replace("\n", " ")
    options = text[header.end() :].replace("\n", " ")
    if header["n_primary"] is None:
        items = re.sub(r"[][<]", " ", items).replace(">", " | ")
        return items + "\n" + options.replace(";", "\n")

    n_primary = int(header["n_primary"])
    n_items = n_primary + int(header["n_secondary"])
    limits.at_most(n_items, limits.ENTRIES, "items")
    names = [str(number) for number in range(1, n_items + 1)]
    names.insert(n_primary, "|")
    options = _MINUS_AFTER_A_NUMBER.sub(":", options)
    options = _LONE_ZERO.sub("\n", options)
    return _line_marks(items) + " ".join(names) + "\n" + options


def _line_marks(removed: str) -> str:
    """Return the line marks of a text that is removed, so that later lines keep their numbers."""
    return "\r" * removed.count("\r")
