"""Writes a file whole or not at all."""

from __future__ import annotations

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from ubongo.base.errors import FileError
from ubongo.base.wording import printable

_WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 1)  # seconds, between tries of a rename
_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/[^/]+)/fd/\d+")


def write_whole(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text to a draft that is then renamed. A link and a file's mode are kept.

    A pipe or a device has no draft. Nor has `/dev/stdout`, even where the shell made it a file.
    """
    name = os.fsdecode(path)
    try:
        data = text.encode()
        if _DESCRIPTOR.fullmatch(name) or (os.path.exists(name) and not os.path.isfile(name)):
            with open(name, "ab") as stream:
                stream.write(data)
        else:
            _replace(Path(os.path.realpath(name)), data)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(f"{printable(name)}: cannot be written: {cause}") from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".ubongo-{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _rename(draft, target)
    finally:
        draft.unlink(missing_ok=True)
    with suppress(OSError):  # Windows, and some file systems, cannot sync a folder.
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _rename(draft: Path, target: Path) -> None:
    """Windows refuses while a virus scanner or an indexer has either file open."""
    for wait in _WAITS:
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(wait)
    return os.replace(draft, target)
