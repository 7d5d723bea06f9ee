"""Work on all the characters of many texts at once, as an array of code points."""

import sys
from collections.abc import Callable

import numpy as np

_UTF8_LIMITS = (0x80, 0x800, 0x10000)  # from each of these code points on, a character takes one more byte


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), dtype="<u4")


def utf8_sizes(points: np.ndarray) -> np.ndarray:
    """The bytes that each code point takes."""
    sizes = np.ones(len(points), dtype=np.uint8)
    for limit in _UTF8_LIMITS:
        sizes += points >= limit
    return sizes


class CharacterTable:
    """A number above 0 for each character, which is worked out when that character is first met.

    Threads can share it, since they would write the same numbers.
    """

    def __init__(self, number_of: Callable[[str], int], dtype: np.dtype) -> None:
        self._number_of = number_of
        self._numbers = np.zeros(sys.maxunicode + 1, dtype=dtype)

    def look_up(self, points: np.ndarray) -> np.ndarray:
        numbers = self._numbers.take(points)
        if numbers.all():
            return numbers
        new_points = np.unique(points[numbers == 0]).tolist()
        self._numbers[new_points] = [self._number_of(chr(point)) for point in new_points]
        return self._numbers.take(points)
