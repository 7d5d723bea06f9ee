"""Categories and texts, matched across spellings."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.model.columns.column import Coded
from selector.spelling import fold
from selector.tables.table import as_strings, distinct

TEXT_CHARACTERS = 20_000  # of a longer text, only the start is learned from
_DECIMAL = re.compile(r"([-+]?(?:0|[1-9][0-9]*))[.,]([0-9]*?)0*")


def category_key(cell: str) -> str:
    """Fold a category, and spell 1, 1.0 and 1,0 alike; 01 stays a code of its own."""
    key = fold(cell)
    if len(key) < 40 and (found := _DECIMAL.fullmatch(key)) and not re.search(r",[0-9]{3}$", key):
        return f"{found[1]}.{found[2]}" if found[2] else found[1]
    return key


def code_texts(cells: pa.ChunkedArray) -> Coded:
    """Like `code` with `fold`, but most texts are distinct, so plain ASCII ones are folded in bulk."""
    texts = as_strings(cells).combine_chunks()
    too_long = pc.greater(pc.binary_length(texts), TEXT_CHARACTERS)
    irregular = pc.or_(too_long, pc.match_substring_regex(texts, r"[^ -~]|  |^ | $"))
    folded = pa.array([fold(text[:TEXT_CHARACTERS]) for text in texts.filter(irregular).to_pylist()], pa.string())
    codes, keys = distinct(pa.chunked_array([pc.replace_with_mask(pc.ascii_lower(texts), irregular, folded)]))
    return Coded(codes, keys.to_pylist())


def code(cells: pa.ChunkedArray, key: Callable[[str], str]) -> Coded:
    codes, spellings = distinct(cells)
    positions: dict[str, int] = {}
    merged = [positions.setdefault(key(cell), len(positions)) for cell in spellings.to_pylist()]
    return Coded(np.array(merged, dtype=np.int32)[codes], list(positions))
