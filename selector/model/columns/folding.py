"""Normalize many texts a character at a time. On Chinese, `unicodedata` would take half of a prediction's time."""

import sys
import unicodedata
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.model.columns.characters import CharacterTable, code_points, utf8_sizes
from selector.util.spelling import is_mark

_NOT_ALONE = sys.maxunicode + 1  # in place of a code point
_KIRAT_RAI_VOWEL_E = "\U00016d67"  # since Unicode 16, the one letter outside Hangul that joins the one before it


@lru_cache(maxsize=4)
def translation(traditional: str, simplified: str) -> dict[int, int]:
    return str.maketrans(traditional, simplified)


def _fold_alone(to_simplified: dict[int, int], character: str) -> int:
    """The code point that it becomes in any text, unless it becomes several or may join its neighbour."""
    first = unicodedata.normalize("NFKD", character)[0]
    folded = unicodedata.normalize("NFKC", character).casefold()
    if len(folded) != 1 or is_mark(first) or first == _KIRAT_RAI_VOWEL_E:
        return _NOT_ALONE
    return ord(" " if folded.isspace() or folded == "\0" else folded.translate(to_simplified))


@lru_cache(maxsize=4)
def _folding_table(traditional: str, simplified: str) -> CharacterTable:
    return CharacterTable(partial(_fold_alone, translation(traditional, simplified)), np.dtype("<u4"))


def fold_characters(texts: pa.StringArray, traditional: str, simplified: str) -> tuple[pa.StringArray, np.ndarray]:
    """The texts with each character normalized and simplified, and the rows where that is not enough.

    Any white space becomes a space, and stays where it is.
    """
    joined = pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), "")[0].as_py()
    bounds = np.append(0, pc.utf8_length(texts).to_numpy().cumsum())
    points = _folding_table(traditional, simplified).look_up(code_points(joined))
    not_alone = np.flatnonzero(points == _NOT_ALONE)
    points[not_alone] = ord("?")
    content = str(points.data, "utf-32-le").encode()
    offsets = np.append(np.int32(0), utf8_sizes(points).cumsum(dtype=np.int32)).take(bounds)
    folded = pa.StringArray.from_buffers(len(texts), pa.py_buffer(offsets), pa.py_buffer(content))
    return folded, np.searchsorted(bounds, not_alone, side="right") - 1
