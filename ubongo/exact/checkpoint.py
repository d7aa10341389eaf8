"""A count's checkpoint file. Every later release resumes from format 1.

It is JSON: `format`, the `subject`'s fingerprint, the `accounts`, and a `check` of those two. An
account is for one problem, as a count of distinct covers takes several. It has the `total` so far,
in hexadecimal, and the jobs that are `pending`. A job has its `weight`, the options `taken`, the
`options` that are left, as compressed bits, and its `share` of the work. So no plan is made again.

Several running counts may share a file. Each account is sound by itself, so a save reads what the
others have written, and keeps the account of each problem that has got the furthest.
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic, sleep
from typing import Any

import numpy as np

from ubongo.base import limits
from ubongo.base.errors import InvalidFile
from ubongo.base.files.text import PathLike, check_free, read_text, shown
from ubongo.base.files.writing import write_whole
from ubongo.model.puzzle import Puzzle, numbered_rules, supplies_of

from .parallel.counting import PartialCount
from .parallel.jobs import Job
from .problem.exact_cover import ExactCover

FORMAT = 1

_SAVE_EVERY = 0.05  # seconds, at most...
_SAVING_SHARE = 20  # ...and for one part in this many of the time
_ROUNDING = 1e-9  # The shares of a job's parts may add up to a little more than its own.
_LOCK_WAIT = 2  # seconds. A count that is suspended in mid-save must not hold up the others.


class Checkpoint:
    """The store of one subject's counts. A file that is not its own is refused, and left alone."""

    def __init__(self, path: PathLike, subject: Puzzle | ExactCover) -> None:
        self._path, self._subject = path, fingerprint(subject)
        check_free(path, overwrite=True)
        self._stored: dict[str, Any] = self._read() if os.path.lexists(path) else {}
        self._noted: dict[int, tuple[ExactCover, PartialCount]] = {}
        self._next_save = 0.0
        if not self._stored:  # A folder that cannot be written to is not found out hours later.
            self._write({})

    def find(self, problem: ExactCover) -> PartialCount | None:
        if (stored := self._stored.get(fingerprint(problem))) is None:
            return None
        try:
            jobs = [_job(problem, **entries) for entries in stored["pending"]]
            return PartialCount(int(stored["total"], 16), jobs, 1.0)
        except (KeyError, TypeError, ValueError, zlib.error):
            raise self._refusal("this checkpoint is damaged") from None

    def note(self, problem: ExactCover, so_far: PartialCount) -> None:
        self._noted[id(problem)] = (problem, so_far)
        if monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        """Replace the file, whole or not at all."""
        if not self._noted:
            return
        started = monotonic()
        accounts = {}
        for problem, so_far in self._noted.values():
            pending = [_entries(job, so_far.expected) for job in so_far.pending]
            accounts[fingerprint(problem)] = {"total": f"{so_far.total:x}", "pending": pending}
        self._write(accounts)
        self._noted = {}
        self._next_save = started + max(_SAVE_EVERY, _SAVING_SHARE * (monotonic() - started))

    def _write(self, accounts: dict[str, Any]) -> None:
        with _sole_writer(self._path):
            merged = self._stored | (self._read() if os.path.lexists(self._path) else {})
            for name, ours in accounts.items():
                theirs = merged.get(name)
                if theirs is None or _left_in(ours) <= _left_in(theirs) + _ROUNDING:
                    merged[name] = ours
            content = {"subject": self._subject, "accounts": merged}
            text = json.dumps({"format": FORMAT, **content, "check": _digest(content)})
            write_whole(self._path, text)
        self._stored = merged

    def _read(self) -> dict[str, Any]:
        text = read_text(self._path, limits.CHECKPOINT_BYTES)
        try:
            content = dict(json.loads(text))
            version, check = content.pop("format"), content.pop("check", None)
        except (KeyError, TypeError, ValueError, RecursionError):
            raise self._refusal("this is no checkpoint, or it is damaged") from None
        if type(version) is int and version > FORMAT:
            raise self._refusal(f"this has format {version}, newer than {FORMAT}; upgrade ubongo")
        if (
            version != FORMAT
            or check != _digest(content)
            or set(content) != {"subject", "accounts"}
        ):
            raise self._refusal("this is no checkpoint, or it is damaged")
        if content["subject"] != self._subject:
            raise self._refusal("this is the checkpoint of another problem")
        return dict(content["accounts"])

    def _refusal(self, cause: str) -> InvalidFile:
        return InvalidFile(shown(self._path), [f"{cause}; it is left as it is"])


@contextmanager
def _sole_writer(path: PathLike) -> Iterator[None]:
    """Keep other counts from saving between our read and our write, where the system has locks.

    The lock is on the folder, since the file itself is replaced.
    """
    with ExitStack() as held:
        if sys.platform not in ("win32", "emscripten"):
            with suppress(OSError):
                _lock(os.path.dirname(os.path.realpath(path)), held)
        yield


def _lock(folder: str, held: ExitStack) -> None:
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    held.callback(os.close, descriptor)
    deadline = monotonic() + _LOCK_WAIT
    while monotonic() < deadline:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            held.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # A fork may have a copy.
            return
        sleep(0.005)


def _left_in(account: dict[str, Any]) -> float:
    """The share of a count that is still to do. A finished count is ahead of any other."""
    if not account["pending"]:
        return -1.0
    return float(sum(job["share"] for job in account["pending"]))


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def fingerprint(subject: Puzzle | ExactCover) -> str:
    """Of all that decides the count. Checkpoints hold it, so the recipe is fixed for good."""
    if isinstance(subject, Puzzle):
        tiles = {
            name: [tile.moves, list(tile.shape), low, high]
            for name, (tile, low, high) in supplies_of(subject).items()
        }
        return _digest([subject.region.grid, list(subject.region), tiles, *numbered_rules(subject)])
    arrays = subject.starts, subject.entries, subject.colors, subject.low, subject.high
    return _digest([hashlib.sha256(array.astype("<i8").tobytes()).hexdigest() for array in arrays])


def _entries(job: Job, whole: float) -> dict[str, Any]:
    bits = np.zeros(job.whole.n_options, bool)
    bits[job.options] = True
    options = base64.b64encode(zlib.compress(np.packbits(bits).tobytes(), 1)).decode()
    share = job.expected / (whole or 1)
    return {"weight": job.weight, "taken": list(job.taken), "options": options, "share": share}


def _job(problem: ExactCover, weight: int, taken: list[int], options: str, share: float) -> Job:
    size = problem.n_options // 8 + 1
    packed = zlib.decompressobj().decompress(base64.b64decode(options), size)
    bits = np.unpackbits(np.frombuffer(packed, np.uint8), count=problem.n_options)
    if not all(0 <= option < problem.n_options for option in taken) or not 0 < weight <= 1_000:
        raise ValueError
    return Job(problem, np.flatnonzero(bits), float(share), tuple(taken), (0,) * weight)
