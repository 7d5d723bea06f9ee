"""Rows as a few flat arrays, for the temporary folder and for the way between workers.

Arrow's own format takes four bytes for each cell's offset and a hundred for each column of each piece, which made
short cells and wide tables several times their size.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from selector.tables.table import Table


@dataclass
class _PackedRows:
    """Some rows, as they are pickled."""

    schema: int  # its position in the packer's list
    places: np.ndarray
    arrays: list[Any]  # one for each type of cell, column after column


def _columns_by_type(schema: pa.Schema) -> list[list[int]]:
    positions = defaultdict(list)
    for position, cell_type in enumerate(schema.types):
        positions[cell_type].append(position)
    return list(positions.values())


def _narrowed(values: np.ndarray) -> np.ndarray:
    """In the smallest integer type that holds them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def _offsets(cells: pa.Array) -> np.ndarray:
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1)


def _strings(lengths: np.ndarray, data: bytes | pa.Buffer) -> pa.Array:
    offsets = np.zeros(len(lengths) + 1, dtype=np.int32)
    offsets[1:] = lengths
    np.cumsum(offsets, dtype=np.int32, out=offsets)
    return pa.StringArray.from_buffers(len(lengths), pa.py_buffer(offsets), pa.py_buffer(data))


def _positions(columns: np.ndarray, n_rows: int, rows: np.ndarray) -> np.ndarray:
    """Where the cells of these columns and rows are, in a flat array that holds columns of `n_rows` end to end."""
    return columns[:, None] * n_rows + rows


