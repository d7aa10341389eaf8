"""Seeds, which give the same luck in every process."""

from __future__ import annotations

from random import Random

from . import checks


def seed_text(seed: object) -> str:
    """A whole number or text, such as a date, as the text that seeds a generator."""
    if isinstance(seed, str):
        return ascii(seed)[1:-1]
    return str(checks.integer(seed, "a seed that is not text", -(2**256), 2**256))


def random_of(seed: object) -> Random:
    """The caller's own generator, or a new one from a seed."""
    return seed if isinstance(seed, Random) else Random(seed_text(seed))
