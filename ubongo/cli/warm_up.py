"""`ubongo warm-up`."""

from __future__ import annotations

import logging

import click

from ubongo.solving import solving as solver

from . import options
from .terminal import progress_bar, say


@click.command("warm-up")
@options.backend
@options.timeout
def warm_up(backend: str, timeout: float | None) -> None:
    """Compile the solver now, so that no later search waits for it.

    The compiled code is kept on disk: where NUMBA_CACHE_DIR says, or else beside the package. Run
    this when a server starts, in a CI job, or in building a Docker image.
    """
    # The library's notice of a long wait would only advise running this command.
    logger = logging.getLogger("ubongo")
    silence = logging.NullHandler()
    logger.addHandler(silence)
    try:
        with progress_bar("Loading the solver") as progress:
            solver.warm_up(backend, timeout=timeout, progress=progress)
    finally:
        logger.removeHandler(silence)
    say("The solver is ready.")
