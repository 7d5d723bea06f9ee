"""DATA as the user names it: a file, standard input, or a folder or glob of parts."""

import glob
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from selector.errors import ClassifyError, listing, quote
from selector.options import ReadOptions
from selector.report import Notice
from selector.spelling import fold
from selector.tables.formats.base import Batch
from selector.tables.header import Expected
from selector.tables.irregular import IrregularRows
from selector.tables.source import Source
from selector.tables.table import LINE_BITS, Table

_PART_SUFFIXES = {".csv", ".tsv", ".txt", ".data", ".gz", ".zip", ".parquet", ".pq", ".jsonl", ".ndjson"}
_PART_SUFFIXES |= {".xlsx", ".xls", ".ods"}


@dataclass(frozen=True)
class Piece:
    """A whole part, or one batch of it that can be read on its own."""

    part: int
    bookmark: Any = None


def find_parts(data: str) -> list[Path]:
    """The files that DATA stands for, in natural order (part-2 before part-10)."""
    path = Path(data)
    if data == "-" or (path.exists() and not path.is_dir()):
        return [path]
    if path.is_dir():
        found = [
            file
            for file in path.rglob("*")
            if (file.suffix.lower() in _PART_SUFFIXES or file.name.startswith("part"))
            and not any(name.startswith((".", "_", "~$")) for name in file.relative_to(path).parts)
            and file.stem.lower() != "readme"
        ]
        missing = f"The folder {data} holds no CSV, Parquet or other table files."
    else:
        found = [Path(name) for name in glob.glob(data, recursive=True)]
        missing = f"There is no file {data}. Check the name and the folder you are in."
    if not (files := [file for file in found if file.is_file()]):
        raise ClassifyError(missing)
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file)))


class Dataset:
    def __init__(self, paths: list[Path], files: list[str], options: ReadOptions, expected: Expected) -> None:
        self.paths = [path.resolve() for path in paths]
        self.files = files
        self.options = options
        self.first = Source(self.paths[0], files[0], options, expected)
        self.names = self.first.layout.names
        self.has_header = self.first.layout.has_header
        self.about: dict[str, Any] = self.first.reader.about | {"header": self.has_header, "files": len(paths)}
        self.irregular = IrregularRows()
        self._notices: dict[str, Notice] = {}

    @property
    def title(self) -> str:
        return self.files[0] + (f" and {len(self.files) - 1:,} more" if len(self.files) > 1 else "")

    @property
    def notices(self) -> list[Notice]:
        """Everything that reading has had to guess or mend so far."""
        first = self.first.layout.notices
        later = [found for code, found in self._notices.items() if all(code != n["code"] for n in first)]
        return first + later + self.irregular.notices()

    def describe(self, place: int) -> str:
        line = f"line {place & ((1 << LINE_BITS) - 1)}"
        return f"{self.files[place >> LINE_BITS]}, {line}" if len(self.files) > 1 else line

    def _source(self, part: int) -> Source:
        if part == 0:
            return self.first
        positions = () if self.has_header else tuple(self.names)
        expected = Expected(tuple(self.names), True, positions)
        source = Source(self.paths[part], self.files[part], self.options, expected)
        for found in source.layout.notices:
            self._notices.setdefault(found["code"], found)
        own = {fold(name) for name in source.layout.names}
        if differing := own.symmetric_difference(fold(name) for name in self.names):
            raise ClassifyError(
                f"{self.files[part]} and {self.files[0]} do not have the same columns: only one has "
                f"{listing(sorted(differing))}. Name only parts of one table, with a glob such as "
                f"{quote('part-*.csv')}."
            )
        return source

    def read_piece(self, piece: Piece, irregular: IrregularRows) -> Iterator[Batch]:
        source = self._source(piece.part)
        by_folded = {fold(name): name for name in source.layout.names}
        order = [by_folded[fold(name)] for name in self.names]
        for batch in islice(source.batches(irregular, piece.bookmark), 1 if piece.bookmark else None):
            cells = batch.table.cells
            if source.layout.names != self.names:
                cells = cells.select(order).rename_columns(self.names)
            batch.table = Table(cells, batch.table.places + (piece.part << LINE_BITS))
            yield batch

    def batches(self) -> Iterator[tuple[Table, float | None]]:
        """Every row in order, with the share of the data read so far where that is known."""
        self.irregular = IrregularRows()
        sizes = [path.stat().st_size for path in self.paths]
        done, total, rows = 0, sum(sizes), 0
        for part, size in enumerate(sizes):
            if part and not size:
                continue
            for batch in self.read_piece(Piece(part), self.irregular):
                rows += len(batch.table)
                if len(batch.table):
                    is_known = batch.fraction is not None or len(sizes) > 1
                    yield batch.table, (done + size * (batch.fraction or 0)) / total if is_known else None
            done += size
        if not rows:
            raise self.no_rows()

    def no_rows(self) -> ClassifyError:
        return ClassifyError(f"{self.title} has a header but no rows. If its first line is data, pass --no-header.")


@contextmanager
def open_dataset(data: str, options: ReadOptions, expected: Expected) -> Iterator[Dataset]:
    paths = find_parts(data)
    files = [str(path) for path in paths]
    with ExitStack() as stack:
        if data == "-" or not paths[0].is_file():  # a pipe can be read only once, and we look ahead
            if data == "-" and sys.stdin.isatty():
                raise ClassifyError('"-" reads standard input, but nothing is piped in. Name a file.')
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="classify-"))) / "input"
            pipe = sys.stdin.buffer if data == "-" else stack.enter_context(paths[0].open("rb"))
            with copy.open("wb") as stream:
                shutil.copyfileobj(pipe, stream)
            paths, files = [copy], ["standard input" if data == "-" else data]
        yield Dataset(paths, files, options, expected)