def _split_numbers(cells: pa.Array, n_columns: int, bounds: np.ndarray) -> list[tuple[Any, bytes]]:
    """The rows of a flat array between each two `bounds`. Compressed, since most numbers are short when written out."""
    packed = []
    for start, stop in pairwise(bounds):
        positions = _positions(np.arange(n_columns), len(cells) // n_columns, np.arange(start, stop))
        plain = pickle.dumps(cells.take(positions.ravel()))
        packed.append((len(plain), pa.compress(plain, "zstd", asbytes=True)))
    return packed


def _split_strings(cells: pa.Array, n_columns: int, bounds: np.ndarray) -> list[tuple[Any, bytes]]:
    """As `_split_numbers`, but as lengths and bytes. Those of a column move as one run, and not cell by cell."""
    lengths = np.diff(_offsets(cells)).reshape(n_columns, -1)
    run_lengths = np.add.reduceat(lengths, bounds[:-1], axis=1, dtype=np.int32)
    order = np.arange(run_lengths.size).reshape(n_columns, -1).T
    runs = _strings(run_lengths.ravel(), cells.buffers()[2]).take(order.ravel())
    data = runs.buffers()[2]
    byte_bounds = _offsets(runs)[::n_columns].tolist()
    return [
        (_narrowed(lengths[:, start:stop]), data[first_byte:end_byte].to_pybytes())
        for (start, stop), (first_byte, end_byte) in zip(pairwise(bounds), pairwise(byte_bounds), strict=True)
    ]


def _join_numbers(packed: list[Any], n_columns: int, kept: np.ndarray) -> pa.Array:
    """The `kept` columns of several packed arrays, as one flat array."""
    arrays = [pickle.loads(pa.decompress(data, size, "zstd")) for size, data in packed]
    order = []
    start = 0
    for cells in arrays:
        n_rows = len(cells) // n_columns
        order.append(_positions(kept, n_rows, start + np.arange(n_rows)))
        start += len(cells)
    return pa.concat_arrays(arrays).take(np.hstack(order).ravel())


def _join_strings(packed: list[Any], n_columns: int, kept: np.ndarray) -> pa.Array:
    """As `_join_numbers`, for what `_split_strings` packed."""
    run_lengths = np.concatenate([lengths.sum(axis=1, dtype=np.int32) for lengths, _ in packed])
    runs = _strings(run_lengths, b"".join(data for _, data in packed))
    order = kept[:, None] + n_columns * np.arange(len(packed))
    kept_lengths = np.hstack([lengths[kept] for lengths, _ in packed])
    return _strings(kept_lengths.ravel(), runs.take(order.ravel()).buffers()[2])


class Packer:
    """Turns tables into bytes and back.

    Pickle is safe here: it reads only what it wrote, from a folder that is this user's alone or from a Dask
    cluster, which sends pickles anyway.
    """

    def __init__(self) -> None:
        self.schemas: list[pa.Schema] = []

    def register(self, schema: pa.Schema) -> int:
        """The number by which packed rows refer to this schema."""
        if schema not in self.schemas:
            self.schemas.append(schema)
        return self.schemas.index(schema)

    def split(self, table: Table, schema: int, shares: np.ndarray, n_shares: int) -> list[bytes]:
        """The rows of each share, as bytes that can be appended to a file. `shares` has a number for each row."""
        pieces = [b""] * n_shares
        if not len(table):
            return pieces
        table = table.take(np.argsort(shares, kind="stable"))  # a column at a time, which stays in the cache
        counts = np.bincount(shares)
        filled = np.flatnonzero(counts)
        bounds = np.append(0, np.cumsum(counts[filled]))
        columns = table.cells.columns
        by_type = []
        for group in _columns_by_type(table.cells.schema):
            cells = pa.concat_arrays([chunk for position in group for chunk in columns[position].chunks])
            split = _split_strings if pa.types.is_string(cells.type) else _split_numbers
            by_type.append(split(cells, len(group), bounds))
        for share, (start, stop), *arrays in zip(filled, pairwise(bounds), *by_type, strict=True):
            pieces[share] = pickle.dumps(_PackedRows(schema, _narrowed(table.places[start:stop]), arrays))
        return pieces

    def _pieces(self, paths: Sequence[Path]) -> Iterator[_PackedRows]:
        for path in paths:
            with path.open("rb") as stream:
                while stream.peek(1):
                    yield pickle.load(stream)

    def _joined(self, pieces: list[_PackedRows], only: str | None) -> Table:
        schema = self.schemas[pieces[0].schema]
        columns: dict[int, pa.Array] = {}
        n_rows = sum(len(piece.places) for piece in pieces)
        wanted = range(len(schema)) if only is None else [schema.get_field_index(only)]
        for number, group in enumerate(_columns_by_type(schema)):
            kept = np.flatnonzero(np.isin(group, wanted))
            if not len(kept):
                continue
            join = _join_strings if pa.types.is_string(schema.field(group[0]).type) else _join_numbers
            cells = join([piece.arrays[number] for piece in pieces], len(group), kept)
            for slot, position_in_group in enumerate(kept):
                columns[group[position_in_group]] = cells.slice(slot * n_rows, n_rows)
        places = np.concatenate([piece.places.astype(np.int64) for piece in pieces])
        return Table(pa.table({schema.field(position).name: columns[position] for position in wanted}), places)

    def join(self, pieces: Iterable[bytes]) -> Table:
        """Pieces from `split`, all of one schema, as a table that is fit to be sent."""
        table = self._joined([pickle.loads(piece) for piece in pieces], only=None)
        # The columns are slices of one array, all of which pickle would write for each.
        columns = [pa.concat_arrays(column.chunks) for column in table.cells.columns]
        return Table(pa.table(columns, names=table.names), table.places)

    def read(self, paths: Sequence[Path], max_bytes: float = np.inf, only: str | None = None) -> Iterator[Table]:
        """The rows of these files, in tables of about `max_bytes` on disk. `only` names one column."""
        held: list[_PackedRows] = []
        size = 0
        for piece in self._pieces(paths):
            if held and (size > max_bytes or piece.schema != held[0].schema):
                yield self._joined(held, only)
                held = []
                size = 0
            held.append(piece)
            size += piece.places.nbytes + sum(len(data) + np.size(sizes) for sizes, data in piece.arrays)
        if held:
            yield self._joined(held, only)
