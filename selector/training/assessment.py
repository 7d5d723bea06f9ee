"""Predictions against known labels: the score with its interval, results by class, and calibration."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from selector.options import Metric
from selector.report import Assessment, CalibrationBin, ClassEntry, Confusion, Score
from selector.training.metrics import guessing_score, score_counts

BLOCKS = 200
_RESAMPLES = 400
_MOST_COUNTS = 2_000_000
_BINS = 10
_Z = 1.96


def _block_counts(blocks: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    counts = np.bincount(blocks * classes + labels, minlength=BLOCKS * classes)
    return counts.reshape(BLOCKS, classes).astype(np.float32)


def to_blocks(units: np.ndarray) -> np.ndarray:
    """Deal independent units into the blocks that are resampled."""
    different, numbers = np.unique(units, return_inverse=True)
    return np.random.default_rng(0).permutation(len(different))[numbers] % BLOCKS


def _resamples(actual: np.ndarray) -> np.ndarray:
    """How often each resample draws each block that has rows."""
    used = actual.sum(axis=1) > 0
    draws = np.random.default_rng(0).multinomial(used.sum(), used / used.sum(), size=_RESAMPLES)
    return (draws * used).astype(np.float32)


def selection_gain(
    metric: Metric,
    truth: np.ndarray,
    blocks: np.ndarray,
    chosen: np.ndarray,
    contenders: list[np.ndarray],
    classes: int,
) -> float:
    """How much of the chosen model's score is luck in being chosen (bootstrap bias correction).

    Each resample picks its own winner among the contenders, which is then scored on the rows that the
    resample left out. The chosen model's lead over those winners is luck.
    """
    most = max(_MOST_COUNTS // (_RESAMPLES * classes), 5)
    if len(contenders) > most:
        contenders = sorted(contenders, key=lambda predicted: -(predicted == truth).sum())[
            :: -(-len(contenders) // most)
        ]
    actual = _block_counts(blocks, truth, classes)
    drawn = _resamples(actual)
    left_out = ((drawn == 0) & (actual.sum(axis=1) > 0)).astype(np.float32)
    inside, outside = [], []
    for predicted in [chosen, *contenders]:
        hits = predicted == truth
        counts = (_block_counts(blocks[hits], truth[hits], classes), _block_counts(blocks, predicted, classes), actual)
        inside.append(score_counts(metric, *(drawn @ part for part in counts)))
        outside.append(score_counts(metric, *(left_out @ part for part in counts)))
    winners = np.array(outside)[np.argmax(inside, axis=0), np.arange(_RESAMPLES)]
    return max(float((outside[0] - winners).mean()), 0.0)


def _wilson(share: float, rows: float) -> tuple[float, float]:
    middle = (share + _Z**2 / (2 * rows)) / (1 + _Z**2 / rows)
    half = _Z * np.sqrt(share * (1 - share) / rows + _Z**2 / (4 * rows**2)) / (1 + _Z**2 / rows)
    return middle - half, middle + half


class Tally:
    """Counts, added batch by batch, from which the whole assessment follows."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self.counts = np.zeros((3, BLOCKS, len(labels)))  # right, predicted, actual
        self.pairs: Counter[tuple[int, int]] = Counter()
        self.bins = np.zeros((3, _BINS))  # rows, confidence, right

    def add(self, truth: np.ndarray, predicted: np.ndarray, confidence: np.ndarray, blocks: np.ndarray) -> None:
        classes, hits = len(self.labels), truth == predicted
        self.counts = np.pad(self.counts, [(0, 0), (0, 0), (0, classes - self.counts.shape[2])])
        self.counts[0] += _block_counts(blocks[hits], truth[hits], classes)
        self.counts[1] += _block_counts(blocks, predicted, classes)
        self.counts[2] += _block_counts(blocks, truth, classes)
        pairs, rows = np.unique(truth.astype(np.int64) * classes + predicted, return_counts=True)
        self.pairs.update({divmod(pair, classes): n for pair, n in zip(pairs.tolist(), rows.tolist(), strict=True)})
        bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
        self.bins += [np.bincount(bins, weights, _BINS) for weights in (None, confidence, hits)]

    @property
    def rows(self) -> int:
        return int(self.bins[0].sum())

    def _score(self, metric: Metric, method: str, luck: float) -> Score:
        totals = self.counts.sum(axis=1)
        value = max(float(score_counts(metric, *totals)) - luck, 0.0)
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

    def assess(self, metric: Metric, method: str, luck: float = 0.0) -> Assessment:
        per_class: list[ClassEntry] = [
            {
                "label": label,
                "rows": int(actual),
                "precision": round(right / max(predicted, 1), 4),
                "recall": round(right / max(actual, 1), 4),
                "f1": round(2 * right / (actual + predicted), 4),
            }
            for label, (right, predicted, actual) in zip(self.labels, self.counts.sum(axis=1).T.tolist(), strict=True)
            if actual or predicted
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
        score = self._score(metric, method, luck)
        return {"score": score, "per_class": per_class, "confusion": confusion, "calibration": calibration}
