"""Spreadsheets: xlsx, xls and ods."""

import datetime
import io
from collections.abc import Iterator
from itertools import islice
from typing import Any

from selector.errors import ClassifyError, listing, quote, suggestion
from selector.limits import MAX_WORKBOOK_BYTES
from selector.report import notice
from selector.spelling import fold
from selector.tables.formats.base import BATCH_CELLS, Batch, Reader, Request
from selector.tables.formats.workbook_size import check_size
from selector.tables.header import TOP_ROWS, filled, find_layout, names_found
from selector.tables.irregular import IrregularRows
from selector.tables.table import Table

_TOP = 400


def _as_typed(value: Any) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else repr(value)
    if isinstance(value, datetime.timedelta):
        return repr(value.total_seconds() / 3600)
    return str(value)


class WorkbookReader(Reader):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        with request.open() as stream:
            data = stream.read(MAX_WORKBOOK_BYTES + 1)
        check_size(data, self.file)
        name, self.rows, self.first_line, sheets = self._load(data)
        top = [[_as_typed(value) for value in row] for row in self.rows[:_TOP]]
        lines = range(self.first_line, self.first_line + len(top) + 1)
        self.layout = find_layout(top, lines, self.file, request.options, request.expected)
        if request.options.sheet is None:
            others = f" Use --sheet for another of {listing(sheets)}." if len(sheets) > 1 else ""
            self.layout.notices.insert(0, notice("sheet", f"{self.file}: read sheet {quote(name)}.{others}"))
        self.about = {"format": "workbook", "sheet": name}

    def _load(self, data: bytes) -> tuple[str, list[list[Any]], int, list[str]]:
        from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            sheets = [sheet.name for sheet in found]
            visible = [sheet.name for sheet in found if sheet.visible == SheetVisibleEnum.Visible]
            best: tuple[tuple[bool, ...], str, list[list[Any]], int] | None = None
            for name in self._asked(sheets) or visible:
                sheet = book.get_sheet_by_name(name)
                rows, first_line = sheet.to_python(), (sheet.start or (0, 0))[0] + 1
                skipped = max((self.request.options.skip_rows or 0) - first_line + 1, 0)
                merit = self._merit(rows[skipped:])
                if best is None or merit > best[0]:
                    best = merit, name, rows[skipped:], first_line + skipped
                if all(merit):
                    break
        except BaseException as error:
            # Some damaged files make the Rust reader panic, which is no ordinary exception.
            if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
                raise
            raise ClassifyError(
                f"{self.file} cannot be read as a workbook ({error}). Save it again, with no password."
            ) from None
        if best is None:
            raise ClassifyError(f"{self.file} is empty: it has no visible sheet.")
        return *best[1:], sheets

    def _asked(self, sheets: list[str]) -> list[str]:
        asked = self.request.options.sheet
        if asked is None:
            return []
        named = [name for name in sheets if fold(name) == fold(asked)]
        if found := named or [name for position, name in enumerate(sheets, 1) if str(position) == asked]:
            return found[:1]
        raise ClassifyError(f"--sheet: {self.file} has no sheet {quote(asked)}. {suggestion(asked, sheets)}")

    def _merit(self, rows: list[list[Any]]) -> tuple[bool, ...]:
        """A sheet with the columns asked for beats one with a table, which beats a cover note."""
        top = [[_as_typed(value) for value in row] for row in rows[:TOP_ROWS]]
        expected = self.request.expected
        named = max((names_found(row, expected) for row in top if len(row) > 1 or expected.from_model), default=0)
        wide = sum(filled(row) > 1 for row in top)
        is_known = 2 * named >= len(expected.names) and sum(map(bool, map(filled, top))) > 1
        return is_known, wide >= 10 or (is_known and expected.from_model), wide > 1, any(map(filled, top))

    def batches(self, irregular: IrregularRows, bookmark: Any = None) -> Iterator[Batch]:
        count = len(self.layout.names)
        step = max(BATCH_CELLS // count, 1)
        end = len(self.rows)
        while end > self.layout.first_row and all(value == "" for value in self.rows[end - 1]):
            end -= 1
        remaining = islice(self.rows, self.layout.first_row, end)
        # Counted from the foot, so that a totals row is never alone in its batch.
        for stop in reversed(range(end, self.layout.first_row, -step)):
            start = max(stop - step, self.layout.first_row)
            lines = range(self.first_line + start, self.first_line + stop)
            rows = [
                self.fit_to_width([_as_typed(value) for value in row], line, irregular)
                for line, row in zip(lines, remaining, strict=False)
            ]
            yield Batch(Table.from_rows(rows, count, lines), stop == end, stop / end)
