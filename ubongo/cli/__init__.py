"""The command line: results on standard output, and one clear message when something is wrong."""

from __future__ import annotations

import errno
import io
import os
import sys
import traceback
import warnings
from collections import UserDict
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from pkgutil import resolve_name
from typing import Any, NoReturn, TextIO

import click

from ubongo import __version__
from ubongo.base.errors import GenerationFailed, SearchTimeout, UbongoError, Unsolvable
from ubongo.base.wording import printable

# Where each is, and its summary. One is imported only when it is run.
_COMMANDS = {
    "audit": ("audit:audit", "Solve and verify every task of a deck."),
    "bench": ("bench:bench", "Time backends and other solvers, and check their answers."),
    "challenges": ("challenges:challenges", "Make challenges with one cover each."),
    "export": ("decks:export", "Write a deck as JSON, for front ends in other languages."),
    "generate": ("decks:generate", "Make a graded deck with one cover for each task."),
    "print": ("decks:print_set", "Make a print-and-play set."),
    "schema": ("decks:schema", "Print the JSON Schema of our JSON."),
    "solve": ("solve.command:solve", "Solve a deck's task, a region or an exact cover."),
    "survey": ("survey:survey", "List the sets of tiles that cover a region."),
    "tiles": ("tiles:tiles", "Show the tiles of a set."),
}
_FAILED, _BAD_INPUT, _TIMED_OUT, _LOST, _INTERRUPTED, _PIPE_CLOSED = 1, 2, 3, 4, 130, 141


class _OnDemand(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return resolve_name(f"{__name__}.{self.data[name][0]}")


class _Commands(click.Group):
    """Turns errors into statuses before click's `main` can give them its own."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _statuses():
            return super().parse_args(ctx, args or ["--help"])

    def invoke(self, ctx: click.Context) -> None:
        with _statuses(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _tell(f"warning: {message}")
            super().invoke(ctx)


@click.group(
    "ubongo",
    cls=_Commands,
    commands=_OnDemand(_COMMANDS),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="ubongo")
def cli() -> None:
    """Solve, check and design Ubongo puzzles.

    The built-in deck has the real Duel's tiles and format, with generated regions and tables.

    The exit status is 0 for success, 1 for "unsolvable" or a failed audit, 2 for bad input, 3
    for a time-out and 4 for work that failed or was lost.
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit with its status."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # The shell has closed it.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # The terminal may not be UTF-8.
    status = cli.main(arguments, "ubongo", standalone_mode=False)
    sys.exit(status or 0)


@contextmanager
def _statuses() -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "ubongo"
        _fail(f"{error.format_message()} See '{command} --help'.", _BAD_INPUT)
    except SearchTimeout as error:
        _fail(error, _TIMED_OUT)
    except BrokenExecutor as error:
        _fail(error, _LOST)
    except (Unsolvable, GenerationFailed) as error:
        _fail(error, _FAILED)
    except UbongoError as error:
        _fail(error, _BAD_INPUT)
    except KeyboardInterrupt:
        _fail("interrupted", _INTERRUPTED)
    except OSError as error:  # Output that cannot be written, as with `ubongo ... | head`.
        _discard(sys.stdout)
        if error.errno == errno.EPIPE or (error.errno, sys.platform) == (errno.EINVAL, "win32"):
            raise click.exceptions.Exit(_PIPE_CLOSED) from None
        _fail(error, _BAD_INPUT)
    except click.exceptions.Exit:
        raise
    except Exception:  # A plug-in's fault, or ours. Python's own status would mean "no cover".
        _fail(f"the work failed:\n{traceback.format_exc().rstrip()}", _LOST)


def _fail(cause: object, status: int) -> NoReturn:
    _tell(cause)
    raise click.exceptions.Exit(status)


def _tell(cause: object) -> None:
    try:
        click.echo("ubongo: " + "\n".join(map(printable, str(cause).split("\n"))), err=True)
    except OSError:  # The status must still tell.
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Send a stream nowhere, or Python would fail again as it flushes it on the way out."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
