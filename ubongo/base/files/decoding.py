"""Text as people really save it: in any Unicode encoding, and with any line ends."""

from __future__ import annotations

import io
import json
import re

from ubongo.base import limits
from ubongo.base.errors import InvalidFile, LimitExceeded

_NOT_TEXT = {
    b"\x1f\x8b": "compressed with gzip, as BurrTools' .xmpuzzle files are",
    b"PK\x03\x04": "a zip archive, such as an .xlsx, .ods or .docx file",
    b"\xd0\xcf\x11\xe0": "an .xls or .doc file",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh9": "compressed with bzip2",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF8": "a GIF image",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "rich text",
    b"\x93NUMPY": "a numpy array, which Shape.from_matrix takes",
}


def as_text(content: str | bytes, name: str, most: int = limits.FILE_BYTES) -> str:
    """A file's content with its line ends as newlines. It goes by `name` in messages."""
    if len(content) > most:
        raise LimitExceeded(f"{name} is too large: the limit is {most:,} bytes")
    text = content if isinstance(content, str) else _decoded(content, name)
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    if "\ufeff" in text:  # Files that were joined have marks further down too.
        text = re.sub("\n\ufeff+", "\n", text.lstrip("\ufeff"))
    if not text or text.isspace():
        raise InvalidFile(name, ["the file is empty"])
    return text


def _decoded(data: bytes, name: str) -> str:
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise InvalidFile(name, [f"this is {kind}; save it as plain text, or a sheet as CSV"])
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"line {line}: this is not UTF-8 or UTF-16 text; save the file as UTF-8"
        raise InvalidFile(name, [cause]) from None
