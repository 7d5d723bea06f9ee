"""Categories and texts, matched across spellings."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.model.columns.cells import as_strings, factorize, is_numeric
from selector.model.columns.values import Categorical
from selector.spelling import fold

TEXT_CHARACTERS = 20_000  # of a longer text, only the start is learned from
_OPTION_SEPARATOR = re.compile("[;,|、]")
_LONGEST_DECIMAL = 40
_DECIMAL = re.compile(r"([-+]?(?:0|[1-9][0-9]*))[.,]([0-9]*?)0*")


def category_key(cell: str) -> str:
    """Fold a category, and spell 1, 1.0 and 1,0 alike; 01 stays a code of its own."""
    key = fold(cell)
    if len(key) < _LONGEST_DECIMAL and (found := _DECIMAL.fullmatch(key)) and not re.search(r",[0-9]{3}$", key):
        return f"{found[1]}.{found[2]}" if found[2] else found[1]
    return key


def merge_spellings(codes: np.ndarray, spellings: list[str], key: Callable[[str], str] = category_key) -> Categorical:
    categories: dict[str, int] = {}
    merged = [categories.setdefault(key(cell), len(categories)) for cell in spellings]
    if len(categories) < len(spellings):
        codes = np.array(merged, dtype=np.int32)[codes]
    return Categorical(codes, list(categories))


def parse_categories(cells: pa.ChunkedArray, key: Callable[[str], str] = category_key) -> Categorical:
    codes, spellings = factorize(cells)
    return merge_spellings(codes, spellings.to_pylist(), key)


def split_options(cell: str) -> list[str]:
    """The options in a folded cell such as "email;phone" or "['email', 'phone']"."""
    return [option for part in _OPTION_SEPARATOR.split(cell) if (option := part.strip(" []{}'\""))]


def parse_lists(cells: pa.ChunkedArray) -> Categorical:
    """As texts, in which neither the order of the options nor their separator shows."""
    return parse_categories(cells, lambda cell: " ; ".join(sorted(set(split_options(fold(cell[:TEXT_CHARACTERS]))))))


def cut_rows(cells: pa.ChunkedArray) -> np.ndarray:
    if cells.nbytes <= TEXT_CHARACTERS or is_numeric(cells):
        return np.zeros(0, dtype=int)
    long = np.flatnonzero(pc.binary_length(cells).to_numpy() > TEXT_CHARACTERS)
    return long[pc.utf8_length(cells.take(long)).to_numpy() > TEXT_CHARACTERS] if len(long) else long


def parse_texts(cells: pa.ChunkedArray) -> Categorical:
    """Most texts are distinct, so those in plain ASCII are folded in bulk."""
    texts = as_strings(cells).combine_chunks()
    too_long = pc.greater(pc.binary_length(texts), TEXT_CHARACTERS)
    irregular = pc.or_(too_long, pc.match_substring_regex(texts, r"[^ -~]|  |^ | $"))
    folded = pa.array([fold(text[:TEXT_CHARACTERS]) for text in texts.filter(irregular).to_pylist()], pa.string())
    codes, distinct = factorize(pa.chunked_array([pc.replace_with_mask(pc.ascii_lower(texts), irregular, folded)]))
    return Categorical(codes, distinct.to_pylist())
