"""What the formats that have one row a line share."""

from collections.abc import Iterable, Iterator

from selector.errors import ClassifyError
from selector.limits import MAX_SPARSE_CELLS, MIN_FILLED_SHARE
from selector.tables.formats.base import BATCH_CELLS, Batch
from selector.tables.formats.text import BLOCK_BYTES
from selector.tables.table import Table


def in_batches(rows: Iterable[tuple[int, list[str]]], width: int) -> Iterator[Batch]:
    """`rows` come with their line numbers."""
    held: list[list[str]] = []
    lines: list[int] = []
    size = 0
    for line, row in rows:
        held.append(row)
        lines.append(line)
        size += sum(map(len, row))
        if size > BLOCK_BYTES or len(held) * width > BATCH_CELLS:
            yield Batch(Table.from_rows(held, width, lines), False)
            held, lines, size = [], [], 0
    yield Batch(Table.from_rows(held, width, lines), False)


def check_fill(n_rows: int, n_columns: int, n_values: int, file: str, fix: str) -> None:
    """Where a line names only the columns that it fills, a small file can stand for a huge table."""
    if n_rows * n_columns > max(MAX_SPARSE_CELLS, n_values / MIN_FILLED_SHARE):
        raise ClassifyError(
            f"{file} has {n_columns:,} columns in {n_rows:,} rows, and fills under {MIN_FILLED_SHARE:.0%} of their "
            f"cells. The limit for such a table is {MAX_SPARSE_CELLS:,} cells. {fix}"
        )
