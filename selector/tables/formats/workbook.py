"""Spreadsheets: xlsx, xls and ods."""

import datetime
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from selector.errors import ClassifyError
from selector.limits import MAX_WORKBOOK_BYTES
from selector.messages import workbooks
from selector.messages.common import listing, suggestion
from selector.report import Notice, notice
from selector.tables.cells import is_placeholder, spell_float
from selector.tables.formats.base import BATCH_CELLS, Batch, Reader, Request
from selector.tables.formats.workbook_size import survey
from selector.tables.irregular import IrregularRows
from selector.tables.layouts.body import TOP_ROWS, filled
from selector.tables.layouts.layout import Layout, StoredType, find_layout
from selector.util.spelling import normalize_text

_SAMPLE_ROWS = 400  # that the layout and the columns' types are judged on
_MIN_TABLE_ROWS = 10

Corner = tuple[int, int]  # a row and a column, from 0
MergedRanges = list[tuple[Corner, Corner]]


def _as_typed(value: Any) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return spell_float(value)
    return str(value)


def _rows_as_typed(rows: list[list[Any]]) -> list[list[str]]:
    return [[_as_typed(value) for value in row] for row in rows]


def _load_sheet(book: Any, name: str) -> tuple[Any, MergedRanges]:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in an ods file
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


class _MergedCell(NamedTuple):
    """A cell that is merged downwards."""

    rows: range
    column: int


@dataclass
class _Sheet:
    name: str
    rows: list[list[Any]]
    first_line: int
    merged: list[_MergedCell]

    @classmethod
    def from_calamine(cls, sheet: Any, merged_ranges: MergedRanges, skip_rows: int) -> "_Sheet":
        top, left = sheet.start or (0, 0)
        n_skipped = max(skip_rows - top, 0)
        rows = sheet.to_python()[n_skipped:]
        top += n_skipped
        merged = []
        for (first_row, first_column), (last_row, _) in merged_ranges:
            start = first_row - top
            stop = min(last_row - top + 1, len(rows))
            column = first_column - left
            if last_row > first_row and 0 <= start < len(rows) and 0 <= column < len(rows[0]):
                merged.append(_MergedCell(range(start, stop), column))
        return cls(sheet.name, rows, top + 1, merged)

    def fill_merged(self, first_row: int) -> int:
        """Give every row under a merged cell its value, and count them. Merged cells never overlap in a sound file."""
        filled_to: dict[int, int] = {}  # by column
        n_filled = 0
        for rows, column in sorted(self.merged, key=lambda cell: cell.rows.start):
            if rows.start < filled_to.get(column, first_row):
                continue
            for row in rows[1:]:
                self.rows[row][column] = self.rows[rows.start][column]
            filled_to[column] = rows.stop
            n_filled += len(rows) - 1
        return n_filled


class _SheetRank(NamedTuple):
    """Compared in order: a sheet with the columns asked for beats one with a table, which beats a cover note."""

    has_expected_names: bool
    has_long_table: bool
    has_table: bool
    has_cells: bool


def _stored_types(names: list[str], rows: list[list[Any]]) -> dict[str, StoredType]:
    """The columns in which the sheet holds only numbers, or only dates."""
    stored: dict[str, StoredType] = {}
    for name, cells in zip(names, zip(*rows, strict=True), strict=False):
        types = {type(cell) for cell in cells if not (isinstance(cell, str) and is_placeholder(cell))}
        if types and types <= {int, float}:
            stored[name] = "number"
        elif types and types <= {datetime.date, datetime.datetime}:
            stored[name] = "date"
    return stored


