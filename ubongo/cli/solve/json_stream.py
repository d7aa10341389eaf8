"""JSON that is printed as results come, and is still valid if the work stops half way."""

from __future__ import annotations

import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from threading import current_thread, main_thread
from types import FrameType

import click

from ubongo.base.errors import SearchTimeout
from ubongo.cli.terminal import json_text


class JsonStream:
    """Prints one object, or a list of them. An object may have one list that grows.

    Nothing is printed until there is a result, so bad input leaves the output empty.
    """

    def __init__(self, as_list: bool) -> None:
        self._as_list = as_list
        self._unprinted = "[" if as_list else ""
        self._has_objects = False
        self._keys: int | None = None  # How many the open object has, if one is open.
        self._items: int | None = None  # The same for its growing list.
        self._is_writing = False
        self._is_interrupted = False
        self.has_printed = False

    def begin(self, fields: Mapping[str, object], growing: str | None = None) -> None:
        """Open an object with these fields, and then a list under the key `growing`."""
        with self._whole():
            self._unprinted += ", {" if self._has_objects else "{"
            self._has_objects = True
            self._keys = 0
            self._add_fields(fields)
            if growing is not None:
                self._add_key(growing, "[")
                self._items = 0

    def append(self, item: object) -> None:
        """Print an item of the growing list."""
        text = json_text(item)
        with self._whole():
            self._unprinted += f", {text}" if self._items else text
            self._items = (self._items or 0) + 1
            self._print()

    def end(self, fields: Mapping[str, object]) -> None:
        """Close the open object, after these last fields."""
        with self._whole():
            if self._items is not None:
                self._unprinted += "]"
            self._add_fields(fields)
            self._unprinted += "}"
            self._keys = self._items = None
            self._print()

    def close(self, cause: str | None = None) -> None:
        """End the document. With a `cause`, its last object says that it is incomplete."""
        if cause is not None:
            if self._keys is None and (self._as_list or not self._has_objects):
                self.begin({})
            if self._keys is not None:
                self.end({"complete": False, "reason": f"incomplete: {cause}"})
        click.echo(self._unprinted + ("]" if self._as_list else ""))

    def on_ctrl_c(self, number: int, frame: FrameType | None) -> None:
        """Let a write in hand end first. A second Ctrl-C does not wait, as a pipe may be stuck."""
        if self._is_interrupted or not self._is_writing:
            raise KeyboardInterrupt
        self._is_interrupted = True

    @contextmanager
    def _whole(self) -> Iterator[None]:
        """A block that Ctrl-C does not cut in two."""
        self._is_writing = True
        yield
        self._is_writing = False
        if self._is_interrupted:
            self._is_interrupted = False
            raise KeyboardInterrupt

    def _add_fields(self, fields: Mapping[str, object]) -> None:
        for key, value in fields.items():
            self._add_key(key, json_text(value))

    def _add_key(self, key: str, text: str) -> None:
        self._unprinted += f"{', ' if self._keys else ''}{json_text(key)}: {text}"
        self._keys = (self._keys or 0) + 1

    def _print(self) -> None:
        click.echo(self._unprinted, nl=False)
        self._unprinted = ""
        self.has_printed = True


@contextmanager
def json_stream(as_list: bool = False) -> Iterator[JsonStream]:
    """A stream that is closed however the block ends, unless the output itself has failed."""
    stream = JsonStream(as_list)
    with _handling_ctrl_c(stream):
        try:
            yield stream
        except KeyboardInterrupt:
            stream.close("interrupted")
            raise
        except SearchTimeout as error:
            stream.close(str(error))
            raise
        except Exception as error:
            if stream.has_printed and not isinstance(error, BrokenPipeError):
                stream.close(str(error))
            raise
        stream.close()


@contextmanager
def _handling_ctrl_c(stream: JsonStream) -> Iterator[None]:
    is_usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not is_usual or current_thread() is not main_thread():
        yield
        return
    signal.signal(signal.SIGINT, stream.on_ctrl_c)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
