"""Find and count integer keys by the million."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it keeps different keys apart
_SPARE_BITS = 2  # an index has at least four buckets a key, so that few keys share one


def _scatter(keys: np.ndarray) -> np.ndarray:
    """Keys that are spread evenly over 64 bits."""
    return np.multiply(keys, _GOLDEN_RATIO, dtype=np.uint64, casting="unsafe")


class KeyIndex:
    """Finds keys among known ones. A key's top bits say where to look, and only a few need a binary search."""

    def __init__(self, known: np.ndarray) -> None:
        scattered = _scatter(known)
        order = np.argsort(scattered)
        # The last entry stops every search.
        self._ordered = np.append(scattered[order], np.uint64(np.iinfo(np.uint64).max))
        self._positions = np.append(order, -1).astype(np.int32)
        n_bits = len(known).bit_length() + _SPARE_BITS
        self._shift = np.uint64(64 - n_bits)
        sizes = np.bincount(self._buckets(scattered), minlength=1 << n_bits)
        self._bucket_starts = (sizes.cumsum() - sizes).astype(np.int32)

    def _buckets(self, scattered: np.ndarray) -> np.ndarray:
        return (scattered >> self._shift).view(np.int64)

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's position among the known ones, or -1."""
        scattered = _scatter(keys)
        at = self._bucket_starts.take(self._buckets(scattered)).astype(np.intp)
        at += self._ordered.take(at) < scattered
        further = np.flatnonzero(self._ordered.take(at) < scattered)
        at[further] = np.searchsorted(self._ordered, scattered[further])
        return np.where(self._ordered.take(at) == scattered, self._positions.take(at), -1)


def count_cells(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each row and column occur together, with each row's columns in order.

    Sorting one number for each cell takes a fraction of the time that SciPy needs to sum duplicates.
    """
    n_rows, n_columns = shape
    n_bits = n_columns.bit_length()
    dtype = np.int32 if n_rows << n_bits <= np.iinfo(np.int32).max else np.int64
    cells = np.left_shift(rows, n_bits, dtype=dtype)
    cells |= columns
    cells.sort()
    is_bound = np.ones(len(cells) + 1, dtype=bool)  # between runs of equal cells
    np.not_equal(cells[1:], cells[:-1], out=is_bound[1:-1])
    bounds = np.flatnonzero(is_bound)
    distinct = cells.take(bounds[:-1])
    counts = np.diff(bounds).astype(np.float32)
    row_starts = np.searchsorted(distinct, np.left_shift(np.arange(n_rows + 1), n_bits, dtype=dtype)).astype(np.int32)
    distinct &= (1 << n_bits) - 1
    return sparse.csr_array((counts, distinct.astype(np.int32, copy=False), row_starts), shape=shape)


def document_frequency(counts: sparse.csr_array) -> np.ndarray:
    """For each term, the rows that have it."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def stack_rows(parts: Iterable[sparse.csr_array], shape: tuple[int, int], max_entries: int) -> sparse.csr_array:
    """Counts, one part below another. `sparse.vstack` would hold all parts at once, and so take twice the memory."""
    dtype = np.int32 if max_entries <= np.iinfo(np.int32).max else np.int64
    counts = np.empty(max_entries, dtype=np.float32)
    columns = np.empty(max_entries, dtype=dtype)
    row_starts = [np.zeros(1, dtype=dtype)]
    n_entries = 0
    for part in parts:
        entries = slice(n_entries, n_entries + part.nnz)
        counts[entries] = part.data
        columns[entries] = part.indices
        row_starts.append(part.indptr[1:].astype(dtype) + n_entries)
        n_entries = entries.stop
    return sparse.csr_array((counts[:n_entries], columns[:n_entries], np.concatenate(row_starts)), shape=shape)
