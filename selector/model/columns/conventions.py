"""A later file may write its numbers and dates in another way than the training file did."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from selector.errors import ClassifyError, quote
from selector.model.columns.cells import Rows, is_numeric
from selector.model.columns.dates import Dates, guessed_order, mixed_order
from selector.model.columns.decimal_mark import SAMPLE_ROWS, DecimalMarks, NumberStyle, guessed_mark
from selector.model.columns.numbers import parse_numbers, plain_numbers, typical_size
from selector.model.columns.parser import Parser
from selector.model.columns.units import CLOCKS, MULTIPLES
from selector.options import ReadOptions
from selector.report import Notice, notice

_NO_OVERRIDES = ReadOptions()
# What a unit may mean where training had bare numbers. Format 1 learned a duration as a count of its ticks.
_FACTORS = {"k": (1, 1e3), "m": (1, 1e6), "b": (1, 1e9), "s": (1, 1e3, 1e6, 1e9)}


@dataclass
class _DateOrders:
    """What a column's dates have shown so far."""

    counts: Counter[bool] = field(default_factory=Counter)  # of those that allow one order, by whether the day is first
    ambiguous: str | None = None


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
        self._factor_settled: set[int] = set()
        self._orders: dict[int, _DateOrders] = {}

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
            if factor := self._settle_factor(position, style, (1, 100 if style.unit == "%" else 0.01)):
                message = (
                    f"Column {quote(trained.name)} has percent signs in only one of this file and the training "
                    f"data. To match the sizes seen in training, 12% was taken as {0.12 if factor == 1 else 12}."
                )
                self.guesses[trained.name] = notice("percent", message)
        elif not trained.unit and style.unit not in CLOCKS and position not in self._factor_settled:
            self._change(position, unit=style.unit)
            factor = self._settle_factor(position, style, _FACTORS.get(style.unit, (1,)))
            if style.unit != MULTIPLES:
                meaning = (
                    "be the training data's" if factor in (None, 1) else f"mean {factor:,.0f} of the training data's"
                )
                message = f"Column {quote(trained.name)}: the unit {quote(style.unit)} was taken to {meaning}."
                self.guesses[trained.name] = notice("unit", message)

    def _settle_factor(self, position: int, style: NumberStyle, factors: tuple[float, ...]) -> float | None:
        """12% may stand for 12 or for 0.12; the sizes seen in training tell which. None if they cannot, or did."""
        column = self.columns[position]
        size, typical = typical_size(parse_numbers(style.cells, column.decimal, column.unit)[0]), column.typical
        if not (size and typical) or position in self._factor_settled:
            return None
        self._factor_settled.add(position)
        factor = min(factors, key=lambda factor: abs(math.log(size * factor) - math.log(typical)))
        self._change(position, factor=factor)
        return factor

    def _settle_date_order(self, position: int, cells: pa.ChunkedArray) -> None:
        if self.options.day_first is not None:
            self._change(position, day_first=self.options.day_first)
            return
        # Only a date that ends with its year says anything of the order.
        if is_numeric(cells) or not len(cells := cells.filter(pc.match_substring_regex(cells, r"^\d{0,3}\D"))):
            return
        dates, seen = Dates(cells), self._orders.setdefault(position, _DateOrders())
        name, day_first = self.columns[position].name, self.columns[position].day_first
        seen.counts.update(dates.orders)
        seen.ambiguous = seen.ambiguous or dates.ambiguous
        if day_first is None and (dates.ambiguous or dates.day_first is not None):  # training did not show one
            day_first = dates.customary_day_first if dates.day_first is None else dates.day_first
            self._change(position, day_first=day_first)
            if dates.day_first is None:
                self.guesses[name] = guessed_order(name, dates, day_first)
        if day_first is None or not seen.ambiguous or not seen.counts[not day_first]:
            return
        if seen.counts[not day_first] > seen.counts[day_first]:
            settled = (
                "its earlier rows were read in" if self.trained.columns[position].day_first is None else "training did"
            )
            raise ClassifyError(
                f"{self.file}: column {quote(name)} puts day and month in another order than {settled}, "
                f"so {quote(seen.ambiguous)} could be either. Pass --day-first or --month-first, "
                "or write the year first."
            )
        self.guesses[name] = mixed_order(name, seen.ambiguous, day_first)
