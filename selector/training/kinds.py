"""Decide each column's kind, with the reason."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.errors import ClassifyError, listing, plural, quote
from selector.model.columns.categories import category_key, code
from selector.model.columns.column import Column
from selector.model.columns.dates import Dates
from selector.model.columns.numbers import Marks, Spelling, parse_numbers, typical_size
from selector.options import Kind, ReadOptions
from selector.report import Notice, notice
from selector.spelling import UNSPACED, fold
from selector.tables.cells import is_placeholder
from selector.tables.table import Table, as_strings, is_blank, is_numeric

SAMPLE_ROWS = 5_000
_PARSED_SHARE = 0.9
_JUDGED_CHARACTERS = 1_000
_ID_NAME = re.compile(
    r"(.*[\W_])?(id|uuid|guid)|id[\W_].*|(row|record|serial|case)[\W_]?(no\.?|num|number|index)?|no\.?|#"
    r"|(user|customer|order|passenger|patient|item|product|row)id|index|idx|key|unnamed: \d+|__index_level_\d+__"
    r"|.*(编号|序号|編號|序號|单号|学号|工号|账号|[^\x00-\x7f]id)"
)
_DATE_LIKE = re.compile(r"\d{4}|\d\D{1,12}\d")
_WORD = re.compile(r"\w+")
_UNSPACED_CHARACTER = re.compile(UNSPACED)


@dataclass
class Typing:
    columns: list[Column]
    notices: list[Notice] = field(default_factory=list)


def _named_like_an_id(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(fold(name[:100])) or re.search(r"[a-z]I[dD]$", name))


def _count_words(cell: str) -> float:
    unspaced = len(_UNSPACED_CHARACTER.findall(cell))
    return unspaced / 1.5 + sum(1 for part in _UNSPACED_CHARACTER.sub(" ", cell).split() if _WORD.search(part))


class _Decider:
    def __init__(self, table: Table, total_rows: int, delimiter: str | None, options: ReadOptions) -> None:
        self.whole = table.cells.columns
        self.total_rows = total_rows
        self.options = options
        self.notices: list[Notice] = []
        sample = table.cells
        if len(table) > SAMPLE_ROWS:
            rows = np.sort(np.random.default_rng(0).choice(len(table), SAMPLE_ROWS, replace=False))
            sample = pa.Table.from_batches(_take_by_chunk(sample, rows)).combine_chunks()
        self.spellings = [Spelling(cells) for cells in sample.columns]
        self.marks = Marks(self.spellings, delimiter, options.decimal)

    def decide(self, position: int, name: str, forced: Kind | None) -> Column:
        whole, spelling = self.whole[position], self.spellings[position]
        if forced in ("ignored", "category"):
            return Column(name, forced, "set by an option")
        if forced is None and (reason := _why_useless(spelling, whole)):
            return Column(name, "ignored", reason)
        if not is_numeric(whole) and len(whole) > SAMPLE_ROWS and is_blank(spelling.cells).mean() > 0.98:
            spelling = Spelling(whole.filter(~is_blank(whole)).slice(0, SAMPLE_ROWS))  # sparse: judge what it has
        column = None
        if forced in (None, "date"):
            column = self._as_date(name, whole, spelling, forced is not None)
        if column is None and forced in (None, "number"):
            column = self._as_number(name, position, spelling, forced is not None)
        if column is None and forced in ("number", "date"):
            examples = listing(as_strings(spelling.cells.slice(0, 3)).to_pylist())
            raise ClassifyError(f"--{forced}: no cell of column {quote(name)} reads as a {forced}: {examples}.")
        column = column or _as_words(name, spelling.cells, forced is not None)
        if forced:
            column.reason = "set by an option"
        return column

    def _as_number(self, name: str, position: int, spelling: Spelling, forced: bool) -> Column | None:
        cells = spelling.cells
        if spelling.plain is None and not forced:
            head = as_strings(cells.slice(0, 200))
            if 2 * len(parse_numbers(head, ".", spelling.unit)[1]) > len(head):
                return None
        decimal, is_guess = self.marks.settle(spelling)
        if spelling.plain is not None and decimal == ".":
            values, failed = spelling.plain, np.zeros(0, dtype=int)
        else:
            values, failed = parse_numbers(cells, decimal, spelling.unit)
        present = values[~np.isnan(values)]
        if not len(present):
            return None
        column = Column(name, "number", "holds numbers", decimal, spelling.unit, typical_size(present))
        if not forced:
            few_values = len(failed) > 2 and len(np.unique(present)) <= 10 and len(failed) > 0.02 * len(cells)
            if (len(present) < _PARSED_SHARE * (len(present) + len(failed)) or few_values) and (
                len(present) < 2 * len(failed) or len(np.unique(present)) < 20 or _many_words(cells, failed)
            ):
                return None
            if (present == np.floor(present)).all():
                if _has_leading_zeros(cells):
                    return _as_words(name, cells, False, "codes with leading zeros")
                if reason := self._why_id(name, position, present, len(cells)):
                    return Column(name, "id", reason)
                if _named_like_an_id(name) and len(np.unique(present)) > 2:
                    return Column(name, "category", "named like an id, but its values repeat")
        if decimal == "," or spelling.unit:
            column.reason += " with decimal commas" if decimal == "," else f" in {spelling.unit}"
        if is_guess:
            self.notices.append(guessed_mark(name, spelling, decimal))
        return column

    def _why_id(self, name: str, position: int, values: np.ndarray, rows: int) -> str | None:
        if len(values) < max(0.9 * rows, 5):
            return None
        different = len(np.unique(values))
        if different >= 0.9 * len(values) and _named_like_an_id(name):
            return "named like an id, and its values hardly repeat"
        if different < len(values):
            return None
        span, rises = values.max() - values.min() + 1, bool((np.diff(values) > 0).all())
        if rises and span <= self.total_rows and (position == 0 or len(values) >= 30):
            return f"counts up from {values[0]:.0f}"
        if len(values) >= 30 and span <= 1.5 * self.total_rows:
            return "numbers the rows: each has its own whole number"
        if len(values) >= 30 and rises and position == 0:
            return "the first column, and rises with every row"
        return "a different long code in every row" if values.min() >= 1e14 and len(values) >= 30 else None

    def _as_date(self, name: str, whole: pa.ChunkedArray, spelling: Spelling, forced: bool) -> Column | None:
        if not forced:
            if spelling.plain is not None:  # only 20240131 and the like
                if not (spelling.plain.min() >= 19_000_101 and spelling.plain.max() <= 20_991_231):
                    return None
            elif not _may_be_dates(spelling.cells):
                return None
        dates = Dates(spelling.cells)
        if not _mostly_dates(dates, 0 if forced else 1 if spelling.plain is not None else _PARSED_SHARE, forced):
            return None
        if dates.ambiguous and dates.day_first is None and len(whole) > len(spelling.cells):
            dates = Dates(whole)
        day_first = dates.day_first if self.options.day_first is None else self.options.day_first
        if dates.ambiguous and self.options.day_first is None and (day_first is None or dates.is_mixed):
            day_first = dates.customary_day_first if day_first is None else day_first
            self.notices.append(guessed_order(name, dates, day_first))
        order = {None: "", True: ", day first", False: ", month first"}[day_first]
        return Column(name, "date", f"holds dates{order}", day_first=day_first, zone=dates.usual_zone)


def _take_by_chunk(cells: pa.Table, rows: np.ndarray) -> list[pa.RecordBatch]:
    """Take sorted rows without the copy of the whole table that `take` would make first."""
    batches = cells.to_batches()
    starts = np.cumsum([0, *map(len, batches)])
    parts = np.split(rows, np.searchsorted(rows, starts[1:-1]))
    return [batch.take(part - start) for batch, part, start in zip(batches, parts, starts, strict=False)]


def _may_be_dates(cells: pa.ChunkedArray) -> bool:
    """A quick look, since trying every spelling on every column is slow: a date is short and has digits."""
    some = [cell for cell in as_strings(cells.slice(0, 100)).to_pylist() if not is_placeholder(cell)]
    return 2 * sum(len(cell) < 60 and bool(_DATE_LIKE.search(cell)) for cell in some) >= len(some)


def _mostly_dates(dates: Dates, share: float, serials: bool) -> bool:
    seconds, failed = dates.seconds(True, None, serials)
    read = int((~np.isnan(seconds)).sum())
    return read >= share * (read + len(failed)) and read > 0


def _many_words(cells: pa.ChunkedArray, rows: np.ndarray) -> bool:
    return pc.count_distinct(cells.take(rows)).as_py() > 3


def _has_leading_zeros(cells: pa.ChunkedArray) -> bool:
    return not is_numeric(cells) and pc.any(pc.match_substring_regex(cells, r"^\s*0\d+\s*$")).as_py()


def _why_useless(spelling: Spelling, whole: pa.ChunkedArray) -> str | None:
    if spelling.plain is not None and spelling.plain.min() < spelling.plain.max():
        return None
    for cells in (spelling.cells.slice(0, 50), whole):
        keys = code(cells, category_key).keys
        if len(keys) > 1 and (len(keys) > 10 or not all(key == "" or _is_error(key) for key in keys)):
            return None
    return "always empty" if len(keys) > 1 or keys == [""] else f"always {quote(keys[0], 30)}"


def _is_error(key: str) -> bool:
    return key.startswith("#") and is_placeholder(key)


def _as_words(name: str, cells: pa.ChunkedArray, is_text: bool, what: str = "") -> Column:
    coded = code(pc.utf8_slice_codeunits(as_strings(cells), 0, _JUDGED_CHARACTERS), category_key)
    counts = np.bincount(coded.codes)
    keys = [key for key in coded.keys if key]
    rows = int(sum(count for key, count in zip(coded.keys, counts, strict=True) if key))
    some = keys[:: len(keys) // 300 + 1] or [""]
    words = sum(map(_count_words, some)) / len(some)
    unique = len(keys) / max(rows, 1)
    text = Column(name, "text", f"free text, about {plural(max(round(words), 1), 'word')} a cell")
    text.words = words * rows / len(cells)
    if is_text:
        return text
    if unique >= 0.9 and rows >= 5 and _named_like_an_id(name) and words < 4:
        return Column(name, "id", "named like an id, and its values hardly repeat")
    is_prose = (words >= 5 and len(keys) > 10) or (words >= 3 and (len(keys) > 100 or unique > 0.5))
    with_digits = sum(bool(re.search(r"\d", key)) for key in some) / len(some)
    if is_prose or (unique > 0.3 and len(keys) > 30 and words >= 1.5 and with_digits < 0.5):
        return text
    if unique >= 0.95 and rows >= 20:
        is_address = sum(bool(re.search(r"[a-z][./@][a-z/]", key)) for key in some) > len(some) / 2
        if with_digits < 0.5 or is_address:
            return text  # names or addresses: their spelling may tell the class
        return Column(name, "id", "a different code in nearly every row")
    return Column(name, "category", what or plural(len(keys), "different value"))


def guessed_mark(name: str, spelling: Spelling, decimal: str) -> Notice:
    reading = "a decimal" if decimal in (spelling.ambiguous or "") else "a number of thousands"
    message = (
        f"Column {quote(name)}: {quote(spelling.ambiguous)} could be read two ways and was taken as {reading}. "
        f"If that is wrong, pass --decimal {'point' if decimal == ',' else 'comma'}."
    )
    return notice("decimal-mark", message)


def guessed_order(name: str, dates: Dates, day_first: bool) -> Notice:
    assumed, other = ("day", "month") if day_first else ("month", "day")
    why = "mixes both orders" if dates.is_mixed else "does not show which comes first, day or month"
    message = (
        f"Column {quote(name)} {why}; {assumed} first was assumed for dates such as {quote(dates.ambiguous)}. "
        f"If that is wrong, pass --{other}-first."
    )
    return notice("date-order", message)


def decide_kinds(
    table: Table,
    forced: dict[str, Kind],
    options: ReadOptions,
    delimiter: str | None = None,
    total_rows: int | None = None,
) -> Typing:
    """`table` holds the columns to learn from, and is all `total_rows` rows or a sample of them."""
    decider = _Decider(table, total_rows or len(table), delimiter, options)
    columns = [decider.decide(position, name, forced.get(name)) for position, name in enumerate(table.names)]
    return Typing(columns, decider.notices)


def is_text_data(columns: Sequence[Column]) -> tuple[bool, str]:
    """Whether free text is what the table mainly offers, and why."""
    texts = [column for column in columns if column.kind == "text"]
    if not texts:
        return False, "no column holds free text"
    others = sum(column.is_used for column in columns) - len(texts)
    words = sum(column.words for column in texts)
    names = listing([column.name for column in texts], 3)
    if not others:
        return True, f"free text ({names}) is all there is to learn from"
    mainly = words >= 5 and words > 1.5 * others
    sizes = f"about {plural(max(round(words), 1), 'word')} a row beside {plural(others, 'other column')}"
    return mainly, f"free text ({names}) is {'most' if mainly else 'a small part'} of the data: {sizes}"
