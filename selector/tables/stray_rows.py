"""Remove rows that are not data: empty ones, repeats of the header, and totals at the foot."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.model.columns.cells import PLACEHOLDERS, as_strings, is_blank, is_numeric
from selector.report import NoticeCode
from selector.spelling import fold
from selector.tables.cells import looks_like_value
from selector.tables.irregular import IrregularRows
from selector.tables.table import Table

_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|average|mean|summe|gesamt|合计|总计|合計|總計|小计|总和|汇总|平均值?) ?:?"
)
_FOOT_ROWS, _JUDGED_COLUMNS, _JUDGED_CHARACTERS = 3, 200, 60


def drop_stray_rows(table: Table, is_last: bool, has_header: bool, file: str, irregular: IrregularRows) -> Table:
    def drop(code: NoticeCode, rows: np.ndarray) -> Table:
        if not len(rows):
            return table
        irregular.add(code, len(rows), f"{file}, line {table.places[rows[0]]:,}")
        keep = np.ones(len(table), dtype=bool)
        keep[rows] = False
        return table.take(keep)

    if table.cells.num_columns > 1:  # in a one-column file, a blank line is a row
        table = drop("empty-rows", _empty_rows(table))
        if has_header:
            table = drop("repeated-header", _header_rows(table))
        if is_last:
            table = drop("totals-row", _totals_rows(table))
    return table


def _empty_rows(table: Table) -> np.ndarray:
    rows = np.flatnonzero(is_blank(table.cells.column(0)))
    for position in range(1, table.cells.num_columns):
        if not len(rows):
            break
        rows = rows[is_blank(table.cells.column(position).take(rows))]
    return rows


def _header_rows(table: Table) -> np.ndarray:
    last = table.cells.column(table.cells.num_columns - 1)
    if is_numeric(last):
        return np.zeros(0, dtype=int)
    names = table.names
    rows = np.flatnonzero(pc.equal(last, names[-1]).to_numpy(zero_copy_only=False))
    for position, name in enumerate(names[:-1]):
        if not len(rows):
            break
        cells = pc.utf8_trim(as_strings(table.cells.column(position).take(rows)), " \ufeff")
        spellings = [name, ""] if name == f"c{position + 1}" else [name]
        rows = rows[pc.is_in(cells, pa.array(spellings)).to_numpy(zero_copy_only=False)]
    return rows


def _totals_rows(table: Table) -> np.ndarray:
    """Closing rows that hold one word such as "Total", unknown to its column, and otherwise only numbers."""
    found = []
    for row in range(len(table) - 1, max(len(table) - 1 - _FOOT_ROWS, 0), -1):
        cells = [str(column[row].as_py()) for column in table.cells.columns[:_JUDGED_COLUMNS]]
        folded = [fold(cell[:_JUDGED_CHARACTERS]) for cell in cells]
        words = [i for i, cell in enumerate(folded) if cell not in PLACEHOLDERS and not looks_like_value(cell)]
        if len(words) != 1 or not _TOTAL.fullmatch(folded[words[0]]):
            break
        if pc.sum(pc.equal(table.cells.column(words[0]), cells[words[0]])).as_py() > 1:
            break
        found.append(row)
    return np.array(found[::-1], dtype=int)
