"""Find the header, and the first row of data, among the top rows of a file or sheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from selector.errors import ClassifyError, plural, quote
from selector.limits import MAX_COLUMNS
from selector.model.columns.cells import PLACEHOLDERS
from selector.options import ReadOptions
from selector.report import Notice, notice
from selector.spelling import fold, tidy
from selector.tables.cells import TARGET_NAMES, looks_like_unit, looks_like_value

TOP_ROWS = 60  # how far down a header is looked for
_JUDGED_COLUMNS = 60
_JUDGED_ROWS, _FILL_ROWS = 200, 50
_JUDGED_CHARACTERS, _LONGEST_NAME, _LONGEST_USUAL_NAME = 200, 1_000, 40
_NUMERIC_SHARE, _REPEATING_VARIETY = 0.8, 0.6  # that make a column one of numbers, or of categories
_NOVEL_WEIGHT = 0.4  # a new category speaks less against a row than a word among numbers does
_MAX_COUNTER_DIGITS, _MIN_COUNTER_CELLS = 9, 4
_SETTLING_ROWS = 3  # of data, below which no header is looked for

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Expected:
    """What the caller already knows of the columns: --target at fit, the model's columns later."""

    names: tuple[str, ...] = ()
    from_model: bool = False
    # For a model fitted without a header: its column names, and the target among them.
    positions: tuple[str, ...] = ()
    target: str = ""
    delimiter: str | None = None

    @classmethod
    def of_target(cls, target: str | None) -> "Expected":
        return cls(() if target is None or target.isdecimal() else (target,))


@dataclass
class Layout:
    names: list[str]
    first_row: int  # among the rows given
    has_header: bool
    width: int  # cells that a row may fill; any past `names` are under a trailing separator
    notices: list[Notice] = field(default_factory=list)


