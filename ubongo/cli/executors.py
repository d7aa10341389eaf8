"""The processes or the Dask cluster that `--jobs` and `--scheduler` ask for."""

from __future__ import annotations

import logging
import math
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import contextmanager, suppress
from threading import Event, Thread
from time import monotonic
from typing import Any

import click

from ubongo import __version__
from ubongo.base.errors import InvalidValue, UbongoError
from ubongo.base.wording import error_text

# A cluster gets this long to answer, and as long again to have a first worker.
_CONNECT_SECONDS = 10
_CLOSE_SECONDS = 2  # Closing waits no longer than this, as the scheduler may be gone.
_RETURN_SECONDS = 30  # A cluster may be without a worker for this long, once the work has begun.
_WATCH_SECONDS = 0.2  # The scheduler is asked this often whether it has workers.
_MOST_PROCESSES_ON_WINDOWS = 61  # Python refuses a larger pool there.


@contextmanager
def executor(jobs: int | None, scheduler: str | None) -> Iterator[Executor | None]:
    """Yield the executor that `--jobs` or `--scheduler` asks for, or None to work in-process."""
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
def _processes(count: int) -> Iterator[Executor]:
    """Yield a pool of local processes. If the block fails, they are stopped and not waited for."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if sys.platform == "win32":
        count = min(count, _MOST_PROCESSES_ON_WINDOWS)
    with ProcessPoolExecutor(count, initializer=_follow_the_parent) as pool:
        try:
            yield pool
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            for child in multiprocessing.active_children():
                child.terminate()
            raise


def _follow_the_parent() -> None:
    """Make a worker ignore Ctrl-C, which its parent handles, and end if its parent is killed."""
    from multiprocessing import parent_process

    def end_with_the_parent() -> None:
        if parent := parent_process():
            parent.join()
            signal.raise_signal(signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_the_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    """Yield an executor on a Dask cluster. If the cluster fails, raise `BrokenExecutor`."""
    try:
        from distributed import Client, KilledWorker
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "distributed":
            raise InvalidValue("--scheduler needs Dask: install ubongo's 'dask' extra") from None
        raise InvalidValue(f"Dask cannot be loaded: {error_text(error)}") from None
    # To keep Dask quiet, all logging is switched off: several of its loggers set their own levels.
    logging.disable()
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InvalidValue(f"no Dask scheduler answers at {address!r}: {error}") from None
    watch = _WorkerWatch(client, address)
    try:
        _check_workers(client, address)
        watch.start()
        yield client.get_executor(pure=False)
    except KilledWorker:
        raise BrokenExecutor("a job has killed every Dask worker that it was given to") from None
    except Exception as error:
        is_lost = isinstance(error, CancelledError) or client.status != "running"
        if is_lost and not isinstance(error, UbongoError | click.exceptions.Exit):
            fate = f"has had no workers for {_RETURN_SECONDS} s" if watch.gave_up else "was lost"
            raise BrokenExecutor(f"the Dask cluster at {address!r} {fate}") from None
        raise
    finally:
        watch.is_over.set()
        with suppress(Exception):
            client.close(timeout=_CLOSE_SECONDS)
        logging.disable(logging.NOTSET)


class _WorkerWatch(Thread):
    """Watches for a cluster that has lost its last worker, as Dask would then wait for ever.

    It tells the user, and closes the client if no worker comes within `_RETURN_SECONDS`.
    """

    def __init__(self, client: Any, address: str) -> None:
        super().__init__(daemon=True)
        self._client = client
        self._address = address
        self.is_over = Event()
        self.gave_up = False

    def run(self) -> None:
        with suppress(Exception):  # If the scheduler is lost too, the jobs fail and say so.
            while self._wait_until(has_workers=False):
                self._tell(f"has no workers left; waiting {_RETURN_SECONDS} s for one")
                if self._wait_until(has_workers=True, seconds=_RETURN_SECONDS):
                    self._tell("has a worker again")
                elif not self.is_over.is_set():
                    self.gave_up = True
                    self._client.close(timeout=_CLOSE_SECONDS)  # This cancels every job.
                    return

    def _wait_until(self, *, has_workers: bool, seconds: float = math.inf) -> bool:
        """Wait for the cluster to have workers, or none. Return False if time or the work ends."""
        deadline = monotonic() + seconds
        while monotonic() < deadline and not self.is_over.wait(_WATCH_SECONDS):
            if bool(self._client.nthreads()) == has_workers:
                return True
        return False

    def _tell(self, news: str) -> None:
        with suppress(OSError):
            click.echo(f"ubongo: the Dask cluster at {self._address!r} {news}", err=True)


def _check_workers(client: Any, address: str) -> None:
    """Refuse a cluster with no worker, or one without our version, rather than wait in silence."""
    try:
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError:
        raise BrokenExecutor(f"the Dask cluster at {address!r} has no workers") from None
    versions = client.run(eval, "__import__('ubongo').__version__", on_error="return")
    for worker, version in versions.items():
        if version == __version__:
            continue
        fault = f"has ubongo {version}" if isinstance(version, str) else "cannot import ubongo"
        raise BrokenExecutor(f"the Dask worker {worker} {fault}; install {__version__} there")
