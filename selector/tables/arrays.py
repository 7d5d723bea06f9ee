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


def as_frame_if_text(X: Any) -> Any:
    """A list of texts, or an array that holds strings, is read as a frame is."""
    if isinstance(X, list | tuple | np.ndarray | pd.Series):
        array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
        if array.dtype.kind in "OUT" and array.ndim in (1, 2) and any(isinstance(cell, str) for cell in array.flat):
            return X.to_frame() if isinstance(X, pd.Series) else pd.DataFrame(array)
    return X


def has_names(frame: pd.DataFrame) -> bool:
    return all(isinstance(name, str) for name in frame.columns)


def names_by_position(count: int) -> list[str]:
    return [f"c{position + 1}" for position in range(count)]


def from_array(X: np.ndarray, names: list[str]) -> Table:
    return Table(pa.table(list(np.ascontiguousarray(X.T)), names=names), np.arange(1, len(X) + 1))


def as_csr(X: Any) -> sparse.csr_array:
    """Empty values count as zero, and indices are as narrow as the solvers need them."""
    X = sparse.csr_array(X)
    return sparse.csr_array((np.nan_to_num(X.data), X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)
