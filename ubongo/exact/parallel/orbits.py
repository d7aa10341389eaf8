"""Branching on orbits: the one way in which symmetry turns a job into smaller ones.

Take an item that each solution holds just once. Symmetries sort its options into *orbits*, and the
solutions with one option are the images of those with any other of its orbit. So it is enough to
search one option of each orbit, its *representative*, weighted by the orbit's size.

The symmetries may be those of a puzzle's region, or those that `lookout.py` has searched for.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints

from .jobs import Job


class Bundle(NamedTuple):
    """Orbits that share a job."""

    representatives: Sequence[int]
    size: int  # The number of options in each of the orbits.
    share: float  # A guess at the job's share of the work that the unsplit one would take.


def branch_on_orbits(job: Job, options: Ints, bundles: Sequence[Bundle]) -> list[Job]:
    """A job for each bundle, in which only its representatives are left of an item's `options`."""
    other_options = np.delete(job.options, job.options.searchsorted(options))
    return [
        replace(
            job,
            options=np.sort(np.append(other_options, bundle.representatives)),
            expected=job.expected * bundle.share,
            weight=job.weight * bundle.size,
        )
        for bundle in bundles
    ]
