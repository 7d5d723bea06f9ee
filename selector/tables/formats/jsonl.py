"""JSON Lines: one object a line."""

import io
import json
from collections.abc import Iterator
from typing import Any

from selector.errors import ClassifyError, quote
from selector.limits import MAX_ROW_BYTES, MB
from selector.spelling import fold
from selector.tables.formats.base import BATCH_CELLS, Batch, Reader, Request
from selector.tables.formats.text import BLOCK_BYTES, Text
from selector.tables.header import Layout, check_width, unique_names
from selector.tables.irregular import IrregularRows
from selector.tables.table import Table, cell_too_long

# Numbers stay as typed, so that the labels 1.1 and 1.10 stay apart.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def _as_typed(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if text.isascii() else text.encode(errors="replace").decode()  # JSON allows lone surrogates


class JsonLinesReader(Reader):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.text = Text(request)
        self.positions: dict[str, int] = {}
        by_folded: dict[str, int] = {}
        names: list[str] = []
        for _, record, _ in self._records():  # any line may bring a new key
            for key in record:
                if key not in self.positions:
                    self.positions[key] = by_folded.setdefault(fold(key), len(names))
                    if self.positions[key] == len(names):
                        names.append(_as_typed(key))
            check_width(len(names), self.file)
        if not names:
            raise ClassifyError(f"{self.file} is empty: it has no rows to read.")
        self.layout = Layout(unique_names(names, self.file), 0, True, len(names), self.text.notices(" ".join(names)))
        self.about = {"format": "JSON Lines", "encoding": self.text.encoding}

    def _records(self) -> Iterator[tuple[int, dict[str, Any], int]]:
        encoding = "utf-8-sig" if self.text.is_utf8 else self.text.encoding
        with self.request.open() as stream, io.TextIOWrapper(stream, encoding) as text:
            number = 0
            try:
                for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_BYTES), ""), 1):
                    if len(line) >= MAX_ROW_BYTES:
                        raise cell_too_long(self.file, number)
                    if line.strip() and number > (self.request.options.skip_rows or 0):
                        yield number, self._parse(line, number), len(line)
            except UnicodeError:
                raise self.text.undecodable(number + 1) from None

    def _parse(self, line: str, number: int) -> dict[str, Any]:
        try:
            record = _DECODER.decode(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise ClassifyError(
                f"{self.file}, line {number:,}: {quote(line[:MB].strip(), 40)} is not a JSON object. "
                "JSON Lines needs one whole {…} on each line."
            )
        return record

    def batches(self, irregular: IrregularRows, bookmark: Any = None) -> Iterator[Batch]:
        count = len(self.layout.names)
        rows: list[list[str]] = []
        lines: list[int] = []
        size = 0
        for number, record, length in self._records():
            row = [""] * count
            if len({self.positions[key] for key in record}) < len(record):
                unique_names(list(record), self.file)
            for key, value in record.items():
                row[self.positions[key]] = _as_typed(value)
            rows.append(row)
            lines.append(number)
            size += length
            if size > BLOCK_BYTES or len(rows) * count > BATCH_CELLS:
                yield Batch(Table.from_rows(rows, count, lines), False)
                rows, lines, size = [], [], 0
        yield Batch(Table.from_rows(rows, count, lines), False)
