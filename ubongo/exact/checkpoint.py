"""A count's checkpoint file. Every later release resumes from formats 1 and 2.

It is JSON: `format`, the `subject`'s fingerprint, the `accounts`, and a `check` of those two. An
account is for one problem, as a count of distinct covers takes several. It has the `total` so far,
in hexadecimal, and the jobs that are `pending`. A job has its `weight`, also in hexadecimal, the
options `taken`, the `options` that are left, as compressed bits, and its `share` of the work. So no
plan is made again. Format 1 differs only in that a weight is a JSON number.

Several running counts may share a file. Each account is sound by itself, so a save reads what the
others have written, and keeps the account of each problem that has got the furthest.
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
import zlib
from time import monotonic
from typing import Any

import numpy as np

from ubongo.base import limits
from ubongo.base.concurrency.locks import locked
from ubongo.base.errors import InvalidFile
from ubongo.base.files.text import PathLike, check_free, read_text, shown
from ubongo.base.files.writing import write_whole

from .parallel.counting import PartialCount
from .parallel.jobs import Job
from .problem.exact_cover import ExactCover

FORMAT = 2

# Saves are at least this many seconds apart, and far enough apart to take only about one part in
# `_SAVING_SHARE` of the time.
_SAVE_EVERY = 0.05
_SAVING_SHARE = 20
# The shares of a job's parts may add up to this much more than its own.
_ROUNDING = 1e-9
# A lock is awaited for only so many seconds, since a count that is suspended in mid-save must not
# hold up the others.
_LOCK_WAIT = 2


class Checkpoint:
    """The file of one subject's counts. A file that is not its own is refused, and left alone."""

    def __init__(self, path: PathLike, subject_fingerprint: str) -> None:
        self._path = path
        self._subject = subject_fingerprint
        check_free(path, overwrite=True)
        self._stored = self._read()  # The accounts in the file, by their problems' fingerprints.
        self._noted: dict[int, tuple[ExactCover, PartialCount]] = {}  # Those not yet saved.
        self._next_save = 0.0
        if not self._stored:  # A folder that cannot be written to is not found out hours later.
            self._write({})

    def find(self, problem: ExactCover) -> PartialCount | None:
        """How far the count of this problem had got, or None if it was never begun."""
        account = self._stored.get(fingerprint_of(problem))
        if account is None:
            return None
        try:
            jobs = [_job(problem, **entries) for entries in account["pending"]]
            return PartialCount(int(account["total"], 16), jobs, 1.0)
        except (KeyError, TypeError, ValueError, zlib.error):
            raise self._refusal("this checkpoint is damaged") from None

    def note(self, problem: ExactCover, so_far: PartialCount) -> None:
        """Remember how far a count has got, and save that if a save is due."""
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
            accounts[fingerprint_of(problem)] = {"total": f"{so_far.total:x}", "pending": pending}
        self._write(accounts)
        self._noted = {}
        self._next_save = started + max(_SAVE_EVERY, _SAVING_SHARE * (monotonic() - started))

    def _write(self, accounts: dict[str, Any]) -> None:
        """Put these accounts in the file, except where another count has got further."""
        # No other count may save between our read and our write. The lock is on the folder, since
        # the file itself is replaced.
        with locked(os.path.dirname(os.path.realpath(self._path)), _LOCK_WAIT):
            merged = self._stored | self._read()
            for name, ours in accounts.items():
                theirs = merged.get(name)
                if theirs is None or _left_in(ours) <= _left_in(theirs) + _ROUNDING:
                    merged[name] = ours
            content = {"subject": self._subject, "accounts": merged}
            text = json.dumps({"format": FORMAT, **content, "check": digest_of(content)})
            write_whole(self._path, text)
        self._stored = merged

    def _read(self) -> dict[str, Any]:
        """The accounts that are in the file now."""
        if not os.path.lexists(self._path):
            return {}
        text = read_text(self._path, limits.CHECKPOINT_BYTES)
        try:
            content = dict(json.loads(text))
            version = content.pop("format")
            check = content.pop("check", None)
        except (KeyError, TypeError, ValueError, RecursionError):
            raise self._refusal("this is no checkpoint, or it is damaged") from None
        if type(version) is int and version > FORMAT:
            raise self._refusal(f"this has format {version}, newer than {FORMAT}; upgrade ubongo")
        is_whole = set(content) == {"subject", "accounts"} and check == digest_of(content)
        if version not in (1, FORMAT) or not is_whole:
            raise self._refusal("this is no checkpoint, or it is damaged")
        if content["subject"] != self._subject:
            raise self._refusal("this is the checkpoint of another problem")
        try:
            accounts = dict(content["accounts"])
            return accounts if version == FORMAT else _from_format_1(accounts)
        except (KeyError, TypeError, ValueError):
            raise self._refusal("this checkpoint is damaged") from None

    def _refusal(self, cause: str) -> InvalidFile:
        return InvalidFile(shown(self._path), [f"{cause}; it is left as it is"])


def _from_format_1(accounts: dict[str, Any]) -> dict[str, Any]:
    """The same accounts, with their weights in hexadecimal."""
    for account in accounts.values():
        for job in account["pending"]:
            job["weight"] = f"{job['weight']:x}"
    return accounts


def _left_in(account: dict[str, Any]) -> float:
    """The share of a count that is still to do. A finished count is ahead of any other."""
    if not account["pending"]:
        return -1.0
    return float(sum(job["share"] for job in account["pending"]))


def digest_of(data: object) -> str:
    """A digest of any JSON data."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def fingerprint_of(problem: ExactCover) -> str:
    """A digest of all that decides a problem's count, so not of its labels or costs.

    Checkpoints hold it, so its recipe is fixed for good.
    """
    arrays = problem.starts, problem.entries, problem.colors, problem.low, problem.high
    contents = [array.astype("<i8").tobytes() for array in arrays]
    return digest_of([hashlib.sha256(content).hexdigest() for content in contents])


def _entries(job: Job, all_work: float) -> dict[str, Any]:
    """A job as it is written in the file."""
    is_left = np.zeros(job.whole.n_options, bool)
    is_left[job.options] = True
    compressed = zlib.compress(np.packbits(is_left).tobytes(), level=1)
    return {
        "weight": f"{job.weight:x}",
        "taken": list(job.taken),
        "options": base64.b64encode(compressed).decode(),
        "share": job.expected / (all_work or 1),
    }


def _job(problem: ExactCover, weight: str, taken: list[int], options: str, share: float) -> Job:
    """The job that `_entries` wrote. Entries that make no sense raise `ValueError`."""
    most_bytes = problem.n_options // 8 + 1
    packed = zlib.decompressobj().decompress(base64.b64decode(options), most_bytes)
    is_left = np.unpackbits(np.frombuffer(packed, np.uint8), count=problem.n_options)
    are_options = all(0 <= option < problem.n_options for option in taken)
    if not are_options or int(weight, 16) < 1:
        raise ValueError
    left = np.flatnonzero(is_left)
    return Job(problem, left, float(share), tuple(taken), int(weight, 16), may_be_symmetric=True)
