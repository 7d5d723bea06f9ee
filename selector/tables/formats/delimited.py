"""CSV, TSV and their kin, read in blocks of whole lines.

Arrow reads a block in which each line is one regular row. Any other block is read record by record,
which is slower but knows the line of every fault.
"""

import codecs
import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from selector.errors import ClassifyError
from selector.limits import MAX_CELL_BYTES, MAX_ROW_BYTES, MB
from selector.model.columns.cells import is_blank
from selector.tables.cells import looks_like_value
from selector.tables.formats.base import Batch, Reader, Request
from selector.tables.formats.dialect import SEPARATORS, choose_dialect, split_lines
from selector.tables.formats.text import Text, count_lines
from selector.tables.header import TOP_ROWS, check_width, filled, find_layout
from selector.tables.oddities import Oddities
from selector.tables.table import Table, cell_too_long
from selector.workers import read_ahead

_SAMPLE_BYTES = MB // 4
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_FOOTER_ROWS = 5


def _whole_lines(data: bytes) -> int:
    """The length of the leading whole lines, holding back blank ones that may turn out to end the file."""
    end = data.rfind(b"\n") + 1
    end = max(end, data.rfind(b"\r", end, len(data) - 1) + 1)
    start = max(end - 4096, 0)
    content = start + len(data[start:end].rstrip(b" \r\n"))
    line_end = re.compile(rb"\r\n|\r|\n").search(data, content, end + 1)
    return line_end.end() if line_end and content > start else end


