"""The file that `-o` names: which form its name asks for, and whether it may be replaced."""

from __future__ import annotations

import mimetypes
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import PurePath

import click

from ubongo._base.errors import ExistingFile, InvalidValue
from ubongo._formats.text import check_free, opened, shown, write_text
from ubongo._publish.seal import is_intact

from .terminal import keep_readable, say

STANDARD_OUTPUT = "-"

_SYNONYMS = {"htm": "html", "text": "txt"}
# These suffixes name a form too, though Python's own table may lack them.
_OTHER_FORMS = {"dlx", "docx", "gz", "jsonl", "md", "odt", "toml", "webp", "xlsx", "xmpuzzle"}
_OTHER_FORMS |= {"yaml", "yml"}
_ADVICE = {("html", "pdf"): " For a PDF, open that in a browser and print it to a file."}


class Output:
    """Where a command's result goes. Make it, and `claim` it, before any work is done.

    `forms` has the suffixes of what the command can write. The first is for a name that asks for
    none. `inputs` has the files that the command reads, which it never replaces.
    """

    def __init__(
        self, path: str, force: bool, forms: Sequence[str], inputs: Iterable[str | None]
    ) -> None:
        self.path = path
        self._force = force
        self._opening: bytes | None = None
        if path != STANDARD_OUTPUT:
            check_free(path, overwrite=True)
            _refuse_input(path, inputs)
        self.form = _form_asked_by(path, forms)

    def claim(self, opening: str | None = None) -> None:
        """Refuse a file that exists, unless it is forced or may be this command's own output.

        Such a file starts with `opening`, and `write` makes sure of the rest.
        """
        self._opening = None if opening is None else opening.encode()
        self._earlier_output()

    def write(self, text: str, remark: str = ".") -> None:
        """Write the result whole or not at all, and say so.

        Unless it is forced, it replaces only the same bytes, or a document that is still as it was
        sealed. Either can be made again.
        """
        if self.path == STANDARD_OUTPUT:
            if self.form in ("html", "svg"):
                text = text.encode("ascii", "xmlcharrefreplace").decode()
            keep_readable()
            click.echo(text, nl=not text.endswith("\n"))
            return
        earlier = self._earlier_output()
        if earlier is not None and earlier != text.encode() and not is_intact(earlier):
            raise self._refusal()
        write_text(self.path, text, overwrite=self._force or earlier is not None)
        say(f"Wrote {shown(self.path)}{remark}")

    def _earlier_output(self) -> bytes | None:
        """The content of a file that has the opening, or None if nothing is in the way."""
        if self._force or self.path == STANDARD_OUTPUT or not os.path.lexists(self.path):
            return None
        if self._opening is not None and os.path.isfile(self.path):
            with opened(self.path) as file:
                if file.read(len(self._opening)) == self._opening:
                    return self._opening + file.read()
        raise self._refusal()

    def _refusal(self) -> ExistingFile:
        cause = f"{shown(self.path)} exists already"
        if self._opening is not None:
            cause += ", and is not this command's unedited output for this deck"
        return ExistingFile(f"{cause}; give --force to replace it, or choose another name")


def _refuse_input(path: str, inputs: Iterable[str | None]) -> None:
    for source in filter(None, inputs):
        is_input = False
        with suppress(OSError, ValueError):  # The input may be the name of a built-in set.
            is_input = os.path.isfile(path) and os.path.samefile(path, source)
        if is_input:
            raise InvalidValue(f"{shown(path)} is read by this command; write to another name")


def _form_asked_by(path: str, forms: Sequence[str]) -> str:
    suffix = PurePath(path).suffix.lower().removeprefix(".")
    asked = _SYNONYMS.get(suffix, suffix)
    if asked in forms:
        return asked
    if asked not in _OTHER_FORMS and mimetypes.MimeTypes().guess_type(f"file.{asked}")[0] is None:
        return forms[0]
    names = " or ".join(f".{form}" for form in forms)
    advice = _ADVICE.get((forms[0], asked), "")
    raise InvalidValue(
        f"{shown(path)}: this command does not write .{shown(suffix)} with these options;"
        f" end the name with {names}.{advice}"
    )
