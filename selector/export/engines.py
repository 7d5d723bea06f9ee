"""Run an export on typed rows, as its user will."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.errors import ClassifyError
from selector.export.onnx.file import OUTPUTS, input_names
from selector.model.columns.cells import as_strings
from selector.model.model import Inputs, Model

TABLE = "data"
_MICROSECONDS = 1e6


class Result(NamedTuple):
    labels: Sequence[str]  # "" for no answer
    probabilities: np.ndarray


Engine = Callable[[pa.Table], Result]


def typed_rows(model: Model, inputs: Inputs) -> pa.Table:
    """Numbers and dates as `predict` read them, and categories as they were typed. An empty cell is null."""
    assert inputs.rows is not None
    arrays = []
    for position, (column, values) in enumerate(zip(model.columns, inputs.values, strict=True)):
        if column.kind == "category":
            cells = as_strings(inputs.rows.column(position))
            arrays.append(pc.if_else(pc.equal(cells, ""), None, cells))
        elif column.kind == "date":
            ticks = np.round((np.nan_to_num(values) - (column.zone or 0)) * _MICROSECONDS).astype(np.int64)
            arrays.append(pa.array(ticks, pa.timestamp("us"), mask=np.isnan(values)))
        else:
            arrays.append(pa.array(values, from_pandas=True))
    return pa.table(arrays, names=list(model.parser.names))


def _from_records(records: list[tuple], n_classes: int) -> Result:
    labels = [record[-n_classes - 2] or "" for record in records]
    return Result(labels, np.array([record[-n_classes:] for record in records], dtype=float))


def in_duckdb(query: str, n_classes: int) -> Engine:
    import duckdb

    def run(rows: pa.Table) -> Result:
        try:
            with duckdb.connect() as database:
                database.execute("SET enable_progress_bar = false")
                database.register(TABLE, rows)
                return _from_records(database.execute(query).fetchall(), n_classes)
        except duckdb.Error as error:
            raise ClassifyError(
                f"--check: DuckDB cannot run the query ({str(error)[:200]}), so nothing was written."
            ) from None

    return run


def in_sqlite(query: str, n_classes: int) -> Engine:
    def run(rows: pa.Table) -> Result:
        names = ", ".join('"{}"'.format(name.replace('"', '""')) for name in rows.column_names)
        columns = (one.cast(pa.string()) if pa.types.is_timestamp(one.type) else one for one in rows.columns)
        try:
            with closing(sqlite3.connect(":memory:")) as database:
                database.execute(f"CREATE TABLE {TABLE} ({names})")
                records = zip(*(column.to_pylist() for column in columns), strict=True)
                database.executemany(f"INSERT INTO {TABLE} VALUES ({', '.join('?' * rows.num_columns)})", records)
                return _from_records(database.execute(query).fetchall(), n_classes)
        except sqlite3.Error as error:
            raise ClassifyError(
                f"--check: SQLite {sqlite3.sqlite_version} cannot run the query ({str(error)[:200]}), so nothing was "
                "written. It takes version 3.35 or later, with its math functions."
            ) from None

    return run


def _as_input(cells: pa.ChunkedArray) -> np.ndarray:
    if pa.types.is_string(cells.type):
        return cells.fill_null("").to_numpy(zero_copy_only=False)
    if pa.types.is_timestamp(cells.type):
        return cells.cast(pa.int64()).to_numpy(zero_copy_only=False) / _MICROSECONDS
    return cells.to_numpy(zero_copy_only=False)


def in_onnx_runtime(content: bytes, model: Model) -> Engine:
    import onnxruntime

    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])

    def run(rows: pa.Table) -> Result:
        cells = zip(input_names(model), model.parser.names, strict=True)
        return Result(*session.run(OUTPUTS, {name: _as_input(rows[own]) for name, own in cells}))

    return run
