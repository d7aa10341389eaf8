"""Unpacking a BurrTools file and parsing its XML, within limits."""

from __future__ import annotations

import gzip
import json
import re
import zlib
from xml.etree.ElementTree import Element, SubElement
from xml.parsers import expat

from ubongo.base import limits
from ubongo.base.errors import InvalidFile, LimitExceeded
from ubongo.base.files.text import PathLike, opened, shown

_WANTED_TAGS = {
    "puzzle",
    "gridType",
    "shapes",
    "voxel",
    "problems",
    "problem",
    "shape",
    "result",
    "bitmap",
    "pair",
}
_MOST_WANTED_ELEMENTS = 200_000
_DEEPEST_NESTING = 10_000  # This counts elements of every kind.
_GZIP_SIGNATURE = b"\x1f\x8b"
# BurrTools writes control characters in a comment, as they are or by number. XML allows neither.
_NOT_IN_XML = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    "|&#(?:-[0-9]+|0*(?:[0-8]|1[124-9]|2[0-9]|3[01])|x0*(?i:[0-8bcef]|1[0-9a-f]));"
)


def read_tree(path: PathLike) -> Element:
    """Return a file's root element, with only the elements that describe its puzzles.

    Stored solutions, which can be most of a file, are passed over.
    """
    name = shown(path)
    data = _unpacked(path)
    # No encoding is declared, and a comment may be in any, so bytes that do not fit are replaced.
    text = data.decode(json.detect_encoding(data), "replace")
    builder = _TreeBuilder(name)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.CharacterDataHandler = builder.texts.append
    parser.EndElementHandler = builder.end
    parser.EntityDeclHandler = builder.refuse_entity
    try:
        parser.Parse(_NOT_IN_XML.sub(" ", text).lstrip(), True)
    except expat.ExpatError as error:
        raise InvalidFile(name, [f"this is not XML, or it is damaged: {error}"]) from None
    return builder.document[0]


class _TreeBuilder:
    """The parser's handlers. They keep the root, and each wanted element whose parent is kept."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.document = Element("")  # The root will be its only child.
        self.texts: list[str] = []  # This is the text since the latest start tag.
        self._open: list[Element | None] = [self.document]  # None stands for a skipped element.
        self._n_kept = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1]
        if parent is not None and (tag in _WANTED_TAGS or parent is self.document):
            self._open.append(SubElement(parent, tag, attributes))
            self._n_kept += 1
        else:
            self._open.append(None)
        if self._n_kept > _MOST_WANTED_ELEMENTS or len(self._open) > _DEEPEST_NESTING:
            raise LimitExceeded(
                f"{self._name} has too many XML elements, or too many inside each other"
            )
        self.texts.clear()

    def end(self, tag: str) -> None:
        element = self._open.pop()
        if element is not None and tag == "voxel":
            element.text = "".join(self.texts)

    def refuse_entity(self, *declaration: object) -> None:
        raise InvalidFile(self._name, ["it declares an XML entity, which BurrTools never does"])


def _unpacked(path: PathLike) -> bytes:
    """Return a file's bytes, which are unzipped if they were gzipped."""
    limit = limits.BURRTOOLS_BYTES
    with opened(path) as file:
        if file.peek(len(_GZIP_SIGNATURE)).startswith(_GZIP_SIGNATURE):
            try:
                data = gzip.GzipFile(fileobj=file).read(limit + 1)
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise InvalidFile(shown(path), [f"its gzip packing is damaged: {error}"]) from None
        else:
            data = file.read(limit + 1)
    if len(data) > limit:
        raise LimitExceeded(f"{shown(path)} is too large: the limit is {limit:,} bytes, unpacked")
    return data
