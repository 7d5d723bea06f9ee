"""A later file may write its numbers and dates in another way than the training file did."""

import math
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from selector.errors import ClassifyError, quote
from selector.model.columns.cells import Rows, is_numeric
from selector.model.columns.dates import Dates, guessed_order
from selector.model.columns.decimal_mark import SAMPLE_ROWS, DecimalMarks, NumberStyle, guessed_mark
from selector.model.columns.numbers import parse_numbers, plain_numbers, typical_size
from selector.model.columns.parser import Parser
from selector.options import ReadOptions
from selector.report import Notice, notice

_NO_OVERRIDES = ReadOptions()


class Conventions:
    """Adapts a model's rules to one file. It must see the batches in order: early rows settle later ones."""

    def __init__(
        self,
        trained: Parser,
        file: str = "The data",
        delimiter: str | None = None,
        options: ReadOptions = _NO_OVERRIDES,
    ) -> None:
        self.trained = trained
        self.file = file
        self.delimiter = delimiter
        self.options = options
        self.columns = list(trained.columns)
        self.guesses: dict[str, Notice] = {}
        self._is_plain_so_far = trained.has_plain_numbers and delimiter != ";" and not options.decimal
        self._unsettled = trained.numbers
        self._percent_settled: set[int] = set()
        self._order_assumed: set[int] = set()

    def settle(self, rows: Rows) -> Parser:
        """The parser for these rows."""
        rows = self.trained.select(rows)
        self._settle_numbers(rows)
        for position in self.trained.dates:
            self._settle_date_order(position, rows.column(position))
        is_as_trained = not self.guesses and self.columns == self.trained.columns
        return self.trained if is_as_trained else Parser(self.columns, self.guesses)

    def _change(self, position: int, **rule: Any) -> None:
        self.columns[position] = replace(self.columns[position], **rule)

    def _settle_numbers(self, rows: Rows) -> None:
        heads = (cells[:SAMPLE_ROWS] if len(found) == 1 else cells for found, cells in rows.stacks(self._unsettled))
        self._is_plain_so_far = self._is_plain_so_far and all(
            is_numeric(cells) or plain_numbers(cells) is not None for cells in heads
        )
        if self._is_plain_so_far:
            return
        styles = {position: NumberStyle(rows.column(position)[:SAMPLE_ROWS]) for position in self._unsettled}
        marks = DecimalMarks(list(styles.values()), self.delimiter, self.options.decimal)
        for position, style in styles.items():
            trained = self.trained.columns[position]
            decimal, is_guess = marks.settle(style, trained.decimal, trained.typical)
            self._change(position, decimal=decimal)
            if is_guess:
                self.guesses[trained.name] = guessed_mark(trained.name, style, decimal)
            if style.unit != trained.unit:
                self._settle_unit(position, style)
        self._unsettled = [
            position
            for position, style in styles.items()
            if style.plain is not None or not (style.decimal or style.ambiguous)
        ]

    def _settle_unit(self, position: int, style: NumberStyle) -> None:
        trained = self.trained.columns[position]
        if "%" in (style.unit, trained.unit):
            self._settle_percent(position, style)
        elif not trained.unit:
            self._change(position, unit=style.unit)
            message = f"Column {quote(trained.name)}: the unit {quote(style.unit)} was taken to be the training data's."
            self.guesses[trained.name] = notice("unit", message)

    def _settle_percent(self, position: int, style: NumberStyle) -> None:
        """12% may stand for 12 or for 0.12; the sizes seen in training tell which."""
        column = self.columns[position]
        size = typical_size(parse_numbers(style.cells, column.decimal)[0])
        if not (size and column.typical) or position in self._percent_settled:
            return
        self._percent_settled.add(position)
        factor = 100 if style.unit == "%" else 0.01
        is_nearer = abs(math.log(size * factor / column.typical)) < abs(math.log(size / column.typical))
        self._change(position, factor=factor if is_nearer else 1)
        message = (
            f"Column {quote(column.name)} has percent signs in only one of this file and the training "
            f"data. To match the sizes seen in training, 12% was taken as {12 if is_nearer else 0.12}."
        )
        self.guesses[column.name] = notice("percent", message)

    def _settle_date_order(self, position: int, cells: pa.ChunkedArray) -> None:
        name, day_first = self.columns[position].name, self.columns[position].day_first
        if self.options.day_first is not None:
            self._change(position, day_first=self.options.day_first)
            return
        # Only a date that ends with its year says anything of the order.
        if is_numeric(cells) or not len(cells := cells.filter(pc.match_substring_regex(cells, r"^\d{0,3}\D"))):
            return
        dates = Dates(cells)
        if dates.day_first is not None:
            if position in self._order_assumed and dates.day_first != day_first:
                raise ClassifyError(
                    f"{self.file}: late rows of column {quote(name)} put day and month in another order "
                    "than its earlier rows were read in. Pass --day-first or --month-first."
                )
            day_first = dates.day_first
        if dates.ambiguous:
            self._order_assumed.add(position)
            if day_first is None or dates.is_mixed:
                day_first = dates.customary_day_first if day_first is None else day_first
                self.guesses[name] = guessed_order(name, dates, day_first)
        self._change(position, day_first=day_first)
