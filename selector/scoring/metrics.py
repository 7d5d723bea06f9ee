"""Scores from counts of rows.

`sklearn.metrics` would take a third of a small fit for its candidates alone, and the bootstrap scores each 800 times.
"""

import numpy as np

from selector.model.features.base import weights_of_rows
from selector.options import Metric
from selector.scoring.ranking import RANKING_METRICS, mean_score, rankings
from selector.scoring.scored_rows import ScoredRows

_TINY = 1e-20


def count_classes(
    y_true: np.ndarray, predicted: np.ndarray, n_classes: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """For each class: rows got right, rows predicted as it, and rows that are it."""
    is_right = y_true == predicted
    n_right = np.bincount(y_true[is_right], weights_of_rows(weights, is_right), n_classes)
    n_predicted = np.bincount(predicted, weights, n_classes)
    n_actual = np.bincount(y_true, weights, n_classes)
    return np.array([n_right, n_predicted, n_actual])


def score_counts(metric: Metric, right: np.ndarray, predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Classes run along the last axis. A class with no rows has no F1 and no recall, and is in no mean."""
    if metric == "accuracy":
        return right.sum(axis=-1) / np.maximum(actual.sum(axis=-1), _TINY)
    totals = actual if metric == "balanced-accuracy" else (actual + predicted) / 2
    by_class = right / np.maximum(totals, _TINY)
    n_classes = (actual > 0).sum(axis=-1)
    return by_class.sum(axis=-1) / np.maximum(n_classes, 1)


def score(
    metric: Metric, y_true: np.ndarray, predicted: np.ndarray, n_classes: int, weights: np.ndarray | None = None
) -> float:
    """The score of some predicted labels, by a metric that needs no probabilities."""
    return float(score_counts(metric, *count_classes(y_true, predicted, n_classes, weights)))


def expected_score(
    metric: Metric, probabilities: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """As `score`, if each row were of each class as far as its probability says."""
    n_rows, n_classes = probabilities.shape
    if weights is None:
        weights = np.ones(n_rows)
    chance_of_being_right = probabilities[np.arange(n_rows), predicted]
    n_right = np.bincount(predicted, weights * chance_of_being_right, n_classes)
    n_predicted = np.bincount(predicted, weights, n_classes)
    return float(score_counts(metric, n_right, n_predicted, weights @ probabilities))


def score_rows(metric: Metric, rows: ScoredRows) -> float:
    """The score by any metric, those of ranking too."""
    if metric not in RANKING_METRICS:
        return score(metric, rows.y, rows.predicted, rows.probabilities.shape[1], rows.weights)
    by_class = [ranking.counts(rows.even_weights) for ranking in rankings(rows)]
    return mean_score(metric, by_class) or 0.0


def guessing_score(metric: Metric, actual: np.ndarray) -> float:
    """The best score of a guess that ignores the columns.

    For accuracy that is always naming the largest class. For macro-F1 it is drawing classes as often as
    they occur, which scores one over their number, as does any guess for balanced accuracy.
    """
    if metric == "accuracy":
        return float(actual.max() / actual.sum())
    return float(1 / (actual > 0).sum())
