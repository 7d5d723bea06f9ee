"""The score that a fit states: held-out results, less the selection bias, with room for what folds cannot show."""

import numpy as np

from selector.algorithms.base import Trial
from selector.algorithms.registry import ALGORITHMS
from selector.report import Assessment, Score
from selector.training.assessment import PredictionCounts, selection_bias, to_buckets
from selector.training.cross_validation import SharedFolds
from selector.training.duplicates import DuplicateFold
from selector.training.prepare import Prepared

_LEARNING_EXPONENT = 0.25  # error falls as a power of the rows: 0 on a plateau, about 0.5 far from one


def assess(
    data: Prepared, cv: SharedFolds, duplicates: DuplicateFold | None, best: Trial
) -> tuple[Assessment, list[str]]:
    """The assessment, and any lines that `explain` adds about it."""
    splits, result = data.validation.splits, best.result
    y, buckets = data.y[splits.held_out], to_buckets(splits.groups[splits.held_out])
    confidence = result.calibration.predict_proba(result.class_scores)[np.arange(len(y)), result.predicted]
    bias = selection_bias(cv.metric, y, buckets, result.predicted, cv.candidates, cv.data.n_classes)

    def assessment_of(y_true: np.ndarray, y_pred: np.ndarray) -> Assessment:
        counts = PredictionCounts(list(data.source.classes))
        counts.add(y_true, y_pred, confidence, buckets)
        return counts.assess(cv.metric, splits.method, bias)

    assessment, lines = assessment_of(y, result.predicted), []
    score = assessment["score"]
    if duplicates and ALGORITHMS[best.algorithm].remembers_rows:
        repeated = assessment_of(duplicates.y, duplicates.predicted(best))["score"]
        score["high"] = max(score["high"], repeated["high"])
        score["method"] += ", as if no row repeated a training row"
        lines.append(
            f"{duplicates.share:.0%} of the rows have an identical twin, so models were compared as if new rows will "
            f"repeat the training rows as often. On such rows, expect {repeated['value']:.3f}; the stated score is for "
            "rows with no twin. If the repeats are a mistake, remove them and fit again."
        )
    if not cv.data.stream:
        _allow_for_more_rows(score, len(splits.pairs[0][0]) / len(data.y))
    return assessment, lines


def _allow_for_more_rows(score: Score, share: float) -> None:
    """Each fold learned from only a `share` of the rows, and the saved model learns from all.

    More rows help as far as there is something to learn, so a model that only guesses gets no allowance.
    """
    skill = max(score["value"] - score["baseline"], 0) / ((1 - score["baseline"]) or 1)
    score["high"] = round(score["high"] + skill * (1 - score["high"]) * (1 - share**_LEARNING_EXPONENT), 4)
