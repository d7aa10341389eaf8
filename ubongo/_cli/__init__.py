"""The command line: results on standard output, and one clear message when something is wrong."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from typing import NoReturn

import click

from ubongo import __version__
from ubongo._base.errors import GenerationFailed, SearchTimeout, UbongoError, Unsolvable
from ubongo._base.wording import printable

from .audit import audit
from .bench import bench
from .decks import export, generate, print_set
from .solve import solve
from .survey import survey

_FAILED, _BAD_INPUT, _TIMED_OUT, _INTERRUPTED, _PIPE_CLOSED = 1, 2, 3, 130, 141


@click.group(
    "ubongo",
    commands=[audit, solve, survey, generate, print_set, export, bench],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="ubongo")
def cli() -> None:
    """Solve, check and design Ubongo puzzles.

    The built-in deck has the real Duel's tiles and format, with generated regions and tables.

    The exit status is 0 for success, 1 for "unsolvable" or a failed audit, 2 for bad input and 3
    for a time-out.
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit with its status."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # The shell has closed it.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # The terminal may not be UTF-8.
    try:
        words = list(sys.argv[1:] if arguments is None else arguments)
        with cli.make_context("ubongo", words or ["--help"]) as context:
            cli.invoke(context)
        status = 0
    except click.exceptions.Exit as stop:
        status = stop.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "ubongo"
        status = _fail(f"{error.format_message()} See '{command} --help'.", _BAD_INPUT)
    except SearchTimeout as error:
        status = _fail(error, _TIMED_OUT)
    except (Unsolvable, GenerationFailed, BrokenExecutor) as error:
        status = _fail(error, _FAILED)
    except UbongoError as error:
        status = _fail(error, _BAD_INPUT)
    except KeyboardInterrupt:
        status = _fail("interrupted", _INTERRUPTED)
    except OSError as error:  # Output that cannot be written, as with `ubongo ... | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = _PIPE_CLOSED if isinstance(error, BrokenPipeError) else _fail(error, _BAD_INPUT)
    sys.exit(status)


def _fail(cause: object, status: int) -> int:
    click.echo("ubongo: " + "\n".join(map(printable, str(cause).split("\n"))), err=True)
    return status
