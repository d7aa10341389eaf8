"""The errors that the library raises on purpose. The referee adds its own."""

from __future__ import annotations

from collections.abc import Iterable


class UbongoError(Exception):
    """The base of every error that a caller can cause."""


class InvalidValue(UbongoError, ValueError):
    """An argument that makes no sense, such as a bad picture or roll 21."""


class InvalidType(InvalidValue, TypeError):
    """An argument of the wrong type, such as a float for a coordinate."""


class LimitExceeded(InvalidValue):
    """Input past one of the library's stated limits."""


class UnknownName(InvalidValue, KeyError):
    """No board, tile, tile set or backend has this name."""

    __str__ = Exception.__str__  # KeyError would put the whole message in quotes.


class InvalidFile(InvalidValue):
    """A file with mistakes in it. `mistakes` has one message for each, with its place."""

    def __init__(self, path: str, mistakes: Iterable[str]) -> None:
        self.path = path
        self.mistakes = tuple(mistakes)
        super().__init__(path, self.mistakes)

    def __str__(self) -> str:
        if len(self.mistakes) == 1:
            return f"{self.path}: {self.mistakes[0]}"
        return "\n  ".join([f"{self.path} has {len(self.mistakes)} mistakes:", *self.mistakes])


class FileError(UbongoError, OSError):
    """A file that cannot be read or written."""


class MissingFile(FileError, FileNotFoundError):
    """A file that is not there."""


class ExistingFile(FileError, FileExistsError):
    """A file that is in the way, and that the caller did not ask to replace."""


class Unsolvable(UbongoError, ValueError):
    """A request that is proved impossible, such as a hint for a puzzle with no cover."""


class GenerationFailed(UbongoError, ValueError):
    """The generator gave up on a request. The message says what it could not find."""


class SearchTimeout(UbongoError, TimeoutError):
    """The time limit passed. It says nothing about whether there is a cover."""


class SearchCancelled(UbongoError):
    """The caller's `cancel` event was set. It says nothing about whether there is a cover."""


class BackendError(UbongoError, RuntimeError):
    """A backend that cannot be loaded, or that gave a wrong answer."""
