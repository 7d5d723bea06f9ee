"""What the two RBF kernel models share."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from selector.algorithms.space import Spatial

_BLOCK_CELLS = 2_000_000


def kernel_width(points: np.ndarray, sharpness: float) -> float:
    """Gamma, as a multiple of the usual choice: one over the total variance."""
    return sharpness / max(float(points.var(axis=0).sum()), 1e-9)


@dataclass
class KernelModel(Spatial):
    gamma: float
    centres: np.ndarray
    weights: np.ndarray
    classes: int

    @abstractmethod
    def combine(self, similarities: np.ndarray) -> np.ndarray:
        """Class scores from each row's similarity to each centre."""

    def decide_points(self, points: np.ndarray) -> np.ndarray:
        centres = self.centres.astype(float)
        lengths = np.square(centres).sum(axis=1)
        step = max(_BLOCK_CELLS // max(len(centres), self.classes**2), 1)
        scores = []
        for start in range(0, len(points), step):
            block = points[start : start + step].astype(float)
            squared = np.square(block).sum(axis=1)[:, None] - 2 * block @ centres.T + lengths
            scores.append(self.combine(np.exp(-self.gamma * squared)))
        return np.vstack(scores)
