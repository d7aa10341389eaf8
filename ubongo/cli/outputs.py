"""The file that `-o` names: which form its name asks for, and whether it may be replaced."""

from __future__ import annotations

import mimetypes
import os
from collections.abc import Iterable, Sequence
from pathlib import PurePath

import click

from ubongo.base.errors import ExistingFile, InvalidValue
from ubongo.base.files.text import check_free, opened, shown, write_text

from .terminal import keep_readable, say

STANDARD_OUTPUT = "-"

_SYNONYMS = {"htm": "html", "text": "txt"}
# These suffixes name a form too, though Python's table of MIME types may lack them.
_OTHER_FORMS = {
    "dlx", "docx", "gz", "jsonl", "md", "odt", "toml", "webp", "xlsx", "xmpuzzle", "yaml", "yml"
}  # fmt: skip


class Output:
    """Where a command's result goes. Make it, and `claim` it, before any work is done.

    A *form* is a kind of file, named by its suffix, such as "json". `forms` has those that the
    command can write, and `form` is the one to write now. The first is used for a name that asks
    for none. `inputs` has the files that the command reads, which are never replaced.
    """

    def __init__(
        self, path: str, force: bool, forms: Sequence[str], inputs: Iterable[str | None]
    ) -> None:
        self.path = path
        self._may_replace = force
        if path != STANDARD_OUTPUT:
            check_free(path, overwrite=True)  # Whether it may be replaced is left to `claim`.
            _refuse_input(path, inputs)
        self.form = _form_asked_by(path, forms)

    def claim(self, opening: str | None = None) -> None:
        """Refuse a file that exists, unless `--force` was given or it starts with `opening`.

        By that opening a command knows its own earlier output. Such a file is safe to replace, as
        it can always be made again from its deck.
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
        """Write the result. A file is written whole or not at all, and reported with `remark`."""
        if self.path == STANDARD_OUTPUT:
            if self.form in ("html", "svg"):  # In ASCII, markup is right in any encoding.
                text = text.encode("ascii", "xmlcharrefreplace").decode()
            keep_readable()
            click.echo(text, nl=not text.endswith("\n"))
            return
        write_text(self.path, text, overwrite=self._may_replace)
        say(f"Wrote {shown(self.path)}{remark}")


def _refuse_input(path: str, inputs: Iterable[str | None]) -> None:
    """Refuse an output that is one of the inputs, under whatever name."""
    for source in inputs:
        if source and _is_same_file(path, source):
            raise InvalidValue(f"{shown(path)} is read by this command; write to another name")


def _is_same_file(path: str, source: str) -> bool:
    try:
        return os.path.isfile(path) and os.path.samefile(path, source)
    except (OSError, ValueError):  # The source may be the name of a built-in set, and no file.
        return False


def _form_asked_by(path: str, forms: Sequence[str]) -> str:
    """Return the one of `forms` that a file's name asks for. Refuse one that asks for another."""
    suffix = PurePath(path).suffix.lower().removeprefix(".")
    asked = _SYNONYMS.get(suffix, suffix)
    if asked in forms:
        return asked
    if not _is_a_known_form(asked):
        return forms[0]
    endings = " or ".join(f".{form}" for form in forms)
    message = (
        f"{shown(path)}: this command does not write .{shown(suffix)} with these options;"
        f" end the name with {endings}."
    )
    if asked == "pdf" and forms[0] == "html":
        message += " For a PDF, open that in a browser and print it to a file."
    raise InvalidValue(message)


def _is_a_known_form(suffix: str) -> bool:
    if suffix in _OTHER_FORMS:
        return True
    mime_type, _encoding = mimetypes.MimeTypes().guess_type(f"file.{suffix}")
    return mime_type is not None
