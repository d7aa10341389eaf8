"""The file that `-o` names: which form its name asks for, and whether it may be replaced."""

from __future__ import annotations

import mimetypes
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import PurePath

import click

from ubongo.base.errors import ExistingFile, InvalidValue
from ubongo.base.files.text import check_free, opened, shown, write_text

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
        self._may_replace = force
        if path != STANDARD_OUTPUT:
            check_free(path, overwrite=True)
            _refuse_input(path, inputs)
        self.form = _form_asked_by(path, forms)

    def claim(self, opening: str | None = None) -> None:
        """Refuse a file that exists, unless that is forced or the file starts with `opening`.

        By that start a command knows its own earlier output, which a deck can always give again.
        """
        if self._may_replace or self.path == STANDARD_OUTPUT or not os.path.lexists(self.path):
            return
        if opening is not None and os.path.isfile(self.path):
            with opened(self.path) as file:
                self._may_replace = file.read(len(opening)) == opening.encode()
        if not self._may_replace:
            advice = "give --force to replace it, or choose another name"
            raise ExistingFile(f"{shown(self.path)} exists already; {advice}")

    def write(self, text: str, remark: str = ".") -> None:
        """Write the result whole or not at all, and say so."""
        if self.path == STANDARD_OUTPUT:
            if self.form in ("html", "svg"):
                text = text.encode("ascii", "xmlcharrefreplace").decode()
            keep_readable()
            click.echo(text, nl=not text.endswith("\n"))
            return
        write_text(self.path, text, overwrite=self._may_replace)
        say(f"Wrote {shown(self.path)}{remark}")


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
