"""A count's checkpoint file. Every later release resumes from format 1.

It is JSON: `format`, the `subject`'s fingerprint, the `accounts`, and a `check` of those two. An
account is for one problem, as a count of distinct covers takes several. It has the `total` so far,
in hexadecimal, and the jobs that are `pending`. A job has its `weight`, the options `taken`, the
`options` that are left, as compressed bits, and its `share` of the work. So no plan is made again.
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

from ubongo._base import limits
from ubongo._base.errors import InvalidFile
from ubongo._base.writing import write_whole
from ubongo._exact.parallel.counting import PartialCount
from ubongo._exact.parallel.jobs import Job
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._formats.text import PathLike, check_free, read_text, shown
from ubongo._model.puzzle import Puzzle, numbered_rules, supplies_of

FORMAT = 1

_SAVE_EVERY = 0.05  # seconds, at most...
_SAVING_SHARE = 20  # ...and for one part in this many of the time


class Checkpoint:
    """The store of one subject's counts. A file that is not its own is refused, and left alone."""

    def __init__(self, path: PathLike, subject: Puzzle | ExactCover) -> None:
        self._path, self._subject = path, fingerprint(subject)
        check_free(path, overwrite=True)
        self._stored: dict[str, Any] = self._read() if os.path.lexists(path) else {}
        self._noted: dict[int, tuple[ExactCover, PartialCount]] = {}
        self._next_save, self._is_saved = 0.0, os.path.lexists(path)
        self.save()  # A folder that cannot be written to should not be found out hours later.

    def find(self, problem: ExactCover) -> PartialCount | None:
        if (stored := self._stored.get(fingerprint(problem))) is None:
            return None
        try:
            jobs = [_job(problem, **entries) for entries in stored["pending"]]
            return PartialCount(int(stored["total"], 16), jobs, 1.0)
        except (KeyError, TypeError, ValueError, zlib.error):
            raise self._refusal("this checkpoint is damaged") from None

    def note(self, problem: ExactCover, so_far: PartialCount) -> None:
        self._noted[id(problem)], self._is_saved = (problem, so_far), False
        if monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        """Replace the file, whole or not at all."""
        if self._is_saved:
            return
        started = monotonic()
        for problem, so_far in self._noted.values():
            pending = [_entries(job, so_far.expected) for job in so_far.pending]
            self._stored[fingerprint(problem)] = {
                "total": f"{so_far.total:x}",
                "pending": pending,
            }
        content = {"subject": self._subject, "accounts": self._stored}
        text = json.dumps({"format": FORMAT, **content, "check": _digest(content)})
        write_whole(self._path, text)
        self._noted, self._is_saved = {}, True
        self._next_save = started + max(_SAVE_EVERY, _SAVING_SHARE * (monotonic() - started))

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
