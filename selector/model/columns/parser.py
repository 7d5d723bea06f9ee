"""Apply stored column rules to a file's cells, and count what did not fit."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from selector.errors import ClassifyError, listing, plural, quote
from selector.model.columns.categories import category_key, code, code_texts
from selector.model.columns.column import Column, Values
from selector.model.columns.dates import Dates
from selector.model.columns.numbers import Marks, Spelling, parse_numbers, typical_size
from selector.options import ReadOptions
from selector.report import Notice, NoticeCode, notice
from selector.spelling import fold
from selector.tables.table import Table, as_strings
from selector.training.kinds import SAMPLE_ROWS, guessed_mark, guessed_order


@dataclass
class Misfits:
    """Cells that a column's rule could not use, by column name: how many, an example, and its place."""

    found: dict[str, tuple[int, str, int]] = field(default_factory=dict)

    def add(self, name: str, rows: np.ndarray, cells: pa.ChunkedArray, places: np.ndarray) -> None:
        if len(rows):
            example = as_strings(cells.slice(int(rows[0]), 1))[0].as_py()
            self.merge(Misfits({name: (len(rows), example.strip(), int(places[rows[0]]))}))

    def merge(self, other: "Misfits") -> None:
        for name, (count, example, place) in other.found.items():
            earlier = self.found.get(name, (0, example, place))
            self.found[name] = earlier[0] + count, earlier[1], earlier[2]

    def notices(self, columns: Sequence[Column], describe: Callable[[int], str]) -> list[Notice]:
        notices = []
        for column in columns:
            if column.name in self.found:
                count, example, place = self.found[column.name]
                name: NoticeCode
                if column.kind == "category":
                    name, fault = "unseen-categories", "held a category never seen in training"
                else:
                    name, fault = "unparsed-cells", f"did not read as a {column.kind} and counted as empty"
                cells = plural(count, "cell")
                message = f"Column {quote(column.name)}: {cells} {fault}, such as {quote(example)} ({describe(place)})."
                notices.append(notice(name, message))
        return notices


def match_columns(wanted: Sequence[str], names: Sequence[str], file: str, has_header: bool = True) -> list[int]:
    """The position of each wanted column among a file's names."""
    positions = {fold(name): position for position, name in enumerate(names)}
    if missing := [name for name in wanted if fold(name) not in positions]:
        found = f"It has {listing(names, 10)}." if has_header else "It has no header row to name its columns."
        raise ClassifyError(
            f"{file} lacks {plural(len(missing), 'column')} that the model needs: {listing(missing, 10)}. {found} "
            "Add or rename the column, or fit again with --ignore for it."
        )
    return [positions[fold(name)] for name in wanted]


