"""A pandas frame of a few rows. Its cells are those that `from_frame` gives, at a fraction of the cost."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from selector.model.columns.cells import Rows, factorize
from selector.tables.frames import frame_names, from_frame, from_series

MAX_SMALL_ROWS = 10  # with more, a Python object for each cell costs more than an Arrow array for each column
_STRING = pa.string()
_NUMBER_TYPES: dict[Any, pa.DataType] = {np.dtype(code): pa.from_numpy_dtype(code) for code in "bBhHiIqQfd"}
_TRUTHS = {True: "true", False: "false"}  # as Arrow spells them


class _Cells(NamedTuple):
    """One column: strings, or numbers with None for empty."""

    values: list[Any]
    type: pa.DataType

    def as_array(self) -> pa.ChunkedArray:
        return pa.chunked_array([pa.array(self.values, self.type)])


class SmallFrame:
    """Rows whose columns are Python lists, each with its Arrow type. Arrays are made only as they are asked for."""

    def __init__(self, names: Sequence[str], columns: list[_Cells], places: np.ndarray) -> None:
        self.names = names
        self.places = places
        self._columns = columns

    def __len__(self) -> int:
        return len(self.places)

    def select(self, positions: Sequence[int]) -> "SmallFrame":
        return SmallFrame([self.names[i] for i in positions], [self._columns[i] for i in positions], self.places)

    def slice(self, start: int, stop: int) -> "SmallFrame":
        columns = [_Cells(cells.values[start:stop], cells.type) for cells in self._columns]
        return SmallFrame(self.names, columns, self.places[start:stop])

    def column(self, position: int) -> pa.ChunkedArray:
        return self._columns[position].as_array()

    def factorize(self, position: int) -> tuple[np.ndarray, list[str]]:
        cells = self._columns[position]
        if cells.type != _STRING:
            codes, spellings = factorize(cells.as_array())
            return codes, spellings.to_pylist()
        code_of: dict[str, int] = {}
        codes = np.array([code_of.setdefault(cell, len(code_of)) for cell in cells.values], dtype=np.int32)
        return codes, list(code_of)

    def stacks(self, positions: Sequence[int]) -> Iterator[tuple[Sequence[int], pa.ChunkedArray]]:
        """As `Table.stacks`."""
        by_type = defaultdict(list)
        for position in positions:
            by_type[self._columns[position].type.id].append(position)  # a type is slow to hash
        for alike in by_type.values():
            values = [cell for position in alike for cell in self._columns[position].values]
            yield alike, _Cells(values, self._columns[alike[0]].type).as_array()


def _as_string(value: Any) -> str | None:
    """None for what is neither missing nor a string. Arrow refuses a string that holds half a character."""
    if type(value) is str:
        return value if value.isascii() or value.encode(errors="replace").decode() == value else None
    is_missing = value is None or value is pd.NA or (type(value) is float and value != value)
    return "" if is_missing else None


def _common_cells(values: Iterable[Any], dtype: Any) -> _Cells | None:
    """The cells of a column of numbers, truths or strings, nullable or not. None for any other."""
    if isinstance(dtype, np.dtype) and dtype in _NUMBER_TYPES:
        return _Cells([value if value == value else None for value in values], _NUMBER_TYPES[dtype])
    nullable_type = _NUMBER_TYPES.get(getattr(dtype, "numpy_dtype", None))
    if nullable_type:
        return _Cells([None if value is pd.NA else value for value in values], nullable_type)
    if dtype.kind == "b":
        return _Cells([_TRUTHS.get(value, "") for value in values], _STRING)
    if dtype.kind not in "OU":
        return None
    strings = list(map(_as_string, values))
    if None in strings or not (any(strings) or isinstance(dtype, pd.StringDtype)):
        return None  # with every cell missing, Arrow must tell whether they are numbers
    return _Cells(strings, _STRING)


def _read_column(frame: pd.DataFrame, position: int, values: Iterable[Any], dtype: Any) -> _Cells:
    cells = _common_cells(values, dtype)
    if cells:
        return cells
    array = from_series(frame.iloc[:, position])
    return _Cells(array.to_pylist(), array.type)


def frame_rows(frame: pd.DataFrame) -> Rows:
    """A frame of any size as cells."""
    if not 0 < len(frame) <= MAX_SMALL_ROWS:
        return from_frame(frame)
    names = frame_names(frame)
    rows = range(len(frame))
    value_at = frame.iat  # a few of these cost less than the Series of a column
    columns = []
    for position, dtype in enumerate(frame.dtypes.tolist()):
        values = (value_at[row, position] for row in rows)
        columns.append(_read_column(frame, position, values, dtype))
    return SmallFrame(names, columns, np.arange(1, len(frame) + 1))
