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
        self._unprinted = "[" if as_list else ""  # This text waits for the next result.
        self._has_objects = False
        self._is_object_open = False
        self._object_has_keys = False
        self._is_list_open = False  # This is the open object's growing list.
        self._list_has_items = False
        self._is_writing = False
        self._is_interrupt_pending = False
        self.has_printed = False

    def begin(self, fields: Mapping[str, object], growing: str | None = None) -> None:
        """Open an object with these fields, and then a list under the key `growing`."""
        with self._uninterrupted():
            self._unprinted += ", {" if self._has_objects else "{"
            self._has_objects = True
            self._is_object_open = True
            self._object_has_keys = False
            self._add_fields(fields)
            if growing is not None:
                self._add_key(growing, "[")
                self._is_list_open = True
                self._list_has_items = False

    def append(self, item: object) -> None:
        """Print an item of the growing list."""
        text = json_text(item)
        with self._uninterrupted():
            self._unprinted += f", {text}" if self._list_has_items else text
            self._list_has_items = True
            self._print()

    def end(self, fields: Mapping[str, object]) -> None:
        """Close the open object, after these last fields."""
        with self._uninterrupted():
            if self._is_list_open:
                self._unprinted += "]"
                self._is_list_open = False
            self._add_fields(fields)
            self._unprinted += "}"
            self._is_object_open = False
            self._print()

    def close(self, cause: str | None = None) -> None:
        """End the document. With a `cause`, its last object says that it is incomplete."""
        if cause is not None:
            has_room_for_an_object = self._as_list or not self._has_objects
            if has_room_for_an_object and not self._is_object_open:
                self.begin({})
            if self._is_object_open:
                self.end({"complete": False, "reason": f"incomplete: {cause}"})
        if self._as_list:
            self._unprinted += "]"
        click.echo(self._unprinted)

    def on_ctrl_c(self, number: int, frame: FrameType | None) -> None:
        """Put off Ctrl-C until a write has ended. A second one is not put off: a pipe may stick."""
        if self._is_interrupt_pending or not self._is_writing:
            raise KeyboardInterrupt
        self._is_interrupt_pending = True

    @contextmanager
    def _uninterrupted(self) -> Iterator[None]:
        """Run a block that Ctrl-C does not cut in two, and then raise any that came meanwhile."""
        self._is_writing = True
        yield
        self._is_writing = False
        if self._is_interrupt_pending:
            self._is_interrupt_pending = False
            raise KeyboardInterrupt

    def _add_fields(self, fields: Mapping[str, object]) -> None:
        for key, value in fields.items():
            self._add_key(key, json_text(value))

    def _add_key(self, key: str, text: str) -> None:
        if self._object_has_keys:
            self._unprinted += ", "
        self._unprinted += f"{json_text(key)}: {text}"
        self._object_has_keys = True

    def _print(self) -> None:
        click.echo(self._unprinted, nl=False)
        self._unprinted = ""
        self.has_printed = True


@contextmanager
def json_stream(as_list: bool = False) -> Iterator[JsonStream]:
    """Yield a stream, and close it so that what is printed is valid, however the block ends.

    It stays unclosed only if the output itself has failed, or if an error other than a time-out
    comes before anything is printed.
    """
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
    """Let the stream handle Ctrl-C, unless someone else does, or this is not the main thread."""
    has_default_handler = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not has_default_handler or current_thread() is not main_thread():
        yield
        return
    signal.signal(signal.SIGINT, stream.on_ctrl_c)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