class DelimitedReader(Reader):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.text = Text(request)
        options = request.options
        lines, is_whole, mark = self._top_lines((options.skip_rows or 0) + TOP_ROWS)
        skipped = options.skip_rows or 0
        if lines and (declared := _SEP_LINE.fullmatch(lines[0])) and _can_separate(declared[1]):
            options = replace(options, delimiter=options.delimiter or declared[1])
            skipped = max(skipped, 1)
        while skipped < len(lines) and not lines[skipped].strip():
            skipped += 1
        body = lines[skipped:]
        self.dialect = choose_dialect(body, is_whole, options, request.expected)
        if body and '"' not in body[0]:
            check_width(body[0].count(self.dialect.delimiter), self.file)
        records = self.dialect.sample(body)
        if body and not records:
            raise cell_too_long(self.file, skipped + 1)
        starts = [skipped + start for _, start, _ in records] + [skipped + (records[-1][2] if records else 0)]
        rows = [cells or [""] for cells, _, _ in records]
        self.layout = find_layout(rows, [start + 1 for start in starts], self.file, options, request.expected)
        self.layout.notices[:0] = self.text.notices("".join(lines))
        for _, start, stop in records[: self.layout.first_row]:
            if stop - start > 1 and self.dialect.quoting_fault(body[start:stop]):
                raise self._stray_quote(skipped + start + 1)

        above = lines[: starts[self.layout.first_row]]
        self.start = mark + sum(len(line.encode()) for line in above), len(above) + 1
        data = rows[self.layout.first_row :]
        self.sample = [row for row in data[: 100_000 // len(self.layout.names)] if "\n" not in "".join(row)]
        self.usual_width = max(len(data[len(data) // 2]) if data else 0, len(self.layout.names))
        self.about = {
            "format": "text",
            "separator": SEPARATORS.get(self.dialect.delimiter, self.dialect.delimiter.strip("\x1f") or "none"),
            "delimiter": self.dialect.delimiter,
            "encoding": self.text.encoding,
            "quotes": self.dialect.quotes,
        }

    def _top_lines(self, least: int) -> tuple[list[str], bool, int]:
        """The first lines, whether they are all there is, and the length of any byte-order mark."""
        head, found, is_whole = bytearray(), 0, True
        with self.request.open() as stream:
            for chunk in self.text.chunks(stream, _SAMPLE_BYTES):
                most_bytes = 2 * MB if found > 12 else 8 * MB if found > 3 else MAX_ROW_BYTES
                if found >= least or len(head) > most_bytes:
                    is_whole = False
                    break
                head += chunk
                found += count_lines(chunk)
        data = bytes(head if is_whole else head[: _whole_lines(bytes(head))])
        if head and not data:
            raise self._row_too_long(1)
        mark = len(codecs.BOM_UTF8) * data.startswith(codecs.BOM_UTF8)
        return split_lines(self.text.decode(data[mark:], 1)), is_whole, mark

    def batches(self, oddities: Oddities, bookmark: Any = None) -> Iterator[Batch]:
        can_seek = self.text.is_utf8 and not self.request.is_packed
        offset, line, length = bookmark or (*self.start, None)
        with self.request.open() as stream:
            size = stream.seek(0, 2) if not self.request.is_packed else 0
            stream.seek(offset if can_seek else 0)
            # Each batch costs something for every column, so a wide table takes longer blocks.
            chunks = self.text.chunks(stream, min(self.usual_width * 2_000, 32 * MB) if self.usual_width > 2_000 else 0)
            if length is None:
                pending, to_skip = b"", 0 if can_seek else offset
                while to_skip > len(pending := next(chunks, b"")) > 0:
                    to_skip -= len(pending)
                pending = pending[to_skip:]
            else:  # the same bytes as before make the same batch
                pending = stream.read(length)
            # A chunk of such a file usually is a whole batch, so parse the next ones while this one is in use.
            is_early = can_seek and bookmark is None
            ahead = read_ahead(self._parsed, chunks, 2) if is_early else ((chunk, None) for chunk in chunks)
            early: tuple[bytes, pa.Table | None] | None = None
            while True:
                # Totals and remarks are told from data by the rows above them, so the last batch is never tiny.
                while (following := next(ahead, None)) is not None and self.text.is_remnant(following[0]):
                    pending += following[0]
                is_last = following is None
                data = pending.rstrip(b" \r\n\x1a") if is_last else pending[: _whole_lines(pending)]
                if is_last and data:
                    data += b"\n"
                cells = early[1] if early and early[0] is data else self._parse_regular(data) if data else None
                if cells is None:
                    table, used, lines = self._parse_by_record(data, line, is_last, oddities)
                else:
                    table, used, lines = Table(cells, np.arange(line, line + len(cells))), len(data), len(cells)
                mark = (offset, line, len(pending)) if can_seek else None
                done = offset + len(pending) if can_seek else stream.tell()
                yield Batch(table, is_last, done / size if size else None, mark)
                if following is None:
                    return
                pending, offset, line = pending[used:] + following[0], offset + used, line + lines
                early = following if is_early else None
                if len(pending) > MAX_ROW_BYTES:
                    raise self._row_too_long(line)

    def _parsed(self, chunk: bytes) -> tuple[bytes, pa.Table | None]:
        return chunk, self._parse_regular(chunk)

    def _parse_regular(self, data: bytes) -> pa.Table | None:
        quoted = self.dialect.quotes and b'"' in data
        if self.dialect.delimiter == " " or (quoted and self.dialect.spaced):
            return None
        names = [str(i) for i in range(self.usual_width)]
        try:
            cells = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(column_names=names, block_size=max(2 * MB + MB // 8, 2_000 * len(names))),
                pyarrow.csv.ParseOptions(
                    delimiter=self.dialect.delimiter,
                    quote_char='"' if quoted else False,
                    newlines_in_values=quoted,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), check_utf8=not data.isascii()
                ),
            )
        except pa.ArrowInvalid:
            return None
        if quoted and (len(cells) != count_lines(data) or cells[-1][-1].as_py().endswith(("\n", "\r"))):
            return None
        count = len(self.layout.names)
        if not all(is_blank(column).all() for column in cells.columns[count:]):
            return None
        return cells.select(names[:count]) if count < len(names) else cells

    def _parse_by_record(
        self, data: bytes, first_line: int, is_last: bool, oddities: Oddities
    ) -> tuple[Table, int, int]:
        """The rows in `data`, and the bytes and lines that they take up."""
        lines = split_lines(self.text.decode(data, first_line))
        records: list[tuple[list[str], int, int]] = []
        try:
            records.extend(self.dialect.records(lines))
        except csv.Error:
            raise cell_too_long(self.file, first_line + (records[-1][2] if records else 0)) from None

        count, done = len(self.layout.names), len(lines)
        spanning = [
            record
            for record in records
            if record[2] - record[1] > 1 or (record[0] and record[0][-1].endswith(("\n", "\r")))
        ]
        for _, start, stop in spanning:
            fault = self.dialect.quoting_fault(lines[start:stop])
            if fault == "open" and not is_last:
                records.pop()
                done = start
            elif fault:
                raise self._stray_quote(first_line + start)
            elif count == 1:
                oddities.add("quoted-lines", 1, f"{self.file}, line {first_line + start:,}")
        if spanning and count > 1 and self.request.options.quotes is None:
            self._check_swallowed_rows(records, lines, first_line)

        if is_last and count > 1:
            self._drop_footer(records, first_line, oddities)
        rows = [
            cells if len(cells) == count else self.fit_to_width(cells, first_line + start, oddities)
            for cells, start, _ in records
        ]
        table = Table.from_rows(rows, count, [first_line + start for _, start, _ in records])
        return table, len(data) - sum(len(line.encode()) for line in lines[done:]), done

    def _drop_footer(self, records: list[Any], first_line: int, oddities: Oddities) -> None:
        """Remove closing remarks: lines with no separator, set apart or in a table of three columns or more."""
        top = len(records)
        while top > max(len(records) - _FOOTER_ROWS, 1) and len(records[top - 1][0]) <= 1:
            top -= 1
        footer = [record for record in records[top:] if filled(record[0])]
        if not footer or any(looks_like_value(cells[0]) for cells, _, _ in footer):
            return
        if not filled(records[top][0]) or len(self.layout.names) > 2 or footer[0][0][0].startswith(("#", "`")):
            oddities.add("totals-row", len(footer), f"{self.file}, line {first_line + footer[0][1]:,}")
            del records[top:]

    def _check_swallowed_rows(self, records: list[Any], lines: list[str], first_line: int) -> None:
        """Two stray quotes can pair up into one well-formed cell whose lines are really rows."""
        count = len(self.layout.names)
        plain = self.sample + [cells for cells, start, stop in records[:2000] if stop - start == 1]
        seen = [{cells[i].strip() for cells in plain if len(cells) >= count} for i in range(count)]
        numeric = [bool(values) and all(map(looks_like_value, list(values - {""})[:20])) for values in seen]

        def is_row(cells: list[str], quoted: int) -> bool:
            others = [(i, cell.strip()) for i, cell in enumerate(cells[:count]) if i != quoted]
            fitting = sum(cell in seen[i] or (numeric[i] and looks_like_value(cell)) for i, cell in others)
            return len(cells) in (count, self.usual_width) and 2 * fitting >= len(others)

        for cells, start, stop in records:
            if stop - start > 1:
                quoted = next(i for i, cell in enumerate(cells) if "\n" in cell or "\r" in cell)
                parts = [line.split(self.dialect.delimiter) for line in lines[start:stop] if line.strip()]
                if is_row(parts[0], quoted) and is_row(parts[-1], quoted):
                    raise self._stray_quote(first_line + start, "; pass --quotes if those lines are one cell")

    def _stray_quote(self, line: int, other_fix: str = "") -> ClassifyError:
        return ClassifyError(
            f"{self.file}, line {line:,}: a quote opens here and swallows the rows after it. "
            f"Close or remove it, or pass --no-quotes to read quotes as plain text{other_fix}."
        )

    def _row_too_long(self, line: int) -> ClassifyError:
        return ClassifyError(
            f"{self.file}, line {line:,}: this row is longer than the limit of {MAX_ROW_BYTES // MB} MB "
            f"({MAX_CELL_BYTES // MB} MB in a cell). Shorten it, or check the file's line ends."
        )


def _can_separate(character: str) -> bool:
    return character.isascii() and character not in '"\r\n\0'
