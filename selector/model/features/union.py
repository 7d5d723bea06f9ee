"""Feature blocks side by side: the matrix that one learner takes."""

import itertools
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from selector.model.features.base import Block, Encoded, Encoders, Entries, Matrix
from selector.model.saved import require


class FeatureUnion:
    """Each block's features times its weight. Blocks with no features are left out, and one of terms comes last."""

    def __init__(self, weighted: Sequence[tuple[Block, float]], encoders: Encoders) -> None:
        self.weighted = tuple((block, weight) for block, weight in weighted if len(block.sources))
        self.encoders = encoders
        blocks = [block for block, _ in self.weighted]
        require(not any(block.term_widths for block in blocks[:-1]), "its features are out of order")
        self.term_widths = blocks[-1].term_widths if blocks else ()
        self.width = sum(len(block.sources) for block in blocks)
        self.first_term = self.width - sum(self.term_widths)

    @cached_property
    def sources(self) -> np.ndarray:
        """The column behind each feature."""
        return np.concatenate([np.zeros(0, dtype=int), *(block.sources for block, _ in self.weighted)])

    @cached_property
    def by_column(self) -> sparse.csr_array:
        return sum_by_column(self.sources, len(self.encoders.columns))

    @property
    def slices(self) -> list[tuple[Block, slice]]:
        """Each block with its features."""
        bounds = itertools.accumulate((len(block.sources) for block, _ in self.weighted), initial=0)
        return [(block, slice(*two)) for (block, _), two in zip(self.weighted, itertools.pairwise(bounds), strict=True)]

    @property
    def term_slices(self) -> list[slice]:
        """The features of each text."""
        bounds = itertools.accumulate(self.term_widths, initial=self.first_term)
        return list(itertools.starmap(slice, itertools.pairwise(bounds)))

    def transform(self, X: Encoded) -> Matrix:
        """Dense if the one block is, else CSR."""
        if self.weighted not in X.matrices:
            X.matrices[self.weighted] = self._build(X)
        return X.matrices[self.weighted]

    def _build(self, X: Encoded) -> Matrix:
        parts = [(block.transform(X), len(block.sources), weight) for block, weight in self.weighted]
        if len(parts) == 1 and isinstance(parts[0][0], np.ndarray):
            return _weighted(parts[0][0], parts[0][2])
        matrices = []
        for is_sparse, run in itertools.groupby(parts, lambda part: sparse.issparse(part[0])):
            if is_sparse:
                matrices += [_weighted(matrix, weight) for matrix, _, weight in run]
            else:
                matrices.append(_join(list(run), len(X)))
        if len(matrices) > 1:
            return sparse.hstack(matrices, format="csr")
        return matrices[0] if matrices else sparse.csr_array((len(X), 0), dtype=np.float32)

    def table_means(self, X: Encoded) -> np.ndarray:
        """The average row's features, terms aside. Contributions are measured from it."""
        matrix, width = self.transform(X), self.first_term
        if not width:
            return np.zeros(0, dtype=np.float32)
        if sparse.issparse(matrix):
            return (np.bincount(matrix.indices, matrix.data, width)[:width] / len(X)).astype(np.float32)
        return matrix.mean(axis=0, dtype=float).astype(np.float32)


def sum_by_column(sources: np.ndarray, n_columns: int) -> sparse.csr_array:
    """Features by columns: multiplying by it adds up each column's features."""
    count = len(sources)
    return sparse.csr_array((np.ones(count), (np.arange(count), sources)), shape=(count, n_columns))


def _weighted(matrix: Matrix, weight: float) -> Matrix:
    return matrix if weight == 1 else matrix * weight


def _join(parts: list[tuple[Entries | np.ndarray, int, float]], n_rows: int) -> sparse.csr_array:
    """Every row has as many entries, so the CSR arrays are filled directly: `hstack` would cost more than the rest."""
    entries = [
        part if isinstance(part, Entries) else Entries(np.arange(width)[:, None], part.T) for part, width, _ in parts
    ]
    per_row = sum(len(part.indices) for part in entries)
    indices, values = np.empty((n_rows, per_row), dtype=np.int32), np.empty((n_rows, per_row), dtype=np.float32)
    start = offset = 0
    for part, (_, width, weight) in zip(entries, parts, strict=True):
        stop = start + len(part.indices)
        np.add(part.indices.T, offset, out=indices[:, start:stop])
        np.multiply(np.transpose(part.values), weight, out=values[:, start:stop])
        start, offset = stop, offset + width
    starts = np.arange(0, (n_rows + 1) * per_row, per_row, dtype=np.int32)
    matrix = sparse.csr_array((values.ravel(), indices.ravel(), starts), shape=(n_rows, offset))
    matrix.eliminate_zeros()
    return matrix
