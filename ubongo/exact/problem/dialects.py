r"""The texts of Knuth's programs, aaw/cover, xcover and miniexact, brought to one form.

That form has no comments. "\n" ends the items and each option, and "\r" begins each line of the
text as it was written, for messages.
"""

import re
from collections.abc import Iterator

from ubongo.base import limits

MINIEXACT = re.compile(
    r"\s*+(?:<[^<>]*+>(?:\s*+\[[^]]*+\])?|p xcc? ([0-9]{1,9}) ([0-9]{1,9})(?!\S))"
)
XCOVER = re.compile(r"(?:\s*+(?:\||//).*)*+\s*+/")  # Only it has comments with one slash.
ITEM_LINE = re.compile(r"(\s*+)(.*)")

_BAR_COMMENT = re.compile(r"\n\r[^\S\n]*+\|.*")
_SLASH_COMMENT = re.compile(r"//(?<!\S//).*")
_SLASH_NAME = re.compile(r"//(?<!\S//)[^\s:]*")


def readings(text: str) -> Iterator[str]:
    """The text as Knuth, aaw/cover and miniexact mean it. The first that has no mistake counts."""
    limits.at_most(text.count("\n"), limits.ENTRIES, "lines")
    text = "\n\r" + text.replace("\n", "\n\r")
    yield (plain := _as_knuth(text))
    yield (plain := _as_cover(text) if "/" in text or "\\" in text else plain)
    yield _as_miniexact(plain) if ";" in plain or MINIEXACT.match(plain) else plain


def has_comments(text: str) -> bool:
    """Whether it begins with comments in Knuth's or aaw/cover's form."""
    return bool(re.match(r"\s*+(?:\||//)", text))


def _as_knuth(text: str) -> str:
    """Here "//" may begin an item's name. If no option holds that, it begins a comment."""
    plain = _BAR_COMMENT.sub("\n\r", text) if "|" in text else text
    if not (head := ITEM_LINE.match(plain)) or "//" not in head[2]:
        return plain
    held = {name[0] for name in _SLASH_NAME.finditer(plain, head.end())}
    names = _SLASH_NAME.finditer(plain, *head.span(2))
    end = next((name.start() for name in names if name[0] not in held), head.end())
    return _as_cover(text) if end == head.start(2) else plain[:end] + plain[head.end() :]


def _as_cover(text: str) -> str:
    """A lone backslash joins the next line. xcover has comments with one slash, at the top."""
    top = re.compile(r"\A(?:\s*+(?:\||(?<=\r)/).*)++")
    text = top.sub(lambda found: "\r" * found[0].count("\r"), _SLASH_COMMENT.sub("", text))
    return re.sub(r"\\(?<!\S\\)[^\S\n]*+(?:\n|\Z)|(\n\r)[^\S\n]*+\|.*", r"\1", text)


def _as_miniexact(text: str) -> str:
    """Options end in ";" or, if items are numbers, in 0. Then a negative number is a colour."""
    if not (head := MINIEXACT.match(text)):
        *before, options = ITEM_LINE.split(text, 1)
        return "".join(before) + options.replace(";", "\n")
    items, options = head[0].replace("\n", " "), text[head.end() :].replace("\n", " ")
    if not head[1]:
        return re.sub(r"[][<]", " ", items).replace(">", " | ") + "\n" + options.replace(";", "\n")
    limits.at_most(total := int(head[1]) + int(head[2]), limits.ENTRIES, "items")
    names = [*map(str, range(1, total + 1))]
    names.insert(int(head[1]), "|")
    options = re.sub(r"0(?<!\S0)(?!\S)", "\n", re.sub(r"(?<=[0-9])[ \t]++-", ":", options))
    return "\r" * items.count("\r") + " ".join(names) + "\n" + options
