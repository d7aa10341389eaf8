"""Options that several commands have, and what they turn into."""

from __future__ import annotations

import logging
import re
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import contextmanager, suppress
from typing import Any

import click

from ubongo import __version__
from ubongo._base.errors import InvalidFile, InvalidValue, UbongoError
from ubongo._base.limits import DLX_BYTES, WORKERS
from ubongo._base.names import match_name, match_tiles, split_words
from ubongo._base.wording import brief
from ubongo._exact import dlx
from ubongo._exact.backends.registry import BUILT_IN, DEFAULT, available_backends
from ubongo._exact.problem import ExactCover
from ubongo._formats.plain import load_region
from ubongo._formats.text import read_text, shown
from ubongo._formats.tiles import load_tiles
from ubongo._grids.grid import FlatGrid
from ubongo._grids.known import BY_NAME
from ubongo._model.deck import Deck
from ubongo._model.puzzle import Puzzle
from ubongo._model.shape import Shape, grid_of
from ubongo._model.tile import TileSet, any_solid, grid_of_tiles

_CONNECT_SECONDS, _CLOSE_SECONDS = 10, 2
_WINDOWS_PROCESSES = 61  # The most that a pool may have there.

deck = click.argument("deck", required=False)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
timeout = click.option("--timeout", type=float, metavar="SECONDS", help="Give up after this long.")
force = click.option("--force", is_flag=True, help="Replace the file if it exists.")
tiles = click.option(
    "--tiles", metavar="SET", help="A built-in tile set, or a tile file.  [default: duel]"
)
layers = click.option(
    "--layers",
    type=int,
    metavar="N",
    help="Fill the footprint this many layers high.  [default: 2 for solid tiles]",
)
BACKENDS = f"{', '.join([DEFAULT, *BUILT_IN])} or a plug-in"
backend = click.option(
    "--backend",
    default=DEFAULT,
    show_default=True,
    metavar="NAME",
    callback=lambda _, __, typed: backend_name(typed),
    help=f"{BACKENDS}.",
)
jobs = click.option(
    "--jobs", type=click.IntRange(1, WORKERS), metavar="N", help="Use this many local processes."
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster.")


def backend_name(typed: str, *others: str) -> str:
    if typed in (*BUILT_IN, DEFAULT, *others):  # No need to look for plug-ins.
        return typed
    return match_name("backend", typed, [*available_backends(), DEFAULT, *others])


def backend_names(typed: Sequence[str]) -> str | list[str]:
    """Some names, or "all", which is also what none means."""
    names = list(dict.fromkeys(backend_name(name, "all") for name in typed))
    return names if names and "all" not in names else "all"


def tile_set(source: str | None) -> TileSet:
    return load_tiles("duel" if source is None else source)


def region(path: str, tiles: TileSet, layers: int | None) -> Shape:
    """The region in a file. For solid tiles, a flat picture is only the footprint."""
    if path.lower().endswith(".toml"):
        raise click.UsageError(f"{path} is not a region file; a deck goes after --deck.")
    if is_dlx(path):
        raise click.UsageError(f"{path} is a whole problem, so it takes no tiles and no deck.")
    try:
        shape = load_region(path, grid_of_tiles(tiles).name)
    except InvalidFile as error:
        for grid in filter(lambda grid: _is_drawn_on(path, grid), BY_NAME.values()):
            advice = f"It would be right on the {grid.name} grid, with --tiles for that grid."
            raise InvalidValue(f"{error}\n{advice}") from None
        raise
    if layers is None and any_solid(tiles) and not grid_of(shape).is_solid:
        layers = 2
    return shape if layers is None else shape.stacked(layers)


def _is_drawn_on(path: str, grid: FlatGrid) -> bool:
    with suppress(UbongoError):
        return bool(load_region(path, grid.name))
    return False


def is_dlx(path: str) -> bool:
    return path.lower().endswith(".dlx")


def problem(path: str) -> ExactCover:
    """The problem in a DLX file."""
    return ExactCover(*dlx.read(read_text(path, DLX_BYTES), shown(path)))


def task(deck: Deck, board: str, words: Sequence[str]) -> Puzzle:
    """The task for a board and a roll, as they were typed."""
    name = match_name("board", board, deck.boards)
    if len(words) != 1 or not re.fullmatch("[+-]?[0-9]{1,20}", words[0]):
        typed = brief(" ".join(words)) if words else "nothing"
        rolls = len(deck.boards[name].rolls)
        raise InvalidValue(f"board {name} needs one roll from 1 to {rolls}, but got {typed}")
    return deck.puzzle(name, int(words[0]))


def named_tiles(words: Iterable[str], tiles: TileSet) -> tuple[str, ...]:
    """The names in words such as "A C E O" and "ACEO"."""
    parts = [part for word in words for part in split_words(word, tiles)]
    return tuple(name for part in parts for name in match_tiles(part, tiles))


@contextmanager
def executor(jobs: int | None, scheduler: str | None) -> Iterator[Executor | None]:
    """What `--jobs` or `--scheduler` asks for."""
    if scheduler is not None:
        if jobs:
            raise click.UsageError("Give --jobs or --scheduler, not both.")
        with _cluster(scheduler) as pool:
            yield pool
    elif jobs and jobs > 1:
        with _processes(jobs) as pool:
            yield pool
    else:
        yield None


@contextmanager
def sharing(jobs: int | None, scheduler: str | None, path: str | None) -> Iterator[dict[str, Any]]:
    """The arguments for `count` that those two and `--checkpoint` ask for."""
    with executor(jobs, scheduler) as pool:
        asked = {"executor": pool, "checkpoint": path}
        yield {name: value for name, value in asked.items() if value is not None}


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # Ctrl-C reaches the workers too. They ignore it, and are stopped from here.
    ignore = (signal.SIGINT, signal.SIG_IGN)
    count = min(count, _WINDOWS_PROCESSES) if sys.platform == "win32" else count
    with ProcessPoolExecutor(count, initializer=signal.signal, initargs=ignore) as pool:
        try:
            yield pool
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            for child in multiprocessing.active_children():
                child.terminate()
            raise


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InvalidValue("--scheduler needs Dask: install ubongo's 'dask' extra") from None
    logging.disable()  # Several of Dask's loggers have levels of their own.
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InvalidValue(f"no Dask scheduler answers at {address!r}: {error}") from None
    try:
        _check_workers(client, address)
        yield client.get_executor(pure=False)
    except KilledWorker:
        raise BrokenExecutor("a job has killed every Dask worker that it was given to") from None
    except Exception as error:
        is_lost = isinstance(error, CancelledError) or client.status != "running"
        if is_lost and not isinstance(error, UbongoError | click.exceptions.Exit):
            raise BrokenExecutor(f"the Dask cluster at {address!r} was lost") from None
        raise
    finally:
        with suppress(Exception):
            client.close(timeout=_CLOSE_SECONDS)
        logging.disable(logging.NOTSET)


def _check_workers(client: Any, address: str) -> None:
    """Without this, a cluster that cannot do the work would be waited for in silence."""
    try:
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError:
        raise BrokenExecutor(f"the Dask cluster at {address!r} has no workers") from None
    versions = client.run(eval, "__import__('ubongo').__version__", on_error="return")
    for worker, version in versions.items():
        if version != __version__:
            has = f"has ubongo {version}" if isinstance(version, str) else "cannot import ubongo"
            raise BrokenExecutor(f"the Dask worker {worker} {has}; install {__version__} there")
