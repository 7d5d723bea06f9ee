"""`learned-rows`: whether new rows repeat the training rows, judged from a small sample of hashes."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from selector.messages import drift
from selector.model.schema import RowSample
from selector.report import Notice, notice
from selector.util.arrays import distinct_integers

_SAMPLE_HASHES = 4_096
_MIN_SAMPLED_MATCHES = 3
# Over the share of repeats that training itself had.
_MIN_EXCESS = 0.1
_RELATIVE_EXCESS = 0.25


def sample_rows(row_hashes: np.ndarray, coverage: float = 1.0, repeat_share: float = 0.0) -> RowSample:
    """Keep the lowest hashes, which are a random sample. `row_hashes` are those of a `coverage` share of all rows."""
    distinct = distinct_integers(row_hashes)
    kept_share = min(_SAMPLE_HASHES / max(len(distinct), 1), 1)
    return RowSample(distinct[:_SAMPLE_HASHES], coverage * kept_share, repeat_share)


def share_of_repeats(row_hashes: np.ndarray, coverage: float) -> float:
    """The share of all rows that have a duplicate, given the hashes of a random share of them."""
    _, counts = np.unique(row_hashes, return_counts=True)
    n_repeated = float(counts[counts > 1].sum())
    return min(n_repeated / len(row_hashes) / coverage, 1.0)


def extend_sample(sample: RowSample, row_hashes: np.ndarray) -> RowSample:
    """The sample, once the model has learned from these rows too."""
    if len(sample.hashes) == _SAMPLE_HASHES:
        row_hashes = row_hashes[row_hashes <= sample.hashes[-1]]
    extended = sample_rows(np.concatenate([sample.hashes, row_hashes]), sample.coverage)
    return replace(extended, repeat_share=sample.repeat_share)


@dataclass
class Overlap:
    """Counts the new rows that are in a model's sample of its training rows. Without a sample, none are."""

    sample: RowSample | None
    matches: int = 0
    rows: int = 0

    def add(self, hashes: np.ndarray) -> None:
        self.rows += len(hashes)
        if self.sample:
            self.matches += int(np.isin(hashes, self.sample.hashes).sum())

    @property
    def share(self) -> float:
        """An estimate of the share of the new rows that were learned from."""
        if not self.sample:
            return 0.0
        return min(self.matches / self.sample.coverage / max(self.rows, 1), 1)

    @property
    def is_high(self) -> bool:
        """Whether more rows repeat the training rows than those repeated each other."""
        if not self.sample or (self.sample.coverage < 1 and self.matches < _MIN_SAMPLED_MATCHES):
            return False
        return self.share > _MIN_EXCESS + (1 + _RELATIVE_EXCESS) * self.sample.repeat_share


def learned_rows(overlap: Overlap) -> list[Notice]:
    """A notice if so many rows were learned from that their score is too high."""
    return [notice(drift.LearnedRows(share=overlap.share))] if overlap.is_high else []
