"""Sheets that are built cell by cell, and then read as those of any workbook."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

from selector.errors import ClassifyError
from selector.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, MB
from selector.messages import workbooks
from selector.tables.formats.base import Request
from selector.tables.formats.text import Text
from selector.tables.formats.whole import decoded, refusing_faults
from selector.tables.formats.workbook import Corner, MergedRanges, WorkbookReader
from selector.tables.layouts.body import TOP_ROWS

_MIN_ROW_COST = 10  # in cells: even an empty row takes that much memory


@dataclass
class Sheet:
    """Has what `WorkbookReader` asks of a sheet from python-calamine, under that library's names."""

    name: str
    is_visible: bool = True
    rows: list[list[Any]] = field(default_factory=list)
    merged_cell_ranges: MergedRanges = field(default_factory=list)
    width: int = 0
    start: Corner = (0, 0)

    def to_python(self) -> list[list[Any]]:
        return [row + [""] * (self.width - len(row)) for row in self.rows]


class Book:
    """The sheets of one file. Together they stay within a workbook's limits, however far their cells span."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.sheets: list[Sheet] = []
        self._by_name: dict[str, Sheet] = {}
        self._n_cells = 0
        self._n_characters = 0

    def add(self, sheet: Sheet) -> None:
        self.sheets.append(sheet)
        self._by_name.setdefault(sheet.name, sheet)

    def load_sheet(self, name: str) -> tuple[Sheet, MergedRanges]:
        sheet = self._by_name[name]
        return sheet, sheet.merged_cell_ranges

    def grow(self, sheet: Sheet, n_rows: int, n_columns: int) -> None:
        """Make the sheet at least so large."""
        n_rows = max(n_rows, len(sheet.rows))
        n_columns = max(n_columns, sheet.width)
        self._n_cells += n_rows * max(n_columns, _MIN_ROW_COST) - len(sheet.rows) * max(sheet.width, _MIN_ROW_COST)
        if self._n_cells > MAX_SHEET_CELLS:
            raise ClassifyError(
                workbooks.SheetTooLarge(file=self.file, n_rows=n_rows, n_columns=n_columns, max_cells=MAX_SHEET_CELLS)
            )
        sheet.width = n_columns
        sheet.rows.extend([] for _ in range(n_rows - len(sheet.rows)))

    def put(self, sheet: Sheet, value: Any, first: Corner, last: Corner) -> None:
        """Set a cell that spans from one corner to the other."""
        row, column = first
        if row >= len(sheet.rows) or last[1] >= sheet.width:
            self.grow(sheet, row + 1, last[1] + 1)
        cells = sheet.rows[row]
        cells.extend([""] * (column + 1 - len(cells)))
        cells[column] = value
        if first == last:
            return
        sheet.merged_cell_ranges.append((first, last))
        self._n_characters += len(str(value)) * (last[0] - row + 1) * (last[1] - column + 1)
        if self._n_characters > MAX_WORKBOOK_BYTES:
            raise ClassifyError(workbooks.TooManyBytes(file=self.file, max_megabytes=MAX_WORKBOOK_BYTES // MB))


class MarkupReader(WorkbookReader):
    """A workbook whose sheets come from text."""

    def __init__(self, request: Request) -> None:
        self.text = Text(request)
        super().__init__(request)
        self.layout.notices += self.text.notices(" ".join(str(cell) for row in self.rows[:TOP_ROWS] for cell in row))
        self.about["encoding"] = self.text.encoding

    @abstractmethod
    def parse(self, markup: str, book: Book) -> None:
        """Add the file's sheets to the book."""

    def _load(self, content: bytes) -> tuple[Any, list[str]]:
        book = Book(self.file)
        with refusing_faults(self.file):
            self.parse(decoded(content, self.text), book)
        names = [sheet.name for sheet in book.sheets]
        asked = self.request.options.sheet
        visible = [sheet.name for sheet in book.sheets if sheet.is_visible]
        candidates = visible if asked is None else [self._find_sheet(asked, names)]
        return self._best_sheet(book.load_sheet, candidates), visible
