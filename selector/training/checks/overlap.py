"""Whether new rows repeat the training rows, judged from a small sample of row hashes."""

from dataclasses import dataclass

import numpy as np

_KEPT = 4_096


@dataclass
class Sketch:
    hashes: np.ndarray  # the smallest ones
    coverage: float  # the chance that a given training row is among them

    @classmethod
    def of(cls, fingerprints: np.ndarray, coverage: float = 1.0) -> "Sketch":
        different = np.unique(fingerprints)
        return cls(different[:_KEPT], coverage * min(_KEPT / max(len(different), 1), 1))

    def repeats_in(self, fingerprints: np.ndarray) -> float:
        """An estimate of how many of these rows the model has already learned."""
        return float(np.isin(fingerprints, self.hashes).sum()) / self.coverage

    def extended(self, fingerprints: np.ndarray) -> "Sketch":
        if len(self.hashes) == _KEPT:
            fingerprints = fingerprints[fingerprints <= self.hashes[-1]]
        return Sketch.of(np.concatenate([self.hashes, fingerprints]), self.coverage)
