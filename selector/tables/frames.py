"""Tables from data that is already typed: Arrow columns and pandas frames."""

from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.messages.names import TITLES
from selector.model.columns.cells import as_strings, is_numeric
from selector.tables.layouts.layout import StoredType
from selector.tables.names import unique_names
from selector.tables.nested import Flattener
from selector.tables.records import spell_in_full
from selector.tables.table import Table

_TICKS_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def stored_type(cell_type: pa.DataType) -> StoredType | None:
    """What a sheet would call this type, or None if it would hold it as text."""
    if pa.types.is_date(cell_type) or (pa.types.is_timestamp(cell_type) and cell_type.tz is None):
        return "date"
    is_number = pa.types.is_floating(cell_type) or pa.types.is_integer(cell_type) or pa.types.is_decimal(cell_type)
    return "number" if is_number else None


def _spell_durations(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """With their unit, so that they mean the same however finely they were stored."""
    ticks = pc.cast(pc.cast(cells, pa.int64()), pa.float64(), safe=False)
    seconds = pc.divide(ticks, _TICKS_A_SECOND[cells.type.unit])
    return as_strings(pc.binary_join_element_wise(pc.cast(seconds, pa.string()), "s", " "))


def plain_cells(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers stay numbers; everything else becomes the string that a CSV export would hold."""
    if pa.types.is_dictionary(cells.type):
        cells = pc.cast(cells, cells.type.value_type)
    if is_numeric(cells):
        return cells
    if pa.types.is_duration(cells.type):
        return _spell_durations(cells)
    try:
        return as_strings(cells)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, structures and raw bytes
        spelled = ["" if value is None else str(value) for value in cells.to_pylist()]
        return pa.chunked_array([spelled], pa.string())


def _spell_series(series: Any) -> pa.Array:
    spelled = series.astype(object).map(spell_in_full, na_action="ignore")
    return pa.array(spelled.astype(object), pa.string(), from_pandas=True)  # with no value, pandas infers any dtype


def _mixes_times(series: Any) -> bool:
    """Arrow would read every value of such a column as it reads the first: 5 as a day in 1970, or any time as UTC."""
    return len({(type(value), getattr(value, "tzinfo", None)) for value in series.dropna().tolist()}) > 1


def from_series(series: Any) -> pa.ChunkedArray:
    """One column of a pandas frame as cells."""
    import pandas as pd

    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    value_type = series.dtype.categories.dtype if isinstance(series.dtype, pd.CategoricalDtype) else series.dtype
    if isinstance(value_type, pd.IntervalDtype | pd.PeriodDtype):
        cells = _spell_series(series)  # Arrow would keep the inner numbers, and not the spelling
    else:
        try:
            cells = pa.array(series, from_pandas=True)
        except (pa.ArrowException, TypeError, OverflowError):  # such as mixed types in one column
            cells = _spell_series(series)
        if series.dtype == object and pa.types.is_temporal(cells.type) and _mixes_times(series):
            cells = _spell_series(series)
    return plain_cells(cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells]))


def _holds_dicts(frame: Any, position: int, dtype: Any) -> bool:
    """Whether the first filled cell of a column is a dict."""
    if dtype.kind not in "OV" or not len(frame) or isinstance(frame.iat[0, position], str):
        return False
    series = frame.iloc[:, position]
    is_filled = series.notna().to_numpy()
    return bool(is_filled.any()) and isinstance(series.iloc[is_filled.argmax()], dict)


def flatten_frame(frame: Any, flatten: Flattener) -> Any:
    """A column of dicts, which is how pandas holds a struct, as dotted columns."""
    import pandas as pd

    may_nest = np.dtypes.ObjectDType | pd.ArrowDtype
    nested = [
        position
        for position, dtype in enumerate(frame.dtypes.tolist())
        if isinstance(dtype, may_nest)
        and _holds_dicts(frame, position, dtype)
        and flatten.opens(str(frame.columns[position]))
    ]
    if not nested:
        return frame
    parts = []
    for position, (name, series) in enumerate(frame.items()):
        if position in nested:
            records = [flatten({name: cell if isinstance(cell, dict) else None}) for cell in series]
            series = pd.DataFrame(records, index=frame.index).drop(columns=str(name), errors="ignore")
        parts.append(series)
    return pd.concat(parts, axis=1)


@lru_cache(maxsize=16)
def _unique_names(header: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(unique_names(header, TITLES["data-frame"]))


def frame_names(frame: Any) -> tuple[str, ...]:
    return _unique_names(tuple(map(str, frame.columns.tolist())))


def from_frame(frame: Any) -> Table:
    """A pandas frame as cells. Its rows are numbered from 1, whatever its index."""
    names = frame_names(frame)
    columns = [from_series(series) for _, series in frame.items()]
    return Table(pa.table(columns, names=names), np.arange(1, len(frame) + 1))
