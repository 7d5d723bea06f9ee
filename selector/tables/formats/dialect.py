"""Choose the separator and the quoting of a delimited file, and split text into records with them."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from selector.limits import MAX_CELL_BYTES
from selector.options import ReadOptions
from selector.tables.header import TOP_ROWS, Expected, extent, names_found

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
ONE_COLUMN = "\x1f"  # stands in as the separator of a file that has none
SAMPLE_ROWS = 400
_SPACED_SHARE = 0.8
_ONE_CELL_SHORT = 0.5  # what such a row adds to the agreement
_COMMA_HANDICAP = 1.5  # in columns: decimal commas split every row evenly too
_CONVINCING_ROWS, _LAST_ROWS = 10, 50


class Record(NamedTuple):
    """Cells, and the range of lines that they span."""

    cells: list[str]
    start: int
    stop: int

    @property
    def n_lines(self) -> int:
        return self.stop - self.start


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quotes: bool = True
    spaced: bool = False  # a space follows each separator, so it may come before an opening quote

    def records(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[Record]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))
        reader = csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )
        start = 0
        for cells in reader:
            yield Record(cells, start, reader.line_num)
            start = reader.line_num

    def sample(self, lines: list[str]) -> list[Record]:
        records = []
        try:
            for record in islice(self.records(lines), SAMPLE_ROWS):
                records.append(record)
        except csv.Error:  # an over-long cell, which reading the rows reports with its line
            pass
        return records

    def quoting_fault(self, lines: list[str]) -> str | None:
        """None for well-formed quotes, "open" for one never closed, "stray" for text after a closing one."""
        try:
            for _ in self.records(lines, strict=True):
                pass
        except csv.Error as error:
            return "open" if "end of data" in str(error) else "stray"
        return None


def split_lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


@dataclass
class _Fit:
    dialect: Dialect
    rows: list[list[str]]
    width: int
    agreement: float


def _try(delimiter: str, lines: list[str], quotes: bool | None, is_whole: bool) -> _Fit:
    top = "".join(lines[:SAMPLE_ROWS])
    spaced = delimiter == " " or (
        delimiter != "\t" and top.count(delimiter + " ") > _SPACED_SHARE * top.count(delimiter)
    )
    dialect = Dialect(delimiter, quotes is not False, spaced)
    if delimiter == "\t" and quotes is None and '"' in "".join(lines):
        # Tab-separated files are often written with no quoting at all.
        fault = dialect.quoting_fault(lines)
        if fault == "stray" or (fault == "open" and is_whole):
            dialect = replace(dialect, quotes=False)
    rows = [cells for cells, _, _ in dialect.sample(lines) if extent(cells)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return _Fit(dialect, rows, 1, 0)
    width = widths.most_common(1)[0][0]
    agreeing = sum(
        len(row) == width or extent(row) == width or (len(row) == width - 1 > 1) * _ONE_CELL_SHORT for row in rows
    )
    return _Fit(dialect, rows, width, agreeing / len(rows))


def choose_dialect(lines: list[str], is_whole: bool, options: ReadOptions, expected: Expected) -> Dialect:
    """Take the separator under which the known names appear, else the one whose rows agree most in width."""
    if options.delimiter:
        return _try(options.delimiter, lines, options.quotes, is_whole).dialect
    one_column = Dialect(ONE_COLUMN, options.quotes is not False)
    present = [delimiter for delimiter in SEPARATORS if any(delimiter in line for line in lines[:SAMPLE_ROWS])]
    fits = [_try(delimiter, lines, options.quotes, is_whole) for delimiter in present]
    if len(expected.positions) == 2 and expected.delimiter == "\t" and options.quotes is None:
        one_column = replace(_try("\t", lines, None, is_whole).dialect, delimiter=ONE_COLUMN)

    def header_in(fit: _Fit) -> tuple[int, int]:
        return max(((names_found(row, expected), len(row)) for row in fit.rows[:TOP_ROWS]), default=(0, 0))

    def rank(fit: _Fit) -> tuple[int, float, float]:
        found, width = header_in(fit) if expected.names else (0, 0)
        return found * (width > 1), fit.agreement, fit.width + _COMMA_HANDICAP * (fit.dialect.delimiter != ",")

    if not fits:
        return one_column
    best = max(fits, key=rank)
    if rank(best)[0] or (best.width > 1 and all(extent(row) == 1 for row in best.rows)):
        return best.dialect
    if expected.from_model and header_in(best)[0]:
        return one_column
    if len(expected.positions) == 2:  # one feature and no header: a comma in the text separates nothing
        is_usual = best.dialect.delimiter == expected.delimiter or len(best.rows) >= _CONVINCING_ROWS
        return best.dialect if best.width == 2 and best.agreement == 1 and is_usual else one_column
    splits_most = 2 * sum(len(row) > 1 for row in best.rows[-_LAST_ROWS:]) > len(best.rows[-_LAST_ROWS:])
    return best.dialect if splits_most else one_column
