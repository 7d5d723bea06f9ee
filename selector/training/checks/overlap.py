"""Whether new rows repeat the training rows, judged from a small sample of row hashes."""

import numpy as np

from selector.model.schema import RowSample

_SAMPLE_HASHES = 4_096


def sample_rows(row_hashes: np.ndarray, coverage: float = 1.0) -> RowSample:
    distinct = np.unique(row_hashes)
    return RowSample(distinct[:_SAMPLE_HASHES], coverage * min(_SAMPLE_HASHES / max(len(distinct), 1), 1))


def count_repeats(sample: RowSample, row_hashes: np.ndarray) -> float:
    """An estimate of how many of these rows the model has already learned."""
    return float(np.isin(row_hashes, sample.hashes).sum()) / sample.coverage


def extend_sample(sample: RowSample, row_hashes: np.ndarray) -> RowSample:
    if len(sample.hashes) == _SAMPLE_HASHES:
        row_hashes = row_hashes[row_hashes <= sample.hashes[-1]]
    return sample_rows(np.concatenate([sample.hashes, row_hashes]), sample.coverage)