class Parser:
    """Reads the file that the rules were made from, so every spelling is already settled."""

    def __init__(self, columns: Sequence[Column], names: Sequence[str], file: str, has_header: bool = True) -> None:
        self.columns = [column for column in columns if column.is_used]
        self.positions = match_columns([column.name for column in self.columns], names, file, has_header)
        self.misfits = Misfits()

    def cells(self, table: Table) -> list[pa.ChunkedArray]:
        return [table.cells.column(position) for position in self.positions]

    def parse(self, table: Table, run: Callable = map) -> list[Values]:
        """`run` is `map`, or a pool's `map` to parse columns side by side."""
        cells = self.cells(table)
        parsed = list(run(self._parse_column, range(len(cells)), cells))
        for column, column_cells, (_, failed) in zip(self.columns, cells, parsed, strict=True):
            self.misfits.add(column.name, failed, column_cells, table.places)
        return [values for values, _ in parsed]

    def _parse_column(self, index: int, cells: pa.ChunkedArray) -> tuple[Values, np.ndarray]:
        column = self.columns[index]
        if column.kind == "number":
            return self._numbers(index, cells)
        if column.kind == "date":
            dates = Dates(cells)
            return dates.seconds(self._day_first(index, dates), column.zone, serials=True)
        return code(cells, category_key) if column.kind == "category" else code_texts(cells), np.zeros(0, dtype=int)

    def _numbers(self, index: int, cells: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
        return parse_numbers(cells, self.columns[index].decimal, self.columns[index].unit)

    def _day_first(self, index: int, dates: Dates) -> bool:
        return bool(self.columns[index].day_first)


class NewFileParser(Parser):
    """Reads a later file, which may spell its numbers and dates in another way than the training file."""

    def __init__(
        self,
        columns: Sequence[Column],
        names: Sequence[str],
        file: str,
        has_header: bool = True,
        delimiter: str | None = None,
        options: ReadOptions = ReadOptions(),  # noqa: B008 (frozen)
    ) -> None:
        super().__init__(columns, names, file, has_header)
        self.trained = self.columns
        self.columns = [replace(column) for column in self.trained]
        self.file = file
        self.delimiter = delimiter
        self.options = options
        self.guesses: dict[str, Notice] = {}
        self.scales: dict[int, float] = {}
        self.assumed_orders: set[int] = set()
        self.unsettled = {index for index, column in enumerate(self.columns) if column.kind == "number"}

    def parse(self, table: Table, run: Callable = map) -> list[Values]:
        cells = self.cells(table)
        spellings = {index: Spelling(cells[index].slice(0, SAMPLE_ROWS)) for index in sorted(self.unsettled)}
        marks = Marks(list(spellings.values()), self.delimiter, self.options.decimal)
        for index, spelling in spellings.items():
            self._settle_numbers(index, spelling, marks)
        return super().parse(table, run)

    def _settle_numbers(self, index: int, spelling: Spelling, marks: Marks) -> None:
        column, trained = self.columns[index], self.trained[index]
        column.decimal, is_guess = marks.settle(spelling, trained.decimal, trained.typical)
        if is_guess:
            self.guesses[column.name] = guessed_mark(column.name, spelling, column.decimal)
        if spelling.plain is None and (spelling.decimal or spelling.ambiguous):
            self.unsettled.discard(index)
        if spelling.unit == trained.unit:
            return
        if "%" in (spelling.unit, trained.unit):
            # 12% may stand for 12 or for 0.12; the sizes seen in training tell which.
            size = typical_size(parse_numbers(spelling.cells, column.decimal)[0])
            other = 100 if spelling.unit == "%" else 0.01
            if size and trained.typical and index not in self.scales:
                is_nearer = abs(math.log(size * other / trained.typical)) < abs(math.log(size / trained.typical))
                self.scales[index] = other if is_nearer else 1
                message = (
                    f"Column {quote(column.name)} has percent signs in only one of this file and the training "
                    f"data. To match the sizes seen in training, 12% was taken as {12 if is_nearer else 0.12}."
                )
                self.guesses[column.name] = notice("percent", message)
        elif not trained.unit:
            column.unit = spelling.unit
            message = f"Column {quote(column.name)}: the unit {quote(column.unit)} was taken to be the training data's."
            self.guesses[column.name] = notice("unit", message)

    def _numbers(self, index: int, cells: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
        values, failed = super()._numbers(index, cells)
        return values * self.scales[index] if index in self.scales else values, failed

    def _day_first(self, index: int, dates: Dates) -> bool:
        column = self.columns[index]
        if self.options.day_first is not None:
            return self.options.day_first
        if dates.day_first is not None:
            if index in self.assumed_orders and dates.day_first != column.day_first:
                raise ClassifyError(
                    f"{self.file}: late rows of column {quote(column.name)} put day and month in another order "
                    "than its earlier rows were read in. Pass --day-first or --month-first."
                )
            column.day_first = dates.day_first
        if dates.ambiguous:
            self.assumed_orders.add(index)
            if column.day_first is None or dates.is_mixed:
                column.day_first = dates.customary_day_first if column.day_first is None else column.day_first
                self.guesses[column.name] = guessed_order(column.name, dates, column.day_first)
        return bool(column.day_first)
