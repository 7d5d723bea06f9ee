"""Rows as a few flat arrays, for the temporary folder.

Arrow's own format takes four bytes for each cell's offset and a hundred for each column of each piece, which made
short cells and wide tables several times their size.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from selector.tables.table import Table


@dataclass
class _Piece:
    schema: int  # its position in the packer's list
    places: np.ndarray
    arrays: list[Any]  # one for each type of cell, column after column


def _columns_by_type(schema: pa.Schema) -> list[list[int]]:
    positions = defaultdict(list)
    for position, cell_type in enumerate(schema.types):
        positions[cell_type].append(position)
    return list(positions.values())


def _narrowed(values: np.ndarray) -> np.ndarray:
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def _pack(cells: pa.Array) -> tuple[Any, Any]:
    """Strings as their lengths and their bytes; numbers compressed, since most are short when written out."""
    if pa.types.is_string(cells.type):
        offsets = np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1)
        return _narrowed(np.diff(offsets)), cells.buffers()[2][: offsets[-1]].to_pybytes()
    plain = pickle.dumps(cells)
    return len(plain), pa.compress(plain, "zstd", asbytes=True)


def _unpack(sizes: Any, data: bytes) -> pa.Array:
    if isinstance(sizes, int):
        return pickle.loads(pa.decompress(data, sizes, "zstd"))
    offsets = np.zeros(len(sizes) + 1, dtype=np.int32)
    np.cumsum(sizes, dtype=np.int32, out=offsets[1:])
    return pa.StringArray.from_buffers(len(sizes), pa.py_buffer(offsets), pa.py_buffer(data))


def _positions(columns: np.ndarray, n_rows: int, rows: np.ndarray) -> np.ndarray:
    """Of some rows' cells, by column and row, in a flat array of `n_rows` rows."""
    return columns[:, None] * n_rows + rows


class Packer:
    """Only ever reads files that it wrote, in a folder that is this user's alone."""

    def __init__(self) -> None:
        self.schemas: list[pa.Schema] = []

    def register(self, schema: pa.Schema) -> int:
        if schema not in self.schemas:
            self.schemas.append(schema)
        return self.schemas.index(schema)

    def split(self, table: Table, schema: int, row_sets: Sequence[np.ndarray]) -> list[bytes]:
        """Each set of rows as bytes that can be appended to a file."""
        groups, columns = _columns_by_type(table.cells.schema), table.cells.columns
        flat = [pa.concat_arrays([chunk for i in group for chunk in columns[i].chunks]) for group in groups]

        def piece(rows: np.ndarray) -> bytes:
            arrays = [
                _pack(cells.take(_positions(np.arange(len(group)), len(table), rows).ravel()))
                for group, cells in zip(groups, flat, strict=True)
            ]
            return pickle.dumps(_Piece(schema, _narrowed(table.places[rows]), arrays))

        return [piece(rows) if len(rows) else b"" for rows in row_sets]

    def _pieces(self, paths: Sequence[Path]) -> Iterator[_Piece]:
        for path in paths:
            with path.open("rb") as stream:
                while stream.peek(1):
                    yield pickle.load(stream)

    def _joined(self, pieces: list[_Piece], only: str | None) -> Table:
        schema, sizes = self.schemas[pieces[0].schema], [len(piece.places) for piece in pieces]
        columns: dict[int, pa.Array] = {}
        n_rows = sum(sizes)
        wanted = range(len(schema)) if only is None else [schema.get_field_index(only)]
        for number, group in enumerate(_columns_by_type(schema)):
            if not len(kept := np.flatnonzero(np.isin(group, wanted))):
                continue
            cells = pa.concat_arrays([_unpack(*piece.arrays[number]) for piece in pieces])
            starts = len(group) * np.cumsum([0, *sizes[:-1]])
            order = [_positions(kept, size, start + np.arange(size)) for start, size in zip(starts, sizes, strict=True)]
            cells = cells.take(np.hstack(order).ravel())
            columns |= {group[own]: cells.slice(i * n_rows, n_rows) for i, own in enumerate(kept)}
        places = np.concatenate([piece.places.astype(np.int64) for piece in pieces])
        return Table(pa.table({schema.field(position).name: columns[position] for position in wanted}), places)

    def read(self, paths: Sequence[Path], max_bytes: float = np.inf, only: str | None = None) -> Iterator[Table]:
        """The rows of these files, in tables of about `max_bytes` on disk. `only` names one column."""
        held: list[_Piece] = []
        size = 0
        for piece in self._pieces(paths):
            if held and (size > max_bytes or piece.schema != held[0].schema):
                yield self._joined(held, only)
                held, size = [], 0
            held.append(piece)
            size += piece.places.nbytes + sum(len(data) + np.size(sizes) for sizes, data in piece.arrays)
        if held:
            yield self._joined(held, only)
