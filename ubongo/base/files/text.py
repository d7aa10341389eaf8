"""Text in and out of files: size limits, collected mistakes and safe writing."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import TYPE_CHECKING, Any, TypeAlias

from ubongo.base import checks, limits
from ubongo.base.errors import (
    ExistingFile,
    FileError,
    InvalidFile,
    InvalidType,
    InvalidValue,
    LimitExceeded,
    MissingFile,
    UbongoError,
)
from ubongo.base.wording import brief, printable

from .decoding import as_text
from .writing import write_whole

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

PathLike: TypeAlias = str | os.PathLike[str]

_MOST_MISTAKES = 1_000


def data_folder() -> Traversable:
    """The built-in files: in the package when installed, even in a zip; else beside it."""
    from importlib.resources import files

    package: Any = files("ubongo")
    folder: Traversable = package / "_data"
    return folder if folder.is_dir() else package.parent / "data"


def shown(path: PathLike) -> str:
    """A path as text that is safe in a message. Anything but a path is refused."""
    if not isinstance(path, str | os.PathLike):
        raise InvalidType(f"a file's path must be text or a Path, not {brief(path)}")
    return printable(os.fsdecode(path))


def read_text(path: PathLike, most: int = limits.FILE_BYTES) -> str:
    """A file's text, in UTF-8, UTF-16 or UTF-32, with its line ends as newlines."""
    with opened(path) as file:
        return as_text(file.read(most + 1), shown(path), most)


def read_input(path: str, most: int = limits.FILE_BYTES) -> str:
    """The text of a file that is named on the command line, where "-" is standard input."""
    if path != "-":
        return read_text(path, most)
    content = sys.stdin.buffer.read(most + 1) if sys.stdin else ""  # The shell may have closed it.
    return as_text(content, input_name(path), most)


def input_name(path: str) -> str:
    """What messages call a file that is named on the command line."""
    return "standard input" if path == "-" else shown(path)


@contextmanager
def opened(path: PathLike) -> Iterator[BufferedReader]:
    """A file to read, with our own errors for the system's."""
    name = shown(path)
    try:
        with open(path, "rb") as file:
            yield file
    except UbongoError:
        raise
    except FileNotFoundError:
        raise MissingFile(f"{name}: there is no such file") from None
    except (OSError, ValueError) as error:
        raise FileError(f"{name}: cannot be read: {getattr(error, 'strerror', error)}") from None


def check_free(path: PathLike, overwrite: bool) -> None:
    """Refuse a path that could not be written, before any work is spent on its content."""
    name = shown(path)
    if os.path.isdir(path or "."):
        raise FileError(f"{name or '.'} is a folder; name a file")
    if not checks.flag(overwrite, "overwrite") and os.path.lexists(path):
        raise ExistingFile(f"{name} exists already; ask to overwrite it, or choose another name")
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise MissingFile(f"{name}: its folder does not exist")


def write_text(path: PathLike, text: str, *, overwrite: bool) -> None:
    """Write UTF-8 text whole or not at all."""
    check_free(path, overwrite)
    write_whole(path, text)


class Mistakes:
    """Collects what is wrong in a file, so that all of it is reported in one go."""

    def __init__(self, path: PathLike) -> None:
        self._path = shown(path)
        self._found: list[str] = []

    def __len__(self) -> int:
        return len(self._found)

    def add(self, place: str, cause: object) -> None:
        self._found.append(printable(f"{place}: {cause}" if place else str(cause)))
        if len(self._found) == _MOST_MISTAKES:
            self._found.append("reading stopped here")
            self.raise_any()

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Note a bad value that is met in the block, and go on after the block."""
        try:
            yield
        except InvalidFile:
            raise
        except LimitExceeded as error:
            raise LimitExceeded(printable(f"{self._path}: {place}: {error}")) from None
        except InvalidValue as error:
            self.add(place, error)

    def raise_any(self) -> None:
        if self._found:
            raise InvalidFile(self._path, self._found)
