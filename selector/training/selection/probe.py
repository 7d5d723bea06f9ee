"""A cheap guess at what `--extended` would gain: a small forest, alone and averaged with the best model."""

import numpy as np
from scipy import sparse

from selector.algorithms.base import Trial
from selector.algorithms.data import Fold
from selector.algorithms.feature_sets import NARROW
from selector.algorithms.forest import fit_forest
from selector.training.selection.cross_validation import SharedFolds

_TREES = 30
_MAX_ROWS = 5_000
_MAX_CELLS = 300_000
_MAX_CLASSES = 100
_FEATURE_SHARE = 0.33
_MIN_LEAF_ROWS = 2
_SMOOTHING = 0.02
_JUDGED_ROWS = 1_000
_WORTH_A_HINT = 0.06  # the share of the log loss that the forest must remove
_LEAST_GAIN = 0.01  # in score, that is ever named


def _forest_scores(fold: Fold) -> np.ndarray:
    features = fold.train.features(NARROW)
    sample = fold.train.sample(min(_MAX_ROWS, _MAX_CELLS // features.width))
    matrix = sparse.csr_array(features.transform(sample.X)).toarray()
    settings = {"max_features": _FEATURE_SHARE, "min_samples_leaf": _MIN_LEAF_ROWS}
    trees = fit_forest(matrix, sample.y, sample.X.sample_weight, _TREES, sample.seed, sample.workers, **settings)
    held_out = features.transform(fold.X_test)
    probabilities = sum(tree.predict_proba(held_out) for tree in trees) / _TREES
    return np.log(probabilities + _SMOOTHING / sample.n_classes)


def extended_gain(cv: SharedFolds, best: Trial) -> float | None:
    """None where it is not worth the time. On so few rows the score itself is too noisy, so this goes by log loss."""
    if cv.data.is_text or cv.data.Y is not None or cv.data.n_classes > _MAX_CLASSES:
        return None
    fold_ends = np.cumsum([len(fold.y_test) for fold in cv.folds])
    folds = cv.folds[: np.searchsorted(fold_ends, _JUDGED_ROWS) + 1]
    logits_by_fold = np.split(best.result.calibration.logits(best.result.class_scores), fold_ends[:-1])
    best_scores = [logits[:, fold.classes] for logits, fold in zip(logits_by_fold, folds, strict=False)]
    forest_scores = [_forest_scores(fold) for fold in folds]
    averaged = [(of_best + of_forest) / 2 for of_best, of_forest in zip(best_scores, forest_scores, strict=True)]

    loss_with_forest = min(cv.score(forest_scores).log_loss, cv.score(averaged).log_loss)
    share_removed = 1 - loss_with_forest / cv.score(best_scores).log_loss
    cv.free_matrices()
    if share_removed >= _WORTH_A_HINT:
        return max(round(share_removed * (1 - best.result.score), 2), _LEAST_GAIN)
    return None
