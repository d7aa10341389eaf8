"""Gives each item a field of bits, in the words of a state, for as long as it is in play.

    an item without colours     how often it is covered
    an item with colours        0, or its colour's number, or all ones if it is covered without one

When an item leaves play its field is cleared, and may go to another item.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.exact.problem.exact_cover import ExactCover

_WORD_BITS = 63  # A word is an int64, and stays positive.


class Field(NamedTuple):
    word: int
    shift: int
    width: int

    @property
    def mask(self) -> int:
        return ((1 << self.width) - 1) << self.shift


class Fields:
    """The fields of the items that are in play."""

    def __init__(self, problem: ExactCover) -> None:
        holders = np.bincount(problem.entries, minlength=problem.n_items)
        most_color = np.zeros(problem.n_items, np.int64)
        np.maximum.at(most_color, problem.entries, problem.colors)
        self.low: list[int] = problem.low.tolist()
        self.high: list[int] = np.minimum(problem.high, holders).tolist()
        self.has_colors: list[bool] = (most_color > 0).tolist()
        # An item whose bounds hold whatever is chosen needs no field.
        self.is_idle: list[bool] = ((problem.low == 0) & (problem.high >= holders)).tolist()
        self._largest = np.where(most_color > 0, most_color + 1, self.high).tolist()
        self.of_item: dict[int, Field] = {}
        self._taken = [0]  # By word: the bits that are in use.

    @property
    def n_words(self) -> int:
        return len(self._taken)

    def add(self, item: int) -> None:
        """Give an item the first run of free bits that is wide enough, if it has no field yet."""
        if item in self.of_item:
            return
        width = max(1, self._largest[item].bit_length())
        word = 0
        while (shift := _first_gap(self._taken[word], width)) is None:
            word += 1
            if word == len(self._taken):
                self._taken.append(0)
        self.of_item[item] = Field(word, shift, width)
        self._taken[word] |= self.of_item[item].mask

    def remove(self, item: int) -> Field:
        field = self.of_item.pop(item)
        self._taken[field.word] &= ~field.mask
        return field


def _first_gap(taken: int, width: int) -> int | None:
    """Return the lowest place in a word from which so many bits are free, or None."""
    starts = ~taken & ((1 << _WORD_BITS) - 1)
    for _ in range(width - 1):
        starts &= starts >> 1
    return (starts & -starts).bit_length() - 1 if starts else None