def filled(row: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def extent(row: Sequence[str]) -> int:
    """The row's length without trailing empty cells."""
    return next((i + 1 for i in range(len(row) - 1, -1, -1) if row[i].strip()), 0)


def names_found(row: Sequence[str], expected: Expected) -> int:
    return len({fold(name) for name in expected.names} & {fold(cell[:_LONGEST_NAME]) for cell in row})


def check_width(columns: int, file: str) -> None:
    if columns > MAX_COLUMNS:
        raise ClassifyError(
            f"{file} has {columns:,} columns, over the limit of {MAX_COLUMNS:,}. "
            "Drop some, or check the separator with --delimiter."
        )


def unique_names(cells: Sequence[str], file: str) -> list[str]:
    """Tidy a header's names, call unnamed columns by position, and refuse two that match."""
    check_width(len(cells), file)
    names = [tidy(cell) for cell in cells]
    seen: dict[str, int] = {}
    for position, name in enumerate(names):
        if name and seen.setdefault(fold(name), position) != position:
            raise ClassifyError(
                f"{file}, line 1 of the table: columns {seen[fold(name)] + 1} and {position + 1} are both "
                f"named {quote(name)}. Rename one, or pass --no-header if that line is data."
            )
    for position, name in enumerate(names):
        if not name:
            names[position] = f"c{position + 1}"
            while names[position] in seen:
                names[position] += "_"
    return names


class _Body:
    """What each column usually holds, to tell a row of data from a row about the data."""

    def __init__(self, rows: Rows) -> None:
        rows = [row for row in rows[:_JUDGED_ROWS] if filled(row)]
        lower = rows[min(len(rows) // 2, TOP_ROWS) :]
        self.fill = median(filled(row) for row in lower[:_FILL_ROWS])
        self.length = Counter(len(row) for row in lower).most_common(1)[0][0]
        half = _JUDGED_COLUMNS // 2
        ends = sorted({*range(min(half, self.length)), *range(max(self.length - half, 0), self.length)})
        self.numeric: list[int] = []
        self.repeating: dict[int, Counter[str]] = {}
        for i in ends:
            cells = [cell for row in lower if (cell := self._cell(row, i)) not in PLACEHOLDERS]
            if cells and sum(map(looks_like_value, cells)) >= _NUMERIC_SHARE * len(cells):
                self.numeric.append(i)
            elif cells and len(set(cells)) <= _REPEATING_VARIETY * len(cells):
                self.repeating[i] = Counter(self._cell(row, i) for row in rows)

    @staticmethod
    def _cell(row: Sequence[str], i: int) -> str:
        return fold(row[i][:_JUDGED_CHARACTERS]) if i < len(row) else ""

    def evidence(self, row: Sequence[str]) -> tuple[int, int, int]:
        """Cells that fit their column; words in number columns; new values in category columns."""
        numbers = [cell for i in self.numeric if (cell := self._cell(row, i)) not in PLACEHOLDERS]
        counts = [seen[cell] for i, seen in self.repeating.items() if (cell := self._cell(row, i))]
        values, known = sum(map(looks_like_value, numbers)), sum(count > 1 for count in counts)
        return values + known, len(numbers) - values, len(counts) - known

    def is_data(self, row: Sequence[str]) -> bool:
        fits, words, novel = self.evidence(row)
        return fits > words + _NOVEL_WEIGHT * novel and not self._names_columns(row, words + novel)

    def _names_columns(self, row: Sequence[str], odd_cells: int) -> bool:
        """A header may be mostly numbers: 0, 1, 2, … or years, or wavelengths beside "class"."""
        odd = [i for i, seen in self.repeating.items() if seen[self._cell(row, i)] == 1] + self.numeric
        if any(self._cell(row, i) in TARGET_NAMES and self._cell(row, i) != "y" for i in odd):
            return True
        digits = [int(cell) for cell in row if cell.isdecimal() and len(cell) < _MAX_COUNTER_DIGITS]
        counts_up = len(digits) > 1 and digits == list(range(digits[0], digits[0] + len(digits)))
        enough = len(digits) >= (2 if odd_cells else _MIN_COUNTER_CELLS) and len(digits) >= filled(row) - 2
        return counts_up and enough and (digits[0] == 0 or (odd_cells > 0 and len(digits) > 2))

    def is_title(self, row: Sequence[str]) -> bool:
        if len(row) == 1 < self.length or row[0].lstrip().startswith("# "):
            return not self.is_data(row) or len(row) < self.length
        return filled(row) <= self.fill / 2 and (not self.is_data(row) or len(row) < self.length / 2)


def _is_units(row: Sequence[str]) -> bool:
    cells = [fold(cell[:_LONGEST_USUAL_NAME]) for cell in row if cell.strip()]
    return 2 * sum(map(looks_like_unit, cells)) > len(cells)


def _outranks(row: Sequence[str], earlier: Sequence[str], after_gap: bool, body: _Body) -> bool:
    """Whether `row` makes a better header than one above it."""
    fits, words, novel = body.evidence(row)
    if body.is_data(row):
        return False
    if body.is_title(earlier):
        return filled(row) >= filled(earlier) or not body.is_title(row)
    if fits or not words + novel or _is_units(row):
        return False
    names, earlier_names = (len({cell.strip() for cell in cells} - {""}) for cells in (row, earlier))
    is_detail = earlier[0].rstrip().endswith((":", "：")) or any(looks_like_value(c) for c in earlier)
    has_target = any(fold(cell[:_LONGEST_USUAL_NAME]) in TARGET_NAMES for cell in row)
    if names != earlier_names:
        return names > earlier_names
    return has_target or (is_detail and words > 0) or (after_gap and words + novel > 0)


def _guess(rows: Rows, body: _Body) -> tuple[int, bool]:
    """The row where the table starts, and whether that row is a header."""
    present = [i for i, row in enumerate(rows[:TOP_ROWS]) if filled(row)]
    best = present[0]
    run_of_data = 0
    for i in present[1:]:
        if body.is_data(rows[i]) and not body.is_title(rows[i]):
            run_of_data += 1
            if body.is_title(rows[best]):
                best = i
        elif run_of_data < _SETTLING_ROWS and _outranks(rows[i], rows[best], not filled(rows[i - 1]), body):
            # A row that looks like data gives way only to a header set apart from it.
            is_data = body.is_data(rows[best]) and filled(rows[best]) >= body.fill
            best = best if is_data and filled(rows[i - 1]) else i
    fits, words, novel = body.evidence(rows[best])
    if not fits + words + novel:  # nothing but free text: names are short
        return best, max(len(cell) for cell in rows[best]) <= _LONGEST_USUAL_NAME
    return best, not body.is_data(rows[best])


def _locate(rows: Rows, body: _Body, options: ReadOptions, expected: Expected) -> tuple[int, bool]:
    first = next(i for i, row in enumerate(rows) if filled(row))
    if options.header is not False and expected.names:
        top = range(first, first + 1 if options.skip_rows is not None else min(len(rows), TOP_ROWS))
        found = {i: names_found(rows[i], expected) for i in top}
        best = max(found, key=lambda i: (found[i], found[i] and filled(rows[i]) >= body.fill / 2))
        if found[best] and (expected.from_model or not (body.is_title(rows[best]) or body.is_data(rows[best]))):
            return best, True
    if options.skip_rows is not None or (options.header is False and not body.is_title(rows[first])):
        start, has_header = first, _guess(rows[first:], body) == (0, True)
    else:
        start, has_header = _guess(rows, body)
    if expected.positions and has_header:  # such a model's files usually have none
        has_header = body.evidence(rows[start])[1] > 0
    return start, has_header if options.header is None else options.header


def _positional_names(count: int, expected: Expected) -> list[str]:
    if count == len(expected.positions) - 1:
        return [name for name in expected.positions if name != expected.target]
    return [f"c{i + 1}" for i in range(count)]


def find_layout(rows: Rows, lines: Sequence[int], file: str, options: ReadOptions, expected: Expected) -> Layout:
    if not any(filled(row) for row in rows[:TOP_ROWS]):
        raise ClassifyError(f"{file} is empty: it has no rows to read.")
    check_width(max(map(len, rows[:TOP_ROWS])), file)
    body = _Body(rows)
    start, has_header = _locate(rows, body, options, expected)
    data = [row for row in rows[start + has_header :][:_JUDGED_ROWS] if filled(row)]
    if has_header:
        layout = _with_header(list(rows[start]), start, data, file)
    else:
        layout = _without_header(start, data, expected)
    if not has_header and options.header is None:
        message = (
            f"{file} has no header, so its columns are taken as {layout.names[0]} to {layout.names[-1]}. "
            f"Pass --header if line {lines[start]} holds names."
        )
        layout.notices.append(notice("no-header", message))
    if has_header and len(data) > 1 and _describes_columns(rows[start + 1], body):
        message = (
            f"{file}, line {lines[start + 1]}: skipped a row of units or descriptions under the header "
            f"({quote(', '.join(rows[start + 1][:8]))}). If it is data, move it further down."
        )
        layout.notices.append(notice("units-row", message))
        layout.first_row += 1
    if above := [row for row in rows[:start] if filled(row)]:
        message = (
            f"{file}: the table starts at line {lines[start]}; skipped {plural(len(above), 'line')} "
            f"above it ({quote(next(cell for cell in above[0] if cell.strip()))}). Use --skip-rows to choose."
        )
        layout.notices.insert(0, notice("title-rows", message))
    return layout


def _without_header(start: int, data: Rows, expected: Expected) -> Layout:
    length = Counter(map(len, data)).most_common(1)[0][0]
    count = min(length, max(map(extent, data)))
    if count < len(expected.positions) - 1 <= length:  # its last columns are empty in this file
        count = min(length, len(expected.positions))
    return Layout(_positional_names(count, expected), start, False, count)


def _with_header(header: list[str], start: int, data: Rows, file: str) -> Layout:
    notices = []
    if _lacks_index_name(header, data):
        header.insert(0, "")
        message = f"{file}: every row has one cell more than the header, so the first is read as a row name."
        notices.append(notice("row-names", message))
    count = extent(header)
    while count < len(header) and 2 * sum(filled(row[count : count + 1]) for row in data) > len(data):
        count += 1
    return Layout(unique_names(header[:count], file), start + 1, True, len(header), notices)


def _lacks_index_name(header: Sequence[str], data: Rows) -> bool:
    """R writes row names without a name for them in the header."""
    one_more = len(data) > 2 and all(len(row) == len(header) + 1 for row in data)
    if not one_more or not any(row[-1].strip() for row in data):
        return False
    return len({row[0] for row in data}) == len(data) and not any("." in row[0] for row in data)


def _describes_columns(row: Sequence[str], body: _Body) -> bool:
    fits, words, novel = body.evidence(row)
    if fits or not words:
        return False
    return _is_units(row) or (words == len(body.numeric) and words + novel > 1)
