"""The command line. Results go to standard output, and one clear message says what is wrong.

This file has the table of commands, and `main`. A command only reads its arguments, calls the
library and prints. Read `survey.py` first, as a typical one. The commands share these files:

- `options.py` declares the common options, and `inputs.py` turns what was typed into values.
- `terminal.py` prints text, JSON and progress bars, and `pictures.py` prints covers and proofs.
- `outputs.py` is for `-o`, `executors.py` for `--jobs` and `--scheduler`, and `tracing.py` for
  `--verbose`.
- `statuses.py` turns errors into exit statuses.

`ubongo --help` loads only this file and `statuses.py`, so neither may import numpy or the solver.
"""

from __future__ import annotations

import io
import os
import sys
import warnings
from collections import UserDict
from collections.abc import Sequence
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any, NoReturn

import click

from ubongo import __version__

from . import statuses

# For each command: its "module:function" in this folder, and its summary for `ubongo --help`.
_COMMANDS = {
    "audit": ("audit:audit", "Solve and verify every task of a deck."),
    "bench": ("bench.command:bench", "Time backends and other solvers, and check their answers."),
    "challenges": ("challenges:challenges", "Make challenges with one cover each."),
    "export": ("decks:export", "Write a deck as JSON, for front ends in other languages."),
    "generate": ("decks:generate", "Make a graded deck with one cover for each task."),
    "print": ("decks:print_set", "Make a print-and-play set."),
    "schema": ("decks:schema", "Print the JSON Schema of our JSON."),
    "solve": ("solve.command:solve", "Solve a deck's task, a region or an exact cover."),
    "survey": ("survey:survey", "List the sets of tiles that cover a region."),
    "tiles": ("tiles:tiles", "Show the tiles of a set."),
    "warm-up": ("warm_up:warm_up", "Compile the solver now, so that no search waits for it."),
}


class _LazyCommands(UserDict[str, Any]):
    """The table of commands as click wants it. A command is imported when it is looked up."""

    def __getitem__(self, name: str) -> Any:
        location, _summary = self.data[name]
        return resolve_name(f"{__name__}.{location}")


class _Program(click.Group):
    """A group that lists its commands without importing them, and gives errors our own statuses."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = [(name, summary) for name, (_location, summary) in _COMMANDS.items()]
        with formatter.section("Commands"):
            formatter.write_dl(rows)

    # Errors are caught in these two, before click's `main` can give them its own statuses.

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with statuses.errors_as_statuses():
            return super().parse_args(ctx, args or ["--help"])

    def invoke(self, ctx: click.Context) -> None:
        with statuses.errors_as_statuses(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            super().invoke(ctx)


def _show_warning(message: Warning | str, *_details: object, **_named_details: object) -> None:
    """Print a warning without the file and line that Python would add."""
    statuses.tell(f"warning: {message}")


@click.group(
    "ubongo",
    cls=_Program,
    commands=_LazyCommands(_COMMANDS),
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
    if arguments is None and status in (statuses.TIMED_OUT, statuses.INTERRUPTED):
        _leave_unfinished_imports(status)
    sys.exit(status or statuses.SUCCESS)


def _leave_unfinished_imports(status: int) -> None:
    """End the process at once, if an ordinary exit would wait for an import on another thread."""
    from ubongo.base.concurrency import tasks

    if tasks.is_busy():
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(status)
