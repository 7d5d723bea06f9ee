"""Arrays, sparse matrices and lists, as the estimator may be given them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from selector.tables.table import Table


def holds_dicts(X: Any) -> bool:
    return isinstance(X, list | tuple) and bool(X) and all(isinstance(row, Mapping) for row in X)


def from_arrow(data: Any) -> Any:
    """A polars or Arrow frame or column as a pandas one. Anything else stays as it is."""
    is_arrow = hasattr(data, "__arrow_c_stream__") or isinstance(data, pa.Array)
    if not is_arrow or isinstance(data, pd.DataFrame | pd.Series):
        return data
    cells = pa.chunked_array(data)
    if not pa.types.is_struct(cells.type):
        return _as_series(cells).rename(getattr(data, "name", None))
    table = pa.Table.from_struct_array(cells)
    return pd.concat(map(_as_series, table.columns), axis=1).set_axis(table.column_names, axis=1)


def _as_series(cells: pa.ChunkedArray) -> pd.Series:
    """pandas knows a category only by its own type, so a dictionary is decoded and made into that."""
    if not pa.types.is_dictionary(cells.type):
        return _without_views(cells).to_pandas(types_mapper=pd.ArrowDtype)
    decoded = []
    for chunk in cells.chunks:
        encoded = pa.DictionaryArray.from_arrays(chunk.indices, _without_views(chunk.dictionary))
        decoded.append(encoded.dictionary_decode())
    return _as_series(pa.chunked_array(decoded)).astype("category")


def _without_views(cells: Any) -> Any:
    """pandas cannot work on the string views that polars gives."""
    return cells.cast(pa.large_string()) if pa.types.is_string_view(cells.type) else cells


def as_frame(X: Any) -> Any:
    """Another library's frame, a list of texts, or an array that holds strings, as a pandas frame."""
    X = from_arrow(X)
    if not isinstance(X, list | tuple | np.ndarray | pd.Series):
        return X
    array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    may_hold_strings = array.dtype.kind in "OUT" and array.ndim in (1, 2)
    if may_hold_strings and any(isinstance(cell, str) for cell in array.flat):
        return X.to_frame() if isinstance(X, pd.Series) else pd.DataFrame(array)
    return X


def has_names(frame: pd.DataFrame) -> bool:
    return all(isinstance(name, str) for name in frame.columns.tolist())


def names_by_position(count: int) -> list[str]:
    return [f"c{position + 1}" for position in range(count)]


def from_array(X: np.ndarray, names: list[str]) -> Table:
    columns = list(np.ascontiguousarray(X.T))
    return Table(pa.table(columns, names=names), np.arange(1, len(X) + 1))


def as_csr(X: Any) -> sparse.csr_array:
    """Empty values count as zero, and indices are as narrow as the solvers need them."""
    X = sparse.csr_array(X)
    return sparse.csr_array((np.nan_to_num(X.data), X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)
