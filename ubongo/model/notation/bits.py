"""Numbers and text as bits, and bits as characters that are safe in a URL.

Bits are held as a string of "0" and "1". A code is short, so nothing faster is needed.

- A number n is n + 1 in binary, after one zero for each digit but the first (Elias gamma). So 0 is
  1, 1 is 010, and 4 is 00101. Small numbers are short, and no number is too large.
- Text is its number of UTF-8 bytes, and then those bytes.
- A character holds six bits, as in base64url. The last one is filled up with zeros.
"""

from __future__ import annotations

import string

from ubongo.base import limits
from ubongo.base.errors import InvalidValue

ALPHABET = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"
PER_CHARACTER = 6

_BITS_OF_CHARACTER = {ord(character): f"{value:06b}" for value, character in enumerate(ALPHABET)}

# The largest number is an origin: a coordinate of 1,024 bits, with one more for its sign.
_MOST_BITS_IN_A_NUMBER = 1025
_MOST_BYTES_IN_A_NAME = 4 * limits.NAME_LENGTH  # UTF-8 takes up to four for a character.


def of_fixed_width(number: int, width: int) -> str:
    return f"{number:0{width}b}"


def of_numbers(*numbers: int) -> str:
    """The bits of each number in turn. None may be negative."""
    parts = []
    for number in numbers:
        binary = f"{number + 1:b}"
        parts.append("0" * (len(binary) - 1) + binary)
    return "".join(parts)


def of_text(text: str) -> str:
    data = text.encode(errors="surrogatepass")
    return of_numbers(len(data)) + "".join(of_fixed_width(byte, 8) for byte in data)


def as_characters(bits: str) -> str:
    characters = []
    for start in range(0, len(bits), PER_CHARACTER):
        group = bits[start : start + PER_CHARACTER].ljust(PER_CHARACTER, "0")
        characters.append(ALPHABET[int(group, 2)])
    return "".join(characters)


class Reader:
    """Takes numbers and text, one after another, from what `as_characters` wrote."""

    def __init__(self, characters: str) -> None:
        self._bits = characters.translate(_BITS_OF_CHARACTER)
        self._position = 0

    def fixed_width(self, width: int) -> int:
        """Take this many bits, as a number in binary."""
        start = self._position
        self._position += width
        if self._position > len(self._bits):
            raise InvalidValue("the code ends in the middle of its puzzle")
        return int(self._bits[start : self._position] or "0", 2)

    def number(self) -> int:
        end_of_zeros = self._bits.find("1", self._position)
        if end_of_zeros < 0:
            end_of_zeros = len(self._bits)
        zeros = end_of_zeros - self._position
        limits.at_most(zeros, _MOST_BITS_IN_A_NUMBER, "bits in a number")
        return self.fixed_width(2 * zeros + 1) - 1

    def count(self, most: int, what: str) -> int:
        """Take a number of things, and refuse more than `most`. The error calls them `what`."""
        number = self.number()
        limits.at_most(number, most, what)
        return number

    def text(self) -> str:
        length = self.count(_MOST_BYTES_IN_A_NAME, "bytes in a name")
        data = self.fixed_width(8 * length).to_bytes(length)
        try:
            return data.decode(errors="surrogatepass")
        except UnicodeDecodeError:
            raise InvalidValue("a name in the code is not UTF-8 text") from None

    def is_at_the_end(self) -> bool:
        """Whether nothing is left but the zeros that fill up the last character."""
        rest = self._bits[self._position :]
        return len(rest) < PER_CHARACTER and "1" not in rest
