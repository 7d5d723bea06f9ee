"""Categories and texts, matched across spellings."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from selector.columns.column import Coded
from selector.spelling import fold
from selector.tables.table import distinct

TEXT_CHARACTERS = 20_000  # of a longer text, only the start is learned from
_DECIMAL = re.compile(r"([-+]?(?:0|[1-9][0-9]*))[.,]([0-9]*?)0*")


def category_key(cell: str) -> str:
    """Fold a category, and spell 1, 1.0 and 1,0 alike; 01 stays a code of its own."""
    key = fold(cell)
    if len(key) < 40 and (found := _DECIMAL.fullmatch(key)) and not re.search(r",[0-9]{3}$", key):
        return f"{found[1]}.{found[2]}" if found[2] else found[1]
    return key


def text_key(cell: str) -> str:
    return fold(cell[:TEXT_CHARACTERS])


def code(cells: pa.ChunkedArray, key: Callable[[str], str]) -> Coded:
    codes, spellings = distinct(cells)
    positions: dict[str, int] = {}
    merged = [positions.setdefault(key(cell), len(positions)) for cell in spellings.to_pylist()]
    return Coded(np.array(merged, dtype=np.int32)[codes], list(positions))