class WorkbookReader(Reader):
    """Loads one sheet whole: the one that was asked for, or the first that looks most like the data."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        with request.open() as stream:
            content = stream.read(MAX_WORKBOOK_BYTES + 1)
        n_uncalculated = survey(content, self.file)
        sheet, sheet_names = self._load(content)
        self.rows = sheet.rows
        self.first_line = sheet.first_line
        layout = self._find_layout()
        n_merged = sheet.fill_merged(layout.first_row)
        if n_merged:
            layout = self._find_layout()
            layout.notices.append(notice(workbooks.MergedCells(file=self.file, n_cells=n_merged)))
        if n_uncalculated:
            layout.notices.append(notice(workbooks.UncalculatedCells(file=self.file, n_formulas=n_uncalculated)))
        if request.options.sheet is None:
            layout.notices.insert(0, self._sheet_notice(sheet.name, sheet_names))
        layout.stored_as = _stored_types(layout.names, self.rows[layout.first_row : _SAMPLE_ROWS])
        self.layout = layout
        self.about = {"format": "workbook", "sheet": sheet.name}

    def _sheet_notice(self, chosen: str, sheet_names: list[str]) -> Notice:
        others = workbooks.OtherSheets(sheets=listing(sheet_names)) if len(sheet_names) > 1 else None
        return notice(workbooks.SheetRead(file=self.file, sheet=chosen), others)

    def _find_layout(self) -> Layout:
        top = _rows_as_typed(self.rows[:_SAMPLE_ROWS])
        lines = range(self.first_line, self.first_line + len(top) + 1)
        return find_layout(top, lines, self.file, self.request.options, self.request.expected)

    def _load(self, content: bytes) -> tuple[_Sheet, list[str]]:
        """The sheet to read, and the names of the visible sheets."""
        from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        asked = self.request.options.sheet
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in worksheets]
            visible = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
            candidates = visible if asked is None else [self._find_sheet(asked, names)]
            return self._best_sheet(partial(_load_sheet, book), candidates), visible
        except BaseException as error:
            # Some damaged files make the Rust reader panic, which is no ordinary exception.
            if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
                raise
            raise ClassifyError(workbooks.Unreadable(file=self.file, library_error=str(error))) from None

    def _find_sheet(self, asked: str, names: list[str]) -> str:
        """Resolve a name, or else a position from 1."""
        for name in names:
            if normalize_text(name) == normalize_text(asked):
                return name
        for position, name in enumerate(names, 1):
            if str(position) == asked:
                return name
        raise ClassifyError(workbooks.NoSuchSheet(file=self.file, sheet=asked), suggestion(asked, names))

    def _best_sheet(self, load_sheet: Callable[[str], tuple[Any, MergedRanges]], candidates: list[str]) -> _Sheet:
        best = None
        best_rank = None
        for name in candidates:
            sheet = _Sheet.from_calamine(*load_sheet(name), self.request.options.skip_rows or 0)
            rank = self._sheet_rank(sheet.rows)
            if best_rank is None or rank > best_rank:
                best = sheet
                best_rank = rank
            if all(rank):  # no later sheet can beat it, so none is loaded
                break
        if best is None:
            raise ClassifyError(workbooks.NoVisibleSheet(file=self.file))
        return best

    def _sheet_rank(self, rows: list[list[Any]]) -> _SheetRank:
        top = _rows_as_typed(rows[:TOP_ROWS])
        expected = self.request.expected
        possible_headers = [row for row in top if len(row) > 1 or expected.from_model]
        n_names = max(map(expected.names_found, possible_headers), default=0)
        n_filled_rows = sum(filled(row) > 0 for row in top)
        n_wide_rows = sum(filled(row) > 1 for row in top)
        has_expected_names = 2 * n_names >= len(expected.names) and n_filled_rows > 1
        return _SheetRank(
            has_expected_names=has_expected_names,
            has_long_table=n_wide_rows >= _MIN_TABLE_ROWS or (has_expected_names and expected.from_model),
            has_table=n_wide_rows > 1,
            has_cells=n_filled_rows > 0,
        )

    def batches(self, irregular: IrregularRows, bookmark: Any = None) -> Iterator[Batch]:
        first_row = self.layout.first_row
        batch_size = max(BATCH_CELLS // len(self.layout.names), 1)
        end = len(self.rows)
        while end > first_row and all(value == "" for value in self.rows[end - 1]):
            end -= 1
        # Counted from the foot, so that a totals row is never alone in its batch.
        for stop in reversed(range(end, first_row, -batch_size)):
            start = max(stop - batch_size, first_row)
            lines = range(self.first_line + start, self.first_line + stop)
            table = self.table_of(_rows_as_typed(self.rows[start:stop]), lines, irregular)
            yield Batch(table, is_last=stop == end, fraction=stop / end)
