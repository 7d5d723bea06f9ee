"""Tables from data that is already typed: Arrow columns and pandas frames."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.model.columns.cells import as_strings, is_numeric
from selector.tables.header import unique_names
from selector.tables.table import Table


def plain_cells(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers stay numbers; everything else becomes the string that a CSV export would hold."""
    if pa.types.is_dictionary(cells.type):
        cells = pc.cast(cells, cells.type.value_type)
    if is_numeric(cells):
        return cells
    try:
        return as_strings(cells)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, structures and raw bytes
        return pa.chunked_array([["" if v is None else str(v) for v in cells.to_pylist()]], pa.string())


def from_frame(frame: Any) -> Table:
    columns = []
    for _, series in frame.items():
        try:
            cells = pa.array(series, from_pandas=True)
        except (pa.ArrowException, TypeError, OverflowError):  # mixed types in one column
            cells = pa.array(series.map(str, na_action="ignore"), pa.string(), from_pandas=True)
        columns.append(plain_cells(cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])))
    names = unique_names([str(name) for name in frame.columns], "the data frame")
    return Table(pa.table(columns, names=names), np.arange(1, len(frame) + 1))
