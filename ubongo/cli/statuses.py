"""The exit statuses, and how each kind of error becomes one message and one of them."""

from __future__ import annotations

import errno
import os
import sys
import traceback
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from typing import NoReturn, TextIO

import click

from ubongo.base.errors import GenerationFailed, SearchTimeout, UbongoError, Unsolvable
from ubongo.base.wording import printable

SUCCESS = 0
FAILED = 1  # The work was done, and the answer is no: there is no cover, or an audit fails.
BAD_INPUT = 2
TIMED_OUT = 3
LOST = 4  # The work crashed, or its processes or cluster were lost.
# These are what a shell reports for a program that SIGINT or SIGPIPE has killed.
INTERRUPTED = 130
PIPE_CLOSED = 141


def finish(*, succeeded: bool) -> NoReturn:
    """End a command that has done its work and printed the result."""
    raise click.exceptions.Exit(SUCCESS if succeeded else FAILED)


@contextmanager
def errors_as_statuses() -> Iterator[None]:
    """Turn any error in the block into a message on standard error, and an exit with its status."""
    try:
        yield
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "ubongo"
        _fail(f"{error.format_message()} See '{command} --help'.", BAD_INPUT)
    except SearchTimeout as error:
        _fail(error, TIMED_OUT)
    except BrokenExecutor as error:
        _fail(error, LOST)
    except (Unsolvable, GenerationFailed) as error:
        _fail(error, FAILED)
    except UbongoError as error:
        _fail(error, BAD_INPUT)
    except KeyboardInterrupt:
        _fail("interrupted", INTERRUPTED)
    except OSError as error:  # The output cannot be written, as with `ubongo ... | head`.
        _discard(sys.stdout)
        if _is_closed_pipe(error):
            raise click.exceptions.Exit(PIPE_CLOSED) from None
        _fail(error, BAD_INPUT)
    except click.exceptions.Exit:
        raise
    except Exception:  # A plug-in's fault, or ours. Python's own status would mean "no cover".
        _fail(f"the work failed:\n{traceback.format_exc().rstrip()}", LOST)


def tell(message: object) -> None:
    """Print a message on standard error, after the program's name, with control codes escaped."""
    lines = [printable(line) for line in str(message).split("\n")]
    try:
        click.echo("ubongo: " + "\n".join(lines), err=True)
    except OSError:  # The message is lost, but the exit status must still be right.
        _discard(sys.stderr)


def _fail(message: object, status: int) -> NoReturn:
    tell(message)
    raise click.exceptions.Exit(status)


def _is_closed_pipe(error: OSError) -> bool:
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return True
    return error.errno == errno.EPIPE


def _discard(stream: TextIO) -> None:
    """Send a broken stream nowhere, or Python would fail again as it flushes it on the way out."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
