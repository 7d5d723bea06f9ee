"""Cut normalized text into tokens: words, signs, and the single characters of scripts that use no spaces."""

import itertools
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.model.columns.characters import CharacterTable, code_points, utf8_sizes
from selector.util.spelling import UNSPACED

# The kinds of character.
_SPACE = 1
_LETTER = 2  # a run of these is a token
_ALONE = 3  # a token by itself

_UNSPACED = re.compile(UNSPACED)
_CHUNK_CHARACTERS = 100_000  # whose arrays fit in the processor's cache


@dataclass
class Tokens:
    """Document `d` is `words[ids[starts[d] : starts[d + 1]]]`."""

    ids: np.ndarray
    starts: np.ndarray
    words: pa.Array

    @property
    def documents(self) -> np.ndarray:
        """The document of each token."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))


def _kind(character: str) -> int:
    if character in " \n":
        return _SPACE
    is_letter = unicodedata.category(character)[0] in "LNM"
    return _LETTER if is_letter and not _UNSPACED.match(character) else _ALONE


_KINDS = CharacterTable(_kind, np.dtype(np.uint8))


def _kinds(points: np.ndarray) -> np.ndarray:
    """Of each code point. An apostrophe between letters is a letter."""
    kinds = _KINDS.look_up(points)
    apostrophes = np.flatnonzero(points == ord("'"))
    is_in_a_word = (kinds[apostrophes - 1] == _LETTER) & (kinds[apostrophes + 1] == _LETTER)
    kinds[apostrophes[is_in_a_word]] = _LETTER
    return kinds


def _cut(documents: list[str]) -> tuple[pa.Array, np.ndarray]:
    """All their tokens in order, and how many each document has."""
    text = "\n" + "\n".join(documents).replace("’", "'") + "\n"
    points = code_points(text)
    kinds = _kinds(points)
    begins = kinds == _ALONE
    begins[1:] |= (kinds[1:] == _LETTER) & (kinds[:-1] != _LETTER)
    starts = np.flatnonzero(begins)
    counts = np.diff(np.searchsorted(starts, np.flatnonzero(points == ord("\n"))))

    # Without its spaces, the text in UTF-8 is the buffer of an Arrow array, so no token becomes a Python string.
    content = text.encode().translate(None, delete=b" \n")
    ends = (utf8_sizes(points) * (kinds != _SPACE)).cumsum(dtype=np.int32)
    offsets = np.append(ends.take(starts - 1), ends[-1])
    return pa.StringArray.from_buffers(len(starts), pa.py_buffer(offsets), pa.py_buffer(content)), counts


def tokenize(documents: list[str]) -> Tokens:
    """In chunks, which bounds the memory that cutting takes."""
    ends = np.cumsum(np.fromiter(map(len, documents), int, len(documents)) + 1)
    bounds = [0, *(np.flatnonzero(np.diff(ends // _CHUNK_CHARACTERS)) + 1).tolist(), len(documents)]
    pieces = [_cut(documents[start:stop]) for start, stop in itertools.pairwise(bounds)]
    starts = np.concatenate([[0], *(counts for _, counts in pieces)]).cumsum()[: len(documents) + 1]
    if not starts[-1]:
        return Tokens(np.zeros(0, dtype=np.int32), starts, pa.array([], pa.string()))
    encoded = pc.dictionary_encode(pa.chunked_array([tokens for tokens, _ in pieces])).combine_chunks()
    return Tokens(encoded.indices.to_numpy(), starts, encoded.dictionary)


@lru_cache(maxsize=1 << 16)
def is_readable(word: str) -> bool:
    """Words, numbers, emoji and currency signs are worth showing; a comma is not."""
    return unicodedata.category(word[0]) in ("So", "Sc") or any(character.isalnum() for character in word)
