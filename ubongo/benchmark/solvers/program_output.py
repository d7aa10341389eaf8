"""Finds the count in what an outside program prints."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import IO

_LONGEST_LINE = 2**20  # Output is read in lines of at most this many bytes.

# A whole number, perhaps with commas, that is not the end of a word, a fraction or a negative one.
_NUMBER = rb"(?<![\w.-])(?<!\d,)(\d{1,3}(?:,\d{3})+|\d+)"
# As in "92 solutions".
_NUMBER_FIRST = re.compile(_NUMBER + rb"[ \t]+solutions?\b", re.IGNORECASE)
# As in "solutions: 92" or "[solutions] = 92". A fraction or a list of numbers is no count.
_NUMBER_LAST = re.compile(
    rb"""\b(?:solutions(?: found)?|solution[ _]count)[]"']?[ \t]*[:=][ \t]*"""
    + _NUMBER
    + rb"(?!\w|[.,]\d|,?[ \t]+\d)",
    re.IGNORECASE,
)
_COUNT_FORMS = (_NUMBER_FIRST, _NUMBER_LAST)  # A form that comes earlier is believed first.

# The solver aaw/cover prints only the counters that it has raised, so it says nothing of 0
# solutions. Any of its counters without a count therefore means none.
_NO_SOLUTION = re.compile(rb"\bno solutions?\b|\bcounter: \[", re.IGNORECASE)


class Output:
    """What matters in one stream. A program may print without end, so little of it is kept."""

    def __init__(self) -> None:
        self.last_line = b""
        self.latest_counts: dict[re.Pattern[bytes], bytes] = {}  # The digits, for each form.
        self.says_none = False

    def read(self, stream: IO[bytes]) -> None:
        """Take in the stream to its end, and close it."""
        with stream:
            while line := stream.readline(_LONGEST_LINE):
                self.last_line = line.strip() or self.last_line
                # This quick test spares most lines the patterns.
                if b"solution" in line.lower() or b"counter" in line:
                    self._search(line)

    def _search(self, line: bytes) -> None:
        for form in _COUNT_FORMS:
            if counts := form.findall(line):
                self.latest_counts[form] = counts[-1]
        if _NO_SOLUTION.search(line):
            self.says_none = True


def count_in(outputs: list[Output]) -> int | None:
    """The count that a program gave in its streams, or None if it gave none."""
    for form in _COUNT_FORMS:
        counts = [output.latest_counts[form] for output in outputs if form in output.latest_counts]
        if counts:  # If both streams have one, the smaller was a report of progress.
            return max(map(_integer, counts))
    for output in outputs:
        if re.fullmatch(_NUMBER, output.last_line):
            return _integer(output.last_line)
    if any(output.says_none for output in outputs):
        return 0
    return None


def _integer(digits: bytes) -> int:
    """The number that the digits spell. Unlike `int`, this takes any length."""
    return int(Decimal(digits.decode().replace(",", "")))
