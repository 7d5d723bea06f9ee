"""Predictions against known labels: the score with its interval, results by class, and calibration."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from selector.options import Metric
from selector.report import Assessment, CalibrationBin, ClassEntry, Confusion, Score
from selector.training.metrics import guessing_score, score_counts

N_BUCKETS = 200
_RESAMPLES = 400
_MAX_COUNTS = 2_000_000
_MIN_CANDIDATES = 5
_BINS = 10
_Z = 1.96  # for a 95% interval


def _bucket_counts(buckets: np.ndarray, labels: np.ndarray, n_classes: int) -> np.ndarray:
    counts = np.bincount(buckets * n_classes + labels, minlength=N_BUCKETS * n_classes)
    return counts.reshape(N_BUCKETS, n_classes).astype(np.float32)


def to_buckets(groups: np.ndarray) -> np.ndarray:
    """Deal groups into the buckets that the bootstrap resamples, so that its cost does not grow with the rows."""
    distinct, numbers = np.unique(groups, return_inverse=True)
    return np.random.default_rng(0).permutation(len(distinct))[numbers] % N_BUCKETS


def _resamples(actual: np.ndarray) -> np.ndarray:
    """How often each resample draws each bucket that has rows."""
    used = actual.sum(axis=1) > 0
    draws = np.random.default_rng(0).multinomial(used.sum(), used / used.sum(), size=_RESAMPLES)
    return (draws * used).astype(np.float32)


def selection_bias(
    metric: Metric,
    y_true: np.ndarray,
    buckets: np.ndarray,
    chosen: np.ndarray,
    candidates: list[np.ndarray],
    n_classes: int,
) -> float:
    """How much of the chosen model's score is luck in being chosen (bootstrap bias correction).

    Each resample picks its own winner among the candidates, which is then scored on the rows that the
    resample left out. The chosen model's lead over those winners is luck.
    """
    step = math.ceil(len(candidates) / max(_MAX_COUNTS // (_RESAMPLES * n_classes), _MIN_CANDIDATES))
    if step > 1:
        candidates = sorted(candidates, key=lambda predicted: -(predicted == y_true).sum())[::step]
    actual = _bucket_counts(buckets, y_true, n_classes)
    drawn = _resamples(actual)
    left_out = ((drawn == 0) & (actual.sum(axis=1) > 0)).astype(np.float32)
    inside, outside = [], []
    for predicted in [chosen, *candidates]:
        hits = predicted == y_true
        counts = (
            _bucket_counts(buckets[hits], y_true[hits], n_classes),
            _bucket_counts(buckets, predicted, n_classes),
            actual,
        )
        inside.append(score_counts(metric, *(drawn @ part for part in counts)))
        outside.append(score_counts(metric, *(left_out @ part for part in counts)))
    winners = np.array(outside)[np.argmax(inside, axis=0), np.arange(_RESAMPLES)]
    return max(float((outside[0] - winners).mean()), 0.0)


def _wilson(share: float, rows: float) -> tuple[float, float]:
    middle = (share + _Z**2 / (2 * rows)) / (1 + _Z**2 / rows)
    half = _Z * np.sqrt(share * (1 - share) / rows + _Z**2 / (4 * rows**2)) / (1 + _Z**2 / rows)
    return middle - half, middle + half


class PredictionCounts:
    """Counts, added batch by batch, from which the whole assessment follows."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self.counts = np.zeros((3, N_BUCKETS, len(labels)))  # right, predicted, actual
        self.pairs: Counter[tuple[int, int]] = Counter()
        self.bins = np.zeros((3, _BINS))  # rows, confidence, right

    def add(self, y_true: np.ndarray, predicted: np.ndarray, confidence: np.ndarray, buckets: np.ndarray) -> None:
        n_classes, hits = len(self.labels), y_true == predicted
        self.counts = np.pad(self.counts, [(0, 0), (0, 0), (0, n_classes - self.counts.shape[2])])
        self.counts[0] += _bucket_counts(buckets[hits], y_true[hits], n_classes)
        self.counts[1] += _bucket_counts(buckets, predicted, n_classes)
        self.counts[2] += _bucket_counts(buckets, y_true, n_classes)
        pairs, rows = np.unique(y_true.astype(np.int64) * n_classes + predicted, return_counts=True)
        self.pairs.update({divmod(pair, n_classes): n for pair, n in zip(pairs.tolist(), rows.tolist(), strict=True)})
        bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
        self.bins += [np.bincount(bins, weights, _BINS) for weights in (None, confidence, hits)]

    @property
    def rows(self) -> int:
        return int(self.bins[0].sum())

    def _score(self, metric: Metric, method: str, bias: float) -> Score:
        totals = self.counts.sum(axis=1)
        value = max(float(score_counts(metric, *totals)) - bias, 0.0)
        half = _Z * float(score_counts(metric, *(_resamples(self.counts[2]) @ self.counts)).std())
        # Resampling sees no doubt in a perfect score; the Wilson interval does.
        low, high = _wilson(value, self.rows)
        return {
            "metric": metric,
            "value": round(value, 4),
            "low": round(float(max(min(value - half, low), 0)), 4),
            "high": round(float(min(max(value + half, high), 1)), 4),
            "baseline": round(guessing_score(metric, totals[2]), 4),
            "accuracy": round(value if metric == "accuracy" else float(totals[0].sum() / self.rows), 4),
            "rows": self.rows,
            "method": method,
        }

    def assess(self, metric: Metric, method: str, bias: float = 0.0) -> Assessment:
        per_class: list[ClassEntry] = [
            {
                "label": label,
                "rows": int(actual),
                "precision": round(right / max(predicted, 1), 4),
                "recall": round(right / max(actual, 1), 4),
                "f1": round(2 * right / (actual + predicted), 4),
            }
            for label, (right, predicted, actual) in zip(self.labels, self.counts.sum(axis=1).T.tolist(), strict=True)
            if actual
        ]
        confusion: list[Confusion] = [
            {"actual": self.labels[actual], "predicted": self.labels[predicted], "rows": rows}
            for (actual, predicted), rows in sorted(self.pairs.items())
        ]
        calibration: list[CalibrationBin] = [
            {"confidence": round(confidence / rows, 4), "correct": round(right / rows, 4), "rows": int(rows)}
            for rows, confidence, right in self.bins.T.tolist()
            if rows
        ]
        score = self._score(metric, method, bias)
        return {"score": score, "per_class": per_class, "confusion": confusion, "calibration": calibration}
