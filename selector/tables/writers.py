"""Write result rows as CSV, TSV, xlsx, Parquet or JSON Lines, one batch at a time."""

import json
import math
import shutil
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.atomic import replacing
from selector.errors import ClassifyError, plural, quote
from selector.limits import MB
from selector.model.columns.cells import as_strings, is_numeric
from selector.report import Notice, notice

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_HARMLESS = r"^\s*([-+]|[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?%?)\s*$"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}]"
_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CHARACTERS = 1_048_576, 16_384, 32_767


class Writer(ABC):
    def __init__(self, stream: IO[bytes], raw: bool) -> None:
        self.stream = stream
        self.raw = raw
        self.notices: list[Notice] = []

    @abstractmethod
    def write(self, rows: pa.Table) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Complete the file."""

    def release(self) -> None:  # noqa: B027
        """Free what the writer holds, whether or not it finished."""


class DelimitedWriter(Writer):
    def __init__(self, stream: IO[bytes], raw: bool, delimiter: str = ",", to_terminal: bool = False) -> None:
        super().__init__(stream, raw)
        self.delimiter = delimiter
        self.to_terminal = to_terminal
        self.started = False
        self.defused, self.example = 0, ""

    def _field(self, cells: pa.Array) -> pa.Array:
        if is_numeric(cells):
            return as_strings(cells)
        encoded = cells if pa.types.is_dictionary(cells.type) else pc.dictionary_encode(cells)
        values = encoded.dictionary
        if not self.raw:
            risky = pc.and_not(pc.match_substring_regex(values, _FORMULA), pc.match_substring_regex(values, _HARMLESS))
            if pc.any(risky).as_py() and (count := pc.sum(risky.take(encoded.indices)).as_py()):
                self.defused += count
                self.example = self.example or values.filter(risky)[0].as_py()
                values = pc.if_else(risky, pc.binary_join_element_wise("'", values, ""), values)
        if self.to_terminal:
            values = pc.replace_substring_regex(values, _CONTROL, "�")
        # A semicolon or tab is quoted too: a spreadsheet that splits there must not find a formula after it.
        needs_quotes = pc.match_substring_regex(values, f'["\r\n{self.delimiter}]|[;,\t]\\s*[=+@-]')
        if pc.any(needs_quotes).as_py():
            quoted = pc.binary_join_element_wise('"', pc.replace_substring(values, '"', '""'), '"', "")
            values = pc.if_else(needs_quotes, quoted, values)
        return as_strings(values.take(encoded.indices))

    def write(self, rows: pa.Table) -> None:
        if not self.started:
            self.started = True
            names = self._field(pa.array(rows.column_names)).to_pylist()
            self.stream.write((self.delimiter.join(names) + "\n").encode())
        for batch in rows.to_batches(max_chunksize=100_000):
            lines = pc.binary_join_element_wise(*map(self._field, batch.columns), self.delimiter)
            whole = pa.ListArray.from_arrays(np.array([0, len(lines)], dtype=np.int32), lines)
            if len(lines):
                self.stream.write(pc.binary_join(whole, "\n")[0].as_buffer())
                self.stream.write(b"\n")

    def finish(self) -> None:
        if self.defused:
            message = (
                f"{plural(self.defused, 'cell')} that a spreadsheet would run as a formula, such as "
                f"{quote(self.example)}, got a leading apostrophe. Pass --raw to turn that off."
            )
            self.notices.append(notice("formula", message))


def _python_rows(rows: pa.Table) -> Iterator[list[Any]]:
    for row in zip(*(column.to_pylist() for column in rows.columns), strict=True):
        yield [None if isinstance(value, float) and not math.isfinite(value) else value for value in row]


class JsonLinesWriter(Writer):
    def write(self, rows: pa.Table) -> None:
        names = rows.column_names
        for row in _python_rows(rows):
            self.stream.write(json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False).encode() + b"\n")


class ParquetWriter(Writer):
    file: Any = None

    def write(self, rows: pa.Table) -> None:
        import pyarrow.parquet

        columns = [column if is_numeric(column) else pc.cast(column, pa.string()) for column in rows.columns]
        rows = pa.table(columns, names=rows.column_names)
        self.file = self.file or pyarrow.parquet.ParquetWriter(self.stream, rows.schema)
        self.file.write_table(rows)

    def release(self) -> None:
        if self.file:
            self.file.close()


class XlsxWriter(Writer):
    def __init__(self, stream: IO[bytes], raw: bool) -> None:
        import xlsxwriter

        super().__init__(stream, raw)
        self.scratch = tempfile.TemporaryDirectory(prefix="classify-")
        self.book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": self.scratch.name})
        self.sheet = self.book.add_worksheet("predictions")
        self.row = 0

    def write(self, rows: pa.Table) -> None:
        if max(self.row, 1) + len(rows) > _SHEET_ROWS or rows.num_columns > _SHEET_COLUMNS:
            raise ClassifyError("The result has more rows or columns than a sheet holds. Write .csv instead.")
        for row in [*([] if self.row else [rows.column_names]), *_python_rows(rows)]:
            for column, value in enumerate(row):
                if isinstance(value, str):
                    if len(value) > _SHEET_CHARACTERS:
                        raise ClassifyError(
                            f"{quote(value, 30)} is longer than a sheet's cell holds. Write .csv instead."
                        )
                    self._write_text(column, value)
                elif value is not None:
                    self.sheet.write_number(self.row, column, value)
            self.row += 1

    def _write_text(self, column: int, text: str) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for ready XML
            self.sheet.write_rich_string(self.row, column, text[0], text[1], text[2:])
        else:
            self.sheet.write_string(self.row, column, text)

    def finish(self) -> None:
        from xlsxwriter.exceptions import FileCreateError

        try:
            self.book.close()
        except FileCreateError as error:
            raise error.args[0] from None

    def release(self) -> None:
        if self.sheet.row_data_fh:
            self.sheet.row_data_fh.close()
        self.scratch.cleanup()


WRITERS: dict[str, Callable[[IO[bytes], bool], Writer]] = {
    ".csv": DelimitedWriter,
    ".tsv": partial(DelimitedWriter, delimiter="\t"),
    ".xlsx": XlsxWriter,
    ".parquet": ParquetWriter,
    ".pq": ParquetWriter,
    ".jsonl": JsonLinesWriter,
    ".ndjson": JsonLinesWriter,
}
_NOT_WRITTEN = {".xls", ".ods", ".json", ".gz", ".zip", ".joblib"}


def check_format(path: Path) -> None:
    if path.suffix.lower() in _NOT_WRITTEN:
        raise ClassifyError(
            f"Cannot write {path.suffix} files. End {path.name} in .csv, .tsv, .xlsx, .parquet or .jsonl."
        )


@contextmanager
def open_writer(path: Path | None, raw: bool = False) -> Iterator[Writer]:
    """Write to `path`, or CSV to standard output. Either gets all of the result or none of it."""
    with ExitStack() as stack:
        writer: Writer
        if path is None:
            held = stack.enter_context(tempfile.SpooledTemporaryFile(32 * MB))
            writer = DelimitedWriter(held, raw, to_terminal=sys.stdout.isatty())
        else:
            stream = stack.enter_context(replacing(path))
            writer = WRITERS.get(path.suffix.lower(), DelimitedWriter)(stream, raw)
        stack.callback(writer.release)
        yield writer
        writer.finish()
        if path is None:
            held.seek(0)
            shutil.copyfileobj(held, sys.stdout.buffer)
            sys.stdout.buffer.flush()
