"""Choose the space in which KNN and the kernel models measure distance."""

import numpy as np
from scipy import sparse

from selector.algorithms.data import TrainingSet
from selector.algorithms.feature_sets import NARROW
from selector.algorithms.forest import feature_importances, fit_forest
from selector.model.features.base import Matrix
from selector.model.learners.distance import Space, project

_FOREST_ROWS = 3_000
_FOREST_TREES = 20
_MAX_SPLIT_FEATURES = 30  # beyond the usual square root
_MIN_LEAF_ROWS = 3
_TINY_SAMPLE_ROWS = 100
_CLASSES_A_LEAF_ROW = 100  # many classes get larger leaves, since each leaf stores a number for each
_FEATURES_A_SHUFFLED_ONE = 5
_MIN_SHUFFLED_FEATURES = 3
_MIN_KEPT_SHARE = 0.1  # of a feature's importance, since it may be weak and not useless
_KEPT_IMPORTANCE = 0.99
_MIN_DIMENSIONS = 30
_MAX_DIMENSIONS = 400
_MAX_CELLS = 25_000_000  # rows times dimensions
_TINY = 1e-9


def _with_shuffled_features(matrix: Matrix, seed: int) -> Matrix:
    """After the real features, copies of some in another order of rows, which can say nothing of the label."""
    random = np.random.default_rng(seed)
    n_rows, n_features = matrix.shape
    n_shuffled = max(n_features // _FEATURES_A_SHUFFLED_ONE, _MIN_SHUFFLED_FEATURES)
    copied = random.permutation(n_features)[:n_shuffled]
    shuffled = matrix[:, copied][random.permutation(n_rows)]
    return sparse.hstack([matrix, shuffled]) if sparse.issparse(matrix) else np.hstack([matrix, shuffled])


def _forest_importances(matrix: Matrix, sample: TrainingSet) -> np.ndarray:
    n_features = matrix.shape[1]
    min_leaf_rows = _MIN_LEAF_ROWS if len(sample) > _TINY_SAMPLE_ROWS else 1
    trees = fit_forest(
        matrix,
        sample.y,
        sample_weight=None,
        n_trees=_FOREST_TREES,
        seed=sample.seed,
        workers=sample.workers,
        max_features=int(np.clip(n_features // 2, 1, _MAX_SPLIT_FEATURES + np.sqrt(n_features))),
        min_samples_leaf=max(min_leaf_rows, sample.n_classes // _CLASSES_A_LEAF_ROW),
    )
    return feature_importances(trees)


def _feature_importances(data: TrainingSet) -> np.ndarray:
    """A deep tree splits on noise too. So each feature loses the importance that a shuffled one is given."""
    sample = data.sample(_FOREST_ROWS)
    matrix = sample.matrix(NARROW)
    if sparse.issparse(matrix) and np.prod(matrix.shape) <= _MAX_CELLS:
        matrix = matrix.toarray()
    importances = _forest_importances(_with_shuffled_features(matrix, data.seed), sample)
    of_real, of_shuffled = np.split(importances, [matrix.shape[1]])
    return np.maximum(of_real - np.median(of_shuffled), _MIN_KEPT_SHARE * of_real) + _TINY


def select_features(data: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
    """The features that matter, and a scale for each: the root of its importance in a small forest."""
    importance = _feature_importances(data)
    order = np.argsort(-importance, kind="stable")
    enough = np.searchsorted(np.cumsum(importance[order]), _KEPT_IMPORTANCE * importance.sum()) + 1
    selected = np.sort(order[: min(enough, _MAX_DIMENSIONS, max(_MAX_CELLS // len(data), _MIN_DIMENSIONS))])
    scale = np.sqrt(importance[selected])
    return selected, (scale / np.linalg.norm(scale)).astype(np.float32)


def fit_space(data: TrainingSet) -> tuple[Space, np.ndarray]:
    """The space, and the rows as points in it."""
    selected, scale = select_features(data)
    points = project(data.matrix(NARROW), selected, scale)
    return Space(selected, scale, points.mean(axis=0)), points


def rbf_gamma(points: np.ndarray, sharpness: float) -> float:
    """A multiple of the usual choice, which is one over the total variance."""
    return sharpness / max(float(points.var(axis=0).sum()), _TINY)
