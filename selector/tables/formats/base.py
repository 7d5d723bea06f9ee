"""What every format's reader provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Any

from selector.errors import ClassifyError
from selector.options import ReadOptions
from selector.tables.expected import Expected
from selector.tables.irregular import IrregularRows
from selector.tables.layouts.body import extent
from selector.tables.layouts.layout import Layout
from selector.tables.table import Table

BATCH_CELLS = 1_000_000


@dataclass(frozen=True)
class Request:
    file: str  # as messages name it
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    is_packed: bool
    options: ReadOptions
    expected: Expected


@dataclass
class Batch:
    table: Table
    is_last: bool
    fraction: float | None = None  # of the file, once this batch is read
    bookmark: Any = None  # where this batch starts, if the reader can start there again


class Reader(ABC):
    layout: Layout
    about: dict[str, Any]
    unit = "line"  # what a place counts

    def __init__(self, request: Request) -> None:
        self.request = request
        self.file = request.file

    @abstractmethod
    def batches(self, irregular: IrregularRows, bookmark: Any = None) -> Iterator[Batch]:
        """Yield tables as wide as `layout.names`, whose places are line numbers."""

    def fit_to_width(self, row: list[str], line: int, irregular: IrregularRows) -> list[str]:
        """Pad or trim a row that is not as wide as the header, or refuse it."""
        count, used = len(self.layout.names), extent(row)
        if used > self.layout.width:
            raise ClassifyError(
                f"{self.file}, line {line:,}: this row has {used} cells but the table has {count} columns. "
                "Remove the extra cell or put quotes around a value that holds the separator; "
                "if the layout was misread, see --delimiter and --skip-rows."
            )
        if used > count:
            irregular.add("unnamed-cells", 1, f"{self.file}, line {line:,}")
        elif used and len(row) < count:
            irregular.add("short-rows", 1, f"{self.file}, line {line:,}")
        return row[:count] + [""] * (count - len(row))
