"""Parquet."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from selector.tables.formats.base import BATCH_CELLS, Batch, Reader, Request
from selector.tables.frames import plain_cells
from selector.tables.header import Layout, unique_names
from selector.tables.irregular import IrregularRows
from selector.tables.table import Table

_MAX_BATCH_ROWS = 20_000


class ParquetReader(Reader):
    def __init__(self, request: Request) -> None:
        import pyarrow.parquet

        super().__init__(request)
        with request.open() as stream:
            names = unique_names(pyarrow.parquet.ParquetFile(stream).schema_arrow.names, self.file)
        self.layout = Layout(names, 0, True, len(names))
        self.about = {"format": "Parquet"}

    def batches(self, irregular: IrregularRows, bookmark: Any = None) -> Iterator[Batch]:
        import pyarrow.parquet

        with self.request.open() as stream:
            file = pyarrow.parquet.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 16)
            done, total = 0, file.metadata.num_rows
            size = min(max(BATCH_CELLS // max(len(self.layout.names), 1), 1), _MAX_BATCH_ROWS)
            for batch in file.iter_batches(size, use_threads=False):
                columns = [plain_cells(pa.chunked_array([column])) for column in batch.columns]
                places = np.arange(done + 1, done + len(batch) + 1)
                done += len(batch)
                yield Batch(Table(pa.table(columns, names=self.layout.names), places), False, done / total)
