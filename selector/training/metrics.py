"""Scores from counts of rows.

`sklearn.metrics` would take a third of a small fit for its candidates alone, and the bootstrap scores each 800 times.
"""

import numpy as np

from selector.options import Metric


def count_classes(y_true: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """For each class: rows got right, rows predicted as it, and rows that are it."""
    return np.array(
        [np.bincount(rows, minlength=n_classes) for rows in (y_true[y_true == predicted], predicted, y_true)]
    )


def score_counts(metric: Metric, right: np.ndarray, predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Classes run along the last axis. A class with no rows has no F1 and no recall, and is in no mean."""
    if metric == "accuracy":
        return right.sum(axis=-1) / np.maximum(actual.sum(axis=-1), 1)
    totals = actual if metric == "balanced-accuracy" else (actual + predicted) / 2
    return (right / np.maximum(totals, 0.5)).sum(axis=-1) / np.maximum((actual > 0).sum(axis=-1), 1)


def score(metric: Metric, y_true: np.ndarray, predicted: np.ndarray, n_classes: int) -> float:
    return float(score_counts(metric, *count_classes(y_true, predicted, n_classes)))


def guessing_score(metric: Metric, actual: np.ndarray) -> float:
    """The best score of a guess that ignores the columns.

    For accuracy that is always naming the largest class. For macro-F1 it is drawing classes as often as
    they occur, which scores one over their number, as does any guess for balanced accuracy.
    """
    return float(actual.max() / actual.sum() if metric == "accuracy" else 1 / (actual > 0).sum())
