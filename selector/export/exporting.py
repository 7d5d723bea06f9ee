"""A model to the bytes of an export, with the engine that can run them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from selector.export.engines import TABLE, Engine, in_duckdb, in_onnx_runtime, in_sqlite
from selector.export.onnx.file import write_onnx
from selector.export.sql.script import write_sql
from selector.model.model import Model
from selector.options import Dialect
from selector.spelling import fold
from selector.tables.dataset import Dataset
from selector.tables.table import find_column


@dataclass
class Export:
    content: bytes
    start_engine: Callable[[], Engine]
    engine_title: str
    copied: Sequence[str] = ()


def as_onnx(model: Model) -> Export:
    content = write_onnx(model)
    return Export(content, lambda: in_onnx_runtime(content, model), "ONNX Runtime")


def copied_columns(model: Model, keep: Sequence[str], dataset: Dataset | None) -> list[str]:
    """The ids and the kept columns, as `predict` copies them: without an id that the given rows lack."""
    ids = [column.name for column in model.state.columns if column.kind == "id"]
    if dataset:
        ids = [name for name in ids if fold(name) in map(fold, dataset.names)]
        return ids + [find_column(name, dataset.names, "--keep") for name in keep]
    known = {fold(name): name for name in model.state.layout.names}
    return ids + [known.get(fold(name), name) for name in keep]


def as_sql(model: Model, dialect: Dialect, table: str, copied: Sequence[str]) -> Export:
    script, n_classes = write_sql(model, dialect, copied), len(model.classes)
    content = script.text(table).encode()
    if dialect == "sqlite":
        return Export(content, lambda: in_sqlite(script.text(TABLE), n_classes), "SQLite", script.copied)

    def start_duckdb() -> Engine:
        return in_duckdb((script if dialect == "duckdb" else write_sql(model, "duckdb", copied)).text(TABLE), n_classes)

    stand_in = f", which ran the same steps in its own dialect in place of {script.query.database.title}"
    return Export(content, start_duckdb, "DuckDB" + stand_in * (dialect != "duckdb"), script.copied)
