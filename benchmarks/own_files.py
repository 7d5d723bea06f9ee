"""A reader's own file, in any format that classify reads, made into plain rows that every tool can read."""

from pathlib import Path

import pandas as pd

from selector.errors import ClassifyError
from selector.options import ReadOptions
from selector.tables.expected import Expected
from selector.tables.opening import open_source
from selector.tables.table import Table, find_column

MIN_ROWS = 20
MIN_ROWS_A_CLASS = 2  # on average
WITH_A_DECIMAL_COMMA = r"(-?\d+(,\d+)?)?"


def read_own_file(path: Path, target: str | None) -> tuple[pd.DataFrame, str]:
    """The rows that have a label, and the name of the target: by default `label`, or else the last column."""
    try:
        with open_source(str(path), ReadOptions(), Expected.of_target(target)) as source:
            table = Table.concat([batch for batch, _ in source.batches()]).as_strings()
        default = "label" if "label" in table.names else table.names[-1]
        target = find_column(target or default, table.names, "--target")
    except ClassifyError as error:
        raise SystemExit(f"Cannot use {path}. {error}") from None

    rows = table.cells.to_pandas().fillna("").apply(lambda cells: cells.str.strip())
    if source.delimiter == ";":
        for name in rows.columns.drop(target):
            if rows[name].str.fullmatch(WITH_A_DECIMAL_COMMA).all():
                rows[name] = rows[name].str.replace(",", ".")
    rows = rows[rows[target] != ""]
    _check(rows, target, path)
    return rows, target


def _check(rows: pd.DataFrame, target: str, path: Path) -> None:
    n_classes = rows[target].nunique()
    if rows.shape[1] < 2:
        raise SystemExit(f"{path} has only one column, so there is nothing to learn from.")
    if len(rows) < MIN_ROWS:
        raise SystemExit(f"A comparison needs {MIN_ROWS} rows with a label, and {path} has {len(rows)}.")
    if not 2 <= n_classes <= len(rows) / MIN_ROWS_A_CLASS:
        values = "one value" if n_classes == 1 else f"{n_classes:,} different values"
        raise SystemExit(
            f"The column '{target}' of {path} has {values} in {len(rows):,} rows, so it does not hold classes. "
            "Name the target with --target."
        )
