"""Whether a column writes 1.5 or 1,5, which only its cells together can show."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.errors import quote
from selector.model.columns.cells import is_numeric
from selector.model.columns.numbers import (
    OTHER_MARK,
    has_currency,
    parse_numbers,
    plain_numbers,
    read_number,
    typical_size,
)
from selector.model.columns.units import HOURS_MINUTES, HOURS_MINUTES_SECONDS, MINUTES_SECONDS, column_unit
from selector.options import DecimalMark
from selector.report import Notice, notice

SAMPLE_ROWS = 5_000  # that a column's kind and style are judged on
_UNIT_SAMPLE_ROWS = 300
_HOURS_A_DAY = 24
_MAX_JUDGED_COLUMNS = 200
_MANY_WHOLE_NUMBERS = 0.1
# In powers of ten from the size seen in training.
_CLEARLY_NEARER = 1
_STILL_FAR = 0.7
_AMBIGUOUS = r"^[^\d.,]*[1-9]\d{0,2}[.,]\d{3}[^\d.,e]*$"
_MARKS: tuple[DecimalMark, ...] = (".", ",")


def _only_reads_with(mark: DecimalMark) -> str:
    m, g = f"[{mark}]", f"[{OTHER_MARK[mark]}]"
    unmistakable = (
        rf"\d*{m}(\d\d?|\d{{4,}})|(0|\d{{4,}}){m}\d+|\d+({g}\d{{3}})+{m}\d+|\d+({g}\d{{3}}){{2,}}"
        rf"|\d+([\s\x{{a0}}\x{{202f}}']\d{{3}})+{m}\d+"
    )
    return rf"^[^\d.,]*({unmistakable})[^\d.,]*$"


@dataclass
class NumberStyle:
    """What some cells show of how their column writes numbers."""

    cells: pa.ChunkedArray

    @cached_property
    def plain(self) -> np.ndarray | None:
        return plain_numbers(self.cells)

    def _matching(self, pattern: str) -> pa.ChunkedArray:
        return self.cells.filter(pc.match_substring_regex(self.cells, pattern))

    @cached_property
    def decimal(self) -> DecimalMark | None:
        """The decimal mark, where some cell allows only one."""
        if is_numeric(self.cells):
            return None
        points, commas = (len(self._matching(_only_reads_with(mark))) for mark in _MARKS)
        return None if points == commas else "." if points > commas else ","

    @property
    def is_decimal_sure(self) -> bool:
        """A stray cell or two must not change how more cells than those are read."""
        if self.decimal is None:
            return False
        return len(self._matching(_only_reads_with(self.decimal))) >= len(self._matching(_AMBIGUOUS))

    @cached_property
    def ambiguous(self) -> str | None:
        """A cell such as 1,234, which is a thousand times larger under one mark than under the other."""
        found = [] if is_numeric(self.cells) else self._matching(_AMBIGUOUS)
        return found[0].as_py().strip() if len(found) else None

    @cached_property
    def mostly_whole(self) -> bool:
        """Whether bare numbers such as 950 are too common beside 1,234 for it to be a decimal."""
        return len(self._matching(r"^[^\d.,]*[1-9]\d{0,2}[^\d.,]*$")) > _MANY_WHOLE_NUMBERS * len(self.cells)

    @cached_property
    def unit(self) -> str:
        """The unit that follows the numbers, if they agree on one."""
        if self.plain is not None:
            return ""
        cells = self.cells[:_UNIT_SAMPLE_ROWS].to_pylist()
        readings = [found for cell in cells if (found := read_number(cell, ".")) and not math.isnan(found[0])]
        units = Counter(unit for _, unit in readings)
        if units[HOURS_MINUTES_SECONDS] and any(
            unit == HOURS_MINUTES and size > _HOURS_A_DAY for size, unit in readings
        ):
            return MINUTES_SECONDS  # 59:30 beside 1:02:10
        return column_unit(units, any(map(has_currency, cells)))


class DecimalMarks:
    """Settle each column's decimal mark from its own cells, then from the rest of its file."""

    def __init__(self, columns: list[NumberStyle], delimiter: str | None, forced: DecimalMark | None) -> None:
        self.columns = columns
        self.forced = forced
        self.semicolons = delimiter == ";"
        self.has_commas = any(column.plain is None and column.decimal == "," for column in columns)

    @cached_property
    def has_points(self) -> bool:
        return any(column.decimal == "." for column in self.columns[:_MAX_JUDGED_COLUMNS])

    def settle(
        self, column: NumberStyle, trained: DecimalMark = ".", typical: float | None = None
    ) -> tuple[DecimalMark, bool]:
        """The mark, and whether it is a guess that changes some value."""
        if self.forced:
            return self.forced, False
        if column.plain is not None and not (self.semicolons or self.has_commas or trained == ","):
            return ".", False
        is_stray = bool(typical and column.decimal and column.decimal != trained and not column.is_decimal_sure)
        if (column.decimal and not is_stray) or column.ambiguous is None:
            return column.decimal or ("," if self.has_commas and column.plain is None else "."), False
        if typical:
            sizes = {mark: typical_size(parse_numbers(column.cells, mark, column.unit)[0]) for mark in _MARKS}
            gaps = {mark: abs(math.log10((size or typical) / typical)) for mark, size in sizes.items()}
            if max(gaps.values()) - min(gaps.values()) > _CLEARLY_NEARER:
                return min(gaps, key=gaps.__getitem__), min(gaps.values()) > _STILL_FAR
        if is_stray:
            return trained, True
        written: DecimalMark = "," if "," in column.ambiguous else "."
        if self.has_commas != self.has_points:
            return ("," if self.has_commas else "."), self.has_commas == (written == ".")
        if self.semicolons:
            return (OTHER_MARK[written] if column.mostly_whole else written), True
        return trained, True


def guessed_mark(name: str, style: NumberStyle, decimal: str) -> Notice:
    reading = "a decimal" if decimal in (style.ambiguous or "") else "a number of thousands"
    message = (
        f"Column {quote(name)}: {quote(style.ambiguous)} could be read two ways and was taken as {reading}. "
        f"If that is wrong, pass --decimal {'point' if decimal == ',' else 'comma'}."
    )
    return notice("decimal-mark", message)
